#include "kernel/panels.h"

static const double NO_LENGTHS[PANEL_STRIP];

bool panels_buffer(Run *run, Arena *arena, size_t count, size_t width, bool is_double, Panels *panels) {
    const Routines *routines = routines_for(run, is_double);
    if (!routines)
        return false;
    *panels =
        (Panels){count, width, arena_buffer(arena, round_up(width, routines->panel_width), count * routines->real_size),
                 routines};
    return run_granted(run, arena);
}

bool panels_of_lines(Run *run, Arena *arena, const Reals *lines, Panels *panels) {
    if (!panels_buffer(run, arena, lines->count, lines->width, routines_are_double(lines->routines), panels))
        return false;
    size_t width = lines->routines->panel_width, size = lines->routines->real_size;
    if (lines->width % width != 0)
        memset(panels_entry(panels, 0, lines->width / width * width), 0, lines->count * width * size);
    for (size_t r = 0; r < lines->count; r++)
        for (size_t column = 0; column < lines->width; column += width)
            memcpy((char *)panels->values + (column * lines->count + r * width) * size,
                   (const char *)lines->at[r] + column * size, smaller_size(width, lines->width - column) * size);
    return true;
}

typedef struct {
    const Reals *columns;
    const Panels *panels;
} Transposition;

static void transpose_strip(void *context, size_t number) {
    const Transposition *work = context;
    const Panels *panels = work->panels;
    size_t width = panels->routines->panel_width, end = smaller_size((number + 1) * PANEL_STRIP, panels->width);
    for (size_t first = number * PANEL_STRIP; first < end; first += width)
        panels->routines->pack((const void *const *)work->columns->at + first, smaller_size(width, end - first),
                               panels->count, panels_entry(panels, 0, first));
}

bool panels_of_columns(Run *run, Arena *arena, const Reals *columns, Panels *panels) {
    return panels_buffer(run, arena, columns->width, columns->count, routines_are_double(columns->routines), panels) &&
           run_tasks(run, divide_up(columns->count, PANEL_STRIP), transpose_strip, &(Transposition){columns, panels});
}

void panels_multiply_strip(const Reals *a, const Panels *b, const Reals *out) {
    size_t width = b->routines->panel_width;
    for (size_t column = 0; column < b->width; column += width) {
        const void *panel = panels_entry(b, 0, column);
        for (size_t first = 0; first < a->count; first += PANEL_STRIP)
            b->routines->block(&(Block){{FINISH_DOT},
                                        a->width,
                                        smaller_size(PANEL_STRIP, a->count - first),
                                        smaller_size(width, b->width - column),
                                        (const void *const *)a->at + first,
                                        NO_LENGTHS,
                                        panel,
                                        panel,
                                        out->at + first,
                                        column});
    }
}

typedef struct {
    Run *run;
    const Lines *a, *out;
    const Panels *b;
    bool adds;
} Product;

static void multiply_lines(void *context, size_t number) {
    const Product *work = context;
    const Panels *b = work->b;
    size_t first = number * PANEL_STRIP, count = smaller_size(PANEL_STRIP, work->a->count - first);
    bool is_double = routines_are_double(b->routines);
    Reals strip = {count, b->count, (void **)work->a->at + first, work->a->routines}, products;
    Arena arena = {0};
    if (reals_convert(work->run, &arena, &strip, is_double, &strip) &&
        reals_buffer(work->run, &arena, count, b->width, is_double, &products)) {
        panels_multiply_strip(&strip, b, &products);
        for (size_t r = 0; r < count; r++) {
            double *line = work->out->at[first + r];
            if (!work->adds)
                memset(line, 0, b->width * sizeof *line);
            b->routines->accumulate((const void *const *)products.at + r, &(double){1}, 1, 0, b->width, line);
        }
    }
    arena_free(&arena);
}

bool panels_multiply(Run *run, const Lines *a, const Panels *b, bool adds, const Lines *out) {
    return run_tasks(run, divide_up(a->count, PANEL_STRIP), multiply_lines, &(Product){run, a, out, b, adds});
}

void panels_multiply_across(const Panels *a, size_t first, const Panels *b, size_t column, size_t skipped,
                            const Reals *out) {
    size_t width = b->routines->panel_width;
    const void *rows[PANEL_STRIP];
    for (size_t r = 0; r < out->count; r++)
        rows[r] = panels_entry(a, skipped, first + r);
    for (size_t place = 0; place < out->width; place += width) {
        const void *panel = panels_entry(b, skipped, column + place);
        b->routines->block_across(&(Block){{FINISH_DOT},
                                           a->count - skipped,
                                           out->count,
                                           smaller_size(width, out->width - place),
                                           rows,
                                           NO_LENGTHS,
                                           panel,
                                           panel,
                                           out->at,
                                           place});
    }
}

typedef struct {
    Run *run;
    const Panels *a;
    bool is_triangle;
    const Reals *out;
} Square;

/* Of the lower triangle. The longest strips come first. */
static void square_strip(void *context, size_t number) {
    const Square *work = context;
    size_t size = work->a->width, first = (divide_up(size, PANEL_STRIP) - 1 - number) * PANEL_STRIP;
    Reals strip = reals_part(work->out, first, smaller_size(PANEL_STRIP, size - first));
    strip.width = first + strip.count;
    if (run_continues(work->run))
        panels_multiply_across(work->a, first, work->a, 0, work->is_triangle ? first : 0, &strip);
}

bool panels_square(Run *run, const Panels *a, bool is_triangle, const Reals *out) {
    return run_tasks(run, divide_up(a->width, PANEL_STRIP), square_strip, &(Square){run, a, is_triangle, out}) &&
           reals_mirror(run, out);
}
