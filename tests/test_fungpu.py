"""FunGPU gives the values of a plain evaluator, collects its garbage, and explains its errors."""

import ctypes
import math
import random
import re

import pytest

from harness import ROOT, Tool, run

FOLDER = ROOT / "benchmarks" / "fungpu"
SOURCES = [*sorted(FOLDER.glob("*.c")), *sorted(FOLDER.glob("*.cu"))]

# Parallel calls, a letrec that is not all lambdas, and every kind of instruction.
MIXED = """
(letrec ([base (expt 2 3)]
         [tree (if (> base 1)
                   (lambda (depth leaf)
                     (if depth
                         (+ (tree (- depth 1) leaf) (tree (- depth 1) (lambda () (+ (leaf) 1))))
                         (leaf)))
                   0)])
  (+ (tree 5 (lambda () base)) (remainder 7.5 (floor (expt 5 0.5)))))
"""

# The list, and the frames that wait for its sum, must outlive many collections.
LONG_LIST = """
(letrec ([cons (lambda (head tail) (lambda (first?) (if first? head tail)))]
         [build (lambda (n list) (if n (build (- n 1) (cons (remainder n 7) list)) list))]
         [sum (lambda (list) (if (eq? list 0) 0 (+ ((cons (list 1) 0) 1) (sum (list 0)))))])
  (sum (build 70000 0)))
"""


@pytest.fixture(scope="module")
def program(prefix, tmp_path_factory):
    path = tmp_path_factory.mktemp("fungpu") / "fungpu"
    result = run(prefix / "bin" / "cudac2c", "cc", *SOURCES, "-o", path)
    assert result.returncode == 0 and not result.stderr, str(result)
    return path


@pytest.fixture
def fungpu(program, tmp_path):
    def start(text, *options):
        (tmp_path / "p.fgpu").write_text(text)
        return Tool(program, tmp_path)("p.fgpu", *options)

    return start


def single(number):
    return ctypes.c_float(number).value


def divide(a, b):
    return a / b if b else a * math.copysign(math.inf, b)


LIBM = ctypes.CDLL("libm.so.6")
for function in (LIBM.fmod, LIBM.pow):
    function.argtypes, function.restype = [ctypes.c_double] * 2, ctypes.c_double
OPERATORS = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": divide,
    "=": lambda a, b: float(a == b),
    ">": lambda a, b: float(a > b),
    "remainder": LIBM.fmod,
    "expt": LIBM.pow,
}


def random_function(rng, depth, scope):
    """Text for a function of one number, and a Python function from an environment to it."""
    known = [name for name, is_function in scope.items() if is_function]
    if known and rng.random() < 0.6:
        name = rng.choice(known)
        return name, lambda env: env[name]
    name = rng.choice("abcde")
    text, body = random_number(rng, depth - 1, scope | {name: False})
    return f"(lambda ({name}) {text})", lambda env: lambda x: body(env | {name: x})


def random_let(rng, depth, scope):
    kinds = {name: rng.random() < 0.4 for name in rng.sample("abcde", rng.randint(0, 3))}
    made = {
        n: (random_function if f else random_number)(rng, depth, scope) for n, f in kinds.items()
    }
    text, body = random_number(rng, depth, scope | kinds)
    pairs = " ".join(f"({name} {value[0]})" for name, value in made.items())
    return f"(let ({pairs}) {text})", lambda env: body(
        env | {n: v[1](env) for n, v in made.items()}
    )


def random_recursion(rng, depth, scope):
    step, evaluate = random_function(rng, depth, scope)

    def fold(f, n):
        return single(fold(f, n - 1) - single(f(n) * fold(f, n - 2))) if n > 0 else 1.0

    body = "(if (> n 0) (- (go (- n 1)) (* (f n) (go (- n 2)))) 1)"
    text = f"(letrec ((go (lambda (n) {body})) (f {step})) (go 3))"
    return text, lambda env: fold(evaluate(env), 3.0)


def random_number(rng, depth, scope):
    """Likewise for a number."""
    known = [name for name, is_function in scope.items() if not is_function]
    if depth <= 0 and known and rng.random() < 0.7:
        name = rng.choice(known)
        return name, lambda env: env[name]
    if depth <= 0:
        number = rng.choice([0, 1, 2, 3, 4, 0.5, -7, 2.7, 11, 1e9])
        return str(number), lambda env: single(number)
    kind = rng.choice(["operator"] * 3 + ["if", "call", "call", "let", "let", "letrec"])
    if kind in ("let", "letrec"):
        return (random_let if kind == "let" else random_recursion)(rng, depth - 1, scope)
    (a, first), (b, second) = (random_number(rng, depth - 1, scope) for _ in range(2))
    if kind == "if":
        c, third = random_number(rng, depth - 1, scope)
        return f"(if {a} {b} {c})", lambda env: second(env) if first(env) != 0 else third(env)
    if kind == "call":
        f, function = random_function(rng, depth, scope)
        return f"({f} {a})", lambda env: function(env)(first(env))
    name = rng.choice(["+", "-", "+", *OPERATORS])
    return f"({name} {a} {b})", lambda env: single(OPERATORS[name](first(env), second(env)))


def check_values(fungpu):
    rng = random.Random(7)
    for _ in range(120):
        text, evaluate = random_number(rng, 5, {})
        result = fungpu(text)
        assert result.returncode == 0, f"{text}\n{result}"
        got = single(float(re.sub(r"(inf|nan)\.0", r"\1", result.last_line)))
        assert repr(got) == repr(evaluate({})), text
    wide = f"(let ((f (lambda (x) x))) {'(+ (f 2) (+ 2 (- (- ' * 240}1{' 1) 1)))' * 240})"
    for text, value in [
        (MIXED, "337.5"),
        ((FOLDER / "examples" / "queens.fgpu").read_text(), "92"),
        (wide, "481"),  # more code than shared memory holds, and nearly every register
        ("(let ((+ (lambda (if) (* if 2)))) (+ 4)) ; a comment", "8"),
        ("(let ((f (lambda () 0)) (g (lambda () 0))) (+ (eq? f f) (* 2 (= f g))))", "1"),
    ]:
        assert fungpu(text).stdout == value + "\n", text


def check_memory(fungpu):
    def statistics(text, value):
        result = fungpu(text, "--stats")
        assert result.last_line == value, str(result)
        return {k: int(v) for k, v in re.findall(r"(.*): (\d+)", result.stdout)}

    loop = (FOLDER / "examples" / "closures.fgpu").read_text()
    short, long = (statistics(loop.replace("10000000", str(n)), str(n // 2)) for n in (10, 200000))
    assert long["collections"] > 10 and long["heap bytes"] == short["heap bytes"]
    assert statistics(LONG_LIST, "210000")["collections"] > 3
    tree = statistics(MIXED.replace("tree 5", "tree 16"), "1048577.5")
    assert tree["most calls at once"] > 1000 and tree["heap bytes"] < 1 << 25


def check_errors(fungpu):
    endless = "(letrec ((f (lambda (n) (+ 1 (f n))))) (f 1))"
    for text, message in [
        ("(+ 1\n  (* 2 3)", ":1:1: error: this '(' is never closed"),
        ("(+ 1 2)\n )", ":2:2: error: this ')' closes nothing"),
        ("(let ([a 1)) a)", ":1:11: error: this ')' does not match the '[' at 1:7"),
        ("1 2", ":1:3: error: a program is one expression"),
        ("\ufeff; a comment\r(+ 1\r\n x)", ":3:2: error: unbound name 'x'"),
        ("; nothing", ":1:10: error: the program is empty"),
        ("(+ 1 \0)", ":1:6: error: unexpected control character"),
        ("(" * 100000, ":1:1001: error: lists nest"),
        ("(let ((é 1) (b é))\n b)", ":1:16: error: unbound name 'é'"),
        ("(lambda (a a) a)", ":1:12: error: 'a' is bound twice"),
        ("(let (a 1) a)", ":1:7: error: expected (NAME VALUE)"),
        ("(+ 1 2 3)", ":1:1: error: '+' takes 2 operands, not 3"),
        (f"(let ((f 1)) {'(+ (f) ' * 300}1{')' * 301}", "error: more than 255 values"),
        ("(let ((a 2.5))\n  (+ 1 (a 3)))", ":2:8: error: cannot call the number 2.5"),
        ("((lambda (a) a) 1 2)", ":1:1: error: this calls a function of 1 parameter with 2"),
        ("(* 2 (> (lambda () 1) 0))", ":1:6: error: this operator needs numbers"),
        ("(letrec ((f (lambda () b)) (a (f)) (b 1)) a)", ":1:24: error: this variable is read"),
        ("(lambda (x) x)", "error: the program's result is this function"),
        (endless, ": error: the heap is full"),
    ]:
        result = fungpu(text, "--heap", 2)
        assert result.returncode == 1 and not result.stdout, str(result)
        assert result.stderr.startswith("p.fgpu:") and message in result.stderr, str(result)
    assert fungpu("1", "--print", 5).returncode == 2


def check_stages(fungpu):
    text = "(let ([f (lambda (x) (* x 2))]) (+ (f 1) (f 3)))"
    stages = [" ".join(fungpu(text, "--print", n).stdout.split()) for n in (1, 2, 3, 4)]
    assert stages[0] == text.replace("[", "(").replace("]", ")")
    assert stages[1] == "(let (lambda/1 (* #0 2)) (+ (call #0 1) (call #0 3)))"
    assert re.search(r"(x\d+ = call x\d+ x\d+ ){2}wait", stages[2])
    assert "0 r0 = * r0 2 1 return r0" in stages[3]


def test_on_cpu(fungpu):
    """One test, so that parallel workers do not each build the program."""
    for check in (check_values, check_memory, check_errors, check_stages):
        check(fungpu)


def test_on_other_targets(cudac2c, tmp_path):
    (tmp_path / "p.fgpu").write_text(MIXED)
    compiled = run("clang-19", "-c", *FOLDER.glob("*.c"), cwd=tmp_path)
    assert compiled.returncode == 0, str(compiled)
    for target in ("hls", "simt"):
        inputs = [*tmp_path.glob("*.o"), FOLDER / "vm.cu"]
        result = cudac2c("run", *inputs, "--target", target, "--", "p.fgpu")
        assert result.stdout == "337.5\n" and not result.stderr, str(result)
