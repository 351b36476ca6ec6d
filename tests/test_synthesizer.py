"""The built-in synthesizer on HLS C: its results, its schedules, and what it refuses."""

import re

import pytest

from generators import hls_c
from harness import ROOT, assert_passed, run, succeeds

DESIGNS = ROOT / "tests" / "hls"
STALLS = ("-O0", "--random-stalls", 3, "--memory-latency", 5)
PORTS = "".join(f"#pragma HLS interface m_axi port={port} bundle={port}\n" for port in "ab")


def cosimulate(tool, folder, design):
    (folder / "bench.c").write_text(f'#define DESIGN "{design}"\n#include "{DESIGNS}/twin.h"\n')
    return run(tool, "rtl", design, "--top", "top", "--testbench", "bench.c", *STALLS, cwd=folder)


def assert_lints(folder, verilog):
    succeeds(run("verilator", "--lint-only", "-Wall", "-Wno-DECLFILENAME", verilog, cwd=folder))
    succeeds(run("iverilog", "-g2005", "-o", "/dev/null", verilog, cwd=folder))


@pytest.mark.parametrize("design", sorted(DESIGNS.glob("*.c")), ids=lambda path: path.stem)
def test_the_verilog_does_what_its_c_does(cudac2c, tmp_path, design):
    result = cosimulate(cudac2c, tmp_path, design)
    assert_passed(result)
    assert "warning" not in result.stderr, str(result)
    succeeds(cudac2c("rtl", design, "--top", "top", "-o", "top.v"))
    assert_lints(tmp_path, "top.v")


@pytest.mark.parametrize("first", [0, 8])
def test_random_hls_c_does_what_its_c_does(cudac2c, tmp_path, first):
    seeds = range(first, first + 8)
    (tmp_path / "design.c").write_text(hls_c.design(seeds))
    (tmp_path / "bench.c").write_text(hls_c.testbench(seeds))
    assert_passed(cudac2c("rtl", "design.c", "--top", "top", "--testbench", "bench.c", *STALLS))


def test_a_fault_planted_in_the_scheduler_fails(prefix, tmp_path, monkeypatch):
    monkeypatch.setenv("BROKEN_PASS", "dependences")
    result = cosimulate(prefix / "tests" / "cudac2c_broken", tmp_path, DESIGNS / "ports.c")
    assert result.returncode == 1, str(result)
    assert "differs" in result.stdout
    assert result.last_line.startswith("FAILED")


def synthesize(cudac2c, body, *flags, before=""):
    source = f"{before}void top(int *a, int *b, int n) {{\n{PORTS}{body}\n}}\n"
    (cudac2c.folder / "k.c").write_text(source)
    return cudac2c("rtl", "k.c", "--top", "top", "--schedule", *flags)


FILLED = "int t[64];\n{}\nfor (int i = 0; i < 64; i++) t[i] = a[i];\n"
WINDOW = "it: for (int i = 0; i < 56; i++) b[i] = t[i] + t[i + 1] + t[i + 2] + t[i + 3] + t[i + 4];"
ODOMETER = """unsigned char x = 0, y = 0, z = 0; int s = *a;
it: while (z < n) { b[x] = y; if (++x == s) { x = 0; if (++y == s / 2) { y = 0; z++; } } }"""
SCATTER = "it: for (int i = 0; i < n; i++) {{\n{}\nt[a[i] & 63] *= n; }} b[0] = t[n];"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("it: for (int i = 0; i < n; i++) b[i] = a[i] * n;", r"interval 1\n"),
        ("it: for (int i = 0; i < n; i++) a[i] *= n;", r"interval 1\n"),
        ("it: for (int i = 0; i < n; i++) {\n#pragma HLS pipeline II=3\nb[i] = 1; }", "interval 3"),
        (
            "it: for (int i = 0; i < n; i++) {\n#pragma HLS pipeline off\nb[i] = 1; }",
            "not pipelined",
        ),
        (
            "it: for (int i = 0; i < n; i++) b[i] = a[i] + a[n * i];",
            r"2 \(2 accesses to the bundle",
        ),
        ("it: for (int i = 0; i < n; i++) a[i + 1] = a[i];", "dependence through 'a'"),
        (
            "float s = 0; it: for (int i = 0; i < n; i++) s += a[i]; *b = s;",
            "a recurrence through 's'",
        ),
        ("it: for (int i = 0; a[i]; i++) b[i] = 1;", "the test that ends the loop"),
        (ODOMETER, r"interval 1\n"),
        (FILLED.format("") + WINDOW, r"interval 3 \(5 accesses to a bank of 't', which has 2"),
        (FILLED.format("#pragma HLS bind_storage variable=t type=ram_1p") + WINDOW, "interval 5"),
        (
            FILLED.format("#pragma HLS array_partition variable=t cyclic factor=8") + WINDOW,
            r"interval 1\n",
        ),
        (FILLED.format("") + SCATTER.format(""), "dependence through 't'"),
        (FILLED.format("") + SCATTER.format("").replace("*=", "+="), r"interval 1\n"),
        (
            FILLED.format("") + SCATTER.format("#pragma HLS dependence variable=t inter false"),
            r"interval 1\n",
        ),
    ],
)
def test_a_loop_has_its_interval_and_its_cause(cudac2c, body, expected):
    schedule = succeeds(synthesize(cudac2c, body)).stdout
    assert re.search(rf"loop it, .*{expected}", schedule), schedule


@pytest.mark.parametrize(
    ("body", "bursts"),
    [
        ("for (int i = 0; i < n; i++) b[i] = a[i];", 2),
        ("for (unsigned i = n; i <= 99; i += 2) { b[i] = a[i]; b[i + 1] = a[i + 1]; }", 2),
        ("for (int i = 0; i < n; i++) b[i] = a[2 * i];", 1),
        ("for (int i = n; i > 0; i--) b[i] = a[i];", 0),
        ("for (int i = 0; i < n; i++) if (a[i]) b[i] = 1;", 1),
        ("for (int i = 0; i < n; i++) a[i]++;", 0),
        ("for (int i = 0; i < n; i++) b[i] = ((volatile int *)a)[i];", 1),
        ("for (int i = 0; i < n; i++) b[(unsigned char)i] = a[i];", 1),
        ("for (int i = 0; i < n; i++) { if (a[i] < 0) break; b[i] = 1; }", 0),
    ],
)
def test_bursts_follow_the_manuals_rules(cudac2c, body, bursts):
    assert succeeds(synthesize(cudac2c, body)).stdout.count("(burst)") == bursts


@pytest.mark.parametrize(
    ("inside", "is_flat"),
    [
        ("b[i * 9 + k] = k;", True),
        ("\n#pragma HLS loop_flatten off\nb[i * 9 + k] = k;", False),
        ("t[k] *= n;", False),
    ],
)
def test_a_perfect_nest_is_one_pipeline(cudac2c, inside, is_flat):
    nest = f"outer: for (int i = 0; i < n; i++) inner: for (int k = 0; k < 8; k++) {{ {inside} }}"
    schedule = succeeds(synthesize(cudac2c, FILLED.format("") + nest + " *b = t[n];")).stdout
    assert ("outer/inner" in schedule) == is_flat, schedule


@pytest.mark.parametrize(("array", "responses"), [("a", 1), ("b", 2)])
def test_only_a_write_that_may_be_read_is_awaited(cudac2c, array, responses):
    body = f"for (int i = 0; i < n; i++) b[i] = i; b[-1] = {array}[3];"
    assert succeeds(synthesize(cudac2c, body)).stdout.count("write_done") == responses


@pytest.mark.parametrize(("divisor", "unit"), [("i", "operator"), ("d", "function")])
def test_only_a_pipeline_has_a_pipelined_divider(cudac2c, divisor, unit):
    body = f"int d = *a; for (int i = 1; i < 9; i++) b[i] = n / {divisor} + n % {divisor};"
    schedule = succeeds(synthesize(cudac2c, body)).stdout
    assert re.findall(r"(?m)^(\w+) i32_div", schedule) == [unit]


def test_a_load_waits_until_its_word_is_needed(cudac2c):
    body = "it: for (int i = 0; i < 32; i++) b[i] = (float)t[i] * n * n + t[i + 32];"
    schedule = succeeds(synthesize(cudac2c, FILLED.format("") + body)).stdout
    first, second = map(int, re.findall(r"(\d+):.*load\(t\)", schedule))
    assert second - first >= 8, schedule


def test_a_shorter_clock_takes_more_stages(cudac2c):
    body = "it: for (int i = 0; i < n; i++) b[i] = ((a[i] + n ^ i) - n >> (i & 7)) + i;"
    stages = [
        int(re.search(r"loop it, \S+ (\d+)", synthesize(cudac2c, body, "--clock", clock).stdout)[1])
        for clock in (40, 10, 5)
    ]
    assert stages[0] < stages[1] < stages[2]


STEP = "static void step(int *t) { for (int i = 0; i < 8; i++) t[i]++; } "


@pytest.mark.parametrize(
    ("body", "warning"),
    [
        ("#pragma HLS allocation function instances=f limit=1", "has no 'allocation'"),
        ("#pragma HLS unroll", "it is in no loop"),
        ("#pragma HLS interface ap_fifo port=a", "'a' is on an AXI4 master"),
        ("#pragma HLS array_partition variable=a complete", "'a' lies off chip"),
        ("#pragma HLS cache port=b\n*b = 1;", "must only be read"),
        ("int t[8];\n#pragma HLS array_partition variable=t dim=2", "has no dimension 2"),
        ("int t[8];\n#pragma HLS stream variable=t", "not written by one process"),
        ("while (n--) {\n#pragma HLS pipeline rewind\n*b = n; }", "no 'rewind'"),
        ("while (n--) {\n#pragma HLS unroll\n*b = n; }", "is not unrolled"),
        ("while (n--) {\n#pragma HLS pipeline\nwhile (*a) ++*a; }", "it holds another loop"),
        ("for (; n; n--) {\n#pragma HLS dataflow\nstep(a); step(a); }", "two calls use the bundle"),
        ("while (n--) {\n#pragma HLS dataflow\nif (n) step(a); }", "neither a declaration nor"),
    ],
)
def test_a_pragma_that_is_not_obeyed_is_named(cudac2c, body, warning):
    result = succeeds(synthesize(cudac2c, body, before=STEP))
    assert re.search(rf"k\.c:\d+:\d+: warning: .*{warning}", result.stderr), str(result)


@pytest.mark.parametrize(
    ("before", "body", "error"),
    [
        ("int f(int x) { return x ? f(x - 1) + f(x / 2) : 1; } ", "*b = f(n);", "no recursion"),
        ("void *malloc(unsigned long); ", "*b = *(int *)malloc(n);", "hardware (has no|cannot)"),
        ("", "*b = **(int **)a;", "cannot follow this pointer"),
        ("", "*b = *(int *)(long)n;", "cannot follow this pointer"),
        ("", "static int t[1 << 28]; t[n] = 1; *b = t[*a];", "too large to lie on chip"),
        (
            "",
            "int t[9000];\n#pragma HLS array_partition variable=t cyclic factor=5000\n*b = t[n];",
            "5000 banks",
        ),
    ],
)
def test_c_outside_the_subset_is_refused_by_line(cudac2c, before, body, error):
    result = synthesize(cudac2c, body, "-o", "k.v", before=before)
    assert result.returncode == 1, str(result)
    assert re.search(rf"k\.c:\d+:\d+: error: .*{error}", result.stderr), str(result)
    assert "note: " in result.stderr
    assert not (cudac2c.folder / "k.v").exists()


def test_a_fifo_that_is_read_out_of_order_fails(cudac2c, tmp_path):
    source = (DESIGNS / "dataflow.c").read_text().replace("queue[i] ^ late", "queue[7 - i] ^ late")
    (tmp_path / "reversed.c").write_text(source)
    result = cosimulate(cudac2c, tmp_path, tmp_path / "reversed.c")
    assert result.last_line.startswith("FAILED"), str(result)
    assert "'queue' is read in another order" in result.stdout + result.stderr


def test_a_schedule_ends_with_the_area(cudac2c):
    area = succeeds(synthesize(cudac2c, "*b = (short)*a * (short)n;")).last_line
    assert re.fullmatch(r"area: about \d+ LUTs, \d+ flip-flops, 1 DSP blocks and \d+ BRAM18", area)
    assert " 0 DSP blocks" in succeeds(synthesize(cudac2c, "*b = *a + n;")).last_line
