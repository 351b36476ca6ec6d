// Wrong keys and values, all reported in one run.
#define NONE 0
#define GONE 4
#undef GONE

#pragma FCUDA GRID x_dim=16 ydim=16 // error: unknown key `ydim` in FCUDA GRID
#pragma FCUDA GRID x_dim=8 // error: already has a GRID
#pragma FCUDA COREINFO num_cores=LATER // error: `LATER` is not a macro, a constant or a variable
#pragma FCUDA CORES 2 // error: unknown FCUDA pragma `CORES`
#define LATER 2
__global__ void values(float *out, int n) {
    {
        const int hidden = 2;
        out[0] = hidden;
    }
#pragma FCUDA COMPUTE begin name=a unroll=0 // error: `unroll` cannot be 0
#pragma FCUDA COMPUTE end
#pragma FCUDA COMPUTE begin name=b mpart=NONE cores=[-1] // error: `mpart` cannot be 0 // error: `cores` cannot be -1
#pragma FCUDA COMPUTE end
#pragma FCUDA COMPUTE begin name=c unroll=n // error: `unroll` must be a constant
#pragma FCUDA COMPUTE end
#pragma FCUDA COMPUTE begin name=d unroll=GONE mpart=hidden // error: `GONE` is not // error: `hidden` is not
#pragma FCUDA COMPUTE end
#pragma FCUDA COMPUTE begin name=e unroll=4/NONE inline=perhaps // error: divides by zero // error: `inline` cannot be `perhaps`
#pragma FCUDA COMPUTE end
#pragma FCUDA COMPUTE begin name=f \
    array_split=[a|b // error: brackets that do not balance
#pragma FCUDA COMPUTE end
#pragma FCUDA COMPUTE begin // error: this COMPUTE has no `name`
#pragma FCUDA COMPUTE end
#pragma FCUDA COMPUTE begin name=a // error: already has a task `a`
#pragma FCUDA COMPUTE end
#if 0
#pragma FCUDA NONSENSE
#endif
    // #pragma FCUDA NONSENSE
}
