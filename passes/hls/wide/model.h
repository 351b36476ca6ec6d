/* The time that a design takes, for choosing among designs. Sizes are arguments, so it is the
 * geometric mean over a few launches of likely sizes. */
#ifndef PASSES_HLS_WIDE_MODEL_H
#define PASSES_HLS_WIDE_MODEL_H

#include "passes/hls/wide/shapes.h"

typedef enum {
    LAUNCH_BALANCED,
    LAUNCH_LARGE,
    LAUNCH_SHORT_LOOPS,
    LAUNCH_TINY_LOOPS,
    LAUNCH_KINDS
} LaunchKind;

typedef struct {
    const Design *d;
    LaunchKind kind;
} Launch;

/* The compute stage's cycles, and the single accesses that it makes. */
typedef struct {
    double cycles, reads, writes;
} Work;

typedef Work WorkModel(const Launch *launch, const void *context);

/* Stages overlap, so the slowest counts. With a finite `sharpness` the others count a little too,
 * which lets a search see its way past a tie. */
double design_cycles(const Design *d, WorkModel *model, const void *context, double sharpness);

/* Needed by all that follows, and again once the tiles have changed. */
void guess_sizes(Design *d);
double values_of(const Launch *launch, const Iterator *iterator);
double strips_of(const Launch *launch, const Iterator *iterator);
/* The trips of a loop, summed over all merged blocks. For NULL, the number of those. */
double trips_of_loop(const Launch *launch, const Loop *loop);
/* The iterator whose strips lie along an axis of the merged block, or NULL. */
const Iterator *iterator_along(const Design *d, int axis);
/* The multiplications that the device can start in a cycle. */
double peak_multiplications(const Design *d);

/* Of the elements that it holds. C cannot load a bool that was never set, so those come as bytes.
 */
Type *held_type(const Design *d, const Tile *tile);
Port *port_of_tile(const Design *d, const Tile *tile);
/* The most elements that a word of the tile's port can usefully hold. */
unsigned widest_word(const Design *d, const Port *port);

/* The child whose strips are steps of this level's own pipeline, or NULL. */
Level *chained_child(const Level *level);
/* The level whose pipeline makes this one's steps. */
const Level *pipeline_of(const Level *level);
/* Whether the compute stage must make the transfer itself, since it uses that side of the port. */
bool is_moved_in_place(const Design *d, const Tile *tile);

#endif
