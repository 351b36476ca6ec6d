/* The banks that a gang needs of each array, and how often it can then start.
 *
 * Each access of each lane is worked out for a few turns of the pipeline. The low bits of a
 * subscript that stay the same choose its bank; a tool can see as much, and no more. This decides
 * only speed and area, never a result, so samples are enough. */
#include "ir/query.h"
#include "passes/hls/wide/phases.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FLOAT_UPDATE_CYCLES = 8,
    CHAINED_UPDATE_CYCLES = 3,
    SAMPLES = 3,
    MAX_BANKS = 512,
    MAX_INSTANCES = 8192,
    FIXED = 1 << 20,
    BRAM_BITS = 18432
};

/* One lane's access on one unrolled trip. */
typedef struct {
    int64_t at[SAMPLES][MAX_BANKED_DIMENSIONS];
    int64_t identity; /* 0 if all its subscripts are known, so that equal ones are one access */
    int64_t is_store;
} Instance;

typedef struct {
    const Design *d;
    const Phase *phase;
    const Gang *gang;
    Instance *all;
    size_t count;
    bool has_atomics;
    unsigned known[MAX_BANKED_DIMENSIONS]; /* the modulus of what is the same on all turns */
} Sampler;

static void add_instance(Sampler *s, const ArrayUse *use, const Bindings *lane) {
    static const int64_t TURNS[SAMPLES] = {0, 1, 6};
    /* Only a gang as wide as its block knows its threads' numbers. */
    Bindings numbered = *lane;
    for (int axis = 0; axis < GANG_AXES; axis++)
        numbered.vars[axis] = s->gang->lanes[axis] < s->phase->end[axis] ? NULL : lane->vars[axis];
    int64_t runs;
    if (s->count == MAX_INSTANCES ||
        (use->guard && evaluate(use->guard, &numbered, &runs) && !runs))
        return;
    Instance *instance = &s->all[s->count++];
    *instance = (Instance){.identity = use->is_atomic || use->is_guarded ? (int64_t)s->count : 0,
                           .is_store = use->is_store};
    s->has_atomics |= use->is_atomic;
    for (int sample = 0; sample < SAMPLES; sample++) {
        Bindings bindings = *lane;
        bindings.others = &TURNS[sample];
        for (int axis = 0; axis < GANG_AXES; axis++) {
            int64_t lanes = s->gang->lanes[axis], first = s->phase->start[axis] / lanes;
            int64_t gangs = (s->phase->end[axis] + lanes - 1) / lanes - first;
            /* The axes move by different amounts, so that their sum shows each. */
            int64_t turn =
                sample == 2 ? TURNS[sample] + axis : sample * (axis == 0 || axis == TRIPS ? 1 : 2);
            bindings.values[axis] += lanes * (first + (gangs > 1 ? turn : 0));
        }
        for (size_t i = 0; i < use->rank; i++) {
            if (!evaluate(use->subscripts[i], &bindings, &instance->at[sample][i])) {
                instance->identity = (int64_t)s->count;
                s->known[i] = 1;
            }
            while ((instance->at[sample][i] - instance->at[0][i]) % s->known[i])
                s->known[i] /= 2;
        }
    }
}

static void add_trips(Sampler *s, const ArrayUse *use, const Unrolled *loop, Bindings *bindings) {
    if (!loop || bindings->count == COUNT_OF(bindings->vars)) {
        add_instance(s, use, bindings);
        return;
    }
    size_t slot = bindings->count++;
    bindings->vars[slot] = loop->counter;
    for (int64_t trip = 0; trip < loop->trips && s->count < MAX_INSTANCES; trip++) {
        bindings->values[slot] = loop->start + trip * loop->stride;
        add_trips(s, use, loop->outer, bindings);
    }
    bindings->count--;
}

static void add_lanes(Sampler *s, const ArrayUse *use, int axis, Bindings *bindings) {
    if (axis == GANG_AXES) {
        add_trips(s, use, use->loops, bindings);
        return;
    }
    const Var *var = bindings->vars[axis] = axis_var(s->d, s->phase, axis);
    bool matters = use->is_atomic || use->is_guarded;
    for (size_t i = 0; i < use->rank; i++)
        matters |= var && expr_mentions(use->subscripts[i], var);
    for (unsigned lane = 0; lane < (matters ? s->gang->lanes[axis] : 1); lane++) {
        bindings->values[axis] = lane;
        add_lanes(s, use, axis + 1, bindings);
    }
}

static int compare_instances(const void *one, const void *other) {
    return memcmp(one, other, sizeof(Instance));
}

static void drop_duplicates(Sampler *s) {
    qsort(s->all, s->count, sizeof *s->all, compare_instances);
    size_t kept = 0;
    for (size_t i = 0; i < s->count; i++)
        if (!kept || compare_instances(&s->all[i], &s->all[kept - 1]))
            s->all[kept++] = s->all[i];
    s->count = kept;
}

unsigned bank_total(const Demand *demand) {
    unsigned total = 1;
    for (int i = 0; i < MAX_BANKED_DIMENSIONS; i++)
        total *= demand->banks[i];
    return total;
}

/* The cycles that the busiest bank takes for a turn. The cheapest RAM reads one word and writes
 * one. */
static unsigned busiest_bank(const Sampler *s, const Demand *demand) {
    unsigned loads[2][MAX_BANKS] = {{0}}, most = 0;
    for (size_t i = 0; i < s->count; i++) {
        unsigned bank = 0, *port = loads[s->all[i].is_store];
        for (int j = 0; j < MAX_BANKED_DIMENSIONS; j++)
            bank =
                bank * demand->banks[j] + ((unsigned)s->all[i].at[0][j] & (demand->banks[j] - 1));
        most = ++port[bank] > most ? port[bank] : most;
    }
    /* An integer's update is forwarded to the next turn, though not within one. A float's takes its
     * adder's time. */
    bool is_slow = s->has_atomics && type_innermost(demand->array->type)->kind == TYPE_FLOAT;
    return most * (is_slow                      ? FLOAT_UPDATE_CYCLES
                   : s->has_atomics && most > 1 ? CHAINED_UPDATE_CYCLES
                                                : 1);
}

static void spread_widely(const Sampler *s, Demand *demand) {
    for (int i = 0; i < MAX_BANKED_DIMENSIONS; i++)
        demand->banks[i] = 1;
    for (int i = MAX_BANKED_DIMENSIONS; i-- && demand->array->storage != STORAGE_TABLE;) {
        int64_t low = INT64_MAX, high = INT64_MIN;
        for (size_t j = 0; j < s->count; j++) {
            low = s->all[j].at[0][i] < low ? s->all[j].at[0][i] : low;
            high = s->all[j].at[0][i] > high ? s->all[j].at[0][i] : high;
        }
        while (demand->banks[i] < s->known[i] && demand->banks[i] <= high - low &&
               bank_total(demand) < MAX_BANKS)
            demand->banks[i] *= 2;
    }
}

/* An atomic whose bank follows from data would need every bank's forwarding, and a longer
 * recurrence. So no phase may ask for banks along that dimension. */
static void keep_atomics_in_one_bank(Sampler *s, const Var *array) {
    FOR_EACH(Phase, phase, s->d->phases) {
        for (const ArrayUse *use = phase->uses.at; use < phase->uses.at + phase->uses.count;
             use++) {
            int64_t any = 0, value;
            for (size_t i = 0; use->array == array && use->is_atomic && i < use->rank; i++)
                if (!evaluate(use->subscripts[i], &(Bindings){.others = &any}, &value))
                    s->known[i] = 1;
        }
    }
}

static bool sample_array(Sampler *s, const Var *array) {
    s->count = 0;
    s->has_atomics = false;
    bool is_fixed = true;
    for (int i = 0; i < MAX_BANKED_DIMENSIONS; i++)
        s->known[i] = FIXED;
    keep_atomics_in_one_bank(s, array);
    for (size_t i = 0; i < s->phase->uses.count; i++)
        if (s->phase->uses.at[i].array == array)
            add_lanes(s, &s->phase->uses.at[i], 0, &(Bindings){.count = GANG_AXES});
    drop_duplicates(s);
    for (int i = 0; i < MAX_BANKED_DIMENSIONS; i++)
        is_fixed &= s->known[i] == FIXED;
    /* A table's known entries are constants, and a thread's own array is registers. */
    return !(array->storage == STORAGE_TABLE && is_fixed) &&
           !(array->storage == STORAGE_LOCAL && !array->is_slots);
}

static bool can_be_copied(const Design *d, const Var *array) {
    const Tile *tile = tile_held_by(d, array);
    return tile && is_windowed(tile);
}

static void use_fewest_banks(const Sampler *s, Demand *demand) {
    unsigned interval = s->gang->interval;
    /* A guard may keep every sampled lane from the array. */
    demand->copies = s->count ? (busiest_bank(s, demand) + interval - 1) / interval : 1;
    for (int i = 0; i < MAX_BANKED_DIMENSIONS; i++) {
        while (demand->banks[i] > 1) {
            demand->banks[i] /= 2;
            if (busiest_bank(s, demand) > interval * demand->copies) {
                demand->banks[i] *= 2;
                break;
            }
        }
    }
}

unsigned lane_count(const Gang *gang) {
    return gang->lanes[0] * gang->lanes[1] * gang->lanes[2] * gang->lanes[TRIPS];
}

void *new_sample_space(Arena *arena) {
    return NEW_ARRAY(arena, Instance, MAX_INSTANCES);
}

void find_demands(const Design *d, void *space, const Phase *phase, Gang *gang) {
    Sampler s = {d, phase, gang, space};
    double one_by_one =
        fmax(fmax(phase->turns_taken, phase->cached_reads), fmax(phase->reads, phase->writes));
    gang->interval = (unsigned)fmax(
        gang->asked, fmax(phase->replica_turns, ceil(one_by_one * lane_count(gang))));
    gang->demands.count = gang->demands.capacity = 0;
    Map seen = {arena_of(d)};
    for (size_t i = 0; i < phase->uses.count; i++) {
        Demand demand = {phase->uses.at[i].array};
        if (!set_add(&seen, demand.array) || !sample_array(&s, demand.array))
            continue;
        spread_widely(&s, &demand);
        unsigned cycles = busiest_bank(&s, &demand);
        if (cycles > gang->interval && !can_be_copied(d, demand.array))
            gang->interval = cycles;
        PUSH(arena_of(d), gang->demands, demand);
    }
    for (size_t i = 0; i < gang->demands.count; i++) {
        sample_array(&s, gang->demands.at[i].array);
        use_fewest_banks(&s, &gang->demands.at[i]);
    }
}

Area array_area(const Design *d, const Demand *demand, unsigned users) {
    const Tile *tile = tile_held_by(d, demand->array);
    const Type *type = demand->array->type;
    double words = tile && !tile->is_resident && !is_moved_in_place(d, tile) ? 2 : 1;
    for (int i = 0; type->kind == TYPE_ARRAY; i++, type = type->element)
        words *= ceil((double)type->length / (i < MAX_BANKED_DIMENSIONS ? demand->banks[i] : 1));
    bool is_marked = tile && tile->is_marked;
    type = is_marked ? held_type(d, tile) : type;
    double bits = (type->kind == TYPE_BOOL ? 1 : 8.0 * (double)type->size) + is_marked;
    double banks = (double)bank_total(demand) * demand->copies;
    Area area = {banks * (4 + (bits + 8) * users / 3)};
    if (words <= 64)
        area.luts += banks * bits * (words <= 32 ? 0.75 : 1.4);
    else
        area.brams =
            banks * ceil(bits / 36) * ceil(words * fmin(bits, 36) * 9 / 8 / BRAM_BITS - 0.05);
    area.brams = words > 64 ? fmax(area.brams, banks) + is_marked * banks : 0;
    return area;
}
