/* nvcc's options, in terms of our preprocessor, compilers and linker. */
#include "translator/cli/option_actions.h"
#include "translator/driver/file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The preprocessor. */

/* Makefiles name a CUDA toolkit's headers, which would come before ours. */
static bool is_toolkit_folder(Arena *arena, const char *folder) {
    return is_file(arena_printf(arena, "%s/cuda_runtime_api.h", folder));
}

APPLY(add_preprocessor) {
    Build *build = &options->build;
    if ((same_text(name, "-I") || same_text(name, "-isystem")) &&
        is_toolkit_folder(build->arena, value))
        return STATUS_OK;
    PUSH(build->arena, build->preprocessor, name);
    PUSH(build->arena, build->preprocessor, value);
    return STATUS_OK;
}

/* Whether a definition begins here. Outside `cc`, a bare name is more likely a part of a value. */
static bool begins_definition(const Options *options, const char *text) {
    size_t length = word_length(text);
    bool is_bare = options->command == COMMAND_CC && (text[length] == ',' || !text[length]);
    return length > 0 && !isdigit((unsigned char)*text) && (text[length] == '=' || is_bare);
}

/* nvcc takes a list, in which `\,` is a plain comma. */
APPLY(add_definitions) {
    char *definition = arena_alloc(options->build.arena, strlen(value) + 1), *end = definition;
    int depth = 0;
    for (bool is_quoted = false; *value; *end++ = *value++) {
        is_quoted ^= *value == '"';
        depth += (strchr("({", *value) != NULL) - (strchr(")}", *value) != NULL);
        if (starts_with(value, "\\,")) {
            value++;
        } else if (*value == ',' && !is_quoted && !depth && begins_definition(options, value + 1)) {
            TRY_STEP(add_preprocessor(options, name, definition));
            return add_definitions(options, name, value + 1);
        }
    }
    return add_preprocessor(options, name, definition);
}

/* These modes are always on here, but programs test for them. */
APPLY(define_mode) {
    (void)value;
    return add_preprocessor(options, "-D",
                            same_text(name, "-G")       ? "__CUDACC_DEBUG__"
                            : strstr(name, "constexpr") ? "__CUDACC_RELAXED_CONSTEXPR__"
                                                        : "__CUDACC_EXTENDED_LAMBDA__");
}

/* From `sm_75`, `compute_90a` or `arch=compute_80,code=sm_86`. */
APPLY(add_architecture) {
    if (same_text(value, "native") || same_text(value, "all") || same_text(value, "all-major"))
        return STATUS_OK;
    const char *start = strstr(value, "arch="), *digits = strchr(start ? start : value, '_');
    unsigned long capability = digits ? strtoul(digits + 1, NULL, 10) : 0;
    if (capability < 10 || capability > 999)
        return bad_value(name, value, "an architecture, such as sm_75 or compute_75");
    Build *build = &options->build;
    unsigned architecture = 10 * (unsigned)capability;
    size_t place = 0;
    while (place < build->architectures.count && build->architectures.at[place] < architecture)
        place++;
    if (place < build->architectures.count && build->architectures.at[place] == architecture)
        return STATUS_OK;
    PUSH(build->arena, build->architectures, 0);
    unsigned *later = &build->architectures.at[place];
    memmove(later + 1, later, (build->architectures.count - 1 - place) * sizeof *later);
    *later = architecture;
    return STATUS_OK;
}

APPLY(set_standard) {
    static const char *const YEARS[] = {"98", "03", "0x", "11", "14", "17", "20", "23"};
    const char *year = starts_with(value, "c++")     ? value + strlen("c++")
                       : starts_with(value, "gnu++") ? value + strlen("gnu++")
                                                     : "";
    for (size_t i = 0; i < COUNT_OF(YEARS); i++) {
        if (same_text(year, YEARS[i])) {
            /* Our device headers are C++11. */
            options->build.standard =
                arena_printf(options->build.arena, "-std=gnu++%s", i < 3 ? "11" : year);
            return STATUS_OK;
        }
    }
    return bad_value(name, value, "c++03, c++11, c++14, c++17, c++20 or c++23");
}

APPLY(set_language) {
    options->language = value;
    bool is_known = same_text(value, "cu") || same_text(value, "c") || same_text(value, "c++");
    return is_known ? STATUS_OK : bad_value(name, value, "cu, c or c++");
}

APPLY(set_dependency_mode) {
    (void)value;
    options->dependencies.mode = name;
    if (!strchr(name, 'D'))
        options->stop = STOP_AFTER_PREPROCESS;
    return STATUS_OK;
}

/* The compilers. */

/* The choice of processor, and what a debugger or a sanitizer needs, apply to the translated
 * kernels too. */
static Status add_host_flag(Options *options, const char *flag) {
    Build *build = &options->build;
    if (flag[0] == '-' && flag[1] && strchr("DUI", flag[1]) && flag[2])
        return add_preprocessor(options, arena_strndup(build->arena, flag, 2), flag + 2);
    if (starts_with(flag, "-std=") && strstr(flag, "++"))
        return set_standard(options, "-std", flag + strlen("-std="));
    PUSH(build->arena, build->host_flags, flag);
    if (same_text(flag, "-O0") || same_text(flag, "-g") || starts_with(flag, "-fsanitize") ||
        starts_with(flag, "-fno-sanitize") || starts_with(flag, "-mno-") ||
        starts_with(flag, "-mtune=") || starts_with(flag, "-mprefer-vector-width="))
        PUSH(build->arena, build->kernel_flags, flag);
    if (starts_with(flag, "-march="))
        build->processor = flag + strlen("-march=");
    return STATUS_OK;
}

/* Cuts the next flag from a list. A comma separates flags only before a dash, as a flag's own value
 * may hold commas. nvcc drops double quotes, and gives the rest to a shell. */
static char *next_flag(char **rest) {
    char *flag = *rest + strspn(*rest, " ,\""), *from = flag, *to = flag;
    bool passes_on = starts_with(flag, "-Wl,") || starts_with(flag, "-Wp,"), is_quoted = false;
    for (; *from; from++) {
        if (!is_quoted && (*from == ' ' || *from == '"' || (!passes_on && starts_with(from, ",-"))))
            break;
        is_quoted ^= *from == '\'';
        if (*from == '\\' && from[1] && !is_quoted)
            *to++ = *++from;
        else if (*from != '\'')
            *to++ = *from;
    }
    *rest = *from ? from + 1 : from;
    *to = '\0';
    return *flag ? flag : NULL;
}

APPLY(add_host_flags) {
    (void)name;
    char *rest = arena_strdup(options->build.arena, value);
    for (const char *flag; (flag = next_flag(&rest));)
        TRY_STEP(add_host_flag(options, flag));
    return STATUS_OK;
}

APPLY(pass_to_host) {
    (void)value;
    return add_host_flag(options, name);
}

APPLY(pass_value_to_host) {
    return add_host_flag(options, arena_printf(options->build.arena, "%s=%s", name, value));
}

APPLY(set_optimization) {
    if (value[1] != '\0' || !strchr("0123456789s", value[0]))
        return bad_value(name, value, "a level from 0 to 3");
    char level = isdigit((unsigned char)value[0]) && value[0] > '3' ? '3' : value[0];
    return add_host_flag(options, arena_printf(options->build.arena, "-O%c", level));
}

static Status check_truth(const char *name, const char *value) {
    bool is_known = same_text(value, "true") || same_text(value, "false");
    return is_known ? STATUS_OK : bad_value(name, value, "true or false");
}

APPLY(set_fmad) {
    options->build.passes.fmad = same_text(value, "true") ? FMAD_TRUE : FMAD_FALSE;
    return check_truth(name, value);
}

APPLY(set_ftz) {
    options->build.has_ftz = true;
    options->build.flushes_subnormals = same_text(value, "true");
    return check_truth(name, value);
}

APPLY(set_fast_math) {
    (void)name, (void)value;
    options->build.passes.fast_math = true;
    options->build.flushes_subnormals |= !options->build.has_ftz;
    return STATUS_OK;
}

APPLY(add_sanitizers) {
    (void)value;
    return add_host_flags(options, name,
                          "-g -fsanitize=address,undefined -fno-sanitize-recover=all");
}

APPLY(set_separate) {
    options->build.links_separately = same_text(value, "true");
    return check_truth(name, value);
}

APPLY(set_phase) {
    (void)value;
    options->build.links_separately |= same_text(name, "-dc");
    if (same_text(name, "-E"))
        options->stop = STOP_AFTER_PREPROCESS;
    else if (same_text(name, "-cuda"))
        options->stop = STOP_AFTER_SOURCE_FILE;
    else if (same_text(name, "-dlink"))
        options->link = LINK_DEVICE_CODE;
    else if (same_text(name, "-lib"))
        options->link = LINK_ARCHIVE;
    else if (same_text(name, "-shared"))
        options->link = options->link == LINK_PROGRAM ? LINK_SHARED : options->link;
    else if (options->stop == STOP_AFTER_LINK)
        options->stop = STOP_AFTER_COMPILE;
    return STATUS_OK;
}

APPLY(set_default_stream) {
    if (same_text(value, "per-thread"))
        return add_preprocessor(options, "-D", "CUDA_API_PER_THREAD_DEFAULT_STREAM=1");
    bool is_known = same_text(value, "legacy") || same_text(value, "null");
    return is_known ? STATUS_OK : bad_value(name, value, "legacy or per-thread");
}

APPLY(refuse_gpu_output) {
    (void)options, (void)value;
    return fail(STATUS_USAGE,
                "%s asks for GPU code, which cudac2c does not make\n"
                "note: 'cudac2c FILE.cu' writes the kernels as C",
                name);
}

APPLY(refuse_option) {
    (void)options, (void)value;
    return fail(STATUS_USAGE,
                "%s concerns nvcc's own steps and files, which cudac2c does not have\n"
                "note: leave it out; -v prints the commands that build a program",
                name);
}

APPLY(list_architectures) {
    (void)value;
    options->listed_architectures = strstr(name, "arch") ? "compute" : "sm";
    return STATUS_OK;
}

/* The linker. */

static void add_linker_word(Options *options, const char *word) {
    PUSH(options->build.arena, options->inputs, ((Input){word, INPUT_FOR_LINKER}));
}

APPLY(add_library) {
    static const char *const SUPPLIED[] = {
        "cuda",       "cudart",        "cudart_static", "cudadevrt",      "culibos",
        "nvToolsExt", "cublas",        "cublas_static", "cufft",          "cufft_static",
        "curand",     "curand_static", "cusparse",      "cusparse_static"};
    static const char *const CLOSED[] = {"cublasLt", "cufft", "cusparseLt", "cusolver", "cudnn",
                                         "npp",      "nvrtc", "nvjpeg",     "nccl"};
    for (size_t i = 0; i < COUNT_OF(SUPPLIED); i++)
        if (same_text(value, SUPPLIED[i]))
            return STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(CLOSED); i++) {
        if (starts_with(value, CLOSED[i])) {
            warn_user("-l%s is left out: it is a closed library, which needs a GPU", value);
            return STATUS_OK;
        }
    }
    add_linker_word(options, arena_printf(options->build.arena, "%s%s", name, value));
    return STATUS_OK;
}

APPLY(set_runtime) {
    options->build.runtime = same_text(value, "static")   ? RUNTIME_STATIC
                             : same_text(value, "shared") ? RUNTIME_SHARED
                                                          : RUNTIME_UNSAID;
    bool is_known = options->build.runtime || same_text(value, "none");
    return is_known ? STATUS_OK : bad_value(name, value, "static, shared or none");
}

/* A flag for the linker keeps its place among the files. */
Status forward_to_host(Options *options, const char *flag) {
    PUSH(options->build.arena, options->build.settings, flag);
    if (!starts_with(flag, "-Wl,"))
        return add_host_flag(options, flag);
    add_linker_word(options, flag);
    return STATUS_OK;
}

APPLY(add_linker_flags) {
    (void)name;
    char *rest = arena_strdup(options->build.arena, value);
    for (const char *flag; (flag = strtok_r(rest, ", ", &rest));)
        add_linker_word(options, arena_printf(options->build.arena, "-Wl,%s", flag));
    return STATUS_OK;
}
