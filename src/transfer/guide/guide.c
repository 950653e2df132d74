#include "transfer/guide/guide.h"

#include "base/dense.h"
#include "kernel/algebra.h"
#include "learn/functions.h"

/* The least noise in a source's values. */
static const double NOISE_OF_VALUES = 0.003;

static bool is_imitated(const MixPart *part) {
    return part->entry == ENTRY_IMITATED || part->entry == ENTRY_RENEWED;
}

/* The basis does not see scores, so a source's terms on them stay even where its others are imitated. */
static void keep_staying_terms(const MixPart *part, Model *functions) {
    size_t kept = 0;
    for (const Term *term = functions->terms; term < functions->terms + functions->n_terms; term++)
        if (term->variance == 0 &&
            (part->entry == ENTRY_RENEWED || (term->holds_weights && schema_has_scores(part->map.source->schema))))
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
    if (is_imitated(part)) {
        keep_staying_terms(part, functions);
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
        imitates |= is_imitated(part);
        for (size_t r = sites->points->starts[p]; !is_imitated(part) && r < sites->points->starts[p + 1]; r++)
            noises[n_sampled + r] = INFINITY;
    }
    for (size_t c = 0; c < targets.count; c++)
        guide->weights.at[c][sites->basis->constant] += mix->offsets[c];
    centre_classes(&targets);
    return !imitates ||
           sites_add_fit(run, sites, &(Regression){&targets, noises, NULL, mix->narrowness}, &guide->weights);
}

bool guide_form(Run *run, Arena *arena, const Mix *mix, const Sites *sites, Model *continued, SourceRecord *records,
                Guide *guide, const Lines *values) {
    Arena scratch = {0};
    bool ok = lines_new(run, arena, values->count, sites->basis->width, &guide->weights) &&
              add_sources(run, arena, &scratch, mix, sites, continued, records, guide) &&
              sites_values(run, sites, &guide->weights, values) &&
              functions_add_values(run, &guide->model, sites->training->units.spread, sites->rows, values);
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
    Lines matrix, doubt;
    Panels white;
    if (!lines_new(run, arena, count, count, &matrix) ||
        !lines_new(run, arena, count, n_sampled, &stand_ins->between) ||
        !lines_new(run, arena, n_sampled, n_sampled, &doubt))
        return false;
    for (size_t a = 0; a < count; a++) {
        noises[a] = (double)count / (trial->knowledge.rows_behind * curvature);
        for (size_t b = a; b < count; b++)
            matrix.at[a][b] = prior_between(sites, trial, stand_ins->first + a, stand_ins->first + b);
        for (size_t r = 0; r < n_sampled; r++)
            stand_ins->between.at[a][r] = prior_between(sites, trial, r, stand_ins->first + a);
    }
    Reals between = reals_of(&stand_ins->between), explained = reals_of(&doubt);
    if (!cholesky_of(run, arena, &matrix, noises, &stand_ins->covariance) ||
        !panels_of_lines(run, arena, &between, &white) || !cholesky_whiten(run, &stand_ins->covariance, 0, &white) ||
        !panels_square(run, &white, false, &explained))
        return false;
    for (size_t a = 0; a < n_sampled; a++)
        for (size_t b = 0; b < n_sampled; b++)
            doubt.at[a][b] = prior_between(sites, trial, a, b) - doubt.at[a][b];
    trial->knowledge.doubt = lines_mean_diagonal(&doubt);
    return reals_convert(run, arena, &explained, false, &trial->doubt);
}

bool posterior_weights(Run *run, Arena *arena, const Sites *sites, const Trial *trial, const StandIns *stand_ins,
                       const Posterior *posterior, Lines *weights) {
    const Lines *fresh = &posterior->coefficients[0], *in_doubt = &posterior->coefficients[1];
    Lines coefficients, explained;
    if (!lines_new(run, arena, fresh->count, sites->basis->width, weights) ||
        !lines_new(run, arena, fresh->count, sites->kernel.count, &coefficients) ||
        !lines_new(run, arena, fresh->count, stand_ins->count, &explained) ||
        (stand_ins->count > 0 &&
         !(lines_multiply_transposed(run, in_doubt, reals_of(&stand_ins->between), &explained) &&
           cholesky_solve(run, &stand_ins->covariance, &explained, &explained))))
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
    return sites_add_function(run, sites, &coefficients, 0, weights);
}
