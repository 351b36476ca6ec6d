"""Every supported PTX instruction, against the PTX manual's definition in exact arithmetic.

The reference reads PTX with the same code as the targets, so `verify` cannot judge these.
"""

import itertools
import math
import operator
import re
import struct
import subprocess
from collections.abc import Callable
from fractions import Fraction
from random import Random
from typing import NamedTuple

import pytest

from harness import ROOT, succeeds

THREADS = 192
FORMATS = {"f16": ("e", "H", 11, 15), "f32": ("f", "I", 24, 127), "f64": ("d", "Q", 53, 1023)}
REGISTERS = {
    "f32": ("f", "float"),
    "f64": ("d", "double"),
    8: ("r", "unsigned"),
    16: ("h", "unsigned short"),
    32: ("r", "unsigned"),
    64: ("l", "unsigned long long"),
}


class Case(NamedTuple):
    text: str  # %0 is the result, and the operand after the last input points to 8 zero bytes
    types: list[str]  # the result's, then each input's
    answer: Callable
    is_inexact: bool = False
    takes_thread: bool = False


def width(kind):
    return int(kind[1:3])


def real_bits(kind, value):
    real, word = FORMATS[kind][:2]
    return struct.unpack(word, struct.pack(real, value))[0]


def value_of(kind, bits):
    bits %= 1 << width(kind)
    if kind in FORMATS:
        real, word = FORMATS[kind][:2]
        return struct.unpack(real, struct.pack(word, bits))[0]
    return bits - (bits >> width(kind) - 1 << width(kind)) if kind[0] == "s" else bits


def make_inputs():
    """For each thread: four integers, four small ones, four floats, and four doubles."""
    random = Random(1)
    integers = [0, 1, -1, 2**15, 2**31, 2**63, 2**31 - 1, 2**63 - 1, 77]
    reals = [0.0, -0.0, 1.0, -2.5, math.inf, -math.inf, math.nan, 2.0**-130, 2.0**127]
    pairs = list(itertools.product(range(9), repeat=2))
    for t in range(THREADS):
        edges = [*pairs[t], t % 7, t % 5] if t < len(pairs) else None
        whole = [integers[i] for i in edges] if edges else [random.getrandbits(64) for _ in "abcd"]
        scales = [2.0 ** random.choice([0, 0, 3, 3, -9, 16, 33, 65]) for _ in "abcd"]
        real = [reals[i] for i in edges] if edges else [random.uniform(-1, 1) * s for s in scales]
        small = [random.choice([random.randrange(34), random.randrange(70), 259]) for _ in "abcd"]
        yield [n % 2**64 for n in whole + small] + [
            real_bits(kind, x) for kind in ("f32", "f64") for x in real
        ]


INPUTS = list(make_inputs())


def column(kind, position):
    """The type `n32` is a count of bits."""
    return position + (4 if kind == "n32" else {"f32": 8, "f64": 12}.get(kind, 0))


def rounded(kind, exact, mode="rn"):
    precision, top = FORMATS[kind][2:]
    size = abs(Fraction(exact))
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    unit = Fraction(2) ** (
        max(exponent - (size < Fraction(2) ** exponent), 1 - top) - precision + 1
    )
    goes_up = mode == ("rp" if exact > 0 else "rm")
    size = (round if mode == "rn" else math.ceil if goes_up else math.floor)(size / unit) * unit
    largest = (2**precision - 1) * 2 ** (top - precision + 1)
    if size > largest:
        size = math.inf if mode == "rn" or goes_up else largest
    return -float(size) if exact < 0 else float(size)


def is_negative(x):
    return math.copysign(1, x) < 0


def fused(kind, mode, a, b, c):
    if not (math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    if not math.isfinite(c):
        return c
    if exact := Fraction(a) * Fraction(b) + Fraction(c):
        return rounded(kind, exact, mode)
    return c if is_negative(a * b) == is_negative(c) else -0.0 if mode == "rm" else 0.0


def quotient(kind, mode, a, b):
    if b == 0:
        return a * math.copysign(math.inf, b)
    is_plain = a and math.isfinite(a) and math.isfinite(b)
    return rounded(kind, Fraction(a) / Fraction(b), mode) if is_plain else a / b


def narrowed(kind, x):
    return rounded(kind, x) if x and math.isfinite(x) else float(x)


def flushed(x):
    return math.copysign(0, x) if abs(x) < 2.0**-126 else x


def extreme(choose, *pair):
    numbers = [x for x in pair if not math.isnan(x)] or [math.nan]
    return choose(numbers, key=lambda x: (x, not is_negative(x)))


def plain(name, types, answer, **flags):
    types = types.split()
    operands = ", ".join(f"%{i}" for i in range(len(types)))
    return Case(f"{name} {operands};", types, answer, **flags)


def predicate(text, types, answer):
    text = f"{{ .reg .pred p, q; {text}; selp.u32 %0, 1, 0, p; }}"
    return Case(text, ["u32", *types.split()], answer)


def comparisons(t):
    tests = {"eq": operator.eq, "lt": operator.lt, "le": operator.le, "gt": operator.gt}
    tests |= {"ge": operator.ge, "ne": lambda a, b: a < b or a > b}
    if t[0] == "u":
        tests |= {"lo": operator.lt, "ls": operator.le, "hi": operator.gt, "hs": operator.ge}
    if t[0] == "f":
        tests |= {"neu": operator.ne, "nan": lambda a, b: math.isnan(a) or math.isnan(b)}
    for name, test in tests.items():
        yield predicate(f"setp.{name}.{t} p, %1, %2", f"{t} {t}", test)
    text = f"{{ .reg .pred p; setp.lt.u32 p, %3, 20; selp.{t} %0, %1, %2, p; }}"
    yield Case(text, [t, t, t, "n32"], lambda a, b, n: a if n < 20 else b)


def integer_cases(t):
    n, two, three = width(t), f"{t} {t} {t}", f"{t} {t} {t} {t}"
    yield from comparisons(t)
    for name, answer in {
        "add": operator.add,
        "sub": operator.sub,
        "mul.lo": operator.mul,
        "mul.hi": lambda a, b: a * b >> n,
        "div": lambda a, b: int(Fraction(a, b)) if b else -1,
        "rem": lambda a, b: a - b * int(Fraction(a, b)) if b else -1,
        "min": min,
        "max": max,
    }.items():
        yield plain(f"{name}.{t}", two, answer)
    yield plain(f"mad.lo.{t}", three, lambda a, b, c: a * b + c)
    yield plain(f"mad.hi.{t}", three, lambda a, b, c: (a * b >> n) + c)
    yield plain(f"sad.{t}", three, lambda a, b, c: abs(a - b) + c)
    yield plain(f"shr.{t}", f"{t} {t} n32", operator.rshift)
    if t[0] == "s":
        yield plain(f"neg.{t}", f"{t} {t}", operator.neg)
        yield plain(f"abs.{t}", f"{t} {t}", abs)
    if n < 64:
        wide = f"{t[0]}{2 * n}"
        yield plain(f"mul.wide.{t}", f"{wide} {t} {t}", operator.mul)
        yield plain(f"mad.wide.{t}", f"{wide} {t} {t} {wide}", lambda a, b, c: a * b + c)
    if n == 32:
        short, byte = f"{t[0]}24", f"{t[0]}8"
        yield plain(f"mul24.lo.{t}", two, lambda a, b: value_of(short, a) * value_of(short, b))
        yield plain(
            f"dp4a.{t}.{t}",
            three,
            lambda a, b, c: (
                c + sum(value_of(byte, a >> i) * value_of(byte, b >> i) for i in (0, 8, 16, 24))
            ),
        )

    def field(a, at, count):
        return value_of(f"{t[0]}{min(count % 256, n)}", a >> at % 256) if count % 256 else 0

    if n > 16:
        yield plain(f"bfind.{t}", f"u32 {t}", lambda a: (~a if a < 0 else a).bit_length() - 1)
        yield plain(f"bfe.{t}", f"{t} {t} n32 n32", field)


def bit_cases(n):
    t = f"b{n}"
    for name, answer in {"and": operator.and_, "or": operator.or_, "xor": operator.xor}.items():
        yield plain(f"{name}.{t}", f"{t} {t} {t}", answer)
    yield plain(f"not.{t}", f"{t} {t}", operator.invert)
    yield plain(f"cnot.{t}", f"{t} {t}", operator.not_)
    yield plain(f"shl.{t}", f"{t} {t} n32", operator.lshift)
    if n == 16:
        return

    def inserted(a, b, at, count):
        mask = (1 << count % 256) - 1 << at % 256
        return b & ~mask | a << at % 256 & mask

    yield plain(f"popc.{t}", f"u32 {t}", int.bit_count)
    yield plain(f"clz.{t}", f"u32 {t}", lambda a: n - a.bit_length())
    yield plain(f"bfind.shiftamt.u{n}", f"u32 {t}", lambda a: n - a.bit_length() if a else -1)
    yield plain(f"brev.{t}", f"{t} {t}", lambda a: int(f"{a:0{n}b}"[::-1], 2))
    yield plain(f"bfi.{t}", f"{t} {t} {t} n32 n32", inserted)
    u = f"u{n}"
    for name, step in {"add": operator.add, "sub": operator.sub}.items():
        first = f"{name}.cc.{u} %0, %1, %2; {name}c.cc.{u} %0, %3, %4;"
        for text, word in (first, 1), (f"{first} {name}c.{u} %0, 0, 0;", 2):
            yield Case(
                text,
                [u] * 5,
                lambda a, b, c, d, f=step, i=word: f(c << n | a, d << n | b) >> i * n,
            )
    text = f"mad.lo.cc.{u} %0, %1, %2, %3; madc.hi.{u} %0, %1, %2, %4;"
    yield Case(text, [u] * 5, lambda a, b, c, d: a * b + (d << n | c) >> n)


def permuted(a, b, selectors):
    nibbles = [selectors >> 4 * i & 15 for i in range(4)]
    picked = [(b << 32 | a) >> 8 * (s & 7) & 255 for s in nibbles]
    return sum(
        (p >> 7) * 255 << 8 * i if nibbles[i] & 8 else p << 8 * i for i, p in enumerate(picked)
    )


def word_cases():
    words = "u32 u32 u32 u32"
    for mode, count in {"wrap": lambda c: c % 32, "clamp": lambda c: min(c, 32)}.items():
        types = "u32 u32 u32 n32"
        yield plain(
            f"shf.l.{mode}.b32", types, lambda a, b, c, n=count: (b << 32 | a) << n(c) >> 32
        )
        yield plain(f"shf.r.{mode}.b32", types, lambda a, b, c, n=count: (b << 32 | a) >> n(c))
    yield plain("prmt.b32", words, permuted)
    yield Case("lop3.b32 %0, %1, %2, %3, 0xCA;", words.split(), lambda a, b, c: a & b | ~a & c)
    yield Case("lop3.b32 %0, %1, %2, %3, 0x35;", words.split(), lambda a, b, c: ~(a & b | ~a & c))
    yield plain(
        "vabsdiff4.u32.u32.u32.add",
        words,
        lambda a, b, c: c + sum(abs((a >> i & 255) - (b >> i & 255)) for i in (0, 8, 16, 24)),
    )
    both = "setp.lt.u32 p, %1, 20; setp.lt.u32 q, %2, 20;"
    for name, join in {"and": operator.and_, "or": operator.or_, "xor": operator.xor}.items():
        text = f"{both} {name}.pred p, p, q"
        yield predicate(text, "n32 n32", lambda a, b, f=join: f(a < 20, b < 20))
    yield predicate(
        f"{both} not.pred p, q; setp.ne.u32 q, 0, 0; @q trap", "n32 n32", lambda _, b: b >= 20
    )
    yield Case("mov.b64 %0, {%1, %2};", ["u64", "u32", "u32"], lambda a, b: b << 32 | a)
    yield Case("mov.b32 {_, %0}, %1;", ["u16", "u32"], lambda a: a >> 16)
    yield Case("add.s64 %0, %1, -5;", ["s64", "s64"], lambda a: a - 5)
    yield Case("add.s64 %0, %1, %3;", ["s64", "s64"], lambda a: a - 3)


def rounding_cases(t, mode):
    two = f"{t} {t} {t}"
    zero = 0.0 if mode == "rm" else -0.0  # changes no sum
    rounding = f".{mode}" if mode else ""
    mode = mode or "rn"
    yield plain(f"add{rounding}.{t}", two, lambda a, b: fused(t, mode, a, 1, b))
    yield plain(f"sub{rounding}.{t}", two, lambda a, b: fused(t, mode, a, 1, -b))
    yield plain(f"mul{rounding}.{t}", two, lambda a, b: fused(t, mode, a, b, zero))
    if rounding:
        yield plain(f"div.{mode}.{t}", two, lambda a, b: quotient(t, mode, a, b))
        yield plain(f"fma.{mode}.{t}", f"{two} {t}", lambda *x: fused(t, mode, *x))


def real_cases(t):
    one, two = f"{t} {t}", f"{t} {t} {t}"
    yield from comparisons(t)
    for mode in "", "rn", "rz", "rm", "rp":
        yield from rounding_cases(t, mode)
    yield plain(f"mad.rn.{t}", f"{two} {t}", lambda *x: fused(t, "rn", *x))
    yield plain(f"neg.{t}", one, operator.neg)
    yield plain(f"abs.{t}", one, abs)
    yield plain(f"min.{t}", two, lambda *x: extreme(min, *x))
    yield plain(f"max.{t}", two, lambda *x: extreme(max, *x))
    yield plain(f"copysign.{t}", two, lambda a, b: math.copysign(b, a))
    yield plain(f"rcp.rn.{t}", one, lambda a: quotient(t, "rn", 1, a))
    yield plain(f"sqrt.rn.{t}", one, lambda a: math.nan if a < 0 else narrowed(t, math.sqrt(a)))
    yield plain(f"rsqrt.approx.{t}", one, lambda a: 1 / math.sqrt(a), is_inexact=True)
    for literal in "1.5", "0f3FC00000", "0d3FF8000000000000":
        yield Case(f"mov.{t} %0, {literal};", [t], lambda: 1.5)
        yield Case(f"add.{t} %0, %1, {literal};", [t, t], lambda a: fused(t, "rn", a, 1, 1.5))
    yield Case(
        f"mul.rn.{t} %0, %1, %2; add.rn.{t} %0, %0, %3;",
        [t] * 4,
        lambda a, b, c: fused(t, "rn", fused(t, "rn", a, b, -0.0), 1, c),
    )


def single_cases():
    for name, answer in {
        "ex2": lambda a: narrowed("f32", 2**a),
        "lg2": math.log2,
        "sin": math.sin,
        "cos": math.cos,
        "tanh": math.tanh,
    }.items():
        yield plain(f"{name}.approx.f32", "f32 f32", answer, is_inexact=True)
    yield plain(
        "mul.ftz.f32",
        "f32 f32 f32",
        lambda a, b: flushed(fused("f32", "rn", flushed(a), flushed(b), -0.0)),
    )
    yield plain("cvt.f64.f32", "f64 f32", float)
    yield plain("cvt.f32.f16", "f32 f16", float)
    yield plain("cvt.rn.f32.f64", "f32 f64", lambda a: narrowed("f32", a))
    yield plain("cvt.rn.f16.f32", "f16 f32", lambda a: narrowed("f16", a))
    yield plain("cvt.sat.f32.f32", "f32 f32", lambda a: min(a, 1.0) if a > 0 else 0.0)


def to_integer(kind, source, rounding, x):
    n = width(kind)
    if math.isnan(x):
        return 0 if (source, n) == ("f32", 32) else 1 << n - 1
    low = -(1 << n - 1) if kind[0] == "s" else 0
    return min(max(rounding(x) if math.isfinite(x) else x, low), low + (1 << n) - 1)


def conversion_cases():
    integers = [f"{sign}{n}" for sign in "us" for n in (8, 16, 32, 64)]
    for to, source in itertools.product(integers, repeat=2):
        yield plain(f"cvt.{to}.{source}", f"{to} {source}", int)
    for real, source in itertools.product(("f32", "f64"), integers):
        yield plain(f"cvt.rn.{real}.{source}", f"{real} {source}", lambda a, t=real: narrowed(t, a))
    modes = {"rni": round, "rzi": math.trunc, "rmi": math.floor, "rpi": math.ceil}
    for real, (mode, rounding) in itertools.product(("f32", "f64"), modes.items()):
        yield plain(
            f"cvt.{mode}.{real}.{real}",
            f"{real} {real}",
            lambda a, f=rounding: math.copysign(f(a), a) if math.isfinite(a) else a,
        )
        for to in "u32", "s32", "u64", "s64":
            yield plain(
                f"cvt.{mode}.{to}.{real}",
                f"{to} {real}",
                lambda a, how=(to, real, rounding): to_integer(*how, a),
            )


def memory_cases():
    for t, order in itertools.product(
        ["u8", "s8", "u16", "s16", "u32", "s32", "u64", "s64", "f32", "f64"], ("", ".volatile")
    ):
        whole = "u64" if t[0] == "f" else f"{t[0]}64"
        bits = (lambda a, t=t: real_bits(t, a)) if t[0] == "f" else lambda a, t=t: a % 2 ** width(t)
        yield Case(f"st{order}.{t} [%2], %1; ld.u64 %0, [%2];", ["u64", t], bits)
        text = f"st.u64 [%2], %1; ld{order}.global.{t} %0, [%2+{8 - width(t) // 8}];"
        yield Case(
            text,
            [t if t[0] == "f" else whole, "u64"],
            lambda a, t=t: value_of(t, a >> 64 - width(t)),
        )
    for name, types, answer in (
        ("add", "u32 s32 u64", operator.add),
        ("add", "f32", lambda a, b: flushed(fused("f32", "rn", flushed(a), 1, flushed(b)))),
        ("add", "f64", operator.add),
        ("exch", "b32 b64", lambda _, b: b),
        ("and", "b32 b64", operator.and_),
        ("or", "b32 b64", operator.or_),
        ("xor", "b32 b64", operator.xor),
        ("min", "u32 s32 u64 s64", min),
        ("max", "u32 s32 u64 s64", max),
        ("inc", "u32", lambda a, b: 0 if a >= b else a + 1),
        ("dec", "u32", lambda a, b: b if a == 0 or a > b else a - 1),
        ("cas", "b32 b64", lambda a, b: 9 if a == b else a),
    ):
        for t in types.split():
            text = f"st.{t} [%3], %1; atom.{name}.{t} %0, [%3], %2{', 9' * (name == 'cas')};"
            yield Case(text, [t] * 3, lambda a, _: a)
            yield Case(f"{text} ld.{t} %0, [%3];", [t] * 3, answer)
    text = "red.add.u32 [%2], %1; membar.gl; fence.sc.gpu; prefetch.L2 [%2]; ld.u32 %0, [%2];"
    yield Case(text, ["u32", "u32"], int)


def source_lane(mode, lane, by, segment):
    first = lane - lane % segment
    source = {"up": lane - by, "down": lane + by, "bfly": lane ^ by, "idx": first + by % segment}[
        mode
    ]
    is_reached = source >= first if mode == "up" else source < first + segment
    return (source if is_reached else lane), is_reached


def thread_cases():
    """The one block is 16 by 4 by 3."""

    def case(text, answer):
        return Case(text, ["u32", "u32"], answer, takes_thread=True)

    def votes(t):
        return [INPUTS[t - t % 32 + lane][0] % 2**32 > 1 for lane in range(32)]

    for name, answer in {
        "tid.x": lambda t: t % 16,
        "tid.y": lambda t: t // 16 % 4,
        "tid.z": lambda t: t // 64,
        "laneid": lambda t: t % 32,
        "warpid": lambda t: t // 32,
        "lanemask_eq": lambda t: 1 << t % 32,
        "lanemask_lt": lambda t: (1 << t % 32) - 1,
        "lanemask_le": lambda t: (2 << t % 32) - 1,
        "lanemask_gt": lambda t: -2 << t % 32,
        "lanemask_ge": lambda t: -1 << t % 32,
    }.items():
        yield case(f"mov.u32 %0, %%{name};", answer)
    for axis, extent in zip("xyz", (16, 4, 3), strict=True):
        for name, value in ("ntid", extent), ("ctaid", 0), ("nctaid", 1):
            yield case(f"mov.u32 %0, %%{name}.{axis};", lambda _, value=value: value)
    yield case("bar.sync 0; bar.warp.sync -1; nanosleep.u32 1; activemask.b32 %0;", lambda _: -1)
    vote = "{ .reg .pred p; setp.hi.u32 p, %1, 1; vote.sync."
    yield case(
        vote + "ballot.b32 %0, p, -1; }", lambda t: sum(v << i for i, v in enumerate(votes(t)))
    )
    yield case(vote + "all.pred p, p, -1; selp.u32 %0, 1, 0, p; }", lambda t: all(votes(t)))
    yield case(vote + "any.pred p, !p, -1; selp.u32 %0, 1, 0, p; }", lambda t: not all(votes(t)))
    for mode, by, segment in itertools.product(("up", "down", "bfly", "idx"), [11], (32, 16)):
        bound = (32 - segment) << 8 | (0 if mode == "up" else 31)

        def answer(t, how=(mode, by, segment)):
            lane, is_reached = source_lane(how[0], t % 32, *how[1:])
            return INPUTS[t - t % 32 + lane][0] + (not is_reached)

        text = f"shfl.sync.{mode}.b32 %0|p, %1, {by}, {bound}, -1; @!p add.u32 %0, %0, 1;"
        yield case(f"{{ .reg .pred p; {text} }}", answer)


GROUPS = [
    *(list(integer_cases(f"{sign}{n}")) for sign in "us" for n in (16, 32, 64)),
    *(list(bit_cases(n)) for n in (16, 32, 64)),
    *(list(real_cases(t)) for t in ("f32", "f64")),
    *(list(f()) for f in (word_cases, single_cases, conversion_cases, memory_cases, thread_cases)),
]
CASES = [case for group in GROUPS for case in group]


def statement(index, case):
    """The operand after the pointer is the immediate -3."""
    (letter, result), *inputs = (REGISTERS.get(t) or REGISTERS[width(t)] for t in case.types)
    operands = "".join(
        f'"{constraint}"(*(const {kind} *)(in + {column(t, i)})), '
        for i, (t, (constraint, kind)) in enumerate(zip(case.types[1:], inputs, strict=True))
    )
    return (
        f'{{ {result} r; asm volatile("{case.text}" : "=&{letter}"(r) : {operands}'
        f'"l"(out + {index}), "n"(-3) : "memory"); *({result} *)(out + {index}) = r; }}\n'
    )


def program():
    numbers = itertools.count()
    kernels = "".join(
        f"__global__ void k{i}(const Word *in, Word *out) {{\n"
        "int t = threadIdx.x + 16 * threadIdx.y + 64 * threadIdx.z;\n"
        f"in += 16 * t, out += {len(CASES)} * t;\n"
        f"{''.join(statement(next(numbers), case) for case in group)}}}\n"
        for i, group in enumerate(GROUPS)
    )
    launches = "".join(f"k{i}<<<1, dim3(16, 4, 3)>>>(in, out);" for i in range(len(GROUPS)))
    return f"""#include <stdio.h>
        typedef unsigned long long Word;
        {kernels}
        __managed__ Word in[{THREADS * 16}], out[{THREADS * len(CASES)}];
        int main() {{
            fread(in, sizeof in, 1, fopen("in.bin", "rb"));
            {launches}
            cudaError_t error = cudaDeviceSynchronize();
            fwrite(out, sizeof out, 1, fopen("out.bin", "wb"));
            return error;
        }}"""


def is_right(case, thread, bits):
    result, *types = case.types
    inputs = [value_of(t, INPUTS[thread][column(t, i)]) for i, t in enumerate(types)]
    got = value_of(result, bits)
    if case.is_inexact:
        is_tried = 2.0**-20 < inputs[0] < 100
        return not is_tried or math.isclose(got, case.answer(*inputs), rel_tol=1e-6)
    want = case.answer(thread) if case.takes_thread else case.answer(*inputs)
    return repr(got) == repr(want) if result in FORMATS else got == value_of(result, int(want))


@pytest.mark.parametrize("target", ["cpu", "reference"])
def test_gives_the_manuals_results(cudac2c, tmp_path, target):
    (tmp_path / "ptx.cu").write_text(program())
    (tmp_path / "in.bin").write_bytes(b"".join(struct.pack("16Q", *row) for row in INPUTS))
    succeeds(cudac2c("run", "ptx.cu", "--target", target, "-O0", "-w"))
    rows = list(struct.iter_unpack(f"{len(CASES)}Q", (tmp_path / "out.bin").read_bytes()))
    wrong = {
        case.text: f"thread {t} gives {rows[t][i]:#x}"
        for t in reversed(range(THREADS))
        for i, case in enumerate(CASES)
        if not is_right(case, t, rows[t][i])
    }
    assert not wrong, "\n".join(f"{text} {how}" for text, how in wrong.items())


def test_rounded_operations_are_never_fused(cudac2c, tmp_path):
    (tmp_path / "k.cu").write_text(
        '__global__ void k(float a, float c) { asm("mul.rn.f32 %0, %0, %0; add.rn.f32 %0, %0, %1;"'
        ' : "+f"(a) : "f"(c)); printf("%g", a); }\n'
        "int main() { k<<<1, 1>>>(4097, -16785408); return cudaDeviceSynchronize(); }\n"
    )
    assert succeeds(cudac2c("run", "k.cu", "--fmad=true")).stdout == "0"


def test_no_instruction_is_left_out():
    header = ROOT / "runtime" / "include" / "cudac2c" / "device" / "ptx.h"
    source = re.sub(r"#include.*", "", header.read_text())
    expanded = subprocess.check_output(["cc", "-E", "-P", "-"], input=source, text=True)
    functions = set(re.findall(r"\bptx_(\w+) *\([^()]*\) *\{", expanded))
    tried = set()
    for word in re.findall(r"[a-z][\w.]*", " ".join(case.text for case in CASES)):
        word = re.sub(r"\.b(\d+)", r".u\1", word).replace(".global", "")
        word = re.sub(r"^(ld|st)\.volatile", r"volatile.\1", word)
        tried |= {w.replace(".", "_") for w in (word, re.sub(r"\.(rn|approx)\b", "", word))}
    parts = r"(carry_of|reach_of|low_ones)_.*|spread_signs|flush|fence|(first|bounding)_lane"
    assert len(functions) > 500
    assert {f for f in functions - tried if not re.fullmatch(parts, f)} == {"clock", "clock64"}
