#include "data/holders.h"

#include <math.h>

typedef struct {
    bool is_category;
    size_t lead;           /* of the usual value, in Boyer and Moore's vote among the values other than 0 */
    double nonzero, equal; /* rows; the second have that value */
} Tally;

static void mark_categories(const Schema *schema, const Holders *holders, Tally *tallies) {
    for (size_t c = 0; schema && c < schema->count; c++) {
        const Field *field = &schema->fields[c];
        for (size_t i = 0; field->role == ROLE_CATEGORY && i < field->n_categories; i++) {
            int32_t slot = features_slot(&holders->features, (int32_t)(field->first + i) + 1);
            if (slot >= 0)
                tallies[slot].is_category = true;
        }
    }
}

static void vote(const Row *row, const Holders *holders, Tally *tallies) {
    for (size_t entry = 0; entry < row->count; entry++) {
        double value = row_value(row, entry);
        int32_t slot = value != 0 ? features_slot(&holders->features, row_index(row, entry)) : -1;
        if (slot < 0)
            continue;
        holders->usual[slot] = tallies[slot].lead == 0 ? value : holders->usual[slot];
        tallies[slot].lead += holders->usual[slot] == value ? 1 : SIZE_MAX;
    }
}

/* A missing cell gives every category its share, which says nothing of how many rows are in it. */
static double tally_row(const Row *row, const Holders *holders, Tally *tallies) {
    double members = fmax(1, row->nature.members);
    for (size_t entry = 0; entry < row->count; entry++) {
        double value = row_value(row, entry);
        int32_t slot = value != 0 ? features_slot(&holders->features, row_index(row, entry)) : -1;
        if (slot < 0)
            continue;
        Tally *tally = &tallies[slot];
        tally->nonzero += tally->is_category ? floor(members * value + 1e-9) : members;
        tally->equal += value == holders->usual[slot] ? members : 0;
    }
    return members;
}

bool holders_count(Arena *arena, const Schema *schema, const Row *rows, size_t count, Holders *holders) {
    size_t n_slots = holders->features.count;
    Tally *tallies = arena_array(arena, n_slots, sizeof *tallies);
    holders->usual = arena_array(arena, n_slots, sizeof(double));
    holders->counts = arena_buffer(arena, n_slots, sizeof(double));
    if (arena->failed)
        return false;
    mark_categories(schema, holders, tallies);
    double total = 0;
    for (size_t r = 0; r < count; r++)
        vote(&rows[r], holders, tallies);
    for (size_t r = 0; r < count; r++)
        total += tally_row(&rows[r], holders, tallies);
    for (size_t slot = 0; slot < n_slots; slot++) {
        const Tally *tally = &tallies[slot];
        bool is_mostly_zero = tally->is_category || tally->nonzero == 0 || 2 * tally->nonzero < total;
        bool has_usual = !is_mostly_zero && 2 * tally->equal > total;
        holders->usual[slot] = has_usual ? holders->usual[slot] : 0;
        holders->counts[slot] = is_mostly_zero ? tally->nonzero : has_usual ? total - tally->equal : (double)INFINITY;
    }
    return true;
}
