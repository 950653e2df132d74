/* Fits the plan to the means of its rows. Means lie nearer to their classes' centres than rows do, and unequally so,
 * which leaves the offsets wrong. So those, and the sigmoids, are then fitted to the rows themselves. */
#include "blend/blend.h"

#include "base/random.h"
#include "base/ranking.h"
#include "blend/groups.h"
#include "fit/fit.h"
#include "predict/predictor.h"
#include "predict/probability.h"

#include <math.h>
#include <stdio.h>

enum { MOST_ROWS_PER_CLASS = 2000 };

/* Rows of one class from one source. */
typedef struct {
    size_t class_index, first, count;
    Arena arena;
    Means means;
} RowBlock;

typedef struct {
    Run *run;
    const Plan *plan;
    size_t least;
    RowSet rows;
    RowBlock *blocks;
} Blender;

static bool are_means(const Row *rows, size_t count, size_t least) {
    for (size_t r = 0; r < count; r++)
        if (rows[r].nature.members < least)
            return false;
    return true;
}

static void blend_block(void *context, size_t index) {
    const Blender *blender = context;
    const Plan *plan = blender->plan;
    RowBlock *block = &blender->blocks[index];
    size_t first = block->first;
    Grouping grouping = {
        plan->rows + first, plan->scaled + first, plan->weights + first, plan->targets ? plan->targets + first : NULL,
        block->count,       blender->least,       &blender->rows};
    if (are_means(grouping.rows, block->count, blender->least))
        block->means = (Means){block->count, plan->rows + first, plan->weights + first, (double *)grouping.targets};
    else
        group_means(blender->run, &block->arena, &grouping, &block->means);
}

static size_t list_blocks(const Plan *plan, RowBlock *blocks) {
    size_t count = 0;
    for (size_t first = 0; first < plan->count; first += blocks[count++].count)
        blocks[count] =
            (RowBlock){class_of_row(plan->classes.starts, first), first, plan_block_end(plan, first) - first};
    return count;
}

static bool refuse_class(const Blender *blender, const RowBlock *block) {
    const Plan *plan = blender->plan;
    Spelling label = spell(&plan->names, plan->classes.labels[block->class_index]);
    char name[240] = "the data", advice[240] = "";
    if (type_is_classifier((int)plan->type)) {
        snprintf(name, sizeof name, "the class %.200s", label.text);
        snprintf(advice, sizeof advice, "; -w%.200s 0 leaves it out", label.text);
    }
    if (block->count < blender->least)
        return RUN_FAIL(blender->run, ACCGEN_ERR_ARGUMENT, "%s has %zu rows, too few to blend by %zu%s", name,
                        block->count, blender->least, plan->type == SVM_C_SVC ? advice : "");
    return RUN_FAIL(blender->run, ACCGEN_ERR_ARGUMENT, "%s cannot be blended: the mean of its rows is one of the rows",
                    name);
}

/* Carried or guessed rows that cannot be blended are left out, unless their class then has none. */
static bool join_blocks(const Blender *blender, size_t n_blocks, Plan *blended) {
    const Plan *plan = blender->plan;
    for (const RowBlock *block = blender->blocks; block < blender->blocks + n_blocks; block++) {
        size_t c = block->class_index, source = plan->source_of[block->first];
        const Means *means = &block->means;
        for (size_t g = 0; g < means->count; g++)
            plan_append(
                blended, c,
                (PlanRow){means->rows[g], means->weights[g], plan->targets ? means->targets[g] : 0, source, SIZE_MAX});
        bool is_labelled = source == OWN_ROW && !plan->rows[block->first].nature.is_guess;
        bool ends_class = block->first + block->count == plan->classes.starts[c + 1];
        if ((is_labelled && block->means.count == 0) || (ends_class && class_size(&blended->classes, c) == 0))
            return refuse_class(blender, block);
    }
    return true;
}

static bool blend_plan(Run *run, Arena *arena, const Plan *plan, size_t least, Plan *blended) {
    size_t most_blocks = smaller_size(plan->count, plan->classes.count * (plan->provenance.n_sources + 1));
    Blender blender = {run, plan, least, row_set_new(arena, plan->count),
                       arena_buffer(arena, most_blocks, sizeof(RowBlock))};
    *blended = *plan;
    blended->expects_few_rows = false;
    if (!plan_clear(run, arena, plan->count, blended))
        return false;
    for (size_t row = 0; row < plan->count; row++)
        if (row_is_raw(&plan->rows[row]))
            row_set_add(&blender.rows, &plan->rows[row], 0);
    size_t n_blocks = list_blocks(plan, blender.blocks);
    bool ok = run_tasks(run, n_blocks, blend_block, &blender) && join_blocks(&blender, n_blocks, blended);
    for (size_t b = 0; b < n_blocks; b++)
        arena_adopt(arena, &blender.blocks[b].arena);
    return ok && plan_take_new_rows(run, arena, blended);
}

/* ---- Offsets ---- */

/* Some of the data's own rows of each class, or of a kept class's rows. */
typedef struct {
    Classes classes;
    Row *rows;
    double *totals; /* per class: the weight of all its rows */
    double *sizes;  /* and their number */
    double *values; /* per row, f against each other class */
} Sample;

static bool draw_sample(Arena *arena, const Plan *plan, Sample *sample) {
    size_t n_classes = plan->classes.count, most = smaller_size(plan->count, n_classes * MOST_ROWS_PER_CLASS),
           count = 0;
    *sample = (Sample){{n_classes, NULL, arena_array(arena, n_classes + 1, sizeof(size_t))},
                       arena_buffer(arena, most, sizeof(Row)),
                       arena_array(arena, n_classes, sizeof(double)),
                       arena_array(arena, n_classes, sizeof(double)),
                       arena_buffer(arena, most, row_width(n_classes) * sizeof(double))};
    Random random = random_stream(0, STREAM_SAMPLE, 0);
    for (size_t c = 0; c < n_classes && !arena->failed; c++) {
        size_t first = plan->classes.starts[c],
               size = c < plan->n_own_classes ? plan_own_size(plan, c) : class_size(&plan->classes, c);
        size_t drawn = smaller_size(size, MOST_ROWS_PER_CLASS);
        for (size_t i = 0; i < drawn; i++)
            sample->rows[count++] = plan->rows[first + random_stratified(&random, i, drawn, size)];
        for (size_t i = 0; i < size; i++)
            sample->totals[c] += plan->weights[first + i];
        sample->sizes[c] = (double)size;
        sample->classes.starts[c + 1] = count;
    }
    return !arena->failed;
}

/* The boundary goes where the two classes, as they are weighted, are equally likely. */
static void fit_offset(const Sample *sample, size_t a, size_t b, double *room, Model *model) {
    const Classes *classes = &sample->classes;
    size_t count = 0, pair = pair_index(classes->count, a, b);
    for (size_t row = classes->starts[a]; row < classes->starts[a + 1]; row++)
        room[count++] = sample->values[coefficient_index(classes->count, row, a, b)];
    for (size_t row = classes->starts[b]; row < classes->starts[b + 1]; row++)
        room[count++] = sample->values[coefficient_index(classes->count, row, b, a)];
    Sigmoid sigmoid = sigmoid_fit(room, class_size(classes, a), count);
    double even = sigmoid.b + log((double)class_size(classes, a) / (double)class_size(classes, b));
    double shift = (log(sample->totals[a] / sample->totals[b]) - even) / sigmoid.a;
    if (!(sigmoid.a < 0 && isfinite(shift))) { /* the decision values say nothing */
        sigmoid.a = -1e-3;
        shift = even = 0;
    }
    model->rho[pair] += shift;
    if (model->sigmoid_a) {
        model->sigmoid_a[pair] = sigmoid.a;
        model->sigmoid_b[pair] = even + sigmoid.a * shift - log(sample->sizes[a] / sample->sizes[b]);
    }
}

/* One class's boundary leaves nu of the rows outside. */
static bool fit_boundary(Run *run, Arena *arena, const Sample *sample, double nu, Model *model) {
    size_t count = sample->classes.starts[1];
    Ranked *rising = arena_buffer(arena, count, sizeof *rising);
    if (!run_granted(run, arena))
        return false;
    for (size_t row = 0; row < count; row++)
        rising[row] = (Ranked){-sample->values[row], row};
    ranking_sort(rising, count);
    double place = nu * (double)(count - 1); /* between two rows, so that it is not one row's value */
    *model->rho -= (rising[(size_t)place].key + rising[smaller_size((size_t)place + 1, count - 1)].key) / 2;
    return true;
}

static bool fit_offsets(Run *run, Arena *arena, const Plan *plan, const Settings *settings, Model *model) {
    Sample sample;
    double *room = arena_buffer(arena, 2 * (size_t)MOST_ROWS_PER_CLASS, sizeof *room);
    if (settings->probability) {
        model->sigmoid_a = arena_buffer(&model->arena, pair_count(model->n_classes), sizeof(double));
        model->sigmoid_b = arena_buffer(&model->arena, pair_count(model->n_classes), sizeof(double));
    }
    if (!draw_sample(arena, plan, &sample) || model->arena.failed)
        return run_out_of_memory(run);
    if (!model_values_by_class(run, model, &sample.classes, sample.rows, sample.values))
        return false;
    if (plan->type == SVM_ONE_CLASS)
        return fit_boundary(run, arena, &sample, settings->nu, model);
    for (size_t a = 0; a < model->n_classes && run_continues(run); a++)
        for (size_t b = a + 1; b < model->n_classes; b++)
            fit_offset(&sample, a, b, room, model);
    return run_ok(run);
}

Model *blend_fit(Run *run, Arena *arena, const Plan *plan, FitTask task) {
    const Settings *settings = task.settings;
    Plan blended;
    Settings plain = *settings;
    plain.probability = 0;
    Model *model = blend_plan(run, arena, plan, settings->blend, &blended)
                       ? fit_model(run, &blended, &(FitTask){&plain, task.progress, task.is_hidden})
                       : NULL;
    if (model && model_raw_rows(model) > 0)
        run_record(run, ACCGEN_ERR_ARGUMENT,
                   "a source that would be mixed in whole holds rows, which cannot be blended");
    else if (model && !plan->targets)
        fit_offsets(run, arena, plan, settings, model);
    return model_unless_failed(run, model);
}
