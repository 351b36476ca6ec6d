/* cudac2c cc: stands in for nvcc. */
#include "translator/cli/commands.h"
#include "translator/cli/words.h"
#include "translator/driver/file.h"
#include "translator/driver/rules.h"
#include "translator/emit/emitter.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Tools write in the scratch folder, so that a fault never leaves a part of an output. */
typedef struct {
    VECTOR(OutputFile) files;
    StringVector drafts;
} Outputs;

/* Gives the name that a tool is to write in place of `path`. */
static const char *draft_of(Build *build, Outputs *outputs, const char *path) {
    const char *draft = scratch_file(build, "");
    PUSH(build->arena, outputs->drafts, draft);
    PUSH(build->arena, outputs->files, (OutputFile){path});
    return draft;
}

/* For text, "-" is standard output. */
static Status add_text(Build *build, Outputs *outputs, const char *path, const char *text) {
    if (strcmp(path, "-") != 0)
        return write_file(build->arena, draft_of(build, outputs, path), text) ? STATUS_OK
                                                                              : STATUS_REFUSED;
    fputs(text, stdout);
    return finish_output();
}

/* Some flags make a tool write nothing. */
static Status publish(const Options *options, Outputs outputs) {
    Arena *arena = options->build.arena;
    size_t count = 0;
    for (size_t i = 0; i < outputs.files.count; i++) {
        const char *path = outputs.files.at[i].path, *draft = outputs.drafts.at[i];
        TRY_STEP(check_output(options, path));
        if (is_file(draft))
            outputs.files.at[count++] =
                (OutputFile){path, read_file(arena, draft), access(draft, X_OK) == 0};
    }
    return write_files(arena, outputs.files.at, count) ? STATUS_OK : STATUS_REFUSED;
}

static const char *in_output_folder(const Options *options, const char *name) {
    if (!options->output_folder)
        return name;
    return arena_printf(options->build.arena, "%s/%s", options->output_folder, name);
}

static const char *object_name(const Options *options, Input source) {
    return in_output_folder(options,
                            with_extension(options->build.arena, base_name(source.text), ".o"));
}

/* The flags that have the host compiler list what it reads in `listing`, if rules are wanted. */
static StringVector dependency_flags(const Options *options, const char *listing) {
    const char *mode = options->dependencies.mode;
    return mode ? listing_flags(options->build.arena, mode, listing) : (StringVector){0};
}

/* Both sides of a CUDA file count. `path` is where the rules go unless -MF names a place. */
static Status add_rules(Options *options, Outputs *outputs, Input source, const char *listing,
                        const char *object, const char *path) {
    Build *build = &options->build;
    const char *mode = options->dependencies.mode, *target = options->dependencies.target;
    if (!mode)
        return STATUS_OK;
    StringVector files = {0};
    read_listing(build->arena, listing, &files);
    if (source.kind == INPUT_CUDA)
        TRY_STEP(list_device_files(build, source.text, !starts_with(mode, "-MM"), &files));
    return add_text(build, outputs, options->dependencies.file ? options->dependencies.file : path,
                    make_rule(build->arena, target ? target : escape_for_make(build->arena, object),
                              files, options->dependencies.has_phony_targets));
}

/* Line markers that show a compiler cache the settings that are not on the command line. */
static const char *settings_markers(const Build *build) {
    Arena *arena = build->arena;
    uint64_t hash = EMPTY_HASH;
    StringVector added = {0};
    gather_compiler_arguments(arena, &added);
    for (size_t i = 0; i < added.count; i++)
        hash = hash_text(hash, added.at[i]);
    for (size_t i = 0; i < build->passes.tunings.count; i++) {
        const char *text = read_file(arena, build->passes.tunings.at[i].at.file).bytes;
        hash = hash_text(hash, text ? text : "");
    }
    const char *header = installed_file(build, "include/cudac2c/ccache.h");
    return arena_printf(arena, "# 1 %s\n# 1 \"<cudac2c settings %016" PRIx64 ">\"\n",
                        quoted_text(arena, header), hash);
}

static Status preprocess_source(Options *options, Input source) {
    Build *build = &options->build;
    Outputs outputs = {0};
    const char *mode = options->dependencies.mode, *output = options->output;
    if (options->stop == STOP_AFTER_SOURCE_FILE) {
        const char *name = arena_printf(build->arena, "%s.cpp.ii", base_name(source.text));
        output = output ? output : in_output_folder(options, name);
        warn_user("-cuda only preprocesses, so '%s' is still CUDA, which g++ cannot build\n"
                  "note: for an object, use -c",
                  output);
    }
    const char *rules =
        with_extension(build->arena, output ? output : base_name(source.text), ".d");
    const char *listing = scratch_file(build, ".d"), *text;
    bool only_lists = mode && !strchr(mode, 'D');
    bool shows_device = options->stop == STOP_AFTER_PREPROCESS && !only_lists;
    output = output ? output : "-";
    TRY_STEP(preprocess(build, source, dependency_flags(options, listing), shows_device, &text));
    if (shows_device)
        text = arena_printf(build->arena, "%s%s", text, settings_markers(build));
    if (!only_lists)
        TRY_STEP(add_text(build, &outputs, output, text));
    TRY_STEP(add_rules(options, &outputs, source, listing, object_name(options, source),
                       only_lists ? output : rules));
    return publish(options, outputs);
}

static Status compile_source_alone(Options *options, Input source) {
    Build *build = &options->build;
    Outputs outputs = {0};
    const char *object = options->output ? options->output : object_name(options, source);
    const char *listing = scratch_file(build, ".d");
    TRY_STEP(compile_object(build, source, draft_of(build, &outputs, object),
                            dependency_flags(options, listing)));
    TRY_STEP(add_rules(options, &outputs, source, listing, object,
                       with_extension(build->arena, object, ".d")));
    return publish(options, outputs);
}

static Status process_each_source(Options *options) {
    InputVector sources = {0};
    for (size_t i = 0; i < options->inputs.count; i++)
        if (options->inputs.at[i].kind != INPUT_FOR_LINKER)
            PUSH(options->build.arena, sources, options->inputs.at[i]);
    if (sources.count == 0)
        return fail(STATUS_USAGE, "there is no source file to compile");
    if (sources.count > 1 && options->output)
        return fail(STATUS_USAGE, "-o names one output, but there are %zu sources", sources.count);
    Status worst = STATUS_OK;
    for (size_t i = 0; i < sources.count; i++) {
        Status status = options->stop == STOP_AFTER_COMPILE
                            ? compile_source_alone(options, sources.at[i])
                            : preprocess_source(options, sources.at[i]);
        worst = status > worst ? status : worst;
    }
    return worst;
}

static int run_output(const Options *options, const char *program) {
    Command command = {.arena = options->build.arena,
                       .program = absolute_path(options->build.arena, program)};
    ADD_WORDS(&command, program);
    add_vector(&command, options->program_arguments);
    return await_process(start_command(&command));
}

int cc_command(Options *options) {
    static const char *const DEFAULT_NAMES[] = {[LINK_PROGRAM] = "a.out",
                                                [LINK_SHARED] = "a.out",
                                                [LINK_ARCHIVE] = "a.a",
                                                [LINK_DEVICE_CODE] = "a_dlink.o"};
    TRY_STEP(use_host_compiler(&options->build, options->host_compiler));
    if (options->output)
        TRY_STEP(check_output(options, options->output));
    if (program_to_run(options))
        return run_output(options, program_to_run(options));
    if (options->stop != STOP_AFTER_LINK && options->link != LINK_DEVICE_CODE)
        return process_each_source(options);
    const char *output = options->output;
    output = output ? output : in_output_folder(options, DEFAULT_NAMES[options->link]);
    Outputs outputs = {0};
    TRY_STEP(link_inputs(&options->build, options->inputs, options->link,
                         draft_of(&options->build, &outputs, output)));
    TRY_STEP(publish(options, outputs));
    return options->runs_output && options->link == LINK_PROGRAM ? run_output(options, output) : 0;
}
