#include "translator/driver/cross.h"

#include "translator/driver/cache/store.h"
#include "translator/driver/prefix.h"
#include "translator/driver/steps.h"

#include <glob.h>
#include <string.h>
#include <sys/utsname.h>

static const CrossHost HOSTS[] = {
    {"aarch64-", "g++-aarch64-linux-gnu"},
    {"arm-", "g++-arm-linux-gnueabihf", true},
    {"armv7", "g++-arm-linux-gnueabihf", true},
};

Status find_cross_host(const char *compiler, const CrossHost **host) {
    const char *name = compiler ? base_name(compiler) : "";
    struct utsname machine;
    uname(&machine);
    *host = NULL;
    if (!strstr(name, "-linux-") || starts_with(name, machine.machine))
        return STATUS_OK;
    for (*host = HOSTS; *host < HOSTS + COUNT_OF(HOSTS); ++*host)
        if (starts_with(name, (*host)->prefix))
            return STATUS_OK;
    return fail(STATUS_USAGE,
                "cannot build for the processor of '%s'\n"
                "note: -ccbin takes a compiler for this machine, for aarch64 or for 32-bit ARM",
                compiler);
}

Status require_cross_compiler(Arena *arena, const CrossHost *host, const char *compiler) {
    return find_program(arena, compiler)
               ? STATUS_OK
               : fail(STATUS_USAGE,
                      "cannot find the cross-compiler '%s'\n"
                      "note: install the package %s, or name another with -ccbin",
                      compiler, host->package);
}

/* "aarch64-linux-gnu-g++-12" gives "aarch64-linux-gnu", and "aarch64-poky-linux-g++" likewise. */
static const char *triple_of(Arena *arena, const char *name) {
    const char *end = strstr(name, "-linux-") + strlen("-linux");
    if (starts_with(end, "-gnu") || starts_with(end, "-musl"))
        end += 1 + strcspn(end + 1, "-");
    return arena_strndup(arena, name, (size_t)(end - name));
}

Status use_host_compiler(Build *build, const char *compiler) {
    Arena *arena = build->arena;
    TRY_STEP(find_cross_host(compiler, &build->cross));
    if (!build->cross)
        return STATUS_OK;
    if (build->verifies || build->scope != CUDAC2C_ONE_TARGET || build->target > BUILD_CPU)
        return fail(STATUS_USAGE,
                    "a program for another processor can have only the target cpu or "
                    "hls, and cannot verify\nnote: leave -ccbin out, to check it here");
    if (build->cross->is_32_bit && build->target != BUILD_CPU)
        return fail(STATUS_USAGE, "a program for a 32-bit processor can have only the target cpu");
    TRY_STEP(require_cross_compiler(arena, build->cross, compiler));
    const char *folder = folder_of(arena, name_from_root(arena, find_program(arena, compiler)));
    Command flags = {arena};
    /* ARM's `char` is unsigned, but the kernels' is signed, as it was where they were verified. */
    ADD_WORDS(&flags, arena_printf(arena, "--target=%s", triple_of(arena, base_name(compiler))),
              arena_printf(arena, "--gcc-toolchain=%s/..", absolute_path(arena, folder)),
              "-fsigned-char", "-Qunused-arguments");
    build->cross_flags = flags.words;
    FOR_EACH(const char, flag, flags.words)
        PUSH(arena, build->settings, flag);
    return STATUS_OK;
}

Command clang_command(const Build *build) {
    Command command = tool_command(build, find_clang());
    add_vector(&command, build->cross_flags);
    return command;
}

static StringVector own_files(const Build *build, const char *pattern) {
    Arena *arena = build->arena;
    const char *escaped = "";
    for (const char *at = build->prefix; *at; at++)
        escaped = arena_printf(arena, "%s%s%c", escaped, *at == '/' ? "" : "\\", *at);
    StringVector paths = {0};
    glob_t found = {0};
    glob(arena_printf(arena, "%s/%s", escaped, pattern), GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        PUSH(arena, paths, arena_strdup(arena, found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

static Command runtime_compiler(const Build *build) {
    Arena *arena = build->arena;
    Command command = clang_command(build);
    ADD_WORDS(&command, "-std=c11", "-D_GNU_SOURCE", is_unoptimized(build) ? "-O0" : "-O2", "-fPIC",
              "-w", "-I", arena_printf(arena, "%s/" RUNTIME_SOURCES, build->prefix), "-I",
              installed_file(build, "include"), "-c");
    FOR_EACH(const char, flag, build->host_flags)
        if (starts_with(flag, "--sysroot="))
            ADD_WORDS(&command, flag);
    return command;
}

/* One clang compiles a whole folder, and leaves the objects in a folder of their own. */
static Status compile_folder(Build *build, const char *name, Command *archiver) {
    Arena *arena = build->arena;
    Command command = runtime_compiler(build);
    command.folder = scratch_file(build, "");
    if (mkdir(command.folder, S_IRWXU) != 0)
        return fail(STATUS_REFUSED, "cannot make the folder '%s'", command.folder);
    FOR_EACH(const char, source,
             own_files(build, arena_printf(arena, RUNTIME_SOURCES "/runtime/%s/*.c", name))) {
        if (same_text(base_name(source), "verilator.c"))
            continue;
        ADD_WORDS(&command, source);
        ADD_WORDS(archiver, arena_printf(arena, "%s/%s", command.folder,
                                         with_extension(arena, base_name(source), ".o")));
    }
    return run_tool(&command);
}

static Digest runtime_key(const Build *build) {
    Digest key = start_digest("cross runtime");
    const char *clang = find_program(build->arena, find_clang());
    digest_texts(&key, runtime_compiler(build).words);
    digest_stamp(&key, clang ? clang : "");
    FOR_EACH(const char, path,
             own_files(build, "{" RUNTIME_SOURCES "/runtime/*/*.[ch],lib/cudac2c/include/*.h,"
                              "lib/cudac2c/include/cudac2c/*.{h,def}}"))
        digest_stamp(&key, path);
    return key;
}

Status build_cross_runtime(Build *build, const char **archive) {
    static const char *const FOLDERS[] = {"api", "cpu", "system"};
    Arena *arena = build->arena;
    Store store = open_store(arena);
    Digest key = runtime_key(build);
    Entry entry = store.folder ? load_entry(&store, &key) : (Entry){0};
    *archive = scratch_file(build, ".a");
    if (entry.count == 1 && write_files(arena, &(OutputFile){*archive, entry.at[0]}, 1))
        return STATUS_OK;
    fputs("cudac2c: building the runtime for the other processor, which is then kept\n", stderr);
    Command archiver = tool_command(build, llvm_tool(arena, "llvm-ar"));
    ADD_WORDS(&archiver, "qcs", *archive);
    for (size_t i = 0; i < COUNT_OF(FOLDERS); i++)
        TRY_STEP(compile_folder(build, FOLDERS[i], &archiver));
    TRY_STEP(run_tool(&archiver));
    Contents contents = read_file(arena, *archive);
    if (store.folder && contents.bytes)
        save_entry(&store, &key, (Entry){&contents, 1});
    return STATUS_OK;
}
