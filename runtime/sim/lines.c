/* Runs the line programs of DWARF 5, as section 6.2 of its standard gives them. Users' programs
 * link this, so it cannot lean on LLVM. What is malformed or older is left without lines. */
#include "runtime/sim/program.h"

#include <string.h>

enum { MAX_NAMES = 1024, MAX_FORMATS = 8 };
enum { CONTENT_PATH = 1, CONTENT_FOLDER = 2 };
enum { FORM_DATA2 = 5, FORM_STRING = 8, FORM_DATA1 = 11, FORM_UDATA = 15 };
enum { FORM_DATA16 = 30, FORM_LINE_STRING = 31 };
enum { EXTENDED, COPY, ADVANCE_PC, ADVANCE_LINE, SET_FILE, CONST_ADD_PC = 8, FIXED_ADVANCE_PC };
enum { END_SEQUENCE = 1, SET_ADDRESS };

typedef struct {
    const char *path;
    uint64_t folder;
} Name;

typedef struct {
    Name at[MAX_NAMES];
    size_t count;
} Names;

typedef struct {
    uint32_t address, line;
    uint64_t file;
} Row;

typedef struct {
    Bytes strings, operand_counts;
    Names folders, files;
    unsigned step, line_range, opcode_base;
    int line_base;
    Row row, previous; /* `previous` has line 0 at the start of a sequence */
    uint32_t first;
    size_t count;
    SourceLine *lines;
} Table;

/* Past the end, these give what is left, and then zeros. */
static Bytes take(Bytes *bytes, uint64_t size) {
    Bytes taken = {bytes->at, size < bytes->size ? size : bytes->size};
    if (taken.size)
        *bytes = (Bytes){bytes->at + taken.size, bytes->size - taken.size};
    return taken;
}

static uint32_t take_fixed(Bytes *bytes, size_t size) {
    Bytes taken = take(bytes, size);
    uint32_t value = 0;
    for (size_t i = 0; i < taken.size && i < sizeof value; i++)
        value |= (uint32_t)taken.at[i] << 8 * i;
    return value;
}

static uint64_t take_variable(Bytes *bytes, bool is_signed) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 57; shift += 7) {
        uint64_t byte = take_fixed(bytes, 1);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return is_signed && byte & 0x40 ? value | ~0ull << (shift + 7) : value;
    }
    return value;
}

static bool take_field(Bytes *header, Bytes strings, uint64_t form, Name *field) {
    switch (form) {
    case FORM_STRING:
        field->path = cudac2c_sim_string(*header, 0);
        return take(header, strlen(field->path) + 1).size;
    case FORM_LINE_STRING:
        field->path = cudac2c_sim_string(strings, take_fixed(header, 4));
        return true;
    case FORM_DATA1:
    case FORM_DATA2:
        field->folder = take_fixed(header, form == FORM_DATA1 ? 1 : 2);
        return true;
    case FORM_UDATA:
        field->folder = take_variable(header, false);
        return true;
    default:
        return form == FORM_DATA16 && take(header, 16).size;
    }
}

static bool take_names(Bytes *header, Bytes strings, Names *names) {
    uint64_t contents[MAX_FORMATS], forms[MAX_FORMATS];
    unsigned formats = take_fixed(header, 1);
    for (unsigned i = 0; i < formats && i < MAX_FORMATS; i++) {
        contents[i] = take_variable(header, false);
        forms[i] = take_variable(header, false);
    }
    names->count = take_variable(header, false);
    if (formats > MAX_FORMATS || names->count > MAX_NAMES)
        return false;
    for (Name *name = names->at; name < names->at + names->count; name++) {
        *name = (Name){""};
        for (unsigned i = 0; i < formats; i++) {
            Name field = {""};
            if (!take_field(header, strings, forms[i], &field))
                return false;
            if (contents[i] == CONTENT_PATH)
                name->path = field.path;
            else if (contents[i] == CONTENT_FOLDER)
                name->folder = field.folder;
        }
    }
    return true;
}

static bool take_header(Table *table, Bytes *unit) {
    if (take_fixed(unit, 2) != 5)
        return false;
    take(unit, 2); /* the sizes of an address and of a segment */
    Bytes header = take(unit, take_fixed(unit, 4));
    table->step = take_fixed(&header, 1);
    take(&header, 2); /* operations in an instruction, and whether rows are statements */
    table->line_base = (int)(take_fixed(&header, 1) ^ 0x80) - 0x80;
    table->line_range = take_fixed(&header, 1);
    table->opcode_base = take_fixed(&header, 1);
    table->operand_counts = take(&header, table->opcode_base - 1);
    return table->line_range && header.size &&
           take_names(&header, table->strings, &table->folders) &&
           take_names(&header, table->strings, &table->files);
}

static SourceLine source_line(const Table *table, Row row) {
    Name file = table->files.at[row.file];
    /* Folder 0 is where the compiler ran, so leaving it out gives the path as the user did. */
    bool has_folder = file.path[0] != '/' && file.folder && file.folder < table->folders.count;
    return (SourceLine){has_folder ? table->folders.at[file.folder].path : "", file.path, row.line};
}

/* A row ends the previous one's run of instructions. Code of no one line counts as the last. */
static void add_row(Table *table) {
    Row previous = table->previous;
    if (previous.line && previous.file < table->files.count && previous.address >= table->first)
        for (size_t i = (previous.address - table->first) / 4;
             i < table->count && table->first + 4 * i < table->row.address; i++)
            table->lines[i] = source_line(table, previous);
    table->previous.address = table->row.address;
    if (table->row.line)
        table->previous = table->row;
}

static void start_sequence(Table *table) {
    table->row = (Row){.line = 1, .file = 1};
    table->previous = (Row){0};
}

static void run_extended(Table *table, Bytes operation) {
    unsigned opcode = take_fixed(&operation, 1);
    if (opcode == SET_ADDRESS) {
        table->row.address = take_fixed(&operation, 4);
    } else if (opcode == END_SEQUENCE) {
        add_row(table);
        start_sequence(table);
    }
}

static void run_operation(Table *table, Bytes *unit) {
    Row *row = &table->row;
    unsigned opcode = take_fixed(unit, 1);
    if (opcode >= table->opcode_base) {
        row->address += (opcode - table->opcode_base) / table->line_range * table->step;
        row->line += table->line_base + (opcode - table->opcode_base) % table->line_range;
        add_row(table);
    } else if (opcode == EXTENDED) {
        run_extended(table, take(unit, take_variable(unit, false)));
    } else if (opcode == COPY) {
        add_row(table);
    } else if (opcode == ADVANCE_PC) {
        row->address += take_variable(unit, false) * table->step;
    } else if (opcode == ADVANCE_LINE) {
        row->line += take_variable(unit, true);
    } else if (opcode == SET_FILE) {
        row->file = take_variable(unit, false);
    } else if (opcode == CONST_ADD_PC) {
        row->address += (255 - table->opcode_base) / table->line_range * table->step;
    } else if (opcode == FIXED_ADVANCE_PC) {
        row->address += take_fixed(unit, 2);
    } else {
        for (unsigned i = 0; i < table->operand_counts.at[opcode - 1]; i++)
            take_variable(unit, false);
    }
}

void cudac2c_sim_read_lines(const Program *program, uint32_t first, size_t count,
                            SourceLine *lines) {
    Table table = {.strings = cudac2c_sim_section(program, ".debug_line_str"),
                   .first = first,
                   .count = count,
                   .lines = lines};
    for (Bytes units = cudac2c_sim_section(program, ".debug_line"); units.size;) {
        Bytes unit = take(&units, take_fixed(&units, 4));
        if (!take_header(&table, &unit))
            continue;
        start_sequence(&table);
        while (unit.size)
            run_operation(&table, &unit);
    }
}
