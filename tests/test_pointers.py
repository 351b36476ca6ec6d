"""Pointers that become objects and offsets, and those that cannot.

The random programs run on the host too, for the right answer: see programs/pointers/on_host.h.
Set CUDAC2C_SEEDS=N to try N seeds.
"""

import os
import random

import pytest

from harness import ROOT, assert_passed, assert_synthesizable

HEADERS = ROOT / "tests" / "programs" / "pointers"
KERNELS = 12
SIZES = {"uint8_t": 1, "uint16_t": 2, "uint32_t": 4, "int32_t": 4, "uint64_t": 8}
PRELUDE = """\
#include "on_host.h"
struct Pair { uint32_t first[8], second[8]; };
struct View { uint32_t *data; uint32_t bias; };
BOTH uint32_t *pick(uint32_t c, uint32_t *x, uint32_t *y) { if (c & 1) return x; return y; }
BOTH void mix(uint32_t *to, const uint32_t *from, int n) { while (n--) *to++ += *from++ * 3; }
BOTH void swap(uint32_t *&x, uint32_t *&y) { uint32_t *old = x; x = y; y = old; }
BOTH uint32_t peek(View view, uint32_t i) { return view.data[i % 4] + view.bias; }
"""
PROLOGUE = """\
alignas(8) uint32_t line[16], grid[4][4];
alignas(8) Pair pair;
uint32_t s = t * 2654435761u;
a += t * ROW;
for (int i = 0; i < 16; i++) line[i] = grid[i / 4][i % 4] = a[i] + i;
for (int i = 0; i < 8; i++) pair.first[i] = i, pair.second[i] = s + i;
uint32_t *p = line, *q = a, *table[2] = {line + 2, b + t * ROW};
View view = {a + 4, 1}, views[2] = {view, view};
"""
EPILOGUE = """\
for (int i = 0; i < 16; i++) s = s * 31 + line[i] + grid[i / 4][i % 4];
for (int i = 0; i < 8; i++) s = s * 31 + pair.first[i] + pair.second[i];
a[0] ^= s + *p + *q + *table[t % 2] + peek(view, s) + peek(views[t % 2], s);
"""


class Generator:
    """Every pointer is aligned to 8 bytes, and has at least 16 after it."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.puns = False

    def small(self, limit):
        return self.random.choice([str(self.random.randrange(limit)), f"((s >> 7) % {limit})"])

    def slot(self):
        i = self.small(2)
        return self.random.choice(
            ["p", "q", "p", "q", "view.data", f"table[{i}]", f"views[{i}].data"]
        )

    def pointer(self, depth=0):
        even = f"2 * {self.small(7)}"
        forms = [
            self.slot,
            self.slot,
            lambda: f"(line + {even})",
            lambda: f"(&a[{even}])",
            lambda: f"(b + (t + 1) * ROW - 4 - {even})",
            lambda: f"grid[{self.small(4)}]",
            lambda: f"(&grid[0][0] + {even})",
            lambda: f"(pair.{self.random.choice(['first', 'second'])} + 2 * {self.small(3)})",
            lambda: f"((uint32_t *)((char *)a + 4 * {even}))",
        ]
        if depth < 2:
            forms += [
                lambda: f"(s & 16 ? {self.pointer(depth + 1)} : {self.pointer(depth + 1)})",
                lambda: f"pick(s >> 3, {self.pointer(depth + 1)}, {self.pointer(depth + 1)})",
            ]
        return self.random.choice(forms)()

    def element(self):
        name = self.random.choice(list(SIZES)) if self.puns else "uint32_t"
        return f"(({name} *){self.pointer()})[{self.small(16 // SIZES[name])}]"

    def statement(self, depth=0):
        forms = [
            lambda: f"{self.slot()} = {self.pointer()};",
            lambda: f"s = s * 33 + (uint32_t){self.element()};",
            lambda: f"{self.element()} ^= s;",
            lambda: f"mix({self.pointer()}, {self.pointer()}, {self.small(5)});",
            lambda: f"swap({self.slot()}, {self.slot()});",
            lambda: f"views[{self.small(2)}] = view; view = {{{self.pointer()}, s}};",
            lambda: f"s += {self.pointer()} + 1 == &{self.pointer()}[1];",
            lambda: (
                f"{{ uint32_t *r = {self.pointer()}; {self.statement(2)} r[{self.small(4)}]++; }}"
            ),
            lambda: (
                f"for (uint32_t *r = {self.pointer()}, *e = r + 4; r < e; r++) s += *r * (e - r);"
            ),
        ]
        if self.puns:
            forms += [
                lambda: f"memset({self.pointer()}, s, {self.small(17)});",
                lambda: f"*(uint2 *){self.pointer()} = ((uint2 *){self.pointer()})[1];",
            ]
        if depth < 2:
            forms += [
                lambda: f"if (s & 64) {{ {self.block(depth)} }} else {{ {self.block(depth)} }}",
                lambda: f"for (int n = 0; n < 3; n++) {{ {self.block(depth)} }}",
            ]
        return self.random.choice(forms)()

    def block(self, depth):
        return "\n".join(self.statement(depth + 1) for _ in range(2))

    def kernel(self, name):
        self.puns = self.random.random() < 0.5
        body = "\n".join(self.statement() for _ in range(self.random.randrange(1, 7)))
        return f"CASE({name}, uint32_t) {{\n{PROLOGUE}{body}\n{EPILOGUE}}}\n"


@pytest.mark.parametrize("seed", range(int(os.environ.get("CUDAC2C_SEEDS", "2"))))
def test_random_pointers_agree_with_the_host(cudac2c, seed, tmp_path):
    generator = Generator(seed)
    kernels = "".join(generator.kernel(f"k{i}") for i in range(KERNELS))
    source = tmp_path / "random.cu"
    source.write_text(f"{PRELUDE}{kernels}int main() {{ return run_cases(); }}\n")
    for target in ("cpu", "hls"):
        assert_passed(cudac2c("run", source, "-I", HEADERS, "--target", target))
    result = cudac2c(source, "-I", HEADERS, "-o", tmp_path / "out.c")
    assert result.returncode == 0, str(result)
    assert_synthesizable(tmp_path / "out.c")


def test_a_kernel_that_keeps_its_pointers_shares_helpers_with_one_that_does_not(cudac2c, tmp_path):
    source = tmp_path / "kept.cu"
    source.write_text("""\
#include "../checks.h"
__device__ void fill(int *p, int n) { for (int *end = p + n; p < end; p++) *p = end - p; }
__global__ void before(int *a) { fill(a, 2); }
__global__ void kept(int **rows) { fill(rows[0] + 2, 3); }
__global__ void after(int *a) { fill(a + 5, 1); }
int main() {
    Buffer<int, 6> a;
    int **rows;
    cudaMalloc(&rows, sizeof *rows);
    cudaMemcpy(rows, &a.device, sizeof *rows, cudaMemcpyHostToDevice);
    before<<<1, 1>>>(a.device);
    kept<<<1, 1>>>(rows);
    after<<<1, 1>>>(a.device);
    a[0] = 2, a[1] = 1, a[2] = 3, a[3] = 2, a[4] = 1, a[5] = 1;
    a.check("fill");
    return verdict();
}
""")
    result = cudac2c("run", source, "-I", HEADERS, "--target", "hls")
    assert_passed(result)
    assert result.stderr.count("cannot be synthesized") == 1, str(result)


def test_simple_pointers_leave_no_trace(cudac2c, tmp_path):
    source = tmp_path / "plain.cu"
    source.write_text("""\
struct Matrix { int width; float *data; };
__device__ void bump(float2 &v) { __syncthreads(); v.x += 1; }
__global__ void k(Matrix m, int y) {
    const unsigned k = threadIdx.x % 4;
    __shared__ float tile[8][8];
    extern __shared__ float pool[];
    float *row = tile[y];
    const float *in = m.data + y * m.width;
    float2 v = {in[k], 0};
    for (int i = 0; i < 8; i++)
        row[i] = pool[i] = v.x;
    bump(v);
    m.data[k] = row[k + 1] + pool[k + 1] + v.x + in[0];
}
""")
    result = cudac2c(source, "-o", tmp_path / "out.c")
    assert result.returncode == 0, str(result)
    text = (tmp_path / "out.c").read_text()
    for expected in ("tile[y][i]", "m_data[in_at + k]", "float dynamic_shared[", ".x += 1"):
        assert expected in text, text


UNIONS = """\
union Flagged { int number; bool flag; };
union Padded { struct { char tag; int value; } parts; long all; };
__global__ void stored(int *out) {
    __shared__ int raw[8];
    Flagged value;
    value.number = 300 + threadIdx.x;
    ((Flagged *)raw)[threadIdx.x] = value;
    __syncthreads();
    out[threadIdx.x] = raw[7 - threadIdx.x];
}
__global__ void loaded(int *out) {
    alignas(8) int raw[2] = {out[threadIdx.x] * 1000003, 5};
    Padded value = *(Padded *)raw;
    out[threadIdx.x] = (int)value.all;
}
int main() { int *out; cudaMalloc(&out, 32); stored<<<1, 8>>>(out); loaded<<<1, 8>>>(out); }
"""


def test_a_union_that_is_copied_through_a_cast_keeps_every_bit(cudac2c, tmp_path):
    (tmp_path / "k.cu").write_text(UNIONS)
    result = cudac2c("verify", "k.cu")
    assert_passed(result)
    assert "'stored'" not in result.stderr
    assert "'loaded' runs but cannot be synthesized" in result.stderr


MISALIGNED = """\
__global__ void words(int *out, const char *bytes, int skip) {
    out[threadIdx.x] = ((const int *)(bytes + skip))[threadIdx.x];
}
int main() {
    int *out;
    cudaMalloc(&out, 256);
    words<<<1, 8>>>(out, (char *)out + 65, 3);
    return cudaDeviceSynchronize() != cudaSuccess;
}
"""


def test_a_port_of_words_refuses_a_pointer_between_two_of_them(cudac2c, tmp_path):
    (tmp_path / "k.cu").write_text(MISALIGNED)
    result = cudac2c("run", "k.cu", "--target", "hls", "-O0")
    assert result.returncode == 1, str(result)
    assert "'bytes' is aligned to the 4 bytes of its port" in result.stderr
    result = cudac2c("synth", "k.cu", "-O0", "-o", "hw")
    assert result.returncode == 1 and not (tmp_path / "hw").exists(), str(result)
    assert "'bytes' is not aligned to the 4 bytes of its port" in result.stderr
