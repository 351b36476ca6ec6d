// Barriers in loops that all threads go through together, and every way to leave those loops.
#include "alone.h"

KERNEL(nested_with_zero_trips) {
    unsigned sum = THREAD;
    for (int i = 0; i < n; i++) {
        sum = sum * 3 + 1;
        for (int j = 0; j < i; j++)
            sum = sum * 5 + exchange(8 * i + j);
        sum ^= i;
    }
    out[MINE] = sum;
}

KERNEL(break_and_continue) {
    unsigned sum = 0;
    int i;
    for (i = 0; i < 7; i++, sum += THREAD) {
        if (i == n)
            continue;
        sum = sum * 3 + exchange(i);
        if (i == 2 * n + BLOCK)
            break;
        if (i & 1)
            continue;
        sum = sum * 5 + exchange(i + 10);
    }
    out[MINE] = sum + i;
}

KERNEL(do_while_with_continue) {
    unsigned sum = 1;
    int left = n;
    do {
        sum = sum * 3 + exchange(left);
        if (left % 2)
            continue;
        sum += THREAD;
    } while (left-- > 0);
    out[MINE] = sum + left;
}

KERNEL(barriers_in_the_loop_header) {
    unsigned sum = 0;
    int i = 0;
    for (sum = exchange(50); sum += exchange(i), i < n; sum = sum * 3 + exchange(++i + 20)) {
        if (i == 1)
            continue;
        sum ^= THREAD;
    }
    out[MINE] = sum;
}

// The bound is the same in all threads, but no analysis can tell.
KERNEL(bound_that_only_looks_varying) {
    unsigned sum = 0;
    int bound = n + (int)(out[MINE] % 7);
    for (int i = THREAD; i < THREAD + bound; i++) {
        if (i - THREAD == 1)
            continue;
        sum = sum * 3 + exchange(i - THREAD);
        if (i - THREAD == 4)
            break;
    }
    out[MINE] = sum;
}

KERNEL(divergent_loops_between_barriers) {
    unsigned sum = 0;
    for (int i = 0; i < n; i++) {
        int steps = 0;
        for (int value = THREAD + i + 1; value != 1; steps++) {
            if (steps == 9)
                break;
            value = value % 2 ? 3 * value + 1 : value / 2;
            if (value % 3 == 0)
                continue;
            sum += value;
        }
        sum = sum * 3 + exchange(i);
        while (steps-- > (int)threadIdx.y)
            sum ^= steps << threadIdx.z;
    }
    out[MINE] = sum;
}

// A varying `continue` after the last barrier of the body skips only that thread's tail.
KERNEL(varying_continue_after_the_barrier) {
    unsigned sum = 0, tails = 0;
    for (int i = 0; i < n + 1; i++) {
        sum = sum * 3 + exchange(i);
        if ((THREAD + i) % 3 == 0)
            continue;
        tails++;
    }
    out[MINE] = sum + 1000 * tails;
}

KERNEL(counter_stepped_in_the_body) {
    unsigned sum = 0;
    int i = 0, stride = 64;
    while (true) {
        sum += i++ * THREAD;
        sum = sum * 3 + exchange(i);
        sum += (stride >>= 1) + THREAD;
        if (++i > n)
            break;
    }
    out[MINE] = sum + i + stride;
}

KERNEL(adjacent_and_bare_barriers) {
    __syncthreads();
    __syncthreads();
    for (int i = 0; i < n; i++)
        __syncthreads();
    out[MINE] += exchange(n);
    while (n-- > 0) {
        __syncthreads();
    }
    out[MINE] += n;
    __syncthreads();
}

#ifndef ALONE
#define ALONE
struct Alone : LoneThread {
#include "loops.cu"
};

int main() {
    int wrong = 0;
    wrong += COMPARE(nested_with_zero_trips);
    wrong += COMPARE(break_and_continue);
    wrong += COMPARE(do_while_with_continue);
    wrong += COMPARE(barriers_in_the_loop_header);
    wrong += COMPARE(bound_that_only_looks_varying);
    wrong += COMPARE(divergent_loops_between_barriers);
    wrong += COMPARE(varying_continue_after_the_barrier);
    wrong += COMPARE(counter_stepped_in_the_body);
    wrong += COMPARE(adjacent_and_bare_barriers);
    return verdict(wrong);
}
#endif
