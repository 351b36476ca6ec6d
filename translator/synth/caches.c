/* Decides whether Bambu's design reaches memory through AXI masters with caches. On its own bus,
 * each access waits out the whole latency.
 *
 * Bambu 2024.10's caches are right only within limits, which the C is proved to keep:
 * - A cache takes words of one size.
 * - Writing back loses lines, so it writes through. A load does not wait for those stores, so no
 *   bundle is both read and written.
 * - Bambu finds a port's accesses by following its pointer, and takes every access that the pointer
 *   may reach to be the port's. LLVM merges the accesses of two arms into one, through a choice of
 *   pointers. So a port is only ever indexed, and all the loads that a task makes under a condition
 *   are from one place, as are its stores. */
#include "ir/query.h"
#include "ir/walk.h"
#include "passes/analysis/uses.h"
#include "translator/synth/project.h"

enum { LOAD, STORE, DIRECTIONS };
enum { NOWHERE = -2, ON_CHIP = -1 }; /* any other place is a bundle's number */
enum { LINES = 128, LINE_WORDS = 32, BUS_BITS = 128, BUFFERED_STORES = 256 };

typedef struct {
    Arena *arena;
    bool (*is_used)[DIRECTIONS]; /* by bundle */
    bool is_safe;
} Survey;

typedef struct {
    Survey *survey;
    Map *ports;       /* a pointer parameter to the entry's own */
    int *conditional; /* by direction: the place of the accesses that may not happen */
    bool is_conditional;
} Site;

static void scan_function(Site site, const Function *function);
static void scan_expr(Site site, Expr *expr);

static void scan_access(Site site, Expr *lvalue, int direction) {
    if (lvalue->kind != EXPR_INDEX && lvalue->kind != EXPR_MEMBER) {
        scan_expr(site, lvalue);
        return;
    }
    Expr *base = expr_operand(lvalue, 0);
    const Var *port = base->kind == EXPR_VAR ? map_get(site.ports, base->var) : NULL;
    int place = port ? port->hardware.port : ON_CHIP;
    if (port) {
        site.survey->is_used[place][direction] = true;
        site.survey->is_safe &= !lvalue->is_volatile && type_is_arithmetic(lvalue->type);
    } else {
        scan_access(site, base, direction);
    }
    if (lvalue->kind != EXPR_INDEX)
        return;
    scan_expr(site, lvalue->index.index);
    if (site.is_conditional) {
        int *known = &site.conditional[direction];
        site.survey->is_safe &= *known == NOWHERE || *known == place;
        *known = place;
    }
}

static void scan_call(Site site, const Expr *call) {
    const Function *callee = call->call.function;
    Map ports = {site.survey->arena};
    for (size_t i = 0; i < call->call.arguments.count; i++) {
        Expr *argument = call->call.arguments.at[i];
        Var *port = argument->kind == EXPR_VAR ? map_get(site.ports, argument->var) : NULL;
        if (port && callee->role == ROLE_TASK)
            map_put(&ports, callee->parameters.at[i], port);
        else
            scan_expr(site, argument);
    }
    int own[DIRECTIONS] = {NOWHERE, NOWHERE};
    site.ports = &ports;
    if (callee->role == ROLE_TASK && !site.is_conditional)
        site.conditional = own;
    if (callee->role == ROLE_TASK || callee->effects & (EFFECT_READ | EFFECT_WRITE))
        scan_function(site, callee);
}

static void scan_expr(Site site, Expr *expr) {
    const Var *root =
        expr->kind == EXPR_ADDRESS || expr->kind == EXPR_VAR ? access_root(expr) : NULL;
    if (root && map_get(site.ports, root)) {
        site.survey->is_safe = false;
    } else if (expr->kind == EXPR_INDEX || expr->kind == EXPR_MEMBER) {
        scan_access(site, expr, LOAD);
    } else if (expr->kind == EXPR_CALL && expr->call.function) {
        scan_call(site, expr);
    } else {
        for (size_t i = 0, count = expr_operand_count(expr); i < count; i++) {
            scan_expr(site, expr_operand(expr, i));
            site.is_conditional |= expr_short_circuits(expr);
        }
    }
}

static void scan_list(Site site, StmtList list) {
    FOR_STMTS(stmt, list) {
        if (stmt_input(stmt))
            scan_expr(site, stmt_input(stmt));
        if (stmt_target(stmt))
            scan_access(site, stmt_target(stmt), STORE);
        if (stmt->kind == STMT_LOOP && stmt->loop.counter)
            scan_expr(site, stmt->loop.counter->declare.value);
        Site inner = site;
        inner.is_conditional |= stmt->kind == STMT_IF || stmt->kind == STMT_SWITCH;
        FOR_OWN_LISTS(nested, stmt)
            scan_list(inner, *nested);
    }
}

static bool is_local_jump(const Stmt *stmt) {
    return stmt_is_jump(stmt) && stmt->kind != STMT_RETURN;
}

/* The entry returns early only before it does anything. */
static void scan_function(Site site, const Function *function) {
    site.is_conditional |= find_list_stmt(function->body, is_local_jump) ||
                           (!is_entry(function) && list_contains_kind(function->body, STMT_RETURN));
    scan_list(site, function->body);
}

void choose_caches(Project *project) {
    Arena *arena = project->arena;
    const Function *entry = project->kernel->entry;
    Survey survey = {arena, arena_alloc(arena, entry->parameters.count * sizeof *survey.is_used),
                     true};
    Map ports = {arena};
    FOR_EACH(Var, parameter, entry->parameters)
        if (parameter->type->element)
            map_put(&ports, parameter, parameter);
    scan_function((Site){&survey, &ports, (int[]){NOWHERE, NOWHERE}}, entry);
    for (size_t i = 0; i < project->ports.count && survey.is_safe; i++) {
        const TopPort *port = &project->ports.at[i];
        const bool *is_used = survey.is_used[port->hardware.port];
        survey.is_safe = !port->is_memory ||
                         (port->object && !port->value && type_is_arithmetic(port->type) &&
                          port->type->size == sizeof(uint32_t) && is_used[LOAD] != is_used[STORE]);
    }
    for (size_t i = 0; i < project->ports.count && survey.is_safe; i++) {
        TopPort *port = &project->ports.at[i];
        if (port->is_memory)
            port->cache = survey.is_used[port->hardware.port][LOAD] ? READ_CACHE : WRITE_BUFFER;
        project->has_caches |= port->is_memory;
    }
}

uint64_t port_bytes(const TopPort *port) {
    uint64_t bytes = port->depth * (port->type->size ? port->type->size : 1);
    return port->cache == READ_CACHE ? round_up(bytes, LINE_WORDS * port->type->size) : bytes;
}

static bool is_first_on_bundle(const Project *project, const TopPort *port) {
    const TopPort *other = project->ports.at;
    while (!other->cache || other->hardware.port != port->hardware.port)
        other++;
    return other == port;
}

/* A write buffer is a cache that writes through, with the least room for lines. */
void print_cache_pragmas(const Project *project, FILE *out) {
    FOR_ITEMS(const TopPort, port, project->ports) {
        if (!port->cache)
            continue;
        fprintf(out, "#pragma HLS interface port=%s mode=m_axi offset=direct bundle=gmem%d\n",
                port->name, port->hardware.port);
        bool reads = port->cache == READ_CACHE;
        if (is_first_on_bundle(project, port))
            fprintf(out,
                    "#pragma HLS cache bundle=gmem%d line_count=%d line_size=%d bus_size=%d ways=1 "
                    "num_write_outstanding=%d write_policy=wt\n",
                    port->hardware.port, reads ? LINES : 2, reads ? LINE_WORDS : 2,
                    reads ? BUS_BITS : 32, reads ? 2 : BUFFERED_STORES);
    }
}
