#include "blend/members.h"

#include "base/random.h"

/* A class brings this many of its rows for each vector, or the second number if that is more. */
enum { ROWS_PER_VECTOR = 2, LEAST_ROWS = 600 };

void owners_open(Arena *arena, const Blending *blending, Owners *owners) {
    size_t n_sources = blending->plan->provenance.n_sources, total = 0, count = 0;
    for (size_t s = 0; s < n_sources; s++)
        total += blending->sources[s].count;
    Row *rows = arena_buffer(arena, total, sizeof *rows);
    *owners = (Owners){row_set_new(arena, total), rows, arena_buffer(arena, total, sizeof(size_t))};
    for (size_t s = 0; !arena->failed && s < n_sources; s++) {
        for (size_t v = 0; v < blending->sources[s].count; v++) {
            rows[count] = blending->sources[s].rows[v];
            owners->sources[count] = s;
            count += row_set_add(&owners->set, &rows[count], 0);
        }
    }
}

size_t owner_of(const Owners *owners, const Row *vector) {
    const Row *found = owners->set.size > 1 ? row_set_find(&owners->set, vector, 0) : NULL;
    return found ? owners->sources[found - owners->rows] : OWN_ROW;
}

Members members_new(Arena *arena, size_t n_classes, size_t most) {
    return (Members){class_rows_new(arena, n_classes, most), arena_buffer(arena, most, sizeof(size_t)),
                     arena_array(arena, most, sizeof(bool)),
                     arena_array(arena, most, row_width(n_classes) * sizeof(bool))};
}

typedef struct {
    Members *members;
    RowSet seen;
    size_t count;
} Gatherer;

/* Returns its number, whether or not it is new. */
static size_t add_member(Gatherer *gatherer, const Row *row, size_t c, size_t source) {
    Row *rows = gatherer->members->all.rows;
    rows[gatherer->count] = *row;
    if (!row_set_add(&gatherer->seen, &rows[gatherer->count], c))
        return (size_t)(row_set_find(&gatherer->seen, row, c) - rows);
    gatherer->members->sources[gatherer->count] = source;
    return gatherer->count++;
}

static size_t add_vectors(Gatherer *gatherer, const Owners *owners, const Model *replaced, size_t c) {
    size_t before = gatherer->count, width = row_width(replaced->n_classes);
    for (const Term *term = replaced->terms; term < replaced->terms + replaced->n_terms; term++) {
        for (size_t v = term->starts[c]; v < term->starts[c + 1]; v++) {
            const Row *vector = &term->vectors[v];
            if (vector->nature.is_weights)
                continue;
            size_t member = add_member(gatherer, vector, c, owner_of(owners, vector));
            gatherer->members->is_vector[member] = true;
            for (size_t column = 0; column < width; column++)
                gatherer->members->is_used[member * width + column] |= term->coefficients[v * width + column] != 0;
        }
    }
    return gatherer->count - before;
}

/* A row that both the data and a source have is the data's. */
static void add_rows(Gatherer *gatherer, const Plan *plan, size_t c, size_t most, Random *random) {
    size_t size = c < plan->classes.count ? class_size(&plan->classes, c) : 0, count = smaller_size(size, most);
    for (size_t i = 0; i < count; i++) {
        size_t row = plan->classes.starts[c] + random_stratified(random, i, count, size);
        size_t member = add_member(gatherer, &plan->rows[row], c, plan->source_of[row]);
        if (plan->source_of[row] == OWN_ROW)
            gatherer->members->sources[member] = OWN_ROW;
    }
}

bool members_gather(Run *run, Arena *arena, const Plan *plan, const Owners *owners, const Model *replaced,
                    Members *members) {
    size_t n_classes = replaced->n_classes, n_vectors = model_vectors(replaced);
    size_t most = n_vectors + smaller_size(plan->count, ROWS_PER_VECTOR * n_vectors + n_classes * LEAST_ROWS);
    *members = members_new(arena, n_classes, most);
    Gatherer gatherer = {members, row_set_new(arena, most)};
    Random random = random_stream(0, STREAM_SAMPLE, 0);
    for (size_t c = 0; run_granted(run, arena) && c < n_classes; c++) {
        size_t added = add_vectors(&gatherer, owners, replaced, c);
        add_rows(&gatherer, plan, c, larger_size(LEAST_ROWS, ROWS_PER_VECTOR * added), &random);
        members->all.classes.starts[c + 1] = gatherer.count;
    }
    return run_ok(run);
}
