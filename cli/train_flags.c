#include "train_flags.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FLAG_FROM = FLAG_OWN, FLAG_TRUST, FLAG_SET, FLAG_TEST, FLAG_JSON, FLAG_PRIVILEGED };

static const struct option FLAGS[] = {
    {"from", required_argument, NULL, FLAG_FROM},
    {"trust", required_argument, NULL, FLAG_TRUST},
    {"map", required_argument, NULL, FLAG_OPTION},
    {"keep", no_argument, NULL, FLAG_OPTION},
    {"start", required_argument, NULL, FLAG_OPTION},
    {"tune", no_argument, NULL, FLAG_OPTION},
    {"metric", required_argument, NULL, FLAG_OPTION},
    {"test", required_argument, NULL, FLAG_TEST},
    {"json", no_argument, NULL, FLAG_JSON},
    {"method", required_argument, NULL, FLAG_OPTION},
    {"kl", required_argument, NULL, FLAG_OPTION},
    {"neighbours", required_argument, NULL, FLAG_OPTION},
    {"features", required_argument, NULL, FLAG_OPTION},
    {"balance", required_argument, NULL, FLAG_OPTION},
    {"class-weight", required_argument, NULL, FLAG_OPTION},
    {"scale", required_argument, NULL, FLAG_OPTION},
    {"threads", required_argument, NULL, FLAG_OPTION},
    {"seed", required_argument, NULL, FLAG_OPTION},
    {"set", required_argument, NULL, FLAG_SET},
    {"privileged", required_argument, NULL, FLAG_PRIVILEGED},
    DATA_FLAGS,
    {"help", no_argument, NULL, FLAG_HELP},
    {0},
};

/* svm-train's flags that are plain options, with its words for a number out of range. */
static const struct {
    char letter;
    const char *option, *refusal;
} LETTERS[] = {
    {'c', "cost", "C <= 0"},
    {'g', "gamma", "gamma < 0"},
    {'d', "degree", "degree of polynomial kernel < 0"},
    {'r', "coef0", ""},
    {'b', "probability", "probability != 0 and probability != 1"},
    {'e', "tolerance", "eps <= 0"},
    {'h', "shrinking", "shrinking != 0 and shrinking != 1"},
    {'m', "cache", "cache_size <= 0"},
};
enum { N_LETTERS = sizeof LETTERS / sizeof *LETTERS };

void print_training_flags(void) {
    puts("Transfer:");
    print_flag("--from PATH", "An earlier model, or a folder of them. May be repeated.");
    print_flag(
        "--trust PATH",
        "The same for models that are known to be related: few rows cannot vote them out, though clear evidence can.");
    print_option("--map SOURCE=TARGET", "map");
    print_flag("--keep", "Keeps the classes that only the sources know.");
    print_option("--start FROM", "start");
    print_option("--method NAME", "method");
    print_option("--kl LIMIT", "kl");
    print_option("--neighbours K", "neighbours");
    print_option("--features N", "features");
    print_option("--balance B", "balance");
    print_flag("--privileged FILE", "svmplus: further features of each row, which only training sees.");
    puts("\nThe methods' own settings, for --set NAME=VALUE:");
    for (size_t i = 0; accgen_option_name(i); i++) { /* their help starts with the method's name */
        char help[512];
        accgen_option_help(accgen_option_name(i), help, sizeof help);
        if (help[0] >= 'a' && strncmp(help, "accgen:", 7) != 0 && strncmp(help, "compare:", 8) != 0)
            print_flag(accgen_option_name(i), help);
    }
    puts("\nAs in svm-train:");
    print_flag("-t TYPE", "The kernel: 0 linear, 1 polynomial, 2 RBF, 3 sigmoid, 4 precomputed. Default: 2.");
    for (size_t i = 0; i < N_LETTERS; i++)
        print_option((char[]){'-', LETTERS[i].letter, ' ', 'V', 'A', 'L', 'U', 'E', '\0'}, LETTERS[i].option);
    print_flag("-wLABEL FACTOR", "Multiplies that class's C.");
    print_flag("-W FILE", "Multiplies each row's C by its number in the file.");
    print_flag("-v FOLDS", "Cross-validates.");
    print_flag("-s 0", "C-SVC, the only type.");
    print_flag("-q", "Prints no log and no progress.");
    puts("\nOther:");
    print_flag("--tune",
               "Chooses whichever of C and gamma is not given, by cross-validation. The method auto always does.");
    print_option("--metric NAME", "metric");
    print_option("--scale KIND", "scale");
    print_option("--class-weight RULE", "class_weight");
    print_option("--threads N", "threads");
    print_option("--seed N", "seed");
    print_flag("--set NAME=VALUE", "Sets any of the library's options by name, such as max_iterations.");
    print_data_flags();
}

static bool set_option(Console *console, const char *name, const char *value) {
    return succeeded(console, accgen_options_set(console->options, name, value, &console->error));
}

static bool is_number(const char *text) {
    char *end;
    return isfinite(strtod(text, &end)) && end > text && !*end;
}

static bool take_letter(Console *console, int letter, const char *value) {
    size_t i = 0;
    while (i < N_LETTERS - 1 && LETTERS[i].letter != letter)
        i++;
    if (accgen_options_set(console->options, LETTERS[i].option, value, &console->error) == ACCGEN_OK)
        return true;
    if (is_number(value) && (strtod(value, NULL) <= 0 || letter == 'b' || letter == 'h'))
        complain("%s", LETTERS[i].refusal);
    return complain("-%c: %s", letter, console->error.message);
}

static bool take_kernel(Console *console, const char *value) {
    static const char *const KERNELS[] = {"linear", "polynomial", "rbf", "sigmoid", "precomputed"};
    if (value[0] < '0' || value[0] > '4' || value[1])
        return complain("unknown kernel type '%s': -t takes 0 to 4", value);
    return set_option(console, "kernel", KERNELS[value[0] - '0']);
}

static bool take_weight(Training *training, const char *label) {
    const char *factor = arguments_second_value(&training->syntax, "-wLABEL");
    char *value = NULL;
    if (!factor || asprintf(&value, "%s=%s", label, factor) < 0)
        return factor && complain("out of memory");
    bool ok = set_option(&training->console, "weight", value);
    free(value);
    return ok;
}

static bool take_assignment(Console *console, const char *text) {
    char name[64];
    int length = (int)strcspn(text, "=");
    snprintf(name, sizeof name, "%.*s", length, text);
    return text[length] ? set_option(console, name, text + length + 1)
                        : complain("--set takes NAME=VALUE, not '%s'", text);
}

static Arguments take_folds(Training *training, const char *value) {
    if (parse_whole("-v", value, 2, INT_MAX, &training->folds))
        return ARGUMENTS_GOOD;
    fputs("n-fold cross validation: n must >= 2\n", stderr);
    return ARGUMENTS_NEED_USAGE;
}

static bool take_negatives(Training *training) {
    bool uses_gamma = training->kernel >= 1 && training->kernel <= 3, uses_degree = training->kernel == 1;
    return (!uses_gamma || !training->negative_gamma ||
            take_letter(&training->console, 'g', training->negative_gamma)) &&
           (!uses_degree || !training->negative_degree ||
            take_letter(&training->console, 'd', training->negative_degree));
}

static Arguments take_flag(void *command, int flag, const char *value) {
    Training *training = command;
    double unused;
    switch (flag) {
    case FLAG_FROM:
    case FLAG_TRUST: {
        Paths *list = &training->source_paths[flag == FLAG_TRUST ? ACCGEN_TRUSTED : ACCGEN_UNPROVEN];
        list->paths[list->count++] = value;
        return ARGUMENTS_GOOD;
    }
    case FLAG_TEST:
        training->test_path = value;
        return ARGUMENTS_GOOD;
    case FLAG_PRIVILEGED:
        training->privileged_path = value;
        return ARGUMENTS_GOOD;
    case FLAG_JSON:
        training->json = true;
        return ARGUMENTS_GOOD;
    case FLAG_SET:
        return good_if(take_assignment(&training->console, value));
    case 's':
        return good_if(strcmp(value, "0") == 0 || complain("-s %s: accgen trains only C-SVC, which is -s 0", value));
    case 'g':
    case 'd': {
        bool is_negative = *value == '-' && is_number(value);
        *(flag == 'g' ? &training->negative_gamma : &training->negative_degree) = is_negative ? value : NULL;
        return good_if(is_negative || take_letter(&training->console, flag, value));
    }
    case 't':
        training->kernel = *value - '0';
        return good_if(take_kernel(&training->console, value));
    case 'n': /* these two are for other types, and C-SVC ignores them */
    case 'p':
        return good_if(parse_number(flag == 'n' ? "-n" : "-p", value, &unused));
    case 'w':
        return good_if(take_weight(training, value));
    case 'W':
        training->weights_path = value;
        return ARGUMENTS_GOOD;
    case 'v':
        return take_folds(training, value);
    case 'q':
        training->console.quiet = true;
        return ARGUMENTS_GOOD;
    default:
        return good_if(take_letter(&training->console, flag, value));
    }
}

bool training_open(Training *training, Syntax syntax, int *code) {
    syntax.letters = ":s:t:d:g:r:c:n:p:m:e:h:b:w:W:v:q";
    syntax.flags = FLAGS;
    syntax.take = take_flag;
    *training = (Training){.syntax = syntax, .kernel = 2};
    const char **room = calloc(2 * (size_t)syntax.argc, sizeof *room);
    training->source_paths[0].paths = room;
    training->source_paths[1].paths = room ? room + syntax.argc : NULL;
    *code = 1;
    return console_open(&training->console) && (room || complain("out of memory")) &&
           arguments_read(&syntax, &training->console, training, code) && take_negatives(training);
}

bool training_spares_inputs(const Training *training, const char *output, const char *data_path) {
    bool ok = spares_input(output, data_path) && spares_input(output, training->weights_path) &&
              spares_input(output, training->privileged_path) && spares_input(output, training->test_path);
    for (const Paths *list = training->source_paths; list < training->source_paths + 2; list++)
        for (size_t i = 0; ok && i < list->count; i++)
            ok = spares_input(output, list->paths[i]);
    return ok;
}

/* The flags on DATA's columns do not hold for this file. */
static bool load_privileged(Training *training) {
    Console console;
    DataFile file = {0};
    bool ok = console_open(&console) && data_open(&file, &console, training->privileged_path);
    console.quiet = true;
    if (ok && file.is_table)
        accgen_sheet_without_label(file.sheet);
    ok = ok && data_read(&file, true, &training->privileged) &&
         succeeded(&console, accgen_dataset_set_privileged(training->data, training->privileged, &console.error));
    data_close(&file);
    console_close(&console);
    return ok;
}

bool training_load(Training *training, const char *data_path) {
    Console *console = &training->console;
    accgen_error *error = &console->error;
    DataFile file;
    bool ok = data_open(&file, console, data_path) && succeeded(console, accgen_sources_new(&training->sources, error));
    for (accgen_trust trust = ACCGEN_UNPROVEN; ok && trust <= ACCGEN_TRUSTED; trust++)
        ok = succeeded(console,
                       accgen_sources_load(training->sources, training->source_paths[trust].paths,
                                           training->source_paths[trust].count, trust, console->options, error));
    training->is_table = file.is_table;
    if (ok && file.is_table)
        (training->is_comparing ? accgen_sheet_for_comparing : accgen_sheet_with_sources)(file.sheet,
                                                                                          training->sources);
    ok = ok && data_read(&file, true, &training->data) &&
         (!training->weights_path ||
          succeeded(console, accgen_dataset_read_weights(training->data, training->weights_path, error)));
    data_close(&file);
    console->shows_bar = true;
    return ok && (!training->privileged_path || load_privileged(training));
}

void training_close(Training *training) {
    accgen_sources_free(training->sources);
    accgen_dataset_free(training->data);
    accgen_dataset_free(training->privileged);
    free((void *)training->source_paths[0].paths);
    console_close(&training->console);
}
