#include "routines.h"

static accgen_trust trust_of(SEXP trust) {
    return Rf_asLogical(trust) == TRUE ? ACCGEN_TRUSTED : ACCGEN_UNPROVEN;
}

SEXP r_sources_new(void) {
    SEXP result = PROTECT(handle_new(KIND_SOURCES, R_NilValue));
    accgen_sources *sources;
    accgen_error error;
    accgen_status status = accgen_sources_new(&sources, &error);
    handle_fill(result, sources, status, &error);
    UNPROTECT(1);
    return result;
}

/* `source` is a model, or the headings of columns of scores. */
SEXP r_sources_add(SEXP sources, SEXP source, SEXP name, SEXP trust) {
    accgen_sources *own = handle_object(sources, KIND_SOURCES);
    accgen_error error;
    handle_borrow(sources, source);
    check_status(Rf_isString(source) ? accgen_sources_add_scores(own, texts_of(source), (size_t)XLENGTH(source),
                                                                 text_of(name), trust_of(trust), &error)
                                     : accgen_sources_add(own, handle_object(source, KIND_MODEL), text_of(name),
                                                          trust_of(trust), &error),
                 &error);
    return sources;
}

SEXP r_sources_load(SEXP sources, SEXP path, SEXP trust, SEXP options) {
    const char *native = path_of(path);
    accgen_error error;
    check_status(accgen_sources_load(handle_object(sources, KIND_SOURCES), &native, 1, trust_of(trust),
                                     handle_object(options, KIND_OPTIONS), &error),
                 &error);
    return sources;
}

/* For each model before the first scores: its columns' names and roles. */
SEXP r_sources_columns(SEXP sources) {
    const accgen_sources *own = handle_object(sources, KIND_SOURCES);
    size_t count = 0;
    while (accgen_sources_model(own, count))
        count++;
    SEXP list = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)count));
    for (size_t s = 0; s < count; s++) {
        const accgen_model *model = accgen_sources_model(own, s);
        SEXP both = SET_VECTOR_ELT(list, (R_xlen_t)s, Rf_mkNamed(VECSXP, (const char *[]){"names", "roles", ""}));
        size_t n_roles = accgen_model_part(model, "column_roles", NULL, 0);
        SET_VECTOR_ELT(both, 0, column_names_of(model));
        accgen_model_part(model, "column_roles",
                          REAL(SET_VECTOR_ELT(both, 1, Rf_allocVector(REALSXP, (R_xlen_t)n_roles))), n_roles);
    }
    UNPROTECT(1);
    return list;
}

SEXP r_model_of_scores(SEXP sources, SEXP data, SEXP options) {
    SEXP result = PROTECT(handle_new(KIND_MODEL, R_NilValue));
    accgen_model *model;
    accgen_error error;
    accgen_status status =
        accgen_model_of_scores(handle_object(sources, KIND_SOURCES), 0, handle_object(data, KIND_DATASET),
                               handle_object(options, KIND_OPTIONS), &model, &error);
    handle_fill(result, model, status, &error);
    UNPROTECT(1);
    return result;
}

SEXP r_train(SEXP data, SEXP sources, SEXP options) {
    SEXP result = PROTECT(handle_new(KIND_MODEL, R_NilValue));
    accgen_model *model;
    accgen_error error;
    accgen_status status = accgen_train(handle_object(data, KIND_DATASET), handle_object(sources, KIND_SOURCES),
                                        handle_object(options, KIND_OPTIONS), &model, &error);
    handle_fill(result, model, status, &error);
    UNPROTECT(1);
    return result;
}

SEXP r_cross_validate(SEXP data, SEXP folds, SEXP options) {
    const accgen_dataset *rows = handle_object(data, KIND_DATASET);
    SEXP labels = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)accgen_dataset_rows(rows)));
    accgen_error error;
    check_status(
        accgen_cross_validate(rows, NULL, size_of(folds), handle_object(options, KIND_OPTIONS), REAL(labels), &error),
        &error);
    UNPROTECT(1);
    return labels;
}

SEXP r_adapt(SEXP data, SEXP sources, SEXP labelled, SEXP options) {
    SEXP result = PROTECT(handle_new(KIND_MODEL, R_NilValue));
    accgen_model *model;
    accgen_error error;
    accgen_status status =
        accgen_adapt(handle_object(data, KIND_DATASET), handle_object(sources, KIND_SOURCES),
                     handle_object(labelled, KIND_DATASET), handle_object(options, KIND_OPTIONS), &model, &error);
    handle_fill(result, model, status, &error);
    UNPROTECT(1);
    return result;
}

/* The rows count from 1. */
SEXP r_suggest(SEXP data, SEXP sources, SEXP labelled, SEXP count, SEXP options) {
    const accgen_dataset *rows = handle_object(data, KIND_DATASET);
    size_t wanted = size_of(count), *picks = (size_t *)R_alloc(accgen_dataset_rows(rows) + 1, sizeof(size_t));
    accgen_error error;
    check_status(accgen_suggest(rows, handle_object(sources, KIND_SOURCES), handle_object(labelled, KIND_DATASET),
                                wanted, handle_object(options, KIND_OPTIONS), picks, &error),
                 &error);
    SEXP numbers = Rf_allocVector(INTSXP, (R_xlen_t)wanted);
    for (size_t i = 0; i < wanted; i++)
        INTEGER(numbers)[i] = (int)picks[i] + 1;
    return numbers;
}
