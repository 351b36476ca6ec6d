/* clang's semantic tree, as plain C data. libclang hides what clang decided: conversions, value
 * categories, chosen constructors, implicit members, layouts, lifetimes and constants. The C++ in
 * adapter/ copies those decisions out of clang's own nodes, and makes none of its own.
 *
 * Everything is made on demand, in the arena. Entities and types are interned. */
#ifndef TRANSLATOR_IMPORT_TREE_H
#define TRANSLATOR_IMPORT_TREE_H

#include <clang-c/Index.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "ir/diag.h"
#include "ir/type.h"

/* Keeps every later walk well inside its stack. */
enum { MAX_NESTING = 1000 };

typedef struct Tree Tree; /* of one translation unit */
typedef struct Entity Entity;
typedef struct Node Node;
typedef VECTOR(Entity *) EntityVector;
typedef VECTOR(Node *) NodeVector;

typedef enum {
    SOURCE_SCALAR, /* void, a number, or an enum as its underlying type */
    SOURCE_POINTER,
    SOURCE_REFERENCE,
    SOURCE_ARRAY,
    SOURCE_CLASS,
    SOURCE_FUNCTION,
    SOURCE_VARIABLE_ARRAY,
    SOURCE_MEMBER_POINTER,
    SOURCE_OTHER,
} SourceTypeKind;

/* A canonical type. An array has its elements' qualifiers. */
typedef struct SourceType {
    SourceTypeKind kind;
    Scalar scalar;
    bool is_const, is_volatile, is_restrict;
    const struct SourceType *element; /* POINTER, REFERENCE and ARRAY */
    uint64_t length;                  /* ARRAY; 0 if unknown */
    Entity *entity;                   /* CLASS */
    Tree *tree;
    const void *clang;
} SourceType;

typedef enum {
    ENTITY_FUNCTION,
    ENTITY_CONSTRUCTOR,
    ENTITY_DESTRUCTOR,
    ENTITY_CONVERSION,
    ENTITY_VARIABLE,
    ENTITY_PARAMETER,
    ENTITY_BINDING, /* a structured binding: its initializer is the lvalue that it names */
    ENTITY_CLASS,
    ENTITY_OTHER,
} EntityKind;

/* What all the declarations of one thing declare, as its definition has it if there is one. */
struct Entity {
    EntityKind kind;
    const char *name;            /* "" if it has none */
    const SourceType *type;      /* of a function, its result */
    Entity *owner;               /* the class or function around it, or NULL */
    bool is_defined, is_pattern; /* a pattern is a template, or a part of one */
    bool is_library;             /* in our headers or the system's */
    bool is_in_user_header, is_in_std, is_at_file_scope;
    bool has_linkage, has_external_linkage;
    bool is_kernel, is_device, is_shared, is_constant; /* CUDA's keywords, as written */
    StringVector annotations;

    /* Functions. */
    bool takes_object, is_variadic, is_virtual, is_constexpr;
    bool runs_by_itself;   /* it has the attribute `constructor` or `destructor` */
    bool is_heap_function; /* an operator new or delete that a program may replace */
    bool is_placement_new; /* the one that only returns its pointer */

    /* Variables. */
    bool is_static, is_extern;
    bool is_result;           /* it is built in the place of its function's result */
    uint64_t alignment;       /* that an attribute or a typedef asks for, else 0 */
    uint64_t declared_length; /* of a parameter that is written as an array, else 0 */

    /* Classes. */
    bool is_closure, has_tag;

    Tree *tree;
    const void *clang; /* NULL for an object with no declaration, which has only a `value` */
    Node *value;
    bool is_evaluated;
};

/* A base class or a field. */
typedef struct {
    const char *name;
    const SourceType *type;
    uint64_t bit; /* its offset */
    unsigned bit_width;
    bool is_base, is_bit_field;
    Entity *captured; /* in a closure; NULL there for `this` */
} Subobject;

typedef struct {
    uint64_t size, alignment;
    uint64_t data_size; /* without the tail padding that a derived class may use; 0 if empty */
    bool is_union, is_dynamic, has_virtual_base, has_mutable;
    bool is_trivial_for_calls; /* an argument or a result may be copied as bytes */
    Entity *destructor;        /* NULL if there is nothing to run */
    VECTOR(Subobject) parts;   /* in the order of construction */
} ClassLayout;

/* Each comment lists the node's operands. Those in brackets may be NULL. */
typedef enum {
    NODE_INTEGER,  /* `number`; `name` of an enumerator; `text` of a literal, `length` into its line
                    */
    NODE_FLOAT,    /* `number` has the bits */
    NODE_STRING,   /* `length` code units at `text`, without the final zero */
    NODE_ZERO,     /* of any type */
    NODE_NO_VALUE, /* an initializer that leaves the object as it is */
    NODE_VARIABLE, /* `entity` */
    NODE_FUNCTION, /* as a value */
    NODE_THIS,
    NODE_LOAD,        /* glvalue: its value, which for a class is a trivial copy */
    NODE_CONVERT,     /* scalar */
    NODE_DISCARD,     /* any */
    NODE_DECAY,       /* array: the address of its first element */
    NODE_RETYPE,      /* glvalue: the same place */
    NODE_BIT_CAST,    /* glvalue */
    NODE_PART,        /* object: its part `number`, which gives a pointer if it is a reference */
    NODE_TO_BASE,     /* pointer: to its part `number` */
    NODE_TO_DERIVED,  /* pointer: to the object whose part `number` it points to */
    NODE_OFFSET,      /* glvalue: the address `number` bytes into it */
    NODE_SUBSCRIPT,   /* left, right */
    NODE_ADDRESS,     /* glvalue */
    NODE_DEREFERENCE, /* pointer */
    NODE_UNARY,       /* scalar; `unary` is +, -, ~ or ! */
    NODE_INCREMENT,   /* target; `unary` */
    NODE_BINARY,      /* left, right; `binary` */
    NODE_ASSIGN,      /* target, value; `binary`, in the type `computation` unless it is plain */
    NODE_THREE_WAY,   /* left, right, and the numbers for less, equal, greater and unordered */
    NODE_COMMA,       /* discarded, result */
    NODE_CONDITIONAL, /* condition, then, otherwise */
    NODE_LET,         /* OPAQUE, its value, result */
    NODE_OPAQUE,      /* the value that a LET gave to the node with the same `clang` */
    NODE_CALL,        /* arguments of `entity`, after its object or a pointer to that */
    NODE_CONSTRUCT,   /* arguments of `entity`; an array has them for each element */
    /* [elements] before a `filler`; or [parts] of a class; or the part `number` of a union. A
       lambda lists its captures, and has its operator() as `entity`. */
    NODE_LIST,
    NODE_EACH_ELEMENT,   /* the initializer of each element of an array */
    NODE_ELEMENT_INDEX,  /* in that */
    NODE_DEFAULT_MEMBER, /* an initializer in which `this` is the object that is being built */
    NODE_TEMPORARY,      /* its initializer */
    NODE_STATEMENTS,     /* BLOCK, whose last statement gives the value */
    NODE_NEW,            /* [count], [initializer], placement arguments; `entity` allocates */
    NODE_DELETE,         /* pointer; `entity` frees, and takes `number` arguments */
    NODE_UNSUPPORTED,    /* any; `text` names it */

    NODE_BLOCK,      /* statements */
    NODE_GROUP,      /* statements, with no scope of their own */
    NODE_DECLARE,    /* [initializer] of `entity` */
    NODE_INITIALIZE, /* part of `*this`, initializer */
    NODE_IF,         /* [start], [variable], condition, [then], [otherwise] */
    NODE_SWITCH,     /* [start], [variable], condition, body */
    NODE_CASE,       /* [first], [last], statement */
    /* [start], [variable], [condition], [step], body. `number` is from `#pragma unroll`. */
    NODE_LOOP,
    NODE_DO,
    NODE_RANGE_LOOP, /* as LOOP, then the DECLAREs of range, begin, end and the user's variable */
    NODE_LABEL,      /* statement; `entity` */
    NODE_GOTO,       /* `entity` */
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_RETURN,   /* [value]; `entity` if that is a variable that is the result already */
    NODE_ASSEMBLY, /* `number` outputs, then inputs; `text`; `constraints` */
} NodeKind;

#define NODE_UNROLLS_FULLY UINT64_MAX

struct Node {
    NodeKind kind;
    Location at;
    const SourceType *type; /* NULL for a statement */
    bool is_glvalue;
    bool is_constant; /* clang computed it */
    NodeVector operands;
    Entity *entity;
    uint64_t number;
    const char *name, *text;
    size_t length;
    enum CXUnaryOperatorKind unary;
    enum CXBinaryOperatorKind binary;
    const SourceType *computation;
    Node *filler;
    StringVector constraints;
    bool may_be_null;      /* TO_BASE, TO_DERIVED; NEW */
    bool is_right_to_left; /* CALL: of an assignment operator */
    bool is_dispatched;    /* CALL: the object's class chooses the overrider of `entity` */
    bool may_be_constant;  /* CALL: worth giving to node_constant */
    bool zeroes_first;     /* CONSTRUCT */
    bool is_inherited;     /* CONSTRUCT: its arguments are the current function's parameters */
    bool is_extended;      /* TEMPORARY: it lasts as long as the variable that is being declared */
    bool is_array;         /* DELETE */
    bool wants_size;       /* NEW, DELETE: an array's operator delete takes the size */
    const void *clang;
};

typedef struct {
    NodeVector initializers; /* of a constructor */
    Node *block;
    Node *too_deep; /* a place that is nested more than MAX_NESTING deep, or NULL */
} FunctionBody;

/* The adapter reads libclang's nodes with libclang-cpp's code, so the two must be one release. */
bool tree_releases_match(void);
Tree *tree_create(Arena *arena, CXTranslationUnit unit);

/* To and from libclang. A node's cursor serves only to find its extent. */
Entity *tree_entity(Tree *tree, CXCursor declaration);
Node *tree_node(Tree *tree, CXCursor expression);
const SourceType *tree_type(Tree *tree, CXType type);
CXCursor entity_cursor(const Entity *entity);
CXCursor node_cursor(const Tree *tree, const Node *node);

const char *source_type_spelling(const SourceType *type); /* without its own qualifiers */
Location entity_location(const Entity *entity);
const char *entity_symbol(const Entity *entity); /* of a class, its virtual table's */
/* "<float, 256>", or "" if it is no specialization. */
const char *entity_template_arguments(const Entity *entity);

EntityVector function_parameters(const Entity *function);
const char *parameter_spelling(const Entity *parameter); /* its type, as written */
FunctionBody function_body_of(const Entity *function);
/* The first argument of the annotation `name`; NULL if there is none, or it is not constant. */
Node *annotation_argument(const Entity *entity, const char *name);

EntityVector variable_instances(const Entity *entity); /* none unless it is a variable template */
Node *variable_initializer(const Entity *variable);    /* or NULL */
/* The first value of a static or const variable, which for a reference is a pointer. NULL if
 * finding it needs code to run. */
Node *variable_constant(Entity *variable);
/* NULL unless the expression has a value that is certain, and no side effects. */
Node *node_constant(Tree *tree, const Node *expression);

const ClassLayout *class_layout(const Entity *entity); /* NULL if it is incomplete */
EntityVector virtual_methods(const Entity *entity);    /* those that the class itself declares */
Entity *final_overrider(const Entity *method, const Entity *derived); /* NULL if it is pure */
Entity *call_operator(const Entity *closure);

#ifdef __cplusplus
}
#endif

#endif
