"""Grid barriers in simulated hardware, and their faults. tests/language/grid.cu has the rest."""

import pytest

from harness import Tool, succeeds

# The arguments are the kind of launch, its blocks, and one that ends before the barrier.
PROGRAM = """#include <cooperative_groups.h>
__global__ void __launch_bounds__(4) swap(int *data, int leaver) {
    __shared__ int kept[4];
    auto grid = cooperative_groups::this_grid();
    int i = grid.thread_rank(), other = data[grid.size() - 1 - i];
    kept[threadIdx.x] = i;
    if (blockIdx.x == leaver)
        return;
    grid.sync();
    data[i] = other + kept[3 - threadIdx.x];
}
int main(int argc, char **argv) {
    int blocks = atoi(argv[2]), leaver = atoi(argv[3]), n = 4 * blocks, *data, wrong = 0;
    cudaMallocManaged(&data, n * sizeof(int));
    for (int i = 0; i < n; i++)
        data[i] = 100 * i;
    void *arguments[] = {&data, &leaver};
    if (argv[1][0] == 'p')
        swap<<<blocks, 4>>>(data, leaver);
    else
        cudaLaunchCooperativeKernel(swap, blocks, 4, arguments);
    cudaError_t error = cudaGetLastError();
    error = error ? error : cudaDeviceSynchronize();
    for (int i = 0; i < n; i++)
        wrong += data[i] != 100 * (n - 1 - i) + (i ^ 3);
    puts(error || !wrong ? cudaGetErrorName(error) : "wrong");
}
"""


@pytest.mark.parametrize("target", ["reference", "cpu", "hls", "rtl"])
def test_launches_and_their_errors(cudac2c, tmp_path, target):
    (tmp_path / "a.cu").write_text(PROGRAM)
    succeeds(cudac2c("cc", "a.cu", "--target", target, "--resident-blocks", "16", "-o", "a"))
    is_hardware = target in ("hls", "rtl")
    too_large = "cudaErrorCooperativeLaunchTooLarge"
    for arguments, error, message in [
        ("cooperative 16 -1", "cudaSuccess", ""),
        ("cooperative 17 -1", *((too_large, "--resident") if is_hardware else ("cudaSuccess", ""))),
        ("cooperative 257 -1", too_large, "can be resident"),
        ("plain 40 -1", "cudaErrorLaunchFailure", "its launch is not cooperative"),
        ("cooperative 3 1", "cudaErrorLaunchFailure", "a block has ended while others wait"),
    ]:
        result = Tool(tmp_path / "a", tmp_path)(*arguments.split())
        assert result.stdout == error + "\n" and message in result.stderr, str(result)


@pytest.mark.parametrize(
    ("old", "new", "finding"),
    [
        ("grid.sync();", "__syncthreads();", "data race in global memory"),
        ("data[i] = other", "data[i] = data[grid.size() - 1 - i]", "data race in global memory"),
        ("    data[i] = other", "kept[threadIdx.x] = 1; data[i] = other", "race in shared memory"),
    ],
)
def test_verify_finds_faults_between_barriers(cudac2c, tmp_path, old, new, finding):
    (tmp_path / "a.cu").write_text(PROGRAM.replace(old, new))
    result = cudac2c("verify", "a.cu", "--target", "cpu", "-O0", "--", "cooperative", "3", "-1")
    assert finding in result.stderr, str(result)


@pytest.mark.parametrize("target", ["simt", "cpu"])
def test_refused_where_blocks_cannot_wait(cudac2c, tmp_path, target):
    (tmp_path / "a.cu").write_text(PROGRAM)
    result = cudac2c("a.cu", "--target", target)
    assert result.returncode == 1, str(result)
    assert "a.cu:9:" in result.stderr and "split the kernel in two" in result.stderr, str(result)


def test_report_counts_both_phases(cudac2c, tmp_path):
    (tmp_path / "a.cu").write_text(PROGRAM)
    report = succeeds(cudac2c("report", "a.cu")).stdout
    assert "compute2" in report, report
