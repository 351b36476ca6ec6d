/* nvcc registers a file's kernels and variables before its global constructors run, so these may
 * use them. clang lists its registration last, and this moves it to the front. */
#include "translator/driver/file.h"
#include "translator/driver/steps.h"

#include <elf.h>
#include <string.h>

/* The relocations that fill the object's own list of constructors, not a template's. */
static const Elf64_Shdr *find_constructors(Contents object) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)object.bytes;
    if (object.size < sizeof(*header) || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_shstrndx >= header->e_shnum)
        return NULL;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(object.bytes + header->e_shoff);
    const char *names = object.bytes + sections[header->e_shstrndx].sh_offset;
    for (size_t i = 0; i < header->e_shnum; i++)
        if (strcmp(names + sections[i].sh_name, ".rela.init_array") == 0 &&
            !(sections[i].sh_flags & SHF_GROUP))
            return &sections[i];
    return NULL;
}

Status register_before_constructors(Build *build, const char *path) {
    static const char REGISTRATION[] = "__cuda_module_ctor";
    Contents object = read_file(build->arena, path);
    const Elf64_Shdr *section = find_constructors(object);
    size_t count = section ? section->sh_size / sizeof(Elf64_Rela) : 0;
    if (count < 2 || !memmem(object.bytes, object.size, REGISTRATION, sizeof(REGISTRATION)))
        return STATUS_OK;
    Elf64_Rela *entries = (Elf64_Rela *)(object.bytes + section->sh_offset);
    for (size_t i = 0; i < count; i++)
        entries[i].r_offset =
            (entries[i].r_offset + sizeof(Elf64_Addr)) % (count * sizeof(Elf64_Addr));
    return write_files(build->arena, &(OutputFile){path, object}, 1) ? STATUS_OK : STATUS_REFUSED;
}
