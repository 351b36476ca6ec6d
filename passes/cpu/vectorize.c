/* Runs a thread loop's threads in gangs: up to 32 neighbours along x, in the lanes of vectors.
 *
 *   for t in [0, n): body    =>    for (t = 0; t + 32 <= n; t += 32): body, for 32 lanes at once
 *                                  for (; t < n; t++): body
 *
 * Between barriers, threads may run in any interleaving, and each lane keeps its thread's order. If
 * every launch in the file has one block shape, the vector code is for that shape alone, and any
 * other launch gets the scalar code. */
#include "ir/query.h"
#include "passes/cpu/cpu.h"
#include "passes/cpu/flags.h"
#include "passes/cpu/gang.h"
#include "passes/cpu/guards.h"
#include "passes/cpu/jam.h"
#include "passes/cpu/memory.h"
#include "passes/cpu/regions.h"
#include "passes/cpu/survey.h"

enum {
    MAX_KERNEL_NODES = 6000,   /* in the vector code of one kernel, before versions */
    MAX_VERSION_NODES = 1500,  /* in the versions with no mask of one thread loop */
    MAX_TWO_WIDTH_NODES = 600, /* in a kernel that gets both a wide and a narrow gang */
    MAX_FILE_NODES = 8000,     /* in all of the large kernels, if they are to have wide gangs */
    MAX_PRIVATE_BYTES = 16 << 10,
};

typedef struct {
    Module *module;
    Kernel *kernel;
    const PassOptions *options;
    Expr *extent[AXES];       /* of the block */
    bool is_exact;            /* those are constants */
    Usages usages;            /* of the whole block's code */
    Definitions block_values; /* of its variables that are set once */
    const ValueAnalysis *values;
    Map repeated;    /* its statements that are in a loop */
    bool prefetches; /* in the thread loop at hand */
    VarVector padded;
    size_t spare;     /* of MAX_KERNEL_NODES */
    unsigned assumed; /* by the vector code so far, if `is_exact` */
    bool has_gangs, is_large;
    bool outlines;           /* each thread loop is to be a function */
    VECTOR(StmtList) bodies; /* of those that are vectorized and distinct */
} Vectorizer;

/* One thread loop's body, made ready for gangs of some width. */
typedef struct {
    StmtList body;
    Flow *flow;
    Var *first, *lane;
    Shapes shapes;
} Draft;

static bool is_private(const Vectorizer *v, const Usage *usage, const Usages *original) {
    const Var *var = usage->var;
    return var->storage == STORAGE_LOCAL && !var->is_slots && !var->is_block_wide &&
           mentions_of(original, var) == mentions_of(&v->usages, var);
}

static bool drop_memory_declaration(const Builder *b, Stmt *stmt, void *context) {
    (void)b;
    return stmt->kind == STMT_DECLARE && !set_has(context, stmt->declare.var);
}

/* Gives the copy its own variables, and notes those that can be in registers. */
static const char *own_variables(const Vectorizer *v, const Builder *b, const Stmt *threads,
                                 Draft *d) {
    Arena *arena = v->module->arena;
    Usages original = list_usages(arena, threads->body), usages = list_usages(arena, d->body);
    Map renamed = {arena};
    VarVector in_memory = {0};
    uint64_t bytes = 0;
    FOR_EACH(Usage, usage, usages.all) {
        if (!is_private(v, usage, &original))
            continue;
        if (type_is_scalar(usage->var->type) && !(usage->uses & USE_LEND)) {
            Var *copy = copy_var(b, usage->var);
            map_put(&renamed, usage->var, var_expr(b, copy));
            set_add(&d->shapes.privates, copy);
        } else {
            PUSH(arena, in_memory, usage->var);
            bytes += usage->var->type->size;
        }
    }
    map_put(&renamed, v->module->thread_index[0], var_expr(b, d->first));
    substitute_stmts(b, d->body, &renamed);
    expand_stmts(v->module, &d->body, drop_memory_declaration, &d->shapes.privates);
    add_lane_slots(b, d->body, in_memory, d->lane, d->shapes.lanes);
    return bytes > MAX_PRIVATE_BYTES ? "each thread has large arrays of its own" : NULL;
}

/* Gives NULL, and a flow to destroy; or why there can be no vector code. */
static const char *draft_gang(const Vectorizer *v, const Builder *b, const Stmt *threads,
                              Var *first, unsigned lanes, Draft *d) {
    Map empty = {v->module->arena};
    *d = (Draft){copy_stmts(b, threads->body),
                 NULL,
                 first,
                 new_index(b, "lane_0"),
                 {*b, NULL, lanes, v->extent[0], empty, empty, empty}};
    promote_sums(v->module, v->kernel, v->options, v->values, &d->body);
    serialize_retries(&d->shapes, &d->body);
    const Stmt *wild = replace_jumps(v->module, &d->body);
    if (wild)
        return arena_printf(v->module->arena, "line %u jumps backwards or into a statement",
                            wild->at.line);
    const char *cause = why_waiting(&d->shapes, d->body);
    if (cause || (cause = own_variables(v, b, threads, d)))
        return cause;
    d->shapes.flow = d->flow = flow_analyze(&d->body);
    classify_shapes(&d->shapes, d->body, d->first, d->lane);
    return NULL;
}

static void add_gang_body(Vectorizer *v, const Builder *b, Draft *d) {
    size_t spare = v->kernel->cpu->is_rationed ? 0 : MAX_VERSION_NODES;
    Gang g = {*b,
              &d->shapes,
              d->shapes.lanes,
              NULL,
              {d->flow->arena},
              &v->padded,
              &spare,
              v->options->fast_math,
              !v->options->whole_program};
    Definitions definitions = definitions_in(v->module, d->flow, v->block_values.admits);
    definitions.outer = &v->block_values;
    g.definitions = v->prefetches ? &definitions : NULL;
    g.prefetched = &(ExprVector){0};
    FOR_EACH(Var, var, d->flow->register_vars) {
        if (!set_has(&d->shapes.privates, var) || var_shape(&d->shapes, var)->kind < SHAPE_ADDRESS)
            continue;
        Expr *vector = new_local_expr(b, var->name, vector_type(&g, var->type));
        map_put(&g.vectors, var, vector);
        add_declare(b, vector->var, NULL);
    }
    add_assign(b, var_expr(b, d->lane), u32_expr(b, 0));
    add_gang_code(&g, d->body);
}

static Expr *launch_meets(const Vectorizer *v, const Builder *b, unsigned assumed, unsigned lanes) {
    Expr *test = bool_expr(b, true), *row = v->extent[0];
    if (assumed & ASSUMES_WHOLE_GANGS)
        test =
            binary_expr(b, OP_EQ, binary_expr(b, OP_REM, row, u32_expr(b, lanes)), u32_expr(b, 0));
    if (assumed & ASSUMES_SMALL_GRID) {
        Expr *blocks =
            cast_expr(b, scalar_type(b, SCALAR_U64), var_expr(b, v->module->grid_size[0]));
        test = binary_expr(
            b, OP_LOGICAL_AND, test,
            binary_expr(b, OP_LE, binary_expr(b, OP_MUL, blocks, row), u32_expr(b, SMALL_GRID)));
    }
    return test;
}

/* Only a runtime knows the arrays' sizes. Without one, each access tests its own lanes. */
static Expr *arrays_are_short(const Vectorizer *v, const Builder *b, uint64_t element_size) {
    SizeTest *test = &v->kernel->cpu->size_test;
    if (!element_size || !v->options->whole_program)
        return bool_expr(b, true);
    if (!test->bytes || element_size * SHORT_ARRAY < test->bytes)
        test->bytes = element_size * SHORT_ARRAY;
    if (!test->are_short)
        test->are_short =
            new_var(b, "arrays_are_short", scalar_type(b, SCALAR_BOOL), STORAGE_BUILTIN);
    return var_expr(b, test->are_short);
}

/* Runs as many gangs as fit in what is left of the row, while `has_work`. */
static Stmt *add_gang_loop(Vectorizer *v, const Builder *b, Draft *d, Expr *has_work) {
    unsigned lanes = d->shapes.lanes;
    Expr *first = var_expr(b, d->first);
    Stmt *loop = add_loop(b, NULL);
    loop->loop.name = "gangs";
    loop->loop.hints.unroll = 1;
    add_update(&(Builder){b->module, &loop->loop.step, b->at}, first, OP_ADD, u32_expr(b, lanes));
    add_gang_body(v, &(Builder){b->module, &loop->body, b->at}, d);
    Expr *fits =
        binary_expr(b, OP_LE, binary_expr(b, OP_ADD, first, u32_expr(b, lanes)), v->extent[0]);
    loop->loop.condition = binary_expr(b, OP_LOGICAL_AND, fits, has_work);
    v->assumed |= d->shapes.assumed;
    Expr *is_sound = binary_expr(b, OP_LOGICAL_AND, launch_meets(v, b, d->shapes.assumed, lanes),
                                 arrays_are_short(v, b, d->shapes.wrapping_size));
    if (!v->is_exact)
        loop->loop.condition = binary_expr(b, OP_LOGICAL_AND, loop->loop.condition, is_sound);
    flow_destroy(d->flow);
    return loop;
}

static Var *start_row(const Builder *b) {
    Var *first = new_index(b, b->module->thread_index[0]->name);
    add_assign(b, var_expr(b, first), u32_expr(b, 0));
    return first;
}

static void add_leftovers(const Vectorizer *v, const Builder *b, Stmt *threads, Var *first,
                          Expr *has_work) {
    Expr *index = var_expr(b, first);
    Stmt *loop = add_loop(
        b, binary_expr(b, OP_LOGICAL_AND, binary_expr(b, OP_LT, index, v->extent[0]), has_work));
    loop->loop.name = "threads_x";
    loop->loop.hints.unroll = 1;
    add_update(&(Builder){b->module, &loop->loop.step, b->at}, index, OP_ADD, u32_expr(b, 1));
    loop->body = threads->body;
    substitute_var(b, loop->body, v->module->thread_index[0], index);
}

/* `row` is the code of `rows` of them. */
static void add_rows(const Vectorizer *v, Builder b, StmtList row, unsigned rows) {
    Map indices = {v->module->arena};
    for (int axis = AXES - 1; axis > 0; axis--) {
        Var *builtin = v->module->thread_index[axis], *index = new_index(&b, builtin->name);
        bool is_flat = expr_is_int(v->extent[axis], 1);
        map_put(&indices, builtin, is_flat ? u32_expr(&b, 0) : var_expr(&b, index));
        if (is_flat)
            continue;
        Stmt *loop = add_counted_loop(&b, axis == 1 ? "threads_y" : "threads_z", index,
                                      v->extent[axis], axis == 1 ? (int)rows : 1);
        loop->loop.hints.unroll = 1;
        b.list = &loop->body;
    }
    substitute_stmts(&b, row, &indices);
    stmts_splice(b.list, row);
}

/* The widest gang that suits a row of this many threads; 0 if none does. */
static unsigned lanes_for_row(uint32_t row) {
    for (unsigned lanes = MOST_LANES; lanes >= FEWEST_LANES; lanes /= 2)
        if (row >= lanes && row % lanes < FEWEST_LANES)
            return lanes;
    return 0;
}

/* A thread's number within its block mentions every axis, and so says nothing. */
static bool has_axis(const Vectorizer *v, int axis) {
    Var *const *thread = v->module->thread_index;
    return mentions_of(&v->usages, v->module->block_index[axis]) ||
           mentions_of(&v->usages, thread[axis]) > mentions_of(&v->usages, thread[AXES - 1]);
}

/* The widest and the narrowest gang that the kernel's launches are likely to need. */
static void likely_lanes(const Vectorizer *v, unsigned *widest, unsigned *narrowest) {
    const Kernel *kernel = v->kernel;
    if (v->is_exact) {
        *widest = *narrowest = lanes_for_row((uint32_t)v->extent[0]->integer.value);
    } else if (kernel->block_is_constant) {
        *widest = lanes_for_row(kernel->launched.extent[0]);
        *narrowest = lanes_for_row(kernel->narrowest_launch);
    } else {
        *widest = lanes_for_row(kernel->launch_bounds ? kernel->launch_bounds : MOST_LANES);
        *narrowest = has_axis(v, 2) ? FEWEST_LANES : has_axis(v, 1) ? MOST_LANES / 2 : MOST_LANES;
    }
}

/* An outlined loop that repeats an earlier one costs the C compiler nothing. */
static size_t compiled_nodes(const Vectorizer *v, const Stmt *threads) {
    FOR_ITEMS(const StmtList, earlier, v->bodies)
        if (is_same_code(v->module->arena, *earlier, threads->body))
            return 0;
    return count_nodes(threads->body);
}

/* Gives the lanes that suit the loop's code; or 0 and the cause. */
static unsigned suitable_lanes(Vectorizer *v, const Builder *b, Stmt *threads, unsigned lanes,
                               const char **cause) {
    size_t nodes = compiled_nodes(v, threads);
    *cause = !lanes             ? "its blocks are fewer than 8 threads wide"
             : nodes > v->spare ? "the kernel is too large"
                                : why_in_order(threads);
    Draft d;
    if (*cause || (*cause = draft_gang(v, b, threads, new_index(b, "x"), lanes, &d)))
        return 0;
    Survey survey = survey_gang(&d.shapes, d.body);
    if (survey.serial_nodes > survey.vector_nodes) {
        *cause = "most of its work has no vector form";
        d.shapes.lanes = 1;
        note_gang(v->kernel, &d.shapes, d.body);
    }
    flow_destroy(d.flow);
    v->spare -= *cause ? 0 : nodes;
    if (!*cause && nodes && v->outlines)
        PUSH(v->module->arena, v->bodies, copy_stmts(b, threads->body));
    return *cause ? 0 : survey.lanes < lanes ? survey.lanes : lanes;
}

static Builder home_of(const Vectorizer *v, const Builder *b, const Stmt *threads) {
    return v->outlines && !threads->threads.is_burst ? add_region(b, threads) : *b;
}

static void vectorize_loop(const Builder *outside, Stmt *threads, const Task *task, void *context) {
    (void)task;
    Vectorizer *v = context;
    const Builder home = home_of(v, outside, threads), *b = &home;
    unsigned widest, narrowest;
    const char *cause;
    likely_lanes(v, &widest, &narrowest);
    if (v->is_large && narrowest && narrowest < widest)
        widest = narrowest;
    if (v->kernel->cpu->is_rationed && widest)
        widest = narrowest = FEWEST_LANES;
    widest = suitable_lanes(v, b, threads, widest, &cause);
    if (!widest) {
        note_scalar_loop(v->module->arena, v->kernel, threads, cause);
        stmts_append(b->list, threads);
        return;
    }
    v->prefetches = !set_has(&v->repeated, threads);
    StmtList row = {0};
    Builder in_row = builder_into(b, &row);
    Var *first = start_row(&in_row);
    Draft d;
    draft_gang(v, b, threads, first, widest, &d);
    add_loop_note(v->module->arena, v->kernel, (LoopNote){NOTE_THREADS, threads->at, widest, ""});
    note_gang(v->kernel, &d.shapes, d.body);
    Expr *has_work = may_have_work(&d.shapes, d.body, first);
    Stmt *gangs = add_gang_loop(v, &in_row, &d, has_work);
    if (narrowest && narrowest < widest) {
        draft_gang(v, b, threads, first, narrowest, &d);
        add_gang_loop(v, &in_row, &d, has_work);
    }
    unsigned rows = 1;
    if (!v->is_exact || v->extent[0]->integer.value % widest)
        add_leftovers(v, &in_row, threads, first, has_work);
    else if (v->extent[1]->kind == EXPR_INT && expr_is_int(has_work, 1))
        rows = jam_rows(b, &gangs->body, &v->usages, first, (uint32_t)v->extent[1]->integer.value);
    add_rows(v, *b, row, rows);
    v->has_gangs = true;
}

/* Code that no launch in the file reaches is not worth the C compiler's time. */
static void add_plain_loop(const Builder *b, Stmt *threads, const Task *task, void *vectorizer) {
    (void)task;
    if (threads->threads.is_burst) {
        stmts_append(b->list, threads);
        return;
    }
    StmtList row = {0};
    Builder in_row = builder_into(b, &row);
    add_leftovers(vectorizer, &in_row, threads, start_row(&in_row), bool_expr(b, true));
    add_rows(vectorizer, home_of(vectorizer, b, threads), row, 1);
}

/* Fixes the block's shape in `body`, and gives the test that a launch has that shape. */
static Expr *assume_shape(Vectorizer *v, const Builder *b, StmtList body) {
    Expr *test = bool_expr(b, true);
    Map constants = {v->module->arena};
    for (int axis = 0; axis < AXES; axis++) {
        Expr *extent = u32_expr(b, v->kernel->launched.extent[axis]);
        test = binary_expr(b, OP_LOGICAL_AND, test, binary_expr(b, OP_EQ, v->extent[axis], extent));
        map_put(&constants, v->module->block_size[axis], v->extent[axis] = extent);
        if (expr_is_int(extent, 1))
            map_put(&constants, v->module->thread_index[axis], u32_expr(b, 0));
    }
    substitute_stmts(b, body, &constants);
    return test;
}

static bool is_safe_anywhere(const Module *module, Expr *value) {
    (void)module;
    return !may_fault(value);
}

static void study_block(Vectorizer *v, StmtList *code) {
    Arena *arena = v->module->arena;
    v->usages = list_usages(arena, *code);
    v->repeated = (Map){arena};
    add_stmts_within(&v->repeated, *code, STMT_LOOP);
    Flow *flow = flow_analyze(code);
    v->values = analyze_values(v->module, v->kernel, flow);
    v->block_values = definitions_in(v->module, flow, is_safe_anywhere);
    find_all_definitions(&v->block_values);
    flow_destroy(flow);
}

/* 0 for a small kernel. */
static size_t costly_nodes(const Kernel *kernel) {
    size_t nodes = kernel->refusal ? 0 : count_nodes(kernel->function->body);
    return nodes <= MAX_TWO_WIDTH_NODES ? 0 : nodes < MAX_KERNEL_NODES ? nodes : MAX_KERNEL_NODES;
}

void ration_vectors(Module *module, const PassOptions *options) {
    (void)options;
    size_t nodes = 0;
    FOR_EACH(Kernel, kernel, module->kernels)
        nodes += costly_nodes(kernel);
    FOR_EACH(Kernel, kernel, module->kernels)
        kernel->cpu->is_rationed = nodes > MAX_FILE_NODES && costly_nodes(kernel) > 0;
}

void vectorize_threads(Module *module, Kernel *kernel, const PassOptions *options) {
    /* A gang stores its pointers as lanes of 64 bits. */
    if (options->has_narrow_pointers)
        return;
    StmtList *body = &kernel->function->body;
    Builder b = {module, body, kernel->function->at};
    Vectorizer v = {module, kernel, options, .spare = MAX_KERNEL_NODES,
                    .outlines = has_many_regions(module, kernel)};
    turn_slots(module, kernel);
    for (int axis = 0; axis < AXES; axis++)
        v.extent[axis] = block_extent(&b, kernel, axis);
    Vectorizer any_shape = v;
    StmtList code = copy_stmts(&b, *body);
    Expr *fits = bool_expr(&b, true);
    if (!kernel->bound.is_exact && kernel->launches_are_alike)
        fits = assume_shape(&v, &b, code);
    v.is_exact = v.extent[0]->kind == EXPR_INT;
    v.is_large = count_nodes(code) > MAX_TWO_WIDTH_NODES;
    study_block(&v, &code);
    replace_thread_loops(module, &code, vectorize_loop, &v);
    if (!v.has_gangs) {
        if (v.outlines)
            replace_thread_loops(module, body, add_plain_loop, &any_shape);
        return;
    }
    if (v.is_exact)
        fits = binary_expr(&b, OP_LOGICAL_AND, fits,
                           launch_meets(&v, &b, v.assumed & ASSUMES_SMALL_GRID, 1));
    if (v.is_exact && kernel->cpu->size_test.are_short)
        fits =
            binary_expr(&b, OP_LOGICAL_AND, fits, var_expr(&b, kernel->cpu->size_test.are_short));
    kernel->cpu->is_fitted_to_launches = !kernel->bound.is_exact && kernel->launches_are_alike;
    StmtList general = stmts_take_all(body);
    replace_thread_loops(module, &general, add_plain_loop, &any_shape);
    Stmt *choice = add_if(&b, fits);
    choice->body = code;
    choice->branch.otherwise = general;
    if (expr_is_int(fits, 1))
        *body = code;
    pad_arrays(&b, *body, v.padded);
}
