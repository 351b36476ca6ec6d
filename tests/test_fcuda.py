"""The `fcuda` command: its command line, and each ABI as a separately compiled host calls it."""

import re

import pytest

from harness import STRICT, assert_passed, run

HEADER = """
typedef int DATA;
typedef struct { int low, high; } Pair;
static int twice(int x) { return 2 * x; }
"""

# dst[i] = the source's row mirrored, times `factor`, plus the block's number and bias[0].
SCALE = """
#include <fcuda.h>
#include <string.h>
#include "types.h"

#pragma FCUDA GRID x_dim=8 y_dim=2
#pragma FCUDA COREINFO num_cores=2 pipeline=no
#pragma FCUDA PORTMERGE remove_port_name=src port_id=0
#pragma FCUDA PORTMERGE remove_port_name=bias port_id=1 offset=3 data_pack=yes
#pragma FCUDA PORTMERGE remove_port_name=dst port_id=0
__global__ void scale(long factor, DATA *dst, Pair *bias, const DATA *src) {
#pragma FCUDA PORTMERGE remove_port_name=tile
    __shared__ DATA tile[BLOCKDIM_Y_scale][BLOCKDIM_X_scale];
    int block = blockIdx.y * gridDim.x + blockIdx.x, row = 16 * block + 8 * threadIdx.y;
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[src] size=[8]
    tile[threadIdx.y][threadIdx.x] = src[row + threadIdx.x];
#pragma FCUDA TRANSFER end name=fetch
#pragma FCUDA COMPUTE begin name=mirror
    dst[row + threadIdx.x] = tile[threadIdx.y][7 - threadIdx.x] * factor + block + bias[0].high;
#pragma FCUDA COMPUTE end name=mirror
}
"""

SCALE_SETUP = """
static int memory[300];
static Pair pairs[4] = {{0, 1}, {0, 2}, {0, 3}, {0, 4}};
static dim3 grid = {3, 2, 77777777}, block = {8, 2, 77777777}; /* hosts leave z unset */
int tile[2][8], tags[2][8];

static void reset(void) {
    for (int i = 0; i < 300; i++)
        memory[i] = i * i % 97;
}

/* The source is at 10 and the result at 200. `blocks` has a bit for each that should have run. */
static void expect(unsigned blocks, int bias) {
    for (int i = 0; i < 96; i++) {
        int untouched = (200 + i) * (200 + i) % 97;
        int scaled = memory[10 + (i ^ 7)] * 5 + i / 16 + bias;
        CHECK(memory[200 + i] == (blocks >> i / 16 & 1 ? scaled : untouched));
    }
    reset();
}
"""

STREAM = """
#include <fcuda.h>
__constant__ int table[4];

#pragma FCUDA GRID x_dim=4
#pragma FCUDA PORTMERGE remove_port_name=feed port_id=0
#pragma FCUDA PORTMERGE remove_port_name=dst port_id=0
__global__ void fold(int pairs, int *dst) {
    int chunk = 2 * pairs;
#pragma FCUDA TRANSFER begin name=f type=stream pointer=[feed] local=[table] size=[chunk] rsize=[12]
    int i = blockIdx.x * 4 + threadIdx.x;
    dst[i] = 10 * dst[i] + table[threadIdx.x];
}
"""

STREAM_SETUP = """
static int memory[24] = {0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2};
static dim3 grid = {2, 1, 1}, block = {4, 1, 1};

static void expect(int ran) {
    static const int digits[4] = {159, 260, 371, 482};
    for (int i = 0; i < 8; i++) {
        CHECK(memory[16 + i] == (ran ? digits[i % 4] : 0));
        memory[16 + i] = 0;
    }
}
"""

HOST = """
#include <stdio.h>
#include <fcuda.h>
#include "types.h"
static int faults;
#define CHECK(fact) (void)((fact) || (faults++, printf("line %%d: %%s\\n", __LINE__, #fact)))
%s
int main(void) {
    %s
    puts(faults ? "FAILED" : "PASSED");
    return faults != 0;
}
"""

LAUNCH = "dim3, dim3"
CORES = "dim3, dim3, int, int"
PLAIN = "#include <fcuda.h>\n__global__ void set(int *out) { out[threadIdx.x] = VALUE; }\n"


@pytest.fixture
def translate(fcuda, tmp_path):
    """Translates kernel/k.cu from the folder above it, as FCUDA's scripts do."""

    def translated(source, *flags):
        (tmp_path / "types.h").write_text(HEADER)
        (tmp_path / "kernel").mkdir(exist_ok=True)
        (tmp_path / "kernel" / "k.cu").write_bytes(source.encode())
        result = fcuda("kernel/k.cu", *flags)
        assert result.returncode == 0, str(result)
        return (tmp_path / "kernel" / "fcuda_output" / "k.cu").read_text()

    return translated


@pytest.fixture
def link(prefix, tmp_path):
    """Runs a host with the output, as C and as C++, where the linker checks the prototypes."""

    def linked(output, declarations, statements):
        (tmp_path / "output.c").write_text(output)
        (tmp_path / "host.c").write_text(HOST % (declarations, statements))
        flags = (*STRICT, "-Wno-unused-function", "-fsanitize=address", f"-I{prefix}/include")
        for compiler in (("gcc", "-std=c99", "-pedantic"), ("g++",)):
            result = run(*compiler, *flags, "host.c", "output.c", "-lm", cwd=tmp_path)
            assert result.returncode == 0, str(result)
            assert_passed(run(tmp_path / "a.out"))

    return linked


def parameter_names(output, function):
    parameters = re.search(rf"void {function}\(([^)]*)\)", output)[1]
    return " ".join(re.search(r"(\w+)(\[.*)?$", p)[1] for p in parameters.split(","))


def test_wrappers(translate, link):
    second = (
        "#pragma FCUDA PORTMERGE remove_port_name=dst port_id=0\n"
        "__global__ void stamp(DATA *dst, int mark) { dst[0] = twice(mark); }\n"
    )
    output = translate((SCALE + second).replace("\n", "\r\n"), "-param_core", "-wrapper")
    assert parameter_names(output, "fcuda") == (
        "factor dst_addr bias_addr src_addr gridDim blockDim memport_core0_p0_DATA "
        "memport_core0_p1_Pair memport_core1_p0_DATA memport_core1_p1_Pair en_fcuda1 mark en_fcuda2"
    )
    assert "const int BLOCKDIM_Y_scale = 2;" in output
    assert "void scale_fetch(" in output
    assert "aggregate variable=memport_core1_p1_Pair" in output
    ports = "int *, Pair *, int *, Pair *"
    link(
        output,
        SCALE_SETUP
        + f"""
        void scale(long, DATA *, Pair *, const DATA *, {CORES});
        void fcuda1(long, int, int, int, {LAUNCH}, {ports});
        void fcuda(long, int, int, int, {LAUNCH}, {ports}, int, int, int);
        static int elsewhere[300];""",
        """
        reset();
        scale(5, memory + 200, pairs, memory + 10, grid, block, 1, 0);
        expect(077, 1);
        scale(5, memory + 200, pairs, memory + 10, grid, block, 4, 1);
        expect(042, 1);
        fcuda1(5, 200, 1, 10, grid, block, elsewhere, pairs, memory, pairs);
        expect(052, 2);
        fcuda(5, 200, 2, 10, grid, block, memory, pairs, memory, pairs, 1, 21, 0);
        expect(077, 3);
        fcuda(5, 7, 2, 10, grid, block, memory, pairs, memory, pairs, 2, 21, 1);
        CHECK(memory[7] == 42);
        expect(0, 0);""",
    )


def test_top_keeps_clashing_names_apart(translate, link):
    source = """
    #pragma FCUDA PORTMERGE remove_port_name=p port_id=0
    __global__ void first(int *p, int p_addr) { p[0] = p_addr; }
    __global__ void second(float p_addr, int *out) { out[0] = 2 * p_addr; }"""
    link(
        translate(source, "-wrapper"),
        f"void fcuda(int, int, {LAUNCH}, int *, int, float, int *, int);",
        """
        int memory[2] = {0, 0};
        dim3 one = {1, 1, 1};
        fcuda(1, 7, one, one, memory, 1, 1.5f, memory, 1);
        CHECK(memory[0] == 3 && memory[1] == 7);""",
    )


def test_param_core_merges_ports_and_tags_bursts(translate, link):
    output = translate(SCALE, "-param_core")
    assert parameter_names(output, "scale") == (
        "factor memport_p0 dst_addr src_addr memport_p1 tile tile_tag "
        "gridDim blockDim num_cores core_id"
    )
    link(
        output,
        SCALE_SETUP + f"void scale(long, int *, int, int, Pair *, int[2][8], int[2][8], {CORES});",
        """
        reset();
        scale(5, memory, 200, 10, pairs, tile, tags, grid, block, 1, 0);
        for (int i = 0; i < 16; i++) {
            CHECK(tile[i / 8][i % 8] == memory[90 + i]);
            CHECK(tags[i / 8][i % 8] == (i % 8 ? 0 : 90 + i));
        }
        expect(077, 4);""",
    )


def test_direct_copies_tag_every_element(translate, link):
    link(
        translate(re.sub("#pragma FCUDA TRANSFER.*", "", SCALE), "-param_core"),
        SCALE_SETUP + f"void scale(long, int *, int, int, Pair *, int[2][8], int[2][8], {CORES});",
        """
        reset();
        scale(5, memory, 200, 10, pairs, tile, tags, grid, block, 6, 2);
        for (int i = 0; i < 16; i++)
            CHECK(tags[i / 8][i % 8] == 42 + i);
        expect(004, 4);""",
    )


def test_no_flag_gives_a_function_per_core(translate, link):
    output = translate(SCALE)
    assert "void scale(" not in output
    signature = f"(long, int *, int, int, Pair *, int[2][8], int[2][8], {LAUNCH});"
    link(
        output,
        f"{SCALE_SETUP} void scale_core0{signature} void scale_core1{signature}",
        """
        reset();
        scale_core0(5, memory, 200, 10, pairs, tile, tags, grid, block);
        expect(025, 4);
        scale_core1(5, memory, 200, 10, pairs, tile, tags, grid, block);
        expect(052, 4);""",
    )


@pytest.mark.parametrize(
    ("flags", "declarations", "statements"),
    [
        pytest.param(
            ["-wrapper"],
            f"""void fold_Stream(int *, int, int *, {CORES});
            void fcuda1(int, int, int, {LAUNCH}, int *);
            int table; /* the output no longer defines one */""",
            """fold_Stream(memory + 2, 2, memory + 16, grid, block, 1, 0);
            expect(1);
            fcuda1(2, 2, 16, grid, block, memory);
            expect(1);
            fcuda1(2, 0, 16, grid, block, memory); /* empty chunks */
            fcuda1(2, 3, 16, grid, block, memory); /* chunks that overrun the array */
            expect(0);""",
            id="wrapper",
        ),
        pytest.param(
            ["-param_core"],
            f"void fold_Stream(int, {CORES}, int *, int, int);",
            "fold_Stream(2, grid, block, 1, 0, memory, 2, 16); expect(1);",
            id="param_core",
        ),
        pytest.param(
            [],
            f"void fold_Stream_core0(int, {LAUNCH}, int *, int, int);",
            "fold_Stream_core0(2, grid, block, memory, 2, 16); expect(1);",
            id="no_flag",
        ),
    ],
)
def test_stream(translate, link, flags, declarations, statements):
    link(translate(STREAM, *flags), STREAM_SETUP + declarations, statements)


def test_stream_under_our_own_abi(cudac2c, link, tmp_path):
    (tmp_path / "types.h").write_text(HEADER)
    (tmp_path / "k.cu").write_text(STREAM)
    result = cudac2c("k.cu", "-o", "k.c")
    assert result.returncode == 0, str(result)
    link(
        (tmp_path / "k.c").read_text(),
        STREAM_SETUP + '#include "k.h"',
        """
        CHECK(fold_Stream(memory + 2, 2, memory + 16, grid, block) == 0);
        expect(1);
        CHECK(fold_Stream(memory + 2, 3, memory + 16, grid, block) != 0);
        block.x = 5;
        CHECK(fold_Stream(memory + 2, 2, memory + 16, grid, block) != 0);
        expect(0);""",
    )


def test_a_launch_cannot_pass_a_new_stream_pointer(cudac2c, tmp_path):
    (tmp_path / "k.cu").write_text(STREAM + "int main() { fold<<<1, 4>>>(2, 0); }\n")
    result = cudac2c("run", "k.cu", "--target", "hls")
    assert result.returncode != 0, str(result)
    assert "cannot pass the stream's pointer `feed`" in result.stderr, str(result)


def test_hls_pragmas_keep_their_values(translate):
    source = """
    #define GAP (1 + 1)
    __global__ void k(int *out) {
        for (int i = 0; i < out[0]; i++) {
    #pragma hls pipeline II=GAP rewind // overlaps trips
            out[i + 1] = i;
        }
    }"""
    assert "#pragma HLS pipeline II=2 rewind\n" in translate(source, "-param_core")


def test_options_and_include_path(fcuda, link, tmp_path):
    for folder in ("kernel", "benchmark", "extra"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / f"{folder}.h").write_text(f"#define {folder.upper()} 2\n")
    includes = "#include <kernel.h>\n#include <benchmark.h>\n#include <extra.h>\n"
    (tmp_path / "kernel" / "no_suffix").write_text(includes + PLAIN)
    result = fcuda(
        *(
            "kernel/no_suffix",
            "-preproc-options",
            "-I extra -DVALUE=KERNEL*BENCHMARK*EXTRA+__FCUDA__",
        ),
        *("-Fcuda", "-verbosity=2", "-tree", "-param_core"),
        env={"BENCHMARK_DIR": "benchmark"},
    )
    assert result.returncode == 0, str(result)
    assert re.findall("unknown option `(.*)`", result.stderr) == ["-tree"]
    output = (tmp_path / "kernel" / "fcuda_output" / "no_suffix").read_text()
    assert includes in output
    (tmp_path / "types.h").write_text(HEADER)
    link(
        output.replace(includes, ""),
        f"void set(int *, {CORES});",
        "int out = 0; dim3 one = {1, 1, 1}; set(&out, one, one, 1, 0); CHECK(out == 9);",
    )


def test_failure_writes_nothing(fcuda, tmp_path):
    (tmp_path / "k.cu").write_text("#pragma FCUDA GRID x_dim=0\n" + PLAIN.replace("VALUE", "1"))
    folder = tmp_path / "fcuda_output"
    result = fcuda("k.cu", "-wrapper")
    assert result.returncode == 1, str(result)
    assert "k.cu:1:26: error: `x_dim` cannot be 0" in result.stderr, str(result)
    assert not folder.exists()

    folder.mkdir()
    (folder / "k.cu").write_text("earlier")
    assert fcuda("k.cu", "-wrapper").returncode == 1
    assert [path.read_text() for path in folder.iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    "arguments", [[], ["absent.cu"], ["."], ["a.cu", "b.cu"], ["a.cu", "-preproc-options"]]
)
def test_wrong_usage(fcuda, tmp_path, arguments):
    result = fcuda(*arguments)
    assert result.returncode == 2, str(result)
    assert "error:" in result.stderr
    assert not list(tmp_path.iterdir())


def test_typedefs_stay_for_headers_and_hosts(fcuda, prefix, tmp_path):
    (tmp_path / "row.h").write_text("typedef struct { Cell cells[2]; Mode m; Flag f; } Row;\n")
    (tmp_path / "pair.h").write_text("typedef struct { Real low, high; } Pair;\n")
    (tmp_path / "k.cu").write_text(
        "typedef float Real;\ntypedef const Real *Rows[2];\ntypedef unsigned long long uint64_t;\n"
        '#include "pair.h"\n'
        "typedef const Pair *Pairs;\ntypedef float4 Quad;\ntypedef float (*Line)[3];\n"
        "typedef enum { OFF, ON } Mode;\ntypedef bool Flag;\ntypedef struct { Quad q; } Cell;\n"
        "typedef struct link { struct link *next; Pair pair; } Link, *List;\n"
        '#include "row.h"\n'
        "__global__ void k(Pair *p, uint64_t n, Row *r, List l, Cell *c) {\n"
        "    p[n].low = p->high + r->cells[1].q.y + l->pair.low + c->q.x;\n}\n"
    )
    assert fcuda("k.cu").returncode == 0
    host = '#include "fcuda_output/k.cu"\nRows rows;\nconst float **first = rows;\n'
    host += (
        "float sum(Pairs p, List l, Line m) { Link *n = l->next; return m[n == l][2] + p->low; }\n"
    )
    (tmp_path / "host.c").write_text(host)
    flags = ("-Werror", "-fsyntax-only", "-I.", "-I", prefix / "include")
    result = run("gcc", *flags, "host.c", cwd=tmp_path)
    assert result.returncode == 0, str(result)


def test_plain_translation_takes_the_dialect_beside_launches(cudac2c, fcuda, tmp_path):
    """The unused header of a library that cudac2c lacks does no harm either."""
    (tmp_path / "k.cu").write_text(
        "#include <fcuda.h>\n#ifndef __FCUDA__\n#include <cudnn.h>\n#endif\n"
        "int twice(int x) { return 2 * x; }\n"
        "__global__ void k(int *p) { p[threadIdx.x] = twice(threadIdx.x); }\n"
        "void launch(int *p) { k<<<1, 4>>>(p); }\n"
    )
    assert "cudac2c takes both" in fcuda("k.cu").stderr
    result = cudac2c("k.cu")
    assert result.returncode == 0, str(result)
    (tmp_path / "host.c").write_text(
        '#include "k.c"\nint main(void) {\n    int p[4];\n'
        "    return k(p, (dim3){1, 1, 1}, (dim3){4, 1, 1}) || p[3] != 6;\n}\n"
    )
    assert run("gcc", "host.c", cwd=tmp_path).returncode == 0
    assert run(tmp_path / "a.out").returncode == 0
