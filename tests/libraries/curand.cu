// cuRAND's host and device APIs against what NVIDIA's cuRAND 10.4 gave for the same calls.
#include "check.h"
#include "random_cases.h"

static const double DRAWN[2 * STARTS][DRAWS] = {
    {3179217846, 0.56950801559045594, -3.8217912241816521, -9.0101557186140599, 15.457947080514515,
     1.0032966459999999},
    {40276285, 0.71719018702931669, -5.105358898639679, -2.663096514500614, 13.735039245650357,
     0.43615983949999998},
    {3121808178, 1.1350418244136322, 1.3349881246685982, -0.091141068137446046, 13.361033189208294,
     0.70305294399999996},
    {3517554163, 1.0398777005203779, -0.18096283078193665, -1.7969748610946759, 11.694418501288787,
     0.43954697949999999},
    {1713891541, 1.6416695672087371, -5.8602908253669739, 3.8941979699900395, 18.256905931787472,
     54.902466539297791},
    {946345765, 0.76162587851285934, -10.097018033266068, 4.9173829704018095, 13.503246462986313,
     47.201746894664211},
    {807893091, 1.1032206623349339, 0.34116676449775696, -0.84065133923196056, 11.7992497827079,
     37.677105889802782},
    {691576716, 0.66737038735300303, -0.13825714588165283, -1.6455455820365437, 14.832222210533264,
     32.887319728895697},
};
static const double GENERATED[2][RUNS] = {
    {2.4053583932499998, 62.893492788662073, 121.13741876611445, 62.976970415623953,
     -127.2908494714663, 67.305134764578611, 155.58201016348434, 166.25875854936152,
     63.001491166408691},
    {2.0127394507999998, 63.062021501951115, 127.30002595168352, 62.211142523634877,
     -125.35882893465849, 66.602150095092952, 156.78468663847281, 166.55326322422812,
     62.796519102362289},
};

static_assert(sizeof(curandState) == 48 && sizeof(curandStatePhilox4_32_10_t) == 64, "");

__global__ void drawAll(double *out) {
    draw<curandState>(threadIdx.x, out + threadIdx.x * DRAWS);
    draw<curandStatePhilox4_32_10_t>(threadIdx.x, out + (STARTS + threadIdx.x) * DRAWS);
}

static void checkHostApi(int philox, bool isForHost) {
    curandRngType_t type = philox ? CURAND_RNG_PSEUDO_PHILOX4_32_10 : CURAND_RNG_PSEUDO_DEFAULT;
    curandGenerator_t generator;
    CHECK((isForHost ? curandCreateGeneratorHost : curandCreateGenerator)(&generator, type) == 0);
    double *buffer, got[RUNS];
    cudaMallocManaged(&buffer, 270000 * sizeof(double));
    auto wait = [&](curandStatus_t status) {
        return isForHost || !cudaDeviceSynchronize() ? status : CURAND_STATUS_LAUNCH_FAILURE;
    };
    run_generator(generator, buffer, wait, got);
    for (int i = 0; i < RUNS; i++)
        CHECK(fabs(got[i] - GENERATED[philox][i]) < 1e-6);
    CHECK(curandGenerateNormalDouble(generator, buffer, 3, 0, 1) ==
          (philox ? CURAND_STATUS_SUCCESS : CURAND_STATUS_LENGTH_NOT_MULTIPLE));
    CHECK(curandSetGeneratorOrdering(generator, CURAND_ORDERING_QUASI_DEFAULT) ==
          CURAND_STATUS_OUT_OF_RANGE);
    CHECK(curandDestroyGenerator(generator) == CURAND_STATUS_SUCCESS);
    CHECK(curandGenerateUniformDouble(generator, buffer, 1) == CURAND_STATUS_NOT_INITIALIZED);
    cudaFree(buffer);
}

// Each launch of a graph goes on with the sequence.
static void checkCapture() {
    curandGenerator_t captured, plain;
    curandCreateGenerator(&captured, CURAND_RNG_PSEUDO_XORWOW);
    curandCreateGeneratorHost(&plain, CURAND_RNG_PSEUDO_XORWOW);
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    curandSetStream(captured, stream);
    unsigned *words, got, wanted;
    cudaMalloc(&words, sizeof got);
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    CHECK(curandGenerate(captured, words, 1) == CURAND_STATUS_SUCCESS);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0);
    cudaGraphDestroy(graph);
    for (int i = 0; i < 3; i++) {
        cudaGraphLaunch(executable, stream);
        cudaMemcpy(&got, words, sizeof got, cudaMemcpyDeviceToHost);
        curandGenerate(plain, &wanted, 1);
        CHECK(got == wanted);
    }
}

int main() {
    double *out;
    cudaMallocManaged(&out, sizeof DRAWN);
    drawAll<<<1, STARTS>>>(out);
    CHECK(cudaDeviceSynchronize() == cudaSuccess);
    for (int i = 0; i < 2 * STARTS; i++)
        for (int j = 0; j < DRAWS; j++)
            CHECK(fabs(out[i * DRAWS + j] - DRAWN[i][j]) <= (j < 2 ? 0 : j == 3 ? 1e-12 : 5e-5));
    for (int philox = 0; philox < 2; philox++) {
        checkHostApi(philox, false);
        checkHostApi(philox, true);
    }
    checkCapture();
    return verdict();
}
