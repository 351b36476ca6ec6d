/* A simulated board, whose serial line is a pseudo-terminal. Its time stands still while the line
 * is quiet, so it costs nothing between one host and the next. */
#include "cudac2c/board.h"

#include "runtime/api/call.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

enum { FRAME_BITS = 10, QUIET_CYCLES = 256, SEED = 1 };

typedef struct {
    int terminal;
    double bit_cycles;
    uint8_t input[256], output[256];
    size_t input_count, input_used, output_count;
    /* Cycles since each direction's start bit began; negative between bytes. */
    double sending, receiving;
    unsigned sent, received, received_bits;
} Line;

/* We hold the other end open too, or else it would hang up whenever a host ended. */
static int open_terminal(void) {
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
    bool is_open = terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0;
    int other_end = is_open ? open(ptsname(terminal), O_RDWR | O_NOCTTY) : -1;
    struct termios mode;
    if (other_end < 0 || tcgetattr(other_end, &mode) != 0)
        return -1;
    cfmakeraw(&mode);
    return tcsetattr(other_end, TCSANOW, &mode) == 0 ? terminal : -1;
}

/* What no host has room for is lost, as on a wire. */
static void flush_output(Line *line) {
    if (line->output_count && write(line->terminal, line->output, line->output_count) < 0)
        errno = 0;
    line->output_count = 0;
}

static void fetch_input(Line *line) {
    ssize_t count = read(line->terminal, line->input, sizeof line->input);
    line->input_count = count > 0 ? (size_t)count : 0;
    line->input_used = 0;
}

/* The level for the board's receiver, in the next cycle. */
static uint32_t next_level(Line *line) {
    if (line->sending >= FRAME_BITS * line->bit_cycles)
        line->sending = -1;
    if (line->sending < 0 && line->input_used < line->input_count) {
        line->sent = 1 << (FRAME_BITS - 1) | line->input[line->input_used++] << 1;
        line->sending = 0;
        if (line->input_used == line->input_count)
            fetch_input(line);
    }
    return line->sending < 0 ? 1 : line->sent >> (int)(line->sending++ / line->bit_cycles) & 1;
}

static void sample_level(Line *line, uint32_t level) {
    if (line->receiving < 0) {
        line->receiving = level ? -1 : 0;
        line->received = line->received_bits = 0;
        return;
    }
    if (++line->receiving < (line->received_bits + 0.5) * line->bit_cycles)
        return;
    line->received |= level << line->received_bits++;
    if (line->received_bits < FRAME_BITS)
        return;
    line->receiving = -1;
    if (level && !(line->received & 1))
        line->output[line->output_count++] = (uint8_t)(line->received >> 1);
    if (line->output_count == sizeof line->output)
        flush_output(line);
}

int cudac2c_simulate_board(const Cudac2cModel *model, double bit_cycles) {
    Line line = {open_terminal(), bit_cycles, .sending = -1, .receiving = -1};
    if (line.terminal < 0) {
        cudac2c_print_error("cannot open a pseudo-terminal: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    Cudac2cCircuit circuit = model->create(SEED, NULL);
    uint32_t *rx = (uint32_t *)circuit.inputs;
    const uint32_t *tx = (const uint32_t *)circuit.outputs;
    *rx = 1;
    for (int cycle = 0; cycle < QUIET_CYCLES; cycle++)
        model->tick(circuit.instance);
    puts(ptsname(line.terminal));
    fflush(stdout);
    while (poll(&(struct pollfd){line.terminal, POLLIN}, 1, -1) >= 0 || errno == EINTR) {
        fetch_input(&line);
        for (int quiet = 0; quiet < QUIET_CYCLES; quiet++) {
            *rx = next_level(&line);
            model->tick(circuit.instance);
            sample_level(&line, *tx & 1);
            quiet = line.sending >= 0 || line.receiving >= 0 ? 0 : quiet;
        }
        flush_output(&line);
    }
    cudac2c_print_error("cannot wait for a host: %s", strerror(errno));
    return EXIT_FAILURE;
}
