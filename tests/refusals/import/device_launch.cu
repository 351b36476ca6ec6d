__global__ void child() {}

__global__ void parent() {
    child<<<1, 1>>>(); // error: device-side launch is not supported
    cudaDeviceSynchronize(); // error: device-side launch is not supported
}
