// What generic code leans on: bases that only a template names, forwarding, and parts of std.
#include "../c/twin.h"

#include <algorithm>
#include <array>
#include <utility>

template <typename... Ts>
struct Tuple {};
template <typename Head, typename... Tail>
struct Tuple<Head, Tail...> : Tuple<Tail...> {
    Head head;
    BOTH Tuple(Head head, Tail... tail) : Tuple<Tail...>(tail...), head(head) {}
    BOTH Tuple<Tail...> &tail() {
        return *this;
    }
};
template <typename T, int N = 2>
struct Cells {
    T at[N];
};
template <typename T>
struct Unmentioned : Cells<T> {};
template <typename T>
struct Distant : Unmentioned<T> {
    T own;
};
template <typename T>
struct Choice {
    typedef Cells<T, 3> type;
};
template <typename T>
struct Chosen : Choice<T>::type {
    T own;
};
template <typename... Fs>
struct Overloaded : Fs... {
    using Fs::operator()...;
};
template <typename... Fs>
BOTH Overloaded<Fs...> overloaded(Fs... fs) {
    return {fs...};
}

struct Root {
    int shared = 1;
};
struct Left : Root {
    BOTH int left() {
        return shared;
    }
};
struct Right : Root {};
struct Diamond : Left, Right {};

struct Pair {
    int first, second;
    template <int I>
    BOTH int get() const {
        return I ? second : first;
    }
    BOTH int last() const {
        return get<1>();
    }
};
struct SelfPointing {
    int buffer[2];
    int *start;
    BOTH SelfPointing() : start(buffer) {
        buffer[1] = 8;
    }
};
struct Nest {
    SelfPointing inner;
    int after;
};
template <typename T>
struct Handle {
    T *target;
    BOTH T *operator->() const {
        return target;
    }
    BOTH explicit operator bool() const {
        return target;
    }
};
struct __attribute__((packed)) Packed {
    char c;
    int i;
};
struct Ticket {
    mutable int next;
    BOTH int take() const {
        return next++;
    }
};

template <typename T>
BOTH void exchange(T &a, T &b) {
    T kept = std::move(a);
    a = std::move(b);
    b = std::move(kept);
    kept.~T();
}
template <typename F, typename... Args>
BOTH auto invoke(F f, Args &&...args) {
    return f(std::forward<Args>(args)...);
}
template <size_t... I>
BOTH int weighted(const int *a, std::index_sequence<I...>) {
    return (0 + ... + (a[I] * I));
}

BOTH void bases(Seen *seen, int n) {
    Tuple<int, float, char> tuple(n, 2.5f, 'a');
    SEE(tuple.head + tuple.tail().head * 2 + tuple.tail().tail().head);
    Distant<float> distant;
    Chosen<int> chosen;
    distant.at[1] = chosen.at[2] = n;
    distant.own = chosen.own = 2;
    SEE(distant.at[1] * distant.own + chosen.at[2] - chosen.own);
    auto either = overloaded([](int) { return 1; }, [n](float) { return n; });
    SEE(either(1) + either(1.0f) * 10);
    Diamond diamond;
    diamond.Right::shared = n;
    SEE(diamond.left() * 10 + diamond.Right::shared);
}

BOTH void members(Seen *seen, int n) {
    Pair a = {1, n}, b = {3, 4};
    exchange(a, b);
    exchange(a.first, a.second);
    Handle<Pair> handle{&b};
    if (handle)
        SEE(a.get<0>() * 10 + handle->last());
    a = {a.second, a.first};
    SEE(a.first * 10 + a.second);
    Nest nest{{}, 2};
    nest.inner.start[0] = n;
    SEE(nest.inner.buffer[0] + nest.inner.start[1]);
    Packed packed[2] = {{1, n}, {2, 3}};
    const Ticket ticket{n};
    ticket.take();
    SEE(packed[0].i + packed[1].i + sizeof packed + ticket.take());
}

BOTH void library(Seen *seen, int n) {
    std::array<int, 3> array = {1, 2, n};
    SEE(invoke([](int &x, float y) { return x += y; }, array[0], 2.0f));
    SEE(weighted(array.data(), std::make_index_sequence<3>()));
    auto [x, y, z] = array;
    auto [first, second] = std::make_pair(n, 2.0f);
    SEE(x + y * z + first * second + std::min(n, 3) + std::max({1, n, 2}));
}

BOTH void all(Seen *seen, int n) {
    bases(seen, n);
    members(seen, n);
    library(seen, n);
}

TWIN_MAIN(all)
