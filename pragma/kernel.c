#include "pragma/kernel.h"

#include "pragma/transfer.h"

#include <string.h>

enum { MAX_CORES = 1024, MAX_PORT_ID = 1023 };

void note_result_changing(const KernelPragmas *pragmas, const Directive *directive) {
    Arena *arena = pragmas->names->module->arena;
    const char *text =
        arena_printf(arena, "%s:%u: %s", directive->at.file, directive->at.line, directive->text);
    PUSH(arena, pragmas->names->kernel->result_changing_pragmas, text);
}

static bool is_first_of_kind(const Names *names, const Directive *directive, bool *seen) {
    if (*seen) {
        diag_error(names->module->diag, directive->at, "kernel `%s` already has a %s pragma",
                   names->kernel_name, directive_name(directive->kind));
        diag_note(names->module->diag, "keep one of them");
        return false;
    }
    *seen = true;
    return true;
}

static void apply_grid(const Names *names, const Directive *directive) {
    const Setting *dims = &directive->settings[KEY_X_DIM];
    uint32_t *grid = names->kernel->grid_pragma;
    if (!dims[1].is_given && !dims[2].is_given)
        require_setting(names, directive, KEY_X_DIM, "N");
    for (int axis = 0; axis < AXES; axis++)
        grid[axis] = (uint32_t)constant_setting(names, &dims[axis], 1, INT32_MAX, 0);
    if (!grid[0] && (grid[1] || grid[2]))
        grid[0] = 1;
}

static void apply_coreinfo(const Names *names, const Directive *directive) {
    Kernel *kernel = names->kernel;
    kernel->coreinfo_at = directive->at;
    kernel->num_cores =
        (unsigned)constant_setting(names, &directive->settings[KEY_NUM_CORES], 1, MAX_CORES, 1);
    kernel->pipeline = flag_setting(names, &directive->settings[KEY_PIPELINE], false);
}

/* Its name is NULL after an error. */
static PortMerge read_merge(const Names *names, const Directive *directive) {
    const Setting *settings = directive->settings;
    require_setting(names, directive, KEY_REMOVE_PORT_NAME, "NAME");
    PortMerge merge = {.at = settings[KEY_REMOVE_PORT_NAME].at};
    merge.name = name_setting(names, &settings[KEY_REMOVE_PORT_NAME], NULL);
    merge.port_id = (int)constant_setting(names, &settings[KEY_PORT_ID], 0, MAX_PORT_ID, -1);
    merge.port_core = (int)constant_setting(names, &settings[KEY_PORT_CORE], 0, MAX_CORES, -1);
    merge.has_offset = settings[KEY_OFFSET].is_given;
    merge.offset = constant_setting(names, &settings[KEY_OFFSET], 0, INT32_MAX, 0);
    merge.data_pack = flag_setting(names, &settings[KEY_DATA_PACK], false);
    return merge;
}

static void add_merge(const Names *names, PortMerge merge) {
    Kernel *kernel = names->kernel;
    for (size_t i = 0; i < kernel->merges.count; i++) {
        if (strcmp(kernel->merges.at[i].name, merge.name) == 0) {
            diag_error(names->module->diag, merge.at, "`%s` already has a PORTMERGE, on line %u",
                       merge.name, kernel->merges.at[i].at.line);
            diag_note(names->module->diag, "keep one of them");
            return;
        }
    }
    PUSH(names->module->arena, kernel->merges, merge);
}

static void apply_merge(const Names *names, const Directive *directive) {
    PortMerge merge = read_merge(names, directive);
    if (require_setting(names, directive, KEY_PORT_ID, "0") && merge.name && merge.port_id >= 0)
        add_merge(names, merge);
}

void apply_kernel_directive(KernelPragmas *pragmas, const Directive *directive) {
    const Names *names = pragmas->names;
    if (directive->kind == DIRECTIVE_GRID && is_first_of_kind(names, directive, &pragmas->has_grid))
        apply_grid(names, directive);
    if (directive->kind == DIRECTIVE_COREINFO &&
        is_first_of_kind(names, directive, &pragmas->has_coreinfo))
        apply_coreinfo(names, directive);
    if (directive->kind == DIRECTIVE_PORTMERGE)
        apply_merge(names, directive);
}

void apply_export(KernelPragmas *pragmas, const Directive *directive) {
    const Names *names = pragmas->names;
    PortMerge merge = read_merge(names, directive);
    if (!merge.name)
        return;
    const Expr *array = names->find(names->context, merge.name);
    if (!array || array->kind != EXPR_VAR || array->var->storage != STORAGE_SHARED ||
        array->type->kind != TYPE_ARRAY || array->var == names->module->dynamic_shared) {
        diag_error(names->module->diag, merge.at, "`%s` is not a __shared__ array of a fixed size",
                   merge.name);
        diag_note(names->module->diag,
                  "in the body, PORTMERGE goes just before such an array; for a pointer parameter, "
                  "put it before the kernel");
        return;
    }
    merge.var = array->var;
    merge.port_id = -1;
    add_merge(names, merge);
}

static Var *find_pointer(const Kernel *kernel, const char *name) {
    for (size_t i = 0; i < kernel->streams.count; i++)
        if (strcmp(kernel->streams.at[i].pointer->name, name) == 0)
            return kernel->streams.at[i].pointer;
    for (size_t i = 0; i < kernel->source_parameters.count; i++) {
        Var *parameter = kernel->source_parameters.at[i];
        if (strcmp(parameter->name, name) == 0 && parameter->type->kind == TYPE_POINTER)
            return parameter;
    }
    return NULL;
}

static void resolve_merge(const Names *names, PortMerge *merge) {
    const Kernel *kernel = names->kernel;
    Diagnostics *diag = names->module->diag;
    merge->var = find_pointer(kernel, merge->name);
    if (!merge->var) {
        diag_error(diag, merge->at, "`%s` is not a pointer parameter of `%s`", merge->name,
                   names->kernel_name);
        diag_note(diag, "name a pointer parameter, or a stream's pointer");
        return;
    }
    for (const PortMerge *other = kernel->merges.at; other < merge; other++) {
        if (other->var && other->port_id == merge->port_id &&
            other->var->type != merge->var->type) {
            diag_error(diag, merge->at, "`%s` and `%s` share port %d, but point to different types",
                       other->name, merge->name, merge->port_id);
            diag_note(diag, "give `%s` a port_id of its own", merge->name);
            return;
        }
    }
}

void finish_kernel_pragmas(KernelPragmas *pragmas) {
    Kernel *kernel = pragmas->names->kernel;
    check_bursts(pragmas);
    finish_streams(pragmas->names);
    for (size_t i = 0; i < kernel->merges.count; i++)
        if (!kernel->merges.at[i].var)
            resolve_merge(pragmas->names, &kernel->merges.at[i]);
}
