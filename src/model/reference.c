#include "model/reference.h"

#include "base/dense.h"
#include "base/random.h"
#include "base/ranking.h"
#include "kernel/distances.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_PROFILED = 300, ROWS_AT_ONCE = 2048 };

/* Saved distances rest on these choices, so they never change. An SVM's are few, to cost its training nothing. */
static size_t most_anchors(const Model *model) {
    return model_is_svm(model) ? 96 : 512;
}

static size_t most_distances(const Model *model) {
    return model_is_svm(model) ? 96 : MOST_PROFILED;
}

static bool has_points(const Model *model) {
    return model->terms->count > 1 && !model->terms->holds_weights && model->terms->kernel.kind != KERNEL_PRECOMPUTED;
}

/* A basis without radial functions has one anchor: the mean of the rows. */
bool reference_has_anchors(const Model *model) {
    return has_points(model) || (model->terms->holds_weights && model->terms->variance > 0);
}

typedef struct {
    Scaling scaling;
    size_t count;
    Row *rows;
    const Row *scaled;
} Anchors;

static Row mean_of_profile(Arena *arena, const Profile *profile) {
    RowWriter writer = row_writer(arena, profile->features.count);
    for (size_t slot = 0; !arena->failed && slot < profile->features.count; slot++)
        row_put(&writer, profile->features.indices[slot], profile->columns[slot].mean);
    Row mean = arena->failed ? (Row){0} : row_finish(&writer);
    mean.nature.members = profile->n_rows & MOST_COUNTED_MEMBERS;
    return mean;
}

static bool list_anchors(Run *run, Arena *arena, const Model *model, const Profile *profile, Anchors *anchors) {
    const Term *term = model->terms;
    size_t count = has_points(model) ? smaller_size(term->count, most_anchors(model)) : 1;
    *anchors = (Anchors){scaling_without_ramps(&term->scaling), count, arena_buffer(arena, count, sizeof(Row))};
    for (size_t a = 0; anchors->rows && a < count; a++)
        anchors->rows[a] = has_points(model) ? term->vectors[a * term->count / count] : mean_of_profile(arena, profile);
    return run_granted(run, arena) &&
           (anchors->scaled = scaling_apply(run, arena, &anchors->scaling, true, anchors->rows, count));
}

/* Of the two nearest anchors. */
typedef struct {
    double first, second;
    size_t members; /* of the first */
    bool is_anchor; /* the row itself */
} Nearest;

static Nearest find_nearest(const Row *row, const Anchors *anchors, const double *squares) {
    size_t best = 0;
    for (size_t a = 1; a < anchors->count; a++)
        best = squares[a] < squares[best] ? a : best;
    double second = INFINITY;
    for (size_t a = 0; a < anchors->count; a++)
        second = a != best && squares[a] < second ? squares[a] : second;
    return (Nearest){sqrt(squares[best]), sqrt(second), anchors->rows[best].nature.members,
                     anchors->count > 1 && row_squared_distance(row, &anchors->scaled[best]) == 0};
}

static bool measure_nearest(Run *run, const Anchors *anchors, const Row *rows, size_t count, Nearest *nearest) {
    Arena arena = {0};
    double *squares = arena_buffer(&arena, count, anchors->count * sizeof *squares);
    const Row *scaled =
        run_granted(run, &arena) ? scaling_apply(run, &arena, &anchors->scaling, true, rows, count) : NULL;
    bool ok = scaled && squared_distances(run, scaled, count, anchors->scaled, anchors->count, squares);
    for (size_t r = 0; ok && r < count; r++)
        nearest[r] = find_nearest(&scaled[r], anchors, squares + r * anchors->count);
    arena_free(&arena);
    return ok;
}

bool reference_distances(Run *run, const Model *model, const Row *rows, size_t count, double *distances) {
    Arena arena = {0};
    Anchors anchors;
    Nearest *nearest = arena_buffer(&arena, smaller_size(count, ROWS_AT_ONCE), sizeof *nearest);
    bool ok = list_anchors(run, &arena, model, &model->profile, &anchors);
    for (size_t first = 0; ok && first < count; first += ROWS_AT_ONCE) {
        size_t n_rows = smaller_size(count - first, ROWS_AT_ONCE);
        ok = measure_nearest(run, &anchors, rows + first, n_rows, nearest);
        for (size_t r = 0; ok && r < n_rows; r++)
            distances[first + r] = nearest[r].first;
    }
    arena_free(&arena);
    return ok;
}

/* The share of `n_rows` training rows that are members of an anchor. auto knows which means are its sources'. */
static double share_of_members(const Model *model, const Anchors *anchors, size_t n_rows) {
    double in_anchors = 0, in_all = 0, carried = 0;
    for (size_t a = 0; a < anchors->count; a++)
        in_anchors += anchors->rows[a].nature.members;
    for (size_t v = 0; v < model->terms->count; v++)
        in_all += model->terms->vectors[v].nature.members;
    for (size_t s = 0; !model_is_svm(model) && s < model->provenance.n_sources; s++)
        carried += (double)model->provenance.sources[s].held;
    double own = has_points(model) ? fmax(0, 1 - carried / (double)model_vectors(model)) : 1;
    return own * in_anchors / fmax((double)n_rows, own * in_all);
}

/* A row's distance from a mean of m rows would be sqrt((m + 1) / (m - 1)) times as long, if it were not one of them. */
static double distance_without_row(const Model *model, const Nearest *nearest) {
    double members = (double)nearest->members;
    if (model_is_svm(model) || members < 2 || nearest->is_anchor)
        return isinf(nearest->second) ? nearest->first : nearest->second;
    return fmin(nearest->second, nearest->first * sqrt((members + 1) / (members - 1)));
}

/* A later row is no anchor, and has no part in one. So a training row passes over its own. The members of means are
 * taken to be the rows that lie most plainly nearer to one anchor than to the next. */
static bool measure_own_distances(Run *run, const Model *model, const Row *rows, size_t n_rows,
                                  const Profile *profile) {
    Arena arena = {0};
    Anchors anchors;
    size_t count = profile->n_distances;
    Nearest nearest[MOST_PROFILED];
    Ranked order[MOST_PROFILED];
    bool ok =
        list_anchors(run, &arena, model, profile, &anchors) && measure_nearest(run, &anchors, rows, count, nearest);
    for (size_t r = 0; ok && r < count; r++)
        order[r] = (Ranked){nearest[r].second / (nearest[r].first + 1e-300), r};
    ranking_sort(order, ok ? count : 0);
    double n_members = ok ? share_of_members(model, &anchors, n_rows) * (double)count : 0;
    for (size_t i = 0; ok && i < count; i++) {
        const Nearest *two = &nearest[order[i].index];
        profile->distances[i] =
            two->is_anchor || (double)i + 0.5 < n_members ? distance_without_row(model, two) : two->first;
    }
    arena_free(&arena);
    return ok;
}

/* Each run of `least` numbers, or more at the start, becomes its mean. */
static void average_runs(double *numbers, size_t count, size_t least) {
    for (size_t end = count, first; end > 0; end = first) {
        first = end < 2 * least ? 0 : end - least;
        double mean = dense_sum(numbers + first, end - first) / (double)(end - first);
        for (size_t i = first; i < end; i++)
            numbers[i] = mean;
    }
}

static int compare_doubles(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

bool reference_measure(Run *run, Arena *arena, const Model *model, const Row *rows, size_t count, Profile *profile) {
    Random random = random_stream(0, STREAM_PROFILE, 0);
    size_t n_sampled = smaller_size(count, MOST_PROFILED), n_distances = smaller_size(n_sampled, most_distances(model));
    Row sample[MOST_PROFILED], fewer[MOST_PROFILED];
    for (size_t i = 0; i < n_sampled; i++)
        sample[i] = rows[random_stratified(&random, i, n_sampled, count)];
    for (size_t i = 0; i < n_distances; i++)
        fewer[i] = sample[random_stratified(&random, i, n_distances, n_sampled)];
    if (!profile_columns(arena, sample, n_sampled, model->provenance.blend, profile))
        return run_out_of_memory(run);
    if (!reference_has_anchors(model) || 2 * model->provenance.blend > n_distances)
        return true;
    profile->n_distances = n_distances;
    profile->distances = arena_buffer(arena, n_distances, sizeof(double));
    if (!run_granted(run, arena) || !measure_own_distances(run, model, fewer, count, profile))
        return false;
    qsort(profile->distances, n_distances, sizeof(double), compare_doubles);
    average_runs(profile->distances, n_distances, larger_size(1, model->provenance.blend));
    return true;
}

/* Equal distances stand at the middle of their ranks. Past the greatest, the rest of the rows fade out. */
double reference_percentile(const Profile *profile, double distance) {
    const double *distances = profile->distances;
    size_t count = profile->n_distances;
    double below = 0, share_below = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && distances[end] == distances[first])
            end++;
        double share = ((double)(first + end) / 2 + 0.5) / ((double)count + 1);
        if (distance <= distances[first])
            return distance > below
                       ? 100 * (share_below + (share - share_below) * (distance - below) / (distances[first] - below))
                       : 0;
        below = distances[first];
        share_below = share;
    }
    double reach = (below - distances[count / 2]) / 2 + 1e-3 * below;
    return 100 - 100 * (1 - share_below) * reach / (reach + distance - below);
}

const Model *model_of_reference(Run *run, Arena *arena, const Dataset *rows) {
    Term *term = arena_array(arena, 1, sizeof *term);
    Model *model = arena_copy(arena,
                              &(Model){.type = SVM_EPSILON_SVR,
                                       .n_classes = 2,
                                       .schema = rows->schema,
                                       .n_terms = 1,
                                       .terms = term,
                                       .provenance = {"reference", NAN}},
                              1, sizeof *model);
    if (!run_granted(run, arena))
        return NULL;
    *term = (Term){{KERNEL_RBF}, .count = rows->count, .vectors = rows->rows};
    return scaling_fit(run, arena, SCALING_STANDARD, rows->schema, rows->rows, rows->count, &term->scaling) &&
                   reference_measure(run, arena, model, rows->rows, rows->count, &model->profile)
               ? model
               : NULL;
}
