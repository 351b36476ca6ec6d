"""Fixed batches of generated kernels pass, and a planted fault is found and shrunk."""

from dataclasses import replace

import pytest

from generators import FAMILIES
from generators.judge import Judge, shrink
from generators.text import Node, program, statement
from harness import ROOT, assert_passed, assert_synthesizable, run, succeeds


def batch(families, seeds):
    return [FAMILIES[family](seed).kernel() for family in families.split() for seed in seeds]


@pytest.mark.parametrize(
    ("families", "count", "flags"),
    [
        ("control arrays vectors pointers", 12, "--target hls -O0"),
        ("control arrays vectors pointers", 4, "--target cpu --tolerance 0"),
        ("atomics warps waits", 8, "--target hls -O0"),
        ("atomics warps waits", 3, "--target cpu"),
        ("classes arithmetic", 20, "--target hls -O0"),
        ("classes arithmetic", 4, "--target cpu"),
        (" ".join(FAMILIES), 1, "--target cpu -O0"),
        ("control", 6, "--target simt"),
        ("control", 8, "--hls bambu -O0"),
        ("stencils", 16, "--sanitize"),
        ("overlaps", 48, "--target hls -O0"),
        ("nests", 48, "--target hls -O0"),
        ("loops", 48, "--target hls -O0"),
        ("loops", 48, "--general -O0"),
        ("borders", 12, "--target hls -O0"),
        ("vectors", 2, "--target cpu --tolerance 0 --kernel-compiler gcc"),
        # This processor has none of the instructions that the vector code calls by name.
        ("vectors", 2, "--target cpu --tolerance 0 -march=x86-64"),
    ],
)
def test_a_fixed_batch_matches_the_reference(cudac2c, families, count, flags):
    assert Judge(cudac2c.path, flags.split()).complaint(batch(families, range(count))) is None


def test_random_pointers_become_synthesizable(cudac2c, tmp_path):
    (tmp_path / "k.cu").write_text(program(batch("pointers", range(16))))
    succeeds(cudac2c("k.cu"))
    assert_synthesizable(tmp_path / "k.c")


def test_the_command_takes_families_in_turn(cudac2c, tmp_path):
    command = ROOT / "scripts" / "random_kernels.py", "--tool", cudac2c, "--first-seed", 7
    options = "--count", 2, "--family", "stencils,pointers", "--output", tmp_path, "--shrink", 0
    assert_passed(run(*command, *options, "--", "-O0"))
    result = run(*command, *options, "--", "-DHalves=int")
    assert result.last_line == "FAILED: 1 of 2 kernels failed", str(result)
    assert [path.name for path in tmp_path.iterdir()] == ["pointers7.cu"]


def test_a_planted_fault_is_found_and_shrunk(prefix, monkeypatch):
    monkeypatch.setenv("BROKEN_PASS", "lose-sign")
    judge = Judge(prefix / "tests" / "cudac2c_broken", ["-O0"])
    faulty = statement("v0 += ", Node(("(short)(me - 99)",), "1u"), ";")
    body = Node((statement("v1++;"), statement("if (n < 999) {", faulty, "}", keeps=(1,))))
    innocent = replace(FAMILIES["control"](0).kernel(), body=Node(("item.half = 1;",)))
    kernel = replace(innocent, body=Node((innocent.body, body)))
    assert list(judge.failures([innocent, kernel])) == [1]
    smallest = str(shrink(judge, kernel).body)
    assert smallest.strip() == "item.half = 1;v0 += (short)(me - 99);"
