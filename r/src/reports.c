#include "routines.h"

#include <math.h>
#include <stdio.h>

SEXP r_explain(SEXP model) {
    SEXP result = PROTECT(handle_new(KIND_TABLE, R_NilValue));
    accgen_table *table;
    accgen_error error;
    accgen_status status = accgen_explain(handle_object(model, KIND_MODEL), &table, &error);
    handle_fill(result, table, status, &error);
    UNPROTECT(1);
    return result;
}

SEXP r_effects(SEXP model, SEXP options) {
    SEXP result = PROTECT(handle_new(KIND_TABLE, R_NilValue));
    accgen_table *table;
    accgen_error error;
    accgen_status status =
        accgen_effects(handle_object(model, KIND_MODEL), handle_object(options, KIND_OPTIONS), &table, &error);
    handle_fill(result, table, status, &error);
    UNPROTECT(1);
    return result;
}

/* Both are lists, and the first has names. */
SEXP r_assess(SEXP models, SEXP datasets, SEXP options) {
    SEXP result = PROTECT(handle_new(KIND_TABLE, R_NilValue));
    size_t count = (size_t)XLENGTH(models);
    const accgen_model **each = (const accgen_model **)R_alloc(count, sizeof(const accgen_model *));
    const accgen_dataset **rows = (const accgen_dataset **)R_alloc(count, sizeof(const accgen_dataset *));
    for (size_t i = 0; i < count; i++) {
        each[i] = handle_object(VECTOR_ELT(models, (R_xlen_t)i), KIND_MODEL);
        rows[i] = handle_object(VECTOR_ELT(datasets, (R_xlen_t)i), KIND_DATASET);
    }
    const char *const *names = texts_of(Rf_getAttrib(models, R_NamesSymbol));
    const accgen_options *given = handle_object(options, KIND_OPTIONS);
    accgen_table *table;
    accgen_error error;
    accgen_status status = count == 1 ? accgen_assess(*each, *rows, given, &table, &error)
                                      : accgen_assess_together(each, rows, names, count, given, &table, &error);
    handle_fill(result, table, status, &error);
    UNPROTECT(1);
    return result;
}

SEXP r_check(SEXP model, SEXP reference, SEXP data, SEXP options) {
    SEXP result = PROTECT(handle_new(KIND_TABLE, R_NilValue));
    accgen_table *table;
    accgen_error error;
    accgen_status status =
        accgen_check_against(handle_object(model, KIND_MODEL), handle_object(reference, KIND_DATASET),
                             handle_object(data, KIND_DATASET), handle_object(options, KIND_OPTIONS), &table, &error);
    handle_fill(result, table, status, &error);
    UNPROTECT(1);
    return result;
}

SEXP r_compare(SEXP data, SEXP sources, SEXP test, SEXP folds, SEXP options) {
    SEXP result = PROTECT(handle_new(KIND_TABLE, R_NilValue));
    accgen_table *table;
    accgen_error error;
    accgen_status status = accgen_compare(handle_object(data, KIND_DATASET), handle_object(sources, KIND_SOURCES),
                                          handle_object(test, KIND_DATASET), size_of(folds),
                                          handle_object(options, KIND_OPTIONS), &table, &error);
    handle_fill(result, table, status, &error);
    UNPROTECT(1);
    return result;
}

/* Text if any cell has text. */
static SEXP column_of(const accgen_table *table, const char *name) {
    size_t count = accgen_table_rows(table);
    bool has_text = false;
    for (size_t r = 0; r < count; r++)
        has_text |= accgen_table_text(table, r, name) != NULL;
    SEXP column = PROTECT(Rf_allocVector(has_text ? STRSXP : REALSXP, (R_xlen_t)count));
    for (size_t r = 0; r < count; r++) {
        double number = accgen_table_number(table, r, name);
        char digits[32];
        snprintf(digits, sizeof digits, "%.15g", number);
        if (has_text)
            SET_STRING_ELT(column, (R_xlen_t)r, text_or_na(isnan(number) ? accgen_table_text(table, r, name) : digits));
        else
            REAL(column)[r] = isnan(number) ? NA_REAL : number;
    }
    UNPROTECT(1);
    return column;
}

static SEXP columns_of(const accgen_table *table) {
    size_t count = 0;
    while (accgen_table_column(table, count))
        count++;
    SEXP columns = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)count));
    SEXP names = PROTECT(Rf_allocVector(STRSXP, (R_xlen_t)count));
    for (size_t c = 0; c < count; c++) {
        SET_STRING_ELT(names, (R_xlen_t)c, text_or_na(accgen_table_column(table, c)));
        SET_VECTOR_ELT(columns, (R_xlen_t)c, column_of(table, accgen_table_column(table, c)));
    }
    Rf_setAttrib(columns, R_NamesSymbol, names);
    UNPROTECT(2);
    return columns;
}

SEXP r_report_content(SEXP report) {
    const accgen_table *table = handle_object(report, KIND_TABLE);
    SEXP content = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"rows", "summary", "parts", ""}));
    SET_VECTOR_ELT(content, 0, columns_of(table));
    SET_VECTOR_ELT(content, 1, columns_of(accgen_table_summary(table)));
    const char *name;
    size_t count = 0;
    while (accgen_table_part(table, count, &name))
        count++;
    SEXP parts = SET_VECTOR_ELT(content, 2, Rf_allocVector(VECSXP, (R_xlen_t)count));
    SEXP names = PROTECT(Rf_allocVector(STRSXP, (R_xlen_t)count));
    for (size_t i = 0; i < count; i++) {
        SET_VECTOR_ELT(parts, (R_xlen_t)i, columns_of(accgen_table_part(table, i, &name)));
        SET_STRING_ELT(names, (R_xlen_t)i, text_or_na(name));
    }
    Rf_setAttrib(parts, R_NamesSymbol, names);
    UNPROTECT(2);
    return content;
}

SEXP r_report_page(SEXP report) {
    SEXP page = PROTECT(handle_new(KIND_OUTPUT, R_NilValue));
    accgen_output *output;
    accgen_error error;
    accgen_status status = accgen_table_to_html(handle_object(report, KIND_TABLE), NULL, &output, &error);
    handle_fill(page, output, status, &error);
    SEXP bytes = output_content(page);
    UNPROTECT(1);
    return bytes;
}
