// The texture and surface references of CUDA 11 and earlier.
#include "table.h"

enum { W = 6, H = 4, ITEMS = W * H };

texture<float4> vectors;
texture<unsigned short, 1, cudaReadModeNormalizedFloat> levels;
texture<float, 2, cudaReadModeElementType> picture;
texture<float, 1> halves;
surface<void, 2> canvas;

__global__ void paint() {
    surf2Dwrite(10.0f * threadIdx.y + threadIdx.x, canvas, 4 * threadIdx.x, threadIdx.y);
}

__global__ void fetch(float4 *out) {
    int i = threadIdx.x;
    out[i] = make_float4(tex1Dfetch(vectors, i).z, tex1Dfetch(levels, i),
                         tex2D(picture, i % W + 0.75f, i / W + 1.0f), tex1Dfetch(halves, i));
}

int main() {
    float4 *numbers = managed<float4>(ITEMS), *out = managed<float4>(ITEMS);
    unsigned short *shorts = managed<unsigned short>(ITEMS);
    for (int i = 0; i < ITEMS; i++) {
        numbers[i].z = (float)random_between(-9, 9);
        shorts[i] = 0x3c00 + 41 * i;
    }
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaArray_t array;
    cudaMallocArray(&array, &format, W, H, cudaArraySurfaceLoadStore);
    cudaBindSurfaceToArray(canvas, array);
    paint<<<1, dim3(W, H)>>>();

    picture.filterMode = cudaFilterModeLinear;
    cudaBindTextureToArray(picture, array);
    cudaBindTexture(NULL, vectors, numbers, ITEMS * sizeof(float4));
    cudaBindTexture(NULL, levels, shorts, ITEMS * sizeof(short));
    cudaBindTexture(NULL, halves, shorts, cudaCreateChannelDescHalf(), ITEMS * sizeof(short));
    fetch<<<1, ITEMS>>>(out);
    wait_for_device();
    for (int i = 0; i < ITEMS; i++) {
        expect_same("a vector", i, out[i].x, numbers[i].z);
        expect_same("a normalized integer", i, out[i].y, shorts[i] / 65535.0f);
        expect_same("a blend", i, out[i].z,
                    fmin(i % W + 0.25, W - 1) + 10 * fmin(i / W + 0.5, H - 1));
        expect_same("a half", i, out[i].w, 1 + 41 * i / 1024.0);
    }
    return verdict();
}
