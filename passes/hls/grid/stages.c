/* Each task starts as a stage. Neighbours are then joined until the rules of dataflow hold: data
 * moves only forwards and within one trip, and a port has one reading and one writing stage. */
#include "passes/hls/grid/stages.h"

#include "ir/query.h"
#include "passes/hls/grid/overlap.h"

enum { MAX_STAGES = 256 };

static bool is_plain_scalar(const Stages *stages, const Var *var) {
    return type_is_scalar(var->type) && !(uses_of(&stages->loop, var) & USE_LEND);
}

static bool touches_any(const Usages *usages, const Map *variables) {
    FOR_EACH(Usage, usage, usages->all)
        if (set_has(variables, usage->var))
            return true;
    return false;
}

static void add_written(Map *set, const Usages *usages) {
    FOR_EACH(Usage, usage, usages->all)
        if (usage->uses & USE_WRITE)
            set_add(set, usage->var);
}

static bool looks_arithmetic(const Stages *stages, const Step *step) {
    FOR_EACH(Usage, usage, step->usages.all)
        if (usage->var->storage == STORAGE_LOCAL && !is_plain_scalar(stages, usage->var))
            return false;
    return !stmt_effects(step->stmt);
}

static void find_arithmetic(Stages *stages) {
    Map results = {stages->module->arena}; /* of the other steps */
    for (size_t i = 0; i < stages->steps.count; i++)
        stages->steps.at[i].is_arithmetic = looks_arithmetic(stages, &stages->steps.at[i]);
    for (size_t known = SIZE_MAX; known != results.count;) {
        known = results.count;
        FOR_ITEMS(Step, step, stages->steps) {
            step->is_arithmetic &= !touches_any(&step->usages, &results);
            if (!step->is_arithmetic)
                add_written(&results, &step->usages);
        }
    }
    for (size_t i = 0; i < stages->steps.count; i++)
        if (stages->steps.at[i].is_arithmetic)
            add_written(&stages->computed, &stages->steps.at[i].usages);
}

/* Work outside tasks goes with the next task, or else the last. */
static void number_stages(Stages *stages) {
    FOR_ITEMS(Step, step, stages->steps) {
        step->stage = stages->count;
        stages->count += contains_kind(step->stmt, STMT_TASK);
    }
    for (size_t i = 0; i < stages->steps.count; i++)
        if (stages->count && stages->steps.at[i].stage == stages->count)
            stages->steps.at[i].stage--;
}

unsigned stage_uses(const Stages *stages, size_t stage, const Var *var) {
    unsigned uses = 0;
    for (size_t i = 0; i < stages->steps.count; i++)
        if (stages->steps.at[i].stage == stage && !stages->steps.at[i].is_arithmetic)
            uses |= uses_of(&stages->steps.at[i].usages, var);
    return uses;
}

size_t next_user(const Stages *stages, size_t first, const Var *var) {
    FOR_ITEMS(const Step, step, stages->steps)
        if (step->stage >= first && !step->is_arithmetic && uses_of(&step->usages, var))
            return step->stage;
    return stages->count;
}

StmtList stage_code(const Stages *stages, size_t stage) {
    StmtList code = {0};
    for (size_t i = 0; i < stages->steps.count && stages->steps.at[i].stage <= stage; i++)
        if (stages->steps.at[i].is_arithmetic || stages->steps.at[i].stage == stage)
            stmts_append(&code, copy_stmt(&(Builder){stages->module}, stages->steps.at[i].stmt));
    return code;
}

/* The first and the last stage that do something; first > last if none does. */
typedef struct {
    size_t first, last;
} Span;

static void extend(Span *span, size_t stage) {
    span->first = stage < span->first ? stage : span->first;
    span->last = stage > span->last ? stage : span->last;
}

static bool join(Stages *stages, Span span, const char *format, const char *name) {
    if (span.first >= span.last)
        return false;
    FOR_ITEMS(Step, step, stages->steps)
        if (step->stage > span.first)
            step->stage =
                step->stage <= span.last ? span.first : step->stage - (span.last - span.first);
    stages->count -= span.last - span.first;
    stages->blocker = arena_printf(stages->module->arena, "'%s' %s", name, format);
    return true;
}

static Span span_of(const Stages *stages, const Var *var, unsigned uses) {
    Span span = {SIZE_MAX, 0};
    for (size_t i = 0; i < stages->steps.count; i++)
        if (!stages->steps.at[i].is_arithmetic && uses_of(&stages->steps.at[i].usages, var) & uses)
            extend(&span, stages->steps.at[i].stage);
    return span;
}

static bool is_port(const Var *var) {
    return var->storage == STORAGE_PARAMETER && var->type->element;
}

static bool join_for_variable(Stages *stages, const Var *var) {
    Span users = span_of(stages, var, ~0u), writers = span_of(stages, var, USE_WRITE);
    bool is_own = var->storage == STORAGE_LOCAL || var->storage == STORAGE_DEVICE;
    bool is_input = is_plain_scalar(stages, var) && writers.first == SIZE_MAX;
    if (!is_own || is_input || users.first >= users.last || set_has(&stages->confined, var))
        return false;
    return join(stages, users, "may carry values from one trip to the next", var->name);
}

/* Whether a chain of buffers leads from one stage to a later one. */
static bool is_linked(const Stages *stages, size_t from, size_t to) {
    bool *reached = NEW_ARRAY(stages->module->arena, bool, stages->count + 1);
    reached[from] = true;
    for (size_t stage = from; stage < to; stage++) {
        for (size_t i = 0; reached[stage] && i < stages->loop.all.count; i++) {
            const Var *var = stages->loop.all.at[i]->var;
            if (set_has(&stages->confined, var) && !set_has(&stages->computed, var) &&
                stage_uses(stages, stage, var))
                reached[next_user(stages, stage + 1, var)] = true;
        }
    }
    return reached[to];
}

static bool join_for_port(Stages *stages, const Var *pointer, bool over_blocks) {
    Span readers = {SIZE_MAX, 0}, writers = {SIZE_MAX, 0};
    FOR_ITEMS(const Step, step, stages->steps)
        FOR_EACH(const Usage, usage, step->usages.all) {
            if (!is_port(usage->var) || usage->var->hardware.port != pointer->hardware.port)
                continue;
            bool is_array = usage->var->type->kind == TYPE_ARRAY;
            if (usage->uses & (is_array ? USE_READ : USE_LOAD))
                extend(&readers, step->stage);
            if (usage->uses & (USE_WRITE | USE_STORE))
                extend(&writers, step->stage);
        }
    if (join(stages, readers, "is on a memory port that several tasks read", pointer->name) ||
        join(stages, writers, "is on a memory port that several tasks write", pointer->name))
        return true;
    /* Blocks are independent. Within one, a buffer between the two stages keeps their order. */
    if (readers.first == SIZE_MAX || writers.first == SIZE_MAX ||
        (over_blocks && readers.first < writers.first &&
         is_linked(stages, readers.first, writers.first)))
        return false;
    extend(&readers, writers.first);
    return join(stages, readers, "may alias what another task reads or writes", pointer->name);
}

/* A local is confined if each trip can have a fresh one. An array could also bring values from the
 * loop's last run, so `changing` covers the loops round it. */
static void find_confined(Stages *stages, const Usages *function, const Usages *changing,
                          bool over_blocks) {
    Arena *arena = stages->module->arena;
    stages->confined = (Map){arena};
    FOR_EACH(const Usage, usage, stages->loop.all) {
        const Var *var = usage->var;
        if (var->storage != STORAGE_LOCAL || usage->mentions != mentions_of(function, var))
            continue;
        Span users = span_of(stages, var, ~0u), writers = span_of(stages, var, USE_WRITE);
        if (over_blocks || var->hardware.is_tile || is_plain_scalar(stages, var) ||
            (users.first < users.last && writers.first == users.first &&
             writers.last == users.first &&
             overwrites_same_elements(stages->module, stage_code(stages, users.first), var,
                                      changing)))
            set_add(&stages->confined, var);
    }
}

Stages plan_stages(Module *module, const Function *function, Stmt *loop, Stmt *outermost) {
    Arena *arena = module->arena;
    Stages stages = {module, .loop = stmt_usages(arena, loop), .computed = {arena}};
    stages.blocker = "there are fewer than two tasks in a row to overlap";
    FOR_STMTS(stmt, loop->body)
        if (stmt->kind != STMT_DECLARE)
            PUSH(arena, stages.steps, ((Step){stmt, stmt_usages(arena, stmt)}));
    find_arithmetic(&stages);
    number_stages(&stages);
    if (stages.count > MAX_STAGES)
        return (Stages){.blocker =
                            arena_printf(arena, "it has over %d tasks in a row", MAX_STAGES)};
    bool over_blocks = !outermost;
    Usages everywhere = list_usages(arena, function->body);
    Usages changing = over_blocks ? stages.loop : stmt_usages(arena, outermost);
    for (bool joined = true; joined && stages.count > 1;) {
        find_confined(&stages, &everywhere, &changing, over_blocks);
        joined = false;
        for (size_t i = 0; i < stages.loop.all.count && !joined; i++) {
            const Var *var = stages.loop.all.at[i]->var;
            joined = is_port(var) ? join_for_port(&stages, var, over_blocks)
                                  : join_for_variable(&stages, var);
        }
    }
    return stages;
}
