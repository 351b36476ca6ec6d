"""Threads get thread loops where those are proven right, and state machines elsewhere."""

import re

import pytest

from harness import KNOWN_TARGETS, ROOT, assert_passed, assert_synthesizable, succeeds

FOLDER = ROOT / "tests" / "threads"
SOURCES = sorted(FOLDER.glob("*.cu"))
TRANSLATED = [target for target in KNOWN_TARGETS if target != "reference"]

HOST = """
int main() {
    int *words;
    cudaMalloc(&words, 256);
    cudaMemset(words, 0, 256);
    kernel<<<2, 32>>>(words);
    return cudaDeviceSynchronize() != cudaSuccess;
}
"""


def kernels_with_machines(cudac2c, source, *flags):
    result = succeeds(cudac2c(source, "-o", "out.c", "--dump-after", "sync", *flags))
    kernels = re.split(r"(?m)^kernel (\w+)", result.stdout + result.stderr)[1:]
    assert kernels
    return {
        name
        for name, code in zip(kernels[::2], kernels[1::2], strict=True)
        if "loop rounds" in code
    }


@pytest.mark.parametrize("target", TRANSLATED)
@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_kernels_match_the_reference(cudac2c, source, target):
    assert_passed(cudac2c("verify", source, "--target", target, "-O0"))


@pytest.mark.parametrize("name", ["loops", "transforms"])
def test_the_general_design_matches_the_reference(cudac2c, name):
    assert_passed(cudac2c("verify", FOLDER / f"{name}.cu", "--general", "-O0"))


@pytest.mark.parametrize("name", ["meetings", "waits"])
def test_state_machines_are_synthesizable(cudac2c, name, tmp_path):
    succeeds(cudac2c(FOLDER / f"{name}.cu", "-o", "out.c"))
    assert_synthesizable(tmp_path / "out.c")


def test_everyday_kernels_keep_their_thread_loops(cudac2c):
    assert kernels_with_machines(cudac2c, FOLDER / "proven.cu") == set()


def test_whole_warps_are_proven_only_for_a_fixed_block(cudac2c):
    source = FOLDER / "meetings.cu", "--kernel", "rows_of_whole_warps", "--block", "32,3"
    assert kernels_with_machines(cudac2c, *source) == {"rows_of_whole_warps"}
    assert kernels_with_machines(cudac2c, *source, "--exact-block") == set()


@pytest.mark.parametrize("target", ["hls", "cpu"])
def test_a_meeting_that_cannot_happen_stops_the_launch(cudac2c, target, tmp_path):
    kernel = """__global__ void kernel(int *words) {
        if (threadIdx.x % 2) __syncwarp(); else __syncthreads();
        __syncwarp();
    }"""
    (tmp_path / "k.cu").write_text(kernel + HOST)
    result = cudac2c("run", "k.cu", "--target", target)
    assert result.returncode != 0, str(result)
    assert "k.cu:2" in result.stderr, str(result)
    assert "waits for a lane that never joins it" in result.stderr, str(result)


def test_a_wait_for_a_later_block_stops_the_launch(cudac2c, tmp_path):
    kernel = """__global__ void kernel(int *arrived) {
        atomicAdd(arrived, 1);
        while (atomicAdd(arrived, 0) < 64) {}
    }"""
    (tmp_path / "k.cu").write_text(kernel + HOST)
    result = cudac2c("run", "k.cu", "--target", "hls")
    assert result.returncode != 0, str(result)
    assert "k.cu:3" in result.stderr, str(result)
    assert "a block cannot wait for a later one" in result.stderr, str(result)


def test_a_burst_in_a_state_machine_needs_a_block_that_fills_it(cudac2c):
    source = ROOT / "tests" / "programs" / "threads" / "tasks_in_state_machines.cu"
    assert_passed(cudac2c("run", source, "--target", "hls", "-O0"))
    result = cudac2c(source, "-o", "k.c")
    assert result.returncode == 1, str(result)
    assert "may be wider than the block" in result.stderr
