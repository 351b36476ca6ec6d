"""`--hls bambu` writes lanes and banks out as plain C. That must not change any result."""

import json
import re

import pytest

from harness import ROOT, assert_passed, assert_synthesizable

BAMBU = ("--target", "hls", "--hls", "bambu")
SANITIZERS = (
    "-Xcompiler",
    "-fsanitize=address,undefined",
    "-Xcompiler",
    "-fno-sanitize-recover=all",
)
BENCHMARKS = ROOT / "benchmarks"


def without_pragmas(path):
    return re.sub(r"(?m)^\s*#pragma FCUDA.*$", "", path.read_text())


def test_lanes_touch_only_what_their_threads_would(cudac2c):
    program = ROOT / "tests" / "programs" / "spread" / "lanes.cu"
    assert_passed(cudac2c("run", program, *BAMBU, *SANITIZERS))


@pytest.mark.parametrize("name", ["convolution", "edit_distance", "stencil"])
def test_benchmark_passes_without_its_pragmas(cudac2c, tmp_path, name):
    (tmp_path / "plain.cu").write_text(without_pragmas(BENCHMARKS / f"{name}.cu"))
    assert_passed(cudac2c("run", "plain.cu", "-O0", "-I", BENCHMARKS, *BAMBU))


@pytest.mark.parametrize("has_pragmas", [True, False])
def test_matrix_product_is_in_bambus_dialect(cudac2c, tmp_path, has_pragmas):
    source = BENCHMARKS / "matmul.cu"
    (tmp_path / "k.cu").write_text(source.read_text() if has_pragmas else without_pragmas(source))
    result = cudac2c("k.cu", "-o", "k.c", "-I", BENCHMARKS, *BAMBU)
    assert result.returncode == 0, str(result)
    assert_synthesizable(tmp_path / "k.c")
    text = (tmp_path / "k.c").read_text()
    assert "memcpy" not in text
    assert set(re.findall(r"#pragma HLS (\w+)", text)) <= {"inline"}
    assert ("Bs_bank15[" in text) == (not has_pragmas)


def test_loops_that_multiply_divide_a_named_device(cudac2c, tmp_path):
    stage = """for (int k = 0; k < 16; k++) sum += tile[k] * tile[k * 16 + threadIdx.x];
        __syncthreads(); tile[threadIdx.x] = sum; __syncthreads();"""
    (tmp_path / "k.cu").write_text(
        f"""__global__ void k(int *a) {{ __shared__ int tile[256]; int sum = 0;
        for (int i = threadIdx.x; i < 256; i += 16) tile[i] = a[i];
        __syncthreads(); {stage * 2} a[threadIdx.x] = sum; }}"""
    )

    def dsp_blocks(device):
        flags = ("--block", "16", "--exact-block", "--hls", "bambu", "--json")
        result = cudac2c("report", "k.cu", *flags, "--device", device)
        assert result.returncode == 0, str(result)
        return json.loads(result.stdout)["kernels"][0]["estimated_resources"]["DSP"]

    assert dsp_blocks("xc7z020") <= 220 < dsp_blocks("xc7z045")


def test_a_loop_round_the_lanes_stays_rolled(cudac2c, tmp_path):
    (tmp_path / "k.cu").write_text(
        """__global__ void k(int *a) {
        for (int step = 0; step < 8; step++) { a[threadIdx.x] *= a[16]; __syncthreads(); } }"""
    )
    result = cudac2c("k.cu", "--block", "8", "--exact-block", *BAMBU)
    assert result.returncode == 0, str(result)
    assert re.search(r"#pragma nounroll\n\s*for \(\w+ step", (tmp_path / "k.c").read_text())


def test_threads_keep_their_own_arrays_behind_an_untraced_pointer(cudac2c, tmp_path):
    (tmp_path / "k.cu").write_text(
        """__global__ void k(int **rows, int *out, bool is_own) {
        int own[2], *p = is_own ? own : rows[0];
        p[0] = threadIdx.x; p[1] = 3 * threadIdx.x;
        out[threadIdx.x] = p[0] + p[1]; }
        int main() { int *out, **rows; cudaMalloc(&out, 64); cudaMalloc(&rows, 8);
        k<<<1, 16>>>(rows, out, true); }"""
    )
    assert_passed(cudac2c("verify", "k.cu", *BAMBU))
