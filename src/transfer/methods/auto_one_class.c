/* auto for one class. The sources that accept the data's rows give their vectors as further rows. */
#include "base/random.h"
#include "data/row_set.h"
#include "transfer/methods/method.h"
#include "transfer/methods/novel_values.h"

#include <math.h>

enum { MOST_JUDGED = 2000 };

/* A source accepts 1 - nu of its own kind of rows, which in LIBSVM by default is half, and hardly any of another kind.
 */
static const double LEAST_ACCEPTED = 0.25, LEAST_ACCEPTED_IF_TRUSTED = 0.05;

static bool judge_source(Run *run, Arena *arena, const Source *source, const Dataset *sample, SourceRecord *record) {
    record->outcome = source->flaw == SOURCE_USED && !source_has_rows(source) ? SOURCE_NO_ROWS : source->flaw;
    if (record->outcome != SOURCE_USED)
        return true;
    double *values = arena_array(arena, sample->count, sizeof *values);
    if (!run_granted(run, arena) || !source_add_values(run, source, sample->rows, sample->count, 1, values))
        return false;
    record->evidence = 0;
    for (size_t r = 0; r < sample->count; r++)
        record->evidence += (values[r] > 0) / (double)sample->count;
    if (record->evidence < LEAST_ACCEPTED)
        record->outcome =
            source->trusted && record->evidence >= LEAST_ACCEPTED_IF_TRUSTED ? SOURCE_TRUSTED : SOURCE_REJECTING;
    return true;
}

/* Vectors are a source's outermost rows, and give its boundary again only with their coefficients' sum. So that is
 * added to the data's nu l. */
static bool carry_accepting(Run *run, Arena *arena, const Request *request, size_t vectors, Plan *plan) {
    size_t budget = smaller_size(vectors, request->settings->carry), count = 0;
    CarriedRow *carried = arena_buffer(arena, budget, sizeof *carried);
    const Ranked *order = sources_by_content(arena, request->sources, request->n_sources);
    RowSet seen = row_set_new(arena, plan->count + budget);
    if (!run_granted(run, arena))
        return false;
    double own = 0, added = 0;
    for (size_t row = 0; row < plan->count; row++) {
        row_set_add(&seen, &plan->rows[row], 0);
        own += plan->weights[row];
    }
    Random random = random_stream(request->settings->seed, STREAM_CARRY, 0);
    for (const Ranked *next = order; next < order + request->n_sources; next++) {
        size_t s = next->index;
        const SourcePoints *points = &request->sources[s].points;
        size_t share = outcome_is_use(plan->provenance.sources[s].outcome) ? points->count * budget / vectors : 0;
        double bound = fmax(1, request->sources[s].suggested.largest_coefficient);
        for (size_t i = 0; i < share; i++) {
            size_t v = random_stratified(&random, i, share, points->count);
            if (row_set_add(&seen, &points->rows[v], 0)) {
                carried[count++] = (CarriedRow){points->rows[v], 0, s};
                added += fmax(0, points->coefficients[v]) / bound;
            }
        }
    }
    plan->nu = (plan->nu * own + added) / (own + (double)count);
    return plan_add_carried(run, arena, request->settings, plan, carried, count);
}

static bool select_vectors(Run *run, Arena *arena, const Request *request, Plan *plan) {
    Dataset sample;
    size_t vectors = 0;
    bool ok = dataset_sample(run, arena, request->data, MOST_JUDGED, request->settings->seed, &sample);
    for (size_t s = 0; ok && s < request->n_sources; s++) {
        ok = judge_source(run, arena, &request->sources[s], &sample, &plan->provenance.sources[s]);
        vectors += outcome_is_use(plan->provenance.sources[s].outcome) ? request->sources[s].points.count : 0;
    }
    return ok && (vectors == 0 || carry_accepting(run, arena, request, vectors, plan));
}

/* Unless it is given, gamma is that of the source that accepts most. */
static bool follow_gamma(Run *run, Arena *arena, const Request *request, Plan *plan) {
    const Ranked *order = sources_by_content(arena, request->sources, request->n_sources);
    double most = 0;
    for (size_t i = 0; order && i < request->n_sources && !request->settings->given[OPTION_GAMMA]; i++) {
        size_t s = order[i].index;
        const SourceRecord *record = &plan->provenance.sources[s];
        const Source *source = &request->sources[s];
        if (outcome_is_use(record->outcome) && record->evidence > most &&
            source_shares_space(source, plan->kernel.kind, &plan->scaling)) {
            most = record->evidence;
            plan->kernel.gamma = source->suggested.kernel.gamma;
        }
    }
    return run_granted(run, arena);
}

const Method METHOD_AUTO_ONE_CLASS = {.name = "auto",
                                      .select = select_vectors,
                                      .plan = follow_gamma,
                                      .complete = flag_novel_values,
                                      .takes_any_rows = true,
                                      .blends = true};
