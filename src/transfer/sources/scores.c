/* An earlier model of any kind, of which the data has only the output. It becomes a linear function of those columns,
 * after a logarithm for probabilities, and so can be judged, mixed in and exported like any other source. */
#include "transfer/sources/source.h"

#include "base/random.h"

#include <stdio.h>
#include <string.h>

bool source_of_scores(Run *run, Arena *arena, const char *const *columns, size_t count, Source *source) {
    Schema schema = {arena_array(arena, count, sizeof(Field)), count, count};
    *source = (Source){.skill = NAN};
    if (count == 0 || count > MAX_CLASSES)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "scores take 1 to %d columns", MAX_CLASSES);
    for (size_t c = 0; run_granted(run, arena) && run_ok(run) && c < count; c++) {
        bool is_probability = *label_in_heading(columns[c]).text;
        if (!*columns[c] || (count > 1 && !is_probability))
            run_record(run, ACCGEN_ERR_ARGUMENT,
                       "several columns of scores must each be headed P(LABEL), and '%.60s' is not; give each further "
                       "model its own --scores",
                       columns[c]);
        schema.fields[c] = (Field){columns[c], ROLE_NUMBER, .least = -1e300, .greatest = 1e300,
                                   .score = is_probability ? SCORE_PROBABILITY : SCORE_ANY};
        source->fingerprint += random_hash(columns[c]);
    }
    source->schema = run_ok(run) ? schema_copy(arena, &schema) : NULL;
    return run_granted(run, arena) && run_ok(run);
}

/* Gives the source's columns their values' range, and marks them in the data's. */
static bool mark_columns(Run *run, const Dataset *data, Schema *ours, Schema *theirs) {
    for (Field *field = theirs->fields; field < theirs->fields + theirs->count; field++) {
        Field *column = ours ? (Field *)schema_find(ours, field->name) : NULL;
        if (!column || column->role != ROLE_NUMBER)
            return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                            "%s has no column of numbers named '%.60s'; scores need a table with a header",
                            dataset_name(data), field->name);
        column->score = field->score;
        field->least = INFINITY;
        field->greatest = -INFINITY;
        for (size_t r = 0; r < data->count; r++) {
            double value = row_lookup(&data->rows[r], (int32_t)column->first + 1);
            if (field->score == SCORE_PROBABILITY && !(value >= 0 && value <= 1))
                return dataset_reject(run, data, r, "'%.60s' is %g, and a probability must be from 0 to 1", field->name,
                                      value);
            field->least = fmin(field->least, value);
            field->greatest = fmax(field->greatest, value);
        }
    }
    return true;
}

/* A small batch may have one class. If that is the column's own, nothing names the other. */
static bool take_class_and_other(Run *run, Arena *arena, const Dataset *data, int32_t present, const char *named,
                                 Model *model) {
    Spelling other = spell(&data->names, present);
    model->labels[0] = label_of_text(named);
    model->labels[1] = present;
    if (present == model->labels[0]) {
        snprintf(other.text, sizeof other.text, "not %.60s", named);
        model->labels[1] = label_of_text(other.text);
        run_say(run, ACCGEN_EVENT_WARNING, "%s has no class but %.60s, so the other is called '%s'; --map renames it",
                dataset_name(data), named, other.text);
    }
    names_add(&model->names, arena, model->labels[0], named);
    names_add(&model->names, arena, model->labels[1], other.text);
    return run_granted(run, arena);
}

/* Without labels, a column speaks for the class that it names, or else for 1 against 0. */
static bool take_unseen_classes(Run *run, Arena *arena, const Dataset *data, const char *named, Model *model) {
    double number = 1;
    bool is_digit =
        !*named || ((text_is_number(named, &number) || text_is_truth(named, &number)) && (number == 0 || number == 1));
    model->labels[0] = (int32_t)number;
    model->labels[1] = 1 - (int32_t)number;
    return is_digit || take_class_and_other(run, arena, data, label_of_text(named), named, model);
}

static bool take_labelled(Run *run, Arena *arena, const Dataset *data, Dataset *labelled) {
    size_t *picks = arena_buffer(arena, data->count, sizeof *picks), count = 0;
    for (size_t r = 0; picks && data->labels && r < data->count; r++)
        if (!isnan(data->labels[r]))
            picks[count++] = r;
    *labelled = *data;
    return run_granted(run, arena) &&
           (count == data->count || dataset_subset(run, arena, data, picks, count, labelled));
}

/* With one column, the first class is the one that it speaks for: by its heading, or else by its higher mean. */
static bool take_two_classes(Run *run, Arena *arena, const Dataset *all, Model *model) {
    Dataset labelled;
    const Dataset *data = &labelled;
    Classes classes;
    size_t *order;
    const Field *field = model->schema->fields;
    Spelling named = label_in_heading(field->name);
    if (!take_labelled(run, arena, all, &labelled))
        return false;
    if (data->count == 0)
        return take_unseen_classes(run, arena, data, named.text, model);
    if (!classes_group(run, arena, data, &classes, &order))
        return false;
    if (classes.count == 1 && *named.text)
        return take_class_and_other(run, arena, data, classes.labels[0], named.text, model);
    if (classes.count != 2)
        return RUN_FAIL(
            run, ACCGEN_ERR_ARGUMENT,
            "one column of scores is for two classes, and %s has %zu; give a column P(LABEL) for each class",
            dataset_name(data), classes.count);
    double means[2] = {0, 0};
    int32_t index = (int32_t)schema_find(data->schema, field->name)->first + 1;
    for (size_t i = 0; i < classes.starts[2]; i++)
        means[i >= classes.starts[1]] +=
            row_lookup(&data->rows[order[i]], index) / (double)class_size(&classes, i >= classes.starts[1]);
    size_t first = *named.text ? class_with_label(classes.labels, 2, label_of_text(named.text)) : means[1] > means[0];
    if (first == NO_CLASS)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "%s has no class '%.60s', which its scores are for",
                        dataset_name(data), named.text);
    model->labels[0] = classes.labels[first];
    model->labels[1] = classes.labels[1 - first];
    model->names = data->names;
    return true;
}

static bool take_headed_classes(Run *run, Arena *arena, Model *model) {
    for (size_t c = 0; c < model->n_classes; c++) {
        Spelling named = label_in_heading(model->schema->fields[c].name);
        model->labels[c] = label_of_text(named.text);
        if (class_with_label(model->labels, c, model->labels[c]) != NO_CLASS)
            return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "two columns of scores are for the class %.60s", named.text);
        names_add(&model->names, arena, model->labels[c], named.text);
    }
    return run_granted(run, arena);
}

/* Column c has the vector that is 1 there. The scaling takes 0 to 0 and 1 to 1, and the coefficient undoes its spread.
 */
static bool make_term(Run *run, Arena *arena, ScalingKind kind, Model *model) {
    static const double ONE = 1;
    size_t count = model->schema->count, n_classes = model->n_classes;
    Term *term = model->terms = arena_array(arena, 1, sizeof *term);
    int32_t *indices = arena_buffer(arena, count, sizeof *indices);
    double *numbers = arena_buffer(arena, 2 * count, sizeof *numbers);
    double centre = scaling_transform(kind, 0), spread = scaling_transform(kind, 1) - centre;
    if (arena->failed || !term_make_room(arena, term, n_classes, count))
        return run_out_of_memory(run);
    double unit = kind == SCALING_NONE ? 1 : LOG_ODDS_OF_MARGIN;
    for (size_t c = 0; c < count; c++) {
        indices[c] = (int32_t)c + 1;
        numbers[c] = centre;
        numbers[count + c] = spread;
        term->vectors[term->count++] = sparse_row(&ONE, &indices[c], 1);
        term->starts[c + 1] = term->starts[n_classes] = c + 1;
        for (size_t other = 0; other < n_classes; other++)
            if (other != c)
                term->coefficients[coefficient_index(n_classes, c, c, other)] = (c < other ? spread : -spread) / unit;
    }
    term_mark_weights(term);
    model->rho[0] = count == 1 ? -centre / unit : 0;
    if (kind == SCALING_NONE)
        return true;
    term->scaling = (Scaling){kind, {0}, numbers, numbers + count};
    model->sigmoid_a = arena_buffer(arena, pair_count(n_classes), sizeof(double));
    model->sigmoid_b = arena_array(arena, pair_count(n_classes), sizeof(double));
    for (size_t pair = 0; model->sigmoid_a && pair < pair_count(n_classes); pair++)
        model->sigmoid_a[pair] = -unit;
    return features_of_indices(&term->scaling.features, arena, indices, count) && run_granted(run, arena);
}

/* A score on any scale gets the mean and the spread of a usual margin. */
static void standardise(const Dataset *data, Model *model) {
    int32_t index = (int32_t)schema_find(data->schema, model->schema->fields->name)->first + 1;
    double mean = 0, variance = 0;
    for (size_t r = 0; r < data->count; r++)
        mean += row_lookup(&data->rows[r], index) / (double)data->count;
    for (size_t r = 0; r < data->count; r++)
        variance += pow(row_lookup(&data->rows[r], index) - mean, 2) / (double)data->count;
    double factor =
        model->schema->fields->least < model->schema->fields->greatest && variance > 0 ? 1 / (2 * sqrt(variance)) : 0;
    *model->terms->coefficients = factor;
    *model->rho = factor * mean;
}

static bool lacks_class(const Dataset *data, const Model *model) {
    size_t row = 0;
    while (row < data->count && (!data->labels || data->labels[row] != model->labels[1]))
        row++;
    return row == data->count;
}

bool source_read_scores(Run *run, Arena *arena, int type, Dataset *data, Source *source) {
    Schema *ours = schema_copy(arena, data->schema), *theirs = schema_copy(arena, source->schema);
    size_t count = source->schema->count, n_classes = larger_size(2, count);
    Model *model = arena_copy(arena,
                              &(Model){.type = (SvmType)type,
                                       .n_classes = n_classes,
                                       .schema = theirs,
                                       .n_terms = 1,
                                       .labels = arena_array(arena, n_classes, sizeof(int32_t)),
                                       .rho = arena_array(arena, pair_count(n_classes), sizeof(double))},
                              1, sizeof *model);
    if (!run_granted(run, arena) || !mark_columns(run, data, ours, theirs))
        return false;
    if (type == SVM_ONE_CLASS || (type_is_regression(type) && count > 1))
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "scores are for classes, or in one column for a regression");
    bool has_classes = type_is_classifier(type),
         is_probability = theirs->fields->least >= 0 && theirs->fields->greatest <= 1;
    ScalingKind kind = count > 1                       ? SCALING_LOG_PROBABILITY
                       : has_classes && is_probability ? SCALING_LOGIT
                                                       : SCALING_NONE;
    if ((has_classes &&
         !(count > 1 ? take_headed_classes(run, arena, model) : take_two_classes(run, arena, data, model))) ||
        !make_term(run, arena, kind, model))
        return run_granted(run, arena) && run_ok(run);
    if (has_classes && kind == SCALING_NONE)
        standardise(data, model);
    Source read = source_of_model(arena, model, source->name);
    read.is_scores = true;
    read.trusted = source->trusted;
    read.fingerprint = source->fingerprint;
    read.has_data_labels = count == 1 && !(has_classes && lacks_class(data, model));
    read.has_log_odds &= theirs->fields->score == SCORE_PROBABILITY; /* other numbers from 0 to 1 may be any score */
    *source = read;
    data->schema = ours;
    return run_granted(run, arena);
}

Model *model_of_scores(Run *run, const Source *source, int type, const Dataset *data) {
    Source read = *source;
    Dataset marked = *data;
    Model *model = model_new(run);
    if (model && source_read_scores(run, &model->arena, type, &marked, &read)) {
        Model own = *read.model;
        own.arena = model->arena;
        own.predictor = model->predictor;
        own.provenance = (Provenance){SCORES_METHOD, NAN};
        *model = own;
        names_copy(&model->arena, &own.names, &model->names);
        run_granted(run, &model->arena);
    }
    return model_unless_failed(run, model);
}
