/* Takes a subscript apart into the dimensions of a tile, and finds what the launch reaches by it.
 */
#ifndef PASSES_HLS_WIDE_SHAPES_H
#define PASSES_HLS_WIDE_SHAPES_H

#include "passes/hls/wide/box.h"

/* A tile for the access alone, with its offsets set. NULL if the subscript has no such form. */
Tile *tile_for(Design *d, Access *access);
/* Whether it is a clamp that a dimension can have. */
bool is_tile_clamp(Design *d, Expr *expr);
/* Adds the access of `single` to `tile`, if it is near enough and has the same shape. */
bool merge_tiles(Design *d, Tile *tile, const Tile *single);

bool is_clamped(const Dimension *dimension);
Expr *pitch_of(const Design *d, const Dimension *dimension);
/* For whole strips. */
uint64_t full_length(const Dimension *dimension);
uint64_t tile_elements(const Tile *tile);

/* tables.c: one tile for all of a port's accesses, if each is a load whose subscript follows from
 * threadIdx and loops of constant trips, in any way. Else NULL. */
Tile *table_for(Design *d, const Port *port);

/* overlap.c: assumes that two cells of a stored tile are one element only where their stores race.
 * False if no launch would be like that. */
bool assume_rows_apart(Design *d, const Tile *tile);

/* guesses.c and bounds.c */

/* The same scope, as if every test of data passed. */
const Scope *scope_without_data(const Design *d, const Scope *scope);
/* Gives a load the ends that its guards put on the parts of its subscript. */
bool guess_ends(Design *d, Port *port, Access *load);

/* Widens what is fetched for a load, if another array is read alike with no such guard: in
 * `if (mask[i]) ... in[i]`, the two are likely to be of one length. */
bool guess_scope(Design *d, Port *port, const Tile *tile, Access *load);

/* hull.c */

/* Whether the least and the greatest subscript of the access are known exactly. */
bool has_exact_hull(Design *d, const Tile *tile, const Access *access);
/* Gives a copy for `find_hull`, with each store in the scope that is sure to make it; or false. */
bool with_exact_hull(Design *d, const Tile *tile, Tile *whole);
/* Any other may pass 2^31, so its tile needs a hull for each launch to be checked by. */
bool has_int_subscript(const Access *access);
bool has_int_subscripts(const Tile *tile);
/* Those of all the tile's accesses. If there are none, the first is greater than the last. */
void find_hull(Design *d, const Tile *tile, Expr **first, Expr **last);

/* False only if the present step has no use for the tile. */
Expr *is_read_in_step(Design *d, const Tile *tile);

/* The coordinates that a step stores to in one of the tile's cases, and whether it stores at all.
 * False if those are no box. */
bool stored_box(Design *d, const Tile *tile, const Scope *scope,
                Interval spans[MAX_TILE_DIMENSIONS], Expr **is_reached);

#endif
