/* What the importer's files share.
 *
 * Lowering an expression appends its side effects to the frame's builder and gives a pure Expr.
 * A refusal is reported and then unwinds to the nearest `attempt`, so the code between needs no
 * error paths. It must never unwind through libclang or the adapter. */
#ifndef TRANSLATOR_IMPORT_IMPORTER_H
#define TRANSLATOR_IMPORT_IMPORTER_H

#include "translator/import/cursor.h"
#include "translator/import/directives.h"
#include "translator/import/import.h"
#include "translator/import/tree.h"

#include "ir/query.h"
#include "ir/walk.h"

#include <setjmp.h>

/* Of calls and nodes together. It keeps every later walk of the IR well inside its stack. */
enum { MAX_TOTAL_DEPTH = 6000 };

typedef struct {
    const char *fact, *remedy;
} Problem;

typedef struct {
    CXTranslationUnit clang;
    Tree *tree;
    bool is_cuda; /* else CUDA's keywords are annotations, and any global is the device's */
    bool flushes_subnormals;
    bool skips_host_code; /* which has errors, so its launches are not all known */
    Directives *directives;
    EntityVector functions; /* definitions outside functions, and every instantiation */
    EntityVector variables;
} Unit;

/* Where a base class or a field is in the IR's record. */
typedef struct {
    Type *type;
    Field *field;  /* NULL if it is empty, or if its own fields are among the record's */
    bool has_data; /* so it has one field or more */
} Part;

typedef struct {
    Type *type;
    const Entity *entity;
    const ClassLayout *layout;
    Part *parts;     /* one for each of the layout's */
    Problem problem; /* why objects of it cannot be used */
} Record;

typedef struct Routine {
    Function *function;
    Entity *definition;
    bool takes_object;      /* its first parameter points to the object */
    bool makes_object;      /* a constructor that returns the object */
    bool fills_result;      /* its last parameter points to where the result is built */
    bool is_open;           /* being imported */
    bool has_failed;        /* its own body, whatever its callees did */
    Expr *carry;            /* PTX's flag; but for a kernel, a parameter after all others has it */
    Problem problem;        /* of a library function, reported at its callers */
    const char *error;      /* the first that was reported */
    struct Routine *caller; /* while it is open */
    VECTOR(struct Routine *) callees;
} Routine;

typedef VECTOR(Routine *) RoutineVector;
typedef struct Targets Targets;

typedef struct {
    Module *module;
    Arena *arena;
    const ImportOptions *options;
    CXIndex index;
    VECTOR(Unit *) units; /* the source, then its linked sources once they are needed */
    bool has_linked;
    Unit *ptx;                      /* once it is needed */
    Targets *targets;               /* of indirect calls, likewise */
    bool is_plain;                  /* HLS C, with nothing of CUDA */
    Map records, routines, statics; /* by Entity, and a static by its Var too */
    Map bases;                      /* the Fields that hold base classes */
    VECTOR(Record *) record_list;
    size_t laid_out; /* how many of those certainly have their fields */
    EntityVector static_list;
    unsigned depth, record_depth;
} Importer;

/* An object to destroy, if `flag` is true or absent. */
typedef struct {
    Expr *object, *flag;
    const SourceType *type;
    const Node *scope;
    bool is_extended; /* a temporary that lasts as long as the variable that is being declared */
} Cleanup;

/* What one construct sets for those inside it. A failed attempt restores it. */
typedef struct {
    jmp_buf *recovery;
    StmtList *expression_list; /* where the full expression starts */
    bool is_conditional;       /* in a part of it that may not run */
    Expr *object;              /* *this */
    Expr *built_object;        /* *this for a default member initializer */
    Expr *element_index;
    const Node *scope;
    const Entity *declared; /* the variable that is getting its first value */
    Type *switch_type;
    /* How many cleanups a jump leaves pending; -1 where there is no such jump. */
    long break_level, continue_level;
    bool in_step, in_expression;
} Nesting;

/* One function, or one static initializer, that is being imported. */
typedef struct {
    Importer *im;
    Arena *arena;
    Builder b;
    Routine *routine;
    bool is_quiet; /* keeps its first problem instead of reporting it */
    Nesting in;
    DirectiveScope *directives;
    Map variables;         /* an Entity's lvalue, and the value of an opaque node */
    Map labels;            /* by Entity */
    StringVector reported; /* problems of types, each of which is reported once */
    Map statement_ends;    /* the last Stmt that each plain statement became */
    Map escaped;           /* Entities and Vars whose address is taken anywhere */
    Map removable;         /* constants and loop labels, which go if nothing uses them */
    VECTOR(Cleanup) cleanups;
    Expr *result;           /* where a class result is built */
    Stmt *last_call_result; /* the DECLARE of the temporary that the last call set */
} Frame;

/* What the code around an expression wants of it. A glvalue that is only read is a USE_VALUE. */
typedef enum { USE_VALUE, USE_PLACE, USE_EFFECTS } Use;

static inline Node *operand(const Node *node, size_t index) {
    return node->operands.at[index];
}

static inline Node *last_operand(const Node *node) {
    return node->operands.at[node->operands.count - 1];
}

/* nodes.c */
typedef bool NodeTest(const Node *node, const void *context);

/* Whether `node`, which may be NULL, or any below it passes. */
bool any_node(const Node *node, NodeTest *test, const void *context);
bool holds_node(const Node *node, NodeKind kind);
bool holds_entity(const Node *node, NodeKind kind, const Entity *entity);
bool node_has_effects(const Node *node); /* or may have: it stores, or calls anything */
/* Adds to `escaped` each variable whose address the statement may hand on. */
void find_escapes(const Node *statement, Map *escaped);
const SourceType *innermost_element(const SourceType *type);
bool is_void_source(const SourceType *type);
/* The rest of the annotation that starts with `prefix`; NULL if there is none. */
const char *annotation_of(const Entity *entity, const char *prefix);

/* parse.c */
Unit *parse_unit(Importer *im, const char *path);
void note_includes(Importer *im, const Unit *unit);

/* messages.c */
void report_clang_errors(const Importer *im, CXTranslationUnit unit);
void report_skipped_host_code(const Importer *im, CXTranslationUnit unit);
bool includes_absent_library(CXTranslationUnit unit);

/* host_code.c */
/* Whether every error is in code that only the host runs, in a file that uses something of a
 * library that cudac2c lacks. */
bool fails_only_on_host(CXTranslationUnit unit);

/* typedefs.c */
void note_typedefs(Importer *im, const Unit *unit);

/* units.c */
void index_unit(Importer *im, Unit *unit);
void parse_linked_sources(Importer *im);
const Unit *ptx_library(Importer *im); /* NULL if it does not parse */
Unit *unit_of(const Importer *im, const Entity *entity);
Entity *find_definition(Importer *im, Entity *entity); /* in any linked unit; else NULL */

/* frame.c */
typedef void Step(Frame *f, const Node *node, void *context);

Frame new_frame(Importer *im, Routine *routine, StmtList *list);
bool attempt(Frame *f, Step *step, const Node *node, void *context);
_Noreturn void refuse(Frame *f, const char *remedy, const char *format, ...) DIAG_FORMAT(3);
_Noreturn void refuse_feature(Frame *f, const char *name);
_Noreturn void abandon(Frame *f); /* for a fault that was already reported */
/* Around each level of recursion. Entering moves the builder to that place. */
Location enter_node(Frame *f, Location at);
void leave_node(Frame *f, Location outer);
/* Makes the builder append to `list`, and gives the list that it had. */
StmtList *redirect(Frame *f, StmtList *list);

/* names.c */
const char *identifier_from(Arena *arena, const char *text);
const char *class_name(Arena *arena, const Entity *entity);
/* `word`, if not NULL, stands for the function's own name. */
const char *function_name(Arena *arena, const Entity *function, const char *word);
const char *display_name(Arena *arena, const Entity *function);
const char *macro_name(Arena *arena, const Node *literal);

/* types.c */
Type *import_type(Frame *f, const SourceType *type);
Type *supported_type(Importer *im, const SourceType *type); /* NULL where import_type refuses */
Record *record_for(Frame *f, const SourceType *type); /* of an array's elements; NULL if no class */
Type *pointer_type(const Frame *f, Type *element);
/* Whether objects must be built where they live, since copying or ending one runs code. */
bool stays_in_place(Frame *f, const SourceType *type);

/* variables.c */
void declare_variable(Frame *f, const Node *declaration);
void bind_variable(Frame *f, const Entity *variable, Expr *place);
Var *new_local(Frame *f, const Entity *variable, Type *type);
Expr *variable_place(Frame *f, Entity *variable);
Expr *variable_value(Frame *f, Entity *variable);
Expr *look_up_variable(void *frame, CXCursor declaration);

/* statics.c */
Expr *static_place(Frame *f, Entity *variable);
Expr *add_table(Frame *f, const Entity *variable, Expr *initial);
void list_device_variables(Importer *im, const Unit *unit);

/* constants.c */
Expr *lower_number(Frame *f, const Node *node);
Expr *characters_of(Frame *f, const Node *string, Type *array);
Expr *string_place(Frame *f, const Node *string);
bool is_constant_tree(const Expr *expr);
Expr *literal_value(Frame *f, const Node *initializer); /* NULL unless it is written in numbers */
/* Whether the IR's constants cannot spell a value that clang found, which `as_words` then can. */
bool needs_words(Frame *f, const Node *constant);
Expr *as_words(Frame *f, const Node *constant);
Expr *folded_call(Frame *f,
                  const Node *call); /* NULL unless clang finds the number that it gives */

/* functions.c */
Routine *import_function(Importer *im, Routine *caller, Entity *definition);
Routine *routine_for(Frame *f, Entity *function);
void lower_return(Frame *f, const Node *node);

/* tidy.c */
void finish_function(Frame *f);
void note_statement_end(Frame *f);

/* statements.c */
void lower_statement(Frame *f, const Node *node);            /* which may be NULL */
void lower_body(Frame *f, const Node *node, StmtList *list); /* a scope, without a BLOCK */
Expr *lower_condition(Frame *f, const Node *node);
/* Its value, if it has one and `target` is not NULL, initializes `target`. */
void lower_statement_expression(Frame *f, const Node *node, Expr *target);
void add_branches(Frame *f, Expr *condition, StmtList then, StmtList otherwise);

/* loops.c */
void lower_loop(Frame *f, const Node *node);

/* assembly.c */
void lower_assembly(Frame *f, const Node *node);
Expr *carry_flag(Frame *f);
void declare_carry_flag(Frame *f); /* once the body is lowered */

/* lifetimes.c */
typedef struct {
    size_t level;
    Nesting outer;
} Extent;

Extent open_scope(Frame *f, const Node *scope);
void close_scope(Frame *f, Extent scope);
Extent open_full_expression(Frame *f);
/* Ends its temporaries. Gives `value`, which may be NULL, as it was before that. */
Expr *close_full_expression(Frame *f, Extent expression, Expr *value);
/* Ends a declaration's full expression, and leaves the extended temporaries to the scope. */
void close_initializer(Frame *f, Extent expression);
/* Destroys all but the first `level` objects, and `spared`, for a jump. `value` is as above. */
Expr *unwind(Frame *f, size_t level, Expr *value, const Expr *spared);
void destroy_later(Frame *f, Expr *object, const SourceType *type, bool is_extended);
Expr *new_temporary(Frame *f, const char *name, Type *type); /* lasts for the full expression */
Expr *stored_temporary(Frame *f, Expr *value);
Expr *materialize(Frame *f, const Node *initializer, bool is_extended);
Expr *address_of(Frame *f, Expr *place);

/* order.c */
/* A value or a place that stays what it is now while `later` runs. */
Expr *keep_value(Frame *f, Expr *value, StmtList later);
Expr *keep_place(Frame *f, Expr *place, StmtList later);
Expr *fixed_value(Frame *f, Expr *value); /* whatever runs */
Expr *fixed_place(Frame *f, Expr *place);
/* Appends `later`, which was lowered aside, after keeping each of `earlier`. */
void sequence_after(Frame *f, ExprVector earlier, StmtList later);
Expr *lower_aside(Frame *f, const Node *node, Use use, StmtList *list);
void store(Frame *f, Expr *target, Expr *value);
void declare_with(Frame *f, Var *var, Expr *value);

/* expressions.c */
Expr *lower(Frame *f, const Node *node, Use use); /* NULL for void, and maybe for USE_EFFECTS */
Expr *lower_node(Frame *f, const Node *node, Use use); /* even if it needs a place */
Expr *lower_address(Frame *f, const Node *glvalue);
Expr *first_element(Frame *f, Expr *array); /* its address */
Expr *reinterpret(Frame *f, Expr *place, Type *type);
/* Around the last operand of a COMMA, a LET or a DEFAULT_MEMBER. */
Extent open_prelude(Frame *f, const Node *node);
void close_prelude(Frame *f, const Node *node, Extent extent);

/* operators.c */
Expr *lower_unary(Frame *f, const Node *node);
Expr *lower_increment(Frame *f, const Node *node, Use use);
Expr *lower_assignment(Frame *f, const Node *node, Use use);
Expr *lower_binary(Frame *f, const Node *node, Use use);
Expr *lower_three_way(Frame *f, const Node *node);
Expr *lower_conditional(Frame *f, const Node *node, Use use);
void initialize_conditionally(Frame *f, Expr *target, const Node *node);

/* calls.c */
/* A class result that stays in place is built in `target`. */
Expr *lower_call(Frame *f, const Node *node, Use use, Expr *target);
/* Adds to `earlier` what a function takes for the operands from `first` on. */
ExprVector lower_arguments(Frame *f, const Node *node, size_t first, ExprVector earlier);
/* `arguments` starts with the object's address if `function` takes one. */
Expr *call_function(Frame *f, Entity *function, ExprVector arguments, Use use, Expr *target);
Expr *finish_call(Frame *f, Expr *call, Use use);
ExprVector one_expr(Frame *f, Expr *expr);
Expr *referent(Frame *f, Expr *reference); /* a function is its number, as is a reference to it */

/* dispatch.c */
Expr *function_number(Frame *f, const Node *function);
Expr *lower_indirect_call(Frame *f, const Node *call, Use use, Expr *target);
Expr *call_virtual(Frame *f, const Entity *method, ExprVector arguments, Use use, Expr *target);
void destroy_virtually(Frame *f, Expr *pointer, const Entity *destructor);
void set_class_number(Frame *f, Expr *object,
                      const Entity *entity); /* if it has virtual functions */

/* builtins.c */
Expr *lower_builtin(Frame *f, const Node *call, Use use);
Expr *call_primitive(Frame *f, BuiltinOp op, Type *result, ExprVector arguments);

/* objects.c */
Expr *part_of(Frame *f, Expr *object, const Record *record, size_t number);
Expr *displaced_place(Frame *f, Expr *object, int64_t bytes, Type *type);
void store_object(Frame *f, Expr *target, Expr *value, const SourceType *type); /* of any type */
/* Gives the object if `target` is NULL, which only a constructor that `makes_object` allows. */
Expr *construct(Frame *f, Expr *target, const Node *node);
void destroy(Frame *f, Expr *object, const SourceType *type);
void destroy_parts_later(Frame *f, Expr *object, const Record *record);

typedef struct {
    Expr *index;
    StmtList code, *outer;
    Extent expression;
} ElementLoop;

/* What is built between these runs `count` times, each a full expression. */
ElementLoop open_element_loop(Frame *f, Expr *count);
void close_element_loop(Frame *f, ElementLoop loop);
Expr *array_length_expr(Frame *f, const Type *array);

/* allocation.c */
Expr *lower_new(Frame *f, const Node *node);
void lower_delete(Frame *f, const Node *node);

/* initializers.c */
/* Whether an initializer can only be run on its target, and is no pure value to be stored there. */
bool needs_place(Frame *f, const Node *node);
Expr *initial_value(Frame *f, Type *type, const Node *node); /* of one that needs no place */
void initialize(Frame *f, Expr *target, const Node *node);
/* `elements` is an array or a pointer. */
void initialize_elements(Frame *f, Expr *elements, Expr *count, const Node *node);

/* lists.c */
bool is_zero_node(const Node *node); /* or NULL */
Expr *list_value(Frame *f, const Node *list);
void initialize_from_list(Frame *f, Expr *target, const Node *list);

/* launches.c */
void note_launches(Importer *im, const Unit *unit, RoutineVector kernels);

#endif
