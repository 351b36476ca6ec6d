// Inline PTX, against the same arithmetic in wider integers on the host.
#include "expect.h"

typedef unsigned long long Long;
enum { THREADS = 64, WORDS = 26 };

__device__ __forceinline__ unsigned add_first(unsigned a, unsigned b) {
    asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
}

__device__ __forceinline__ unsigned add_next(unsigned a, unsigned b) {
    asm volatile("addc.cc.u32 %0, %1, %2;" : "=r"(a) : "r"(a), "r"(b));
    return a;
}

__device__ void add_three_words(unsigned *sum, const unsigned *a, const unsigned *b) {
    sum[0] = add_first(a[0], b[0]);
    for (int i = 1; i < 3; i++)
        sum[i] = add_next(a[i], b[i]);
}

__global__ void words(const unsigned *in, unsigned *out, unsigned *total) {
    in += 4 * threadIdx.x;
    out += WORDS * threadIdx.x;
    unsigned x[4];
    asm("ld.global.nc.v4.u32 {%0, %1, %2, %3}, [%4];"
        : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
        : "l"(in));
    unsigned a = x[0], b = x[1], c = x[2], d = x[3];
    add_three_words(out, x, x + 1);
    asm volatile("addc.u32 %0, 0, 0;" : "=r"(out[3]));
    asm("sub.cc.u32 %0, %3, %5; subc.cc.u32 %1, %4, %6; subc.u32 %2, 0, 0;"
        : "=&r"(out[4]), "=&r"(out[5]), "=r"(out[6])
        : "r"(a), "r"(b), "r"(c), "r"(d));
    asm("mad.lo.cc.u32 %0, %2, %3, %4;\n\tmadc.hi.u32 %1, %2, %3, %5;"
        : "=&r"(out[7]), "=r"(out[8])
        : "r"(a), "r"(b), "r"(c), "r"(d));
    asm("{ .reg .b64 %%x<2>; // a square's top half\n"
        "mov.b64 %%x0, {%2, %3}; mul.hi.u64 %%x1, %%x0, %%x0; mov.b64 {%0, %1}, %%x1; }"
        : "=r"(out[9]), "=r"(out[10])
        : "r"(a), "r"(b));
    asm("bfe.u32 %0, %1, %2, 9;" : "=r"(out[11]) : "r"(a), "r"(b % 40));
    asm("bfe.s32 %0, %1, %2, 9;" : "=r"(out[12]) : "r"(a), "r"(b % 40));
    asm("bfi.b32 %0, %1, %2, %3, 7;" : "=r"(out[13]) : "r"(a), "r"(c), "r"(b % 32));
    asm("prmt.b32 %0, %1, %2, 0x9417;" : "=r"(out[14]) : "r"(a), "r"(b));
    asm("lop3.b32 %0, %1, %2, %3, 0xCA;" : "=r"(out[15]) : "r"(a), "r"(b), "r"(c));
    asm("shf.l.wrap.b32 %0, %1, %1, %2;" : "=r"(out[16]) : "r"(a), "n"(5));
    asm("{ .reg .pred p; setp.lt.s32 p, %1, %2; mov.u32 %0, -7; @!p bfind.u32 %0, %1; }"
        : "=&r"(out[17])
        : "r"(a), "r"(b));
    asm volatile("{ .reg .pred p; setp.hi.u32 p, %1, %2; @p st.global.u32 [%0+72], %1; }"
                 :
                 : "l"(out), "r"(a), "r"(b)
                 : "memory");
    asm volatile("{ .reg .pred p; .reg .u32 t; shfl.sync.up.b32 t|p, %1, 3, 0, -1;"
                 "selp.u32 %0, t, 9, p; }"
                 : "=r"(out[19])
                 : "r"(a));
    asm volatile("shfl.sync.bfly.b32 %0, %1, 5, 0x1f, -1;" : "=r"(out[20]) : "r"(a));
    float real = (int)(a % 64) - 32;
    asm("fma.rn.ftz.f32 %0, %0, 0f3F000000, 0.25;" : "+f"(real));
    asm("cvt.rmi.s32.f32 %0, %1;" : "=r"(out[21]) : "f"(real));
    asm("cvt.s32.s8 %0, %1;" : "=r"(out[22]) : "r"(a));
    asm("shr.s32 %0, %1, %2;" : "=r"(out[23]) : "r"(a), "r"(b % 40));
    asm("mul.hi.s32 %0, %1, %2;" : "=r"(out[24]) : "r"(a), "r"(b));
    asm("ld.global.s8 %0, [%1+3];" : "=r"(out[25]) : "l"(in));
    asm volatile("red.global.add.u32 [%0], %1;" : : "l"(total), "r"(a) : "memory");
}

int main() {
    unsigned *first = managed<unsigned>(4 * THREADS), *out = managed<unsigned>(WORDS * THREADS);
    unsigned *total = managed<unsigned>(1), *in = first, sum = 0;
    for (int i = 0; i < 4 * THREADS; i++)
        in[i] = i < 32 ? (random_word() % 3) - 1 : random_word();
    words<<<1, THREADS>>>(in, out, total);
    cudaDeviceSynchronize();
    for (int t = 0; t < THREADS; t++, in += 4, out += WORDS) {
        unsigned a = in[0], b = in[1], c = in[2], d = in[3];
        Long ab = (Long)b << 32 | a, cd = (Long)d << 32 | c;
        __int128 wide = ((__int128)c << 64 | ab) + ((__int128)cd << 32 | b);
        for (int i = 0; i < 4; i++)
            EXPECT(out[i], (unsigned)(wide >> 32 * i));
        for (int i = 0; i < 3; i++)
            EXPECT(out[4 + i], (unsigned)(((__int128)ab - cd) >> 32 * i));
        EXPECT((Long)out[8] << 32 | out[7], (Long)a * b + cd);
        EXPECT((Long)out[10] << 32 | out[9], (Long)((unsigned __int128)ab * ab >> 64));
        EXPECT(out[11], (Long)a >> b % 40 & 511);
        EXPECT((int)out[12], (((long long)(int)a >> b % 40 & 511) ^ 256) - 256);
        EXPECT(out[13], (c & ~(127u << b % 32)) | (a & 127) << b % 32);
        EXPECT(out[14], b >> 24 | (a & 0xff00) | (b & 255) << 16 | (a & 0x8000 ? 255u << 24 : 0));
        EXPECT(out[15], (a & b) | (~a & c));
        EXPECT(out[16], a << 5 | a >> 27);
        EXPECT((int)out[17], (int)a < (int)b ? -7 : a ? 31 - __builtin_clz(a) : -1);
        EXPECT(out[18], a > b ? a : 0);
        EXPECT(out[19], t % 32 < 3 ? 9 : first[4 * (t - 3)]);
        EXPECT(out[20], first[4 * (t ^ 5)]);
        EXPECT((int)out[21], floor(((int)(a % 64) - 32) * 0.5 + 0.25));
        EXPECT((int)out[22], (signed char)a);
        EXPECT((int)out[23], (long long)(int)a >> b % 40);
        EXPECT((int)out[24], (long long)(int)a * (int)b >> 32);
        EXPECT((int)out[25], (int)a >> 24);
        sum += a;
    }
    EXPECT(*total, sum);
    return verdict();
}
