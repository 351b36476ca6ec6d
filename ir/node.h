/* Variables, expressions and statements.
 *
 * Expressions have no side effects and never change once built, so they can be shared. Statements
 * are structured as C's are, and each is in one list. Every conversion is explicit: both operands
 * of an arithmetic operator have its type, which is never narrower than int. */
#ifndef IR_NODE_H
#define IR_NODE_H

#include "ir/builtin.h"
#include "ir/diag.h"
#include "ir/type.h"

typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Function Function;

enum { AXES = 3, MAX_BANKED_DIMENSIONS = 4 };

typedef enum {
    STORAGE_LOCAL,
    STORAGE_PARAMETER,
    STORAGE_SHARED,  /* one for each block; declared by no statement until a pass makes it local */
    STORAGE_DEVICE,  /* __device__ or __constant__: the host can reach it */
    STORAGE_TABLE,   /* initialized and never written: `static const` in the output */
    STORAGE_BUILTIN, /* given by the launch, such as blockIdx.x, until a pass replaces it */
} Storage;

/* How one dimension of an on-chip array is spread over memories. */
typedef struct {
    enum { BANK_NONE, BANK_CYCLIC, BANK_BLOCK, BANK_COMPLETE } kind;
    unsigned factor;
} Banking;

enum { CACHE_LATENCY = 12 }; /* the cycles that a port's cache adds to a miss */

/* What the hls target's passes decide about a variable. All zeros leaves it to the tool. */
typedef struct {
    int port;            /* pointer or array PARAMETER of a top function: its memory port, from 0 */
    uint64_t port_depth; /* the elements that a testbench passes on that port, or 0 */
    const char *bundle;  /* that port's name; NULL for gmem and its number */
    unsigned port_bits;  /* to which the tool may widen that port, or 0 */
    struct {
        unsigned lines, depth; /* the second in elements */
        unsigned bits;         /* of the port that fills them */
    } cache;                   /* for that port's reads; it has none if `lines` is 0 */
    StringVector port_options; /* the user's own, such as "latency=64" */
    VECTOR(Stmt *) requests;   /* the user's pragmas about it, until they are placed again */
    Banking banks[MAX_BANKED_DIMENSIONS]; /* outermost dimension first */
    unsigned channel_depth;               /* buffers between dataflow stages, if more than two */
    bool is_tile;      /* each use of this array reads only what the same use has written */
    Type *narrow_type; /* an integer type that holds every value of this counter, or NULL */
} HardwareHints;

typedef struct Var {
    const char *name; /* a C identifier; the emitter makes it unique where it must be */
    Type *type;
    Storage storage;
    Location at;
    uint64_t alignment;   /* if stricter than the type's, else 0 */
    bool is_temporary;    /* not in the user's source */
    bool is_slots;        /* an array with a private variable's value for each thread */
    const char *slots_of; /* that variable's name */
    bool is_exchange;     /* SHARED: the lanes of each warp shuffle through it */
    bool is_block_wide;   /* a scalar that is one for the block, although thread loops set it */

    bool is_constant;   /* DEVICE: __constant__, which kernels cannot write */
    bool is_external;   /* DEVICE: has external linkage. SHARED: exported as a parameter */
    bool in_header;     /* DEVICE, TABLE: declared by a file that the user includes */
    const char *symbol; /* DEVICE: mangled */
    Expr *initial;      /* DEVICE, TABLE: made of constants; NULL for zeros */

    bool is_restrict;     /* PARAMETER */
    bool points_to_const; /* PARAMETER, as the user declared it */
    const char *spelling; /* PARAMETER of a kernel: its type as the user wrote it */
    /* PARAMETER that a pass added to a kernel, or retyped: the value that a launcher passes, in
     * terms of the kernel's `source_parameters` and of device variables. */
    Expr *binding;

    HardwareHints hardware;
} Var;

typedef VECTOR(Var *) VarVector;
typedef VECTOR(Expr *) ExprVector;

typedef enum { UNARY_NEGATE, UNARY_NOT, UNARY_COMPLEMENT } UnaryOp;

/* Comparisons, NOT, LOGICAL_AND and LOGICAL_OR give bool; the last three also take it, and the
 * last two short-circuit. A shift's count has any integer type. With pointers: ADD and SUB take an
 * integer on the right, and SUB of two pointers gives int64. */
typedef enum {
    OP_NONE, /* a plain assignment */
    OP_ADD,
    OP_SUB,
    OP_MUL,
    OP_DIV,
    OP_REM,
    OP_SHL,
    OP_SHR,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_EQ,
    OP_NE,
    OP_LT,
    OP_LE,
    OP_GT,
    OP_GE,
    OP_LOGICAL_AND,
    OP_LOGICAL_OR,
} BinaryOp;

typedef enum {
    EXPR_INT, /* also a bool, and the null pointer */
    EXPR_FLOAT,
    EXPR_STRING, /* a pointer to char */
    EXPR_VAR,
    /* base[index]: an object and an offset. The base is an array, or a pointer. `*p` is p[0].
     * Arrays never decay: the pointer to `a`'s first element is &a[0]. */
    EXPR_INDEX,
    EXPR_MEMBER, /* base.field; p->f is p[0].f */
    EXPR_ADDRESS,
    EXPR_UNARY,
    EXPR_BINARY,
    EXPR_SELECT,    /* evaluates only the chosen side; never an lvalue */
    EXPR_CAST,      /* between scalars, as in C */
    EXPR_BITCAST,   /* between arithmetic types of one size */
    EXPR_CALL,      /* without EFFECTS_IMPURE, unless it is the whole of a STMT_CALL */
    EXPR_AGGREGATE, /* an array's elements or a record's fields in order; the rest are zero */
} ExprKind;

struct Expr {
    ExprKind kind;
    Type *type;
    Location at;
    bool is_volatile; /* VAR, INDEX, MEMBER */
    union {
        struct {
            int64_t value;    /* extended as its type's sign says */
            const char *name; /* the macro, enumerator or constant that it came from, or NULL */
            bool is_hex;
        } integer;
        double real;
        struct {
            const char *bytes;
            size_t length; /* without the final zero */
        } string;
        Var *var;
        struct {
            Expr *base, *index;
        } index;
        struct {
            Expr *base;
            Field *field;
        } member;
        struct {
            UnaryOp op;
            Expr *operand;
        } unary; /* also ADDRESS, CAST and BITCAST */
        struct {
            BinaryOp op;
            Expr *left, *right;
        } binary;
        struct {
            Expr *condition, *then, *otherwise;
        } select;
        struct {
            Function *function; /* or: */
            const Builtin *builtin;
            ExprVector arguments;
        } call;
        ExprVector items; /* for a union, its first field only */
    };
};

typedef struct {
    Stmt *first, *last;
} StmtList;

#define FOR_STMTS(stmt, list) for (Stmt * (stmt) = (list).first; (stmt); (stmt) = (stmt)->next)
/* Takes each statement off the list in turn, for a pass to append it, or others, to a new one. */
#define DRAIN_STMTS(stmt, list) for (Stmt * (stmt); ((stmt) = stmts_take_first(&(list)));)

void stmts_append(StmtList *list, Stmt *stmt);
void stmts_prepend(StmtList *list, Stmt *stmt);
void stmts_splice(StmtList *list, StmtList tail);
void stmts_splice_front(StmtList *list, StmtList head);
void stmts_remove(StmtList *list, const Stmt *stmt);
Stmt *stmts_take_first(StmtList *list);
StmtList stmts_take_all(StmtList *list);

typedef struct {
    const char *name;
} Label;

typedef enum { TASK_COMPUTE, TASK_TRANSFER, TASK_GROUP /* made by a pass */ } TaskKind;
typedef enum { INLINE_DEFAULT, INLINE_ALWAYS, INLINE_NEVER } InlineHint;

typedef struct {
    TaskKind kind;
    const char *name;
    const char *comment; /* of a group */
    Location begin, end;
    unsigned cores, unroll, mpart; /* each at least 1 */
    StringVector array_split;      /* names as written; a private `v` may be spelled `v_block` */
    InlineHint inline_hint;
    bool disabled;
    bool is_inferred; /* not the user's, so its tuning is ours to choose */
} Task;

/* What a loop asks of an HLS tool. */
typedef struct {
    bool pipeline, dataflow;
    unsigned unroll;      /* 0: no request, 1: keep it rolled, or UNROLL_FULLY */
    uint64_t max_trips;   /* 0 if unknown */
    unsigned usual_trips; /* a guess for estimates, if data decides them; else 0 */
    unsigned interval;    /* of a pipeline; 0 means 1 */
    bool no_flatten;
    VarVector independent; /* arrays through which no trip in flight depends on another */
    unsigned distance;     /* if not 0, trips that far apart may depend through them after all */
} LoopHints;

enum { UNROLL_FULLY = 1 << 30 };

typedef enum {
    /* Starts a local's life, with an optional value. The scope is C's, except that a task or a
     * burst opens none. Passes may drop these: the last one places them all afresh. */
    STMT_DECLARE,
    STMT_ASSIGN, /* of any type; an array takes only an AGGREGATE or another array */
    STMT_CALL,
    STMT_BLOCK,
    STMT_IF,
    STMT_LOOP,
    STMT_SWITCH,
    STMT_CASE,
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_RETURN,
    STMT_GOTO,
    STMT_LABEL,
    STMT_PRAGMA, /* the user's own `#pragma HLS ...` */
    STMT_TASK,
    STMT_BURST,   /* one statement of a burst TRANSFER, with its size */
    STMT_THREADS, /* its body, once for each thread of the block */
} StmtKind;

struct Stmt {
    StmtKind kind;
    Location at;
    Stmt *next;
    StmtList body; /* BLOCK, IF, LOOP, SWITCH, TASK, BURST and THREADS */
    union {
        struct {
            Var *var;
            Expr *value;
        } declare;
        struct {
            /* `x += y` is x = x + y, sharing x; the emitter prints it short again. */
            Expr *target, *value;
        } assign;
        struct {
            Expr *target; /* or NULL; it has the call's type */
            Expr *call;
        } call;
        struct {
            Expr *condition;
            StmtList otherwise;
        } branch;
        struct {
            Expr *condition; /* NULL: for ever */
            StmtList step;   /* runs after the body and after `continue`; no jump leaves it */
            bool test_last;  /* do-while: the first trip skips the condition */
            Stmt *counter;   /* a DECLARE for the `for` header, once declarations are placed */
            const char *name;
            bool is_lanes; /* its trips are different threads, side by side in hardware */
            LoopHints hints;
        } loop;
        Expr *value; /* SWITCH; CASE (NULL: default); RETURN (or NULL) */
        Label *label;
        struct {
            const char *pragma; /* the text after "#pragma " */
            /* What its `variable=` or `port=` names, or NULL. */
            Var *pragma_subject;
        };
        Task *task;
        struct {
            Expr *size; /* an integer */
            bool writes_off_chip;
        } burst;
        struct {
            Expr *width; /* of a burst: replaces blockDim.x as the extent; else NULL */
            bool is_burst;
        } threads;
    };
};

#endif
