#include "predict/predictor.h"

#include "model/weights.h"

#include <math.h>

enum {
    VECTORS_AT_ONCE = 8 * TILE_ROWS_MULTIPLE,
    BATCH_UNIT = 48,
    MOST_DENSE_UNITS = 8,
    MOST_SPARSE_UNITS = 16,
    BATCH_VALUES = 1 << 16
};
/* A term whose decision values would be less sure than this in floats is evaluated in doubles. */
static const double MOST_ROUNDING = 1e-3;
/* How many likely errors from 0 a value must be for its sign to be trusted. */
static const double SAFETY = 4;
/* With a larger error bound than this, in margins, too many quantised values would have to be computed again. */
static const double MOST_QUANTISED_ERROR_BOUND = 1.25;
enum { LEAST_QUANTISED_VECTORS = 256, LONG_WEIGHTS = 4096 };

struct Decisions {
    const Predictor *predictor;
    size_t count;
    bool is_quantised;
    Run *run;
    Arena *arena;
    const Row *rows, *for_tables; /* the second may have left out their zeros */
    const Row **scaled;           /* per term, unless it has a table of ramps */
    double *rounding;             /* per term, then row: of one kernel value, or a quantised point's spread */
    double *values;               /* per output, then row */
    double *room;                 /* per output */
};

/* Returns the greatest gain. */
static double measure_output_gains(const Term *term, size_t outputs, double *gains) {
    double greatest = 0;
    for (size_t output = 0; output < outputs; output++) {
        double squares = 0, sizes = 0;
        for (size_t v = 0; v < term->count; v++) {
            double size = fabs(term->coefficients[v * outputs + output]);
            squares += size * size;
            sizes += size;
        }
        greatest = fmax(greatest, gains[output] = summed_rounding(squares, sizes));
    }
    return greatest;
}

static double measure_pair_gains(const Term *term, size_t n_classes, double *gains) {
    double greatest = 0;
    for (size_t a = 0; a < n_classes; a++) {
        for (size_t b = a + 1; b < n_classes; b++) {
            double squares = 0, sizes = 0;
            for (size_t side = 0; side < 2; side++) {
                size_t own = side ? b : a, other = side ? a : b;
                for (size_t v = term->starts[own]; v < term->starts[own + 1]; v++) {
                    double size = fabs(term_coefficient(term, n_classes, v, own, other));
                    squares += size * size;
                    sizes += size;
                }
            }
            *gains = summed_rounding(squares, sizes);
            greatest = fmax(greatest, *gains++);
        }
    }
    return greatest;
}

static const Row *scaled_for(Run *run, Arena *arena, const PackedTerm *packed, const Row *rows, size_t count) {
    return scaling_apply(run, arena, &packed->term.scaling, !packed->is_centred, rows, count);
}

/* A linear term's weights serve in place of its vectors, where that is less work. */
static void sum_vectors(Arena *arena, size_t n_classes, Term *term) {
    size_t pairs = pair_count(n_classes), entries = rows_entries(term->vectors, term->count);
    Features features;
    if (pairs < term->count && features_of_rows(&features, arena, term->vectors, term->count) &&
        pairs * features.count <= 4 * entries)
        term_sum_vectors(arena, n_classes, &features, term);
}

static bool pack_quantised(Run *run, Arena *arena, size_t n_classes, PackedTerm *packed) {
    const Term *term = &packed->term;
    if (term->count < LEAST_QUANTISED_VECTORS || !quantised_points_suit(&packed->points.format))
        return true;
    QuantisedSum *sums = arena_array(arena, pair_count(n_classes), sizeof *sums);
    if (!run_granted(run, arena) || !quantised_points_of(run, arena, &packed->points, 0, &packed->quantised))
        return false;
    double mean_spread = 0, mean_error_bound = 0;
    for (size_t v = 0; v < term->count; v++) {
        double spread = quantised_spread(&packed->quantised, v);
        mean_spread += spread / (double)term->count;
        for (size_t own = class_of_row(term->starts, v), other = 0; other < n_classes; other++)
            if (other != own)
                quantised_sum_add(&sums[pair_index(n_classes, own, other)],
                                  term_coefficient(term, n_classes, v, own, other), spread);
    }
    for (size_t pair = 0; pair < pair_count(n_classes); pair++)
        mean_error_bound += quantised_error_bound(sums[pair], mean_spread) / (double)pair_count(n_classes);
    packed->quantised_sums = mean_error_bound <= MOST_QUANTISED_ERROR_BOUND ? sums : NULL;
    return true;
}

/* Ramps give long rows, and to pack them as columns costs more than their product with one vector in double. */
static bool is_one_product(const Model *model, const Term *term) {
    return term->kernel.kind == KERNEL_LINEAR && term->scaling.ramps && term->count == 1 && model_outputs(model) == 1;
}

static bool pack_term(Run *run, Arena *arena, const Term *stored, const Model *model, Precision precision,
                      PackedTerm *packed) {
    size_t n_classes = model->n_classes;
    PointFormat format;
    Points *points = &packed->points;
    Term *term = &packed->term;
    *term = *stored;
    bool is_dense = 2 * rows_entries(term->vectors, term->count) >= term->count * term->scaling.features.count;
    packed->is_centred =
        kernel_is_radial(term->kernel.kind) ? precision == PRECISION_FULL && is_dense : !term->is_scaled;
    term->vectors = (Row *)term_scaled_vectors(run, arena, term, !packed->is_centred);
    packed->error_gain = arena_buffer(arena, model_outputs(model), sizeof(double));
    if (term->vectors && term->kernel.kind == KERNEL_LINEAR && !model->has_class_functions)
        sum_vectors(arena, n_classes, term);
    if (model->has_class_functions && model_outputs(model) >= MAX_LANES) {
        size_t size = term->count * model_outputs(model);
        double *copy = arena_array(arena, size + MAX_LANES, sizeof *copy);
        packed->coefficients = copy && size > 0 ? memcpy(copy, term->coefficients, size * sizeof *copy) : NULL;
    }
    if (!run_granted(run, arena) || !term->vectors ||
        !point_format_fit(run, arena, &term->kernel, term->vectors, term->count, &format))
        return false;
    /* Long weights are dense, though the rows that they meet may be sparse, and must stay so. */
    if (term->kernel.kind == KERNEL_LINEAR && format.features.count > LONG_WEIGHTS &&
        term->count <= pair_count(n_classes) + model->has_class_functions)
        format = point_format_scattered(&format);
    if (!points_pack_safely(run, arena, &format, term->vectors, term->count, points))
        return false;
    double gain = model->has_class_functions ? measure_output_gains(term, model_outputs(model), packed->error_gain)
                                             : measure_pair_gains(term, n_classes, packed->error_gain);
    double rounding = gain * point_format_rounding(&format, points->longest, points->longest);
    if (points->format.is_double || (precision != PRECISION_FULL && !is_one_product(model, term) &&
                                     rounding <= MOST_ROUNDING && !model_is_published(model)))
        return true;
    format = point_format_widened(&format);
    return points_pack(run, arena, &format, term->vectors, term->count, points);
}

Predictor *predictor_new(Run *run, const Model *model, Precision precision) {
    Predictor *predictor = run_new_object(run, sizeof *predictor);
    if (!predictor)
        return NULL;
    predictor->model = model;
    predictor->terms = arena_array(&predictor->arena, model->n_terms, sizeof(PackedTerm));
    bool ok = run_granted(run, &predictor->arena);
    for (size_t t = 0; ok && model->n_classes > 1 && t < model->n_terms; t++)
        ok = pack_term(run, &predictor->arena, &model->terms[t], model, precision, &predictor->terms[t]) &&
             (points_ramp_table(&predictor->arena, &predictor->terms[t].points.format, &model->terms[t].scaling,
                                &predictor->terms[t].table) ||
              run_out_of_memory(run));
    if (ok && precision == PRECISION_VOTES && model->n_classes > 1 && model->n_terms == 1 &&
        !model->has_class_functions)
        ok = pack_quantised(run, &predictor->arena, model->n_classes, predictor->terms);
    if (!ok)
        predictor_free(predictor);
    return ok ? predictor : NULL;
}

void predictor_free(Predictor *predictor) {
    if (predictor)
        arena_free(&predictor->arena);
}

/* Adds what some vectors of class `own`, whose kernel values are `lines`, give to each of their outputs. */
static void add_vectors(const Term *term, size_t own, Selection vectors, void *const *lines, Decisions *decisions) {
    const Model *model = decisions->predictor->model;
    size_t width = row_width(model->n_classes);
    for (size_t column = 0; column < width; column++) {
        const void *used[VECTORS_AT_ONCE];
        double weights[VECTORS_AT_ONCE];
        size_t count = 0;
        for (size_t v = 0; v < vectors.count; v++) {
            used[count] = lines[v];
            weights[count] = term->coefficients[(vectors.first + v) * width + column];
            count += weights[count] != 0;
        }
        size_t output =
            model->has_class_functions ? column : pair_index(model->n_classes, own, column + (column >= own));
        double *sums = decisions->values + output * decisions->count;
        vectors.points->format.routines->accumulate(used, weights, count, 0, decisions->count, sums);
    }
}

/* The same sums, to the bit, for rows that are too few to fill the lanes. The outputs fill them instead. */
static void add_vectors_by_row(const PackedTerm *packed, Selection vectors, void *const *lines, Decisions *decisions) {
    size_t outputs = model_outputs(decisions->predictor->model);
    const void *coefficients[VECTORS_AT_ONCE];
    double values[VECTORS_AT_ONCE], *sums = decisions->room;
    for (size_t row = 0; row < decisions->count; row++) {
        for (size_t v = 0; v < vectors.count; v++) {
            coefficients[v] = packed->coefficients + (vectors.first + v) * outputs;
            values[v] = real_get(lines[v], row, vectors.points->format.is_double);
        }
        for (size_t output = 0; output < outputs; output++)
            sums[output] = decisions->values[output * decisions->count + row];
        vectors.points->format.simd->doubles.accumulate(coefficients, values, vectors.count, 0, outputs, sums);
        for (size_t output = 0; output < outputs; output++)
            decisions->values[output * decisions->count + row] = sums[output];
    }
}

static bool add_one_product(Run *run, Arena *arena, const PackedTerm *packed, Decisions *decisions) {
    const PointFormat *format = &packed->points.format;
    size_t room = round_up(format->features.count + RAMP_PADDING, MAX_LANES);
    double *weights = arena_array(arena, room, sizeof *weights), *line = arena_array(arena, room, sizeof *line);
    if (!run_granted(run, arena))
        return false;
    features_add_row(&format->features, packed->term.vectors, *packed->term.coefficients, weights);
    for (size_t row = 0; row < decisions->count; row++) {
        ramp_table_code(&packed->table, &decisions->for_tables[row], line);
        decisions->values[row] += format->routines->dot(line, weights, format->features.count);
    }
    return true;
}

static bool pack_rows(Run *run, Arena *arena, size_t t, Decisions *decisions, Points *points) {
    const PackedTerm *packed = &decisions->predictor->terms[t];
    if (packed->table.scaling)
        return points_pack_ramps(run, arena, &packed->points.format, &packed->table, decisions->for_tables,
                                 decisions->count, points);
    decisions->scaled[t] = scaled_for(run, arena, packed, decisions->rows, decisions->count);
    return decisions->scaled[t] &&
           points_pack(run, arena, &packed->points.format, decisions->scaled[t], decisions->count, points);
}

static bool add_term(Run *run, Arena *arena, size_t t, Decisions *decisions) {
    const Model *model = decisions->predictor->model;
    const PackedTerm *packed = &decisions->predictor->terms[t];
    const Term *term = &packed->term;
    const Points *vectors = decisions->is_quantised ? &packed->quantised : &packed->points;
    Points exact, quantised, *points = decisions->is_quantised ? &quantised : &exact;
    Columns columns;
    if (packed->table.scaling && is_one_product(model, term))
        return add_one_product(run, arena, packed, decisions);
    if (!pack_rows(run, arena, t, decisions, &exact) ||
        (decisions->is_quantised && !quantised_points_of(run, arena, &exact, (uint32_t)term->count, &quantised)) ||
        !columns_pack(run, arena, (Selection){points, NULL, 0, decisions->count}, &columns))
        return false;
    for (size_t row = 0; row < decisions->count; row++)
        decisions->rounding[t * decisions->count + row] =
            decisions->is_quantised
                ? quantised_spread(points, row)
                : point_format_rounding(&vectors->format, point_length(points, row), vectors->longest);
    void *lines[VECTORS_AT_ONCE];
    if (!columns_lines(arena, &columns, smaller_size(VECTORS_AT_ONCE, term->count), lines))
        return run_out_of_memory(run);
    for (size_t own = 0, first = 0; first < term->count; own++) {
        size_t end = model->has_class_functions ? term->count : term->starts[own + 1]; /* of those with one role */
        for (; first < end; first = smaller_size(end, first + VECTORS_AT_ONCE)) {
            Selection some = {vectors, NULL, first, smaller_size(VECTORS_AT_ONCE, end - first)};
            if (!run_continues(run) || !columns_compute(run, &columns, some, lines))
                return false;
            if (packed->coefficients && decisions->count < MAX_LANES / 2)
                add_vectors_by_row(packed, some, lines, decisions);
            else
                add_vectors(term, own, some, lines, decisions);
        }
    }
    return true;
}

/* As many rows as keep their sums in the second-level cache. Dense rows lose nothing in small batches, and those share
 * out better. Sparse ones gain from large batches, which are then made equal. */
static size_t batch_rows(const Predictor *predictor, size_t count) {
    enum { LEAST_DENSE_BATCHES = 8 };
    size_t units = BATCH_VALUES / BATCH_UNIT / (model_outputs(predictor->model) + 1);
    if (units == 0 || count == 0)
        return MAX_LANES;
    if (predictor->terms->points.format.layout == LAYOUT_DENSE)
        return BATCH_UNIT *
               smaller_size(smaller_size(units, MOST_DENSE_UNITS), count / LEAST_DENSE_BATCHES / BATCH_UNIT + 1);
    size_t batches = divide_up(count, BATCH_UNIT * smaller_size(units, MOST_SPARSE_UNITS));
    return round_up(divide_up(count, batches), MAX_LANES);
}

static bool decisions_compute(Run *run, Arena *arena, Decisions *decisions) {
    const Model *model = decisions->predictor->model;
    size_t count = decisions->count;
    decisions->scaled = arena_array(arena, model->n_terms, sizeof(const Row *));
    decisions->rounding = arena_array(arena, model->n_terms * count, sizeof(double));
    decisions->values = arena_array(arena, model_outputs(model) * count, sizeof(double));
    decisions->room = arena_buffer(arena, model_outputs(model), sizeof(double));
    decisions->for_tables = decisions->predictor->terms->table.scaling
                                ? rows_without_zeros(arena, decisions->rows, count)
                                : decisions->rows;
    bool ok = run_granted(run, arena);
    for (size_t t = 0; ok && model->n_classes > 1 && t < model->n_terms; t++)
        ok = add_term(run, arena, t, decisions);
    return ok;
}

static void decisions_of_row(const Decisions *decisions, size_t row, double *values, double *error_bounds) {
    const Model *model = decisions->predictor->model;
    size_t outputs = model_outputs(model);
    for (size_t output = 0; output < outputs; output++) {
        values[output] = decisions->values[output * decisions->count + row] - model->rho[output];
        error_bounds[output] =
            decisions->is_quantised
                ? quantised_error_bound(decisions->predictor->terms->quantised_sums[output], decisions->rounding[row])
                : 0;
    }
    for (size_t t = 0; !decisions->is_quantised && t < model->n_terms; t++) {
        double rounding = SAFETY * decisions->rounding[t * decisions->count + row];
        for (size_t output = 0; output < outputs; output++)
            error_bounds[output] += rounding * decisions->predictor->terms[t].error_gain[output];
    }
}

/* The outputs of class functions are the first pairs. */
static void add_later_pairs(size_t n_classes, double *values, double *error_bounds) {
    for (size_t a = 1, pair = row_width(n_classes); a < n_classes; a++) {
        for (size_t b = a + 1; b < n_classes; b++, pair++) {
            values[pair] = pair_of_outputs(values, a, b);
            error_bounds[pair] = error_bounds[a - 1] + error_bounds[b - 1];
        }
    }
}

/* Empty on failure. */
static Row scaled_row(const RowDecisions *row, size_t t) {
    const Decisions *decisions = row->batch;
    const Row *scaled = decisions->scaled[t]
                            ? decisions->scaled[t] + row->in_batch
                            : scaled_for(decisions->run, decisions->arena, &decisions->predictor->terms[t],
                                         decisions->rows + row->in_batch, 1);
    return scaled ? *scaled : (Row){0};
}

static double exact_of_functions(const RowDecisions *row, size_t first_class, size_t second_class) {
    const Model *model = row->batch->predictor->model;
    double sum = 0;
    for (size_t t = 0; t < model->n_terms; t++) {
        const Term *term = &row->batch->predictor->terms[t].term;
        Row scaled = scaled_row(row, t);
        for (size_t v = 0; v < term->count; v++) {
            double coefficient =
                pair_of_outputs(term->coefficients + v * model_outputs(model), first_class, second_class);
            if (coefficient != 0)
                sum += coefficient * kernel_value(&term->kernel, &term->vectors[v], &scaled);
        }
    }
    return sum - pair_of_outputs(model->rho, first_class, second_class);
}

double decision_exact(const RowDecisions *row, size_t first_class, size_t second_class) {
    const Decisions *decisions = row->batch;
    const Model *model = decisions->predictor->model;
    if (model->has_class_functions)
        return exact_of_functions(row, first_class, second_class);
    double sum = 0;
    for (size_t t = 0; t < model->n_terms; t++) {
        const Term *term = &decisions->predictor->terms[t].term;
        Row scaled = scaled_row(row, t);
        for (size_t side = 0; side < 2; side++) {
            size_t own = side ? second_class : first_class, other = side ? first_class : second_class;
            for (size_t v = term->starts[own]; v < term->starts[own + 1]; v++) {
                double coefficient = term_coefficient(term, model->n_classes, v, own, other);
                if (coefficient != 0)
                    sum += coefficient * kernel_value(&term->kernel, &term->vectors[v], &scaled);
            }
        }
    }
    return sum - model->rho[pair_index(model->n_classes, first_class, second_class)];
}

typedef struct {
    Run *run;
    const Predictor *predictor;
    Visit visit;
    size_t batch_rows;
} Work;

static void decide_batch(void *context, size_t batch) {
    const Work *work = context;
    const Visit *visit = &work->visit;
    const Model *model = work->predictor->model;
    size_t size = work->batch_rows, pairs = visit->takes_outputs ? model_outputs(model) : pair_count(model->n_classes);
    size_t first = batch * size, count = smaller_size(size, visit->count - first);
    Arena arena = {0};
    Decisions decisions = {work->predictor, count, visit->is_quantised, work->run, &arena, visit->rows + first};
    double *room = arena_buffer(&arena, 2 * pairs + visit->room, sizeof *room);
    bool ok = run_ok(work->run) && decisions_compute(work->run, &arena, &decisions);
    for (size_t row = 0; ok && row < count; row++) {
        decisions_of_row(&decisions, row, room, room + pairs);
        if (pairs > model_outputs(model))
            add_later_pairs(model->n_classes, room, room + pairs);
        visit->visit(visit->context,
                     &(RowDecisions){first + row, room, room + pairs, room + 2 * pairs, &decisions, row});
    }
    run_advance(work->run, visit->progress * (double)count / (double)visit->count);
    arena_free(&arena);
}

bool predictor_visit(Run *run, const Predictor *predictor, Visit visit) {
    size_t rows = batch_rows(predictor, visit.count);
    return run_tasks(run, divide_up(visit.count, rows), decide_batch, &(Work){run, predictor, visit, rows});
}

bool model_visit(Run *run, const Model *model, Precision precision, Visit visit) {
    Predictor *predictor = predictor_new(run, model, precision);
    bool ok = predictor && predictor_visit(run, predictor, visit);
    predictor_free(predictor);
    return ok;
}

typedef struct {
    double factor, *sums;
} Sums;

static void add_value(void *context, const RowDecisions *row) {
    const Sums *sums = context;
    sums->sums[row->number] += sums->factor * row->values[0];
}

bool model_add_values(Run *run, const Model *model, const Row *rows, size_t count, double factor, double *sums) {
    Sums context = {factor};
    context.sums = sums;
    return model_visit(run, model, PRECISION_FULL, (Visit){rows, count, add_value, &context});
}

typedef struct {
    const Classes *classes;
    double *values;
} ClassValues;

static void note_values(void *context, const RowDecisions *row) {
    const ClassValues *table = context;
    size_t n_classes = table->classes->count, own = class_of_row(table->classes->starts, row->number);
    for (size_t other = 0; other < n_classes; other++)
        if (other != own)
            table->values[coefficient_index(n_classes, row->number, own, other)] =
                row->values[pair_index(n_classes, own, other)];
}

bool model_values_by_class(Run *run, const Model *model, const Classes *classes, const Row *rows, double *values) {
    size_t count = classes->starts[classes->count];
    ClassValues table = {classes};
    table.values = values;
    bool ok = model_decide(run, model, rows, count, note_values, &table);
    for (size_t i = 0; ok && i < count * row_width(classes->count); i++)
        ok = fabs(values[i]) < 1e15 ||
             RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "a model's decision values overflow on this data");
    return ok;
}
