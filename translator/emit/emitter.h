/* What the emitter's files share. */
#ifndef TRANSLATOR_EMIT_EMITTER_H
#define TRANSLATOR_EMIT_EMITTER_H

#include "ir/query.h"
#include "ir/walk.h"
#include "translator/emit/dialect.h"
#include "translator/emit/names.h"
#include "translator/emit/text.h"
#include "translator/translate.h"

typedef enum {
    INCLUDE_MATH = 1 << 0,
    INCLUDE_STDBOOL = 1 << 1,
    INCLUDE_STDDEF = 1 << 2,
    INCLUDE_STDINT = 1 << 3,
    INCLUDE_STDIO = 1 << 4,
    INCLUDE_STDLIB = 1 << 5,
    INCLUDE_STRING = 1 << 6,
} Include;

typedef struct {
    const char *wish, *name;
    const Expr *value;
} NamedConstant;

/* A function of the output that the emitter made for itself. */
typedef struct {
    const char *wish, *name;
    const Type *type;
} Helper;

/* The code from `offset` on is that of a statement. */
typedef struct {
    size_t offset;
    Location at;
} Origin;

/* Types, constants, tables and helpers are named and defined when they are first mentioned, each
 * kind in a section of its own. */
typedef struct {
    Arena *arena;
    Module *module;
    const TranslateOptions *options;
    const Dialect *dialect; /* NULL on cpu */
    bool is_fcuda;
    bool is_nocl, has_converged; /* the second: whether CONVERGED is used */
    const char *extension;       /* the first thing used that SIMTight lacks, or NULL */

    Names *names;
    Map name_of;                /* Var, Function, Label, Type or Field => its identifier */
    StringVector private_names; /* at file scope, and of no concern to callers */
    StringVector macros;        /* that end with the file */
    unsigned includes;
    VECTOR(NamedConstant) constants;
    VECTOR(Helper) helpers;
    Map defined_records;
    VECTOR(Type *) pointed_to; /* records that are still to be defined */
    Text vectors, library, interface, types, aliases, variables, support, code;
    VECTOR(Origin) origins;
    size_t code_start; /* in the finished file */
    bool in_interface; /* the types being mentioned are the callers' too */

    Map writable;    /* Function => the set of its pointers and arrays that cannot be const */
    Map unprotected; /* tables and strings that reach a pointer which is not const */
    Map punned;      /* types that memory of another type is accessed as */
    Text preamble;   /* for `fcuda`: what comes before the standard headers */
    Map alias_of;    /* punned type => its may_alias typedef */

    Map launch_checks;            /* entry => the check that decides on its general design */
    const char *needs_general;    /* the name of that snippet's function */
    const char *software_linkage; /* of the entries being printed, if they are only for software */

    const Function *function; /* being printed */
    Map subscripted;          /* its pointers that reach more than one object */
    bool has_goto;
} Emitter;

#define FORMAT(em, ...) arena_printf((em)->arena, __VA_ARGS__)

/* emit.c */

/* As name_global, for what callers never name. */
const char *name_private(Emitter *em, const char *wish);

/* types.c */

const char *type_name(Emitter *em, Type *type);
/* Declares `name`. `is_const` qualifies an array's elements, or what a pointer points to. */
const char *declarator(Emitter *em, Type *type, const char *name, bool is_const);
/* The same, for memory that pointers may reach under another type. */
const char *aliasing_declarator(Emitter *em, Type *type, const char *name, bool is_const);
const char *field_name(const Emitter *em, const Field *field);
/* An empty base or member that shares its bytes with another field, and so is left out. */
bool is_overlaid(const Type *record, const Field *field);

/* pointers.c */

/* Finds what can be const. `functions` has callees first. */
void find_writable(Emitter *em, FunctionVector functions);
bool is_read_only(const Emitter *em, const Function *function, const Var *var);
/* In all that `entries` reach. A launcher's casts only give the runtime's storage its own type. */
void find_punned(Emitter *em, FunctionVector entries);
void find_subscripted(Emitter *em, const Function *function);

/* literal.c */

/* Whether the literal can be written as an int, for C to convert. */
bool is_int_literal(const Expr *expr);
const char *int_literal(Emitter *em, const Expr *expr); /* for which is_int_literal holds */
const char *typed_literal(Emitter *em, const Expr *expr);
const char *string_literal(Arena *arena, const char *bytes, size_t length);
const char *quoted_text(Arena *arena, const char *text); /* "NULL" for NULL */
void print_constants(Emitter *em, Text *out);

/* expr.c */

/* With its own type, or an int if that is narrower. */
const char *exact_text(Emitter *em, Expr *expr);
/* For a place where C converts to the expression's type anyway. */
const char *converted_text(Emitter *em, Expr *expr);
const char *condition_text(Emitter *em, Expr *expr);
const char *switched_text(Emitter *em, Expr *expr);
const char *item_text(Emitter *em, Expr *item); /* a scalar or a record, within braces */
const char *assignment_text(Emitter *em, Expr *target, Expr *value);
const char *lvalue_text(Emitter *em, Expr *lvalue);
/* `count * sizeof(element)`, if `bytes` is such a product. */
const char *byte_count_text(Emitter *em, Expr *bytes, Type *element);

/* initializer.c */

const char *initializer_text(Emitter *em, Expr *value);

/* call.c */

/* Gives the name of the macro that the snippet defines. */
const char *use_macro(Emitter *em, const char *snippet);
const char *call_text(Emitter *em, Expr *call);
/* A call of `name` whose arguments keep their casts. */
const char *exact_call_text(Emitter *em, const char *name, const Expr *call);
/* Gives the helper's name, and says whether the caller must now define it. */
bool is_new_helper(Emitter *em, const char *wish, const Type *type, const char **name);
/* A call that hardware leaves out, as it needs an operating system. */
bool is_simulation_only(const Emitter *em, const Stmt *stmt);
const char *library_name(const Builtin *builtin);

/* stmt.c */

void print_body(Emitter *em, StmtList body);
const char *variable_declarator(Emitter *em, const Var *var, const char *name);

/* function.c */

/* Opens the function's scope, and gives its parameters' names. */
StringVector enter_function(Emitter *em, const Function *function);
void leave_function(Emitter *em);
void print_function(Emitter *em, const Function *function);
const char *prototype_text(Emitter *em, const Function *function);
const char *variable_name(Emitter *em, Var *var);

/* legalize.c and tidy.c */

/* Rewrites what C cannot say directly. It may make new helper functions. */
void legalize_functions(Emitter *em, FunctionVector functions);
/* Removes what compilers would warn about, and gives loops the shapes of C's. */
void shape_function(Emitter *em, Function *function);

/* narrow.c. Gives each counter the narrow type that a pass has found for it. */
void use_narrow_types(Module *module, Function *function);

/* fallback.c */

/* These two print nothing for a design that assumes nothing. */
void print_assumptions(Emitter *em, Text *out, const Function *entry);
void print_host_checks(Emitter *em, Text *out, FunctionVector entries);
/* Names and gives the functions that entries call in software alone. */
FunctionVector make_fallbacks(Emitter *em, FunctionVector entries);
void declare_fallbacks(Emitter *em, FunctionVector roots);
void define_fallbacks(Emitter *em, FunctionVector functions);
/* At the start of a function, whose parameters have these names. */
void print_fallback(Emitter *em, const Function *top, StringVector names);

/* glue.c */

typedef struct Glue Glue;

/* Adds a launcher for each kernel to `launchers`. */
Glue *make_launchers(Emitter *em, FunctionVector *launchers);
void print_module(Emitter *em, Glue *glue);

#endif
