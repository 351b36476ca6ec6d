#!/usr/bin/env python3
"""Measures how near each kernel's hardware comes to its physical limit.

Each launch runs on the simulated Verilog, and must match the reference. Flags after -- go to
cudac2c. docs/benchmark.md defines the limit.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cells import count_cells
from results import RESOURCES, Needs, Resources, Result, chart, errors, table

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


@dataclass(frozen=True)
class Entry:
    kernel: str
    sizes: tuple[str, ...] = ()  # NAME=SIZE, which no scale changes
    flags: tuple[str, ...] = ()

    @property
    def source(self) -> Path:
        return HERE / "kernels" / f"{self.kernel}.cu"


KERNELS = {path.stem: Entry(path.stem) for path in sorted(HERE.glob("kernels/*.cu"))}
FLOAT_PRODUCT, INT_PRODUCT = ("m=200", "k=240", "n=220"), ("m=64", "k=64", "n=64")
LARGE_PRODUCT, LONG_STREAM = ("m=512", "k=256", "n=512"), ("n=1000000",)
LARGE_PLATFORM = ("--device", "xc7vx690t", "--memory-width", "512")
SETS = {
    "kernels": KERNELS,
    "products": {
        "float_200": Entry("matmul", FLOAT_PRODUCT),
        "float_200_tiled": Entry("matmul_tiled", FLOAT_PRODUCT),
        "int_64": Entry("matmul", INT_PRODUCT, ("-DELEMENT=int",)),
        "int_64_tiled": Entry("matmul_tiled", INT_PRODUCT, ("-DELEMENT=int",)),
    },
    "scaling": {
        "product_small": Entry("matmul", LARGE_PRODUCT),
        "product_large": Entry("matmul", LARGE_PRODUCT, LARGE_PLATFORM),
        "stream_small": Entry("saxpy", LONG_STREAM),
        "stream_large": Entry("saxpy", LONG_STREAM, LARGE_PLATFORM),
    },
}
ENTRIES = {name: entry for entries in SETS.values() for name, entry in entries.items()}


class FailureError(Exception):
    pass


def call(*command: object, statuses: tuple[int, ...] = (0,), is_silent: bool = False) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True)
    if done.returncode not in statuses or not (done.stdout or is_silent):
        tail = "\n".join((done.stderr + done.stdout).splitlines()[-12:])
        raise FailureError(f"status {done.returncode} from: {' '.join(words)}\n{tail}")
    return done.stdout


def line_after(prefix: str, output: str) -> str:
    found = re.search(rf"^{prefix}: +(.*)$", output, re.MULTILINE)
    if not found:
        raise FailureError(f"no line '{prefix}:' in:\n{output}")
    return found[1]


def numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\b\d+\b", text)]


@dataclass(frozen=True)
class Bench:
    tool: Path
    folder: Path
    flags: list[str]
    is_quick: bool
    uses_yosys: bool
    resumes: bool

    def statement(self, entry: Entry, scale: float) -> str:
        """What the program says of its launch. Only its source decides that, so it is kept."""
        saved = self.folder / "-".join([entry.kernel, f"{scale:g}", *entry.sizes, "launch.txt"])
        changed = max(path.stat().st_mtime for path in (entry.source, HERE / "problem.h"))
        if not saved.exists() or saved.stat().st_mtime < changed:
            saved.write_text(call(self.tool, "run", entry.source, "--", scale, *entry.sizes))
        return saved.read_text()

    def report(self, entry: Entry, statement: str) -> Any:
        sizes = [f"--arg={size}" for size in re.findall(r"^size: (.*)$", statement, re.MULTILINE)]
        launch = ["--grid", line_after("grid", statement), *sizes, *entry.flags, *self.flags]
        # A design that does not fit is an error, and is reported all the same.
        return json.loads(
            call(self.tool, "report", entry.source, "--json", *launch, statuses=(0, 1))
        )

    def simulate(self, name: str, entry: Entry, scale: float) -> int:
        log = self.folder / f"{name}-{scale:g}.log"
        if not (self.resumes and log.exists()):
            flags = ["--target", "rtl", *entry.flags, *self.flags]
            output = call(self.tool, "verify", entry.source, *flags, "--", scale, *entry.sizes)
            log.write_text(output)
        return numbers(line_after("cycles", log.read_text()))[0]

    def count(self, entry: Entry, top: str) -> Resources:
        path = self.folder / f"{entry.kernel}.c"
        flags = ["--target", "rtl", *entry.flags, *self.flags]
        call(self.tool, entry.source, *flags, "-o", path, is_silent=True)
        try:
            return count_cells(path.with_suffix(".v"), top)
        except subprocess.CalledProcessError as error:
            raise FailureError(f"status {error.returncode} from Yosys") from error

    def measure(self, name: str, scale: float) -> Result:
        entry = ENTRIES[name]
        statement = self.statement(entry, scale)
        report = self.report(entry, statement)
        capacity, estimate = report["capacity"], report["kernels"][0]
        estimated = round(estimate["estimated_cycles"]), estimate["estimated_resources"]
        cycles = estimated[0] if self.is_quick else self.simulate(name, entry, scale)
        area = self.count(entry, estimate["name"]) if self.uses_yosys else estimated[1]
        needs = Needs(*numbers(line_after("needs", statement)))
        limit = needs.limit(report["memory_bits"], capacity["DSP"])
        fits = all(area[resource] <= capacity[resource] for resource in RESOURCES)
        is_guessed = bool(estimate["guessed_loop_lines"])
        return Result(name, scale, limit, cycles, area, fits, *estimated, is_guessed)


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"a set ({', '.join(SETS)}) or one of its entries")
    add("--tool", type=Path, default=ROOT / "build/bin/cudac2c", help="the cudac2c to measure")
    add("--scale", type=float, action="append", help="of the launch, by default 1; repeatable")
    add("--folder", type=Path, default=ROOT / "build/hardware", help="for logs and projects")
    add("--chart", type=Path, help="the SVG to write, by default in that folder")
    add("--quick", action="store_true", help="estimate the cycles too, and simulate nothing")
    add("--yosys", action="store_true", help="count each design's cells")
    add("--resume", action="store_true", help="keep the simulations that the folder has logs of")
    options = parser.parse_args(words)
    if options.yosys and not shutil.which("yosys"):
        parser.error("--yosys needs yosys on the PATH")
    for name in options.names:
        if name not in SETS | ENTRIES:
            parser.error(f"'{name}' is not one of {', '.join(SETS | ENTRIES)}")
    return options


def main() -> int:
    words = [*sys.argv[1:], "--"]
    options = parse_arguments(words[: words.index("--")])
    flags = words[words.index("--") + 1 : -1]
    options.folder.mkdir(parents=True, exist_ok=True)
    bench = Bench(options.tool, options.folder, flags, options.quick, options.yosys, options.resume)
    results, failures = [], []
    for name in (one for word in options.names or ["kernels"] for one in SETS.get(word, [word])):
        for scale in options.scale or [1]:
            try:
                results.append(bench.measure(name, scale))
                print(f"{name}, scale {scale:g}: {results[-1].ratio:.2f}", file=sys.stderr)
            except FailureError as failure:
                failures.append(name)
                print(f"{name}, scale {scale:g}: {failure}", file=sys.stderr)
    if results:
        cycles_source = "estimated" if options.quick else "simulated"
        print(table(results, cycles_source, "by Yosys" if options.yosys else "estimated"))
        print(errors(results, not options.quick, options.yosys), end="", file=sys.stderr)
        (options.chart or options.folder / "chart.svg").write_text(chart(results, cycles_source))
    if failures:
        print(f"FAILED: {', '.join(failures)}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
