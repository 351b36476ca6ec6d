/* Makes FCUDA's kernel files valid CUDA, for the host compiler and the reference.
 *
 * Their kernels call functions that lack __device__, and use plain global variables. clang says
 * where each such name is declared. Copies of the files get `__host__ __device__` or `__managed__`
 * there, and an overlay shows the compilers those copies under the original names.
 *
 * In any CUDA file, three forms that nvcc takes are mended the same way: a __shared__ object with a
 * constructor, a specialization with fewer CUDA qualifiers than its template, and a call of a
 * dependent base's member without `this->`. */
#include "translator/driver/file.h"
#include "translator/driver/overlay.h"
#include "translator/driver/spellings.h"
#include "translator/driver/steps.h"

#include <stdlib.h>
#include <string.h>

/* A function may call another that needs marking, which clang sees only once the first is marked.
 */
enum { MAX_ROUNDS = 16 };

typedef struct {
    Location at;
    const char *keywords; /* NULL for a __shared__ object with a constructor */
} Mark;

typedef VECTOR(Mark) MarkVector;

static const char FOR_FUNCTION[] = "__host__ __device__ ", FOR_VARIABLE[] = "__managed__ ";

/* What the declaration in a note lacks, given the error that the note follows; or NULL. */
static const char *missing_keywords(const char *error, const char *note) {
    if (strstr(note, "call to __host__ function from"))
        return FOR_FUNCTION;
    if (strstr(error, "cannot overload __host__ __device__") && !strstr(note, "note:"))
        return FOR_FUNCTION;
    if (strstr(error, "cannot overload __host__ function") && strstr(note, "previous declaration"))
        return FOR_FUNCTION;
    if (!strstr(note, "note:") || !strstr(note, "declared here"))
        return NULL;
    if (strstr(error, "reference to __host__ function"))
        return FOR_FUNCTION;
    return strstr(error, "reference to __host__ variable") ? FOR_VARIABLE : NULL;
}

/* Reads "file:line:column: ", and ends `line` after the file. */
static bool read_location(char *line, Location *at) {
    for (char *colon = line; (colon = strchr(colon, ':')); colon++) {
        char *end;
        at->line = (unsigned)strtoul(colon + 1, &end, 10);
        at->column = *end == ':' ? (unsigned)strtoul(end + 1, &end, 10) : 0;
        if (at->line > 0 && at->column > 0 && *end == ':') {
            *colon = '\0';
            at->file = line;
            return true;
        }
    }
    return false;
}

bool mentions_fcuda(Arena *arena, const char *path) {
    const char *text = read_text(arena, path).bytes;
    return text && (strcasestr(text, "pragma fcuda") || strstr(text, "fcuda.h") ||
                    strstr(text, "\"fcuda_"));
}

/* `line` is the error or one of its notes. Marks its place if nvcc takes what clang did not. */
static void mark_nvcc_form(Arena *arena, MarkVector *marks, const char *error, const char *line) {
    Mark mark = {0};
    if (strstr(line, "error: explicit qualification required to use member"))
        mark.keywords = "this->";
    else if (strstr(line, "ignored: target attributes do not match"))
        mark.keywords = FOR_FUNCTION;
    else if (!strstr(line, "error: initialization is not supported for __shared__"))
        return;
    if (read_location(arena_strdup(arena, error), &mark.at))
        PUSH(arena, *marks, mark);
}

/* Other files' errors stay errors, so the first must be in a file that is written for FCUDA. */
static MarkVector read_marks(Arena *arena, char *log, bool *is_fcuda) {
    MarkVector marks = {0};
    const char *error = "";
    for (char *line; (line = strsep(&log, "\n"));) {
        Location at;
        if (strstr(line, " error: ")) {
            error = arena_strdup(arena, line);
            *is_fcuda = *is_fcuda || (read_location(arena_strdup(arena, line), &at) &&
                                      mentions_fcuda(arena, at.file));
        }
        Mark mark = {.keywords = missing_keywords(error, line)};
        mark_nvcc_form(arena, &marks, error, line);
        if (*is_fcuda && mark.keywords && read_location(line, &mark.at))
            PUSH(arena, marks, mark);
    }
    return marks;
}

/* Later places come first, so that inserting one mark does not move another's place. */
static int compare_marks(const void *left, const void *right) {
    Location a = ((const Mark *)left)->at, b = ((const Mark *)right)->at;
    if (a.line != b.line)
        return a.line > b.line ? -1 : 1;
    return a.column != b.column ? (a.column > b.column ? -1 : 1) : strcmp(a.file, b.file);
}

static Copy *copy_of(Arena *arena, CopyVector *copies, const char *path) {
    for (size_t i = 0; i < copies->count; i++)
        if (is_same_file(copies->at[i].path, path))
            return &copies->at[i];
    const char *text = read_text(arena, path).bytes;
    PUSH(arena, *copies, ((Copy){path, respell_for_clang(arena, text ? text : "")}));
    return &copies->at[copies->count - 1];
}

static const char *text_at(const char *text, Location place) {
    for (unsigned line = 1; line < place.line && *text; text++)
        line += *text == '\n';
    return text + strnlen(text, place.column - 1);
}

/* The keywords are attributes, which may stand just before the declared name. */
static void insert_mark(Arena *arena, Copy *copy, Mark mark) {
    const char *at = text_at(copy->text, mark.at);
    copy->text = mark.keywords ? arena_printf(arena, "%.*s%s%s", (int)(at - copy->text), copy->text,
                                              mark.keywords, at)
                               : skip_shared_constructor(arena, copy->text, at);
}

/* Says whether any text has changed. */
static bool insert_marks(Arena *arena, CopyVector *copies, MarkVector marks) {
    bool has_changed = false;
    if (marks.count > 0)
        qsort(marks.at, marks.count, sizeof(Mark), compare_marks);
    for (size_t i = 0; i < marks.count; i++) {
        if (i > 0 && compare_marks(&marks.at[i - 1], &marks.at[i]) == 0)
            continue;
        Copy *copy = copy_of(arena, copies, marks.at[i].at.file);
        const char *before = copy->text;
        insert_mark(arena, copy, marks.at[i]);
        has_changed |= copy->text != before;
    }
    return has_changed;
}

static MarkVector find_marks(Build *build, const char *source, StringVector flags, bool *is_fcuda) {
    Command command = device_command(build, source);
    command.log = memory_file(build->arena, "");
    add_vector(&command, flags);
    ADD_WORDS(&command, "-fsyntax-only", "-w", "-ferror-limit=0", "-fno-caret-diagnostics",
              "-fno-color-diagnostics");
    run_tool(&command);
    return read_marks(build->arena, (char *)read_file(build->arena, command.log).bytes, is_fcuda);
}

StringVector mark_device_code(Build *build, const char *source, CopyVector *copies) {
    Command flags = {.arena = build->arena};
    bool is_fcuda = false;

    for (int round = 0; round < MAX_ROUNDS; round++) {
        MarkVector marks = find_marks(build, source, flags.words, &is_fcuda);
        if (!insert_marks(build->arena, copies, marks))
            break;
        flags.words.count = 0;
        add_overlay(&flags, *copies);
    }
    return flags.words;
}

bool hide_device_code(Command *host, CopyVector *copies) {
    Arena *arena = host->arena;
    bool has_changed = false;
    char *log = (char *)read_file(arena, host->log).bytes;
    for (char *line; (line = strsep(&log, "\n"));) {
        Location at;
        bool is_cause = strstr(line, " error: ") || strstr(line, " requested here");
        if (!is_cause || !read_location(line, &at) || !is_file(at.file))
            continue;
        Copy *copy = copy_of(arena, copies, at.file);
        const char *before = copy->text;
        copy->text = blank_device_function(arena, before, text_at(before, at));
        has_changed |= copy->text != before;
    }
    if (has_changed)
        add_overlay(host, *copies);
    return has_changed;
}

Module *import_any_dialect(Build *build, ImportOptions *options) {
    Diagnostics before = *build->diag;
    Draft draft;
    build->diag->stream = open_draft(&draft);
    Module *module = import_source(build->arena, build->diag, options);
    const char *messages = close_draft(build->arena, &draft);
    build->diag->stream = before.stream;
    StringVector marks =
        module ? (StringVector){0} : mark_device_code(build, options->source, &(CopyVector){0});
    if (marks.count == 0) {
        fputs(messages, before.stream);
        return module;
    }
    *build->diag = before;
    PUSH_ALL(build->arena, options->flags, marks);
    return import_source(build->arena, build->diag, options);
}

void add_linked_sources(const Build *build, InputVector inputs, ImportOptions *options) {
    for (size_t i = 0; build->links_separately && i < inputs.count; i++) {
        Input input = inputs.at[i];
        if (input.kind == INPUT_CUDA && !is_same_file(input.text, options->source))
            PUSH(build->arena, options->linked_sources,
                 ((LinkedSource){input.text, import_options(build, input.text).flags}));
    }
}
