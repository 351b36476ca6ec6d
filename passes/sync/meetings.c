/* Warns where threads would have to meet from the two arms of an `if`. A recent GPU pairs the two
 * calls, but serial code finishes one arm before it starts the other. */
#include "passes/sync/stages.h"

typedef struct {
    Facts *facts;
    const Stmt *barrier, *whole_warp; /* the first of each */
} Meetings;

static bool find_meeting(Stmt *stmt, void *context) {
    Meetings *found = context;
    const Builtin *builtin = stmt_builtin(stmt);
    if (!builtin || !(builtin->effects & EFFECT_SYNC) || builtin->op == BUILTIN_ACTIVE_MASK)
        return true;
    if (builtin->op <= BUILTIN_BARRIER_OR) {
        found->barrier = found->barrier ? found->barrier : stmt;
    } else if (!found->whole_warp) {
        ExprVector arguments = stmt->call.call->call.arguments;
        const Expr *mask = arguments.count ? definition_of(found->facts, arguments.at[0]) : NULL;
        if (!mask || (mask->kind == EXPR_INT && (uint32_t)mask->integer.value == UINT32_MAX))
            found->whole_warp = stmt;
    }
    return true;
}

static Meetings meetings_in(Facts *facts, StmtList arm) {
    Meetings found = {facts};
    visit_stmts(arm, (Visitor){find_meeting, NULL, &found});
    return found;
}

static bool check_branch(Stmt *stmt, void *context) {
    Facts *facts = context;
    if (stmt->kind != STMT_IF || !stmt->branch.otherwise.first)
        return true;
    Spread spread = spread_of(facts, stmt->branch.condition);
    if (spread == SPREAD_NONE)
        return true;
    Meetings then = meetings_in(facts, stmt->body),
             other = meetings_in(facts, stmt->branch.otherwise);
    const char *what = NULL;
    if (then.barrier && other.barrier)
        what = "a block barrier";
    else if (then.whole_warp && other.whole_warp && spread == SPREAD_LANES)
        what = "an operation of the whole warp";
    if (what) {
        diag_warning(facts->module->diag, stmt->at,
                     "both arms of this thread-dependent 'if' hold %s; the arms run one after the "
                     "other, so threads in different arms do not meet",
                     what);
        diag_note(facts->module->diag,
                  "move the call out of the 'if', so that every thread reaches the same one");
    }
    return true;
}

void warn_of_split_meetings(Facts *facts) {
    visit_stmts(facts->function->body, (Visitor){check_branch, NULL, facts});
}
