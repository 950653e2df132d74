#include "tune/sample.h"

#include "base/random.h"

#include <math.h>

enum { LEAST_ROWS = 2500, LEAST_PER_GROUP = 50 };
static const double LEAST_SHARE = 1.0 / 8;

typedef struct {
    const Plan *plan;
    double share;
    Random random;
    size_t count, *picks;
    double *weights;
} Sampler;

/* Rows of one class and one origin. */
static void sample_group(Sampler *sampler, size_t first, size_t size) {
    double due = sampler->share * (double)size;
    size_t count = smaller_size(size, larger_size(LEAST_PER_GROUP, (size_t)due));
    for (size_t i = 0; i < count; i++, sampler->count++) {
        size_t row = sampler->picks[sampler->count] = first + random_stratified(&sampler->random, i, count, size);
        sampler->weights[sampler->count] = sampler->plan->weights[row] * due / (double)count;
    }
}

bool plan_sample(Run *run, Arena *arena, const Plan *plan, uint64_t seed, Plan *sample) {
    size_t n_own = 0;
    for (size_t c = 0; c < plan->n_own_classes; c++)
        n_own += plan_own_size(plan, c);
    *sample = *plan;
    if (n_own <= LEAST_ROWS || plan->kernel.kind == KERNEL_PRECOMPUTED)
        return true;
    Sampler sampler = {plan, fmax(LEAST_SHARE, LEAST_ROWS / (double)n_own), random_stream(seed, STREAM_TUNING, 1)};
    sampler.picks = arena_buffer(arena, plan->count, sizeof(size_t));
    sample->weights = sampler.weights = arena_buffer(arena, plan->count, sizeof(double));
    sample->classes.starts = arena_array(arena, plan->classes.count + 1, sizeof(size_t));
    if (!run_granted(run, arena))
        return false;
    for (size_t c = 0, first = 0; c < plan->classes.count; c++) {
        for (size_t end = first; first < plan->classes.starts[c + 1]; first = end) {
            while (end < plan->classes.starts[c + 1] && plan->source_of[end] == plan->source_of[first])
                end++;
            sample_group(&sampler, first, end - first);
        }
        sample->classes.starts[c + 1] = sampler.count;
    }
    sample->count = sampler.count;
    sample->rows = arena_pick(arena, plan->rows, sampler.picks, sampler.count, sizeof(Row));
    sample->scaled = arena_pick(arena, plan->scaled, sampler.picks, sampler.count, sizeof(Row));
    sample->targets = arena_pick(arena, plan->targets, sampler.picks, sampler.count, sizeof(double));
    sample->source_of = arena_pick(arena, plan->source_of, sampler.picks, sampler.count, sizeof(size_t));
    sample->origins = arena_pick(arena, plan->origins, sampler.picks, sampler.count, sizeof(size_t));
    sample->margins = NULL;
    return run_granted(run, arena) && (!plan->rows_changed || plan->rows_changed(run, arena, sample));
}
