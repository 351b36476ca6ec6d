#include "passes/hls/wide/model.h"

#include "ir/query.h"
#include "passes/hls/wide/replicas.h"

#include <math.h>

enum {
    OPAQUE_TRIPS = 16,
    SHORT_LOOP = 24,
    TINY_LOOP = 6,
    REQUEST_CYCLES = 16,
    REFERENCE_DSPS = 220
};

double peak_multiplications(const Design *d) {
    return fmax(1, 64.0 * (double)d->options->platform.dsp_blocks / REFERENCE_DSPS);
}

static bool is_sized_by_launch(const Design *d, const Iterator *iterator) {
    bool is_used = iterator->kind != ITERATOR_BLOCK || iterator->axis != NO_AXIS;
    for (size_t i = 0; i < d->tiles.count; i++)
        for (size_t j = 0; j < d->tiles.at[i]->rank; j++)
            is_used |= factor_of(d->tiles.at[i]->dimensions[j].terms, iterator) != 0;
    return is_used && !iterator->count;
}

static double likely_values(const Launch *launch, const Iterator *iterator) {
    static const double EXTENTS[] = {1, 65536, 300, 120, 32, 16};
    const Design *d = launch->d;
    if (!is_sized_by_launch(d, iterator))
        return iterator->count ? (double)iterator->count : 1;
    size_t all = 0, loops = 0;
    for (size_t i = 0; i < d->iterators.count; i++) {
        bool counts = is_sized_by_launch(d, d->iterators.at[i]);
        all += counts;
        loops += counts && d->iterators.at[i]->kind == ITERATOR_LOOP;
    }
    bool has_short_loops = launch->kind >= LAUNCH_SHORT_LOOPS && loops;
    size_t dimensions = has_short_loops ? all - loops : all;
    double extent = EXTENTS[dimensions < COUNT_OF(EXTENTS) ? dimensions : COUNT_OF(EXTENTS) - 1];
    if (has_short_loops && iterator->kind == ITERATOR_LOOP)
        extent = launch->kind == LAUNCH_TINY_LOOPS ? TINY_LOOP : SHORT_LOOP;
    else if (has_short_loops || launch->kind == LAUNCH_TINY_LOOPS)
        extent /= 2;
    double growth = (launch->kind == LAUNCH_LARGE ? 16 : 1) * fmax(1, peak_multiplications(d) / 64);
    extent *= pow(growth, 1.0 / (double)all);
    double least = iterator->kind == ITERATOR_BLOCK && all - loops == 1 ? 48 : 6;
    return fmax(round(extent / iterator->spacing), least);
}

void guess_sizes(Design *d) {
    FOR_EACH(Iterator, iterator, d->iterators) {
        iterator->guesses = NEW_ARRAY(arena_of(d), double, LAUNCH_KINDS);
        for (LaunchKind kind = 0; kind < LAUNCH_KINDS; kind++)
            iterator->guesses[kind] = likely_values(&(Launch){d, kind}, iterator);
    }
}

double values_of(const Launch *launch, const Iterator *iterator) {
    return iterator->guesses[launch->kind];
}

double strips_of(const Launch *launch, const Iterator *iterator) {
    double values = values_of(launch, iterator), strips = values / iterator->strip;
    if (!iterator->level || !iterator->level->has_steps)
        return 1;
    const Level *inner = iterator->kind == ITERATOR_LOOP ? chained_child(iterator->level) : NULL;
    for (; inner; inner = chained_child(inner))
        if (values_of(launch, inner->loop->iterator) > inner->loop->iterator->strip)
            return values;
    if (strips <= 1)
        return 1;
    return iterator->count ? ceil(strips) : strips + 0.5 * (1 - 1.0 / iterator->strip);
}

static double steps_of(const Launch *launch, const Level *level) {
    double steps = 1;
    for (; level; level = level->parent)
        for (size_t i = 0; i < level->iterators.count; i++)
            steps *= strips_of(launch, level->iterators.at[i]);
    return steps;
}

double trips_of_loop(const Launch *launch, const Loop *loop) {
    double trips = steps_of(launch, &launch->d->grid);
    for (; loop; loop = loop->outer)
        trips *= loop->iterator ? values_of(launch, loop->iterator) : OPAQUE_TRIPS;
    return trips;
}

const Iterator *iterator_along(const Design *d, int axis) {
    for (size_t i = 0; i < d->iterators.count; i++)
        if (d->iterators.at[i]->axis == axis)
            return d->iterators.at[i];
    return NULL;
}

Type *held_type(const Design *d, const Tile *tile) {
    Type *type = tile->memory->type->element;
    return type->kind == TYPE_BOOL && tile->kind == TILE_IN ? scalar_type(&d->b, SCALAR_U8) : type;
}

Port *port_of_tile(const Design *d, const Tile *tile) {
    size_t i = 0;
    while (d->ports.at[i]->memory != tile->memory)
        i++;
    return d->ports.at[i];
}

unsigned widest_word(const Design *d, const Port *port) {
    enum { MOST_ELEMENTS = 32 }; /* the rotator grows with the square of this */
    uint64_t size = port->memory->type->element->size, longest = 1, width = 1;
    for (size_t i = 0; i < d->tiles.count; i++)
        if (d->tiles.at[i]->memory == port->memory &&
            full_length(d->tiles.at[i]->dimensions) > longest)
            longest = full_length(d->tiles.at[i]->dimensions);
    /* Vitis widens only ports of C's own types. A `__device__` array need not be aligned for it. */
    const Type *type = port->memory->type;
    while (type->kind == TYPE_POINTER && type_is_scalar(type->element) && 2 * width <= longest &&
           width < MOST_ELEMENTS && 16 * width * size <= d->options->platform.memory_bits)
        width *= 2;
    return (unsigned)width;
}

Level *chained_child(const Level *level) {
    return level->children.count == 1 && level->children.at[0]->has_steps ? level->children.at[0]
                                                                          : NULL;
}

const Level *pipeline_of(const Level *level) {
    while (level->parent && chained_child(level->parent))
        level = level->parent;
    return level;
}

bool is_moved_in_place(const Design *d, const Tile *tile) {
    const Level *own = pipeline_of(tile->level);
    const Port *port = port_of_tile(d, tile);
    for (size_t i = 0; i < port->accesses.count; i++) {
        const Access *other = port->accesses.at[i];
        const Level *level = other->tile ? other->tile->level : other->level;
        if (other->is_store == (tile->kind == TILE_OUT) && is_within(level, own) &&
            (!other->tile || pipeline_of(level) != own))
            return true;
    }
    return tile->kind == TILE_UPDATED;
}

static double mean_length(const Launch *launch, const Dimension *dimension) {
    double length = (double)(dimension->high - dimension->low + 1);
    for (size_t i = 0; i < dimension->terms.count; i++) {
        Term term = dimension->terms.at[i];
        length += fabs((double)term.factor) *
                  (values_of(launch, term.iterator) / strips_of(launch, term.iterator) - 1);
    }
    return length;
}

/* A row that starts anywhere takes most of a word more to fetch, and its ends are written singly.
 */
static double beats_of(const Launch *launch, const Tile *tile) {
    double width = port_of_tile(launch->d, tile)->width;
    double beats = mean_length(launch, tile->dimensions) / width;
    beats += (width - 1) / width * (tile->kind == TILE_IN ? 0.8 : 0.625 * fmax(4, width));
    beats *= width > 1 ? 1
                       : ceil((double)tile->memory->type->element->size * 8 /
                              launch->d->options->platform.memory_bits);
    for (size_t i = 1; i < tile->rank; i++)
        beats *= mean_length(launch, &tile->dimensions[i]);
    return beats;
}

/* A choice whose subscript leaves out an index is likely to be made only at that border. */
static double share_of_steps(const Design *d, const Tile *tile) {
    double share = 1;
    FOR_EACH(Iterator, iterator, d->grid.iterators)
        if (tile->accesses.at[0]->is_choice &&
            !expr_mentions(tile->accesses.at[0]->index, iterator->var))
            share /= 4;
    return share;
}

typedef struct {
    double beats, waits; /* the ports share the beats, but wait at the same time */
    double exposed;      /* while the pipeline fills or drains */
} Traffic;

static Traffic traffic_of(const Launch *launch, bool writes, Work *work) {
    const Design *d = launch->d;
    double wait = d->options->platform.memory_latency + REQUEST_CYCLES;
    Traffic traffic = {writes ? work->writes : work->reads};
    FOR_EACH(Replica, replica, d->replicas)
        traffic.exposed += writes && replica->op == OP_NONE ? 0 : replica->length + wait;
    for (size_t i = 0; i < d->ports.count; i++) {
        double waits = 0;
        for (size_t j = 0; j < d->tiles.count; j++) {
            const Tile *tile = d->tiles.at[j];
            if (tile->memory != d->ports.at[i]->memory ||
                tile->kind == (writes ? TILE_IN : TILE_OUT))
                continue;
            double beats = beats_of(launch, tile),
                   steps = steps_of(launch, tile->level) * share_of_steps(d, tile);
            const Level *outer = pipeline_of(tile->level)->parent;
            if (tile->is_resident) {
                traffic.exposed += beats + wait;
                continue;
            }
            /* Its marks are cleared before the threads run, and read before the write. */
            work->cycles += tile->is_marked ? beats * steps : 0;
            waits += tile->is_marked ? beats * steps : 0;
            traffic.beats += beats * steps;
            if (is_moved_in_place(d, tile))
                work->cycles += (beats + wait) * steps;
            else if (outer)
                work->cycles += (beats + wait / 2) * steps_of(launch, outer);
            else
                traffic.exposed += beats;
            waits += wait * steps;
        }
        traffic.waits = fmax(traffic.waits, waits);
    }
    return traffic;
}

static double launch_cycles(const Launch *launch, Work work, double sharpness) {
    Traffic reads = traffic_of(launch, false, &work), writes = traffic_of(launch, true, &work);
    const Level *last = &launch->d->grid;
    while (chained_child(last))
        last = chained_child(last);
    double stages[] = {reads.beats + reads.waits, writes.beats + writes.waits};
    double tie = fmin(stages[0], stages[1]) / fmax(1, fmax(stages[0], stages[1]));
    double memory = fmax(stages[0], stages[1]) * pow(1 + pow(tie, sharpness), 1 / sharpness),
           slowest = fmax(memory, work.cycles);
    double ratio = fmin(memory, work.cycles) / slowest;
    double filling = reads.exposed + writes.exposed + ratio * slowest / steps_of(launch, last);
    return slowest * pow(1 + pow(ratio, sharpness), 1 / sharpness) + filling + 200;
}

double design_cycles(const Design *d, WorkModel *model, const void *context, double sharpness) {
    static const double WEIGHTS[LAUNCH_KINDS] = {0.4, 0.3, 0.2, 0.1};
    double sum = 0;
    for (LaunchKind kind = 0; kind < LAUNCH_KINDS; kind++) {
        Launch launch = {d, kind};
        sum += WEIGHTS[kind] * log(launch_cycles(&launch, model(&launch, context), sharpness));
    }
    return exp(sum);
}
