"""Projects as people have them: CMake, Meson, files of options, and libraries that Python loads."""

import os
import sys

import pytest

from harness import assert_passed, run, succeeds

pytestmark = pytest.mark.plain_runtime

SOURCES = {
    "cube.cu": "__device__ int cube(int x) { return x * x * x; }\n",
    "fill.cu": """
        #ifdef __CUDACC_RDC__
        __device__ int cube(int x);
        #else
        #include "cube.cu"
        #endif
        __managed__ int first = 1;
        static __global__ void step(int *data) { data[threadIdx.x] = cube(threadIdx.x + first); }
        extern "C" int *fill(int count) {
            int *data;
            first = 2;
            cudaMalloc(&data, count * sizeof *data);
            step<<<1, count>>>(data);
            return data;
        }
    """,
    "total.cu": """
        __managed__ int sum;
        static __global__ void step(int *data) { atomicAdd(&sum, data[threadIdx.x]); }
        extern "C" int total(int *data, int count) {
            step<<<1, count>>>(data);
            return cudaDeviceSynchronize() || cudaFree(data) ? -1 : sum;
        }
    """,
    "main.cpp": """
        #include <cstdio>
        #include <cuda_runtime.h>
        extern "C" int *fill(int count), total(int *data, int count);
        int main() {
            int *data = fill(3), last = 0;
            cudaMemcpy(&last, data + 2, sizeof last, cudaMemcpyDeviceToHost);
            puts(last == 64 && total(data, 3) == 8 + 27 + 64 ? "PASSED" : "FAILED");
        }
    """,
}


@pytest.fixture
def project(tmp_path, prefix, monkeypatch):
    for name, text in SOURCES.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setenv("PATH", f"{prefix}/lib/cudac2c/toolkit/bin:{os.environ['PATH']}")
    monkeypatch.delenv("CUDACXX", raising=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_cmake_takes_it_as_its_cuda_compiler_and_toolkit(project):
    (project / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.20)
        project(cubes CXX CUDA)
        find_package(CUDAToolkit 11 REQUIRED)
        add_library(fill STATIC fill.cu cube.cu)
        set_target_properties(fill PROPERTIES
          CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON CUDA_ARCHITECTURES "75;86")
        target_compile_options(fill PRIVATE -Wextra)
        add_library(total SHARED total.cu)
        target_include_directories(total PRIVATE "a folder")
        add_executable(app main.cpp handle.cpp)
        target_link_libraries(app fill total CUDA::cudart CUDA::cublas)
        add_executable(unbuilt EXCLUDE_FROM_ALL main.cpp)
        target_link_libraries(unbuilt CUDA::nvrtc CUDA::cusolver CUDA::nppif)
    """)
    (project / "handle.cpp").write_text("""#include <cublas_v2.h>
        #include <cstdlib>
        static cublasHandle_t handle;
        static int made = cublasCreate(&handle) ? exit(1), 0 : 1;""")
    succeeds(run("cmake", "-S", project, "-B", project / "build", "-G", "Ninja"))
    succeeds(run("ninja", "-C", project / "build"))
    assert_passed(run(project / "build" / "app"))


def test_meson_takes_it_as_its_cuda_compiler(project):
    (project / "main.cpp").rename(project / "main.cu")
    (project / "meson.build").write_text(
        "project('cubes', 'cuda')\nexecutable('app', 'main.cu', 'fill.cu', 'total.cu')\n"
    )
    succeeds(run("meson", "setup", project / "build", project))
    succeeds(run("ninja", "-C", project / "build"))
    assert_passed(run(project / "build" / "app"))


def test_libraries_that_are_loaded_apart_share_one_runtime(project):
    for name in ("fill", "total"):
        flags = ["-shared", "-Xcompiler", "-fPIC", "-o", f"{name}.so"]
        succeeds(run("nvcc", f"{name}.cu", *flags, cwd=project))
    script = """if True:
        import ctypes, _ctypes
        first = ctypes.CDLL("./fill.so")
        first.fill.restype = ctypes.c_void_p
        data = ctypes.c_void_p(first.fill(3))
        _ctypes.dlclose(first._handle)
        print(ctypes.CDLL("./total.so").total(data, 3))
    """
    assert succeeds(run(sys.executable, "-c", script, cwd=project)).stdout == "99\n"

    loader = """#include <dlfcn.h>
        extern "C" int total(int *data, int count) {
            void *found = dlsym(dlopen("./total.so", RTLD_LAZY), "total");
            return ((decltype(total) *)found)(data, count);
        }"""
    (project / "loader.cpp").write_text(loader)
    assert_passed(run("nvcc", "main.cpp", "loader.cpp", "fill.cu", "--run", cwd=project))


def test_flags_come_from_files_the_environment_and_the_host_s_own(project):
    (project / "a folder").mkdir()
    (project / "a folder" / "one.h").write_text("#define ONE 1\n")
    (project / "show.cu").write_text("""#include "one.h"
        #include <cstdio>
        int main(int, char **argv) {
            printf("%d %d %d %s %d %s", ONE, TWO, THREE, TEXT, (char)-1, argv[1]);
        }""")
    (project / "outer").write_bytes(b'\xef\xbb\xbf-I"a folder"\r\n-optf=inner\r\n')
    (project / "inner").write_text("show.cu -funsigned-char -Wl,--as-needed\n")
    flags = ["-forward-unknown-to-host-compiler", "-Xcompiler", "'-DTEXT=\"a, b\"'", "-t0"]
    env = {"NVCC_PREPEND_FLAGS": "-DTWO=2", "NVCC_APPEND_FLAGS": "-DTHREE=3 -run -run-args x"}
    result = run("nvcc", "--options-file", "outer", *flags, env=env, cwd=project)
    assert succeeds(result).stdout == "1 2 3 a, b 255 x"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-optf", "loop"], "does 'loop' name itself?"),
        (["-optf", "absent"], "absent"),
        (["-dryrun"], "-dryrun concerns nvcc's own steps"),
        (["-Wextra"], "unknown option '-Wextra'"),
        (["-cudart", "both"], "static, shared or none"),
    ],
)
def test_a_flag_that_cannot_work_is_named(project, flags, message):
    (project / "loop").write_text("-optf loop")
    result = run("nvcc", "total.cu", *flags, cwd=project)
    assert result.returncode != 0
    assert message in result.stderr
    assert not (project / "a.out").exists()
