/* A phase is a thread loop of the merged block. It becomes one pipeline, each of whose turns runs a
 * gang: a box of neighbouring threads, perhaps for several trips of the loop round it. */
#ifndef PASSES_HLS_WIDE_PHASES_H
#define PASSES_HLS_WIDE_PHASES_H

#include "passes/hls/wide/model.h"
#include "passes/hls/wide/replicas.h"

enum { TRIPS = AXES, GANG_AXES, AXIS_SETS = 1 << GANG_AXES };

typedef struct {
    double luts, dsps, brams;
} Area;

/* A loop that is unrolled. */
typedef struct Unrolled {
    Var *counter;
    int64_t start, stride, trips;
    const struct Unrolled *outer;
} Unrolled;

/* An access to an array on chip. */
typedef struct {
    Var *array;
    Expr *element;
    Expr *subscripts[MAX_BANKED_DIMENSIONS]; /* outermost first, with the phase's locals expanded */
    size_t rank;
    bool is_store, is_atomic;
    bool is_guarded; /* by data, so the lanes that share an element each need a port */
    const Unrolled *loops;
    Expr *guard; /* with the locals expanded too */
} ArrayUse;

/* What a gang asks of one array. */
typedef struct {
    Var *array;
    unsigned banks[MAX_BANKED_DIMENSIONS];
    unsigned copies;
} Demand;

typedef struct {
    unsigned lanes[GANG_AXES];
    unsigned asked;    /* the least interval */
    unsigned interval; /* with the ports' conflicts */
    VECTOR(Demand) demands;
} Gang;

typedef struct Phase {
    VECTOR(Stmt *) parts; /* thread loops; several only if their gang is a warp */
    Loop *loop;           /* the innermost round it, or NULL */
    bool owns_loop;       /* it is that loop's whole body, and the threads are independent there */
    bool is_warp;
    bool updates_memory;  /* by single accesses, which a port keeps in order from lane to lane */
    Usages before, after; /* of the phases that may run before it, and after it */
    uint32_t start[GANG_AXES], end[GANG_AXES]; /* of the threads that have work, and of the trips */

    /* Operators, by the set of axes along which their results differ. A tool can share those in
     * `units` among the cycles of an interval. */
    Area logic[AXIS_SETS], units[AXIS_SETS];
    double unit_count[AXIS_SETS];
    double depth, recurrence; /* in cycles: of a turn, and from one trip to the next */

    double turns_taken;   /* by each thread, if atomics off chip make them go one at a time */
    double reads, writes; /* single accesses off chip, for each thread */
    double cached_reads;  /* the most of any one port with a cache */
    VECTOR(ArrayUse) uses;
    VECTOR(Replica *) replicas;
    double replica_turns; /* the most accesses that a thread makes to one of them */
    Gang gang;
} Phase;

/* phases.c */
void find_phases(Design *d);
/* Whether it is slots, for each of which a register can stand. */
bool is_plain_slot(const Design *d, const Var *array);
Var *axis_var(const Design *d, const Phase *phase, int axis);
/* The tile that an array on chip holds, or NULL. */
Tile *tile_held_by(const Design *d, const Var *array);

/* Values for some variables. `evaluate` gives each other one `others`, unless that is NULL. */
typedef struct {
    const Var *vars[16];
    int64_t values[16];
    size_t count;
    const int64_t *others;
} Bindings;

/* False if the value is not known. */
bool evaluate(const Expr *expr, const Bindings *bindings, int64_t *value);

/* survey.c: sets the phase's operators, delays and uses. */
void survey_phase(Design *d, Phase *phase);

/* banks.c: sets the gang's interval and demands, from its lanes. */
void find_demands(const Design *d, void *space, const Phase *phase, Gang *gang);
unsigned bank_total(const Demand *demand);
unsigned lane_count(const Gang *gang);
void *new_sample_space(Arena *arena); /* for it to work in */
/* Of an array with these banks, and the multiplexers of `users` phases. */
Area array_area(const Design *d, const Demand *demand, unsigned users);

/* lanes.c */
void set_banks(const Design *d);
/* The fewest turns from one trip of a thread to its next, for the pipeline never to wait. */
unsigned least_turns(const Phase *phase, const Gang *gang);

/* windows.c: appends the loads of all that a gang reads of each tile, and makes `body` read those
 * registers. `lanes` are the loops that `body` will be in. */
void add_windows(Design *d, const Phase *phase, const Builder *b, StmtList body,
                 const Unrolled *lanes);
bool is_windowed(const Tile *tile);
/* Appends a loop to be unrolled, and gives the builder of its body; `b` itself for one trip. */
Builder add_unrolled(const Builder *b, const char *name, int64_t first, int64_t end,
                     Expr **counter);
Var *new_registers(const Builder *b, const char *name, Type *type);
/* NULL unless the loop, which is in `list`, has constant trips. */
const Unrolled *as_unrolled(Arena *arena, StmtList list, Stmt *loop, const Unrolled *outer);

#endif
