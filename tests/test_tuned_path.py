"""Pragmas never change a result, so other tests cannot see them work. These read the structure."""

import re

import pytest

from harness import ROOT, assert_synthesizable

MATMUL = ROOT / "benchmarks" / "matmul.cu"

COPY = """\
#pragma FCUDA GRID x_dim=8 y_dim=8
__global__ void k(const float *in, {out} *out, int n) {{
    __shared__ {out} tile[8][8];
    int x = threadIdx.x, y = threadIdx.y;
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[8]
    {statement}
#pragma FCUDA TRANSFER end name=fetch
    out[y * 8 + x] = tile[x][y];
}}
"""


def function(text, name):
    match = re.search(rf"^static void {name}\(.*?^}}", text, re.MULTILINE | re.DOTALL)
    assert match, f"no function {name} in\n{text}"
    return match[0]


@pytest.fixture
def translate(cudac2c, tmp_path):
    def translated(source, *flags):
        result = cudac2c(source, "-o", "out.c", *flags)
        assert (result.returncode, result.stderr) == (0, ""), str(result)
        return (tmp_path / "out.c").read_text()

    return translated


@pytest.mark.parametrize(
    ("out", "statement", "is_memcpy"),
    [
        ("float", "tile[y][x] = in[y * n + x];", True),
        ("float", "if (y < n && x + 3 < n) tile[y][x] = in[y * n + x];", True),
        ("float", "tile[y][x] = in[y * n + 2 * x];", False),
        ("float", "tile[x][y] = in[y * n + x];", False),
        ("float", "tile[y][x] = in[y * n + (unsigned char)(x + n)];", False),
        ("float", "if (x % 2) tile[y][x] = in[y * n + x];", False),
        ("double", "tile[y][x] = in[y * n + x];", False),
    ],
)
def test_a_transfer_is_memcpy_just_where_it_is_contiguous(
    translate, tmp_path, out, statement, is_memcpy
):
    source = tmp_path / "copy.cu"
    source.write_text(COPY.format(out=out, statement=statement))
    assert ("memcpy" in function(translate(source), "k_fetch")) == is_memcpy


def test_only_the_sum_is_kept_for_each_thread(translate):
    assert set(re.findall(r"\b\w+_block\b", translate(MATMUL))) == {"sum_block"}


def test_lanes_get_banks(translate):
    text = translate(MATMUL, "-DUNROLL=4", "-DMPART=2")
    assert "lane < 4" in function(text, "matmul_compute")
    assert "array_partition variable=As type=cyclic factor=2 dim=1" in text


def test_each_core_is_a_function_of_its_own_in_the_dataflow_region(translate, tmp_path):
    text = translate(MATMUL, "-DCORES=3", "-DPIPELINE=yes")
    region = function(text, "matmul_pipeline")
    assert "#pragma HLS dataflow" in region
    computes = re.findall(r"\bmatmul_compute\w*", region)
    assert computes == ["matmul_compute", "matmul_compute_core1", "matmul_compute_core2"]
    assert_synthesizable(tmp_path / "out.c")


@pytest.mark.parametrize(("flags", "ports"), [((), 1), (("--no-alias",), 2)])
def test_pointers_that_may_alias_share_a_port(translate, tmp_path, flags, ports):
    source = tmp_path / "copy.cu"
    source.write_text(COPY.format(out="float", statement="tile[y][x] = in[y * n + x];"))
    assert len(set(re.findall(r"bundle=(gmem\d+)", translate(source, *flags)))) == ports
