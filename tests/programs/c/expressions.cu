// Side effects, conversions and accesses of C's expressions.
#include "twin.h"

#include <math.h>
#include <stddef.h>

#define WIDTH 4
enum Colour { RED = -2, GREEN, BLUE = 7 };
enum Wide : unsigned { LARGE = 0xF0000000u };

struct Bits {
    unsigned low : 3;
    int middle : 5;
    unsigned : 2;
    unsigned high : 9;
    unsigned : 0;
    char after;
};

struct Mixed {
    int tag;
    union {
        float real;
        unsigned word;
        struct {
            short first, second;
        };
    };
    int tail[3];
};

BOTH int bump(int *counter) {
    return ++*counter;
}

BOTH int sum_rows(int rows[][WIDTH], const int weights[2], int count) {
    int sum = 0;
    auto row = rows;
    for (; count--; row++, weights += 1)
        sum += (*row)[1] * *weights;
    return sum + (int)sizeof(row) + rows[1][2];
}

BOTH Mixed make_mixed(int n) {
    Mixed m = {n, {2.0f}, {n + 1, n + 2}};
    return m;
}

BOTH void effects(Seen *seen, int n) {
    int i = 0, j = n, a[8] = {0};
    a[i++] = j--;
    a[i++] = j++ + 2;
    a[++i] += 3;
    SEE(a[0] * 1000 + a[1] * 100 + a[3] * 10 + i);
    a[a[2]++]++;
    SEE(a[0] * 10 + a[2]);
    SEE(a[a[4]] = 4);
    SEE(i = j = a[5] = n + 1);
    SEE((i++, i++, i));
    SEE(n > 9 && bump(&i));
    SEE(n > 1 && bump(&i) > 3 && bump(&j));
    SEE(n > 1 || bump(&i));
    n > 9 || bump(&j);
    SEE(n > 1 ? bump(&i) : bump(&j));
    SEE(n > 9 ? i++ : n > 8 ? j++ : j--);
    (n > 1 ? i : j) += 100;
    SEE(i * 1000 + j);
    SEE(bump(&i) ?: 9);
    SEE((n - 5) ?: j++);
    a[bump(&(i = 0))] = i + 40;
    SEE(a[1]);
    ++(i += 2);
    SEE(i << bump(&i));
    SEE(({
        int t = n * 2;
        if (t > 3)
            t += bump(&j);
        t + 1;
    }));
    int *alias = &j;
    for (int round = 0; round < 2; round++) {
        a[6] = i++, a[7] = *alias;
        alias = &i;
        SEE(a[7]);
    }
    int k = 0, taken = a[k++] + ({
                           j = 1;
                           2;
                       });
    SEE(taken + k);
    const int folded = (j++, 3);
    SEE(folded * 100 + j);
    SEE(sizeof(i++) + i);
}

BOTH void numbers(Seen *seen, int n) {
    unsigned char byte = 250;
    byte += n * 2;
    signed char small = -n;
    small >>= 1;
    short half = 7;
    half *= 1.5f;
    bool flag = n;
    flag += 1;
    SEE(byte * 10000 + small * 100 + half + flag);
    SEE(-n / 2 * 10 + -n % 2);
    SEE(-n < 1u);
    SEE((unsigned)-n >> 28);
    SEE((1L << (n + 35)) + ~0u + '\377' + '\n');
    SEE(RED * n + GREEN + (Colour)n + (LARGE >> 4));
    SEE(LARGE);
    SEE(0xFFFFFFFFFFFFFFFFull / n);
    SEE((int)(n / 2.0 * 3) + !n + !!0.5f + (float)(n + 16777212));
    SEE(offsetof(Mixed, tail[1]) + alignof(double) + int() + __builtin_expect(n, 1));
    float infinite = INFINITY, odd = NAN;
    SEE(__builtin_isinf(infinite) * 4 + __builtin_isnan(odd) * 2 + __builtin_isfinite(odd));
    SEE(__builtin_fpclassify(1, 2, 3, 4, 5, n * 1e-40f) + !!__builtin_signbit(-0.0 * n));
    SEE(__builtin_popcount(n) + 10 * __builtin_clz(n) + 1000 * __builtin_ctzll(8ull * n));
    SEE(__builtin_bit_cast(int, n * 1.0f));
}

BOTH void accesses(Seen *seen, int n) {
    Bits bits = {(unsigned)n, -n, 300, 'x'};
    bits.low += 6;
    bits.middle--;
    SEE(bits.low - 4);
    SEE(bits.low /= 4 - n);
    SEE(bits.high = 1020 + n);
    SEE(bits.middle * 1000 + bits.after + sizeof bits);
    Mixed m = make_mixed(n), *p = &m;
    SEE(p->word + m.tail[1] + m.tail[2]);
    p->second = 3;
    SEE(m.word + make_mixed(2).tail[n - 4] + (n ? m : make_mixed(1)).tag);
    int grid[3][WIDTH] = {{1, 2, 3}, {4, 5, 6}}, weights[] = {n, 7};
    SEE(sum_rows(grid, weights, 2) + 1 [weights] + (&grid[1][3] - grid[1]));
    volatile int shaky[2] = {1, 2};
    shaky[n & 1]++;
    SEE(shaky[1]);
    float real = n;
    SEE((int &)real + reinterpret_cast<unsigned char *>(&real)[3]);
    SEE("a\0\"\\\x81z"[n - 1] + sizeof "abc");
}

BOTH void all(Seen *seen, int n) {
    effects(seen, n);
    numbers(seen, n);
    accesses(seen, n);
}

TWIN_MAIN(all)
