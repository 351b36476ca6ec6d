/* Stores under guards that make no box. Each cell of their tile has a mark, which a store sets.
 *
 *   if (in[i] > 0) out[i] = 1;    =>    if (in_in[x] > 0) out_out[x] = {1, true};
 *
 * If a step's marks turn out to fill a box, that is written in bursts. Otherwise the words that
 * have marks are written an element at a time. */
#ifndef PASSES_HLS_WIDE_MARKS_H
#define PASSES_HLS_WIDE_MARKS_H

#include "passes/hls/wide/rows.h"

/* False if its stores would leave gaps even with no guards. Needs: `stored_in`. */
bool give_marks(Design *d, Tile *tile);
Type *marked_cell_type(const Design *d, const Tile *tile);

void clear_marks(Design *d, const Builder *b, const Tile *tile);
void write_marked(Design *d, const Builder *b, const Tile *tile);

#endif
