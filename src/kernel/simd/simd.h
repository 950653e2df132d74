/* The loops that run on vector registers. Each instruction set's file supplies a few primitives, and includes the one
 * copy of the loops (routines.h).
 *
 * A "real" is a float or a double, by the table that is used. Arrays of reals need no alignment, but must have room
 * for whole vectors. A dot product is summed feature by feature in one lane, so its bits do not depend on the tile. */
#ifndef ACCGEN_KERNEL_SIMD_H
#define ACCGEN_KERNEL_SIMD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A multiple of every path's lanes, and of every path's tile height. */
enum { MAX_LANES = 16, TILE_ROWS_MULTIPLE = 24 };

/* Turns a dot product p of two points, whose h = -|x|^2 / 2, into a kernel value. */
typedef enum {
    FINISH_DOT,       /* p */
    FINISH_POWER,     /* (p + offset)^degree */
    FINISH_GAUSSIAN,  /* 2^(p + h + h') */
    FINISH_TANH,      /* tanh(p + offset) */
    FINISH_CLOSENESS, /* p + h + h', which is -|x - z|^2 / 2 */
} FinishKind;

typedef struct {
    FinishKind kind;
    int degree;
    double offset;
} Finish;

/* The features in which a dense point is not 0, rising. */
typedef struct {
    size_t count;
    const uint32_t *slots;
} Nonzeros;

/* Some rows against consecutive columns. A panel holds `panel_width` columns, feature after feature. */
typedef struct {
    Finish finish;
    size_t depth; /* features */
    size_t n_rows, n_columns;
    const void *const *rows; /* `depth` reals each */
    const double *row_h;
    const void *panels, *column_h; /* reals, from the first column, which starts a panel */
    void *const *out;              /* per row, `n_columns` reals from element `out_offset` */
    size_t out_offset;
    const Nonzeros *nonzeros; /* per row, or NULL. Passing over the zeros changes no value. */
} Block;

/* A rare slot s has the entries starts[s] to starts[s + 1] - 1: the values of its `owners`, rising. The common slots
 * have every column's value, in tiles. A tile holds so many columns, slot after slot. */
enum { SPARSE_TILE = 64 };

typedef struct {
    size_t *starts;
    uint32_t *owners;
    void *values, *tiles;
} SparseColumns;

/* A row's entries in the common slots, by their numbers among those. */
typedef struct {
    size_t count;
    int32_t *places;
    void *values;
} CommonEntries;

/* SMO's state on a working set, as reals. `size` is a whole number of vectors. */
typedef struct {
    size_t size;
    void *gain;
    const void *rise_bar; /* 0 where the coefficient can rise, else -infinity */
    const void *fall_bar; /* 0 where it can fall, else +infinity */
    const void *diagonal;
} SmoLanes;

typedef struct {
    size_t top_index;
    double top;    /* the greatest gain that can rise */
    double bottom; /* the least that can fall */
} Extremes;

/* Per place in a line, with room for a whole vector past the last: (clip(x) - at_zero) factor - centre. */
typedef struct {
    double *lows, *highs, *at_zero, *factors, *centres;
} RampLanes;

/* An x, and its places. */
typedef struct {
    double value;
    size_t first, end;
} RampedValue;

typedef struct Routines Routines;

/* A matrix of reals whose columns are cut into panels. A panel has its part of each line in turn. */
typedef struct {
    size_t count, width;
    void *values;
    const Routines *routines;
} Panels;

/* Lines `first` to `end` - 1 of one panel of U'^-1 B, where U is upper triangular. They take the place of B's. */
typedef struct {
    const Panels *upper;
    void *panel;
    size_t skipped, first, end; /* B's lines before `skipped` are 0, and are not read */
    /* NULL, unless these lines are U's own square on the diagonal, and U' U is to be B plus this diagonal. */
    const double *diagonal;
} Elimination;

struct Routines {
    size_t real_size, lanes, panel_width;
    void (*block)(const Block *block);
    /* The same where each row is a column of some panel. */
    void (*block_across)(const Block *block);
    void (*eliminate)(const Elimination *elimination);
    /* One panel's entries of U'^-1 vector and of U^-1 vector, in double, from those that are solved already. */
    void (*solve_forward)(const Panels *upper, size_t column, double *vector);
    void (*solve_backward)(const Panels *upper, size_t column, double *vector);
    /* Sets a line from the panel of `column` on, and pads it with zeros. `values` is the whole line. */
    void (*put_line)(const Panels *panels, size_t line, size_t column, const double *values);
    void (*finish)(const Finish *finish, double row_h, const void *column_h, void *values, size_t count);
    /* sums[j] += weights[r] rows[r][offset + j], in double and in the order of r. `sums` needs no padding. */
    void (*accumulate)(const void *const *rows, const double *weights, size_t n_rows, size_t offset, size_t count,
                       double *sums);
    /* The sum of weights[j] reals[j], in double. The weights are padded with zeros. */
    double (*dot)(const void *reals, const double *weights, size_t count);
    /* These three take whole vectors. to = keep to + factor from, where `to` is not read if `keep` is 0; each entry of
     * `to` times that of `from`; and the sum of such products, in reals. */
    void (*mix)(void *to, double keep, double factor, const void *from, size_t count);
    void (*multiply)(void *to, const void *from, size_t count);
    double (*inner)(const void *a, const void *b, size_t count);
    /* to = factor from, in whole vectors of doubles. */
    void (*narrow)(void *to, double factor, const double *from, size_t count);
    /* Writes the values' places, which rise. Some places after each get what x = 0 gives, so the line needs room for
     * MAX_LANES / 2 more. */
    void (*code_ramps)(const RampLanes *ramps, const RampedValue *values, size_t count, void *line);
    /* gain -= step (rising - falling), fused with the search for the next extremes. Ties go to the last index. */
    Extremes (*descend)(const SmoLanes *lanes, const void *rising, const void *falling, double step);
    /* The index that can fall and promises most, (top - gain)^2 / curvature, beside `row`. */
    size_t (*partner)(const SmoLanes *lanes, const void *row, double row_diagonal, double top);
    /* out[j] = reals[places[j]] */
    void (*gather)(const void *reals, const uint32_t *places, size_t count, void *out);
    /* Lays `count` points of `depth` reals out as one panel. It may read up to MAX_LANES reals past a point's end. */
    void (*pack)(const void *const *points, size_t count, size_t depth, void *panel);
    /* Completes rows `first` to `end` - 1 of a symmetric matrix from its lower triangle, and pads them with zeros.
     * `first` is a multiple of MAX_LANES, and so is `end` unless it is `count`. */
    void (*mirror)(void *const *rows, size_t first, size_t end, size_t count);
    /* Sets out[j] to a row's dot products with a tile's first columns, of which there are whole vectors. */
    void (*multiply_common)(const CommonEntries *row, const void *tile, size_t n_columns, void *out);
    /* Adds those in the rare slots, with the first columns, feature by feature and without fusing. */
    void (*scatter)(const SparseColumns *columns, const int32_t *slots, const void *values, size_t count,
                    size_t n_columns, void *out);
};

/* Variables between bounds, with their gains. The arrays need no padding. */
typedef struct {
    size_t count;
    const double *beta, *lower, *upper, *gain;
} Boxed;

typedef struct {
    const char *name;
    Routines floats, doubles;
    /* Gives no index. */
    Extremes (*extremes)(const Boxed *variables);
    /* Lists those that can rise with at least the one gain, or fall with at most the other, and returns their number.
     * `positions` has room for one more than all. */
    size_t (*violators)(const Boxed *variables, double least_rising, double most_falling, size_t *positions);
} Simd;

/* A point that is rounded to bytes is a row of 32-bit words, which move as floats do: four features in each, and then
 * this trailer. A feature stands for its byte times the step. */
typedef struct {
    float step;
    int32_t sum; /* of the bytes */
} ByteTrailer;

/* With more features, a sum of products could overflow. */
enum { BYTE_TRAILER_WORDS = sizeof(ByteTrailer) / sizeof(float), MOST_BYTE_FEATURES = 1 << 15 };

/* The features take an even number of words, as a path may read two at a time. */
static inline size_t byte_depth(size_t features) {
    return (features + 7) / 8 * 2 + BYTE_TRAILER_WORDS;
}

static inline ByteTrailer byte_trailer(const void *point, size_t depth) {
    ByteTrailer trailer;
    memcpy(&trailer, (const float *)point + depth - BYTE_TRAILER_WORDS, sizeof trailer);
    return trailer;
}

/* These stand in for a path's float routines of the same names, and give floats too. */
typedef struct {
    void (*block)(const Block *block);
    void (*pack)(const void *const *points, size_t count, size_t depth, void *panel);
    /* Rounds each value up or down at random, without bias. Returns the point's squared length, less its error's. */
    double (*round)(const float *values, size_t count, uint32_t seed, void *point);
    bool is_slow; /* with no instruction that sums products of bytes, they cost half as much as those of floats */
} ByteRoutines;

extern const Simd SIMD_PORTABLE, SIMD_AVX2, SIMD_AVX_VNNI, SIMD_AVX512, SIMD_AVX512_BW, SIMD_NEON;
extern const ByteRoutines BYTES_AVX2, BYTES_AVX_VNNI, BYTES_AVX512, BYTES_AVX512_BW, BYTES_NEON;

/* The paths that this CPU can run, fastest first. NULL past the last. */
const Simd *simd_available(size_t index);
/* The fastest, or the one that ACCGEN_SIMD names. NULL if that cannot run here. */
const Simd *simd_chosen(void);
/* NULL unless this CPU multiplies bytes faster than floats on that path. */
const ByteRoutines *simd_bytes(const Simd *simd);

static inline double real_get(const void *reals, size_t index, bool is_double) {
    return is_double ? ((const double *)reals)[index] : (double)((const float *)reals)[index];
}

static inline void real_set(void *reals, size_t index, double value, bool is_double) {
    if (is_double)
        ((double *)reals)[index] = value;
    else
        ((float *)reals)[index] = (float)value;
}

#endif
