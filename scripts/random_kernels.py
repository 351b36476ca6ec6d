#!/usr/bin/env python3
"""Verifies random kernels on a target, and shrinks each one that fails to a small program.

scripts/random_kernels.py --count 1000 --first-seed 5000 -- --target hls --hls bambu
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from array_kernels import ArrayKernels
from control_kernels import ControlKernels
from kernel_text import Kernel, program

BATCH = 32
HANG_SECONDS = 900
NAMED_KERNEL = re.compile(r"error: kernel 'k(\d+)'")


def random_kernel(seed: int) -> Kernel:
    return (ArrayKernels(seed) if seed % 2 else ControlKernels(seed)).kernel()


@dataclass(frozen=True)
class Judge:
    tool: Path
    flags: Sequence[str]

    def complaint(self, kernels: Sequence[Kernel]) -> str | None:
        """What `verify` printed, unless it passed."""
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "random.cu")
            source.write_text(program(kernels))
            command = ["timeout", str(HANG_SECONDS), self.tool, "verify", source, *self.flags]
            result = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        verdicts = [line for line in result.stdout.splitlines() if line.startswith("PASSED: ")]
        is_whole = re.compile(f"PASSED: {len(kernels)} .*; 0 order-dependent bytes exempt").match
        has_passed = result.returncode == 0 and verdicts and all(map(is_whole, verdicts))
        return None if has_passed else f"{result.stderr}{result.stdout}"

    def failures(self, kernels: Sequence[Kernel], most: int = BATCH) -> list[int]:
        """The positions of up to `most` kernels that fail. A crash names none, so it halves."""
        complaint = self.complaint(kernels)
        if complaint is None:
            return []
        named = sorted({int(number) for number in NAMED_KERNEL.findall(complaint)})
        if named or len(kernels) == 1:
            return named[:most] or [0]
        half = len(kernels) // 2
        found = self.failures(kernels[:half], most)
        if len(found) < most:
            found += [half + i for i in self.failures(kernels[half:], most - len(found))]
        return found or [0]


def shrink(judge: Judge, kernel: Kernel) -> Kernel:
    """Takes the boldest simplification that still fails, until none does."""
    passing: set[str] = set()
    while True:
        bodies = {str(body): body for body in kernel.body.simplifications()}
        untried = sorted(bodies.keys() - passing, key=lambda text: (len(text), text))[:BATCH]
        if not untried:
            return kernel
        candidates = [replace(kernel, body=bodies[text]) for text in untried]
        failures = judge.failures(candidates, most=1)
        passing.update(untried[: failures[0]] if failures else untried)
        if failures:
            kernel = candidates[failures[0]]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    built = Path(__file__).resolve().parent.parent / "build" / "bin" / "cudac2c"
    parser.add_argument("--tool", type=Path, default=built)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=BATCH)
    parser.add_argument("--shrink", type=int, default=1, help="failures to shrink (default 1)")
    parser.add_argument("--output", type=Path, default=Path(), help="folder for failing programs")
    parser.add_argument("flags", nargs="*", help="for cudac2c verify, after --")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    judge = Judge(arguments.tool, arguments.flags)
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.count)
    failed = 0
    for start in range(0, len(seeds), BATCH):
        batch = seeds[start : start + BATCH]
        kernels = [random_kernel(seed) for seed in batch]
        for position in judge.failures(kernels):
            failed += 1
            kernel = kernels[position]
            path = arguments.output / f"seed{batch[position]}.cu"
            arguments.output.mkdir(parents=True, exist_ok=True)
            path.write_text(
                program([shrink(judge, kernel) if failed <= arguments.shrink else kernel])
            )
            print(f"seed {batch[position]} fails: {path}", flush=True)
    print(f"{'FAILED' if failed else 'PASSED'}: {failed} of {len(seeds)} kernels failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
