// Binding textures: settings that change after the bind, rebinding, and the errors of bad bindings.
// targets: reference cpu hls simt
#include "expect.h"

texture<int> numbers;
static texture<float, 2> picture;

__global__ void read_numbers(float *out) {
    *out = tex1Dfetch(numbers, 1);
}

__global__ void read_picture(float *out, float x, float y) {
    *out = tex2D(picture, x, y);
}

static float *result;

static float number() {
    read_numbers<<<1, 1>>>(result);
    OK(cudaDeviceSynchronize());
    return *result;
}

static float pixel(float x, float y) {
    read_picture<<<1, 1>>>(result, x, y);
    OK(cudaDeviceSynchronize());
    return *result;
}

static void test_references(int *device, cudaArray_t array) {
    OK(cudaBindTexture(NULL, numbers, device));
    EXPECT(number() == 20);
    OK(cudaBindTexture(NULL, numbers, device + 64, 2 * sizeof(int)));
    EXPECT(number() == 40);
    OK(cudaUnbindTexture(numbers));
    EXPECT(number() == 0);
    EXPECT_ERROR(cudaErrorInvalidValue, cudaBindTexture(NULL, numbers, &failures));
    textureReference stranger = numbers;
    EXPECT_ERROR(cudaErrorInvalidTexture, cudaBindTexture(NULL, stranger, device));

    OK(cudaBindTextureToArray(picture, array));
    EXPECT(pixel(9, 0) == 2);
    picture.filterMode = cudaFilterModeLinear;
    EXPECT(pixel(1, 1.5f) == 6);
    picture.normalized = 1;
    picture.addressMode[0] = cudaAddressModeWrap;
    EXPECT(pixel(1.25f, 0.75f) == 4);
}

static void test_bad_objects(int *device) {
    cudaResourceDesc resource = {};
    cudaTextureDesc modes = {};
    cudaTextureObject_t object;
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {device, cudaCreateChannelDesc<int>(), 2, 3, 256};
    EXPECT_ERROR(cudaErrorInvalidValue, cudaCreateTextureObject(&object, &resource, &modes, NULL));
    resource.res.pitch2D.height = 2;
    OK(cudaCreateTextureObject(&object, &resource, &modes, NULL));
    OK(cudaDestroyTextureObject(object));
    EXPECT_ERROR(cudaErrorInvalidValue, cudaDestroyTextureObject(object));
    modes.filterMode = cudaFilterModeLinear;
    EXPECT_ERROR(cudaErrorInvalidFilterSetting,
                 cudaCreateTextureObject(&object, &resource, &modes, NULL));
    modes.readMode = cudaReadModeNormalizedFloat;
    EXPECT_ERROR(cudaErrorInvalidNormSetting,
                 cudaCreateTextureObject(&object, &resource, &modes, NULL));
}

int main() {
    int host[66] = {10, 20}, *device;
    float pixels[2][2] = {{1, 2}, {4, 8}};
    cudaArray_t array;
    host[65] = 40;
    OK(cudaMallocManaged(&result, sizeof(float)));
    OK(cudaMalloc(&device, sizeof host));
    OK(cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice));
    OK(cudaMallocArray(&array, &picture.channelDesc, 2, 2));
    OK(cudaMemcpyToArray(array, 0, 0, pixels, sizeof pixels, cudaMemcpyHostToDevice));
    test_references(device, array);
    test_bad_objects(device);
    return verdict();
}
