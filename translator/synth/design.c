/* Translates the recorded kernel, and decides the top function and its ports.
 *
 * For Vitis's IP flow the kernel's own function is the top. The other two wrap it: a Vitis kernel
 * must return nothing, and Bambu co-simulates only scalars and pointers. */
#include "passes/hls/launch/launch.h"
#include "passes/pipeline.h"
#include "translator/emit/dialect.h"
#include "translator/emit/emit.h"
#include "translator/estimate/fit.h"
#include "translator/synth/project.h"

#include <stdlib.h>
#include <string.h>

const char *project_type_name(const Project *project, const Type *type) {
    if (type->kind == TYPE_RECORD)
        return map_get(&project->translation.names, type);
    if (type->kind == TYPE_BOOL)
        return "bool";
    if (type->kind == TYPE_FLOAT)
        return type->size == sizeof(float) ? "float" : "double";
    if (type->kind == TYPE_VOID)
        return "uint8_t";
    return arena_printf(project->arena, "%sint%u_t", type->is_signed ? "" : "u",
                        8 * (unsigned)type->size);
}

const char *port_declaration(const Project *project, const TopPort *port) {
    return arena_printf(project->arena, "%s %s%s", project_type_name(project, port->type),
                        port->is_memory ? "*" : "", port->name);
}

static bool is_wrapped(const Project *project) {
    return project->settings->tool == TOOL_BAMBU || project->settings->flow == FLOW_XO;
}

static const char *meaning_of(const Module *module, const Kernel *kernel, const Var *parameter) {
    if (parameter == module->launch.grid || parameter == module->launch.block ||
        parameter == module->launch.shared_bytes || parameter == module->launch.cooperative)
        return "launch configuration";
    for (size_t i = 0; i < kernel->source_parameters.count; i++)
        if (strcmp(kernel->source_parameters.at[i]->name, parameter->name) == 0)
            return arena_printf(module->arena, "argument %zu", i + 1);
    return "device variable, texture, or pointer in an argument";
}

static TopPort port_for(Module *module, const Project *project, Var *parameter,
                        const unsigned char *value) {
    TopPort port = {.meaning = meaning_of(module, project->kernel, parameter),
                    .type = parameter->type};
    if (!parameter->type->element) {
        port.value = value;
        return port;
    }
    uint64_t address;
    memcpy(&address, value, sizeof address);
    port.rounding = widened_alignment(parameter) > 1 ? widened_alignment(parameter) : 0;
    port.is_memory = true;
    port.type = type_innermost(parameter->type->element);
    port.object = recorded_object_at(project->recording, address);
    address = port.rounding ? round_up(address, port.rounding) : address;
    port.offset = port.object ? address - port.object->address : 0;
    uint64_t size = port.object                           ? port.object->before.size
                    : parameter->type->kind == TYPE_ARRAY ? parameter->type->size
                                                          : 0;
    uint64_t bytes = size > port.offset ? size - port.offset : 0;
    if (parameter->hardware.cache.lines)
        bytes = round_up(bytes ? bytes : 1,
                         parameter->hardware.cache.depth * parameter->type->element->size);
    if (port_word_bytes(parameter))
        bytes = round_up(bytes ? bytes : 1, port_word_bytes(parameter));
    uint64_t unit = port.type->size ? port.type->size : 1;
    port.depth = bytes > unit ? (bytes + unit - 1) / unit : 1;
    parameter->hardware.port_depth = port.depth;
    port.hardware = parameter->hardware;
    return port;
}

static bool has_port(const Project *project, const char *name) {
    const VarVector *parameters = &project->kernel->entry->parameters;
    for (size_t i = 0; i < parameters->count; i++)
        if (strcmp(map_get(&project->translation.names, parameters->at[i]), name) == 0)
            return true;
    return strcmp(name, project->entry) == 0;
}

static const char *new_port_name(const Project *project, const char *wish) {
    while (has_port(project, wish))
        wish = arena_printf(project->arena, "%s_", wish);
    return wish;
}

/* A size becomes three scalars, or constants if the hardware takes no other. */
static const char *wrap_extent(Project *project, TopPort port, bool is_fixed) {
    const char *members = "";
    for (int axis = 0; axis < AXES; axis++) {
        const Field *field = port.type->fields.at[axis];
        TopPort member = {
            new_port_name(project, arena_printf(project->arena, "%s_%s", port.name, field->name)),
            port.meaning, field->type, .value = port.value + field->offset};
        if (!is_fixed)
            PUSH(project->arena, project->ports, member);
        members = arena_printf(
            project->arena, "%s%s%s", members, axis ? ", " : "",
            is_fixed ? arena_printf(project->arena, "%u", project->recording->block[axis])
                     : member.name);
    }
    return arena_printf(project->arena, "(%s){%s}", project_type_name(project, port.type), members);
}

/* Adds the top's ports for one of the entry's, and gives the argument that they make. */
static const char *add_ports(Project *project, const Module *module, const Var *parameter,
                             TopPort port) {
    bool is_block = parameter == module->launch.block;
    if (parameter == module->launch.grid)
        project->grid_width =
            is_wrapped(project)
                ? new_port_name(project, arena_printf(project->arena, "%s_x", port.name))
                : arena_printf(project->arena, "%s.x", port.name);
    if (is_wrapped(project) && (is_block || parameter == module->launch.grid))
        return wrap_extent(project, port, is_block && project->kernel->bound.is_exact);
    const char *prefix = "";
    if (port.is_memory) {
        const Type *element = parameter->type->element;
        bool is_respelled = element != port.type || element->kind == TYPE_VOID ||
                            element->scalar == SCALAR_CHAR || element->scalar == SCALAR_LONG_LONG ||
                            element->scalar == SCALAR_ULONG_LONG;
        prefix = is_respelled ? "(void *)" : "";
    } else if (port.type->kind == TYPE_RECORD && project->settings->tool == TOOL_BAMBU) {
        port.is_memory = true;
        port.depth = 1;
        prefix = "*";
    }
    PUSH(project->arena, project->ports, port);
    return arena_printf(project->arena, "%s%s", prefix, port.name);
}

static void add_status_port(Project *project, Module *module) {
    TopPort status = {new_port_name(project, "status"),
                      "0, or the kernel's error code",
                      type_scalar(&module->types, SCALAR_I32),
                      true,
                      true,
                      .hardware.port_depth = 1,
                      .depth = 1};
    FOR_ITEMS(const TopPort, port, project->ports)
        if (port->is_memory && port->hardware.port >= status.hardware.port)
            status.hardware.port = port->hardware.port + 1;
    PUSH(project->arena, project->ports, status);
}

static Kernel *recorded_kernel(Module *module, const Recording *recording) {
    FOR_EACH(Kernel, kernel, module->kernels)
        if (strcmp(kernel->symbol, recording->symbol) == 0)
            return kernel;
    diag_error(module->diag, (Location){0}, "'%s' does not define the kernel '%s'",
               recording->source, recording->name);
    return NULL;
}

/* The testbench checks only what ports reach, so that must be all that the reference wrote. */
static Status check_outputs_have_ports(const Project *project, Diagnostics *diag) {
    FOR_ITEMS(const RecordedObject, object, project->recording->objects) {
        size_t port = 0;
        while (port < project->ports.count && project->ports.at[port].object != object)
            port++;
        if (port < project->ports.count ||
            memcmp(object->before.bytes, object->after.bytes, object->after.size) == 0)
            continue;
        diag_error(diag, project->kernel->function->at,
                   "the launch changes an allocation that none of the design's ports points into");
        diag_note(diag, "pass a pointer to within each array that the kernel writes");
        return STATUS_REFUSED;
    }
    return STATUS_OK;
}

/* A port cannot start between two of its words. */
static Status check_ports_are_aligned(const Project *project, Diagnostics *diag) {
    FOR_ITEMS(const TopPort, port, project->ports) {
        unsigned alignment = (unsigned)port->type->alignment;
        if (!port->object || alignment <= 1 ||
            (port->object->address + port->offset) % alignment == 0)
            continue;
        diag_error(diag, project->kernel->function->at,
                   "in this launch, '%s' is not aligned to the %u bytes of its port", port->name,
                   alignment);
        diag_note(diag, "pass an aligned pointer and an offset");
        return STATUS_REFUSED;
    }
    return STATUS_OK;
}

/* `ports` has one for each of the entry's parameters. */
static const Scenario *recorded_scenario(const Project *project, const TopPort *ports) {
    const VarVector *parameters = &project->kernel->entry->parameters;
    Scenario *scenario = NEW(project->arena, Scenario);
    scenario->for_bambu = project->settings->tool == TOOL_BAMBU;
    memcpy(scenario->grid, project->recording->grid, sizeof scenario->grid);
    for (size_t i = 0; i < parameters->count; i++) {
        const RecordedObject *object = ports[i].object;
        if (object && ports[i].offset <= object->before.size)
            PUSH(project->arena, scenario->memories,
                 ((MemoryArgument){parameters->at[i], object->before.bytes + ports[i].offset,
                                   object->before.size - ports[i].offset}));
        ScalarArgument argument = {parameters->at[i]->name};
        if (!type_is_integer(parameters->at[i]->type))
            continue;
        memcpy(&argument.value, ports[i].value, ports[i].type->size);
        PUSH(project->arena, scenario->arguments, argument);
    }
    return scenario;
}

/* What the built-in synthesizer says of the C does not concern another tool's project. */
static const Estimate *estimate_quietly(const Project *project, Build *build, Module *module,
                                        const TranslateOptions *options, const Scenario *scenario) {
    if (scenario->for_bambu)
        return estimate_for_bambu(module, project->kernel, scenario);
    Diagnostics before = *module->diag;
    size_t index = 0;
    while (module->kernels.at[index] != project->kernel)
        index++;
    module->diag->stream = NULL;
    const Estimate *estimate = emit_and_estimate(build, module, options, scenario).of_kernel[index];
    *module->diag = before;
    return estimate;
}

static Status emit_design(Project *project, Build *build, Module *module,
                          const TranslateOptions *options) {
    Function *entry = project->kernel->entry;
    VarVector parameters = entry->parameters;
    TopPort *ports = NEW_ARRAY(project->arena, TopPort, parameters.count);
    for (size_t i = 0; i < parameters.count; i++) {
        const unsigned char *value =
            recorded_argument(module, project->kernel, project->recording, parameters.at[i]);
        if (!value)
            return STATUS_REFUSED;
        ports[i] = port_for(module, project, parameters.at[i], value);
    }
    project->estimate =
        estimate_quietly(project, build, module, options, recorded_scenario(project, ports));
    if (is_wrapped(project))
        entry->role = ROLE_ENTRY; /* interfaces are the wrapper's */
    project->translation = emit_c(module, options);
    project->top = project->entry = map_get(&project->translation.names, entry);
    if (is_wrapped(project))
        project->top = arena_printf(project->arena, "%s_top", project->entry);
    for (size_t i = 0; i < parameters.count; i++) {
        ports[i].name = map_get(&project->translation.names, parameters.at[i]);
        const char *argument = add_ports(project, module, parameters.at[i], ports[i]);
        PUSH(project->arena, project->entry_arguments, argument);
        PUSH(project->arena, project->check_arguments,
             ports[i].is_memory ? ports[i].name : argument);
    }
    if (project->settings->tool == TOOL_BAMBU)
        choose_caches(project);
    project->returns_status = project->settings->flow != FLOW_XO;
    if (!project->returns_status)
        add_status_port(project, module);
    TRY_STEP(check_ports_are_aligned(project, module->diag));
    return check_outputs_have_ports(project, module->diag);
}

/* Vitis widens no port unless it is told an alignment, which then holds for all of them. */
static void align_every_port(const Project *project, Module *module) {
    HlsKernel *hls = project->kernel->hls;
    FOR_EACH(Var, port, project->kernel->entry->parameters)
        if (port_word_bytes(port) > hls->port_alignment)
            hls->port_alignment = port_word_bytes(port);
    if (broken_fact(module, project->kernel, project->recording))
        hls->port_alignment = 0;
}

/* Takes the general design if the recorded launch could not run on the usual one. */
static Module *choose_design(Project *project, Module *module, TranslateOptions *options) {
    PassOptions *passes = &options->passes;
    Module *spare = spare_module(module);
    unsigned errors = module->diag->errors;
    run_fitted_passes(module, options);
    project->kernel = recorded_kernel(module, project->recording);
    if (module->diag->errors != errors)
        return module;
    const char *broken = broken_fact(module, project->kernel, project->recording);
    if (!broken) {
        align_every_port(project, module);
        add_general_designs(module, spare, passes, true);
        return module;
    }
    fprintf(stderr,
            "cudac2c: note: the project has the slower general design of '%s', since the usual one "
            "assumes that %s\n",
            project->recording->name, broken);
    passes->general = true;
    project->kernel = recorded_kernel(spare, project->recording);
    run_passes(spare, passes);
    return spare;
}

Status design_project(Project *project, Build *build, Module *module, TranslateOptions options) {
    Diagnostics *diag = module->diag;
    const Recording *recording = project->recording;
    PassOptions *passes = &options.passes;
    passes->target = TARGET_HLS;
    passes->whole_program = true;
    if (!passes->block[0]) {
        memcpy(passes->block, recording->block, sizeof passes->block);
        passes->exact_block = true;
    }
    if (!passes->has_shared_bytes)
        passes->shared_bytes = recording->shared_bytes;
    passes->has_shared_bytes = true;

    unsigned errors = diag->errors;
    project->kernel = recorded_kernel(module, recording);
    if (!project->kernel || project->kernel->refusal)
        return STATUS_REFUSED;
    module = choose_design(project, module, &options);
    if (diag->errors == errors && project->kernel->keeps_pointers) {
        diag_error(diag, project->kernel->function->at,
                   "'%s' cannot be synthesized: it needs pointers that hardware does not have",
                   recording->name);
        diag_note(diag, "pass each array as an argument, and keep indices in memory, not pointers");
    }
    if (diag->errors == errors)
        TRY_STEP(emit_design(project, build, module, &options));
    return diag->errors == errors ? STATUS_OK : STATUS_REFUSED;
}
