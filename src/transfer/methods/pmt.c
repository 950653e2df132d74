/* PMT-SVM (Aytar and Zisserman 2011) keeps w at a small angle to one source's unit normal e:
 *
 *     minimise 1/2 |w|^2 + Gamma/2 |w - (w.e) e|^2 + C sum hinge(y f(x)),  with w.e >= 0.
 *
 * With g(x) = e.phi(x), that is an SVM on the kernel (K + Gamma g g') / (1 + Gamma). If that gives w.e < 0, then w.e is
 * 0 at the optimum, and the kernel is (K - g g') / (1 + Gamma). */
#include "predict/predictor.h"
#include "transfer/methods/method.h"
#include "transfer/mix/mixture.h"

#include <math.h>
#include <string.h>

/* The solution's z = sum beta g. */
static bool solve_with(Run *run, Problem *problem, double core, Solution *solution, size_t count, double *along) {
    problem->form.core = &core;
    bool ok = solve(run, problem, solution);
    problem->form.core = NULL;
    *along = 0;
    for (size_t i = 0; i < count; i++)
        *along += solution->beta[i] * problem->form.factors[i];
    return ok;
}

static bool solve_pair(Run *run, Arena *arena, const Plan *plan, const Pair *pair, Problem problem,
                       Solution *solution) {
    const Mixture *mixture = plan->context;
    size_t source = mixture->chosen, n_classes = plan->classes.count;
    double length =
        source_covers(plan, source, pair)
            ? ((const double *)
                   mixture->own)[source * pair_count(n_classes) + pair_index(n_classes, pair->first, pair->second)]
            : 0;
    if (!(length > 0))
        return solve(run, &problem, solution);
    double *g = arena_buffer(arena, pair->count, sizeof *g), offset = source_offset(plan, source, pair);
    size_t *domain = arena_array(arena, pair->count, sizeof *domain);
    if (!run_granted(run, arena))
        return false;
    for (size_t i = 0; i < pair->count; i++)
        g[i] = (source_value(plan, source, pair, i) - offset) / length;
    double shrink = 1 / (1 + plan->method_param), core = plan->method_param * shrink, along;
    problem.form = (KernelForm){1, domain, &shrink, 1, g, NULL};
    if (!solve_with(run, &problem, core, solution, pair->count, &along))
        return false;
    if (along < 0) {
        Solution first = *solution;
        problem.progress = 0;
        core = -shrink;
        if (!solve_with(run, &problem, core, solution, pair->count, &along))
            return false;
        solution->iterations += first.iterations;
        solution->converged &= first.converged;
    }
    for (size_t i = 0; i < pair->count; i++)
        solution->beta[i] *= shrink;
    pair->mix[source] = core * along / length;
    solution->rho += pair->mix[source] * offset;
    return true;
}

static bool shares_kernel(const Source *source, const Settings *settings) {
    Kernel ours = {(KernelKind)settings->kernel, (int)settings->degree, settings->gamma, settings->coef0};
    if (!settings->given[OPTION_GAMMA] || settings->gamma <= 0)
        ours.gamma = source->suggested.kernel.gamma;
    return source->suggested.is_whole && kernel_equal(&ours, &source->suggested.kernel);
}

static const char *object(const Request *request) {
    for (size_t s = 0; s < request->n_sources; s++)
        if (shares_kernel(&request->sources[s], request->settings))
            return NULL;
    return "it needs a source with the same kernel, as angles mean nothing between two kernels";
}

typedef struct {
    const Model *model;
    size_t first;  /* the vector that is row 0 */
    double *parts; /* per vector and column: its coefficient times the function's value there, less the offset */
} Measure;

static void note_parts(void *context, const RowDecisions *row) {
    const Measure *measure = context;
    const Model *model = measure->model;
    size_t vector = measure->first + row->number, own = class_of_row(model->terms->starts, vector);
    for (size_t other = 0; other < model->n_classes; other++) {
        if (other == own)
            continue;
        size_t pair = pair_index(model->n_classes, own, other),
               entry = coefficient_index(model->n_classes, vector, own, other);
        measure->parts[entry] = model->terms->coefficients[entry] * (row->values[pair] + model->rho[pair]);
    }
}

/* As the kernel is symmetric, a block of vectors meets itself once, the earlier ones twice, and the later ones not at
 * all. */
static bool measure_block(Run *run, Measure measure, size_t end) {
    Arena arena = {0};
    Model earlier = *measure.model;
    Term term = *earlier.terms;
    size_t width = row_width(earlier.n_classes);
    earlier.terms = &term;
    term.count = end;
    term.starts = arena_copy(&arena, term.starts, earlier.n_classes + 1, sizeof *term.starts);
    term.coefficients = arena_copy(&arena, term.coefficients, end * width, sizeof *term.coefficients);
    if (run_granted(run, &arena)) {
        for (size_t c = 0; c <= earlier.n_classes; c++)
            term.starts[c] = smaller_size(term.starts[c], end);
        for (size_t entry = 0; entry < measure.first * width; entry++)
            term.coefficients[entry] *= 2;
        model_decide(run, &earlier, term.vectors + measure.first, end - measure.first, note_parts, &measure);
    }
    arena_free(&arena);
    return run_ok(run);
}

/* |w|^2 is the sum over vectors of coefficient x w.phi(vector). */
static void measure_lengths(Run *run, const Model *model, double *lengths) {
    enum { BLOCK = 4096 };
    Arena arena = {0};
    const Term *term = model->terms;
    size_t n_classes = model->n_classes;
    Measure measure = {model, 0, arena_buffer(&arena, term->count, row_width(n_classes) * sizeof(double))};
    bool ok = run_granted(run, &arena);
    for (; ok && measure.first < term->count; measure.first += BLOCK)
        ok = measure_block(run, measure, smaller_size(term->count, measure.first + BLOCK));
    for (size_t v = 0; ok && v < term->count; v++)
        for (size_t own = class_of_row(term->starts, v), other = 0; other < n_classes; other++)
            if (other != own)
                lengths[pair_index(n_classes, own, other)] +=
                    measure.parts[coefficient_index(n_classes, v, own, other)];
    for (size_t pair = 0; pair < pair_count(n_classes); pair++)
        lengths[pair] = sqrt(fmax(0, lengths[pair]));
    arena_free(&arena);
}

/* Copies lengths to those of the same labels. Returns whether all of those got one. */
static bool copy_lengths(const Classes *from, const double *lengths, const Classes *to, double *copies) {
    bool is_whole = true;
    for (size_t a = 0; a < to->count; a++) {
        for (size_t b = a + 1, first = class_with_label(from->labels, from->count, to->labels[a]); b < to->count; b++) {
            size_t second = class_with_label(from->labels, from->count, to->labels[b]);
            bool is_known = first < from->count && second < from->count;
            double length = is_known ? lengths[pair_index(from->count, first, second)] : (double)NAN;
            copies[pair_index(to->count, a, b)] = length;
            is_whole &= !isnan(length);
        }
    }
    return is_whole;
}

/* |w| costs the square of a source's vectors, so folds share it. */
typedef struct {
    Classes classes; /* only their labels */
    double *values;  /* per source, then pair; NaN until measured */
} SourceLengths;

static bool open_lengths(Run *run, const Request *request, const Classes *classes) {
    const SourceLengths *old = request->cache ? request->cache->kept : NULL;
    size_t count = request->n_sources * pair_count(classes->count);
    if (!request->cache || (old && old->classes.count >= classes->count))
        return true;
    Arena *arena = &request->cache->arena;
    SourceLengths known = {{classes->count, arena_copy(arena, classes->labels, classes->count, sizeof(int32_t))},
                           arena_buffer(arena, count, sizeof(double))};
    for (size_t i = 0; known.values && i < count; i++)
        known.values[i] = NAN;
    request->cache->kept = arena_copy(arena, &known, 1, sizeof known);
    return run_granted(run, arena);
}

/* Returns whether any |w| is above 0. */
static bool find_lengths(Run *run, const Request *request, size_t s, const Plan *plan, double *lengths) {
    const Mixture *mixture = plan->context;
    const SourceLengths *known = request->cache ? request->cache->kept : NULL;
    double *kept = known ? known->values + s * pair_count(known->classes.count) : NULL;
    size_t pairs = pair_count(plan->classes.count);
    if (!kept || !copy_lengths(&known->classes, kept, &plan->classes, lengths)) {
        memset(lengths, 0, pairs * sizeof *lengths);
        measure_lengths(run, &mixture->models[s], lengths);
        if (kept)
            copy_lengths(&plan->classes, lengths, &known->classes, kept);
    }
    bool any = false;
    for (size_t pair = 0; pair < pairs; pair++)
        any |= lengths[pair] > 0;
    return any;
}

static void adopt_gamma(Plan *plan, const Source *source) {
    plan->kernel.gamma = source->suggested.kernel.gamma;
}

static bool make_plan(Run *run, Arena *arena, const Request *request, Plan *plan) {
    size_t pairs = pair_count(plan->classes.count);
    double *lengths = arena_array(arena, request->n_sources, pairs * sizeof *lengths);
    Mixture *mixture = mixture_plan(run, arena, request, true, plan);
    if (!mixture || !open_lengths(run, request, &plan->classes))
        return false;
    mixture->own = lengths;
    plan->solve = solve_pair;
    for (size_t s = 0; s < mixture->count && run_ok(run); s++) {
        const Source *source = &request->sources[s];
        Outcome *outcome = &plan->provenance.sources[s].outcome;
        if (*outcome == SOURCE_USED &&
            !(shares_kernel(source, request->settings) && scaling_equal(source->suggested.scaling, &plan->scaling)))
            *outcome = SOURCE_OTHER_KERNEL;
        else if (*outcome == SOURCE_USED && !find_lengths(run, request, s, plan, lengths + s * pairs))
            *outcome = SOURCE_NO_DIRECTION;
    }
    return run_ok(run) && mixture_choose_one(run, request, mixture, adopt_gamma, plan);
}

const Method METHOD_PMT = {
    .name = "pmt",
    .plan = make_plan,
    .objection = object,
    .options = {{"pmt_gamma", OWN_NOT_NEGATIVE, 1, "pmt: the penalty on the part of w that is not along the source's"}},
    .has_method_param = true,
    .fixes_gamma = true,
};
