#include "solver/working_set.h"

#include <math.h>
#include <string.h>

bool working_set_open(WorkingSet *set, Arena *arena, size_t capacity, size_t variables) {
    *set = (WorkingSet){.capacity = capacity};
    set->positions = arena_buffer(arena, capacity, sizeof(size_t));
    set->by_age = arena_buffer(arena, capacity, sizeof(size_t));
    set->spare = arena_buffer(arena, capacity, sizeof(size_t));
    set->chosen = arena_array(arena, variables, 1);
    set->candidates = arena_buffer(arena, capacity, sizeof(Candidate));
    return !arena->failed;
}

/* The best `most` candidates so far, as a heap with the worst on top. Only a score above `bar` gets in. */
typedef struct {
    Candidate *heap;
    size_t count, most;
    double bar;
} Shortlist;

static void sift_down(Shortlist *list, size_t hole, Candidate candidate) {
    Candidate *heap = list->heap;
    for (size_t child; (child = 2 * hole + 1) < list->count; hole = child) {
        child += child + 1 < list->count && heap[child + 1].score < heap[child].score;
        if (heap[child].score >= candidate.score)
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = candidate;
}

static void admit(Shortlist *list, Candidate candidate) {
    if (list->count == list->most) {
        sift_down(list, 0, candidate);
    } else {
        list->heap[list->count++] = candidate;
        if (list->count < list->most)
            return;
        for (size_t node = list->count / 2; node-- > 0;)
            sift_down(list, node, list->heap[node]);
    }
    list->bar = list->heap[0].score;
}

static void take(WorkingSet *set, size_t position) {
    if (set->count < set->capacity && !set->chosen[position]) {
        set->chosen[position] = 1;
        set->by_age[set->count++] = position;
    }
}

/* The vector code passes over most variables, by the bars as they stood before each batch. */
static void take_violators(WorkingSet *set, const Variables *variables, size_t group, Violation violation,
                           size_t per_side) {
    enum { BATCH = 256 };
    size_t first = group_start(variables, group), end = first + variables_group(variables, group).count;
    Shortlist rising = {set->candidates, 0, per_side, violation.bottom};
    Shortlist falling = {set->candidates + per_side, 0, per_side, -violation.top};
    for (; first < end; first += BATCH) {
        size_t listed[BATCH + 1];
        Violation bars = {nextafter(-falling.bar, -INFINITY), nextafter(rising.bar, INFINITY)};
        size_t count = variables_violators(variables, first, smaller_size(BATCH, end - first), bars, listed);
        for (size_t k = 0; k < count; k++) {
            size_t i = first + listed[k];
            double gain = variables->gain[i];
            if ((gain > rising.bar) & can_rise(variables, i))
                admit(&rising, (Candidate){gain, i});
            if ((-gain > falling.bar) & can_fall(variables, i))
                admit(&falling, (Candidate){-gain, i});
        }
    }
    for (size_t i = 0; i < per_side; i++) {
        if (i < rising.count)
            take(set, rising.heap[i].position);
        if (i < falling.count)
            take(set, falling.heap[i].position);
    }
}

void working_set_choose(WorkingSet *set, const Variables *variables, const Violation *violations) {
    if (variables->count <= set->capacity) {
        for (set->count = 0; set->count < variables->count; set->count++)
            set->positions[set->count] = set->count;
        return;
    }
    size_t *last = set->by_age, last_count = set->count;
    set->by_age = set->spare;
    set->spare = last;
    set->count = 0;
    for (size_t group = 0; group < variables_groups(variables); group++)
        take_violators(set, variables, group, violations[group], set->capacity / 4 / variables_groups(variables));
    for (size_t i = 0; i < last_count; i++)
        if (can_rise(variables, last[i]) && can_fall(variables, last[i]))
            take(set, last[i]);
    uint8_t *mark = set->chosen;
    for (size_t i = 0; i < set->count; i++) {
        mark = memchr(mark, 1, variables->count - (size_t)(mark - set->chosen));
        set->positions[i] = (size_t)(mark - set->chosen);
        *mark = 0;
    }
}
