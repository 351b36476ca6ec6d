// The host's view of a warp, for the tests of warp operations and cooperative groups.
#ifndef WARP_MODEL_H
#define WARP_MODEL_H

#include "table.h"

// The threads of a block whose lanes are in `mask`, in the warp of thread `self`.
struct Members {
    int count, rank, threads[32];

    Members(int self, unsigned mask, int block_size) : count(0), rank(-1) {
        for (int thread = self / 32 * 32; thread < block_size && thread / 32 == self / 32;
             thread++) {
            if (thread == self)
                rank = count;
            if (mask >> thread % 32 & 1)
                threads[count++] = thread;
        }
    }

    // The member of that rank, or this thread if there is none.
    int at(int wanted) const {
        return threads[wanted >= 0 && wanted < count ? wanted : rank];
    }

    template <class Function>
    long long fold(int end, long long total, Function function) const {
        for (int i = 0; i < end; i++)
            total = function(total, threads[i], i);
        return total;
    }
};

// Folds `value`, an expression of `total` and of thread `t` with rank `r`, over the first members.
#define FOLD_TO(members, end, first, value)                                                        \
    (members).fold(end, first, [&](long long total, int t, int r) {                                \
        return (void)t, (void)r, (long long)(value);                                               \
    })
#define FOLD(members, first, value) FOLD_TO(members, (members).count, first, value)

#endif
