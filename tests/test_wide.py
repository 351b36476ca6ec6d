"""The wide design keeps every result, reaches nothing outside its arrays, and is fast.

The programs of tests/wide aim at its edges. A launch that falls back on the general design would
pass too, so each test also looks for that note.
"""

import json
import re

import pytest

from checkers.hls_subset import check_file
from harness import ROOT, assert_passed, assert_synthesizable, succeeds
from test_hardware_benchmark import FOLDER, SOURCES, as_one_program, statuses

EDGES = ROOT / "tests" / "wide"
PROGRAMS = [
    "streams",
    "images",
    "loops",
    "blocks",
    "cases",
    "replicas",
    "tables",
    "marks",
    "caches",
    "open_blocks",
    "chains",
]
# These may keep the general design.
IRREGULAR = {
    "returns_in_loop",
    "returns_beside_loop",
    "diagonal_totals",
    "shares_a_scalar",
    "skips",
}
# Some of its launches break an assumption on purpose.
FALLS_BACK = {"trips_overlap_backwards", "guarded_by_data", "short_table", "short_input"}
# Only hardware overlaps the stages, and relies on the distances of dependences.
SIMULATED = {
    "streams": ["both_halves", "stored_reversed"],
    "images": ["clamped_cross"],
    "loops": ["cell_for_each_trip", "normalizes"],
    "blocks": ["column_totals", "compacts"],
    "cases": ["frame", "two_rows_back"],
    "replicas": ["bins_on_both_sides", "counts_what_it_looks_up"],
    "tables": ["weighs", "takes_a_column", "updates_either"],
    "marks": ["keeps_large", "trims_halo", "advances_frontier"],
    "caches": ["repeats", "fetches"],
    "open_blocks": ["descends"],
    "chains": ["stops_at_a_mismatch"],
}
STALLING = {"CUDAC2C_RANDOM_STALLS": "7"}


def kernels_in(text):
    return re.findall(r"__global__ void (\w+)", text)


def wide_kernels(output):
    """With those that have the ragged design."""
    return set(
        re.findall(r"on successive steps.*\nstatic void (\w+)_pipeline\(", output.read_text())
        + re.findall(r"static void (\w+)_begin_rows\(", output.read_text())
    )


def assert_passed_as_designed(result):
    assert_passed(result)
    fallen = re.findall(r"a launch of '(\S+)' takes its slower general design", result.stderr)
    assert set(fallen) <= FALLS_BACK, str(result)


def assert_keeps_the_rules(output):
    assert_synthesizable(output)
    assert check_file(output, bursts=True) == []


def with_only(text, kept):
    for name in set(kernels_in(text)) - set(kept):
        text = re.sub(rf"(?ms)^__global__ void {name}\(.*?^}}\n", "", text)
        text = re.sub(rf"\b{name}<<<[^;]*;", "", text)
    return text


@pytest.mark.parametrize("name", PROGRAMS)
def test_edges_match_the_reference_within_their_arrays(cudac2c, name):
    flags = ["-O0", "--tolerance", 0, "--sanitize", "-Xlinker", "--wrap=cudac2c_is_padded"]
    assert_passed_as_designed(cudac2c("verify", EDGES / f"{name}.cu", *flags))


@pytest.mark.parametrize("name", PROGRAMS)
def test_edges_get_the_wide_design(cudac2c, tmp_path, name):
    source = EDGES / f"{name}.cu"
    succeeds(cudac2c(source, "-o", "k.c"))
    assert set(kernels_in(source.read_text())) - wide_kernels(tmp_path / "k.c") <= IRREGULAR
    assert_keeps_the_rules(tmp_path / "k.c")


@pytest.mark.parametrize("name", SIMULATED)
def test_edges_match_the_reference_in_hardware(cudac2c, tmp_path, name):
    (tmp_path / "k.cu").write_text(with_only((EDGES / f"{name}.cu").read_text(), SIMULATED[name]))
    flags = ["--target", "rtl", "-O0", "--tolerance", 0, "-I", EDGES]
    assert_passed_as_designed(cudac2c("verify", "k.cu", *flags, env=STALLING))


def test_the_benchmarks_get_the_wide_design(cudac2c, tmp_path):
    succeeds(cudac2c(as_one_program(tmp_path, SOURCES), "-o", "k.c"))
    assert len(wide_kernels(tmp_path / "k.c")) == len(SOURCES)
    assert_keeps_the_rules(tmp_path / "k.c")


def test_the_benchmarks_match_the_reference_at_odd_sizes(cudac2c, tmp_path):
    program = as_one_program(tmp_path, SOURCES)
    for scale in (0.0013, 0.037):
        result = cudac2c("verify", "-O0", program, "--", scale)
        assert_passed_as_designed(result)
        assert statuses(result) == dict.fromkeys(SOURCES, "0")


def simulate(cudac2c, name, scale, env=None):
    source = FOLDER / "kernels" / f"{name}.cu"
    result = cudac2c("run", source, "--target", "rtl", "--", scale, env=env)
    assert_passed_as_designed(result)
    return result.stdout + result.stderr


@pytest.mark.parametrize("name", ["dot", "histogram", "scan", "spmv", "transpose"])
def test_a_benchmark_passes_in_hardware_with_stalls(cudac2c, name):
    simulate(cudac2c, name, 0.037, STALLING)


@pytest.mark.parametrize("name", ["saxpy", "blur", "jacobi"])
def test_a_stream_takes_at_most_twice_the_cycles_of_its_bytes(cudac2c, name):
    simulate(cudac2c, name, 0.037, STALLING)
    text = simulate(cudac2c, name, 1)
    traffic = re.search(r"(?m)^needs: (\d+) bytes read, (\d+) written", text).groups()
    limit = max(map(int, traffic)) / 16
    assert limit < int(re.search(r"(?m)^cycles: (\d+)$", text)[1]) <= 2 * limit


NEAR_THEIR_LIMITS = {
    "cases": {
        "clamped_channels": ("--grid=40,60", "--arg=w=640", "--arg=h=480"),
        "middle_of_five": ("--grid=40,60", "--arg=w=640", "--arg=h=480"),
        "last_row_is_short": ("--grid=1600", "--arg=n=100001", "--arg=w=200"),
        "two_for_each_thread": ("--grid=800", "--arg=n=102000"),
        "caps": ("--grid=40,60", "--arg=w=640", "--arg=h=480", "--arg=pitch=640"),
        "masked": ("--grid=1600", "--arg=n=100001"),
        "enlarges": ("--grid=40,60", "--arg=w=640", "--arg=h=480"),
        "two_on_each_trip": ("--grid=16", "--arg=n=102000"),
        "rows_by_warps": ("--grid=16", "--arg=w=600", "--arg=h=400"),
        "running_sums": ("--grid=8", "--arg=w=512", "--arg=h=200"),
    },
    "replicas": {
        "counts": ("--grid=1600", "--arg=n=100001"),
        "fewer_bins_than_bytes": ("--grid=4700", "--arg=n=300001"),
        "short_table": ("--grid=4700", "--arg=n=300001"),
        "mixes": ("--grid=80", "--arg=n=5000", "--arg=length=64"),
    },
    "blocks": {"strides_to_a_size": ("--grid=1", "--arg=last=100000")},
    "tables": {
        "transforms_blocks": ("--grid=1600",),
        "filters": ("--grid=1600", "--arg=n=100001"),
    },
}


@pytest.mark.parametrize("name", NEAR_THEIR_LIMITS)
def test_irregular_forms_come_near_their_limits(cudac2c, tmp_path, name):
    launches = NEAR_THEIR_LIMITS[name]
    (tmp_path / "k.cu").write_text(with_only((EDGES / f"{name}.cu").read_text(), launches))
    flags = [flag.replace("=", f"={key}:", 1) for key, own in launches.items() for flag in own]
    report = json.loads(succeeds(cudac2c("report", "k.cu", "-I", EDGES, "--json", *flags)).stdout)
    ratios = {k["name"]: k["estimated_cycles"] / k["limit"]["cycles"] for k in report["kernels"]}
    assert ratios.keys() == launches.keys()
    assert max(ratios.values()) < 3, ratios


def test_only_loads_with_near_neighbours_get_a_cache(cudac2c, tmp_path):
    succeeds(cudac2c(EDGES / "caches.cu", "-o", "k.c"))
    tops = re.findall(r"(?ms)^int (\w+)\([^;{]*{(.*?)^}", (tmp_path / "k.c").read_text())
    cached = {(top, port) for top, body in tops for port in re.findall(r"cache port=(\w+)", body)}
    assert cached == {
        ("copies_segments", "in"),
        ("repeats", "pattern"),
        ("fetches", "texture_texture_data"),
    }


BURSTING = {
    "marks": "keeps_large(Ints(N), Ints(N), 0, N)",
    "caches": "repeats(Data<short>(N), Ints(N), N, N)",
}


@pytest.mark.parametrize("name", BURSTING)
def test_guarded_stores_and_cached_loads_move_in_bursts(cudac2c, tmp_path, name):
    kernel, arguments = BURSTING[name].split("(", 1)
    text = with_only((EDGES / f"{name}.cu").read_text(), [kernel]).replace("main()", "unused()")
    launch = f"const int N = 9001; {kernel}<<<blocks(N, 64), 64>>>({arguments};"
    (tmp_path / "k.cu").write_text(f"{text}int main() {{ {launch} }}")
    result = cudac2c("verify", "k.cu", "--target", "rtl", "-O0", "-I", EDGES)
    assert_passed_as_designed(result)
    assert int(re.search(r"\((\d+)%\) in bursts", result.stdout)[1]) >= 99


# Another stream may be writing what these leave alone: the other half of `place`, and most counts.
SPARING = """
struct Body { int2 place; int speed; };
__global__ void nudges(Body *bodies, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) bodies[i].place.x += bodies[i].speed;
}
__global__ void marks(const int *flags, float *counts, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && flags[i]) atomicAdd(&counts[i], 1.0f);
}
"""


def test_nothing_is_written_back_that_the_kernel_does_not_touch(cudac2c, tmp_path):
    (tmp_path / "k.cu").write_text(SPARING)
    succeeds(cudac2c("k.cu", "--block", 64, "-o", "k.c"))
    text = (tmp_path / "k.c").read_text()
    assert "flags_in[" in text
    assert "bodies_out" not in text
    before_stores = re.findall(r"(.*)\n\s*counts\[.*\] = ", text)
    assert before_stores
    assert all(re.search(r"if \(.* != .*counts_as_fetched", line) for line in before_stores)


@pytest.mark.parametrize(
    ("name", "kernel", "sizes", "accesses"),
    [
        ("tables", "takes_a_column", ["w=640", "h=6400"], 6400),
        ("tables", "finds_first", ["n=6400", "m=50"], 6400 * 50),
        ("tables", "updates_either", ["n=6400", "w=9"], 6400 * 2),
        ("chains", "stops_at_a_mismatch", ["n=6400", "trips=16"], 6400 * 16),
        ("chains", "jumps_twice", ["n=6400"], 6400 * 3),
        ("chains", "tests_in_turn", ["n=6400"], 6400 * 4),
    ],
)
def test_single_accesses_do_not_wait_for_each_other(cudac2c, name, kernel, sizes, accesses):
    launch = ["--kernel", kernel, "--grid=100", *(f"--arg={size}" for size in sizes)]
    report = json.loads(succeeds(cudac2c("report", EDGES / f"{name}.cu", "--json", *launch)).stdout)
    assert report["kernels"][0]["estimated_cycles"] < 2 * accesses
