"""A fixed batch of generated kernels passes, and a planted fault is found and shrunk."""

from dataclasses import replace

import pytest

from kernel_text import Node, statement
from random_kernels import Judge, random_kernel, shrink

BATCH = [random_kernel(seed) for seed in range(12)]


@pytest.mark.parametrize("target", ["hls -O0", "cpu"])
def test_a_fixed_batch_matches_the_reference(cudac2c, target):
    assert Judge(cudac2c.path, ["--target", *target.split()]).complaint(BATCH) is None


def test_a_planted_fault_is_found_and_shrunk(prefix, monkeypatch):
    monkeypatch.setenv("BROKEN_PASS", "lose-sign")
    judge = Judge(prefix / "tests" / "cudac2c_broken", ["-O0"])
    faulty = statement("v0 += ", Node(("(short)(me - 99)",), "1u"), ";")
    body = Node((statement("v1++;"), statement("if (n < 999) {", faulty, "}", keeps=(1,))))
    innocent = replace(BATCH[0], body=Node(("item.half = 1;",)))
    kernel = replace(BATCH[0], body=Node((innocent.body, body)))
    assert judge.failures([innocent, kernel]) == [1]
    smallest = str(shrink(judge, kernel).body)
    assert smallest.strip() == "item.half = 1;v0 += (short)(me - 99);"
