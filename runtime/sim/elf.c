/* Reads 32-bit little-endian RISC-V executables. */
#include "runtime/sim/program.h"
#include "runtime/sim/sim.h"

#include <elf.h>
#include <string.h>

enum { PAGE_BYTES = 4096, MAX_CODE_SPAN = 64 << 20 };

static Bytes slice(Bytes bytes, uint64_t offset, uint64_t size) {
    bool fits = offset <= bytes.size && size <= bytes.size - offset;
    return fits && bytes.at ? (Bytes){bytes.at + offset, size} : (Bytes){0};
}

/* Copies entry `index` of a table at `offset`, which need not be aligned. */
static bool read_entry(Bytes bytes, uint64_t offset, uint64_t index, void *entry, size_t size) {
    Bytes found = slice(bytes, offset + index * size, size);
    if (found.at)
        memcpy(entry, found.at, size);
    return found.at;
}

static const char *check_header(const Elf32_Ehdr *header) {
    if (header->e_ident[EI_CLASS] != ELFCLASS32 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
        header->e_machine != EM_RISCV)
        return "it is for another machine, not 32-bit RISC-V";
    if (header->e_type != ET_EXEC)
        return "it is not a linked, static executable";
    if (header->e_flags & EF_RISCV_RVC)
        return "it uses compressed instructions, which SIMTight lacks";
    if (header->e_flags & EF_RISCV_FLOAT_ABI)
        return "it uses float registers, which SIMTight lacks";
    return header->e_phentsize == sizeof(Elf32_Phdr) ? NULL : "its program headers are malformed";
}

static const char *check_place(Segment segment, bool is_extended) {
    uint64_t end = (uint64_t)segment.address + segment.size;
    if (segment.is_code && segment.address % 4 != 0)
        return "its code is not aligned";
    if (is_extended)
        return segment.address >= PAGE_BYTES && end <= SIM_CPU_STACK_TOP
                   ? NULL
                   : "a segment lies in a reserved part of the memory map";
    if (segment.address < SIM_BOOT || end > SIM_GLOBALS_END)
        return "a segment lies outside SIMTight's memories for code and globals";
    return NULL;
}

static const char *check_code(const Program *program, bool is_extended) {
    uint32_t low = UINT32_MAX, high = 0;
    for (size_t i = 0; i < program->segment_count; i++) {
        Segment segment = program->segments[i];
        if (segment.is_code && segment.address < low)
            low = segment.address;
        if (segment.is_code && segment.address + segment.size > high)
            high = segment.address + segment.size;
    }
    if (high == 0)
        return "it has no code";
    /* A linker may put code and data in one segment, so the section gives the code's size. */
    if (!is_extended && cudac2c_sim_section(program, ".text").size > SIM_GLOBALS - SIM_CODE)
        return "its code exceeds the 32 KiB instruction memory, which only extended mode allows";
    return high - low > MAX_CODE_SPAN ? "its code spans more than 64 MiB" : NULL;
}

const char *cudac2c_sim_parse(Program *program, Bytes file, bool is_extended) {
    *program = (Program){.file = file};
    Elf32_Ehdr header;
    if (!read_entry(file, 0, 0, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return "it is not an ELF file";
    const char *error = check_header(&header);
    for (unsigned i = 0; !error && i < header.e_phnum; i++) {
        Elf32_Phdr load;
        if (!read_entry(file, header.e_phoff, i, &load, sizeof load))
            return "it is cut short";
        if (load.p_type != PT_LOAD || load.p_memsz == 0)
            continue;
        Segment segment = {load.p_vaddr, load.p_memsz,
                           slice(file, load.p_filesz ? load.p_offset : 0, load.p_filesz),
                           load.p_flags & PF_X};
        if (!segment.contents.at || load.p_filesz > load.p_memsz)
            return "it is cut short";
        if (program->segment_count == MAX_SEGMENTS)
            return "it has too many segments";
        program->segments[program->segment_count++] = segment;
        error = check_place(segment, is_extended);
    }
    return error ? error : check_code(program, is_extended);
}

const char *cudac2c_sim_string(Bytes table, uint64_t offset) {
    bool is_ended = offset < table.size && memchr(table.at + offset, 0, table.size - offset);
    return is_ended ? (const char *)table.at + offset : "";
}

Bytes cudac2c_sim_section(const Program *program, const char *name) {
    Bytes file = program->file;
    Elf32_Ehdr header;
    Elf32_Shdr section;
    if (!read_entry(file, 0, 0, &header, sizeof header) ||
        !read_entry(file, header.e_shoff, header.e_shstrndx, &section, sizeof section))
        return (Bytes){0};
    Bytes names = slice(file, section.sh_offset, section.sh_size);
    for (unsigned i = 0;
         i < header.e_shnum && read_entry(file, header.e_shoff, i, &section, sizeof section); i++)
        if (strcmp(cudac2c_sim_string(names, section.sh_name), name) == 0)
            return slice(file, section.sh_offset, section.sh_size);
    return (Bytes){0};
}

uint32_t cudac2c_sim_address_of(const Program *program, const char *name) {
    Bytes symbols = cudac2c_sim_section(program, ".symtab");
    Bytes names = cudac2c_sim_section(program, ".strtab");
    Elf32_Sym symbol;
    for (size_t i = 0; read_entry(symbols, 0, i, &symbol, sizeof symbol); i++)
        if (strcmp(cudac2c_sim_string(names, symbol.st_name), name) == 0)
            return symbol.st_value;
    return 0;
}

const char *cudac2c_sim_function_at(const Program *program, uint32_t address) {
    Bytes symbols = cudac2c_sim_section(program, ".symtab");
    Elf32_Sym symbol;
    for (size_t i = 0; read_entry(symbols, 0, i, &symbol, sizeof symbol); i++)
        if (ELF32_ST_TYPE(symbol.st_info) == STT_FUNC && address - symbol.st_value < symbol.st_size)
            return cudac2c_sim_string(cudac2c_sim_section(program, ".strtab"), symbol.st_name);
    return NULL;
}
