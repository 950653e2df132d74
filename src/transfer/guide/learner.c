#include "transfer/guide/learner.h"

#include "base/dense.h"
#include "blend/blend.h"
#include "fit/fit.h"
#include "learn/errors.h"
#include "learn/functions.h"
#include "learn/new_basis.h"
#include "learn/relevance.h"
#include "reasons/curves.h"
#include "transfer/guide/guide.h"
#include "transfer/guide/points_fit.h"

/* Where doing without the guide has this posterior weight, the sources are not worth their vectors. */
static const double MOST_UNGUIDED = 0.9;
/* For a source that does not say: its prior's variance, and what a single row would leave of it. */
static const double USUAL_VARIANCE = 2, DOUBT_OF_ONE_ROW = 20;
/* A source without skill may have had too few rows, or wrong labels. */
static const double SAMENESS_WITHOUT_SKILL = 0.3;
/* While the relevances are learnt. */
static const Hypothesis WITHOUT_GUIDE = {0, 0, false, 1}, WITH_GUIDE = {0.8, 0.09, false, OPEN_OFFSET_VARIANCE};

typedef struct {
    Run *run;
    Arena *arena;
    const Request *request;
    bool are_guesses;
    Blending blending;
    Plan hidden; /* the blending's plan */
    Rarities rare;
    Model *model;
    Training training;
    Mix mix;
    CarriedPoints points;
    Model continued;
    Basis basis;
    Guide guide;
    Trial trial;
    Posterior posterior;
    Lines guide_values, weights;
} Learner;

static bool gather_rows(Learner *learner, const Plan *plan, const Support *support) {
    Run *run = learner->run;
    Arena *arena = learner->arena;
    const Request *request = learner->request;
    Training *training = &learner->training;
    Examples further = {0};
    if (!training_of_plan(run, arena, plan, request->data, request->table ? request->table->shares : NULL,
                          request->settings->seed, training) ||
        !mix_form(run, arena, request, plan, training, support, &learner->mix) ||
        !points_carry(run, arena, request, plan, &learner->mix, &learner->points))
        return false;
    bool stands_in = learner->mix.count > 0 && lacks_classes_by_design(request, plan, &learner->mix);
    bool needs_guide = stands_in || (learner->mix.count > 0 && plan->n_own_classes == 1);
    learner->trial = (Trial){
        training, {training->n_outputs, learner->mix.count > 0, .needs_guide = needs_guide}, &learner->guide_values};
    return (!stands_in || stand_in_for_classes(run, arena, request, plan, &learner->mix, training, &further)) &&
           training_complete(run, arena, plan, &further, request->settings->seed, training) &&
           lines_new(run, arena, training->n_outputs, training->sample.count, &learner->guide_values);
}

/* The basis needs means among the points of those sources that it must imitate. */
static bool list_imitated(const Learner *learner, BasisRequest *asked) {
    const CarriedPoints *points = &learner->points;
    size_t count = 0, *picks = arena_buffer(learner->arena, points->examples.count, sizeof *picks);
    for (size_t p = 0; picks && p < learner->mix.count; p++)
        for (size_t r = points->starts[p]; learner->mix.parts[p].entry == ENTRY_IMITATED && r < points->starts[p + 1];
             r++)
            picks[count++] = r;
    asked->narrowness = learner->mix.narrowness;
    asked->sources = picks ? arena_pick(learner->arena, points->sources, picks, count, sizeof(size_t)) : NULL;
    return picks && examples_pick(learner->arena, &points->examples, picks, count, &asked->points);
}

static bool pose_sample(const Learner *learner, const Training *training, Process *process) {
    Run *run = learner->run;
    Lines guide;
    return lines_new(run, learner->arena, training->n_outputs, training->sample.count, &guide) &&
           mix_add_values(run, &learner->mix, training->sample.rows, &guide) &&
           hypothesis_process(run, learner->arena, training, &guide,
                              learner->mix.count > 0 ? &WITH_GUIDE : &WITHOUT_GUIDE, process);
}

/* Where the rows allow it, the relevances have larger samples of their own. */
static bool pose_samples(const Learner *learner, Samples *samples) {
    Training training = learner->training;
    samples->count = 1;
    if (training.held.count > training.n_own || training.n_own < LEAST_ROWS_IN_HALVES)
        return pose_sample(learner, &training, samples->processes);
    size_t count = training.n_own < LARGE_TABLE ? ROWS_FOR_RELEVANCES : ROWS_OF_LARGE_TABLE;
    samples->count = training.n_own < 2 * (size_t)ROWS_FOR_RELEVANCES ? 1 : MOST_SAMPLES;
    for (size_t i = 0; i < samples->count; i++) {
        Random random = random_stream(learner->request->settings->seed, STREAM_SAMPLE, i);
        if (!training_resample(learner->arena, &learner->hidden, count, &random, &training))
            return run_out_of_memory(learner->run);
        if (!pose_sample(learner, &training, &samples->processes[i]))
            return false;
    }
    return true;
}

static bool make_basis(Learner *learner) {
    Run *run = learner->run;
    Arena *arena = learner->arena;
    const Settings *settings = learner->request->settings;
    const Mix *mix = &learner->mix;
    Blending room = learner->blending;
    room.most_vectors -= smaller_size(room.most_vectors, mix->n_copied);
    BasisRequest asked = {&room, &learner->rare, &learner->training, dataset_is_table(learner->request->data),
                          settings->given[OPTION_SCALE] ? (ScalingKind)settings->scale : SCALING_RAMPS};
    bool continues = mix->count > 0 && mix->parts->entry == ENTRY_BASIS;
    if (!list_imitated(learner, &asked) ||
        (continues && !class_map_model(arena, &mix->parts->map, &learner->continued)))
        return run_out_of_memory(run);
    if (continues)
        return basis_continue(run, arena, &asked, &learner->continued, &learner->basis);
    Samples samples;
    return pose_samples(learner, &samples) &&
           basis_make(run, arena, &asked, &samples, learner->model->provenance.sources, &learner->basis);
}

static void note_leading_source(const Mix *mix, double variance, Knowledge *knowledge) {
    const MixPart *lead = mix->parts;
    double rows = lead->support->share * lead->map.source->n_rows;
    double rescaled = 0;
    for (const MixPart *part = lead; part < lead + mix->count; part++) {
        knowledge->is_trusted |= part->support->is_trusted;
        rescaled += part->support->calibration.is_rescaled * part->support->share;
    }
    knowledge->is_calibrated = rescaled < 0.25;
    knowledge->sameness = lead->support->is_same_place * lead->support->share *
                          (source_lacks_skill(lead->map.source) ? SAMENESS_WITHOUT_SKILL : 1);
    knowledge->rows_behind = lead->entry == ENTRY_BASIS || lead->support->is_same_place ? rows : 0;
    knowledge->variance = lead->entry == ENTRY_BASIS ? variance : USUAL_VARIANCE;
    knowledge->doubt = DOUBT_OF_ONE_ROW / rows;
}

static bool copy_corner(Run *run, Arena *arena, const Lines *matrix, size_t count, Reals *corner) {
    *corner = (Reals){count, count, (void **)matrix->at, matrix->routines};
    return reals_convert(run, arena, corner, false, corner);
}

/* Than the sample's. */
static bool has_further_rows(const Learner *learner) {
    return learner->request->table || learner->training.n_sampled < learner->training.n_own;
}

static SiteKernels choose_kernels(const Learner *learner) {
    /* Then the sample's function is only a start, and its projection on the basis will do. */
    if (learner->mix.count == 0 && has_further_rows(learner))
        return KERNEL_EXACT;
    /* Means that are a source's, or are mostly of other rows, say nothing of the sample's own classes. */
    bool needs_exact =
        !learner->continued.terms &&
        (learner->points.examples.count > 0 || learner->training.n_rows < 2 * (double)learner->training.sample.count);
    return needs_exact ? KERNEL_BOTH : KERNEL_OF_BASIS;
}

static bool fit_sample(Learner *learner, Arena *scratch) {
    Run *run = learner->run;
    Trial *trial = &learner->trial;
    size_t count = learner->training.sample.count, most_terms = 0;
    Sites sites;
    StandIns stand_ins = {0};
    for (const MixPart *part = learner->mix.parts; part < learner->mix.parts + learner->mix.count; part++)
        most_terms += part->map.source->n_terms;
    learner->guide.model = functions_new(learner->arena, learner->model, most_terms);
    double variance = sites_open(run, scratch, &learner->training, &learner->points, &learner->basis,
                                 choose_kernels(learner), &sites);
    if (isnan(variance) || !run_granted(run, learner->arena) ||
        !guide_form(run, learner->arena, &learner->mix, &sites, &learner->continued, learner->model->provenance.sources,
                    &learner->guide, &learner->guide_values) ||
        !copy_corner(run, scratch, &sites.kernel, count, &trial->kernel))
        return false;
    bool fits_points = learner->model->has_class_functions && learner->mix.count > 0 && !has_further_rows(learner) &&
                       !learner->mix.parts->support->is_same_place &&
                       dense_sum(learner->points.examples.weights, learner->points.examples.count) > 0;
    if (learner->model->has_class_functions && sites.exact.at != sites.kernel.at &&
        !copy_corner(run, scratch, &sites.exact, count, &trial->blind))
        return false;
    if (learner->mix.count > 0)
        note_leading_source(&learner->mix, variance, &trial->knowledge);
    else if (has_further_rows(learner) && evidence_part(&learner->training) == 1)
        trial->knowledge.learnt = variance;
    return (trial->knowledge.rows_behind == 0 || doubt_measure(run, scratch, &sites, trial, &stand_ins)) &&
           evidence_average(run, learner->arena, trial, &learner->posterior) &&
           posterior_weights(run, learner->arena, &sites, trial, &stand_ins, &learner->posterior, &learner->weights) &&
           (!fits_points ||
            points_fit_add(run, &sites, trial->knowledge.is_calibrated, &learner->posterior, &learner->weights));
}

/* Returns whether any source is given up. One without skill is only worth the rows behind it. */
static bool record_sources(const Learner *learner) {
    const Posterior *posterior = &learner->posterior;
    bool gives_up = false;
    for (const MixPart *part = learner->mix.parts; part < learner->mix.parts + learner->mix.count; part++) {
        SourceRecord *record = &learner->model->provenance.sources[part->number];
        bool is_idle = source_lacks_skill(part->map.source) && posterior->retained < 0.5 &&
                       part->support->calibration.log_factor < 1.5;
        record->weight =
            part->support->share *
            (learner->hidden.targets ? posterior->slope * part->support->calibration.slope : 1 - posterior->unguided);
        if ((posterior->unguided > MOST_UNGUIDED || is_idle) && !part->support->is_trusted &&
            !learner->trial.knowledge.needs_guide && !learner->are_guesses)
            record->outcome = is_idle ? SOURCE_NO_SKILL : SOURCE_SURPLUS;
        gives_up |= !outcome_is_use(record->outcome);
    }
    return gives_up;
}

static bool fit_rest(Learner *learner) {
    const Training *training = &learner->training;
    const Request *request = learner->request;
    double variance = learner->posterior.mean.variance;
    basis_scale_prior(&learner->basis, variance);
    AllRows rows = {training, request->table, &learner->guide, request->settings->cache, request->progress / 2};
    if (has_further_rows(learner) &&
        !fit_all_rows(learner->run, &rows, &learner->basis, &learner->posterior, &learner->weights))
        return false;
    /* The prior was that of a correction, and a later update needs that of the whole function. */
    basis_scale_prior(&learner->basis, fmax(1, learner->trial.knowledge.variance / variance));
    return true;
}

/* Those of the leading source that still count. */
static double retained_rows(const Learner *learner, size_t c) {
    const Plan *plan = &learner->hidden;
    if (learner->mix.count == 0)
        return 0;
    const Source *lead = learner->mix.parts->map.source;
    return learner->posterior.retained * lead->n_rows *
           (plan->targets ? 1 : source_share(lead, learner->request->settings, plan->classes.labels[c]));
}

/* Per class. */
static double *count_rows_behind(const Learner *learner) {
    const Plan *plan = &learner->hidden;
    double *rows = arena_array(&learner->model->arena, plan->classes.count, sizeof *rows);
    for (size_t c = 0; rows && c < learner->training.n_outputs; c++)
        rows[c] = dense_sum(learner->training.held.weights + plan->classes.starts[c], class_size(&plan->classes, c)) +
                  retained_rows(learner, c);
    return rows;
}

/* Balancing divides each class's probability by its share. A guide sets the level of the probabilities in part, so the
 * shares are those that the model expects of the rows, with one more row each. A source's rows count only if they are
 * from the same place. */
static const double *rows_to_balance(const Learner *learner) {
    const Examples *held = &learner->training.held;
    const Lines *values = &learner->posterior.values;
    if (learner->mix.count == 0)
        return learner->model->provenance.class_rows;
    double *rows = arena_buffer(learner->arena, values->count, sizeof *rows);
    Lines excess;
    if (!lines_copy(learner->run, learner->arena, values, &excess))
        return NULL;
    likelihood_loss(&learner->training.sample, values, &excess, NULL);
    for (size_t c = 0; c < values->count; c++)
        rows[c] = 1 + dense_sum(excess.at[c], excess.width) +
                  (learner->mix.parts->support->is_same_place ? retained_rows(learner, c) : 0);
    for (size_t r = 0; r < held->count; r++)
        rows[(size_t)held->targets[r]] += held->weights[r];
    return rows;
}

/* In the log odds of a pair of classes, on the sample. */
static Changes measure_changes(const Learner *learner) {
    const Examples *sample = &learner->training.sample;
    const Lines *values = &learner->posterior.values, *guide = &learner->guide_values;
    double slope = learner->posterior.slope, total = dense_sum(sample->weights, sample->count), shifts = 0, squares = 0;
    for (size_t c = 0; c < values->count; c++) {
        double level = dense_dot(sample->weights, values->at[c], sample->count) / total;
        double guided = dense_dot(sample->weights, guide->at[c], sample->count) / total;
        shifts += pow(
            learner->training.log_shares[c] > ABSENT_CLASS ? level - learner->training.log_shares[c] - guided : 0, 2);
        for (size_t r = 0; r < sample->count; r++)
            squares +=
                sample->weights[r] / total * pow(values->at[c][r] - level - slope * (guide->at[c][r] - guided), 2);
    }
    double per_pair = 2 / ((double)values->count - 1);
    return (Changes){learner->mix.count > 0 ? slope : 0, sqrt(per_pair * shifts), sqrt(per_pair * squares), 0};
}

/* Classes' weights move the functions, which give the label, and the probabilities take that move back. */
static bool describe_classes(const Learner *learner) {
    Model *model = learner->model;
    const Settings *settings = learner->request->settings;
    Provenance *provenance = &model->provenance;
    size_t outputs = model_outputs(model);
    double *slopes = arena_buffer(&model->arena, outputs, sizeof *slopes),
           *shifts = arena_buffer(&model->arena, outputs, sizeof *shifts);
    Changes changes = measure_changes(learner);
    provenance->changes = arena_copy(&model->arena, &changes, 1, sizeof changes);
    const double *balanced = settings->balanced ? rows_to_balance(learner) : NULL;
    if (!run_ok(learner->run))
        return false;
    double first = 0;
    for (size_t c = 0; !model->arena.failed && c < model->n_classes; c++) {
        double rows = balanced && balanced[c] > 0 ? balanced[c] : 1;
        double factor = log(class_weight(settings, model->labels[c]) / rows);
        if (c == 0) {
            first = factor;
            continue;
        }
        slopes[c - 1] = -LOG_ODDS_OF_MARGIN;
        shifts[c - 1] = first - factor;
        model->rho[c - 1] -= shifts[c - 1] / LOG_ODDS_OF_MARGIN;
    }
    if (learner->are_guesses)
        return !model->arena.failed;
    double own =
        learner->training.n_rows / fmax(learner->training.n_rows, dense_sum(provenance->class_rows, model->n_classes));
    double skill = learner->posterior.skill,
           inherited = learner->mix.count > 0 ? learner->mix.parts->map.source->skill : (double)NAN;
    skill = isnan(skill) ? inherited : isnan(inherited) ? skill : own * skill + (1 - own) * inherited;
    provenance->skill = isnan(skill) ? NULL : arena_copy(&model->arena, &skill, 1, sizeof skill);
    model->sigmoid_a = slopes;
    model->sigmoid_b = shifts;
    return !model->arena.failed;
}

static bool has_negative_values(const Learner *learner) {
    const LargeTable *table = learner->request->table;
    const Dataset *data = table && table->data ? table->data : learner->request->data;
    bool found = false;
    for (size_t r = 0; r < data->count; r++)
        found |= data->labels[r] < 0 && dataset_weight(data, r) > 0;
    for (size_t p = 0; p < learner->mix.count; p++)
        found |= learner->mix.parts[p].map.source->has_negative_values;
    return found;
}

static bool assemble(Learner *learner) {
    Model *model = learner->model;
    const Units *units = &learner->training.units;
    Model functions = functions_new(learner->arena, model, learner->guide.model.n_terms + MOST_RADIAL_PARTS + 1);
    lines_mix(&learner->weights, 1, learner->posterior.slope, &learner->guide.weights);
    learner->weights.at[0][learner->basis.constant] += units->level / units->spread;
    if (learner->arena->failed ||
        !functions_add_weights(learner->arena, &learner->basis, &learner->weights, units->spread, &functions) ||
        !functions_add_model(learner->arena, &learner->guide.model, learner->posterior.slope, &functions) ||
        !(model->provenance.class_rows = count_rows_behind(learner)))
        return run_out_of_memory(learner->run);
    model->rho = functions.rho;
    if (functions.n_terms > 0) {
        model->terms = functions.terms;
        model->n_terms = functions.n_terms;
    }
    if (!model_take_copies(learner->run, model))
        return false;
    if (!model->has_class_functions && learner->request->settings->probability)
        model->noise =
            arena_copy(&model->arena, &(double){learner->posterior.noise * units->spread}, 1, sizeof(double));
    if (model->has_class_functions)
        describe_classes(learner);
    else
        model->is_never_negative = !has_negative_values(learner);
    return run_granted(learner->run, &model->arena) && check_size(learner->run, &learner->blending, model);
}

/* The guide is the sources' function times a factor. Scores do not show what an earlier model made of the columns. */
static bool record_earlier_effects(const Learner *learner, const Schema *schema) {
    Model *model = learner->model;
    double factor = 0;
    for (const MixPart *part = learner->mix.parts; part < learner->mix.parts + learner->mix.count; part++)
        factor += part->support->share * part->support->calibration.slope;
    if (!(fabs(factor) > 1e-12) || schema_has_scores(schema) || !curves_are_few(model))
        return true;
    Model earlier = functions_new(learner->arena, model, learner->guide.model.n_terms + MOST_RADIAL_PARTS + 1);
    earlier.schema = schema;
    if (learner->arena->failed ||
        !functions_add_weights(learner->arena, &learner->basis, &learner->guide.weights, learner->training.units.spread,
                               &earlier) ||
        !functions_add_model(learner->arena, &learner->guide.model, 1, &earlier) ||
        (schema && !model_translate(learner->arena, model->schema, &earlier)))
        return run_out_of_memory(learner->run);
    return curves_record_earlier(learner->run, &earlier, 1 / factor, model);
}

/* What a model needs only if it is kept. */
static bool describe(const Learner *learner) {
    Run *run = learner->run;
    Model *model = learner->model;
    const Schema *schema = model->schema;
    Fitted fitted = {&learner->training, &learner->posterior,
                     learner->mix.count > 0 ? learner->mix.parts->map.source->uncertainty : NULL};
    bool has_errors = model->n_classes > 1 && !learner->are_guesses;
    return blend_profile(run, learner->arena, &learner->blending, model) &&
           (!has_errors || uncertainty_fit(run, &fitted, model)) &&
           blend_layout(run, learner->arena, &learner->blending, &learner->rare, model) &&
           record_earlier_effects(learner, schema);
}

static bool learn(Learner *learner, const Plan *plan, const Support *support) {
    Run *run = learner->run;
    Model *model = learner->model;
    Arena scratch = {0};
    model->has_class_functions = !plan->targets;
    model->provenance.cost = NAN;
    model->provenance.nu = model->provenance.tube = 0;
    if (!blend_hide_rarities(run, learner->arena, &learner->blending, &learner->hidden, &learner->rare, model))
        return false;
    if (model->n_classes > 1) {
        Plan counted = *plan; /* the model's records count what the sources give */
        counted.provenance = model->provenance;
        bool ok = gather_rows(learner, &counted, support) && make_basis(learner) && fit_sample(learner, &scratch);
        arena_free(&scratch);
        run_advance(run, learner->request->progress / 2);
        if (!ok || record_sources(learner) || !fit_rest(learner) || !assemble(learner))
            return run_ok(run);
    }
    return learner->request->in_fold || describe(learner);
}

Model *learn_model(Run *run, const Request *request, const Blending *blending, const Support *support,
                   bool are_guesses) {
    Arena arena = {0};
    memory_expect_reuse();
    Learner *learner = arena_array(&arena, 1, sizeof *learner);
    Model *model = run_granted(run, &arena) ? model_of_plan(run, blending->plan) : NULL;
    if (model) {
        *learner = (Learner){run, &arena, request, are_guesses, *blending, .model = model};
        learn(learner, blending->plan, support);
    }
    arena_free(&arena);
    return model_unless_failed(run, model);
}
