#include "report/explain.h"

#include <math.h>
#include <stdio.h>

static void put_source(Table *table, size_t row, const Model *model, const SourceRecord *source) {
    table_put_text(table, row, "source", "%s", source->name);
    table_put_number(table, row, "used", outcome_is_use(source->outcome));
    table_put_text(table, row, "outcome", "%s", OUTCOME_NAMES[source->outcome]);
    table_put_text(table, row, "reason", "%s", outcome_reason(source->outcome));
    table_put_number(table, row, "divergence", source->divergence);
    table_put_number(table, row, "evidence", source->evidence);
    table_put_number(table, row, "weight", source->weight);
    table_put_number(table, row, "vectors", (double)source->held);
    for (size_t c = 0; c < model->n_classes; c++) {
        char column[MAX_NAME_BYTES + 8];
        snprintf(column, sizeof column, "gave:%s", spell(&model->names, model->labels[c]).text);
        table_put_number(table, row, column, source->gave ? (double)source->gave[c] : 0);
    }
}

static void put_summary(Table *summary, const Model *model) {
    const Provenance *provenance = &model->provenance;
    const Kernel *kernel = &model->terms->kernel;
    double carried = 0, used = 0;
    for (size_t s = 0; s < provenance->n_sources; s++) {
        carried += (double)provenance->sources[s].held;
        used += outcome_is_use(provenance->sources[s].outcome);
    }
    table_put_number(summary, 0, "method", NAN);
    if (provenance->method)
        table_put_text(summary, 0, "method", "%s", provenance->method);
    table_put_text(summary, 0, "kernel", "%s", KERNEL_NAMES[kernel->kind]);
    table_put_number(summary, 0, "cost", provenance->method ? provenance->cost : (double)NAN);
    table_put_number(summary, 0, "gamma", kernel_has_gamma(kernel->kind) ? kernel->gamma : (double)NAN);
    table_put_text(summary, 0, "scaling", "%s", SCALING_NAMES[model->terms->scaling.kind]);
    table_put_number(summary, 0, "classes", (double)model->n_classes);
    table_put_number(summary, 0, "sources", (double)provenance->n_sources);
    table_put_number(summary, 0, "sources_used", used);
    table_put_number(summary, 0, "vectors", (double)model_vectors(model));
    table_put_number(summary, 0, "own_vectors", (double)model_vectors(model) - carried);
    table_put_number(summary, 0, "carried_vectors", carried);
}

Table *explain_model(Run *run, const Model *model) {
    Table *table = table_new(run, model->provenance.n_sources);
    if (!table)
        return NULL;
    put_source(table, table->n_rows, model, &(SourceRecord){.name = ""}); /* past the end: the columns alone */
    for (size_t s = 0; s < table->n_rows; s++)
        put_source(table, s, model, &model->provenance.sources[s]);
    put_summary(table->summary, model);
    return table_finish(run, table);
}
