"""Equivalent ways to write a kernel get the same hardware and the same vector code.

tests/test_programs.py runs them all, so here only their designs are compared."""

import json

import pytest

from harness import ROOT, succeeds

FOLDER = ROOT / "tests" / "programs" / "spellings"
LAUNCHES = {
    "product": ("--grid", "3,3", "--arg", "n=48"),
    "axpy": ("--grid", "4", "--arg", "n=1000"),
    "stencil": ("--grid", "3,3", "--arg", "n=45"),
    "reduction": ("--grid", "4", "--arg", "n=1000"),
    "convolution": ("--grid", "4", "--arg", "n=1000"),
    "transpose": ("--grid", "3,3", "--arg", "n=45"),
}


def kernels_of(cudac2c, name, *flags):
    report = succeeds(cudac2c("report", FOLDER / f"{name}.cu", "--json", *flags))
    kernels = {kernel["name"]: kernel for kernel in json.loads(report.stdout)["kernels"]}
    assert len(kernels) >= 8
    return kernels


def transfers(kernel):
    return {(each["pointer"], each["writes"], each["is_burst"]) for each in kernel["transfers"]}


# The general design may not assume that a 64-bit index fits an int, so it pays for one on each row.
@pytest.mark.parametrize(
    ("flags", "spread"), [((), 1.1), (("--general",), 1.15)], ids=["default", "general"]
)
@pytest.mark.parametrize("name", LAUNCHES)
def test_spellings_get_the_same_bursts_and_cycles(cudac2c, name, flags, spread):
    kernels = kernels_of(cudac2c, name, *LAUNCHES[name], *flags)
    plain = transfers(kernels["plain"])
    assert all(is_burst for _, writes, is_burst in plain if not writes)
    assert {key: transfers(kernel) for key, kernel in kernels.items()} == dict.fromkeys(
        kernels, plain
    )
    cycles = {key: kernel["estimated_cycles"] for key, kernel in kernels.items()}
    assert max(cycles.values()) <= spread * min(cycles.values()), cycles


def test_strided_clamped_and_three_dimensional_indices_get_bursts(cudac2c):
    report = succeeds(cudac2c("report", FOLDER / "bursts.cu", "--json"))
    found = [transfers(kernel) for kernel in json.loads(report.stdout)["kernels"]]
    assert found == [{("from", False, True), ("to", True, True)}] * 3


def vector_code(kernel):
    """Only a failing assertion's own call may be scalar."""
    notes = [note for note in kernel["notes"] if "__assert_fail" not in note["detail"]]
    return {(note["kind"], note["lanes"], note["detail"]) for note in notes}


@pytest.mark.parametrize("name", LAUNCHES)
def test_spellings_are_vectorized_alike(cudac2c, name):
    kernels = kernels_of(cudac2c, name, "--target", "cpu")
    plain = vector_code(kernels["plain"])
    assert all(lanes >= 16 for kind, lanes, _ in plain if kind == "threads")
    assert {key: vector_code(kernel) for key, kernel in kernels.items()} == dict.fromkeys(
        kernels, plain
    )
