/* PTX's carry flag, which each thread keeps from one asm statement to the next. */
#include "runtime/reference/reference.h"

enum { MOST_THREADS = 1024 };

static bool carries[MOST_THREADS];

Bits cudac2c_reference_carry(void) {
    return carries[cudac2c_reference.thread % MOST_THREADS];
}

void cudac2c_reference_set_carry(Bits carry) {
    carries[cudac2c_reference.thread % MOST_THREADS] = carry & 1;
}
