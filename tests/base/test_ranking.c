#include "base/random.h"
#include "base/ranking.h"
#include "testing.h"

enum { MOST = 40 };

TEST(selecting_splits_the_items_as_sorting_does) {
    Random random = {1};
    for (size_t count = 0; count <= MOST; count++) {
        for (size_t place = 0; place <= count; place++) {
            Ranked sorted[MOST], split[MOST];
            for (size_t i = 0; i < MOST; i++)
                sorted[i] = split[i] = (Ranked){(double)(random_next(&random) % 9), i};
            ranking_sort(sorted, count);
            ranking_select(split, count, place);
            ranking_sort(split, place);
            if (place < count)
                ranking_sort(split + place + 1, count - place - 1);
            for (size_t i = 0; i < MOST; i++)
                assert_int_equal(split[i].index, sorted[i].index);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(selecting_splits_the_items_as_sorting_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
