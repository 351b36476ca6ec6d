"""`cudac2c verify`: what it must find, what it must leave alone, and how it ends."""

import re

import pytest

from harness import ROOT, Tool

PROGRAMS = ROOT / "tests" / "verify"
MESSAGE = re.compile(r"^\S*?(\w+\.cu):(\d+): (error|warning|note): (.*)$", re.MULTILINE)


def assert_verdict(result, verdict, *phrases):
    assert result.last_line.startswith(verdict), str(result)
    assert result.returncode == (0 if verdict == "PASSED" else 1), str(result)
    for phrase in phrases:
        assert phrase in result.last_line, str(result)


def assert_messages(result, source):
    """Each `// error: TEXT` line gets that message. Nothing else gets an error or a warning."""
    given = [(int(line), kind, text) for _, line, kind, text in MESSAGE.findall(result.stderr)]
    expected = [
        (number, *match.groups())
        for number, line in enumerate(source.read_text().splitlines(), 1)
        if (match := re.search(r"\S +// (error|warning|note): (.*)$", line))
    ]
    for line, kind, text in expected:
        assert any(g[:2] == (line, kind) and text in g[2] for g in given), (
            f"{line}: {text}\n{result}"
        )
    assert sorted(g[:2] for g in given if g[1] != "note") == sorted(
        e[:2] for e in expected if e[1] != "note"
    ), str(result)


def verify(cudac2c, name, *options, **keywords):
    return cudac2c("verify", PROGRAMS / name, *options, **keywords)


def test_races(cudac2c):
    result = verify(cudac2c, "races.cu", "--target", "cpu")
    assert_messages(result, PROGRAMS / "races.cu")
    assert_verdict(result, "FAILED", "'missing_barrier', launch 1: data race", "15 of 16 launches")


def test_accesses_out_of_bounds(cudac2c):
    result = verify(cudac2c, "bounds.cu", "--target", "cpu")
    assert_messages(result, PROGRAMS / "bounds.cu")
    assert "thread (30,0,0) of block (0,0,0) writes 4 bytes at offset 120" in result.stderr
    assert_verdict(result, "FAILED", "'unguarded'", "11 of 11 launches")


def test_reads_without_a_history_hide_no_fault(cudac2c):
    result = verify(cudac2c, "guesses.cu", "--target", "cpu")
    assert_messages(result, PROGRAMS / "guesses.cu")
    assert_verdict(result, "FAILED", "'last_thread_overwrites', launch 3", "6 of 8 launches")
    assert result.stdout.count("once\n") == 1


def test_deadlocks_and_traps(cudac2c):
    result = verify(cudac2c, "stops.cu", "--target", "cpu")
    assert_messages(result, PROGRAMS / "stops.cu")
    assert_verdict(result, "FAILED", "'never_signalled'", "deadlocks", "5 of 5 launches")


def test_differences(cudac2c):
    result = verify(cudac2c, "differences.cu", "--target", "cpu")
    assert_messages(result, PROGRAMS / "differences.cu")
    assert "'stray_write', launch 12: argument out[900] is 6 on cpu but 0" in result.stderr
    assert "launch 13: argument large[1000000] is 7 on cpu but 0" in result.stderr
    assert_verdict(result, "FAILED", "'third_launch', launch 3", "16 of 19 launches")


@pytest.mark.parametrize("options", [["--target", "cpu"], ["-DNOW=0"]], ids=["cpu", "hls"])
def test_no_false_alarms(cudac2c, options):
    result = verify(cudac2c, "innocent.cu", *options)
    assert_messages(result, PROGRAMS / "innocent.cu")
    assert_verdict(result, "PASSED", "10 launches", "0 warnings")
    assert re.search(r" [1-9]\d* order-dependent bytes", result.last_line)
    assert result.stdout.count("greeting 42\n") == 1


def test_undefined_behaviour(cudac2c):
    result = verify(cudac2c, "undefined.cu", "--target", "cpu", "-w", "-O0")
    assert_messages(result, PROGRAMS / "undefined.cu")
    assert "4 misaligned" in result.stdout
    assert_verdict(result, "FAILED", "'from_exited_lane', launch 1: a result depends on a shuffle")


@pytest.mark.parametrize(
    ("options", "phrase"),
    [("cpu --fmad=true", "moved by rounding"), ("hls -O0", " unset; "), ("simt", "on simt")],
)
def test_what_cuda_leaves_open_raises_no_alarm(cudac2c, options, phrase):
    result = verify(cudac2c, "open_choices.cu", "--target", *options.split())
    assert_verdict(result, "PASSED", "14 launches", "0 warnings", phrase)


@pytest.mark.parametrize("target", ["cpu", "hls"])
def test_pointers_to_constants(cudac2c, target):
    assert_verdict(verify(cudac2c, "constants.cu", "--target", target), "PASSED", "2 launches")


@pytest.mark.parametrize(
    ("shape", "verdict", "phrase"),
    [
        ("1, 2048", "FAILED", "'k': a launch was rejected with cudaErrorInvalidConfiguration"),
        ("1, 32, 1 << 20", "FAILED", "1048576 bytes of dynamic shared memory"),
        ("0, 32", "PASSED", "1 warning"),
    ],
)
def test_a_rejected_launch(cudac2c, tmp_path, shape, verdict, phrase):
    (tmp_path / "k.cu").write_text(
        f"__global__ void k() {{}}\nint main() {{ k<<<1, 32>>>(); k<<<{shape}>>>(); }}\n"
    )
    result = cudac2c("verify", "k.cu", "--target", "cpu")
    assert_verdict(result, verdict, phrase, "and 1 more never ran")


def test_the_kernels_are_compiled_as_run_compiles_them(cudac2c, tmp_path):
    (tmp_path / "k.cu").write_text("__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n")
    flags = []
    for command in "run", "verify":
        result = cudac2c(command, "k.cu", "--target", "cpu", "--fmad=true", "-v")
        flags += re.findall(r"(-std=c11 .*) -c ", result.stderr)[:1]
    assert len(flags) == 2 and flags[0] == flags[1]


@pytest.mark.parametrize("target", ["cpu", "simt"])
def test_device_heap(cudac2c, target):
    assert_verdict(verify(cudac2c, "heap.cu", "--target", target), "PASSED", "6 launches")


def test_same_value_race_is_only_a_warning(cudac2c, tmp_path):
    (tmp_path / "flag.cu").write_text(
        "__global__ void raise(int *flag) { *flag = 1; }\n"
        "int main() { int *flag; cudaMalloc(&flag, 4); raise<<<2, 2>>>(flag); }\n"
    )
    assert_verdict(cudac2c("verify", "flag.cu"), "PASSED", "on hls", "1 warning")


def test_sees_a_write_to_memory_that_no_argument_names(cudac2c):
    assert_verdict(verify(cudac2c, "strays.cu"), "FAILED", "'spill'", "strays.cu:6")


def test_names_the_pragma(cudac2c):
    result = verify(cudac2c, "pragma_changes_result.cu")
    assert_verdict(result, "FAILED", "'widen'", "argument out[0]", "pragma_changes_result.cu:6")


@pytest.mark.parametrize(
    ("how", "options", "verdict", "phrase"),
    [
        ("quick-exit", [], "PASSED", "1 launch on cpu"),
        ("no-launch", [], "FAILED", "launched no kernel"),
        ("status", [], "FAILED", "exited with status 3"),
        ("killed", [], "FAILED", "host code was stopped by a signal"),
        ("drifts", [], "FAILED", "out[0] is 1.001"),
        ("drifts", ["--tolerance", "0.01"], "PASSED", "tolerance 0.01"),
        pytest.param(
            "crashes",
            [],
            "FAILED",
            "kernel 'worker', launch 1: it crashed on cpu",
            marks=pytest.mark.plain_runtime,
        ),
        ("hangs", [], "FAILED", "kernel 'worker', launch 1: it hangs on cpu"),
        ("loops", [], "FAILED", "kernel 'worker', launch 1: it hangs on the reference"),
    ],
)
def test_endings(cudac2c, how, options, verdict, phrase):
    env = {"CUDAC2C_TIMEOUT": "0.5"} if "hangs" in phrase else {}
    result = verify(cudac2c, "endings.cu", "--target", "cpu", *options, "--", how, env=env)
    assert_verdict(result, verdict, phrase)


def test_a_hang_names_the_fault_that_came_before_it(cudac2c, tmp_path):
    (tmp_path / "seek.cu").write_text(
        "__global__ void seek(int *p) {\n    *p = p[4];\n    while (*p != 7)\n        *p ^= 1;\n}\n"
        "int main() { int *p; cudaMalloc(&p, 16); seek<<<1, 1>>>(p); }\n"
    )
    result = cudac2c("verify", "seek.cu", env={"CUDAC2C_TIMEOUT": "0.5"})
    assert_verdict(result, "FAILED", "hangs on the reference")
    assert "seek.cu:2: note: an out-of-bounds access" in result.stderr


def test_sound_passes_are_accepted(cudac2c):
    assert_verdict(verify(cudac2c, "rotate.cu"), "PASSED")


@pytest.mark.parametrize("fault", ["drop-barriers", "share-slots"])
def test_a_broken_pass_is_caught(prefix, tmp_path, fault):
    broken = Tool(prefix / "tests" / "cudac2c_broken", tmp_path)
    result = verify(broken, "rotate.cu", env={"BROKEN_PASS": fault})
    assert_verdict(result, "FAILED", "kernel 'rotate', launch 1: argument data[")


def test_what_a_kernel_prints_is_compared(prefix, tmp_path):
    (tmp_path / "k.cu").write_text(
        """#include <stdio.h>
        __global__ void k(const int *in) {
            int mine = in[threadIdx.x] + threadIdx.x;
            __syncthreads();
            printf("%d\\n", mine);
            printf("at %p\\n", &in);
        }
        int main() {
            int *in;
            cudaMalloc(&in, 16), cudaMemset(in, 0, 16);
            k<<<1, 4>>>(in);
            return cudaDeviceSynchronize();
        }"""
    )
    broken = Tool(prefix / "tests" / "cudac2c_broken", tmp_path)
    sound = broken("verify", "k.cu", "--target", "all", "-O0")
    assert_verdict(sound, "PASSED")
    assert sound.stdout.splitlines().count("3") == 3
    result = broken("verify", "k.cu", "-O0", env={"BROKEN_PASS": "share-slots"})
    assert_verdict(result, "FAILED", 'it prints "0" 0 times on hls but 1 on the reference')


@pytest.mark.parametrize("target", ["cpu", "simt"])
def test_the_heap_has_its_limit(cudac2c, target):
    source = ROOT / "tests" / "programs" / "runtime" / "limits.cu"
    assert_verdict(cudac2c("verify", source, "--target", target, "-O0"), "PASSED")


def test_reference_refuses_unknown_ptx(cudac2c, tmp_path):
    (tmp_path / "ptx.cu").write_text(
        "__global__ void k(int *p) {\n"
        ' asm("mov.u32 %0, 1; vmad.u32.u32.u32 %0, 1, 2, 3;" : "=r"(*p));\n}\nint main() {}\n'
    )
    result = cudac2c("run", "ptx.cu", "--target", "reference")
    assert result.returncode == 1, str(result)
    assert re.search(r"ptx.cu:2:\d+: error: inline PTX \('vmad.u32", result.stderr), str(result)
