/* The pseudo-random numbers from which SIMTight's programs make their inputs. */
#ifndef CUDAC2C_RAND_H
#define CUDAC2C_RAND_H

#include <stdint.h>

/* Advances a linear congruential generator of 31 bits, and gives its top 15. */
inline uint32_t rand15(uint32_t *seed) {
    *seed = (*seed * 1664525u + 1013904223u) & 0x7FFFFFFFu;
    return *seed >> 16;
}

#endif
