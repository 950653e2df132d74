#include "learn/new_basis.h"

#include "blend/places.h"

#include <math.h>

/* The radial parts together have so many means for the root of the rows and of half the classes, within these limits.
 * The last two are on the rows that count, and on the means times the outputs. */
static const double MEANS_PER_ROOT = 6, LEAST_MEANS = 800, MOST_MEANS = 2400, MOST_COUNTED_ROWS = 40000,
                    MOST_COEFFICIENTS = 300000;
/* Means are made of at most so many times the rows that they need. */
enum { SURPLUS_OF_ROWS = 4 };
/* With so many rows for each mean, one part with all the means does more than two with half. It is the straight one,
 * unless the other has so many times its variance. */
static const double ROWS_FOR_ONE_PART = 4, LEAD_OF_RAMPS = 4;
/* A radial part with less of the prior's variance is left out. */
static const double LEAST_PART = 0.03;

/* The rows that the basis may be made of, with their rare values hidden. */
typedef struct {
    const Row *points;
    CodedRows coded;
    Scaling given;
} Material;

static Row *joined_rows(Arena *arena, const Row *first, const size_t *picks, size_t n_first, const Row *second,
                        size_t n_second) {
    Row *rows = arena_buffer(arena, n_first + n_second, sizeof *rows);
    for (size_t r = 0; rows && r < n_first + n_second; r++)
        rows[r] = r < n_first ? first[picks ? picks[r] : r] : second[r - n_first];
    return rows;
}

static bool gather_material(Run *run, Arena *arena, const BasisRequest *request, Material *material) {
    const Plan *plan = request->blending->plan;
    const Training *training = request->training;
    size_t n_points = request->points.count, n_sampled = training->n_sampled;
    material->points = rarities_hide(arena, request->rare, request->points.rows, n_points);
    if (!run_granted(run, arena))
        return false;
    size_t *groups = plan_has_groups(plan) ? arena_buffer(arena, n_sampled + n_points, sizeof *groups) : NULL;
    for (size_t r = 0; groups && r < n_sampled + n_points; r++)
        groups[r] = r < n_sampled ? plan_group(plan, training->origins[r]) : SIZE_MAX - r;
    CodedRows *coded = &material->coded;
    *coded = (CodedRows){plan->schema,
                         request->is_table,
                         joined_rows(arena, plan->rows, NULL, plan->count, material->points, n_points),
                         joined_rows(arena, plan->rows, training->origins, n_sampled, material->points, n_points),
                         plan->count + n_points,
                         n_sampled + n_points,
                         groups,
                         training->n_rows,
                         request->blending->least};
    if (!run_granted(run, arena) || request->scaling == SCALING_RAMPS)
        return run_ok(run);
    coded->given = &material->given;
    return scaling_fit(run, arena, request->scaling, plan->schema, coded->held, coded->n_held, &material->given) &&
           (blend_ranges(arena, request->blending, coded->held, coded->n_held, &material->given) ||
            run_out_of_memory(run));
}

static size_t means_wanted(const Training *training) {
    double outputs = (double)training->n_outputs,
           means = MEANS_PER_ROOT * sqrt(fmin(training->n_rows, MOST_COUNTED_ROWS) * fmax(1, outputs / 2));
    return (size_t)fmin(fmax(means, LEAST_MEANS), fmin(MOST_MEANS, MOST_COEFFICIENTS / outputs));
}

static void add_member(Members *members, size_t c, Row row, size_t source) {
    size_t at = members->all.classes.starts[c + 1]++;
    members->all.rows[at] = row;
    members->sources[at] = source;
    members->is_vector[at] = true;
}

/* A class with few rows brings them all. */
static bool list_members(Arena *arena, const BasisRequest *request, const Material *material, size_t most,
                         Members *members) {
    const Plan *plan = request->blending->plan;
    const Examples *points = &request->points;
    size_t n_classes = plan->classes.count, wanted = SURPLUS_OF_ROWS * larger_size(1, request->blending->least) * most;
    Random random = random_stream(0, STREAM_CLUSTERS, 0);
    *members = members_new(arena, n_classes, plan->count + points->count);
    for (size_t c = 0; !arena->failed && c < n_classes; c++) {
        size_t size = class_size(&plan->classes, c);
        size_t taken = smaller_size(size, larger_size(wanted * size / plan->count, wanted / n_classes / 2));
        members->all.classes.starts[c + 1] = members->all.classes.starts[c];
        for (size_t i = 0; i < taken; i++)
            add_member(members, c, plan->rows[plan->classes.starts[c] + random_stratified(&random, i, taken, size)],
                       OWN_ROW);
        for (size_t p = 0; p < points->count; p++)
            if ((plan->targets ? 0 : (size_t)points->targets[p]) == c)
                add_member(members, c, material->points[p], request->sources[p]);
    }
    return !arena->failed;
}

static bool place_means(Run *run, Arena *arena, const BasisRequest *request, const Material *material, size_t most,
                        SourceRecord *records, Basis *basis) {
    Members members, places;
    Placing placing = {request->blending->plan, &members, &basis->radial[basis->n_radial - 1].term.scaling,
                       request->blending->least, most};
    if (!list_members(arena, request, material, most, &members))
        return run_out_of_memory(run);
    if (!places_choose(run, arena, &placing, &places))
        return false;
    size_t count = class_rows_count(&places.all);
    basis->n_radial = count > 0 ? basis->n_radial : 0;
    for (RadialPart *part = basis->radial; part < basis->radial + basis->n_radial; part++) {
        part->term.count = count;
        part->term.starts = places.all.classes.starts;
        part->term.vectors = places.all.rows;
        for (size_t v = 0; v < count; v++)
            if (places.sources[v] != OWN_ROW)
                records[places.sources[v]].held++;
    }
    return true;
}

/* One term has the features of both codings. */
static bool add_linear_part(Arena *arena, const Coding *coding, const Relevances *relevances, Term *term) {
    double total = relevances->linear[CODING_STRAIGHT] + relevances->linear[CODING_RAMPS];
    *term = (Term){{KERNEL_LINEAR}, .variance = total};
    for (size_t i = 0; i < N_CODINGS; i++)
        if (i < coding->count && !coding_add(arena, coding, i == CODING_RAMPS ? CODING_FINE : CODING_STRAIGHT,
                                             relevances->linear[i] / total, relevances->columns, &term->scaling))
            return false;
    return true;
}

/* Radial functions fade beyond the rows, where a trend should go on. So they see a value as no farther than any row's.
 */
static bool add_radial_parts(Arena *arena, const Coding *coding, const Relevances *relevances, size_t most,
                             Basis *basis) {
    double total = coding->scalings->ramps ? basis->linear.variance : 0;
    for (size_t i = 0; i < coding->count; i++)
        total += relevances->radial[i];
    for (size_t i = 0; i < coding->count && basis->n_radial < most; i++) {
        bool gives_way =
            most == 1 && i + 1 < coding->count && relevances->radial[i + 1] > LEAD_OF_RAMPS * relevances->radial[i];
        if (relevances->radial[i] < LEAST_PART * total ||
            (gives_way && relevances->radial[i + 1] >= LEAST_PART * total))
            continue;
        Term *term = &basis->radial[basis->n_radial++].term;
        *term = (Term){{KERNEL_RBF, .gamma = relevances->gammas[i]}, .variance = relevances->radial[i]};
        if (!coding_add(arena, coding, i == CODING_RAMPS ? CODING_RAMPS : CODING_WITHIN_RANGE, 1, relevances->columns,
                        &term->scaling))
            return false;
    }
    return true;
}

bool basis_make(Run *run, Arena *arena, const BasisRequest *request, const Samples *samples, SourceRecord *records,
                Basis *basis) {
    Material material;
    Coding coding;
    Relevances relevances;
    size_t room = request->blending->most_vectors, n_weights = row_width(request->blending->plan->classes.count);
    bool has_weights = n_weights <= room / 2 || room == 1;
    room -= has_weights ? smaller_size(room, n_weights) : 0;
    double members = request->training->n_rows + (double)request->points.count;
    Outlook outlook = {request->narrowness,
                       members / (double)(request->training->n_outputs * larger_size(1, request->blending->least)),
                       request->training->n_rows};
    *basis = (Basis){0};
    if (!gather_material(run, arena, request, &material) || !coding_fit(run, arena, &material.coded, &coding) ||
        !relevances_learn(run, arena, &coding, samples, outlook, &relevances))
        return false;
    size_t wanted = means_wanted(request->training);
    size_t most_parts =
        room < wanted || request->training->n_rows > ROWS_FOR_ONE_PART * (double)wanted ? room > 0 : MOST_RADIAL_PARTS;
    if (!add_linear_part(arena, &coding, &relevances, &basis->linear) ||
        !add_radial_parts(arena, &coding, &relevances, most_parts, basis))
        return run_out_of_memory(run);
    size_t most = smaller_size(room, wanted) / larger_size(1, basis->n_radial);
    return (basis->n_radial == 0 || place_means(run, arena, request, &material, most, records, basis)) &&
           basis_find_features(run, arena, material.coded.held,
                               has_weights && n_weights <= request->blending->most_vectors ? material.coded.n_held : 0,
                               NULL, basis) &&
           basis_open(run, arena, basis);
}

/* Adds the ramps of those features that the scaling lacks. */
static bool extend_ramps(Arena *arena, const Scaling *further, Scaling *scaling) {
    const Scaling old = *scaling;
    size_t most = old.features.count + further->features.count, count = 0;
    int32_t *indices = arena_buffer(arena, most, sizeof *indices);
    *scaling = (Scaling){SCALING_RAMPS,
                         {0},
                         arena_array(arena, most, sizeof(double)),
                         arena_buffer(arena, most, sizeof(double)),
                         arena_buffer(arena, most, sizeof(Ramps))};
    for (size_t a = 0, b = 0; !arena->failed && (a < old.features.count || b < further->features.count); count++) {
        int32_t in_old = a < old.features.count ? old.features.indices[a] : INT32_MAX;
        int32_t in_further = b < further->features.count ? further->features.indices[b] : INT32_MAX;
        indices[count] = in_old <= in_further ? in_old : in_further;
        scaling->spreads[count] = in_old <= in_further ? old.spreads[a] : further->spreads[b];
        scaling->ramps[count] = in_old <= in_further ? old.ramps[a] : further->ramps[b];
        a += in_old <= in_further;
        b += in_further <= in_old;
    }
    return !arena->failed && features_of_indices(&scaling->features, arena, indices, count);
}

static bool add_further_features(Run *run, Arena *arena, const Material *material, Scaling *scaling) {
    Coding coding;
    Term usual;
    if (!scaling->ramps || !coding_fit(run, arena, &material->coded, &coding) || !coding.scalings->ramps)
        return run_ok(run);
    Relevances equal = {{1, coding.count > 1}, .columns = arena_buffer(arena, coding.n_columns, sizeof(double))};
    for (size_t c = 0; equal.columns && c < coding.n_columns; c++)
        equal.columns[c] = 1 / (double)coding.n_columns;
    return (equal.columns && add_linear_part(arena, &coding, &equal, &usual) &&
            extend_ramps(arena, &usual.scaling, scaling)) ||
           run_out_of_memory(run);
}

bool basis_continue(Run *run, Arena *arena, const BasisRequest *request, const Model *model, Basis *basis) {
    Material material;
    const Term *weights = basis_take_terms(model, basis);
    return gather_material(run, arena, request, &material) &&
           add_further_features(run, arena, &material, &basis->linear.scaling) &&
           basis_find_features(run, arena, material.coded.held, weights ? material.coded.n_held : 0, weights, basis) &&
           basis_open(run, arena, basis);
}
