#include "learn/coded_sample.h"

#include "kernel/columns.h"

static bool code_points(Run *run, Arena *arena, const Coding *coding, CodingForm form, const Examples *examples,
                        CodedPoints *coded) {
    const Scaling *scaling = &coding->scalings[form];
    const Row *rows = scaling_apply(run, arena, scaling, true, examples->rows, examples->count);
    if (!rows ||
        !points_pack_listed(run, arena, &(Kernel){.kind = KERNEL_CLOSENESS}, rows, examples->count, &coded->points))
        return false;
    if (coding->n_columns < 2)
        return true;
    const Features *features = &coded->points.format.features;
    coded->column_of = arena_buffer(arena, features->count, sizeof(size_t));
    for (size_t slot = 0; coded->column_of && slot < features->count; slot++)
        coded->column_of[slot] =
            coding->column_of[features_slot(&scaling->features, features->indices[slot] / MOST_RAMPS)];
    return forms_open(run, arena, rows, examples->count, features, &coded->forms);
}

bool sample_code(Run *run, Arena *arena, const Coding *coding, const Examples *examples, CodedSample *sample) {
    *sample = (CodedSample){coding, examples->count};
    for (size_t i = 0; i < coding->count && run_ok(run); i++)
        code_points(run, arena, coding, (CodingForm)i, examples, &sample->in[i]);
    return run_ok(run);
}

bool coded_closeness(Run *run, Arena *arena, const CodedPoints *coded, const double *relevances, double gamma,
                     Reals *closeness) {
    size_t n_slots = coded->points.format.features.count;
    double *factors = arena_buffer(arena, n_slots, sizeof *factors);
    Points points;
    Columns columns;
    for (size_t slot = 0; factors && slot < n_slots; slot++)
        factors[slot] = sqrt(2 * gamma * (coded->column_of ? relevances[coded->column_of[slot]] : 1));
    return run_granted(run, arena) && points_rescale(run, arena, &coded->points, factors, &points) &&
           columns_pack(run, arena, (Selection){&points, NULL, 0, points.count}, &columns) &&
           columns_square_in_floats(run, arena, &columns, closeness);
}
