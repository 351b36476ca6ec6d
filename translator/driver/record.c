/* After the id come strings, each with its NUL:
 *
 *   the mark, the version, the target, "verify" or "run", the source, the list of its flags,
 *   the options that are numbers, the processor, the list of flags for the kernels,
 *   and the list of files, each a path and then its text
 *
 * A list ends with an empty string. Version 1 has no version, and ends after the first list. */
#include "translator/driver/record.h"

#include "translator/driver/rules.h"
#include "translator/driver/spellings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define PENDING_MARK "\ndevice code awaits cudac2c"
#define VERSION "2"

/* Writing */

static void put_string(FILE *stream, const char *text) {
    fwrite(text, 1, strlen(text) + 1, stream);
}

/* The link may run in another folder, so paths begin at the root. An overlay ends with this
 * process. */
static void put_flags(Arena *arena, FILE *stream, StringVector flags) {
    for (size_t i = 0; i < flags.count; i++) {
        const char *flag = flags.at[i], *before = i > 0 ? flags.at[i - 1] : "";
        bool is_path = same_text(before, "-I") || same_text(before, "-isystem") ||
                       (same_text(before, "-include") && is_file(flag));
        if (same_text(flag, "-ivfsoverlay"))
            i++;
        else
            put_string(stream, is_path ? name_from_root(arena, flag) : flag);
    }
    put_string(stream, "");
}

static void put_options(const Build *build, FILE *stream, const Unit *unit) {
    const PassOptions *passes = &build->passes;
    const uint32_t numbers[] = {unit->architecture,   passes->fmad,        passes->fast_math,
                                passes->no_alias,     passes->block[0],    passes->block[1],
                                passes->block[2],     passes->exact_block, passes->has_shared_bytes,
                                passes->shared_bytes, passes->general,     passes->resident_blocks};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        fprintf(stream, "%" PRIu32 " ", numbers[i]);
    put_string(stream, "");
    put_string(stream, build->processor ? build->processor : "");
    put_flags(build->arena, stream, build->kernel_flags);
}

static bool is_installed(const Build *build, const char *path) {
    const char *real = absolute_path(build->arena, path);
    return starts_with(real, "/usr/include/") || starts_with(real, "/usr/lib/") ||
           starts_with(path, installed_file(build, ""));
}

static Status put_files(Build *build, FILE *stream, const char *source, uint64_t *hash) {
    StringVector paths = {0};
    TRY_STEP(list_device_files(build, source, true, &paths));
    for (size_t i = 0; i < paths.count; i++) {
        if (i > 0 && is_installed(build, paths.at[i]))
            continue;
        Contents file = read_text(build->arena, paths.at[i]);
        if (!file.bytes || strlen(file.bytes) != file.size)
            return fail(STATUS_REFUSED, "cannot read '%s' as text", paths.at[i]);
        put_string(stream, name_from_root(build->arena, paths.at[i]));
        put_string(stream, respell_for_clang(build->arena, file.bytes));
        *hash = hash_text(*hash, file.bytes);
    }
    put_string(stream, "");
    return STATUS_OK;
}

static Status put_pending_unit(Build *build, FILE *stream, Unit *unit) {
    put_string(stream, PENDING_MARK);
    put_string(stream, VERSION);
    put_string(stream, unit->scope == CUDAC2C_ONE_TARGET ? build_target_name(unit->target)
                                                         : scope_name(unit->scope));
    put_string(stream, unit->verifies ? "verify" : "run");
    put_string(stream, name_from_root(build->arena, unit->import.source));
    put_flags(build->arena, stream, unit->import.flags);
    put_options(build, stream, unit);
    uint64_t hash = hash_text(EMPTY_HASH, unit->id);
    TRY_STEP(put_files(build, stream, unit->import.source, &hash));
    unit->id = unit_id(build->arena, hash);
    if (fseek(stream, 0, SEEK_SET) != 0)
        return fail(STATUS_REFUSED, "cannot write in '%s'", build->scratch);
    fputs(unit->id, stream);
    return STATUS_OK;
}

Status write_unit_record(Build *build, Unit *unit, const char *path) {
    FILE *stream = fopen(path, "wb");
    Status status = STATUS_OK;
    if (stream) {
        fputs(unit->id, stream);
        if (unit->shares_variables)
            status = put_pending_unit(build, stream, unit);
        else
            put_string(stream, "\n");
    }
    bool is_written = stream && !ferror(stream);
    if (stream && fclose(stream) != 0)
        is_written = false;
    return is_written ? status : fail(STATUS_REFUSED, "cannot write '%s'", path);
}

/* Reading */

typedef struct {
    Arena *arena;
    const char *at, *end;
} Reader;

/* Gives "" at the end of the file. */
static const char *next_string(Reader *reader) {
    const char *text = reader->at < reader->end ? reader->at : "";
    reader->at += reader->at < reader->end ? strlen(text) + 1 : 0;
    return text;
}

static StringVector next_list(Reader *reader) {
    StringVector list = {0};
    for (const char *item; *(item = next_string(reader));)
        PUSH(reader->arena, list, item);
    return list;
}

static uint32_t next_number(char **text) {
    return (uint32_t)strtoul(*text, text, 10);
}

static void read_options(Reader *reader, PendingUnit *pending) {
    char *numbers = (char *)next_string(reader);
    PassOptions *passes = &pending->passes;
    pending->unit.architecture = next_number(&numbers);
    passes->fmad = (Fmad)next_number(&numbers);
    passes->fast_math = next_number(&numbers);
    passes->no_alias = next_number(&numbers);
    for (int axis = 0; axis < AXES; axis++)
        passes->block[axis] = next_number(&numbers);
    passes->exact_block = next_number(&numbers);
    passes->has_shared_bytes = next_number(&numbers);
    passes->shared_bytes = next_number(&numbers);
    passes->general = next_number(&numbers);
    passes->resident_blocks = next_number(&numbers);
    const char *processor = next_string(reader);
    pending->processor = *processor ? processor : NULL;
    pending->kernel_flags = next_list(reader);
}

static bool read_target(const char *name, Unit *unit) {
    for (unit->target = 0; unit->target < BUILD_TARGETS; unit->target++)
        if (same_text(name, build_target_name(unit->target)))
            return true;
    unit->target = BUILD_CPU;
    unit->scope =
        same_text(name, scope_name(CUDAC2C_ALL_TARGETS)) ? CUDAC2C_ALL_TARGETS : CUDAC2C_ANY_TARGET;
    return same_text(name, scope_name(unit->scope));
}

/* The reader is just after the mark. */
static Status read_pending_unit(const Build *build, Reader *reader, PendingUnit *pending) {
    Unit *unit = &pending->unit;
    const char *first = next_string(reader);
    bool is_current = same_text(first, VERSION);
    if (!read_target(is_current ? next_string(reader) : first, unit))
        return fail(STATUS_REFUSED, "an object from -dc is damaged, or from a later cudac2c\n"
                                    "note: compile it again");
    unit->verifies = same_text(next_string(reader), "verify");
    unit->import = (ImportOptions){.source = next_string(reader),
                                   .kernel_names = build->kernel_names,
                                   .prefix = build->prefix};
    unit->import.flags = next_list(reader);
    if (!is_current)
        return STATUS_OK;
    read_options(reader, pending);
    for (const char *path; *(path = next_string(reader));)
        PUSH(build->arena, pending->files, ((Copy){path, next_string(reader)}));
    return STATUS_OK;
}

static bool has_unit(PendingUnits units, const char *id) {
    for (size_t i = 0; i < units.count; i++)
        if (strcmp(units.at[i].unit.id, id) == 0)
            return true;
    return false;
}

Status find_pending_units(const Build *build, Contents file, PendingUnits *units) {
    const char *end = file.bytes + file.size, *mark = file.bytes;
    while ((mark = memmem(mark, (size_t)(end - mark), PENDING_MARK, sizeof(PENDING_MARK)))) {
        const char *start = mark - file.bytes >= UNIT_ID_LENGTH ? mark - UNIT_ID_LENGTH : mark;
        const char *id = arena_strndup(build->arena, start, (size_t)(mark - start));
        mark += sizeof(PENDING_MARK);
        if (strspn(id, "_0123456789abcdefintu") != UNIT_ID_LENGTH || has_unit(*units, id))
            continue;
        PendingUnit pending = {{.id = id, .shares_variables = true}};
        TRY_STEP(read_pending_unit(build, &(Reader){build->arena, mark, end}, &pending));
        PUSH(build->arena, *units, pending);
    }
    return STATUS_OK;
}
