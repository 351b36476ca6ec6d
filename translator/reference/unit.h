/* One source file's LLVM module on its way from the GPU to the host, and the steps it takes. */
#ifndef TRANSLATOR_REFERENCE_UNIT_H
#define TRANSLATOR_REFERENCE_UNIT_H

#include "ir/basics.h"
#include "runtime/reference/program.h"
#include "translator/reference/reference.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

/* NVPTX's address spaces. The host treats them all as one. */
enum { SPACE_GENERIC = 0, SPACE_SHARED = 3 };

/* How the name of each global that we add begins. */
#define OWN_DATA "reference.data"

typedef VECTOR(LLVMValueRef) Values;

typedef struct {
    LLVMValueRef function;
    const char *symbol, *name;
    Location at;
    const char *refusal;
    unsigned max_threads;
    Values reached; /* the functions and globals that it can use */
} DeviceKernel;

/* A variable whose storage is the runtime's. */
typedef struct {
    LLVMValueRef original; /* has no uses once variables are relocated */
    const char *symbol;
    size_t size, alignment;
    bool is_shared, is_defined, is_external;
    bool is_constant;     /* its storage is its own, until `verify` gives it the target's */
    LLVMValueRef slot;    /* holds its address */
    LLVMValueRef initial; /* NULL for zeros */
} PlacedVariable;

typedef struct {
    Arena *arena;
    Diagnostics *diag;
    const ReferenceOptions *options;
    const char *include_folder;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTargetDataRef layout;
    LLVMTypeRef pointer, bits, word; /* ptr, i64 and i32 */
    VECTOR(DeviceKernel) kernels;
    VECTOR(PlacedVariable) variables;
    Values constants;           /* the other globals that kernels can read */
    StringVector refused_calls; /* pairs: a function's symbol, then "FEATURE|REMEDY" */
    LLVMValueRef initialize;    /* completes the variables whose initial values hold addresses */
    LLVMValueRef prepare;       /* likewise the constants, at each launch */
    Values numbered_functions;  /* pairs: one whose address is taken, then its number */
    Values numbered_tables;     /* pairs: an address in a virtual table, then its number */
} Unit;

/* The steps, in order. Each file says what its step does. */
bool load_device_code(Unit *unit);
void adopt_gpu_library(Unit *unit);
void adopt_gpu_arithmetic(Unit *unit);
void map_inline_ptx(Unit *unit);
void number_code_addresses(Unit *unit);
void insert_lock_steps(Unit *unit);
void keep_block_fences(Unit *unit);
void open_choices(Unit *unit);
void mark_source_accesses(Unit *unit);
void refuse_unsupported_calls(Unit *unit);
void insert_access_hooks(Unit *unit);
void lower_primitives(Unit *unit);
void relocate_variables(Unit *unit);
void define_module_table(Unit *unit);

/* What mark_source_accesses found. */
bool is_source_store(Unit *unit, LLVMValueRef store);
/* After inlining: marks a kernel's stores that a thread makes at most once. */
void mark_stores_outside_loops(Unit *unit, LLVMValueRef kernel);
bool is_outside_loops(Unit *unit, LLVMValueRef instruction);
/* The element address in a record's member array that `pointer` is computed from, or NULL. */
LLVMValueRef member_element_of(Unit *unit, LLVMValueRef pointer);

/* Whether lower_primitives or the C library supplies this body-less function. */
bool is_supplied(Unit *unit, LLVMValueRef function);
/* Whether it is one of the C library's math functions, or LLVM's form of one. */
bool is_math_function(Unit *unit, LLVMValueRef function);
/* Whether it is threadIdx, blockIdx, blockDim or gridDim. */
bool is_index_variable(LLVMValueRef value);

/* NULL unless relocate_variables has given `global` a slot. */
const PlacedVariable *find_placed_variable(const Unit *unit, LLVMValueRef global);
/* Whether it is one that runtime/reference defines. */
bool is_runtime_variable(LLVMValueRef value);

typedef struct {
    AtomicOperation operation;
    NumberKind number_kind;
} AtomicCall;

/* Whether `instruction` calls one of CUDA's atomic functions. */
bool find_atomic_call(Unit *unit, LLVMValueRef instruction, AtomicCall *call);

/* Reading the module. */

const char *value_name(LLVMValueRef value);
bool contains(const Values *values, LLVMValueRef value);
/* A variable's or a function's own name, without its scopes and types. */
const char *plain_name(Unit *unit, const char *symbol);
/* A copy, so that the caller may add and erase instructions as it goes. */
Values instructions_of(Unit *unit, LLVMValueRef function);
void for_each_instruction(Unit *unit, void (*visit)(Unit *unit, LLVMValueRef instruction));
/* The function that `instruction` calls directly, or NULL. */
LLVMValueRef called_value(LLVMValueRef instruction);
/* The name of the double version of the C function or LLVM intrinsic that is called; else "". */
const char *math_stem(Unit *unit, LLVMValueRef instruction);
bool is_device_kernel(const Unit *unit, LLVMValueRef function);
bool is_inline_ptx(LLVMValueRef instruction);
/* Whether `instruction` calls a body-less function of this plain name. */
bool calls_primitive(Unit *unit, LLVMValueRef instruction, const char *name);
/* `pointer` less its offsets and casts. Clears `*is_constant_offset` unless they all are. */
LLVMValueRef origin_of(LLVMValueRef pointer, bool *is_constant_offset);
bool is_llvm_union(LLVMTypeRef record);
/* The kind of LLVM's metadata that has this name. */
unsigned metadata_kind(const Unit *unit, const char *name);
/* A parameter's type if it is a structure passed by value, or NULL. */
LLVMTypeRef byval_type(LLVMValueRef function, unsigned index);
unsigned attribute_kind(const char *name);

bool is_library_file(const Unit *unit, const char *file);
Location function_location(Unit *unit, LLVMValueRef function);
/* The place in the user's own code, even if `instruction` was inlined from a library. */
Location user_location(Unit *unit, LLVMValueRef instruction);

/* Adding to it. The builder's position is the caller's business. */

LLVMValueRef constant_bits(Unit *unit, uint64_t value);
LLVMValueRef constant_text(Unit *unit, const char *text);
LLVMValueRef add_private_global(Unit *unit, LLVMValueRef initial, bool is_constant);
/* Leaves the builder in the new function's empty body. */
LLVMValueRef add_private_function(Unit *unit, LLVMTypeRef result, LLVMTypeRef *parameter);
/* Convert between a scalar of up to 64 bits and the runtime's Bits. */
LLVMValueRef to_bits(Unit *unit, LLVMValueRef value);
LLVMValueRef from_bits(Unit *unit, LLVMValueRef bits, LLVMTypeRef type);
LLVMValueRef call_runtime(Unit *unit, const char *name, LLVMTypeRef result, LLVMValueRef *arguments,
                          unsigned count);
/* Gives its users `value`, or zero if that is NULL, and erases it. */
void replace_instruction(LLVMValueRef instruction, LLVMValueRef value);

/* A constant array of one of the runtime's structures. Fields that are not set are zeros. */
typedef struct {
    size_t offset;
    LLVMValueRef value;
} TableField;

typedef struct {
    Unit *unit;
    size_t row_size, rows;
    VECTOR(TableField) fields;
} Table;

void table_set(Table *table, size_t offset, LLVMValueRef value);
LLVMValueRef table_finish(Table *table, bool is_constant);

/* These set a field of the last row. A NULL pointer value is left as zeros. */
#define SET_POINTER(table, Type, field, value) table_set(table, offsetof(Type, field), value)
#define SET_NUMBER(table, Type, field, number)                                                     \
    table_set(table, offsetof(Type, field),                                                        \
              LLVMConstInt(                                                                        \
                  LLVMIntTypeInContext((table)->unit->context, 8 * sizeof(((Type *)NULL)->field)), \
                  number, false))

/* A Site for `instruction`. `traits` gives all but its place. */
LLVMValueRef add_site(Unit *unit, LLVMValueRef instruction, Site traits);

#endif
