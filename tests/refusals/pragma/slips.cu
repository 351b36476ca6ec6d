// Slips that translate, with a warning.
__constant__ float table[8];

#pragma FCUDA GRID x_dim=16
#pragma FCUDA COREINFO pipeline=sure // warning: is taken as `yes`
__global__ void slips(float *out) {
#pragma FCUDA TRANSFER begin name=feed type=stream pointer=src local=table size=8 rsize=12 // warning: does not divide
#pragma FCUDA COMPUTE begin name=a
    out[threadIdx.x] = table[0];
#pragma FCUDA COMPUTE begin name=a // warning: is taken as its `end`
#pragma FCUDA COMPUTE begin name=b unroll=2
    for (int i = 0; i < 4; i++)
#pragma HLS PIPELINE // warning: not directly inside braces
        out[threadIdx.x] += i;
#pragma FCUDA COMPUTE end unroll=4 // warning: `unroll` differs
}
