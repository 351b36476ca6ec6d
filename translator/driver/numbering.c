/* A launch finds its kernel by mangled name, and a lambda or local type is mangled by its number
 * within its function. If the preprocessor shows one to only the host or only the device, the two
 * sides number the later ones differently, and a launch could run another's kernel.
 *
 * So if any kernel's name holds such a type, both sides must define them on the same lines. */
#include "ir/basics.h"
#include "translator/driver/file.h"
#include "translator/driver/steps.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef VECTOR(Location) LocationVector;

/* In the Itanium ABI, 'Z' and a function's name begin a local name, and "Ul" a lambda's. A user's
 * identifier may look the same, which only costs the comparison. */
static bool may_name_local_type(const char *symbol) {
    for (const char *at = symbol; *at; at++)
        if ((at[0] == 'Z' && (isdigit(at[1]) || at[1] == 'N' || at[1] == 'L' || at[1] == 'Z')) ||
            (at[0] == 'U' && (at[1] == 'l' || at[1] == 't')) || at[0] == '$')
            return true;
    return false;
}

static bool launches_local_type(Contents object) {
    static const char STUB[] = "__device_stub__";
    const char *end = object.bytes + object.size, *at = object.bytes;
    while (at && (at = memmem(at, (size_t)(end - at), STUB, strlen(STUB)))) {
        if (may_name_local_type(at))
            return true;
        at += strlen(at);
    }
    return false;
}

static bool is_word(const char *at, size_t length, const char *word) {
    return length == strlen(word) && memcmp(at, word, length) == 0;
}

/* Counts class keys, and brackets that follow no operand, which introduce lambdas. */
static unsigned count_types(const char *at, bool *after_operand) {
    unsigned count = 0;
    while (*at) {
        size_t length = word_length(at);
        if (length > 0) {
            count += is_word(at, length, "struct") || is_word(at, length, "class") ||
                     is_word(at, length, "union") || is_word(at, length, "enum");
            *after_operand = !is_word(at, length, "return");
            at += length;
        } else if (*at == '"' || *at == '\'') {
            *after_operand = true;
            at = skip_comment_or_literal(at);
        } else {
            count += *at == '[' && !*after_operand;
            if (!isspace((unsigned char)*at))
                *after_operand = *at == ')' || *at == ']';
            at++;
        }
    }
    return count;
}

/* Reads `# 12 "file" 1 3`. A 3 marks a system header, which gets no file. */
static bool read_line_marker(Arena *arena, const char *line, Location *at) {
    const char *open = strchr(line, '"'), *close = strrchr(line, '"');
    if (line[0] != '#' || line[1] != ' ' || open == close)
        return false;
    at->line = (unsigned)strtoul(line + 1, NULL, 10);
    at->file =
        strchr(close, '3') ? NULL : arena_strndup(arena, open + 1, (size_t)(close - open - 1));
    return true;
}

static Status find_types(Build *build, const char *source, const char *side,
                         LocationVector *types) {
    const char *output = scratch_file(build, ".ii");
    Command command = host_command(build, (Input){source, INPUT_CUDA});
    ADD_WORDS(&command, side, "-w", "-E", "-o", output);
    TRY_STEP(run_tool(&command));
    char *rest = (char *)read_file(build->arena, output).bytes;
    Location at = {.column = 1};
    bool after_operand = false;
    for (char *line; (line = strsep(&rest, "\n"));) {
        if (read_line_marker(build->arena, line, &at))
            continue;
        for (unsigned count = at.file ? count_types(line, &after_operand) : 0; count > 0; count--)
            PUSH(build->arena, *types, at);
        at.line++;
    }
    return STATUS_OK;
}

static bool is_same_line(Location a, Location b) {
    return a.line == b.line && strcmp(a.file, b.file) == 0;
}

Status check_local_types(Build *build, const char *source, const char *host_object) {
    if (!launches_local_type(read_file(build->arena, host_object)))
        return STATUS_OK;
    LocationVector host = {0}, device = {0};
    TRY_STEP(find_types(build, source, "--cuda-host-only", &host));
    TRY_STEP(find_types(build, source, "--cuda-device-only", &device));
    size_t same = 0;
    while (same < host.count && same < device.count && is_same_line(host.at[same], device.at[same]))
        same++;
    if (same == host.count && same == device.count)
        return STATUS_OK;
    bool on_host =
        same == device.count || (same < host.count && host.at[same].line <= device.at[same].line);
    diag_error(build->diag, on_host ? host.at[same] : device.at[same],
               "only the %s sees this lambda or type, so a kernel that takes a lambda or a local "
               "type could be mistaken for another",
               on_host ? "host" : "device");
    diag_note(build->diag, "define it whether or not __CUDA_ARCH__ is defined");
    return STATUS_REFUSED;
}
