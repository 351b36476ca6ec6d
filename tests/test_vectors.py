"""The cpu target's vector code: the edges of memory, math, fusing, and what `report` says."""

import json
import re

import pytest

from harness import ROOT, STRICT, assert_passed, run, succeeds

FOLDER = ROOT / "tests" / "vectors"


@pytest.mark.parametrize(
    "compiler",
    [
        "gcc -O1 -march=native",
        "clang-19 -O1 -march=native -DCUDAC2C_REGISTER_BYTES=64",
        "clang-19 -O0",
    ],
)
def test_lanes_that_are_off_touch_no_memory(cudac2c, tmp_path, compiler):
    result = cudac2c(FOLDER / "edges.cu", "--target", "cpu", "-o", "edges.c")
    assert result.returncode == 0, str(result)
    assert "load_masked" in (tmp_path / "edges.c").read_text()
    flags = ("-std=c99", "-pedantic", *STRICT, "-o", "edges", "edges.c")
    result = run(*compiler.split(), *flags, FOLDER / "edges_caller.c", "-lm", cwd=tmp_path)
    assert result.returncode == 0, str(result)
    assert_passed(run(tmp_path / "edges"))


@pytest.mark.parametrize("name", ["patterns", "loops", "accesses"])
def test_special_patterns_agree_with_the_reference(cudac2c, name):
    result = cudac2c("verify", FOLDER / f"{name}.cu", "--target", "cpu", "--tolerance", 0)
    assert_passed(result)
    assert " 0 order-dependent bytes" in result.last_line, str(result)


def translated(cudac2c, tmp_path, name, *flags):
    succeeds(cudac2c(FOLDER / f"{name}.cu", "--target", "cpu", "-o", "k.c", *flags))
    return (tmp_path / "k.c").read_text()


def test_loops_are_interchanged_jammed_and_cut_short(cudac2c, tmp_path):
    code = translated(cudac2c, tmp_path, "loops")
    assert "strides: " in code
    assert "threadIdx_y += 4" in code
    assert re.search(r"gangs\w*: [^{]*threadIdx_x < d\b", code)
    assert " t_block[" not in code


def test_a_long_run_of_shuffles_adds_calls_and_no_loops(cudac2c, tmp_path):
    short, long = (translated(cudac2c, tmp_path, "exchanges", f"-DROUNDS={n}") for n in (2, 8))
    assert long.count("for (") == short.count("for (") < 60
    report = cudac2c("report", FOLDER / "exchanges.cu", "--target", "cpu", "-DROUNDS=8").stdout
    assert "threads: vector" in report and ": scalar" not in report, report
    assert_passed(cudac2c("run", FOLDER / "exchanges.cu"))


@pytest.mark.parametrize("target", ["cpu", "hls"])
def test_an_index_may_wrap_round_in_a_long_array(cudac2c, target):
    assert_passed(cudac2c("run", FOLDER / "long_array.cu", "--target", target))


LONG_ARRAY_CALLER = """
#include "k.h"
#include <stdlib.h>

int main(void) {
    dim3 one = {1, 1, 1}, block = {64, 1, 1};
    int shaped[64], any[64], wrong = 0;
    char *bytes = calloc(((size_t)1 << 32) + 64, 1);
    bytes[1u << 31] = 9;
    of_one_shape(shaped, bytes, 1u << 31, one, block);
    of_any_shape(any, bytes, 1u << 31, one, block);
    fill_ring(bytes, 0u - 8, one, block);
    for (unsigned t = 0; t < 64; t++)
        wrong += shaped[t] != t % 2 * 9 || any[t] != t % 2 * 9 || bytes[t - 8] != 1 + t;
    return wrong;
}
"""


def test_an_index_may_wrap_round_with_no_runtime(cudac2c, tmp_path):
    assert cudac2c(FOLDER / "long_array.cu", "--target", "cpu", "-o", "k.c").returncode == 0
    (tmp_path / "main.c").write_text(LONG_ARRAY_CALLER)
    built = run("clang-19", "-O1", "main.c", "k.c", cwd=tmp_path)
    assert built.returncode == 0, str(built)
    assert run(tmp_path / "a.out").returncode == 0


def test_a_retry_loop_leaves_the_rest_in_vectors(cudac2c):
    report = cudac2c("report", FOLDER / "retries.cu", "--target", "cpu").stdout
    assert report.count("threads: vector") == 2, report
    assert report.count("loop: scalar: it retries a compare-and-swap") == 2, report
    assert_passed(cudac2c("run", FOLDER / "retries.cu"))


def test_report_gives_each_loop_and_its_cause(cudac2c):
    source = FOLDER / "report.cu"
    result = cudac2c("report", source, "--target", "cpu", "--json")
    assert result.returncode == 0, str(result)
    report = json.loads(result.stdout)
    assert (report["format"], report["version"]) == ("cudac2c-cpu-report", 1)
    notes = [note for kernel in report["kernels"] for note in kernel["notes"]]
    text = cudac2c("report", source, "--target", "cpu").stdout
    lines = enumerate(source.read_text().splitlines(), 1)
    expected = [(n, line.split("// expect: ")[1]) for n, line in lines if "// expect: " in line]
    assert expected
    for number, claim in expected:
        assert f"{source}:{number}: {claim}" in text, text
        kind, form = claim.split(": ")[:2]
        wanted = {"line": number, "kind": kind, "vector": form.startswith("vector")}
        assert any(wanted.items() <= note.items() for note in notes), wanted


@pytest.mark.parametrize("flags", ["--target simt", "--target cpu --html page.html"])
def test_report_refuses_what_it_cannot_describe(cudac2c, flags):
    assert cudac2c("report", FOLDER / "report.cu", *flags.split()).returncode == 2


@pytest.mark.parametrize(("kernels", "lanes"), [(2, 32), (16, 8)])
def test_a_file_of_many_large_kernels_gets_narrow_gangs(cudac2c, tmp_path, kernels, lanes):
    steps = "".join(f"x = (x ^ x >> {i % 13 + 1}) * {2 * i + 3}u + N;" for i in range(70))
    launches = "".join(f"k<{n}><<<1, 64>>>(p);" for n in range(1, kernels + 1))
    (tmp_path / "a.cu").write_text(
        "template <unsigned N> __global__ void k(unsigned *p) {\n"
        f"unsigned x = p[threadIdx.x] + threadIdx.x; {steps} p[threadIdx.x] = x; }}\n"
        f"int main() {{ unsigned *p; cudaMalloc(&p, 256); cudaMemset(p, 0, 256); {launches} }}\n"
    )
    result = cudac2c("report", "--target", "cpu", "a.cu")
    assert result.stdout.count(f"threads: vector, {lanes} lanes") == kernels, str(result)
    if lanes == 8:
        assert_passed(cudac2c("verify", "--target", "cpu", "-O0", "a.cu"))
