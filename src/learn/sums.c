#include "learn/sums.h"

#include "data/translation.h"
#include "learn/functions.h"

#include <math.h>

/* Blocks are shared out in a fixed number of runs, each with sums of its own, so that their order never changes. Those
 * take at most so many numbers. */
enum { BLOCK_ROWS = 96, SPARSE_BLOCK_ROWS = 768, MOST_RUNS = 16, MOST_NUMBERS = 1 << 21 };

bool row_sums_open(Run *run, Arena *arena, const Frame *frame, const Examples *examples, double megabytes,
                   RowSums *sums) {
    const Basis *basis = frame->basis;
    bool is_dense = basis->dense_width == basis->width;
    *sums = (RowSums){frame, *examples,
                      .block_rows = is_dense ? BLOCK_ROWS * (1 + 3 * (frame->n_outputs > 8)) : SPARSE_BLOCK_ROWS};
    size_t block_bytes = sums->block_rows * round_up(basis->dense_width, MAX_LANES) * sizeof(float);
    sums->n_cached =
        (size_t)fmin((double)divide_up(examples->count, sums->block_rows), megabytes * (1 << 20) / (double)block_bytes);
    sums->cache = arena_buffer(arena, sums->n_cached, block_bytes);
    return run_granted(run, arena) &&
           (frame->guide->n_terms == 0 ||
            (lines_new(run, arena, frame->n_outputs, examples->count, &sums->guide) &&
             functions_add_values(run, frame->guide, frame->units.spread, examples->rows, &sums->guide)));
}

static bool view_floats(Run *run, Arena *arena, const float *kept, size_t stride, Lines *lines) {
    lines->at = arena_buffer(arena, lines->count, sizeof(double *));
    lines->routines = &simd_for(run)->floats;
    for (size_t r = 0; lines->at && r < lines->count; r++)
        lines->at[r] = (void *)(kept + r * stride);
    return run_granted(run, arena);
}

static bool widen_floats(Run *run, Arena *arena, const float *kept, size_t stride, Lines *lines) {
    if (!lines_new(run, arena, lines->count, lines->width, lines))
        return false;
    for (size_t r = 0; r < lines->count; r++)
        for (size_t i = 0; i < lines->width; i++)
            lines->at[r][i] = kept[r * stride + i];
    return true;
}

static bool design_of_block(Run *run, Arena *arena, const RowSums *sums, size_t block, const Examples *rows,
                            Design *design) {
    const Basis *basis = sums->frame->basis;
    size_t width = basis->dense_width, stride = round_up(width, MAX_LANES);
    float *kept = block < sums->n_cached ? sums->cache + block * sums->block_rows * stride : NULL;
    if (!kept || !sums->has_filled_cache) {
        bool ok = design_new(run, arena, basis, rows->rows, rows->count, design);
        for (size_t r = 0; ok && kept && r < rows->count; r++) {
            for (size_t i = 0; i < width; i++)
                kept[r * stride + i] = (float)design->dense.at[r][i];
            memset(kept + r * stride + width, 0, (stride - width) * sizeof *kept);
        }
        return ok;
    }
    design->dense = (Lines){rows->count, width};
    if (!(sums->frame->n_outputs < LEAST_TILED ? view_floats : widen_floats)(run, arena, kept, stride, &design->dense))
        return false;
    return width == basis->width ||
           (design->coded = scaling_apply(run, arena, &basis->linear.scaling, true, rows->rows, rows->count));
}

typedef struct {
    Run *run;
    const RowSums *sums;
    const Lines *point;
    size_t n_blocks, n_runs;
    Lines gradients[MOST_RUNS];
    double losses[MOST_RUNS];
} Pass;

static bool add_block(Pass *pass, Arena *arena, size_t block, size_t number) {
    const RowSums *sums = pass->sums;
    const Basis *basis = sums->frame->basis;
    size_t first = block * sums->block_rows, outputs = sums->frame->n_outputs;
    Examples rows = examples_part(&sums->examples, first, smaller_size(sums->block_rows, sums->examples.count - first));
    Lines weights = lines_part(pass->point, 0, outputs), gradient = lines_part(&pass->gradients[number], 0, outputs),
          values, slopes;
    Design design;
    if (!design_of_block(pass->run, arena, sums, block, &rows, &design) ||
        !lines_new(pass->run, arena, outputs, rows.count, &values) ||
        !lines_new(pass->run, arena, outputs, rows.count, &slopes) ||
        !design_values(pass->run, basis, &design, &weights, &values))
        return false;
    for (size_t c = 0; c < sums->guide.count; c++)
        for (size_t r = 0; r < rows.count; r++)
            values.at[c][r] += *pass->point->at[outputs] * sums->guide.at[c][first + r];
    pass->losses[number] += likelihood_loss(&rows, &values, &slopes, NULL);
    for (size_t c = 0; c < sums->guide.count; c++)
        *pass->gradients[number].at[outputs] += lines_dot(&slopes, c, sums->guide.at[c] + first);
    return design_add_sums(pass->run, basis, &design, &slopes, &gradient);
}

static void add_run(void *context, size_t number) {
    Pass *pass = context;
    for (size_t block = number; block < pass->n_blocks && run_continues(pass->run); block += pass->n_runs) {
        Arena arena = {0};
        add_block(pass, &arena, block, number);
        arena_free(&arena);
    }
}

double row_sums_add(Run *run, RowSums *sums, const Lines *point, const Lines *gradient) {
    Arena arena = {0};
    Pass pass = {run, sums, point, divide_up(sums->examples.count, sums->block_rows)};
    pass.n_runs =
        smaller_size(smaller_size(pass.n_blocks, MOST_RUNS), larger_size(2, MOST_NUMBERS / lines_size(point)));
    bool ok = true;
    for (size_t number = 0; ok && number < pass.n_runs; number++)
        ok = lines_new(run, &arena, point->count, point->width, &pass.gradients[number]);
    ok = sums->has_filled_cache = ok && run_tasks(run, pass.n_runs, add_run, &pass);
    double loss = 0;
    for (size_t number = 0; ok && number < pass.n_runs; number++) {
        lines_mix(gradient, 1, 1, &pass.gradients[number]);
        loss += pass.losses[number];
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
