// Templates, lambdas and range loops inside a kernel.
#include "../c/twin.h"

#include <initializer_list>
#include <limits>
#include <type_traits>

template <typename T>
struct Store {
    T value = 3;
    BOTH T get() const {
        return value;
    }
};
template <typename T>
struct Doubler : Store<T> {
    BOTH T twice() const {
        return 2 * this->get();
    }
};
template <typename Base>
struct Mixin : public Base {
    int own = 1;
};
template <int N>
struct Levels : Levels<N - 1> {
    int level = N;
    BOTH int sum() const {
        return level + Levels<N - 1>::sum();
    }
};
template <>
struct Levels<0> {
    BOTH int sum() const {
        return 0;
    }
};
template <typename Derived>
struct Shape {
    BOTH int doubled() const {
        return 2 * static_cast<const Derived *>(this)->area();
    }
};
template <typename T>
struct Square : Shape<Square<T>> {
    T side;
    BOTH int area() const {
        return side * side;
    }
};
template <typename T>
struct Traits {
    static constexpr int CODE = 1;
};
template <typename T>
struct Traits<T *> {
    static constexpr int CODE = 2;
};
template <typename T>
constexpr T SCALE = T(2.5);

template <typename... Ts>
BOTH int total(Ts... values) {
    auto later = [=] { return (values + ... + 0); };
    return later() * 10 + sizeof...(Ts);
}
template <typename T>
BOTH int describe(T value) {
    if constexpr (std::is_pointer<T>::value)
        return *value;
    else
        return value + T();
}
BOTH int triple(int x) {
    return 3 * x;
}
template <int (*F)(int), int Times>
BOTH int repeat(int x) {
    if constexpr (Times > 0)
        return repeat<F, Times - 1>(F(x));
    return x;
}
template <typename T, int N>
BOTH T last(const T (&array)[N]) {
    return array[N - 1];
}
template <typename F>
BOTH int apply(F &&f, int x) {
    return f(x);
}

struct Range {
    struct Iterator {
        int at;
        BOTH int operator*() const {
            return at * at;
        }
        BOTH Iterator &operator++() {
            at++;
            return *this;
        }
        BOTH bool operator!=(const Iterator &o) const {
            return at != o.at;
        }
    };
    int count;
    BOTH Iterator begin() const {
        return {0};
    }
    BOTH Iterator end() const {
        return {count};
    }
    BOTH int scaled(int k) {
        auto change = [&] { count += k; };
        auto copy = [*this] { return count; };
        change();
        return copy() * 100 + count;
    }
};
template <typename T, int N>
struct Array {
    T at[N];
    BOTH T *begin() {
        return at;
    }
    BOTH T *end() {
        return at + N;
    }
};

BOTH void templates(Seen *seen, int n) {
    Mixin<Doubler<short>> mixed;
    mixed.value += n;
    Square<int> square;
    square.side = n;
    SEE(mixed.twice() + mixed.own + Levels<3>().sum() * 100 + square.doubled() * 1000);
    SEE(Traits<int>::CODE + Traits<int *>::CODE * 10 + SCALE<int> * SCALE<float>);
    SEE(total() + total(n, 2.5f, 'a') + describe(n) + describe(&n));
    int three[] = {1, 2, n};
    SEE(repeat<triple, 3>(n) + last(three));
    SEE(std::numeric_limits<int>::max() - n + (std::numeric_limits<float>::infinity() > n));
}

BOTH int through(const int values[], int i) {
    return [=] { return values[i]; }();
}

BOTH void lambdas(Seen *seen, int n) {
    int sum = 0, pair[2] = {n, 1};
    const int fixed = 4;
    auto add = [&sum, n](int x) { return sum += x * n + fixed; };
    auto counter = [count = n * 2, &alias = sum]() mutable { return alias++ + count++; };
    auto generic = [=](auto x) { return x * pair[0] + n; };
    pair[0] = 100;
    apply(add, 2);
    counter();
    SEE(counter());
    SEE(sum + generic(2) + generic(0.5f) + through(pair, 1));
    SEE(apply([&](int x) { return [=, &sum] { return sum++ + x + n; }(); }, 3));
    Range range{n};
    SEE(range.scaled(2) + sum);
}

BOTH void ranges(Seen *seen, int n) {
    int grid[2][2] = {{1, 2}, {3, n}};
    for (auto &row : grid)
        for (int &cell : row)
            cell *= 2;
    for (auto [left, right] : grid)
        SEE(left * right);
    for (int square : Range{n}) {
        if (square == 4)
            continue;
        SEE(square);
    }
    Array<float, 3> array = {1, 2.5f};
    for (float x : array)
        SEE(x * 2);
    for (int x : {n, 2, 3})
        SEE(x);
}

// The base's last argument is its default, and a class of the same size might stand between them.
template <class T, class Index = long>
struct Strided {
    T first;
    Index step;
    BOTH Strided(T first, Index step) : first(first), step(step) {}
};
template <class T, class Index = long>
struct Walk : Strided<T, Index> {
    BOTH Walk(T first, Index step) : Strided<T, Index>(first, step + 1) {}
    BOTH T at(int i) const {
        return this->first + i * this->step;
    }
};

BOTH void default_arguments(Seen *seen, int n) {
    SEE(Walk<int>(n, 2).at(3));
    SEE(Walk<float>(0.5f, n).at(2));
    SEE((Walk<int, short>(1, n).at(4)));
}

BOTH void all(Seen *seen, int n) {
    default_arguments(seen, n);
    templates(seen, n);
    lambdas(seen, n);
    ranges(seen, n);
}

TWIN_MAIN(all)
