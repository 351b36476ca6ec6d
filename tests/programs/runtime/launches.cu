// Launch configurations and their errors, device queries, streams, events, graphs and host threads.
// flags: --block 1024 --shared-bytes 98304
#include "expect.h"

#include <pthread.h>

// Appends a digit, so the result shows both what ran and in which order.
__global__ void append(int *number, int digit) {
    if (threadIdx.x == 0)
        *number = *number * 10 + digit;
}

__global__ void mark_blocks(int *marks) {
    marks[(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x] += 1;
}

__global__ void use_shared(int *out, int last) {
    extern __shared__ int dynamic[];
    __shared__ int fixed[256];
    dynamic[last - threadIdx.x] = threadIdx.x;
    fixed[threadIdx.x] = 5;
    __syncthreads();
    if (threadIdx.x == 0)
        *out = dynamic[last - 3] + fixed[3];
}

static int *number;

static int take_number() {
    OK(cudaDeviceSynchronize());
    int taken = *number;
    *number = 0;
    return taken;
}

static cudaError_t launch(dim3 grid, dim3 block, size_t shared = 0, cudaStream_t stream = 0) {
    append<<<grid, block, shared, stream>>>(number, 1);
    return cudaPeekAtLastError();
}

static void test_configurations() {
    EXPECT_ERROR(cudaErrorInvalidConfiguration, launch(0, 1));
    EXPECT_ERROR(cudaErrorInvalidConfiguration, launch(1, 1025));
    EXPECT_ERROR(cudaErrorInvalidConfiguration, launch(1, dim3(32, 32, 2)));
    EXPECT_ERROR(cudaErrorInvalidConfiguration, launch(1, dim3(1, 1, 65)));
    EXPECT_ERROR(cudaErrorInvalidConfiguration, launch(dim3(1, 65536), 1));
    EXPECT_ERROR(cudaErrorInvalidValue, launch(1, 1, 48 * 1024 + 1));
    EXPECT_ERROR(cudaErrorInvalidResourceHandle, launch(1, 1, 0, (cudaStream_t)number));
    EXPECT_ERROR(cudaErrorInvalidDeviceFunction, cudaLaunchKernel(take_number, 1, 1, NULL));
    OK(launch(1, 1024));
    int digit = 2;
    void *arguments[] = {&number, &digit};
    OK(cudaLaunchKernel(append, 1, 1, arguments));
    OK(cudaThreadSynchronize());
    EXPECT(take_number() == 12);

    int *marks, wrong = 0;
    OK(cudaMallocManaged(&marks, 106 * sizeof(int)));
    OK(cudaMemset(marks, 0, 106 * sizeof(int)));
    mark_blocks<<<dim3(7, 5, 3), 1>>>(marks);
    OK(cudaDeviceSynchronize());
    for (int i = 0; i < 106; i++)
        wrong += marks[i] != (i < 105);
    EXPECT(wrong == 0);
}

static void test_queries() {
    cudaDeviceProp device;
    cudaFuncAttributes attributes;
    int value, block;
    OK(cudaGetDeviceProperties(&device, 0));
    OK(cudaDeviceGetAttribute(&value, cudaDevAttrMaxBlockDimZ, 0));
    EXPECT(device.major == 7 && device.warpSize == 32 && value == 64);
    EXPECT_ERROR(cudaErrorInvalidDevice, cudaSetDevice(1));
    EXPECT_ERROR(cudaErrorInvalidValue, cudaGetDeviceCount(NULL));
    EXPECT(strcmp(cudaGetErrorString(cudaErrorMemoryAllocation), "out of memory") == 0);

    OK(cudaFuncGetAttributes(&attributes, use_shared));
    EXPECT(attributes.sharedSizeBytes == 1024 && attributes.maxDynamicSharedSizeBytes == 47 * 1024);
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, use_shared, 64, 23 * 1024));
    EXPECT(value == 4);
    OK(cudaOccupancyMaxPotentialBlockSize(&value, &block, append));
    EXPECT(block == 1024 && value == 2 * device.multiProcessorCount);

    use_shared<<<1, 4, 64 * 1024>>>(number, 16383);
    EXPECT_ERROR(cudaErrorInvalidValue, cudaPeekAtLastError());
    OK(cudaFuncSetAttribute(use_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 64 * 1024));
    use_shared<<<1, 4, 64 * 1024>>>(number, 16383);
    EXPECT(take_number() == 8);
}

static void append_seven(void *data) {
    *(int *)data = *(int *)data * 10 + 7;
}

static void append_status(cudaStream_t, cudaError_t status, void *data) {
    *(int *)data = *(int *)data * 10 + status;
}

static void test_streams() {
    cudaStream_t first, second;
    cudaEvent_t start, stop, untimed;
    float milliseconds = -1;
    OK(cudaStreamCreate(&first));
    OK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&stop));
    OK(cudaEventCreate(&untimed, cudaEventDisableTiming));
    OK(cudaEventRecord(start, first));
    EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, start, stop));
    append<<<1, 1, 0, first>>>(number, 1);
    OK(cudaLaunchHostFunc(first, append_seven, number));
    OK(cudaEventRecord(untimed, first));
    OK(cudaStreamWaitEvent(second, untimed));
    OK(cudaStreamAddCallback(second, append_status, number, 0));
    append<<<1, 1, 0, second>>>(number, 2);
    OK(cudaEventRecord(stop, second));
    OK(cudaEventSynchronize(stop));
    OK(cudaEventElapsedTime(&milliseconds, start, stop));
    EXPECT(take_number() == 1702 && milliseconds >= 0);
    EXPECT_ERROR(cudaErrorInvalidResourceHandle,
                 cudaEventElapsedTime(&milliseconds, start, untimed));

    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
    for (int digit = 3; digit <= 4; digit++)
        append<<<1, 1, 0, first>>>(number, digit);
    OK(cudaEventRecord(untimed, first));
    OK(cudaStreamWaitEvent(second, untimed));
    OK(cudaLaunchHostFunc(second, append_seven, number));
    OK(cudaEventRecord(untimed, second));
    OK(cudaStreamWaitEvent(first, untimed));
    OK(cudaStreamEndCapture(first, &graph));
    EXPECT(take_number() == 0);
    OK(cudaGraphInstantiate(&executable, graph));
    OK(cudaGraphDestroy(graph));
    OK(cudaGraphLaunch(executable, second));
    OK(cudaGraphLaunch(executable, second));
    EXPECT(take_number() == 347347);
    OK(cudaGraphExecDestroy(executable));

    OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
    EXPECT_ERROR(cudaErrorStreamCaptureUnsupported, cudaStreamSynchronize(first));
    EXPECT_ERROR(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(first, &graph));
    OK(cudaStreamDestroy(first));
    EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaStreamQuery(first));
}

// The edges run against the order in which the nodes are made.
static void test_explicit_graph() {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaGraphNode_t nodes[3];
    int digit;
    void *arguments[] = {&number, &digit};
    cudaKernelNodeParams kernel = {(void *)append, 1, 1, 0, arguments, NULL};
    OK(cudaGraphCreate(&graph, 0));
    for (digit = 1; digit <= 3; digit++)
        OK(cudaGraphAddKernelNode(&nodes[digit - 1], graph, NULL, 0, &kernel));
    OK(cudaGraphAddDependencies(graph, nodes + 1, nodes, 2));
    OK(cudaGraphInstantiate(&executable, graph, NULL, NULL, 0));
    OK(cudaGraphLaunch(executable, 0));
    digit = 9;
    OK(cudaGraphExecKernelNodeSetParams(executable, nodes[1], &kernel));
    OK(cudaGraphLaunch(executable, 0));
    EXPECT(take_number() == 321391);
    OK(cudaGraphAddDependencies(graph, nodes, nodes + 2, 1));
    EXPECT_ERROR(cudaErrorInvalidValue, cudaGraphInstantiate(&executable, graph));
}

static void *count_launches(void *result) {
    int *count;
    cudaMalloc(&count, sizeof(int));
    cudaMemset(count, 0, sizeof(int));
    for (int i = 0; i < 50; i++)
        mark_blocks<<<1, 1, 0, cudaStreamPerThread>>>(count);
    cudaStreamSynchronize(cudaStreamPerThread);
    cudaMemcpy(result, count, sizeof(int), cudaMemcpyDeviceToHost);
    cudaFree(count);
    cudaSetDevice(3); // an error that only this thread is to see
    return NULL;
}

static void test_host_threads() {
    pthread_t threads[4];
    int counts[4] = {};
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, count_launches, &counts[i]);
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
        EXPECT(counts[i] == 50);
    }
    OK(cudaGetLastError());
}

int main() {
    OK(cudaMallocManaged(&number, sizeof(int)));
    *number = 0;
    test_configurations();
    test_queries();
    test_streams();
    test_explicit_graph();
    test_host_threads();
    return verdict();
}
