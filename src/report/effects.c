/* What a model has learnt of each column, from the model alone. */
#include "base/dense.h"
#include "base/random.h"
#include "base/ranking.h"
#include "predict/threshold.h"
#include "reasons/contributions.h"
#include "reasons/curves.h"
#include "report/reports.h"
#include "report/significance.h"

enum { DRAWN_ROWS = 400, MOST_LISTED = 30 };
/* A curve is nearly straight if a line explains this much of it. */
static const double STRAIGHT = 0.9;
/* Chance bends a curve in about so many ways, and its ends so many times as much. */
static const double BENDS = 3;

typedef struct {
    Run *run;
    Arena *arena;
    size_t event; /* of two classes */
    Explainer explainer;
    Lines sizes;     /* per drawn row and column: of its amount */
    double *answers; /* per drawn row */
    const size_t *outputs;
    double noise; /* a slope's error from one row, for a column of spread 1; or NaN */
    const size_t *earlier_starts;
} Effects;

/* ---- Shares ---- */

static const State *draw_state(Random *random, const BackgroundColumn *column) {
    const State *state = column->states;
    for (double left = random_uniform(random); state + 1 < column->states + column->n_states && left > state->share;
         state++)
        left -= state->share;
    return state;
}

static Row draw_row(Arena *arena, Random *random, const Background *background) {
    Row *parts = arena_buffer(arena, background->count, sizeof *parts);
    for (size_t place = 0; parts && place < background->count; place++)
        parts[place] = draw_state(random, &background->columns[place])->features;
    size_t count = parts ? rows_entries(parts, background->count) : 0;
    Ranked *order = arena_buffer(arena, count, sizeof *order);
    double *values = arena_buffer(arena, count, sizeof *values);
    RowWriter writer = row_writer(arena, count);
    if (arena->failed || !parts)
        return (Row){0};
    for (size_t place = 0, next = 0; place < background->count; place++) {
        for (size_t entry = 0; entry < parts[place].count; entry++, next++) {
            order[next] = (Ranked){-row_index(&parts[place], entry), next};
            values[next] = row_value(&parts[place], entry);
        }
    }
    ranking_sort(order, count);
    for (size_t i = 0; i < count; i++)
        row_put(&writer, (int32_t)-order[i].key, values[order[i].index]);
    return row_finish(&writer);
}

static void take_sizes(void *context, const Contributions *found) {
    const Effects *effects = context;
    effects->answers[found->row] =
        effects->explainer.baselines[effects->outputs[found->row]] + dense_sum(found->amounts.at[0], found->count);
    for (size_t place = 0; place < effects->sizes.width; place++)
        effects->sizes.at[found->row][place] = fabs(found->amounts.at[0][place]);
}

/* The columns by the mean size of their amounts, on rows that are drawn from the background. NULL on failure. */
static const Ranked *rank_columns(Effects *effects) {
    const Background *background = &effects->explainer.background;
    Random random = random_stream(0, STREAM_PROFILE, 1);
    Row *rows = arena_buffer(effects->arena, DRAWN_ROWS, sizeof *rows);
    size_t *outputs = arena_buffer(effects->arena, DRAWN_ROWS, sizeof *outputs);
    Ranked *order = arena_array(effects->arena, background->count, sizeof *order);
    effects->answers = arena_buffer(effects->arena, DRAWN_ROWS, sizeof(double));
    effects->outputs = outputs;
    for (size_t r = 0; !effects->arena->failed && r < DRAWN_ROWS; r++) {
        rows[r] = draw_row(effects->arena, &random, background);
        outputs[r] = r % effects->explainer.n_outputs;
    }
    if (!lines_new(effects->run, effects->arena, DRAWN_ROWS, background->count, &effects->sizes) ||
        !contributions_visit(effects->run, &effects->explainer,
                             &(Sharing){rows, DRAWN_ROWS, outputs, take_sizes, effects, 1}))
        return NULL;
    for (size_t place = 0; place < background->count; place++) {
        order[place].index = place;
        for (size_t r = 0; r < DRAWN_ROWS; r++)
            order[place].key += effects->sizes.at[r][place] / DRAWN_ROWS;
    }
    ranking_sort(order, background->count);
    return order;
}

/* As in a linear or a logistic regression. */
static double measure_noise(const Effects *effects) {
    const Model *model = effects->explainer.model;
    double information = 0,
           rows = model->provenance.class_rows ? dense_sum(model->provenance.class_rows, model->n_classes) : 0;
    for (size_t r = 0; r < DRAWN_ROWS; r++)
        information += 1 / (2 + 2 * cosh(effects->answers[r])) / DRAWN_ROWS;
    if (!model->uncertainty || model->n_classes > 2)
        return NAN;
    return (model->has_class_functions ? 1 / sqrt(information) : model->uncertainty->size * sqrt(M_PI_2)) / sqrt(rows);
}

/* ---- One column ---- */

typedef struct {
    size_t place, output;
    const BackgroundColumn *column;
    CurvePoints curve;
    Lines at_points;             /* per point and output */
    double *at_states, *earlier; /* of the one output; the second per point, or NULL */
} ColumnEffect;

/* Of two classes the event, and of more the one that the column moves most. */
static size_t choose_output(size_t event, const Lines *at_points) {
    size_t best = 0;
    double most = 0;
    for (size_t output = 0; output < at_points->width; output++) {
        double size = 0;
        for (size_t i = 0; i < at_points->count; i++)
            size += pow(at_points->at[i][output], 2);
        best = size > most ? output : best;
        most = fmax(most, size);
    }
    return at_points->width == 2 ? event : best;
}

static bool measure_column(const Effects *effects, size_t place, ColumnEffect *each) {
    const Explainer *explainer = &effects->explainer;
    const BackgroundColumn *column = &explainer->background.columns[place];
    *each = (ColumnEffect){place, .column = column,
                           .at_states = arena_buffer(effects->arena, column->n_states, sizeof(double))};
    curve_points(effects->arena, column, &each->curve);
    double *room = arena_buffer(effects->arena, explainer->n_outputs, sizeof *room);
    each->earlier = effects->earlier_starts ? arena_buffer(effects->arena, each->curve.count, sizeof(double)) : NULL;
    bool ok = lines_new(effects->run, effects->arena, each->curve.count, explainer->n_outputs, &each->at_points);
    for (size_t i = 0; ok && i < each->curve.count; i++)
        ok = explainer_effect(effects->run, explainer, place, &each->curve.points[i], each->at_points.at[i]);
    each->output = ok ? choose_output(effects->event, &each->at_points) : 0;
    for (size_t i = 0; ok && effects->earlier_starts && i < each->curve.count; i++)
        each->earlier[i] =
            explainer->model->provenance
                .earlier_effects[effects->earlier_starts[place] + i * explainer->n_outputs + each->output];
    for (size_t s = 0; ok && s < column->n_states; s++) {
        ok = explainer_effect(effects->run, explainer, place, &column->states[s], room);
        each->at_states[s] = room[each->output];
    }
    return ok;
}

/* By weighted least squares. */
typedef struct {
    double weight, x, y, xx, xy, yy;
} LineSums;

static void add_point(LineSums *sums, double x, double y, double weight) {
    if (!(weight > 0) || isnan(x))
        return;
    double dx = x - sums->x, dy = y - sums->y, part = weight / (sums->weight + weight);
    sums->xx += sums->weight * part * dx * dx;
    sums->xy += sums->weight * part * dx * dy;
    sums->yy += sums->weight * part * dy * dy;
    sums->x += part * dx;
    sums->y += part * dy;
    sums->weight += weight;
}

/* `by_chance` is the variance that chance adds to a curve. */
static bool is_straight(const LineSums *sums, double by_chance) {
    return sums->xx > 0 && sums->xy * sums->xy / sums->xx + by_chance * sums->weight >= STRAIGHT * sums->yy;
}

static bool has_two_categories(const BackgroundColumn *column) {
    return column->field && column->field->role == ROLE_CATEGORY && column->field->n_categories == 2 &&
           column->n_states > 1;
}

/* The second of two categories counts as 1. */
static double number_of(const BackgroundColumn *column, const State *state, size_t i) {
    return has_two_categories(column) && i < 2 ? (double)i : state->number;
}

/* A slope is for a round step that is about the column's spread. */
static void put_slope(const Effects *effects, const ColumnEffect *each, Report *part, size_t row) {
    const Model *model = effects->explainer.model;
    const BackgroundColumn *column = each->column;
    LineSums usual = {0}, whole = {0}, earlier = {0};
    for (size_t s = 0; s < column->n_states; s++)
        add_point(&usual, number_of(column, &column->states[s], s), each->at_states[s], column->states[s].share);
    for (size_t i = 0; i < each->curve.count; i++) {
        double number = number_of(column, &each->curve.points[i], i);
        add_point(&whole, number, each->at_points.at[i][each->output], 1);
        add_point(&earlier, number, each->earlier ? each->earlier[i] : 0,
                  each->earlier ? exp(-pow(number - usual.x, 2) * usual.weight / usual.xx / 2) : 0);
    }
    double by_chance = isnan(effects->noise) ? 0 : BENDS * pow(effects->noise, 2);
    double step = !is_straight(&usual, by_chance) || !is_straight(&whole, BENDS * by_chance) ? (double)NAN
                  : whole.weight == 2                                                        ? 2 * sqrt(whole.xx / 2)
                                      : pow(10, round(log10(usual.xx / usual.weight) / 2));
    double inflation = model->uncertainty ? 1 + row_lookup(&model->uncertainty->inflations, column->index) : 1;
    double slope = step * usual.xy / usual.xx,
           reach = step * interval_reach(SIZE_MAX) * effects->noise * sqrt(inflation / usual.xx);
    double figures[] = {slope, slope - reach, slope + reach,
                        is_straight(&earlier, 0) ? step * earlier.xy / earlier.xx : (double)NAN};
    bool has_odds = effects->explainer.n_outputs == 2;
    const char *names[] = {has_odds ? "odds_ratio" : "slope", "low", "high", has_odds ? "old_odds_ratio" : "old_slope"};
    if (has_two_categories(column) && !isnan(step))
        report_put_text(part, row, "per", "%s against %s", column->states[1].text, column->states[0].text);
    else
        report_put_number(part, row, "per", step);
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++)
        report_put_number(part, row, names[i], has_odds ? exp(figures[i]) : figures[i]);
}

static Spelling title_of(const Model *model, const BackgroundColumn *column) {
    return column->field ? field_title(model->schema, column->field) : feature_title(NULL, column->index);
}

static void put_curve(const Model *model, const ColumnEffect *each, Report *part, size_t first_row) {
    for (size_t i = 0; i < each->curve.count; i++) {
        const State *point = &each->curve.points[i];
        report_put_text(part, first_row + i, "column", "%s", title_of(model, each->column).text);
        report_put_number(part, first_row + i, "value", point->number);
        report_put_number(part, first_row + i, "category", NAN);
        if (point->text)
            report_put_text(part, first_row + i, "category", "%s", *point->text ? point->text : "(gap)");
        report_put_number(part, first_row + i, "effect", each->at_points.at[i][each->output]);
        report_put_number(part, first_row + i, "old_effect", each->earlier ? each->earlier[i] : (double)NAN);
    }
}

/* ---- The report ---- */

static void put_verdict(Report *summary, const Report *part) {
    const char *first = report_cell(part, 0, "column").text, *second = report_cell(part, 1, "column").text;
    double shares[2] = {report_cell(part, 0, "share").number, report_cell(part, 1, "share").number};
    report_put_text(summary, 0, "report", "explain");
    if (!(shares[0] > 0))
        report_put_text(summary, 0, "verdict", "No column moves the model's answers.");
    else if (shares[1] >= 0.5)
        report_put_text(summary, 0, "verdict",
                        "The model's answers rest most on %.*s (%.0f%%), and then on %.*s (%.0f%%).",
                        text_prefix(first, 200), first, shares[0], text_prefix(second, 200), second, shares[1]);
    else
        report_put_text(summary, 0, "verdict", "The model's answers rest most on %.*s (%.0f%%).",
                        text_prefix(first, 200), first, shares[0]);
}

static void add_parts(Effects *effects, const Ranked *order, Report *report) {
    const Model *model = effects->explainer.model;
    size_t n_columns = effects->explainer.background.count, count = smaller_size(n_columns, MOST_LISTED), n_points = 0;
    ColumnEffect *columns = arena_buffer(effects->arena, count, sizeof *columns);
    double total = 1e-300;
    for (size_t i = 0; i < n_columns; i++)
        total += order[i].key;
    for (size_t i = 0; i < count; n_points += columns[i++].curve.count)
        if (!run_granted(effects->run, effects->arena) || !measure_column(effects, order[i].index, &columns[i]))
            return;
    Report *part = report_add_part(effects->run, report, "effects", count);
    Report *curves = report_add_part(effects->run, report, "curves", n_points);
    if (!part || !curves)
        return;
    for (size_t i = 0, first = 0; i < count; first += columns[i++].curve.count) {
        report_put_text(part, i, "column", "%s", title_of(model, columns[i].column).text);
        report_put_number(part, i, "share", 100 * order[i].key / total);
        if (model->has_class_functions)
            report_put_text(part, i, "class", "%s", spell(&model->names, model->labels[columns[i].output]).text);
        put_slope(effects, &columns[i], part, i);
        report_put_number(part, i, "points", (double)columns[i].curve.count);
        put_curve(model, &columns[i], curves, first);
    }
    report_put_number(report->summary, 0, "columns", (double)n_columns);
    if (run_granted(effects->run, &part->arena))
        put_verdict(report->summary, part);
}

Report *explain_effects(Run *run, const Model *model, const char *positive) {
    Report *report = explain_model(run, model);
    const char *objection = explainer_objection(model);
    if (report && objection)
        report_put_text(report->summary, 0, "no_effects", "the model cannot show its columns' effects: %s", objection);
    Arena arena = {0};
    Effects effects = {run, &arena, event_class(run, model, positive)};
    const Ranked *order =
        report && run_ok(run) && !objection && explainer_open(run, &arena, model, model, &effects.explainer)
            ? rank_columns(&effects)
            : NULL;
    if (order) {
        effects.noise = measure_noise(&effects);
        effects.earlier_starts = curves_find_earlier(&arena, &effects.explainer);
        add_parts(&effects, order, report);
    }
    run_granted(run, &arena);
    arena_free(&arena);
    return report_finish(run, report);
}
