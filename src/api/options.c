/* The one table of options: names, types, defaults, ranges and help. */
#include "api/options.h"

#include "io/words.h"
#include "transfer/methods/registry.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
    TYPE_REAL,
    TYPE_POSITIVE,
    TYPE_NOT_NEGATIVE,
    TYPE_BOUND, /* positive, or inf */
    TYPE_LIMIT, /* not negative, or inf */
    TYPE_SHARE,
    TYPE_INNER_SHARE,
    TYPE_GAMMA,
    TYPE_COUNT,
    TYPE_CHOICE,
    TYPE_METHOD,
    TYPE_TEXT,
    TYPE_TEXTS, /* this and those after it add to a list */
    TYPE_WEIGHT,
    TYPE_MAP,
} OptionType;

typedef struct {
    const char *name;
    OptionType type;
    size_t offset;
    const char *help;
    double usual;
    const char *usual_text; /* where the default is a rule */
    const char *const *choices;
    long long least, most; /* of a count */
    bool is_own;           /* a method declares it, and it is kept as a double */
} OptionSpec;

static const char *const SWITCH[] = {"0", "1", NULL};
static const char *const CLASS_WEIGHTS[] = {"none", "balanced", NULL};
static const char *const METRICS[] = {"accuracy", "balanced", NULL};
static const char *const HEADERS[] = {"auto", "yes", "no", NULL};
static const char *const DECIMALS[] = {"auto", "point", "comma", NULL};
static const char *const DATE_ORDERS[] = {"auto", "dmy", "mdy", "ymd", NULL};
static const char *const SCALINGS[] = {"none", "range", "standard", "log", "unit", NULL};
static const char *const STARTS[] = {"zero", "sources", NULL};
static const char *const VECTORS[] = {"rows", "weights", NULL};

#define AT(field) .offset = offsetof(Settings, field)
#define LARGEST_COUNT (1LL << 53)

static const char *const CASES[] = {"auto", "keep", "merge", NULL};

static const OptionSpec OPTIONS[OPTION_COUNT] = {
    [OPTION_TYPE] = {"type", TYPE_CHOICE, AT(type), "The type of SVM", SVM_C_SVC, .choices = SVM_TYPE_NAMES},
    [OPTION_NU] = {"nu", TYPE_POSITIVE, AT(nu),
                   "Of nu-SVC, one-class and nu-SVR: at most this part of the rows are errors, and at least this part "
                   "are vectors",
                   0.5},
    [OPTION_EPSILON] = {"epsilon", TYPE_NOT_NEGATIVE, AT(epsilon),
                        "Of epsilon-SVR: errors up to this, in the values' units, cost nothing", 0.1},
    [OPTION_KERNEL] = {"kernel", TYPE_CHOICE, AT(kernel), "The kernel", KERNEL_RBF, .choices = KERNEL_NAMES},
    [OPTION_DEGREE] = {"degree", TYPE_COUNT, AT(degree), "The polynomial kernel's degree", 3, .most = INT32_MAX},
    [OPTION_GAMMA] = {"gamma", TYPE_GAMMA, AT(gamma),
                      "The kernel's gamma; auto or 0 is 1 / features, and scale is 1 / (features x variance)",
                      GAMMA_BY_FEATURES, "auto"},
    [OPTION_COEF0] = {"coef0", TYPE_REAL, AT(coef0), "The polynomial and sigmoid kernels' constant", 0},
    [OPTION_COST] = {"cost", TYPE_BOUND, AT(cost), "C, the bound on each row's coefficient; inf is a hard margin", 1},
    [OPTION_WEIGHT] = {"weight", TYPE_WEIGHT, AT(weights), "Multiplies one class's C; may be repeated",
                       .usual_text = "none"},
    [OPTION_CLASS_WEIGHT] = {"class_weight", TYPE_CHOICE, AT(balanced),
                             "Weighs classes by their rarity; auto does so in its labels alone", 0,
                             .choices = CLASS_WEIGHTS},
    [OPTION_PROBABILITY] = {"probability", TYPE_CHOICE, AT(probability),
                            "Fits probability estimates, as auto always does for classes", 0, .choices = SWITCH},
    [OPTION_SCALE] = {"scale", TYPE_CHOICE, AT(scale), "Scales the features, and stores the scaling in the model",
                      SCALING_NONE, "as the sources, else standard for a table and none for other data", SCALINGS},
    [OPTION_TOLERANCE] = {"tolerance", TYPE_POSITIVE, AT(tolerance), "The solver's stopping tolerance", 0.001},
    [OPTION_SHRINKING] = {"shrinking", TYPE_CHOICE, AT(shrinking), "Sets settled rows aside while solving", 1,
                          .choices = SWITCH},
    [OPTION_MAX_ITERATIONS] = {"max_iterations", TYPE_COUNT, AT(max_iterations),
                               "The solver's limit for a pair of classes; 0 is 10^7 + 10^4 x rows", 0,
                               .most = LARGEST_COUNT},
    [OPTION_CACHE] = {"cache", TYPE_POSITIVE, AT(cache), "The kernel cache's ceiling in MB, for all threads", 100},
    [OPTION_TUNE] = {"tune", TYPE_CHOICE, AT(tune), "Chooses whichever of C and gamma is not given by cross-validation",
                     0, .choices = SWITCH},
    [OPTION_COST_GRID] = {"cost_grid", TYPE_TEXT, AT(cost_grid),
                          "tune: tries just these values of C, with commas between",
                          .usual_text = "a search of its own"},
    [OPTION_GAMMA_GRID] = {"gamma_grid", TYPE_TEXT, AT(gamma_grid), "tune: the same for gamma",
                           .usual_text = "a search of its own"},
    [OPTION_METRIC] = {"metric", TYPE_CHOICE, AT(metric), "What tuning and comparing maximise", METRIC_ACCURACY,
                       "balanced where classes are weighed by rarity, else accuracy", METRICS},
    [OPTION_METHOD] = {"method", TYPE_METHOD, AT(method), "How to learn from the sources", 0,
                       "auto with sources or for a table, else none"},
    [OPTION_MAP] = {"map", TYPE_MAP, AT(maps),
                    "Treats a label of the sources as this label of the data; may be repeated",
                    .usual_text = "equal labels match"},
    [OPTION_KEEP] = {"keep", TYPE_CHOICE, AT(keep), "Keeps the classes that only the sources know", 0,
                     "auto keeps those of the sources that it uses", SWITCH},
    [OPTION_START] = {"start", TYPE_CHOICE, AT(starts_from_sources), "Where the solver starts; the optimum is the same",
                      0, .choices = STARTS},
    [OPTION_CARRY] = {"carry", TYPE_COUNT, AT(carry),
                      "auto, carried: how many of the sources' vectors it takes at most", 1500, .least = 2,
                      .most = INT32_MAX},
    [OPTION_SOURCE] = {"source", TYPE_TEXT, AT(source), "pmt, hmca: the source to use, by its name",
                       .usual_text = "the best by cross-validation"},
    [OPTION_SOURCE_WEIGHTS] = {"source_weights", TYPE_TEXT, AT(source_weights),
                               "asvm, mmkt: each source's weight, with commas between",
                               .usual_text = "equal in asvm, and learnt in mmkt"},
    [OPTION_REPEATS] = {"repeats", TYPE_COUNT, AT(repeats),
                        "compare: how often it cross-validates, each time on other folds", 3, .least = 1, .most = 1000},
    [OPTION_ENCODING] = {"encoding", TYPE_TEXT, AT(encoding), "The data file's encoding, as iconv names it",
                         .usual_text = "UTF-8"},
    [OPTION_HEADER] = {"header", TYPE_CHOICE, AT(header), "Whether a table's first row names its columns", HEADER_AUTO,
                       .choices = HEADERS},
    [OPTION_DECIMAL] = {"decimal", TYPE_CHOICE, AT(decimal), "A table's decimal mark", DECIMAL_AUTO,
                        .choices = DECIMALS},
    [OPTION_DATES] = {"dates", TYPE_CHOICE, AT(date_order), "The order of day, month and year in a table's dates",
                      DATES_AUTO, .choices = DATE_ORDERS},
    [OPTION_SKIP] = {"skip", TYPE_TEXT, AT(skipped_lines),
                     "The lines of a table's file that are no part of it, such as 1-3,5,402- or none",
                     .usual_text = "titles, units, totals and footers"},
    [OPTION_CONFIDENCE] = {"confidence", TYPE_INNER_SHARE, AT(confidence),
                           "How often a range of values, or a set of possible labels, is to hold the truth", 0.9},
    [OPTION_LABEL] = {"label", TYPE_TEXT, AT(label), "A table's label column, by name or by its number from 1",
                      .usual_text = "the model's, or one named label, class, target or y, else the last"},
    [OPTION_IGNORE] = {"ignore", TYPE_TEXTS, AT(ignored), "Columns to leave out, with commas between; may be repeated",
                       .usual_text = "the model's"},
    [OPTION_MISSING] =
        {"missing", TYPE_TEXTS, AT(missing),
         "VALUE or COLUMN=VALUE, which marks a missing value as an empty cell, ? and NA do; may be repeated",
         .usual_text = "the model's"},
    [OPTION_RELABEL] = {"relabel", TYPE_TEXTS, AT(relabelled),
                        "OLD,OLD...=NEW, which merges a table's labels; may be repeated", .usual_text = "the model's"},
    [OPTION_CATEGORICAL] =
        {"categorical", TYPE_TEXTS, AT(categorical),
         "Columns whose values are categories even if they look like numbers, identifiers or dates; may be repeated",
         .usual_text = "the model's, or those of mostly words"},
    [OPTION_NUMERIC] = {"numeric", TYPE_TEXTS, AT(numeric),
                        "Columns whose numbers count as they stand, even if they look like identifiers, dates or codes "
                        "for gaps; may be repeated",
                        .usual_text = "none"},
    [OPTION_CASE] = {"case", TYPE_CHOICE, AT(letter_case),
                     "Whether labels and categories that differ only in letter case stay apart", CASE_AUTO,
                     .choices = CASES},
    [OPTION_GROUP] = {"group", TYPE_TEXT, AT(group),
                      "A table's column of groups, such as patients. No fold splits one, and intervals allow for them",
                      .usual_text = "none"},
    [OPTION_TIME] = {"time", TYPE_TEXT, AT(time),
                     "A table's column of dates or numbers. Each fold is judged by a model of earlier rows",
                     .usual_text = "none"},
    [OPTION_BY] = {"by", TYPE_TEXT, AT(by),
                   "A table's column, for each of whose values an assessment gives its figures. Dates count by month",
                   .usual_text = "none"},
    [OPTION_POSITIVE] = {"positive", TYPE_TEXT, AT(positive),
                         "Of two classes, the one that assessments and effects take for the event",
                         .usual_text = "the one that sorts last"},
    [OPTION_ID] = {"id", TYPE_TEXT, AT(id), "A table's column that identifies its rows, and is copied to the output",
                   .usual_text = "none"},
    [OPTION_VECTORS] =
        {"vectors", TYPE_CHOICE, AT(vectors_are_weights),
         "What a saved model's vectors are, or those of another library's. A linear model's weights hold no row", 0,
         .choices = VECTORS},
    [OPTION_THRESHOLD] = {"threshold", TYPE_TEXT, AT(threshold),
                          "P or LABEL=P: of two classes, predicts that one, or else the one that sorts last, where its "
                          "probability is P or more",
                          .usual_text = "none"},
    [OPTION_BLEND] =
        {"blend", TYPE_COUNT, AT(blend),
         "Each vector is the mean of at least this many rows, so that the model holds no row. 0 keeps rows", 0,
         "3 for tables, auto, carried and adapt, and else 0", .most = 10000},
    [OPTION_MAX_VECTORS] = {"max_vectors", TYPE_COUNT, AT(max_vectors), "The most vectors that the model may have", 0,
                            "any number", .most = INT32_MAX},
    [OPTION_THREADS] = {"threads", TYPE_COUNT, AT(threads), "Threads; 0 is as many as the CPUs allow", 0, .most = 1024},
    [OPTION_SEED] = {"seed", TYPE_COUNT, AT(seed), "The seed of folds and samples", 0, .most = LARGEST_COUNT},
};

/* Those of the table, and then the methods' own. Past the last it has no name. */
static OptionSpec spec_at(size_t index) {
    static const OptionType TYPES[] = {[OWN_POSITIVE] = TYPE_POSITIVE, [OWN_NOT_NEGATIVE] = TYPE_NOT_NEGATIVE,
                                       [OWN_LIMIT] = TYPE_LIMIT,       [OWN_SHARE] = TYPE_SHARE,
                                       [OWN_COUNT] = TYPE_COUNT,       [OWN_POSITIVE_COUNT] = TYPE_COUNT,
                                       [OWN_SWITCH] = TYPE_CHOICE};
    if (index < OPTION_COUNT)
        return OPTIONS[index];
    for (size_t slot = 0, next = OPTION_COUNT; method_at(slot / OWN_OPTIONS); slot++) {
        const OwnOption *own = &method_at(slot / OWN_OPTIONS)->options[slot % OWN_OPTIONS];
        if (own->name && next++ == index)
            return (OptionSpec){own->name,
                                TYPES[own->type],
                                offsetof(Settings, own) + slot * sizeof(double),
                                own->help,
                                own->usual,
                                own->usual_text,
                                .choices = SWITCH,
                                .least = own->type == OWN_POSITIVE_COUNT,
                                .most = INT32_MAX,
                                .is_own = true};
    }
    return (OptionSpec){0};
}

static size_t index_named(const char *name) {
    size_t index = 0;
    while (spec_at(index).name && (!name || strcmp(spec_at(index).name, name) != 0))
        index++;
    return index;
}

static const char *choice_at(const OptionSpec *spec, size_t index) {
    if (spec->type == TYPE_METHOD)
        return method_at(index) ? method_at(index)->name : NULL;
    return spec->choices[index]; /* NOLINT(clang-analyzer-core.uninitialized.UndefReturn): callers stop at its NULL */
}

static void describe_values(const OptionSpec *spec, char *text, size_t size) {
    static const char *const KINDS[] = {[TYPE_REAL] = "a finite number",
                                        [TYPE_POSITIVE] = "a number above 0",
                                        [TYPE_NOT_NEGATIVE] = "a number from 0",
                                        [TYPE_BOUND] = "a number above 0, or inf",
                                        [TYPE_LIMIT] = "a number from 0, or inf",
                                        [TYPE_SHARE] = "a number from 0 to 1",
                                        [TYPE_INNER_SHARE] = "a number above 0 and under 1",
                                        [TYPE_GAMMA] = "a number from 0, auto or scale",
                                        [TYPE_WEIGHT] = "LABEL=FACTOR, with a factor from 0",
                                        [TYPE_MAP] = "SOURCE=TARGET, two labels",
                                        [TYPE_TEXT] = "text",
                                        [TYPE_TEXTS] = "text"};
    if (spec->type == TYPE_COUNT)
        snprintf(text, size, spec->most >= INT32_MAX ? "a whole number from %lld" : "a whole number from %lld to %lld",
                 spec->least, spec->most);
    else if (spec->type != TYPE_CHOICE && spec->type != TYPE_METHOD)
        snprintf(text, size, "%s", KINDS[spec->type]);
    else
        for (size_t i = 0, length = 0; choice_at(spec, i); i++, length = strlen(text))
            snprintf(text + length, size - length, "%s%s",
                     i == 0                   ? ""
                     : choice_at(spec, i + 1) ? ", "
                                              : " or ",
                     choice_at(spec, i));
}

static bool keeps_text(const OptionSpec *spec) {
    return spec->type >= TYPE_TEXT;
}

static void store(Settings *settings, const OptionSpec *spec, double value) {
    void *field = (char *)settings + spec->offset;
    if (!spec->is_own && spec->type == TYPE_COUNT)
        *(size_t *)field = (size_t)value;
    else if (!spec->is_own && (spec->type == TYPE_CHOICE || spec->type == TYPE_METHOD))
        *(int *)field = (int)value;
    else if (!keeps_text(spec))
        *(double *)field = value;
}

static bool parse_real(const char *text, double *value) {
    Words words = {.at = text};
    return !strpbrk(text, "#\n") && words_real(&words, "value", value) && words_end(&words);
}

static bool is_infinity(const char *text) {
    char *end;
    return strtod(text, &end) == INFINITY && !*end;
}

static bool parse_value(const OptionSpec *spec, const char *text, double *value) {
    if (spec->type == TYPE_CHOICE || spec->type == TYPE_METHOD) {
        size_t index = 0;
        while (choice_at(spec, index) && strcmp(choice_at(spec, index), text) != 0)
            index++;
        *value = (double)index;
        return choice_at(spec, index) != NULL;
    }
    if ((spec->type == TYPE_LIMIT || spec->type == TYPE_BOUND) && is_infinity(text))
        *value = INFINITY;
    else if (spec->type == TYPE_GAMMA && (strcmp(text, "auto") == 0 || strcmp(text, "scale") == 0))
        *value = *text == 'a' ? GAMMA_BY_FEATURES : GAMMA_BY_VARIANCE;
    else if (!parse_real(text, value))
        return false;
    else if (spec->type == TYPE_SHARE)
        return *value >= 0 && *value <= 1;
    else if (spec->type == TYPE_INNER_SHARE)
        return *value > 0 && *value < 1;
    else if (spec->type == TYPE_COUNT)
        return *value == floor(*value) && *value >= (double)spec->least && *value <= (double)spec->most;
    else
        return spec->type == TYPE_REAL || *value > 0 ||
               (*value == 0 && spec->type != TYPE_POSITIVE && spec->type != TYPE_BOUND);
    return true;
}

/* "LABEL=NUMBER" or "LABEL=LABEL". Cuts the text in two. */
static bool parse_labelled(const OptionSpec *spec, char *text, Labelled *item) {
    char *value = strrchr(text, '=');
    if (!value || value == text || !value[1])
        return false;
    *value++ = '\0';
    *item = (Labelled){label_of_text(text), label_of_text(value), text, value};
    return spec->type == TYPE_MAP || (parse_real(value, &item->value) && item->value >= 0);
}

static bool add_labelled(Run *run, accgen_options *options, const OptionSpec *spec, char *text) {
    LabelledList *list = (void *)((char *)&options->settings + spec->offset);
    Labelled item;
    if (!parse_labelled(spec, text, &item))
        return false;
    for (size_t i = 0; spec->type == TYPE_MAP && i < list->count; i++)
        if (list->items[i].label == item.label && list->items[i].value != item.value)
            return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the label %s is mapped to both %s and %s", item.label_text,
                            list->items[i].value_text, item.value_text);
    list->items = arena_grow(&options->arena, list->items, &list->room, list->count + 1, sizeof item);
    if (!run_granted(run, &options->arena))
        return false;
    list->items[list->count++] = item;
    return true;
}

static bool keep_text(Run *run, accgen_options *options, const OptionSpec *spec, const char *given) {
    void *field = (char *)&options->settings + spec->offset;
    char *text = arena_text(&options->arena, given);
    if (!run_granted(run, &options->arena) || !*text ||
        strlen(text) > MAX_NAME_BYTES * (spec->type == TYPE_TEXTS ? 100U : 1U))
        return false;
    if (spec->type == TYPE_TEXT) {
        *(const char **)field = text;
        return true;
    }
    if (spec->type != TYPE_TEXTS)
        return add_labelled(run, options, spec, text);
    TextList *list = field;
    list->items = arena_grow(&options->arena, (void *)list->items, &list->room, list->count + 1, sizeof(const char *));
    if (!options->arena.failed)
        list->items[list->count++] = text;
    return run_granted(run, &options->arena);
}

static void set_option(Run *run, accgen_options *options, size_t index, const char *text) {
    const OptionSpec *spec = (OptionSpec[]){spec_at(index)};
    double value = 0;
    options->arena.failed = false; /* an earlier call's failure has been reported */
    if (keeps_text(spec) ? keep_text(run, options, spec, text) : parse_value(spec, text, &value)) {
        store(&options->settings, spec, value);
        if (!spec->is_own)
            options->settings.given[(Option)index] = true;
        return;
    }
    char values[200];
    describe_values(spec, values, sizeof values);
    run_record(run, ACCGEN_ERR_ARGUMENT, "%s must be %s, not '%.60s'", spec->name, values, text);
}

Settings settings_of(const accgen_options *options) {
    if (options)
        return options->settings;
    Settings settings = {0};
    for (size_t i = 0; i < OPTION_COUNT; i++)
        store(&settings, &OPTIONS[i], OPTIONS[i].usual);
    for (size_t slot = 0; slot < (size_t)MOST_METHODS * OWN_OPTIONS; slot++)
        settings.own[slot / OWN_OPTIONS][slot % OWN_OPTIONS] = NAN;
    return settings;
}

bool call_begin(Run *run, const accgen_options *options, accgen_error *error) {
    return run_begin(run, options ? &(RunSettings){options->settings.threads, options->listener, options->user} : NULL,
                     error);
}

accgen_status accgen_options_new(accgen_options **out, accgen_error *error) {
    Run run;
    *out = call_begin(&run, NULL, error) ? run_new_object(&run, sizeof **out) : NULL;
    if (*out)
        (*out)->settings = settings_of(NULL);
    return run_end(&run);
}

void accgen_options_free(accgen_options *options) {
    if (options)
        arena_free(&options->arena);
}

accgen_status accgen_options_set(accgen_options *options, const char *name, const char *value, accgen_error *error) {
    Run run;
    if (call_begin(&run, NULL, error) && call_has(&run, options, "options") && call_has(&run, name, "name") &&
        call_has(&run, value, "value")) {
        size_t index = index_named(name);
        if (spec_at(index).name)
            set_option(&run, options, index, value);
        else
            run_record(&run, ACCGEN_ERR_ARGUMENT, "there is no option '%.60s'", name);
    }
    return run_end(&run);
}

void accgen_options_listen(accgen_options *options, accgen_listener listener, void *user) {
    options->listener = listener;
    options->user = user;
}

const char *accgen_option_name(size_t index) {
    return spec_at(index).name;
}

void accgen_option_help(const char *name, char *text, size_t size) {
    const OptionSpec *spec = (OptionSpec[]){spec_at(index_named(name))};
    Run run;
    snprintf(text, size, "%s", "");
    if (call_begin(&run, NULL, NULL) && spec->name) { /* for its locale */
        char values[160], number[32];
        describe_values(spec, values, sizeof values);
        snprintf(number, sizeof number, "%g", spec->usual);
        const char *usual = spec->type == TYPE_CHOICE ? choice_at(spec, (size_t)spec->usual) : number;
        snprintf(text, size, "%s. Takes %s. Default: %s.", spec->help, values,
                 spec->usual_text ? spec->usual_text : usual);
    }
    run_end(&run);
}
