// Objects that are accessed as types that they do not have.
#include "on_host.h"

CASE(same_size, float) {
    float x = a[t * ROW], grid[2][2] = {{1, 2}, {3, 4}};
    *(unsigned *)&x ^= 0x80000000u;
    *(int *)&grid[t % 2][1] += 1 << 23;
    b[t * ROW] = x + grid[0][1] * grid[1][1];
    ((int *)b)[t * ROW + 1] = ((int *)a)[t * ROW + 1] + 1;
}

CASE(vectors_over_scalars, float) {
    float4 v = ((const float4 *)a)[t * 4 + 1];
    for (int i = 0; i < 4; i++)
        (&v.x)[i] += i * t;
    ((float4 *)b)[t * 4] = v;
    ((float4 *)(b + t * ROW))[1] = ((float4 *)a)[t * 4];
    float2 *pair = (float2 *)(a + t * ROW);
    pair[0] = make_float2(pair[0].y, pair[0].x);
    pair[3].y = 5;
}

CASE(narrow_reads, unsigned) {
    const unsigned char *bytes = (const unsigned char *)(a + t * ROW);
    const short *halves = (const short *)(a + t * ROW + 2);
    b[t * ROW] = bytes[t] + 256 * bytes[5] + halves[-2] + ((signed char *)a)[t * ROW * 4];
    *(uint64_t *)(b + t * ROW + 2) += *(uint64_t *)(a + t * ROW) * 0x12345u;
}

CASE(narrow_writes, int) {
    ((char *)a)[t * ROW * 4 + t] = 3;
    ((short *)b)[t * ROW * 2 + 3] = (short)-t;
    b[t * ROW + 2] += a[t * ROW] + a[t * ROW + 1];
}

CASE(words_over_bytes, unsigned char) {
    uint32_t *row = (uint32_t *)(a + t * ROW);
    row[1] = row[0] * 3 + row[2];
    *(uint16_t *)(b + t * ROW + 2) = (uint16_t)(b[t * ROW + 1] * 300);
}

CASE(pitched, float) {
    size_t pitch = ROW * sizeof(float);
    void *base = a;
    float *row = (float *)((char *)base + t * pitch);
    for (float *p = row; p < row + 3; p = (float *)((char *)p + 4))
        *p += b[t * ROW];
}

struct Mixed {
    double weight;
    short tags[3];
    char flag;
};

struct Flags {
    unsigned low : 3;
    int middle : 9;
    unsigned high : 20;
};

struct __attribute__((packed)) Packet {
    char kind;
    int length;
    short check;
};

BOTH float component(float3 v, int i) {
    return (&v.x)[i];
}

CASE(locals, int) {
    int *out = b + t * ROW;
    double d = a[t * ROW] * 0.37;
    out[0] = ((int *)&d)[1];
    ((unsigned char *)&d)[t] ^= 1;
    out[1] = ((int *)&d)[0] + (int)d;

    alignas(8) int raw[40] = {1, 2};
    Mixed *mixed = (Mixed *)raw;
    mixed[t] = {1.5, {(short)t, -2}, 'x'};
    mixed[t + 1] = mixed[t];
    mixed[t + 1].tags[t % 3]++;
    out[2] = raw[4 * t + 1] + raw[4 * t + 6] + mixed[t + 1].flag + raw[39];

    unsigned word = a[t * ROW + 1] * 0x01010101u;
    Flags *flags = (Flags *)&word;
    out[3] = flags->middle + flags->low;
    flags->middle = -t;
    out[4] = (int)word;

    Packet *packet = (Packet *)(a + t * ROW);
    out[5] = packet->length + packet->check;
    out[6] = (int)component(make_float3(10, 20, 30), t % 3);
    out[7] = (uintptr_t)(raw + t) % 8 == 0;
}

CASE(copying, int) {
    int *in = a + t * ROW, *out = b + t * ROW;
    float f = in[0];
    memcpy(out, &f, sizeof f);
    int grid[3][4];
    memset(grid, 0, sizeof grid);
    memcpy(&grid[0][0], in, (t + 4) * sizeof(int));
    memset(grid[2], t + 1, 2 * sizeof(int));
    memcpy(out + 1, grid[1], 8 * sizeof(int));
    int2 pair = make_int2(in[1], -t);
    long long both;
    memcpy(&both, &pair, sizeof both);
    out[9] = (int)(both >> 20);
    memcpy((char *)(out + 10) + 1, in, t + 1);
    Mixed first = {2, {3, 4, 5}, 6}, second;
    memcpy(&second, &first, sizeof second);
    memset(&first, 0, sizeof first);
    out[13] = second.tags[t % 3] + first.tags[1];
}

struct Gapped {
    char first;
    int second;
};

// memset and memcpy reach the padding, which a hash of the bytes then reads.
CASE(padding, int) {
    Gapped cleared, source, copy;
    for (int i = 0; i < (int)sizeof(Gapped); i++)
        ((char *)&cleared)[i] = ((char *)&source)[i] = (char)(t + i + 1);
    memset(&cleared, 0, sizeof cleared);
    memcpy(&copy, &source, sizeof copy);
    for (int i = 0; i < (int)sizeof(Gapped); i++)
        b[t * ROW + i] = 100 * ((char *)&cleared)[i] + ((char *)&copy)[i];
    int3 triples[3] = {}, others[3] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
    memcpy(triples, others, (t % 3 + 1) * 12 + -4);
    b[t * ROW + 8] = triples[t % 3].y;
}

CASE(table, int) {
    static const float VALUES[2][2] = {{1.5f, -2}, {0.1f}};
    b[t * ROW] = ((const unsigned short *)VALUES)[t] + (int)VALUES[0][t % 2];
}

int main() {
    return run_cases();
}
