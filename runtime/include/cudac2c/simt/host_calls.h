/* What a kernel on the simulator asks of its host with `ecall`. The number is in a7, the arguments
 * are in a0 onward, and the result is in a0. */
#ifndef CUDAC2C_SIMT_HOST_CALLS_H
#define CUDAC2C_SIMT_HOST_CALLS_H

enum {
    /* (format, slots, count). Each argument has a slot of 8 bytes: an extended integer, a double,
     * or a pointer in the low half. */
    CUDAC2C_HOST_PRINTF = 1,
    CUDAC2C_HOST_ABORT,  /* (condition, file, line, function); no condition for __trap() */
    CUDAC2C_HOST_MALLOC, /* (bytes) */
    CUDAC2C_HOST_FREE,   /* (pointer) */
};

/* A launch's arguments are a row of slots, each at a multiple of this: the high half of the
 * window's address, the kernel's parameters, and the address of each of the module's variables. */
enum { CUDAC2C_SIMT_SLOT_ALIGNMENT = 16 };

#endif
