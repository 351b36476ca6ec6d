/* One source file to objects. */
#include "translator/driver/cache/cache.h"
#include "translator/driver/file.h"
#include "translator/driver/record.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Status status;
    Translation translation;
    const char *messages; /* not yet shown */
} Trial;

/* The reference target needs no translation, but only the importer can tell FCUDA's dialect. */
static Trial try_translation(Build *build, const Unit *unit) {
    Trial trial;
    Diagnostics before = *build->diag;
    Draft draft;
    build->diag->stream = open_draft(&draft);
    trial.status = translate_unit(build, unit, &trial.translation);
    bool probes =
        unit->target == BUILD_REFERENCE && mentions_fcuda(build->arena, unit->import.source);
    if (probes)
        trial.translation.module = import_source(build->arena, build->diag, &unit->import);
    const char *messages = close_draft(build->arena, &draft);
    trial.messages = probes ? "" : messages;
    *build->diag = before;
    return trial;
}

static bool may_lack_marks(Build *build, const Unit *unit, const Trial *trial) {
    if (trial->status != STATUS_OK)
        return true;
    if (trial->translation.module)
        return trial->translation.module->lacks_device_marks;
    return mentions_fcuda(build->arena, unit->import.source);
}

static void find_marks(Build *build, Unit *unit, Command *needed, CopyVector *copies) {
    needed->words = mark_device_code(build, unit->import.source, copies);
    PUSH_ALL(build->arena, unit->import.flags, needed->words);
}

/* Translates the unit, and gives the flags that it turns out to need to be valid CUDA. */
static Trial translate_as_cuda(Build *build, Unit *unit, Command *needed, CopyVector *copies) {
    Trial trial = try_translation(build, unit);
    if (may_lack_marks(build, unit, &trial))
        find_marks(build, unit, needed, copies);
    if (needed->words.count > 0)
        trial = try_translation(build, unit);
    if (trial.status != STATUS_OK || !trial.translation.module)
        return trial;
    StringVector macros = trial.translation.module->implied_macros;
    add_vector(needed, macros);
    PUSH_ALL(build->arena, unit->import.flags, macros);
    return trial;
}

static void show_log(Build *build, const Command *command) {
    Contents log = read_file(build->arena, command->log);
    fputs(log.bytes ? log.bytes : "", build->diag->stream);
    if (log.bytes && (strstr(log.bytes, "call to __host__ function from __global__") ||
                      strstr(log.bytes, "reference to __host__ function")))
        fputs("note: mark the function __device__ even where __CUDA_ARCH__ is not defined: unlike "
              "nvcc, clang checks kernels on the host side too, so test __CUDACC__ instead\n",
              build->diag->stream);
}

/* If the file does not parse, the importer is better at saying which feature is why. */
static void show_host_messages(Build *build, const Unit *unit, const Command *host, Status status) {
    if (status != STATUS_REFUSED || import_source(build->arena, build->diag, &unit->import))
        show_log(build, host);
}

static bool is_device_side_valid(Build *build, const Unit *unit, const Trial *trial) {
    if (trial->translation.module)
        return !trial->translation.module->lacks_device_marks;
    Diagnostics silent = *build->diag;
    Draft draft;
    silent.stream = open_draft(&draft);
    const Module *module = import_source(build->arena, &silent, &unit->import);
    close_draft(build->arena, &draft);
    return module && !module->lacks_device_marks;
}

/* For -rdc. */
static Status compile_host_side(Build *build, const Unit *unit, Command *host) {
    ADD_WORDS(host, "-Xclang", "-fgpu-rdc");
    host->log = scratch_file(build, ".log");
    Status status = run_tool(host);
    show_host_messages(build, unit, host, status);
    return status;
}

/* The host compiler runs beside the translator. Both find the same faults in a broken file, so its
 * messages are held back, and shown only if the kernels translate. Its object is the last of
 * `objects`. */
static Status compile_both_sides(Build *build, Unit *unit, Command *host, StringVector *objects) {
    Command needed = {.arena = build->arena};
    host->log = scratch_file(build, ".log");
    const char *source = unit->import.source, *object = objects->at[objects->count - 1];
    bool is_kept = restore_host_object(build, source, host, object);
    pid_t process = is_kept ? 0 : start_command(host);
    CopyVector copies = {0};
    Trial trial = translate_as_cuda(build, unit, &needed, &copies);
    Status compiled = is_kept ? STATUS_OK : await_tool(host, process);
    if (!is_kept && compiled == STATUS_OK)
        keep_host_object(build, source, host, object);
    fputs(trial.messages, build->diag->stream);
    TRY_STEP(trial.status);
    if (unit->target == BUILD_REFERENCE && compiled == STATUS_REFUSED && !needed.words.count)
        find_marks(build, unit, &needed, &copies);
    add_vector(host, needed.words);
    bool may_hide = compiled == STATUS_REFUSED && is_device_side_valid(build, unit, &trial);
    bool is_stale = (may_hide && hide_device_code(host, &copies)) || needed.words.count > 0;
    while (is_stale) {
        compiled = run_tool(host);
        is_stale = may_hide && compiled == STATUS_REFUSED && hide_device_code(host, &copies);
    }
    if (unit->target == BUILD_REFERENCE)
        show_host_messages(build, unit, host, compiled);
    else
        show_log(build, host);
    TRY_STEP(compiled);
    return compile_unit(build, unit, &trial.translation, objects);
}

Status compile_source(Build *build, Input source, StringVector extra, StringVector *objects) {
    const char *object = scratch_file(build, ".o");
    PUSH(build->arena, *objects, object);
    if (build->is_nocl)
        return compile_nocl(build, source, object, extra);
    Command host = host_command(build, source);
    ADD_WORDS(&host, "-c", "-o", object);
    add_vector(&host, extra);
    if (source.kind != INPUT_CUDA)
        return run_tool(&host);

    Unit unit = make_unit(build, source.text);
    const char *record = scratch_file(build, ".unit");
    TRY_STEP(write_unit_record(build, &unit, record));
    ADD_WORDS(&host, "-Xclang", "-fcuda-include-gpubinary", "-Xclang", record);
    if (build->links_separately) {
        TRY_STEP(compile_host_side(build, &unit, &host));
        TRY_STEP(adapt_separate_object(build, &unit, object, record));
    } else {
        TRY_STEP(compile_both_sides(build, &unit, &host, objects));
    }
    TRY_STEP(register_before_constructors(build, object));
    return check_local_types(build, source.text, object);
}

Status compile_object(Build *build, Input source, const char *object, StringVector extra) {
    StringVector parts = {0};
    TRY_STEP(compile_source(build, source, extra, &parts));
    if (parts.count > 1)
        return merge_objects(build, parts, object);
    return rename(parts.at[0], object) == 0
               ? STATUS_OK
               : fail(STATUS_REFUSED, "the compiler made no object of '%s'", source.text);
}
