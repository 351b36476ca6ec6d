// Function pointers and virtual functions.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "expect.h"

typedef int (*Binary)(int, int);

__device__ int plus(int a, int b) {
    return a + b;
}
static __device__ int larger(int a, int b) noexcept {
    return a > b ? a : b;
}
template <int SCALE>
__device__ int weighted(int a, int b) {
    return a * SCALE - b;
}

__device__ Binary table[] = {plus, larger, nullptr};
__device__ Binary for_host = weighted<3>;

template <class Function>
__device__ int twice(Function &&function, int x) {
    return function(function(x, 1), 2);
}

__global__ void pointers(int *out, Binary given) {
    int t = threadIdx.x;
    Binary chosen = table[t % 3], product = [](int a, int b) { return a * b; };
    auto warp = cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());
    float (*up)(float) = ceilf, (*down)(float) = floorf;
    out += 4 * t;
    out[0] = chosen ? (*chosen)(t, 10) : product(t, t);
    out[1] = given(t, 1) + (chosen == &plus);
    out[2] = twice(weighted<2>, t) + (t % 2 ? down : up)(0.5f);
    out[3] = cooperative_groups::reduce(warp, t * 7 % 32, larger);
}

struct Shape {
    int born_as;
    __device__ Shape() : born_as(corners()) {}
    __device__ virtual int area() const = 0;
    __device__ virtual int corners() const {
        return -1;
    }
    __device__ virtual ~Shape() {}
};
struct Box : Shape {
    int width, height;
    __device__ Box(int w, int h) : width(w), height(h) {}
    __device__ int area() const override {
        return width * height;
    }
    __device__ int corners() const override {
        return 4;
    }
};
struct Frame : Box {
    int hole;
    __device__ Frame(int side) : Box(side, side), hole(side - 2) {}
    __device__ int area() const override {
        return Box::area() - hole * hole;
    }
};

__global__ void locals(int *out) {
    int t = threadIdx.x;
    Box box(t, 3);
    Frame frame(t);
    const Shape &shape = t % 2 ? box : frame;
    out[t] = 100 * shape.area() + 10 * shape.corners() + shape.born_as;
}

// One kernel builds the objects, and another finds their classes in memory.
__global__ void build(Frame *places) {
    int t = threadIdx.x;
    if (t % 2)
        new (&places[t]) Box(t, 3);
    else
        new (&places[t]) Frame(t);
}

__global__ void measure(int *out, Frame *places) {
    Shape *shape = &places[threadIdx.x];
    out[threadIdx.x] -= 100 * shape->area();
    shape->~Shape();
}

int main() {
    int *out = managed<int>(4 * 32);
    Binary given;
    cudaMemcpyFromSymbol(&given, for_host, sizeof given);
    pointers<<<1, 32>>>(out, given);
    cudaDeviceSynchronize();
    for (int t = 0; t < 32; t++) {
        EXPECT(out[4 * t], t % 3 == 0 ? t + 10 : t % 3 == 1 ? max(t, 10) : t * t);
        EXPECT(out[4 * t + 1], 3 * t - 1 + (t % 3 == 0));
        EXPECT(out[4 * t + 2], 4 * t - 3 - t % 2);
        EXPECT(out[4 * t + 3], 31);
    }
    locals<<<1, 32>>>(out);
    cudaDeviceSynchronize();
    for (int t = 0; t < 32; t++)
        EXPECT(out[t], 100 * (t % 2 ? 3 * t : 4 * t - 4) + 39);
    Frame *places = managed<Frame>(32);
    build<<<1, 32>>>(places);
    measure<<<1, 32>>>(out, places);
    cudaDeviceSynchronize();
    for (int t = 0; t < 32; t++)
        EXPECT(out[t], 39);
    return verdict();
}
