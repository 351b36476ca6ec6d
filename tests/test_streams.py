"""Asynchronous streams, several devices, epochs and reductions. The programs are in streams/."""

import pytest

from harness import ROOT, assert_passed, run

FOLDER = ROOT / "tests" / "streams"


def build(cudac2c, *arguments):
    result = cudac2c("cc", *arguments, "-o", "program")
    assert result.returncode == 0, str(result)
    return cudac2c.folder / "program"


@pytest.mark.plain_runtime
def test_random_graphs_under_thread_sanitizer(cudac2c):
    """The runtime's sources are built in, so that the sanitizer watches them too."""
    runtime = [path for part in ("api", "cpu") for path in (ROOT / "runtime" / part).glob("*.c")]
    flags = ("-I", ROOT, "-D_GNU_SOURCE=1", "-Xcompiler", "-fsanitize=thread")
    program = build(cudac2c, FOLDER / "random_graphs.cu", *runtime, *flags)
    for threads in ("1", "2", "5"):
        result = run(program, 40, env={"CUDAC2C_THREADS": threads})
        assert_passed(result)
        assert not result.stderr


def test_random_graphs_across_devices(cudac2c):
    assert_passed(cudac2c("run", FOLDER / "random_graphs.cu", "--target", "all", "--", 20))


def test_behaviour_on_each_device(cudac2c):
    program = build(cudac2c, FOLDER / "behaviour.cu", "--target", "all")
    assert_passed(run(program))

    result = run(program, "priorities", env={"CUDAC2C_THREADS": "1"})
    assert_passed(result)
    assert "ended before its kernels did" in result.stderr

    endings = [(how, device) for how in ("return", "blocked") for device in range(3)]
    for how, device in [*endings, ("thread", 0)]:
        result = run(program, "end", how, device)
        printed = "kernel 1\nkernel 2\n" + "host function\n" * (how == "thread")
        assert (result.returncode, result.stdout, result.stderr) == (0, printed, ""), str(result)


@pytest.mark.parametrize(("command", "target"), [("verify", "cpu"), ("run", "reference")])
def test_launches_that_wait_let_host_functions_block(cudac2c, command, target):
    assert_passed(cudac2c(command, FOLDER / "behaviour.cu", "--target", target, "--", "sound"))


@pytest.mark.parametrize("flags", [(), ("-rdc=true",)], ids=["whole", "separate"])
def test_devices(cudac2c, flags):
    result = cudac2c("run", FOLDER / "devices.cu", "--target", "all", *flags)
    assert_passed(result)
    assert "warning: launches of 'recurse' will fail on hls" in result.stderr
    assert "error: kernel 'recurse' cannot run on target hls" in result.stderr


def test_all_targets_refuse_what_none_can_run(cudac2c, tmp_path):
    (tmp_path / "k.cu").write_text('__global__ void odd() { asm("pmevent 1;"); }\nint main() {}\n')
    for flags, status in (((), 1), (("--verify",), 2)):
        result = cudac2c("cc", "k.cu", "--target", "all", *flags)
        assert result.returncode == status, str(result)
        assert result.stderr.count("error:") == 1, str(result)


def test_epochs_chains_and_collections(cudac2c):
    assert_passed(cudac2c("run", FOLDER / "epochs.c", "--sanitize"))


def test_predefined_reductions(cudac2c):
    result = cudac2c("run", FOLDER / "reductions.c", "--target", "all")
    assert_passed(result)
    assert result.stdout.startswith("cudac2c cpu\ncudac2c hls\ncudac2c simt\n")


@pytest.mark.parametrize(("command", "target"), [("run", "all"), ("verify", "hls")])
def test_reductions_with_own_operators(cudac2c, command, target):
    assert_passed(cudac2c(command, FOLDER / "own_operator.cu", "--target", target))


def test_each_file_chooses_its_default_stream(cudac2c):
    source = FOLDER / "default_stream.cu"
    result = cudac2c("cc", "-c", source, "-o", "legacy.o")
    assert result.returncode == 0, str(result)
    assert_passed(run(build(cudac2c, source, "legacy.o", "--default-stream", "per-thread")))
