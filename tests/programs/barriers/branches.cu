// Barriers under conditions, in switches and expressions, and around gotos.
#include "alone.h"

KERNEL(in_both_arms) {
    unsigned sum = THREAD;
    if (BLOCK % 3 == 0)
        sum += exchange(1);
    else if (n > 1) {
        sum *= exchange(2);
        if (blockIdx.z == 1)
            sum += exchange(3);
    } else
        sum = 9;
    out[MINE] = sum + exchange(4);
}

KERNEL(arm_changes_its_own_condition) {
    unsigned sum = 0;
    int flag = n & 1;
    if (flag) {
        flag = 0;
        sum = exchange(1);
        sum += THREAD;
    } else {
        flag = THREAD;
        sum = exchange(2) * 3;
    }
    out[MINE] = sum + flag;
}

// The condition is the same in all threads, and the first arm overwrites what it was read from.
KERNEL(condition_that_only_looks_varying) {
    if (out[MINE] % 7 == (unsigned)n) {
        out[MINE] = 0;
        out[MINE] += exchange(1);
    } else {
        unsigned seen = exchange(2);
        out[MINE] += seen;
    }
}

KERNEL(short_circuits) {
    unsigned sum = 0;
    if (n > 1 && (sum += exchange(1)) % 2)
        sum += 5;
    if (n == 2 || (sum ^= exchange(2)) % 3)
        sum *= 7;
    sum += n % 2 ? exchange(3) : BLOCK % 2 ? exchange(4) * 3 : THREAD;
    out[MINE] = sum;
}

KERNEL(switch_with_fallthrough) {
    unsigned sum = THREAD;
    for (int i = 0; i <= n; i++) {
        switch ((i + BLOCK) % 6) {
        case 0:
            sum = sum * 3 + exchange(i);
        case 1:
            sum = sum * 5 + exchange(i + 10);
            break;
        default:
            sum += THREAD;
        case 3:
            if (n == 2)
                break;
            sum ^= exchange(i + 20);
            continue;
        case 4:
            sum++;
        }
        sum *= 11;
    }
    out[MINE] = sum;
}

KERNEL(varying_switch_between_barriers) {
    unsigned sum = 0, kind = 0;
    for (int i = 0; i < n; i++) {
        sum += exchange(i);
        switch (sum >> 7 & 3) {
        case 0:
            kind = 1;
            break;
        case 1:
            continue;
        case 2:
            kind += 2;
        }
        sum = sum * 3 + kind;
    }
    out[MINE] = sum + kind;
}

KERNEL(goto_out_of_nested_loops) {
    unsigned sum = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            sum = sum * 3 + exchange(3 * i + j);
            if (i + j == n)
                goto done;
        }
    sum += exchange(30);
done:
    out[MINE] = sum + exchange(40);
}

KERNEL(goto_over_a_barrier) {
    unsigned sum = THREAD;
    if (n == 1)
        goto second;
    if (n == 2)
        goto third;
    sum += exchange(1);
second:
    sum = sum * 3 + exchange(2);
third:
    out[MINE] = sum;
}

KERNEL(varying_gotos_between_barriers) {
    unsigned sum = exchange(1), trips = 0;
again:
    trips++;
    if (trips < threadIdx.x)
        goto again;
    sum += exchange(2);
    if (THREAD % 2)
        goto skip;
    n = 17;
skip:
    sum *= exchange(3);
    out[MINE] = sum + 100 * trips + n;
}

#ifndef ALONE
#define ALONE
struct Alone : LoneThread {
#include "branches.cu"
};

int main() {
    int wrong = 0;
    wrong += COMPARE(in_both_arms);
    wrong += COMPARE(arm_changes_its_own_condition);
    wrong += COMPARE(condition_that_only_looks_varying);
    wrong += COMPARE(short_circuits);
    wrong += COMPARE(switch_with_fallthrough);
    wrong += COMPARE(varying_switch_between_barriers);
    wrong += COMPARE(goto_out_of_nested_loops);
    wrong += COMPARE(goto_over_a_barrier);
    wrong += COMPARE(varying_gotos_between_barriers);
    return verdict(wrong);
}
#endif
