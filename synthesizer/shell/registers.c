/* The layout of the control registers, by the rules of Vitis HLS. */
#include "synthesizer/shell/shell.h"

#include <inttypes.h>

enum { REGISTER_BYTES = 4 };

/* A value fills whole registers, and a reserved one follows it. */
static uint64_t register_after(uint64_t offset, uint64_t bytes) {
    uint64_t registers = (bytes + REGISTER_BYTES - 1) / REGISTER_BYTES;
    return bytes ? offset + (registers + 1) * REGISTER_BYTES : offset;
}

uint64_t argument_register(const Design *design, size_t index) {
    uint64_t offset = register_after(REGISTER_RESULT, design->result_bytes);
    for (size_t i = 0; i < index; i++)
        offset = register_after(offset, design->arguments.at[i].bytes);
    return offset;
}

unsigned control_address_bits(const Design *design) {
    unsigned bits = design->address_bits ? design->address_bits : 5;
    while (UINT64_C(1) << bits < argument_register(design, design->arguments.count))
        bits++;
    return bits;
}

/* The mask has a hexadecimal digit for each register, with a bit for each byte of an argument. */
const char *control_module(Arena *arena, const Design *design) {
    size_t registers = ((size_t)1 << control_address_bits(design)) / REGISTER_BYTES;
    char *mask = arena_printf(arena, "%0*d", (int)registers, 0);
    for (size_t i = 0; i < design->arguments.count; i++) {
        char *digit = &mask[registers - 1 - argument_register(design, i) / REGISTER_BYTES];
        for (int64_t left = (int64_t)design->arguments.at[i].bytes; left > 0;
             left -= REGISTER_BYTES)
            *digit-- = "137f"[left < REGISTER_BYTES ? left - 1 : REGISTER_BYTES - 1];
    }
    return arena_printf(arena,
                        "cudac2c_control #(\n        .ADDRESS_BITS(%u), .RESULT_BITS(%" PRIu64
                        "), .ARGUMENT_BYTES(%zu'h%s)\n    )",
                        control_address_bits(design), 8 * design->result_bytes,
                        REGISTER_BYTES * registers, mask);
}
