/* What device memory holds in place of the address of a function or of a virtual table. */
#ifndef TRANSLATOR_CODE_NUMBER_H
#define TRANSLATOR_CODE_NUMBER_H

#include "ir/basics.h"

/* Never 0, and of 31 bits, to keep comparisons small in hardware. */
static inline uint64_t code_number(const char *symbol) {
    return hash_text(EMPTY_HASH, symbol) % INT32_MAX + 1;
}

#endif
