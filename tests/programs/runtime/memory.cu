// Memory of every kind, as the host and a kernel see it, and the errors for bad pointers.
// targets: reference cpu hls simt
#include "expect.h"

#include <stdint.h>

__device__ int counter = 41;
__device__ double never_used[2] = {1.5, -2.5};
__constant__ int weights[4] = {1, 2, 3, 4};
static __device__ int file_private[3];
__managed__ int managed_total = 7;

__global__ void add_one(int *values) {
    values[threadIdx.x] += 1;
}

__global__ void number_rows(int *rows, int pitch) {
    rows[blockIdx.x * pitch + threadIdx.x] = 100 * blockIdx.x + threadIdx.x;
}

__global__ void use_variables() {
    counter += weights[1] + weights[3];
    file_private[2] = counter;
    managed_total *= 3;
}

static cudaMemoryType type_of(const void *pointer) {
    cudaPointerAttributes attributes;
    OK(cudaPointerGetAttributes(&attributes, pointer));
    return attributes.type;
}

static void test_linear() {
    int *device, host[5] = {10, 20, 30, 40, 50}, back[5];
    OK(cudaMalloc(&device, sizeof host));
    EXPECT((uintptr_t)device % 256 == 0 && type_of(device + 4) == cudaMemoryTypeDevice);
    EXPECT(type_of(host) == cudaMemoryTypeUnregistered);
    OK(cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice));
    add_one<<<1, 5>>>(device);
    OK(cudaMemset(device + 1, 0x101, sizeof(int)));
    OK(cudaMemcpy(device + 2, device, sizeof(int), cudaMemcpyDeviceToDevice));
    OK(cudaMemcpy(back, device, sizeof back, cudaMemcpyDefault));
    EXPECT(back[0] == 11 && back[1] == 0x01010101 && back[2] == 11 && back[4] == 51);

    EXPECT_ERROR(cudaErrorInvalidValue, cudaMemcpy(device + 1, host, 20, cudaMemcpyHostToDevice));
    EXPECT_ERROR(cudaErrorInvalidValue, cudaMemcpy(back, host, 4, cudaMemcpyDeviceToHost));
    EXPECT_ERROR(cudaErrorInvalidValue, cudaMemcpy(NULL, device, 4, cudaMemcpyDeviceToHost));
    EXPECT_ERROR(cudaErrorInvalidMemcpyDirection, cudaMemcpy(back, device, 4, cudaMemcpyKind(7)));
    EXPECT_ERROR(cudaErrorInvalidValue, cudaMemset(host, 0, 4));
    EXPECT_ERROR(cudaErrorInvalidValue, cudaFree(device + 1));
    EXPECT_ERROR(cudaErrorInvalidValue, cudaFreeHost(device));
    OK(cudaFree(device));
    EXPECT_ERROR(cudaErrorInvalidValue, cudaFree(device));
    OK(cudaFree(NULL));
    EXPECT_ERROR(cudaErrorMemoryAllocation, cudaMalloc(&device, SIZE_MAX));
    OK(cudaMalloc(&device, 0));
    EXPECT(device == NULL);
}

static void test_host_visible() {
    int *pinned, *mapped, *managed, *ordered, own[5] = {5};
    OK(cudaHostAlloc(&pinned, sizeof own, cudaHostAllocMapped));
    OK(cudaHostGetDevicePointer(&mapped, pinned, 0));
    OK(cudaMallocManaged(&managed, sizeof own));
    OK(cudaHostRegister(own, sizeof own, cudaHostRegisterMapped));
    EXPECT_ERROR(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(own + 1, 4, 0));
    EXPECT(type_of(pinned) == cudaMemoryTypeHost && type_of(managed) == cudaMemoryTypeManaged);
    pinned[0] = 1;
    managed[0] = 3;
    OK(cudaMemPrefetchAsync(managed, sizeof own, 0));
    EXPECT_ERROR(cudaErrorInvalidValue, cudaMemPrefetchAsync(pinned, 4, 0));
    add_one<<<1, 5>>>(mapped);
    add_one<<<1, 5>>>(managed);
    OK(cudaHostGetDevicePointer(&mapped, own, 0));
    add_one<<<1, 5>>>(mapped);
    OK(cudaDeviceSynchronize());
    EXPECT(pinned[0] == 2 && managed[0] == 4 && own[0] == 6);
    OK(cudaHostUnregister(own));
    EXPECT_ERROR(cudaErrorHostMemoryNotRegistered, cudaHostUnregister(own));
    OK(cudaFreeHost(pinned));
    OK(cudaFree(managed));

    size_t before, after, total;
    OK(cudaMemGetInfo(&before, &total));
    OK(cudaMallocAsync(&ordered, 1 << 20, 0));
    OK(cudaMemGetInfo(&after, &total));
    EXPECT(before - after == 1 << 20);
    OK(cudaFreeAsync(ordered, 0));
}

static void test_pitched() {
    int *rows, back[3][5];
    size_t pitch;
    OK(cudaMallocPitch(&rows, &pitch, sizeof back[0], 3));
    number_rows<<<3, 5>>>(rows, pitch / sizeof(int));
    OK(cudaMemset2D(rows + 1, pitch, 0, sizeof(int), 2));
    OK(cudaMemcpy2D(back, sizeof back[0], rows, pitch, sizeof back[0], 3, cudaMemcpyDeviceToHost));
    EXPECT(back[1][0] == 100 && back[1][1] == 0 && back[2][1] == 201 && back[2][4] == 204);
    EXPECT_ERROR(cudaErrorInvalidPitchValue,
                 cudaMemcpy2D(back, 8, rows, pitch, 20, 3, cudaMemcpyDeviceToHost));
    EXPECT_ERROR(cudaErrorInvalidValue, cudaMemset2D(rows, pitch, 0, 20, 4));
    OK(cudaFree(rows));
}

// A 4x3x2 volume goes into an array; a 2x2x1 corner of that goes to pitched memory, and back.
static void test_volumes() {
    short volume[2][3][4], corner[2][2];
    for (int i = 0; i < 24; i++)
        volume[i / 12][i / 4 % 3][i % 4] = i;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<short>();
    cudaArray_t array;
    cudaPitchedPtr pitched;
    OK(cudaMalloc3DArray(&array, &format, make_cudaExtent(4, 3, 2)));
    OK(cudaMalloc3D(&pitched, make_cudaExtent(sizeof corner[0], 2, 2)));

    cudaMemcpy3DParms in = {}, across = {}, out = {};
    in.srcPtr = make_cudaPitchedPtr(volume, sizeof volume[0][0], 4, 3);
    in.dstArray = across.srcArray = array;
    in.extent = make_cudaExtent(4, 3, 2);
    in.kind = cudaMemcpyHostToDevice;
    across.srcPos = make_cudaPos(2, 1, 1);
    across.dstPtr = out.srcPtr = pitched;
    across.dstPos = out.srcPos = make_cudaPos(0, 0, 1);
    across.extent = make_cudaExtent(2, 2, 1);
    across.kind = cudaMemcpyDeviceToDevice;
    out.dstPtr = make_cudaPitchedPtr(corner, sizeof corner[0], 2, 2);
    out.extent = make_cudaExtent(sizeof corner[0], 2, 1);
    out.kind = cudaMemcpyDeviceToHost;
    OK(cudaMemcpy3D(&in));
    OK(cudaMemcpy3D(&across));
    OK(cudaMemcpy3D(&out));
    EXPECT(corner[0][0] == 18 && corner[0][1] == 19 && corner[1][0] == 22 && corner[1][1] == 23);
    OK(cudaMemcpyFromArray(corner, array, 6, 0, sizeof corner, cudaMemcpyDeviceToHost));
    EXPECT(corner[0][0] == 3 && corner[1][1] == 6);

    across.srcPos.x = 3;
    EXPECT_ERROR(cudaErrorInvalidValue, cudaMemcpy3D(&across));
    OK(cudaFreeArray(array));
    EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaMemcpy3D(&in));
    EXPECT_ERROR(cudaErrorInvalidValue,
                 cudaMalloc3DArray(&array, &format, make_cudaExtent(4, 4, 5), cudaArrayCubemap));
    format = cudaCreateChannelDesc<float3>();
    EXPECT_ERROR(cudaErrorInvalidChannelDescriptor, cudaMallocArray(&array, &format, 4));
}

static void test_variables() {
    int value = 50, *address;
    double pair[2];
    size_t size;
    EXPECT(managed_total == 7);
    managed_total++;
    OK(cudaMemcpyToSymbol(weights, &value, sizeof value, 3 * sizeof(int)));
    use_variables<<<1, 1>>>();
    OK(cudaMemcpyFromSymbol(&value, counter, sizeof value));
    EXPECT(value == 41 + 2 + 50 && managed_total == 24);
    OK(cudaGetSymbolAddress((void **)&address, file_private));
    OK(cudaGetSymbolSize(&size, file_private));
    OK(cudaMemcpy(&value, address + 2, sizeof value, cudaMemcpyDeviceToHost));
    EXPECT(value == 93 && size == sizeof file_private);
    OK(cudaMemcpyFromSymbol(pair, never_used, sizeof pair));
    EXPECT(pair[0] == 1.5 && pair[1] == -2.5);
    OK(cudaMemcpyFromSymbol(&value, "weights", sizeof value, sizeof(int)));
    EXPECT(value == 2);
    EXPECT_ERROR(cudaErrorInvalidValue, cudaMemcpyToSymbol(weights, pair, sizeof pair, 4));
    EXPECT_ERROR(cudaErrorInvalidSymbol, cudaMemcpyToSymbol(value, pair, sizeof value));

    OK(cudaMalloc(&address, sizeof value));
    OK(cudaDeviceReset());
    use_variables<<<1, 1>>>();
    OK(cudaMemcpyFromSymbol(&value, counter, sizeof value));
    EXPECT(value == 41 + 2 + 4 && managed_total == 21);
}

// Kernels and variables are ready for a global's constructor.
static struct Early {
    Early() {
        use_variables<<<1, 1>>>();
        OK(cudaDeviceSynchronize());
        EXPECT(managed_total == 21);
        OK(cudaDeviceReset());
    }
} early;

int main() {
    test_linear();
    test_host_visible();
    test_pitched();
    test_volumes();
    test_variables();
    return verdict();
}
