"""Every file below tests/refusals gets the diagnostics that its comments expect, in one run.

`// error: TEXT` or `// warning: TEXT` goes on the line that causes it, and TEXT is a part of the
message. A file that expects only warnings must translate.
"""

import re
from dataclasses import dataclass

import pytest

from harness import find_cases

EXPECTATION = re.compile(r"// (error|warning): (.*?)\s*(?=// (?:error|warning): |$)")
DIAGNOSTIC = re.compile(r"(?:(.+):([1-9]\d*):[1-9]\d*: |\S+: )?(?:fatal )?(error|warning): (.+)")
NOTE = re.compile(r"(?:.+:\d+:\d+: )?note: \S")
EARLIER = "/* an earlier translation */\n"


@dataclass
class Diagnostic:
    file: str | None
    line: int
    severity: str
    message: str
    has_remedy: bool = False


def expectations(path):
    lines = path.read_text(errors="replace").split("\n")
    return [
        (number, severity, text)
        for number, line in enumerate(lines, 1)
        for severity, text in EXPECTATION.findall(line)
    ]


def diagnostics(stderr):
    found = []
    for line in stderr.splitlines():
        if re.match(r"\s*\d* \|", line):  # the quoted source line, or its caret
            continue
        if match := DIAGNOSTIC.match(line):
            found.append(Diagnostic(match[1], int(match[2] or 0), match[3], match[4]))
        elif found and NOTE.match(line):
            found[-1].has_remedy = True
    return found


@pytest.mark.parametrize(
    ("case", "target"),
    [
        pytest.param(case, target, id=f"{case.name}-{target}")
        for case in find_cases("refusals", ("hls",))
        for target in case.targets
    ],
)
def test_is_diagnosed(cudac2c, case, target, tmp_path):
    expected = expectations(case.path)
    assert expected, "the file expects nothing"
    output = tmp_path / "out.c"
    output.write_text(EARLIER)

    result = cudac2c(case.path, "-o", output, "--target", target, *case.flags)

    given = diagnostics(result.stderr)
    unexpected = [d for d in given if d.severity == "error"]
    for line, severity, text in expected:
        place = (str(case.path), line, severity)
        matches = [d for d in given if (d.file, d.line, d.severity) == place and text in d.message]
        assert matches, f"line {line} has no {severity} with '{text}'\n{result}"
        assert all(d.has_remedy for d in matches), f"line {line} has no remedy\n{result}"
        unexpected = [d for d in unexpected if d not in matches]
    assert not unexpected, f"unexpected: {unexpected}\n{result}"

    if any(severity == "error" for _, severity, _ in expected):
        assert result.returncode == 1, str(result)
        assert output.read_text() == EARLIER
        assert list(tmp_path.iterdir()) == [output]
    else:
        assert result.returncode == 0, str(result)
        assert output.read_text() != EARLIER
