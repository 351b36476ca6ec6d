/* cudac2c cc: stands in for nvcc. */
#include "translator/cli/commands.h"
#include "translator/driver/file.h"

#include <string.h>
#include <unistd.h>

/* Tools write in the scratch folder, so that a fault never leaves a part of an output. */
typedef struct {
    VECTOR(OutputFile) files;
    StringVector drafts;
} Outputs;

/* Gives the name that a tool is to write in place of `path`. */
static const char *draft_of(Build *build, Outputs *outputs, const char *path) {
    const char *draft = arena_printf(build->arena, "%s/%u", build->scratch, build->scratch_files++);
    PUSH(build->arena, outputs->drafts, draft);
    PUSH(build->arena, outputs->files, (OutputFile){path});
    return draft;
}

/* For the preprocessor, "-" is standard output. */
static const char *text_draft_of(Build *build, Outputs *outputs, const char *path) {
    return strcmp(path, "-") == 0 ? path : draft_of(build, outputs, path);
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

/* `file` is where the rules go unless -MF names a place; NULL for standard output. */
static StringVector dependency_flags(Options *options, Outputs *outputs, const char *object,
                                     const char *file) {
    Command flags = {.arena = options->build.arena};
    const char *target = options->dependencies.target;
    if (!options->dependencies.mode)
        return flags.words;
    ADD_WORDS(&flags, options->dependencies.mode, target ? "-MT" : "-MQ", target ? target : object);
    file = options->dependencies.file ? options->dependencies.file : file;
    if (file)
        ADD_WORDS(&flags, "-MF", text_draft_of(&options->build, outputs, file));
    if (options->dependencies.has_phony_targets)
        ADD_WORDS(&flags, "-MP");
    return flags.words;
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
    bool writes_both = mode && strchr(mode, 'D');
    Command flags = {build->arena, dependency_flags(options, &outputs, object_name(options, source),
                                                    writes_both ? rules : NULL)};
    ADD_WORDS(&flags, "-E", "-o", text_draft_of(build, &outputs, output ? output : "-"));
    TRY_STEP(preprocess(build, source, flags.words));
    return publish(options, outputs);
}

static Status compile_source_alone(Options *options, Input source) {
    Build *build = &options->build;
    Outputs outputs = {0};
    const char *object = options->output ? options->output : object_name(options, source);
    const char *rules = with_extension(build->arena, object, ".d");
    StringVector flags = dependency_flags(options, &outputs, object, rules);
    TRY_STEP(compile_object(build, source, draft_of(build, &outputs, object), flags));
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

int cc_command(Options *options) {
    static const char *const DEFAULT_NAMES[] = {[LINK_PROGRAM] = "a.out",
                                                [LINK_SHARED] = "a.out",
                                                [LINK_ARCHIVE] = "a.a",
                                                [LINK_DEVICE_CODE] = "a_dlink.o"};
    if (options->output)
        TRY_STEP(check_output(options, options->output));
    if (options->stop != STOP_AFTER_LINK && options->link != LINK_DEVICE_CODE)
        return process_each_source(options);
    const char *output = options->output;
    output = output ? output : in_output_folder(options, DEFAULT_NAMES[options->link]);
    Outputs outputs = {0};
    TRY_STEP(link_inputs(&options->build, options->inputs, options->link,
                         draft_of(&options->build, &outputs, output)));
    return publish(options, outputs);
}
