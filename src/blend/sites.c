#include "blend/sites.h"

#include "base/random.h"

#include <math.h>

/* A class has this many members as sites, or so many for each of its places if that is more. */
enum { USUAL_SITES = 600, SITES_PER_PLACE = 2 };
/* Where the data has few rows, made ones fill up the first number for each class, within the second in all, so that the
 * fit holds between the rows. Each takes its features from two rows at random. */
enum { LEAST_OWN_SITES = 300, MOST_MADE_SITES = 3000 };
enum { MOST_TYPICAL = 240, LEAST_TYPICAL_PER_CLASS = 12 };

static Row cross_over(Arena *arena, const Row *a, const Row *b, Random *random) {
    RowWriter writer = row_writer(arena, (size_t)a->count + b->count);
    for (RowPair pair = {a, b}; !arena->failed && row_pair_next(&pair);)
        row_put(&writer, pair.index, random_next(random) % 2 ? pair.in_a : pair.in_b);
    return arena->failed ? *a : row_finish(&writer);
}

/* A class's members: the data's own from the front of `picks`, and the others after them. Returns the first number. */
static size_t pick_by_owner(const Members *members, size_t c, size_t *picks) {
    size_t first = members->all.classes.starts[c], end = members->all.classes.starts[c + 1], n_own = 0;
    for (size_t m = first; m < end; m++)
        if (members->sources[m] == OWN_ROW)
            picks[n_own++] = m;
    for (size_t m = first, count = n_own; m < end; m++)
        if (members->sources[m] != OWN_ROW)
            picks[count++] = m;
    return n_own;
}

static size_t draw(const Members *members, const size_t *picks, size_t count, size_t most, Random *random, Row *rows) {
    most = smaller_size(most, count);
    for (size_t i = 0; i < most; i++)
        rows[i] = members->all.rows[picks[random_stratified(random, i, most, count)]];
    return most;
}

bool sites_draw(Run *run, Arena *arena, const Members *members, const ClassRows *places, Sites *sites) {
    size_t n_classes = places->classes.count, total = class_rows_count(&members->all), count = 0;
    size_t least_own = smaller_size(LEAST_OWN_SITES, MOST_MADE_SITES / n_classes),
           most = class_rows_count(places) + total + n_classes * least_own;
    size_t *picks = arena_buffer(arena, total, sizeof *picks);
    *sites = (Sites){class_rows_new(arena, n_classes, most), arena_buffer(arena, most, sizeof(double))};
    Random random = random_stream(0, STREAM_SAMPLE, 1);
    for (size_t c = 0; run_granted(run, arena) && c < n_classes; c++) {
        Row *rows = sites->all.rows;
        size_t size = class_size(&members->all.classes, c), n_own = pick_by_owner(members, c, picks), first = count;
        size_t wanted = larger_size(USUAL_SITES, SITES_PER_PLACE * class_size(&places->classes, c));
        for (size_t p = places->classes.starts[c]; p < places->classes.starts[c + 1]; p++)
            rows[count++] = places->rows[p];
        count += draw(members, picks + n_own, size - n_own, wanted, &random, rows + count);
        size_t first_own = count, n_ends = n_own ? n_own : size;
        count += draw(members, picks, n_own, wanted, &random, rows + count);
        for (size_t i = n_ends; n_ends > 0 && i < least_own; i++) {
            size_t other = i % 2 ? picks[random_next(&random) % n_ends] : random_next(&random) % total;
            rows[count++] = cross_over(arena, &members->all.rows[picks[random_next(&random) % n_ends]],
                                       &members->all.rows[other], &random);
        }
        /* The data's rows together weigh at least as much as the rest. */
        double weight = fmax(1, (double)(first_own - first) / (double)larger_size(1, count - first_own));
        for (size_t site = first; site < count; site++)
            sites->weights[site] = site < first_own ? 1 : weight;
        sites->all.classes.starts[c + 1] = count;
    }
    return run_granted(run, arena);
}

bool sites_draw_typical(Run *run, Arena *arena, const Members *members, ClassRows *typical) {
    size_t n_classes = members->all.classes.count, count = 0;
    size_t each = larger_size(LEAST_TYPICAL_PER_CLASS, MOST_TYPICAL / n_classes);
    size_t *picks = arena_buffer(arena, class_rows_count(&members->all), sizeof *picks);
    *typical = class_rows_new(arena, n_classes, 2 * each * n_classes);
    Random random = random_stream(0, STREAM_SAMPLE, 2);
    for (size_t c = 0; run_granted(run, arena) && c < n_classes; c++) {
        size_t size = class_size(&members->all.classes, c), n_own = pick_by_owner(members, c, picks);
        size_t drawn = draw(members, picks, n_own, each, &random, typical->rows + count);
        count += drawn + draw(members, picks + n_own, size - n_own, n_own ? divide_up(drawn, 3) : each, &random,
                              typical->rows + count + drawn);
        typical->classes.starts[c + 1] = count;
    }
    return run_granted(run, arena);
}
