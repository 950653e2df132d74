/* What R calls. init.c registers them. */
#ifndef ACCGEN_R_ROUTINES_H
#define ACCGEN_R_ROUTINES_H

#include "handles.h"

/* handles.c */
SEXP r_release(SEXP handle);
SEXP r_is_open(SEXP handle);
SEXP r_options_new(SEXP names, SEXP values);
SEXP r_options_events(SEXP options);

/* datasets.c */
SEXP r_read_frame(SEXP columns, SEXP purpose, SEXP guide, SEXP labels, SEXP options);
SEXP r_read_dense(SEXP matrix);
SEXP r_read_sparse(SEXP values, SEXP indices, SEXP starts, SEXP n_columns);
SEXP r_set_labels(SEXP data, SEXP labels, SEXP names);
SEXP r_set_weights(SEXP data, SEXP weights);
SEXP r_set_key(SEXP data, SEXP key, SEXP texts);
SEXP r_name_columns(SEXP data, SEXP names);
SEXP r_declare_columns(SEXP data, SEXP names, SEXP widths, SEXP categories, SEXP fills);

/* models.c */
SEXP r_model_open(SEXP handle, SEXP bytes, SEXP options);
SEXP r_model_load(SEXP path, SEXP options);
SEXP r_model_save(SEXP model, SEXP path, SEXP options);
SEXP r_model_bytes(SEXP model);
SEXP r_model_of_terms(SEXP name, SEXP lines, SEXP options);
SEXP r_model_of_vectors(SEXP vectors, SEXP coefficients, SEXP rho, SEXP centres, SEXP spreads, SEXP options);
SEXP r_model_part(SEXP model, SEXP name);
SEXP r_model_facts(SEXP model);
SEXP r_is_table_of_terms(SEXP path);
/* Not for R itself. */
SEXP column_names_of(const accgen_model *model);

/* training.c */
SEXP r_sources_new(void);
SEXP r_sources_add(SEXP sources, SEXP source, SEXP name, SEXP trust);
SEXP r_sources_load(SEXP sources, SEXP path, SEXP trust, SEXP options);
SEXP r_sources_columns(SEXP sources);
SEXP r_model_of_scores(SEXP sources, SEXP data, SEXP options);
SEXP r_train(SEXP data, SEXP sources, SEXP options);
SEXP r_cross_validate(SEXP data, SEXP folds, SEXP options);
SEXP r_adapt(SEXP data, SEXP sources, SEXP labelled, SEXP options);
SEXP r_suggest(SEXP data, SEXP sources, SEXP labelled, SEXP count, SEXP options);

/* answers.c */
SEXP r_predict(SEXP model, SEXP data, SEXP wants_decisions, SEXP wants_probabilities, SEXP options);
SEXP r_predict_interval(SEXP model, SEXP data, SEXP options);
SEXP r_predict_set(SEXP model, SEXP data, SEXP options);
SEXP r_novelty(SEXP model, SEXP data, SEXP options);
SEXP r_contributions(SEXP model, SEXP data, SEXP options);

/* reports.c */
SEXP r_explain(SEXP model);
SEXP r_effects(SEXP model, SEXP options);
SEXP r_assess(SEXP models, SEXP datasets, SEXP options);
SEXP r_check(SEXP model, SEXP reference, SEXP data, SEXP options);
SEXP r_compare(SEXP data, SEXP sources, SEXP test, SEXP folds, SEXP options);
SEXP r_report_content(SEXP report);
SEXP r_report_page(SEXP report);

#endif
