#include "routines.h"

#include <string.h>

static size_t rows_of(SEXP data) {
    return accgen_dataset_rows(handle_object(data, KIND_DATASET));
}

/* A column is numbers, or a list of its texts, their codes from 0, and whether it is a factor. */
static void add_column(accgen_sheet *sheet, const char *name, SEXP column) {
    accgen_error error;
    if (TYPEOF(column) == REALSXP) {
        check_status(accgen_sheet_add_numbers(sheet, name, REAL(column), (size_t)XLENGTH(column), &error), &error);
        return;
    }
    SEXP texts = VECTOR_ELT(column, 0), codes = VECTOR_ELT(column, 1);
    check_status(accgen_sheet_add_texts(sheet, name, texts_of(texts), (size_t)XLENGTH(texts), INTEGER(codes),
                                        (size_t)XLENGTH(codes), Rf_asLogical(VECTOR_ELT(column, 2)), &error),
                 &error);
}

static void set_purpose(accgen_sheet *sheet, const char *purpose, SEXP guide) {
    if (strcmp(purpose, "training") == 0)
        accgen_sheet_with_sources(sheet, handle_object(guide, KIND_SOURCES));
    else if (strcmp(purpose, "comparing") == 0)
        accgen_sheet_for_comparing(sheet, handle_object(guide, KIND_SOURCES));
    else if (strcmp(purpose, "unlabelled") == 0)
        accgen_sheet_for_unlabelled(sheet, handle_object(guide, KIND_SOURCES));
    else if (strcmp(purpose, "testing") == 0)
        accgen_sheet_like_dataset(sheet, handle_object(guide, KIND_DATASET));
    else if (strcmp(purpose, "predicting") == 0)
        accgen_sheet_for_model(sheet, handle_object(guide, KIND_MODEL));
    else
        accgen_sheet_without_label(sheet);
}

/* `labels` is NULL, or a list of their column's name, their numbers, and the classes' names or NULL. */
SEXP r_read_frame(SEXP columns, SEXP purpose, SEXP guide, SEXP labels, SEXP options) {
    SEXP cells = PROTECT(handle_new(KIND_SHEET, guide)), result = PROTECT(handle_new(KIND_DATASET, guide));
    const char *const *names = texts_of(Rf_getAttrib(columns, R_NamesSymbol));
    accgen_sheet *sheet;
    accgen_dataset *data;
    accgen_error error;
    accgen_status status = accgen_sheet_new("the data", ',', &sheet, &error);
    handle_fill(cells, sheet, status, &error);
    set_purpose(sheet, text_of(purpose), guide);
    for (R_xlen_t c = 0; c < XLENGTH(columns); c++)
        add_column(sheet, names[c], VECTOR_ELT(columns, c));
    if (labels == R_NilValue) {
        status = accgen_sheet_take(sheet, 1, handle_object(options, KIND_OPTIONS), &data, &error);
    } else {
        SEXP numbers = VECTOR_ELT(labels, 1), classes = VECTOR_ELT(labels, 2);
        status = accgen_sheet_take_labelled(sheet, text_of(VECTOR_ELT(labels, 0)), REAL(numbers),
                                            (size_t)XLENGTH(numbers), texts_of(classes), (size_t)Rf_xlength(classes),
                                            handle_object(options, KIND_OPTIONS), &data, &error);
    }
    r_release(cells);
    handle_fill(result, data, status, &error);
    UNPROTECT(2);
    return result;
}

SEXP r_read_dense(SEXP matrix) {
    SEXP result = PROTECT(handle_new(KIND_DATASET, matrix));
    accgen_dataset *data;
    accgen_error error;
    accgen_status status = accgen_dataset_dense(REAL(matrix), ACCGEN_FLOAT64, (size_t)Rf_nrows(matrix),
                                                (size_t)Rf_ncols(matrix), 1, Rf_nrows(matrix), NULL, &data, &error);
    handle_fill(result, data, status, &error);
    UNPROTECT(1);
    return result;
}

SEXP r_read_sparse(SEXP values, SEXP indices, SEXP starts, SEXP n_columns) {
    SEXP result = PROTECT(handle_new(KIND_DATASET, values));
    handle_borrow(result, indices);
    size_t count = (size_t)XLENGTH(starts);
    int64_t *offsets = (int64_t *)R_alloc(count, sizeof(int64_t));
    for (size_t r = 0; r < count; r++)
        offsets[r] = INTEGER(starts)[r];
    accgen_dataset *data;
    accgen_error error;
    accgen_status status = accgen_dataset_sparse(REAL(values), ACCGEN_FLOAT64, INTEGER(indices), offsets, count - 1,
                                                 size_of(n_columns), NULL, &data, &error);
    handle_fill(result, data, status, &error);
    UNPROTECT(1);
    return result;
}

SEXP r_set_labels(SEXP data, SEXP labels, SEXP names) {
    accgen_dataset *rows = handle_object(data, KIND_DATASET);
    accgen_error error;
    check_status(accgen_dataset_set_labels(rows, numbers_of(labels, rows_of(data)), &error), &error);
    if (names != R_NilValue)
        check_status(accgen_dataset_name_labels(rows, texts_of(names), (size_t)XLENGTH(names), &error), &error);
    return data;
}

SEXP r_set_weights(SEXP data, SEXP weights) {
    accgen_error error;
    check_status(
        accgen_dataset_set_weights(handle_object(data, KIND_DATASET), numbers_of(weights, rows_of(data)), &error),
        &error);
    return data;
}

SEXP r_set_key(SEXP data, SEXP key, SEXP texts) {
    accgen_error error;
    if ((size_t)Rf_xlength(texts) != rows_of(data))
        Rf_error("'%s' needs a value for each row", text_of(key));
    check_status(accgen_dataset_set_key(handle_object(data, KIND_DATASET), text_of(key), texts_of(texts), &error),
                 &error);
    return data;
}

SEXP r_name_columns(SEXP data, SEXP names) {
    accgen_dataset *rows = handle_object(data, KIND_DATASET);
    accgen_error error;
    if ((size_t)Rf_xlength(names) < accgen_dataset_columns(rows))
        Rf_error("each column needs a name");
    check_status(accgen_dataset_name_columns(rows, texts_of(names), &error), &error);
    return data;
}

SEXP r_declare_columns(SEXP data, SEXP names, SEXP widths, SEXP categories, SEXP fills) {
    size_t count = (size_t)XLENGTH(names), *sizes = (size_t *)R_alloc(count, sizeof(size_t));
    for (size_t c = 0; c < count; c++)
        sizes[c] = (size_t)numbers_of(widths, count)[c];
    accgen_error error;
    check_status(accgen_dataset_declare_columns(handle_object(data, KIND_DATASET), count, texts_of(names), sizes,
                                                texts_of(categories), numbers_of(fills, (size_t)XLENGTH(categories)),
                                                &error),
                 &error);
    return data;
}
