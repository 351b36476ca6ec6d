/* One source file to objects. */
#include "translator/driver/file.h"
#include "translator/driver/steps.h"

/* The host compiler runs beside the translator. Both find the same faults in a broken file, so its
 * messages are held back, and shown only if the kernels translate. */
static Status compile_both_sides(Build *build, const Unit *unit, Command *host,
                                 StringVector *objects) {
    host->log = scratch_file(build, ".log");
    pid_t process = start_command(host);
    Status device_status = compile_unit(build, unit, objects);
    Status host_status = await_tool(process);
    TRY_STEP(device_status);
    Contents log = read_file(build->arena, host->log);
    if (log.bytes)
        fputs(log.bytes, stderr);
    return host_status;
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
