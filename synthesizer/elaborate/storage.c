/* Chooses registers or a memory for each object, with its words and banks.
 *
 * An object is in registers if only its own circuit reaches it, and its arrays are tiny or wholly
 * partitioned. A memory's word is the smallest scalar of its element, and a small structure has a
 * bank for each word, as Vitis's disaggregation gives. */
#include "ir/basics.h"
#include "synthesizer/elaborate/elaborate.h"
#include "synthesizer/graph/graph.h"

#include <inttypes.h>

enum {
    MAX_REGISTER_ELEMENTS = 4,
    MAX_DISAGGREGATED_WORDS = 16,
    MAX_BANKS = 4096,
    MAX_DEPTH = 1 << 20,
    MAX_MEMORY_BYTES = 1 << 28,
    MAX_CELL_BYTES = 8
};

Object *new_object(Hardware *hardware, const char *name, Type *type, Location at) {
    Object *object = NEW(hardware->arena, Object);
    *object = (Object){OBJECT_RAM, name, type, at, .ports = 2, .write_ports = 2};
    for (; type->kind == TYPE_ARRAY && object->dimension_count < MAX_DIMENSIONS - 1;
         type = type->element)
        object->dimensions[object->dimension_count++] =
            (Dimension){most(type->length, 1), type->element->size};
    return object;
}

static bool is_packed_in_words(const Type *type) {
    bool is = type->is_union;
    FOR_EACH(Field, field, type->fields)
        is |= field->bit_width != 0;
    return is;
}

static void add_cells(Arena *arena, CellVector *cells, const Type *type, uint64_t offset) {
    if (type->kind == TYPE_ARRAY) {
        for (uint64_t i = 0; i < type->length; i++)
            add_cells(arena, cells, type->element, offset + i * type->element->size);
    } else if (type->kind == TYPE_RECORD && !is_packed_in_words(type)) {
        FOR_EACH(Field, field, type->fields)
            if (!type_is_empty(field->type))
                add_cells(arena, cells, field->type, offset + field->offset);
    } else if (type->kind != TYPE_VOID && type->size) {
        unsigned bytes = least(type->size & -type->size, MAX_CELL_BYTES);
        for (uint64_t at = 0; at < type->size; at += bytes)
            PUSH(arena, *cells, ((Cell){offset + at, bytes}));
    }
}

CellVector cells_of(Arena *arena, const Type *type) {
    CellVector cells = {0};
    add_cells(arena, &cells, type, 0);
    return cells;
}

/* Padding gets cells too, since a copy by bytes or words goes through it. */
static CellVector padded_cells(Arena *arena, const Type *type) {
    CellVector cells = cells_of(arena, type), padded = {0};
    for (uint64_t at = 0, next = 0; at < type->size; at += padded.at[padded.count - 1].bytes) {
        while (next < cells.count && cells.at[next].offset < at)
            next++;
        bool is_next = next < cells.count && cells.at[next].offset == at;
        PUSH(arena, padded, is_next ? cells.at[next] : ((Cell){at, 1}));
    }
    return padded;
}

static uint64_t smallest_scalar(const Type *type) {
    if (type->kind == TYPE_ARRAY)
        return smallest_scalar(type->element);
    uint64_t bytes = gcd(type->size, MAX_CELL_BYTES);
    FOR_EACH(Field, field, type->fields)
        if (!field->bit_width && !type_is_empty(field->type))
            bytes = gcd(gcd(bytes, field->offset), smallest_scalar(field->type));
    return bytes;
}

static uint64_t largest_array(const Type *type) {
    if (type->kind == TYPE_ARRAY)
        return type->length * largest_array(type->element);
    uint64_t elements = 1;
    FOR_EACH(Field, field, type->fields)
        elements = most(elements, largest_array(field->type));
    return elements;
}

uint64_t banks_along(const Dimension *dimension) {
    Banking banking = dimension->banking;
    if (banking.kind == BANK_NONE)
        return 1;
    if (banking.kind == BANK_BLOCK)
        return ceil_div(dimension->length, ceil_div(dimension->length, banking.factor));
    return least(dimension->length, banking.kind == BANK_CYCLIC ? banking.factor : UINT64_MAX);
}

static bool fits_registers(const Object *object) {
    if (!object->frame || object->is_shared || object->sides.count)
        return false;
    bool is_partitioned = object->dimension_count;
    for (unsigned d = 0; d < object->dimension_count; d++)
        is_partitioned &= banks_along(&object->dimensions[d]) == object->dimensions[d].length;
    bool is_passed = object == object->frame->result;
    FOR_EACH(Var, parameter, object->frame->function->parameters)
        is_passed |= map_get(&object->frame->objects, parameter) == object;
    return is_partitioned || is_passed || object->home->is_library ||
           (largest_array(object->type) <= MAX_REGISTER_ELEMENTS && !object->style);
}

static void lay_out_memory(Hardware *h, Object *object) {
    unsigned count = object->dimension_count;
    uint64_t element = count ? object->dimensions[count - 1].stride : object->type->size;
    object->word_bytes = smallest_scalar(object->type);
    uint64_t words = most(element / object->word_bytes, 1), banks = 1;
    bool is_split = words <= MAX_DISAGGREGATED_WORDS && object->kind != OBJECT_FIFO;
    if (words > 1 || !count)
        object->dimensions[object->dimension_count++] =
            (Dimension){words, object->word_bytes, {is_split ? BANK_COMPLETE : BANK_NONE}};
    for (unsigned d = 0; d < object->dimension_count; d++)
        banks *= banks_along(&object->dimensions[d]);
    if (banks > MAX_BANKS)
        reject(h, object->at, "partition it less", "'%s' would have %" PRIu64 " banks, above %d",
               object->name, banks, MAX_BANKS);
}

void lay_out_object(Hardware *hardware, Object *object) {
    if (object->word_bytes || object->kind == OBJECT_REGISTERS || object->kind >= OBJECT_OFF_CHIP)
        return;
    if (object->type->size > MAX_MEMORY_BYTES) {
        reject(hardware, object->at, "pass it to the top function, so that it lies off chip",
               "'%s' is too large to lie on chip: it has %" PRIu64 " bytes, above %d", object->name,
               object->type->size, MAX_MEMORY_BYTES);
    } else if (fits_registers(object)) {
        object->kind = OBJECT_REGISTERS;
        object->cells = padded_cells(hardware->arena, object->type);
    } else {
        if (!object->frame && !object->is_written)
            object->kind = OBJECT_ROM;
        lay_out_memory(hardware, object);
    }
}

/* Pragmas. */

static void read_partition(Hardware *h, Location at, HlsPragma *pragma, Object *object) {
    static const char *const TYPES[] = {"cyclic", "block", "complete", NULL};
    int type = hls_take_choice(pragma, "type", TYPES);
    Banking banking = {type < 0 ? BANK_COMPLETE : BANK_CYCLIC + type,
                       take_number(h, at, pragma, "factor", 0, UINT32_MAX)};
    uint64_t dimension = take_number(h, at, pragma, "dim", 1, UINT32_MAX);
    if (dimension > object->dimension_count)
        disobey(h, at, "dimensions count from 1, and 0 means all", "'%s' has no dimension %" PRIu64,
                object->name, dimension);
    else if (banking.kind != BANK_COMPLETE && !banking.factor)
        disobey(h, at, "give factor=N", "a cyclic or block partition needs a factor");
    else if (!hls_take_flag(pragma, "off"))
        for (unsigned d = 0; d < object->dimension_count; d++)
            if (!dimension || dimension == d + 1)
                object->dimensions[d].banking = banking;
}

static void read_binding(HlsPragma *pragma, Object *object) {
    static const char *const TYPES[] = {"ram_1p", "rom_1p",  "ram_2p", "ram_s2p",
                                        "rom_2p", "ram_t2p", "fifo",   NULL};
    static const char *const KINDS[] = {"bram", "lutram", "uram", "auto", NULL};
    static const char *const STYLES[] = {"block", "distributed", "ultra", NULL};
    int type = hls_take_choice(pragma, "type", TYPES),
        kind = hls_take_choice(pragma, "impl", KINDS);
    if (type >= 0 && type <= 5) {
        object->ports = type <= 1 ? 1 : 2;
        object->write_ports = type == 5 ? 2 : 1;
    }
    if (kind >= 0)
        object->style = STYLES[kind];
}

static void read_stream(Hardware *h, Location at, HlsPragma *pragma, Object *object) {
    static const char *const TYPES[] = {"fifo", "pipo", NULL};
    bool is_pipo = hls_take_choice(pragma, "type", TYPES) == 1 || hls_take_flag(pragma, "off");
    object->wants_fifo = !is_pipo && object->dimension_count;
    object->depth = most(take_number(h, at, pragma, "depth", 2, MAX_DEPTH), 2);
}

/* Lines come in whole words, so the arguments need not be aligned to those. */
static void widen_cached_bus(Hardware *h, Bus *bus) {
    bus->bundle.data_bits =
        most(bus->bundle.data_bits, 8 * least(bus->widen_bytes, bus->bundle.cache_line_bytes));
    bus->widen_bytes = 0;
    FOR_ITEMS(Argument, argument, h->design->arguments)
        if (argument->bundle >= 0 && h->buses.at[argument->bundle] == bus)
            argument->alignment = most(argument->type->element->alignment, 1);
}

static void read_cache(Frame *frame, Location at, HlsPragma *pragma, Object *object) {
    Hardware *h = frame->circuit->hardware;
    uint64_t lines = take_number(h, at, pragma, "lines", 1, 1 << 12);
    uint64_t words = take_number(h, at, pragma, "depth", object->bus->bundle.read.max_burst, 4096);
    uint64_t bytes = words * type_innermost(object->type)->size;
    bool is_written = false;
    FOR_EACH(Object, other, h->top->frame->footprint.writes)
        is_written |= other->bus == object->bus;
    if (is_written) {
        disobey(h, at, "give it a bundle of its own", "a cache's bundle must only be read");
    } else if (!is_power_of_two(lines) || !is_power_of_two(bytes) || bytes > 4096) {
        disobey(h, at, "change lines= or depth=",
                "a cache's lines, and the bytes of each, are powers of two up to 4096");
    } else {
        object->bus->bundle.cache_lines = lines;
        object->bus->bundle.cache_line_bytes = bytes;
        widen_cached_bus(h, object->bus);
    }
}

static void apply_pragma(Frame *frame, Location at, HlsPragma *pragma, Object *object) {
    Hardware *h = frame->circuit->hardware;
    bool is_cache = same_text(pragma->kind, "cache");
    if (is_cache != (object->kind == OBJECT_OFF_CHIP)) {
        disobey(h, at, is_cache ? "name a pointer of the top function" : "copy it to a local array",
                "'%s' lies %s chip", object->name, is_cache ? "on" : "off");
        return;
    }
    if (is_cache)
        read_cache(frame, at, pragma, object);
    else if (same_text(pragma->kind, "array_partition"))
        read_partition(h, at, pragma, object);
    else if (same_text(pragma->kind, "stream"))
        read_stream(h, at, pragma, object);
    else
        read_binding(pragma, object);
    warn_of_other_options(h, at, pragma);
}

void apply_storage_pragmas(Frame *frame) {
    Hardware *h = frame->circuit->hardware;
    FOR_EACH(Stmt, stmt, frame->outline->storage_pragmas) {
        HlsPragma pragma = parse_hls_pragma(h->arena, stmt->pragma);
        Var *subject = stmt->pragma_subject;
        if (same_text(pragma.kind, "interface")) {
            if (frame->caller)
                disobey(h, stmt->at, "remove it", "only the top function has an interface");
            continue;
        }
        hls_take_value(&pragma, same_text(pragma.kind, "cache") ? "port" : "variable");
        if (!subject)
            disobey(h, stmt->at, "put it after the declaration", "it names no variable in scope");
        else if (subject->type->kind != TYPE_POINTER)
            apply_pragma(frame, stmt->at, &pragma, object_in(frame, subject));
        else
            FOR_EACH(Object, target, object_in(frame, subject)->contents)
                apply_pragma(frame, stmt->at, &pragma, target);
    }
}
