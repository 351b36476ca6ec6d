// Transfers and ports that disagree with the code.
__constant__ float table[8];

#pragma FCUDA PORTMERGE remove_port_name=in port_id=0
#pragma FCUDA PORTMERGE remove_port_name=in port_id=1 // error: already has a PORTMERGE
#pragma FCUDA PORTMERGE remove_port_name=counts port_id=0 // error: point to different types
#pragma FCUDA PORTMERGE remove_port_name=n port_id=2 // error: `n` is not a pointer parameter
#pragma FCUDA PORTMERGE remove_port_name=out // error: has no `port_id`
__global__ void bursts(float *in, float *out, int *counts, int n) {
#pragma FCUDA PORTMERGE remove_port_name=t // error: `t` is not a __shared__ array
    int t = threadIdx.x;
    __shared__ float tile[16];
#pragma FCUDA TRANSFER begin name=a pointer=[input] // error: unknown pointer `input`
    tile[t] = in[t];
#pragma FCUDA TRANSFER end
#pragma FCUDA TRANSFER begin name=b pointer=[out] // error: does not use `out`
    tile[t] = in[t];
#pragma FCUDA TRANSFER end
#pragma FCUDA TRANSFER begin name=c pointer=[in|out] dir=[1|0] // error: reads `in` // error: writes `out`
    tile[t] = in[t];
    out[t] = tile[t];
#pragma FCUDA TRANSFER end
#pragma FCUDA TRANSFER begin name=d pointer=[in] // error: lists 1 pointer, but holds 2 statements
    tile[t] = in[t];
    out[t] = tile[t];
#pragma FCUDA TRANSFER end
#pragma FCUDA TRANSFER begin name=e pointer=[in] size=[4|4] dir=[2] // error: `size` has 2 items // error: `dir` cannot be 2
    tile[t] = in[t];
#pragma FCUDA TRANSFER end
#pragma FCUDA TRANSFER begin name=f pointer=[tile] size=0 type=dma // error: not a pointer to off-chip // error: `size` cannot be 0 // error: unknown type
    tile[t] = in[t];
#pragma FCUDA TRANSFER end
}

__global__ void stream_too_large(float *out) {
#pragma FCUDA TRANSFER begin name=s type=stream pointer=src local=table size=9 rsize=18 // error: does not fit `table`
    out[0] = table[0];
}

__global__ void stream_per_block(float *out) {
    int chunk = blockIdx.x + 1;
#pragma FCUDA TRANSFER begin name=s type=stream pointer=src local=table size=chunk rsize=16 // error: must be known before the grid runs
    out[0] = table[0];
}

__global__ void stream_misplaced(float *out, int *counts) {
#pragma FCUDA TRANSFER begin name=a type=stream pointer=src local=out size=8 rsize=16 // error: not a __constant__ array
#pragma FCUDA TRANSFER begin name=b type=stream pointer=counts local=table size=8 rsize=16 // error: elements like those of `table`
#pragma FCUDA TRANSFER begin name=c type=stream pointer=src local=table size=8 dir=1 // error: has no `rsize` // error: cannot write
    if (counts[0]) {
#pragma FCUDA TRANSFER begin name=d type=stream pointer=src local=table size=8 rsize=16 // error: cannot be inside a block
        out[0] = table[0];
    }
}
