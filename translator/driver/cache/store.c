/* An entry's file is named by its key. It holds each part after its size, and then a checksum. */
#include "translator/driver/cache/store.h"

#include "translator/driver/status.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_MEGABYTES = 256, MOST_MEGABYTES = 1 << 30 };

#define EXTENSION ".build"

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static const char *choose_folder(Arena *arena) {
    const char *caches = setting("XDG_CACHE_HOME"), *home = setting("HOME");
    if (setting("CUDAC2C_CACHE"))
        return setting("CUDAC2C_CACHE");
    if (caches && caches[0] == '/')
        return arena_printf(arena, "%s/cudac2c", caches);
    return home ? arena_printf(arena, "%s/.cache/cudac2c", home) : NULL;
}

static uint64_t choose_megabytes(void) {
    const char *value = setting("CUDAC2C_CACHE_MB");
    if (!value)
        return DEFAULT_MEGABYTES;
    char *end;
    uint64_t megabytes = strtoull(value, &end, 10);
    if (isdigit((unsigned char)*value) && *end == '\0' && megabytes <= MOST_MEGABYTES)
        return megabytes;
    warn_user("CUDAC2C_CACHE_MB takes a whole number, not '%s'", value);
    return DEFAULT_MEGABYTES;
}

static void make_folder(Arena *arena, const char *path) {
    if (access(path, F_OK) == 0)
        return;
    const char *parent = folder_of(arena, path);
    if (strcmp(parent, path) != 0)
        make_folder(arena, parent);
    mkdir(path, S_IRWXU);
}

Store open_store(Arena *arena) {
    uint64_t megabytes = choose_megabytes();
    Store store = {arena, megabytes ? choose_folder(arena) : NULL, megabytes << 20};
    if (store.folder)
        make_folder(arena, store.folder);
    return store;
}

static const char *entry_path(const Store *store, const Digest *key) {
    return arena_printf(store->arena, "%s/%s" EXTENSION, store->folder,
                        digest_name(store->arena, key));
}

static const char *checksum(Arena *arena, const Digest *key, Entry entry) {
    Digest digest = *key;
    for (size_t i = 0; i < entry.count; i++)
        digest_contents(&digest, entry.at[i]);
    return digest_name(arena, &digest);
}

static Entry unpack(Arena *arena, const Digest *key, Contents file) {
    Entry entry = {0};
    const char *at = file.bytes;
    size_t left = file.size, size;
    while (left >= DIGEST_LETTERS + sizeof(size)) {
        memcpy(&size, at, sizeof(size));
        left -= sizeof(size);
        if (size > left)
            return (Entry){0};
        const char *part = memcpy(arena_alloc(arena, size + 1), at + sizeof(size), size);
        PUSH(arena, entry, ((Contents){part, size}));
        at += sizeof(size) + size;
        left -= size;
    }
    bool is_whole = left == DIGEST_LETTERS && memcmp(at, checksum(arena, key, entry), left) == 0;
    return is_whole ? entry : (Entry){0};
}

/* An entry becomes a program that we run, so one that another user could have written is ignored.
 */
Entry load_entry(const Store *store, const Digest *key) {
    const char *path = entry_path(store, key);
    struct stat file;
    if (lstat(path, &file) != 0 || file.st_uid != geteuid())
        return (Entry){0};
    utimensat(AT_FDCWD, path, NULL, 0);
    return unpack(store->arena, key, read_file(store->arena, path));
}

static bool pack(FILE *file, const char *sum, Entry entry) {
    for (size_t i = 0; i < entry.count; i++) {
        fwrite(&entry.at[i].size, sizeof(entry.at[i].size), 1, file);
        fwrite(entry.at[i].bytes, 1, entry.at[i].size, file);
    }
    fputs(sum, file);
    bool is_written = !ferror(file);
    return (fclose(file) == 0) & is_written;
}

/* After a SIGKILL here, the temporary file stays until it is trimmed like any old entry. */
static void write_entry(const Store *store, const Digest *key, Entry entry) {
    const char *path = entry_path(store, key);
    char *temporary = arena_printf(store->arena, "%s.XXXXXX", path);
    int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return;
    FILE *file = fdopen(descriptor, "wb");
    if (!file)
        close(descriptor);
    if (!file || !pack(file, checksum(store->arena, key, entry), entry) ||
        rename(temporary, path) != 0)
        unlink(temporary);
}

void save_entry(const Store *store, const Digest *key, Entry entry) {
    sigset_t before = hold_signals();
    write_entry(store, key, entry);
    release_signals(&before);
}

typedef struct {
    const char *name;
    struct stat status;
} Stored;

/* The folder may hold the user's own files too. */
static bool is_entry_name(const char *name) {
    return strspn(name, "0123456789abcdef") == DIGEST_LETTERS &&
           strncmp(name + DIGEST_LETTERS, EXTENSION, strlen(EXTENSION)) == 0;
}

static int newest_first(const void *left, const void *right) {
    struct timespec a = ((const Stored *)left)->status.st_mtim;
    struct timespec b = ((const Stored *)right)->status.st_mtim;
    if (a.tv_sec != b.tv_sec)
        return a.tv_sec > b.tv_sec ? -1 : 1;
    return (a.tv_nsec < b.tv_nsec) - (a.tv_nsec > b.tv_nsec);
}

void trim_store(const Store *store) {
    DIR *folder = opendir(store->folder);
    if (!folder)
        return;
    VECTOR(Stored) files = {0};
    for (struct dirent *found; (found = readdir(folder));) {
        Stored file = {arena_strdup(store->arena, found->d_name)};
        if (is_entry_name(file.name) && fstatat(dirfd(folder), file.name, &file.status, 0) == 0)
            PUSH(store->arena, files, file);
    }
    if (files.count > 0)
        qsort(files.at, files.count, sizeof(Stored), newest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < files.count; i++)
        if ((total += files.at[i].status.st_size) > store->limit)
            unlinkat(dirfd(folder), files.at[i].name, 0);
    closedir(folder);
}
