"""Systems on boards: each board's host on its simulation, and the files for its tools.

The host opens only terminals and files that a test has made."""

import contextlib
import fcntl
import functools
import os
import re
import select
import shutil
import struct
import subprocess
import threading
import tty
import zlib

import pytest

from harness import HANG_SECONDS, ROOT, assert_passed, run, succeeds

FILES = ROOT / "tests" / "boards"
PROGRAM = FILES / "two_kernels.cu"
SMALL = ("--cores", "1", "-O0")
OPTIONS = {"ulx3s": ("--no-bitstream",), "kv260": ("--memory-ports", "2")}
EMULATORS = {
    "kv260": ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"),
    "pynq-z2": ("qemu-arm", "-L", "/usr/arm-linux-gnueabihf"),
}
COMPILERS = {"kv260": "aarch64-linux-gnu-g++", "pynq-z2": "arm-linux-gnueabihf-g++"}
GREET, READ, WRITE, DOWNLOAD, UPLOAD, DONE, DAMAGED, REFUSED = 1, 2, 3, 4, 5, 0x80, 0x81, 0x82


@pytest.fixture(scope="module")
def built(prefix, tmp_path_factory):
    @functools.cache
    def build(board):
        folder = tmp_path_factory.mktemp(board)
        options = ("--board", board, *SMALL, *OPTIONS.get(board, ()))
        assert_passed(run(prefix / "bin" / "cudac2c", "system", PROGRAM, "-o", folder, *options))
        return folder

    return build


@contextlib.contextmanager
def simulated(folder):
    with subprocess.Popen([folder / "board"], stdout=subprocess.PIPE, text=True) as board:
        try:
            path = board.stdout.readline().strip()
            assert path.startswith("/dev/pts/")
            yield path
        finally:
            board.kill()


@contextlib.contextmanager
def terminal():
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    try:
        yield ours, os.ttyname(theirs)
    finally:
        os.close(ours)
        os.close(theirs)


@contextlib.contextmanager
def opened(path):
    line = os.open(path, os.O_RDWR | os.O_NOCTTY)
    try:
        yield line
    finally:
        os.close(line)


def drive(folder, path, *arguments, emulator=(), patience=HANG_SECONDS / 2):
    settings = {"CUDAC2C_DEVICE": f"serial:{path}", "CUDAC2C_SERIAL_TIMEOUT": str(patience)}
    return run(*emulator, folder / "host", *arguments, env=settings)


def assert_cuda_error(result, error, message):
    assert result.returncode == 1, str(result)
    assert result.last_line == f"FAILED: {error}", str(result)
    assert message in result.stderr, str(result)


@pytest.mark.parametrize("board", ["ulx3s", "kv260", "pynq-z2", "u50"])
def test_a_host_passes_on_its_simulated_board(built, board):
    size = 100 if board == "ulx3s" else 1100
    with simulated(built(board)) as path:
        result = drive(built(board), path, size, emulator=EMULATORS.get(board, ()))
    assert_passed(result)
    assert "first: 37023" in result.stdout
    assert b"Verilated" not in (built(board) / "host").read_bytes()
    assert b"Verilated" in (built(board) / "simulated").read_bytes()


# The line.


def checked(text):
    text += struct.pack("<I", zlib.crc32(text) ^ 0xFFFFFFFF)
    return text.replace(b"\x7d", b"\x7d\x5d").replace(b"\x7e", b"\x7d\x5e")


def frame(code, address, word, data=b""):
    return b"\x7e" + checked(struct.pack("<BII", code, address, word) + data)


def assert_answer(line, request, reply):
    os.write(line, request)
    got = b""
    while len(got) < len(reply) and select.select([line], [], [], HANG_SECONDS)[0]:
        got += os.read(line, len(reply) - len(got))
    assert got == reply


def test_the_bridge_keeps_to_its_protocol(built):
    data, end = b"\x7e\x7d\x00\xff\x5e", 256 * 1024
    with simulated(built("ulx3s")) as path, opened(path) as line:
        assert_answer(line, frame(GREET, 0x7E7D, 0), frame(DONE, 0x7E7D, end))
        assert_answer(line, frame(WRITE, 0x1C, 77), frame(DONE, 0x1C, 77))
        assert_answer(line, frame(WRITE, 0x1C, 78)[:-1] + b"!", frame(DAMAGED, 0x1C, 78))
        assert_answer(line, frame(READ, 0x1C, 0), frame(DONE, 0x1C, 77))
        assert_answer(line, frame(UPLOAD, end - 5, 5) + checked(data), frame(DONE, end - 5, 5))
        assert_answer(line, frame(DOWNLOAD, end - 5, 5), frame(DONE, end - 5, 5, data))
        assert_answer(line, frame(DOWNLOAD, end - 4, 5), frame(REFUSED, end - 4, 5))
        assert_answer(line, frame(UPLOAD, 2**32 - 1, 2), frame(REFUSED, 2**32 - 1, 2))
        assert_answer(line, frame(9, 0, 0), frame(REFUSED, 0, 0))
        assert_answer(line, frame(GREET, 1, 0), frame(DONE, 1, end))
        assert_answer(line, frame(READ, 0x1C, 0), frame(DONE, 0x1C, 0))


@contextlib.contextmanager
def faulty_line(path, operation, place, damages_reply):
    """Flips a bit of the first such request, or of its reply, at that byte after the flag."""
    stop = threading.Event()

    def relay(host, board):
        frames, is_damaged = {host: b"", board: b""}, False
        while not stop.is_set():
            for source in select.select([host, board], [], [], 0.05)[0]:
                for byte in os.read(source, 4096):
                    frames[source] = b"" if byte == 0x7E else frames[source] + bytes([byte])
                    is_chosen = frames[host][:1] == bytes([operation]) and not is_damaged
                    is_chosen &= (source == board) == damages_reply
                    is_chosen &= len(frames[source]) == place + 1
                    is_damaged |= is_chosen
                    os.write(board if source == host else host, bytes([byte ^ 0x10 * is_chosen]))

    with terminal() as (host, name), opened(path) as board:
        thread = threading.Thread(target=relay, args=(host, board))
        thread.start()
        try:
            yield name
        finally:
            stop.set()
            thread.join()


def test_a_line_error_is_a_cuda_error(built):
    folder = built("u50")
    faults = [(WRITE, 5, False), (UPLOAD, 2, False), (UPLOAD, 14, False)]
    faults += [(READ, 6, True), (DOWNLOAD, 10, True)]
    with simulated(folder) as path:
        for operation, place, damages_reply in faults:
            with faulty_line(path, operation, place, damages_reply) as name:
                result = drive(folder, name, 16)
            assert_cuda_error(result, "cudaErrorDevicesUnavailable", "the wrong checksum")
        assert_passed(drive(folder, path, 16))


def test_a_host_takes_over_from_one_that_was_killed(built):
    folder = built("u50")
    # These many parts of a launch would keep the system busy for hours.
    endless = [frame(WRITE, 0x1C, 2**31), frame(WRITE, 0, 1)]
    remains = [frame(UPLOAD, 4096, 1000) + b"half\x7d", frame(DOWNLOAD, 0, 3000), b"\x7e\x03"]
    with simulated(folder) as path:
        for left in remains:
            with opened(path) as line:
                assert_answer(line, endless[0], frame(DONE, 0x1C, 2**31))
                assert_answer(line, endless[1], frame(DONE, 0, 1))
                os.write(line, left)
            assert_passed(drive(folder, path, 16))


def test_a_missing_busy_or_silent_device_is_a_cuda_error(built, tmp_path):
    folder = built("ulx3s")
    (tmp_path / "file").write_text("kept")
    for path in (tmp_path / "absent", tmp_path / "file"):
        assert_cuda_error(drive(folder, path), "cudaErrorNoDevice", f"cannot open '{path}'")
    assert (tmp_path / "file").read_text() == "kept"
    assert_cuda_error(drive(folder, ""), "cudaErrorNoDevice", "no serial line is named")
    with terminal() as (_, path):
        result = drive(folder, path, patience=0.2)
        assert_cuda_error(result, "cudaErrorDevicesUnavailable", "has not answered in 0.2 seconds")
        with opened(path) as line:
            fcntl.flock(line, fcntl.LOCK_EX)
            assert_cuda_error(drive(folder, path), "cudaErrorDevicesUnavailable", "another program")


def test_a_host_refuses_another_design(built):
    with simulated(built("u50")) as path:
        result = drive(built("ulx3s"), path)
    assert (result.returncode, result.stdout) == (1, ""), str(result)
    assert "the device has another design" in result.stderr


# The ULX3S's tools.


def test_a_bitstream_is_made_only_if_it_meets_its_clock(cudac2c, tmp_path):
    line = "Info: Max frequency for clock 'clk': %s MHz\\n"
    tools = {
        "yosys": "true",
        "nextpnr-ecp5": f'printf "{line}Info: Routing complete.\\n{line}" 99.00 $REACHED',
        "ecppack": 'echo bits >"$3"',
    }
    for name, script in tools.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    for reached, verdict in (("40.10", "PASSED"), ("39.90", "FAILED")):
        settings = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "REACHED": reached}
        result = cudac2c("system", PROGRAM, "-o", "out", "--board", "ulx3s", *SMALL, env=settings)
        assert f"\nclock: {reached} MHz\n{verdict}" in result.stdout, str(result)
        assert result.last_line.startswith(verdict)
        assert result.returncode == (verdict == "FAILED")
        assert (tmp_path / "out" / "system.bit").exists() == (verdict == "PASSED")


def test_yosys_finds_all_of_the_top_level_and_each_port_has_a_pin(built):
    folder = built("ulx3s")
    sources = re.search("read_verilog.*", (folder / "board.ys").read_text())[0]
    cells = "read_verilog -lib +/ecp5/cells_bb.v"
    script = (
        f"{sources}; {cells}; hierarchy -check -top cudac2c_board; ls; select -list x:* A:top %i"
    )
    listed = succeeds(run("yosys", "-p", script, cwd=folder)).stdout
    ports = re.findall(r"(?m)^cudac2c_board/(\w+)$", listed)
    pins = re.findall(r'LOCATE COMP "(\w+)"', (folder / "board.lpf").read_text())
    assert sorted(ports) == sorted(pins) == ["oscillator", "rx", "tx"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--board zx81", "one of ulx3s, pynq-z2, kv260"),
        ("--board ulx3s --memory-ports 2", "only 1 memory port"),
        ("--board ulx3s --clock 20MHz", "25 MHz or more"),
        ("--board kv260 --device u50", "leave --device out"),
        ("--board kv260 -ccbin aarch64-absent-linux-g++", "install the package g++-aarch64"),
        ("--board kv260 -ccbin riscv64-linux-gnu-g++", "cannot build for the processor"),
    ],
)
def test_wrong_options_are_refused(cudac2c, tmp_path, options, message):
    result = cudac2c("system", PROGRAM, "-o", "out", *options.split())
    assert result.returncode == 2 and message in result.stderr, str(result)
    assert not (tmp_path / "out").exists()


# Cross-compiling.


@pytest.mark.parametrize("board", COMPILERS)
def test_cc_builds_for_the_processor_that_ccbin_names(cudac2c, tmp_path, board):
    succeeds(cudac2c("cc", "-ccbin", COMPILERS[board], "-O0", "-c", PROGRAM, "-o", "program.o"))
    succeeds(cudac2c("cc", "-ccbin", COMPILERS[board], "-O0", "program.o", "-o", "program"))
    assert_passed(run(*EMULATORS[board], tmp_path / "program"))


def test_a_32_bit_host_keeps_each_threads_pointer_across_a_barrier(cudac2c, tmp_path):
    program = ROOT / "tests" / "programs" / "barriers" / "variables.cu"
    succeeds(cudac2c("cc", "-ccbin", COMPILERS["pynq-z2"], "-O0", program))
    assert_passed(run(*EMULATORS["pynq-z2"], tmp_path / "a.out"))


def test_what_a_32_bit_host_would_lay_out_otherwise_is_refused(cudac2c, tmp_path):
    (tmp_path / "a.cu").write_text(
        """struct Matrix { int rows; float *items; };
        __device__ long total;
        __global__ void sized(float *out, size_t n) { out[n] = 0; }
        __global__ void held(Matrix m) { m.items[0] = 0; }
        __global__ void nested(float **rows) { rows[1][0] = 0; }
        __global__ void hidden(void *bytes) { ((long *)bytes)[1] = total; }
        template <class T> __global__ void named(int *out) { *out = T(1); }
        __global__ void fine(long long *out, int n) { size_t i = n; out[i] = 1; }
        int main() { named<unsigned long><<<1, 1>>>(0); named<long long><<<1, 1>>>(0); }"""
    )
    result = cudac2c("cc", "-ccbin", COMPILERS["pynq-z2"], "-O0", "-c", "a.cu")
    refused = re.findall(r"error: .*'([^']+)' \w+( memory that holds)? a pointer", result.stderr)
    names = ["held", "hidden", "named<unsigned long>", "nested", "sized", "total"]
    assert sorted(name for name, _ in refused) == names, str(result)
    assert result.returncode == 1 and not (tmp_path / "a.o").exists()


# Zynq and Alveo.


def test_the_uio_back_end_uses_linuxs_files(prefix, tmp_path):
    home = prefix / "lib" / "cudac2c"
    sources = (FILES / "uio_driver.c", home / "libcudart.a", "-lm", "-Wl,--wrap=mmap")
    succeeds(run("gcc", "-I", home / "include", *sources, "-o", tmp_path / "driver"))
    buffer = "sys/class/u-dma-buf/cudac2c-memory"
    for name, contents in {
        "sys/class/uio/uio0/name": b"axi-pmon\n",
        "sys/class/uio/uio4/name": b"cudac2c\n",
        "sys/class/uio/uio4/maps/map0/size": b"0x0000000000010000\n",
        f"{buffer}/phys_addr": b"0x0000000870100000\n",
        f"{buffer}/size": b"16384\n",
        f"{buffer}/sync_for_cpu": b"",
        f"{buffer}/sync_for_device": b"",
        "dev/cudac2c-memory": (bytes(12288) + b"device").ljust(16384, b"\0"),
        "registers": (bytes(0x30) + b"A").ljust(0x10000, b"\0"),
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(contents)
    with terminal() as (interrupts, path):
        (tmp_path / "dev" / "uio4").symlink_to(path)
        os.write(interrupts, struct.pack("<I", 1))
        result = succeeds(run(tmp_path / "driver", tmp_path, cwd=tmp_path))
        assert os.read(interrupts, 8) == struct.pack("<I", 1)
    assert result.stdout == "870100000 16384 device\n"
    assert (tmp_path / "registers").read_bytes()[0x18] == ord("B")
    assert (tmp_path / "dev" / "cudac2c-memory").read_bytes()[8190:8194] == b"host"
    # An offset, and then a size whose low bits are the direction and a 1.
    to_cpu = "0x0000100000002009\n0x0000300000001009\n"
    assert (tmp_path / buffer / "sync_for_cpu").read_text() == to_cpu
    assert (tmp_path / buffer / "sync_for_device").read_text() == "0x0000100000002005\n"


def test_a_zynq_or_a_card_without_its_design_is_a_cuda_error(built, tmp_path):
    settings = {"CUDAC2C_DEVICE": f"uio:{tmp_path}"}
    result = run(*EMULATORS["kv260"], built("kv260") / "host", env=settings)
    assert_cuda_error(result, "cudaErrorNoDevice", "is named cudac2c")
    result = run(built("u50") / "host", env={"CUDAC2C_DEVICE": f"xrt:{tmp_path}/absent.xclbin"})
    assert_cuda_error(result, "cudaErrorNoDevice", "XRT cannot load the design: there is no file")


def vivado(folder, tmp_path, slack):
    copy = tmp_path / "copy"
    shutil.copytree(folder, copy, dirs_exist_ok=True)
    return run("tclsh", FILES / "vivado_mock.tcl", copy / "vivado.tcl", env={"SLACK": slack})


@pytest.mark.parametrize(("board", "cells", "ports"), [("pynq-z2", 1, 1), ("kv260", 2, 2)])
def test_the_overlay_and_the_block_design_agree(built, tmp_path, board, cells, ports):
    (tmp_path / "base.dts").write_text(
        f"""/dts-v1/; / {{ fpga_full: fpga {{}};
        amba: axi {{ #address-cells = <{cells}>; #size-cells = <{cells}>; }};
        intc: gic: interrupts {{ interrupt-controller; #interrupt-cells = <3>; }};
        clkc: zynqmp_clk: zynqmp_reset: firmware {{}}; }};"""
    )
    succeeds(run("dtc", "-@", "-q", "-o", "base.dtb", "base.dts", cwd=tmp_path))
    overlay = ("-o", "system.dtbo", built(board) / "system.dtso")
    assert succeeds(run("dtc", "-@", "-O", "dtb", *overlay, cwd=tmp_path)).stderr == ""
    succeeds(run("fdtoverlay", "-i", "base.dtb", "-o", "all.dtb", "system.dtbo", cwd=tmp_path))
    found = succeeds(run("fdtget", "-tx", tmp_path / "all.dtb", "/axi/cudac2c", "reg")).stdout
    address, size = found.split()[cells - 1 :: cells]

    commands = succeeds(vivado(built(board), tmp_path, "0.1")).stdout
    assert f"assign_bd_address -offset 0x{address} -range 0x{size} " in commands
    top = (built(board) / "system.v").read_text().split(");")[0]
    interfaces = set(re.findall(r"(\w+)_ARVALID", top))
    assert len(interfaces) == 1 + ports
    assert set(re.findall(r"connect_bd_intf_net .*system/(\w+)", commands)) == interfaces
    for pin in ("ap_clk", "ap_rst_n", "interrupt"):
        assert re.search(f"connect_bd_net .*system/{pin}", commands)
    assert "does not meet its clock" in vivado(built(board), tmp_path, "-0.1").stderr


def test_a_cards_link_names_the_kernel_that_its_script_packages(built, tmp_path):
    commands = succeeds(vivado(built("u50"), tmp_path, "0")).stdout
    kernel = re.search(r"package_xo .*-kernel_name (\w+) -ctrl_protocol user_managed", commands)[1]
    link = (built("u50") / "link.cfg").read_text()
    port = re.search(rf"nk={kernel}:1:(\w+)\nsp=\1\.(\w+):HBM\[0\]", link)[2]
    top = (built("u50") / "system.v").read_text().split(");")[0]
    assert f"module {kernel} (" in top and f"{port}_ARVALID" in top
