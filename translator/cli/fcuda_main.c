/* The `fcuda` command: FCUDA's command line, include path and output path. */
#include "translator/driver/file.h"
#include "translator/driver/overlay.h"
#include "translator/driver/prefix.h"
#include "translator/driver/status.h"
#include "translator/estimate/device.h"
#include "translator/translate.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char USAGE[] =
    "usage: fcuda FILE [-preproc-options \"FLAGS\"] [-param_core] [-wrapper]\n"
    "\n"
    "Translates FILE's kernels to C with FCUDA's calling conventions, and writes\n"
    "fcuda_output/NAME beside FILE.\n"
    "\n"
    "  -preproc-options \"FLAGS\"  -I, -D, -U, -include, -isystem and -std= flags for FILE\n"
    "  -param_core               one function per kernel, which takes num_cores and core_id;\n"
    "                            without it, a function KERNEL_core<c> for each core\n"
    "  -wrapper                  also the wrappers fcuda<i> and fcuda; implies "
    "-param_core\n"
    "  --help, --version\n"
    "\n"
    "Headers are looked for beside FILE, then in $BENCHMARK_DIR or the current folder.\n";

/* FCUDA takes these from Cetus, its parser. None of them matters here. */
static const char *const CETUS_OPTIONS[] = {"Fcuda",
                                            "alias",
                                            "callgraph",
                                            "ddt",
                                            "dump-options",
                                            "dump-system-options",
                                            "expand-all-header",
                                            "expand-user-header",
                                            "induction",
                                            "load-options",
                                            "loop-interchange",
                                            "loop-tiling",
                                            "macro",
                                            "normalize-loops",
                                            "normalize-return-stmt",
                                            "ompGen",
                                            "outdir",
                                            "parallelize-loops",
                                            "parser",
                                            "preprocessor",
                                            "preserve-KR-function",
                                            "privatize",
                                            "profile-loops",
                                            "profitable-omp",
                                            "range",
                                            "reduction",
                                            "skip-procedures",
                                            "teliminate-branch",
                                            "tinline",
                                            "tsingle-call",
                                            "tsingle-declarator",
                                            "tsingle-return",
                                            "verbosity"};

static bool is_option(const char *argument, const char *name) {
    size_t length = strlen(name);
    argument += argument[1] == '-' ? 2 : 1;
    return strncmp(argument, name, length) == 0 && (!argument[length] || argument[length] == '=');
}

static bool is_cetus_option(const char *argument) {
    for (size_t i = 0; i < COUNT_OF(CETUS_OPTIONS); i++)
        if (is_option(argument, CETUS_OPTIONS[i]))
            return true;
    return false;
}

static int usage_error(const char *fault, const char *argument) {
    fprintf(stderr, "fcuda: error: %s%s\nnote: run `fcuda --help`\n", fault, argument);
    return STATUS_USAGE;
}

/* Splits at white space, as FCUDA does. False if the last flag lacks its value. */
static bool add_preprocessor_flags(Arena *arena, StringVector *flags, const char *text) {
    static const char *const KNOWN[] = {"-I", "-D", "-U", "-include", "-isystem", "-std="};
    static const char SPACE[] = " \t\r\n";
    char *rest;
    for (char *word = strtok_r(arena_strdup(arena, text), SPACE, &rest); word;
         word = strtok_r(NULL, SPACE, &rest)) {
        size_t i = 0;
        while (i < COUNT_OF(KNOWN) && strncmp(word, KNOWN[i], strlen(KNOWN[i])) != 0)
            i++;
        if (i == COUNT_OF(KNOWN)) {
            fprintf(stderr, "fcuda: warning: ignoring the preprocessor flag `%s`\n", word);
            continue;
        }
        PUSH(arena, *flags, word);
        if (strcmp(word, KNOWN[i]) != 0)
            continue;
        const char *value = strtok_r(NULL, SPACE, &rest);
        if (!value)
            return false;
        PUSH(arena, *flags, value);
    }
    return true;
}

enum { GO_ON = -1 };

/* Gives GO_ON, or the exit status. */
static int read_arguments(Arena *arena, char **arguments, TranslateOptions *options,
                          StringVector *flags) {
    for (const char *argument; (argument = *arguments++);) {
        if (argument[0] != '-') {
            if (options->import.source)
                return usage_error("there is a second input file, ", argument);
            options->import.source = argument;
        } else if (is_option(argument, "help") || is_option(argument, "version")) {
            fputs(is_option(argument, "help") ? USAGE : "fcuda (cudac2c) " CUDAC2C_VERSION "\n",
                  stdout);
            return EXIT_SUCCESS;
        } else if (is_option(argument, "preproc-options")) {
            const char *text = *arguments++;
            if (!text || !add_preprocessor_flags(arena, flags, text))
                return usage_error("a value is missing after or within ", argument);
        } else if (is_option(argument, "param_core") || is_option(argument, "wrapper")) {
            options->passes.fcuda.param_core = true;
            options->passes.fcuda.wrapper |= is_option(argument, "wrapper");
        } else if (!is_cetus_option(argument)) {
            fprintf(stderr, "fcuda: warning: ignoring the unknown option `%s`\n", argument);
        }
    }
    return options->import.source ? GO_ON : usage_error("there is no input file", "");
}

static void set_flags(Arena *arena, ImportOptions *import, StringVector user_flags) {
    const char *benchmark = getenv("BENCHMARK_DIR");
    PUSH(arena, import->flags, arena_printf(arena, "-I%s", folder_of(arena, import->source)));
    PUSH(arena, import->flags,
         arena_printf(arena, "-I%s", benchmark && *benchmark ? benchmark : "."));
    PUSH_ALL(arena, import->flags, user_flags);
    Command flags = {arena, import->flags};
    add_source_overlay(&flags, import->source);
    import->flags = flags.words;
}

/* FCUDA's scripts take the folder's existence for success, so a failure must not leave one. */
static bool write_output(Arena *arena, const char *source, const char *text) {
    const char *folder = arena_printf(arena, "%s/fcuda_output", folder_of(arena, source));
    bool is_new = mkdir(folder, S_IRWXU | S_IRWXG | S_IRWXO) == 0;
    if (!is_new && errno != EEXIST) {
        fprintf(stderr, "fcuda: error: cannot create %s: %s\n", folder, strerror(errno));
        return false;
    }
    if (write_file(arena, arena_printf(arena, "%s/%s", folder, base_name(source)), text))
        return true;
    if (is_new)
        rmdir(folder);
    return false;
}

static int run(Arena *arena, char **arguments) {
    TranslateOptions options = {
        .import.is_fcuda = true,
        .passes = {.target = TARGET_HLS, .platform = default_platform(), .fcuda.enabled = true}};
    StringVector user_flags = {0};
    int status = read_arguments(arena, arguments, &options, &user_flags);
    if (status != GO_ON)
        return status;
    const char *source = options.import.source;
    if (!check_readable(source))
        return STATUS_USAGE;
    if (!check_source(source))
        return STATUS_REFUSED;
    options.import.prefix = find_prefix(arena);
    if (!options.import.prefix)
        return STATUS_USAGE;
    set_flags(arena, &options.import, user_flags);

    Diagnostics diag = {arena, stderr};
    Translation translation;
    bool done = translate(arena, &diag, &options, &translation) &&
                write_output(arena, source, translation.source);
    return done ? EXIT_SUCCESS : STATUS_REFUSED;
}

int main(int argc, char **argv) {
    Arena *arena = arena_create();
    int status = run(arena, argv + (argc > 0));
    arena_destroy(arena);
    return status;
}
