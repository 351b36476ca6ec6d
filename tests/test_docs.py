"""The manual's commands run and print what it shows, and its links and lists are current.

Each `sh` block runs in a folder with the files that the pages name. A `text` block right after it
is its output, in which `...` stands for anything. A block that ends in `# fails` must exit with 1.
"""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from harness import ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SESSION = re.compile(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL)

# The commands that are not run, by their first words. Their files and options are still checked.
EXEMPT = {
    "scripts/quickstart": "installs packages",
    "scripts/test": "is what runs this test",
    "cmake --install": "installs; test_packaging.py does that in a folder of its own",
    "(cd build && cpack": "installs",
    "scripts/random_kernels.py": "takes minutes",
    "benchmarks/speed/compare.py": "downloads its peers, and takes minutes",
    "cudac2c run -O3 -Xcompiler -fopenmp": "is a benchmark of 256 MiB",
    "cudac2c run benchmarks/fungpu": "is slow to build, which test_fungpu.py does",
}


def manual(name):
    return (ROOT / "docs" / name).read_text()


def fenced(text, language):
    return re.search(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)[1]


def is_exempt(line):
    return line.startswith(tuple(EXEMPT))


def lay_out(top, prefix):
    """Makes `top` look like a built checkout, and gives the reader's own folder within it."""
    shutil.rmtree(top, ignore_errors=True)
    folder = shutil.copytree(ROOT / "examples", top / "build" / "examples")
    shutil.copytree(ROOT / "examples", top / "examples")
    for name in ("kernel", "bin"):
        (folder / name).mkdir()
    links = {
        top / "build" / "bin": prefix / "bin",
        folder / "scripts": ROOT / "scripts",
        folder / "PREFIX": prefix,
    }
    for link, target in links.items():
        link.symlink_to(target)
    files = {
        "app.cpp": fenced(manual("nocl.md"), "cpp"),
        "depths.cu": fenced(manual("diagnostics.md"), "cuda"),
        "kernel/scale.cu": fenced(manual("pragmas.md"), "cuda"),
        "kernels.cu": "__global__ void k() {}\nvoid launch() { k<<<1, 1>>>(); }\n",
        "main.cpp": "void launch();\nint main() { launch(); }\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def assert_shows(output, shown):
    lines = iter(output.splitlines())
    for wanted in filter(str.strip, shown.splitlines()):
        pattern = ".*".join(map(re.escape, wanted.split("...")))
        assert any(re.fullmatch(pattern, line) for line in lines), f"no '{wanted}' in:\n{output}"


def page_case(page):
    links_with_gcc = re.search(r"^g\+\+ ", page.read_text(), re.MULTILINE)
    return pytest.param(
        page, id=page.name, marks=[pytest.mark.plain_runtime] * bool(links_with_gcc)
    )


@pytest.mark.parametrize("page", [page_case(p) for p in PAGES if SESSION.search(p.read_text())])
def test_commands(prefix, tmp_path_factory, page):
    top = tmp_path_factory.getbasetemp() / "manual"  # one path, so that pages share the build cache
    folder = lay_out(top, prefix)
    is_readme = page == PAGES[0]  # which starts in the checkout, and sets its own PATH
    tools = [folder / "bin", *([] if is_readme else [prefix / "bin"]), Path(sys.executable).parent]
    env = {
        "HOME": str(folder),
        "PATH": os.pathsep.join([*map(str, tools), os.defpath]),
        "PKG_CONFIG_PATH": str(prefix / "lib" / "pkgconfig"),
        "MAKEFLAGS": "--always-make",
    }
    for block, shown in SESSION.findall(page.read_text()):
        script = ""
        for line in block.splitlines():
            if is_exempt(line):
                check_without_running(prefix, line)
            elif line:
                script += f"{{ {line}\n}} || exit\n"
        result = run(
            "bash", "-c", f"exec 2>&1\n{script}", cwd=top if is_readme else folder, env=env
        )
        assert result.returncode == (1 if block.endswith("# fails\n") else 0), str(result)
        assert_shows(result.stdout, shown)


def check_without_running(prefix, line):
    program, *words = shlex.split(line, comments=True)
    for word in (program, *words):
        assert not re.match("scripts/|benchmarks/|docs/", word) or any(ROOT.glob(word)), word
    if program == "cudac2c":
        command = (prefix / "bin" / program, words[0], "--help", *words[1:])
    elif program.endswith(".py"):
        command = (sys.executable, ROOT / program, "--help")
    else:
        return
    result = run(*command)
    assert result.returncode == 0, str(result)
    options = re.findall(r" (--\S+)", line.partition(" -- ")[0])
    assert set(options) <= set(re.findall(r"--[-\w]+", result.stdout)), line


def test_each_exemption_is_used():
    blocks = [block for page in PAGES for block, _ in SESSION.findall(page.read_text())]
    lines = "".join(blocks).splitlines()
    assert [start for start in EXEMPT if not any(line.startswith(start) for line in lines)] == []


def test_the_tutorial_shows_the_example():
    assert fenced(manual("step-by-step.md"), "cuda") in (ROOT / "examples" / "blur.cu").read_text()


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^-\w ]", "", title.lower()).replace(" ", "-") for title in titles}


def test_links_and_paths_lead_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
        ours = r"`((?:ir|pragma|passes|translator|runtime|scripts|tests|benchmarks)/[-\w/.]*)[` ]"
        for path in re.findall(ours, prose(page)):
            if "NAME" not in path and not (ROOT / path).exists():
                broken.append(f"{page.name}: {path}")
    assert broken == []


def sources(*folders):
    """The C files' text, with adjacent string literals joined."""
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*.c")]
    return "".join(re.sub(r'"\s+(PRI\w+\s+)?"', "", path.read_text()) for path in paths)


def test_options_variables_and_passes_are_documented(cudac2c):
    text = "".join(page.read_text() for page in PAGES)
    options = r"--[a-z][-\w]*"
    assert set(re.findall(options, cudac2c("--help").stdout)) <= set(re.findall(options, text))
    read = r'(?:getenv|setting)\("(CUDA\w+)"'
    variables = set(re.findall(read, sources("translator", "runtime")))
    assert variables == set(re.findall(r"`(CUDA(?:C2C)?_\w+)`", manual("commands.md")))
    passes = re.search("one of import, (.*), not", cudac2c("--dump-after", "?").stderr)[1]
    assert set(passes.split(", ")) <= set(re.findall(r"`(\w+)`", manual("architecture.md")))


def test_the_diagnostics_page_matches_the_source():
    cells = re.findall(r"^\| (`.*?) \|", manual("diagnostics.md"), re.MULTILINE)
    quoted = re.findall(r"`(.*?)`", "".join(cells))
    patterns = [re.compile(".*".join(map(re.escape, words.split(" ... ")))) for words in quoted]
    code = sources("pragma", "passes", "translator", "runtime")
    literal = r'"((?:\\.|[^"\\\n])*)"'
    literals = "\n".join(re.findall(literal, code))
    assert [p.pattern for p in patterns if not p.search(literals)] == [], "not in the source"
    messages = re.findall(rf'\b(?:diag_error|diag_warning|warn_user)\([^";]*{literal}', code)
    assert len(messages) > 50
    worded = [message for message in messages if re.search("[a-z]{3}", message)]
    missing = [message for message in worded if not any(p.search(message) for p in patterns)]
    assert missing == [], "not in docs/diagnostics.md"
