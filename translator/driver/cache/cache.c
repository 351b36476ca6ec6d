#include "translator/driver/cache/cache.h"

#include "ir/basics.h"
#include "translator/driver/cache/includes.h"
#include "translator/driver/cache/tools.h"
#include "translator/driver/steps.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *path;
    Includes includes;
} Source;

struct Cache {
    Store store;
    Digest tools, options; /* the second continues the first */
    VECTOR(Source) sources;
};

/* Keys. */

/* Whether a flag is known to make the compiler read no other file, and write only its output. */
static bool is_plain_flag(const char *flag) {
    static const char *const STARTS[] = {"-O",    "-m",    "-std=",    "-fsanitize=", "-fno-",
                                         "-fPIC", "-fpic", "-fopenmp", "-pthread"};
    for (size_t i = 0; i < COUNT_OF(STARTS); i++)
        if (starts_with(flag, STARTS[i]))
            return true;
    return strcmp(flag, "-g") == 0 || strcmp(flag, "-w") == 0 ||
           (starts_with(flag, "-W") && !strchr(flag, ','));
}

static bool is_cacheable(const Build *build) {
    for (size_t i = 0; i < build->host_flags.count; i++)
        if (!is_plain_flag(build->host_flags.at[i]))
            return false;
    for (size_t i = 0; i < build->preprocessor.count; i++)
        if (has_unseen_input(build->preprocessor.at[i]))
            return false;
    return !build->is_verbose && !build->passes.dump_after;
}

static Digest describe_options(const Build *build, Digest digest) {
    digest_texts(&digest, build->settings);
    digest_text(&digest, build_target_name(build->target));
    digest_text(&digest, build->verifies ? "verify" : "run");
    digest_text(&digest, absolute_path(build->arena, "."));
    return digest;
}

static void scan_sources(Build *build, Cache *cache, InputVector inputs, StringVector folders) {
    static const char *const OURS[] = {"lib/cudac2c/include", "include", "lib/cudac2c/absent",
                                       "lib/cudac2c/nocl/include"};
    Command forced = {.arena = build->arena};
    for (size_t i = 0; i < build->preprocessor.count; i += 2) {
        const char *flag = build->preprocessor.at[i], *value = build->preprocessor.at[i + 1];
        if (strcmp(flag, "-include") == 0)
            ADD_WORDS(&forced, value);
        else if (strcmp(flag, "-I") == 0 || strcmp(flag, "-isystem") == 0)
            PUSH(build->arena, folders, value);
    }
    for (size_t i = 0; i < COUNT_OF(OURS); i++)
        PUSH(build->arena, folders, arena_printf(build->arena, "%s/%s", build->prefix, OURS[i]));
    for (size_t i = 0; i < inputs.count; i++) {
        if (inputs.at[i].kind == INPUT_FOR_LINKER)
            continue;
        const char *path = inputs.at[i].text;
        Command first = {.arena = build->arena};
        if (inputs.at[i].kind == INPUT_CUDA)
            ADD_WORDS(&first, "cuda_runtime.h", "cudac2c/fcuda_prelude.h");
        add_vector(&first, forced.words);
        Source source = {path, find_includes(build->arena, path, first.words, folders)};
        if (source.includes.is_complete)
            PUSH(build->arena, cache->sources, source);
    }
}

static Cache *open_cache(Build *build, InputVector inputs) {
    Cache *cache = NEW(build->arena, Cache);
    cache->store = is_cacheable(build) ? open_store(build->arena) : (Store){0};
    if (!cache->store.folder)
        return NULL;
    cache->tools = describe_tools(build);
    cache->options = describe_options(build, cache->tools);
    StringVector folders = {0};
    if (!add_system_folders(build, &cache->store, &cache->tools, &folders))
        return NULL;
    scan_sources(build, cache, inputs, folders);
    return cache;
}

/* NULL if what is built from it cannot be kept. */
static const Source *find_source(const Cache *cache, const char *path) {
    for (size_t i = 0; cache && i < cache->sources.count; i++)
        if (strcmp(cache->sources.at[i].path, path) == 0)
            return &cache->sources.at[i];
    return NULL;
}

static Digest with_source(Arena *arena, Digest key, const Source *source) {
    digest_text(&key, absolute_path(arena, source->path));
    digest_text(&key, digest_name(arena, &source->includes.contents));
    return key;
}

/* Entries: the messages that a step printed, and then the files that it made. */

static void keep(Build *build, const Digest *key, const char *messages, StringVector files) {
    Entry entry = {0};
    PUSH(build->arena, entry, text_contents(messages));
    for (size_t i = 0; i < files.count; i++) {
        PUSH(build->arena, entry, read_file(build->arena, files.at[i]));
        if (!entry.at[i + 1].bytes)
            return;
    }
    save_entry(&build->cache->store, key, entry);
}

/* Adds the files to `files`. The first is written to `first`, unless that is NULL. */
static bool restore(Build *build, const Digest *key, const char *first, StringVector *files) {
    Entry entry = load_entry(&build->cache->store, key);
    VECTOR(OutputFile) outputs = {0};
    for (size_t i = 1; i < entry.count; i++) {
        OutputFile output = {i == 1 && first ? first : scratch_file(build, ".o"), entry.at[i]};
        PUSH(build->arena, outputs, output);
    }
    if (outputs.count == 0 || !write_files(build->arena, outputs.at, outputs.count))
        return false;
    fputs(entry.at[0].bytes, build->diag->stream);
    for (size_t i = 0; files && i < outputs.count; i++)
        PUSH(build->arena, *files, outputs.at[i].path);
    return true;
}

/* Copies diagnostics as they are shown. */
typedef struct {
    Arena *arena;
    FILE *shown;
    const char *text;
} Transcript;

static ssize_t show_and_copy(void *cookie, const char *bytes, size_t size) {
    Transcript *transcript = cookie;
    transcript->text =
        arena_printf(transcript->arena, "%s%.*s", transcript->text, (int)size, bytes);
    fwrite(bytes, 1, size, transcript->shown);
    return (ssize_t)size;
}

static void start_transcript(Build *build, Transcript *transcript) {
    *transcript = (Transcript){build->arena, build->diag->stream, ""};
    build->diag->stream =
        fopencookie(transcript, "w", (cookie_io_functions_t){.write = show_and_copy});
    if (!build->diag->stream)
        exit(fail(STATUS_REFUSED, "out of memory"));
    setvbuf(build->diag->stream, NULL, _IONBF, 0);
}

static void end_transcript(Build *build, const Transcript *transcript) {
    fclose(build->diag->stream);
    build->diag->stream = transcript->shown;
}

/* The three kinds of result. None is kept if a file changed while the compilers read it. */

/* The temporary files that the command names are made from the source and the other words. Only
 * debugging information mentions the current folder. */
static Digest host_key(const Build *build, const Source *source, const Command *host) {
    Digest key = with_source(build->arena, build->cache->tools, source);
    for (size_t i = 0; i < host->words.count; i++) {
        const char *word = host->words.at[i];
        bool is_temporary = starts_with(word, build->scratch) ||
                            (i > 0 && strcmp(host->words.at[i - 1], "-ivfsoverlay") == 0);
        digest_text(&key, is_temporary ? "" : word);
        if (strcmp(word, "-g") == 0)
            digest_text(&key, absolute_path(build->arena, "."));
    }
    return key;
}

bool restore_host_object(Build *build, const char *source, const Command *host,
                         const char *object) {
    const Source *known = find_source(build->cache, source);
    if (!known)
        return false;
    Digest key = host_key(build, known, host);
    return restore(build, &key, object, NULL);
}

void keep_host_object(Build *build, const char *source, const Command *host, const char *object) {
    const Source *known = find_source(build->cache, source);
    if (!known || !are_unchanged(build->arena, &known->includes))
        return;
    Digest key = host_key(build, known, host);
    keep(build, &key, "", (StringVector){&object, 1});
}

Status compile_with_cache(Build *build, Input source, StringVector *objects) {
    const Source *known = find_source(build->cache, source.text);
    if (!known)
        return compile_source(build, source, (StringVector){0}, objects);
    Digest key = with_source(build->arena, build->cache->options, known);
    if (restore(build, &key, NULL, objects))
        return STATUS_OK;
    size_t earlier = objects->count;
    Transcript transcript;
    start_transcript(build, &transcript);
    Status status = compile_source(build, source, (StringVector){0}, objects);
    end_transcript(build, &transcript);
    if (status == STATUS_OK && are_unchanged(build->arena, &known->includes))
        keep(build, &key, transcript.text,
             (StringVector){objects->at + earlier, objects->count - earlier});
    return status;
}

/* Every input is among the cache's sources. */
static Status link_sources(Build *build, InputVector inputs, const char *output) {
    const Cache *cache = build->cache;
    Digest key = cache->options;
    digest_text(&key, "program");
    for (size_t i = 0; i < cache->sources.count; i++)
        key = with_source(build->arena, key, &cache->sources.at[i]);
    if (restore(build, &key, output, NULL) && chmod(output, S_IRWXU) == 0)
        return STATUS_OK;
    Transcript transcript;
    start_transcript(build, &transcript);
    Status status = link_inputs(build, inputs, LINK_PROGRAM, output);
    end_transcript(build, &transcript);
    bool keeps = status == STATUS_OK;
    for (size_t i = 0; i < cache->sources.count; i++)
        keeps = keeps && are_unchanged(build->arena, &cache->sources.at[i].includes);
    if (keeps)
        keep(build, &key, transcript.text, (StringVector){&output, 1});
    return status;
}

/* Only the linker knows which libraries it reads, so a program that names any is linked each time.
 */
Status link_with_cache(Build *build, InputVector inputs, const char *output) {
    Cache *cache = build->cache = open_cache(build, inputs);
    Status status = cache && cache->sources.count == inputs.count
                        ? link_sources(build, inputs, output)
                        : link_inputs(build, inputs, LINK_PROGRAM, output);
    if (cache)
        trim_store(&cache->store);
    build->cache = NULL;
    return status;
}
