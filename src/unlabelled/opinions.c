/* A model's opinion of a row is the softmax of each class's least margin. A source gives it twice: on the row as it
 * is, and on the row moved so that the sample's mean lies on the source's. */
#include "unlabelled/beliefs.h"

#include "base/dense.h"
#include "base/ranking.h"

#include <math.h>

static const double SHARPNESS = 3, MOVED_PART = 0.3;

/* Moving fills in a sparse row, so only the features that differ most are moved. */
enum { MOST_MOVED = 4096 };

typedef struct {
    Source source;
    size_t *class_of; /* per class of the source, the pool's */
    double weight;
    Beliefs *beliefs;
} Opinion;

static void add_row(void *context, const RowDecisions *row) {
    const Opinion *opinion = context;
    size_t n_classes = opinion->source.n_classes;
    for (size_t c = 0; c < n_classes; c++)
        row->room[c] = least_margin(row->values, n_classes, c);
    dense_softmax(row->room, n_classes, SHARPNESS);
    for (size_t c = 0; c < n_classes; c++)
        beliefs_of(opinion->beliefs, row->number)[opinion->class_of[c]] += opinion->weight * row->room[c];
}

static bool add_opinion(Run *run, Opinion opinion, const Row *rows) {
    return source_decide(run, &opinion.source,
                         (Visit){rows, opinion.beliefs->n_rows, add_row, &opinion, opinion.source.n_classes});
}

static void add_mean(const Features *features, const Row *rows, size_t count, double factor, double *sums) {
    for (const Row *row = rows; row < rows + count; row++)
        for (size_t entry = 0; entry < row->count; entry++)
            if (row_value(row, entry) != 0)
                sums[features_slot(features, row_index(row, entry))] += factor * row_value(row, entry) / (double)count;
}

/* The mean of the source's class means, less the rows' mean. */
static bool find_move(Arena *arena, const Source *source, const Row *rows, size_t count, Row *move) {
    const SourcePoints *points = &source->points;
    Row *both = arena_buffer(arena, count + points->count, sizeof *both);
    for (size_t r = 0; both && r < count + points->count; r++)
        both[r] = r < count ? rows[r] : points->rows[r - count];
    Features features;
    if (!both || !features_of_rows(&features, arena, both, count + points->count))
        return false;
    double *gaps = arena_array(arena, features.count, sizeof *gaps);
    Ranked *sizes = arena_buffer(arena, features.count, sizeof *sizes);
    RowWriter writer = row_writer(arena, features.count);
    if (arena->failed)
        return false;
    double filled = 0;
    for (size_t c = 0; c < source->n_classes; c++)
        filled += points->starts[c + 1] > points->starts[c];
    add_mean(&features, rows, count, -1, gaps);
    for (size_t c = 0; c < source->n_classes; c++)
        add_mean(&features, points->rows + points->starts[c], points->starts[c + 1] - points->starts[c], 1 / filled,
                 gaps);
    for (size_t slot = 0; slot < features.count; slot++)
        sizes[slot] = (Ranked){fabs(gaps[slot]), slot};
    ranking_sort(sizes, features.count);
    for (size_t place = MOST_MOVED; place < features.count; place++)
        gaps[sizes[place].index] = 0;
    for (size_t slot = 0; slot < features.count; slot++)
        row_put(&writer, features.indices[slot], gaps[slot]);
    *move = row_finish(&writer);
    return true;
}

static const Row *moved_rows(Arena *arena, const Source *source, const Row *rows, size_t count) {
    Row move, *moved = arena_buffer(arena, count, sizeof *moved);
    if (!find_move(arena, source, rows, count, &move))
        return NULL;
    RowWriter writer = row_writer(arena, rows_entries(rows, count) + count * move.count);
    for (size_t r = 0; r < count && !arena->failed; r++) {
        for (RowPair pair = {&rows[r], &move}; row_pair_next(&pair);)
            row_put(&writer, pair.index, pair.in_a + pair.in_b);
        moved[r] = row_finish(&writer);
    }
    return arena->failed ? NULL : moved;
}

/* Means are matched where the kernel sees them, which for a scaling such as log is not in the data's units. */
static bool add_moved_opinion(Run *run, Arena *arena, Opinion opinion, const Row *rows) {
    size_t count = opinion.beliefs->n_rows;
    const Suggestion *suggested = &opinion.source.suggested;
    if (suggested->is_whole &&
        (rows = scaling_apply(run, arena, suggested->scaling, kernel_is_radial(suggested->kernel.kind), rows, count)))
        source_take_scaled_rows(run, arena, &opinion.source);
    const Row *moved = rows && run_ok(run) ? moved_rows(arena, &opinion.source, rows, count) : NULL;
    return run_granted(run, arena) && moved && add_opinion(run, opinion, moved);
}

static bool add_model(Run *run, const RowPool *pool, const PoolSample *sample, Opinion opinion) {
    Arena arena = {0};
    const Source *source = &opinion.source;
    opinion.class_of = arena_buffer(&arena, source->n_classes, sizeof *opinion.class_of);
    for (size_t c = 0; opinion.class_of && c < source->n_classes; c++)
        opinion.class_of[c] = class_with_label(pool->classes.labels, pool->classes.count,
                                               source_label(source, pool->request.settings, c));
    Opinion moved = opinion;
    moved.weight *= !source->has_data_labels && source->points.count > 0 ? MOVED_PART : 0;
    opinion.weight -= moved.weight;
    bool ok = run_granted(run, &arena) && add_opinion(run, opinion, sample->rows) &&
              (moved.weight == 0 || add_moved_opinion(run, &arena, moved, sample->rows));
    arena_free(&arena);
    return ok;
}

bool beliefs_of_models(Run *run, Arena *arena, const RowPool *pool, const PoolSample *sample, Beliefs *beliefs) {
    const Request *request = &pool->request;
    *beliefs = beliefs_new(arena, sample->count, pool->classes.count);
    double usable = 0, labels = pool->teacher ? (double)pool->labelled.count : 0;
    for (size_t s = 0; s < request->n_sources; s++)
        usable += request->sources[s].flaw == SOURCE_USED;
    /* With a label per class, the teacher counts as much as all the sources. */
    double teacher_part = usable > 0 ? labels / (labels + (double)pool->classes.count) : 1;
    bool ok = run_granted(run, arena);
    if (ok && pool->teacher) {
        Opinion teacher = {source_of_model(arena, pool->teacher, ""), NULL, teacher_part, beliefs};
        teacher.source.has_data_labels = true;
        ok = run_granted(run, arena) && add_model(run, pool, sample, teacher);
    }
    for (const Source *source = request->sources; ok && source < request->sources + request->n_sources; source++)
        if (source->flaw == SOURCE_USED)
            ok = add_model(run, pool, sample, (Opinion){*source, NULL, (1 - teacher_part) / usable, beliefs});
    return ok;
}
