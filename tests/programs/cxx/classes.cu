// Constructors, operators, inheritance, references and constant objects.
#include "../c/twin.h"

namespace geometry {
struct Vec {
    float x = 1, y = x + 1;
    Vec() = default;
    BOTH constexpr Vec(float x, float y = 9) : x(x), y(y) {}
    BOTH explicit Vec(const int *p) : Vec(p[0], p[1]) {}
    BOTH Vec operator+(const Vec &o) const {
        return {x + o.x, y + o.y};
    }
    BOTH Vec &operator*=(float k) {
        x *= k, y *= k;
        return *this;
    }
    BOTH float &operator[](int i) {
        return i ? y : x;
    }
    BOTH operator int() const {
        return (int)(x * 100 + y);
    }
    BOTH friend Vec operator-(Vec v) {
        return Vec(-v.x, -v.y);
    }
    BOTH static int size() {
        return DIMENSIONS;
    }
    static const int DIMENSIONS = 2;
};
} // namespace geometry
using geometry::Vec;

struct Tag {
    BOTH int seven() const {
        return 7;
    }
};
struct Padded {
    double d;
    int i;
    BOTH Padded(int n = 3) : d(n), i(n + 1) {}
};
struct Other {
    short s = 11;
    BOTH int twice() const {
        return 2 * s;
    }
};
struct Both : Tag, Padded, Other {
    char own;
    BOTH Both(int n) : Padded(n), own(seven() + twice()) {}
};
struct Heir : Vec {
    using Vec::Vec;
    int extra = 4;
};
struct Settings {
    int first = 2, second = first * 3;
    Vec where;
    int rest[2];
};
struct Extended : Other {
    int more;
};
struct Holder {
    int &target;
    int zeros[3];
    union {
        int whole;
        short part;
    };
    BOTH Holder(int &t) : target(t), zeros(), part(3) {}
};
struct Counted {
    int copies = 0;
    BOTH Counted &operator=(const Counted &o) {
        copies = o.copies + 1;
        return *this;
    }
};
struct Wrapper {
    Counted counted[2];
    int plain[2];
};

struct Squares {
    int at[8];
    BOTH constexpr Squares() : at() {
        for (int i = 0; i < 8; i++)
            at[i] = i * i;
    }
};
constexpr Squares SQUARES;
constexpr Vec UNIT(3, 4);

BOTH constexpr int factorial(int n) {
    int product = 1;
    while (n > 1)
        product *= n--;
    return product;
}

BOTH constexpr int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

BOTH int pick(int a, const int b = 4, Vec v = Vec(2)) {
    return a * b + v;
}
BOTH int pick(float) {
    return -1;
}
BOTH const int &larger(const int &a, const int &b) {
    return a > b ? a : b;
}
BOTH int changed_meanwhile(const int &seen_value, int &changed) {
    changed += 10;
    return seen_value;
}
BOTH void overwrite(Padded &base) {
    base = Padded(20);
}

BOTH void values(Seen *seen, int n) {
    int pair[2] = {n, 2};
    Vec a, b(n), c(pair), many[3] = {{1, 2}, b}, converted[2] = {3.0f, 4};
    (a *= 2) *= n;
    c[1] += 1;
    SEE(a + b + -c);
    SEE(many[0] + many[1] + many[2] + converted[1]);
    int numbers[2] = {a, Vec::size() + a.DIMENSIONS};
    SEE(numbers[0] + numbers[1]);
    SEE(pick(n) + pick(n, 2) * 7 + pick(1.0f) + pick(1, n, {n * 1.0f, 1}));
    Settings s{n}, t = {1, 2, {3, 4}, 5}, u = Settings();
    SEE(s.second + s.where + s.rest[1] + t.where + t.rest[0] + u.second + u.rest[0]);
    SEE(SQUARES.at[n] + UNIT + factorial(4) + factorial(n));
    constexpr int tenth = fibonacci(10);
    const int series[] = {fibonacci(5), fibonacci(6)};
    SEE(tenth + fibonacci(7) + series[n - 4]);
    Wrapper v = {}, w = {};
    v.plain[1] = n;
    w = v;
    SEE(w.counted[1].copies + w.plain[1]);
}

BOTH void inheritance(Seen *seen, int n) {
    Both both(n);
    overwrite(both);
    SEE(both.d + both.i * 100 + both.s * 10000 + both.own * 1000000);
    Other *other = &both;
    other->s++;
    SEE(static_cast<Both *>(other)->own + both.twice() + sizeof both);
    Padded sliced = both;
    Heir heir(n), plain;
    Extended extended{{3}, n};
    SEE(sliced.i + heir + heir.extra + plain + extended.twice() + extended.more);
}

BOTH void references(Seen *seen, int n) {
    int x = n, y = 2;
    Holder holder(x);
    holder.target++;
    SEE(x + holder.zeros[2] + holder.part);
    SEE(larger(x, 9) + larger(y, x));
    SEE(changed_meanwhile(x, x));
    SEE(changed_meanwhile(x + 0, x));
    SEE(changed_meanwhile((int)x, x));
    SEE(changed_meanwhile(static_cast<const int &>(x), x));
    SEE(changed_meanwhile(n ? x : y, x));
    SEE(changed_meanwhile(n ? x : 0, x));
    const int &copy = +x, &same{x};
    int &&moved = static_cast<int &&>(y);
    const float &part = Vec(n).y;
    x++, moved++;
    SEE(copy * 1000 + same + y + part);
    Vec v(1, 2);
    auto [p, q] = v;
    auto &[r, s] = v;
    int pair[2] = {n, 3};
    auto [first, second] = pair;
    p++, s++, pair[0]++;
    SEE(p + q * 10 + r * 100 + v.y * 1000 + first * second);
}

BOTH void all(Seen *seen, int n) {
    values(seen, n);
    inheritance(seen, n);
    references(seen, n);
}

TWIN_MAIN(all)
