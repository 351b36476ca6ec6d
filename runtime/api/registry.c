/* The calls that clang's host code makes as a program starts. */
#include "runtime/api/registry.h"

#include "runtime/api/accelerator.h"
#include "runtime/api/call.h"
#include "runtime/api/region.h"
#include "runtime/api/texture.h"
#include "runtime/cpu/thread.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

struct Binary {
    const Cudac2cUnit *unit;
    bool is_registered;
    Binary *next;
};

typedef struct {
    int32_t magic, version;
    const char *text; /* the unit's id and a newline, then whatever the driver adds */
    const void *unused;
} FatBinary;

static Binary *binaries;
static HostKernel *kernels;
static DeviceVariable *variables;

static Binary *add_binary(const Cudac2cUnit *unit) {
    Binary *binary = cudac2c_new(sizeof(*binary));
    *binary = (Binary){.unit = unit, .next = binaries};
    binaries = binary;
    return binary;
}

void cudac2c_register_unit(const Cudac2cUnit *unit) {
    cudac2c_stay_loaded(unit);
    cudac2c_lock();
    unit = &cudac2c_accelerator ? cudac2c_accelerator.adopt(unit) : unit;
    add_binary(unit);
    cudac2c_add_devices(unit);
    cudac2c_unlock();
}

static bool is_awaiting(const Binary *binary, const char *text) {
    size_t length = strcspn(text, "\n");
    return binary->unit && !binary->is_registered && strlen(binary->unit->id) == length &&
           memcmp(binary->unit->id, text, length) == 0;
}

/* The lock is held from here to __cudaRegisterFatBinaryEnd. */
Binary *__cudaRegisterFatBinary(const FatBinary *fat) {
    cudac2c_lock();
    Binary *binary = binaries;
    while (binary && !is_awaiting(binary, fat->text))
        binary = binary->next;
    if (!binary)
        binary = add_binary(NULL);
    binary->is_registered = true;
    return binary;
}

void __cudaRegisterFatBinaryEnd(Binary *binary);

/* How a file that was compiled for separate device linking registers. */
void __cudaRegisterLinkedBinary(void (*register_symbols)(Binary *), const FatBinary *fat) {
    Binary *binary = __cudaRegisterFatBinary(fat);
    register_symbols(binary);
    __cudaRegisterFatBinaryEnd(binary);
}

/* In such a file, clang adds a suffix to each name with internal linkage. */
static const char *without_suffix(const char *symbol) {
    const char *suffix = strstr(symbol, "__static__");
    if (!suffix)
        suffix = strstr(symbol, "__intern__");
    if (!suffix)
        return symbol;
    size_t length = (size_t)(suffix - symbol);
    return memcpy(cudac2c_new(length + 1), symbol, length);
}

static size_t module_count(const Binary *binary) {
    return binary->unit ? binary->unit->module_count : 0;
}

/* Kernels. */

static const Cudac2cKernel *kernel_in(const Cudac2cModule *module, const char *symbol) {
    for (size_t i = 0; i < module->kernel_count; i++)
        if (strcmp(module->kernels[i].symbol, symbol) == 0)
            return &module->kernels[i];
    return NULL;
}

/* clang passes more arguments, which say nothing. */
int __cudaRegisterFunction(Binary *binary, const void *stub, const char *symbol) {
    symbol = without_suffix(symbol);
    HostKernel *kernel = cudac2c_new(sizeof(*kernel));
    *kernel = (HostKernel){.stub = stub,
                           .symbol = symbol,
                           .unit = binary->unit,
                           .versions.count = module_count(binary),
                           .max_shared_bytes = -1,
                           .carveout = -1,
                           .next = kernels};
    for (size_t i = 0; i < kernel->versions.count; i++) {
        kernel->versions.modules[i] = binary->unit->modules[i];
        kernel->versions.kernels[i] = kernel_in(binary->unit->modules[i], symbol);
    }
    kernels = kernel;
    return 0;
}

HostKernel *cudac2c_find_kernel(const void *stub, const HostKernel *after) {
    HostKernel *kernel = after ? after->next : kernels;
    while (kernel && kernel->stub != stub)
        kernel = kernel->next;
    return kernel;
}

/* Variables. */

static bool shares_variables(const Binary *binary) {
    return binary->unit && binary->unit->shares_variables;
}

static bool is_shared(const Binary *binary, const char *symbol) {
    if (!shares_variables(binary))
        return false;
    for (size_t m = 0; m < module_count(binary); m++) {
        const Cudac2cModule *module = binary->unit->modules[m];
        for (size_t i = 0; i < module->variable_count; i++)
            if (module->variables[i].is_external && !strcmp(module->variables[i].symbol, symbol))
                return true;
    }
    return false;
}

/* NULL for a variable that files share. */
static const Binary *owner_of(const Binary *binary, const char *symbol) {
    const char *source = strchr(symbol, '@');
    for (const Binary *other = binaries; source && other; other = other->next)
        if (shares_variables(other) && strcmp(other->unit->modules[0]->source, source + 1) == 0)
            return other;
    return is_shared(binary, symbol) ? NULL : binary;
}

static bool is_same_symbol(const char *symbol, const char *other) {
    size_t length = strcspn(symbol, "@");
    return length == strcspn(other, "@") && memcmp(symbol, other, length) == 0;
}

static DeviceVariable *variable_named(const Binary *binary, const char *symbol) {
    const Binary *owner = owner_of(binary, symbol);
    DeviceVariable *variable = variables;
    while (variable && !(variable->owner == owner && is_same_symbol(variable->symbol, symbol)))
        variable = variable->next;
    if (!variable) {
        variable = cudac2c_new(sizeof(*variable));
        *variable =
            (DeviceVariable){.owner = owner, .symbol = symbol, .name = symbol, .next = variables};
        variables = variable;
    }
    return variable;
}

static DeviceVariable *register_shadow(const Binary *binary, void *shadow, const char *symbol,
                                       size_t size) {
    DeviceVariable *variable = variable_named(binary, without_suffix(symbol));
    variable->shadow = shadow;
    variable->is_managed = binary->unit && (uintptr_t)shadow >= (uintptr_t)binary->unit->managed &&
                           (uintptr_t)shadow < (uintptr_t)binary->unit->managed_end;
    if (size > variable->size)
        variable->size = size;
    if (binary->unit && binary->unit->scope != CUDAC2C_ONE_TARGET)
        variable->copies = module_count(binary);
    return variable;
}

void __cudaRegisterVar(Binary *binary, void *shadow, const char *symbol, const char *same_symbol,
                       int is_extern, size_t size) {
    (void)same_symbol, (void)is_extern;
    register_shadow(binary, shadow, symbol, size);
}

void __cudaRegisterTexture(Binary *binary, struct textureReference *shadow, const char *symbol,
                           const char *same_symbol, int type, int read_mode) {
    (void)same_symbol, (void)type;
    cudac2c_add_reference(register_shadow(binary, shadow, symbol, sizeof(shadow->handle)), shadow,
                          read_mode);
}

void __cudaRegisterSurface(Binary *binary, struct surfaceReference *shadow, const char *symbol) {
    cudac2c_add_reference(register_shadow(binary, shadow, symbol, sizeof(shadow->handle)), NULL,
                          cudaReadModeElementType);
}

static size_t copy_count(const DeviceVariable *variable) {
    return variable->copies > 1 && !variable->is_managed ? variable->copies : 1;
}

static size_t copy_for(const DeviceVariable *variable, size_t target) {
    return target < copy_count(variable) ? target : 0;
}

unsigned char *cudac2c_storage_of(const DeviceVariable *variable) {
    return variable->storage[copy_for(variable, cudac2c_current_module())];
}

static void place_copy(DeviceVariable *variable, size_t copy) {
    unsigned char **storage = &variable->storage[copy];
    Cudac2cRegion region = {.size = variable->size ? variable->size : 1,
                            .kind = REGION_VARIABLE,
                            .name = variable->name,
                            .layout = variable->layout,
                            .device = (int)copy};
    if (variable->is_managed) {
        *storage = region.base = memset(variable->shadow, 0, variable->size);
        cudac2c_adopt_region(region);
        return;
    }
    *storage = cudac2c_allocate_region(region);
    if (!*storage) {
        cudac2c_print_error("no memory for the %zu bytes of '%s'", region.size, variable->name);
        exit(EXIT_FAILURE);
    }
}

/* A reset has released the copies that it concerns, and leaves the others alone. */
static void place_variable(DeviceVariable *variable, bool is_reset) {
    for (size_t copy = 0; copy < MAX_DEVICES && !is_reset; copy++) {
        cudac2c_release_region(variable->storage[copy], REGION_VARIABLE);
        variable->storage[copy] = NULL;
    }
    for (size_t copy = 0; copy < copy_count(variable); copy++)
        if (!is_reset || cudac2c_is_reset_with((int)copy))
            place_copy(variable, copy);
}

/* A variable as one module has it. */
typedef struct {
    DeviceVariable *variable;
    const Cudac2cVariable *translated;
    size_t target; /* 0 unless its unit has several */
    bool is_reset;
} Use;

static void describe_variable(Use use) {
    DeviceVariable *variable = use.variable;
    if (use.translated->size > variable->size)
        variable->size = use.translated->size;
    if (use.translated->name && variable->name == variable->symbol)
        variable->name = use.translated->name;
    if (!variable->layout)
        variable->layout = use.translated->layout;
    if (use.target >= variable->copies)
        variable->copies = use.target + 1;
}

static void bind_variable(Use use) {
    size_t copy = copy_for(use.variable, use.target);
    if (use.is_reset && !cudac2c_is_reset_with((int)copy))
        return;
    *use.translated->address = use.variable->storage[copy];
    if (use.translated->initial)
        memcpy(use.variable->storage[copy], use.translated->initial, use.translated->size);
}

static size_t target_of(const Binary *binary, size_t module) {
    return binary->unit->scope == CUDAC2C_ONE_TARGET ? 0 : module;
}

static void visit_variables(const Binary *binary, void (*visit)(Use), bool is_reset) {
    for (size_t m = 0; m < module_count(binary); m++) {
        const Cudac2cModule *module = binary->unit->modules[m];
        for (size_t i = 0; i < module->variable_count; i++)
            visit((Use){variable_named(binary, module->variables[i].symbol), &module->variables[i],
                        target_of(binary, m), is_reset});
    }
}

/* Files that share variables are loaded as one, since a later file may be the one that defines a
 * variable's size, value or managed storage. A NULL `loaded` stands for a reset. */
static bool loads_with(const Binary *binary, const Binary *loaded) {
    if (!loaded || binary == loaded)
        return true;
    return shares_variables(loaded) && (!binary || shares_variables(binary));
}

static void load_variables(const Binary *loaded) {
    for (const Binary *binary = binaries; binary; binary = binary->next)
        if (loads_with(binary, loaded))
            visit_variables(binary, describe_variable, !loaded);
    for (DeviceVariable *variable = variables; variable; variable = variable->next)
        if (loads_with(variable->owner, loaded))
            place_variable(variable, !loaded);
    for (const Binary *binary = binaries; binary; binary = binary->next)
        if (loads_with(binary, loaded))
            visit_variables(binary, bind_variable, !loaded);
    for (const Binary *binary = binaries; binary; binary = binary->next)
        for (size_t m = 0; m < module_count(binary) && loads_with(binary, loaded); m++)
            if (binary->unit->modules[m]->initialize &&
                (loaded || cudac2c_is_reset_with((int)target_of(binary, m))))
                binary->unit->modules[m]->initialize();
}

void __cudaRegisterFatBinaryEnd(Binary *binary) {
    load_variables(binary);
    cudac2c_unlock();
}

/* Destructors that run later may still use the file's kernels, so they stay. */
void __cudaUnregisterFatBinary(Binary *binary) {
    (void)binary;
}

void cudac2c_reset_variables(void) {
    load_variables(NULL);
}

/* Any bad pointer may come as a symbol, so only one into a loaded file is read as a name. */
static bool may_be_string_literal(const void *symbol) {
    Dl_info info;
    return symbol && dladdr(symbol, &info) != 0;
}

const DeviceVariable *cudac2c_find_variable(const void *symbol) {
    for (const DeviceVariable *variable = variables; variable; variable = variable->next)
        if (symbol && variable->shadow == symbol)
            return variable;
    if (!may_be_string_literal(symbol))
        return NULL;
    const DeviceVariable *named = NULL;
    for (const DeviceVariable *variable = variables; variable; variable = variable->next) {
        if (strcmp(variable->name, symbol) != 0)
            continue;
        if (named)
            return NULL;
        named = variable;
    }
    return named;
}

static cudaError_t describe_symbol(void **pointer, size_t *bytes, const void *symbol) {
    TRY(require(pointer && bytes));
    const DeviceVariable *variable = cudac2c_find_variable(symbol);
    if (!variable)
        return cudaErrorInvalidSymbol;
    *pointer = cudac2c_storage_of(variable);
    *bytes = variable->size;
    return cudaSuccess;
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol) {
    size_t bytes;
    return API_CALL(describe_symbol(pointer, &bytes, symbol));
}

cudaError_t cudaGetSymbolSize(size_t *bytes, const void *symbol) {
    void *pointer;
    return API_CALL(describe_symbol(&pointer, bytes, symbol));
}
