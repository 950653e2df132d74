/* A model in ONNX's plain operators. Its own operators for SVMs hold only float32, and one kernel. */
#include "export/export.h"

#include "base/ranking.h"
#include "export/dense_model.h"
#include "export/onnx_graph.h"
#include "table/cells/cells.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double LEAST_PROBABILITY = 1e-7;

static Value concatenated(OnnxGraph *graph, const Value *parts, size_t count, int64_t axis) {
    return graph_with(graph, graph_node(graph, "Concat", parts, count), "axis", axis);
}

static Value gathered(OnnxGraph *graph, Value from, const int64_t *indices, size_t rows, size_t columns, int64_t axis) {
    Value listed = graph_integers(graph, indices, rows, columns);
    return graph_with(graph, NODE(graph, "Gather", from, listed), "axis", axis);
}

/* Along the last axis, which stays with a size of 1 or goes. */
static Value summed(OnnxGraph *graph, Value terms, bool keeps_axis) {
    Value axis = graph_integer(graph, -1);
    return graph_with(graph, NODE(graph, "ReduceSum", terms, axis), "keepdims", keeps_axis);
}

static Value with_number(OnnxGraph *graph, const char *operation, Value value, double number) {
    return NODE(graph, operation, value, graph_real(graph, number));
}

/* With a column of zeros before the others. */
static Value after_zero(OnnxGraph *graph, Value table) {
    static const int64_t PADS[] = {0, 1, 0, 0};
    return NODE(graph, "Pad", table, graph_integers(graph, PADS, 4, 0));
}

/* ---- Features ---- */

/* The features come in parts, each of which is a table with a row for each example. */
typedef struct {
    Value *values;
    size_t count, width;
    int64_t *places; /* per feature: its column in the parts side by side, or -1 */
} Parts;

static void add_part(Parts *parts, Value value, const size_t *features, size_t count) {
    parts->values[parts->count++] = value;
    for (size_t i = 0; i < count; i++)
        parts->places[features[i]] = (int64_t)parts->width++;
}

static Value as_reals(OnnxGraph *graph, Value truths) {
    return graph_with(graph, NODE(graph, "Cast", truths), "to", graph->real);
}

/* `x` and `is_missing` have the columns of numbers, which are the first part. */
static void add_gaps_of_numbers(OnnxGraph *graph, const DenseModel *dense, Value x, Value is_missing, Parts *parts) {
    for (const GapFeature *gap = dense->gaps; gap < dense->gaps + dense->n_gaps; gap++) {
        const int64_t *place = &parts->places[gap->input];
        if (*place < 0)
            continue;
        Value column = gathered(graph, isnan(gap->code) ? is_missing : x, place, 1, 0, 1);
        add_part(parts, as_reals(graph, isnan(gap->code) ? column : with_number(graph, "Equal", column, gap->code)),
                 &gap->feature, 1);
    }
}

static void add_number_columns(OnnxGraph *graph, const DenseModel *dense, const size_t *features, size_t count,
                               Parts *parts) {
    Value x = graph_input(graph, "X", graph->real, count), is_missing = NODE(graph, "IsNaN", x);
    for (const MissingCode *code = dense->codes; code < dense->codes + dense->n_codes; code++) {
        double *values = arena_buffer(graph->arena, count, sizeof *values);
        for (size_t i = 0; values && i < count; i++) /* nothing equals NaN */
            values[i] = code->holds[features[i]] ? code->value : (double)NAN;
        is_missing = NODE(graph, "Or", is_missing, NODE(graph, "Equal", x, graph_reals(graph, values, count, 0)));
    }
    Value fills = graph_reals(graph, arena_pick(graph->arena, dense->fills, features, count, sizeof(double)), count, 0);
    add_part(parts, NODE(graph, "Where", is_missing, fills, x), features, count);
    add_gaps_of_numbers(graph, dense, x, is_missing, parts);
}

/* The column's own name, unless the graph has a use for that. */
static const char *input_name(Arena *arena, const Schema *schema, size_t column) {
    static const char *const TAKEN[] = {"", "X", "label", "decision", "probabilities"};
    const char *name = schema->fields[column].name;
    bool is_taken = strncmp(name, "accgen/", 7) == 0 || strncmp(name, "column ", 7) == 0;
    for (size_t i = 0; i < sizeof TAKEN / sizeof *TAKEN; i++)
        is_taken |= strcmp(name, TAKEN[i]) == 0;
    char numbered[32];
    snprintf(numbered, sizeof numbered, "column %zu", column + 1);
    return is_taken ? arena_text(arena, numbered) : name;
}

/* ONNX cannot trim a text, so each is listed as cells are likely to have it: with a blank at either end, and if the
 * column ignores letter case, in lower, upper and title case. */
enum { N_PADDINGS = 4, N_CASES = 4 };

typedef struct {
    const char *text;
    int64_t code;
    size_t rank; /* of equal texts, the lowest stays */
} Spelt;

static Spelt spelt_as(Arena *arena, const char *text, int64_t code, size_t letter_case, size_t padding) {
    size_t length = strlen(text);
    char *spelt = arena_array(arena, length + 3, 1);
    for (size_t i = 0; spelt && i < length + 2; i++) {
        unsigned char letter = i == 0 || i > length ? ' ' : (unsigned char)text[i - 1];
        bool is_upper = letter_case == 2 || (letter_case == 3 && i > 0 && !isalpha((unsigned char)spelt[i - 1]));
        spelt[i] = (char)(letter_case == 0 ? letter : is_upper ? toupper(letter) : tolower(letter));
    }
    if (spelt && padding < 2)
        spelt[length + 1] = '\0';
    return (Spelt){spelt ? spelt + (padding % 2 == 0) : "", code,
                   2 * (letter_case * N_PADDINGS + padding) + (code < 0)};
}

static int compare_spelt(const void *a, const void *b) {
    const Spelt *left = a, *right = b;
    int order = strcmp(left->text, right->text);
    return order ? order : (left->rank > right->rank) - (left->rank < right->rank);
}

static size_t add_spellings(Arena *arena, const char *text, int64_t code, size_t n_cases, Spelt *all) {
    for (size_t way = 0; way < n_cases * N_PADDINGS; way++)
        all[way] = spelt_as(arena, text, code, way / N_PADDINGS, way % N_PADDINGS);
    return n_cases * N_PADDINGS;
}

/* A category has its number, a missing one -1, and an unseen one -2. */
static Value encoded(OnnxGraph *graph, const Schema *schema, size_t column, Value input) {
    const Field *field = &schema->fields[column];
    size_t n_texts = field->n_categories + N_BLANK_CELLS + schema->n_rules, count = 0, kept = 0;
    Spelt *all = arena_buffer(graph->arena, n_texts, (size_t)N_CASES * N_PADDINGS * sizeof *all);
    if (!all)
        return NULL;
    for (size_t i = 0; i < field->n_categories; i++)
        count += add_spellings(graph->arena, field->categories[i].text, (int64_t)i, field->ignores_case ? N_CASES : 1,
                               all + count);
    for (size_t i = 0; i < N_BLANK_CELLS; i++)
        count += add_spellings(graph->arena, BLANK_CELLS[i], -1, 1, all + count);
    for (const Rule *rule = schema->rules; rule < schema->rules + schema->n_rules; rule++)
        if (!rule->becomes && (rule->column == 0 || rule->column == column + 1))
            count += add_spellings(graph->arena, rule->text, -1, 1, all + count);
    const char **texts = arena_buffer(graph->arena, count, sizeof(const char *));
    int64_t *codes = arena_buffer(graph->arena, count, sizeof *codes);
    if (graph->arena->failed)
        return NULL;
    qsort(all, count, sizeof *all, compare_spelt);
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || strcmp(texts[kept - 1], all[i].text) != 0) {
            texts[kept] = all[i].text;
            codes[kept++] = all[i].code;
        }
    }
    return graph_encode(graph, input, texts, codes, kept, -2);
}

static void add_category_column(OnnxGraph *graph, const DenseModel *dense, size_t column, Parts *parts) {
    const Schema *schema = dense->model->schema;
    const Field *field = &schema->fields[column];
    size_t width = field->n_categories, *features = arena_buffer(graph->arena, width, sizeof *features);
    int64_t *codes = arena_buffer(graph->arena, width, sizeof *codes);
    if (graph->arena->failed)
        return;
    for (size_t i = 0; i < width; i++) {
        codes[i] = (int64_t)i;
        features[i] = field->first + i;
    }
    Value code =
        encoded(graph, schema, column, graph_input(graph, input_name(graph->arena, schema, column), ELEMENT_TEXT, 0));
    code = NODE(graph, "Unsqueeze", code, graph_integer(graph, 1));
    Value one_hot = as_reals(graph, NODE(graph, "Equal", code, graph_integers(graph, codes, width, 0)));
    Value is_missing = NODE(graph, "Equal", code, graph_integer(graph, -1));
    Value fills = graph_reals(graph, dense->fills + field->first, width, 0);
    add_part(parts, NODE(graph, "Where", is_missing, fills, one_hot), features, width);
    if (field->n_gaps > 0)
        add_part(parts, as_reals(graph, is_missing), &field->first_gap, 1);
}

/* For the features that no input gives. A column of zeros gives the fills their rows. */
static void add_fills(OnnxGraph *graph, const DenseModel *dense, size_t *features, Parts *parts) {
    static const int64_t FIRST = 0;
    size_t count = 0;
    for (size_t feature = 0; feature < dense->n_features; feature++)
        if (parts->places[feature] < 0)
            features[count++] = feature;
    if (count == 0)
        return;
    Value zeros = with_number(graph, "Mul", gathered(graph, parts->values[0], &FIRST, 1, 0, 1), 0);
    Value fills = graph_reals(graph, arena_pick(graph->arena, dense->fills, features, count, sizeof(double)), count, 0);
    add_part(parts, NODE(graph, "Add", zeros, fills), features, count);
}

static Value features_of(OnnxGraph *graph, const DenseModel *dense) {
    const Schema *schema = dense->model->schema;
    if (!schema)
        return graph_input(graph, "X", graph->real, dense->n_features);
    size_t *features = arena_buffer(graph->arena, dense->n_features, sizeof *features), count = 0;
    Parts parts = {arena_array(graph->arena, schema->count + dense->n_gaps + 1, sizeof(Value)),
                   .places = arena_buffer(graph->arena, dense->n_features, sizeof(int64_t))};
    if (graph->arena->failed)
        return NULL;
    for (size_t feature = 0; feature < dense->n_features; feature++)
        parts.places[feature] = -1;
    for (size_t c = 0; c < schema->n_given; c++)
        if (schema->fields[c].role == ROLE_NUMBER)
            features[count++] = schema->fields[c].first;
    if (count > 0)
        add_number_columns(graph, dense, features, count, &parts);
    if (count == dense->n_features)
        return parts.values[0];
    for (size_t c = 0; c < schema->n_given; c++)
        if (schema->fields[c].role == ROLE_CATEGORY)
            add_category_column(graph, dense, c, &parts);
    add_fills(graph, dense, features, &parts);
    return gathered(graph, concatenated(graph, parts.values, parts.count, 1), parts.places, dense->n_features, 0, 1);
}

/* ---- Decision values ---- */

static Value scaled(OnnxGraph *graph, const DenseTerm *dense, Value x) {
    size_t width = dense->width;
    if (dense->features)
        x = gathered(graph, x, dense->features, width, 0, 1);
    if (dense->lows) {
        x = NODE(graph, "Max", x, graph_reals(graph, dense->lows, width, 0));
        x = NODE(graph, "Min", x, graph_reals(graph, dense->highs, width, 0));
    }
    if (dense->term.scaling.kind == SCALING_LOG) {
        Value logarithm = NODE(graph, "Log", with_number(graph, "Add", NODE(graph, "Abs", x), 1));
        x = NODE(graph, "Mul", NODE(graph, "Sign", x), logarithm);
    }
    if (scaling_is_of_scores(&dense->term.scaling)) {
        Value logarithm = NODE(graph, "Log", with_number(graph, "Max", x, LEAST_SCORE));
        if (dense->term.scaling.kind == SCALING_LOGIT) {
            Value rest = with_number(graph, "Max", NODE(graph, "Sub", graph_real(graph, 1), x), LEAST_SCORE);
            logarithm = NODE(graph, "Sub", logarithm, NODE(graph, "Log", rest));
        }
        x = logarithm;
    }
    if (dense->term.scaling.kind == SCALING_UNIT) {
        Value length = NODE(graph, "Sqrt", summed(graph, NODE(graph, "Mul", x, x), true));
        x = NODE(graph, "Div", x, with_number(graph, "Max", length, graph->real == ELEMENT_FLOAT ? 1e-37 : 1e-300));
    }
    if (!dense->is_affine)
        return x;
    x = NODE(graph, "Sub", x, graph_reals(graph, dense->centres, width, 0));
    return NODE(graph, "Mul", x, graph_reals(graph, dense->factors, width, 0));
}

/* Distances through products cancel where the vectors lie many kernel widths from their mean. So the farthest few
 * features, if they do, enter by their differences. */
enum { MOST_FAR_FEATURES = 4 };
static const double FAR_EXPONENT = 100;

typedef struct {
    const DenseTerm *dense;
    size_t n_far;
    int64_t *far;
    double *is_near;        /* per feature: 1 or 0 */
    Value z, near, squares; /* the second is z without the far features, and the third its squared length */
} Scaled;

static void find_far_features(Arena *arena, Scaled *x) {
    const DenseTerm *dense = x->dense;
    Ranked *reach = arena_array(arena, dense->width, sizeof *reach);
    x->far = arena_buffer(arena, MOST_FAR_FEATURES, sizeof *x->far);
    x->is_near = arena_buffer(arena, dense->width, sizeof *x->is_near);
    if (arena->failed)
        return;
    for (size_t f = 0; f < dense->width; f++) {
        x->is_near[f] = 1;
        reach[f].index = f;
        for (size_t v = 0; v < dense->term.count; v++)
            reach[f].key = fmax(reach[f].key, dense->term.kernel.gamma * pow(dense->vectors[v * dense->width + f], 2));
    }
    ranking_sort(reach, dense->width);
    for (; x->n_far < smaller_size(MOST_FAR_FEATURES, dense->width) && reach[x->n_far].key > FAR_EXPONENT; x->n_far++) {
        x->far[x->n_far] = (int64_t)reach[x->n_far].index;
        x->is_near[reach[x->n_far].index] = 0;
    }
}

static Scaled scale_for_term(OnnxGraph *graph, const DenseTerm *dense, Value input) {
    Scaled x = {dense};
    x.z = x.near = scaled(graph, dense, input);
    if (dense->term.kernel.kind != KERNEL_RBF)
        return x;
    find_far_features(graph->arena, &x);
    if (x.n_far > 0)
        x.near = NODE(graph, "Mul", x.z, graph_reals(graph, x.is_near, dense->width, 0));
    x.squares = summed(graph, NODE(graph, "Mul", x.near, x.near), true);
    return x;
}

/* -|z - v|^2 / 2 */
static Value closeness_to(OnnxGraph *graph, const Scaled *x, const double *vectors, size_t count, Value products) {
    size_t width = x->dense->width;
    double *halves = arena_array(graph->arena, count, sizeof *halves);
    for (size_t i = 0; !graph->arena->failed && i < count * width; i++)
        halves[i / width] += x->is_near[i % width] * vectors[i] * vectors[i] / 2;
    Value closeness = NODE(graph, "Sub", products, graph_reals(graph, halves, count, 0));
    closeness = NODE(graph, "Sub", closeness, with_number(graph, "Mul", x->squares, 0.5));
    for (const int64_t *far = x->far; far < x->far + x->n_far; far++) {
        double *places = arena_buffer(graph->arena, count, sizeof *places);
        for (size_t v = 0; places && v < count; v++)
            places[v] = vectors[v * width + (size_t)*far];
        Value column = gathered(graph, x->z, far, 1, 0, 1);
        Value gaps = NODE(graph, "Sub", column, graph_reals(graph, places, count, 0));
        closeness = NODE(graph, "Sub", closeness, with_number(graph, "Mul", NODE(graph, "Mul", gaps, gaps), 0.5));
    }
    return closeness;
}

static Value kernel_values(OnnxGraph *graph, const Scaled *x, const double *vectors, size_t count) {
    const Kernel *kernel = &x->dense->term.kernel;
    Value stored = graph_reals(graph, vectors, count, x->dense->width);
    Value products = graph_with(graph, NODE(graph, "Gemm", x->near, stored), "transB", 1);
    if (kernel->kind == KERNEL_LINEAR)
        return products;
    if (kernel->kind == KERNEL_RBF)
        return NODE(graph, "Exp",
                    with_number(graph, "Mul", closeness_to(graph, x, vectors, count, products), 2 * kernel->gamma));
    Value inner = with_number(graph, "Add", with_number(graph, "Mul", products, kernel->gamma), kernel->coef0);
    return kernel->kind == KERNEL_SIGMOID ? NODE(graph, "Tanh", inner)
                                          : with_number(graph, "Pow", inner, kernel->degree);
}

/* What each class's vectors give against each other class: a row of k (k - 1) numbers. */
static Value class_sums(OnnxGraph *graph, const DenseModel *model, const DenseTerm *dense, Value input) {
    const Term *term = &dense->term;
    size_t n_classes = model->model->n_classes, width = dense->width, columns = row_width(n_classes);
    Value *parts = arena_buffer(graph->arena, n_classes, sizeof(Value));
    Scaled x = scale_for_term(graph, dense, input);
    const double *zeros = arena_array(graph->arena, larger_size(width, columns), sizeof *zeros);
    for (size_t c = 0; !graph->arena->failed && c < n_classes; c++) { /* a class without vectors gets one of zeros */
        size_t first = term->starts[c], count = term->starts[c + 1] - first;
        Value kernel = kernel_values(graph, &x, count ? dense->vectors + first * width : zeros, larger_size(count, 1));
        Value coefficients =
            graph_reals(graph, count ? term->coefficients + first * columns : zeros, larger_size(count, 1), columns);
        parts[c] = NODE(graph, "MatMul", kernel, coefficients);
    }
    return concatenated(graph, parts, n_classes, 1);
}

static Value decisions_of(OnnxGraph *graph, const DenseModel *dense, Value x) {
    size_t n_classes = dense->model->n_classes, pairs = pair_count(n_classes);
    int64_t *sides = arena_buffer(graph->arena, 2 * pairs, sizeof *sides);
    for (size_t a = 0, pair = 0; sides && a < n_classes; a++) {
        for (size_t b = a + 1; b < n_classes; b++, pair++) {
            sides[2 * pair] = (int64_t)coefficient_index(n_classes, a, a, b);
            sides[2 * pair + 1] = (int64_t)coefficient_index(n_classes, b, b, a);
        }
    }
    Value sums = class_sums(graph, dense, dense->terms, x);
    for (size_t t = 1; t < dense->model->n_terms; t++) {
        Value more = class_sums(graph, dense, &dense->terms[t], x);
        sums = NODE(graph, "Add", sums, more);
    }
    Value both = summed(graph, gathered(graph, sums, sides, pairs, 2, 1), false);
    return NODE(graph, "Sub", both, graph_reals(graph, dense->model->rho, pairs, 0));
}

/* Of a model with class functions: the first class's lead over each class, itself included. */
static Value leads_of(OnnxGraph *graph, const DenseModel *dense, Value input) {
    const Model *model = dense->model;
    size_t outputs = model_outputs(model);
    Value sum = NULL;
    for (const DenseTerm *each = dense->terms; each < dense->terms + model->n_terms; each++) {
        size_t count = larger_size(1, each->term.count); /* a term without vectors gets one of zeros */
        const double *zeros = arena_array(graph->arena, larger_size(each->width, outputs), sizeof *zeros);
        Scaled x = scale_for_term(graph, each, input);
        if (graph->arena->failed)
            return NULL;
        Value kernel = kernel_values(graph, &x, each->term.count ? each->vectors : zeros, count);
        Value part = NODE(graph, "MatMul", kernel,
                          graph_reals(graph, each->term.count ? each->term.coefficients : zeros, count, outputs));
        sum = sum ? NODE(graph, "Add", sum, part) : part;
    }
    return after_zero(graph, NODE(graph, "Sub", sum, graph_reals(graph, model->rho, outputs, 0)));
}

static Value differences_of(OnnxGraph *graph, size_t n_classes, Value leads) {
    size_t pairs = pair_count(n_classes);
    int64_t *sides = arena_buffer(graph->arena, 2 * pairs, sizeof *sides);
    if (!sides)
        return NULL;
    for (size_t a = 0, pair = 0; a < n_classes; a++) {
        for (size_t b = a + 1; b < n_classes; b++, pair++) {
            sides[pair] = (int64_t)a;
            sides[pairs + pair] = (int64_t)b;
        }
    }
    Value over_first = gathered(graph, leads, sides, pairs, 0, 1);
    return NODE(graph, "Sub", gathered(graph, leads, sides + pairs, pairs, 0, 1), over_first);
}

/* ---- Labels and probabilities ---- */

/* From each pair's share s for its first class, a table whose entry (a, b) is a's share against b, or with `rivals`
 * b's against a. The diagonal is 0. */
static Value share_table(OnnxGraph *graph, Value shares, size_t n_classes, bool rivals) {
    size_t pairs = pair_count(n_classes);
    int64_t *places = arena_buffer(graph->arena, n_classes, n_classes * sizeof *places);
    for (size_t a = 0; places && a < n_classes; a++)
        for (size_t b = 0; b < n_classes; b++)
            places[a * n_classes + b] =
                (int64_t)(a == b ? 2 * pairs : pair_index(n_classes, a, b) + ((a < b) == rivals ? pairs : 0));
    Value rest = NODE(graph, "Sub", graph_real(graph, 1), shares), zeros = with_number(graph, "Mul", shares, 0);
    return gathered(graph, concatenated(graph, (Value[]){shares, rest, zeros}, 3, 1), places, n_classes, n_classes, 1);
}

static Value class_scores(OnnxGraph *graph, const Model *model, Value decisions, Value probabilities) {
    if (model->class_factors)
        return NODE(graph, "Mul", probabilities, graph_reals(graph, model->class_factors, model->n_classes, 0));
    Value wins = as_reals(graph, with_number(graph, "Greater", decisions, 0));
    return summed(graph, share_table(graph, wins, model->n_classes, false), false);
}

static void add_labels(OnnxGraph *graph, const Model *model, Value scores) {
    Value best = graph_with(graph, graph_with(graph, NODE(graph, "ArgMax", scores), "axis", 1), "keepdims", 0);
    const char **texts = arena_buffer(graph->arena, model->n_classes, sizeof(const char *));
    int64_t *numbers = arena_buffer(graph->arena, model->n_classes, sizeof *numbers);
    for (size_t c = 0; !graph->arena->failed && c < model->n_classes; c++) {
        texts[c] = arena_text(graph->arena, spell(&model->names, model->labels[c]).text);
        numbers[c] = model->labels[c];
    }
    bool has_text = names_have_text(&model->names);
    Value labels =
        has_text ? graph_texts(graph, texts, model->n_classes) : graph_integers(graph, numbers, model->n_classes, 0);
    graph_output(graph, "label", NODE(graph, "Gather", labels, best), has_text ? ELEMENT_TEXT : ELEMENT_INTEGER, 0);
}

/* The p that minimises p' H p and adds up to 1 is in proportion to the solution of (H + 1 1') p = 1. That matrix is
 * positive definite, so Gauss-Jordan elimination needs no pivoting, and is written out step by step. */
static Value coupled(OnnxGraph *graph, Value shares, size_t n_classes) {
    double *identity = arena_array(graph->arena, n_classes, n_classes * sizeof *identity);
    int64_t *steps = arena_buffer(graph->arena, n_classes, sizeof *steps);
    if (graph->arena->failed)
        return NULL;
    for (size_t c = 0; c < n_classes; c++) {
        identity[c * n_classes + c] = 1;
        steps[c] = (int64_t)c;
    }
    Value own = share_table(graph, shares, n_classes, false), rivals = share_table(graph, shares, n_classes, true);
    Value squares = summed(graph, NODE(graph, "Mul", rivals, rivals), true);
    Value diagonal = NODE(graph, "Mul", squares, graph_reals(graph, identity, n_classes, n_classes));
    Value h = NODE(graph, "Sub", diagonal, NODE(graph, "Mul", own, rivals));
    Value system =
        with_number(graph, "Add", concatenated(graph, (Value[]){h, with_number(graph, "Mul", squares, 0)}, 2, 2), 1);
    for (size_t c = 0; c < n_classes; c++) {
        Value row = gathered(graph, system, steps + c, 1, 0, 1), column = gathered(graph, system, steps + c, 1, 0, 2);
        row = NODE(graph, "Div", row, gathered(graph, row, steps + c, 1, 0, 2));
        column = NODE(graph, "Sub", column, graph_reals(graph, identity + c * n_classes, n_classes, 1));
        system = NODE(graph, "Sub", system, NODE(graph, "Mul", column, row));
    }
    Value last = graph_integer(graph, -1);
    Value solution = summed(graph, graph_with(graph, NODE(graph, "Gather", system, last), "axis", 2), false);
    solution = with_number(graph, "Max", solution, 0);
    return NODE(graph, "Div", solution, summed(graph, solution, true));
}

static Value probabilities_of(OnnxGraph *graph, const Model *model, Value decisions) {
    size_t pairs = pair_count(model->n_classes);
    Value line = NODE(graph, "Mul", decisions, graph_reals(graph, model->sigmoid_a, pairs, 0));
    line = NODE(graph, "Add", line, graph_reals(graph, model->sigmoid_b, pairs, 0));
    Value shares = NODE(graph, "Reciprocal", with_number(graph, "Add", NODE(graph, "Exp", line), 1));
    shares = with_number(graph, "Min", with_number(graph, "Max", shares, LEAST_PROBABILITY), 1 - LEAST_PROBABILITY);
    return coupled(graph, shares, model->n_classes);
}

static void add_densities(OnnxGraph *graph, const Model *model, Value decisions) {
    Value is_passed =
        NODE(graph, "GreaterOrEqual", decisions, graph_reals(graph, model->density_marks, N_DENSITY_MARKS, 0));
    Value passed = summed(graph, as_reals(graph, is_passed), true);
    Value normal = with_number(graph, "Div", passed, N_DENSITY_MARKS);
    normal = with_number(graph, "Min", with_number(graph, "Max", normal, 0.001), 0.999);
    Value outlying = NODE(graph, "Sub", graph_real(graph, 1), normal);
    graph_output(graph, "probabilities", concatenated(graph, (Value[]){normal, outlying}, 2, 1), graph->real, 2);
}

static void add_class_functions(OnnxGraph *graph, const DenseModel *dense, Value x) {
    const Model *model = dense->model;
    Value leads = leads_of(graph, dense, x);
    add_labels(graph, model, NODE(graph, "Neg", leads));
    graph_output(graph, "decision", differences_of(graph, model->n_classes, leads), graph->real,
                 pair_count(model->n_classes));
    if (!model->sigmoid_a)
        return;
    Value shifts = after_zero(graph, graph_reals(graph, model->sigmoid_b, 1, model_outputs(model)));
    Value log_odds = NODE(graph, "Add", with_number(graph, "Mul", leads, *model->sigmoid_a), shifts);
    Value probabilities = NODE(graph, "Softmax", log_odds);
    graph_output(graph, "probabilities", probabilities, graph->real, model->n_classes);
    if (!dense->confidence)
        return;
    Value best = graph_with(graph, NODE(graph, "ArgMax", probabilities), "axis", 1);
    Value top = graph_with(graph, NODE(graph, "GatherElements", probabilities, best), "axis", 1);
    Value is_possible =
        NODE(graph, "GreaterOrEqual", probabilities, with_number(graph, "Min", top, dense->confidence->limits.low));
    graph_output(graph, "possible", graph_with(graph, NODE(graph, "Cast", is_possible), "to", ELEMENT_INTEGER),
                 ELEMENT_INTEGER, model->n_classes);
}

static Value clipped_scores(OnnxGraph *graph, Value z) {
    return with_number(graph, "Min", with_number(graph, "Max", z, -CLIPPED_SCORE), CLIPPED_SCORE);
}

static Value error_scales(OnnxGraph *graph, const DenseModel *dense, Value x, Value values) {
    const Uncertainty *uncertainty = dense->model->uncertainty;
    const DenseConfidence *own = dense->confidence;
    Value centred = NODE(graph, "Sub", x, graph_reals(graph, own->means, dense->n_features, 0));
    Value z = NODE(graph, "Mul", centred, graph_reals(graph, own->factors, dense->n_features, 0));
    Value clipped = clipped_scores(graph, z), beyond = NODE(graph, "Sub", z, clipped);
    Value growth = with_number(graph, "Mul", NODE(graph, "Mul", z, z), uncertainty->leverage);
    growth = NODE(graph, "Add", growth, with_number(graph, "Mul", NODE(graph, "Mul", beyond, beyond), FAR_GROWTH));
    growth = NODE(graph, "Sqrt", with_number(graph, "Add", summed(graph, growth, false), 1));
    Value score =
        with_number(graph, "Div", with_number(graph, "Sub", values, uncertainty->centre), uncertainty->spread);
    Value exponent =
        summed(graph, NODE(graph, "Mul", clipped, graph_reals(graph, own->slopes, dense->n_features, 0)), false);
    exponent =
        NODE(graph, "Add", exponent, with_number(graph, "Mul", clipped_scores(graph, score), uncertainty->slope));
    return NODE(graph, "Mul", growth, NODE(graph, "Exp", exponent));
}

static Value as_answers(OnnxGraph *graph, const Model *model, Value values) {
    return model->is_never_negative ? with_number(graph, "Max", values, 0) : values;
}

static void add_ranges(OnnxGraph *graph, const DenseModel *dense, Value x, Value values) {
    Value scales = error_scales(graph, dense, x, values), answers = as_answers(graph, dense->model, values);
    Value low = NODE(graph, "Add", values, with_number(graph, "Mul", scales, dense->confidence->limits.low));
    graph_output(graph, "low", as_answers(graph, dense->model, low), graph->real, 0);
    graph_output(graph, "high",
                 NODE(graph, "Add", answers, with_number(graph, "Mul", scales, dense->confidence->limits.high)),
                 graph->real, 0);
}

static void add_pairs(OnnxGraph *graph, const DenseModel *dense, Value x) {
    const Model *model = dense->model;
    Value decisions = decisions_of(graph, dense, x);
    Value probabilities = model->sigmoid_a ? probabilities_of(graph, model, decisions) : NULL;
    if (type_is_regression((int)model->type))
        graph_output(graph, "label", as_answers(graph, model, summed(graph, decisions, false)), graph->real, 0);
    else
        add_labels(graph, model, class_scores(graph, model, decisions, probabilities));
    graph_output(graph, "decision", decisions, graph->real, pair_count(model->n_classes));
    if (model->sigmoid_a)
        graph_output(graph, "probabilities", probabilities, graph->real, model->n_classes);
    if (model->density_marks)
        add_densities(graph, model, decisions);
    if (dense->confidence)
        add_ranges(graph, dense, x, summed(graph, decisions, false));
}

bool export_onnx(Run *run, const Model *model, bool is_float32, double confidence, Output *output) {
    Arena arena = {0};
    DenseModel dense;
    if (dense_model_make(run, &arena, model, is_float32, true, &dense) &&
        dense_model_add_confidence(run, &arena, confidence, &dense)) {
        OnnxGraph graph = graph_new(&arena, is_float32);
        (model->has_class_functions ? add_class_functions : add_pairs)(&graph, &dense, features_of(&graph, &dense));
        graph_write(run, &graph, output);
    }
    arena_free(&arena);
    return run_ok(run);
}
