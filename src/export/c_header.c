/* One C99 header that is also C++. Users' text appears only inside string literals. */
#include "export/export.h"

#include "export/dense_model.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { MOST_NAME_BYTES = 60, MOST_TEXT_BYTES = 1000 };
/* What its pointers reach, and its largest array. */
enum { AVR_FLASH_BYTES = 65535, AVR_ARRAY_BYTES = 32767 };

typedef struct {
    Run *run;
    Output *output;
    const DenseModel *dense;
    const char *name;
    size_t term; /* the current one */
} Writer;

/* In the text, $ is the name, @ the type of numbers, ~ the suffix of libm's functions, and ` the term's number. */
static void emit(const Writer *writer, const char *text) {
    bool is_float32 = writer->dense->is_float32;
    for (size_t plain; *text && run_ok(writer->run); text += plain + (text[plain] != '\0')) {
        plain = strcspn(text, "$@~`");
        output_write(writer->run, writer->output, text, plain);
        char mark = text[plain];
        if (mark == '`')
            output_print(writer->run, writer->output, "%zu", writer->term);
        else if (mark)
            output_print(writer->run, writer->output, "%s",
                         mark == '$'   ? writer->name
                         : mark == '@' ? (is_float32 ? "float" : "double")
                         : is_float32  ? "f"
                                       : "");
    }
}

/* Never a whole number's literal, which C++ would not narrow. */
static char *format_number(double value, bool is_float32, char *text) {
    if (value == 0 || (is_float32 && (float)value == 0))
        return stpcpy(text, "0");
    if (is_float32)
        return text + snprintf(text, NUMBER_BYTES, "%.8ef", (double)(float)value);
    char *end = text + snprintf(text, NUMBER_BYTES, "%.17g", value);
    return strpbrk(text, ".e") ? end : stpcpy(end, ".");
}

PRINTF_LIKE(2) static void emit_format(const Writer *writer, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    emit(writer, text);
}

typedef struct {
    char text[NUMBER_BYTES];
} Literal;

static Literal literal(const Writer *writer, double value) {
    Literal number;
    format_number(value, writer->dense->is_float32, number.text);
    return number;
}

typedef struct {
    const double *numbers;
    size_t count;
    bool is_float32;
} Numbers;

enum { NUMBERS_PER_LINE = 8 };

static char *format_line_of_numbers(const void *context, size_t line, char *text) {
    const Numbers *all = context;
    for (size_t i = line * NUMBERS_PER_LINE; i < smaller_size(all->count, (line + 1) * NUMBERS_PER_LINE); i++)
        text = stpcpy(format_number(all->numbers[i], all->is_float32, text), ",");
    return stpcpy(text, "\n");
}

static void emit_numbers(const Writer *writer, const char *name, const double *numbers, size_t count) {
    emit_format(writer, "static const @ $_%s[] $_FLASH = {\n%s", name, count ? "" : "0");
    output_items(writer->run, writer->output, divide_up(count, NUMBERS_PER_LINE),
                 (size_t)NUMBERS_PER_LINE * NUMBER_BYTES, format_line_of_numbers,
                 &(Numbers){numbers, count, writer->dense->is_float32});
    emit(writer, "};\n");
}

/* Inside a literal. Anything unusual is in octal, and so is '?', which could start a trigraph. */
static void emit_text(const Writer *writer, const char *text) {
    for (size_t i = 0; text[i] && i < MOST_TEXT_BYTES; i++) {
        unsigned char byte = (unsigned char)text[i];
        output_print(writer->run, writer->output,
                     byte >= ' ' && byte < 0x7f && !strchr("\"\\?", byte) ? "%c" : "\\%03o", byte);
    }
}

static void emit_names(const Writer *writer) {
    const Model *model = writer->dense->model;
    emit(writer, "static const char *const $_labels[] = {\n");
    for (size_t c = 0; c < model->n_classes; c++) {
        emit(writer, "    \"");
        emit_text(writer, spell(&model->names, model->labels[c]).text);
        emit(writer, "\",\n");
    }
    emit(writer, "};\n");
    if (!model->schema)
        return;
    emit(writer, "/* A category is a feature that is 1 or 0. NAN marks a missing value. */\n"
                 "static const char *const $_features[$_FEATURES] = {\n");
    for (const Field *field = model->schema->fields; field < model->schema->fields + model->schema->n_given; field++) {
        for (size_t i = 0; i < field_width(field); i++) {
            emit(writer, "    \"");
            emit_text(writer, field->name);
            emit(writer, field->role == ROLE_CATEGORY ? "=" : "");
            emit_text(writer, field->role == ROLE_CATEGORY ? field->categories[i].text : "");
            emit(writer, "\",\n");
        }
    }
    emit(writer, "};\n");
}

static void emit_code(const Writer *writer, const MissingCode *code) {
    emit_format(writer, "    if (x[j] == %s && (0", literal(writer, code->value).text);
    for (size_t first = 0, end; first < writer->dense->n_features; first = end + 1) {
        for (end = first; end < writer->dense->n_features && code->holds[end];)
            end++;
        if (end > first)
            emit_format(writer, "\n        || (j >= %zu && j < %zu)", first, end);
    }
    emit(writer, "))\n        return 1;\n");
}

/* Under -Ofast a compiler takes x != x to be false, so the bits are tested. An AVR's double has only 32. */
static const char IS_NAN[] =
    "\nstatic inline int $_is_nan(const @ *at) {\n"
    "    uint32_t narrow;\n    uint64_t wide = 0;\n"
    "    memcpy(&narrow, at, sizeof narrow);\n    memcpy(&wide, at, sizeof *at);\n"
    "    return sizeof *at == 4 ? narrow << 1 > 0xff000000UL : wide << 1 > 0xffe0000000000000ULL;\n}\n";

static void emit_gaps(const Writer *writer) {
    const DenseModel *dense = writer->dense;
    emit_numbers(writer, "fills", dense->fills, dense->n_features);
    emit(writer, IS_NAN);
    emit(writer, "\nstatic inline int $_is_gap(const @ *x, long j) {\n    if ($_is_nan(x + j))\n        return 1;\n");
    for (const MissingCode *code = dense->codes; code < dense->codes + dense->n_codes; code++)
        emit_code(writer, code);
    emit(writer, "    return 0;\n}\n");
}

static void emit_feature_reader(const Writer *writer) {
    const DenseModel *dense = writer->dense;
    if (dense->model->schema)
        emit_gaps(writer);
    emit(writer, "\nstatic inline @ $_feature(const @ *x, long j) {\n");
    if (dense->model->schema)
        emit(writer, "    if (j < $_FEATURES && !$_is_gap(x, j))\n        return x[j];\n");
    for (const GapFeature *gap = dense->gaps; gap < dense->gaps + dense->n_gaps; gap++) {
        emit_format(writer, "    if (j == %zu)\n        return (@)", gap->feature);
        if (isnan(gap->code))
            emit_format(writer, "$_is_gap(x, %zu);\n", gap->input);
        else
            emit_format(writer, "(!$_is_nan(x + %zu) && x[%zu] == %s);\n", gap->input, gap->input,
                        literal(writer, gap->code).text);
    }
    emit(writer, dense->model->schema ? "    return $_read($_fills + j);\n}\n" : "    return x[j];\n}\n");
}

static void emit_scaling(const Writer *writer, const DenseTerm *dense) {
    emit_format(writer, "    for (j = 0; j < width; j++)\n        z[j] = $_feature(x, %s);\n",
                dense->features ? "(long)$_read($_seen_` + j)" : "j");
    if (dense->lows)
        emit(writer, "    for (j = 0; j < width; j++)\n        z[j] = fmin~(fmax~(z[j], $_read($_lows_` + j)), "
                     "$_read($_highs_` + j));\n");
    if (dense->term.scaling.kind == SCALING_LOG)
        emit(writer, "    for (j = 0; j < width; j++)\n        z[j] = $_signed_log(z[j]);\n");
    if (scaling_is_of_scores(&dense->term.scaling))
        emit_format(writer,
                    dense->term.scaling.kind == SCALING_LOGIT
                        ? "    for (k = (@)%g, j = 0; j < width; j++)\n        z[j] = log~(fmax~(z[j], k) / fmax~(1 "
                          "- z[j], k));\n"
                        : "    for (k = (@)%g, j = 0; j < width; j++)\n        z[j] = log~(fmax~(z[j], k));\n",
                    LEAST_SCORE);
    if (dense->term.scaling.kind == SCALING_UNIT)
        emit(writer, "    for (k = 0, j = 0; j < width; j++)\n        k = hypot~(k, z[j]);\n"
                     "    for (j = 0; k > 0 && j < width; j++)\n        z[j] /= k;\n");
    if (dense->is_affine)
        emit(writer, "    for (j = 0; j < width; j++)\n        z[j] = (z[j] - $_read($_centres_` + j)) * "
                     "$_read($_factors_` + j);\n");
}

static void emit_kernel(const Writer *writer, const Kernel *kernel) {
    Literal gamma = literal(writer, kernel->gamma), coef0 = literal(writer, kernel->coef0);
    emit_format(writer, "            for (k = 0, j = 0; j < width; j++)\n                k += %s;\n",
                kernel->kind == KERNEL_RBF ? "$_square(z[j] - $_read(vector + j))" : "z[j] * $_read(vector + j)");
    if (kernel->kind == KERNEL_RBF)
        emit_format(writer, "            k = exp~(-%s * k);\n", gamma.text);
    if (kernel->kind == KERNEL_SIGMOID)
        emit_format(writer, "            k = tanh~(%s * k + %s);\n", gamma.text, coef0.text);
    if (kernel->kind == KERNEL_POLYNOMIAL)
        emit_format(writer, "            k = pow~(%s * k + %s, (@)%d);\n", gamma.text, coef0.text, kernel->degree);
}

/* Vectors in one array. An AVR's arrays are small, so a term that could fit in one comes in parts. */
static size_t part_size(const DenseModel *dense, const DenseTerm *each) {
    const Term *term = &each->term;
    size_t bytes = sizeof(float) * larger_size(each->width, row_width(dense->model->n_classes));
    return larger_size(1, term->count * bytes <= AVR_FLASH_BYTES ? AVR_ARRAY_BYTES / bytes : term->count);
}

static size_t count_parts(const DenseModel *dense, const DenseTerm *each) {
    return larger_size(1, divide_up(each->term.count, part_size(dense, each)));
}

/* With `width` numbers for each vector. */
static void emit_parts(const Writer *writer, const char *name, const double *numbers, size_t width) {
    const DenseTerm *each = &writer->dense->terms[writer->term];
    size_t size = part_size(writer->dense, each), n_parts = count_parts(writer->dense, each);
    for (size_t part = 0; part < n_parts; part++) {
        char full[64];
        snprintf(full, sizeof full, "%s_`_%zu", name, part);
        emit_numbers(writer, full, numbers + part * size * width,
                     smaller_size(size, each->term.count - part * size) * width);
    }
    emit_format(writer, "static const @ *const $_%s_`[] = {", name);
    for (size_t part = 0; part < n_parts; part++)
        emit_format(writer, "%s$_%s_`_%zu", part ? ", " : "", name, part);
    emit(writer, "};\n");
}

static void emit_seen(const Writer *writer, const DenseTerm *dense) {
    emit(writer, "static const @ $_seen_`[] $_FLASH = {");
    for (size_t j = 0; j < dense->width; j++)
        emit_format(writer, "%s%lld.~,", j % NUMBERS_PER_LINE ? "" : "\n", (long long)dense->features[j]);
    emit(writer, "\n};\n");
}

static void emit_term(const Writer *writer) {
    const DenseTerm *dense = &writer->dense->terms[writer->term];
    const Term *term = &dense->term;
    size_t n_classes = writer->dense->model->n_classes, width = dense->width;
    emit(writer, "\n");
    if (dense->features)
        emit_seen(writer, dense);
    if (dense->lows) {
        emit_numbers(writer, "lows_`", dense->lows, width);
        emit_numbers(writer, "highs_`", dense->highs, width);
    }
    if (dense->is_affine) {
        emit_numbers(writer, "centres_`", dense->centres, width);
        emit_numbers(writer, "factors_`", dense->factors, width);
    }
    emit_parts(writer, "vectors", dense->vectors, width);
    emit_parts(writer, "coefficients", term->coefficients, row_width(n_classes));
    emit(writer, "static const long $_starts_`[] = {0");
    for (size_t c = 1; c <= n_classes; c++)
        emit_format(writer, ",%s%zu", c % NUMBERS_PER_LINE ? " " : "\n", term->starts[c]);
    emit(writer,
         "};\n\nstatic inline void $_add_term_`(const @ *x, @ *f) {\n    @ z[$_WIDTH], k;\n    long a, b, j, v;\n");
    emit_format(writer, "    const long part = %zu, width = %zu;\n", part_size(writer->dense, dense), width);
    emit_scaling(writer, dense);
    emit(writer, "    for (a = 0; a < $_CLASSES; a++) {\n"
                 "        for (v = $_starts_`[a]; v < $_starts_`[a + 1]; v++) {\n"
                 "            const @ *vector = $_vectors_`[v / part] + v % part * width;\n"
                 "            const @ *coefficients = $_coefficients_`[v / part] + v % part * ($_CLASSES - 1);\n");
    emit_kernel(writer, &term->kernel);
    emit(writer, writer->dense->model->has_class_functions
                     ? "            for (b = 1; b < $_CLASSES; b++)\n"
                       "                f[b] += $_read(coefficients + b - 1) * k;\n"
                     : "            for (b = 0; b < $_CLASSES; b++)\n"
                       "                if (b != a)\n"
                       "                    f[$_pair(a, b)] += $_read(coefficients + b - (b > a)) * k;\n");
    emit(writer, "        }\n    }\n}\n");
}

/* An AVR copies constants to RAM unless told not to, and its libm has no log1p. */
static const char BASICS[] =
    "#ifdef __AVR__\n#include <avr/pgmspace.h>\n#define $_FLASH PROGMEM\n"
    "static inline @ $_read(const @ *at) {\n    @ value;\n    memcpy_P(&value, at, sizeof value);\n    return "
    "value;\n}\n"
    "#else\n#define $_FLASH\nstatic inline @ $_read(const @ *at) {\n    return *at;\n}\n#endif\n\n"
    "static inline @ $_square(@ x) {\n    return x * x;\n}\n\n"
    "static inline @ $_signed_log(@ x) {\n    @ sum = 1 + fabs~(x);\n"
    "    return sum > 1 ? log~(sum) * (x / (sum - 1)) : x;\n}\n\n";

static const char PAIR[] = "\nstatic inline long $_pair(long a, long b) {\n"
                           "    long first = a < b ? a : b, second = a < b ? b : a;\n"
                           "    return first * (2 * $_CLASSES - first - 1) / 2 + second - first - 1;\n}\n";

static const char PREDICT[] = "\n/* The class with most votes, as an index into $_labels. */\n"
                              "static inline int $_predict(const @ *x) {\n"
                              "    @ f[$_PAIRS];\n"
                              "    int votes[$_CLASSES] = {0}, a, b, best = 0;\n"
                              "    $_decision(x, f);\n"
                              "    for (a = 0; a < $_CLASSES; a++)\n"
                              "        for (b = a + 1; b < $_CLASSES; b++)\n"
                              "            votes[f[$_pair(a, b)] > 0 ? a : b]++;\n"
                              "    for (a = 1; a < $_CLASSES; a++)\n"
                              "        best = votes[a] > votes[best] ? a : best;\n"
                              "    return best;\n}\n";

static const char PREDICT_LIKELIEST[] =
    "\n/* The class whose probability times its factor is greatest, as an index into $_labels. */\n"
    "static inline int $_predict(const @ *x) {\n"
    "    @ p[$_CLASSES];\n"
    "    int a, best = 0;\n"
    "    $_probabilities(x, p);\n"
    "    for (a = 1; a < $_CLASSES; a++)\n"
    "        best = p[a] * $_read($_class_factors + a) > p[best] * $_read($_class_factors + best) ? a : best;\n"
    "    return best;\n}\n";

static const char PREDICT_VALUE[] = "\nstatic inline @ $_predict(const @ *x) {\n"
                                    "    @ f;\n"
                                    "    $_decision(x, &f);\n"
                                    "    return f;\n}\n";

static const char PREDICT_AT_LEAST_ZERO[] = "\nstatic inline @ $_predict(const @ *x) {\n"
                                            "    @ f;\n"
                                            "    $_decision(x, &f);\n"
                                            "    return fmax~(f, 0);\n}\n";

static const char DENSITIES[] = "\n/* Fills p[2]: that the row is normal, and that it is an outlier. */\n"
                                "static inline void $_probabilities(const @ *x, @ *p) {\n"
                                "    int passed = 0;\n"
                                "    $_decision(x, p);\n"
                                "    while (passed < 10 && p[0] >= $_read($_density_marks + passed))\n"
                                "        passed++;\n"
                                "    p[0] = fmin~(fmax~((@)passed / 10, (@)0.001), (@)0.999);\n"
                                "    p[1] = 1 - p[0];\n}\n";

/* With r_ab = P(a | a or b), p minimises the sum of (r_ba p_a - r_ab p_b)^2. There, H p is constant. */
static const char PROBABILITIES[] =
    "\n/* Fills p[$_CLASSES], in the order of $_labels. */\n"
    "static inline void $_probabilities(const @ *x, @ *p) {\n"
    "    @ r[$_PAIRS], total = 1, change = 1;\n"
    "    long a, b, sweep;\n"
    "    $_decision(x, r);\n"
    "    for (a = 0; a < $_PAIRS; a++)\n"
    "        r[a] = fmin~(fmax~(1 / (1 + exp~($_read($_sigmoid_a + a) * r[a] + $_read($_sigmoid_b + a))), (@)1e-7), "
    "(@)(1 - 1e-7));\n"
    "    for (a = 0; a < $_CLASSES; a++)\n"
    "        p[a] = (@)1 / $_CLASSES;\n"
    "    for (sweep = 0; sweep < 1000 && change > (@)1e-7; sweep++) {\n"
    "        @ loss = 0;\n"
    "        for (a = 0; a < $_CLASSES; a++) {\n"
    "            for (b = a + 1; b < $_CLASSES; b++) {\n"
    "                @ gap = (1 - r[$_pair(a, b)]) * p[a] - r[$_pair(a, b)] * p[b];\n"
    "                loss += gap * gap;\n"
    "            }\n"
    "        }\n"
    "        for (change = total = 0, a = 0; a < $_CLASSES; a++) {\n"
    "            @ own = 0, others = loss;\n"
    "            for (b = 0; b < $_CLASSES; b++) {\n"
    "                @ loses = b == a ? 0 : b < a ? r[$_pair(a, b)] : 1 - r[$_pair(a, b)];\n"
    "                own += loses * loses;\n"
    "                others += loses * (1 - loses) * p[b];\n"
    "            }\n"
    "            change = fmax~(change, fabs~(others / own - p[a]));\n"
    "            total += p[a] = others / own;\n"
    "        }\n"
    "        for (a = 0; a < $_CLASSES; a++)\n"
    "            p[a] /= total;\n"
    "    }\n}\n";

static const char DECISION_NOTE[] =
    "\n/* Fills f[$_PAIRS], for the classes (0,1), (0,2) ... (1,2) ... Above 0 favours the first. */\n";

static const char DECISION_BY_LEADS[] = "static inline void $_decision(const @ *x, @ *f) {\n"
                                        "    @ leads[$_CLASSES];\n"
                                        "    long a, b;\n"
                                        "    $_leads(x, leads);\n"
                                        "    for (a = 0; a < $_CLASSES; a++)\n"
                                        "        for (b = a + 1; b < $_CLASSES; b++)\n"
                                        "            f[$_pair(a, b)] = leads[b] - leads[a];\n}\n";

static const char PREDICT_BY_LEADS[] = "\n/* The best class, as an index into $_labels. */\n"
                                       "static inline int $_predict(const @ *x) {\n"
                                       "    @ leads[$_CLASSES];\n"
                                       "    int a, best = 0;\n"
                                       "    $_leads(x, leads);\n"
                                       "    for (a = 1; a < $_CLASSES; a++)\n"
                                       "        best = leads[a] < leads[best] ? a : best;\n"
                                       "    return best;\n}\n";

static const char SOFTMAX[] = "\n/* Fills p[$_CLASSES], in the order of $_labels. */\n"
                              "static inline void $_probabilities(const @ *x, @ *p) {\n"
                              "    @ top = 0, total = 0;\n"
                              "    long a;\n"
                              "    $_leads(x, p);\n"
                              "    for (a = 1; a < $_CLASSES; a++) {\n"
                              "        p[a] = $_read($_sigmoid_a) * p[a] + $_read($_sigmoid_b + a - 1);\n"
                              "        top = fmax~(top, p[a]);\n"
                              "    }\n"
                              "    for (a = 0; a < $_CLASSES; a++)\n"
                              "        total += p[a] = exp~(p[a] - top);\n"
                              "    for (a = 0; a < $_CLASSES; a++)\n"
                              "        p[a] /= total;\n}\n";

static size_t greatest_width(const DenseModel *dense) {
    size_t width = 1;
    for (const DenseTerm *each = dense->terms; each < dense->terms + dense->model->n_terms; each++)
        width = larger_size(width, each->width);
    return width;
}

/* Of a 32-bit machine, with numbers of this size. */
static Memory measure_memory(const DenseModel *dense, size_t size) {
    const Model *model = dense->model;
    size_t width = dense->n_features, outputs = model_outputs(model), n_words = 0;
    size_t n_constants = outputs + (model->schema ? width : 0) + (model->sigmoid_a ? 2 * outputs : 0) +
                         (model->class_factors ? model->n_classes : 0) + (model->density_marks ? N_DENSITY_MARKS : 0);
    for (const DenseTerm *each = dense->terms; each < dense->terms + model->n_terms; each++) {
        n_constants += each->term.count * (each->width + row_width(model->n_classes)) +
                       each->width * (2 * (size_t)each->is_affine + (each->lows ? 2 : 0) + (each->features != NULL));
        n_words += model->n_classes + 1 + 2 * count_parts(dense, each);
    }
    return (Memory){n_constants * size + 4 * n_words,
                    (dense->n_inputs + greatest_width(dense) + outputs + model->n_classes) * size + 4 * n_words};
}

bool export_c_memory(Run *run, const Model *model, bool is_float32, Memory *memory) {
    Arena arena = {0};
    DenseModel dense;
    if (dense_model_make(run, &arena, model, is_float32, false, &dense))
        *memory = measure_memory(&dense, is_float32 ? sizeof(float) : sizeof(double));
    arena_free(&arena);
    return run_ok(run);
}

static void emit_decision(Writer *writer) {
    const Model *model = writer->dense->model;
    emit(writer, model->has_class_functions ? "\n/* Fills f[$_CLASSES] with the first class's lead over each. */\n"
                                            : DECISION_NOTE);
    emit_format(writer, "static inline void $_%s(const @ *x, @ *f) {\n    long i;\n    (void)$_labels;\n",
                model->has_class_functions ? "leads" : "decision");
    emit(writer, model->schema ? "    (void)$_features;\n" : "");
    emit(writer, model->has_class_functions
                     ? "    for (f[0] = 0, i = 1; i < $_CLASSES; i++)\n        f[i] = -$_read($_rho + i - 1);\n"
                     : "    for (i = 0; i < $_PAIRS; i++)\n        f[i] = -$_read($_rho + i);\n");
    for (writer->term = 0; writer->term < model->n_terms; writer->term++)
        emit(writer, "    $_add_term_`(x, f);\n");
    emit(writer, "}\n");
    if (model->has_class_functions) {
        emit(writer, DECISION_NOTE);
        emit(writer, DECISION_BY_LEADS);
    }
}

static void emit_possible(const Writer *writer) {
    emit(writer, "\n/* Fills possible[$_CLASSES] with 1 for each of $_labels that is possible, and else with 0. */\n"
                 "static inline void $_possible(const @ *x, int *possible) {\n"
                 "    @ p[$_CLASSES], top = 0;\n    int a;\n    $_probabilities(x, p);\n"
                 "    for (a = 0; a < $_CLASSES; a++)\n        top = fmax~(top, p[a]);\n");
    emit_format(writer, "    for (a = 0; a < $_CLASSES; a++)\n        possible[a] = p[a] >= fmin~(top, %s);\n}\n",
                literal(writer, writer->dense->confidence->limits.low).text);
}

static void emit_interval(const Writer *writer) {
    const DenseModel *dense = writer->dense;
    const DenseConfidence *own = dense->confidence;
    const Uncertainty *uncertainty = dense->model->uncertainty;
    Literal clip = literal(writer, CLIPPED_SCORE);
    emit(writer, "\n");
    emit_numbers(writer, "error_means", own->means, dense->n_features);
    emit_numbers(writer, "error_factors", own->factors, dense->n_features);
    emit_numbers(writer, "error_slopes", own->slopes, dense->n_features);
    emit_format(writer, "\nstatic inline @ $_clip(@ z) {\n    return fmax~(-%s, fmin~(z, %s));\n}\n", clip.text,
                clip.text);
    emit(writer, "\n/* Fills range[2] with the low and the high end. */\n"
                 "static inline void $_interval(const @ *x, @ *range) {\n    @ f, scale, growth = 1;\n    long j;\n    "
                 "$_decision(x, &f);\n");
    emit_format(writer, "    scale = %s * $_clip((f - %s) / %s);\n", literal(writer, uncertainty->slope).text,
                literal(writer, uncertainty->centre).text, literal(writer, uncertainty->spread).text);
    emit_format(writer,
                "    for (j = 0; j < %zu; j++) {\n"
                "        @ z = ($_feature(x, j) - $_read($_error_means + j)) * $_read($_error_factors + j);\n"
                "        scale += $_read($_error_slopes + j) * $_clip(z);\n"
                "        growth += %s * z * z + %s * $_square(z - $_clip(z));\n    }\n"
                "    scale = exp~(scale) * sqrt~(growth);\n",
                dense->n_features, literal(writer, uncertainty->leverage).text, literal(writer, FAR_GROWTH).text);
    emit_format(writer,
                dense->model->is_never_negative
                    ? "    range[0] = fmax~(f + %s * scale, 0);\n    range[1] = fmax~(f, 0) + %s * scale;\n}\n"
                    : "    range[0] = f + %s * scale;\n    range[1] = f + %s * scale;\n}\n",
                literal(writer, own->limits.low).text, literal(writer, own->limits.high).text);
}

static void emit_header(Writer *writer) {
    const Model *model = writer->dense->model;
    size_t outputs = model_outputs(model);
    emit_format(
        writer,
        "/* A model, exported by accgen. A row x has $_FEATURES numbers. Link with -lm. */\n"
        "#ifndef $_ACCGEN_H\n#define $_ACCGEN_H\n\n#include <math.h>\n#include <stdint.h>\n#include <string.h>\n\n"
        "#define $_FEATURES %zu\n#define $_CLASSES %zu\n#define $_PAIRS %zu\n#define $_WIDTH %zu\n\n",
        writer->dense->n_inputs, model->n_classes, pair_count(model->n_classes), greatest_width(writer->dense));
    if (measure_memory(writer->dense, sizeof(float)).flash > AVR_FLASH_BYTES)
        emit(writer,
             "#ifdef __AVR__\n#error \"The arrays of an AVR must fit in 64 KB. Train with --max-vectors.\"\n#endif\n");
    emit(writer, BASICS);
    emit_names(writer);
    emit_numbers(writer, "rho", model->rho, outputs);
    emit_feature_reader(writer);
    emit(writer, PAIR);
    for (writer->term = 0; writer->term < model->n_terms; writer->term++)
        emit_term(writer);
    emit_decision(writer);
    if (model->density_marks) {
        emit_numbers(writer, "density_marks", model->density_marks, N_DENSITY_MARKS);
        emit(writer, DENSITIES);
    }
    if (model->sigmoid_a) {
        emit(writer, "\n");
        emit_numbers(writer, "sigmoid_a", model->sigmoid_a, outputs);
        emit_numbers(writer, "sigmoid_b", model->sigmoid_b, outputs);
        emit(writer, model->has_class_functions ? SOFTMAX : PROBABILITIES);
    }
    if (model->class_factors)
        emit_numbers(writer, "class_factors", model->class_factors, model->n_classes);
    emit(writer, model->is_never_negative               ? PREDICT_AT_LEAST_ZERO
                 : type_is_regression((int)model->type) ? PREDICT_VALUE
                 : model->has_class_functions           ? PREDICT_BY_LEADS
                 : model->class_factors                 ? PREDICT_LIKELIEST
                                                        : PREDICT);
    if (writer->dense->confidence)
        (model->has_class_functions ? emit_possible : emit_interval)(writer);
    emit(writer, "\n#endif\n");
}

static bool is_identifier(const char *name) {
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || name[length] == '_')
        length++;
    return isalpha((unsigned char)*name) && !name[length] && length <= MOST_NAME_BYTES;
}

bool export_c(Run *run, const Model *model, const char *name, bool is_float32, double confidence, Output *output) {
    if (!is_identifier(name))
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                        "the name must be a letter and then up to %d letters, digits or _, not '%.60s'",
                        MOST_NAME_BYTES - 1, name);
    Arena arena = {0};
    DenseModel dense;
    if (dense_model_make(run, &arena, model, is_float32, false, &dense) &&
        dense_model_add_confidence(run, &arena, confidence, &dense))
        emit_header(&(Writer){run, output, &dense, name});
    arena_free(&arena);
    return run_ok(run);
}
