/* Ties the kernels to the runtime: a launcher for each, and the tables of cudac2c/module.h. */
#include "passes/cpu/vector.h"
#include "passes/hls/grid/sizes.h"
#include "passes/hls/launch/launch.h"
#include "translator/emit/emitter.h"
#include "translator/emit/layout.h"

#include <inttypes.h>
#include <string.h>

struct Glue {
    Var *launch;
    Map slots;     /* device variable => the variable that the runtime stores its address in */
    Map storage;   /* device variable => its storage, reached through that slot */
    Map launchers; /* Kernel => Function */
    Function *initializer;
};

/* A type that the runtime's header defines. Only the names of its fields matter here. */
static Type *runtime_record(Emitter *em, const char *name) {
    Type *record = type_record(&em->module->types, name, 0, 1);
    names_take(em->names, name, TAKEN_GLOBAL);
    map_put(&em->name_of, record, (void *)name);
    set_add(&em->defined_records, record);
    return record;
}

enum { FIELD_GRID, FIELD_BLOCK, FIELD_SHARED_BYTES, FIELD_ARGUMENTS, FIELD_COOPERATIVE };

static Var *launch_parameter(Emitter *em, const Builder *b) {
    Types *types = &em->module->types;
    Type *extent = runtime_record(em, "Cudac2cExtent"),
         *launch = runtime_record(em, "Cudac2cLaunch");
    Type *address = type_pointer(types, scalar_type(b, SCALAR_VOID));
    extent->fields = em->module->dim3->fields;
    type_add_field(types, launch, "grid", extent, 0);
    type_add_field(types, launch, "block", extent, 0);
    type_add_field(types, launch, "shared_bytes", scalar_type(b, SCALAR_U32), 0);
    type_add_field(types, launch, "arguments", type_pointer(types, address), 0);
    type_add_field(types, launch, "is_cooperative", scalar_type(b, SCALAR_I32), 0);
    return new_var(b, "launch", type_pointer(types, launch), STORAGE_PARAMETER);
}

static Expr *launch_field(const Builder *b, const Glue *glue, int field) {
    Expr *launch = deref_expr(b, var_expr(b, glue->launch));
    return member_expr(b, launch, launch->type->fields.at[field]);
}

static Expr *launch_extent(const Builder *b, const Glue *glue, const Var *parameter, int field) {
    Expr *extent = new_expr(b, EXPR_AGGREGATE, b->module->dim3);
    for (int axis = 0; axis < AXES; axis++)
        PUSH(b->module->arena, extent->items,
             member_expr(b, launch_field(b, glue, field), extent->type->fields.at[axis]));
    return add_temporary(b, parameter->name, extent);
}

/* A new variable with the first `size` bytes at `source`. */
static Expr *copied_from(const Builder *b, const Var *like, Expr *source, uint64_t size) {
    Var *copy = new_var(b, like->name, like->type, STORAGE_LOCAL);
    add_declare(b, copy, size < like->type->size ? zero_expr(b, like->type) : NULL);
    add_memcpy(b, address_expr(b, var_expr(b, copy)), source, u64_expr(b, size));
    return var_expr(b, copy);
}

/* A pointer is read by its type, since the host's may have 32 bits. */
static Expr *unpacked_from(const Builder *b, const Var *parameter, Expr *source) {
    if (parameter->type->kind != TYPE_POINTER)
        return copied_from(b, parameter, source, parameter->type->size);
    Expr *address = cast_expr(b, type_pointer(&b->module->types, parameter->type), source);
    Var *copy = new_var(b, parameter->name, parameter->type, STORAGE_LOCAL);
    add_declare(b, copy, deref_expr(b, address));
    return var_expr(b, copy);
}

/* The bits of `value` as the type of `parameter`. */
static Expr *retyped(const Builder *b, Expr *value, const Var *parameter) {
    Type *type = parameter->type;
    if (value->type == type)
        return value;
    if (type->element && value->type->kind == TYPE_ARRAY)
        value = address_expr(b, value);
    if (type->kind == TYPE_ARRAY) {
        Expr *start = value->type->kind == TYPE_POINTER ? value : address_expr(b, value);
        return deref_expr(b, cast_expr(b, type_pointer(&b->module->types, type), start));
    }
    if (type_is_scalar(type) && type_is_scalar(value->type))
        return cast_expr(b, type, value);
    if (!expr_is_lvalue(value))
        value = add_temporary(b, parameter->name, value);
    return copied_from(b, parameter, address_expr(b, value),
                       value->type->size < type->size ? value->type->size : type->size);
}

static Expr *argument_for(const Builder *b, Glue *glue, const Map *unpacked, Var *parameter) {
    const Module *module = b->module;
    if (parameter == module->launch.grid)
        return launch_extent(b, glue, parameter, FIELD_GRID);
    if (parameter == module->launch.block)
        return launch_extent(b, glue, parameter, FIELD_BLOCK);
    if (parameter == module->launch.shared_bytes)
        return launch_field(b, glue, FIELD_SHARED_BYTES);
    if (parameter == module->launch.cooperative)
        return launch_field(b, glue, FIELD_COOPERATIVE);
    Expr *value = parameter->binding ? parameter->binding : var_expr(b, parameter);
    return retyped(b, substitute(b, substitute(b, value, unpacked), &glue->storage), parameter);
}

static Expr *rounded_up(const Builder *b, Expr *pointer, uint64_t alignment) {
    if (alignment == 1)
        return pointer;
    Type *u64 = scalar_type(b, SCALAR_U64);
    Expr *spare = int_expr(b, u64, (int64_t)alignment - 1);
    Expr *address = binary_expr(b, OP_ADD, cast_expr(b, u64, pointer), spare);
    return cast_expr(b, pointer->type,
                     binary_expr(b, OP_AND, address, unary_expr(b, UNARY_COMPLEMENT, spare)));
}

/* Hardware cannot tell how long its arrays are, but the runtime can. */
static void refuse_long_arrays(const Builder *b, Function *top, const PassOptions *options) {
    enum { ARRAY_TOO_LONG = 5 };
    uint64_t most = most_array_bytes(b->module->arena, top, options);
    bool are_bounded = true; /* so that the launch's check has seen every subscript */
    FOR_EACH(Var, parameter, top->kernel->function->parameters)
        are_bounded &= !parameter->type->element || is_bounded(top->kernel, parameter);
    if (!most || are_bounded)
        return;
    Expr *are_short = VECTOR_CALL(b, (VectorCall){.op = VECTOR_ARE_SHORT},
                                  scalar_type(b, SCALAR_BOOL), u64_expr(b, most), NULL);
    add_return_if(b, unary_expr(b, UNARY_NOT, are_short), i32_expr(b, ARRAY_TOO_LONG));
}

static Function *make_launcher(Emitter *em, Glue *glue, const Kernel *kernel) {
    Module *module = em->module;
    Function *entry = kernel->entry;
    Function *launcher =
        module_add_function(module, FORMAT(em, "launch_%s", entry->name), entry->result, entry->at);
    PUSH(em->arena, launcher->parameters, glue->launch);
    if (!em->dialect) {
        PUSH(em->arena, launcher->parameters, module->launch.first_block);
        PUSH(em->arena, launcher->parameters, module->launch.end_block);
    }
    Builder b = {module, &launcher->body, entry->at};
    if (entry->role == ROLE_TOP)
        refuse_long_arrays(&b, entry, &em->options->passes);
    Map unpacked = {em->arena};
    for (size_t i = 0; i < kernel->source_parameters.count; i++) {
        const Var *parameter = kernel->source_parameters.at[i];
        Expr *source =
            index_expr(&b, launch_field(&b, glue, FIELD_ARGUMENTS), i32_expr(&b, (int32_t)i));
        map_put(&unpacked, parameter, unpacked_from(&b, parameter, source));
    }
    ExprVector arguments = {0};
    for (size_t i = 0; i < entry->parameters.count; i++) {
        Expr *argument = argument_for(&b, glue, &unpacked, entry->parameters.at[i]);
        argument = rounded_up(&b, argument, widened_alignment(entry->parameters.at[i]));
        PUSH(em->arena, arguments, argument);
    }
    if (entry->result->kind == TYPE_VOID) {
        add_call(&b, NULL, call_expr(&b, entry, arguments));
        return launcher;
    }
    Var *status = new_var(&b, "status", entry->result, STORAGE_LOCAL);
    add_declare(&b, status, NULL);
    add_call(&b, var_expr(&b, status), call_expr(&b, entry, arguments));
    add_return(&b, var_expr(&b, status));
    return launcher;
}

static void add_slot(Emitter *em, const Builder *b, Glue *glue, const Var *var) {
    Types *types = &em->module->types;
    Var *slot = new_var(b, name_global(em->names, FORMAT(em, "%s_address", var->name)),
                        type_pointer(types, scalar_type(b, SCALAR_VOID)), STORAGE_DEVICE);
    map_put(&glue->slots, var, slot);
    map_put(&glue->storage, var,
            deref_expr(b, cast_expr(b, type_pointer(types, var->type), var_expr(b, slot))));
}

static bool is_device_variable(const Expr *expr) {
    return expr->kind == EXPR_VAR && expr->var->storage == STORAGE_DEVICE;
}

/* Whether its initial value holds an address that only the runtime knows. */
static bool waits_for_addresses(const Var *var) {
    return var->initial && find_expr(var->initial, is_device_variable);
}

/* NULL if no variable needs it. */
static Function *make_initializer(Module *module, const Glue *glue) {
    StmtList body = {0};
    Builder b = {module, &body};
    FOR_EACH(Var, var, module->globals)
        if (var->storage == STORAGE_DEVICE && waits_for_addresses(var))
            add_assign(&b, map_get(&glue->storage, var),
                       substitute(&b, var->initial, &glue->storage));
    if (!body.first)
        return NULL;
    Function *function =
        module_add_function(module, "initialize", scalar_type(&b, SCALAR_VOID), b.at);
    function->body = body;
    return function;
}

Glue *make_launchers(Emitter *em, FunctionVector *launchers) {
    static const char *const RUNTIME_TYPES[] = {"Scalar", "Layout",   "Parameter",
                                                "Kernel", "Variable", "Module"};
    Module *module = em->module;
    Builder b = {module};
    Glue *glue = NEW(em->arena, Glue);
    *glue = (Glue){launch_parameter(em, &b), {em->arena}, {em->arena}, {em->arena}};
    names_take(em->names, em->options->module_symbol, TAKEN_GLOBAL);
    for (size_t i = 0; i < COUNT_OF(RUNTIME_TYPES); i++)
        names_take(em->names, FORMAT(em, "Cudac2c%s", RUNTIME_TYPES[i]), TAKEN_GLOBAL);
    FOR_EACH(Var, global, module->globals)
        if (global->storage == STORAGE_DEVICE)
            add_slot(em, &b, glue, global);
    FOR_EACH(Kernel, kernel, module->kernels) {
        if (kernel->refusal || em->options->passes.target == TARGET_SIMT)
            continue;
        Function *launcher = make_launcher(em, glue, kernel);
        map_put(&glue->launchers, kernel, launcher);
        PUSH(em->arena, *launchers, launcher);
    }
    glue->initializer = make_initializer(module, glue);
    if (glue->initializer)
        PUSH(em->arena, *launchers, glue->initializer);
    return glue;
}

/* Tables */

/* Defines an array, unless it would be empty, and gives its count and its name. */
static const char *print_table(Emitter *em, Text *out, const char *type, const char *wish,
                               StringVector rows) {
    if (!rows.count)
        return "0," BREAK "NULL";
    const char *name = name_global(em->names, wish);
    text_gap(out);
    text_line(out, "static const %s %s[] = {", type, name);
    for (size_t i = 0; i < rows.count; i++)
        text_line(out, "    {" GROUP "%s" END_GROUP "},", rows.at[i]);
    text_line(out, "};");
    return FORMAT(em, "%zu," BREAK "%s", rows.count, name);
}

static const char *print_parameters(Emitter *em, Text *out, Layouts *layouts,
                                    const Kernel *kernel) {
    StringVector rows = {0};
    FOR_EACH(Var, parameter, kernel->source_parameters)
        PUSH(em->arena, rows,
             FORMAT(em, "%s, %s", quoted_text(em->arena, parameter->name),
                    layout_address(layouts, parameter->type)));
    return print_table(em, out, "Cudac2cParameter",
                       FORMAT(em, "%s_parameters", kernel->function->name), rows);
}

static const char *kernel_row(Emitter *em, Text *out, Glue *glue, Layouts *layouts,
                              const Kernel *kernel) {
    Location at = kernel->function->at;
    const char *pragmas = NULL;
    for (size_t i = 0; i < kernel->result_changing_pragmas.count; i++)
        pragmas =
            FORMAT(em, "%s%s\n", pragmas ? pragmas : "", kernel->result_changing_pragmas.at[i]);
    const Function *launcher = map_get(&glue->launchers, kernel);
    const char *run = launcher ? map_get(&em->name_of, launcher) : "NULL";
    const Kernel *general = kernel->hls ? kernel->hls->general : NULL;
    const BlockBound *bound = general ? &general->bound : &kernel->bound;
    uint32_t residents = kernel->bound.resident_blocks;
    const char *fields[] = {
        quoted_text(em->arena, kernel->symbol),
        quoted_text(em->arena, kernel->display_name),
        quoted_text(em->arena, FORMAT(em, "%s:%u:%u", at.file ? at.file : em->module->source,
                                      at.line, at.column)),
        quoted_text(em->arena, kernel->refusal),
        quoted_text(em->arena, pragmas),
        print_parameters(em, out, layouts, kernel),
        FORMAT(em, "{%u, %u, %u}", bound->extent[0], bound->extent[1], bound->extent[2]),
        FORMAT(em, "%u, %u, %" PRIu64 ", %" PRIu64, bound->threads, bound->shared_bytes,
               (general ? general : kernel)->static_shared_bytes,
               kernel->stack_bytes + (general ? general->stack_bytes : 0)),
        em->dialect ? run : "NULL",
        em->dialect ? "NULL" : run,
        FORMAT(em, "%d, %u, %d, %d", kernel->has_system_atomics,
               kernel->launch_bounds <= CUDA_MAX_THREADS ? kernel->launch_bounds : 0,
               kernel->blocks_communicate, em->module->needs_flush_mode),
        FORMAT(em, "%u", bound->resident_blocks < residents ? bound->resident_blocks : residents),
    };
    return comma_list(em->arena, (StringVector){fields, COUNT_OF(fields)});
}

static const char *initial_address(Emitter *em, const Var *var) {
    if (!var->initial || waits_for_addresses(var))
        return "NULL";
    Var *table = new_var(&(Builder){em->module}, FORMAT(em, "%s_initial", var->name), var->type,
                         STORAGE_TABLE);
    table->initial = var->initial;
    return FORMAT(em, "&%s", variable_name(em, table));
}

static const char *variable_row(Emitter *em, Glue *glue, Layouts *layouts, const Var *var) {
    const char *fields[] = {
        quoted_text(em->arena, var->symbol),
        quoted_text(em->arena, var->name),
        FORMAT(em, "%" PRIu64 ", %" PRIu64, var->type->size,
               var->alignment ? var->alignment : var->type->alignment),
        layout_address(layouts, type_innermost(var->type)),
        initial_address(em, var),
        var->is_external ? "1" : "0",
        FORMAT(em, "&%s", variable_name(em, map_get(&glue->slots, var))),
    };
    return comma_list(em->arena, (StringVector){fields, COUNT_OF(fields)});
}

void print_module(Emitter *em, Glue *glue) {
    static const char *const TARGET_NAMES[] = {
        [TARGET_HLS] = "hls", [TARGET_CPU] = "cpu", [TARGET_SIMT] = "simt"};
    const Module *module = em->module;
    Layouts *layouts = layouts_create(em->arena, name_global(em->names, "layouts"));
    Text tables = {em->arena};
    StringVector kernels = {0}, variables = {0};
    FOR_EACH(Kernel, kernel, module->kernels)
        PUSH(em->arena, kernels, kernel_row(em, &tables, glue, layouts, kernel));
    FOR_EACH(Var, global, module->globals)
        if (global->storage == STORAGE_DEVICE)
            PUSH(em->arena, variables, variable_row(em, glue, layouts, global));
    const char *kernel_table = print_table(em, &tables, "Cudac2cKernel", "kernels", kernels);
    const char *variable_table =
        print_table(em, &tables, "Cudac2cVariable", "variables", variables);

    print_layouts(layouts, &em->code);
    text_section(&em->code, &tables);
    text_gap(&em->code);
    text_line(&em->code, "extern const Cudac2cModule %s;", em->options->module_symbol);
    text_line(&em->code,
              "const Cudac2cModule %s = {" GROUP "\"%s\"," BREAK "%s," BREAK "%s," BREAK "%s," BREAK
              "%s" END_GROUP "};",
              em->options->module_symbol,
              em->options->calls_simulator ? "rtl" : TARGET_NAMES[em->options->passes.target],
              quoted_text(em->arena, module->source), kernel_table, variable_table,
              glue->initializer ? (const char *)map_get(&em->name_of, glue->initializer) : "NULL");
}
