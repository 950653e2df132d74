#include "published/terms.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

/* A paper gives no means, so no column has a fill. */
static const Schema *schema_of_terms(Arena *arena, const PublishedTerms *all) {
    Schema schema = {arena_array(arena, all->count, sizeof(Field))};
    Category *categories = arena_array(arena, all->count, sizeof *categories);
    for (size_t i = 0; !arena->failed && i < all->count; i++) {
        const PublishedTerm *term = &all->terms[i];
        if (i == 0 || term->first_row != term[-1].first_row)
            schema.fields[schema.count++] = (Field){term->column,
                                                    term->category ? ROLE_CATEGORY : ROLE_NUMBER,
                                                    NAN,
                                                    -1e300,
                                                    1e300,
                                                    term->category ? categories + i : NULL,
                                                    .ignores_case = term->category != NULL};
        categories[i].text = term->category;
        schema.fields[schema.count - 1].n_categories += term->category != NULL;
    }
    schema.n_given = schema.count;
    return arena->failed ? NULL : schema_copy(arena, &schema);
}

static bool add_class(Run *run, const char *file, Model *model, size_t c, const char *text) {
    model->labels[c] = label_of_text(text);
    if (!*text || strlen(text) > MAX_NAME_BYTES || class_with_label(model->labels, c, model->labels[c]) != NO_CLASS)
        return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: the heading '%.60s' must name a class of its own", file, text);
    return names_add(&model->names, &model->arena, model->labels[c], text) || run_out_of_memory(run);
}

/* With one column, the second class is the event: the LABEL of P(LABEL) or of "LABEL against OTHER", or else 1. */
static bool name_classes(Run *run, const char *file, const PublishedTerms *terms, Model *model) {
    const char *heading = *terms->headings, *against = strstr(heading, " against ");
    Spelling event = label_in_heading(heading), other = {""};
    for (size_t c = 0; terms->width > 1 && run_ok(run) && c < terms->width; c++) {
        Spelling inner = label_in_heading(terms->headings[c]);
        add_class(run, file, model, c, *inner.text ? inner.text : terms->headings[c]);
    }
    if (terms->width > 1)
        return run_ok(run);
    model->labels[1] = 1;
    if (against)
        snprintf(event.text, sizeof event.text, "%.*s", (int)(against - heading), heading);
    snprintf(other.text, sizeof other.text, against ? "%.900s" : "not %.900s",
             against ? against + strlen(" against ") : event.text);
    return !*event.text || (add_class(run, file, model, 0, other.text) && add_class(run, file, model, 1, event.text));
}

/* An output is the value, or the first class's lead over another. */
static double output_of(const Model *model, const PublishedTerms *terms, const double *coefficients, size_t output) {
    if (!model->has_class_functions)
        return *coefficients;
    return (terms->width > 1 ? coefficients[0] - coefficients[output + 1] : -coefficients[0]) / LOG_ODDS_OF_MARGIN;
}

static bool add_weights(Arena *arena, const PublishedTerms *terms, Model *model) {
    size_t outputs = model_outputs(model);
    Term *term = model->terms = arena_array(arena, 1, sizeof *term);
    RowWriter writer = row_writer(arena, outputs * terms->count);
    model->rho = arena_buffer(arena, outputs, sizeof(double));
    if (model->has_class_functions) {
        model->sigmoid_a = arena_buffer(arena, outputs, sizeof(double));
        model->sigmoid_b = arena_array(arena, outputs, sizeof(double));
    }
    if (arena->failed || !term_make_room(arena, term, model->n_classes, outputs))
        return false;
    for (size_t output = 0; output < outputs; output++) {
        for (size_t i = 0; i < terms->count; i++)
            row_put(&writer, (int32_t)i + 1, output_of(model, terms, terms->terms[i].coefficients, output));
        term->vectors[term->count++] = row_finish(&writer);
        term->coefficients[output * outputs + output] = 1;
        model->rho[output] = -output_of(model, terms, terms->intercepts, output);
        if (model->sigmoid_a)
            model->sigmoid_a[output] = -LOG_ODDS_OF_MARGIN;
    }
    for (size_t c = 0; c < model->n_classes; c++)
        term->starts[c + 1] = outputs;
    term->kernel.kind = KERNEL_LINEAR;
    term_mark_weights(term);
    model->n_terms = 1;
    return true;
}

static bool make_model(Run *run, const char *file, const PublishedTerms *terms, bool is_regression, Model *model) {
    Arena *arena = &model->arena;
    if (is_regression && terms->width > 1)
        return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s has %zu columns of coefficients, and a regression takes one", file,
                        terms->width);
    model->type = is_regression ? SVM_EPSILON_SVR : SVM_C_SVC;
    model->has_class_functions = !is_regression;
    model->n_classes = larger_size(2, terms->width);
    model->labels = is_regression ? arena_copy(arena, (int32_t[]){1, -1}, 2, sizeof(int32_t))
                                  : arena_array(arena, model->n_classes, sizeof(int32_t));
    model->schema = schema_of_terms(arena, terms);
    model->provenance = (Provenance){PUBLISHED_METHOD, NAN, .features = terms->count};
    return run_granted(run, arena) && (is_regression || name_classes(run, file, terms, model)) &&
           (add_weights(arena, terms, model) || run_out_of_memory(run));
}

Model *model_of_terms(Run *run, const TableParser *parser, int type) {
    Arena arena = {0};
    PublishedTerms terms;
    Model *model = terms_read(run, &arena, parser, &terms) ? model_new(run) : NULL;
    if (model)
        make_model(run, parser->file, &terms, type_is_regression(type) || strcasecmp(*terms.headings, "slope") == 0,
                   model);
    arena_free(&arena);
    return model_unless_failed(run, model);
}
