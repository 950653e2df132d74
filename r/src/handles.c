#include "routines.h"

#include <string.h>

/* A handle's tag is its kind, and its protected value lists what it borrows. Of options, it lists the events. */
static Kind kind_of(SEXP handle) {
    if (TYPEOF(handle) != EXTPTRSXP || TYPEOF(R_ExternalPtrTag(handle)) != INTSXP)
        Rf_error("this is no object of accgen's, or it is damaged");
    return (Kind)Rf_asInteger(R_ExternalPtrTag(handle));
}

static void finalise(SEXP handle) {
    void *object = R_ExternalPtrAddr(handle);
    R_ClearExternalPtr(handle);
    switch (kind_of(handle)) {
    case KIND_OPTIONS:
        accgen_options_free(object);
        break;
    case KIND_SHEET:
        accgen_sheet_free(object);
        break;
    case KIND_DATASET:
        accgen_dataset_free(object);
        break;
    case KIND_MODEL:
        accgen_model_free(object);
        break;
    case KIND_SOURCES:
        accgen_sources_free(object);
        break;
    case KIND_TABLE:
        accgen_table_free(object);
        break;
    case KIND_OUTPUT:
        accgen_output_free(object);
        break;
    }
}

void handle_borrow(SEXP handle, SEXP borrowed) {
    R_SetExternalPtrProtected(handle, Rf_cons(borrowed, R_ExternalPtrProtected(handle)));
}

SEXP handle_new(Kind kind, SEXP borrowed) {
    SEXP tag = PROTECT(Rf_ScalarInteger((int)kind));
    SEXP handle = PROTECT(R_MakeExternalPtr(NULL, tag, R_NilValue));
    handle_prepare(handle, kind);
    if (borrowed != R_NilValue)
        handle_borrow(handle, borrowed);
    UNPROTECT(2);
    return handle;
}

void handle_prepare(SEXP handle, Kind kind) {
    if (kind_of(handle) != kind || R_ExternalPtrAddr(handle))
        Rf_error("this object of accgen's is damaged");
    R_RegisterCFinalizerEx(handle, finalise, TRUE);
}

void handle_fill(SEXP handle, void *object, accgen_status status, const accgen_error *error) {
    R_SetExternalPtrAddr(handle, object);
    check_status(status, error);
}

void *handle_object(SEXP handle, Kind kind) {
    if (handle == R_NilValue)
        return NULL;
    if (kind_of(handle) != kind || !R_ExternalPtrAddr(handle))
        Rf_error("this object of accgen's is damaged");
    return R_ExternalPtrAddr(handle);
}

/* R does not see how large an object is, and so may collect it late. */
SEXP r_release(SEXP handle) {
    if (handle != R_NilValue)
        finalise(handle);
    return R_NilValue;
}

SEXP r_is_open(SEXP handle) {
    kind_of(handle);
    return Rf_ScalarLogical(R_ExternalPtrAddr(handle) != NULL);
}

void check_status(accgen_status status, const accgen_error *error) {
    if (status == ACCGEN_OK)
        return;
    SEXP message = PROTECT(Rf_ScalarString(text_or_na(error->message)));
    SEXP is_interrupt = PROTECT(Rf_ScalarLogical(status == ACCGEN_CANCELLED));
    SEXP call = PROTECT(Rf_lang3(Rf_install("raise_failure"), message, is_interrupt));
    Rf_eval(call, PROTECT(R_FindNamespace(PROTECT(Rf_mkString("accgen")))));
    UNPROTECT(5);
}

const char *text_of(SEXP text) {
    return Rf_length(text) == 0 ? NULL : *texts_of(text);
}

const char *const *texts_of(SEXP texts) {
    if (texts == R_NilValue)
        return NULL;
    if (!Rf_isString(texts))
        Rf_error("text is needed here");
    const char **list = (const char **)R_alloc((size_t)XLENGTH(texts) + 1, sizeof(const char *));
    for (R_xlen_t i = 0; i < XLENGTH(texts); i++)
        list[i] = Rf_translateCharUTF8(STRING_ELT(texts, i));
    return list;
}

const char *path_of(SEXP path) {
    return Rf_translateChar(STRING_ELT(path, 0));
}

const double *numbers_of(SEXP numbers, size_t count) {
    if (numbers != R_NilValue && (TYPEOF(numbers) != REALSXP || (size_t)XLENGTH(numbers) != count))
        Rf_error("%.0f numbers are needed here, and there are %.0f", (double)count, (double)Rf_xlength(numbers));
    return numbers == R_NilValue ? NULL : REAL(numbers);
}

size_t size_of(SEXP number) {
    int size = Rf_asInteger(number);
    if (size < 0)
        Rf_error("a count must be a whole number from 0");
    return (size_t)size;
}

SEXP text_or_na(const char *text) {
    return text ? Rf_mkCharCE(text, CE_UTF8) : NA_STRING;
}

SEXP output_content(SEXP output) {
    size_t size;
    const void *bytes = accgen_output_bytes(handle_object(output, KIND_OUTPUT), &size);
    SEXP content = Rf_allocVector(RAWSXP, (R_xlen_t)size);
    memcpy(RAW(content), bytes, size);
    r_release(output);
    return content;
}

typedef struct {
    const accgen_event *event;
    SEXP options;
} Hearing;

static void hear(void *context) {
    const Hearing *hearing = context;
    accgen_event_kind kind = accgen_event_get_kind(hearing->event);
    if (kind == ACCGEN_EVENT_PROGRESS)
        R_CheckUserInterrupt();
    if (kind != ACCGEN_EVENT_NOTE && kind != ACCGEN_EVENT_WARNING && kind != ACCGEN_EVENT_NOT_CONVERGED)
        return;
    SEXP text = PROTECT(Rf_ScalarString(text_or_na(accgen_event_text(hearing->event))));
    Rf_setAttrib(text, R_NamesSymbol, PROTECT(Rf_mkString(kind == ACCGEN_EVENT_NOTE ? "note" : "warning")));
    handle_borrow(hearing->options, text);
    UNPROTECT(2);
}

/* No jump may pass through the library. One that would, as Ctrl-C's does, cancels the call. */
static int listener(const accgen_event *event, void *options) {
    return !R_ToplevelExec(hear, &(Hearing){event, options});
}

SEXP r_options_new(SEXP names, SEXP values) {
    SEXP handle = PROTECT(handle_new(KIND_OPTIONS, R_NilValue));
    const char *const *keys = texts_of(names), *const *texts = texts_of(values);
    accgen_options *options;
    accgen_error error;
    accgen_status status = accgen_options_new(&options, &error);
    handle_fill(handle, options, status, &error);
    for (R_xlen_t i = 0; i < Rf_xlength(names); i++)
        check_status(accgen_options_set(options, keys[i], texts[i], &error), &error);
    accgen_options_listen(options, listener, handle);
    UNPROTECT(1);
    return handle;
}

/* The latest first. */
SEXP r_options_events(SEXP options) {
    return R_ExternalPtrProtected(options);
}
