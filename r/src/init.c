#include "routines.h"

#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

#define ROUTINE(name, n_arguments)                                                                                     \
    { #name, (DL_FUNC)(void (*)(void))(r_##name), n_arguments }

static const R_CallMethodDef ROUTINES[] = {
    ROUTINE(release, 1),
    ROUTINE(is_open, 1),
    ROUTINE(options_new, 2),
    ROUTINE(options_events, 1),
    ROUTINE(read_frame, 5),
    ROUTINE(read_dense, 1),
    ROUTINE(read_sparse, 4),
    ROUTINE(set_labels, 3),
    ROUTINE(set_weights, 2),
    ROUTINE(set_key, 3),
    ROUTINE(name_columns, 2),
    ROUTINE(declare_columns, 5),
    ROUTINE(model_open, 3),
    ROUTINE(model_load, 2),
    ROUTINE(model_save, 3),
    ROUTINE(model_bytes, 1),
    ROUTINE(model_of_terms, 3),
    ROUTINE(model_of_vectors, 6),
    ROUTINE(model_part, 2),
    ROUTINE(model_facts, 1),
    ROUTINE(is_table_of_terms, 1),
    ROUTINE(sources_new, 0),
    ROUTINE(sources_add, 4),
    ROUTINE(sources_load, 4),
    ROUTINE(sources_columns, 1),
    ROUTINE(model_of_scores, 3),
    ROUTINE(train, 3),
    ROUTINE(cross_validate, 3),
    ROUTINE(adapt, 4),
    ROUTINE(suggest, 5),
    ROUTINE(predict, 5),
    ROUTINE(predict_interval, 3),
    ROUTINE(predict_set, 3),
    ROUTINE(novelty, 3),
    ROUTINE(contributions, 3),
    ROUTINE(explain, 1),
    ROUTINE(effects, 2),
    ROUTINE(assess, 3),
    ROUTINE(check, 4),
    ROUTINE(compare, 5),
    ROUTINE(report_content, 1),
    ROUTINE(report_page, 1),
    {NULL, NULL, 0},
};

attribute_visible void R_init_accgen(DllInfo *library) {
    R_registerRoutines(library, NULL, ROUTINES, NULL, NULL);
    R_useDynamicSymbols(library, FALSE);
    R_forceSymbols(library, TRUE);
}
