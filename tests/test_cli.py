"""The command line: usage, outputs, exit statuses, and launches that cannot succeed."""

import json
import os
import shutil
import signal
import subprocess

import pytest

from harness import Tool, run

KERNELS = """
__global__ void first(int *out) { out[threadIdx.x] = 1; }
__global__ void second(int *out) { out[threadIdx.x] = 2; }
"""

# Its first argument chooses what goes wrong.
MISHAPS = r"""
#include <unistd.h>
__global__ void store(int *out, int value) {
    assert(value > 0);
    out[threadIdx.x] = value;
}
__global__ void other(int *out) { *out = 1; }
int main(int argc, char **argv) {
    int *out;
    cudaMalloc(&out, 4 * sizeof(int));
    switch (argv[1][0]) {
    case 'a': store<<<1, argc>>>(out, 0); break;
    case 'c': store<<<4, argc>>>(NULL, 1); break;
    case 'w': store<<<1, argc + 3>>>(out, 1); break;
    case 'o': other<<<1, 1>>>(out); break;
    case 'e': printf("%s|%s\n", argv[2], argv[3]); return 42;
    case 's': puts("waiting"); fflush(stdout); pause();
    }
    printf("%s ", cudaGetErrorName(cudaDeviceSynchronize()));
    printf("%s ", cudaGetErrorName(cudaFree(out)));
    cudaDeviceReset();
    printf("%s\n", cudaGetErrorName(cudaMalloc(&out, 4)));
}
"""


@pytest.fixture(autouse=True)
def sources(tmp_path):
    (tmp_path / "k.cu").write_text(KERNELS)
    (tmp_path / "mishaps.cu").write_text(MISHAPS)


def test_information(cudac2c):
    assert "cudac2c verify" in cudac2c("--help").stdout
    assert cudac2c("run", "--help").returncode == 0
    assert cudac2c("--version").stdout.startswith("cudac2c 0.")
    listed = cudac2c("devices").stdout
    assert all(target in listed for target in ("hls", "cpu", "reference"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "no input file"),
        ("k.cu --frobnicate", "unknown option '--frobnicate'"),
        ("k.cu -o", "'-o' needs a value"),
        ("k.cu --target reference", "hls, cpu, simt or rtl"),
        ("run k.cu --target gpu", "not 'gpu'"),
        ("k.cu --hls other", "--hls takes"),
        ("k.cu --block 0", "--block takes"),
        ("k.cu --block 64,32", "--block takes"),
        ("k.cu --block 4,", "--block takes"),
        ("k.cu --block 1,1,1,1", "--block takes"),
        ("k.cu --shared-bytes -1", "--shared-bytes takes"),
        ("k.cu --dump-after nothing", "one of import"),
        ("k.cu -std=c++7", "-std takes"),
        ("k.cu mishaps.cu -o out.c", "several files have kernels"),
        ("k.cu -o ./k.cu", "also an input"),
        ("k.cu -o out.h", "two outputs"),
        ("frobnicate k.cu", "no command 'frobnicate'"),
        ("run k.cu -o out", "does not take '-o'"),
        ("verify k.cu --target reference", "hls, cpu, simt, rtl or all"),
        ("verify k.cu --tolerance nan", "--tolerance takes"),
        ("cc -c k.cu mishaps.cu -o out.o", "2 sources"),
        ("cc -ptx k.cu", "GPU code"),
    ],
)
def test_wrong_usage(cudac2c, tmp_path, arguments, message):
    result = cudac2c(*arguments.split())
    assert result.returncode == 2, str(result)
    assert message in result.stderr, str(result)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["k.cu", "mishaps.cu"]
    assert (tmp_path / "k.cu").read_text() == KERNELS


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.cu", "cannot read 'absent.cu'"),
        ("run ./", "not a regular file"),
        ("k.cu -o absent/out.c", "cannot write 'absent/out.c'"),
        ("k.cu --kernel third", "third"),
    ],
)
def test_unusable_file(cudac2c, arguments, message):
    result = cudac2c(*arguments.split())
    assert result.returncode == 1, str(result)
    assert message in result.stderr, str(result)


def test_missing_compiler(cudac2c):
    result = cudac2c("run", "mishaps.cu", env={"CUDAC2C_CLANG": "/absent/clang"})
    assert result.returncode == 2, str(result)
    assert "cannot run '/absent/clang'" in result.stderr


def test_default_outputs_are_deterministic_and_hold_the_chosen_kernel(cudac2c, tmp_path):
    texts = []
    for _ in range(2):
        assert cudac2c("k.cu", "--kernel", "second").returncode == 0
        texts.append((tmp_path / "k.c").read_text() + (tmp_path / "k.h").read_text())
    assert texts[0] == texts[1]
    assert "second(" in texts[0]
    assert "first(" not in texts[0]


def test_neither_output_is_written_unless_both_can_be(cudac2c, tmp_path):
    (tmp_path / "out.c").write_text("earlier")
    (tmp_path / "out.h").mkdir()
    assert cudac2c("k.cu", "-o", "out.c").returncode == 1
    assert (tmp_path / "out.c").read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 4


def test_an_included_header_is_not_overwritten(cudac2c, tmp_path):
    (tmp_path / "k.h").write_text("// the user's\n")
    (tmp_path / "k.cu").write_text('#include "k.h"\n' + KERNELS)
    result = cudac2c("k.cu")
    assert result.returncode == 2, str(result)
    assert (tmp_path / "k.h").read_text() == "// the user's\n"


def test_make_reads_the_dependencies(cudac2c, tmp_path):
    header = tmp_path / "odd $name #1.h"
    header.write_text("")
    (tmp_path / "k.cu").write_text(f'#include "{header.name}"\n' + KERNELS)
    (tmp_path / "Makefile").write_text("out.c:\n\ttrue\ninclude out.d\n")
    assert cudac2c("k.cu", "-o", "out.c", "-MD").returncode == 0
    assert run("make", "-q", cwd=tmp_path).returncode == 0
    later = (tmp_path / "out.c").stat().st_mtime + 10
    os.utime(header, (later, later))
    assert run("make", "-q", cwd=tmp_path).returncode == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("#include <cudnn.h>\ncudnnHandle_t h;", "warning: cudac2c does not support cuDNN"),
        ("#include <thrust/future.h>\nusing thrust::future;", "Thrust's asynchronous algorithms"),
        ("#include <thrust/of_a_later_release.h>", "Thrust 1.17 from the package libthrust-dev"),
        ("#include <cub/cub.cuh>\ncub::DeviceSpmv product;", "use cusparseSpMV"),
        ('#include "absent.h"', "'absent.h' file not found"),
        ("int main() { cuInit(0); }", "does not support the driver API"),
    ],
)
def test_what_is_absent_is_named(cudac2c, tmp_path, line, message):
    (tmp_path / "k.cu").write_text(KERNELS + line + "\n")
    result = cudac2c("run", "k.cu")
    assert result.returncode == 1, str(result)
    assert message in result.stderr, str(result)
    assert "undefined reference" not in result.stderr
    assert ("with -I" in result.stderr) == ("absent.h" in line)


def test_run_passes_on_arguments_and_status_from_a_moved_prefix(cudac2c, tmp_path):
    built, moved = cudac2c.path.parent.parent, tmp_path / "it's $moved"
    for folder in ("bin", "include", "lib"):
        shutil.copytree(built / folder, moved / folder)
    tool = Tool(moved / "bin" / "cudac2c", tmp_path)
    result = tool("run", "mishaps.cu", "--", "echo", "--target", "$(a) ; b")
    assert (result.returncode, result.stdout) == (42, "--target|$(a) ; b\n"), str(result)


def test_a_signal_ends_the_program_and_leaves_no_files(cudac2c, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    with subprocess.Popen(
        [cudac2c, "run", tmp_path / "mishaps.cu", "--", "sleep"],
        env=os.environ | {"TMPDIR": str(scratch)},
        stdout=subprocess.PIPE,
    ) as process:
        assert process.stdout.readline() == b"waiting\n"
        assert list(scratch.iterdir())
        process.terminate()
        assert process.stdout.read() == b""  # it ends only when the program has
    assert process.returncode == -signal.SIGTERM
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("target", ["cpu", "hls", "simt"])
@pytest.mark.plain_runtime
def test_a_failed_kernel_is_named_and_its_error_sticks(cudac2c, tmp_path, target):
    assert cudac2c("cc", "mishaps.cu", "--target", target).returncode == 0
    crash = "cudaErrorLaunchFailure" if target == "simt" else "cudaErrorIllegalAddress"
    for mishap, error in (("assert", "cudaErrorAssert"), ("crash", crash)):
        result = run(tmp_path / "a.out", mishap)
        assert result.stdout == f"{error} {error} cudaSuccess\n", str(result)
        assert "kernel 'store'" in result.stderr


def test_a_launch_that_cannot_run_ends_the_program(cudac2c, tmp_path):
    built = cudac2c("cc", "mishaps.cu", "--target", "hls", "--block", "4", "--kernel", "store")
    assert built.returncode == 0, str(built)
    for mishap, message in (("wide", "'store'"), ("wide", "--block 5,1,1"), ("other", "other")):
        result = run(tmp_path / "a.out", mishap)
        assert (result.returncode, result.stdout) == (1, ""), str(result)
        assert message in result.stderr


def test_sanitizer_sees_a_kernel_overrun(cudac2c):
    result = cudac2c("run", "mishaps.cu", "--sanitize", "--", "wide")
    assert result.returncode != 0, str(result)
    assert "AddressSanitizer" in result.stderr


def test_verify_ends_with_a_verdict(cudac2c, tmp_path):
    result = cudac2c("verify", "mishaps.cu", "--target", "all", "--", "other")
    assert (result.returncode, result.last_line) == (0, "PASSED on hls, cpu, simt"), str(result)
    (tmp_path / "broken.cu").write_text("int main() { return absent; }\n")
    (tmp_path / "host.c").write_text("int main(void) { return 0; }\n")
    for source in ("broken.cu", "host.c"):
        result = cudac2c("verify", source)
        assert result.returncode == 1, str(result)
        assert result.last_line.startswith("FAILED"), str(result)


def test_verify_names_a_refused_kernel(cudac2c, tmp_path):
    (tmp_path / "k.cu").write_text('__global__ void odd() { asm("pmevent 1;"); }\nint main() {}\n')
    result = cudac2c("verify", "k.cu")
    assert result.returncode == 1, str(result)
    assert result.last_line.startswith("FAILED: translation failed for target hls: kernel 'odd'")


SPACED = """
template <int N> __global__ void add(int *out) { *out += N; }
template <class T> struct Box { enum { size = 1 }; };
template <class T> int operator<<(Box<T>, int x) { return x; }
inline void launch(int *out) {
    add<1> << <1, 1 >> > (out);
    add<2> < < < Box<Box<Box<int> > >::size, // ; > > > (
        operator<< <int>(Box<int>(), 1) > >
        > (out);
    add<4><<<1, 8 >> 3>> >(out);
    printf("<< <1, 1>> >( line %d", __LINE__);
}
"""


def test_launches_with_spaced_chevrons(cudac2c, tmp_path):
    (tmp_path / "headers").mkdir()
    (tmp_path / "headers" / "spaced.h").write_text(SPACED)
    (tmp_path / "k.cu").write_text(
        "#include <spaced.h>\n"
        "int main() { int *n; cudaMallocManaged(&n, 4); *n = 0; launch(n);\n"
        "  add<8> << <1, 1>> >(n); cudaDeviceSynchronize(); return *n; }\n"
    )
    assert cudac2c("k.cu", "-Iheaders").returncode == 0
    for flags in (["--target", "reference"], ["-rdc=true"]):
        result = cudac2c("run", "k.cu", "-Iheaders", *flags)
        assert (result.returncode, result.stdout) == (15, "<< <1, 1>> >( line 11"), str(result)


def test_simulated_kernels_print_and_are_measured(cudac2c, tmp_path):
    (tmp_path / "k.cu").write_text(r"""
        __global__ void speak(int n) {
            printf("%d|%5s|%-*ld|%.*f|%c|%#hhx|100%%\n",
                   -n, "ab", n, 1L << 33, 2, n / 8.0, 'z', 257);
        }
        int main() { speak<<<1, 1>>>(12); cudaDeviceSynchronize(); }
    """)
    result = cudac2c("run", "k.cu", "--target", "simt", "--stats", "--stats-json", "stats.json")
    assert result.stdout == "-12|   ab|8589934592  |1.50|z|0x1|100%\n", str(result)
    assert "speak" in result.stderr
    assert "speak" in str(json.loads((tmp_path / "stats.json").read_text()))


LAMBDAS = """
template <class F> __global__ void apply(int *out, F f) { *out = f(); }
int main() {
    int *out;
    cudaMallocManaged(&out, sizeof(int));
#if HIDDEN && !defined(__CUDA_ARCH__)
    auto unused = [] __device__() { return 0; };
#endif
    apply<<<1, 1>>>(out, [] __device__() { return 3; });
    cudaDeviceSynchronize();
    int first = *out;
    apply<<<1, 1>>>(out, [] __device__() { return 4; });
    cudaDeviceSynchronize();
    return first * 10 + *out;
}
"""


def test_lambdas_are_paired_or_refused(cudac2c, tmp_path):
    (tmp_path / "lambdas.cu").write_text(LAMBDAS)
    result = cudac2c("run", "lambdas.cu", "-DHIDDEN=0")
    assert result.returncode == 34, str(result)
    result = cudac2c("run", "lambdas.cu", "-DHIDDEN=1")
    assert result.returncode == 1, str(result)
    assert "lambdas.cu:7:1: error: only the host sees" in result.stderr
