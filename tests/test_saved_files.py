"""However a file was saved, and wherever it lies, it gives the same code as the clean one."""

import json

import pytest

from harness import run

# Each pragma changes the output. No form below moves a line, since comments give their numbers.
CLEAN = """// Größe: one row
#define TILE 8
#pragma FCUDA GRID x_dim=TILE



__global__ void reverse(int *out, const int *in) {
    __shared__ int row[TILE];
    int t = threadIdx.x;
#pragma FCUDA TRANSFER begin name=get pointer=[in] size=[TILE]

    row[t] = in[t];
#pragma FCUDA TRANSFER end
#pragma FCUDA COMPUTE begin name=flip unroll=2
    out[t] = row[TILE - 1 - t];
#pragma FCUDA COMPUTE end
}
"""
GRID = "#pragma FCUDA GRID x_dim=TILE\n"
CONTINUED = CLEAN.replace(" pointer=[in] size=[TILE]\n", " point\\\ner=[in] size=[TILE]")
TUNING = "cudac2c-tuning 1\n# Größe\nlanes=4 banks=4 kernel=reverse\n"

# These apply to any text.
ENCODINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "latin-1": lambda text: text.encode("latin-1"),
    "no-final-newline": lambda text: text.rstrip().encode(),
}

SOURCES = {
    **{name: encode(CONTINUED) for name, encode in ENCODINGS.items()},
    "tabs": CLEAN.replace("    ", "\t").replace(" ", "\t").encode(),
    "comments": CLEAN.replace("begin", "/* end */ begin").replace("=2", "=2 // cores=3").encode(),
    "header": CLEAN.replace(GRID, '#include "grid.h"\n').encode(),
    "macro": CLEAN.replace(
        GRID + "\n", "#define P(x) _Pragma(#x)\nP(FCUDA GRID x_dim=TILE)\n"
    ).encode(),
    "if-0": CLEAN.replace("\n\n\n\n", "\n#if 0\n#pragma FCUDA GRID x_dim=2\n#endif\n").encode(),
}


def translate(prefix, folder, source, *flags, env=None):
    folder.mkdir(exist_ok=True)
    (folder / "k.cu").write_bytes(source)
    (folder / "grid.h").write_text(GRID, encoding="utf-16")
    tool = prefix / "bin" / "cudac2c"
    result = run(tool, folder / "k.cu", "-o", folder / "k.c", *flags, env=env)
    assert (result.returncode, result.stderr) == (0, ""), str(result)
    return (folder / "k.c").read_text()


@pytest.fixture(scope="module")
def clean(prefix, tmp_path_factory):
    code = translate(prefix, tmp_path_factory.mktemp("clean"), CLEAN.encode())
    assert all(part in code for part in ("blockDim.x > 8", "reverse_get(", "reverse_flip("))
    return code


@pytest.mark.parametrize("form", SOURCES)
def test_source(prefix, tmp_path, clean, form):
    assert SOURCES[form] != CLEAN.encode()
    assert translate(prefix, tmp_path, SOURCES[form]) == clean


ODD_NAME = 'it\'s a "café" $(x) `y` */'


@pytest.fixture(scope="module")
def turkish(tmp_path_factory):
    """A locale with a decimal comma, one byte a letter, and its own capital for i."""
    folder = tmp_path_factory.mktemp("locales")
    result = run("localedef", "-i", "tr_TR", "-f", "ISO-8859-9", folder / "tr_TR")
    assert result.returncode == 0, str(result)
    return {"LOCPATH": str(folder), "LC_ALL": "tr_TR"}


IN_ITS_OWN_LOCALE = """#include <locale.h>
#include <stdio.h>
__global__ void halve(float *x) { *x *= 0.5f; }
int main() {
    setlocale(LC_ALL, "");
    float *x;
    cudaMallocManaged(&x, sizeof *x);
    *x = 3;
    halve<<<1, 1>>>(x);
    cudaDeviceSynchronize();
    printf("%.1f", *x);
}
"""


def test_path_and_locale(prefix, cudac2c, tmp_path, clean, turkish):
    assert translate(prefix, tmp_path / ODD_NAME, SOURCES["header"], env=turkish) == clean
    (tmp_path / "k.cu").write_text(IN_ITS_OWN_LOCALE)
    result = cudac2c("run", "k.cu", "--target", "simt", "--stats-json", "k.json", env=turkish)
    assert (result.returncode, result.stdout) == (0, "1,5"), str(result)
    assert json.loads((tmp_path / "k.json").read_text())["kernels"][0]["active_lanes"] >= 1


def test_a_whole_program_with_odd_paths_and_names(cudac2c, tmp_path):
    folder = tmp_path / ODD_NAME
    folder.mkdir()
    source = folder / "l'été $1.cu"
    source.write_text(
        """__global__ void k(int *restrict, int y1) {
            int blockIdx_x = 3, threadIdx_x = 5, threads_x = 7;
            restrict[blockIdx.x * 2 + threadIdx.x] = y1 + blockIdx_x * threadIdx_x + threads_x;
        }
        int main() { int *p; cudaMalloc(&p, 16); k<<<2, 2>>>(p, 1); }""",
        encoding="utf-16",
    )
    result = cudac2c(
        "synth", source, "-o", folder / "hw", env={"TMPDIR": str(folder), "PATH": "/usr/bin:/bin"}
    )
    assert result.last_line.startswith("PASSED"), str(result)


def test_tuning_file(prefix, cudac2c, tmp_path, clean):
    def tuned(data):
        (tmp_path / "t").write_bytes(data)
        return translate(prefix, tmp_path, CLEAN.encode(), "--tuning", tmp_path / "t")

    expected = tuned(TUNING.encode())
    assert expected != clean
    for form in ("cr", "utf-16"):
        assert tuned(ENCODINGS[form](TUNING)) == expected, form
    (tmp_path / "t").write_text(TUNING.replace("ße", "\0"))
    result = cudac2c("k.cu", "--tuning", "t")
    assert result.returncode == 1 and "NUL" in result.stderr, str(result)
