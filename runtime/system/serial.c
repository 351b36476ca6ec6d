/* The back end for a system behind cudac2c_bridge.v, on a serial line. docs/boards.md has the
 * protocol. Nothing is sent twice: a register may have been read or written already. */
#include "runtime/system/system.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/serial.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

enum { FLAG = 0x7e, ESCAPE = 0x7d, FLIPPED = 0x20, SAW_FLAG = 0x100 };
enum { GREET = 1, READ, WRITE, DOWNLOAD, UPLOAD };
enum { DONE = 0x80, DAMAGED, REFUSED };
enum { HEADER_BYTES = 9, CRC_BYTES = 4, MOST_DATA_BYTES = 1024, DEFAULT_PATIENCE_SECONDS = 10 };

_Static_assert(CUDAC2C_BAUD == 3000000, "configure_line names the rate");

typedef struct {
    uint8_t code; /* an operation, or a status */
    uint32_t address, word;
} Header;

typedef struct {
    uint8_t bytes[1 + 2 * (HEADER_BYTES + MOST_DATA_BYTES + 2 * CRC_BYTES)];
    size_t count;
} Buffer;

static const char *path;
static int line = -1;
static double patience, deadline;
static Buffer input;
static size_t input_used;

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static cudaError_t lose_line(const char *cause) {
    cudac2c_print_error("the line to the device on '%s' has failed: %s", path, cause);
    return cudaErrorDevicesUnavailable;
}

/* The deadline is a whole exchange's, so that a device that babbles ends it too. */
static cudaError_t await_line(short event) {
    for (double left; (left = deadline - seconds_now()) > 0;)
        if (poll(&(struct pollfd){line, event}, 1, left < 1 ? (int)(1000 * left) + 1 : 1000) > 0)
            return cudaSuccess;
    cudac2c_print_error("the device on '%s' has not answered in %g seconds\n"
                        "note: check that its design is loaded; CUDAC2C_SERIAL_TIMEOUT sets the "
                        "limit",
                        path, patience);
    return cudaErrorDevicesUnavailable;
}

/* CRC-32 without the last inversion, so that a text and then its CRC leave 0. */
static uint32_t crc_after(uint32_t crc, const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return crc;
}

static void put_word(uint8_t *to, uint32_t word) {
    for (int i = 0; i < 4; i++)
        to[i] = (uint8_t)(word >> 8 * i);
}

static uint32_t word_at(const uint8_t *from) {
    return from[0] | from[1] << 8 | from[2] << 16 | (uint32_t)from[3] << 24;
}

static void add_checked(Buffer *frame, const uint8_t *bytes, size_t count) {
    uint8_t crc[CRC_BYTES];
    put_word(crc, crc_after(UINT32_MAX, bytes, count));
    for (size_t i = 0; i < count + CRC_BYTES; i++) {
        uint8_t byte = i < count ? bytes[i] : crc[i - count];
        if (byte == FLAG || byte == ESCAPE) {
            frame->bytes[frame->count++] = ESCAPE;
            byte ^= FLIPPED;
        }
        frame->bytes[frame->count++] = byte;
    }
}

static cudaError_t send_request(Header request, const uint8_t *data) {
    Buffer frame = {{FLAG}, 1};
    uint8_t header[HEADER_BYTES] = {request.code};
    put_word(header + 1, request.address);
    put_word(header + 5, request.word);
    add_checked(&frame, header, sizeof header);
    if (request.code == UPLOAD)
        add_checked(&frame, data, request.word);
    deadline = seconds_now() + patience;
    for (size_t sent = 0; sent < frame.count;) {
        TRY(await_line(POLLOUT));
        ssize_t count = write(line, frame.bytes + sent, frame.count - sent);
        if (count < 0 && errno != EAGAIN && errno != EINTR)
            return lose_line(strerror(errno));
        sent += count > 0 ? (size_t)count : 0;
    }
    return cudaSuccess;
}

static cudaError_t receive_raw(int *byte) {
    while (input_used == input.count) {
        TRY(await_line(POLLIN));
        ssize_t count = read(line, input.bytes, sizeof input.bytes);
        if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
            return lose_line(count ? strerror(errno) : "its other end has gone");
        input.count = count > 0 ? (size_t)count : 0;
        input_used = 0;
    }
    *byte = input.bytes[input_used++];
    return cudaSuccess;
}

/* Gives a byte of a reply, or SAW_FLAG. */
static cudaError_t receive_symbol(int *symbol) {
    TRY(receive_raw(symbol));
    bool is_escaped = *symbol == ESCAPE;
    if (is_escaped)
        TRY(receive_raw(symbol));
    *symbol = *symbol == FLAG ? SAW_FLAG : is_escaped ? *symbol ^ FLIPPED : *symbol;
    return cudaSuccess;
}

/* Reads up to the end of a reply: what follows the last flag, once that is `count` bytes. */
static cudaError_t receive_reply(uint8_t *reply, size_t count) {
    bool has_begun = false;
    for (size_t got = 0; got < count;) {
        int symbol;
        TRY(receive_symbol(&symbol));
        has_begun |= symbol == SAW_FLAG;
        if (symbol == SAW_FLAG)
            got = 0;
        else if (has_begun)
            reply[got++] = (uint8_t)symbol;
        if (got == 1 && reply[0] != DONE)
            count = HEADER_BYTES + CRC_BYTES;
    }
    return cudaSuccess;
}

static cudaError_t exchange(Header request, const uint8_t *sent, uint8_t *received,
                            uint32_t *word) {
    uint8_t reply[HEADER_BYTES + MOST_DATA_BYTES + CRC_BYTES];
    size_t data_bytes = request.code == DOWNLOAD ? request.word : 0;
    TRY(send_request(request, sent));
    TRY(receive_reply(reply, HEADER_BYTES + data_bytes + CRC_BYTES));
    data_bytes = reply[0] == DONE ? data_bytes : 0;
    if (crc_after(UINT32_MAX, reply, HEADER_BYTES + data_bytes + CRC_BYTES) != 0)
        return lose_line("a reply has the wrong checksum");
    if (reply[0] == DAMAGED)
        return lose_line("a request arrived with the wrong checksum");
    if (reply[0] != DONE || word_at(reply + 1) != request.address)
        return lose_line(reply[0] == REFUSED ? "the device refuses a request"
                                             : "a reply is not the request's");
    if (received)
        memcpy(received, reply + HEADER_BYTES, data_bytes);
    if (word)
        *word = word_at(reply + 5);
    return cudaSuccess;
}

/* A host that was killed may have left any part of a request or a reply on the line, and a kernel
 * running. The greeting resets the system, and its reply is known by a number of our own. */
static cudaError_t greet(uint32_t *memory_bytes) {
    uint32_t token = (uint32_t)getpid() << 16 ^ (uint32_t)(uint64_t)(1e6 * seconds_now());
    uint8_t reply[HEADER_BYTES + CRC_BYTES];
    TRY(send_request((Header){GREET, token}, NULL));
    do
        TRY(receive_reply(reply, sizeof reply));
    while (reply[0] != DONE || word_at(reply + 1) != token ||
           crc_after(UINT32_MAX, reply, sizeof reply) != 0);
    *memory_bytes = word_at(reply + 5);
    return cudaSuccess;
}

static bool configure_line(void) {
    struct termios mode;
    if (tcgetattr(line, &mode) != 0)
        return false;
    cfmakeraw(&mode);
    mode.c_cflag = (mode.c_cflag & ~(CSTOPB | CRTSCTS)) | CLOCAL | CREAD;
    mode.c_iflag &= ~IXOFF;
    /* Without this, a USB adapter holds each reply back for 16 ms. */
    struct serial_struct port;
    if (ioctl(line, TIOCGSERIAL, &port) == 0) {
        port.flags |= ASYNC_LOW_LATENCY;
        ioctl(line, TIOCSSERIAL, &port);
    }
    return cfsetspeed(&mode, B3000000) == 0 && tcsetattr(line, TCSANOW, &mode) == 0 &&
           tcflush(line, TCIOFLUSH) == 0;
}

/* No line is tried unless it is named, since any device may be at its other end. */
static int open_line(const Cudac2cSystem *system, const char *where, Cudac2cDeviceMemory *memory) {
    (void)system;
    if (!where || !*where) {
        cudac2c_print_error("no serial line is named\nnote: set CUDAC2C_DEVICE=serial:PATH, to the "
                            "board's, or to the one that the program 'board' prints");
        return cudaErrorNoDevice;
    }
    const char *given = getenv("CUDAC2C_SERIAL_TIMEOUT");
    patience = given ? strtod(given, NULL) : 0;
    patience = patience > 0 ? patience : DEFAULT_PATIENCE_SECONDS;
    path = where;
    line = open(path, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (line >= 0 && flock(line, LOCK_EX | LOCK_NB) != 0) {
        cudac2c_print_error("another program is using the device on '%s'", path);
        return cudaErrorDevicesUnavailable;
    }
    if (line < 0 || !configure_line()) {
        cudac2c_print_error("cannot open '%s' as a serial line: %s", path, strerror(errno));
        return cudaErrorNoDevice;
    }
    uint32_t bytes;
    TRY(greet(&bytes));
    *memory = (Cudac2cDeviceMemory){0, bytes};
    return cudaSuccess;
}

static int read_register(uint32_t offset, uint32_t *word) {
    return exchange((Header){READ, offset}, NULL, NULL, word);
}

static int write_register(uint32_t offset, uint32_t word) {
    return exchange((Header){WRITE, offset, word}, NULL, NULL, NULL);
}

static Header next_piece(uint8_t operation, uint64_t offset, size_t left) {
    return (Header){operation, (uint32_t)offset,
                    left < MOST_DATA_BYTES ? (uint32_t)left : MOST_DATA_BYTES};
}

static int upload(uint64_t offset, const void *from, size_t bytes) {
    for (size_t at = 0; at < bytes; at += MOST_DATA_BYTES)
        TRY(exchange(next_piece(UPLOAD, offset + at, bytes - at), (const uint8_t *)from + at, NULL,
                     NULL));
    return cudaSuccess;
}

static int download(uint64_t offset, void *to, size_t bytes) {
    for (size_t at = 0; at < bytes; at += MOST_DATA_BYTES)
        TRY(exchange(next_piece(DOWNLOAD, offset + at, bytes - at), NULL, (uint8_t *)to + at,
                     NULL));
    return cudaSuccess;
}

/* The line carries no interrupt, and each poll takes long enough not to need a pause. */
static int return_at_once(void) {
    return cudaSuccess;
}

const Cudac2cBackend cudac2c_serial_backend = {"serial", open_line, read_register, write_register,
                                               upload,   download,  return_at_once};
