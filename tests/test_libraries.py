"""Thrust, CUB, cuBLAS, cuFFT, cuRAND and cuSPARSE, by the programs of tests/libraries."""

import shutil

import pytest

from harness import ROOT, assert_passed, run, succeeds

FOLDER = ROOT / "tests" / "libraries"


def build(cudac2c, name):
    succeeds(cudac2c("cc", "-O0", FOLDER / f"{name}.cpp", f"-l{name}", "-o", name))
    return cudac2c.folder / name


@pytest.mark.parametrize(("command", "target"), [("verify", "cpu"), ("run", "hls")])
def test_thrust_against_the_standard_library(cudac2c, command, target):
    assert_passed(cudac2c(command, "--target", target, "-O0", FOLDER / "thrust.cu"))


@pytest.mark.parametrize(("command", "target"), [("run", "cpu"), ("verify", "hls")])
def test_cub_against_the_standard_library(cudac2c, command, target):
    assert_passed(cudac2c(command, "--target", target, "-O0", FOLDER / "cub.cu"))


def test_thrusts_package_is_named_if_it_is_missing(cudac2c, prefix):
    shutil.copytree(prefix / "lib/cudac2c/absent/last", cudac2c.folder / "first")
    (cudac2c.folder / "a.cu").write_text("#include <thrust/sort.h>\nusing thrust::sort;\n")
    result = cudac2c("cc", "-c", "-I", "first", "a.cu")
    assert result.returncode == 1 and "install libthrust-dev" in result.stderr, str(result)


def test_cublas(cudac2c):
    program = build(cudac2c, "cublas")
    result = run(program)
    assert_passed(result)
    assert "cublasSscal needs 44 bytes" in result.stderr
    result = run(program, env={"CUDAC2C_OPENBLAS": str(cudac2c.folder / "absent.so")})
    assert result.returncode == 2, str(result)
    assert "install the package libopenblas0" in result.stderr


@pytest.mark.parametrize("name", ["cufft", "cusparse"])
def test_a_library_against_plain_loops(cudac2c, name):
    assert_passed(run(build(cudac2c, name)))


def test_curand_gives_nvidias_sequences(cudac2c):
    assert_passed(cudac2c("verify", "--target", "hls", FOLDER / "curand.cu"))


def test_curand_in_hardware(cudac2c):
    assert_passed(cudac2c("run", "--target", "rtl", FOLDER / "curand_hardware.cu"))


def test_calls_keep_their_streams_order(cudac2c):
    assert_passed(cudac2c("run", "--target", "cpu", FOLDER / "order.cu"))


def test_calls_reach_the_memory_of_a_system(cudac2c):
    assert_passed(cudac2c("system", FOLDER / "order.cu", "-o", "system", "--cores", 1, "-O0"))


@pytest.mark.parametrize("suffix", ["c", "cpp"])
def test_an_unsupported_function_is_named_with_its_line(cudac2c, suffix):
    names = ["cublasSgelsBatched", "cufftXtSetGPUs", "curandGeneratePoisson", "cusparseSpSV_solve"]
    headers = ["cublas_v2", "cufftXt", "curand", "cusparse"]
    lines = [f"#include <{header}.h>" for header in headers]
    lines += [f"int call_{name}(void) {{ return {name}(0, 1.5); }}" for name in names]
    (cudac2c.folder / f"a.{suffix}").write_text("\n".join(lines))
    result = cudac2c("cc", "-c", f"a.{suffix}")
    assert result.returncode != 0, str(result)
    errors = [line for line in result.stderr.splitlines() if ": error: " in line]
    assert len(errors) == len(names), str(result)
    for number, (name, error) in enumerate(zip(names, errors, strict=True), len(headers) + 1):
        assert error.startswith(f"a.{suffix}:{number}:")
        assert f"'{name}' is unavailable: cudac2c does not support" in error
