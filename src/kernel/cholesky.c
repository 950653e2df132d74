#include "kernel/cholesky.h"

#include <math.h>

/* A smaller matrix is done faster than threads can share it out. */
enum { LEAST_SHARED = 8 * PANEL_STRIP };
enum { LEAST_VECTORS_FOR_INVERSE = 12 };

typedef struct {
    Run *run;
    const Panels *upper;
    LineWriter write;
    const void *context;
    const double *diagonal;
    size_t first; /* of the strip of lines that is being eliminated */
} Factoring;

static size_t strip_end(size_t first, size_t size) {
    return smaller_size(first + PANEL_STRIP, size);
}

static bool run_strips(Factoring *work, size_t count, Task task) {
    size_t n_strips = divide_up(count, PANEL_STRIP);
    if (work->upper->width >= LEAST_SHARED)
        return run_tasks(work->run, n_strips, task, work);
    for (size_t number = 0; number < n_strips; number++)
        task(work, number);
    return run_ok(work->run);
}

static void write_strip(void *context, size_t number) {
    const Factoring *work = context;
    const Panels *upper = work->upper;
    Arena arena = {0};
    Lines room;
    size_t first = number * PANEL_STRIP;
    bool ok = lines_new(work->run, &arena, 1, upper->width, &room);
    for (size_t r = first; ok && r < strip_end(first, upper->count); r++) {
        work->write(work->context, r, *room.at);
        upper->routines->put_line(upper, r, r, *room.at);
    }
    arena_free(&arena);
}

/* A strip's square on the diagonal, once the lines above it are done. */
static void factor_square(const Factoring *work, size_t first) {
    const Panels *upper = work->upper;
    size_t width = upper->routines->panel_width;
    for (size_t column = first; column < strip_end(first, upper->width); column += width) {
        void *panel = panels_entry(upper, 0, column);
        upper->routines->eliminate(&(Elimination){upper, panel, 0, first, column});
        upper->routines->eliminate(
            &(Elimination){upper, panel, 0, column, smaller_size(column + width, upper->count), work->diagonal});
    }
}

/* The first task goes on to the next square, so that no thread waits for that. */
static void factor_columns(void *context, size_t number) {
    const Factoring *work = context;
    const Panels *upper = work->upper;
    size_t end = work->first + PANEL_STRIP, start = end + number * PANEL_STRIP;
    for (size_t column = start; column < strip_end(start, upper->width); column += upper->routines->panel_width)
        upper->routines->eliminate(&(Elimination){upper, panels_entry(upper, 0, column), 0, work->first, end});
    if (number == 0)
        factor_square(work, start);
}

bool cholesky_attempt(Run *run, LineWriter write, const void *context, const double *diagonal, Cholesky *cholesky) {
    Factoring work = {run, &cholesky->upper, write, context, diagonal};
    size_t size = cholesky->upper.count;
    cholesky->inverse = (Panels){0};
    if (!run_strips(&work, size, write_strip))
        return false;
    factor_square(&work, 0);
    for (; work.first + PANEL_STRIP < size && run_continues(run); work.first += PANEL_STRIP)
        run_strips(&work, size - work.first - PANEL_STRIP, factor_columns);
    return run_ok(run);
}

bool cholesky_fill(Run *run, LineWriter write, const void *context, const double *diagonal, Cholesky *cholesky) {
    cholesky_attempt(run, write, context, diagonal, cholesky);
    for (size_t r = 0; r < cholesky->upper.count && run_ok(run); r++)
        if (!isfinite(panels_get(&cholesky->upper, r, r)))
            return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the features or a source's values are too large; scale them");
    return run_ok(run);
}

void write_kept_line(const void *context, size_t r, double *line) {
    const Lines *matrix = context;
    memcpy(line + r, matrix->at[r] + r, (matrix->width - r) * sizeof *line);
}

bool cholesky_of(Run *run, Arena *arena, const Lines *matrix, const double *diagonal, Cholesky *cholesky) {
    return panels_buffer(run, arena, matrix->count, matrix->count, true, &cholesky->upper) &&
           cholesky_fill(run, write_kept_line, matrix, diagonal, cholesky);
}

typedef struct {
    Run *run;
    const Panels *upper, *vectors;
    size_t first;
    bool is_identity; /* the vectors are set to that, so their lines before their own strip stay 0, and are left */
} Whitening;

static void whiten_strip(void *context, size_t number) {
    const Whitening *work = context;
    const Panels *vectors = work->vectors;
    const Routines *routines = vectors->routines;
    size_t start = number * PANEL_STRIP, end = strip_end(start, vectors->width), size = work->upper->count;
    size_t skipped = work->is_identity ? start : 0, width = routines->panel_width;
    for (size_t column = start; work->is_identity && column < end; column += width)
        memset(panels_entry(vectors, start, column), 0, (size - start) * width * routines->real_size);
    for (size_t column = start; work->is_identity && column < end; column++)
        real_set(panels_entry(vectors, column, column), 0, 1, routines_are_double(routines));
    for (size_t first = skipped; first < size && run_continues(work->run); first += PANEL_STRIP)
        for (size_t column = start; column < end; column += width)
            routines->eliminate(&(Elimination){work->upper, panels_entry(vectors, work->first, column), skipped, first,
                                               strip_end(first, size)});
}

static bool whiten_strips(Whitening work) {
    return run_tasks(work.run, divide_up(work.vectors->width, PANEL_STRIP), whiten_strip, &work);
}

bool cholesky_whiten(Run *run, const Cholesky *cholesky, size_t first, const Panels *vectors) {
    return whiten_strips((Whitening){run, &cholesky->upper, vectors, first});
}

bool cholesky_invert(Run *run, Arena *arena, const Cholesky *cholesky, Reals *inverse) {
    Arena scratch = {0};
    Panels lower; /* U'^-1 */
    size_t size = cholesky->upper.count;
    bool is_double = routines_are_double(cholesky->upper.routines);
    bool ok = panels_buffer(run, &scratch, size, size, is_double, &lower) &&
              whiten_strips((Whitening){run, &cholesky->upper, &lower, .is_identity = true}) &&
              reals_buffer(run, arena, size, size, is_double, inverse) && panels_square(run, &lower, true, inverse);
    arena_free(&scratch);
    return ok;
}

bool cholesky_expect(Run *run, Arena *arena, size_t n_vectors, Cholesky *cholesky) {
    Arena scratch = {0};
    Reals inverse;
    if (n_vectors >= LEAST_VECTORS_FOR_INVERSE && cholesky_invert(run, &scratch, cholesky, &inverse))
        panels_of_lines(run, arena, &inverse, &cholesky->inverse);
    arena_free(&scratch);
    return run_ok(run);
}

/* Each panel serves all the vectors while it is in the cache. */
void cholesky_forward(const Cholesky *cholesky, size_t first, const Lines *vectors) {
    const Panels *upper = &cholesky->upper;
    for (size_t column = 0; column < upper->width; column += upper->routines->panel_width)
        for (size_t i = 0; i < vectors->count; i++)
            upper->routines->solve_forward(upper, column, vectors->at[i] + first);
}

void cholesky_backward(const Cholesky *cholesky, size_t first, const Lines *vectors) {
    const Panels *upper = &cholesky->upper;
    size_t width = upper->routines->panel_width;
    for (size_t end = round_up(upper->width, width); end > 0; end -= width)
        for (size_t i = 0; i < vectors->count; i++)
            upper->routines->solve_backward(upper, end - width, vectors->at[i] + first);
}

bool cholesky_solve(Run *run, const Cholesky *cholesky, const Lines *vectors, const Lines *out) {
    if (cholesky->inverse.values)
        return panels_multiply(run, vectors, &cholesky->inverse, false, out);
    for (size_t i = 0; i < vectors->count; i++)
        memmove(out->at[i], vectors->at[i], cholesky->upper.width * sizeof(double));
    cholesky_forward(cholesky, 0, out);
    cholesky_backward(cholesky, 0, out);
    return true;
}

double cholesky_log_determinant(const Cholesky *cholesky) {
    double sum = 0;
    for (size_t r = 0; r < cholesky->upper.count; r++)
        sum += 2 * log(panels_get(&cholesky->upper, r, r));
    return sum;
}
