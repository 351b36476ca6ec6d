// Coulombic potential on a plane of points, from atoms that reach constant memory in chunks.
#include "benchmark.h"

#ifndef SIZE
#define SIZE 32 // points along each side: a multiple of TILE
#endif
#ifndef ATOMS
#define ATOMS 100
#endif
#ifndef CHUNK
#define CHUNK 32 // atoms in constant memory at a time
#endif
#ifndef TILE
#define TILE 16
#endif
#define SPACING 0.25f

struct Atom {
    float x, y, z, charge;
};

__constant__ Atom atoms[CHUNK];

#pragma FCUDA GRID x_dim=TILE y_dim=TILE
#pragma FCUDA COREINFO num_cores=1 pipeline=PIPELINE
__global__ void coulomb(float *potential, int width, int count) {
    __shared__ float tile[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int col = blockIdx.x * TILE + tx, row = blockIdx.y * TILE + ty;

#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[potential] size=[TILE] cores=CORES unroll=UNROLL mpart=MPART array_split=[tile]
    tile[ty][tx] = potential[row * width + col];
#pragma FCUDA TRANSFER end name=fetch
#pragma FCUDA COMPUTE begin name=compute cores=CORES unroll=UNROLL mpart=MPART array_split=[tile]
    float sum = 0;
    for (int i = 0; i < count; i++) {
        float dx = SPACING * col - atoms[i].x, dy = SPACING * row - atoms[i].y;
        sum += atoms[i].charge / sqrtf(dx * dx + dy * dy + atoms[i].z * atoms[i].z);
    }
    tile[ty][tx] += sum;
#pragma FCUDA COMPUTE end name=compute
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[potential] size=[TILE] cores=CORES unroll=UNROLL mpart=MPART array_split=[tile]
    potential[row * width + col] = tile[ty][tx];
#pragma FCUDA TRANSFER end name=write
}

int main() {
    static_assert(SIZE % TILE == 0, "SIZE must be a multiple of TILE");
    Array<Atom> all(ATOMS);
    Array<float> potential(SIZE * SIZE);
    Array<double> want(SIZE * SIZE);
    unsigned seed = 2;
    for (int i = 0; i < ATOMS; i++) {
        all[i].x = random_float(&seed, 0, SIZE * SPACING);
        all[i].y = random_float(&seed, 0, SIZE * SPACING);
        all[i].z = random_float(&seed, 0.5f, 4);
        all[i].charge = random_float(&seed, -1, 1);
    }

    dim3 grid(SIZE / TILE, SIZE / TILE), block(TILE, TILE);
    for (int first = 0; first < ATOMS; first += CHUNK) {
        int count = ATOMS - first < CHUNK ? ATOMS - first : CHUNK;
        require(cudaMemcpyToSymbol(atoms, &all[first], count * sizeof(Atom)));
        coulomb<<<grid, block>>>(potential.device, SIZE, count);
    }

    for (int row = 0; row < SIZE; row++)
        for (int col = 0; col < SIZE; col++)
            for (int i = 0; i < ATOMS; i++) {
                double dx = SPACING * col - all[i].x, dy = SPACING * row - all[i].y, dz = all[i].z;
                want[row * SIZE + col] += all[i].charge / sqrt(dx * dx + dy * dy + dz * dz);
            }
    return check(potential, want, 1e-4);
}
