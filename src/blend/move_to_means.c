#include "blend/move_to_means.h"

#include "blend/imitate.h"
#include "blend/pair_means.h"
#include "blend/places.h"
#include "blend/rare_values.h"
#include "data/moments.h"
#include "model/weights.h"
#include "predict/predictor.h"

/* Pairs get weighted means if the data has at most the first number of rows in a pair, and the second in a class for
 * each feature. They may be as many as the vectors were, or the third number. */
enum { FEW_ROWS_PER_PAIR = 1000, FEW_ROWS_PER_FEATURE = 2, FEW_PAIR_MEANS = 6 };
/* Weights that stand in for missing means are fitted on this many rows of a class. */
enum { LINEAR_BASIS = 30 };
/* Few means may do better under a wider kernel. Its gamma is halved at most this often. */
enum { FEW_MEANS = 400, MOST_WIDENINGS = 5 };

typedef struct {
    Run *run;
    Arena *arena;
    const Blending *blending;
    Model replaced, kept; /* some of the terms each, without offsets; the second has room for two more */
    bool is_too_large;    /* for the size that the user set */
    bool lacks_means;
    Owners owners;
    Members members, places;

    Term term; /* the one that comes */
} Mover;

/* ---- The terms that go ---- */

static bool is_linear(const Model *model) {
    for (size_t t = 0; t < model->n_terms; t++)
        if (model->terms[t].kernel.kind != KERNEL_LINEAR)
            return false;
    return true;
}

static size_t count_points(const Term *term) {
    size_t count = 0;
    for (size_t v = 0; v < term->count; v++)
        count += !term->vectors[v].nature.is_weights;
    return count;
}

static bool has_smaller_means(const Term *term, size_t least) {
    for (const Row *vector = term->vectors; least > 1 && vector < term->vectors + term->count; vector++)
        if (!vector->nature.is_weights && vector->nature.members < least)
            return true;
    return false;
}

/* Weights may have a quarter of a size that is set. Those of scores cannot be imitated. */
static bool has_room_for_weights(const Blending *blending, const Model *model) {
    return pair_count(model->n_classes) <= blending->most_vectors / (is_linear(model) ? 1U : 4U);
}

static bool must_go(const Mover *mover, const Model *model, const Term *term) {
    if (count_points(term) == 0)
        return mover->is_too_large && !has_room_for_weights(mover->blending, model) &&
               !schema_has_scores(model->schema);
    return mover->is_too_large || has_smaller_means(term, mover->blending->least);
}

static Model no_terms(Arena *arena, const Model *model) {
    return (Model){.type = model->type,
                   .n_classes = model->n_classes,
                   .terms = arena_buffer(arena, model->n_terms + 2, sizeof(Term)),
                   .rho = arena_array(arena, pair_count(model->n_classes), sizeof(double))};
}

/* Beside other kernels, a linear term needs no means: its weights give it exactly. */
static bool sort_terms(Mover *mover, const Model *model) {
    mover->replaced = no_terms(mover->arena, model);
    mover->kept = no_terms(mover->arena, model);
    for (size_t t = 0; run_granted(mover->run, mover->arena) && run_ok(mover->run) && t < model->n_terms; t++) {
        Model one = {.n_terms = 1, .terms = &model->terms[t]};
        bool goes = must_go(mover, model, one.terms);
        if (goes && one.terms->is_grid) /* its knots are no places for means, which imitate it all the same */
            continue;
        if (goes && !is_linear(model) && is_linear(&one) && has_room_for_weights(mover->blending, model)) {
            term_shorten_linear(mover->run, mover->arena, model->n_classes, one.terms, mover->kept.rho);
            goes = count_points(one.terms) > 0;
        }
        Model *part = goes ? &mover->replaced : &mover->kept;
        part->terms[part->n_terms++] = *one.terms;
    }
    return run_ok(mover->run);
}

/* ---- The term that comes ---- */

/* A term with most of the vectors keeps its scaling, unless that lacks features. */
static Scaling choose_scaling(const Mover *mover) {
    const Scaling *own = &mover->blending->plan->scaling;
    for (const Term *term = mover->replaced.terms; term < mover->replaced.terms + mover->replaced.n_terms; term++)
        if (2 * count_points(term) > model_vectors(&mover->replaced) &&
            (term->scaling.features.count >= own->features.count || mover->replaced.n_terms == 1))
            return term->scaling;
    return *own;
}

static double variance_under(Run *run, Arena *arena, const Scaling *scaling, const ClassRows *points) {
    const Row *scaled = scaling_apply(run, arena, scaling, true, points->rows, class_rows_count(points));
    double variance = scaled ? total_variance(arena, scaled, class_rows_count(points)) : 0;
    return variance > 1e-300 ? variance : 1;
}

/* A lone term keeps its kernel. Several get the radial one of their mean width, by their numbers of vectors. */
static Kernel choose_kernel(Run *run, Arena *arena, const Model *part, const Scaling *scaling,
                            const ClassRows *points) {
    if (is_linear(part) || (part->n_terms == 1 && scaling_equal(&part->terms->scaling, scaling)))
        return part->terms->kernel;
    size_t n_radial = 0;
    for (const Term *term = part->terms; term < part->terms + part->n_terms; term++)
        n_radial += term->kernel.kind == KERNEL_RBF ? term->count : 0;
    if (n_radial == 0 && part->n_terms == 1)
        return part->terms->kernel;
    double mean_log = 0;
    for (const Term *term = part->terms; term < part->terms + part->n_terms; term++)
        if (term->kernel.kind == KERNEL_RBF && n_radial > 0)
            mean_log += (double)term->count / (double)n_radial *
                        log(term->kernel.gamma * variance_under(run, arena, &term->scaling, points));
    return (Kernel){KERNEL_RBF, .gamma = exp(mean_log) / variance_under(run, arena, scaling, points)};
}

static bool wants_pair_means(const Mover *mover) {
    const Members *members = &mover->members;
    const Model *replaced = &mover->replaced;
    size_t n_own = 0, n_means = 2 * pair_count(replaced->n_classes);
    for (size_t m = 0; m < class_rows_count(&members->all); m++)
        n_own += members->sources[m] == OWN_ROW;
    size_t per_class = n_own / (type_is_classifier((int)replaced->type) ? replaced->n_classes : 1);
    return replaced->type != SVM_ONE_CLASS &&
           per_class <= FEW_ROWS_PER_FEATURE * mover->blending->plan->provenance.features &&
           (is_linear(replaced) || 2 * per_class <= FEW_ROWS_PER_PAIR) &&
           n_means <= larger_size(FEW_PAIR_MEANS, model_vectors(replaced)) &&
           n_means <= mover->blending->most_vectors / 3;
}

/* Whether a class has too few different rows for a mean, or a regression for two. */
static bool lacks_means(const Mover *mover) {
    const Classes *members = &mover->members.all.classes;
    bool lacks = class_rows_count(&mover->places.all) < 2;
    for (size_t c = 0; c < members->count; c++)
        lacks |= class_size(members, c) > 0 && class_size(&mover->places.all.classes, c) == 0;
    return lacks && model_vectors(&mover->replaced) > 0;
}

/* Weights in the data's own units add up to one term. */
static bool join_weights(Run *run, Arena *arena, Model *model) {
    Model weights = no_terms(arena, model);
    size_t kept = 0;
    for (size_t t = 0; run_granted(run, arena) && t < model->n_terms; t++) {
        const Term *term = &model->terms[t];
        bool joins = term->count > 0 && count_points(term) == 0 && term->scaling.kind == SCALING_NONE;
        *(joins ? &weights.terms[weights.n_terms++] : &model->terms[kept++]) = *term;
    }
    const Model *sum = weights.n_terms > 1 ? model_as_weights(run, arena, &weights) : &weights;
    if (run_ok(run) && sum->n_terms > 0)
        model->terms[kept++] = *sum->terms;
    model->n_terms = kept;
    return run_ok(run);
}

static size_t room_for_means(const Mover *mover, size_t reserved) {
    size_t most = mover->blending->most_vectors;
    return most - smaller_size(model_vectors(&mover->kept) + reserved, most);
}

static bool take_places(Run *run, Arena *arena, const ClassRows *places, Term *term) {
    term_make_room(arena, term, places->classes.count, class_rows_count(places));
    term->count = class_rows_count(places);
    term->vectors = places->rows;
    term->starts = places->classes.starts;
    return run_granted(run, arena);
}

static bool place_term(Mover *mover, const Model *model) {
    Run *run = mover->run;
    Arena *arena = mover->arena;
    const Blending *blending = mover->blending;
    const ClassRows *points = &mover->members.all;
    Term *term = &mover->term;
    if (!members_gather(run, arena, blending->plan, &mover->owners, &mover->replaced, &mover->members))
        return false;
    if (mover->replaced.terms->holds_weights && is_linear(&mover->replaced)) /* any row may stand in for weights */
        memset(mover->members.is_vector, true, class_rows_count(points));
    term->scaling = choose_scaling(mover);
    term->kernel = choose_kernel(run, arena, &mover->replaced, &term->scaling, points);

    Scaling fitted = term->scaling;
    if (!blend_ranges(arena, blending, points->rows, class_rows_count(points), &term->scaling))
        return run_out_of_memory(run);
    if (term->kernel.kind == KERNEL_RBF && !scaling_equal(&fitted, &term->scaling))
        term->kernel.gamma *=
            variance_under(run, arena, &fitted, points) / variance_under(run, arena, &term->scaling, points);

    bool has_pair_means = wants_pair_means(mover);
    Placing placing = {blending->plan, &mover->members, &term->scaling, blending->least,
                       room_for_means(mover, has_pair_means ? 2 * pair_count(model->n_classes) : 0)};
    if (!places_choose(run, arena, &placing, &mover->places))
        return false;
    mover->lacks_means = lacks_means(mover);
    return (!has_pair_means || pair_means_add(run, arena, &placing, &mover->replaced, &mover->places)) &&
           take_places(run, arena, &mover->places.all, term);
}

/* ---- Its coefficients ---- */

static bool take_targets(const Mover *mover, const Imitation *imitation, double *targets) {
    const ClassRows *sites = &imitation->sites->all;
    size_t entries = class_rows_count(sites) * row_width(sites->classes.count);
    memset(targets, 0, entries * sizeof *targets);
    if (mover->kept.n_terms > 0 &&
        !model_values_by_class(mover->run, &mover->kept, &sites->classes, sites->rows, targets))
        return false;
    for (size_t i = 0; i < entries; i++)
        targets[i] = imitation->whole[i] - targets[i];
    return true;
}

static bool imitate_at_best_width(Mover *mover, const Imitation *imitation, Term *term, double *rho) {
    bool has_few = mover->is_too_large || mover->lacks_means ||
                   (type_is_regression((int)mover->kept.type) && term->count <= FEW_MEANS);
    bool widens = has_few && term->kernel.kind == KERNEL_RBF && term->count > 0;
    double least, loss;
    if (!imitate(mover->run, imitation, term, rho, &least))
        return false;
    for (int step = 0; widens && step < MOST_WIDENINGS; step++) {
        term->kernel.gamma /= 2;
        if (!imitate(mover->run, imitation, term, rho, &loss))
            return false;
        if (loss >= least) {
            term->kernel.gamma *= 2;
            return imitate(mover->run, imitation, term, rho, &loss);
        }
        least = loss;
    }
    return true;
}

/* To what the terms that stay leave of the original. */
static bool fit_term(Mover *mover, const Model *original, const Members *places, Term *term, double *rho) {
    Run *run = mover->run;
    Arena arena = {0};
    Sites sites;
    bool ok = sites_draw(run, &arena, &mover->members, &places->all, &sites);
    size_t entries = ok ? class_rows_count(&sites.all) * row_width(original->n_classes) : 0;
    double *whole = arena_buffer(&arena, entries, sizeof *whole),
           *targets = arena_buffer(&arena, entries, sizeof *targets);
    Imitation imitation = {&sites, places->is_used, original, whole, targets};
    if (run_granted(run, &arena) && entries > 0 &&
        model_values_by_class(run, original, &sites.all.classes, sites.all.rows, whole) &&
        take_targets(mover, &imitation, targets))
        imitate_at_best_width(mover, &imitation, term, rho);
    arena_free(&arena);
    return run_ok(run);
}

/* A linear function can still tell a class from the others where no mean can. Far from its rows a one-class model must
 * stay flat. */
static bool add_weights(Mover *mover, const Model *original, double *rho) {
    const ClassRows *members = &mover->members.all;
    size_t n_classes = original->n_classes, count = 0, taken = model_vectors(&mover->kept) + mover->term.count;
    if (!mover->lacks_means || original->type == SVM_ONE_CLASS ||
        taken + pair_count(n_classes) > mover->blending->most_vectors)
        return true;
    Members basis = members_new(mover->arena, n_classes, n_classes * LINEAR_BASIS);
    if (!run_granted(mover->run, mover->arena))
        return false;
    memset(basis.is_used, true, n_classes * LINEAR_BASIS * row_width(n_classes));
    for (size_t c = 0; c < n_classes; c++) {
        size_t size = class_size(&members->classes, c), taken_rows = smaller_size(size, LINEAR_BASIS);
        for (size_t i = 0; i < taken_rows; i++)
            basis.all.rows[count++] = members->rows[members->classes.starts[c] + i * size / taken_rows];
        basis.all.classes.starts[c + 1] = count;
    }
    Term *term = &mover->kept.terms[mover->kept.n_terms];
    *term = (Term){{KERNEL_LINEAR}, scaling_is_affine(&mover->term.scaling) ? mover->term.scaling : (Scaling){0}};
    if (!take_places(mover->run, mover->arena, &basis.all, term) || !fit_term(mover, original, &basis, term, rho) ||
        !term_shorten_linear(mover->run, mover->arena, n_classes, term, rho))
        return false;
    mover->kept.n_terms += count_points(term) == 0; /* unless the weights would take too much room */
    return join_weights(mover->run, mover->arena, &mover->kept);
}

static void count_held(const Mover *mover, const Provenance *provenance) {
    for (size_t s = 0; s < provenance->n_sources; s++)
        provenance->sources[s].held = 0;
    for (size_t p = 0; p < mover->term.count; p++)
        if (mover->places.sources[p] != OWN_ROW)
            provenance->sources[mover->places.sources[p]].held++;
    for (const Term *term = mover->kept.terms; term < mover->kept.terms + mover->kept.n_terms; term++) {
        for (size_t v = 0; v < term->count; v++) {
            size_t source = owner_of(&mover->owners, &term->vectors[v]);
            if (source != OWN_ROW)
                provenance->sources[source].held++;
        }
    }
}

bool move_to_means(Run *run, Arena *arena, const Blending *blending, const Model *original, Model *model) {
    Mover mover = {run, arena, blending, .is_too_large = model_vectors(model) > blending->most_vectors};
    if (!sort_terms(&mover, model) || !join_weights(run, arena, &mover.kept))
        return false;
    if (mover.replaced.n_terms == 0 && blending->least < 2 && !mover.is_too_large)
        return true;
    if (mover.replaced.n_terms == 0) { /* only the offsets are fitted again */
        mover.replaced.terms[mover.replaced.n_terms++] = (Term){{KERNEL_LINEAR}};
        term_make_room(arena, mover.replaced.terms, model->n_classes, 0);
    }
    model->rho = arena_copy(arena, model->rho, pair_count(model->n_classes), sizeof(double));
    owners_open(arena, blending, &mover.owners);
    if (!run_granted(run, arena) || !place_term(&mover, model) || !add_weights(&mover, original, model->rho) ||
        !fit_term(&mover, original, &mover.places, &mover.term, model->rho))
        return false;
    count_held(&mover, &model->provenance);
    model->terms = mover.kept.terms;
    model->n_terms = mover.kept.n_terms;
    if (mover.term.count > 0 || model->n_terms == 0) {
        memmove(model->terms + 1, model->terms, model->n_terms++ * sizeof(Term));
        *model->terms = mover.term;
    }
    return true;
}
