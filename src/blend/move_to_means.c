/* The last step of a fit: terms that hold rows, or too many vectors, give way to a term on means. */
#include "blend/blend.h"

#include "base/ranking.h"
#include "blend/imitate.h"
#include "data/moments.h"
#include "predict/predictor.h"

static size_t count_points(const Term *term) {
    size_t count = 0;
    for (size_t v = 0; v < term->count; v++)
        count += !term->vectors[v].nature.is_weights;
    return count;
}

static bool has_smaller_means(const Term *term, size_t least) {
    for (const Row *vector = term->vectors; least > 1 && vector < term->vectors + term->count; vector++)
        if (!vector->nature.is_weights && vector->nature.members < least)
            return true;
    return false;
}

/* A model of some of the terms, without offsets. */
static Model select_terms(Arena *arena, const Model *model, const bool *is_taken) {
    Model part = {.type = model->type,
                  .n_classes = model->n_classes,
                  .terms = arena_buffer(arena, model->n_terms, sizeof(Term)),
                  .rho = arena_array(arena, pair_count(model->n_classes), sizeof(double))};
    for (size_t t = 0; !arena->failed && t < model->n_terms; t++)
        if (is_taken[t])
            part.terms[part.n_terms++] = model->terms[t];
    return part;
}

static double variance_under(Run *run, Arena *arena, const Scaling *scaling, const ClassRows *points) {
    const Row *scaled = scaling_apply(run, arena, scaling, true, points->rows, class_rows_count(points));
    double variance = scaled ? total_variance(arena, scaled, class_rows_count(points)) : 0;
    return variance > 1e-300 ? variance : 1;
}

/* A lone term keeps its kernel. Several get the radial one of their mean width, by their numbers of vectors. */
static Kernel choose_kernel(Run *run, Arena *arena, const Model *part, const Scaling *scaling,
                            const ClassRows *points) {
    if (part->terms->kernel.kind == KERNEL_LINEAR ||
        (part->n_terms == 1 && scaling_equal(&part->terms->scaling, scaling)))
        return part->terms->kernel;
    double mean_log = 0;
    for (const Term *term = part->terms; term < part->terms + part->n_terms; term++)
        if (term->kernel.kind == KERNEL_RBF)
            mean_log += (double)term->count / (double)model_vectors(part) *
                        log(term->kernel.gamma * variance_under(run, arena, &term->scaling, points));
    return (Kernel){KERNEL_RBF, .gamma = exp(mean_log) / variance_under(run, arena, scaling, points)};
}

/* The linear terms and the others each become one term, on the same means. */
static bool replace_terms(Run *run, Arena *arena, const bool *is_replaced, Placing placing, Model *model) {
    Model replaced = select_terms(arena, model, is_replaced), *whole = model_view(arena, model);
    ClassRows points, places;
    bool *is_taken = arena_buffer(arena, model->n_terms, sizeof *is_taken);
    double *rho = arena_copy(&model->arena, model->rho, pair_count(model->n_classes), sizeof *rho);
    placing.replaced = &replaced;
    if (!run_granted(run, arena) || !run_granted(run, &model->arena) ||
        !places_choose(run, arena, &placing, &points, &places))
        return false;
    size_t count = class_rows_count(&places), n_terms = 0;
    if (count == 0)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the data's %zu rows give no mean of %zu that is not one of them",
                        placing.plan->count, placing.least);
    if (!rows_take_copies(&model->arena, places.rows, count))
        return run_out_of_memory(run);
    for (int is_linear = 0; is_linear < 2; is_linear++) {
        for (size_t t = 0; t < whole->n_terms; t++)
            is_taken[t] = is_replaced[t] && (whole->terms[t].kernel.kind == KERNEL_LINEAR) == is_linear;
        Model part = select_terms(arena, whole, is_taken);
        if (part.n_terms == 0)
            continue;
        Term term = {choose_kernel(run, arena, &part, placing.scaling, &points)};
        if (!scaling_copy(&model->arena, placing.scaling, &term.scaling) ||
            !term_make_room(&model->arena, &term, model->n_classes, count))
            return run_out_of_memory(run);
        term.count = count;
        memcpy(term.vectors, places.rows, count * sizeof(Row));
        memcpy(term.starts, places.classes.starts, (model->n_classes + 1) * sizeof(size_t));
        if (!run_granted(run, arena) || !imitate(run, &part, &points, whole, &term, rho))
            return false;
        model->terms[n_terms++] = term;
    }
    for (size_t t = 0; t < whole->n_terms; t++)
        if (!is_replaced[t])
            model->terms[n_terms++] = whole->terms[t];
    model->n_terms = n_terms;
    model->rho = rho;
    for (size_t s = 0; s < model->provenance.n_sources; s++) /* each keeps its part of the vectors */
        model->provenance.sources[s].held =
            model->provenance.sources[s].held * model_vectors(model) / model_vectors(whole);
    return run_granted(run, arena);
}

/* One class's boundary leaves nu of the rows outside. */
static bool fit_boundary(Run *run, Arena *arena, const Plan *plan, Model *model) {
    size_t count = plan->count;
    double *values = arena_array(arena, count, sizeof *values);
    Ranked *rising = arena_buffer(arena, count, sizeof *rising);
    if (!run_granted(run, arena) || !model_add_values(run, model, plan->rows, count, 1, values))
        return false;
    for (size_t row = 0; row < count; row++)
        rising[row] = (Ranked){-values[row], row};
    ranking_sort(rising, count);
    double place = plan->nu * (double)(count - 1); /* between two rows, so that it is not one row's value */
    *model->rho -= (rising[(size_t)place].key + rising[smaller_size((size_t)place + 1, count - 1)].key) / 2;
    return true;
}

bool blend_terms(Run *run, const Plan *plan, size_t least, Model *model) {
    Arena arena = {0};
    bool *is_replaced = arena_buffer(&arena, model->n_terms, sizeof *is_replaced), has_rows = false;

    for (size_t t = 0; is_replaced && t < model->n_terms; t++)
        has_rows |= is_replaced[t] = has_smaller_means(&model->terms[t], least);
    bool ok = run_granted(run, &arena) &&
              (!has_rows || (replace_terms(run, &arena, is_replaced,
                                           (Placing){plan, NULL, &plan->scaling, least, SIZE_MAX}, model) &&
                             (model->type != SVM_ONE_CLASS || fit_boundary(run, &arena, plan, model))));
    arena_free(&arena);
    return ok;
}

static bool is_mostly_own(const Term *term) {
    size_t own = 0;
    for (size_t v = 0; term->origins && v < term->count; v++)
        own += term->origins[v] != SIZE_MAX;
    return 2 * own > term->count;
}

/* Leaves room, so that the next model of a chain need not do it again. A term with most of the vectors keeps its
 * scaling, unless that could show rows. */
bool limit_source_vectors(Run *run, const Plan *plan, size_t least, size_t most, Model *model) {
    size_t held = 0, total = 0;
    for (size_t s = 0; s < model->provenance.n_sources; s++)
        held += model->provenance.sources[s].held;
    if (held <= most)
        return true;
    Arena arena = {0};
    bool *is_replaced = arena_buffer(&arena, model->n_terms, sizeof *is_replaced);
    for (size_t t = 0; is_replaced && t < model->n_terms; t++) {
        is_replaced[t] = count_points(&model->terms[t]) > 0 && !is_mostly_own(&model->terms[t]);
        total += is_replaced[t] ? model->terms[t].count : 0;
    }
    Scaling scaling = plan->scaling;
    for (size_t t = 0; is_replaced && least < 2 && t < model->n_terms; t++)
        if (is_replaced[t] && 2 * model->terms[t].count > total &&
            model->terms[t].scaling.features.count >= plan->scaling.features.count)
            scaling = model->terms[t].scaling;
    bool ok = run_granted(run, &arena) &&
              (total == 0 ||
               replace_terms(run, &arena, is_replaced, (Placing){plan, NULL, &scaling, least, most - most / 4}, model));
    arena_free(&arena);
    return ok;
}
