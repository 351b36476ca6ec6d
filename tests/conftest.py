"""Fixtures for the built tools."""

from pathlib import Path

import pytest

from harness import ROOT, Tool


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--build-dir", default=ROOT / "build", help="the build tree to test")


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
