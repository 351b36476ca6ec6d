#include "runtime/verify/record.h"

#include "runtime/api/call.h"
#include "runtime/verify/compare.h"
#include "runtime/verify/recording.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static uint64_t launches;

/* A name may leave out the kernel's scopes and its template arguments. */
static bool has_name(const Cudac2cKernel *kernel, const char *wanted) {
    size_t length = strlen(wanted);
    for (const char *name = kernel->name; name; name = strstr(name, "::")) {
        name += strspn(name, ":");
        if (strncmp(name, wanted, length) == 0 && (!name[length] || name[length] == '<'))
            return true;
    }
    return strcmp(kernel->symbol, wanted) == 0;
}

LaunchFate cudac2c_fate_of(const Cudac2cKernel *kernel) {
    static uint64_t candidates;
    const char *wanted = getenv(RECORDING_KERNEL_VARIABLE);
    const char *number = getenv(RECORDING_LAUNCH_VARIABLE);
    if (getenv(SURVEY_FILE_VARIABLE))
        return LAUNCH_ONLY_RUN;
    if (!getenv(RECORDING_FILE_VARIABLE))
        return LAUNCH_VERIFIED;
    launches++;
    if (wanted && !has_name(kernel, wanted))
        return LAUNCH_ONLY_RUN;
    return ++candidates == (number ? strtoull(number, NULL, 10) : 1) ? LAUNCH_RECORDED
                                                                     : LAUNCH_ONLY_RUN;
}

static void put_number(FILE *file, uint64_t number) {
    fwrite(&number, sizeof number, 1, file);
}

static void put_bytes(FILE *file, const void *bytes, size_t size) {
    put_number(file, size);
    fwrite(bytes, 1, size, file);
}

static void put_text(FILE *file, const char *text) {
    put_bytes(file, text, strlen(text));
}

static void put_object(FILE *file, const Watch *watch) {
    put_number(file, (uintptr_t)watch->base);
    put_bytes(file, watch->base, watch->size);
    unsigned char *after = memcpy(cudac2c_reserve(watch->size), watch->base, watch->size);
    unsigned char *checks = cudac2c_scratch(watch->size);
    size_t size = 0;
    for (size_t at = 0; watch->pages && at < watch->size; at += PAGE_BYTES) {
        const Page *page = watch->pages[at / PAGE_BYTES];
        if (!page || !page->versions)
            continue;
        memcpy(after + at, page->versions->expected, page_size(page));
        cudac2c_fill_checks(page, checks);
        size = watch->size;
    }
    put_bytes(file, after, size);
    put_bytes(file, checks, size);
}

static void put_call(FILE *file, const Cudac2cModule *module, const Cudac2cKernel *kernel,
                     const Cudac2cLaunch *launch) {
    put_text(file, module->source);
    put_text(file, kernel->symbol);
    put_text(file, kernel->name);
    const uint64_t numbers[] = {launches,        launch->grid.x,      launch->grid.y,
                                launch->grid.z,  launch->block.x,     launch->block.y,
                                launch->block.z, launch->shared_bytes};
    fwrite(numbers, sizeof numbers, 1, file);
    put_number(file, kernel->parameter_count);
    for (size_t i = 0; i < kernel->parameter_count; i++)
        put_bytes(file, launch->arguments[i], kernel->parameters[i].layout->size);
    put_number(file, module->variable_count);
    for (size_t i = 0; i < module->variable_count; i++) {
        put_text(file, module->variables[i].symbol);
        put_number(file, (uintptr_t)*module->variables[i].address);
    }
}

static void put_launch(FILE *file, const Cudac2cModule *module, const Cudac2cKernel *kernel,
                       const Cudac2cLaunch *launch) {
    fputs(RECORDING_FIRST_LINE, file);
    put_call(file, module, kernel, launch);
    for (size_t i = 0; i < module->variable_count; i++)
        cudac2c_watch(*module->variables[i].address);
    size_t count = 0;
    for (const Watch *watch = cudac2c_all_watches(); watch; watch = watch->next)
        count += watch->kind != WATCH_SHARED;
    put_number(file, count);
    for (const Watch *watch = cudac2c_all_watches(); watch; watch = watch->next)
        if (watch->kind != WATCH_SHARED)
            put_object(file, watch);
}

void cudac2c_write_recording(const Cudac2cModule *module, const Cudac2cKernel *kernel,
                             const Cudac2cLaunch *launch) {
    const char *path = getenv(RECORDING_FILE_VARIABLE);
    FILE *file = fopen(path, "wb");
    if (file)
        put_launch(file, module, kernel, launch);
    if (!file || ferror(file) | fclose(file)) {
        cudac2c_report_error(NULL, "cannot write its recording to '%s'", path);
        unlink(path);
    }
    cudac2c_end_launch(false, (Exemptions){0});
    fflush(NULL);
    _exit(EXIT_SUCCESS);
}

typedef struct {
    const Cudac2cRegion **at;
    size_t count;
} Reached;

/* A launcher finds pointers in variables and in descriptors of textures. */
static size_t bytes_with_arguments(const Cudac2cRegion *region) {
    enum { MOST_BYTES = 4096 };
    bool may_hold = region->kind == REGION_VARIABLE || region->kind == REGION_DESCRIPTOR;
    return may_hold && region->size <= MOST_BYTES ? region->size : 0;
}

static void reach_from(Reached *reached, const void *bytes, size_t size) {
    for (size_t at = 0; at + sizeof(void *) <= size; at += sizeof(void *)) {
        const char *pointer;
        memcpy((void *)&pointer, (const char *)bytes + at, sizeof pointer);
        const Cudac2cRegion *region = cudac2c_find_region(pointer);
        region = region || !pointer ? region : cudac2c_find_region(pointer - 1);
        for (size_t i = 0; region && i < reached->count; i++)
            region = reached->at[i] == region ? NULL : region;
        if (!region)
            continue;
        reached->at = (const Cudac2cRegion **)cudac2c_resize((void *)reached->at,
                                                             reached->count + 1, sizeof(void *));
        reached->at[reached->count++] = region;
    }
}

void cudac2c_survey_launch(const Cudac2cModule *module, const Cudac2cKernel *kernel,
                           const Cudac2cLaunch *launch) {
    static FILE *file;
    const char *path = getenv(SURVEY_FILE_VARIABLE);
    if (!path || !(file = file ? file : fopen(path, "ab")))
        return;
    put_call(file, module, kernel, launch);
    Reached reached = {0};
    for (size_t i = 0; i < kernel->parameter_count; i++)
        reach_from(&reached, launch->arguments[i], kernel->parameters[i].layout->size);
    for (size_t i = 0; i < module->variable_count; i++)
        reach_from(&reached, (const void *)module->variables[i].address, sizeof(void *));
    for (size_t i = 0; i < reached.count; i++)
        reach_from(&reached, reached.at[i]->base, bytes_with_arguments(reached.at[i]));
    put_number(file, reached.count);
    for (size_t i = 0; i < reached.count; i++) {
        put_number(file, (uintptr_t)reached.at[i]->base);
        put_number(file, reached.at[i]->size);
        put_bytes(file, reached.at[i]->base, bytes_with_arguments(reached.at[i]));
    }
    free((void *)reached.at);
    fflush(file);
}
