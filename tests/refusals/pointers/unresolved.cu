// Pointers that hardware cannot follow still translate, with a warning.
#include <stdint.h>

__global__ void loaded(float **rows) {
    rows[blockIdx.x][threadIdx.x] = 0; // warning: this pointer comes from global memory
}

__global__ void stored(float **rows, float *data) {
    rows[threadIdx.x] = data + threadIdx.x; // warning: a pointer is stored to global memory
}

__global__ void from_integer(uintptr_t address) {
    *(int *)address = 1; // warning: or from an integer
}

__device__ int *cursor;

__global__ void written_variable() {
    cursor += 1;
    *cursor = 1; // warning: cannot be synthesized
}

__global__ void chosen_texture(float *out, const cudaTextureObject_t *textures) {
    out[0] = tex1Dfetch<float>(textures[blockIdx.x], 0); // warning: this texture is chosen
}
