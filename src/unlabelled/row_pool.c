#include "unlabelled/row_pool.h"

#include "data/row_set.h"
#include "data/translation.h"
#include "kernel/distances.h"
#include "train/train.h"
#include "transfer/align.h"
#include "transfer/choose_scaling.h"
#include "transfer/labels.h"
#include "transfer/measure/warnings.h"

#include <math.h>
#include <string.h>

/* ---- Columns ---- */

/* Sparse rows may have features that the other side never saw. A last one that nearly all have is a further column. */
static bool has_further_column(const Row *rows, size_t count, size_t width, size_t other_width) {
    size_t filled = 0;
    for (size_t r = 0; width > other_width && r < count; r++)
        filled += row_lookup(&rows[r], (int32_t)width) != 0;
    return 10 * filled > 9 * count;
}

static bool check_widths(Run *run, const Dataset *data, const char *other, const Row *rows, size_t count,
                         size_t width) {
    size_t own = data->schema ? data->schema->n_value_features : (size_t)data->largest_index;
    return !(has_further_column(data->rows, data->count, own, width) || has_further_column(rows, count, width, own)) ||
           RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "%s has %zu features, and %s has %zu; they must have the same columns",
                    dataset_name(data), own, other, width);
}

static bool check_sources(Run *run, const Request *request) {
    size_t usable = 0;
    for (const Source *source = request->sources; source < request->sources + request->n_sources; source++) {
        usable += source->flaw == SOURCE_USED;
        if (source->flaw == SOURCE_USED && !(source->schema && request->data->schema))
            check_widths(run, request->data, source->name, source->points.rows, source->points.count,
                         source->n_features);
    }
    if (request->n_sources > 0 && usable == 0)
        run_record(run, ACCGEN_ERR_ARGUMENT, "no source suits %s. Source %s: %s", dataset_name(request->data),
                   request->sources->name, outcome_reason(request->sources->flaw));
    check_maps(run, request);
    return run_ok(run) && check_column_units(run, request);
}

/* ---- Rows ---- */

static bool join_rows(Run *run, Arena *arena, const Dataset *data, Dataset more, Dataset *all) {
    if (more.count > 0 && !more.labels)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the labelled rows have no labels");
    if (more.count > 0 &&
        (data->schema && more.schema ? !arrange_columns(run, arena, data->schema, &more)
                                     : !check_widths(run, data, more.file ? more.file : "the labelled data", more.rows,
                                                     more.count, (size_t)more.largest_index)))
        return false;
    *all = (Dataset){.count = data->count + more.count, .file = data->file, .schema = data->schema};
    all->largest_index = data->largest_index > more.largest_index ? data->largest_index : more.largest_index;
    all->has_index_zero = data->has_index_zero || more.has_index_zero;
    all->rows = arena_buffer(arena, all->count, sizeof *all->rows);
    all->labels = arena_buffer(arena, all->count, sizeof *all->labels);
    names_copy(arena, &more.names, &all->names);
    bool is_table = data->schema && data->file && data->labels;
    for (size_t i = 0; is_table && i < data->names.count; i++)
        if (!names_find(&all->names, data->names.items[i].label))
            names_add(&all->names, arena, data->names.items[i].label, data->names.items[i].text);
    if (!run_granted(run, arena))
        return false;
    for (size_t r = 0; r < data->count; r++) {
        all->rows[r] = data->rows[r];
        all->labels[r] = is_table ? data->labels[r] : (double)NAN;
    }
    for (size_t r = 0; r < more.count; r++) {
        all->rows[data->count + r] = more.rows[r];
        all->labels[data->count + r] = more.labels[r];
    }
    return true;
}

/* The first `n_data` rows are the data's. */
static bool split_rows(Run *run, Arena *arena, const Dataset *all, size_t n_data, RowPool *pool) {
    size_t *picks = arena_buffer(arena, all->count, sizeof *picks), count = 0;
    for (size_t r = 0; picks && r < all->count; r++)
        if (!isnan(all->labels[r]))
            picks[count++] = r;
    RowSet labelled = row_set_new(arena, count);
    if (!run_granted(run, arena) || !picks || !dataset_subset(run, arena, all, picks, count, &pool->labelled))
        return false;
    for (size_t r = 0; r < pool->labelled.count; r++)
        row_set_add(&labelled, &pool->labelled.rows[r], 0);
    count = 0;
    for (size_t r = 0; r < n_data; r++)
        if (isnan(all->labels[r]) && (pool->labelled.count == 0 || !row_set_has(&labelled, &all->rows[r], 0)))
            picks[count++] = r;
    pool->request.data = &pool->unlabelled;
    return dataset_subset(run, arena, all, picks, count, &pool->unlabelled);
}

/* ---- Classes ---- */

static bool list_classes(Run *run, Arena *arena, const Classes *own, RowPool *pool) {
    Labels known;
    if (!labels_of_sources(run, arena, &pool->request, &known))
        return false;
    Classes *classes = &pool->classes;
    classes->labels = arena_buffer(arena, known.count + own->count, sizeof *classes->labels);
    if (!run_granted(run, arena))
        return false;
    memcpy(classes->labels, known.labels, known.count * sizeof *known.labels);
    classes->count = pool->n_source_classes = known.count;
    for (size_t c = 0; c < own->count; c++)
        if (class_with_label(known.labels, known.count, own->labels[c]) == NO_CLASS)
            classes->labels[classes->count++] = own->labels[c];
    return classes->count <= MAX_CLASSES ||
           RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the sources and the labels have more than %d classes", MAX_CLASSES);
}

bool row_pool_can_keep(const RowPool *pool) {
    for (size_t s = 0; s < pool->request.n_sources; s++)
        if (pool->request.sources[s].flaw == SOURCE_USED && !pool->request.sources[s].has_points)
            return false;
    return true;
}

/* The user vouches for the sources, and the labels may overrule that. */
static bool train_teacher(Run *run, RowPool *pool) {
    Settings settings = *pool->request.settings;
    settings.keep = row_pool_can_keep(pool);
    settings.tune = 1;
    set_blend(&settings, 0);
    settings.max_vectors = 0;
    Request request = pool->request;
    request.settings = &settings;
    request.data = &pool->labelled;
    request.method = request.n_sources ? &METHOD_AUTO : &METHOD_NONE;
    request.in_fold = true;
    request.progress = 0;
    for (size_t s = 0; s < request.n_sources; s++)
        ((Source *)request.sources)[s].trusted = true; /* the pool has its own copies */
    run_mute(run);
    pool->teacher = train_model(run, &request);
    run_unmute(run);
    return pool->teacher != NULL;
}

/* Reads the rows through the usable sources, and puts them in their columns. */
static bool gather_rows(Run *run, Arena *arena, const Request *request, const Dataset *labelled, RowPool *pool) {
    *pool = (RowPool){*request};
    Dataset more = labelled ? *labelled : (Dataset){0}, *all = arena_buffer(arena, 1, sizeof *all);
    if (!run_granted(run, arena) || !read_through_sources(run, arena, &pool->request) ||
        !read_like_data(run, arena, pool->request.data, &more) || !join_rows(run, arena, pool->request.data, more, all))
        return false;
    pool->request.data = all;
    return request_suit_type(run, arena, &pool->request) && align_columns(run, arena, &pool->request) &&
           split_rows(run, arena, pool->request.data, request->data->count, pool);
}

/* Lists the classes and trains the teacher. The sources that it contradicts get that as their flaw. */
static bool learn_from_labels(Run *run, Arena *arena, RowPool *pool, Source *sources, bool *any_contradicted) {
    Classes own = {0};
    *any_contradicted = false;
    if (!type_is_classifier(pool->request.settings->type))
        return true;
    if ((pool->labelled.count > 0 && !classes_group(run, arena, &pool->labelled, &own, &(size_t *){NULL})) ||
        !list_classes(run, arena, &own, pool) || (own.count > 1 && !train_teacher(run, pool)))
        return false;
    for (size_t s = 0; pool->teacher && s < pool->teacher->provenance.n_sources; s++) {
        if (sources[s].flaw == SOURCE_USED && pool->teacher->provenance.sources[s].outcome == SOURCE_CONTRADICTED) {
            sources[s].flaw = SOURCE_CONTRADICTED;
            *any_contradicted = true;
        }
    }
    return true;
}

bool row_pool_open(Run *run, Arena *arena, const Request *given, const Dataset *labelled, RowPool *pool) {
    *pool = (RowPool){0};
    if (given->settings->kernel == KERNEL_PRECOMPUTED)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "this needs the rows' features, which a precomputed kernel lacks");
    Settings *settings = arena_copy(arena, given->settings, 1, sizeof *settings);
    Source *sources = arena_copy(arena, given->sources, given->n_sources, sizeof *sources);
    if (!run_granted(run, arena))
        return false;
    settings->type = type_of_unlabelled(settings, sources, given->n_sources);
    for (Source *source = sources; source < sources + given->n_sources; source++) {
        source->trusted = false;
        source->flaw = source->n_classes < 2 ? SOURCE_FEW_CLASSES : source->flaw;
    }
    Request request = {given->data, sources, given->n_sources, settings, given->progress};
    bool starts_again;
    bool ok = gather_rows(run, arena, &request, labelled, pool) && check_sources(run, &pool->request) &&
              learn_from_labels(run, arena, pool, sources, &starts_again);
    run_mute(run);
    while (ok && starts_again) {
        row_pool_close(pool);
        ok = gather_rows(run, arena, &request, labelled, pool) &&
             learn_from_labels(run, arena, pool, sources, &starts_again);
    }
    run_unmute(run);
    return ok;
}

void row_pool_close(RowPool *pool) {
    model_free(pool->teacher);
}

/* ---- Samples ---- */

static const Row *scale_sample(Run *run, Arena *arena, const RowPool *pool, const PoolSample *sample) {
    Plan plan = {
        .count = sample->count, .rows = sample->rows, .schema = pool->unlabelled.schema, .kernel = {KERNEL_CLOSENESS}};
    plan.source_of = arena_buffer(arena, plan.count, sizeof *plan.source_of);
    for (size_t r = 0; plan.source_of && r < plan.count; r++)
        plan.source_of[r] = OWN_ROW;
    return run_granted(run, arena) && choose_scaling(run, arena, &pool->request, false, &plan) ? plan.scaled : NULL;
}

bool pool_sample_measure(Run *run, Arena *arena, const RowPool *pool, const Dataset *unlabelled, size_t most_labelled,
                         PoolSample *sample) {
    Dataset labelled;
    if (!dataset_sample(run, arena, &pool->labelled, most_labelled, pool->request.settings->seed, &labelled))
        return false;
    size_t count = unlabelled->count + labelled.count;
    *sample =
        (PoolSample){count, unlabelled->count, arena_buffer(arena, count, sizeof(Row)),
                     arena_buffer(arena, count, sizeof(size_t)), arena_buffer(arena, count, count * sizeof(double))};
    if (!run_granted(run, arena))
        return false;
    for (size_t r = 0; r < count; r++) {
        sample->rows[r] = r < unlabelled->count ? unlabelled->rows[r] : labelled.rows[r - unlabelled->count];
        sample->class_of[r] = r < unlabelled->count || pool->classes.count == 0
                                  ? NO_CLASS
                                  : class_with_label(pool->classes.labels, pool->classes.count,
                                                     (int32_t)labelled.labels[r - unlabelled->count]);
    }
    const Row *scaled = scale_sample(run, arena, pool, sample);
    if (!scaled || !squared_distances(run, scaled, count, scaled, count, sample->squares))
        return false;
    for (size_t r = 0; r < count; r++) {
        sample->squares[r * count + r] = 0;
        for (size_t other = 0; other < r; other++) /* rounding may differ on the two sides */
            sample->variance +=
                (sample->squares[other * count + r] = sample->squares[r * count + other]) / (double)(count * count);
    }
    return true;
}
