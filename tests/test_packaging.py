"""What other tools find cudac2c by, in an installed prefix with a space in its name."""

import json
import os
import re
import shlex

import pytest

from harness import run

KERNEL = """#include "step.h"
__global__ void fill(int *out) { out[threadIdx.x] = threadIdx.x * STEP + START; }
"""
MAIN = """#include "fill.h"
#include <stdio.h>
int main(void) {
    int out[4];
    dim3 grid = {1, 1, 1}, block = {4, 1, 1};
    return fill(out, grid, block) || printf("%d", out[3]) < 0;
}
"""
PROJECT = """cmake_minimum_required(VERSION 3.20)
project(app C)
find_package(cudac2c 0.1 REQUIRED)
add_executable(app main.c)
cudac2c_add_kernels(app fill.cu OPTIONS --block 4)
target_include_directories(app PRIVATE "my headers")
target_compile_definitions(app PRIVATE START=100)
"""


def output(*command, **keywords):
    result = run(*command, **keywords)
    assert result.returncode == 0, str(result)
    return result.stdout


@pytest.fixture(scope="module")
def installed(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    output("cmake", "--install", prefix, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture
def sources(tmp_path):
    (tmp_path / "my headers").mkdir()
    (tmp_path / "my headers" / "step.h").write_text("#define STEP 2\n")
    (tmp_path / "fill.cu").write_text(KERNEL)
    return tmp_path


def test_cmake_function_follows_headers(installed, sources):
    (sources / "main.c").write_text(MAIN)
    (sources / "CMakeLists.txt").write_text(PROJECT)
    build = sources / "build"
    output("cmake", "-S", sources, "-B", build, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={installed}")
    output("cmake", "--build", build)
    assert output(build / "app") == "106"
    assert "no work to do" in output("cmake", "--build", build)
    (sources / "my headers" / "step.h").write_text("#define STEP 5\n")
    output("cmake", "--build", build)
    assert output(build / "app") == "115"


@pytest.mark.plain_runtime
def test_pkg_config_builds_a_host_program(installed, tmp_path):
    path = {"PKG_CONFIG_PATH": str(installed / "lib" / "pkgconfig")}
    flags = shlex.split(output("pkg-config", "--cflags", "--libs", "cudac2c", env=path))
    (tmp_path / "host.c").write_text(
        "#include <cuda_runtime_api.h>\nint main(void) { void *p; return cudaMalloc(&p, 8); }\n"
    )
    output("gcc", "host.c", *flags, "-o", "host", cwd=tmp_path)
    output(tmp_path / "host")


def test_man_page_matches_the_help(installed):
    help_text = output(installed / "bin" / "cudac2c", "--help")
    page = (installed / "share" / "man" / "man1" / "cudac2c.1").read_text().replace("\\-", "-")
    for command in re.findall(r"^  cudac2c ([a-z]+)", help_text, re.MULTILINE):
        assert f"\n.B {command}\n" in page
    options = r"--[a-z][-a-z]*"
    assert set(re.findall(options, page)) <= set(re.findall(options, help_text))


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("ver", "verify"),
        ("k.cu --sha", "--shared-bytes"),
        ("verify --target a", "all"),
        ("cc --target a", "all any"),
        ("synth --device u25", "u250"),
        ("k.cu --dump-after seri", "serialize"),
    ],
)
def test_completion(installed, tmp_path, line, offered):
    script = """source "$1"; shift; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _cudac2c "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    completion = installed / "share" / "bash-completion" / "completions" / "cudac2c"
    words = (completion, installed / "bin" / "cudac2c", *line.split())
    assert output("bash", "-c", script, "bash", *words, cwd=tmp_path) == f"{offered}\n"


def write_database(folder, *entries):
    (folder / "build").mkdir(exist_ok=True)
    entries = [{"directory": str(folder / "build"), **entry} for entry in entries]
    (folder / "build" / "compile_commands.json").write_text(json.dumps(entries))


@pytest.mark.parametrize(
    "entry",
    [
        {"command": 'nvcc -DSTART="(70 + 7)" --options-file in.rsp -std=c++17 -x cu -c ../fill.cu'},
        {"arguments": ["clang++", "-isystem", "../my headers", "-D", "START=77", "../fill.cu"]},
    ],
    ids=["nvcc", "clang"],
)
def test_flags_come_from_compile_commands(cudac2c, sources, entry):
    write_database(sources, {"file": "../fill.cu", **entry})
    (sources / "build" / "in.rsp").write_text('-I/nowhere -I"../my headers"\n')
    dump = ("fill.cu", "--dump-after", "import", "-o", os.devnull)
    assert "77" in output(cudac2c, *dump, "-p", "build", cwd=sources)
    later = ("-USTART", "-DSTART=55", "-p", "build/compile_commands.json")
    assert "55" in output(cudac2c, *dump, *later, cwd=sources)


def test_unusable_compile_commands(cudac2c, sources):
    def refusal(*arguments):
        result = cudac2c(*arguments, "-p", "build")
        assert result.returncode == 1, str(result)
        return result.stderr

    (sources / "main.cu").touch()
    assert "cannot read 'build/compile_commands.json'" in refusal("fill.cu")
    fill, main = ({"file": f"../{n}.cu", "command": f"nvcc -D{n}"} for n in ("fill", "main"))
    write_database(sources, main)
    assert "has no entry for 'fill.cu'" in refusal("fill.cu")
    write_database(sources, main, fill)
    assert "different flags" in refusal("run", "fill.cu", "main.cu")
    (sources / "build" / "compile_commands.json").write_text("[{")
    assert "is not a compilation database" in refusal("fill.cu")
