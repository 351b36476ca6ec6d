#!/usr/bin/env python3
"""Measures how systems scale with their cores, on each interconnect.

Each runs a kernel of benchmarks/hardware on the simulated Verilog, and must match the reference.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
KERNELS = ROOT / "benchmarks" / "hardware" / "kernels"
BEAT_BYTES = 16
# A kernel, its flags, and its arguments.
JOBS = {
    "arithmetic": ("nbody", [], ["n=512"]),
    "memory": ("saxpy", [], ["n=200000"]),
    "product": ("matmul_tiled", [], ["m=128", "k=128", "n=128"]),
    "unshared": ("matmul_tiled", ["--no-sharing"], ["m=128", "k=128", "n=128"]),
}
HEADINGS = "Job | Interconnect | Cores | Cycles | Bytes read | Of the memory's rate"


def number_after(label: str, output: str) -> int:
    found = re.search(rf"(?m)^{label} ([\d,]+)", output)
    if not found:
        sys.exit(f"no '{label}' in:\n{output}")
    return int(found[1].replace(",", ""))


def measure(tool: Path, job: str, interconnect: str, cores: int) -> str:
    kernel, flags, arguments = JOBS[job]
    with tempfile.TemporaryDirectory() as folder:
        command = [str(tool), "system", str(KERNELS / f"{kernel}.cu"), "-o", folder, *flags]
        command += ["--cores", str(cores), "--interconnect", interconnect, "--", *arguments]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    cycles = number_after("cycles:", done.stdout)
    read = number_after("  off chip: reads", done.stdout)
    whole = number_after("system: .* an estimated", done.stdout)
    fabric = number_after("interconnect: .* an estimated", done.stdout)
    return (
        f"| {job} | {interconnect} | {cores} | {cycles:,} | {read:,} "
        f"| {read / BEAT_BYTES / cycles:.0%} | {whole:,} | {fabric:,} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("jobs", nargs="*", metavar="JOB", help=f"of {', '.join(JOBS)}; by default all")
    add("--tool", type=Path, default=ROOT / "build/bin/cudac2c", help="the cudac2c to measure")
    add("--cores", type=int, action="append", help="by default 1, 4, 16 and 64; repeatable")
    add("--interconnect", choices=("tree", "mesh"), action="append", help="by default both")
    options = parser.parse_args()
    if not set(options.jobs) <= set(JOBS):
        parser.error(f"a job is one of {', '.join(JOBS)}")
    print(f"| {HEADINGS} | LUTs | In the interconnect |\n|---|---|{'---:|' * 6}")
    for job in options.jobs or JOBS:
        for interconnect in options.interconnect or ("tree", "mesh"):
            for cores in options.cores or (1, 4, 16, 64):
                print(measure(options.tool, job, interconnect, cores), flush=True)


if __name__ == "__main__":
    main()
