/* Each answer has its numbers row after row. */
#include "routines.h"

typedef struct {
    const accgen_model *model;
    const accgen_dataset *data;
    const accgen_options *options;
    size_t n_classes;
    accgen_error error;
} Question;

static Question question_of(SEXP model, SEXP data, SEXP options) {
    const accgen_model *own = handle_object(model, KIND_MODEL);
    return (Question){
        own, handle_object(data, KIND_DATASET), handle_object(options, KIND_OPTIONS), accgen_model_classes(own), {""}};
}

static SEXP room_for(const Question *question, SEXPTYPE type, size_t per_row) {
    return Rf_allocVector(type, (R_xlen_t)(accgen_dataset_rows(question->data) * per_row));
}

static double *put_room(const Question *question, SEXP list, R_xlen_t place, size_t per_row) {
    return REAL(SET_VECTOR_ELT(list, place, room_for(question, REALSXP, per_row)));
}

SEXP r_predict(SEXP model, SEXP data, SEXP wants_decisions, SEXP wants_probabilities, SEXP options) {
    Question asked = question_of(model, data, options);
    SEXP answers = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"labels", "decisions", "probabilities", ""}));
    size_t pairs = asked.n_classes * (asked.n_classes - 1) / 2;
    double *labels = put_room(&asked, answers, 0, 1);
    double *decisions = Rf_asLogical(wants_decisions) ? put_room(&asked, answers, 1, pairs) : NULL;
    double *probabilities = Rf_asLogical(wants_probabilities) ? put_room(&asked, answers, 2, asked.n_classes) : NULL;
    check_status(accgen_predict(asked.model, asked.data, asked.options, labels, decisions, probabilities, &asked.error),
                 &asked.error);
    UNPROTECT(1);
    return answers;
}

SEXP r_predict_interval(SEXP model, SEXP data, SEXP options) {
    Question asked = question_of(model, data, options);
    SEXP ranges = PROTECT(room_for(&asked, REALSXP, 2));
    check_status(accgen_predict_interval(asked.model, asked.data, asked.options, REAL(ranges), &asked.error),
                 &asked.error);
    UNPROTECT(1);
    return ranges;
}

SEXP r_predict_set(SEXP model, SEXP data, SEXP options) {
    Question asked = question_of(model, data, options);
    SEXP flags = PROTECT(room_for(&asked, RAWSXP, asked.n_classes));
    check_status(accgen_predict_set(asked.model, asked.data, asked.options, RAW(flags), &asked.error), &asked.error);
    UNPROTECT(1);
    return flags;
}

SEXP r_novelty(SEXP model, SEXP data, SEXP options) {
    Question asked = question_of(model, data, options);
    SEXP percentages = PROTECT(room_for(&asked, REALSXP, 1));
    check_status(accgen_novelty(asked.model, asked.data, asked.options, REAL(percentages), &asked.error), &asked.error);
    UNPROTECT(1);
    return percentages;
}

/* A regression fills only one output of its room. */
SEXP r_contributions(SEXP model, SEXP data, SEXP options) {
    Question asked = question_of(model, data, options);
    SEXP answers = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"amounts", "baselines", "n_columns", ""}));
    size_t n_columns = accgen_model_columns(asked.model);
    double *amounts = put_room(&asked, answers, 0, n_columns * asked.n_classes);
    double *baselines = REAL(SET_VECTOR_ELT(answers, 1, Rf_allocVector(REALSXP, (R_xlen_t)asked.n_classes)));
    SET_VECTOR_ELT(answers, 2, Rf_ScalarReal((double)n_columns));
    check_status(accgen_contributions(asked.model, asked.data, asked.options, amounts, baselines, &asked.error),
                 &asked.error);
    UNPROTECT(1);
    return answers;
}
