/* The public calls that say how sure an answer is, and why it was given. */
#include "api/options.h"
#include "predict/confidence.h"
#include "predict/drift.h"
#include "reasons/contributions.h"

static bool begin(Run *run, const Model *model, const Dataset *data, const accgen_options *options, const void *out,
                  accgen_error *error) {
    return call_begin(run, options, error) && call_has(run, model, "model") && call_has(run, data, "data") &&
           call_has(run, out, "the output");
}

accgen_status accgen_predict_interval(const accgen_model *model, const accgen_dataset *data,
                                      const accgen_options *options, double *ranges, accgen_error *error) {
    Run run;
    if (begin(&run, model, data, options, ranges, error))
        predict_ranges(&run, model, data, settings_of(options).confidence, ranges);
    return run_end(&run);
}

accgen_status accgen_predict_set(const accgen_model *model, const accgen_dataset *data, const accgen_options *options,
                                 unsigned char *possible, accgen_error *error) {
    Run run;
    if (begin(&run, model, data, options, possible, error))
        predict_sets(&run, model, data, settings_of(options).confidence, possible);
    return run_end(&run);
}

accgen_status accgen_novelty(const accgen_model *model, const accgen_dataset *data, const accgen_options *options,
                             double *percentages, accgen_error *error) {
    Run run;
    if (begin(&run, model, data, options, percentages, error))
        predict_novelty(&run, model, data, percentages);
    return run_end(&run);
}

size_t accgen_model_columns(const accgen_model *model) {
    return model_columns(model);
}

accgen_status accgen_contributions(const accgen_model *model, const accgen_dataset *data, const accgen_options *options,
                                   double *amounts, double *baselines, accgen_error *error) {
    Run run;
    if (begin(&run, model, data, options, amounts, error) && call_has(&run, baselines, "baselines"))
        predict_contributions(&run, model, data, amounts, baselines);
    return run_end(&run);
}

accgen_status accgen_reasons(const accgen_model *model, const accgen_dataset *data, const double *labels, size_t count,
                             const accgen_options *options, size_t *columns, double *amounts, double *baselines,
                             accgen_error *error) {
    Run run;
    if (begin(&run, model, data, options, amounts, error) && call_has(&run, labels, "labels") &&
        call_has(&run, columns, "columns") && call_has(&run, baselines, "baselines"))
        predict_reasons(&run, model, data, labels, count, columns, amounts, baselines);
    return run_end(&run);
}
