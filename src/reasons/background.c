#include "reasons/background.h"

#include "base/ranking.h"

enum { MOST_CATEGORIES = 100 };
/* In spreads from the mean: the middles of the profile's bins, and the reach of usual numbers. */
static const double MIDDLES[N_CUTS + 1] = {-1.7, -0.85, -0.25, 0.25, 0.85, 1.7}, USUAL_REACH = 2.5;

int32_t model_first_index(const Model *model) {
    return model->schema || !model_counts_from_zero(model);
}

size_t model_columns(const Model *model) {
    return model->schema ? model->schema->count : model_features(model) + 1 - (size_t)model_first_index(model);
}

State state_of_number(Arena *arena, const BackgroundColumn *column, double number) {
    RowWriter writer = row_writer(arena, 1);
    if (arena->failed)
        return (State){0};
    row_put(&writer, column->index, number);
    return (State){row_finish(&writer), 0, number};
}

/* The bins' middles are moved so as to have the column's mean and spread, which is exact for two values. */
static void add_numbers(Arena *arena, const ColumnProfile *profile, size_t n_rows, BackgroundColumn *column) {
    double shares[N_CUTS + 1], mean = 0, squares = 0;
    for (size_t bin = 0; bin <= N_CUTS; bin++) {
        double above = bin < N_CUTS ? (double)profile->above[bin] : 0,
               from = (double)(bin ? profile->above[bin - 1] : n_rows);
        shares[bin] = fmax(0, from - above) / (double)n_rows;
        mean += shares[bin] * MIDDLES[bin];
        squares += shares[bin] * MIDDLES[bin] * MIDDLES[bin];
    }
    double factor = profile->spread / sqrt(fmax(squares - mean * mean, 1e-12));
    double least = column->field ? column->field->least : -INFINITY,
           greatest = column->field ? column->field->greatest : INFINITY;
    least = fmin(least, profile->mean);
    greatest = fmax(greatest, profile->mean);
    column->least = fmax(least, profile->mean - USUAL_REACH * profile->spread);
    column->greatest = fmin(greatest, profile->mean + USUAL_REACH * profile->spread);
    for (size_t bin = 0; bin <= N_CUTS; bin++) {
        State *state = &column->states[column->n_states];
        *state =
            state_of_number(arena, column, fmin(fmax(profile->mean + factor * (MIDDLES[bin] - mean), least), greatest));
        state->share = shares[bin];
        column->n_states += shares[bin] > 0;
    }
    if (column->n_states <= 2) {
        column->least = column->states->number;
        column->greatest = column->states[larger_size(1, column->n_states) - 1].number;
    }
}

static void add_categories(Arena *arena, BackgroundColumn *column) {
    const Field *field = column->field;
    size_t count = smaller_size(field->n_categories, MOST_CATEGORIES);
    Ranked *order = arena_buffer(arena, field->n_categories, sizeof *order);
    RowWriter writer = row_writer(arena, count);
    if (arena->failed)
        return;
    double listed = 0, total = 0;
    size_t n_unknown = 0; /* a table of many categories keeps no share of the rare ones */
    for (size_t i = 0; i < field->n_categories; i++) {
        order[i] = (Ranked){field->categories[i].share, i};
        listed += order[i].key;
        n_unknown += order[i].key == 0;
    }
    ranking_sort(order, field->n_categories);
    for (size_t i = 0; i < count; i++) {
        double share = order[i].key > 0 ? order[i].key
                                        : fmax(1e-9, 1 - listed) / (double)(count - (field->n_categories - n_unknown));
        row_put(&writer, column->index + (int32_t)order[i].index, 1);
        column->states[column->n_states++] =
            (State){row_finish(&writer), share, NAN, field->categories[order[i].index].text};
        total += share;
    }
    for (size_t i = 0; i < count; i++)
        column->states[i].share /= total;
}

/* As the model's rows have a gap, or a column that is lacking. */
static State state_of_fills(Arena *arena, const Schema *schema, const Field *field, bool is_lacking) {
    RowWriter writer = row_writer(arena, field_width(field) + field->n_gaps);
    for (size_t i = 0; !arena->failed && i < field_width(field); i++)
        row_put(&writer, (int32_t)(field->first + i) + 1,
                feature_fill(schema_feature(schema, (int32_t)(field->first + i) + 1)));
    for (size_t i = 0; !arena->failed && i < field->n_gaps; i++)
        row_put(&writer, (int32_t)(field->first_gap + i) + 1, is_lacking ? field->gaps[i].share : i == 0);
    return arena->failed ? (State){0} : (State){row_finish(&writer), 1, NAN, ""};
}

static void add_field(Arena *arena, const Model *model, BackgroundColumn *column) {
    const Field *field = column->field;
    int32_t slot = features_slot(&model->profile.features, column->index);
    if (column->number >= model->schema->n_given) {
        column->states[column->n_states++] = state_of_fills(arena, model->schema, field, true);
        return;
    }
    if (field->role == ROLE_CATEGORY) {
        add_categories(arena, column);
    } else if (slot >= 0) {
        add_numbers(arena, &model->profile.columns[slot], model->profile.n_rows, column);
    } else { /* it is nearly always 0 */
        column->states[column->n_states] = state_of_number(arena, column, 0);
        column->states[column->n_states++].share = 1;
        column->least = fmin(0, field->least);
        column->greatest = fmax(0, field->greatest);
    }
    double gaps = field->n_gaps > 0 ? fmin(1, field->gaps->share) : 0;
    for (size_t i = 0; i < column->n_states; i++)
        column->states[i].share *= 1 - gaps;
    column->states[column->n_states] = state_of_fills(arena, model->schema, field, false);
    column->states[column->n_states].share = gaps;
    column->n_states += gaps > 0;
}

bool background_of_model(Arena *arena, const Model *model, Background *background) {
    const Schema *schema = model->schema;
    const Profile *profile = &model->profile;
    size_t most = schema ? schema->count : profile->features.count;
    int32_t first_index = model_first_index(model);
    *background = (Background){model, 0, arena_buffer(arena, most, sizeof(BackgroundColumn))};
    for (size_t c = 0; !arena->failed && c < most; c++) {
        const Field *field = schema ? &schema->fields[c] : NULL;
        if (field && field_width(field) == 0)
            continue;
        int32_t index = field ? (int32_t)field->first + 1 : profile->features.indices[c];
        size_t room =
            (field && field->role == ROLE_CATEGORY ? smaller_size(field->n_categories, MOST_CATEGORIES) : N_CUTS + 1) +
            1;
        BackgroundColumn *column = &background->columns[background->count++];
        *column = (BackgroundColumn){field ? c : (size_t)(index - first_index), field, index, 0,
                                     arena_array(arena, room, sizeof(State))};
        if (column->states && field)
            add_field(arena, model, column);
        else if (column->states)
            add_numbers(arena, &profile->columns[c], profile->n_rows, column);
    }
    return !arena->failed;
}

static int compare_numbers(const void *number, const void *column) {
    size_t wanted = *(const size_t *)number, found = ((const BackgroundColumn *)column)->number;
    return (wanted > found) - (wanted < found);
}

size_t background_place(const Background *background, int32_t index) {
    const Model *model = background->model;
    const Field *field = schema_feature(model->schema, index).field;
    if (!model->schema)
        return (size_t)(ptrdiff_t)(background->count ? features_slot(&model->profile.features, index) : -1);
    const BackgroundColumn *found =
        field ? bsearch(&(size_t){(size_t)(field - model->schema->fields)}, background->columns, background->count,
                        sizeof *found, compare_numbers)
              : NULL;
    return found ? (size_t)(found - background->columns) : SIZE_MAX;
}
