#include "train/judging.h"

#include "train/planning.h"
#include "transfer/align.h"

#include <math.h>

/* Of the sources that may have been skipped for the company they were in, this many are judged again in less. */
enum { MOST_JUDGED_AGAIN = 3 };
/* A table with fewer values keeps no threads busy, so its sources are judged side by side, each on a copy. */
enum { LEAST_SHARED_VALUES = 200000 };

static void set_aside(Judging *judging, size_t s, const SourceRecord *record) {
    ((Source *)judging->given.sources)[s].flaw = record->outcome;
    judging->verdicts[s] = *record;
}

static bool join_and_plan(Run *run, Arena *arena, Judging *judging, Plan *plan) {
    Request *request = &judging->request;
    *request = judging->given;
    run_mute(run);
    bool ok = read_through_sources(run, arena, request);
    judging->read = request->data;
    ok = ok && (method_of(request)->ignores_columns || align_columns(run, arena, request));
    run_unmute(run);
    judging->data = request->data;
    Dataset *sample = arena_copy(arena, request->data, 1, sizeof *sample);
    if (!ok || !run_granted(run, arena))
        return false;
    sample->count = judging->n_sampled ? judging->n_sampled : sample->count;
    request->data = sample;
    return plan_request(run, arena, request, plan);
}

typedef struct {
    Run *run;
    Judging *judging;
    size_t threads; /* for each source */
    int n_mutes;
    HeldEvents *said; /* per source */
} Trials;

/* What fails here may work beside the other sources, so it gives no verdict and is no failure. */
static void judge_alone(void *context, size_t s) {
    const Trials *trials = context;
    Judging *judging = trials->judging, alone = *judging;
    if (judging->given.sources[s].flaw != SOURCE_USED || !run_continues(trials->run))
        return;
    Arena arena = {0};
    alone.given.sources = &judging->given.sources[s];
    alone.given.n_sources = 1;
    alone.given.cache = NULL;
    Plan plan;
    Run trial;
    bool ok = run_begin(&trial, &(RunSettings){trials->threads, hold_event, &trials->said[s]}, NULL);
    trial.n_mutes = trials->n_mutes;
    trial.next_report = INFINITY;
    if (ok && join_and_plan(&trial, &arena, &alone, &plan) && plan.provenance.n_sources > 0 &&
        !outcome_is_use(plan.provenance.sources->outcome))
        set_aside(judging, s, plan.provenance.sources);
    accgen_status status = run_end(&trial);
    if (status == ACCGEN_ERR_MEMORY || status == ACCGEN_CANCELLED)
        run_out_of_memory(trials->run);
    arena_free(&arena);
}

static bool judge_each_alone(Run *run, Arena *arena, Judging *judging) {
    const Request *request = &judging->given;
    bool is_small = rows_entries(request->data->rows, request->data->count) < LEAST_SHARED_VALUES;
    Trials trials = {run, judging, is_small ? 1 : run->settings.threads, run->n_mutes,
                     arena_array(arena, request->n_sources, sizeof(HeldEvents))};
    if (!run_granted(run, arena))
        return false;
    if (is_small)
        run_tasks(run, request->n_sources, judge_alone, &trials);
    for (size_t s = 0; s < request->n_sources; s++) {
        if (!is_small)
            judge_alone(&trials, s);
        run_pass_on(run, &trials.said[s]);
    }
    return run_ok(run);
}

bool judging_open(Run *run, Arena *arena, const Request *request, size_t n_sampled, Judging *judging) {
    *judging = (Judging){*request, arena_array(arena, request->n_sources, sizeof(SourceRecord)), n_sampled};
    judging->given.sources = arena_copy(arena, request->sources, request->n_sources, sizeof(Source));
    if (!run_granted(run, arena))
        return false;
    judging->was_heard = was_read_through_sources(request->data) && request->n_sources > 1;
    return !judging->was_heard || judge_each_alone(run, arena, judging);
}

static bool is_skipped(const Judging *judging, const Provenance *provenance, size_t s) {
    return judging->request.sources[s].flaw == SOURCE_USED && !outcome_is_use(provenance->sources[s].outcome);
}

static bool may_depend_on_others(const SourceRecord *record) {
    return (record->outcome == SOURCE_SURPLUS || record->outcome == SOURCE_UNDECIDED) && !isnan(record->evidence);
}

/* Whether one skipped source has a better claim to be judged again than another. */
static bool comes_before(const Judging *judging, const SourceRecord *records, size_t a, size_t b) {
    if (records[a].evidence != records[b].evidence)
        return records[a].evidence > records[b].evidence;
    return judging->given.sources[a].fingerprint > judging->given.sources[b].fingerprint;
}

bool judging_set_aside(Judging *judging, const Provenance *provenance) {
    const SourceRecord *records = provenance->sources;
    size_t n_skipped = 0, n_again = 0, again[MOST_JUDGED_AGAIN + 1];
    for (size_t s = 0; s < provenance->n_sources; s++) {
        n_skipped += is_skipped(judging, provenance, s);
        if (!is_skipped(judging, provenance, s) || !may_depend_on_others(&records[s]))
            continue;
        size_t place = n_again;
        for (; place > 0 && comes_before(judging, records, s, again[place - 1]); place--)
            again[place] = again[place - 1];
        again[place] = s;
        n_again = smaller_size(n_again + 1, MOST_JUDGED_AGAIN);
    }
    n_again -= n_again > 0 && n_again == n_skipped; /* at least one must go */
    for (size_t s = 0; s < provenance->n_sources; s++) {
        bool stays = !is_skipped(judging, provenance, s);
        for (size_t i = 0; i < n_again; i++)
            stays |= again[i] == s;
        if (!stays)
            set_aside(judging, s, &records[s]);
    }
    return n_skipped > 0;
}

bool judging_plan(Run *run, Arena *arena, Judging *judging, Plan *plan) {
    for (bool is_settled = false; !is_settled; judging->was_heard = true) {
        Arena round = {0};
        run->n_mutes += judging->was_heard;
        is_settled = !join_and_plan(run, &round, judging, plan) || !judging_set_aside(judging, &plan->provenance);
        run->n_mutes -= judging->was_heard;
        if (is_settled)
            arena_adopt(arena, &round);
        arena_free(&round);
    }
    for (size_t s = 0; run_ok(run) && s < plan->provenance.n_sources; s++) {
        const SourceRecord *verdict = &judging->verdicts[s];
        SourceRecord *record = &plan->provenance.sources[s];
        if (verdict->name)
            *record = (SourceRecord){record->name,
                                     verdict->outcome,
                                     verdict->divergence,
                                     verdict->evidence,
                                     isnan(verdict->weight) ? verdict->weight : 0,
                                     0,
                                     record->gave};
    }
    return run_ok(run);
}
