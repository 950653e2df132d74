#include "predict/drift.h"

#include "base/distributions.h"
#include "base/ranking.h"
#include "data/translation.h"
#include "model/reference.h"
#include "predict/predictor.h"

#include <math.h>

/* With many rows any difference is significant. These are the least that matter. */
static const double LEAST_AUC = 0.6, LEAST_SHIFT = 0.1, NEXT_TO_NONE = 0.02;
/* Vectors are only roughly like the rows near the boundary. */
static const double LEAST_AUC_OF_VECTORS = 0.75, LEAST_SHIFT_OF_VECTORS = 0.35, PLAINLY_FAR = 3;

/* Mann and Whitney's test, one-sided. Distances that differ only by rounding are ties. */
static void test_distances(const Profile *profile, const double *distances, size_t count, Drift *drift) {
    double wins = 0, n = (double)count, m = (double)profile->n_distances, slack = 1e-3 * reference_far(profile);
    for (size_t r = 0; r < count; r++)
        for (const double *old = profile->distances; old < profile->distances + profile->n_distances; old++)
            wins += distances[r] > *old + slack ? 1 : distances[r] >= *old - slack ? 0.5 : 0;
    drift->auc = wins / (n * m);
    drift->p_value = normal_tail((drift->auc - 0.5) / sqrt((n + m + 1) / (12 * n * m)));
}

static double times_log(double count, double ratio) {
    return count > 0 ? count * log(ratio) : 0;
}

/* The likelihood ratio test of equal shares, after each has moved half a row towards the other. */
static double p_of_shares(double old_above, double n_old, double new_above, double n_new) {
    double pooled = (old_above + new_above) / (n_old + n_new), excess = new_above - pooled * n_new;
    if (fabs(excess) <= 0.5)
        return 1;
    new_above -= copysign(0.5, excess);
    old_above += copysign(0.5, excess);
    double g = times_log(old_above, old_above / n_old / pooled) + times_log(new_above, new_above / n_new / pooled) +
               times_log(n_old - old_above, (1 - old_above / n_old) / (1 - pooled)) +
               times_log(n_new - new_above, (1 - new_above / n_new) / (1 - pooled));
    return 2 * normal_tail(sqrt(fmax(0, 2 * g)));
}

static ColumnDrift test_column(const ColumnProfile *old, size_t n_old, const ColumnProfile *now, size_t n_now) {
    ColumnDrift column = {.p_value = 1, .mean_before = old->mean, .spread_before = old->spread};
    for (size_t cut = 0; cut < N_CUTS; cut++) {
        double before = (double)old->above[cut], after = (double)now->above[cut];
        column.shift = fmax(column.shift, fabs(after / (double)n_now - before / (double)n_old));
        column.p_value = fmin(column.p_value, p_of_shares(before, (double)n_old, after, (double)n_now));
        if (fmin(after, (double)n_now - after) <= NEXT_TO_NONE * (double)n_now)
            column.vacated = fmax(column.vacated, fabs(before / (double)n_old - round(after / (double)n_now)));
    }
    return column;
}

/* A feature that the profile lacks was 0 in all but this share of its rows, at most. */
static ColumnDrift test_new_column(size_t n_old, size_t nonzeros, size_t n_now) {
    double before = 1.0 / RAREST_PROFILED, shift = fmax(0, (double)nonzeros / (double)n_now - before);
    double p_value = p_of_shares(before * (double)n_old, (double)n_old, (double)nonzeros, (double)n_now);
    return (ColumnDrift){.shift = shift, .p_value = shift > 0 ? p_value : 1};
}

static ColumnDrift *test_columns(Arena *arena, const Profile *profile, const Row *rows, size_t count,
                                 size_t *n_columns) {
    const Features *known = &profile->features;
    Features present;
    const Moment *moments = moments_of_rows(arena, &present, rows, count);
    ColumnProfile *now = arena_copy(arena, profile->columns, known->count, sizeof *now);
    ColumnDrift *columns = moments ? arena_buffer(arena, known->count + present.count, sizeof *columns) : NULL;
    if (arena->failed || !columns)
        return NULL;
    profile_count(known, now, rows, count);
    for (*n_columns = 0; *n_columns < known->count; ++*n_columns) {
        size_t slot = *n_columns;
        columns[slot] = test_column(&profile->columns[slot], profile->n_rows, &now[slot], count);
        columns[slot].index = known->indices[slot];
    }
    for (size_t slot = 0; slot < present.count; slot++) {
        int32_t place = features_slot(known, present.indices[slot]);
        if (place < 0 && moments[slot].nonzeros * RAREST_PROFILED <= count)
            continue;
        ColumnDrift *column = &columns[place < 0 ? (*n_columns)++ : (size_t)place];
        if (place < 0)
            *column = test_new_column(profile->n_rows, moments[slot].nonzeros, count);
        column->index = present.indices[slot];
        column->mean = moments[slot].mean;
        column->spread = sqrt(moments[slot].squares / (double)count);
    }
    return columns;
}

static bool rank_columns(Arena *arena, const Profile *profile, const Row *rows, size_t count, double significance,
                         Drift *drift) {
    const ColumnDrift *columns = test_columns(arena, profile, rows, count, &drift->n_columns);
    Ranked *order = arena_buffer(arena, drift->n_columns, sizeof *order);
    drift->columns = arena_buffer(arena, drift->n_columns, sizeof *drift->columns);
    if (arena->failed || !columns)
        return false;
    for (size_t c = 0; c < drift->n_columns; c++)
        order[c] = (Ranked){columns[c].shift, c};
    ranking_sort(order, drift->n_columns);
    for (size_t c = 0; c < drift->n_columns; c++) {
        ColumnDrift *column = &drift->columns[c];
        *column = columns[order[c].index];
        column->p_value = fmin(1, column->p_value * N_CUTS * (double)drift->n_columns);
        column->has_moved = column->p_value < significance &&
                            column->shift > (drift->from_vectors ? LEAST_SHIFT_OF_VECTORS : LEAST_SHIFT);
        drift->n_moved += column->has_moved;
    }
    return true;
}

typedef struct {
    const Model *model;
    bool *is_inside;
} Margins;

static void note_if_inside(void *context, const RowDecisions *row) {
    const Margins *margins = context;
    const Model *model = margins->model;
    bool is_clear = model->type == SVM_ONE_CLASS && row->values[0] > 0; /* a regression's vectors may lie anywhere */
    for (size_t c = 0; type_is_classifier((int)model->type) && c < model->n_classes && !is_clear; c++)
        is_clear = least_margin(row->values, model->n_classes, c) >= 1;
    margins->is_inside[row->number] = !is_clear;
}

/* A training row is a vector if it would lie inside the margin of a model without it. So vectors are compared with
 * the new rows that lie there. Their distances move to the front with them. */
static const Row *rows_inside_margin(Run *run, Arena *arena, const Model *model, const Row *rows, size_t *count,
                                     double *distances) {
    Margins margins = {model, arena_array(arena, *count, sizeof(bool))};
    Row *inside = arena_buffer(arena, *count, sizeof *inside);
    if (!run_granted(run, arena) || !model_decide(run, model, rows, *count, note_if_inside, &margins))
        return NULL;
    size_t kept = 0;
    for (size_t r = 0; r < *count; r++) {
        distances[kept] = distances[r];
        inside[kept] = rows[r];
        kept += margins.is_inside[r];
    }
    *count = kept;
    return inside;
}

static double share_beyond(const double *distances, size_t count, double limit) {
    double beyond = 0;
    for (size_t r = 0; r < count; r++)
        beyond += distances[r] > limit;
    return beyond / (double)count;
}

bool drift_measure(Run *run, Arena *arena, const Model *model, const Row *rows, size_t count, double significance,
                   Drift *drift) {
    Profile profile = model->profile;
    *drift = (Drift){profile.n_rows == 0, NAN, NAN, NAN, NAN, NAN};
    double *distances = arena_array(arena, count, sizeof *distances);
    if (!run_granted(run, arena) || (drift->from_vectors && !reference_measure(run, arena, model, model->terms->vectors,
                                                                               model->terms->count, &profile)))
        return false;
    if (profile.n_distances > 0) {
        if (!reference_distances(run, model, rows, count, distances))
            return false;
        drift->far_share = share_beyond(distances, count, reference_far(&profile));
        drift->novel_share = share_beyond(distances, count, profile.distances[profile.n_distances * 9 / 10]);
        drift->remote_share = share_beyond(distances, count, PLAINLY_FAR * reference_far(&profile));
    }
    if (drift->from_vectors) {
        drift->is_farther =
            profile.n_distances > 0 && share_beyond(distances, count, PLAINLY_FAR * reference_far(&profile)) > 0.9;
        if (!(rows = rows_inside_margin(run, arena, model, rows, &count, distances)))
            return false;
    }
    if (count > 0 && profile.n_distances > 0)
        test_distances(&profile, distances, count, drift);
    drift->is_farther |=
        drift->p_value < significance && drift->auc > (drift->from_vectors ? LEAST_AUC_OF_VECTORS : LEAST_AUC);
    if (count > 0 && !rank_columns(arena, &profile, rows, count, significance, drift))
        return run_out_of_memory(run);
    drift->has_drifted = drift->is_farther || drift->n_moved > 0;
    return true;
}

bool predict_novelty(Run *run, const Model *model, const Dataset *data, double *percentages) {
    if (model->profile.n_distances == 0)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                        "the model cannot say how novel a row is: it keeps no distances of its training rows, since it "
                        "had too few, is only weights, or comes from another program");
    Arena arena = {0};
    Dataset arranged = *data;
    bool ok = arrange_columns(run, &arena, model->schema, &arranged) &&
              reference_distances(run, model, arranged.rows, data->count, percentages);
    for (size_t r = 0; ok && r < data->count; r++)
        percentages[r] = reference_percentile(&model->profile, percentages[r]);
    arena_free(&arena);
    return ok;
}
