/* cudac2c cc: stands in for nvcc. */
#include "translator/cli/commands.h"
#include "translator/driver/file.h"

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
static StringVector dependency_flags(const Options *options, const char *object, const char *file) {
    Command flags = {.arena = options->build.arena};
    const char *target = options->dependencies.target;
    if (!options->dependencies.mode)
        return flags.words;
    ADD_WORDS(&flags, options->dependencies.mode, target ? "-MT" : "-MQ", target ? target : object);
    file = options->dependencies.file ? options->dependencies.file : file;
    if (file)
        ADD_WORDS(&flags, "-MF", file);
    if (options->dependencies.has_phony_targets)
        ADD_WORDS(&flags, "-MP");
    return flags.words;
}

static Status preprocess_source(Options *options, Input source) {
    Command flags = {options->build.arena,
                     dependency_flags(options, object_name(options, source), NULL)};
    ADD_WORDS(&flags, "-E", "-o", options->output ? options->output : "-");
    return preprocess(&options->build, source, flags.words);
}

static Status compile_source_alone(Options *options, Input source) {
    const char *object = options->output ? options->output : object_name(options, source);
    const char *rules = with_extension(options->build.arena, object, ".d");
    return compile_object(&options->build, source, object,
                          dependency_flags(options, object, rules));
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
    return link_inputs(&options->build, options->inputs, options->link,
                       output ? output : in_output_folder(options, DEFAULT_NAMES[options->link]));
}
