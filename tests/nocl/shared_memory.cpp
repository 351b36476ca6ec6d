// Both forms of shared memory, with atomics and divergence, over more blocks than are resident.
#include <NoCL.h>
#include <Rand.h>

enum { THREADS = 256, BLOCKS = 24, BINS = 6 };

struct Counting : Kernel {
    unsigned char *in;
    int *out; // for each block, its bins and then its largest input

    INLINE void count(int *bins, int *largest) {
        int t = threadIdx.x, value = in[blockIdx.x * THREADS + t];
        noclPush();
        if (t < BINS)
            bins[t] = *largest = 0;
        noclPop();
        __syncthreads();
        atomicAdd(&bins[value % BINS], 1);
        atomicMax(largest, value);
        __syncthreads();
        if (t <= BINS)
            out[blockIdx.x * (BINS + 1) + t] = t < BINS ? bins[t] : *largest;
    }
};

struct Declared : Counting {
    char *odd;
    Array<int> bins;
    Array2D<int> largest;

    void init() {
        declareShared(&odd, 3);
        declareShared(&bins, BINS);
        declareShared(&largest, 2, 3);
    }
    void kernel() {
        count(&bins[0], &largest[1][2]);
    }
};

// A block takes most of its share, so the next would overflow unless it is given back.
struct Allocated : Counting {
    void kernel() {
        auto cube = shared.array<int, 10, 10, 19>();
        int *bins = shared.array<int, BINS>();
        Array3D<int> view = shared.array<int>(2, 2, 2);
        cube[9][9][18] = -1;
        count(bins, &view[0][0][0]);
    }
};

// A constructor runs before main.
static struct Inputs {
    unsigned char values[BLOCKS * THREADS];
    int want[BLOCKS][BINS + 1];

    Inputs() {
        uint32_t seed = 1;
        for (int i = 0; i < BLOCKS * THREADS; i++) {
            int value = values[i] = rand15(&seed) % (100 + i / THREADS), *row = want[i / THREADS];
            row[value % BINS]++;
            row[BINS] = value > row[BINS] ? value : row[BINS];
        }
    }
} inputs;

template <typename K>
static bool counts_rightly() {
    nocl_aligned int out[BLOCKS][BINS + 1] = {};
    K k;
    k.blockDim.x = THREADS;
    k.gridDim.x = BLOCKS;
    k.in = inputs.values;
    k.out = out[0];
    bool ok = noclRunKernel(&k) == 0;
    for (int block = 0; block < BLOCKS; block++)
        for (int i = 0; i <= BINS; i++)
            ok = ok && out[block][i] == inputs.want[block][i];
    return ok;
}

int main() {
    // (1664525 + 1013904223) >> 16 is 15496.
    bool ok = inputs.values[0] == 96 && counts_rightly<Declared>() && counts_rightly<Allocated>();
    puts(ok ? "Self test: PASSED\n" : "Self test: FAILED\n");
}
