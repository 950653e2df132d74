#include "model/model.h"

#include "data/translation.h"

#include <math.h>

const char *const OUTCOME_NAMES[] = {"used",         "trusted",   "kept",        "unconfirmed", "no_vectors",
                                     "other_type",   "no_rows",   "few_columns", "few_classes", "no_direction",
                                     "other_kernel", "no_skill",  "divergent",   "other_scale", "undecided",
                                     "contradicted", "rejecting", "surplus",     NULL};

const char *outcome_reason(Outcome outcome) {
    static const char *const REASONS[] = {
        [SOURCE_USED] = "it fits the data",
        [SOURCE_TRUSTED] = "it is trusted, and the data's labels do not contradict it",
        [SOURCE_KEPT] = "only for the classes that the data lacks",
        [SOURCE_UNCONFIRMED] = "no label has confirmed that it fits the data",
        [SOURCE_NO_VECTORS] = "a precomputed kernel has no vectors to transfer",
        [SOURCE_OTHER_TYPE] = "a classifier, a regression and a one-class model each learn only from their own kind",
        [SOURCE_REJECTING] = "it takes most of the data's rows for outliers",
        [SOURCE_NO_ROWS] = "its vectors are weights, and not rows (auto and asvm can learn from it)",
        [SOURCE_FEW_COLUMNS] = "the data has under half of its columns",
        [SOURCE_FEW_CLASSES] = "it shares fewer than two classes with the data",
        [SOURCE_NO_DIRECTION] = "its decision values are constant",
        [SOURCE_OTHER_KERNEL] = "the method needs a source of one term, with the new model's kernel and scaling",
        [SOURCE_NO_SKILL] = "it was no better than the shares of the classes on its own held-out rows",
        [SOURCE_DIVERGENT] = "its divergence is above the limit",
        [SOURCE_OTHER_SCALE] = "its features are on another scale than the data's",
        [SOURCE_UNDECIDED] = "there are too few rows to tell (--trust takes it anyway)",
        [SOURCE_CONTRADICTED] = "the data's labels contradict it",
        [SOURCE_SURPLUS] = "it is not needed beside the data and the other sources",
    };
    return REASONS[outcome];
}

bool term_make_room(Arena *arena, Term *term, size_t n_classes, size_t most) {
    term->count = 0;
    term->origins = NULL;
    term->starts = arena_array(arena, n_classes + 1, sizeof *term->starts);
    term->vectors = arena_buffer(arena, most, sizeof *term->vectors);
    term->coefficients = arena_array(arena, most, row_width(n_classes) * sizeof(double));
    return !arena->failed;
}

bool terms_share_vectors(const Term *a, const Term *b) {
    bool share = a->count == b->count;
    for (size_t v = 0; share && v < a->count; v++)
        share = row_squared_distance(&a->vectors[v], &b->vectors[v]) == 0;
    return share;
}

void term_mark_weights(Term *term) {
    term->holds_weights = term->count > 0;
    for (size_t v = 0; v < term->count; v++)
        term->vectors[v].nature.is_weights = true;
}

Model *model_new(Run *run) {
    Model *model = run_new_object(run, sizeof *model);
    if (model)
        model->predictor = arena_array(&model->arena, N_PRECISIONS, sizeof *model->predictor);
    if (!model || run_granted(run, &model->arena))
        return model;
    arena_free(&model->arena);
    return NULL;
}

static void model_forget_predictors(Model *model) {
    for (size_t precision = 0; precision < N_PRECISIONS; precision++) {
        Arena *kept = atomic_exchange(&model->predictor[precision], NULL);
        if (kept)
            arena_free(kept);
    }
}

void model_free(Model *model) {
    if (model) {
        model_forget_predictors(model);
        arena_free(&model->arena);
    }
}

Model *model_unless_failed(Run *run, Model *model) {
    if (!run_ok(run))
        model_free(model);
    return run_ok(run) ? model : NULL;
}

Model *model_view(Arena *arena, const Model *model) {
    Model *view = arena_copy(arena, model, 1, sizeof *view);
    Term *terms = arena_copy(arena, model->terms, model->n_terms, sizeof *terms);
    if (arena->failed)
        return NULL;
    view->terms = terms;
    view->predictor = NULL;
    return view;
}

/* The block of class a has all the vectors, for its pairs with the later classes. */
static void spread_over_pairs(Arena *arena, size_t n_classes, Term *term) {
    const Term old = *term;
    size_t width = row_width(n_classes);
    if (!term_make_room(arena, term, n_classes, old.count * width))
        return;
    for (size_t a = 0; a < width; a++) {
        for (size_t v = 0; v < old.count; v++) {
            for (size_t b = a + 1; b < n_classes; b++)
                term->coefficients[coefficient_index(n_classes, term->count, a, b)] =
                    pair_of_outputs(old.coefficients + v * width, a, b);
            term->vectors[term->count++] = old.vectors[v];
        }
        term->starts[a + 1] = term->starts[n_classes] = term->count;
    }
}

static double *pairs_of_outputs(Arena *arena, size_t n_classes, const double *outputs) {
    double *pairs = outputs ? arena_buffer(arena, pair_count(n_classes), sizeof *pairs) : NULL, *next = pairs;
    for (size_t a = 0; pairs && a < n_classes; a++)
        for (size_t b = a + 1; b < n_classes; b++)
            *next++ = pair_of_outputs(outputs, a, b);
    return pairs;
}

Model *model_in_pairs(Arena *arena, const Model *model) {
    Model *view = model_view(arena, model);
    size_t n_classes = model->n_classes;
    if (!view || !model->has_class_functions)
        return view;
    view->has_class_functions = false;
    view->rho = pairs_of_outputs(arena, n_classes, model->rho);
    view->sigmoid_b = pairs_of_outputs(arena, n_classes, model->sigmoid_b);
    view->sigmoid_a = model->sigmoid_a ? arena_buffer(arena, pair_count(n_classes), sizeof(double)) : NULL;
    for (size_t pair = 0; view->sigmoid_a && pair < pair_count(n_classes); pair++)
        view->sigmoid_a[pair] = *model->sigmoid_a;
    for (Term *term = view->terms; term < view->terms + view->n_terms; term++) {
        term->variance = 0;
        if (n_classes > 2)
            spread_over_pairs(arena, n_classes, term);
    }
    return arena->failed ? NULL : view;
}

bool model_take_copies(Run *run, Model *model) {
    Arena *arena = &model->arena;
    model->rho = arena_copy(arena, model->rho, model_outputs(model), sizeof(double));
    model->terms = arena_copy(arena, model->terms, model->n_terms, sizeof(Term));
    for (size_t t = 0; !arena->failed && t < model->n_terms; t++) {
        Term *term = &model->terms[t], old = *term;
        term->starts = arena_copy(arena, old.starts, model->n_classes + 1, sizeof(size_t));
        term->coefficients =
            arena_copy(arena, old.coefficients, old.count, row_width(model->n_classes) * sizeof(double));
        term->vectors = arena_copy(arena, old.vectors, old.count, sizeof(Row));
        if (scaling_copy(arena, &old.scaling, &term->scaling))
            rows_take_copies(arena, term->vectors, term->count);
    }
    return run_granted(run, arena);
}

bool model_translate(Arena *arena, const Schema *schema, Model *model) {
    Translation translation;
    if (!translation_find(arena, model->schema, schema, &translation))
        return false;
    model->schema = schema;
    if (translation.is_identity)
        return true;
    Translation of_weights = translation; /* a further column has the weight 0, and not its mean */
    of_weights.fills = arena_array(arena, translation.n_to, sizeof(double));
    for (Term *term = model->terms; !arena->failed && term < model->terms + model->n_terms; term++) {
        term->vectors =
            term->is_scaled && term->scaling.ramps
                ? translate_ramp_weights(arena, &translation, term->vectors, term->count)
                : translate_rows(arena, term_has_points(term) ? &translation : &of_weights, term->vectors, term->count);
        translate_scaling(arena, &translation, &term->scaling);
    }
    model->provenance.features = translation.n_to;
    Uncertainty *uncertainty =
        model->uncertainty ? arena_copy(arena, model->uncertainty, 1, sizeof *uncertainty) : NULL;
    const Row *rows = uncertainty
                          ? translate_rows(arena, &of_weights, (Row[]){uncertainty->slopes, uncertainty->inflations}, 2)
                          : NULL;
    if (rows) {
        uncertainty->slopes = rows[0];
        uncertainty->inflations = rows[1];
        model->uncertainty = uncertainty;
    }
    return translate_profile(arena, &translation, &model->profile) && !arena->failed;
}

static void drop_class(Model *model, size_t dropped) {
    Term *term = model->terms;
    size_t n_classes = model->n_classes--, kept = 0;
    for (size_t own = 0; own < n_classes; own++)
        for (size_t v = term->starts[own]; v < term->starts[own + 1]; v++)
            for (size_t other = 0; other < n_classes; other++)
                if (other != own && other != dropped)
                    term->coefficients[kept++] = term_coefficient(term, n_classes, v, own, other);
    double *per_pair[] = {model->rho, model->sigmoid_a, model->sigmoid_b};
    for (size_t i = 0; i < 3 && per_pair[i]; i++)
        for (size_t a = 0, pair = 0; a < n_classes; a++)
            for (size_t b = a + 1; a != dropped && b < n_classes; b++)
                if (b != dropped)
                    per_pair[i][pair++] = per_pair[i][pair_index(n_classes, a, b)];
    for (size_t c = dropped; c + 1 < n_classes; c++) {
        model->labels[c] = model->labels[c + 1];
        term->starts[c + 1] = term->starts[c + 2];
    }
}

/* LIBSVM's offset is infinite in favour of the other class. */
static bool always_loses(const Model *model, size_t c) {
    for (size_t other = 0; other < model->n_classes; other++)
        if (other != c && model->rho[pair_index(model->n_classes, c, other)] == (c < other ? INFINITY : -INFINITY))
            return true;
    return false;
}

bool model_drop_weightless_classes(Model *model) {
    for (size_t c = model->n_classes; c-- > 0;)
        if (model->terms->starts[c] == model->terms->starts[c + 1] && always_loses(model, c))
            drop_class(model, c);
    for (size_t pair = 0; pair < pair_count(model->n_classes); pair++)
        if (!isfinite(model->rho[pair]))
            return false;
    return true;
}

size_t model_vectors(const Model *model) {
    size_t count = 0;
    for (size_t t = 0; t < model->n_terms; t++)
        count += model->terms[t].count;
    return count;
}

size_t model_raw_rows(const Model *model) {
    size_t count = 0;
    for (const Term *term = model->terms; term < model->terms + model->n_terms; term++)
        for (size_t v = 0; term->kernel.kind != KERNEL_PRECOMPUTED && v < term->count; v++)
            count += row_is_raw(&term->vectors[v]);
    return count;
}

size_t model_knots(const Model *model) {
    size_t count = 0;
    for (const Term *term = model->terms; term < model->terms + model->n_terms; term++)
        count += term->is_grid ? term->count : 0;
    return count;
}

size_t model_least_members(const Model *model) {
    size_t least = 0;
    for (const Term *term = model->terms; term < model->terms + model->n_terms; term++)
        for (const Row *row = term->vectors; row < term->vectors + term->count; row++)
            least = row->nature.members && (!least || row->nature.members < least) ? row->nature.members : least;
    return least;
}

size_t term_guesses(const Term *term) {
    size_t count = 0;
    for (size_t v = 0; v < term->count; v++)
        count += term->vectors[v].nature.is_guess;
    return count;
}

double model_largest_coefficient(const Model *model) {
    double largest = 0;
    for (size_t i = 0; i < model->terms->count * row_width(model->n_classes); i++)
        largest = fmax(largest, fabs(model->terms->coefficients[i]));
    return largest;
}

double model_cost(const Model *model) {
    const Provenance *provenance = &model->provenance;
    return provenance->method && isfinite(provenance->cost) && model->type != SVM_NU_SVC
               ? provenance->cost
               : model_largest_coefficient(model);
}

size_t model_features(const Model *model) {
    size_t largest = model->provenance.features;
    for (size_t v = 0; model->provenance.features == 0 && v < model->terms->count; v++) {
        const Row *vector = &model->terms->vectors[v];
        largest = larger_size(largest, vector->count ? (size_t)row_index(vector, vector->count - 1) : 0);
    }
    return largest;
}

bool model_counts_from_zero(const Model *model) {
    if (model->terms->kernel.kind == KERNEL_PRECOMPUTED)
        return false;
    bool found = model->lists_index_zero;
    for (const Term *term = model->terms; !found && term < model->terms + model->n_terms; term++) {
        found = term->scaling.features.count > 0 && term->scaling.features.indices[0] == 0;
        for (size_t v = 0; !found && !term->scaling.ramps && v < term->count; v++)
            found = term->vectors[v].count > 0 && row_index(&term->vectors[v], 0) == 0;
    }
    return found;
}
