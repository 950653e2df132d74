/* Several models on the same rows. A difference's variance comes from leaving out one block of rows, or of whole
 * groups, at a time (Kott 2001). */
#include "base/random.h"
#include "report/figures.h"
#include "report/reports.h"
#include "report/significance.h"

#include <stdio.h>

enum { MOST_BLOCKS = 50 };

typedef struct {
    Answered answered;
    Figures figures;
    double without[MOST_BLOCKS][MOST_FIGURES]; /* each block */
} Contender;

/* Per case. Returns the number of blocks. */
static size_t deal_blocks(Arena *arena, const Cases *cases, size_t n_groups, size_t *block_of) {
    size_t *order = arena_buffer(arena, cases->count, sizeof *order),
           *of_group = arena_array(arena, n_groups, sizeof *of_group), n_units = 0;
    if (arena->failed)
        return 0;
    for (size_t i = 0; i < cases->count; i++)
        order[i] = i;
    Random random = random_stream(0, STREAM_FOLDS, 0);
    random_shuffle(&random, order, cases->count);
    for (size_t i = 0; i < cases->count; i++) {
        size_t own = 0, *unit = cases->has_groups ? &of_group[cases->cases[order[i]].group] : &own;
        *unit = *unit ? *unit : ++n_units;
        block_of[order[i]] = (*unit - 1) % MOST_BLOCKS;
    }
    return smaller_size(n_units, MOST_BLOCKS);
}

static void leave_blocks_out(Run *run, Arena *arena, const size_t *block_of, size_t n_blocks, Contender *contender) {
    const Cases *all = &contender->answered.cases;
    Case *kept = arena_buffer(arena, all->count, sizeof *kept);
    for (size_t block = 0; run_granted(run, arena) && run_continues(run) && n_blocks > 1 && block < n_blocks; block++) {
        Cases cases = *all;
        cases.cases = kept;
        cases.count = 0;
        for (size_t i = 0; i < all->count; i++)
            if (block_of[i] != block)
                kept[cases.count++] = all->cases[i];
        Figures figures = figures_measure(run, &cases, &contender->answered);
        for (size_t i = 0; i < figures.count; i++)
            contender->without[block][i] = figures.of[i].value;
    }
}

static Estimate difference_of(const Contender *own, const Contender *first, size_t n_blocks, size_t figure) {
    double value = own->figures.of[figure].value - first->figures.of[figure].value, mean = 0, squares = 0,
           count = (double)n_blocks;
    for (size_t block = 0; block < n_blocks; block++)
        mean += (own->without[block][figure] - first->without[block][figure]) / count;
    for (size_t block = 0; block < n_blocks; block++)
        squares += pow(own->without[block][figure] - first->without[block][figure] - mean, 2);
    double reach = isnan(own->figures.of[figure].low + first->figures.of[figure].low)
                       ? (double)NAN
                       : interval_reach(n_blocks - 1) * sqrt(squares * (count - 1) / count);
    return (Estimate){value, value - reach, value + reach};
}

/* The last model against the first, by their probabilities if both have any. */
static void put_verdict(const Report *report, const Figures *figures, bool has_classes) {
    size_t last = report->n_rows - figures->count;
    bool has_brier = has_classes && !isnan(report_cell(report, last + BRIER, "difference").number);
    size_t lead = !has_classes ? MAE : has_brier ? BRIER : ACCURACY;
    double sign = has_classes && !has_brier ? 1 : -1,
           difference = report_cell(report, last + lead, "difference").number;
    double low = report_cell(report, last + lead, "difference_low").number,
           high = report_cell(report, last + lead, "difference_high").number;
    const char *own = report_cell(report, last, "model").text, *first = report_cell(report, 0, "model").text;
    bool is_clear = low > 0 || high < 0;
    char range[80] = "";
    if (!isnan(low))
        snprintf(range, sizeof range, " (%.3g to %.3g)", low, high);
    report_put_text(report->summary, 0, "metric", "%s", figures->names[lead]);
    report_put_number(report->summary, 0, "last_is_better",
                      isnan(low) ? (double)NAN : is_clear && sign * difference > 0);
    report_put_text(report->summary, 0, "verdict", "%s%.*s is %s than %.*s: its %s differs by %+.3g%s.",
                    is_clear ? "" : "These rows cannot tell whether ", text_prefix(own, 200), own,
                    !is_clear               ? "better"
                    : sign * difference > 0 ? "clearly better"
                                            : "clearly worse",
                    text_prefix(first, 200), first,
                    !has_classes ? "mean error"
                    : has_brier  ? "Brier score"
                                 : "accuracy",
                    difference, range);
}

static bool judges_same_rows(const Answered *a, const Answered *b) {
    bool same = a->cases.count == b->cases.count && !a->cases.n_classes == !b->cases.n_classes;
    for (size_t i = 0; same && i < a->cases.count; i++)
        same = a->cases.n_classes ? a->classes.items[(size_t)a->cases.cases[i].truth].label ==
                                        b->classes.items[(size_t)b->cases.cases[i].truth].label
                                  : a->cases.cases[i].truth == b->cases.cases[i].truth;
    return same;
}

static Report *report_contenders(Run *run, const Assessed *models, const Contender *contenders, size_t count,
                                 size_t n_blocks) {
    size_t n_figures = contenders->figures.count;
    Report *report = report_new(run, count * n_figures);
    if (!report)
        return NULL;
    for (size_t row = 0; row < report->n_rows; row++) {
        size_t m = row / n_figures;
        report_put_text(report, row, "model", "%s", models[m].name);
        if (row % n_figures == 0)
            put_figures(report, row, &contenders[m].figures);
        Estimate difference =
            m ? difference_of(&contenders[m], contenders, n_blocks, row % n_figures) : (Estimate){NAN, NAN, NAN};
        report_put_number(report, row, "difference", difference.value);
        report_put_number(report, row, "difference_low", difference.low);
        report_put_number(report, row, "difference_high", difference.high);
    }
    report_put_text(report->summary, 0, "report", "side_by_side");
    report_put_number(report->summary, 0, "models", (double)count);
    report_put_number(report->summary, 0, "judged_rows", (double)contenders->answered.cases.count);
    if (run_granted(run, &report->arena))
        put_verdict(report, &contenders->figures, contenders->answered.cases.n_classes > 0);
    return report;
}

Report *assess_side_by_side(Run *run, const Assessed *models, size_t count, const Settings *settings) {
    Arena arena = {0};
    Contender *contenders = arena_array(&arena, count, sizeof *contenders);
    size_t *block_of = arena_buffer(&arena, models->data->count, sizeof *block_of), n_blocks = 0;
    if (models->data->keys[KEY_BY].of_row)
        run_record(run, ACCGEN_ERR_ARGUMENT, "the figures by a column are for one model at a time");
    for (size_t m = 0; run_granted(run, &arena) && run_ok(run) && m < count; m++) {
        Answered *answered = &contenders[m].answered;
        if (!answer_cases(run, &arena, models[m].model, models[m].data, settings, answered) ||
            !(judges_same_rows(answered, &contenders->answered) ||
              RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                       "%s and %s do not predict the same labels; name their column with --label", models->name,
                       models[m].name)))
            break;
        n_blocks = m ? n_blocks : deal_blocks(&arena, &answered->cases, models->data->keys[KEY_GROUP].count, block_of);
        contenders[m].figures = figures_measure(run, &answered->cases, answered);
        leave_blocks_out(run, &arena, block_of, n_blocks, &contenders[m]);
    }
    Report *report = run_ok(run) ? report_contenders(run, models, contenders, count, n_blocks) : NULL;
    arena_free(&arena);
    return report_finish(run, report);
}
