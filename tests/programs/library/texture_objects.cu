// Texture objects of each shape, in every address, filter and read mode, and surfaces.
#include "table.h"

enum { W = 5, H = 4, D = 3, ITEMS = 96, TEXELS = 6 * W * W };

static short2 texels[TEXELS];

struct Model {
    cudaTextureDesc modes;
    int size[3];

    int address(int index, int axis) const {
        int n = size[axis], period = (index % (2 * n) + 2 * n) % (2 * n);
        switch (modes.addressMode[axis]) {
        case cudaAddressModeWrap:
            return period % n;
        case cudaAddressModeMirror:
            return period < n ? period : 2 * n - 1 - period;
        case cudaAddressModeClamp:
            return index < 0 ? 0 : index < n ? index : n - 1;
        default:
            return index >= 0 && index < n ? index : -1;
        }
    }

    // The second channel, blended along `axis` and those below it, from texel `base` onward.
    double sample(const float *place, int axis, int base) const {
        if (axis < 0)
            return fmax(texels[base].y / 32767.0, -1);
        bool blends = modes.filterMode == cudaFilterModeLinear;
        double x = place[axis] * (modes.normalizedCoords ? size[axis] : 1) - (blends ? 0.5 : 0);
        double weight = blends ? x - floor(x) : 0, sum = 0;
        int stride = axis == 0 ? 1 : axis == 1 ? size[0] : size[0] * size[1];
        for (int side = 0; side < 2; side++) {
            int index = address((int)floor(x) + side, axis);
            sum +=
                (side ? weight : 1 - weight) *
                (index < 0 ? modes.borderColor[1] : sample(place, axis - 1, base + index * stride));
        }
        return sum;
    }
};

__global__ void fetch(cudaTextureObject_t line, cudaTextureObject_t plane,
                      cudaTextureObject_t volume, cudaTextureObject_t layers, const float3 *places,
                      float4 *out) {
    float3 p = places[threadIdx.x];
    float2 layered;
    tex2DLayered(&layered, layers, p.x, p.y, threadIdx.x % D);
    out[threadIdx.x] = make_float4(tex1D<float2>(line, p.x).y, tex2D<float2>(plane, p.x, p.y).y,
                                   tex3D<float2>(volume, p.x, p.y, p.z).y, layered.y);
}

// The directions point at texel (1, 3) of each face.
__global__ void fetch_others(cudaTextureObject_t cube, cudaTextureObject_t plane,
                             cudaTextureObject_t linear, cudaTextureObject_t ramp, int *out) {
    const float s = -0.4f, t = 0.4f;
    const float3 directions[6] = {{1, -t, -s}, {-1, -t, s}, {s, 1, t},
                                  {s, -1, -t}, {s, -t, 1},  {-s, -t, -1}};
    int i = threadIdx.x;
    out[i] =
        texCubemap<short2>(cube, 3 * directions[i].x, 3 * directions[i].y, 3 * directions[i].z).x;
    out[6 + i] = tex1Dfetch<short2>(linear, 2 * i - 1).x;
    if (i == 0) {
        short4 quad = tex2Dgather<short4>(plane, 2.2f, 1.7f, 1);
        out[12] = quad.x, out[13] = quad.y, out[14] = quad.z, out[15] = quad.w;
        out[16] = (int)tex1D<float>(ramp, 0.5f + 0.3f);
    }
}

__global__ void mirror(cudaSurfaceObject_t from, cudaSurfaceObject_t to, int *outside) {
    int x = threadIdx.x, y = threadIdx.y, z = threadIdx.z;
    surf3Dwrite(surf3Dread<short2>(from, 4 * x, y, z), to, 4 * (W - 1 - x), y, z);
    if (x + y + z == 0) {
        outside[0] = surf3Dread<short2>(from, 4 * W, 0, 0, cudaBoundaryModeZero).x;
        outside[1] = surf3Dread<short2>(from, 4 * W, -1, 1, cudaBoundaryModeClamp).x;
        surf3Dwrite(make_short2(1, 1), to, 0, H, 0, cudaBoundaryModeZero);
    }
}

static cudaResourceDesc array_of(int width, int height, int depth, unsigned flags = 0) {
    cudaChannelFormatDesc format = cudaCreateChannelDesc<short2>();
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    cudaMalloc3DArray(&resource.res.array.array, &format, make_cudaExtent(width, height, depth),
                      flags);
    cudaMemcpy3DParms copy = {};
    copy.extent = make_cudaExtent(width, max(height, 1), max(depth, 1));
    copy.srcPtr = make_cudaPitchedPtr(texels, width * sizeof(short2), width, copy.extent.height);
    copy.dstArray = resource.res.array.array;
    copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
    return resource;
}

static cudaTextureObject_t texture_of(cudaResourceDesc resource, cudaTextureDesc modes) {
    cudaTextureObject_t object = 0;
    cudaCreateTextureObject(&object, &resource, &modes, NULL);
    return object;
}

static void check_modes(cudaTextureDesc modes) {
    float3 *places = managed<float3>(ITEMS);
    float4 *out = managed<float4>(ITEMS);
    // Odd 64ths give weights that eight bits hold, and never fall between two texels.
    for (int i = 0; i < 3 * ITEMS; i++)
        (&places->x)[i] =
            (2 * floor(random_between(-70, 100)) + 1) / (modes.normalizedCoords ? 64 : 16);
    fetch<<<1, ITEMS>>>(texture_of(array_of(W, 0, 0), modes), texture_of(array_of(W, H, 0), modes),
                        texture_of(array_of(W, H, D), modes),
                        texture_of(array_of(W, H, D, cudaArrayLayered), modes), places, out);
    wait_for_device();
    Model model = {modes, {W, H, D}};
    for (int i = 0; i < ITEMS; i++) {
        expect_near("tex1D", i, out[i].x, model.sample(&places[i].x, 0, 0), 1e-6);
        expect_near("tex2D", i, out[i].y, model.sample(&places[i].x, 1, 0), 1e-6);
        expect_near("tex3D", i, out[i].z, model.sample(&places[i].x, 2, 0), 1e-6);
        expect_near("tex2DLayered", i, out[i].w, model.sample(&places[i].x, 1, i % D * W * H),
                    1e-6);
    }
}

static void check_others() {
    cudaTextureDesc plain = {}, normalized = {}, blending = {};
    normalized.normalizedCoords = 1;
    blending.filterMode = cudaFilterModeLinear;

    cudaResourceDesc linear = {}, ramp = {};
    linear.resType = cudaResourceTypeLinear;
    linear.res.linear = {memcpy(managed<short2>(8), texels, 32), cudaCreateChannelDesc<short2>(),
                         32};
    const float ends[2] = {0, 2560};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMallocArray(&ramp.res.array.array, &format, 2);
    cudaMemcpy2DToArray(ramp.res.array.array, 0, 0, ends, 8, 8, 1, cudaMemcpyHostToDevice);

    int *out = managed<int>(17);
    fetch_others<<<1, 6>>>(texture_of(array_of(W, W, 6, cudaArrayCubemap), normalized),
                           texture_of(array_of(W, H, 0, cudaArrayTextureGather), plain),
                           texture_of(linear, plain), texture_of(ramp, blending), out);
    wait_for_device();
    const int corners[4] = {2 * W + 1, 2 * W + 2, W + 2, W + 1};
    for (int i = 0; i < 6; i++) {
        expect_bits("texCubemap", i, out[i], texels[(i * W + 3) * W + 1].x);
        expect_bits("tex1Dfetch", i, out[6 + i], i > 0 && i < 5 ? texels[2 * i - 1].x : 0);
    }
    for (int i = 0; i < 4; i++)
        expect_bits("tex2Dgather", i, out[12 + i], texels[corners[i]].y);
    expect_bits("a weight of 77/256", 0, out[16], 770);
}

static void check_surfaces() {
    cudaResourceDesc from = array_of(W, H, D, cudaArraySurfaceLoadStore),
                     to = array_of(W, H, D, cudaArraySurfaceLoadStore);
    cudaSurfaceObject_t source, target;
    cudaCreateSurfaceObject(&source, &from);
    cudaCreateSurfaceObject(&target, &to);
    int *outside = managed<int>(2);
    mirror<<<1, dim3(W, H, D)>>>(source, target, outside);
    wait_for_device();
    short2 got[W * H * D];
    cudaMemcpy3DParms copy = {};
    copy.extent = make_cudaExtent(W, H, D);
    copy.srcArray = to.res.array.array;
    copy.dstPtr = make_cudaPitchedPtr(got, W * sizeof(short2), W, H);
    copy.kind = cudaMemcpyDeviceToHost;
    cudaMemcpy3D(&copy);
    for (int i = 0; i < W * H * D; i++)
        expect_bits("surf3Dwrite", i, memcmp(&got[i], &texels[i / W * W + W - 1 - i % W], 4), 0);
    expect_bits("a read outside", 0, outside[0], 0);
    expect_bits("a clamped read", 0, outside[1], texels[W * H + W - 1].x);
}

int main() {
    for (int i = 0; i < TEXELS; i++)
        texels[i] = make_short2((short)random_bits(), i == 2 ? -32768 : (short)random_bits());
    for (int choice = 0; choice < 12; choice++) {
        cudaTextureDesc modes = {};
        modes.readMode = cudaReadModeNormalizedFloat;
        modes.filterMode = choice % 2 ? cudaFilterModeLinear : cudaFilterModePoint;
        modes.normalizedCoords = choice < 8;
        modes.borderColor[1] = 1;
        // Without normalized coordinates there are only clamp and border.
        for (int axis = 0; axis < 3; axis++)
            modes.addressMode[axis] =
                (cudaTextureAddressMode)(choice < 8 ? (choice / 2 + axis) % 4
                                                    : (choice / 2 + axis) % 2 * 2 + 1);
        check_modes(modes);
    }
    check_others();
    check_surfaces();
    return verdict();
}
