#include "translator/cli/recorded_flags.h"

#include "translator/cli/words.h"
#include "translator/driver/file.h"
#include "translator/import/database.h"

#include <string.h>

static const char DATABASE[] = "compile_commands.json", OPTIONS_FILE[] = "--options-file";

typedef struct {
    const char *spelling, *name;
    bool is_path;
} Flag;

/* In the spellings of gcc, clang and nvcc. One with no name is passed over, with its value. */
static const Flag FLAGS[] = {
    {"-I", "-I", true},
    {"--include-path", "-I", true},
    {"-iquote", "-I", true},
    {"-isystem", "-isystem", true},
    {"--system-include", "-isystem", true},
    {"-include-pch"},
    {"-include", "-include", true},
    {"--pre-include", "-include", true},
    {"-D", "-D"},
    {"--define-macro", "-D"},
    {"-U", "-U"},
    {"--undefine-macro", "-U"},
    {"-std", "-std"},
    {"--std", "-std"},
    {"-arch", "-arch"},
    {"--gpu-architecture", "-arch"},
    {"--cuda-gpu-arch", "-arch"},
    {"-gencode", "-gencode"},
    {"--generate-code", "-gencode"},
    {"-ftz", "-ftz"},
    {"--ftz", "-ftz"},
    {OPTIONS_FILE, OPTIONS_FILE, true},
    {"-optf", OPTIONS_FILE, true},
};

static const char *in_folder(Arena *arena, const char *folder, const char *path) {
    return *path == '/' ? path : arena_printf(arena, "%s/%s", folder, path);
}

/* Moves `index` past a separate value. NULL if the word is none of FLAGS. */
static const Flag *match_flag(StringVector words, size_t *index, const char **value) {
    for (const Flag *flag = FLAGS; flag < FLAGS + COUNT_OF(FLAGS); flag++) {
        size_t length = strlen(flag->spelling);
        if (strncmp(words.at[*index], flag->spelling, length) != 0)
            continue;
        *value = words.at[*index] + length;
        if (**value == '=')
            ++*value;
        else if (!**value && *index + 1 < words.count)
            *value = words.at[++*index];
        return **value ? flag : NULL;
    }
    return NULL;
}

/* CMake gives nvcc its include folders in a file of options, which names no further one. */
static Status keep_flags(Arena *arena, const char *folder, StringVector words, bool is_nested,
                         StringVector *flags) {
    for (size_t i = 0; i < words.count; i++) {
        if (words.at[i][0] == '-' &&
            same_text(words.at[i] + strspn(words.at[i], "-"), "use_fast_math")) {
            PUSH(arena, *flags, "--use_fast_math");
            PUSH(arena, *flags, "");
        }
        const char *value;
        const Flag *flag = match_flag(words, &i, &value);
        if (!flag || !flag->name || (strcmp(flag->name, "-std") == 0 && !strstr(value, "++")))
            continue;
        const char *path = flag->is_path ? in_folder(arena, folder, value) : value;
        if (flag->name != OPTIONS_FILE) {
            /* -include also looks in the include folders. */
            bool is_searched_for = strcmp(flag->name, "-include") == 0 && !is_file(path);
            PUSH(arena, *flags, flag->name);
            PUSH(arena, *flags, is_searched_for ? value : path);
            continue;
        }
        const char *text = read_file(arena, path).bytes;
        if (!text || is_nested)
            return fail(STATUS_REFUSED, "cannot read the options file '%s'", path);
        StringVector more = split_words(arena, text);
        TRY_STEP(keep_flags(arena, folder, more, true, flags));
    }
    return STATUS_OK;
}

static const CompileCommand *find_command(Arena *arena, CompileCommands commands,
                                          const char *source) {
    for (size_t i = 0; i < commands.count; i++)
        if (is_same_file(source, in_folder(arena, commands.at[i].folder, commands.at[i].file)))
            return &commands.at[i];
    return NULL;
}

static bool are_same(StringVector words, StringVector others) {
    for (size_t i = 0; i < words.count && words.count == others.count; i++)
        if (strcmp(words.at[i], others.at[i]) != 0)
            return false;
    return words.count == others.count;
}

Status read_recorded_flags(Arena *arena, const char *database, InputVector inputs,
                           StringVector *flags) {
    const char *folder =
        strcmp(base_name(database), DATABASE) == 0 ? folder_of(arena, database) : database;
    const char *path = in_folder(arena, folder, DATABASE), *first = NULL;
    CompileCommands commands = {0};
    if (!check_readable(path))
        return STATUS_REFUSED;
    if (!read_compile_commands(arena, folder, &commands))
        return fail(STATUS_REFUSED,
                    "'%s' is not a compilation database\nnote: it must be JSON in UTF-8, with only "
                    "clang's keys; have your build system write it again",
                    path);
    for (size_t i = 0; i < inputs.count; i++) {
        const char *source = inputs.at[i].text;
        if (inputs.at[i].kind == INPUT_FOR_LINKER)
            continue;
        const CompileCommand *command = find_command(arena, commands, source);
        if (!command)
            return fail(STATUS_REFUSED,
                        "'%s' has no entry for '%s'\nnote: give its -I and -D flags in place of -p",
                        path, source);
        StringVector own = {0};
        TRY_STEP(keep_flags(arena, command->folder, command->words, false, &own));
        if (first && !are_same(own, *flags))
            return fail(STATUS_REFUSED,
                        "'%s' gives '%s' and '%s' different flags\n"
                        "note: build each with 'cudac2c cc -c', and give the objects",
                        path, first, source);
        first = source;
        *flags = own;
    }
    return STATUS_OK;
}
