#include "translator/driver/file.h"

#include "translator/driver/status.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_SOURCE_MEBIBYTES = 64 };

const char *folder_of(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : arena_strndup(arena, path, (size_t)(slash - path));
}

const char *extension_of(const char *path) {
    const char *name = base_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : "";
}

const char *with_extension(Arena *arena, const char *path, const char *extension) {
    int kept = (int)(strlen(path) - strlen(extension_of(path)));
    return arena_printf(arena, "%.*s%s", kept, path, extension);
}

const char *absolute_path(Arena *arena, const char *path) {
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? arena_strdup(arena, resolved) : path;
}

const char *name_from_root(Arena *arena, const char *path) {
    char *folder = path[0] == '/' ? NULL : get_current_dir_name();
    const char *name = folder ? arena_printf(arena, "%s/%s", folder, path) : path;
    free(folder);
    return name;
}

bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool is_same_file(const char *path, const char *other) {
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool check_readable(const char *path) {
    bool is_allowed = access(path, R_OK) == 0;
    if (is_allowed && is_file(path))
        return true;
    fail(STATUS_REFUSED, "cannot read '%s': %s", path,
         is_allowed ? "it is not a regular file" : strerror(errno));
    return false;
}

static bool is_too_large(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && status.st_size > MAX_SOURCE_MEBIBYTES << 20;
}

bool check_source(const char *path) {
    if (!is_too_large(path))
        return check_readable(path);
    fail(STATUS_REFUSED,
         "'%s' is larger than %d MiB\nnote: have the program read its data from a file", path,
         MAX_SOURCE_MEBIBYTES);
    return false;
}

Contents read_file(Arena *arena, const char *path) {
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (!file)
        return (Contents){0};
    char *bytes = arena_alloc(arena, (size_t)status.st_size + 1);
    size_t size = fread(bytes, 1, (size_t)status.st_size, file);
    fclose(file);
    return (Contents){bytes, size};
}

bool is_utf16(const char *path) {
    FILE *file = is_file(path) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    int first = fgetc(file), second = fgetc(file);
    fclose(file);
    return (first == 0xFF && second == 0xFE) || (first == 0xFE && second == 0xFF);
}

/* Text that does not convert is left as it is, for its reader to refuse. */
static Contents from_utf16(Arena *arena, Contents file) {
    size_t left = file.size, room = 2 * file.size;
    char *from = (char *)file.bytes, *text = arena_alloc(arena, room + 1), *end = text;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return file;
    iconv(converter, &from, &left, &end, &room);
    iconv_close(converter);
    return left ? file : (Contents){text, (size_t)(end - text)};
}

Contents read_text(Arena *arena, const char *path) {
    Contents file = is_too_large(path) ? (Contents){0} : read_file(arena, path);
    if (file.bytes && is_utf16(path))
        file = from_utf16(arena, file);
    char *text = (char *)file.bytes;
    for (size_t i = 0; i < file.size; i++)
        if (text[i] == '\r' && text[i + 1] != '\n')
            text[i] = '\n';
    return file;
}

Contents text_contents(const char *text) {
    return (Contents){text, strlen(text)};
}

FILE *open_draft(Draft *draft) {
    draft->out = open_memstream(&draft->bytes, &draft->size);
    if (!draft->out)
        exit(fail(STATUS_REFUSED, "out of memory"));
    return draft->out;
}

const char *close_draft(Arena *arena, Draft *draft) {
    if (fclose(draft->out) != 0)
        exit(fail(STATUS_REFUSED, "out of memory"));
    const char *text = arena_strdup(arena, draft->bytes);
    free(draft->bytes);
    return text;
}

static bool store(const char *path, int flags, const OutputFile *output) {
    int descriptor = open(path, O_WRONLY | flags, output->is_program ? ACCESSPERMS : DEFFILEMODE);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!file)
        return false;
    Contents contents = output->contents;
    bool is_whole = fwrite(contents.bytes, 1, contents.size, file) == contents.size;
    return (fclose(file) == 0) & is_whole;
}

typedef struct {
    const char *path;      /* with links resolved, so that they stay links */
    const char *temporary; /* NULL for a device or a pipe, which is written in place */
} Staged;

static bool stage(Arena *arena, const OutputFile *file, Staged *staged) {
    struct stat status;
    if (stat(file->path, &status) == 0 && !S_ISREG(status.st_mode))
        return store(file->path, O_TRUNC, file);
    staged->path = absolute_path(arena, file->path);
    staged->temporary = arena_printf(arena, "%s.%ld.tmp", staged->path, (long)getpid());
    unlink(staged->temporary);
    return store(staged->temporary, O_CREAT | O_EXCL, file);
}

static bool cannot_write(const char *path) {
    fail(STATUS_REFUSED, "cannot write '%s': %s", path, strerror(errno));
    return false;
}

sigset_t hold_signals(void) {
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    return before;
}

void release_signals(const sigset_t *before) {
    void (*on_excess)(int) = signal(SIGXFSZ, SIG_IGN); /* which drops one that is pending */
    signal(SIGXFSZ, on_excess);
    sigprocmask(SIG_SETMASK, before, NULL);
}

bool write_files(Arena *arena, const OutputFile *files, size_t count) {
    sigset_t before = hold_signals();
    Staged *staged = NEW_ARRAY(arena, Staged, count);
    bool ok = true;
    for (size_t i = 0; i < count && ok; i++)
        ok = stage(arena, &files[i], &staged[i]) || cannot_write(files[i].path);
    for (size_t i = 0; i < count; i++) {
        if (!staged[i].temporary)
            continue;
        if (ok && rename(staged[i].temporary, staged[i].path) != 0)
            ok = cannot_write(files[i].path);
        if (!ok)
            unlink(staged[i].temporary);
    }
    release_signals(&before);
    return ok;
}

bool write_file(Arena *arena, const char *path, const char *text) {
    return write_files(arena, &(OutputFile){path, text_contents(text)}, 1);
}

static bool make_folders_above(Arena *arena, const char *path, StringVector *made) {
    char *partial = arena_strdup(arena, path);
    for (char *slash = partial; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(partial, 0777) == 0)
            PUSH(arena, *made, arena_strdup(arena, partial));
        else if (errno != EEXIST)
            return !fail(STATUS_REFUSED, "cannot make the folder '%s': %s", partial,
                         strerror(errno));
    }
    return true;
}

bool write_files_in_folders(Arena *arena, const OutputFile *files, size_t count) {
    StringVector made = {0};
    bool has_folders = true;
    for (size_t i = 0; has_folders && i < count; i++)
        has_folders = make_folders_above(arena, files[i].path, &made);
    if (has_folders && write_files(arena, files, count))
        return true;
    while (made.count > 0)
        rmdir(made.at[--made.count]);
    return false;
}
