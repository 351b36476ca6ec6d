// The C++ library's math and algorithms work in device code, beside CUDA's own overloads.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "table.h"

using namespace std;

static_assert(alignof(char2) == 2 && alignof(short4) == 8 && alignof(float2) == 8, "alignment");
static_assert(alignof(float3) == 4 && alignof(int4) == 16 && alignof(double2) == 16, "alignment");
static_assert(sizeof(char3) == 3 && sizeof(double4) == 32 && sizeof(dim3) == 12, "size");

#define ROWS(X)                                                                                    \
    X(std::sqrt(x *x), 2.5)                                                                        \
    X(sizeof(sqrt(x)) + sizeof(std::pow(x, x)) + sizeof(fabs(x)) + sizeof(exp(n)), 20)             \
    X(std::abs(x) + abs(x) + std::abs(n), 12)                                                      \
    X(std::pow(x, 2) + pow(2, -n), 134.25)                                                         \
    X(std::floor(x) + std::fmax(x, 0) + std::ldexp(x, 2), -13)                                     \
    X(std::isnan(x) + 2 * std::isfinite(x) + 4 * std::signbit(x) + 8 * isinf(x), 6)                \
    X(std::frexp(x, &exponent), -0.625)                                                            \
    X(std::modf(x, &whole), -0.5)                                                                  \
    X(exponent + whole, 0)                                                                         \
    X(min(n, 3) + max(x, 1.0) + std::min(n, 0) + std::max(x, -1.0f), -14)                          \
    X(fminf(std::numeric_limits<float>::infinity(), x), -2.5)                                      \
    X(on_both_sides(x), on_both_sides(-2.5f))
enum { ROW_COUNT = 0 ROWS(COUNT_ROW) };

__host__ __device__ float on_both_sides(float x) {
    return abs(x) + sqrt(-10 * x) + max(x, 1.0f) + isnan(x);
}

__global__ void compute(double *out, float x, int n) {
    int exponent;
    float whole;
    ROWS(STORE_ROW)
}

int main() {
    double *out = managed<double>(ROW_COUNT);
    compute<<<1, 1>>>(out, -2.5f, -7);
    wait_for_device();
    int item = 0;
    ROWS(CHECK_SAME)
    expect_same("the host's overloads", 0, on_both_sides(-2.5f), 8.5);
    return verdict();
}
