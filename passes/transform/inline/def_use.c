#include "passes/transform/inline/def_use.h"

#include "ir/query.h"
#include "ir/walk.h"
#include "passes/analysis/uses.h"

typedef struct {
    Arena *arena;
    DefUses usages;
    size_t position;
    VECTOR(Span *) loops; /* that are open, outermost first */
    Stmt *stmt;           /* at hand */
    const StmtList *list; /* that holds it */
    Map labels;           /* to their positions */
} Census;

static void note_read(const Census *census, DefUse *usage) {
    usage->reads++;
    usage->last_read = census->position;
    if (usage->defined_in && usage->defined_in->end)
        usage->definition = NULL;
    for (size_t i = 0; usage->definition && i < census->loops.count; i++) {
        if (census->loops.at[i]->begin > usage->writes.at[0]) {
            usage->last_loop = census->loops.at[i];
            break;
        }
    }
}

static void note_use(Var *var, unsigned uses, Expr *access, void *context) {
    Census *census = context;
    DefUse *usage = MAP_ENTRY(&census->usages.vars, var, DefUse);
    usage->escapes |= uses & USE_LEND;
    if (uses & (USE_READ | USE_LEND))
        note_read(census, usage);
    if (!access)
        usage->declared_in = census->list;
    if (uses != USE_WRITE)
        return;
    bool is_whole = !access || (access->kind == EXPR_VAR && !access->is_volatile &&
                                census->stmt->kind == STMT_ASSIGN);
    bool is_first = !usage->writes.count && !usage->reads && usage->declared_in == census->list;
    usage->definition = is_whole && is_first ? census->stmt : NULL;
    usage->defined_in = census->loops.count ? census->loops.at[census->loops.count - 1] : NULL;
    PUSH(census->arena, usage->writes, census->position);
}

static void note_jump(Census *census, const Stmt *stmt) {
    if (stmt->kind == STMT_LABEL)
        *MAP_ENTRY(&census->labels, stmt->label, size_t) = census->position;
    const size_t *label = stmt->kind == STMT_GOTO ? map_get(&census->labels, stmt->label) : NULL;
    if (label && *label < census->usages.repeats_from)
        census->usages.repeats_from = *label;
}

static void note_list(Census *census, const StmtList *list) {
    FOR_STMTS(stmt, *list) {
        census->position++;
        if (stmt->kind == STMT_LOOP) {
            Span *loop = NEW(census->arena, Span);
            loop->begin = census->position;
            PUSH(census->arena, census->loops, loop);
        }
        census->stmt = stmt;
        census->list = list;
        visit_own_uses(stmt, note_use, census);
        note_jump(census, stmt);
        FOR_OWN_LISTS(inner, stmt)
            note_list(census, inner);
        if (stmt->kind == STMT_LOOP)
            census->loops.at[--census->loops.count]->end = census->position;
    }
    census->position++; /* so that neighbouring positions are in one list */
}

DefUses find_def_uses(Arena *arena, const StmtList *body) {
    Census census = {
        .arena = arena, .usages = {{arena}, .repeats_from = SIZE_MAX}, .labels = {arena}};
    note_list(&census, body);
    return census.usages;
}

DefUse *def_use_of(DefUses *usages, const Var *var) {
    return MAP_ENTRY(&usages->vars, var, DefUse);
}

Expr *sole_value(const DefUse *usage) {
    return usage->definition && !usage->escapes ? stmt_input(usage->definition) : NULL;
}

bool changes_before_last_read(DefUses *usages, const Var *operand, const DefUse *defined) {
    const DefUse *usage = def_use_of(usages, operand);
    size_t begin = defined->writes.at[0], end = defined->last_read;
    if (defined->last_loop && defined->last_loop->end > end)
        end = defined->last_loop->end;
    /* Gotos may lead from the definition to any later or repeated write, and on to a read. */
    if (usages->repeats_from != SIZE_MAX) {
        begin = begin < usages->repeats_from ? begin : usages->repeats_from;
        end = SIZE_MAX;
    }
    for (size_t i = 0; i < usage->writes.count; i++)
        if (usage->writes.at[i] > begin && usage->writes.at[i] < end)
            return true;
    return usage->escapes;
}
