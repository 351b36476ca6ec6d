// Pointers that move, choose among objects, live in records and arrays, and pass through helpers.
#include "on_host.h"

CASE(walking, int) {
    a += t * ROW;
    const int *end = a + ROW;
    int *back = b + (t + 1) * ROW;
    while (a < end)
        *--back += *a++;
    back[0] = (int)(end - a) + (int)(back - b);
    unsigned forward = 5;
    back[1] = (back + forward)[-3];
}

CASE(changing_subscript, int) {
    int i = t * ROW, own[4] = {1, 2, 3, 4}, k = t % 2;
    int *p = a + i, *q = &own[k];
    for (int n = 0; n < 3; n++) {
        p[n] += *q + n;
        i++;
        k ^= 1;
    }
    b[i] = k;
}

CASE(choosing, float) {
    float own[ROW], lone = 7;
    for (int i = 0; i < ROW; i++)
        own[i] = i - t;
    float *from = a + t * ROW, *to = own;
    for (int round = 0; round < 3 + t % 2; round++) {
        for (int i = 0; i < 4; i++)
            to[i] = from[i + 1] + round;
        float *old = from;
        from = to;
        to = round == 1 ? b + t * ROW : old;
    }
    float *last = t % 3 == 0 ? &lone : t % 3 == 1 ? &own[9] : nullptr;
    if (last)
        *last += 100;
    b[t * ROW + 8] =
        lone + own[9] + own[0] + (last == nullptr) + 2 * (last == &lone) + 4 * (to == own);
}

BOTH int sum(const int *values, int count) {
    int total = 0;
    for (const int *p = values; p != values + count; p++)
        total += *p;
    return total;
}

CASE(rows, int) {
    int tile[3][5], flat[3][5], cube[2][2][3];
    for (int y = 0; y < 3; y++) {
        int *row = tile[y];
        for (int x = 0; x < 5; x++)
            row[x] = flat[y][x] = cube[y % 2][x % 2][y] = a[t * ROW + y * 5 + x];
    }
    int *all = &flat[0][0], *middle = &flat[1][t % 3 + 1];
    int(*rows)[5] = tile + t % 2;
    int *out = b + t * ROW;
    out[0] = all[7 + t];
    out[1] = middle[-5] + middle[5] + middle[3];
    out[2] = sum(tile[t % 3], 5) + sum(&flat[0][0], 15) + sum(&flat[1][3], 4);
    out[3] = rows[1][2] + (*rows)[4] + ((int *)cube)[3];
}

struct Particle {
    short tag;
    int x, y, trail[3];
};

BOTH int &larger(int &x, int &y) {
    return x > y ? x : y;
}

BOTH void add_to(int *total, const int *extra) {
    if (extra != nullptr)
        *total += *extra;
}

CASE(fields, int) {
    Particle own[3];
    for (int i = 0; i < 3; i++)
        own[i] = {(short)i, a[t * ROW + i], a[t * ROW + i + 3], {i, t, i * t}};
    larger(own[t % 3].x, own[(t + 1) % 3].y) = -1;
    Particle *p = own;
    p += t % 2;
    int *step = &p->trail[1];
    step[1] += step[-1] + 10;
    add_to(&p[1].y, t % 2 ? &p->x : nullptr);
    add_to(&own[0].x, nullptr);
    for (int i = 0; i < 3; i++)
        b[t * ROW + i] = own[i].tag + own[i].x + 3 * own[i].y + sum(own[i].trail, 3);
}

struct Span {
    int *data;
    int size;
    BOTH int &operator[](int i) const {
        return data[i];
    }
    BOTH Span tail() const {
        return {data + 1, size - 1};
    }
};

BOTH void advance(int **cursor, int by) {
    *cursor += by;
}

CASE(held_in_memory, int) {
    int own[4] = {9, 8, 7, 6};
    Span spans[3] = {{a + t * ROW, 4}, {own, 4}};
    spans[2] = spans[t % 2].tail();
    Span chosen = t % 3 ? spans[2] : spans[1];
    for (Span s = chosen; s.size; s = s.tail())
        s[0] += s.size;
    int *table[3] = {own, b + t * ROW + 4};
    int *left = own, *right = a + t * ROW, **either = t % 2 ? &left : &right;
    advance(either, 2);
    advance(&table[t % 2], 1);
    table[t % 2][1] = *left + *right + (table[t % 3] == nullptr);
    b[t * ROW] = sum(own, 4) + (t % 2 ? spans[0] : spans[2]).data[1];
}

BOTH int first_or(const Span *span, bool is_given, int otherwise) {
    return is_given ? span->data[0] : otherwise;
}

BOTH int last_of(Span span) {
    return span.data[span.size - 1];
}

CASE(records_as_arguments, int) {
    Span span = {a + t * ROW, 3};
    b[t * ROW] = first_or(t % 2 ? &span : nullptr, t % 2, -5) + last_of(span.tail());
}

struct Node {
    Node *next;
    int value;
};

CASE(linked_list, int) {
    Node nodes[5], *head = nullptr;
    for (int i = 0; i < 5; i++) {
        Node **link = &head;
        nodes[i].value = a[t * ROW + i] * 7 % 11;
        while (*link && (*link)->value < nodes[i].value)
            link = &(*link)->next;
        nodes[i].next = *link;
        *link = &nodes[i];
    }
    int *out = b + t * ROW;
    for (Node *node = head; node; node = node->next)
        *out++ = node->value * 10 + (int)(node - nodes);
}

template <typename Derived>
struct Doubling {
    int calls;
    BOTH int twice() {
        calls++;
        return 2 * static_cast<Derived *>(this)->value;
    }
};

struct Holder : Doubling<Holder> {
    int value;
};

CASE(downcast_and_capture, int) {
    Holder holder;
    holder.calls = 0;
    holder.value = a[t * ROW];
    int total = 0;
    auto add = [&](int x) { total += x + b[t * ROW + 1]; };
    add(holder.twice());
    add(holder.calls);
    const char *word = t % 2 ? "odd" : "even";
    b[t * ROW] = total + word[2];
}

int main() {
    return run_cases();
}
