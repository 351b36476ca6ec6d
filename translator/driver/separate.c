/* Separate compilation (-rdc). A kernel cannot be translated before the files that define its
 * callees are known, so a host object only records its sources and options. The link step finds the
 * records in its objects and archives, and translates each source with the others beside it. */
#include "translator/driver/prefix.h"
#include "translator/driver/record.h"

#include <string.h>

/* The name is the remedy, for when another linker finds it undefined. */
const char *linked_symbol(Arena *arena, const Unit *unit) {
    return arena_printf(arena, "%s_was_never_linked_by_cudac2c_cc_dlink", unit->id);
}

/* clang calls a function with a suffix of the file's own, which the device link defines. That also
 * takes its object out of an archive. */
Status adapt_separate_object(Build *build, const Unit *unit, const char *object,
                             const char *record) {
    static const char CALLED[] = "__cudaRegisterLinkedBinary__nv_";
    Contents contents = read_file(build->arena, object);
    const char *name =
        contents.bytes ? memmem(contents.bytes, contents.size, CALLED, strlen(CALLED)) : NULL;
    Command command = tool_command(build, llvm_tool(build->arena, "llvm-objcopy"));
    if (name)
        ADD_WORDS(&command, "--redefine-sym",
                  arena_printf(build->arena, "%s=%s", name, linked_symbol(build->arena, unit)));
    /* A file with no kernel or variable does not embed its record, but may define functions. */
    if (!name)
        ADD_WORDS(&command, "--add-section", arena_printf(build->arena, ".cudac2c=%s", record));
    ADD_WORDS(&command, "--wildcard", "--localize-symbol=__fatbinwrap__nv_*", object);
    return run_tool(&command);
}

typedef VECTOR(Contents) ContentsVector;

/* An object from -dlink holds the id as a whole string. */
static bool is_linked(const Unit *unit, ContentsVector files) {
    for (size_t i = 0; i < files.count; i++)
        if (memmem(files.at[i].bytes, files.at[i].size, unit->id, UNIT_ID_LENGTH + 1))
            return true;
    return false;
}

/* Shows clang the unit's files as they were, wherever they have changed or gone since. */
static Status restore_files(Build *build, PendingUnit *pending) {
    Command flags = {build->arena, pending->unit.import.flags};
    CopyVector changed = {0};
    for (size_t i = 0; i < pending->files.count; i++) {
        Copy copy = pending->files.at[i];
        Contents now = read_file(build->arena, copy.path);
        if (now.bytes && now.size == strlen(copy.text) && same_text(now.bytes, copy.text))
            continue;
        copy.file = scratch_file(build, "");
        if (!write_file(build->arena, copy.file, copy.text))
            return STATUS_REFUSED;
        PUSH(build->arena, changed, copy);
    }
    if (pending->files.count == 0)
        add_source_overlay(&flags, pending->unit.import.source);
    add_overlay(&flags, changed);
    pending->unit.import.flags = flags.words;
    return STATUS_OK;
}

static Unit with_other_units(Arena *arena, PendingUnits units, size_t index) {
    Unit unit = units.at[index].unit;
    for (size_t i = 0; i < units.count; i++) {
        const ImportOptions *other = &units.at[i].unit.import;
        if (i != index)
            PUSH(arena, unit.import.linked_sources, ((LinkedSource){other->source, other->flags}));
    }
    return unit;
}

/* Arithmetic is as the unit was compiled. The link's other options hold where it had none. */
static void adopt_options(Build *build, const PendingUnit *pending) {
    PassOptions *passes = &build->passes;
    const PassOptions *own = &pending->passes;
    passes->fmad = own->fmad;
    passes->fast_math = own->fast_math;
    passes->no_alias |= own->no_alias;
    passes->general |= own->general;
    if (own->block[0]) {
        memcpy(passes->block, own->block, sizeof passes->block);
        passes->exact_block = own->exact_block;
    }
    if (own->resident_blocks)
        passes->resident_blocks = own->resident_blocks;
    if (own->has_shared_bytes) {
        passes->has_shared_bytes = true;
        passes->shared_bytes = own->shared_bytes;
    }
    if (pending->kernel_flags.count)
        build->kernel_flags = pending->kernel_flags;
    if (pending->processor)
        build->processor = pending->processor;
}

static Status link_unit(Build *build, const Unit *unit, StringVector *objects) {
    Translation translation;
    TRY_STEP(translate_unit(build, unit, &translation));
    if (translation.module && translation.module->lacks_device_marks)
        return fail(STATUS_REFUSED,
                    "'%s' is in FCUDA's dialect, which -dc and -rdc do not take\nnote: compile it "
                    "without them, or mark what its kernels use with __device__",
                    unit->import.source);
    return compile_unit(build, unit, &translation, objects);
}

Status link_device_code(Build *build, StringVector paths, StringVector *objects) {
    ContentsVector files = {0};
    PendingUnits units = {0};
    for (size_t i = 0; i < paths.count; i++) {
        Contents file = read_file(build->arena, paths.at[i]);
        if (!file.bytes)
            continue;
        PUSH(build->arena, files, file);
        TRY_STEP(find_pending_units(build, file, &units));
    }
    for (size_t i = 0; i < units.count; i++)
        TRY_STEP(restore_files(build, &units.at[i]));
    for (size_t i = 0; i < units.count; i++) {
        if (is_linked(&units.at[i].unit, files))
            continue;
        Unit unit = with_other_units(build->arena, units, i);
        Build own = *build;
        adopt_options(&own, &units.at[i]);
        Status status = link_unit(&own, &unit, objects);
        build->scratch_files = own.scratch_files;
        build->refusal = own.refusal;
        TRY_STEP(status);
    }
    return STATUS_OK;
}
