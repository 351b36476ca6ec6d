/* nvcc registers a file's kernels and variables before its global constructors run, so these may
 * use them. clang lists its registration last, and this moves it to the front. */
#include "translator/driver/file.h"
#include "translator/driver/steps.h"

#include <elf.h>
#include <string.h>

/* A section's header, in either class of ELF. */
typedef struct {
    uint64_t name, flags, offset, size, entry_size;
} Section;

#define SECTION_OF(entry)                                                                          \
    ((Section){(entry)->sh_name, (entry)->sh_flags, (entry)->sh_offset, (entry)->sh_size,          \
               (entry)->sh_entsize})
#define HEADER_FIELD(object, field)                                                                \
    (is_64_bit(object) ? ((const Elf64_Ehdr *)(object).bytes)->field                               \
                       : ((const Elf32_Ehdr *)(object).bytes)->field)

static bool is_64_bit(Contents object) {
    return object.bytes[EI_CLASS] == ELFCLASS64;
}

static Section section_at(Contents object, size_t index) {
    const char *table = object.bytes + HEADER_FIELD(object, e_shoff);
    return is_64_bit(object) ? SECTION_OF((const Elf64_Shdr *)table + index)
                             : SECTION_OF((const Elf32_Shdr *)table + index);
}

/* The relocations that fill the object's own list of constructors, not a template's. Those of
 * 32-bit ARM name each function's own symbol, so the list itself holds only zeros there too. */
static Section find_constructors(Contents object) {
    if (object.size < sizeof(Elf64_Ehdr) || memcmp(object.bytes, ELFMAG, SELFMAG) != 0 ||
        HEADER_FIELD(object, e_shstrndx) >= HEADER_FIELD(object, e_shnum))
        return (Section){0};
    const char *names = object.bytes + section_at(object, HEADER_FIELD(object, e_shstrndx)).offset;
    const char *wanted = is_64_bit(object) ? ".rela.init_array" : ".rel.init_array";
    for (size_t i = 0; i < HEADER_FIELD(object, e_shnum); i++) {
        Section section = section_at(object, i);
        if (strcmp(names + section.name, wanted) == 0 && !(section.flags & SHF_GROUP))
            return section;
    }
    return (Section){0};
}

Status register_before_constructors(Build *build, const char *path) {
    static const char REGISTRATION[] = "__cuda_module_ctor";
    Contents object = read_file(build->arena, path);
    Section section = find_constructors(object);
    size_t count = section.size ? section.size / section.entry_size : 0;
    if (count < 2 || !memmem(object.bytes, object.size, REGISTRATION, sizeof(REGISTRATION)))
        return STATUS_OK;
    char *entries = (char *)object.bytes + section.offset;
    for (size_t i = 0; i < count; i++) {
        if (is_64_bit(object)) {
            Elf64_Addr *place = &((Elf64_Rela *)entries)[i].r_offset;
            *place = (*place + sizeof *place) % (count * sizeof *place);
        } else {
            Elf32_Addr *place = &((Elf32_Rel *)entries)[i].r_offset;
            *place = (Elf32_Addr)((*place + sizeof *place) % (count * sizeof *place));
        }
    }
    return write_files(build->arena, &(OutputFile){path, object}, 1) ? STATUS_OK : STATUS_REFUSED;
}
