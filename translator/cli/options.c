/* Matches arguments to options, in nvcc's spellings and the usual ones. */
#include "translator/cli/option_table.h"
#include "translator/cli/recorded_flags.h"
#include "translator/driver/file.h"

#include <string.h>

typedef struct {
    const Option *option;
    const char *value; /* NULL if the argument is the bare name */
} Match;

static bool match_name(Match *match, const char *name, size_t length, const char *argument,
                       bool is_joined) {
    if (strncmp(argument, name, length) != 0)
        return false;
    const char *rest = argument + length;
    OptionForm form = match->option->form;
    if (is_joined) {
        match->value = rest;
        return form >= JOINED_VALUE && length == 2;
    }
    match->value = *rest == '=' ? rest + 1 : NULL;
    return *rest == '\0' || (*rest == '=' && form != NO_VALUE);
}

/* One of the command's own comes before another command's of the same name. */
static Match find_option(const Options *options, const char *argument, bool is_joined) {
    Match match, other = {0};
    for (size_t i = 0; (match.option = option_at(i)); i++) {
        for (const char *name = match.option->names; *name; name += strspn(name, " ")) {
            size_t length = strcspn(name, " ");
            bool is_match = match_name(&match, name, length, argument, is_joined);
            if (is_match && match.option->commands & options->command)
                return match;
            other = is_match ? match : other;
            name += length;
        }
    }
    return other;
}

static Status apply_value(Options *options, const Option *option, const char *name,
                          const char *value) {
    void *member = (char *)options + option->member;
    if (option->effect == SETS_SWITCH)
        *(bool *)member = true;
    else if (option->effect == SETS_TEXT)
        *(const char **)member = value;
    else if (option->effect == ADDS_TEXT)
        PUSH(options->build.arena, *(StringVector *)member, value);
    return option->apply ? option->apply(options, name, value) : STATUS_OK;
}

static Status apply_option(Options *options, const Option *option, const char *value) {
    Arena *arena = options->build.arena;
    const char *name = arena_strndup(arena, option->names, strcspn(option->names, " "));
    if (!option->apply && !option->effect)
        return STATUS_OK;
    PUSH(arena, options->build.settings, name);
    PUSH(arena, options->build.settings, value);
    if (option->form != JOINED_LIST || options->command != COMMAND_CC)
        return apply_value(options, option, name, value);
    char *rest = arena_strdup(arena, value);
    for (const char *item; (item = strtok_r(rest, ",", &rest));)
        TRY_STEP(apply_value(options, option, name, item));
    return STATUS_OK;
}

static bool forwards_unknown(StringVector arguments) {
    for (size_t i = 0; i < arguments.count; i++)
        if (starts_with(arguments.at[i] + strspn(arguments.at[i], "-"), "forward-unknown-"))
            return true;
    return false;
}

/* Moves `index` past a separate value. */
static Status parse_option(Options *options, StringVector arguments, size_t *index) {
    const char *argument = arguments.at[*index];
    Match match = find_option(options, argument, false);
    if (!match.option)
        match = find_option(options, argument, true);
    if (!match.option && forwards_unknown(arguments))
        return forward_to_host(options, argument);
    if (!match.option || !(match.option->commands & options->command))
        return fail(STATUS_USAGE, "%s '%s'\nnote: see 'cudac2c --help'",
                    match.option ? "this command does not take" : "unknown option", argument);
    if (match.option->form != NO_VALUE && !match.value && *index + 1 < arguments.count)
        match.value = arguments.at[++*index];
    if (match.option->form != NO_VALUE && (!match.value || !*match.value) &&
        !(match.value && match.option->names[1] == 'X'))
        return fail(STATUS_USAGE, "'%s' needs a value", argument);
    return apply_option(options, match.option, match.value);
}

static bool is_among(const char *word, const char *const *words) {
    while (*words && strcmp(*words, word) != 0)
        words++;
    return *words;
}

static Status classify_input(const Options *options, Input *input, bool is_first) {
    static const char *const LINKED[] = {".o", ".obj", ".a", ".lib", ".so", NULL};
    static const char *const CXX[] = {".cpp", ".cc", ".cxx", ".c++", ".C", NULL};
    const char *extension = extension_of(input->text);
    if (!check_readable(input->text))
        return STATUS_REFUSED;
    if (options->command == COMMAND_SIM)
        return STATUS_OK;
    if (options->command == COMMAND_TRANSLATE || (options->command == COMMAND_REPORT && is_first))
        extension = ".cu";
    if (is_among(extension, LINKED) || strstr(base_name(input->text), ".so."))
        return STATUS_OK;
    if (!check_source(input->text))
        return STATUS_REFUSED;
    if (options->language)
        extension = arena_printf(options->build.arena, ".%s", options->language);
    if (strcmp(extension, ".cu") == 0)
        input->kind = INPUT_CUDA;
    else if (strcmp(extension, ".c") == 0)
        input->kind = INPUT_C;
    else if (is_among(extension, CXX))
        input->kind = INPUT_CXX;
    else
        return fail(STATUS_USAGE,
                    "cannot tell what kind of file '%s' is\nnote: name it .cu, .c or .cpp, or give "
                    "-x cu",
                    input->text);
    return STATUS_OK;
}

/* They count as coming before the command line's own. */
static Status add_recorded_flags(Options *options) {
    Build *build = &options->build, given = *build;
    StringVector flags = {0};
    TRY_STEP(read_recorded_flags(build->arena, options->compile_commands, options->inputs, &flags));
    build->preprocessor = (StringVector){0};
    memset(&build->architectures, 0, sizeof build->architectures);
    for (size_t i = 0; i < flags.count; i += 2) {
        const Option *option = find_option(options, flags.at[i], false).option;
        PUSH(build->arena, build->settings, flags.at[i]);
        PUSH(build->arena, build->settings, flags.at[i + 1]);
        TRY_STEP(option->apply(options, flags.at[i], flags.at[i + 1]));
    }
    PUSH_ALL(build->arena, build->preprocessor, given.preprocessor);
    build->standard = given.standard ? given.standard : build->standard;
    if (given.architectures.count)
        build->architectures = given.architectures;
    if (given.has_ftz)
        build->flushes_subnormals = given.flushes_subnormals;
    return STATUS_OK;
}

Status parse_options(Options *options, StringVector arguments) {
    Arena *arena = options->build.arena;
    bool runs_program =
        options->command & (COMMAND_RUN | COMMAND_VERIFY | COMMAND_SYNTH | COMMAND_SYSTEM |
                            COMMAND_REPORT | COMMAND_EXPLORE | COMMAND_RTL);
    for (size_t i = 0; i < arguments.count; i++) {
        const char *argument = arguments.at[i];
        if (runs_program && strcmp(argument, "--") == 0)
            while (++i < arguments.count)
                PUSH(arena, options->program_arguments, arguments.at[i]);
        else if (argument[0] == '-')
            TRY_STEP(parse_option(options, arguments, &i));
        else
            PUSH(arena, options->inputs, ((Input){argument, INPUT_FOR_LINKER}));
    }
    for (size_t i = 0; i < options->rtl.testbenches.count; i++)
        PUSH(arena, options->inputs, ((Input){options->rtl.testbenches.at[i], INPUT_FOR_LINKER}));
    SimOptions *sim = &options->sim;
    sim->machine.keeps_lines = (sim->prints_stats || sim->stats_file) && !sim->machine.is_untimed;
    return STATUS_OK;
}

/* Meson puts quotes round the name, for the shell that nvcc runs it with. */
const char *program_to_run(const Options *options) {
    if (!options->runs_output || options->inputs.count != 1)
        return NULL;
    const char *name = options->inputs.at->text;
    if (name[0] == '"')
        name = arena_strndup(options->build.arena, name + 1, strcspn(name + 1, "\""));
    const char *extension = extension_of(name);
    return (!*extension || same_text(extension, ".exe") || same_text(extension, ".out")) &&
                   !options->language
               ? name
               : NULL;
}

Status check_inputs(Options *options) {
    if (options->command == COMMAND_DEVICES)
        return options->inputs.count ? fail(STATUS_USAGE, "'devices' takes no files") : STATUS_OK;
    if (options->build.verifies && options->build.target == BUILD_REFERENCE)
        return fail(STATUS_USAGE, "the reference is what targets are verified against\n"
                                  "note: give --target hls or --target cpu");
    if (options->build.verifies && options->build.scope != CUDAC2C_ONE_TARGET)
        return fail(STATUS_USAGE,
                    "--verify checks one target\nnote: give --target hls, cpu, simt or rtl");
    if (program_to_run(options))
        return STATUS_OK;
    size_t files = 0;
    for (size_t i = 0; i < options->inputs.count; i++) {
        if (options->inputs.at[i].text[0] == '-')
            continue;
        TRY_STEP(classify_input(options, &options->inputs.at[i], !files));
        files++;
    }
    if (!files)
        return fail(STATUS_USAGE, "no input file\nnote: see 'cudac2c --help'");
    return options->compile_commands ? add_recorded_flags(options) : STATUS_OK;
}

static Status refuse_output(const char *output) {
    return fail(STATUS_USAGE, "the output '%s' is also an input\nnote: give it another name",
                output);
}

Status check_output(const Options *options, const char *output) {
    for (size_t i = 0; i < options->inputs.count; i++)
        if (is_same_file(output, options->inputs.at[i].text))
            return refuse_output(output);
    const PassOptions *passes = &options->build.passes;
    for (size_t i = 0; i < passes->tunings.count; i++)
        if (is_same_file(output, passes->tunings.at[i].at.file))
            return refuse_output(output);
    return STATUS_OK;
}

Status check_not_read(const char *output, StringVector read, const char *option) {
    for (size_t i = 0; i < read.count; i++)
        if (is_same_file(output, read.at[i]))
            return fail(STATUS_USAGE,
                        "the output '%s' is a file that the source includes\n"
                        "note: name another with %s",
                        output, option);
    return STATUS_OK;
}
