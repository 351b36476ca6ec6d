/* Drives the UIO back end on a mock of /sys and /dev below the folder that it is given. It is
 * linked with --wrap=mmap: the mock's /dev/uioN is a terminal, which cannot be mapped. */
#include "cudac2c/system.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

void *__real_mmap(void *start, size_t bytes, int protection, int flags, int file, off_t offset);

void *__wrap_mmap(void *start, size_t bytes, int protection, int flags, int file, off_t offset) {
    return __real_mmap(start, bytes, protection, flags,
                       isatty(file) ? open("registers", O_RDWR) : file, offset);
}

int main(int argc, char **argv) {
    const Cudac2cBackend *uio = &cudac2c_uio_backend;
    Cudac2cDeviceMemory memory;
    uint32_t word;
    char text[8] = "";
    if (argc < 2 || uio->open(&(Cudac2cSystem){.register_bytes = 512}, argv[1], &memory) ||
        uio->read(0x30, &word) || uio->write(0x18, word + 1) || uio->upload(8190, "host", 4) ||
        uio->wait() || uio->download(12288, text, 6))
        return 1;
    printf("%" PRIx64 " %" PRIu64 " %s\n", memory.address, memory.bytes, text);
    return 0;
}
