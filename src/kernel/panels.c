#include "kernel/panels.h"

static const double NO_LENGTHS[PANEL_STRIP];

bool panels_buffer(Run *run, Arena *arena, size_t count, size_t width, bool is_double, Panels *panels) {
    const Routines *routines = routines_for(run, is_double);
    if (!routines)
        return false;
    *panels = (Panels){
        count, width,
        arena_buffer(arena, round_up(width, routines->panel_width) * count + MAX_LANES, routines->real_size), routines};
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

typedef struct {
    const Panels *from, *to;
} Copying;

static void transpose_panel(void *context, size_t number) {
    const Panels *from = ((const Copying *)context)->from, *to = ((const Copying *)context)->to;
    size_t width = from->routines->panel_width, column = number * width;
    for (size_t first = 0; first < from->count; first += width) {
        const void *lines[PANEL_STRIP] = {panels_entry(from, first, column)};
        size_t count = smaller_size(width, from->count - first);
        for (size_t r = 1; r < count; r++)
            lines[r] = (const char *)lines[r - 1] + width * from->routines->real_size;
        from->routines->pack(lines, count, smaller_size(width, from->width - column), panels_entry(to, column, first));
    }
}

bool panels_transposed(Run *run, Arena *arena, const Panels *panels, Panels *transposed) {
    return panels_buffer(run, arena, panels->width, panels->count, routines_are_double(panels->routines), transposed) &&
           run_tasks(run, divide_up(panels->width, panels->routines->panel_width), transpose_panel,
                     &(Copying){panels, transposed});
}

/* It is half of a panel of floats. */
static void widen_panel(void *context, size_t number) {
    const Panels *from = ((const Copying *)context)->from, *to = ((const Copying *)context)->to;
    size_t width = to->routines->panel_width;
    const float *floats = panels_entry(from, 0, number * width);
    double *doubles = panels_entry(to, 0, number * width);
    for (size_t r = 0; r < to->count; r++)
        for (size_t lane = 0; lane < width; lane++)
            doubles[r * width + lane] = (double)floats[2 * r * width + lane];
}

bool panels_widened(Run *run, Arena *arena, const Panels *panels, Panels *wide) {
    const Panels from = *panels;
    return panels_buffer(run, arena, from.count, from.width, true, wide) &&
           run_tasks(run, divide_up(wide->width, wide->routines->panel_width), widen_panel, &(Copying){&from, wide});
}

void panels_scale_lines(const Panels *panels, size_t first, size_t count, double factor) {
    size_t width = panels->routines->panel_width;
    for (size_t column = 0; count > 0 && column < panels->width; column += width) {
        void *entries = panels_entry(panels, first, column);
        panels->routines->mix(entries, 0, factor, entries, count * width);
    }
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

/* A strip of A' B: out[i][j] = the sum of a[k][first + i] b[k][column + j] over the lines k from `skipped` on. */
static void multiply_across(const Panels *a, size_t first, const Panels *b, size_t column, size_t skipped,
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
        multiply_across(work->a, first, work->a, 0, work->is_triangle ? first : 0, &strip);
}

bool panels_square(Run *run, const Panels *a, bool is_triangle, const Reals *out) {
    return run_tasks(run, divide_up(a->width, PANEL_STRIP), square_strip, &(Square){run, a, is_triangle, out}) &&
           reals_mirror(run, out);
}

typedef struct {
    const Panels *a, *b;
    const Lines *sums;
} UpperSum;

static void add_upper_strip(void *context, size_t number) {
    const UpperSum *work = context;
    const Routines *routines = work->a->routines;
    size_t first = number * PANEL_STRIP, width = work->a->width;
    double room[PANEL_STRIP][PANEL_STRIP];
    void *lines[PANEL_STRIP];
    Reals products = {smaller_size(PANEL_STRIP, width - first), 0, lines, routines};
    for (size_t r = 0; r < products.count; r++)
        lines[r] = room[r];
    for (size_t column = first; column < width; column += PANEL_STRIP) {
        products.width = smaller_size(PANEL_STRIP, width - column);
        for (size_t r = 0; r < products.count; r++)
            for (size_t c = 0; c < products.width; c += MAX_LANES / 2)
                __builtin_prefetch(work->sums->at[first + r] + column + c, 1, 2);
        multiply_across(work->a, first, work->b, column, 0, &products);
        for (size_t r = 0; r < products.count; r++)
            routines->accumulate((const void *const *)lines + r, &(double){1}, 1, 0, products.width,
                                 work->sums->at[first + r] + column);
    }
}

bool panels_add_upper(Run *run, const Panels *a, const Panels *b, const Lines *sums) {
    return run_tasks(run, divide_up(a->width, PANEL_STRIP), add_upper_strip, &(UpperSum){a, b, sums});
}
