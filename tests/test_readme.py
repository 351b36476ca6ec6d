"""The README's C is what its kernel translates to, but for the parts marked as left out."""

import re

from harness import ROOT

ELISION = re.compile(r"^ */\* \.\.\..*\*/\n", re.MULTILINE)


def fenced(language):
    text = (ROOT / "README.md").read_text()
    return re.search(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)[1]


def test_the_example_is_current(cudac2c, tmp_path):
    source = ROOT / "examples" / "reverse.cu"
    assert source.read_text() == fenced("cuda")
    result = cudac2c(source)
    assert result.returncode == 0, str(result)
    output = (tmp_path / "reverse.c").read_text()
    for part in ELISION.split(fenced("c")):
        assert part in output


def test_every_page_is_linked():
    linked = set(re.findall(r"\]\((docs/[^)#]+)", (ROOT / "README.md").read_text()))
    assert linked == {f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md")}
