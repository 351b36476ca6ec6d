// Calls of cuRAND, each reduced to a few numbers that depend on all of its results.
#include <curand_kernel.h>

#include <vector>

enum { STARTS = 4, DRAWS = 6, RUNS = 9 };

__host__ __device__ inline double draw_wide(curandState *state) {
    return curand(state) / 4e9;
}

__host__ __device__ inline double draw_wide(curandStatePhilox4_32_10_t *state) {
    uint4 a = curand4(state);
    float4 b = curand_uniform4(state), c = curand_log_normal4(state, 0.1f, 0.2f);
    double4 d = curand_uniform4_double(state), e = curand_log_normal4_double(state, 0.3, 0.1);
    double4 f = curand_normal4_double(state);
    return (a.x + 2.0 * a.y + 3.0 * a.z + 4.0 * a.w) / 4e9 + b.x + 2 * b.y + 3 * b.z + 4 * b.w +
           c.x + 2 * c.y + 3 * c.z + 4 * c.w + d.x + 2 * d.y + 3 * d.z + 4 * d.w + e.x + 2 * e.y +
           3 * e.z + 4 * e.w + f.x + 2 * f.y + 3 * f.z + 4 * f.w;
}

// The first two are exact.
template <class State>
__host__ __device__ void draw(int start, double *out) {
    State state;
    unsigned long long huge = start == 3 ? ~0ull : 0;
    curand_init(start * 0x123456789abcull, (start * 1001) ^ huge, (start * 4243) ^ huge, &state);
    out[0] = curand(&state);
    skipahead(start * 127ull + 3, &state);
    skipahead_sequence(start + 1ull, &state);
    out[1] = curand_uniform(&state);
    out[1] += curand_uniform_double(&state);
    out[2] = out[3] = out[4] = 0;
    for (int i = 1; i <= 3; i++) {
        out[2] += i * curand_normal(&state);
        out[3] += i * curand_normal_double(&state);
    }
    for (int i = 1; i <= 3; i++) {
        out[4] += i * curand_log_normal(&state, 0.5f, 0.25f);
        out[4] += i * curand_log_normal_double(&state, -0.5, 0.5);
    }
    out[5] = draw_wide(&state);
}

template <class T, class Generate>
double digest(T *buffer, size_t count, Generate generate) {
    double sum = generate(buffer, count) == CURAND_STATUS_SUCCESS ? 0 : NAN;
    for (size_t i = 0; i < count; i++)
        sum += buffer[i] * (i % 251 + 1.0);
    return sum / count;
}

// `buffer` holds 270,000 doubles. `wait` makes a call's results visible.
template <class Wait>
void run_generator(curandGenerator_t g, void *buffer, Wait wait, double *out) {
    unsigned *words = (unsigned *)buffer;
    float *floats = (float *)buffer;
    double *doubles = (double *)buffer;
#define DIGEST(buffer, count, call)                                                                \
    digest(buffer, count, [&](auto *p, size_t n) { return wait(call); })
    *out++ = DIGEST(words, 5, curandGenerate(g, p, n)) / 4e9;
    curandSetPseudoRandomGeneratorSeed(g, 0x1234567890ull);
    *out++ = DIGEST(floats, 270000, curandGenerateUniform(g, p, n));
    *out++ = DIGEST(floats, 9000, curandGenerateNormal(g, p, n, 1, 2));
    *out++ = DIGEST(doubles, 5001, curandGenerateUniformDouble(g, p, n));
    *out++ = DIGEST(doubles, 270000, curandGenerateNormalDouble(g, p, n, -1, 3));
    *out++ = DIGEST(words, 4099, curandGenerate(g, p, n)) / 4e9;
    curandSetGeneratorOffset(g, 987654321987ull);
    *out++ = DIGEST(floats, 9000, curandGenerateLogNormal(g, p, n, 0.1f, 0.5f));
    curandSetGeneratorOffset(g, 300001);
    *out++ = DIGEST(doubles, 9000, curandGenerateLogNormalDouble(g, p, n, 0.2, 0.4));
    curandSetGeneratorOffset(g, 300002);
    *out++ = DIGEST(doubles, 9001, curandGenerateUniformDouble(g, p, n));
#undef DIGEST
}
