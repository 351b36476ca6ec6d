/* Reads the file that runtime/verify/recording.h describes. */
#include "runtime/verify/recording.h"
#include "translator/synth/project.h"

#include <string.h>

typedef struct {
    Arena *arena;
    Contents rest;
    bool is_cut_short;
} Reader;

static Contents take(Reader *reader, uint64_t size) {
    reader->is_cut_short |= size > reader->rest.size;
    Contents taken = {reader->rest.bytes, reader->is_cut_short ? 0 : size};
    reader->rest = (Contents){taken.bytes + taken.size, reader->rest.size - taken.size};
    return taken;
}

static uint64_t take_number(Reader *reader) {
    uint64_t number = 0;
    Contents bytes = take(reader, sizeof number);
    memcpy(&number, bytes.bytes, bytes.size);
    return number;
}

static Contents take_bytes(Reader *reader) {
    return take(reader, take_number(reader));
}

static const char *take_text(Reader *reader) {
    Contents text = take_bytes(reader);
    return arena_strndup(reader->arena, text.bytes, text.size);
}

static void take_call(Reader *reader, Recording *recording) {
    recording->source = take_text(reader);
    recording->symbol = take_text(reader);
    recording->name = take_text(reader);
    recording->launch = take_number(reader);
    for (int i = 0; i < 2 * AXES; i++)
        (i < AXES ? recording->grid : recording->block)[i % AXES] = take_number(reader);
    recording->shared_bytes = take_number(reader);
    for (uint64_t left = take_number(reader); left && !reader->is_cut_short; left--)
        PUSH(reader->arena, recording->arguments, take_bytes(reader));
    for (uint64_t left = take_number(reader); left && !reader->is_cut_short; left--) {
        RecordedVariable variable = {take_text(reader)};
        variable.address = take_number(reader);
        PUSH(reader->arena, recording->variables, variable);
    }
}

static void take_launch(Reader *reader, Recording *recording) {
    take_call(reader, recording);
    for (uint64_t left = take_number(reader); left && !reader->is_cut_short; left--) {
        RecordedObject object = {take_number(reader)};
        object.before = take_bytes(reader);
        object.after = take_bytes(reader);
        object.checks = take_bytes(reader);
        PUSH(reader->arena, recording->objects, object);
    }
}

static bool has_matching_sizes(const Recording *recording) {
    FOR_ITEMS(const RecordedObject, object, recording->objects) {
        if (object->checks.size != object->after.size ||
            (object->after.size && object->after.size != object->before.size))
            return false;
    }
    return true;
}

bool read_recording(Arena *arena, const char *path, Recording *recording) {
    *recording = (Recording){read_file(arena, path)};
    Reader reader = {arena, recording->file};
    size_t first_line = strlen(RECORDING_FIRST_LINE);
    if (!reader.rest.bytes || strncmp(reader.rest.bytes, RECORDING_FIRST_LINE, first_line) != 0)
        return !fail(STATUS_REFUSED, "the launch was recorded in another version's format\n"
                                     "note: rebuild the program's objects with this cudac2c");
    take(&reader, first_line);
    take_launch(&reader, recording);
    if (reader.is_cut_short)
        return !fail(STATUS_REFUSED, "the launch's recording is cut short");
    return has_matching_sizes(recording) ||
           !fail(STATUS_REFUSED, "the launch's recording is damaged");
}

bool take_surveyed_launch(Arena *arena, Contents *rest, Recording *recording) {
    Reader reader = {arena, *rest};
    *recording = (Recording){*rest};
    take_call(&reader, recording);
    for (uint64_t left = take_number(&reader); left && !reader.is_cut_short; left--) {
        RecordedObject object = {take_number(&reader)};
        object.before.size = take_number(&reader);
        Contents bytes = take_bytes(&reader);
        object.before.bytes = bytes.size == object.before.size ? bytes.bytes : NULL;
        PUSH(arena, recording->objects, object);
    }
    recording->file.size -= reader.rest.size;
    *rest = reader.rest;
    return !reader.is_cut_short;
}

const RecordedObject *recorded_object_at(const Recording *recording, uint64_t address) {
    const RecordedObject *ending = NULL;
    FOR_ITEMS(const RecordedObject, object, recording->objects) {
        if (address - object->address < object->before.size)
            return object;
        if (address - object->address == object->before.size)
            ending = object;
    }
    return ending;
}
