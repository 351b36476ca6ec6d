/* What the steps of the wide design share.
 *
 * A kernel is a nest of iterators: the grid's indices, and the counters of its loops. Each is cut
 * into strips, and one step of the hardware runs one strip of each. What a step reaches of an array
 * is a tile. */
#ifndef PASSES_HLS_WIDE_DESIGN_H
#define PASSES_HLS_WIDE_DESIGN_H

#include "passes/analysis/affine.h"
#include "passes/analysis/definitions.h"
#include "passes/analysis/loops.h"
#include "passes/hls/reshape/reshape.h"

typedef struct Level Level;
typedef struct Tile Tile;

/* The greatest of the forms if it is a lower bound, and the least if it is an upper one. */
typedef VECTOR(Affine) Bound;

typedef struct {
    Bound low, high; /* both are included */
} Interval;

typedef enum {
    ITERATOR_AXIS,   /* of a flat index space; a strip of it is an axis of the merged block */
    ITERATOR_BLOCK,  /* an axis of blockIdx */
    ITERATOR_THREAD, /* an axis of threadIdx */
    ITERATOR_LOOP,   /* of a loop that goes outside the threads */
    ITERATOR_SHORT,  /* of a loop that is unrolled */
} IteratorKind;

typedef struct Iterator {
    IteratorKind kind;
    Var *var;
    Interval range; /* over the whole launch */
    int64_t count;  /* of its values, if that is a constant; else 0 */
    double spacing; /* how many elements one value is likely to stand for */
    /* A grid-stride loop's variable is its trip times `scale`, which is the count of `fills`. */
    Expr *scale;
    const struct Iterator *fills;

    Level *level;         /* whose steps move its strip; NULL if one strip holds it all */
    Expr *first, *end;    /* as variables or constants */
    uint32_t strip;       /* the values in a strip */
    Expr *start;          /* of the first strip that this core runs */
    Expr *stride;         /* from one strip to the next: `strip`, or less to make them all alike */
    int axis;             /* of the merged block along which it runs, or NO_AXIS */
    Expr *origin, *taken; /* the present strip's first value, and how many it has */
    Expr *within;         /* its value, less `origin` */
    double *guesses;      /* of its count, in each kind of launch that the model weighs */
} Iterator;

enum { NO_AXIS = -1 };

typedef VECTOR(Iterator *) Iterators;

/* The grid, or a loop that is cut into strips. */
struct Level {
    Level *parent;
    VECTOR(Level *) children;
    Iterators iterators;
    struct Loop *loop; /* NULL for the grid */
    Stmt *code;        /* a block that holds the loop, once the threads are serialized */
    bool has_steps;    /* else it needs no tiles, and its loop stays whole */
};

/* What must hold for code to run: a guard, being in a loop, or something that is not known. */
typedef struct Scope {
    const struct Scope *outer;
    const StmtList *list; /* the code, if it is statements */
    Expr *guard;
    struct Loop *loop;
    bool is_opaque;
} Scope;

typedef VECTOR(const Scope *) Cases;

typedef struct Loop {
    Stmt *stmt;
    const Scope *inside;
    Iterator *iterator; /* NULL if its trips are not known */
    Var *counter;       /* the source's */
    Expr *value;        /* of the counter, from the iterators */
    Expr *test;         /* that a thread still has to make on each trip, or NULL */
    bool has_barrier;
    Level *level;           /* of the code in it */
    bool is_late;           /* as for an access */
    double multiplications; /* in one trip, apart from those of the loops inside that stay */
    struct Loop *outer;     /* the nearest that is not unrolled */
} Loop;

enum { MAX_TILE_DIMENSIONS = MAX_BANKED_DIMENSIONS };

/* The subscripts that a launch reaches. */
typedef struct {
    Expr *ends[2]; /* the least, then the greatest */
    Expr *is_reached;
} Hull;

/* A load or a store of global memory. */
typedef struct {
    Expr *element; /* a node that nothing else shares */
    Stmt *stmt;
    Var *memory;
    bool is_store, is_volatile, is_partial; /* the last: it stores one member */
    bool is_choice;                         /* it is one of several that a subscript chose among */
    const Expr *part; /* that it reads or writes: `element`, or something within it */
    const Scope *scope;
    const Scope *fetched_in; /* if not NULL, a wider scope that its tile is fetched for */
    Hull *bounds;            /* if not NULL, a wider hull than its own */
    Level *level;
    bool is_late;             /* it follows one of its level's children */
    unsigned order, barriers; /* how many accesses and barriers come before it */
    Expr *index;              /* in terms of the iterators */
    const char *obstacle;     /* why it has no tile */
    Tile *tile;
    int64_t offsets[MAX_TILE_DIMENSIONS];
    struct Cell *cell;
    Expr *entry; /* of a table: its subscript, as the source has it */
} Access;

typedef VECTOR(Access *) Accesses;

/* An element that a thread keeps in a register. `load` is NULL if the thread never reads it. */
typedef struct Cell {
    Var *value;
    Loop *home; /* whose trip is its life; NULL for the whole thread */
    Access *load, *store;
    bool is_rewritten; /* it is stored wherever it is loaded, changed or not */
} Cell;

typedef struct {
    Iterator *iterator;
    int64_t factor;
} Term;

typedef VECTOR(Term) Terms;

typedef struct {
    Expr *low, *high; /* either may be NULL */
} Clamp;

/* A subscript is a base, plus pitch * clamp(terms + offset) for each dimension. */
typedef struct {
    Terms terms;
    Affine unit; /* the pitch is `multiple` times this */
    int64_t multiple;
    Clamp clamp;
    int64_t low, high; /* of the offsets */
} Dimension;

typedef enum {
    TILE_IN,
    TILE_OUT,
    TILE_UPDATED, /* atomics work on it, between a fetch and a write that nothing overlaps */
} TileKind;

/* The members of a marked tile's cell. */
enum { CELL_VALUE, CELL_MARK };

struct Tile {
    TileKind kind;
    Var *memory;
    Level *level;
    bool is_late;
    Affine base;
    Dimension dimensions[MAX_TILE_DIMENSIONS]; /* the columns first */
    size_t rank;

    bool is_table;    /* it has no terms, and its accesses may have any subscript within it */
    bool is_resident; /* it is the same in every step, so it is fetched before the first */
    uint64_t fold;    /* if not 0, the columns of each block of a batch are a row of this length */
    Accesses accesses;
    const Scope *stored_in; /* OUT and UPDATED: whoever gets there stores all the offsets */
    Cases stored_cases;     /* that, as boxes */
    VarVector copies;       /* on chip; a gang that needs more ports gets more than one */
    /* UPDATED, under guards on data. Another stream may be writing what the kernel leaves alone. */
    bool writes_changes;
    Var *as_fetched; /* tells those */
    bool is_marked;  /* OUT: any of its cells may be left alone, so each has a mark; see marks.h */
    Expr *first, *last; /* IN: the least and the greatest subscript of the launch */
};

/* An array in global memory. */
typedef struct {
    Var *memory;
    Accesses accesses;
    unsigned width;  /* of a word, in elements */
    bool is_guessed; /* its tiles hold elements that guards on data may never read */
    bool is_cached;  /* it has only single loads, of elements that lie close together */
} Port;

typedef struct {
    Expr *value;
    int64_t most; /* of its magnitude */
} Magnitude;

/* The choices that only a whole design can judge. */
typedef enum {
    WAY_REPLICATES = 1 << 0,
    WAY_SPLITS_CHOICES = 1 << 1,
    WAY_ROLLS_TREES = 1 << 2,
    WAY_SPLITS_SHUFFLES = 1 << 3,
    WAY_GROUPS_NEIGHBOURS = 1 << 4,
    WAY_DELINEARIZES = 1 << 5,
    WAY_MARKS_STORES = 1 << 6,
} Way;

typedef struct {
    unsigned ways;
    double tile_share; /* of the block RAM, for one copy of a tile */
} Variant;

typedef struct {
    Builder b;
    Kernel *kernel;
    const PassOptions *options;
    Reshaped source;
    Function *function; /* holds the thread's code, and then the merged block's */
    Kernel block;       /* the kernel, with that function and the merged block as its bound */
    const char *obstacle;
    Variant variant;
    unsigned open_ways;    /* that would make a difference */
    uint32_t extent[AXES]; /* of one of the kernel's own blocks, with its warps along y */
    Expr *open_width;      /* blockDim.x, if that may be less than the extent; else NULL */

    Iterators iterators;
    Map iterator_of; /* by its Var */
    VarVector parts; /* the counters of loops whose trips were threads */
    Level grid;
    double multiplications; /* of a thread, outside its loops that stay */
    VECTOR(Loop *) loops;
    Map loop_of; /* by its Stmt */
    VECTOR(Port *) ports;
    VECTOR(Tile *) tiles;
    VECTOR(Cell *) cells;
    VECTOR(struct Replica *) replicas;
    Map replica_of; /* by each of its arrays */
    Expr *lane;     /* stands for a thread's number in its gang, until there are gangs */
    VECTOR(struct Phase *) phases;
    double fullness; /* the greatest share of a resource that they are estimated to take */

    StmtList invariants; /* sets the locals that hold for the whole launch */
    Map definitions;     /* each of those to its value, in terms of the launch alone */
    VECTOR(Magnitude) magnitudes;
    VECTOR(Remark) remarks;
} Design;

#define UNKNOWN_BLOCK "its threads cooperate, and the shape of its block is not known"

static inline Arena *arena_of(const Design *d) {
    return d->b.module->arena;
}

/* The steps, in order. Those that may give up set `obstacle`. */

/* prepare.c, trees.c, delinearize.c, warps.c and groups.c: the grid's iterators, and a body with no
 * helper's loop and no loop of a tree. */
void prepare_body(Design *d);
void expand_trees(Design *d);
void delinearize_shared_arrays(Design *d);
bool split_warps(Design *d);
void simplify_warp_indices(Design *d);
void group_neighbours(Design *d);
Iterator *new_iterator(Design *d, IteratorKind kind, Var *var, Interval range);
/* Gives it steps at that level, or leaves it in one strip if that is NULL. */
void place_iterator(Design *d, Iterator *iterator, Level *level);
/* carries.c: a trip takes what the one before it stored from a register. */
void carry_stores_in_registers(Design *d);
/* The same file: a loop's sum stays in a register, if its subscript is data and so has no cell. */
void promote_gathered_sums(Design *d);
/* scan.c and loops.c: the loops, the levels and the accesses. */
void scan_body(Design *d);
/* cells.c: the port's cells; or one for all its accesses, which is stored again. */
void add_cells(Design *d, const Port *port);
bool add_rewritten_cell(Design *d, const Port *port);
/* tiles.c: the tile of each access that can have one, and the pointers that must be apart. */
void assign_tiles(Design *d);
/* caches.c: which ports have one, and then their pragmas. */
void find_cached_ports(Design *d);
void publish_cache(const Design *d, const Port *port);
/* strips.c: the length of each iterator's strips. */
void choose_strips(Design *d);
/* merge.c: the merged block's code, as thread loops that use the tiles. */
void merge_blocks(Design *d);
/* chains.c, within that: barriers between single loads of a port, where one needs the other. */
void split_load_chains(Design *d);
/* flags.c: slots of bool become bytes. That cannot be done for a record's member, or if `all` the
 * code takes its address; `some` code that uses such a one must run only in threads that exist. */
void keep_flags_in_bytes(Design *d);
bool has_fixed_bool(const Usages *all, const Usages *some);
/* lanes.c: the lanes of each thread loop. Gives the cost of the design, in time and area. */
double choose_gangs(Design *d);
/* gangs.c: pipelines of gangs in place of the thread loops, and the banks. */
void form_gangs(Design *d);
/* stages.c and transfers.c: the whole grid's code. */
StmtList build_stages(Design *d);

/* Notes that a way is open, and says whether this variant takes it. */
static inline bool takes_way(Design *d, Way way) {
    d->open_ways |= way;
    return d->variant.ways & way;
}

#endif
