// Control flow, also from macros, and braced lists.
#include "twin.h"

#define LOOP(start, condition, step) for (start; condition; step)
#define FOREVER for (;;)

struct Point {
    int x, y;
};

struct Shape {
    char name[6];
    Point corners[2];
    union {
        int count;
        float area;
    } size;
};

const int PRIMES[] = {2, 3, 5, 7, 11, 13};
const float THIRDS[2][2] = {{1.0f / 3, 2.0f / 3}, {-1}};
const Point ORIGIN = {3, -4};

BOTH int next(int *state) {
    return (*state)--;
}

BOTH void loops(Seen *seen, int n) {
    int i = 0, state = n;
    LOOP(, i < n, )
    SEE(i++);
    LOOP(i = 2, , ) {
        if (++i > n)
            break;
    }
    SEE(i);
    LOOP(, , i--) {
        if (i < 2)
            break;
    }
    LOOP(, i < 4, i++) SEE(i);
    LOOP(i = 1, , i += 2) if (i > n) break;
    SEE(i);
    LOOP(i = 0, i < 2, ) SEE(++i);
    FOREVER if (++i > 9) break;
    while (next(&state)) {
        if (state == 2)
            continue;
        SEE(state);
    }
    state = 3;
    do {
        if (state == 2)
            continue;
        SEE(state);
    } while (next(&state) > 0);
    state = n;
    for (int a = 0, b = 9; int left = next(&state); a++, b--) {
        if (a & 1)
            continue;
        SEE(a * b + left);
    }
#pragma unroll 2
    for (int k = 0; k < 5; k++)
        SEE(k);
}

BOTH void branches(Seen *seen, int n) {
    bool flag = false;
    if (n++; n > 5)
        SEE(n);
    if (n--; flag)
        SEE(1);
    else
        SEE(n);
    if (n > 4)
        flag = true;
    else
        flag = false;
    if (int twice = 2 * n; int rest = twice % 4)
        SEE(twice + rest + flag);
    for (int i = 0; i < 8; i++) {
        switch (int shifted = i + n; (char)shifted) {
        case 5:
            SEE(shifted);
            [[fallthrough]];
        case 6 ... 8:
            SEE(i);
            break;
        default:
            SEE(-i);
        case 10:
            continue;
        }
        SEE(100);
    }
    int count = 0;
again:
    if (++count < 3)
        goto again;
    if (n)
        goto inside;
    if (0) {
    inside:
        SEE(count);
    }
}

BOTH int area(Point p) {
    return p.x * p.y;
}

BOTH void lists(Seen *seen, int n) {
    Shape elided[2] = {"abc", 1, 2, 3, n, 5, {{'d'}, {{6}, {7, 8}}}};
    Shape named = {.name = {"xy"}, .corners = {[1] = {.y = n}}, .size = {.area = 2.5f}};
    Shape deep = {.corners[0].y = 4, 5, 6, 7};
    int sparse[7] = {[2] = n, 9, [5] = 1}, scalar = {n}, state = n;
    int ordered[3] = {state, next(&state), state};
    for (int i = 0; i < 2; i++) {
        Shape s = elided[i];
        SEE(s.name[0] + s.name[3] + s.corners[0].y * 10 + s.corners[1].y * 100 + s.size.count);
    }
    SEE(named.name[1] + named.corners[1].y + named.corners[0].x + named.size.area * 2);
    SEE(deep.corners[0].y * 1000 + deep.corners[1].x * 100 + deep.size.count);
    for (int i = 0; i < 7; i++)
        SEE(sparse[i] + scalar + ordered[i % 3]);
    SEE(area((Point){n, 3}) + area({2, n}) + area(ORIGIN));
    const short squares[] = {0, 1, 4, 9, 16, 25}, varying[] = {1, (short)n};
    static const char letters[] = "table";
    SEE(PRIMES[n] + THIRDS[0][n - 4] * 300 + THIRDS[1][n - 4] + squares[n] + varying[1]);
    SEE(letters[n - 1]);
    union {
        int word;
        unsigned char bytes[4];
    };
    word = n << 8;
    SEE(bytes[1]);
}

BOTH void all(Seen *seen, int n) {
    loops(seen, n);
    branches(seen, n);
    lists(seen, n);
}

TWIN_MAIN(all)
