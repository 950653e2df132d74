#include "commands/train_flags.h"

#include "commands/report.h"
#include "input/models.h"
#include "input/scores.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_number(const char *text) {
    char *end;
    return isfinite(strtod(text, &end)) && end > text && !*end;
}

/* Scripts may look for svm-train's words for a number out of range. */
static bool take_letter(Console *console, const GivenFlag *given) {
    static const char *const REFUSALS[] = {['c'] = "C <= 0",
                                           ['g'] = "gamma < 0",
                                           ['d'] = "degree of polynomial kernel < 0",
                                           ['b'] = "probability != 0 and probability != 1",
                                           ['e'] = "eps <= 0",
                                           ['h'] = "shrinking != 0 and shrinking != 1",
                                           ['m'] = "cache_size <= 0",
                                           ['r'] = ""};
    int letter = (unsigned char)given->flag->name[1];
    if (accgen_options_set(console->options, given->flag->option, given->value, &console->error) == ACCGEN_OK)
        return true;
    if (is_number(given->value) && (strtod(given->value, NULL) <= 0 || letter == 'b' || letter == 'h'))
        complain("%s", REFUSALS[letter]);
    return complain("-%c: %s", letter, console->error.message);
}

/* A negative value waits until the kernel is known: one that does not use it does not refuse it. */
static bool take_unless_negative(Console *console, const GivenFlag *given) {
    return (*given->value == '-' && is_number(given->value)) || take_letter(console, given);
}

static bool take_kernel(Console *console, const GivenFlag *given) {
    static const char *const KERNELS[] = {"linear", "polynomial", "rbf", "sigmoid", "precomputed"};
    const char *value = given->value;
    if (value[0] < '0' || value[0] > '4' || value[1])
        return complain("unknown kernel type '%s': -t takes 0 to 4", value);
    return set_option(console, "kernel", KERNELS[value[0] - '0']);
}

bool take_type(Console *console, const GivenFlag *given) {
    static const char *const TYPES[] = {"c_svc", "nu_svc", "one_class", "epsilon_svr", "nu_svr"};
    const char *value = given->value;
    if (value[0] < '0' || value[0] > '4' || value[1])
        return complain("unknown svm type '%s': -s takes 0 to 4", value);
    return set_option(console, "type", TYPES[value[0] - '0']);
}

static char type_given(const Console *console) {
    return (char)(flag_given(console, "-s") ? *flag_value(console, "-s") : '0');
}

bool trains_regression(const Console *console) {
    return type_given(console) >= '3';
}

static bool take_weight(Console *console, const GivenFlag *given) {
    char *value = NULL;
    if (asprintf(&value, "%s=%s", given->value, given->second) < 0)
        return complain("out of memory");
    bool ok = set_option(console, "weight", value);
    free(value);
    return ok;
}

static bool take_assignment(Console *console, const GivenFlag *given) {
    char name[64];
    int length = (int)strcspn(given->value, "=");
    snprintf(name, sizeof name, "%.*s", length, given->value);
    return given->value[length] ? set_option(console, name, given->value + length + 1)
                                : complain("--set takes NAME=VALUE, not '%s'", given->value);
}

static bool take_drop(Console *console, const GivenFlag *given) {
    (void)given;
    return set_option(console, "keep", "0");
}

static const Flag SOURCE_FLAGS[] = {
    FROM_FLAG,
    {"--trust", "PATH",
     .help =
         "The same for models that are known to be related: few rows cannot vote them out, though clear evidence can."},
    SCORES_FLAG,
    SCORES_FILE_FLAG,
    {"--map", "SOURCE=TARGET", "map"},
    {"--drop",
     .help =
         "Leaves out the classes that only the sources know. auto otherwise keeps those of the sources that it uses.",
     take_drop},
    {"--keep", NULL, "keep", "Keeps such classes with any method, and from every source."},
    {0}};

static const Flag MODEL_FLAGS[] = {
    {"--tune", NULL, "tune",
     "Chooses whichever of C and gamma is not given, by cross-validation. The method carried always does, and auto has "
     "neither."},
    {"-c", "C", "cost", .take = take_letter},
    {"-g", "GAMMA", "gamma", .take = take_unless_negative},
    {"--scale", "KIND", "scale"},
    {"-b", "0|1", "probability", .take = take_letter},
    {"--blend", "K", "blend"},
    {"--max-vectors", "N", "max_vectors"},
    {"--vectors", "KIND", "vectors", "With weights, saves a linear model as its weights, and no row. Default: rows."},
    {"-v", "FOLDS", .help = "Cross-validates."},
    {"--group", "COLUMN", "group", .needs_table = true},
    {"--time", "COLUMN", "time", .needs_table = true},
    {"--metric", "NAME", "metric"},
    {"-t", "TYPE", .help = "The kernel: 0 linear, 1 polynomial, 2 RBF, 3 sigmoid, 4 precomputed. Default: 2.",
     take_kernel},
    {"-d", "DEGREE", "degree", .take = take_unless_negative},
    {"-r", "COEF0", "coef0", .take = take_letter},
    {"-s", "TYPE", .help = "0 C-SVC, 1 nu-SVC, 2 one-class, 3 epsilon-SVR, 4 nu-SVR. Default: 0.", take_type},
    {"-n", "NU",
     .help = "For -s 1, 2 and 4: at most this part of the rows are errors, and at least this part are vectors. "
             "Default: 0.5, but 0.05 for auto with -s 2."},
    {"-p", "EPSILON", .help = "For -s 3: errors up to this, in the values' units, cost nothing. Default: 0.1."},
    {0}};

static const Flag WEIGHT_FLAGS[] = {
    {"--class-weight", "RULE", "class_weight"},
    {"-w", "LABEL FACTOR", .help = "Multiplies that class's C, as in -w1 5.", take_weight},
    {"-W", "FILE", .help = "Multiplies each row's C by its number in the file."},
    {0}};

static const Flag SOLVER_FLAGS[] = {{"-q", .help = "Prints no log and no progress.", take_quiet},
                                    {"--threads", "N", "threads"},
                                    {"--seed", "N", "seed"},
                                    {"-e", "TOLERANCE", "tolerance", .take = take_letter},
                                    {"-h", "0|1", "shrinking", .take = take_letter},
                                    {"-m", "MB", "cache", .take = take_letter},
                                    {"--start", "FROM", "start"},
                                    {"--set", "NAME=VALUE",
                                     .help = "Sets any of the library's options by name, such as max_iterations.",
                                     take_assignment},
                                    {0}};

static const Flag METHOD_FLAGS[] = {
    {"--method", "NAME", "method"},
    {"--kl", "LIMIT", "kl"},
    {"--neighbours", "K", "neighbours"},
    {"--features", "N", "features"},
    {"--balance", "B", "balance"},
    {"--privileged", "FILE", .help = "svmplus: further features of each row, which only training sees."},
    {0}};

static const Flag COMPARE_FLAGS[] = {{"--test", "FILE", .help = "Trains on all of DATA and measures on FILE instead."},
                                     {"--test-labels", "FILE", .help = "Its labels, if it is a .npy file."},
                                     JSON_FLAG,
                                     HTML_FLAG,
                                     {0}};

static void print_repeats(void) {
    print_flag(&(Flag){"--set", "repeats=N", "repeats"});
}

static void print_method_settings(void) {
    puts("\nTheir own settings, for --set NAME=VALUE:");
    for (size_t i = 0; accgen_option_name(i); i++) { /* their help starts with the method's name */
        char help[512];
        accgen_option_help(accgen_option_name(i), help, sizeof help);
        if (help[0] >= 'a' && strncmp(help, "accgen:", 7) != 0 && strncmp(help, "compare:", 8) != 0)
            print_flag(&(Flag){accgen_option_name(i), .help = help});
    }
}

const FlagGroup TRAINING_GROUPS[] = {{"The report", COMPARE_FLAGS, print_repeats},
                                     {"Earlier models", SOURCE_FLAGS},
                                     {"The model", MODEL_FLAGS},
                                     {"Weights", WEIGHT_FLAGS},
                                     {DATA_HEADING, DATA_FLAGS},
                                     {"The solver and the run", SOLVER_FLAGS},
                                     {"The published methods", METHOD_FLAGS, print_method_settings},

                                     {0}};

static bool refuse_if_negative(Console *console, const char *name) {
    const GivenFlag *given = flag_given(console, name);
    return !given || *given->value != '-' || take_letter(console, given);
}

/* A type that has no use for -n or -p takes any number there. */
static bool take_if_used(Console *console, const char *flag, const char *types, const char *option) {
    const char *text = flag_value(console, flag);
    double value = 0;
    if (!parse_number(flag, text, &value) || !text || !strchr(types, type_given(console)))
        return !text || is_number(text);
    if (flag[1] == 'n' ? value <= 0 || value > 1 : value < 0)
        return complain("%s", flag[1] == 'n' ? "nu <= 0 or nu > 1" : "p < 0");
    return set_option(console, option, text);
}

static bool names_input(const GivenFlag *given) {
    const char *value = given->flag->value;
    return value && (strcmp(value, "PATH") == 0 || strcmp(value, "FILE") == 0);
}

bool spares_inputs(const Console *console, const char *output) {
    bool ok = spares_input(output, console->files[0]);
    for (size_t i = 0; ok && i < console->n_flags; i++)
        ok = !names_input(&console->flags[i]) || spares_input(output, console->flags[i].value);
    return ok;
}

bool train_inputs_check(Console *console, const char *output, TrainInputs *inputs) {
    const char *kernel = flag_given(console, "-t") ? flag_value(console, "-t") : "2";

    if (!parse_whole("-v", flag_value(console, "-v"), 2, INT_MAX, &inputs->folds))
        return complain("n-fold cross validation:  n must >= 2");
    return spares_inputs(console, output) && (!strchr("123", *kernel) || refuse_if_negative(console, "-g")) &&
           (*kernel != '1' || refuse_if_negative(console, "-d")) && take_if_used(console, "-n", "124", "nu") &&
           take_if_used(console, "-p", "3", "epsilon");
}

/* A table of coefficients is read here, and the library loads the others together. */
static bool load_flagged(Console *console, const char *flag, accgen_trust trust, LoadedSources *loaded) {
    const char **paths = calloc(console->n_flags + 1, sizeof *paths);
    if (!paths)
        return complain("out of memory");
    bool ok = true;
    size_t count = 0;
    for (const GivenFlag *given = console->flags; ok && given < console->flags + console->n_flags; given++) {
        if (strcmp(given->flag->name, flag) != 0)
            continue;
        accgen_model **table = &loaded->tables[given - console->flags];
        if (accgen_is_table_of_terms(given->value))
            ok = model_open(console, given->value, table) &&
                 succeeded(console,
                           accgen_sources_add(loaded->all, *table, base_name(given->value), trust, &console->error));
        else
            paths[count++] = given->value;
    }
    ok = ok &&
         succeeded(console, accgen_sources_load(loaded->all, paths, count, trust, console->options, &console->error));
    free((void *)paths);
    return ok;
}

bool load_sources(DataFile *file, LoadedSources *loaded) {
    Console *console = file->console;
    if (flag_given(console, "--keep") && flag_given(console, "--drop"))
        return complain("give either --keep or --drop, not both");
    loaded->tables = calloc(console->n_flags + 1, sizeof(accgen_model *));
    loaded->n_tables = loaded->tables ? console->n_flags : 0;
    bool ok = (loaded->tables || complain("out of memory")) &&
              succeeded(console, accgen_sources_new(&loaded->all, &console->error)) &&
              load_flagged(console, "--from", ACCGEN_UNPROVEN, loaded) &&
              load_flagged(console, "--trust", ACCGEN_TRUSTED, loaded) &&
              scores_file_join(file, accgen_sources_model(loaded->all, 0));
    for (size_t i = 0; ok && scores_flag(console, i); i++)
        ok = add_scores(file, scores_flag(console, i), loaded->all);
    bool is_for_model = ok && needs_scores(accgen_sources_model(loaded->all, 0));
    return ok &&
           (scores_flag(console, 0) || file->joined.count == 0 || is_for_model || add_scores(file, NULL, loaded->all));
}

void loaded_sources_free(LoadedSources *loaded) {
    accgen_sources_free(loaded->all);
    for (size_t i = 0; i < loaded->n_tables; i++)
        accgen_model_free(loaded->tables[i]);
    free((void *)loaded->tables);
}

/* The flags on DATA's columns do not hold for this file. */
static bool load_privileged(const char *path, TrainInputs *inputs) {
    Console console;
    DataFile file = {0};
    bool ok = console_open(&console, 0) && data_open(&file, &console, path);
    console.quiet = true;
    if (ok && file.sheet)
        accgen_sheet_without_label(file.sheet);
    ok = ok && data_read(&file, true, &inputs->privileged) &&
         succeeded(&console, accgen_dataset_set_privileged(inputs->data, inputs->privileged, &console.error));
    data_close(&file);
    console_close(&console);
    return ok;
}

bool train_inputs_load(Console *console, void (*follow)(accgen_sheet *, const accgen_sources *), TrainInputs *inputs) {
    const char *weights = flag_value(console, "-W"), *privileged = flag_value(console, "--privileged");
    DataFile file;
    bool ok = data_open(&file, console, console->files[0]) &&
              data_take_labels(&file, "--labels", type_given(console) != '2') && load_sources(&file, &inputs->sources);
    inputs->is_table = file.sheet != NULL;
    if (ok && file.sheet)
        follow(file.sheet, inputs->sources.all);
    ok = ok && data_read(&file, true, &inputs->data) &&
         (!weights || succeeded(console, accgen_dataset_read_weights(inputs->data, weights, &console->error)));
    data_close(&file);
    console->shows_bar = true;
    return ok && (!privileged || load_privileged(privileged, inputs));
}

void train_inputs_free(TrainInputs *inputs) {
    loaded_sources_free(&inputs->sources);
    accgen_dataset_free(inputs->data);
    accgen_dataset_free(inputs->privileged);
}
