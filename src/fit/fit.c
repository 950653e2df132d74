#include "fit/fit.h"

#include "fit/pairs.h"
#include "model/precomputed.h"

#include <math.h>
#include <string.h>

enum { GAMMA_SAMPLES = 6 };

static bool is_vector(const Plan *plan, const PairResults *results, size_t row) {
    size_t columns = row_width(plan->classes.count);
    for (size_t column = 0; column < columns; column++)
        if (results->coefficients[row * columns + column] != 0)
            return true;
    return false;
}

static bool keep_vectors(Model *model, const Plan *plan, const PairResults *results) {
    Term *term = model->terms;
    size_t columns = row_width(model->n_classes), count = 0;
    for (size_t row = 0; row < plan->count; row++)
        count += is_vector(plan, results, row);
    term_make_room(&model->arena, term, model->n_classes, count);
    term->origins = arena_buffer(&model->arena, count, sizeof *term->origins);
    if (model->arena.failed)
        return false;
    for (size_t c = 0; c < model->n_classes; c++) {
        for (size_t row = plan->classes.starts[c]; row < plan->classes.starts[c + 1]; row++) {
            if (!is_vector(plan, results, row))
                continue;
            memcpy(term->coefficients + term->count * columns, results->coefficients + row * columns,
                   columns * sizeof(double));
            term->origins[term->count] = plan->origins[row];
            term->vectors[term->count++] = plan->rows[row];
            if (plan->source_of[row] != OWN_ROW)
                model->provenance.sources[plan->source_of[row]].held++;
        }
        term->starts[c + 1] = term->count;
    }
    if (term->kernel.kind == KERNEL_PRECOMPUTED)
        precomputed_keep_serials(term->vectors, term->count);
    return rows_take_copies(&model->arena, term->vectors, term->count);
}

static bool keep_provenance(Model *model, const Plan *plan) {
    const Provenance *provenance = &plan->provenance;
    SourceRecord *records = arena_copy(&model->arena, provenance->sources, provenance->n_sources, sizeof *records);
    for (size_t s = 0; records && s < provenance->n_sources; s++) {
        records[s].name = arena_text(&model->arena, records[s].name);
        records[s].gave = arena_copy(&model->arena, records[s].gave, model->n_classes, sizeof(size_t));
    }
    model->provenance = *provenance;
    model->provenance.cost = plan->cost;
    model->provenance.nu = plan->nu;
    model->provenance.tube = plan->tube;
    model->provenance.sources = records;
    double *rows = arena_buffer(&model->arena, model->n_classes, sizeof *rows);
    for (size_t c = 0; rows && c < model->n_classes; c++)
        rows[c] = (double)plan_own_size(plan, c);
    model->provenance.class_rows = rows;
    return !model->arena.failed;
}

Model *model_of_plan(Run *run, const Plan *plan) {
    Model *model = model_new(run);
    if (!model)
        return NULL;
    Arena *arena = &model->arena;
    model->type = plan->type;
    model->n_classes = plan->classes.count;
    model->labels = arena_copy(arena, plan->classes.labels, model->n_classes, sizeof *model->labels);
    model->schema = schema_copy(arena, plan->schema);
    names_copy(arena, &plan->names, &model->names);
    model->n_terms = 1;
    model->terms = arena_array(arena, 1, sizeof *model->terms);
    model->rho = arena_array(arena, row_width(model->n_classes), sizeof(double));
    if (!arena->failed && term_make_room(arena, model->terms, model->n_classes, 0))
        keep_provenance(model, plan);
    run_granted(run, arena);
    return model_unless_failed(run, model);
}

static bool assemble(Model *model, const Plan *plan, const PairResults *results, bool probability) {
    Arena *arena = &model->arena;
    size_t pairs = pair_count(plan->classes.count);
    if (probability && plan->targets)
        model->noise = arena_copy(arena, &results->pairs->noise, 1, sizeof(double));
    if (probability && plan->type == SVM_ONE_CLASS && results->pairs->density_marks)
        model->density_marks = arena_copy(arena, results->pairs->density_marks, N_DENSITY_MARKS, sizeof(double));
    probability &= type_is_classifier((int)plan->type);
    model->iterations = arena_buffer(arena, pairs, sizeof(size_t));
    model->rho = arena_buffer(arena, pairs, sizeof(double));
    if (probability) {
        model->sigmoid_a = arena_buffer(arena, pairs, sizeof(double));
        model->sigmoid_b = arena_buffer(arena, pairs, sizeof(double));
    }
    if (arena->failed)
        return false;
    for (size_t pair = 0; pair < pairs; pair++) {
        model->rho[pair] = results->pairs[pair].rho;
        model->iterations[pair] = results->pairs[pair].iterations;
        if (probability) {
            model->sigmoid_a[pair] = results->pairs[pair].sigmoid.a;
            model->sigmoid_b[pair] = results->pairs[pair].sigmoid.b;
        }
    }
    model->terms->kernel = plan->kernel;
    return scaling_copy(arena, &plan->scaling, &model->terms->scaling) && keep_vectors(model, plan, results);
}

/* As in LIBSVM, a method or a limit that the user chose gives what the solver has, with a warning. */
static bool check_convergence(Run *run, const Plan *plan, const Settings *settings, const PairResults *results) {
    const char *method = plan->provenance.method ? plan->provenance.method : "";
    bool may_give_up = settings->max_iterations > 0 ||
                       (strcmp(method, "auto") != 0 && strcmp(method, "adapt") != 0 && strcmp(method, "carried") != 0);
    for (size_t pair = 0; !may_give_up && pair < pair_count(plan->classes.count); pair++)
        if (!results->pairs[pair].converged)
            return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                            "the solver did not converge; scale the features (--scale standard), or lower C. With "
                            "--set max_iterations=N it gives what it has");
    return true;
}

static void report(Run *run, const Model *model, const PairResults *results) {
    size_t pairs = pair_count(model->n_classes), unconverged = 0;
    for (const PairResult *pair = results->pairs; pair < results->pairs + pairs; pair++) {
        NamedNumber numbers[] = {{"first_label", model->labels[pair->first]},
                                 {"second_label", model->labels[pair->second]},
                                 {"iterations", (double)pair->iterations},
                                 {"objective", pair->objective},
                                 {"rho", pair->rho},
                                 {"vectors", (double)pair->vectors},
                                 {"bounded_vectors", (double)pair->bounded_vectors},
                                 {"screened", pair->screened},
                                 {"nu", pair->nu},
                                 {"cost", pair->cost},
                                 {"epsilon", pair->tube}};
        run_emit(run, ACCGEN_EVENT_PAIR, numbers, sizeof numbers / sizeof *numbers);
        unconverged += !pair->converged || pair->sigmoid.gave_up;
    }
    if (unconverged)
        run_say(run, ACCGEN_EVENT_NOT_CONVERGED,
                "reaching max number of iterations: the solver did not converge on %zu of %zu pairs of classes; "
                "scaling the features helps, and so does a lower C",
                unconverged, pairs);
    if (type_is_classifier((int)model->type))
        run_emit(run, ACCGEN_EVENT_MODEL, &(NamedNumber){"vectors", (double)model_vectors(model)}, 1);
}

void check_gamma(Run *run, const Plan *plan, const Model *model) {
    if (plan->kernel.kind != KERNEL_RBF || plan->count < 2 * GAMMA_SAMPLES || model->n_classes < 2)
        return;
    /* A diagonal kernel makes every row a support vector; otherwise a few pairs will do. */
    size_t others = 10 * model_vectors(model) >= 9 * plan->count ? smaller_size(plan->count - 1, 1000) : GAMMA_SAMPLES;
    double least = 1, greatest = 0;
    for (size_t i = 0; i < GAMMA_SAMPLES && (least > 0.999 || (others > GAMMA_SAMPLES && greatest < 1e-3)); i++) {
        size_t row = i * plan->count / GAMMA_SAMPLES;
        for (size_t j = 0; j < others; j++) {
            double value = kernel_value(&plan->kernel, &plan->scaled[row],
                                        &plan->scaled[(row + 1 + j * (plan->count - 1) / others) % plan->count]);
            least = fmin(least, value);
            greatest = fmax(greatest, value);
        }
    }
    if (least > 0.999 || (others > GAMMA_SAMPLES && greatest < 1e-3))
        run_say(run, ACCGEN_EVENT_WARNING, "with gamma = %g the kernel is nearly %s; try --tune, -g scale or --scale",
                plan->kernel.gamma,
                least > 0.999 ? "constant, so all rows look alike" : "diagonal, so no row is like another");
}

Model *fit_model(Run *run, const Plan *plan, const FitTask *task) {
    const Settings *settings = task->settings;
    Arena arena = {0};
    KernelMatrix matrix;
    PairResults results;
    bool solved = matrix_open(run, &matrix, &plan->kernel, plan->scaled, &plan->classes, NULL, settings->cache) &&
                  pair_results_new(run, &arena, plan, &results) && pairs_solve(run, plan, &matrix, task, &results) &&
                  check_convergence(run, plan, settings, &results);
    matrix_close(&matrix);
    Model *model = solved ? model_of_plan(run, plan) : NULL;
    if (model && (assemble(model, plan, &results, settings->probability) || run_out_of_memory(run)) &&
        (!plan->finish || plan->finish(run, plan, results.mixes, model)))
        report(run, model, &results);
    if (model && settings->probability && plan->type == SVM_ONE_CLASS && !model->density_marks)
        run_say(run, ACCGEN_EVENT_WARNING,
                "the model has no probabilities: they need 5 rows inside its boundary, and 5 outside");
    arena_free(&arena);
    return model_unless_failed(run, model);
}
