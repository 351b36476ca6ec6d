"""The benchmarks pass, their checks can fail, and no tuning value changes their results.

Building a program costs far more than running it, so the variants of one benchmark are pasted
into one program, each in a namespace of its own.
"""

import itertools
import re

import pytest

from harness import ROOT, assert_passed, assert_synthesizable, run

FOLDER = ROOT / "benchmarks"
each_benchmark = pytest.mark.parametrize("path", sorted(FOLDER.glob("*.cu")), ids=lambda p: p.stem)

TUNINGS = [
    {"UNROLL": unroll, "MPART": mpart, "CORES": cores, "PIPELINE": pipeline}
    for unroll, mpart, cores, pipeline in itertools.product("134", "124", "123", ("no", "yes"))
]
SANITIZERS = ("-fsanitize=address", "-fsanitize=undefined", "-fno-sanitize-recover=all")

# Slips in each kernel that its program's check must notice. Floats also get a NaN.
SLIPS = {
    "bfs": [("edge < last[t]", "edge < last[t] - 1")],
    "convolution": [("TAPS - 1 - k];\n    result", "k];\n    result"), ("sum = 0", "sum = NAN")],
    "coulomb": [("tile[ty][tx] += sum", "tile[ty][tx] = sum"), ("sum = 0", "sum = NAN")],
    "edit_distance": [("min(replace, gap)", "replace")],
    "lu": [("value -= lower", "value += lower"), ("= value;", "= NAN;")],
    "matmul": [("Bs[k][tx]", "Bs[tx][k]")],
    "reduction": [("stride > 0", "stride > 1")],
    "stencil": [("4 * centre", "3.99f * centre"), ("4 * centre", "NAN")],
    "transpose": [("tile[tx][ty]", "tile[ty][tx]")],
    "walsh": [("high[t] = a - b", "high[t] = b - a")],
    "wavelet": [("= signal[0]", "= signal[1]"), ("= signal[0]", "= NAN")],
}


def tuned(source, tuning):
    return re.sub(rf"\b({'|'.join(tuning)})\b", lambda name: tuning[name[0]], source)


def run_variants(cudac2c, folder, sources, *flags):
    """Builds the sources as one program and runs it."""
    parts = ['#include "benchmark.h"']
    parts += [f"namespace v{i} {{\n{source}}}" for i, source in enumerate(sources)]
    calls = [f'    printf("exit %d\\n", v{i}::main());' for i in range(len(sources))]
    (folder / "variants.cu").write_text("\n".join([*parts, "int main() {", *calls, "}\n"]))
    built = cudac2c("cc", "-O0", *flags, "-I", FOLDER, "variants.cu", "-o", "variants")
    assert built.returncode == 0, str(built)
    return run(folder / "variants")


def run_sanitized(cudac2c, folder, sources):
    flags = itertools.chain.from_iterable(("-Xcompiler", flag) for flag in SANITIZERS)
    return run_variants(cudac2c, folder, sources, "--target", "hls", *flags)


def outputs(result):
    """What each variant printed, ending with its exit status."""
    assert result.returncode == 0, str(result)
    return re.findall(r".*?^exit \d+$", result.stdout + "\n", re.DOTALL | re.MULTILINE)


@each_benchmark
def test_passes_and_agrees_with_the_reference(cudac2c, path):
    result = cudac2c("verify", path, "--target", "all")
    assert_passed(result)
    assert "PASSED" in result.stdout.splitlines()[:-1], str(result)


@each_benchmark
@pytest.mark.parametrize("tuning", [TUNINGS[0], TUNINGS[-1]], ids=["plain", "tuned"])
def test_is_synthesizable(cudac2c, path, tuning, tmp_path):
    result = cudac2c(path, "-o", "out.c", *(f"-D{name}={value}" for name, value in tuning.items()))
    assert result.returncode == 0, str(result)
    assert_synthesizable(tmp_path / "out.c")


@each_benchmark
def test_check_can_fail(cudac2c, path, tmp_path):
    source = path.read_text()
    broken = [re.sub(r"\w+<<<[^;]*;", ";", source)]
    for right, wrong in SLIPS[path.stem]:
        assert source.count(right) == 1
        broken.append(source.replace(right, wrong))

    result = run_variants(cudac2c, tmp_path, [source, *broken], "--target", "cpu")

    verdicts = [output.splitlines()[-2:] for output in outputs(result)]
    assert verdicts == [["PASSED", "exit 0"]] + [["FAILED", "exit 1"]] * len(broken), str(result)


@each_benchmark
def test_tuning_changes_no_result(cudac2c, path, tmp_path):
    source = path.read_text()

    result = run_sanitized(cudac2c, tmp_path, [tuned(source, tuning) for tuning in TUNINGS])

    printed = [output.strip() for output in outputs(result)]
    assert printed[0].endswith("PASSED\nexit 0"), str(result)
    differing = [t for t, output in zip(TUNINGS, printed, strict=True) if output != printed[0]]
    assert not differing


@pytest.mark.parametrize(
    ("right", "wrong", "report"),
    [
        ("C[row * n + col]", "C[row * n + col + 1]", "AddressSanitizer"),
        ("As[ty][k] *", "As[0][k + 1] *", "index 16 out of bounds"),
    ],
    ids=["address", "undefined"],
)
def test_sanitizers_watch_the_generated_c(cudac2c, right, wrong, report, tmp_path):
    source = (FOLDER / "matmul.cu").read_text().replace(right, wrong)
    result = run_sanitized(cudac2c, tmp_path, [source])
    assert result.returncode != 0, str(result)
    assert report in result.stderr, str(result)
