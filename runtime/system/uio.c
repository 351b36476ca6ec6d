/* The back end for a Zynq: registers and the interrupt through Linux's UIO, and memory through the
 * module u-dma-buf. The overlay that `--board` writes names both devices. */
#include "runtime/system/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#define UIO_NAME "cudac2c"
#define BUFFER_NAME "cudac2c-memory"
#define BUFFER_FOLDER "/sys/class/u-dma-buf/" BUFFER_NAME

enum { TO_DEVICE = 1, FROM_DEVICE = 2, WAIT_MILLISECONDS = 1000, LINE_BYTES = 64 };

static const char *root; /* that /sys and /dev are in */
static int uio, for_cpu, for_device;
static volatile uint32_t *registers;
static unsigned char *buffer;
static char path[PATH_MAX]; /* the last that was opened */

__attribute__((format(printf, 2, 3))) static int open_file(int mode, const char *format, ...) {
    char name[PATH_MAX / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    snprintf(path, sizeof path, "%s%s", root, name);
    return open(path, mode | O_CLOEXEC | O_NOCTTY);
}

static cudaError_t check_use(bool has_worked) {
    if (has_worked)
        return cudaSuccess;
    cudac2c_print_error("cannot use '%s': %s\nnote: load the overlay and the module u-dma-buf, and "
                        "run as a user who may write to their files",
                        path, strerror(errno));
    return cudaErrorNoDevice;
}

/* Closes the file. */
static bool read_line(int file, char line[LINE_BYTES]) {
    memset(line, 0, LINE_BYTES);
    if (file < 0)
        return false;
    bool is_read = read(file, line, LINE_BYTES - 1) >= 0;
    close(file);
    line[strcspn(line, "\n")] = '\0';
    return is_read;
}

static cudaError_t read_number(int file, uint64_t *number) {
    char line[LINE_BYTES], *end;
    TRY(check_use(read_line(file, line)));
    *number = strtoull(line, &end, 0);
    errno = EINVAL;
    return check_use(end != line && !*end);
}

/* Some kernels keep the node's "@ADDRESS" in its name. */
static cudaError_t find_uio(char name[NAME_MAX + 1]) {
    int file = open_file(O_RDONLY | O_DIRECTORY, "/sys/class/uio");
    DIR *folder = file < 0 ? NULL : fdopendir(file);
    bool is_found = false;
    for (const struct dirent *entry; folder && !is_found && (entry = readdir(folder));) {
        char line[LINE_BYTES];
        read_line(open_file(O_RDONLY, "/sys/class/uio/%s/name", entry->d_name), line);
        line[strcspn(line, "@")] = '\0';
        is_found = strcmp(line, UIO_NAME) == 0;
        snprintf(name, NAME_MAX + 1, "%s", entry->d_name);
    }
    if (folder)
        closedir(folder);
    if (is_found)
        return cudaSuccess;
    cudac2c_print_error("no device in '%s/sys/class/uio' is named " UIO_NAME "\nnote: load the "
                        "overlay, with uio_pdrv_genirq.of_id=generic-uio",
                        root);
    return cudaErrorNoDevice;
}

static void *map(int file, uint64_t bytes) {
    void *start = mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return start == MAP_FAILED ? NULL : start;
}

static cudaError_t open_registers(uint32_t needed) {
    char name[NAME_MAX + 1];
    uint64_t bytes;
    TRY(find_uio(name));
    TRY(read_number(open_file(O_RDONLY, "/sys/class/uio/%s/maps/map0/size", name), &bytes));
    if (bytes < needed) {
        cudac2c_print_error("the device %s has %" PRIu64 " bytes of registers, and this program's "
                            "system has %" PRIu32 "\nnote: load the overlay that was written "
                            "beside this program",
                            name, bytes, needed);
        return cudaErrorNoDevice;
    }
    TRY(check_use((uio = open_file(O_RDWR, "/dev/%s", name)) >= 0));
    if (flock(uio, LOCK_EX | LOCK_NB) != 0) {
        cudac2c_print_error("another program is using '%s'", path);
        return cudaErrorDevicesUnavailable;
    }
    return check_use((registers = map(uio, bytes)));
}

static cudaError_t open_buffer(Cudac2cDeviceMemory *memory) {
    TRY(read_number(open_file(O_RDONLY, BUFFER_FOLDER "/phys_addr"), &memory->address));
    TRY(read_number(open_file(O_RDONLY, BUFFER_FOLDER "/size"), &memory->bytes));
    TRY(check_use((for_cpu = open_file(O_WRONLY, BUFFER_FOLDER "/sync_for_cpu")) >= 0));
    TRY(check_use((for_device = open_file(O_WRONLY, BUFFER_FOLDER "/sync_for_device")) >= 0));
    int file = open_file(O_RDWR, "/dev/" BUFFER_NAME);
    return check_use(file >= 0 && (buffer = map(file, memory->bytes)));
}

static int open_devices(const Cudac2cSystem *system, const char *where,
                        Cudac2cDeviceMemory *memory) {
    root = where ? where : "";
    TRY(open_registers(system->register_bytes));
    return open_buffer(memory);
}

static int read_register(uint32_t offset, uint32_t *word) {
    *word = registers[offset / sizeof *registers];
    return cudaSuccess;
}

static int write_register(uint32_t offset, uint32_t word) {
    registers[offset / sizeof *registers] = word;
    return cudaSuccess;
}

static cudaError_t lose_device(const char *action) {
    cudac2c_print_error("cannot %s: %s", action, strerror(errno));
    return cudaErrorDevicesUnavailable;
}

/* One number holds an offset, a size whose low four bits are spare, a direction, and a 1. */
static cudaError_t synchronize(int file, unsigned direction, uint64_t offset, size_t bytes) {
    uint64_t spare = CUDAC2C_PAGE_BYTES - 1;
    uint64_t first = offset & ~spare, end = (offset + bytes + spare) & ~spare;
    char text[LINE_BYTES];
    int length = snprintf(text, sizeof text, "0x%08" PRIX64 "%08" PRIX64 "\n", first,
                          (end - first) | direction << 2 | 1);
    return !bytes || write(file, text, (size_t)length) == length
               ? cudaSuccess
               : lose_device("synchronize the cache with the device's memory");
}

/* A stale line at either end would be written back over what the device put beside these bytes. */
static int upload(uint64_t offset, const void *from, size_t bytes) {
    TRY(synchronize(for_cpu, FROM_DEVICE, offset, bytes));
    memcpy(buffer + offset, from, bytes);
    return synchronize(for_device, TO_DEVICE, offset, bytes);
}

static int download(uint64_t offset, void *to, size_t bytes) {
    TRY(synchronize(for_cpu, FROM_DEVICE, offset, bytes));
    memcpy(to, buffer + offset, bytes);
    return cudaSuccess;
}

/* The driver masks the line at each interrupt. It is a level, so one that came early is not lost.
 */
static int await_interrupt(void) {
    uint32_t word = 1;
    if (write(uio, &word, sizeof word) != sizeof word)
        return lose_device("enable the device's interrupt");
    bool has_come = poll(&(struct pollfd){uio, POLLIN}, 1, WAIT_MILLISECONDS) > 0;
    return has_come && read(uio, &word, sizeof word) < 0 && errno != EINTR
               ? lose_device("wait for the device's interrupt")
               : cudaSuccess;
}

const Cudac2cBackend cudac2c_uio_backend = {"uio",  open_devices, read_register,  write_register,
                                            upload, download,     await_interrupt};
