"""`cudac2c system`: its parts, its interconnects, its host, and what it refuses."""

import re

import pytest

from generators import FAMILIES
from generators.judge import Judge
from harness import ROOT, Tool, assert_passed, run, succeeds

HERE = ROOT / "tests" / "system"
MIXED = HERE / "mixed.cu"
KERNELS = ROOT / "benchmarks" / "hardware" / "kernels"


def cycles_in(result):
    return int(re.search(r"(?m)^cycles: (\d+)$", result.stdout)[1])


@pytest.mark.parametrize(("family", "parts"), [("tiles", 7), ("ragged", 3), ("control", 2)])
def test_launches_in_parts_match_the_reference(prefix, tmp_path, monkeypatch, family, parts):
    monkeypatch.setenv("PARTS", str(parts))
    tool = Tool(prefix / "tests" / "cudac2c_in_parts", tmp_path)
    kernels = [FAMILIES[family](seed).kernel() for seed in range(500, 508)]
    assert Judge(tool.path, ["--target", "hls", "-O0"]).complaint(kernels) is None


@pytest.mark.parametrize(
    ("kind", "cores", "ports"), [("tree", 5, 1), ("tree", 2, 2), ("mesh", 4, 1), ("mesh", 5, 3)]
)
def test_an_interconnect_carries_random_traffic(
    prefix, tmp_path, monkeypatch, run_bench, kind, cores, ports
):
    monkeypatch.syspath_prepend(HERE)
    home = prefix / "lib/cudac2c/synthesizer"
    text = succeeds(run(prefix / "tests" / "print_fabric", home, kind, cores, ports)).stdout
    fabric, mark, cores_text = text.partition("// an empty core")
    driven = re.sub(
        r"output wire (.*?)(,?)$", r"output reg \1 = 0\2", cores_text, flags=re.MULTILINE
    )
    (tmp_path / "fabric.v").write_text(fabric + mark + driven)
    run_bench("fabric_bench", "fabric", [tmp_path / "fabric.v"], {}, {"SHAPE": f"{cores} {ports}"})


@pytest.fixture(scope="module")
def mixed(prefix, tmp_path_factory):
    """The folder of a system, and what building it printed."""
    tool = Tool(prefix / "bin" / "cudac2c", tmp_path_factory.mktemp("mixed"))
    flags = ["--cores", 3, "--interconnect", "mesh", "--memory-ports", 2, "-O0"]
    return tool.folder / "a <system>", tool("system", MIXED, "-o", "a <system>", *flags)


class TestAMixedProgram:
    def test_it_passes_and_says_where_each_kernel_runs(self, mixed):
        _, result = mixed
        assert_passed(result)
        assert "kernel scale: 3 cores" in result.stdout
        assert re.search(r"kernel chain: 1 core.*\n  its blocks communicate", result.stdout)
        assert re.search(r"kernel recurse: runs on cpu, since .*recurs", result.stdout)
        assert "kernel unused: runs on cpu, since this run did not launch it" in result.stdout

    def test_its_host_passes_under_stalls_which_cost_cycles(self, mixed):
        folder, built = mixed
        result = run(folder / "host", env={"CUDAC2C_RANDOM_STALLS": "5"})
        assert_passed(result)
        assert cycles_in(result) > cycles_in(built)

    def test_its_verilog_passes_the_linter(self, mixed):
        folder, _ = mixed
        files = [folder / "system.v", *folder.glob("cores/*.v")]
        succeeds(run("verilator", "--lint-only", "-Wall", "--top-module", "cudac2c_system", *files))

    def test_its_page_has_the_simulated_figures(self, mixed):
        folder, result = mixed
        page = (folder / "system.html").read_text()
        assert f"<b>{cycles_in(result):,}</b>cycles" in page
        written = re.findall(r'class="words">memory\d<td>[\d,]+<td>([\d,]+)', page)
        assert len(written) == 2
        off_chip = int(re.search(r"and writes (\d+)", result.stdout)[1])
        assert sum(int(count.replace(",", "")) for count in written) == off_chip

    @pytest.mark.parametrize(
        ("arguments", "cause"), [([32], "with blocks of 32x1x1"), ([64, 1], "'in' is aligned")]
    )
    def test_a_launch_that_it_was_not_built_for_is_an_error(self, mixed, arguments, cause):
        result = run(mixed[0] / "host", *arguments)
        assert result.returncode == 1, str(result)
        assert re.search(f"not built for this launch of 'scale'.*{cause}", result.stderr), str(
            result
        )
        assert "data that stays: cudaErrorLaunchFailure" in result.stdout

    def test_a_missing_device_is_an_error(self, mixed):
        result = run(mixed[0] / "host", env={"CUDAC2C_DEVICE": "abacus"})
        assert result.returncode == 1, str(result)
        assert "reaches its system by verilator" in result.stderr
        assert "data that stays: cudaErrorNoDevice" in result.stdout


def test_a_small_product_on_a_mesh_is_fast_and_shares_its_reads(cudac2c):
    flags = ["--cores", 4, "--interconnect", "mesh", "--memory-latency", 60, "-O0", "-DELEMENT=int"]
    sizes = ["m=32", "k=32", "n=32"]
    result = cudac2c("system", KERNELS / "matmul_tiled.cu", "-o", "s", *flags, "--", *sizes)
    assert_passed(result)
    assert cycles_in(result) <= 5103
    assert int(re.search(r"off chip: reads (\d+)", result.stdout)[1]) == 2 * 32 * 32 * 4


UNALIGNED = """
__global__ void negate(int *values, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) values[i] = ~values[i];
}
int main() {
    int *values;
    cudaMalloc(&values, 400);
    cudaMemset(values, 1, 400);
    for (int start = 0; start < 2; start++) negate<<<4, 32>>>(values + start, 99);
    return cudaDeviceSynchronize();
}
"""


def test_a_later_launch_that_breaks_an_assumption_brings_the_general_design(cudac2c, tmp_path):
    (tmp_path / "k.cu").write_text(UNALIGNED)
    result = cudac2c("system", "k.cu", "-o", "s", "--cores", 2, "-O0")
    assert_passed(result)
    assert "general design, since the usual one assumes that 'values' is aligned" in result.stdout


def test_kernels_that_do_not_fit_are_named(cudac2c, tmp_path):
    result = cudac2c("system", MIXED, "-o", "s", "--device", "ecp5-12", "--cores", 16)
    assert result.returncode == 1, str(result)
    assert result.last_line.startswith("FAILED")
    assert re.search(r"'scale' takes [\d,]+ LUT.*on 16 cores\nnote: 'chain' takes", result.stderr)
    assert not (tmp_path / "s").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "give -o DIR"),
        (["-o", "s", "--cores", 0], "a number from 1 to 256"),
        (["-o", "s", "--interconnect", "ring"], "tree or mesh"),
        (["-o", "s", "--kernel", "absent"], "there is no kernel 'absent'"),
    ],
)
def test_wrong_usage_is_explained(cudac2c, flags, message):
    result = cudac2c("system", MIXED, *flags)
    assert result.returncode == 2, str(result)
    assert message in result.stderr
