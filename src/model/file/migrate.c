/* What older formats leave unsaid, or say in another way. */
#include "model/file/reader.h"

#include <string.h>

/* Format 1 rounds a long number before it hashes it. Up to format 3, true and false have hashes too. */
void migrate_label(const ModelReader *reader, const char *text) {
    Model *model = reader->model;
    size_t c = class_with_label(model->labels, model->n_classes, label_of_rounded_text(text));
    double truth;
    if (reader->version <= (text_is_truth(text, &truth) ? 3 : 1) && c != NO_CLASS &&
        !names_find(&model->names, model->labels[c]) &&
        class_with_label(model->labels, model->n_classes, label_of_text(text)) == NO_CLASS)
        model->labels[c] = label_of_text(text);
}

/* Format 1 does not mark weights. Those of greedytl are the vectors that no source gave. */
static void mark_weights(Model *model) {
    size_t carried = 0;
    for (size_t s = 0; s < model->provenance.n_sources; s++)
        carried += model->provenance.sources[s].held;
    const char *method = model->provenance.method;
    Term *term = model->terms;
    term->holds_weights = method && strcmp(method, "greedytl") == 0 && carried < model_vectors(model);
    if (term->holds_weights && carried == model_vectors(model) - term->count)
        term_mark_weights(term);
}

void migrate_model(const ModelReader *reader) {
    if (reader->version == 1)
        mark_weights(reader->model);
    if (reader->version == 2 && model_raw_rows(reader->model) == 0) /* only its means show that it is blended */
        reader->model->provenance.blend = model_least_members(reader->model);
}
