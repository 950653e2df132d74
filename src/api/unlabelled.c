/* The public calls on rows that have no labels. */
#include "unlabelled/unlabelled.h"

#include "api/options.h"

accgen_status accgen_adapt(const accgen_dataset *data, const accgen_sources *sources, const accgen_dataset *labelled,
                           const accgen_options *options, accgen_model **out, accgen_error *error) {
    Run run;
    Settings settings = settings_of(options);
    Request request = request_of(data, sources, &settings);
    bool ok = call_begin(&run, options, error) && call_has(&run, data, "data");
    *out = ok ? adapt_model(&run, &request, labelled) : NULL;
    return run_end(&run);
}

accgen_status accgen_suggest(const accgen_dataset *data, const accgen_sources *sources, const accgen_dataset *labelled,
                             size_t count, const accgen_options *options, size_t *rows, accgen_error *error) {
    Run run;
    Settings settings = settings_of(options);
    Request request = request_of(data, sources, &settings);
    if (call_begin(&run, options, error) && call_has(&run, data, "data") && call_has(&run, rows, "rows"))
        suggest_rows(&run, &request, labelled, count, rows);
    return run_end(&run);
}
