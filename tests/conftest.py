"""Fixtures for the built tools."""

import os
from collections.abc import Callable
from pathlib import Path

import pytest
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

from harness import ROOT, Tool


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--build-dir", default=ROOT / "build", help="the build tree to test")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory: pytest.TempPathFactory) -> None:
    """Tests share builds with each other, and not with the user or with earlier test runs."""
    folder = tmp_path_factory.getbasetemp()
    shared = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder
    os.environ["CUDAC2C_CACHE"] = str(shared / "cache")


@pytest.fixture(scope="session")
def prefix(request: pytest.FixtureRequest) -> Path:
    """The build tree, which is laid out like an installed prefix."""
    folder = Path(request.config.getoption("--build-dir")).resolve()
    if not (folder / "bin" / "cudac2c").exists():
        pytest.fail(f"cudac2c is not built in {folder}; run scripts/test", pytrace=False)
    return folder


@pytest.fixture
def cudac2c(prefix: Path, tmp_path: Path) -> Tool:
    return Tool(prefix / "bin" / "cudac2c", tmp_path)


@pytest.fixture
def fcuda(prefix: Path, tmp_path: Path) -> Tool:
    return Tool(prefix / "bin" / "fcuda", tmp_path)


@pytest.fixture
def run_bench(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Callable[..., None]:
    """Runs a module of cocotb tests under Icarus."""
    monkeypatch.syspath_prepend(ROOT / "tests" / "shell")

    def run_bench(
        bench: str, top: str, sources: list[Path], defines: dict[str, int], env: dict[str, str]
    ) -> None:
        icarus = get_runner("icarus")
        icarus.build(
            sources=sources,
            hdl_toplevel=top,
            defines=defines,
            build_args=["-g2005"],
            build_dir=tmp_path,
        )
        tests, failures = get_results(icarus.test(bench, top, seed=1, extra_env=env))
        assert tests > 0
        assert failures == 0

    return run_bench
