// Each constructor, copy and destructor runs when, and as often as, it does on the host.
#include "../c/twin.h"

#include <new>
#include <utility>

template <typename T>
struct Noisy {
    Seen *seen;
    T id;
    BOTH Noisy(Seen *seen, T id) : seen(seen), id(id) {
        note(1);
    }
    BOTH Noisy(const Noisy &o) : seen(o.seen), id(o.id + 100) {
        note(2);
    }
    BOTH Noisy(Noisy &&o) : seen(o.seen), id(o.id + 200) {
        note(3);
    }
    BOTH ~Noisy() {
        note(4);
    }
    BOTH void note(int event) const {
        SEE(id * 10 + event);
    }
};
typedef Noisy<int> N;

struct Pair {
    N first, second;
};
struct Child : N {
    N member;
    BOTH Child(Seen *seen) : N(seen, 50), member(seen, 51) {}
    BOTH ~Child() {
        if (id == 50)
            return;
        note(9);
    }
};

BOTH N fresh(Seen *seen, int id) {
    return N(seen, id);
}
BOTH N named(Seen *seen) {
    N result(seen, 7);
    result.id++;
    return result;
}
BOTH int by_value(N n) {
    return n.id;
}
BOTH int early(Seen *seen, int n) {
    N outer(seen, 10);
    for (int i = 0; N(seen, 15).id; i++) {
        N inner(seen, 11 + i);
        if (i == 0)
            continue;
        if (i == n)
            return outer.id + inner.id;
        switch (i) {
        case 1: {
            N deep(seen, 19);
            break;
        }
        case 3:
            goto out;
        }
    }
out:
    return 0;
}

BOTH void all(Seen *seen, int n) {
    SEE(early(seen, 2) + early(seen, n));
    N a = fresh(seen, 1), b = named(seen), c = n > 1 ? fresh(seen, 2) : fresh(seen, 3);
    SEE(by_value(a));
    SEE(by_value(std::move(b)));
    SEE(n > 1 && fresh(seen, 4).id);
    SEE(n > 9 ? fresh(seen, 5).id : 0);
    const N &kept = fresh(seen, 6);
    {
        Pair pair{c, {seen, 20}}, copy = pair, moved = std::move(pair);
        Child child(seen);
        N several[2] = {fresh(seen, 30), N(seen, 31)};
        auto capture = [a] { return a.id; };
        SEE(capture() + kept.id);
    }
    int rounds = 0;
again:
    N repeated(seen, 40 + rounds);
    if (++rounds < 2)
        goto again;
    repeated.~N();
    new (&repeated) N(seen, 60);
}

TWIN_MAIN(all)
