"""`cudac2c cc` in nvcc's place: Makefiles, several files, libraries and separate compilation."""

import os
import shutil

import pytest

from harness import assert_passed, run, succeeds

# Both CUDA files have a kernel and a variable of the same names, which must stay apart.
PART = """
__device__ int offset = VALUE;
static __global__ void fill(int *out) { *out = offset + VALUE; }
extern "C" int NAME(void) {
    int *out, result;
    cudaMalloc(&out, sizeof result);
    fill<<<1, 1>>>(out);
    cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
    return result;
}
"""

MIXED = {
    "one.cu": "#define NAME one\n#define VALUE 1\n" + PART,
    "two.cu": "#define NAME two\n#define VALUE FROM_FLAG\n" + PART,
    "old.c": """
        #include <cuda_runtime.h>
        count_devices() { int count; cudaGetDeviceCount(&count); return abs(count); }
    """,
    "main.cpp": """
        #include <cstdio>
        #include <cuda_runtime.h>
        extern "C" int one(), two(), count_devices();
        int main() {
            register int sum = one() * 100 + two();
            char narrowed[] = {count_devices()};
            std::puts(sum == 240 && narrowed[0] == 1 ? "PASSED" : "FAILED");
        }
    """,
    "toolkit/cuda_runtime_api.h": "#error a toolkit's header\n",
    "toolkit/cuda_runtime.h": "#error a toolkit's header\n",
    "Makefile": """
FLAGS = -O3 -g -G -m64 -std=c++11 -arch=sm_35 -gencode arch=compute_70,code=sm_70 -lineinfo \\
        --use_fast_math -Xptxas -v -ccbin g++ -Itoolkit -Xcompiler -Wall,-DFROM_FLAG=20
program: main.o old.o libparts.a
\t$(NVCC) $(FLAGS) -o $@ main.o old.o -L. -lparts -L/usr/local/cuda/lib64 -lcudart -lcuda,m
libparts.a: one.o two.o
\t$(NVCC) -lib -o $@ $^
%.o: %.cu
\t$(NVCC) $(FLAGS) -MD -c $<
%.o: %.c
\t$(NVCC) $(FLAGS) -c $< -o $@
%.o: %.cpp
\t$(NVCC) $(FLAGS) -c $< -o $@
""",
}

SEPARATE = {
    "library/scale.cu": """
        __device__ int factor = 3;
        __managed__ int calls = 10;
        static __device__ int own = 100;
        __device__ int scale(int x) { calls++; return factor * x + own; }
        void set_own(int value) { cudaMemcpyToSymbol(own, &value, sizeof value); }
    """,
    "pure.cu": "__device__ int twice(int x) { return 2 * x; }\n",
    "main.cu": """
        extern __device__ int factor;
        extern __managed__ int calls;
        static __device__ int own = 1;
        __device__ int scale(int), twice(int);
        static __global__ void compute(int *out) { *out = twice(scale(7)) + factor + own; }
        void set_own(int);
        int main() {
            set_own(200);
            int *out, five = 5, thousand = 1000;
            cudaMallocManaged(&out, sizeof(int));
            cudaMemcpyToSymbol(factor, &five, sizeof five);
            cudaMemcpyToSymbol(own, &thousand, sizeof thousand);
            compute<<<1, 1>>>(out);
            cudaDeviceSynchronize();
            puts(*out == 1475 && calls == 11 ? "PASSED" : "FAILED");
        }
    """,
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def link_with_gcc(cudac2c, folder, *objects):
    libraries = cudac2c.path.parent.parent / "lib" / "cudac2c"
    succeeds(run("g++", *objects, "-L", libraries, "-lcudart", "-o", "plain", cwd=folder))
    return run(folder / "plain")


@pytest.mark.plain_runtime
def test_makefile(cudac2c, tmp_path):
    write(tmp_path, MIXED)
    succeeds(run("make", f"NVCC={cudac2c} cc", cwd=tmp_path))
    assert_passed(run(tmp_path / "program"))
    assert (tmp_path / "one.d").read_text().startswith("one.o: one.cu")
    assert_passed(link_with_gcc(cudac2c, tmp_path, "main.o", "old.o", "libparts.a"))


def test_makefile_that_calls_nvcc_builds_a_verifying_program(cudac2c, tmp_path):
    write(tmp_path, MIXED)
    (tmp_path / "nvcc").symlink_to(cudac2c)
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "CUDAC2C_FLAGS": "--verify --target hls"}
    succeeds(run("make", "NVCC=nvcc", cwd=tmp_path, env=env))
    result = run(tmp_path / "program")
    assert_passed(result)
    assert "2 launches" in result.last_line


def test_ccache_sees_options_from_the_environment(cudac2c, tmp_path):
    (tmp_path / "nvcc").symlink_to(cudac2c)
    (tmp_path / "k.cu").write_text("__global__ void k(int *p) { *p = 1; }")
    os.utime(tmp_path / "k.cu", (0, 0))  # ccache distrusts a new file

    def compiled(flags):
        env = {"CCACHE_DIR": str(tmp_path / "cache"), "CUDAC2C_FLAGS": flags}
        env["CCACHE_SLOPPINESS"] = "include_file_ctime,include_file_mtime"
        succeeds(run("ccache", tmp_path / "nvcc", "-c", "k.cu", cwd=tmp_path, env=env))
        counts = succeeds(run("ccache", "--print-stats", env=env)).stdout
        return (tmp_path / "k.o").read_bytes(), "\ncache_miss\t2\n" in counts

    for_cpu, _ = compiled("")
    for_hls, _ = compiled("--target hls")
    assert for_hls != for_cpu
    assert compiled("") == (for_cpu, True)


def test_files_take_turns_on_the_simulated_core(cudac2c, tmp_path):
    write(tmp_path, MIXED)
    (tmp_path / "main.c").write_text(
        "int one(void), two(void);\n"
        "int main(void) { return one() + two() + one() + two() + one(); }\n"
    )
    result = cudac2c("run", "main.c", "one.cu", "two.cu", "-DFROM_FLAG=20", "--target", "simt")
    assert result.returncode == 86, str(result)


def test_shared_library(cudac2c, tmp_path):
    write(tmp_path, MIXED)
    parts = ("one.cu", "two.cu", "-DFROM_FLAG=20")
    succeeds(cudac2c("cc", "-shared", "-Xcompiler", "-fPIC", *parts, "-o", "libparts.so"))
    succeeds(cudac2c("cc", "main.cpp", "old.c", "-L.", "-lparts", "-Xlinker", "-rpath,$ORIGIN"))
    assert_passed(run(tmp_path / "a.out"))


@pytest.mark.plain_runtime
def test_shared_library_can_be_closed_while_its_threads_live(cudac2c, tmp_path):
    loader = """
        #include <dlfcn.h>
        #include <unistd.h>
        int main(void) {
            void *library = dlopen("./libone.so", RTLD_NOW);
            int result = ((int (*)(void))dlsym(library, "one"))();
            dlclose(library);
            usleep(1200000);
            return result;
        }
    """
    write(tmp_path, MIXED | {"loader.c": loader})
    succeeds(cudac2c("cc", "-shared", "-Xcompiler", "-fPIC", "one.cu", "-o", "libone.so"))
    succeeds(run("gcc", "loader.c", cwd=tmp_path))
    assert run(tmp_path / "a.out", cwd=tmp_path).returncode == 2


@pytest.mark.parametrize("target", ["reference", "hls"])
def test_device_code_across_files(cudac2c, tmp_path, target):
    write(tmp_path, SEPARATE)
    assert_passed(cudac2c("run", "-rdc=true", *SEPARATE, "--target", target))


@pytest.mark.plain_runtime
def test_separate_compilation(cudac2c, tmp_path):
    write(tmp_path, SEPARATE)
    succeeds(cudac2c("cc", "-dc", "scale.cu", cwd=tmp_path / "library"))
    succeeds(cudac2c("cc", "-dc", "pure.cu", "main.cu"))
    succeeds(run("ar", "rc", "libscale.a", "library/scale.o", "pure.o", cwd=tmp_path))
    objects = ("main.o", "libscale.a")

    unlinked = run("g++", *objects, cwd=tmp_path)
    assert unlinked.returncode == 1, str(unlinked)
    assert "was_never_linked_by_cudac2c_cc_dlink" in unlinked.stderr

    succeeds(cudac2c("cc", "-dlink", "main.o", "-L.", "-lscale", "-o", "device.o"))
    assert_passed(link_with_gcc(cudac2c, tmp_path, "device.o", *objects))
    succeeds(run("ar", "rc", "libscale.a", "device.o", cwd=tmp_path))
    assert_passed(link_with_gcc(cudac2c, tmp_path, *objects))
    succeeds(cudac2c("cc", "device.o", *objects))
    assert_passed(run(tmp_path / "a.out"))


STEPPING = {
    "library/steps.cu": """
        #include "extra.h"
        __device__ int advance(int v) { return v + STEPS + EXTRA; }
        __device__ float exact_half(float x);
        __global__ void halve(float *x) { x[1] = exact_half(*x), *x /= 2; }
        bool flushes() {
            float *x;
            cudaMallocManaged(&x, 2 * sizeof *x);
            *x = 0x1p-126f;
            halve << <1, 1>> > (x);
            return cudaDeviceSynchronize() == cudaSuccess && *x == 0 && x[1] == 0x1p-127f;
        }
    """,
    "library/include/extra.h": "#define EXTRA 20\n",
    "main.cu": """
        #include <stdio.h>
        __device__ int advance(int v);
        __device__ float exact_half(float x) { return x / 2; }
        bool flushes();
        __global__ void walk(int *out) { *out = advance(STEPS); }
        int main() {
            int *out;
            cudaMallocManaged(&out, sizeof *out);
            walk<<<1, 1>>>(out);
            cudaDeviceSynchronize();
            puts(*out == 125 && flushes() ? "PASSED" : "FAILED");
        }
    """,
}


@pytest.mark.parametrize("target", ["cpu", "reference"])
def test_a_separate_object_holds_its_sources_and_flags(cudac2c, tmp_path, target):
    write(tmp_path, STEPPING)
    compile_apart = ("cc", "--target", target, "-dc")
    flags = ("-DSTEPS=5", "-Iinclude", "-ftz=true", "-o", "../steps.o")
    succeeds(cudac2c(*compile_apart, "steps.cu", *flags, cwd=tmp_path / "library"))
    succeeds(cudac2c(*compile_apart, "main.cu", "-DSTEPS=100"))
    succeeds(run("ar", "rc", "libsteps.a", "steps.o", cwd=tmp_path))
    shutil.rmtree(tmp_path / "library")
    (tmp_path / "main.cu").write_text(STEPPING["main.cu"].replace("(STEPS)", "(0)"))
    succeeds(cudac2c("cc", "--target", target, "main.o", "-L.", "-lsteps"))
    assert_passed(run(tmp_path / "a.out"))


ONE_SIDED = {
    "k.cu": """
        #ifdef __CUDA_ARCH__
        #include "on the: device$.h"
        #else
        #include "host#.h"
        #endif
        __global__ void k(int *out) { *out = VALUE; }
    """,
    "on the: device$.h": "#define VALUE 6006\n",
    "host#.h": "#define VALUE 7007\n",
}


def test_preprocessed_text_shows_both_sides(cudac2c, tmp_path):
    """A compiler cache takes this text to stand for the object."""
    write(tmp_path, ONE_SIDED)
    text = succeeds(cudac2c("cc", "-E", "k.cu")).stdout
    assert "*out = 6006;" in text
    assert "*out = 7007;" in text


@pytest.mark.parametrize("flags", [("-MMD", "-c"), ("-M", "-MF", "k.d")], ids=["MMD", "M"])
def test_make_rebuilds_for_a_header_of_either_side(cudac2c, tmp_path, flags):
    write(tmp_path, ONE_SIDED | {"Makefile": "k.o:\n\ttrue\ninclude k.d\n"})
    succeeds(cudac2c("cc", *flags, "-MP", "k.cu"))
    (tmp_path / "k.o").touch()
    for header in ("on the: device$.h", "host#.h"):
        assert run("make", "-q", "k.o", cwd=tmp_path).returncode == 0
        assert run("make", "-q", "-W", header, "k.o", cwd=tmp_path).returncode == 1


def test_a_failed_compilation_keeps_the_earlier_object(cudac2c, tmp_path):
    write(tmp_path, {"bad.cu": "__global__ void k() { absent(); }\n", "bad.o": "earlier"})
    result = cudac2c("cc", "-c", "bad.cu")
    assert result.returncode == 1, str(result)
    assert result.stderr.count("error:") == 1, str(result)
    assert (tmp_path / "bad.o").read_text() == "earlier"


FCUDA_DIALECT = {
    "kernel.cu": """
        #include <fcuda.h>
        int bias[2] = {100, 200};
        int *pick(int *pair, int i);
        int square(int x) { return x * x; }
        int shifted(int x) { return square(x) + *pick(bias, x); }
        int *pick(int *pair, int i) { return pair + i % 2; }
        #pragma FCUDA GRID x_dim=4
        __global__ void compute(int *out) {
            out[threadIdx.x] = shifted(threadIdx.x) + BLOCKDIM_X_compute;
        }
    """,
    "host.cu": """
        #include <fcuda.h>
        #include "kernel.cu"
        int main() {
            int *out;
            cudaMallocManaged(&out, 4 * sizeof(int));
            bias[1] += square(5);
            compute<<<1, 4>>>(out);
            cudaDeviceSynchronize();
            bool passed = out[2] == 108 && out[3] == 238;
            puts(passed ? "PASSED" : "FAILED");
            return !passed;
        }
    """,
}


@pytest.mark.parametrize("command", [("verify",), ("run", "--target", "reference")])
def test_a_program_includes_a_kernel_file_in_fcudas_dialect(cudac2c, tmp_path, command):
    write(tmp_path, FCUDA_DIALECT)
    result = cudac2c(*command, "host.cu")
    assert_passed(result)
    assert result.stdout.startswith("PASSED\n")


def test_dash_cuda_writes_the_preprocessed_source(cudac2c, tmp_path):
    (tmp_path / "k.cu").write_text("__global__ void k(int *p) { *p = VALUE; }\n")
    result = cudac2c("cc", "-cuda", "k.cu", "-DVALUE=41")
    assert result.returncode == 0, str(result)
    assert "is still CUDA" in result.stderr
    assert "*p = 41;" in (tmp_path / "k.cu.cpp.ii").read_text()
