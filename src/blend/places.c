#include "blend/places.h"

#include "base/ranking.h"
#include "blend/means.h"

/* Bounds the time and memory of a pair's least squares. */
enum { MOST_PER_PAIR = 1500 };

/* Rows that may share a mean. Whoever knows all but one row of a mean can work that one out, so a source's rows never
 * mix with the data's or with another's. Guesses keep apart too, and so do the rows of one group. */
typedef struct {
    Arena arena;
    size_t count, *picks; /* among the members */
    bool is_ready;        /* each is a large enough mean already */
    Groups groups;
    Row *means;
} Batch;

typedef struct {
    Run *run;
    const Placing *placing;
    const RowSet *forbidden; /* or NULL */
    size_t n_batches, n_means;
    Batch *batches;
    Row *means;
    size_t *mean_of; /* per member, or NO_GROUP */
} Placer;

/* ---- Means ---- */

static bool is_ready(const Placing *placing, size_t member) {
    return placing->least < 2 || placing->members->all.rows[member].nature.members >= placing->least;
}

/* Per member: how many earlier ones of its class are rows of its group. NULL if memory fails. */
static const size_t *count_earlier_in_group(Arena *arena, const Placing *placing) {
    const Plan *plan = placing->plan;
    const ClassRows *members = &placing->members->all;
    size_t *earlier = arena_array(arena, class_rows_count(members), sizeof *earlier);
    if (!plan_has_groups(plan))
        return earlier;
    RowSet own = row_set_new(arena, plan->count);
    size_t n_groups = plan->keys[KEY_GROUP].count, *seen = arena_buffer(arena, n_groups, sizeof *seen);
    for (size_t row = 0; !arena->failed && row < plan->count; row++)
        if (plan->source_of[row] == OWN_ROW)
            row_set_add(&own, &plan->rows[row], 0);
    for (size_t c = 0; !arena->failed && c < members->classes.count; c++) {
        memset(seen, 0, n_groups * sizeof *seen);
        for (size_t m = members->classes.starts[c]; m < members->classes.starts[c + 1]; m++) {
            const Row *row = row_set_find(&own, &members->rows[m], 0);
            earlier[m] = row ? seen[plan_group(plan, (size_t)(row - plan->rows))]++ : 0;
        }
    }
    return arena->failed ? NULL : earlier;
}

/* By kind, and then by class. */
static Ranked *rank_by_batch(Arena *arena, const Placing *placing) {
    const Members *members = placing->members;
    const Classes *classes = &members->all.classes;
    size_t count = class_rows_count(&members->all);
    Ranked *order = arena_buffer(arena, count, sizeof *order);
    const size_t *earlier = count_earlier_in_group(arena, placing);
    for (size_t m = 0; !arena->failed && m < count; m++) {
        RowNature nature = members->all.rows[m].nature;
        size_t kind = is_ready(placing, m) ? 0 : 1 + 2 * (members->sources[m] + 1) + nature.is_guess;
        order[m] = (Ranked){
            (double)((kind * count + (kind ? earlier[m] : 0)) * classes->count + class_of_row(classes->starts, m)), m};
    }
    if (!arena->failed)
        ranking_sort(order, count);
    return order;
}

static bool list_batches(Arena *arena, Placer *placer) {
    const Placing *placing = placer->placing;
    size_t count = class_rows_count(&placing->members->all), room = 0;
    const Ranked *order = rank_by_batch(arena, placing);
    size_t *picks = arena_buffer(arena, count, sizeof *picks);
    for (size_t i = 0; !arena->failed && i < count; i++) {
        picks[i] = order[i].index;
        if (i == 0 || order[i].key != order[i - 1].key) {
            placer->batches = arena_grow(arena, placer->batches, &room, placer->n_batches + 1, sizeof(Batch));
            if (arena->failed)
                break;
            placer->batches[placer->n_batches++] = (Batch){.picks = picks + i, .is_ready = is_ready(placing, picks[i])};
        }
        placer->batches[placer->n_batches - 1].count++;
    }
    return run_granted(placer->run, arena);
}

static void group_batch(void *context, size_t number) {
    const Placer *placer = context;
    const Members *members = placer->placing->members;
    Batch *batch = &placer->batches[number];
    Run *run = placer->run;
    Arena scratch = {0};
    Row *rows = batch->means = rows_pick(&batch->arena, members->all.rows, batch->picks, batch->count);
    Grouping grouping = {NULL, batch->count, 0, placer->placing->least,
                         arena_pick(&scratch, members->is_vector, batch->picks, batch->count, sizeof(bool))};
    batch->groups.count = batch->count;
    if (run_granted(run, &batch->arena) && run_granted(run, &scratch) && !batch->is_ready &&
        (grouping.scaled = scaling_apply(run, &scratch, placer->placing->scaling, true, rows, batch->count)) &&
        groups_form(run, &batch->arena, &grouping, &batch->groups))
        batch->means = means_of_groups(run, &batch->arena, rows, &grouping, placer->forbidden, &batch->groups);
    arena_free(&scratch);
}

static bool form_means(Arena *arena, Placer *placer) {
    size_t count = class_rows_count(&placer->placing->members->all);
    placer->means = arena_buffer(arena, count, sizeof(Row));
    placer->mean_of = arena_buffer(arena, count, sizeof(size_t));
    bool ok = list_batches(arena, placer) && run_tasks(placer->run, placer->n_batches, group_batch, placer);
    for (size_t number = 0; number < placer->n_batches; number++) {
        Batch *batch = &placer->batches[number];
        for (size_t i = 0; ok && i < batch->count; i++) {
            size_t group = batch->is_ready ? i : batch->groups.of_row[i];
            placer->mean_of[batch->picks[i]] = group == NO_GROUP ? NO_GROUP : placer->n_means + group;
        }
        for (size_t group = 0; ok && group < batch->groups.count; group++)
            placer->means[placer->n_means++] = batch->means[group];
        arena_adopt(arena, &batch->arena);
    }
    return ok;
}

/* ---- The means of each class ---- */

/* A place stands in for a member, in all of that member's pairs. */
static void stand_in(const Members *places, size_t place, const Members *members, size_t member) {
    size_t width = row_width(places->all.classes.count);
    places->sources[place] = members->sources[member];
    for (size_t column = 0; column < width; column++)
        places->is_used[place * width + column] |= members->is_used[member * width + column];
}

/* The means that have a vector among their members. */
static bool list_places(const Placer *placer, Arena *arena, Members *places) {
    const Members *members = placer->placing->members;
    const Classes *classes = &members->all.classes;
    size_t count = 0, *place_of = arena_array(arena, placer->n_means, sizeof *place_of); /* per mean; from 1 */
    *places = members_new(arena, classes->count, placer->n_means);
    for (size_t c = 0; run_granted(placer->run, arena) && c < classes->count; c++) {
        for (size_t m = classes->starts[c]; m < classes->starts[c + 1]; m++) {
            size_t mean = placer->mean_of[m];
            if (!members->is_vector[m] || mean == NO_GROUP)
                continue;
            if (place_of[mean] == 0) {
                places->all.rows[count] = placer->means[mean];
                place_of[mean] = ++count;
            }
            stand_in(places, place_of[mean] - 1, members, m);
        }
        places->all.classes.starts[c + 1] = count;
    }
    return run_ok(placer->run);
}

/* ---- Fewer of them ---- */

/* Each class has a share by its number of means, and at least one while there are enough. */
static void share_out(const Classes *classes, size_t most, size_t *shares) {
    size_t n_filled = 0, total = 0;
    for (size_t c = 0; c < classes->count; c++)
        n_filled += class_size(classes, c) > 0;
    for (size_t c = 0; c < classes->count; c++)
        total += shares[c] = smaller_size(class_size(classes, c), MOST_PER_PAIR / (n_filled > 1 ? 2U : 1U));
    size_t each = most >= n_filled, left = total - each * n_filled, room = most - each * n_filled;
    for (size_t c = 0; total > most && c < classes->count; c++) {
        size_t claim = shares[c] - smaller_size(each, shares[c]), part = claim ? (claim * room + left / 2) / left : 0;
        shares[c] += part - claim;
        left -= claim;
        room -= part;
    }
}

typedef struct {
    const Placer *placer;
    const Members *all;
    const size_t *shares;
    Batch *batches; /* per class */
} Reducer;

static void reduce_class(void *context, size_t c) {
    const Reducer *reducer = context;
    const Placer *placer = reducer->placer;
    Batch *batch = &reducer->batches[c];
    Row *rows = reducer->all->all.rows + reducer->all->all.classes.starts[c];
    Grouping grouping = {NULL, class_size(&reducer->all->all.classes, c), reducer->shares[c]};
    *batch = (Batch){.count = grouping.n_groups ? grouping.count : 0,
                     .is_ready = grouping.n_groups == grouping.count,
                     .groups = {grouping.n_groups},
                     .means = rows};
    if (!batch->is_ready && batch->count > 0 &&
        (grouping.scaled =
             scaling_apply(placer->run, &batch->arena, placer->placing->scaling, true, rows, grouping.count)) &&
        groups_form(placer->run, &batch->arena, &grouping, &batch->groups))
        batch->means = means_of_groups(placer->run, &batch->arena, rows, &grouping, placer->forbidden, &batch->groups);
}

static bool reduce(const Placer *placer, Arena *arena, const Members *all, Members *places) {
    size_t n_classes = all->all.classes.count, *shares = arena_buffer(arena, n_classes, sizeof *shares), count = 0;
    Reducer reducer = {placer, all, shares, arena_array(arena, n_classes, sizeof(Batch))};
    *places = members_new(arena, n_classes, class_rows_count(&all->all));
    if (!run_granted(placer->run, arena))
        return false;
    share_out(&all->all.classes, placer->placing->most, shares);
    bool ok = run_tasks(placer->run, n_classes, reduce_class, &reducer);
    for (size_t c = 0; c < n_classes; c++) {
        Batch *batch = &reducer.batches[c];
        for (size_t i = 0; ok && i < batch->count; i++) {
            size_t group = batch->is_ready ? i : batch->groups.of_row[i];
            if (group != NO_GROUP)
                stand_in(places, count + group, all, all->all.classes.starts[c] + i);
        }
        for (size_t group = 0; ok && group < batch->groups.count; group++)
            places->all.rows[count++] = batch->means[group];
        places->all.classes.starts[c + 1] = count;
        arena_adopt(arena, &batch->arena);
    }
    return ok;
}

bool places_choose(Run *run, Arena *arena, const Placing *placing, Members *places) {
    const Plan *plan = placing->plan;
    const ClassRows *members = &placing->members->all;
    RowSet forbidden = row_set_new(arena, plan->count + class_rows_count(members));
    Placer placer = {run, placing, placing->least > 1 ? &forbidden : NULL};
    if (!run_granted(run, arena))
        return false;
    for (size_t row = 0; placer.forbidden && row < plan->count; row++)
        if (row_is_raw(&plan->rows[row]))
            row_set_add(&forbidden, &plan->rows[row], 0);
    for (size_t m = 0; placer.forbidden && m < class_rows_count(members); m++)
        if (row_is_raw(&members->rows[m]) && placing->members->sources[m] != OWN_ROW)
            row_set_add(&forbidden, &members->rows[m], 0);
    Members all;
    return form_means(arena, &placer) && list_places(&placer, arena, &all) && reduce(&placer, arena, &all, places);
}
