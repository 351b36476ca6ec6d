// Aimed at what inlining, propagation, dead code, jumps and slots assume.
#include "kernels.h"

#define INLINED __device__ __forceinline__

struct View {
    int *data;
    int width;
};
struct Pair {
    int a, b;
};
struct Views {
    View first, second;
    int extra[2];
};

__device__ int counter[2];

INLINED int bump(int &i) {
    __syncthreads();
    return ++i;
}
INLINED Pair swapped(const Pair &p) {
    __syncthreads();
    return {p.b, p.a};
}
INLINED View shifted(const View &v) {
    __syncthreads();
    return {v.data + v.width, v.width + 1};
}
INLINED int twice(int x) {
    return x + x;
}
INLINED int second(int, int y) {
    return y;
}
INLINED int after_store(int old, int *cell) {
    *cell = 77;
    return old;
}
INLINED int changes_copy(int x, int *original) {
    x += 2;
    return x * 10 + *original;
}
INLINED int *element(int *base, int i) {
    return base + i;
}

INLINED int finds(const int *in, int limit) {
    for (int i = 0; i < 4; i++)
        switch (in[i + T] % 4) {
        case 0:
            if (i > limit)
                return -i;
            break;
        case 1:
            continue;
        case 2:
            do {
                if (in[i] % 2)
                    return i;
            } while (false);
        }
    return 9;
}

INLINED int fresh_array(int k) {
    int cells[3] = {1};
    cells[k % 3] += k;
    __syncthreads();
    return cells[0] + cells[1] * 10 + cells[2] * 100;
}

INLINED void tail_loop(int *result, int limit) {
    for (int i = 0;; i++) {
        for (int k = 0; k < 3; k++)
            if (i * k > limit)
                return;
        if (i > 6)
            return;
        *result += i;
    }
}

KERNEL(target_moves_in_the_call, 8) {
    int a[4] = {}, i = 0;
    a[i] = bump(i);
    a[i + 1] += bump(i);
    MINE = a[0] + a[1] * 10 + a[2] * 100 + a[3] * 1000;
}
KERNEL(result_overwrites_its_argument, 8) {
    Pair p = {T, n};
    p = swapped(p);
    View v = {out, T};
    v = shifted(v);
    v.data[blockIdx.x * 8] = p.a * 100 + p.b + v.width;
}
KERNEL(argument_is_read_before_the_store, 8) {
    MINE = 5;
    zeros[blockIdx.x * 8 + T] = after_store(MINE, &MINE);
    int x = T;
    MINE += changes_copy(x, &x) + after_store(x, &x);
}
KERNEL(arguments_with_effects_run_once, 8) {
    int i = T;
    MINE = twice(i++);
    MINE += second(atomicAdd(&zeros[T], 1), i);
}
KERNEL(returns_from_switches_and_loops, 40) {
    MINE = finds(in, T % 3);
    tail_loop(&MINE, T % 9);
}
KERNEL(locals_start_afresh, 8) {
    for (int k = 0; k < n; k++)
        MINE = MINE * 3 + fresh_array(k + T);
}
KERNEL(calls_in_conditions_and_steps, 8) {
    int i = 0, sum = 0;
    for (; bump(i) < 9 && (i % 2 || bump(sum)); bump(sum))
        if (i % 3 == 0)
            continue;
        else
            sum += T;
    do {
        if (i % 2)
            continue;
        sum += 100;
    } while (bump(i) < 14);
    MINE = sum;
}
KERNEL(pointer_keeps_its_subscript, 8) {
    int a[4] = {1, 2, 3, 4}, i = T % 2;
    int *p = element(a, i);
    for (int k = 0; k < 2; k++) {
        *p += 10;
        i++;
    }
    int *q = &a[a[0] % 4];
    a[0]++;
    *q += 100;
    MINE = a[0] + 3 * a[1] + 5 * a[2] + 7 * a[3] + i;
}
KERNEL(pointer_across_a_backward_goto, 8) {
    int a[4] = {}, i = 0, *p;
top:
    if (i)
        goto skip;
    p = &a[i];
skip:
    *p += i + T;
    if (++i < 4)
        goto top;
    MINE = a[0] + 100 * a[3];
}
KERNEL(pointer_from_the_last_trip, 8) {
    int a[4] = {1, 2, 3, 4}, *last;
    for (int i = 0; i < 4; i++) {
        if (i)
            a[i] += *last * T;
        last = &a[i];
        __syncthreads();
    }
    MINE = a[3];
}
KERNEL(subscript_wraps_at_its_own_width, 8) {
    unsigned char small = 250 + T;
    unsigned below = T - 8u;
    const int *p = in + small, *q = in + 20 + (int)below, *r = in + 300 - small;
    small++;
    MINE = *p + p[1] + q[1] + r[below + 8u] + small;
}
KERNEL(records_swap_by_choice, 8) {
    View a = {out, 1}, b = {zeros, 2};
    for (int k = 0; k < T % 3; k++) {
        View old = a;
        a = a.width == 1 ? b : View{a.data, b.width + a.width};
        b = {old.data, a.width};
    }
    a.data[blockIdx.x * 8 + T] = a.width * 10 + b.width;
}
KERNEL(record_chosen_by_its_own_field, 8) {
    View all[2] = {{out, 1}, {zeros, 0}}, v = all[T % 2];
    v = all[v.width];
    Views both = {v, all[0], {T, n}};
    both = {both.second, both.first, {both.extra[1], both.extra[0]}};
    both.second.data[blockIdx.x * 8 + T] = both.first.width + 10 * both.extra[1];
}
KERNEL(pointer_into_a_split_record, 8) {
    Views v = {{out, 1}, {out, 2}, {3, 4}};
    int *p = &v.extra[T % 2];
    Views copy = v;
    *p += 10;
    v = copy;
    *p += 100;
    MINE = v.extra[0] + 1000 * v.extra[1];
}
KERNEL(extent_with_a_changed_field, 4, 2) {
    dim3 size = blockDim, index = threadIdx;
    size.x += index.y;
    __syncthreads();
    index = dim3(index.y, index.x, size.x);
    MINE = index.x + 10 * index.y + 100 * index.z;
}
KERNEL(parameter_by_address, 8) {
    int *p = &n;
    int **where = &out;
    *p += T;
    __syncthreads();
    *where += blockIdx.x * 8;
    out[T] = n;
}
KERNEL(division_that_no_thread_makes, 8) {
    int zero = n - ARGUMENT, q = 0;
    if (T > 100) {
        q = n / zero + in[1 << 28];
        __syncthreads();
        q += n % zero;
    }
    MINE = q;
}
KERNEL(recomputed_value_outlives_its_input, 8) {
    int base = n, mine = T + base;
    __syncthreads();
    base *= 2;
    int other = mine + base;
    __syncthreads();
    for (int k = 0; k < 3; k++) {
        MINE += mine + other;
        base++;
        __syncthreads();
    }
    MINE += base;
}
KERNEL(load_is_not_recomputed, 8) {
    __shared__ int s[8];
    s[T] = T;
    __syncthreads();
    int before = s[7 - T], first = s[0];
    __syncthreads();
    s[T] = 50;
    __syncthreads();
    MINE = before + 100 * first + s[T];
}
KERNEL(uniform_load_between_a_threads_stores, 1) {
    __shared__ int s;
    s = n;
    int a = s;
    s = a + 1;
    int b = s;
    s = 0;
    __syncthreads();
    MINE = a * 100 + b * 10 + s;
}
KERNEL(uniform_values_swap, 8) {
    int a = n, b = 1;
    for (int k = 0; k < 4; k++) {
        MINE = MINE * 3 + a;
        int old = a;
        a = b;
        MINE += a * T;
        b += old;
        __syncthreads();
    }
}
KERNEL(only_the_survivors_count_trips, 8) {
    int trips = 0;
    for (int k = 0; k < n; k++) {
        MINE = trips;
        if (T == k)
            return;
        trips += __syncthreads_count(1);
    }
}
KERNEL(variable_serves_twice, 8) {
    int i;
    for (i = 0; i < T; i++)
        MINE += i;
    for (i = 0; i < n; i++)
        __syncthreads();
    if (T % 2)
        i = T;
    __syncthreads();
    MINE += 100 * i;
}
KERNEL(namesakes_overlap, 8) {
    int v = T;
    {
        int *outer = &v, v = n;
        __syncthreads();
        *outer += v;
    }
    for (int v = 0; v < 2; v++)
        for (int w = v, v = 5; w < 2; w++)
            MINE += v;
    MINE += 100 * v;
}
KERNEL(scalar_lives_through_a_pointer, 8) {
    int *p = nullptr, kept = T;
    for (int k = 0; k < 3; k++) {
        if (p)
            *p += k;
        __syncthreads();
        p = &kept;
    }
    __syncthreads();
    MINE = *p;
}
KERNEL(jumps_to_the_end_of_things, 8) {
    for (int i = 0; i < 4; i++) {
        switch (T % 4) {
        case 0:
            goto next;
        case 1:
            for (int k = 0; k < 3; k++)
                if (k == i)
                    goto inner;
            MINE += 1000;
        inner:;
        case 2:
            if (i == 2)
                goto done;
            MINE += 10;
        }
        MINE++;
    next:;
    }
done:;
}
KERNEL(declared_before_the_first_case, 8) {
    switch (n) {
        int cells[2];
    case 4:
        MINE = 1;
    case ARGUMENT:
        cells[0] = cells[1] = T;
        __syncthreads();
    default:
        cells[T % 2] = n;
        MINE += cells[0] * 10 + cells[1];
    }
}
KERNEL(dead_arm_with_a_label, 8) {
    if (T % 2)
        goto inside;
    if (sizeof(int) == 3) {
        MINE = 5;
    inside:
        MINE += 7;
    }
    MINE += 1;
}
KERNEL(shared_read_only_through_a_pointer, 8) {
    __shared__ int a[8], b[8];
    int *chosen = T % 2 ? a : b;
    a[T] = T;
    b[T] = -T;
    __syncthreads();
    MINE = chosen[7 - T];
}
KERNEL(shift_by_a_volatile_count, 8) {
    __shared__ volatile int counts[8];
    counts[T] = 28 + T;
    MINE = (0x7654321 << counts[T]) + (-0x7654321 >> counts[T]);
}
KERNEL(atomic_result_picks_its_own_cell, 8) {
    __shared__ int s[8][2];
    s[T][0] = 1;
    s[T][1] = 5;
    int i = 0;
    i = atomicAdd(&s[T][i], i + 2);
    s[T][i] = atomicExch(&s[T][i], s[T][0]);
    MINE = atomicMax(&s[T][s[T][0] % 2], s[T][1] + 1) + 10 * s[T][0] + 100 * s[T][1];
}
KERNEL(atomics_on_either_memory, 40) {
    __shared__ int s;
    if (T == 0)
        s = 0;
    __syncthreads();
    int *cell = T % 2 ? &s : &counter[blockIdx.x];
    atomicAdd(cell, __popc(in[T]));
    atomicMin(cell + 0, 1 << 20);
    __syncthreads();
    MINE = *cell;
}
KERNEL(array_copied_whole_across_a_barrier, 8) {
    struct Row {
        int at[3];
    } a = {{T, n, 1}}, b = {};
    for (int k = 0; k < 3; k++) {
        Row old = b;
        b = a;
        __syncthreads();
        a = {{old.at[2], b.at[0], b.at[1] + a.at[2]}};
    }
    MINE = a.at[0] + 10 * a.at[1] + 100 * a.at[2];
}
KERNEL(record_assigned_from_a_pointer_into_its_array, 8) {
    struct Cursor {
        int at[2];
        const int *source;
        int last;
    } cursor = {{T, n}, in, 1};
    const int *old = T % 2 ? cursor.at : cursor.at + 1;
    cursor = {{50, 60}, in + 1, *old};
    MINE = cursor.last + cursor.source[T];
}
