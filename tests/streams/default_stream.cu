// Built twice into one program: with the legacy default stream, and with a per-thread one.
#include "gate.h"

cudaError_t query_from_legacy_file();

#ifndef CUDA_API_PER_THREAD_DEFAULT_STREAM
cudaError_t query_from_legacy_file() {
    return cudaStreamQuery(0);
}
#else
__device__ int total;

__global__ void add(int amount) {
    total += amount;
}

int main() {
    cudaStream_t other;
    Gate gate;
    OK(cudaStreamCreate(&other));

    // On the legacy stream, each of these would wait for the held one.
    gate.hold(other);
    int value = 5;
    OK(cudaMemcpyToSymbol(total, &value, sizeof value));
    add<<<1, 1>>>(2);
    OK(cudaMemcpyFromSymbol(&value, total, sizeof value));
    EXPECT(value == 7);
    OK(cudaStreamQuery(0));
    PENDING(query_from_legacy_file());
    gate.open();

    // The legacy stream cannot be captured.
    cudaGraph_t graph;
    size_t nodes = 0;
    OK(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    add<<<1, 1>>>(1);
    OK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    OK(cudaGraphGetNodes(graph, NULL, &nodes));
    EXPECT(nodes == 1);
    OK(cudaDeviceSynchronize());
    return verdict();
}
#endif
