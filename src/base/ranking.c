#include "base/ranking.h"

#include "base/random.h"

static void exchange(Ranked *a, Ranked *b) {
    Ranked kept = *a;
    *a = *b;
    *b = kept;
}

/* Quickselect. The pivots are random, since keys often come in order, or rise and then fall. */
void ranking_select(Ranked *items, size_t count, size_t place) {
    Random random = {0};
    for (size_t first = 0, end = count; first <= place && place < end && end - first > 1;) {
        Ranked *pivot = &items[end - 1];
        exchange(&items[first + random_next(&random) % (end - first)], pivot);
        size_t split = first;
        for (size_t i = first; i + 1 < end; i++)
            if (higher_first(&items[i], pivot) < 0)
                exchange(&items[i], &items[split++]);
        exchange(&items[split], pivot);
        if (place < split)
            end = split;
        else
            first = split + 1;
    }
}
