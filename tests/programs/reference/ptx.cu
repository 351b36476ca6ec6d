// The inline PTX that every target maps.
#include <stdio.h>

__global__ void mapped(unsigned *out, unsigned bytes, unsigned long long wide) {
    unsigned lane, below, y, size, sum = 10, product, distance;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(below));
    asm("mov.u32 %0, %%tid.y;\n\tmov.u32 %1, %%ntid.x;" : "=r"(y), "=r"(size));
    asm("add.s32 %0, %0, %2; mul.lo.u32 %1, %0, 3;" : "+r"(sum), "=r"(product) : "r"(lane));
    asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %3;"
        : "=r"(distance)
        : "r"(bytes), "r"(lane), "r"(y));
    asm("sub.u64 %0, %0, 1;" : "+l"(wide));
    asm volatile("membar.gl; bar.sync 0;" ::: "memory");
    out += 6 * (y * size + threadIdx.x);
    out[0] = lane;
    out[1] = below;
    out[2] = sum;
    out[3] = product;
    out[4] = distance;
    out[5] = wide >> 31;
}

int main(void) {
    unsigned *out, bad = 0;
    cudaMallocManaged(&out, 6 * 40 * sizeof *out);
    mapped<<<1, dim3(20, 2)>>>(out, 0x01020340, 1ull << 33);
    cudaDeviceSynchronize();
    for (unsigned t = 0; t < 40; t++) {
        unsigned lane = t % 32;
        unsigned want[] = {lane, (1u << lane) - 1, 10 + lane, 30 + 3 * lane, 70 - lane + t / 20, 3};
        for (int i = 0; i < 6; i++)
            bad += out[6 * t + i] != want[i];
    }
    puts(bad ? "FAILED" : "PASSED");
    return bad != 0;
}
