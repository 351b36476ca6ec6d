"""NoCL programs, built against our headers and run whole on the simulator."""

import re
import subprocess

import pytest

from harness import ROOT

PROGRAMS = ROOT / "tests" / "nocl"


@pytest.mark.parametrize("name", sorted(path.stem for path in PROGRAMS.glob("*.cpp")))
def test_program_checks_itself(cudac2c, name):
    result = cudac2c("run", PROGRAMS / f"{name}.cpp", "--target", "simt")
    assert (result.returncode, result.last_line) == (0, "Self test: PASSED"), str(result)


# The launch's shape is read from the console, so one executable serves for every shape.
SHAPES = """
#include <NoCL.h>
struct Nothing : Kernel { void kernel() {} };
static int number() {
    int value = 0;
    for (int digit; (digit = getchar()) != ' ';)
        value = 10 * value + digit - '0';
    return value;
}
int main() {
    printf("workload %x%s\\n", getchar(), "!");
    Nothing k;
    int *const fields[] = {&k.blockDim.x, &k.blockDim.y, &k.blockDim.z,
                           &k.gridDim.x, &k.gridDim.y, &k.gridDim.z};
    for (int *field : fields)
        *field = number();
    noclRunKernelAndDumpStats(&k);
}
"""

REFUSED_SHAPES = {
    "32 1 2 64 1 1": "NoCL: blockDim.z != 1 (3D thread blocks not yet supported)",
    "32 1 1 64 1 2": "NoCL: gridDim.z != 1 (3D grids not yet supported)",
    "48 1 1 64 1 1": "NoCL: blockDim.x or blockDim.y is not a power of two",
    "4 4 1 128 1 1": "NoCL: warp size does not divide evenly into block size",
    "64 64 1 1 1 1": "NoCL: block size is too large (exceeds SIMT thread count)",
    "32 1 1 63 1 1": "NoCL: unused SIMT threads (more SIMT threads than CUDA threads)",
    "32 1 1 65 1 1": "gridDim.x is not a multiple of threads available in X dimension",
    "32 1 1 16 5 1": "gridDim.y is not a multiple of threads available in Y dimension",
}


def test_mapper_messages_and_counters(cudac2c, tmp_path):
    (tmp_path / "shapes.cpp").write_text(SHAPES)
    for arguments in (("-c", "shapes.cpp"), ("shapes.o", "-o", "shapes.elf")):
        built = cudac2c("cc", "--target", "simt", *arguments)
        assert built.returncode == 0, str(built)

    def launch(shape, *options):
        command = [cudac2c, "sim", tmp_path / "shapes.elf", *options]
        return subprocess.run(
            command, input=f"{shape} ", capture_output=True, text=True, timeout=60
        )

    for shape, message in REFUSED_SHAPES.items():
        result = launch(shape)
        assert (result.returncode, result.stdout) == (1, f"workload 00000001!\n{message}\n")
    result = launch("64 2 1 8 8 1", "--workload", "large")
    names = ("Cycles", "Instrs", "Susps", "Retries", "DRAMAccs")
    counters = "".join(f"{name}: [0-9a-f]{{8}}\n" for name in names)
    assert re.fullmatch(f"workload 00000000!\n{counters}", result.stdout), result
    assert result.returncode == 0


def test_a_failed_self_test_is_status_1(cudac2c):
    result = cudac2c("run", PROGRAMS / "mapping.cpp", "--target", "simt", "-DSKIPPED_ROWS=4")
    assert (result.returncode, result.last_line) == (1, "Self test: FAILED"), str(result)


def test_other_targets_name_the_right_one(cudac2c):
    result = cudac2c("run", PROGRAMS / "mapping.cpp")
    assert result.returncode == 1, str(result)
    assert "--target simt" in result.stderr
