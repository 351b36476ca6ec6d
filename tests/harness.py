"""What the tests share: running commands, reading a test file's settings, checking emitted C."""

import contextlib
import itertools
import os
import re
import shlex
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TARGETS = ("reference", "cpu", "hls")
KNOWN_TARGETS = (*TARGETS, "simt")
HANG_SECONDS = 300

STRICT = ("-Wall", "-Wvla", "-Werror", "-Wno-unknown-pragmas", "-Wno-unused-label")
STRICT_COMPILERS = (
    ("gcc", "-std=c99", "-pedantic"),
    ("clang-19", "-std=c99", "-pedantic"),
    ("g++", "-x", "c++"),
)


@dataclass(frozen=True)
class Result:
    """A finished command. Its text, for assertion messages, says how to run it again."""

    args: tuple[str, ...]
    returncode: int
    stdout: str
    stderr: str

    def __str__(self) -> str:
        output = self.stdout[-4000:] + self.stderr[-4000:]
        return f"$ {shlex.join(self.args)}\n{output}[exit status {self.returncode}]"

    @property
    def last_line(self) -> str:
        return self.stdout.rstrip().rpartition("\n")[2]


def run(*args: object, cwd: Path | None = None, env: dict[str, str] | None = None) -> Result:
    """Runs a command with `env` added. If it hangs, it and its children are stopped."""
    argv = tuple(map(str, args))
    with subprocess.Popen(
        argv,
        cwd=cwd,
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        errors="replace",
        process_group=0,
    ) as process:
        try:
            stdout, stderr = process.communicate(timeout=HANG_SECONDS)
        except BaseException:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise
    return Result(argv, process.returncode, stdout, stderr)


@dataclass(frozen=True)
class Tool:
    """A built command. Calling it runs it, by default in the test's temporary folder."""

    path: Path
    folder: Path

    def __call__(
        self, *args: object, cwd: Path | None = None, env: dict[str, str] | None = None
    ) -> Result:
        return run(self.path, *args, cwd=cwd or self.folder, env=env)

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return str(self.path)


@dataclass(frozen=True)
class Case:
    """A one-file test. Its opening comment may hold `// targets: ...` and `// flags: ...` lines."""

    path: Path
    name: str
    targets: tuple[str, ...]
    flags: tuple[str, ...]


def find_cases(folder: str, default_targets: tuple[str, ...]) -> list[Case]:
    """Reads every .cu file below tests/FOLDER."""
    top = ROOT / "tests" / folder
    cases = []
    for path in sorted(top.rglob("*.cu")):
        lines = path.read_text(errors="replace").splitlines()
        opening = "\n".join(itertools.takewhile(lambda line: line.startswith("//"), lines))
        settings = dict(re.findall(r"^// (targets|flags): (.*)$", opening, re.MULTILINE))
        targets = tuple(settings.get("targets", "").replace(",", " ").split()) or default_targets
        if not set(targets) <= set(KNOWN_TARGETS):
            raise ValueError(f"{path}: the targets must be among {KNOWN_TARGETS}")
        name = str(path.relative_to(top).with_suffix(""))
        cases.append(Case(path, name, targets, tuple(shlex.split(settings.get("flags", "")))))
    return cases


def succeeds(result: Result) -> Result:
    assert result.returncode == 0, str(result)
    return result


def assert_passed(result: Result) -> None:
    """A self-checking program must both say so and exit to match."""
    assert result.returncode == 0, str(result)
    assert result.last_line.startswith("PASSED"), str(result)
    assert "FAILED" not in result.stdout, str(result)


def assert_synthesizable(source: Path) -> None:
    """HLS output compiles without a warning as C99 and as C++, and keeps to the subset."""
    for compiler in STRICT_COMPILERS:
        result = run(*compiler, *STRICT, "-S", "-o", os.devnull, source)
        assert result.returncode == 0, str(result)
    result = run(sys.executable, ROOT / "scripts" / "hls_subset.py", source)
    assert result.returncode == 0, str(result)
