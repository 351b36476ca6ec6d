/* Objects to a program or a library. */
#include "translator/driver/cache/cache.h"
#include "translator/driver/cross.h"
#include "translator/driver/file.h"
#include "translator/driver/prefix.h"
#include "translator/driver/steps.h"
#include "translator/rtl/model.h"

#include <string.h>

/* The file that a linker input stands for, if it may hold our objects; or NULL. */
static const char *file_of(const Build *build, const char *word) {
    if (word[0] != '-')
        return strstr(base_name(word), ".so") ? NULL : word;
    for (size_t i = 0; word[1] == 'l' && i < build->library_folders.count; i++) {
        const char *path =
            arena_printf(build->arena, "%s/lib%s.a", build->library_folders.at[i], word + 2);
        if (is_file(path))
            return path;
    }
    return NULL;
}

static StringVector files_of(const Build *build, StringVector words, StringVector files) {
    for (size_t i = 0; i < words.count; i++) {
        const char *file = file_of(build, words.at[i]);
        if (file)
            PUSH(build->arena, files, file);
    }
    return files;
}

/* All that a process loads shares one runtime. A program with a copy of its own exports that. */
static const char *sharing_of_runtime(const Build *build, LinkKind kind) {
    bool is_shared = build->runtime ? build->runtime == RUNTIME_SHARED : kind == LINK_SHARED;
    return is_shared && !build->cross
               ? installed_file(build, "libcudac2c_shared.so")
               : "-Wl,--export-dynamic-symbol=cuda*,--export-dynamic-symbol=__cuda*";
}

static Status make_archive(Build *build, StringVector words, const char *output) {
    Command command = tool_command(build, llvm_tool(build->arena, "llvm-ar"));
    ADD_WORDS(&command, "qcsL", output);
    for (size_t i = 0; i < words.count; i++)
        if (words.at[i][0] != '-')
            ADD_WORDS(&command, words.at[i]);
    return run_tool(&command);
}

static Status make_device_object(Build *build, StringVector objects, const char *output) {
    if (objects.count > 0)
        return merge_objects(build, objects, output);
    Command command = clang_command(build);
    ADD_WORDS(&command, "-x", "c", "-c", "/dev/null", "-o", output);
    return run_tool(&command);
}

/* The predefined reductions and the libraries are built only for this machine. */
static Status add_runtime(Build *build, Command *command) {
    static const char *const LIBRARIES[] = {"libcudac2c_reduce.a", "libcublas.a", "libcufft.a",
                                            "libcurand.a", "libcusparse.a"};
    const char *runtime = installed_file(build, "libcudart.a");
    if (build->cross)
        TRY_STEP(build_cross_runtime(build, &runtime));
    for (size_t i = 0; !build->cross && i < COUNT_OF(LIBRARIES); i++)
        if (is_file(installed_file(build, LIBRARIES[i])))
            ADD_WORDS(command, installed_file(build, LIBRARIES[i]));
    ADD_WORDS(command, runtime, "-pthread", "-ldl", "-lm");
#ifdef CUDAC2C_SANITIZERS
    if (!build->cross)
        ADD_WORDS(command, CUDAC2C_SANITIZERS);
#endif
    return STATUS_OK;
}

static Status run_linker(Build *build, StringVector objects, StringVector words, LinkKind kind,
                         const char *output) {
    Command command = clang_command(build);
    ADD_WORDS(&command, "--driver-mode=g++", "-Qunused-arguments", "-Wno-unknown-warning-option",
              "-o", output);
    if (kind == LINK_SHARED)
        ADD_WORDS(&command, "-shared");
    add_vector(&command, build->host_flags);
    for (size_t i = 0; i < build->library_folders.count; i++)
        ADD_WORDS(&command, "-L", build->library_folders.at[i]);
    add_vector(&command, objects);
    add_vector(&command, words);
    TRY_STEP(add_runtime(build, &command));
    return run_tool(&command);
}

/* Gives the linker's inputs in order. Every file's errors are reported, not only the first's. */
static Status compile_inputs(Build *build, InputVector inputs, bool merges, StringVector *words) {
    Status status = STATUS_OK;
    for (size_t i = 0; i < inputs.count && status != STATUS_USAGE; i++) {
        Input input = inputs.at[i];
        Status result = STATUS_OK;
        if (input.kind == INPUT_FOR_LINKER) {
            PUSH(build->arena, *words, input.text);
        } else if (merges) {
            const char *object = scratch_file(build, ".o");
            PUSH(build->arena, *words, object);
            result = compile_object(build, input, object, (StringVector){0});
        } else {
            result = compile_with_cache(build, input, words);
        }
        status = result != STATUS_OK ? result : status;
    }
    return status;
}

/* With no unit, a program has one cpu device and is not verified. */
static bool needs_stand_in(const Build *build, InputVector inputs) {
    for (size_t i = 0; i < inputs.count; i++)
        if (inputs.at[i].kind == INPUT_CUDA)
            return false;
    return build->verifies || build->target != BUILD_CPU || build->scope == CUDAC2C_ALL_TARGETS;
}

Status link_inputs(Build *build, InputVector inputs, LinkKind kind, const char *output) {
    if (build->is_nocl && kind == LINK_PROGRAM)
        return link_nocl(build, inputs, output);
    StringVector words = {0}, device_objects = {0};
    TRY_STEP(compile_inputs(build, inputs, kind == LINK_ARCHIVE, &words));
    if (kind == LINK_ARCHIVE)
        return make_archive(build, words, output);
    TRY_STEP(link_device_code(build, files_of(build, words, (StringVector){0}), &device_objects));
    if (kind == LINK_DEVICE_CODE)
        return make_device_object(build, device_objects, output);
    TRY_STEP(add_model_library(build, files_of(build, words, device_objects), &words));
    if (kind == LINK_PROGRAM && needs_stand_in(build, inputs))
        TRY_STEP(compile_stand_in(build, &words));
    PUSH(build->arena, words, sharing_of_runtime(build, kind));
    return run_linker(build, device_objects, words, kind, output);
}
