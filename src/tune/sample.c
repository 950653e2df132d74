#include "tune/sample.h"

#include "base/dense.h"
#include "base/random.h"

#include <math.h>

enum { LEAST_ROWS = 2500, LEAST_PER_GROUP = 50 };
static const double LEAST_SHARE = 1.0 / 8;

/* Rows of one class and one origin. */
static void sample_group(const Plan *plan, size_t first, size_t size, double share, Random *random, Plan *sample) {
    double due = share * (double)size;
    size_t count = smaller_size(size, larger_size(LEAST_PER_GROUP, (size_t)due));
    for (size_t i = 0; i < count; i++) {
        PlanRow row = plan_row(plan, first + random_stratified(random, i, count, size));
        row.weight = row.weight * due / (double)count;
        plan_append(sample, class_of_row(plan->classes.starts, first), row);
    }
}

bool plan_sample(Run *run, Arena *arena, const Plan *plan, uint64_t seed, Plan *sample) {
    size_t n_own = 0;
    for (size_t c = 0; c < plan->n_own_classes; c++)
        n_own += plan_own_size(plan, c);
    *sample = *plan;
    if (n_own <= LEAST_ROWS || plan->kernel.kind == KERNEL_PRECOMPUTED)
        return true;
    Random random = random_stream(seed, STREAM_TUNING, 1);
    if (!plan_clear(run, arena, plan->count, sample))
        return false;
    for (size_t first = 0, end; first < plan->count; first = end) {
        end = plan_block_end(plan, first);
        sample_group(plan, first, end - first, fmax(LEAST_SHARE, LEAST_ROWS / (double)n_own), &random, sample);
    }
    return plan_take_new_rows(run, arena, sample);
}
