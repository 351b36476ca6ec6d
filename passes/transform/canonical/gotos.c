/* Makes a loop of a backward goto, so that the analyses of loops can see it.
 *
 *   again: B; if (c) goto again;      =>    for (;;) { B; if (!c) break; }
 *   next: if (c) { B; goto next; }    =>    for (;;) { if (!c) break; B }
 *
 * The loop runs from the label to the last statement of its list that jumps there. */
#include "ir/query.h"
#include "ir/walk.h"
#include "passes/analysis/flow.h"
#include "passes/transform/canonical/canonical.h"
#include "passes/transform/finish/finish.h"

static bool is_goto(const Stmt *stmt, const Label *label) {
    return stmt && stmt->kind == STMT_GOTO && stmt->label == label;
}

static bool is_between(const Place *first, const Place *last, const FlowNode *node) {
    return first->before->index <= node->index && node->index <= last->after->index;
}

/* A loop would catch the `break` of one round it, end the life of what it declares, and change what
 * the user's pragmas are about. */
static bool can_be_loop(const Flow *flow, const Place *label, const Place *last) {
    Usages inside = no_usages(flow->arena);
    for (Stmt *stmt = label->stmt; stmt != last->stmt->next; stmt = stmt->next)
        add_stmt_usages(&inside, stmt);
    FOR_EACH(Place, place, flow->places) {
        const Stmt *stmt = place->stmt;
        bool is_inside = is_between(label, last, place->work);
        if (place->target && is_inside != is_between(label, last, place->target->work) &&
            !(is_inside && stmt->kind == STMT_GOTO))
            return false;
        const Var *var = stmt->kind == STMT_DECLARE ? stmt->declare.var : NULL;
        bool outlives = var && (uses_of(&inside, var) & USE_ESCAPE ||
                                mentions_of(&inside, var) != mentions_of(&flow->usages, var));
        if (is_inside && (outlives || stmt->kind == STMT_TASK || stmt->kind == STMT_PRAGMA))
            return false;
    }
    return true;
}

/* Ends a trip of the loop, whose last statement is `last`. */
static void close_trip(const Builder *b, Stmt *last, const Label *label) {
    if (is_goto(last, label))
        return;
    if (last->kind != STMT_IF || last->branch.otherwise.first || !is_goto(last->body.last, label)) {
        stmts_append(b->list, last);
        add_stmt(b, STMT_BREAK);
        return;
    }
    add_break_unless(b, last->branch.condition);
    stmts_remove(&last->body, last->body.last);
    stmts_splice(b->list, last->body);
}

/* Any other goto to the label now leads forwards, to the end of the trip. */
static void form_loop(Module *module, Stmt *start, Stmt *last) {
    Label *label = start->label;
    StmtList body = {0};
    Stmt *after = last->next;
    for (Stmt *stmt = start->next, *next; stmt != last; stmt = next) {
        next = stmt->next;
        stmts_append(&body, stmt);
    }
    Builder b = {module, &body, last->at};
    close_trip(&b, last, label);
    FOR_ALL_STMTS(stmt, body)
        if (is_goto(stmt, label)) {
            add_label(&b, label);
            break;
        }
    *start = (Stmt){STMT_LOOP, start->at, after, body, .loop.name = label->name};
}

/* Takes the last label that it can, so that inner loops come first. */
static bool form_one_loop(Module *module, StmtList *body) {
    Flow *flow = flow_analyze(body);
    const Place *label = NULL, *last = NULL;
    FOR_EACH(Place, jump, flow->places) {
        const Place *target = jump->stmt->kind == STMT_GOTO ? jump->target : NULL;
        const Place *end = target && jumps_backwards(jump) ? ancestor_in(jump, target->list) : NULL;
        if (end && (!label || target->work->index > label->work->index) &&
            can_be_loop(flow, target, end))
            label = target, last = end;
    }
    if (label && label->list->last == last->stmt)
        label->list->last = label->stmt;
    if (label)
        form_loop(module, label->stmt, last->stmt);
    flow_destroy(flow);
    return label;
}

void form_goto_loops(Module *module, Kernel *kernel, const PassOptions *options) {
    enum { MAX_LOOPS = 64 }; /* since each takes a new flow graph */
    (void)options;
    FOR_EACH(Function, function, reachable_functions(module->arena, kernel->function)) {
        int loops = 0;
        while (loops < MAX_LOOPS && list_contains_kind(function->body, STMT_GOTO) &&
               form_one_loop(module, &function->body))
            loops++;
        if (loops)
            simplify_jumps(module, &function->body);
    }
}
