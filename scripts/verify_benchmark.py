#!/usr/bin/env python3
"""Prints the CPU time of `verify --target cpu` and of `run`, on a large stencil and two products.

The exit status is 1 if a whole command takes more than 20 times as long under `verify`.

Usage: scripts/verify_benchmark.py [BUILD_DIR [KERNEL...]]
"""

import resource
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
KERNELS = ("stencil", "product", "tiled_product")
MOST_RATIO = 20


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(tool: Path, command: str, kernel: str) -> tuple[float, float]:
    """The seconds of the whole command, and of its launches alone."""
    source = ROOT / "benchmarks" / "runtime" / "verified.cu"
    words: list[str | Path] = [tool, command, source, "--target", "cpu", "--"]
    subprocess.run(words, capture_output=True, check=False)  # fills the build cache
    start = children_seconds()
    output = subprocess.check_output([*words, kernel])
    return children_seconds() - start, float(output.split()[0])


def main() -> int:
    tool = Path(sys.argv[1] if len(sys.argv) > 1 else ROOT / "build") / "bin" / "cudac2c"
    worst = 0.0
    for kernel in sys.argv[2:] or KERNELS:
        run, verify = measure(tool, "run", kernel), measure(tool, "verify", kernel)
        for part, fast, slow in zip(("command", "launches"), run, verify, strict=True):
            print(f"{kernel:14} {part:9} {fast:6.2f} s {slow:6.2f} s {slow / fast:6.1f} times")
        worst = max(worst, verify[0] / run[0])
    return int(worst > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
