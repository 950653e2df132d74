/* R may jump out of any of its calls. So each of the library's objects has an external pointer before it is made, whose
 * finaliser frees it, and other memory is R's. */
#ifndef ACCGEN_R_HANDLES_H
#define ACCGEN_R_HANDLES_H

#define R_NO_REMAP
#include <R.h>
#include <Rinternals.h>

#include <accgen.h>
#include <stdbool.h>

typedef enum { KIND_OPTIONS, KIND_SHEET, KIND_DATASET, KIND_MODEL, KIND_SOURCES, KIND_TABLE, KIND_OUTPUT } Kind;

/* Empty. It keeps `borrowed` alive. */
SEXP handle_new(Kind kind, SEXP borrowed);
void handle_borrow(SEXP handle, SEXP borrowed);
/* Readies an empty one to be filled. One that R has read from a file has lost its finaliser. */
void handle_prepare(SEXP handle, Kind kind);

/* Gives the handle what a call made, and then raises the call's failure, if any. */
void handle_fill(SEXP handle, void *object, accgen_status status, const accgen_error *error);

/* NULL for R's NULL. */
void *handle_object(SEXP handle, Kind kind);

/* Raises a failure as R's condition. */
void check_status(accgen_status status, const accgen_error *error);

/* In UTF-8, until the call returns to R. These give NULL for R's NULL. */
const char *text_of(SEXP text);
const char *const *texts_of(SEXP texts);
const double *numbers_of(SEXP numbers, size_t count);

/* In the system's own encoding. */
const char *path_of(SEXP path);

size_t size_of(SEXP number);
SEXP text_or_na(const char *text);

/* Of an output in memory, which it frees. */
SEXP output_content(SEXP output);

#endif
