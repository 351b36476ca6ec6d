/* Statements with no vector form run as scalar code, for each lane that is on. Neighbouring ones
 * share a loop. */
#include "ir/query.h"
#include "passes/analysis/integers.h"
#include "passes/cpu/gang.h"

enum { MAX_UNROLLED_NODES = 16 };

typedef struct {
    Gang *g;
    Expr *lane;
    StmtList entry, exit, reloads; /* for each lane; and after them all */
    Map scalars;
} Serial;

static Expr *spill(Serial *s, const Var *var, bool is_reloaded) {
    Gang *g = s->g;
    Type *type = type_array(&g->b.module->types, var->type, g->lanes);
    const char *name = arena_printf(g->b.module->arena, "%s_lanes", var->name);
    Expr *array = new_local_expr(&g->b, name, type);
    Expr *start = address_expr(&g->b, index_expr(&g->b, array, i32_expr(&g->b, 0)));
    add_declare(&g->b, array->var, NULL);
    store_adjacent(g, start, vector_variable(g, var));
    if (is_reloaded)
        add_assign(&(Builder){g->b.module, &s->reloads, g->b.at}, vector_variable(g, var),
                   load_adjacent(g, start));
    return index_expr(&g->b, array, s->lane);
}

/* Gives a variable a scalar that holds one lane's value. */
static void add_scalar(Serial *s, const Usage *usage, bool is_live_in, bool is_live_out) {
    Gang *g = s->g;
    Var *var = usage->var;
    ShapeKind kind = var_shape(g->shapes, var)->kind;
    bool is_set = set_has(&g->shapes->privates, var) && usage->uses & (USE_WRITE | USE_DECLARE);
    if (kind == SHAPE_UNIFORM && !is_set)
        return;
    Expr *scalar = new_local_expr(&g->b, var->name, var->type);
    map_put(&s->scalars, var, scalar);
    is_live_out &= is_set && usage->uses & USE_WRITE;
    if (!is_live_in && !is_live_out)
        return;
    Expr *own = kind >= SHAPE_ADDRESS ? spill(s, var, is_live_out)
                                      : at_lane(g, var_expr(&g->b, var), s->lane);
    if (is_live_in)
        add_assign(&(Builder){g->b.module, &s->entry, g->b.at}, scalar, own);
    if (is_live_out && kind == SHAPE_VARYING)
        add_assign(&(Builder){g->b.module, &s->exit, g->b.at}, own, scalar);
}

static Stmt *add_lane_loop(const Gang *g, Expr *lane) {
    const Builder *b = &g->b;
    if (!g->mask)
        return add_counted_loop(b, "lanes", lane->var, u32_expr(b, g->lanes), 1);
    Expr *left = add_local(b, "lanes_left", g->mask->bits);
    Stmt *loop = add_loop(b, binary_expr(b, OP_NE, left, u32_expr(b, 0)));
    loop->loop.name = "lanes";
    add_update(&(Builder){b->module, &loop->loop.step, b->at}, left, OP_AND,
               binary_expr(b, OP_SUB, left, u32_expr(b, 1)));
    add_assign(
        &(Builder){b->module, &loop->body, b->at}, lane,
        VECTOR_CALL(b, ((VectorCall){.op = VECTOR_FIRST}), scalar_type(b, SCALAR_I32), left));
    return loop;
}

/* How the operands of integer atomics combine; OP_NONE if they do not, or if a result is used. */
static BinaryOp combiner_of(const Stmt *stmt) {
    static const struct {
        BuiltinOp atomic;
        BinaryOp op;
    } COMBINERS[] = {{BUILTIN_ATOMIC_ADD, OP_ADD}, {BUILTIN_ATOMIC_SUB, OP_ADD},
                     {BUILTIN_ATOMIC_AND, OP_AND}, {BUILTIN_ATOMIC_OR, OP_OR},
                     {BUILTIN_ATOMIC_XOR, OP_XOR}, {BUILTIN_ATOMIC_MIN, OP_LT},
                     {BUILTIN_ATOMIC_MAX, OP_GT}};
    for (size_t i = 0; i < COUNT_OF(COMBINERS); i++)
        if (stmt_is_builtin(stmt, COMBINERS[i].atomic) && !stmt->call.target &&
            stmt->call.call->type->kind == TYPE_INT && stmt->call.call->call.arguments.count == 2)
            return COMBINERS[i].op;
    return OP_NONE;
}

/* Lanes that all update one integer combine their operands, and make one atomic. Gives that. */
static Stmt *aggregate(Gang *g, StmtList *code) {
    Stmt *atomic = code->first;
    BinaryOp op = atomic && !atomic->next ? combiner_of(atomic) : OP_NONE;
    if (op == OP_NONE || !is_uniform(g->shapes, atomic->call.call->call.arguments.at[0]))
        return NULL;
    Expr *call = atomic->call.call, *const *arguments = call->call.arguments.at;
    Type *type = arguments[1]->type;
    Range range = type_range(type);
    ExactInt neutral = op == OP_LT ? range.high : op == OP_GT ? range.low : -(op == OP_AND);
    Expr *total = add_local(&g->b, "total", int_expr(&g->b, type, (int64_t)neutral));
    *code = (StmtList){0};
    Builder b = builder_into(&g->b, code);
    Expr *own = add_local(&b, "operand", arguments[1]), *both = binary_expr(&b, op, own, total);
    add_assign(&b, total, op >= OP_LT ? select_expr(&b, both, own, total) : both);
    atomic->call.call = rebuild_expr(&b, call, (Expr *[]){arguments[0], total});
    return atomic;
}

void add_serial_code(Gang *g, Stmt *first, Stmt *last) {
    const Flow *flow = g->shapes->flow;
    Var *lane = new_var(&g->b, "lane", scalar_type(&g->b, SCALAR_U32), STORAGE_LOCAL);
    Serial s = {g, var_expr(&g->b, lane), .scalars = {flow->arena}};
    StmtList code = {0};
    for (Stmt *stmt = first; stmt != last->next; stmt = stmt->next)
        if (stmt->kind != STMT_DECLARE)
            stmts_append(&code, copy_stmt(&g->b, stmt));
    Usages usages = list_usages(flow->arena, code);
    Stmt *atomic = aggregate(g, &code);
    FOR_EACH(Usage, usage, usages.all)
        add_scalar(&s, usage, is_live_at(place_of(flow, first)->before, usage->var),
                   is_live_at(place_of(flow, last)->after, usage->var));
    substitute_stmts(&g->b, code, &s.scalars);
    Stmt *loop = add_lane_loop(g, s.lane);
    loop->loop.hints.unroll = g->mask || count_nodes(code) > MAX_UNROLLED_NODES;
    stmts_splice(&loop->body, s.entry);
    stmts_splice(&loop->body, code);
    stmts_splice(&loop->body, s.exit);
    stmts_splice(g->b.list, s.reloads);
    if (atomic)
        stmts_append(g->b.list, atomic);
}
