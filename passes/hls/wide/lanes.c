/* Chooses the lanes of each phase and the width of each port, for the device.
 *
 * It starts from the smallest design, and takes the doubling that buys the most time for its area,
 * until none fits or pays. Then it undoes whatever has turned out to buy nothing. */
#include "passes/hls/wide/phases.h"
#include "passes/threads/sync/warps.h"

#include <math.h>

/* A gang has a speed along each axis, and one more in its interval. A move doubles one of those,
 * halves one, or does both. */
enum { MAX_FIRST_INTERVAL = 4, MAX_INTERVAL = 256, INTERVAL = GANG_AXES, NO_CHANGE, CHANGES };
enum { MOVES = CHANGES * CHANGES };

static const double OVERFULL = 20, SMOOTH = 6, SHARP = 200;
static const double LEAST_GAIN = 0.004, GAIN_PER_DEVICE = 0.25; /* of time, as a share of it */
static const double LUT_SHARE = 0.97, BRAM_SHARE = 0.92;

typedef struct {
    Design *d;
    void *space;            /* for find_demands */
    Gang (*options)[MOVES]; /* for each phase; one with no interval is not possible */
} Chooser;

unsigned least_turns(const Phase *phase, const Gang *gang) {
    double cycles = ceil(phase->recurrence + 0.2) * gang->lanes[TRIPS] + 2;
    return phase->owns_loop ? (unsigned)ceil(cycles / gang->interval) : 1;
}

static double gangs_along(const Launch *launch, const Phase *phase, int axis) {
    const Iterator *along = axis == TRIPS ? phase->loop->iterator : iterator_along(launch->d, axis);
    unsigned lanes = phase->gang.lanes[axis], first = phase->start[axis] / lanes;
    double most = ceil((double)phase->end[axis] / lanes) - first;
    if (!along || along->kind == ITERATOR_THREAD)
        return most;
    double values = values_of(launch, along), strips = strips_of(launch, along);
    double gangs = along->count ? ceil(values / lanes) : values / lanes + 0.4 * (1 - 1.0 / lanes);
    return fmax(1, gangs / strips);
}

static Work work_of(const Launch *launch, const void *context) {
    const Chooser *c = context;
    Work work = {0};
    for (size_t i = 0; i < c->d->phases.count; i++) {
        const Phase *phase = c->d->phases.at[i];
        const Gang *gang = &phase->gang;
        double starts = trips_of_loop(launch, phase->loop), turns = 1, threads = 1;
        for (int axis = 0; axis < AXES; axis++) {
            turns *= gangs_along(launch, phase, axis);
            threads *= gang->lanes[axis];
        }
        work.reads += starts * turns * threads * phase->reads;
        work.writes += starts * turns * threads * phase->writes;
        if (phase->owns_loop) {
            starts = trips_of_loop(launch, phase->loop->outer) *
                     strips_of(launch, phase->loop->iterator);
            turns = fmax(turns, least_turns(phase, gang)) * gangs_along(launch, phase, TRIPS);
        }
        double depth = phase->depth + (gang->lanes[TRIPS] - 1) * phase->recurrence + 3;
        work.cycles += starts * (turns * gang->interval + depth);
    }
    return work;
}

static void add_area(Area *sum, Area part, double times) {
    sum->luts += part.luts * times;
    sum->dsps += part.dsps * times;
    sum->brams += part.brams * times;
}

static bool keeps_results(const Phase *phase) {
    bool keeps = false;
    for (size_t i = 0; i < phase->uses.count; i++)
        keeps |= phase->uses.at[i].is_store && phase->uses.at[i].array->is_slots;
    return keeps;
}

static Area phase_area(const Phase *phase) {
    enum { OPERAND_LUTS = 70 };
    Area area = {100}, units = {0};
    double count = 0;
    for (unsigned axes = 0; axes < AXIS_SETS; axes++) {
        double copies = 1;
        for (int axis = 0; axis < GANG_AXES; axis++)
            copies *= axes >> axis & 1 ? phase->gang.lanes[axis] : 1;
        /* If one lane takes the result of a warp's tree, only the operators that lead there remain.
         */
        copies /= phase->is_warp && axes & 1 && !keeps_results(phase)
                      ? fmin(3, (double)phase->parts.count / 3 + 1)
                      : 1;
        add_area(&area, phase->logic[axes], copies);
        add_area(&units, phase->units[axes], copies);
        count += phase->unit_count[axes] * copies;
    }
    double kept = count ? fmin(1, ceil(count / phase->gang.interval) / count) : 0;
    add_area(&area, units, kept);
    area.luts += count * (1 - kept) * OPERAND_LUTS;
    return area;
}

static Demand *demand_for(const Gang *gang, const Var *array) {
    for (size_t i = 0; i < gang->demands.count; i++)
        if (gang->demands.at[i].array == array)
            return &gang->demands.at[i];
    return NULL;
}

static size_t rank_of(const Var *array) {
    size_t rank = 0;
    for (const Type *type = array->type; type->kind == TYPE_ARRAY; type = type->element)
        rank++;
    return rank;
}

/* What all the phases and the port ask of an array. `users` is 0 if an earlier phase has it. */
static Demand joint_demand(const Design *d, size_t first, Var *array, unsigned *users) {
    Demand joint = {array, {1, 1, 1, 1}, 1};
    const Tile *tile = tile_held_by(d, array);
    if (tile)
        joint.banks[rank_of(array) - 1] = port_of_tile(d, tile)->width;
    *users = 0;
    for (size_t i = 0; i < d->phases.count; i++) {
        const Demand *demand = demand_for(&d->phases.at[i]->gang, array);
        if (demand && i < first)
            return joint;
        for (int j = 0; demand && j < MAX_BANKED_DIMENSIONS; j++)
            joint.banks[j] = demand->banks[j] > joint.banks[j] ? demand->banks[j] : joint.banks[j];
        joint.copies = demand && demand->copies > joint.copies ? demand->copies : joint.copies;
        *users += demand != NULL;
    }
    return joint;
}

static Area design_area(const Chooser *c) {
    enum { MARKED_TRANSFERS = 3 }; /* it is cleared, searched, and written in one of two ways */
    const Design *d = c->d;
    Area area = {2000, 8};
    for (size_t i = 0; i < d->ports.count; i++)
        area.luts += (d->ports.at[i]->is_cached ? 1600 : 500) +
                     4.0 * 8 * d->ports.at[i]->width *
                         (double)type_innermost(d->ports.at[i]->memory->type->element)->size;
    for (size_t i = 0; i < d->tiles.count; i++) {
        double width = port_of_tile(d, d->tiles.at[i])->width;
        double bits = 8.0 * (double)d->tiles.at[i]->memory->type->element->size;
        add_area(&area,
                 (Area){600 + width * (bits * width / 3 + 20), d->tiles.at[i]->rank > 1 ? 5 : 0},
                 d->tiles.at[i]->is_marked ? MARKED_TRANSFERS
                                           : fmax(1, (double)d->tiles.at[i]->stored_cases.count));
    }
    for (size_t i = 0; i < c->d->phases.count; i++) {
        const Gang *gang = &c->d->phases.at[i]->gang;
        add_area(&area, phase_area(c->d->phases.at[i]), 1);
        FOR_EACH(Replica, replica, d->phases.at[i]->replicas) {
            Demand all = {replica->array, {MAX_LANES, 1, 1, 1}, 1};
            add_area(&area, array_area(d, &all, 3), (double)lane_count(gang) / MAX_LANES);
            area.brams += replica->misses ? 2 * lane_count(gang) : 0;
        }
        for (size_t j = 0; j < gang->demands.count; j++) {
            unsigned users;
            Demand joint = joint_demand(d, i, gang->demands.at[j].array, &users);
            if (users)
                add_area(&area, array_area(d, &joint, users), 1);
        }
    }
    return area;
}

typedef struct {
    double time;          /* its logarithm */
    double size, fullest; /* the sum and the greatest of the shares of the device */
} Score;

static Score score_of(const Chooser *c, double sharpness) {
    const Platform *platform = &c->d->options->platform;
    Area area = design_area(c);
    double luts = area.luts / (LUT_SHARE * (double)platform->luts);
    double dsps = area.dsps / fmax(1, (double)platform->dsp_blocks);
    double brams = area.brams / (BRAM_SHARE * fmax(1, (double)platform->brams));
    return (Score){log(design_cycles(c->d, work_of, c, sharpness)), luts + (dsps + brams) / 2,
                   fmax(luts, fmax(dsps, brams))};
}

static bool is_possible(const Design *d, const Phase *phase, const Gang *gang, int axis) {
    unsigned lanes = gang->lanes[axis];
    uint32_t extent = axis == TRIPS ? phase->end[TRIPS] : d->block.bound.extent[axis];
    if (axis == TRIPS && phase->owns_loop && phase->loop->iterator->level &&
        !phase->loop->level->has_steps)
        return lanes;
    if (axis == 0 && phase->is_warp)
        return lanes == WARP_SIZE;
    if (phase->updates_memory)
        return lanes == 1;
    return lanes && extent % lanes == 0 && lanes / 2 < phase->end[axis] - phase->start[axis];
}

/* Gives it no interval if the move cannot be made. */
static Gang moved(const Chooser *c, const Phase *phase, int faster, int slower) {
    Gang gang = phase->gang;
    if (faster < GANG_AXES)
        gang.lanes[faster] *= 2;
    if (slower < GANG_AXES)
        gang.lanes[slower] /= 2;
    gang.asked = faster == INTERVAL   ? gang.asked / 2
                 : slower == INTERVAL ? 2 * gang.interval
                                      : gang.asked;
    bool can_be = faster != slower && gang.asked && gang.asked <= MAX_INTERVAL &&
                  lane_count(&gang) <= MAX_LANES;
    for (int axis = 0; axis < GANG_AXES; axis++)
        can_be = can_be && is_possible(c->d, phase, &gang, axis);
    gang.interval = 0;
    if (can_be)
        find_demands(c->d, c->space, phase, &gang);
    return gang;
}

static void list_options(const Chooser *c, size_t index, bool grows) {
    for (int move = 0; move < MOVES; move++) {
        int faster = move / CHANGES, slower = move % CHANGES;
        c->options[index][move] = grows == (slower == NO_CHANGE)
                                      ? moved(c, c->d->phases.at[index], faster, slower)
                                      : (Gang){0};
    }
}

/* How well a change serves, from `old` to `new`; not above 0 if it is not wanted. */
typedef double Merit(Score old, Score new);

static double merit_of_growth(Score old, Score new) {
    double gain = old.time - new.time, cost = fmax(new.size - old.size, 1e-4);
    bool pays = gain > LEAST_GAIN && gain > GAIN_PER_DEVICE * cost;
    return pays && new.fullest <= fmax(1, old.fullest) ? gain / cost : 0;
}

static double cost_of_design(Score score) {
    return score.time + GAIN_PER_DEVICE * score.size + OVERFULL * fmax(0, score.fullest - 1);
}

static double merit_of_saving(Score old, Score new) {
    return new.fullest <= fmax(1, old.fullest) ? cost_of_design(old) - cost_of_design(new) - 1e-4
                                               : 0;
}

static double merit_of_fitting(Score old, Score new) {
    double saving = old.fullest - new.fullest;
    return old.fullest > 1 && saving > 0.01 ? saving / fmax(new.time - old.time, 1e-4) : 0;
}

/* Makes the best change, if there is any. */
static bool improve(const Chooser *c, Merit *merit, bool grows, double sharpness) {
    Score old = score_of(c, sharpness);
    double best = 0;
    size_t phase = 0;
    const Gang *gang = NULL;
    Port *port = NULL;
    for (size_t i = 0; i < c->d->phases.count * MOVES; i++) {
        Gang *own = &c->d->phases.at[i / MOVES]->gang, kept = *own;
        *own = c->options[i / MOVES][i % MOVES];
        double worth = own->interval ? merit(old, score_of(c, sharpness)) : 0;
        *own = kept;
        if (worth > best) {
            best = worth;
            gang = &c->options[phase = i / MOVES][i % MOVES];
        }
    }
    for (size_t i = 0; i < c->d->ports.count; i++) {
        Port *own = c->d->ports.at[i];
        unsigned kept = own->width;
        own->width = grows ? 2 * kept : kept / 2;
        bool is_possible = own->width && own->width <= widest_word(c->d, own);
        double worth = is_possible ? merit(old, score_of(c, sharpness)) : 0;
        own->width = kept;
        port = worth > best ? own : port;
        best = fmax(best, worth);
    }
    if (port) {
        port->width = grows ? 2 * port->width : port->width / 2;
    } else if (gang) {
        c->d->phases.at[phase]->gang = *gang;
        list_options(c, phase, grows);
    }
    return port || gang;
}

static void search(const Chooser *c, Merit *merit, bool grows, double sharpness) {
    for (size_t i = 0; i < c->d->phases.count; i++)
        list_options(c, i, grows);
    while (improve(c, merit, grows, sharpness))
        continue;
}

/* Two accesses that are far apart, as in a tree, are in different banks only if there are many. */
static bool has_idle_banks(const Design *d, const Gang *gang) {
    enum { BANKS_PER_LANE = 2 };
    FOR_ITEMS(Demand, demand, gang->demands)
        if (!tile_held_by(d, demand->array) &&
            bank_total(demand) > BANKS_PER_LANE * lane_count(gang))
            return true;
    return false;
}

/* One lane, as slow as it must be for no array to need more than two copies, or many banks. */
static void start_small(const Chooser *c, Phase *phase) {
    Gang *gang = &phase->gang;
    *gang = (Gang){{phase->is_warp ? WARP_SIZE : 1, 1, 1, 1}, phase->is_warp ? WARP_SIZE : 1};
    find_demands(c->d, c->space, phase, gang);
    for (size_t i = 0; i < gang->demands.count; i++)
        while (2 * gang->asked < gang->demands.at[i].copies)
            gang->asked *= 2;
    find_demands(c->d, c->space, phase, gang);
    while (has_idle_banks(c->d, gang) && gang->asked < MAX_FIRST_INTERVAL) {
        gang->asked = 2 * gang->interval;
        find_demands(c->d, c->space, phase, gang);
    }
}

double choose_gangs(Design *d) {
    enum { ROUNDS = 3 };
    Arena *scratch = arena_create();
    guess_sizes(d);
    find_phases(d);
    Chooser c = {d, new_sample_space(scratch),
                 arena_alloc(scratch, (d->phases.count + 1) * sizeof *c.options)};
    FOR_EACH(Phase, phase, d->phases)
        start_small(&c, phase);
    FOR_EACH(Port, port, d->ports)
        port->width = 1;
    search(&c, merit_of_fitting, false, SMOOTH);
    for (int round = 0; round < ROUNDS; round++) {
        search(&c, merit_of_growth, true, round + 1 < ROUNDS ? SMOOTH : SHARP);
        search(&c, merit_of_saving, false, round + 2 < ROUNDS ? SMOOTH : SHARP);
    }
    arena_destroy(scratch);
    Score score = score_of(&c, SHARP);
    d->fullness = score.fullest;
    return cost_of_design(score);
}

void set_banks(const Design *d) {
    for (size_t i = 0; i < d->phases.count; i++) {
        const Gang *gang = &d->phases.at[i]->gang;
        for (size_t j = 0; j < gang->demands.count; j++) {
            unsigned users;
            Demand joint = joint_demand(d, i, gang->demands.at[j].array, &users);
            const Type *type = joint.array->type;
            for (int k = 0; users && k < MAX_BANKED_DIMENSIONS && type->kind == TYPE_ARRAY;
                 k++, type = type->element)
                if (joint.banks[k] > 1)
                    joint.array->hardware.banks[k] = joint.banks[k] >= type->length
                                                         ? (Banking){BANK_COMPLETE}
                                                         : (Banking){BANK_CYCLIC, joint.banks[k]};
        }
    }
}
