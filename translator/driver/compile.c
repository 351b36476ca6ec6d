/* One source file to objects. */
#include "translator/driver/file.h"
#include "translator/driver/steps.h"

#include <string.h>

/* The reference target has no translation to tell of FCUDA's dialect, so a file that mentions FCUDA
 * is imported for that alone, in silence. */
static const Module *import_if_fcuda(Arena *arena, const Unit *unit) {
    const char *text = read_file(arena, unit->import.source).bytes;
    FILE *nowhere = text && strcasestr(text, "fcuda") ? fopen("/dev/null", "w") : NULL;
    if (!nowhere)
        return NULL;
    Diagnostics *silent = NEW(arena, Diagnostics);
    *silent = (Diagnostics){.arena = arena, .stream = nowhere};
    const Module *module = import_source(arena, silent, &unit->import);
    fclose(nowhere);
    return module;
}

/* Gives both sides the flags that make the file valid CUDA, and does their work again. */
static Status redo_as_cuda(Build *build, Unit *unit, const Module *module, Command *host,
                           Translation *translation) {
    Command flags = {.arena = build->arena};
    add_vector(&flags, module->implied_macros);
    if (module->lacks_device_marks)
        TRY_STEP(mark_device_code(build, unit->import.source, &flags.words));
    for (size_t i = 0; i < flags.words.count; i++)
        PUSH(build->arena, unit->import.flags, flags.words.at[i]);
    add_vector(host, flags.words);
    host->log = NULL;
    TRY_STEP(run_tool(host));
    return translate_unit(build, unit, translation);
}

/* The host compiler runs beside the translator. Both find the same faults in a broken file, so its
 * messages are held back, and shown only if the kernels translate. */
static Status compile_both_sides(Build *build, Unit *unit, Command *host, StringVector *objects) {
    Translation translation;
    host->log = scratch_file(build, ".log");
    pid_t process = start_command(host);
    Status translated = translate_unit(build, unit, &translation);
    const Module *module =
        unit->target == BUILD_REFERENCE ? import_if_fcuda(build->arena, unit) : translation.module;
    Status compiled = await_tool(process);
    TRY_STEP(translated);
    if (module && (module->lacks_device_marks || module->implied_macros.count > 0)) {
        TRY_STEP(redo_as_cuda(build, unit, module, host, &translation));
    } else {
        Contents log = read_file(build->arena, host->log);
        fputs(log.bytes ? log.bytes : "", stderr);
        TRY_STEP(compiled);
    }
    return compile_unit(build, unit, translation.source, objects);
}

Status compile_source(Build *build, Input source, StringVector extra, StringVector *objects) {
    const char *object = scratch_file(build, ".o");
    PUSH(build->arena, *objects, object);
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
        ADD_WORDS(&host, "-Xclang", "-fgpu-rdc");
        TRY_STEP(run_tool(&host));
        TRY_STEP(adapt_separate_object(build, object, record));
    } else {
        TRY_STEP(compile_both_sides(build, &unit, &host, objects));
    }
    return check_local_types(build, source.text, object);
}

Status compile_object(Build *build, Input source, const char *object, StringVector extra) {
    StringVector parts = {0};
    TRY_STEP(compile_source(build, source, extra, &parts));
    const char *whole = parts.at[0];
    if (parts.count > 1) {
        whole = scratch_file(build, ".o");
        TRY_STEP(merge_objects(build, parts, whole));
    }
    OutputFile file = {object, read_file(build->arena, whole)};
    if (!file.contents.bytes)
        return fail(STATUS_REFUSED, "the compiler made no object of '%s'", source.text);
    return write_files(build->arena, &file, 1) ? STATUS_OK : STATUS_REFUSED;
}
