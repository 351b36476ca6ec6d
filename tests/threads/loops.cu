// Aimed at what canonical loops, induction variables, scalar promotion and ranges assume.
#include "kernels.h"

#define ROW (in + T)

__device__ __noinline__ void halve(int *value) {
    *value /= 2;
}

KERNEL(start_is_bypassed_through_a_nested_label, 8) {
    int i = 2;
    if (T % 2)
        goto inside;
    i = 0;
    if (n > 9) {
    inside:
        MINE = 1000;
    }
    for (; i != 6; i++)
        MINE += ROW[i];
}
KERNEL(start_is_bypassed_through_a_nested_case, 8) {
    int i = 7;
    switch (T % 2) {
    case 0:
        i = 4;
        if (n > 9) {
        case 1:
            MINE = 1000;
        }
        for (; i > 0; i--)
            MINE += ROW[i];
    }
}
KERNEL(limit_changes_through_a_pointer, 8) {
    int limit = 4, other = 9, *p = T % 2 ? &limit : &other;
    for (int k = 0; k < limit; k++) {
        MINE += k + 1;
        *p = 0;
    }
}
KERNEL(start_changes_through_a_pointer, 8) {
    int first = 0, other = 9, *p = T % 2 ? &first : &other;
    for (int k = first; k < n; k++) {
        MINE += k + 1;
        *p = 50;
    }
}
KERNEL(counter_changes_in_a_call, 8) {
    int sum = 0;
    for (int k = 40 + T; k != 0; k--) {
        sum += in[k];
        if (k > 2)
            halve(&k);
    }
    MINE = sum;
}
KERNEL(subscript_changes_through_a_pointer, 8) {
    int at = blockIdx.x * 64 + T * 8, other = 0, *p = n > 3 ? &at : &other;
    for (int k = 0; k < n; k++) {
        out[at] += k + 1;
        ++*p;
    }
}
KERNEL(limit_is_the_sum, 8) {
    MINE = 20;
    for (int k = 0; k < MINE; k++)
        MINE -= T;
}
KERNEL(sum_under_another_name, 8) {
    unsigned char *bytes = (unsigned char *)&MINE;
    for (int k = 0; k < n; k++) {
        MINE += 100 + k;
        bytes[1] += bytes[0];
    }
}
KERNEL(sum_in_a_loop_that_never_runs, 8) {
    for (int k = T; k < n - ARGUMENT; k++)
        out[1 << 28] += in[k];
    MINE = 1;
}
KERNEL(narrow_counter_wraps, 8) {
    int sum = 0;
    for (unsigned char k = 250 + T % 4; k != 3; k++)
        sum += in[k];
    for (signed char k = 120; k > 0; k += 1 + T % 2)
        sum += in[k];
    for (unsigned short k = 2; k < 300; k--)
        sum += in[k];
    MINE = sum;
}
KERNEL(unsigned_counter_passes_zero, 8) {
    int sum = 0;
    for (unsigned k = T; k < 8; k--)
        sum = sum * 3 + in[k];
    for (unsigned k = T; k-- > 0;)
        sum += in[k];
    for (unsigned k = -3u; k != (unsigned)T; k++)
        sum += in[k + 3];
    MINE = sum;
}
KERNEL(relative_limit_wraps, 8) {
    int trips = 0;
    unsigned start = -5u + T;
    for (unsigned k = start; k < start + 3; k++)
        trips += in[k - start];
    for (unsigned k = start; k != start + 6; k += 2)
        trips += in[k - start];
    MINE = trips;
}
KERNEL(counters_are_used_afterwards, 8) {
    int k = T, other = 3;
    long long wide = 1LL << 33;
    const int *p = in;
    for (; k >= n; k--, other += T, wide -= 0x7fffffff)
        MINE += *p++;
    MINE += 1000 * k + other + (int)(wide >> 28) + (int)(p - in);
}
KERNEL(update_in_the_middle, 8) {
    int k = n, j = 0, sum = 0;
    while (k != 0) {
        sum += in[k + j];
        k--;
        j += 2;
        sum = sum * 3 + in[k + j + T];
    }
    MINE = sum + j;
}
KERNEL(stride_is_another_counter, 8) {
    int sum = 0;
    for (int k = n, step = 1, at = T; k > 0; k--, at += step, step++)
        sum = sum * 3 + in[at];
    MINE = sum;
}
KERNEL(test_with_side_effects, 8) {
    int k = T, sum = 0, j = 0;
    while (j = k++, j < n)
        if (k % 2)
            continue;
        else
            sum += in[j];
    while (--k > 1)
        sum += k;
    MINE = sum * 100 + j * 10 + k;
}
KERNEL(test_compares_an_address, 8) {
    int k = 0, other = 0, *p = T % 2 ? &k : &other;
    for (;;) {
        k++;
        if (p == &k || k > 3)
            break;
        MINE += k;
    }
    MINE += 100 * k;
}
KERNEL(first_trip_is_not_tested, 8) {
    int k = 9, sum = 0;
    do
        sum += in[k];
    while (++k < n);
    k = 0;
    do
        sum += in[k];
    while (++k != T + 1);
    k = 0;
    do
        sum += 1000;
    while (k++);
    MINE = sum + k;
}
KERNEL(inclusive_limit_at_the_end_of_its_type, 8) {
    int sum = 0;
    for (long long k = 0x7ffffffd; k <= 0x7fffffff; k++)
        sum += in[k - 0x7ffffffd + T];
    for (int k = -0x7fffffff + 2; k > -0x7fffffff - 1; k--)
        sum += in[k + 0x7fffffff];
    MINE = sum;
}
KERNEL(limit_of_another_sign, 8) {
    int sum = 0;
    for (int k = T - 4; k < (unsigned)n; k++)
        sum += in[k];
    for (int k = -2; k < (long long)n; k++)
        sum += in[k + 2];
    for (int k = 3; k - T >= 0u && k > -2; k--)
        sum += in[k + 2];
    MINE = sum;
}
KERNEL(quotient_of_an_older_value, 8) {
    int i = T + 9, row = i / n;
    i += 3;
    int column = i % n, width = n;
    MINE = in[row * width + column];
    row = i / width;
    width++;
    MINE += in[row * width + i % width];
}
KERNEL(quotient_of_a_negative_number, 8) {
    int i = T - 6;
    unsigned u = T - 6;
    MINE = in[20 + (i >> 2) * 4 + i % 4] + 100 * in[20 + i / 4 * 4 + (i & 3)];
    MINE += in[20 + (int)(u / 3 * 3) + i % 3] +
            in[300 + (signed char)(i * 90 / 7) * 7 % 200 + i * 90 % 7];
}
KERNEL(guard_no_longer_holds, 8) {
    int count = T, divisor = T;
    if (count < 8 && divisor > 0)
        for (int k = 0; k < 3; k++) {
            MINE += (0x12345678 >> count) + 1000 / divisor;
            count += 20;
            divisor = divisor == 1 ? 2 : 1;
        }
}
KERNEL(guard_is_entered_by_a_jump, 8) {
    int count = 30 + T;
    if (T % 2)
        goto shift;
    if (count < 32) {
    shift:
        MINE = 0x12345678 >> count;
    }
}
KERNEL(guard_is_passed_before_a_meeting, 8) {
    int count = T;
    while (count < 32) {
        count += 15;
        if (T % 2)
            __syncwarp(0xff);
        else
            __syncwarp(0xff);
        MINE += 0x12345678 >> count;
        if (__any_sync(0xff, count > 31))
            break;
    }
}
KERNEL(counted_loops_round_a_wait, 40) {
    __shared__ int flag;
    if (T == 0)
        flag = 0;
    __syncthreads();
    for (int round = 1; round < 4; round++) {
        for (int k = round; k != 0; k--)
            MINE += ROW[k];
        if (T == 39)
            atomicAdd(&flag, 1);
        int first = T + round;
        while (atomicAdd(&flag, 0) < round) {
        }
        for (int k = first; k < first + 3; k++)
            MINE += in[k / n * n + k % n];
    }
}
KERNEL(tile_is_read_after_a_wait, 40) {
    __shared__ int flag;
    if (T == 0)
        flag = 0;
    __syncthreads();
    int *row = zeros + blockIdx.x * 40;
    row[T] = in[T];
    __threadfence_block();
    atomicAdd(&flag, 1);
    while (atomicAdd(&flag, 0) < 40) {
    }
    __threadfence_block();
    MINE = row[39 - T];
}
KERNEL(global_exchange_from_two_arms, 32) {
    int *row = zeros + blockIdx.x * 32;
    for (int k = 0; k < n; k++)
        if (T % 2) {
            row[T] += in[T + k];
            __syncwarp();
            MINE += row[T ^ 1];
            __syncwarp();
        } else {
            row[T] -= in[T + k];
            __syncwarp();
            MINE += 2 * row[T ^ 1];
            __syncwarp();
        }
}
KERNEL(uniform_load_changes_between_turns, 32) {
    __shared__ int s;
    for (int k = 0; k < 4; k++) {
        if (T % 2 == k % 2) {
            if (T < 2)
                s = k + 1;
            __syncwarp();
            __syncwarp();
        } else {
            __syncwarp();
            int seen = s;
            __syncwarp();
            MINE = MINE * 10 + seen;
        }
    }
}
KERNEL(value_from_a_wait_picks_the_barrier, 40) {
    __shared__ volatile int turn;
    if (T == 0)
        turn = 0;
    __syncthreads();
    int seen;
    while ((seen = turn) != T) {
    }
    turn = seen + 1;
    __syncthreads();
    if (seen % 2)
        MINE = __syncthreads_count(1);
    else
        MINE = -__syncthreads_count(1);
}
KERNEL(count_under_a_lock_picks_the_barrier, 40) {
    __shared__ int lock, count;
    if (T == 0)
        lock = count = 0;
    __syncthreads();
    while (atomicExch(&lock, 1)) {
    }
    __threadfence_block();
    int seen = count;
    count = seen + 1;
    __threadfence_block();
    atomicExch(&lock, 0);
    __syncthreads();
    if (seen % 2)
        MINE = __syncthreads_count(1);
    else
        MINE = __syncthreads_count(1) * 1;
}
KERNEL(ticket_picks_the_shuffle, 32) {
    __shared__ int tickets;
    if (T == 0)
        tickets = 0;
    __syncthreads();
    if (atomicAdd(&tickets, 1) % 2)
        MINE = __shfl_xor_sync(FULL, T, 1);
    else
        MINE = __shfl_xor_sync(FULL, T + 0 * n, 1);
}
KERNEL(shuffle_within_halves_picks_the_arm, 32) {
    if (__shfl_sync(FULL, T, 0, 16))
        MINE = __ballot_sync(FULL, T % 2);
    else
        MINE = __ballot_sync(FULL, T % 3) + 1;
}
KERNEL(ballot_within_halves_picks_the_arm, 32) {
    if (__ballot_sync(T < 16 ? 0xffff : 0xffff0000, T == 3))
        MINE = __ballot_sync(FULL, T % 2);
    else
        MINE = __ballot_sync(FULL, T % 3) + 1;
}
KERNEL(active_lanes_pick_the_arm, 32) {
    unsigned active;
    if (T < 10)
        active = __activemask();
    else
        active = __activemask() & ~1u;
    if (active & 1)
        MINE = __ballot_sync(FULL, T % 2);
    else
        MINE = __ballot_sync(FULL, T % 3) + 1;
}
KERNEL(active_mask_from_before_the_loop, 32) {
    unsigned mask = __activemask();
    for (int k = 0; k < 2; k++)
        if (T % 2 == k)
            MINE = __ballot_sync(mask, T % 3);
}
KERNEL(remainder_by_three_warps, 96) {
    if ((threadIdx.x + 16) % 96 < 32)
        MINE = __ballot_sync(FULL, T % 2);
    else
        MINE = __ballot_sync(FULL, T % 3) + 1;
}
KERNEL(lane_times_a_warp, 64) {
    if (threadIdx.x * 32 / 64 % 2 || (threadIdx.x << 5) / 32 == 40)
        MINE = __ballot_sync(FULL, T % 2);
    else
        MINE = __ballot_sync(FULL, T % 3) + 1;
}
KERNEL(narrow_index_changes_sign, 160) {
    if ((signed char)threadIdx.x / 32 == -4)
        MINE = __ballot_sync(FULL, T % 2);
    else
        MINE = __ballot_sync(FULL, T % 3) + 1;
}
KERNEL(shift_into_the_sign, 64) {
    if (((int)threadIdx.x + (n << 29)) / 32 % 2)
        MINE = __ballot_sync(FULL, T % 2);
    else
        MINE = __ballot_sync(FULL, T % 3) + 1;
}
KERNEL(unsigned_difference_becomes_negative, 64) {
    int i = threadIdx.x - 64;
    if (i / 32 == -1)
        MINE = __ballot_sync(FULL, T % 2);
    else
        MINE = __ballot_sync(FULL, T % 3) + 1;
}
KERNEL(record_declared_in_one_trip_only, 32) {
    int flag = 0;
    for (int k = 0; k < 2; k++) {
        int2 pair = {0, 0};
        if (T % 2 && k)
            pair.y = 1;
        flag = pair.y;
    }
    if (flag)
        MINE = __ballot_sync(FULL, T % 2);
    else
        MINE = __ballot_sync(FULL, T % 3) + 1;
}
KERNEL(array_filled_by_memset, 32) {
    int cells[2] = {0, 0};
    memset(cells, 1, T % 2 * 4);
    if (cells[0])
        MINE = __syncthreads_count(1);
    else
        MINE = -__syncthreads_count(1);
}
KERNEL(last_test_reads_what_the_first_trip_sets, 8) {
    int length, k = 0;
    do {
        length = (ROW[k] & 15) + 1;
        MINE += length;
    } while (++k < length);
}
KERNEL(last_test_calls_a_function_with_a_loop, 8) {
    auto limit = [&](int k) {
        int last = 1;
        for (int j = 0; j < 2; j++)
            last = (ROW[k + j] & 7) + 2;
        return last;
    };
    int k = 0;
    do
        MINE += ROW[k++];
    while (k < limit(k));
}
KERNEL(long_loop_changes_what_it_started_from, 8) {
    int start = n, sum = 0;
    for (int k = start; k < 20 * n; k++) {
        sum += ROW[k];
        start ^= k;
    }
    __syncthreads();
    MINE = sum + start;
}
KERNEL(narrow_counter_is_reused_for_a_large_value, 8) {
    int k, sum = in[T];
    for (k = 0; k < 80; k++)
        if ((sum = sum * 5 + k) & 4)
            break;
    sum += k;
    k = sum * 1000;
    MINE = (sum ^ k >> 3) + k;
}
KERNEL(offsets_come_through_a_pointer_into_a_table, 8) {
    static const int offsets[3][2] = {{1, 2}, {3, 4}, {5, 6}};
    const int *flat = offsets[0];
    for (int k = 0; k < 6; k++)
        MINE = MINE * 3 + ROW[flat[k]];
}
KERNEL(nested_gotos_go_back_from_several_places, 40) {
    int i = 0, j;
outer:
    j = T % 3;
inner:
    MINE += ROW[i + j];
    if (++j == 2)
        goto inner;
    if (ROW[j] % 7 == 0 && ++i < n)
        goto outer;
    if (j < 4) {
        int spare[2] = {i, j};
        MINE ^= spare[T & 1];
        goto inner;
    }
    if (++i < n)
        goto outer;
}
KERNEL(goto_goes_back_over_a_break_and_a_continue, 40) {
    for (int i = 0; i < 4; i++) {
        int k = 0;
    again:
        if (ROW[i + k] % 5 == 0)
            continue;
        if (ROW[i + k] % 11 == 0)
            break;
        MINE += ROW[k];
        if (++k < 3)
            goto again;
    }
}
KERNEL(goto_goes_back_over_a_local_that_outlives_it, 40) {
    int k = 0;
    const int *kept;
again:
    int last[2] = {ROW[k], k};
    kept = last;
    for (int j = 0; j < 3; j++)
        if (ROW[j + k] % 3 == 0 && ++k < n)
            goto again;
    MINE = kept[T & 1];
}
KERNEL(window_starts_near_the_end_of_its_type, 40) {
    unsigned start = 0xffffffe0u + T;
    for (unsigned j = start; j < start + 9; j++)
        MINE += ROW[j - start];
    for (unsigned j = start; j > start - 3; j--)
        MINE ^= ROW[start - j];
}
KERNEL(bits_join_a_lane_s_index, 64) {
    MINE = in[blockIdx.x << 6 | threadIdx.x] + 2 * in[threadIdx.x | 32] + 3 * in[threadIdx.x | 4] +
           5 * in[n * 32 | threadIdx.x] + 7 * in[(threadIdx.x + 1) | 64] + in[threadIdx.x | n];
}
