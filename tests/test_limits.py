"""Past a stated limit the refusal is clear, and leaves no output."""

import os

import pytest


def kernel(body, before=""):
    return f"{before}\n__global__ void k(int *o, int n) {{\n{body}\n}}\n"


def doubling(first, step):
    return first + "".join(step.format(i=i, last=i - 1) for i in range(1, 41))


TOO_MUCH = {
    "nested more than 1000 levels": kernel("*o = n" + "+n" * 200_000 + ";"),
    "bracket nesting level exceeded maximum of 256": kernel(f"*o = {'(' * 300}n{')' * 300};"),
    "calls and expressions are nested too deeply": kernel(
        "*o = f40(n);",
        doubling(
            "__device__ int f0(int n) { return n; }\n",
            "__device__ int f{i}(int n) {{ return " + "~" * 200 + "f{last}(n); }}\n",
        ),
    ),
    "nested very deeply": kernel("*o = " + "~" * 400_000 + "n;"),
    "use a value from 1 to 1024": kernel(
        "#pragma FCUDA COMPUTE begin name=a unroll=1025\n*o = n;\n#pragma FCUDA end"
    ),
    "1073741824 bytes of shared memory": kernel("__shared__ int s[1 << 28]; *o = s[n];"),
    "of constant memory, but the limit is 64 MiB": kernel(
        "*o = c[n];", "__constant__ int c[1 << 25];"
    ),
    "of private arrays for each thread": kernel("int a[1 << 20], b[9]; *o = a[n] + b[n];"),
}


@pytest.mark.parametrize("message", TOO_MUCH)
def test_limit(cudac2c, tmp_path, message):
    (tmp_path / "k.cu").write_text(TOO_MUCH[message])
    result = cudac2c("k.cu", "--target", "cpu")
    assert result.returncode == 1 and message in result.stderr, str(result)
    assert os.listdir(tmp_path) == ["k.cu"]


def test_a_huge_unroll_count_is_only_passed_on(cudac2c, tmp_path):
    loop = "#pragma unroll 1000000000\nfor (int i = 0; i < 2000000000; i++) *o ^= i * n;"
    (tmp_path / "k.cu").write_text(kernel(loop))
    assert cudac2c("k.cu").returncode == 0
    assert "unroll factor=1000000000" in (tmp_path / "k.c").read_text()


def test_a_huge_file_is_not_read(cudac2c, fcuda, tmp_path):
    with open(tmp_path / "k.cu", "wb") as file:
        file.truncate(3 << 30)
    for result in (cudac2c("k.cu"), cudac2c("run", "k.cu"), fcuda("k.cu")):
        assert result.returncode == 1 and "larger than 64 MiB" in result.stderr, str(result)


def test_endless_parsing_is_stopped(cudac2c, tmp_path):
    macros = doubling("#define M0 n\n", "#define M{i} M{last} + M{last}\n")
    (tmp_path / "k.cu").write_text(kernel("*o = M40;", macros))
    result = cudac2c("k.cu", env={"CUDAC2C_PARSE_SECONDS": "0.3"})
    assert result.returncode == 1 and "takes more than 0.3 seconds" in result.stderr, str(result)
