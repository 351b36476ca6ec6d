// Each kind of value that must live across a barrier keeps what its own thread gave it.
#include "alone.h"

KERNEL(private_array_and_struct) {
    struct Pair {
        char tag;
        unsigned values[2];
    };
    unsigned table[3][2] = {{1, 2}, {3}};
    Pair pair = {(char)THREAD, {4, 5}};
    for (int i = 0; i < n; i++) {
        table[(THREAD + i) % 3][i % 2] += exchange(i);
        Pair copy = pair;
        copy.values[THREAD % 2] += table[i % 3][0];
        __syncthreads();
        pair = copy;
    }
    out[MINE] = table[0][0] + 3 * table[1][1] + 5 * table[2][0] + pair.tag + 7 * pair.values[0] +
                pair.values[1];
}

// Neither variable is named between the barriers, and both start out uniform.
KERNEL(address_taken) {
    unsigned a = 1, b = 2;
    unsigned *chosen = THREAD % 2 ? &a : &b;
    unsigned seen = exchange(1);
    *chosen += seen;
    __syncthreads();
    out[MINE] = a + 3 * b;
}

KERNEL(reached_only_through_a_pointer) {
    unsigned hidden[2] = {(unsigned)THREAD, 9};
    unsigned *cursor = hidden;
    unsigned seen = exchange(1);
    *cursor++ += seen;
    __syncthreads();
    out[MINE] = cursor[-1] * 3 + cursor[0];
}

// Each block and each thread starts from the launch's values.
KERNEL(modified_parameters) {
    out += BLOCK * THREADS;
    n += 2;
    unsigned seen = exchange(n);
    out += THREAD;
    n *= threadIdx.x;
    __syncthreads();
    *out += seen + n;
}

KERNEL(first_set_inside_the_loop) {
    unsigned previous, sum = 0;
    for (int i = 0; i <= n; i++) {
        if (i > 0)
            sum = sum * 3 + previous;
        __syncthreads();
        previous = THREAD + i;
    }
    out[MINE] = sum + previous;
}

KERNEL(constant_under_varying_control) {
    unsigned flag = 0, found = 99, count = 0;
    if (threadIdx.y == 1)
        flag = 1;
    for (int i = 0; i < 6; i++) {
        if (i == THREAD) {
            found = i;
            break;
        }
        count++;
    }
    out[MINE] = exchange(1) + flag + 10 * found + 1000 * count;
}

// Variance reaches `a` only on the third trip.
KERNEL(variance_travels_round_the_loop) {
    unsigned a = 0, b = 0, c = 0;
    for (int i = 0; i < n; i++) {
        a = b;
        __syncthreads();
        b = c;
        __syncthreads();
        c = threadIdx.z + 2 * threadIdx.y + 1;
    }
    out[MINE] = a + 100 * b;
}

// Recomputing either value after the barrier would read what has changed since.
KERNEL(inputs_change_after_the_definition) {
    int base = n;
    unsigned index = base + THREAD, loaded = out[MINE];
    base += 100;
    out[MINE] = 0;
    unsigned seen = exchange(1);
    out[MINE] = index + 3 * loaded + base + seen;
}

// Every thread must see the old value, whichever of them runs first.
KERNEL(uniform_read_then_written) {
    unsigned scale = n + 1;
    for (int i = 0; i < 2; i++) {
        out[MINE] += scale * THREAD;
        scale = scale * 3 + BLOCK;
        out[MINE] ^= scale;
        __syncthreads();
    }
}

KERNEL(uniform_side_effects) {
    atomicAdd(&out[COUNTER], 1);
    unsigned sum = 0;
    for (int i = 0; i < n; i++) {
        atomicAdd(&out[COUNTER], 1000 * i);
        sum += exchange(i);
    }
    if (n == 2)
        atomicAdd(&out[COUNTER], BLOCK);
    out[MINE] = sum;
}

KERNEL(shadowed_names_and_narrow_types) {
    unsigned char value = 250 + THREAD;
    bool odd = THREAD & 1;
    long long wide = (long long)THREAD << 33;
    {
        short value = -THREAD;
        __syncthreads();
        out[MINE] += value;
    }
    for (int i = 0; i < n; i++) {
        double value = THREAD + 0.5 * i;
        __syncthreads();
        out[MINE] += (unsigned)(value * 2);
    }
    out[MINE] += value + odd + (unsigned)(wide >> 31);
}

#ifndef ALONE
#define ALONE
struct Alone : LoneThread {
#include "variables.cu"
};

int main() {
    int wrong = 0;
    wrong += COMPARE(private_array_and_struct);
    wrong += COMPARE(address_taken);
    wrong += COMPARE(reached_only_through_a_pointer);
    wrong += COMPARE(modified_parameters);
    wrong += COMPARE(first_set_inside_the_loop);
    wrong += COMPARE(constant_under_varying_control);
    wrong += COMPARE(variance_travels_round_the_loop);
    wrong += COMPARE(inputs_change_after_the_definition);
    wrong += COMPARE(uniform_read_then_written);
    wrong += COMPARE(uniform_side_effects);
    wrong += COMPARE(shadowed_names_and_narrow_types);
    return verdict(wrong);
}
#endif
