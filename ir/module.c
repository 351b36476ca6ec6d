#include "ir/module.h"

#include "ir/build.h"

static const char *const AXIS_NAMES[AXES] = {"x", "y", "z"};

static void make_axes(const Builder *b, Var *axes[AXES], const char *name) {
    for (int axis = 0; axis < AXES; axis++)
        axes[axis] = new_var(b, arena_printf(b->module->arena, "%s_%s", name, AXIS_NAMES[axis]),
                             scalar_type(b, SCALAR_U32), STORAGE_BUILTIN);
}

Module *module_create(Arena *arena, Diagnostics *diag, const char *source) {
    Module *module = NEW(arena, Module);
    *module = (Module){.arena = arena, .diag = diag, .types = {arena}, .source = source};
    Builder b = {module};
    Type *u32 = scalar_type(&b, SCALAR_U32);
    Type *u64 = scalar_type(&b, SCALAR_U64);

    module->dim3 = type_record(&module->types, "dim3", AXES * u32->size, u32->alignment);
    module->dim3->is_cuda_vector = true;
    for (int axis = 0; axis < AXES; axis++)
        type_add_field(&module->types, module->dim3, AXIS_NAMES[axis], u32, axis * u32->size);

    make_axes(&b, module->thread_index, "threadIdx");
    make_axes(&b, module->block_index, "blockIdx");
    make_axes(&b, module->block_size, "blockDim");
    make_axes(&b, module->grid_size, "gridDim");

    Type *words = type_array(&module->types, u32, CUDA_DEFAULT_SHARED_BYTES / u32->size);
    module->dynamic_shared = new_var(&b, "dynamic_shared", words, STORAGE_SHARED);
    module->dynamic_shared->alignment = 16;

    module->launch.shared_bytes = new_var(&b, "shared_bytes", u32, STORAGE_PARAMETER);
    module->launch.grid = new_var(&b, "gridDim", module->dim3, STORAGE_PARAMETER);
    module->launch.block = new_var(&b, "blockDim", module->dim3, STORAGE_PARAMETER);
    module->launch.first_block = new_var(&b, "first_block", u64, STORAGE_PARAMETER);
    module->launch.end_block = new_var(&b, "end_block", u64, STORAGE_PARAMETER);
    Type *i32 = scalar_type(&b, SCALAR_I32);
    module->launch.cooperative = new_var(&b, "cooperative", i32, STORAGE_PARAMETER);
    module->launch.cooperative->binding = i32_expr(&b, 1);
    module->launch.num_cores = new_var(&b, "num_cores", i32, STORAGE_PARAMETER);
    module->launch.core_id = new_var(&b, "core_id", i32, STORAGE_PARAMETER);
    module->launch.part = new_var(&b, "part", scalar_type(&b, SCALAR_U16), STORAGE_PARAMETER);
    module->launch.parts = new_var(&b, "parts", module->launch.part->type, STORAGE_PARAMETER);
    module->launch.part->binding = int_expr(&b, module->launch.part->type, 0);
    module->launch.parts->binding = int_expr(&b, module->launch.part->type, 1);
    return module;
}

Function *module_add_function(Module *module, const char *name, Type *result, Location at) {
    Function *function = NEW(module->arena, Function);
    *function = (Function){.name = name, .result = result, .at = at};
    PUSH(module->arena, module->functions, function);
    return function;
}

Kernel *module_add_kernel(Module *module, Function *function, const char *symbol) {
    Kernel *kernel = NEW(module->arena, Kernel);
    *kernel = (Kernel){.function = function, .symbol = symbol, .display_name = function->name};
    FOR_EACH(Var, parameter, function->parameters)
        PUSH(module->arena, kernel->source_parameters, parameter);
    function->role = ROLE_KERNEL;
    function->kernel = kernel;
    PUSH(module->arena, module->kernels, kernel);
    return kernel;
}
