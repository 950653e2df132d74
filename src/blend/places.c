#include "blend/places.h"

#include "blend/groups.h"
#include "kernel/distances.h"

/* Bounds the least squares of a pair. */
enum { MOST_PER_CLASS = 1000 };
/* A class with too few rows for a mean of its own borrows this many for each vector. */
enum { BORROWED = 4 };
enum { VECTORS_AT_ONCE = 256 };

static bool open_rows(Run *run, Arena *arena, size_t n_classes, size_t most, ClassRows *rows) {
    *rows = (ClassRows){{n_classes, NULL, arena_array(arena, n_classes + 1, sizeof(size_t))},
                        arena_buffer(arena, most, sizeof(Row))};
    return run_granted(run, arena);
}

static bool scale_rows(Run *run, Arena *arena, const Placing *placing, ClassRows *rows) {
    return (rows->scaled = scaling_apply(run, arena, placing->scaling, true, rows->rows, class_rows_count(rows)));
}

static bool gather_points(Run *run, Arena *arena, const Placing *placing, ClassRows *points) {
    const Plan *plan = placing->plan;
    const Model *model = placing->replaced;
    size_t most = plan->count + model_vectors(model), count = 0;
    RowSet seen = row_set_new(arena, most);
    Features common; /* blending has taken the rare ones out of the plan */
    const Row **vectors = arena_buffer(arena, model->n_terms, sizeof(const Row *));
    features_of_rows(&common, arena, plan->rows, plan->count);
    for (size_t t = 0; !arena->failed && t < model->n_terms; t++)
        vectors[t] = placing->least < 2
                         ? model->terms[t].vectors
                         : features_restrict(&common, arena, model->terms[t].vectors, model->terms[t].count);
    if (!open_rows(run, arena, model->n_classes, most, points))
        return false;
    for (size_t c = 0; c < model->n_classes; c++) {
        for (size_t i = 0; c < plan->classes.count && i < class_size(&plan->classes, c); i++) {
            const Row *row = &plan->rows[plan->classes.starts[c] + i];
            if (row_set_add(&seen, row, c))
                points->rows[count++] = *row;
        }
        for (size_t t = 0; t < model->n_terms; t++) {
            const Term *term = &model->terms[t];
            for (size_t v = term->starts[c]; v < term->starts[c + 1]; v++)
                if (!term->vectors[v].nature.is_weights && row_set_add(&seen, &vectors[t][v], c))
                    points->rows[count++] = vectors[t][v];
        }
        points->classes.starts[c + 1] = count;
    }
    return scale_rows(run, arena, placing, points);
}

/* Appends the means of groups of the picked rows, or those rows themselves if a group is of one. */
static bool append_means(Run *run, Arena *arena, const ClassRows *from, const size_t *picks, size_t count, size_t size,
                         const RowSet *forbidden, Row *means, size_t *n_means) {
    Grouping grouping = {rows_pick(arena, from->rows, picks, count), rows_pick(arena, from->scaled, picks, count),
                         count, size, forbidden};
    Means found = {count, (Row *)grouping.rows};
    if (!run_granted(run, arena) || (size > 1 && !group_means(run, arena, &grouping, &found)))
        return false;
    for (size_t g = 0; g < found.count; g++)
        means[(*n_means)++] = found.rows[g];
    return true;
}

enum { LABELLED, GUESSED, READY, N_KINDS };

static size_t pick_kind(const ClassRows *points, size_t c, int kind, size_t least, size_t *picks) {
    size_t count = 0;
    for (size_t r = points->classes.starts[c]; r < points->classes.starts[c + 1]; r++) {
        RowNature nature = points->rows[r].nature;
        if (kind == (nature.members >= least ? READY : nature.is_guess ? GUESSED : LABELLED))
            picks[count++] = r;
    }
    return count;
}

/* Guesses keep apart from labelled rows. The rows of classes that are too small for a mean form the last ones
 * together, after those of the classes. */
static bool form_means(Run *run, Arena *arena, const Placing *placing, const ClassRows *points, const RowSet *forbidden,
                       ClassRows *means) {

    size_t n_classes = points->classes.count, total = class_rows_count(points), count = 0, n_left = 0;
    size_t *picks = arena_buffer(arena, 2 * total, sizeof *picks), *left = picks + total;
    bool ok = open_rows(run, arena, n_classes + 1, total, means);
    for (size_t c = 0; ok && c < n_classes; c++) {
        const size_t *starts = points->classes.starts;
        for (int kind = 0; ok && kind < N_KINDS; kind++) {
            size_t n_picked = pick_kind(points, c, kind, placing->least, picks);
            ok = append_means(run, arena, points, picks, n_picked, kind == READY ? 1 : placing->least, forbidden,
                              means->rows, &count);
        }
        for (size_t r = starts[c]; count == means->classes.starts[c] && r < starts[c + 1]; r++)
            left[n_left++] = r;
        means->classes.starts[c + 1] = count;
    }
    if (!ok || !append_means(run, arena, points, left, n_left, placing->least, forbidden, means->rows, &count))
        return false;
    means->classes.starts[n_classes + 1] = count;
    return scale_rows(run, arena, placing, means);
}

static bool mark_nearest(Run *run, const Scaling *scaling, const Row *vectors, size_t n_vectors, const Row *means,
                         size_t n_means, size_t each, bool *is_near) {
    for (size_t first = 0; first < n_vectors && n_means > 0 && run_continues(run); first += VECTORS_AT_ONCE) {
        Arena arena = {0};
        size_t count = smaller_size(VECTORS_AT_ONCE, n_vectors - first);
        double *squares = arena_buffer(&arena, count, n_means * sizeof *squares);
        const Row *scaled = scaling_apply(run, &arena, scaling, true, vectors + first, count);
        bool ok = scaled && run_granted(run, &arena) && squared_distances(run, scaled, count, means, n_means, squares);
        for (size_t i = 0; ok && i < count * each; i++) {
            double *line = squares + i / each * n_means;
            size_t nearest = 0;
            for (size_t g = 1; g < n_means; g++)
                nearest = line[g] < line[nearest] ? g : nearest;
            is_near[nearest] = true;
            line[nearest] = INFINITY;
        }
        arena_free(&arena);
    }
    return run_ok(run);
}

/* Lists the means that are nearest to the class's vectors. */
static size_t pick_near(Run *run, Arena *arena, const Placing *placing, const ClassRows *means, size_t c,
                        size_t *picks) {
    const Model *model = placing->replaced;
    bool borrows = class_size(&means->classes, c) == 0;
    size_t first = borrows ? 0 : means->classes.starts[c], n_picked = 0;
    size_t count = borrows ? class_rows_count(means) : class_size(&means->classes, c);
    bool *is_near = arena_array(arena, count, sizeof *is_near);
    for (const Term *term = model->terms; run_granted(run, arena) && term < model->terms + model->n_terms; term++)
        mark_nearest(run, placing->scaling, term->vectors + term->starts[c], term->starts[c + 1] - term->starts[c],
                     means->scaled + first, count, borrows ? BORROWED : 1, is_near);
    for (size_t g = 0; run_ok(run) && g < count; g++)
        if (is_near[g])
            picks[n_picked++] = first + g;
    return n_picked;
}

/* Where a class has more than its share, its first ones pair up, or all form larger groups. */
static bool append_share(Run *run, Arena *arena, const ClassRows *means, const size_t *picks, size_t count,
                         size_t share, const RowSet *forbidden, Row *places, size_t *n_places) {
    size_t size = divide_up(count, share), n_grouped = size == 2 ? 2 * (count - share) : count;
    return append_means(run, arena, means, picks, n_grouped, size, forbidden, places, n_places) &&
           append_means(run, arena, means, picks + n_grouped, count - n_grouped, 1, forbidden, places, n_places);
}

bool places_choose(Run *run, Arena *arena, const Placing *placing, ClassRows *points, ClassRows *places) {
    size_t n_classes = placing->replaced->n_classes, total = 0, count = 0;
    ClassRows means;
    if (!gather_points(run, arena, placing, points))
        return false;
    RowSet forbidden = row_set_new(arena, class_rows_count(points));
    for (const Row *row = points->rows; !arena->failed && row < points->rows + class_rows_count(points); row++)
        if (row_is_raw(row))
            row_set_add(&forbidden, row, 0);
    size_t *counts = arena_buffer(arena, n_classes, sizeof *counts);
    size_t *picks = arena_buffer(arena, model_vectors(placing->replaced), BORROWED * sizeof *picks);
    if (!form_means(run, arena, placing, points, &forbidden, &means))
        return false;
    for (size_t c = 0; c < n_classes; c++)
        total += counts[c] = pick_near(run, arena, placing, &means, c, picks + total);
    bool ok = run_ok(run) && open_rows(run, arena, n_classes, total, places);
    for (size_t c = 0; ok && c < n_classes; picks += counts[c++]) {
        size_t share = total > placing->most ? counts[c] * placing->most / total : counts[c];
        ok = append_share(run, arena, &means, picks, counts[c], larger_size(1, smaller_size(share, MOST_PER_CLASS)),
                          &forbidden, places->rows, &count);
        places->classes.starts[c + 1] = count;
    }
    return ok && scale_rows(run, arena, placing, places);
}
