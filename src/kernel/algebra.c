#include "kernel/algebra.h"

#include "kernel/panels.h"

/* A gram takes so many lines at once. */
enum { LINES_AT_ONCE = 384 };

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

static bool add_some_squares(Run *run, Arena *arena, const Reals *x, const double *weights, const Lines *gram) {
    Panels plain, weighted;
    Reals room;
    if (!panels_of_lines(run, arena, x, &plain) || !reals_buffer(run, arena, 1, x->width, true, &room) ||
        !panels_buffer(run, arena, x->count, x->width, routines_are_double(x->routines), &weighted))
        return false;
    for (size_t r = 0; r < x->count; r++) {
        reals_set_line(&room, 0, weights[r], x, r);
        x->routines->put_line(&weighted, r, 0, *room.at);
    }
    return panels_add_upper(run, &weighted, &plain, gram);
}

bool lines_add_gram(Run *run, Reals x, const double *weights, const Lines *gram) {
    Arena arena = {0};
    for (size_t first = 0; first < x.count && run_continues(run); first += LINES_AT_ONCE) {
        Reals some = reals_part(&x, first, smaller_size(LINES_AT_ONCE, x.count - first));
        add_some_squares(run, &arena, &some, weights + first, gram);
        arena_recycle(&arena);
    }
    arena_free(&arena);
    return run_ok(run);
}
