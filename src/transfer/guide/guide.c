#include "transfer/guide/guide.h"

#include "base/dense.h"
#include "learn/functions.h"

/* The prior's mean variance on the sample, which the hypotheses' variances are in units of. */
static const double USUAL_SIZE = 1;
/* In those units: the noise in a source's values, and in the class of a point. */
static const double NOISE_OF_VALUES = 0.003, NOISE_OF_CLASSES = 0.1;
/* Between the points of two sources, the kernel is this part of itself. */
static const double SHARING = 0.85;
/* As for the sources' own shares. */
static const double SHARPNESS = 0.3;

double sites_open(Run *run, Arena *arena, const Training *training, const CarriedPoints *points, Basis *basis,
                  Sites *sites) {
    size_t n_sampled = training->sample.count, count = n_sampled + points->examples.count;
    *sites = (Sites){training, points, basis, arena_buffer(arena, count, sizeof(Row))};
    for (size_t r = 0; sites->rows && r < count; r++)
        sites->rows[r] = r < n_sampled ? training->sample.rows[r] : points->examples.rows[r - n_sampled];
    if (!run_granted(run, arena) || !design_new(run, arena, basis, sites->rows, count, &sites->design) ||
        !design_kernel(run, arena, basis, &sites->design, &sites->kernel))
        return NAN;
    Lines of_sample = lines_part(&sites->kernel, 0, n_sampled);
    double size = lines_mean_diagonal(&of_sample) / USUAL_SIZE;
    size = isnormal(size) ? size : 1;
    basis_scale_prior(basis, 1 / size);
    lines_mix(&sites->kernel, 1 / size, 0, NULL);
    return size;
}

/* Adds the function that has these coefficients on the sites, in the kernel with a constant. */
static bool add_function(Run *run, const Sites *sites, const Lines *coefficients, double constant,
                         const Lines *weights) {
    for (size_t c = 0; c < weights->count; c++)
        weights->at[c][sites->basis->constant] += constant * dense_sum(coefficients->at[c], coefficients->width);
    return design_add_weights(run, sites->basis, &sites->design, coefficients, weights);
}

/* Returns the log evidence, with the targets' size integrated out. */
static double solve_at_noise(Run *run, const Lines *kernel, const double *noises, double factor, const Lines *targets,
                             const Lines *solved) {
    Arena arena = {0};
    Lines matrix;
    Factored factored;
    double *diagonal = arena_buffer(&arena, kernel->count, sizeof *diagonal), evidence = -INFINITY;
    for (size_t r = 0; diagonal && r < kernel->count; r++)
        diagonal[r] = factor * noises[r];
    if (lines_copy(run, &arena, kernel, &matrix) && factored_of(run, &arena, &matrix, diagonal, 1, &factored) &&
        factored_solve(run, &factored, targets, solved))
        evidence = -(factored_log_determinant(&factored) +
                     (double)kernel->count * log(lines_inner(targets, solved) + 1e-300)) /
                   2;
    arena_free(&arena);
    return evidence;
}

/* The noise is what the basis cannot follow. It rises from the least for as long as the evidence does. */
static bool solve_at_best_noise(Run *run, const Lines *kernel, const double *noises, const Lines *targets,
                                const Lines *solved) {
    double factor = 1, best = solve_at_noise(run, kernel, noises, factor, targets, solved);
    for (int step = 0; step < 6 && run_ok(run); step++) {
        double next = solve_at_noise(run, kernel, noises, 4 * factor, targets, solved);
        if (!(next > best))
            break;
        best = next;
        factor *= 4;
    }
    solve_at_noise(run, kernel, noises, factor, targets, solved);
    return run_ok(run);
}

/* Adds the least squares fit to values at the sites. One with an infinite noise plays no part. `domains` may be NULL.
 */
static bool add_fit(Run *run, Arena *arena, const Sites *sites, const Lines *targets, const double *noises,
                    const size_t *domains, const Lines *weights) {
    size_t count = 0, *picks = arena_buffer(arena, targets->width, sizeof *picks);
    for (size_t r = 0; picks && r < targets->width; r++)
        if (isfinite(noises[r]))
            picks[count++] = r;
    const double *diagonal = picks ? arena_pick(arena, noises, picks, count, sizeof *noises) : NULL;
    Lines matrix, picked, solved, coefficients;
    if (!lines_new(run, arena, count, count, &matrix) || !lines_new(run, arena, targets->count, count, &picked) ||
        !lines_copy(run, arena, &picked, &solved) ||
        !lines_new(run, arena, targets->count, targets->width, &coefficients))
        return false;
    for (size_t a = 0; a < count; a++) {
        for (size_t b = 0; b <= a; b++)
            matrix.at[a][b] = (OPEN_OFFSET_VARIANCE + sites->kernel.at[picks[a]][picks[b]]) *
                              (domains && domains[picks[a]] != domains[picks[b]] ? SHARING : 1);
        for (size_t c = 0; c < targets->count; c++)
            picked.at[c][a] = targets->at[c][picks[a]];
    }
    if (!solve_at_best_noise(run, &matrix, diagonal, &picked, &solved))
        return false;
    for (size_t c = 0; c < targets->count; c++)
        for (size_t a = 0; a < count; a++)
            coefficients.at[c][picks[a]] = solved.at[c][a];
    return add_function(run, sites, &coefficients, OPEN_OFFSET_VARIANCE, weights);
}

/* The basis does not see scores, so a source's terms on them stay even where its others are imitated. */
static void keep_terms_of_scores(const Source *source, Model *functions) {
    size_t kept = 0;
    for (const Term *term = functions->terms;
         schema_has_scores(source->schema) && term < functions->terms + functions->n_terms; term++)
        if (term->holds_weights && term->variance == 0)
            functions->terms[kept++] = *term;
    functions->n_terms = kept;
    memset(functions->rho, 0, model_outputs(functions) * sizeof(double));
}

/* `targets` gets what is left to imitate, at the sites. A part's factors are over the data's spread already. */
static bool add_part(Run *run, Arena *arena, const MixPart *part, const Sites *sites, Model *continued,
                     SourceRecord *record, Guide *guide, const Lines *targets) {
    Model own, *functions = part->entry == ENTRY_BASIS ? continued : &own;
    if (functions == &own && !class_map_model(arena, &part->map, &own))
        return run_out_of_memory(run);
    if (part->entry == ENTRY_IMITATED) {
        keep_terms_of_scores(part->map.source, functions);
        Lines staying;
        if (!lines_new(run, arena, targets->count, targets->width, &staying) ||
            !functions_add_values(run, functions, 1, sites->rows, &staying) ||
            !class_map_add_values(run, &part->map, sites->rows, targets))
            return false;
        lines_mix(targets, 1, -1, &staying);
    }
    for (const Term *term = functions->terms; term < functions->terms + functions->n_terms; term++)
        record->held += term->holds_weights && term->variance > 0 && part->entry == ENTRY_BASIS ? 0 : term->count;
    if (part->entry == ENTRY_BASIS)
        functions_take_weights(sites->basis, 1, functions, &guide->weights);
    functions_take_offsets(sites->basis, 1, functions, &guide->weights);
    return functions_add_model(arena, functions, sites->training->units.spread, &guide->model) ||
           run_out_of_memory(run);
}

static bool add_sources(Run *run, Arena *arena, Arena *scratch, const Mix *mix, const Sites *sites, Model *continued,
                        SourceRecord *records, Guide *guide) {
    size_t count = sites->kernel.count, n_sampled = sites->training->sample.count;
    double *noises = arena_buffer(scratch, count, sizeof *noises);
    bool imitates = false;
    Lines targets;
    if (!lines_new(run, scratch, guide->weights.count, count, &targets))
        return false;
    for (size_t r = 0; r < count; r++)
        noises[r] = NOISE_OF_VALUES;
    for (size_t p = 0; p < mix->count; p++) {
        const MixPart *part = &mix->parts[p];
        if (!add_part(run, arena, part, sites, continued, &records[part->number], guide, &targets))
            return false;
        imitates |= part->entry == ENTRY_IMITATED;
        for (size_t r = sites->points->starts[p]; part->entry != ENTRY_IMITATED && r < sites->points->starts[p + 1];
             r++)
            noises[n_sampled + r] = INFINITY;
    }
    for (size_t c = 0; c < targets.count; c++)
        guide->weights.at[c][sites->basis->constant] += mix->offsets[c];
    centre_classes(&targets);
    return !imitates || add_fit(run, scratch, sites, &targets, noises, NULL, &guide->weights);
}

static bool values_on_sample(Run *run, const Sites *sites, const Lines *weights, const Lines *values) {
    Design of_sample = {lines_part(&sites->design.dense, 0, values->width), sites->design.coded};
    return design_values(run, sites->basis, &of_sample, weights, values);
}

static bool evaluate_guide(Run *run, const Sites *sites, const Guide *guide, const Lines *values) {
    return values_on_sample(run, sites, &guide->weights, values) &&
           functions_add_values(run, &guide->model, sites->training->units.spread, sites->rows, values);
}

/* The weights of a fit to the points' classes. `known` gets 1 for each class that has any. Returns their number. */
static size_t fit_points(Run *run, Arena *arena, const Sites *sites, double *known, const Lines *weights) {
    const Examples *points = &sites->points->examples;
    size_t count = sites->kernel.count, first = count - points->count, n_known = 0;
    size_t *domains = arena_array(arena, count, sizeof *domains);
    double *noises = arena_buffer(arena, count, sizeof *noises);
    Lines targets;
    if (!lines_new(run, arena, weights->count, count, &targets))
        return 0;
    for (size_t r = 0; r < count; r++) {
        noises[r] = r >= first && points->weights[r - first] > 0 ? NOISE_OF_CLASSES / points->weights[r - first]
                                                                 : (double)INFINITY;
        if (isinf(noises[r]))
            continue;
        size_t c = (size_t)points->targets[r - first];
        domains[r] = sites->points->sources[r - first];
        n_known += known[c] == 0;
        targets.at[c][r] = known[c] = 1;
    }
    for (size_t c = 0; c < targets.count; c++)
        for (size_t r = 0; known[c] > 0 && r < count; r++)
            targets.at[c][r] -= 1 / (double)n_known;
    return n_known > 1 && add_fit(run, arena, sites, &targets, noises, domains, weights) ? n_known : 0;
}

/* The points, as rows of other domains, give a second opinion. It shares the say with the sources' values as a source
 * would. */
static bool add_points(Run *run, Arena *arena, const Sites *sites, Guide *guide, const Lines *values) {
    const Training *training = sites->training;
    double *known = arena_array(arena, values->count, sizeof *known);
    Lines weights, opinion;
    Calibration of_values, of_points;
    if (!lines_new(run, arena, values->count, sites->basis->width, &weights) ||
        !lines_new(run, arena, values->count, values->width, &opinion) ||
        fit_points(run, arena, sites, known, &weights) == 0 || !values_on_sample(run, sites, &weights, &opinion) ||
        !calibrate_values(run, arena, training, values, known, VALUES_TRUE, &of_values) ||
        !calibrate_values(run, arena, training, &opinion, known, VALUES_SCORES, &of_points))
        return run_ok(run);
    double share = 1 / (1 + exp(SHARPNESS * (of_values.log_factor - of_points.log_factor)));
    if (!(share > 0))
        return true;
    lines_mix(&guide->weights, 1 - share, share * of_points.slope, &weights);
    for (Term *term = guide->model.terms; term < guide->model.terms + guide->model.n_terms; term++)
        for (size_t i = 0; i < term->count * model_outputs(&guide->model); i++)
            term->coefficients[i] *= 1 - share;
    return evaluate_guide(run, sites, guide, values);
}

bool guide_form(Run *run, Arena *arena, const Mix *mix, const Sites *sites, Model *continued, SourceRecord *records,
                Guide *guide, const Lines *values) {
    Arena scratch = {0};
    bool ok = lines_new(run, arena, values->count, sites->basis->width, &guide->weights) &&
              add_sources(run, arena, &scratch, mix, sites, continued, records, guide) &&
              evaluate_guide(run, sites, guide, values);
    arena_free(&scratch);
    /* A source from the same place has made the most of its own points. */
    ok = ok &&
         (mix->count == 0 || mix->parts->support->is_same_place || add_points(run, &scratch, sites, guide, values));
    arena_free(&scratch);
    centre_classes(values);
    return ok;
}

static double prior_between(const Sites *sites, const Trial *trial, size_t a, size_t b) {
    return OPEN_OFFSET_VARIANCE + trial->knowledge.variance * sites->kernel.at[a][b];
}

/* That of a row of the source's, as its values on the sample show it. */
static double mean_curvature(Run *run, Arena *arena, const Trial *trial) {
    const Examples *sample = &trial->training->sample;
    double *curvatures = arena_buffer(arena, sample->count, sizeof *curvatures);
    Lines slopes;
    if (!lines_copy(run, arena, trial->guide, &slopes))
        return 1;
    likelihood_loss(sample, trial->guide, &slopes, curvatures);
    return fmax(1e-4, dense_sum(curvatures, sample->count) / dense_sum(sample->weights, sample->count));
}

bool doubt_measure(Run *run, Arena *arena, const Sites *sites, Trial *trial, StandIns *stand_ins) {
    size_t n_sampled = trial->training->sample.count, count = sites->points->starts[1];
    *stand_ins = count > 0 ? (StandIns){n_sampled, count} : (StandIns){0, count = n_sampled};
    double *noises = arena_buffer(arena, count, sizeof *noises), curvature = mean_curvature(run, arena, trial);
    Lines matrix, between;
    Factored factored;
    if (!lines_new(run, arena, count, count, &matrix) || !lines_new(run, arena, n_sampled, count, &between) ||
        !lines_copy(run, arena, &between, &stand_ins->explained) ||
        !lines_new(run, arena, n_sampled, n_sampled, &trial->doubt))
        return false;
    for (size_t a = 0; a < count; a++) {
        noises[a] = (double)count / (trial->knowledge.rows_behind * curvature);
        for (size_t b = 0; b <= a; b++)
            matrix.at[a][b] = prior_between(sites, trial, stand_ins->first + a, stand_ins->first + b);
        for (size_t r = 0; r < n_sampled; r++)
            between.at[r][a] = prior_between(sites, trial, r, stand_ins->first + a);
    }
    if (!factored_of(run, arena, &matrix, noises, 1, &factored) ||
        !factored_solve(run, &factored, &between, &stand_ins->explained) ||
        !lines_multiply_transposed(run, &between, &stand_ins->explained, &trial->doubt))
        return false;
    for (size_t a = 0; a < n_sampled; a++)
        for (size_t b = 0; b <= a; b++)
            trial->doubt.at[a][b] = prior_between(sites, trial, a, b) - trial->doubt.at[a][b];
    lines_mirror(&trial->doubt);
    trial->knowledge.doubt = lines_mean_diagonal(&trial->doubt);
    return true;
}

bool posterior_weights(Run *run, Arena *arena, const Sites *sites, const Trial *trial, const StandIns *stand_ins,
                       const Posterior *posterior, Lines *weights) {
    const Lines *fresh = &posterior->coefficients[0], *in_doubt = &posterior->coefficients[1];
    Lines coefficients, explained;
    if (!lines_new(run, arena, fresh->count, sites->basis->width, weights) ||
        !lines_new(run, arena, fresh->count, sites->kernel.count, &coefficients) ||
        !lines_new(run, arena, fresh->count, stand_ins->count, &explained) ||
        (stand_ins->count > 0 && !lines_add_product(run, in_doubt, &stand_ins->explained, &explained)))
        return false;
    for (size_t c = 0; c < fresh->count; c++) {
        for (size_t r = 0; r < fresh->width; r++)
            coefficients.at[c][r] = fresh->at[c][r] + trial->knowledge.variance * in_doubt->at[c][r];
        for (size_t a = 0; a < stand_ins->count; a++)
            coefficients.at[c][stand_ins->first + a] -= trial->knowledge.variance * explained.at[c][a];
        weights->at[c][sites->basis->constant] =
            posterior->offsets[c] + OPEN_OFFSET_VARIANCE * (dense_sum(in_doubt->at[c], in_doubt->width) -
                                                            dense_sum(explained.at[c], explained.width));
    }
    return add_function(run, sites, &coefficients, 0, weights);
}
