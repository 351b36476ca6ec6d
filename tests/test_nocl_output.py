"""Kernels translated for simt are NoCL classes, with markers just where a warp can diverge."""

from harness import ROOT

FOLDER = ROOT / "tests" / "simt"


def test_runs_on_the_strict_machine(cudac2c, tmp_path):
    assert cudac2c(FOLDER / "kernels.cu", "--target", "simt").returncode == 0
    output = tmp_path / "kernels.cpp"
    assert list(tmp_path.iterdir()) == [output]
    assert "extended" not in output.read_text()
    result = cudac2c("run", FOLDER / "app.cpp", "--target", "simt", "-I", tmp_path)
    assert result.returncode == 0, str(result)
    assert result.last_line == "Self test: PASSED", str(result)


def test_uniform_control_has_no_markers(cudac2c, tmp_path):
    result = cudac2c(FOLDER / "kernels.cu", "--target", "simt", "--kernel", "matrix_product")
    assert result.returncode == 0, str(result)
    text = (tmp_path / "kernels.cpp").read_text()
    assert "struct matrix_product : Kernel" in text
    assert "noclPush" not in text


def test_names_what_the_hardware_lacks(cudac2c, tmp_path):
    source = tmp_path / "count.cu"
    source.write_text("__global__ void count(int *total) { atomicAdd(total, 1); }\n")
    assert cudac2c(source, "--target", "simt").returncode == 0
    assert "SIMTight has no atomics" in (tmp_path / "count.cpp").read_text()
