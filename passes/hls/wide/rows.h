/* The loops over a tile's rows, and the places of its elements on and off chip. */
#ifndef PASSES_HLS_WIDE_ROWS_H
#define PASSES_HLS_WIDE_ROWS_H

#include "passes/hls/wide/phases.h"

typedef struct {
    Design *d;
    const Tile *tile;
    int64_t width;
    Expr *origin[MAX_TILE_DIMENSIONS];  /* the coordinate that is moved first */
    Expr *skipped[MAX_TILE_DIMENSIONS]; /* its place in the tile */
    Expr *count[MAX_TILE_DIMENSIONS];
    Expr *start; /* the subscript of that, with no clamped dimension */
} Transfer;

/* Where a row's loops have got to. */
typedef struct {
    Builder b;
    Expr *start;
    Expr *at[MAX_TILE_DIMENSIONS];
} Row;

/* The first coordinate of the present step's tile, and how many it has. */
Expr *tile_origin(const Design *d, const Dimension *dimension);
Expr *tile_count(const Design *d, const Dimension *dimension);

/* The condition, and that each loop round the tile has trips in the present step. */
Expr *with_trips(const Design *d, const Tile *tile, Expr *condition);

Expr *whole_words(const Transfer *t, Expr *elements);
Expr *within_word(const Transfer *t, Expr *subscript);
Expr *row_pitch(const Transfer *t, size_t i);
/* Sets `start`, from `origin`. */
void find_start(Transfer *t, const Builder *b);
/* `aligned` if all rows start alike within a word, and else `worst`. */
Expr *if_rows_agree(const Transfer *t, Expr *aligned, Expr *worst);

/* A loop from 0 to `end`, which is at most `most`. Gives its counter, and moves `b` into it. */
Expr *add_bounded_loop(Builder *b, const char *loop_name, const char *name, Expr *end,
                       uint64_t most, Stmt **loop);
/* A perfect nest over the rows, round a pipelined loop of `trips` trips. */
Row add_rows(const Transfer *t, const Builder *b, const char *name, Expr *trips, uint64_t most);

Expr *tile_cell(const Transfer *t, const Row *row, Var *copy, Expr *column);
/* What a thread stored in that cell. */
Expr *stored_value(const Transfer *t, const Row *row, Expr *column);
Expr *port_element(const Transfer *t, Expr *subscript);

#endif
