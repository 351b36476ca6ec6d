"""The shell's masters, cache and registers, under Icarus, against cocotbext-axi's models."""

import pytest

from harness import ROOT, run, succeeds

BENCHES = ROOT / "tests" / "shell"
# Data bits, beats in a burst, bursts in flight, queue, cache lines, and bytes in a line.
SHAPES = [
    (32, 16, 16, 24, 0, 0),
    (8, 4, 2, 5, 0, 0),
    (128, 1, 1, 1, 0, 0),
    (64, 64, 70, 70, 0, 0),
    (1024, 256, 3, 3, 0, 0),
    (32, 16, 16, 40, 4, 32),
    (16, 2, 4, 4, 1, 2),
    (128, 2, 3, 3, 128, 64),
]


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: "-".join(map(str, shape)))
def test_the_shell_serves_a_core(prefix, tmp_path, run_bench, shape):
    shell = run(prefix / "tests" / "wrap_copier", prefix / "lib/cudac2c/synthesizer", *shape)
    sources = [tmp_path / "copier.v", BENCHES / "copier_core.v"]
    sources[0].write_text(succeeds(shell).stdout)
    defines = {"DATA_BITS": shape[0], "QUEUE": shape[3]}
    flags = [f"-D{name}={value}" for name, value in defines.items()]
    succeeds(run("verilator", "--lint-only", "-Wall", "--top-module", "copier", *flags, *sources))
    run_bench("copier_bench", "copier", sources, defines, {"SHAPE": " ".join(map(str, shape))})


@pytest.mark.parametrize(
    ("flags", "alignment"), [(["--general"], 1), ([], 16)], ids=["general", "wide"]
)
def test_a_synthesized_kernel_runs_between_the_models(
    cudac2c, tmp_path, run_bench, flags, alignment
):
    succeeds(cudac2c(BENCHES / "lookup.cu", "--block", 24, "-o", "lookup.c", *flags))
    succeeds(cudac2c("rtl", "lookup.c", "--top", "lookup", "-o", "lookup.v"))
    succeeds(run("verilator", "--lint-only", "-Wall", tmp_path / "lookup.v"))
    run_bench("lookup_bench", "lookup", [tmp_path / "lookup.v"], {}, {"ALIGNMENT": str(alignment)})
