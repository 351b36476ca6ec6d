// With no #include, host code has C++'s overloads of the math functions, and their types choose
// kernels.
template <class T>
__global__ void record(double *out, T value) {
    *out = value + 100 * sizeof(T);
}

int main() {
    double *out;
    cudaMallocManaged(&out, 3 * sizeof(double));
    float whole;
    record<<<1, 1>>>(out, sqrt(4.0f) + pow(2.0f, 3.0f) + modf(1.5f, &whole));
    record<<<1, 1>>>(out + 1, abs(-2.5));
    record<<<1, 1>>>(out + 2, abs(-3ll));
    cudaDeviceSynchronize();
    bool ok = out[0] == 410.5 && out[1] == 802.5 && out[2] == 803 && whole == 1;
    puts(ok ? "PASSED" : "FAILED");
    return !ok;
}
