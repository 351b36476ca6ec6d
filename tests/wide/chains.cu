// Loads that need the answer to another load of the same array.
#include "data.h"

__global__ void jumps_twice(const int *parent, int *out, int n) {
    int i = GLOBAL_X;
    if (i < n)
        out[i] = parent[parent[parent[i % 97]]];
}
__global__ void tests_in_turn(const int *at, const int *in, int *out, int n) {
    int i = GLOBAL_X;
    if (i < n)
        out[i] = (in[at[i]] > 30 && in[at[i] + 1] > 30) || in[at[i] + 2] < 9 ? in[at[i] + 3] : -1;
}
__global__ void follows_on_each_trip(const int *at, const int *next, int *out, int n, int trips) {
    int i = GLOBAL_X, sum = 0;
    if (i >= n)
        return;
    for (int k = 0; k < trips; k++) {
        int first = next[at[i] + k];
        if (first % 2)
            sum += next[first];
        else if (next[first + 1] > 50)
            sum ^= next[first + 2];
    }
    out[i] = sum;
}
__global__ void walks_until_small(const int *at, const int *next, int *out, int n) {
    int i = GLOBAL_X;
    if (i >= n)
        return;
    int node = at[i], hops = 0;
    while (hops < 9) {
        if (next[node] < 20 && next[next[node]] < 70)
            break;
        node = next[next[node] + 1];
        hops++;
    }
    out[i] = 10 * node + hops;
}

__global__ void stops_at_a_mismatch(const char *text, const char *word, int *out, int n,
                                    int trips) {
    int i = GLOBAL_X, k = 0;
    if (i >= n)
        return;
    for (; k < trips; k++)
        if (text[i + k] / 8 == word[k] / 8)
            break;
    out[i] = k;
}

static void launch_all(int n, int trips) {
    jumps_twice<<<blocks(n, 64), 64>>>(Ints(97), Ints(n), n);
    tests_in_turn<<<blocks(n, 64), 64>>>(Ints(n), Ints(100), Ints(n), n);
    follows_on_each_trip<<<blocks(n, 64), 64>>>(Ints(n), Ints(100 + trips), Ints(n), n, trips);
    stops_at_a_mismatch<<<blocks(n, 64), 64>>>(Data<char>(n + trips), Data<char>(trips), Ints(n), n,
                                               trips);
    walks_until_small<<<blocks(n, 64), 64>>>(Ints(n), Ints(98), Ints(n), n);
}

int main() {
    const int sizes[][2] = {{1, 1}, {19, 0}, {67, 9}, {4201, 2}};
    for (const int *size : sizes)
        launch_all(size[0], size[1]);
    return cudaDeviceSynchronize();
}
