"""A design's area on a 7-series device, by Yosys's count."""

import hashlib
import re
import subprocess
from pathlib import Path

from results import RESOURCES, Resources

# The first pattern that matches a cell counts. Distributed memories and shift registers are LUTs.
CELLS = (
    ("RAMB18", "BRAM18", 1),
    ("RAMB36", "BRAM18", 2),
    ("LUT|INV|SRL|RAM(32|64)X1S", "LUT", 1),
    ("RAM(32|64)X1D|RAM128X1S", "LUT", 2),
    ("RAM", "LUT", 4),
    ("FD|LD", "FF", 1),
    ("DSP48", "DSP", 1),
)


def area_of(statistics: str) -> Resources:
    """A line of `stat` has a cell's type and its count; newer versions put the count first."""
    area = dict.fromkeys(RESOURCES, 0)
    for words in map(str.split, statistics.splitlines()):
        if len(words) != 2:
            continue
        count, cell = words if words[0].isdigit() else words[::-1]
        for pattern, resource, size in CELLS:
            if re.match(pattern, cell):
                area[resource] += size * int(count)
                break
    return area


def count_cells(verilog: Path, top: str) -> Resources:
    """This is slow, so the count is kept beside the Verilog, under the digest of that.

    A float operator is mapped once, however many copies there are. Nothing is then simplified
    across its ports, which adds a little to the count. The step `check` only names the cells.
    """
    logic = re.sub(r"//.*", "", verilog.read_text())
    operators = re.findall(r"^module (\w+_f(?:32|64)_\w+)", logic, re.MULTILINE)
    steps = [
        f"hierarchy -top {top}",
        *(f"setattr -mod -set keep_hierarchy 1 {operator}" for operator in operators),
        f"synth_xilinx -flatten -noiopad -noclkbuf -top {top} -run :check",
        "setattr -mod -unset keep_hierarchy",
        "flatten",
    ]
    version = subprocess.run(["yosys", "-V"], capture_output=True, check=True, text=True).stdout
    digest = hashlib.sha256("\n".join([version, *steps, logic]).encode()).hexdigest()
    counts = verilog.with_suffix(f".{digest[:16]}.cells")
    if not counts.exists():
        script = [
            f"read_verilog -sv -defer {verilog.name}",
            *steps,
            f"tee -o {counts.name} stat {top}",
        ]
        subprocess.run(["yosys", "-qq", "-p", "; ".join(script)], cwd=verilog.parent, check=True)
    return area_of(counts.read_text())
