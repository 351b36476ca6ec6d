/* The loops that move a tile between its array and the chip, a whole word of the port on each
 * cycle. */
#ifndef PASSES_HLS_WIDE_TRANSFERS_H
#define PASSES_HLS_WIDE_TRANSFERS_H

#include "passes/hls/wide/rows.h"

/* Needs: the tile's hull. */
void add_fetch(Design *d, const Builder *b, const Tile *tile);
void add_write(Design *d, const Builder *b, const Tile *tile);

/* Needs: all of the transfer but its start. */
void write_box(Transfer *t, const Builder *b);

#endif
