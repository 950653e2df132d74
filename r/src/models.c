#include "routines.h"

#include <stdio.h>

SEXP r_model_open(SEXP handle, SEXP bytes, SEXP options) {
    handle_prepare(handle, KIND_MODEL);
    if (TYPEOF(bytes) != RAWSXP)
        Rf_error("the model is damaged: it has lost its file");
    accgen_model *model;
    accgen_error error;
    accgen_status status = accgen_model_from_bytes((const char *)RAW(bytes), (size_t)XLENGTH(bytes),
                                                   handle_object(options, KIND_OPTIONS), &model, &error);
    handle_fill(handle, model, status, &error);
    return handle;
}

SEXP r_model_load(SEXP path, SEXP options) {
    SEXP result = PROTECT(handle_new(KIND_MODEL, R_NilValue));
    accgen_model *model;
    accgen_error error;
    accgen_status status = accgen_model_load(path_of(path), handle_object(options, KIND_OPTIONS), &model, &error);
    handle_fill(result, model, status, &error);
    UNPROTECT(1);
    return result;
}

SEXP r_model_save(SEXP model, SEXP path, SEXP options) {
    accgen_error error;
    check_status(accgen_model_save(handle_object(model, KIND_MODEL), path_of(path),
                                   handle_object(options, KIND_OPTIONS), &error),
                 &error);
    return R_NilValue;
}

SEXP r_model_bytes(SEXP model) {
    SEXP file = PROTECT(handle_new(KIND_OUTPUT, R_NilValue));
    accgen_output *output;
    accgen_error error;
    accgen_status status = accgen_model_to_bytes(handle_object(model, KIND_MODEL), NULL, &output, &error);
    handle_fill(file, output, status, &error);
    SEXP bytes = output_content(file);
    UNPROTECT(1);
    return bytes;
}

/* `lines` is a list with the cells of each. */
SEXP r_model_of_terms(SEXP name, SEXP lines, SEXP options) {
    SEXP cells = PROTECT(handle_new(KIND_SHEET, R_NilValue)), result = PROTECT(handle_new(KIND_MODEL, R_NilValue));
    accgen_sheet *sheet;
    accgen_model *model;
    accgen_error error;
    accgen_status status = accgen_sheet_new(text_of(name), ',', &sheet, &error);
    handle_fill(cells, sheet, status, &error);
    for (R_xlen_t i = 0; i < XLENGTH(lines); i++) {
        SEXP line = VECTOR_ELT(lines, i);
        if (Rf_xlength(line) > 0)
            check_status(accgen_sheet_add(sheet, texts_of(line), (size_t)XLENGTH(line), (size_t)i + 1, &error), &error);
    }
    status = accgen_sheet_take_model(sheet, handle_object(options, KIND_OPTIONS), &model, &error);
    handle_fill(result, model, status, &error);
    UNPROTECT(2);
    return result;
}

/* The caller has checked the lengths against the vectors. */
SEXP r_model_of_vectors(SEXP vectors, SEXP coefficients, SEXP rho, SEXP centres, SEXP spreads, SEXP options) {
    SEXP result = PROTECT(handle_new(KIND_MODEL, R_NilValue));
    size_t width = (size_t)Rf_xlength(centres);
    accgen_model *model;
    accgen_error error;
    accgen_status status = accgen_model_new(handle_object(vectors, KIND_DATASET), REAL(coefficients), REAL(rho),
                                            numbers_of(centres, width), numbers_of(spreads, width),
                                            handle_object(options, KIND_OPTIONS), &model, &error);
    handle_fill(result, model, status, &error);
    UNPROTECT(1);
    return result;
}

SEXP r_model_part(SEXP model, SEXP name) {
    const accgen_model *own = handle_object(model, KIND_MODEL);
    const char *part = text_of(name);
    size_t count = accgen_model_part(own, part, NULL, 0);
    SEXP numbers = Rf_allocVector(REALSXP, (R_xlen_t)count);
    accgen_model_part(own, part, REAL(numbers), count);
    return numbers;
}

SEXP column_names_of(const accgen_model *model) {
    size_t count = 0;
    while (accgen_model_column_name(model, count))
        count++;
    SEXP names = PROTECT(Rf_allocVector(STRSXP, (R_xlen_t)count));
    for (size_t c = 0; c < count; c++)
        SET_STRING_ELT(names, (R_xlen_t)c, text_or_na(accgen_model_column_name(model, c)));
    UNPROTECT(1);
    return names;
}

SEXP r_model_facts(SEXP model) {
    const accgen_model *own = handle_object(model, KIND_MODEL);
    SEXP facts = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"type", "codes", "classes", "columns", ""}));
    R_xlen_t count = (R_xlen_t)accgen_model_classes(own);
    SET_VECTOR_ELT(facts, 0, Rf_mkString(accgen_model_type(own)));
    SEXP codes = SET_VECTOR_ELT(facts, 1, Rf_allocVector(REALSXP, count));
    SEXP classes = SET_VECTOR_ELT(facts, 2, Rf_allocVector(STRSXP, count));
    for (R_xlen_t c = 0; c < count; c++) {
        char digits[32];
        snprintf(digits, sizeof digits, "%.0f", REAL(codes)[c] = accgen_model_label(own, (size_t)c));
        const char *name = accgen_model_label_name(own, REAL(codes)[c]);
        SET_STRING_ELT(classes, c, text_or_na(name ? name : digits));
    }
    SET_VECTOR_ELT(facts, 3, column_names_of(own));
    UNPROTECT(1);
    return facts;
}

SEXP r_is_table_of_terms(SEXP path) {
    return Rf_ScalarLogical(accgen_is_table_of_terms(path_of(path)));
}
