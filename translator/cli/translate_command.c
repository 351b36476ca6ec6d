/* cudac2c FILE.cu: writes the kernels as OUT.c and OUT.h. */
#include "translator/cli/commands.h"
#include "translator/driver/file.h"
#include "translator/driver/rules.h"
#include "translator/rtl/kernels.h"
#include "translator/rtl/source.h"

#include <string.h>

enum { SOURCE_FILE, HEADER_FILE, DEPENDENCY_FILE, OUTPUT_FILES };

static const char *rule_for(const Options *options, const char *output, StringVector read) {
    Arena *arena = options->build.arena;
    const char *target = options->dependencies.target, *source = options->inputs.at[0].text;
    StringVector files = {0};
    PUSH(arena, files, source);
    for (size_t i = 0; i < read.count; i++)
        if (!is_same_file(read.at[i], source))
            PUSH(arena, files, read.at[i]);
    return make_rule(arena, target ? target : escape_for_make(arena, output), files,
                     options->dependencies.has_phony_targets);
}

static Status name_outputs(const Options *options, OutputFile *files, size_t count) {
    Arena *arena = options->build.arena;
    const char *output = options->output, *rules = options->dependencies.file;
    bool is_nocl = options->build.target == BUILD_SIMT; /* which is C++, and has no header */
    if (!output)
        output =
            with_extension(arena, base_name(options->inputs.at[0].text), is_nocl ? ".cpp" : ".c");
    if (strpbrk(base_name(output), "\"\\\n") || strcmp(output, "-") == 0)
        return fail(STATUS_USAGE, "'%s' cannot name a C file and its header", output);
    bool is_discarded = strcmp(output, "/dev/null") == 0;
    files[SOURCE_FILE].path = output;
    files[HEADER_FILE].path =
        is_discarded || is_nocl ? "/dev/null" : with_extension(arena, output, ".h");
    files[DEPENDENCY_FILE].path = rules ? rules : with_extension(arena, output, ".d");
    for (size_t i = 0; i < count; i++) {
        TRY_STEP(check_output(options, files[i].path));
        for (size_t earlier = 0; earlier < i && !is_discarded; earlier++)
            if (strcmp(files[earlier].path, files[i].path) == 0)
                return fail(STATUS_USAGE, "two outputs would be named '%s'\nnote: end -o in .c",
                            files[i].path);
    }
    return STATUS_OK;
}

/* The synthesizer reads the C that has just been written. Each kernel's design guards the modules
 * that it shares with the others. */
static Status write_verilog(const Build *build, const Translation *translation, const char *source,
                            const char *path) {
    ModelVector models = {0};
    TRY_STEP(synthesize_kernels(build, translation, source, &models));
    const char *text = "";
    for (size_t i = 0; i < models.count; i++) {
        const char *verilog = verilog_of(models.at[i].design, build->prefix, build->diag);
        if (!verilog)
            return STATUS_REFUSED;
        text = arena_printf(build->arena, "%s%s%s", text, i ? "\n" : "", verilog);
    }
    return write_file(build->arena, path, text) ? STATUS_OK : STATUS_REFUSED;
}

/* -o may name either the C or the Verilog. */
static Status name_verilog(Options *options, const char **verilog) {
    Arena *arena = options->build.arena;
    const char *name = options->output ? options->output : base_name(options->inputs.at[0].text);
    if (same_text(name, "/dev/null"))
        return fail(STATUS_USAGE, "target rtl reads its C back, so -o must name a file");
    if (same_text(extension_of(name), ".v"))
        options->output = with_extension(arena, name, ".c");
    *verilog = with_extension(arena, name, ".v");
    return check_output(options, *verilog);
}

int translate_command(Options *options) {
    Build *build = &options->build;
    if (options->inputs.count > 1)
        return fail(STATUS_USAGE, "one file is translated at a time\n"
                                  "note: 'cudac2c run' and 'cudac2c cc' take several");
    const char *verilog = NULL;
    if (build->target == BUILD_RTL)
        TRY_STEP(name_verilog(options, &verilog));
    OutputFile files[OUTPUT_FILES] = {0};
    size_t count = options->dependencies.mode ? OUTPUT_FILES : DEPENDENCY_FILE;
    TRY_STEP(name_outputs(options, files, count));

    TranslateOptions request = {.import = import_options(build, options->inputs.at[0].text),
                                .passes = build->passes};
    request.passes.target = pass_target(build->target);
    Translation result;
    if (!translate_module(import_any_dialect(build, &request.import), 0, &request, &result))
        return STATUS_REFUSED;

    StringVector read = result.module->dependencies;
    for (size_t i = 0; i < count; i++)
        TRY_STEP(check_not_read(files[i].path, read, "-o"));
    if (verilog)
        TRY_STEP(check_not_read(verilog, read, "-o"));
    files[SOURCE_FILE].contents = text_contents(result.source);
    files[HEADER_FILE].contents = text_contents(result.header ? result.header : "");
    if (count > DEPENDENCY_FILE)
        files[DEPENDENCY_FILE].contents =
            text_contents(rule_for(options, files[SOURCE_FILE].path, read));
    if (!write_files(build->arena, files, count))
        return STATUS_REFUSED;
    return verilog ? write_verilog(build, &result, files[SOURCE_FILE].path, verilog) : STATUS_OK;
}
