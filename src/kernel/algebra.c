#include "kernel/algebra.h"

#include "kernel/panels.h"

/* With fewer lines on the left of a product, packing the right costs more than tiles gain. */
enum { LEAST_TILED = 6 };
/* A gram takes so many lines at once. A narrower one is done faster than threads can share it out. */
enum { LINES_AT_ONCE = 384, LEAST_SHARED_WIDTH = 2 * PANEL_STRIP };

bool lines_multiply_transposed(Run *run, const Lines *a, Reals b, const Lines *out) {
    if (a->count < LEAST_TILED) {
        for (size_t j = 0; j < b.count; j++)
            for (size_t i = 0; i < a->count; i++)
                out->at[i][j] = b.routines->dot(b.at[j], a->at[i], b.width);
        return true;
    }
    Arena arena = {0};
    Panels panels;
    bool ok = panels_of_columns(run, &arena, &b, &panels) && panels_multiply(run, a, &panels, false, out);
    arena_free(&arena);
    return ok;
}

bool lines_add_product(Run *run, const Lines *a, Reals b, const Lines *out) {
    if (a->count < LEAST_TILED) {
        for (size_t i = 0; i < a->count; i++)
            b.routines->accumulate((const void *const *)b.at, a->at[i], b.count, 0, b.width, out->at[i]);
        return true;
    }
    Arena arena = {0};
    Panels panels;
    bool ok = panels_of_lines(run, &arena, &b, &panels) && panels_multiply(run, a, &panels, true, out);
    arena_free(&arena);
    return ok;
}

typedef struct {
    Run *run;
    const Lines *gram;
    Reals lines; /* that are being added */
    const double *weights;
    Panels plain, weighted;
} Gram;

static bool run_strips(Gram *work, size_t count, Task task) {
    size_t n_strips = divide_up(count, PANEL_STRIP);
    if (work->lines.width >= LEAST_SHARED_WIDTH)
        return run_tasks(work->run, n_strips, task, work);
    for (size_t number = 0; number < n_strips; number++)
        task(work, number);
    return run_ok(work->run);
}

static void pack_strip(void *context, size_t number) {
    const Gram *work = context;
    Arena arena = {0};
    Reals room;
    size_t first = number * PANEL_STRIP, end = smaller_size(first + PANEL_STRIP, work->lines.count);
    bool ok = reals_buffer(work->run, &arena, 1, work->lines.width, true, &room);
    for (size_t r = first; ok && r < end; r++) {
        reals_set_line(&room, 0, 1, &work->lines, r);
        work->plain.routines->put_line(&work->plain, r, 0, *room.at);
        reals_set_line(&room, 0, work->weights[r], &room, 0);
        work->weighted.routines->put_line(&work->weighted, r, 0, *room.at);
    }
    arena_free(&arena);
}

static void add_strip(void *context, size_t number) {
    const Gram *work = context;
    const Routines *routines = work->plain.routines;
    size_t first = number * PANEL_STRIP, width = work->lines.width;
    double room[PANEL_STRIP][PANEL_STRIP];
    void *lines[PANEL_STRIP];
    Reals products = {smaller_size(PANEL_STRIP, width - first), 0, lines, routines};
    for (size_t r = 0; r < products.count; r++)
        lines[r] = room[r];
    for (size_t column = first; column < width; column += PANEL_STRIP) {
        products.width = smaller_size(PANEL_STRIP, width - column);
        panels_multiply_across(&work->weighted, first, &work->plain, column, 0, &products);
        for (size_t r = 0; r < products.count; r++)
            routines->accumulate((const void *const *)lines + r, &(double){1}, 1, 0, products.width,
                                 work->gram->at[first + r] + column);
    }
}

bool lines_add_gram(Run *run, Reals x, const double *weights, const Lines *gram) {
    Arena arena = {0};
    bool is_double = routines_are_double(x.routines), ok = true;
    for (size_t first = 0; ok && first < x.count && run_continues(run); first += LINES_AT_ONCE) {
        size_t count = smaller_size(LINES_AT_ONCE, x.count - first);
        Gram work = {run, gram, reals_part(&x, first, count), weights + first};
        ok = panels_buffer(run, &arena, count, x.width, is_double, &work.plain) &&
             panels_buffer(run, &arena, count, x.width, is_double, &work.weighted) &&
             run_strips(&work, count, pack_strip) && run_strips(&work, x.width, add_strip);
        arena_recycle(&arena);
    }
    arena_free(&arena);
    return run_ok(run);
}
