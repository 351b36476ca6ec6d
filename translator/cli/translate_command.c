/* cudac2c FILE.cu: writes the kernels as OUT.c and OUT.h. Of several files, each that has kernels
 * gets its own pair. */
#include "translator/cli/commands.h"
#include "translator/driver/file.h"
#include "translator/driver/rules.h"
#include "translator/rtl/kernels.h"
#include "translator/rtl/source.h"

#include <string.h>

enum { SOURCE_FILE, HEADER_FILE, DEPENDENCY_FILE, OUTPUT_FILES };

static const char *rule_for(const Options *options, const char *source, const char *output,
                            StringVector read) {
    Arena *arena = options->build.arena;
    const char *target = options->dependencies.target;
    StringVector files = {0};
    PUSH(arena, files, source);
    for (size_t i = 0; i < read.count; i++)
        if (!is_same_file(read.at[i], source))
            PUSH(arena, files, read.at[i]);
    return make_rule(arena, target ? target : escape_for_make(arena, output), files,
                     options->dependencies.has_phony_targets);
}

static Status name_outputs(const Options *options, const char *source, OutputFile *files,
                           size_t count) {
    Arena *arena = options->build.arena;
    const char *output = options->output, *rules = options->dependencies.file;
    bool is_nocl = options->build.target == BUILD_SIMT; /* which is C++, and has no header */
    if (!output)
        output = with_extension(arena, base_name(source), is_nocl ? ".cpp" : ".c");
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
static Status name_verilog(Options *options, const char *source, const char **verilog) {
    Arena *arena = options->build.arena;
    const char *name = options->output ? options->output : base_name(source);
    if (same_text(name, "/dev/null"))
        return fail(STATUS_USAGE, "target rtl reads its C back, so -o must name a file");
    if (same_text(extension_of(name), ".v"))
        options->output = with_extension(arena, name, ".c");
    *verilog = with_extension(arena, name, ".v");
    return check_output(options, *verilog);
}

static ImportOptions import_options_for(const Options *options, const char *source) {
    ImportOptions import = import_options(&options->build, source);
    import.skips_host_code = true;
    add_linked_sources(&options->build, options->inputs, &import);
    return import;
}

static Status translate_file(Options *options, ImportOptions import) {
    Build *build = &options->build;
    const char *verilog = NULL;
    if (build->target == BUILD_RTL)
        TRY_STEP(name_verilog(options, import.source, &verilog));
    OutputFile files[OUTPUT_FILES] = {0};
    size_t count = options->dependencies.mode ? OUTPUT_FILES : DEPENDENCY_FILE;
    TRY_STEP(name_outputs(options, import.source, files, count));

    TranslateOptions request = {.import = import, .passes = build->passes};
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
            text_contents(rule_for(options, import.source, files[SOURCE_FILE].path, read));
    if (!write_files(build->arena, files, count))
        return STATUS_REFUSED;
    return verilog ? write_verilog(build, &result, files[SOURCE_FILE].path, verilog) : STATUS_OK;
}

typedef VECTOR(ImportOptions) Imports;

/* Narrows the import to those of --kernel's names that its file has, and says whether it has any
 * kernel to translate. A file that does not parse has, so that translating it says why. */
static bool choose_kernels(Build *build, ImportOptions *import, StringVector *found) {
    StringVector names = import->kernel_names;
    ImportOptions probe = *import;
    probe.kernel_names = import->kernel_names = (StringVector){0};
    Diagnostics before = *build->diag;
    build->diag->stream = fopen("/dev/null", "w");
    const Module *module = build->diag->stream ? import_any_dialect(build, &probe) : NULL;
    if (build->diag->stream)
        fclose(build->diag->stream);
    *build->diag = before;
    for (size_t i = 0; i < names.count; i++) {
        bool is_here = !module;
        for (size_t k = 0; module && k < module->kernels.count; k++) {
            const Kernel *kernel = module->kernels.at[k];
            const char *shown = kernel->display_name;
            const char *plain = arena_strndup(build->arena, shown, strcspn(shown, "<"));
            is_here |= same_text(names.at[i], shown) || same_text(names.at[i], plain) ||
                       same_text(names.at[i], kernel->function->name) ||
                       same_text(names.at[i], kernel->symbol);
        }
        if (is_here) {
            PUSH(build->arena, import->kernel_names, names.at[i]);
            PUSH(build->arena, *found, names.at[i]);
        }
    }
    return names.count ? import->kernel_names.count > 0 : !module || module->kernels.count > 0;
}

static Status choose_files(Options *options, Imports *chosen) {
    Build *build = &options->build;
    StringVector found = {0}, outputs = {0};
    for (size_t i = 0; i < options->inputs.count; i++) {
        const char *source = options->inputs.at[i].text;
        ImportOptions import = import_options_for(options, source);
        if (options->inputs.count > 1 && !choose_kernels(build, &import, &found))
            continue;
        PUSH(build->arena, *chosen, import);
        const char *output = with_extension(build->arena, base_name(source), ".c");
        if (!add_new_text(build->arena, &outputs, output))
            return fail(
                STATUS_USAGE,
                "two outputs would be named '%s'\nnote: translate those files one at a time",
                output);
    }
    for (size_t i = 0; options->inputs.count > 1 && i < build->kernel_names.count; i++)
        if (!has_text(found, build->kernel_names.at[i]))
            return fail(STATUS_REFUSED, "no file has a kernel named '%s'",
                        build->kernel_names.at[i]);
    if (chosen->count > 1 && (options->output || options->dependencies.file))
        return fail(STATUS_USAGE,
                    "several files have kernels, so -o and -MF cannot name the output\n"
                    "note: leave them out, or choose one file's kernels with --kernel");
    return chosen->count ? STATUS_OK : fail(STATUS_REFUSED, "none of the files has a kernel");
}

int translate_command(Options *options) {
    Imports chosen = {0};
    TRY_STEP(choose_files(options, &chosen));
    for (size_t i = 0; i < chosen.count; i++)
        TRY_STEP(translate_file(options, chosen.at[i]));
    return STATUS_OK;
}
