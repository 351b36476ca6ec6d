/* How statements use variables and the memory behind pointers. */
#ifndef PASSES_ANALYSIS_USES_H
#define PASSES_ANALYSIS_USES_H

#include "ir/walk.h"

typedef enum {
    USE_READ = 1 << 0,    /* of the variable's own storage */
    USE_WRITE = 1 << 1,   /* of all or a part of it */
    USE_LEND = 1 << 2,    /* its address is taken */
    USE_ESCAPE = 1 << 3,  /* and may outlive the statement */
    USE_LOAD = 1 << 4,    /* through the variable, which is a pointer */
    USE_STORE = 1 << 5,   /* likewise */
    USE_DECLARE = 1 << 6, /* a declaration with no value */
} Use;

/* `access` is the lvalue, or the pointer that a call receives. */
typedef void UseCallback(Var *var, unsigned uses, Expr *access, void *context);

/* Of the statement's own expressions, not of its nested statements. */
void visit_own_uses(Stmt *stmt, UseCallback *callback, void *context);

/* The variables that some code mentions, in order of first mention. */
typedef struct {
    Var *var;
    unsigned uses;
    size_t mentions; /* bare declarations aside */
    size_t changes;  /* the mentions that set it, declare it or take its address */
} Usage;

typedef struct {
    Map by_var;
    VECTOR(Usage *) all;
} Usages;

Usages no_usages(Arena *arena);
void add_expr_usages(Usages *usages, Expr *expr);
void add_stmt_usages(Usages *usages, Stmt *stmt);
Usages expr_usages(Arena *arena, Expr *expr);
Usages own_usages(Arena *arena, Stmt *stmt); /* without its nested statements */
Usages stmt_usages(Arena *arena, Stmt *stmt);
Usages list_usages(Arena *arena, StmtList list);
Usages reachable_usages(Arena *arena, Function *function); /* with all that it can call */
unsigned uses_of(const Usages *usages, const Var *var);
size_t mentions_of(const Usages *usages, const Var *var);
size_t changes_of(const Usages *usages, const Var *var);
/* What `code` does to any of the variables of `vars`. */
unsigned uses_of_any(const Usages *code, Usages vars);

/* The variable that a statement sets as a whole, or declares; else NULL. */
Var *defined_var(const Stmt *stmt);
bool steps_var(const Stmt *loop, const Var *var); /* whether a statement of its step sets it */

bool contains_kind(Stmt *stmt, StmtKind kind);
bool list_contains_kind(StmtList list, StmtKind kind);
bool contains_jump(Stmt *stmt);
bool contains_entry(const Stmt *stmt); /* a label or a case */
/* Adds to the set each statement that is inside one of this kind. */
void add_stmts_within(Map *set, StmtList list, StmtKind kind);

/* What may go wrong if a node, its operands aside, is evaluated where the source does not. */
typedef enum {
    HAZARD_ACCESS = 1 << 0,
    HAZARD_DIVISION = 1 << 1,
    HAZARD_CALL = 1 << 2,       /* of a function */
    HAZARD_SHIFT = 1 << 3,      /* undefined in C, as is the next, but no trap */
    HAZARD_CONVERSION = 1 << 4, /* of a float to an integer */
} Hazard;

unsigned hazard_of(const Expr *expr);
/* Whether evaluating it speculatively, where the source does not, could fault. */
bool may_fault(Expr *expr);

#endif
