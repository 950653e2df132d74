#include "transfer/sources/class_functions.h"

#include "base/dense.h"

/* Of an equal share: where nothing rests on the sums of terms, a class is taken to have at least this probability. */
static const double LEAST_PROBABILITY = 0.002;

bool class_map_is_linear(const ClassMap *map) {
    const Source *source = map->source;
    bool joins = false;
    for (size_t own = 0; own < source->n_classes; own++)
        for (size_t other = 0; other < own; other++)
            joins |= map->target_of[own] != NO_CLASS && map->target_of[own] == map->target_of[other];
    return !source->has_points || source->n_classes == 2 || (source->model->has_class_functions && !joins);
}

/* Of an output's first class against its second. Without `has_offset`, only the part that grows with the value. */
static double log_odds(const Model *model, size_t output, double value, bool has_offset) {
    if (!model->sigmoid_a)
        return LOG_ODDS_OF_MARGIN * value;
    return -model->sigmoid_a[model->has_class_functions ? 0 : output] * value - has_offset * model->sigmoid_b[output];
}

/* With pairs, the functions whose differences come nearest to the log odds. */
static void add_output(const Model *model, size_t first, size_t second, double odds, double *functions) {
    if (model->has_class_functions) {
        functions[second] -= odds;
    } else {
        functions[first] += odds / (double)model->n_classes;
        functions[second] -= odds / (double)model->n_classes;
    }
}

static void functions_of_outputs(const Model *model, const double *outputs, double sign, double *functions) {
    memset(functions, 0, model->n_classes * sizeof *functions);
    for (size_t a = 0, output = 0; output < model_outputs(model); a++)
        for (size_t b = a + 1; b < model->n_classes; b++, output++)
            add_output(model, a, b, log_odds(model, output, sign * outputs[output], true), functions);
}

/* 1 / P(a) is the sum over b of P(b) / P(a) (Price, Knerr, Personnaz and Dreyfus 1994). */
static void couple_odds(const Model *model, const double *outputs, double *probabilities) {
    size_t n_classes = model->n_classes;
    for (size_t c = 0; c < n_classes; c++)
        probabilities[c] = 1;
    for (size_t a = 0, pair = 0; a < n_classes; a++) {
        for (size_t b = a + 1; b < n_classes; b++, pair++) {
            double odds = exp(fmax(-100, fmin(100, log_odds(model, pair, outputs[pair], true))));
            probabilities[a] += 1 / odds;
            probabilities[b] += odds;
        }
    }
    for (size_t c = 0; c < n_classes; c++)
        probabilities[c] = -log(probabilities[c]);
}

/* Each of the data's classes gets the sum, or the mean, of the source's that stand for it. */
static void join_classes(const ClassMap *map, const double *own, bool takes_mean, double *joined) {
    double *counts = joined + map->n_outputs;
    memset(joined, 0, 2 * map->n_outputs * sizeof *joined);
    for (size_t c = 0; c < map->source->n_classes; c++) {
        if (map->target_of[c] != NO_CLASS) {
            joined[map->target_of[c]] += own[c];
            counts[map->target_of[c]]++;
        }
    }
    for (size_t c = 0; takes_mean && c < map->n_outputs; c++)
        joined[c] /= fmax(1, counts[c]);
}

static void centre_and_weigh(const ClassMap *map, double *functions) {
    double sum = 0, count = 0;
    for (size_t c = 0; c < map->n_outputs; c++) {
        sum += map->factors[c] != 0 ? functions[c] : 0;
        count += map->factors[c] != 0;
    }
    for (size_t c = 0; c < map->n_outputs; c++)
        functions[c] = map->factors[c] != 0 ? map->factors[c] * (functions[c] - sum / count) : 0;
}

typedef struct {
    const ClassMap *map;
    bool is_linear;
    const Lines *values;
} Evaluation;

static void add_row(void *context, const RowDecisions *row) {
    const Evaluation *evaluation = context;
    const ClassMap *map = evaluation->map;
    const Model *model = map->source->model;
    double *own = row->room, *joined = own + model->n_classes;
    if (!type_is_classifier((int)model->type)) {
        evaluation->values->at[0][row->number] += *map->factors * *row->values;
        return;
    }
    if (evaluation->is_linear || model->has_class_functions)
        functions_of_outputs(model, row->values, 1, own);
    else
        couple_odds(model, row->values, own);
    if (!evaluation->is_linear)
        dense_softmax(own, model->n_classes, 1);
    join_classes(map, own, evaluation->is_linear, joined);
    for (size_t c = 0; !evaluation->is_linear && c < map->n_outputs; c++)
        joined[c] = log(joined[c] + LEAST_PROBABILITY / (double)model->n_classes);
    centre_and_weigh(map, joined);
    for (size_t c = 0; c < map->n_outputs; c++)
        evaluation->values->at[c][row->number] += joined[c];
}

bool class_map_add_values(Run *run, const ClassMap *map, const Row *rows, const Lines *values) {
    const Model *model = map->source->model;
    Evaluation evaluation = {map, class_map_is_linear(map), values};
    Visit visit = {
        rows, values->width, add_row, &evaluation, model->n_classes + 2 * map->n_outputs, .takes_outputs = true};
    return model_visit(run, model, type_is_classifier((int)model->type) ? PRECISION_SIGN : PRECISION_FULL, visit) &&
           (isfinite(lines_inner(values, values)) ||
            RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "a model's decision values overflow on this data"));
}

/* From the source's functions, in `room`, to the outputs of a model with the data's classes. */
static void map_functions(const ClassMap *map, double *room, double *outputs) {
    double *joined = room + map->source->n_classes;
    join_classes(map, room, true, joined);
    centre_and_weigh(map, joined);
    for (size_t c = 1; c < map->n_outputs; c++)
        outputs[c - 1] = (joined[0] - joined[c]) / LOG_ODDS_OF_MARGIN;
}

static void map_vector(const ClassMap *map, size_t own, const double *coefficients, double *room, double *outputs) {
    const Model *model = map->source->model;
    size_t n_classes = model->n_classes;
    if (!type_is_classifier((int)model->type)) {
        *outputs = *map->factors * *coefficients;
        return;
    }
    memset(room, 0, n_classes * sizeof *room);
    own = model->has_class_functions ? 0 : own;
    for (size_t column = 0; column < row_width(n_classes); column++) {
        size_t other = column + (column >= own);
        add_output(model, smaller_size(own, other), larger_size(own, other),
                   log_odds(model, pair_index(n_classes, own, other), coefficients[column], false), room);
    }
    map_functions(map, room, outputs);
}

/* A vector whose class the data lacks still counts for the others, and goes with the first. */
static void map_term(const ClassMap *map, const Term *from, size_t n_classes, double *room, Term *term) {
    size_t n_own = map->source->n_classes;
    for (size_t c = 0; c < n_classes; c++) {
        for (size_t own = 0; own < n_own; own++) {
            bool belongs = map->target_of[own] == c || (map->target_of[own] == NO_CLASS && c == 0);
            for (size_t v = from->starts[own]; belongs && v < from->starts[own + 1]; v++) {
                map_vector(map, own, from->coefficients + v * row_width(n_own), room,
                           term->coefficients + term->count * row_width(n_classes));
                term->vectors[term->count++] = from->vectors[v];
            }
        }
        term->starts[c + 1] = term->count;
    }
}

bool class_map_model(Arena *arena, const ClassMap *map, Model *model) {
    const Model *own = map->source->model;
    size_t n_classes = larger_size(2, map->n_outputs);
    double *room = arena_buffer(arena, own->n_classes + 2 * map->n_outputs, sizeof *room);
    *model = (Model){.type = own->type,
                     .n_classes = n_classes,
                     .has_class_functions = type_is_classifier((int)own->type),
                     .n_terms = own->n_terms,
                     .terms = arena_copy(arena, own->terms, own->n_terms, sizeof(Term)),
                     .rho = arena_array(arena, row_width(n_classes), sizeof(double))};
    for (size_t t = 0; !arena->failed && t < own->n_terms; t++)
        if (term_make_room(arena, &model->terms[t], n_classes, own->terms[t].count))
            map_term(map, &own->terms[t], n_classes, room, &model->terms[t]);
    if (arena->failed)
        return false;
    *model->rho = *map->factors * *own->rho;
    if (model->has_class_functions) {
        functions_of_outputs(own, own->rho, -1, room);
        map_functions(map, room, model->rho);
        for (size_t output = 0; output < row_width(n_classes); output++)
            model->rho[output] = -model->rho[output];
    }
    return true;
}
