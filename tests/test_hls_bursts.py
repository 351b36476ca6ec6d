"""Each rule of bursts can fail, and the benchmarks' output for Vitis keeps to them all."""

import json
import re

import pytest

from checkers.hls_subset import check_file
from harness import ROOT

LOOP = "for (int i = 0; i < n; i++)"
PIPELINE = "\n#pragma HLS pipeline II=1\n"


def words(subscript, lanes=4, port="widened", guard=""):
    body = f"for (int k = 0; k < {lanes}; k++) {guard} t[k] = {port}[{subscript}];"
    return f"{LOOP} {{{PIPELINE}int at = (n + i) * 4; {body} }}"


# The body of a transfer, and what is wrong with it. `a` and `b` share a bundle.
FAULTS = [
    (f"{LOOP} t[i] = i < 4 ? a[i] : 0;", "under a condition"),
    (f"{LOOP} if (t[i]) a[i] = t[i];", "under a condition"),
    (f"{LOOP} {{ if (t[i]) continue; t[i] = a[i]; }}", "under a condition"),
    (f"{LOOP} {{ t[i] = a[i]; if (t[i]) break; }}", "length is not known"),
    (f"{LOOP} {{ t[i] = a[i]; n -= t[i]; }}", "length is not known"),
    ("for (int i = 0; t[i] < n; i++) t[i] = a[i];", "length is not known"),
    (f"{LOOP} t[i] = a[i] + b[i];", "same direction"),
    (f"{LOOP} {{{PIPELINE}for (int k = 0; k < 2; k++) t[i] += a[i]; }}", "same direction"),
    (f"{LOOP} a[i] += t[i];", "both reads and writes"),
    (f"{LOOP} {{{PIPELINE}memcpy(t, &a[i], 8); }}", "cannot be pipelined"),
    ("memcpy(a, b, n);", "local buffer"),
    ("memcpy(t, narrow, n);", "differ in width"),
    (f"{LOOP} t[i] = live[i];", "volatile"),
    ("memcpy(t, cached, n);", "has a cache"),
    (words("2 * i + k", lanes=2), "not one word of the port"),
    (words("8 * i + k"), "one word at a time"),
    (words("at + k + 1"), "not known to start a word"),
    (words("4 * i + n + k"), "not known to start a word"),
    (words("at + 3 - k"), "do not rise"),
    (words("at + k", guard="if (k < n)"), "under a condition"),
]
# These are faults only where the report calls them bursts.
SINGLES = [
    f"{LOOP} t[i] = a[2 * i];",
    f"{LOOP} t[i] = a[n - i];",
    f"{LOOP} t[i] = a[t[i]];",
    f"{LOOP} {{ int at = i * n; t[i] = a[at]; }}",
    "for (int i = 0; i < n; i += 2) t[i] = a[i];",
    words("at + k", port="a"),
    f"ends: {LOOP} t[i] = a[2 * i];",
]
BURSTS = [
    "if (n > 0) memcpy(t, &a[n], n); memcpy(t, b, 8);",
    f"{LOOP} {{{PIPELINE}int at = 3 * i - i * 2 + n * n; t[i] = a[at]; }} {LOOP} b[i] = t[i];",
    f"{LOOP} t[i] = a[i]; ends: {LOOP} t[i] = a[2 * i]; {words('at + k')}",
]
PORTS = {"a": 0, "b": 0, "narrow": 1, "wide": 1, "live": 2, "cached": 3, "widened": 4}
PARAMETERS = (
    "int *a, float *b, short *narrow, int *wide, volatile int *live, int *cached, int *widened, "
    "int n"
)


def check_transfers(folder, bodies, are_claimed):
    """Gives the violations in each body."""
    text, lines = "#include <string.h>\n", []
    for k, body in enumerate(bodies):
        task = f"/* TRANSFER move. */\nvoid move{k}({PARAMETERS}) {{ int t[8]; {body} }}\n"
        lines.append(range(text.count("\n") + 1, (text + task).count("\n") + 1))
        text += task
    text += f"void top({PARAMETERS}) {{\n#pragma HLS cache port=cached lines=2\n"
    for name, bundle in PORTS.items():
        bits = " max_widen_bitwidth=128" * (name == "widened")
        text += f"#pragma HLS interface mode=m_axi port={name} bundle=g{bundle}{bits}\n"
    text += "".join(f"move{k}({', '.join(PORTS)}, n);\n" for k in range(len(bodies))) + "}\n"
    (folder / "k.c").write_text(text)
    claims = [
        {"task": f"move{k}", "pointer": "a", "writes": False, "is_burst": are_claimed}
        for k in range(len(bodies))
    ]
    report = {"kernels": [{"tasks": [{"name": "top"}], "transfers": claims}]}
    found = check_file(folder / "k.c", report=report)
    return [" ".join(v for v in found if int(v.split(":")[1]) in own) for own in lines]


def test_each_rule_can_fail(tmp_path):
    found = check_transfers(tmp_path, [body for body, _ in FAULTS] + SINGLES + BURSTS, False)
    for (body, cause), violations in zip(FAULTS, found, strict=False):
        assert cause in violations, body
    assert not any(found[len(FAULTS) :])


def test_the_report_may_claim_only_true_bursts(tmp_path):
    found = check_transfers(tmp_path, SINGLES + BURSTS, True)
    assert all("do not rise one element at a time" in text for text in found[: len(SINGLES)])
    assert not any(found[len(SINGLES) :])


def all_benchmarks():
    """As one source, each in a namespace of its own."""
    parts = ['#include "benchmark.h"\n']
    for path in sorted((ROOT / "benchmarks").glob("*.cu")):
        source = path.read_text()
        parts.append(f"namespace {path.stem}_benchmark {{\n{source}}}\n")
        parts += [f"#undef {name}\n" for name in re.findall(r"#define (\w+)", source)]
    return "".join(parts)


@pytest.mark.parametrize("form", ["annotated", "tuned", "plain", "general"])
def test_the_benchmarks_keep_the_rules(cudac2c, tmp_path, form):
    source = all_benchmarks()
    if form in ("plain", "general"):
        source = re.sub(r"(?m)^#pragma FCUDA.*", "", source)
    (tmp_path / "all.cu").write_text(source)
    flags = ["all.cu", "-I", ROOT / "benchmarks", *["--general"] * (form == "general")]
    if form == "tuned":
        flags += ["-DUNROLL=4", "-DMPART=4", "-DCORES=2", "-DPIPELINE=yes"]
    assert cudac2c(*flags).returncode == 0
    report = json.loads(cudac2c("report", *flags, "--json").stdout)

    assert check_file(tmp_path / "all.c", report=report) == []
    for kernel in report["kernels"]:
        bursts = {transfer["writes"] for transfer in kernel["transfers"] if transfer["is_burst"]}
        # This one's rows start at a remainder, and single accesses in one pipeline are faster.
        if (form, kernel["name"].split("::")[-1]) == ("plain", "long_stage"):
            continue
        # The reduction writes one sum, and annotates its guarded read as a computation.
        assert bursts == {False, True} or "reduction" in kernel["name"], kernel["name"]
