#include "learn/sums.h"

#include "data/translation.h"
#include "learn/functions.h"

#include <math.h>

/* Blocks are shared out in a fixed number of runs, each with sums of its own, so that their order never changes. Those
 * take at most so many numbers. */
enum { BLOCK_ROWS = 96, SPARSE_BLOCK_ROWS = 768, MOST_RUNS = 16, MOST_NUMBERS = 1 << 21 };
/* What fresh memory to keep one kernel value costs, in products. */
enum { KEEPING_WORK = 500 };

/* Few passes may be enough. So designs are only kept once they have cost as much as that would. */
static size_t count_uncached_passes(const Basis *basis, const Examples *examples) {
    size_t count = smaller_size(examples->count, BLOCK_ROWS), nonzeros = 0;
    for (size_t r = 0; r < count; r++)
        nonzeros += row_nonzeros(&examples->rows[r]);
    return basis->n_radial == 0 ? SIZE_MAX : KEEPING_WORK / (FINISH_WORK + nonzeros / larger_size(1, count));
}

bool row_sums_open(Run *run, Arena *arena, const Frame *frame, const Examples *examples, double megabytes,
                   RowSums *sums) {
    const Basis *basis = frame->basis;
    bool is_dense = basis->dense_width == basis->width;
    *sums = (RowSums){frame, *examples,
                      .block_rows = is_dense ? BLOCK_ROWS * (1 + 3 * (frame->n_outputs > 8)) : SPARSE_BLOCK_ROWS,
                      .n_uncached_passes = count_uncached_passes(basis, examples)};
    size_t block_bytes = sums->block_rows * design_stride(basis) * sizeof(float);
    sums->n_cached =
        (size_t)fmin((double)divide_up(examples->count, sums->block_rows), megabytes * (1 << 20) / (double)block_bytes);
    sums->cache = arena_buffer(arena, sums->n_cached, block_bytes);
    return run_granted(run, arena) &&
           (frame->guide->n_terms == 0 ||
            (lines_new(run, arena, frame->n_outputs, examples->count, &sums->guide) &&
             functions_add_values(run, frame->guide, frame->units.spread, examples->rows, &sums->guide)));
}

typedef struct {
    Run *run;
    const RowSums *sums;
    double slope;
    /* Adding the same to all classes changes no loss. So these are the later classes' weights less the first's, or
     * those of a value. */
    Lines weights;
    size_t n_blocks, n_runs;
    Lines gradients[MOST_RUNS]; /* by those, and then by the slope */
    double losses[MOST_RUNS];
} Pass;

static bool design_of_block(const Pass *pass, Arena *arena, size_t block, const Examples *rows, Design *design) {
    const RowSums *sums = pass->sums;
    const Basis *basis = sums->frame->basis;
    size_t size = sums->block_rows * design_stride(basis);
    bool is_cached = block < sums->n_cached && sums->n_passes >= sums->n_uncached_passes;
    float *values = is_cached ? sums->cache + block * size : arena_buffer(arena, size, sizeof *values);
    return run_granted(pass->run, arena) &&
           ((is_cached && sums->n_passes > sums->n_uncached_passes) ||
            design_fill(pass->run, arena, basis, rows->rows, rows->count, values)) &&
           design_of_floats(pass->run, arena, basis, rows->rows, rows->count, values, design);
}

static bool add_block(Pass *pass, Arena *arena, size_t block, size_t number) {
    const RowSums *sums = pass->sums;
    const Basis *basis = sums->frame->basis;
    size_t first = block * sums->block_rows, outputs = sums->frame->n_outputs, n_lines = pass->weights.count;
    Examples rows = examples_part(&sums->examples, first, smaller_size(sums->block_rows, sums->examples.count - first));
    Lines gradient = lines_part(&pass->gradients[number], 0, n_lines), values, slopes;
    Design design;
    if (!design_of_block(pass, arena, block, &rows, &design) ||
        !lines_new(pass->run, arena, outputs, rows.count, &values) ||
        !lines_new(pass->run, arena, outputs, rows.count, &slopes))
        return false;
    Lines free_values = lines_part(&values, outputs - n_lines, n_lines);
    Lines free_slopes = lines_part(&slopes, outputs - n_lines, n_lines);
    if (!design_values(pass->run, basis, &design, &pass->weights, &free_values))
        return false;
    for (size_t c = 0; c < sums->guide.count; c++)
        for (size_t r = 0; r < rows.count; r++)
            values.at[c][r] += pass->slope * sums->guide.at[c][first + r];
    pass->losses[number] += likelihood_loss(&rows, &values, &slopes, NULL);
    for (size_t c = 0; c < sums->guide.count; c++)
        *pass->gradients[number].at[n_lines] += lines_dot(&slopes, c, sums->guide.at[c] + first);
    return design_add_sums(pass->run, basis, &design, &free_slopes, &gradient);
}

static void add_run(void *context, size_t number) {
    Pass *pass = context;
    Arena arena = {0};
    for (size_t block = number; block < pass->n_blocks && run_continues(pass->run); block += pass->n_runs) {
        add_block(pass, &arena, block, number);
        arena_recycle(&arena);
    }
    arena_free(&arena);
}

double row_sums_add(Run *run, RowSums *sums, const Lines *point, const Lines *gradient) {
    Arena arena = {0};
    size_t outputs = sums->frame->n_outputs, n_fixed = outputs > 1, n_lines = outputs - n_fixed;
    Pass pass = {run, sums, *point->at[outputs], lines_part(point, n_fixed, n_lines),
                 divide_up(sums->examples.count, sums->block_rows)};
    pass.n_runs =
        smaller_size(smaller_size(pass.n_blocks, MOST_RUNS), larger_size(2, MOST_NUMBERS / lines_size(point)));
    Lines first = lines_part(point, 0, n_fixed), total;
    bool ok = lines_copy(run, &arena, &pass.weights, &pass.weights) &&
              lines_new(run, &arena, n_lines + 1, point->width, &total);
    for (size_t c = 0; ok && c < n_lines; c++)
        lines_combine(&first, &(double){-1}, pass.weights.at[c]);
    for (size_t number = 0; ok && number < pass.n_runs; number++)
        ok = lines_new(run, &arena, total.count, total.width, &pass.gradients[number]);
    ok = ok && run_tasks(run, pass.n_runs, add_run, &pass);
    sums->n_passes += ok;
    double loss = 0;
    for (size_t number = 0; ok && number < pass.n_runs; number++) {
        lines_mix(&total, 1, 1, &pass.gradients[number]);
        loss += pass.losses[number];
    }
    for (size_t c = 0; ok && c <= n_lines; c++) {
        Lines line = lines_part(&total, c, 1);
        lines_combine(&line, &(double){1}, gradient->at[n_fixed + c]);
        if (n_fixed && c < n_lines)
            lines_combine(&line, &(double){-1}, gradient->at[0]);
    }
    arena_free(&arena);
    return loss;
}

bool examples_of_dataset(Run *run, Arena *arena, const Frame *frame, const Dataset *data, Examples *examples) {
    const Model *model = frame->guide;
    Dataset arranged = *data;
    if (!arrange_columns(run, arena, model->schema, &arranged))
        return false;
    *examples = (Examples){data->count, arranged.rows, arena_array(arena, data->count, sizeof(double)),
                           arena_array(arena, data->count, sizeof(double))};
    for (size_t r = 0; !arena->failed && r < data->count; r++) {
        double label = data->labels[r];
        size_t c = frame->n_outputs > 1 && fabs(label) <= INT32_MAX
                       ? class_with_label(model->labels, model->n_classes, (int32_t)label)
                       : NO_CLASS;
        if (frame->n_outputs == 1 ? isfinite(label) : c != NO_CLASS) {
            examples->targets[r] = frame->n_outputs == 1 ? units_standardise(&frame->units, label) : (double)c;
            examples->weights[r] = frame->units.weight * dataset_weight(data, r);
        }
    }
    return run_granted(run, arena);
}

/* ---- Other machines ---- */

/* The basis's terms have no weights. Their linear one has the centres as its only vector, with none of them 0. */
const Model *frame_as_model(Arena *arena, const Frame *frame) {
    const Basis *basis = frame->basis;
    Model functions = functions_new(arena, frame->guide, frame->guide->n_terms + MOST_RADIAL_PARTS + 1);
    Model *model = arena_copy(arena, &functions, 1, sizeof *model);
    double *centres = arena_copy(arena, basis->centres, basis->features.count, sizeof *centres);
    Term linear = basis->linear;
    if (!term_make_room(arena, &linear, functions.n_classes, 1))
        return NULL;
    for (size_t p = 0; p < basis->n_radial; p++) {
        Term *term = &model->terms[model->n_terms++];
        *term = basis->radial[p].term;
        term->coefficients = arena_array(arena, term->count, model_outputs(model) * sizeof(double));
    }
    for (size_t slot = 0; slot < basis->features.count; slot++)
        centres[slot] = centres[slot] == 0 ? 1e-300 : centres[slot];
    linear.vectors[linear.count++] = sparse_row(centres, basis->features.indices, basis->features.count);
    for (size_t c = 0; c < model->n_classes; c++)
        linear.starts[c + 1] = 1;
    term_mark_weights(&linear);
    linear.is_scaled = linear.scaling.kind != SCALING_NONE;
    linear.variance = 1;
    model->terms[model->n_terms++] = linear;
    return functions_add_model(arena, frame->guide, 1, model) && !arena->failed ? model : NULL;
}

/* On the way out the units follow the slope, and on the way back the loss does. */
double sums_ask(Run *run, const Frame *frame, const Model *sent, accgen_summer summer, void *user, const Lines *point,
                const Lines *gradient) {
    Arena arena = {0};
    Lines question, answer;
    double loss = 0;
    if (lines_copy(run, &arena, point, &question) && lines_new(run, &arena, point->count, point->width, &answer)) {
        memcpy(question.at[frame->n_outputs] + 1, &frame->units, sizeof frame->units);
        if (summer(user, sent, *question.at, lines_size(point), *answer.at) != 0)
            run_record(run, ACCGEN_CANCELLED, "cancelled");
        loss = answer.at[frame->n_outputs][1];
        answer.at[frame->n_outputs][1] = 0;
        lines_mix(gradient, 1, 1, &answer);
    }
    arena_free(&arena);
    return loss;
}

static bool open_frame(Run *run, Arena *arena, const Model *sent, Basis *basis, Model *guide) {
    const Term *centres = basis_take_terms(sent, basis);
    if (!centres || centres->count != 1 || (type_is_classifier((int)sent->type) && !sent->has_class_functions))
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the model is not one that accgen_train_by_sums has sent");
    *guide = *sent;
    guide->terms += basis->n_radial + 1;
    guide->n_terms -= basis->n_radial + 1;
    if (!basis_find_features(run, arena, NULL, 0, centres, basis))
        return false;
    features_add_row(&basis->features, centres->vectors, 1, basis->centres);
    return basis_open(run, arena, basis);
}

static bool answer_in(Run *run, Arena *arena, const Model *sent, const Dataset *block, const double *point, size_t size,
                      double *sums) {
    Basis basis;
    Model guide;
    Frame frame = {&basis, &guide, .n_outputs = sent->has_class_functions ? sent->n_classes : 1};
    Lines question, answer;
    Examples examples;
    RowSums rows;
    if (!open_frame(run, arena, sent, &basis, &guide) ||
        !lines_new(run, arena, frame.n_outputs + 1, basis.width, &question) ||
        !lines_new(run, arena, question.count, question.width, &answer))
        return false;
    if (size != lines_size(&question))
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the point has %zu numbers, and the model takes %zu", size,
                        lines_size(&question));
    memcpy(*question.at, point, size * sizeof *point);
    memcpy(&frame.units, question.at[frame.n_outputs] + 1, sizeof frame.units);
    if (!examples_of_dataset(run, arena, &frame, block, &examples) ||
        !row_sums_open(run, arena, &frame, &examples, 0, &rows))
        return false;
    double loss = row_sums_add(run, &rows, &question, &answer);
    answer.at[frame.n_outputs][1] = loss;
    memcpy(sums, *answer.at, size * sizeof *sums);
    return run_ok(run);
}

bool sums_answer(Run *run, const Model *sent, const Dataset *block, const double *point, size_t size, double *sums) {
    Arena arena = {0};
    bool ok = answer_in(run, &arena, sent, block, point, size, sums);
    arena_free(&arena);
    return ok;
}
