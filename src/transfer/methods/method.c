#include "transfer/methods/method.h"

#include <math.h>

void report_weights(Run *run, const Request *request, const Plan *plan) {
    const char *measure = plan->targets ? "correlation" : "evidence";
    for (const SourceRecord *record = plan->provenance.sources; record < plan->provenance.sources + request->n_sources;
         record++) {
        if (isnan(record->evidence))
            continue;
        if (outcome_is_use(record->outcome))
            run_say(run, ACCGEN_EVENT_NOTE, "source %s: %s %.2f, weight %.2f", record->name, measure, record->evidence,
                    record->weight);
        else
            run_say(run, ACCGEN_EVENT_NOTE, "source %s: %s %.2f, skipped: %s", record->name, measure, record->evidence,
                    outcome_reason(record->outcome));
    }
}
