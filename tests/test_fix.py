"""--fix: hardware for one value of an argument, which refuses any other."""

import re

import pytest

from harness import assert_passed, assert_synthesizable, succeeds

PROGRAM = """
#include <stdlib.h>
__device__ void halve(int &x) { x /= 2; }
__global__ void k(float *out, int n, float gain, int steps, int lent, bool flips) {
    halve(lent);
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        out[i] = (flips ? -gain : gain) * (i % n + lent + steps--);
}
int main(int argc, char **argv) {
    float *out;
    cudaMalloc(&out, 100 * sizeof(float));
    k<<<atoi(argv[1]), 8>>>(out, atoi(argv[2]), atof(argv[3]), 5, 9, true);
    return cudaDeviceSynchronize();
}
"""
FIXED = ("gridDim.x=3", "gridDim.y=1", "n=77", "steps=5", "lent=9", "flips=true")


def fixing(*values):
    return [word for value in values for word in ("--fix", value)]


@pytest.fixture(autouse=True)
def program(tmp_path):
    (tmp_path / "k.cu").write_text(PROGRAM)


def test_the_values_become_constants(cudac2c, tmp_path):
    succeeds(cudac2c("k.cu", *fixing(*FIXED, "gain=0.1")))
    code = re.sub(r"(?m)^#.*", "", (tmp_path / "k.c").read_text())
    tasks, top, *_ = code.split("/* Runs the whole grid")
    # The checks of the launch name its arguments.
    top = re.split(r"return (?:\d\d|CUDAC2C_\w+);", top[: top.index("return 0;")])[-1]
    work = re.sub(r"(?s)/\*.*?\*/", "", tasks) + top
    assert "< 77" in work
    assert not re.search(r"< n\b|gain \*|gridDim\.[xy]", work)
    assert_synthesizable(tmp_path / "k.c")
    assert_passed(cudac2c("verify", "k.cu", *fixing(*FIXED, "gain=0.1"), "--", 3, 77, "0.1"))


@pytest.mark.parametrize("arguments", [(4, 77, "0"), (3, 78, "0"), (3, 77, "-0")])
def test_another_value_is_an_error(cudac2c, arguments):
    command = ("run", "k.cu", "--target", "hls", *fixing(*FIXED, "gain=0"), "--")
    succeeds(cudac2c(*command, 3, 77, "0"))
    result = cudac2c(*command, *arguments)
    assert result.returncode == 1, str(result)
    assert "not the one that --fix gave" in result.stderr


@pytest.mark.parametrize(
    ("value", "status", "message"),
    [
        ("n", 2, "NAME=VALUE"),
        ("n=2.5", 1, "'n' cannot be fixed at 2.5"),
        ("n=2147483648", 1, "cannot be fixed"),
        ("gridDim.x=-1", 1, "cannot be fixed"),
        ("gain=nan", 1, "cannot be fixed"),
        ("out=0", 1, "--fix takes integers"),
        ("m=1", 0, "has an argument 'm' to fix"),
    ],
)
def test_bad_values(cudac2c, value, status, message):
    result = cudac2c("k.cu", "--fix", value)
    assert (result.returncode, message in result.stderr) == (status, True), str(result)
