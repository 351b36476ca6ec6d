"""What users do with OUT.c and OUT.h: read them, compile them, and call them from C and C++."""

import random
import re

import pytest

from harness import STRICT, assert_synthesizable, run, succeeds

SCALE = """
struct Gain { float by; char tag; double offset; };
__global__ void __launch_bounds__(8) scale(float4 *out, const float *in, Gain gain) {
    extern __shared__ float staged[];
    staged[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    out[threadIdx.x].w = staged[blockDim.x - 1 - threadIdx.x] * (int)gain.by + gain.offset;
}
"""
SHIFT = """
struct Gain { float by; char tag; double offset; };
__global__ void __launch_bounds__(8) shift(float4 *out, Gain gain) {
    out[threadIdx.x].w += gain.tag + (int)(gain.by / 64);
}
"""
CALLER = """
int main(void) {
    static float4 out[2];
    const float in[2] = {1, 2};
    Gain gain = {10, 3, 0.5};
    dim3 one = {1, 1, 1}, two = {2, 1, 1}, huge = {1025, 1, 1}, none = {1, 0, 1};
    if (scale(out, in, gain, 8, one, huge) != CUDAC2C_BAD_BLOCK) return 1;
    if (scale(out, in, gain, 8, one, none) != CUDAC2C_BAD_BLOCK) return 2;
    if (scale(out, in, gain, 8, none, two) != CUDAC2C_BAD_BLOCK) return 3;
    if (scale(out, in, gain, 1 << 20, one, two) != CUDAC2C_BAD_SHARED_BYTES) return 4;
    if (out[0].w != 0 || out[1].w != 0) return 5;
    if (scale(out, in, gain, 8, one, two) != 0 || shift(out, gain, one, two) != 0) return 6;
    return out[0].w == 23.5f && out[1].w == 13.5f ? 0 : 7;
}
"""


STOP_AT_UNDEFINED = ("-fsanitize=undefined", "-fsanitize-undefined-trap-on-error")


@pytest.fixture
def translate(cudac2c, tmp_path):
    def to_c(name, text, *flags):
        (tmp_path / f"{name}.cu").write_text(text)
        succeeds(cudac2c(f"{name}.cu", "-o", f"{name}.c", *flags))
        return tmp_path / f"{name}.c"

    return to_c


def run_program(folder, compiler, text, *others):
    (folder / "main.c").write_text(text)
    succeeds(run(*compiler, "main.c", "-x", "none", *others, "-lm", "-o", "main", cwd=folder))
    return succeeds(run(folder / "main")).stdout


@pytest.mark.parametrize("target", ["hls", "cpu"])
@pytest.mark.parametrize(
    ("compiler", "first"),
    [
        (("gcc", "-std=c99", "-pedantic"), ""),
        (("g++", "-x", "c++"), ""),
        (("g++", "-x", "c++"), "#include <vector_types.h>\n"),
    ],
    ids=["c", "c++", "after-cuda-headers"],
)
def test_two_outputs_serve_one_caller(translate, prefix, tmp_path, target, compiler, first):
    for name, text in (("scale", SCALE), ("shift", SHIFT)):
        source = translate(name, text, "--shared-bytes", 64, "--target", target)
        succeeds(run("gcc", "-std=c99", "-pedantic", *STRICT, "-c", source, cwd=tmp_path))
    includes = first + '#include "scale.h"\n#include "shift.h"\n#include "scale.h"\n'
    flags = (*STRICT, "-isystem", prefix / "lib" / "cudac2c" / "include")
    run_program(tmp_path, (*compiler, *flags), includes + CALLER, "scale.o", "shift.o")


def test_two_sources_share_a_translation_unit(translate, tmp_path):
    translate("scale", SCALE, "--shared-bytes", 64)
    translate("shift", SHIFT)
    includes = '#include "scale.h"\n#include "scale.c"\n#include "shift.c"\n'
    run_program(tmp_path, ("g++", "-x", "c++", *STRICT), includes + CALLER)


NAMESAKE = """
#define GAIN {0}
#define LARGE {0}000000000000
struct Pair {{ {1} first, second; }};
static __device__ const int weights[2] = {{{0}, 1}};
static __device__ __noinline__ Pair weigh(int x) {{ return Pair{{x * weights[x % 2], GAIN}}; }}
__global__ void times_{0}(int *out, int divisor) {{
    Pair pair = weigh(out[threadIdx.x]);
    out[threadIdx.x] = fmaxf(pair.first, pair.second) + LARGE / divisor / LARGE;
}}
"""


@pytest.mark.parametrize("target", ["hls", "cpu"])
def test_sources_in_one_unit_keep_their_own_private_names(translate, tmp_path, target):
    translate("one", NAMESAKE.format(2, "int"), "--block", 8, "--target", target)
    translate("other", NAMESAKE.format(3, "long"), "--block", 8, "--target", target)
    caller = """
        #include "one.c"
        #include "other.c"
        int main(void) {
            int out[8] = {4};
            dim3 grid = {1, 1, 1}, block = {8, 1, 1};
            times_2(out, 1, grid, block);
            out[0]++;
            times_3(out, 1, grid, block);
            return out[0] != 10 * 3 + 1;
        }"""
    run_program(tmp_path, ("gcc", *STRICT), caller)


def test_different_records_of_one_name_are_not_confused(translate, tmp_path):
    for name, kind in (("one", "int"), ("other", "float")):
        kernel = f"__global__ void {name}(Gain *gain) {{ gain->x = 1; }}"
        translate(name, f"struct Gain {{ {kind} x; }};\n{kernel}", "--block", 1)
    (tmp_path / "both.c").write_text('#include "one.h"\n#include "other.h"\n')
    result = run("gcc", "-fsyntax-only", "both.c", cwd=tmp_path)
    assert result.returncode == 1
    assert "another translation has a different Gain" in result.stderr


@pytest.mark.parametrize("flags", [("--general",), ("--target", "cpu")], ids=["general", "cpu"])
def test_a_subscript_wraps_at_the_end_of_the_longest_array(translate, tmp_path, flags):
    kernel = "__global__ void k(int *out, const char *in, int i) { *out = in[i - 1]; }"
    translate("k", kernel, "--block", 1, *flags)
    caller = """
        #include "k.c"
        #include <stdlib.h>
        int main(void) {
            char *in = (char *)malloc(1ul << 31);
            int out = 0;
            dim3 one = {1, 1, 1};
            in[INT32_MAX] = 7;
            k(&out, in, INT32_MIN, one, one);
            free(in);
            return out != 7;
        }"""
    run_program(tmp_path, ("clang-19", "-O2", *STOP_AT_UNDEFINED), caller)


def test_signed_overflow_needs_no_compiler_option(translate, tmp_path):
    kernel = """
        __global__ void k(int *out, const int *in, int most, int n) {
            int value = most + threadIdx.x, steps = 0;
            out[0] = value * 1103515245 / 1103515245 != value;
            out[1] = most + 1 < most;
            out[2] = in[most + 2 + n - most - n];
            out[3] = abs(-most - 1) < 0;
            out[4] = (most << 4) == -16;
            for (int k = most - 20; k > 0; k += 16) steps++;
            out[5] = steps;
            out[6]++;
            for (int k = 0; k < n; k++) out[7] += in[most * 2 + 2 + k];
            for (int k = -most - 1; k < n - most - 1; k++) out[8] += in[k - 1 - most];
            for (int k = 0; k >= 0; k += 1 << 20)
                if (k > most - (1 << 20)) out[9] = (in + 2)[most + k + (1 << 20)];
        }"""
    text = translate("k", kernel, "--block", 1).read_text()
    assert "k < n; k++)" in text
    caller = """
        #include "k.c"
        int main(void) {
            int out[10] = {[6] = INT32_MAX}, in[3] = {10, 20, 30};
            const int want[10] = {1, 1, 30, 1, 1, 2, INT32_MIN, 60, 60, 20};
            dim3 one = {1, 1, 1};
            k(out, in, INT32_MAX, 3, one, one);
            return __builtin_memcmp(out, want, sizeof want) != 0;
        }"""
    run_program(tmp_path, ("clang-19", "-O2", *STOP_AT_UNDEFINED), caller)


def test_header_leaves_vector_types_to_nvidia(translate, tmp_path):
    translate("shift", SHIFT)
    theirs = "#define __VECTOR_TYPES_H__\nstruct dim3 { int mine; };\nstruct float4 {};\n"
    caller = '#include "shift.h"\nint main() { return dim3().mine; }\n'
    run_program(tmp_path, ("g++", "-x", "c++"), theirs + caller)


def test_output_is_deterministic(translate):
    source = translate("scale", SCALE)
    first = source.read_text(), source.with_suffix(".h").read_text()
    translate("scale", SCALE)
    assert (source.read_text(), source.with_suffix(".h").read_text()) == first


def call_once(tmp_path, name, count):
    """Prints what one thread of the kernel `name` leaves in an array of ints."""
    caller = f"""#include <stdio.h>
        #include "{name}.c"
        int main(void) {{
            static int out[{count}];
            dim3 one = {{1, 1, 1}};
            int status = {name}(out, one, one);
            for (int i = 0; i < {count}; i++) printf("%d ", out[i]);
            return status;
        }}"""
    return [int(word) for word in run_program(tmp_path, ("gcc",), caller).split()]


def test_names_that_c_has_for_itself(translate, tmp_path):
    source = translate(
        "names",
        """
        namespace mine {
        struct FILE { int restrict, FILE_; };
        __device__ int y1(int restrict) { return restrict + 1; }
        __device__ int index(int j1) { return 2 * j1; }
        __device__ float twice(float x) { float sqrtf = ::sqrtf(x); return ::sqrtf(sqrtf); }
        template <int N> __device__ int plus(int x) { return x + N; }
        }
        __global__ void __launch_bounds__(1) names(int *restrict) {
            int int32_t = restrict[0] + 1, dim3 = 2, names = 3, _Bool = 4, größe = 5;
            mine::FILE file = {mine::y1(int32_t), mine::index(dim3)};
            { int outer = names; { int names = outer + _Bool; restrict[0] = names * größe; } }
            restrict[1] = file.restrict + 10 * file.FILE_;
            restrict[2] = mine::twice(restrict[2] + 16) + mine::plus<10>(mine::plus<100>(names));
        }""",
    )
    assert_synthesizable(source)
    assert call_once(tmp_path, "names", 3) == [35, 42, 115]


def test_kernel_with_a_library_name_is_renamed_aloud(cudac2c, tmp_path):
    (tmp_path / "k.cu").write_text("__global__ void div(int *out) { *out /= 2; }")
    assert "'div_' in the output" in succeeds(cudac2c("k.cu", "-o", "k.c")).stderr
    assert_synthesizable(tmp_path / "k.c")


def test_records_keep_their_layout(translate, tmp_path):
    records = """
        struct Empty {};
        struct Bits { unsigned a : 3, : 0, b : 9; int : 5; signed char c : 4; long long d : 40; };
        struct __attribute__((packed)) Packed { char a; int b; short c; };
        struct alignas(32) Wide { char a; alignas(16) short b; char c; };
        struct Derived : Empty { int a; Empty e; union { char u[5]; short v; } w; };
        struct All { Bits bits; Packed packed; Wide wide; Derived derived; };
    """
    fill = """
        all->bits.a = 5; all->bits.b = 300; all->bits.c = -3; all->bits.d = -(1LL << 35);
        all->packed.b = 0x01020304; all->packed.c = 7; all->wide.b = 9; all->wide.c = 10;
        all->derived.a = 11; all->derived.w.v = 12;
    """
    source = translate(
        "fill", f"{records}__global__ void fill(All *all) {{ {fill} }}", "--block", 1
    )
    assert_synthesizable(source)
    succeeds(run("gcc", "-c", source, cwd=tmp_path))
    caller = f"""#include <string.h>
        {records}
        struct dim3 {{ unsigned x, y, z; }};
        extern "C" int fill(All *all, dim3 grid, dim3 block);
        int main() {{
            static All got, want;
            All *all = &want;
            {fill}
            return fill(&got, {{1, 1, 1}}, {{1, 1, 1}}) || memcmp(&got, &want, sizeof got);
        }}"""
    run_program(tmp_path, ("g++", "-x", "c++"), caller, "fill.o")


def test_code_reads_as_it_was_written(translate):
    source = translate(
        "k",
        """
        #define TAPS 5
        struct Total { float sum; int count; };
        __device__ __noinline__ float weigh(float x, int tap) {
            if (tap == 0) x *= 0.1f; else if (tap % 2) x = -x; else x /= tap;
            return x;
        }
        __global__ void k(Total *total, const float *in) {
            taps: for (int tap = 0; tap < TAPS; tap++) total->sum += weigh(in[tap], tap);
            total->count++;
        }""",
        *("--block", 1, "--general"),
    )
    text = source.read_text()
    for phrase in (
        "enum { TAPS = 5 };",
        "taps: for (int32_t tap = 0; tap < TAPS; tap++) {",
        "total_sum += weigh(in[tap], tap);",
        "total->sum = total_sum;",
        "total->count += 1u;",
        "x *= 0.1f;",
        "else if (",
        "x /= tap;",
        "const float *in",
    ):
        assert phrase in text
    assert not re.search(r"(?m)^\s*(for|while|do)\b", text), "a loop has no label"


INTEGERS = ("bool", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned")
INTEGERS += ("long", "unsigned long", "long long", "unsigned long long")
LITERALS = ("1", "7", "-3", "5u", "2LL", "9UL", "0x80000000", "4000000000", "-2147483648")


def random_integer(rng, depth):
    """An expression that mixes every integer type, and is defined if signed integers wrap."""
    if depth == 0:
        variable = f"v{rng.randrange(len(INTEGERS))}"
        return rng.choice((variable, variable, variable, rng.choice(LITERALS), "f.a", "f.b", "f.c"))
    a, b, c = (random_integer(rng, rng.randrange(depth)) for _ in range(3))
    return rng.choice(
        (
            *(
                f"({a} {op} {b})"
                for op in ("+", "-", "*", "&", "|", "^", "<", ">=", "==", "&&", "||")
            ),
            *(f"({a} {op} ({b} & 63 | 1))" for op in "/%"),
            *(f"({a} {op} ({b} & 15))" for op in ("<<", ">>")),
            *(f"({op} {a})" for op in "-~!"),
            *(f"(({rng.choice(INTEGERS)}){a})" for _ in range(5)),
            f"({a} ? {b} : {c})",
            f"((float){a} / 3 < {b})",
            f"((float){a} == (double){b})",
            f"(int)(({a} & 255) * 0.1f / ({b} & 7 | 1) * 1e3)",
        )
    )


@pytest.mark.parametrize("seed", range(3))
def test_implicit_conversions_keep_every_value(translate, tmp_path, seed):
    rng = random.Random(seed)
    count = 300
    lines = ["struct Fields { unsigned a : 5; int b : 7; unsigned long long c : 40; } f;"]
    for i in range(count):
        if i % 10 == 0:
            declarations = INTEGERS if i == 0 else [""] * len(INTEGERS)
            for k, kind in enumerate(declarations):
                lines.append(f"{kind} v{k} = out[{i}] + {rng.getrandbits(64)}ULL;")
            lines.append("f.a = v5; f.b = v6; f.c = v7;")
        target = rng.choice((f"v{rng.randrange(len(INTEGERS))}", "f.a", "f.b", "f.c"))
        lines.append(f"{target} {rng.choice('+-*^|')}= {random_integer(rng, 2)};")
        lines.append(f"out[{i}] = ({random_integer(rng, 4)} + {target}) % 1000003;")
    body = "\n".join(lines)
    source = translate("mix", f"__global__ void mix(int *out) {{\n{body}\n}}", "--block", 1)

    report = f'for (int i = 0; i < {count}; i++) printf("%d\\n", out[i]);'
    start = f"#include <stdio.h>\nint main(void) {{ static int out[{count}];"
    want = run_program(tmp_path, ("clang-19", "-xc++", "-fwrapv", "-w"), f"{start}{body}{report}}}")
    call = "dim3 one = {1, 1, 1}; mix(out, one, one);"
    for compiler in (("gcc", "-std=c99"), ("clang-19", "-xc++")):
        flags = (*compiler, *STOP_AT_UNDEFINED, "-Werror=parentheses", "-include", source)
        assert run_program(tmp_path, flags, f"{start}{call}{report}}}") == want
