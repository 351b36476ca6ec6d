"""The parts of CUDA C++ that clang or C lacks. Each program of tests/language checks itself."""

import re

import pytest

from harness import assert_passed, assert_synthesizable, find_cases, succeeds

CASES = find_cases("language", ("cpu", "hls"))
KERNEL = "__device__ int triple(int);\n__global__ void NAME(int *p) { *p = triple(*p); }\n"


@pytest.mark.parametrize(
    ("case", "target"),
    [pytest.param(c, target, id=f"{c.name}-{target}") for c in CASES for target in c.targets],
)
def test_verifies(cudac2c, case, target):
    result = cudac2c("verify", case.path, "--target", target, "-O0", *case.flags)
    assert result.returncode == 0 and "PASSED\n" in result.stdout, str(result)


@pytest.mark.parametrize("case", [c for c in CASES if "hls" in c.targets], ids=lambda c: c.name)
def test_is_synthesizable(cudac2c, case, tmp_path):
    succeeds(cudac2c(case.path, "-o", "out.c", *case.flags))
    assert_synthesizable(tmp_path / "out.c")


def test_reference_skips_shared_constructors(cudac2c, tmp_path):
    (tmp_path / "a.cu").write_text(
        "struct P { int x; __device__ P() : x(1) {} };\n"
        '__global__ void k() { __shared__ P p; p.x = 7; printf(p.x == 7 ? "PASSED" : "no"); }\n'
        "int main() { k<<<1, 1>>>(); return cudaDeviceSynchronize(); }\n"
    )
    assert_passed(cudac2c("run", "a.cu", "--target", "reference"))


def test_translates_several_linked_files(cudac2c, tmp_path):
    (tmp_path / "a.cu").write_text(KERNEL.replace("NAME", "one"))
    (tmp_path / "b.cu").write_text(KERNEL.replace("NAME", "two"))
    (tmp_path / "c.cu").write_text("__device__ int triple(int x) { return 3 * x; }\n")
    files = ("c.cu", "a.cu", "b.cu", "-rdc=true")

    result = cudac2c(*files, "-o", "out.c")
    assert result.returncode == 2 and "several files have kernels" in result.stderr, str(result)
    succeeds(cudac2c(*files))
    succeeds(cudac2c(*files, "--kernel", "two", "-o", "out.c"))

    assert sorted(p.name for p in tmp_path.glob("*.c")) == ["a.c", "b.c", "out.c"]
    assert re.search(r"\b3u? \* ", (tmp_path / "a.c").read_text())
    assert " two(" in (tmp_path / "out.h").read_text()


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("int main() { cudnnHandle_t h; cudnnCreate(&h); k<<<1, 1>>>(0); }", 0),
        ("int main() { cub::DeviceSpmv::CsrMV(0); }", 0),
        ("__global__ void other() { cudnnHandle_t h; }", 1),
        ("const int size = CUDNN_DIM_MAX;", 1),
    ],
)
def test_only_host_code_may_use_an_absent_library(cudac2c, tmp_path, code, status):
    (tmp_path / "a.cu").write_text(
        "#include <cudnn.h>\n#include <thrust/event.h>\n#include <cub/device/device_spmv.cuh>\n"
        f"__global__ void k(int *p) {{ *p = 5; }}\n{code}\n"
    )
    result = cudac2c("a.cu")
    assert result.returncode == status and "a.cu:5:" in result.stderr, str(result)
    assert (tmp_path / "a.c").exists() == (status == 0)


@pytest.mark.parametrize(
    ("code", "remedy"),
    [
        (
            "struct S;\ntemplate <int> int f(S *s) { return s->x; }\nstruct S { int x; };",
            "define the type before this point",
        ),
        (
            "#if __CUDA_ARCH__ > 0\n__host__ __device__\n#endif\nint f() { return 1; }\n"
            "#define KERNEL __global__\nKERNEL void k(int *p) { *p = f(); }",
            "test __CUDACC__ instead",
        ),
    ],
)
def test_what_clang_cannot_take_has_a_remedy(cudac2c, tmp_path, code, remedy):
    (tmp_path / "a.cu").write_text(code + "\nint main() {}\n")
    result = cudac2c("run", "a.cu")
    assert result.returncode == 1 and remedy in result.stderr, str(result)


def test_a_function_that_the_host_calls_is_not_hidden_from_it(cudac2c, tmp_path):
    (tmp_path / "a.cu").write_text(
        "#ifdef __CUDA_ARCH__\nconstexpr int ONE = 1;\n#endif\n#define HOST __host__\n"
        "HOST __device__ int f() { return ONE; }\nint main() { return f(); }\n"
    )
    result = cudac2c("cc", "-c", "a.cu")
    assert result.returncode == 1 and "a.cu:5:" in result.stderr, str(result)


@pytest.mark.parametrize("target", ["reference", "cpu", "hls"])
def test_shuffle_from_outside_its_mask_gives_zero(cudac2c, tmp_path, target):
    (tmp_path / "a.cu").write_text("""
        __managed__ int sums[2], turn;
        template <int waits> __global__ void k() {
            int x = __shfl_xor_sync(~0u, 1 << threadIdx.x % 16, 1);
            unsigned mask = __ballot_sync(~0u, threadIdx.x < 5);
            if (threadIdx.x >= 5) return;
            while (waits && atomicCAS(&turn, threadIdx.x, threadIdx.x + 1) != threadIdx.x) {}
            for (int offset = 16; offset; offset /= 2) x += __shfl_down_sync(mask, x, offset);
            if (threadIdx.x == 0) sums[waits] = x;
        }
        int main() {
            k<0><<<1, 32>>>(), k<1><<<1, 32>>>(), cudaDeviceSynchronize();
            puts(sums[0] == 47 && sums[1] == 47 ? "PASSED" : "FAILED");
        }""")
    assert_passed(cudac2c("run", "a.cu", "--target", target, "-O0"))


def test_instances_of_a_template_share_their_thread_loops(cudac2c, tmp_path):
    (tmp_path / "a.cu").write_text("""
        __managed__ int data[40];
        template <int N> __global__ void k() {
            __shared__ int tile[40];
            tile[threadIdx.x] = data[threadIdx.x];
            __syncthreads();
            data[threadIdx.x] = tile[39 - threadIdx.x] + (N + 1) * threadIdx.x;
        }
        template <int... N> bool agree() {
            int want[40] = {}, last[40];
            (k<N><<<1, 40>>>(), ...);
            for (int n : {N...}) {
                memcpy(last, want, sizeof last);
                for (int t = 0; t < 40; t++) want[t] = last[39 - t] + (n + 1) * t;
            }
            return !cudaDeviceSynchronize() && !memcmp(want, data, sizeof want);
        }
        int main() { puts(agree<1, 2, 3, 5, 8, 13, 21, 34, 55, 89>() ? "PASSED" : "FAILED"); }
    """)
    flags = ("-std=c++17", "-include", "initializer_list")
    succeeds(cudac2c("a.cu", "--target", "cpu", *flags))
    assert 0 < len(re.findall(r"\bvoid \w+_threads", (tmp_path / "a.c").read_text())) < 10
    assert_passed(cudac2c("run", "a.cu", *flags))
