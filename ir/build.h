/* Makes nodes. A builder gives each the current location, and appends statements to its list.
 * Integer constants fold, and identities such as x + 0 and &p[0] simplify. */
#ifndef IR_BUILD_H
#define IR_BUILD_H

#include "ir/module.h"

typedef struct {
    Module *module;
    StmtList *list; /* may be NULL while only expressions are made */
    Location at;
} Builder;

/* The same builder, appending to another list. */
Builder builder_into(const Builder *b, StmtList *list);

Type *scalar_type(const Builder *b, Scalar scalar);
Type *unsigned_like(const Builder *b, const Type *type); /* the integer of the same size */
Var *new_var(const Builder *b, const char *name, Type *type, Storage storage);
Var *new_index(const Builder *b, const char *name); /* an unsigned local */
Var *copy_var(const Builder *b, const Var *var);
Expr *append_parameter(const Builder *b, Function *function, const char *name, Type *type);
Label *new_label(const Builder *b, const char *name);

Expr *new_expr(const Builder *b, ExprKind kind, Type *type);
Expr *copy_expr(const Builder *b, const Expr *expr); /* shallow, to be adjusted before use */
Expr *int_expr(const Builder *b, Type *type, int64_t value); /* wraps to the type */
Expr *i32_expr(const Builder *b, int32_t value);
Expr *u32_expr(const Builder *b, uint32_t value);
Expr *i64_expr(const Builder *b, int64_t value);
Expr *u64_expr(const Builder *b, uint64_t value);
Expr *bool_expr(const Builder *b, bool value);
Expr *float_expr(const Builder *b, Type *type, double value);
Expr *zero_expr(const Builder *b, Type *type); /* of any type */
Expr *var_expr(const Builder *b, Var *var);
Expr *new_local_expr(const Builder *b, const char *name,
                     Type *type); /* which nothing declares yet */
Expr *index_expr(const Builder *b, Expr *base, Expr *index);
/* The same, looking into an aggregate or a choice of arrays. */
Expr *element_expr(const Builder *b, Expr *array, uint64_t index);
/* An array's element or a record's field, by number, looking into an aggregate or a choice. */
Expr *part_expr(const Builder *b, Expr *whole, size_t index);
/* `array` with the subscripts of `element`, which is a variable with any number of them. */
Expr *with_array(const Builder *b, const Expr *element, Var *array);
Expr *deref_expr(const Builder *b, Expr *pointer);
Expr *member_expr(const Builder *b, Expr *base, Field *field);
Expr *axis_expr(const Builder *b, Var *dimensions, int axis);         /* of a dim3 */
Expr *block_extent(const Builder *b, const Kernel *kernel, int axis); /* constant if it can be */
Expr *thread_number(const Builder *b, const Kernel *kernel); /* in its block, with x fastest */
Expr *address_expr(const Builder *b, Expr *lvalue);
Expr *volatile_expr(const Builder *b, Expr *lvalue);
Expr *cast_expr(const Builder *b, Type *type, Expr *operand);
Expr *promoted_expr(const Builder *b, Expr *expr); /* by C's integer promotions */
Expr *bitcast_expr(const Builder *b, Type *type, Expr *operand);
/* These three insert C's usual conversions where the operands need them. */
Expr *unary_expr(const Builder *b, UnaryOp op, Expr *operand);
Expr *binary_expr(const Builder *b, BinaryOp op, Expr *left, Expr *right);
Expr *select_expr(const Builder *b, Expr *condition, Expr *then, Expr *otherwise);
Expr *min_expr(const Builder *b, Expr *left, Expr *right);
Expr *max_expr(const Builder *b, Expr *left, Expr *right);
/* The arguments of a call, as a vector. */
#define EXPRS(b, ...)                                                                              \
    expr_vector((b), (Expr *[]){__VA_ARGS__}, sizeof((Expr *[]){__VA_ARGS__}) / sizeof(Expr *))
ExprVector expr_vector(const Builder *b, Expr *const *items, size_t count);
Expr *call_expr(const Builder *b, Function *function, ExprVector arguments);
Expr *builtin_expr(const Builder *b, const Builtin *builtin, Type *result, ExprVector arguments);

Stmt *new_stmt(const Builder *b, StmtKind kind); /* not appended */
Stmt *add_stmt(const Builder *b, StmtKind kind);
Stmt *add_declare(const Builder *b, Var *var, Expr *value); /* converts a scalar value */
/* Declares a temporary that holds `value`, and gives the expression that reads it. */
Expr *add_temporary(const Builder *b, const char *name, Expr *value);
Expr *add_unset_temporary(const Builder *b, const char *name,
                          Type *type); /* the same, with no value */
/* Assigns it to a new local, which no statement declares until the last pass. */
Expr *add_local(const Builder *b, const char *name, Expr *value);
/* The same, unless it is a constant integer or a variable already. */
Expr *in_local(const Builder *b, const char *name, Expr *value);
Stmt *add_assign(const Builder *b, Expr *target, Expr *value); /* converts a scalar value */
Stmt *add_update(const Builder *b, Expr *target, BinaryOp op, Expr *operand);
Stmt *add_call(const Builder *b, Expr *target, Expr *call);
Stmt *add_bare_call(const Builder *b, const Builtin *builtin); /* with no argument or result */
Stmt *add_barrier(const Builder *b);
void add_memcpy(const Builder *b, Expr *to, Expr *from, Expr *bytes);       /* between pointers */
void add_element_copy(const Builder *b, Expr *to, Expr *from, Expr *count); /* by memcpy */
Stmt *add_return(const Builder *b, Expr *value);
void add_return_if(const Builder *b, Expr *condition, Expr *value); /* nothing if that is false */
Stmt *new_task(const Builder *b, TaskKind kind, const char *name, StmtList body); /* not appended */
Stmt *add_goto(const Builder *b, Label *label);
Stmt *add_label(const Builder *b, Label *label);
/* The caller fills the bodies, with builder_into. */
Stmt *add_if(const Builder *b, Expr *condition);
Stmt *add_loop(const Builder *b, Expr *condition);
void add_break_unless(const Builder *b, Expr *condition);
/* A builder for the body of a new `if`; `b` itself if the condition is the constant true. */
Builder builder_under(const Builder *b, Expr *condition);
/* The builders for both arms of a new `if`. */
typedef struct {
    Builder then, otherwise;
} Arms;
Arms add_arms(const Builder *b, Expr *condition);
/* for (counter = start; counter < end; counter += stride), labelled `name`; and the same from 0. */
Stmt *add_stepping_loop(const Builder *b, const char *name, Var *counter, Expr *start, Expr *end,
                        int stride);
Stmt *add_counted_loop(const Builder *b, const char *name, Var *counter, Expr *end, int stride);

#endif
