#!/usr/bin/env python3
"""Holds a C file to the subset that HLS tools synthesize, and to the canonical form of dataflow.

Usage: hls_subset.py FILE.c... It prints each violation, and exits 1 if there was one.
"""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Flag, auto
from pathlib import Path
from typing import Any

STANDARD_HEADERS = {"math", "stdbool", "stddef", "stdint", "stdio", "stdlib", "string"}
ALLOCATORS = {"malloc", "calloc", "realloc", "aligned_alloc", "alloca", "__builtin_alloca", "free"}
PURE_LIBRARY = {"memcpy", "memset", "abs", "labs", "llabs"}
CONSTANT_BUILTINS = re.compile(r"__builtin_(inf|nan|huge_val)f?")
TRANSPARENT = {"ImplicitCastExpr", "ParenExpr", "ConstantExpr"}
TYPE_RULES = (
    (re.compile(r"\*[\w ]*\)\("), "function pointer"),
    (re.compile(r"\*[\w ]*\["), "array of pointers"),
    (re.compile(r"\*[\w (]*\*"), "pointer to pointer"),
)


class Access(Flag):
    NONE = 0
    READ = auto()
    WRITE = auto()


@dataclass(eq=False)
class Node:
    """A node of clang's syntax tree."""

    fields: dict[str, Any]
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.children = [Node(inner, self) for inner in self.fields.get("inner", [])]

    @property
    def kind(self) -> str:
        return str(self.fields.get("kind", ""))

    @property
    def name(self) -> str:
        """Its own, or that of the declaration that it refers to."""
        return str(self.fields.get("referencedDecl", self.fields).get("name", ""))

    @property
    def identity(self) -> str:
        return str(self.fields.get("referencedDecl", self.fields).get("id", ""))

    @property
    def referent_kind(self) -> str:
        return str(self.fields.get("referencedDecl", {}).get("kind", ""))

    @property
    def type(self) -> str:
        spellings = self.fields.get("type", {})
        return str(spellings.get("desugaredQualType", spellings.get("qualType", "")))

    @property
    def opcode(self) -> str:
        return str(self.fields.get("opcode", ""))

    def offset(self, side: str = "begin") -> int:
        place = self.fields.get("range", {}).get(side, {})
        return int(place.get("expansionLoc", place).get("offset", 0))

    def encloses(self, offset: int) -> bool:
        return self.offset() <= offset <= self.offset("end")

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def bare(self) -> "Node":
        """Without parentheses and implicit conversions."""
        return self.children[0].bare() if self.kind in TRANSPARENT else self

    def of_kind(self, kind: str) -> list["Node"]:
        return [child for child in self.children if child.kind == kind]


def is_included(declaration: dict[str, Any]) -> bool:
    place = declaration.get("loc", {})
    return "includedFrom" in place.get("expansionLoc", place)


def callee(call: Node) -> Node:
    return call.children[0].bare()


class Checker:
    def __init__(self, path: Path, tree: dict[str, Any]) -> None:
        self.path = path
        self.text = path.read_bytes()
        self.violations: list[str] = []
        declarations = [d for d in tree["inner"] if not d.get("isImplicit")]
        self.declarations = [Node(d) for d in declarations if not is_included(d)]
        self.functions = {d.name: d for d in self.declarations if d.of_kind("CompoundStmt")}
        self.library = {d.get("name") for d in declarations if is_included(d)}

    def report(self, offset: int, message: str) -> None:
        line = self.text.count(b"\n", 0, offset) + 1
        violation = f"{self.path}:{line}: error: {message}"
        if violation not in self.violations:
            self.violations.append(violation)

    def check(self) -> list[str]:
        self.check_includes()
        for declaration in self.declarations:
            for node in declaration.walk():
                self.check_node(node)
        self.check_recursion()
        for pragma in re.finditer(rb"(?im)^\s*#\s*pragma\s+HLS\s+dataflow\b", self.text):
            self.check_dataflow(pragma.end())
        return self.violations

    # The subset

    def check_includes(self) -> None:
        for include in re.finditer(rb"(?m)^[ \t]*#\s*include\s*(\S+)", self.text):
            if include[1].decode() not in {f"<{header}.h>" for header in STANDARD_HEADERS}:
                self.report(include.start(), f"non-standard include {include[1].decode()}")

    def check_node(self, node: Node) -> None:
        if node.kind in {"VarDecl", "ParmVarDecl", "FieldDecl", "TypedefDecl"}:
            for pattern, feature in TYPE_RULES:
                if pattern.search(node.type):
                    self.report(node.offset(), f"{feature}: '{node.name}'")
        elif node.kind == "CallExpr":
            self.check_call(node)
        elif node.kind in {"CStyleCastExpr", "ImplicitCastExpr"} and self.is_pointer_cast(node):
            self.report(node.offset(), "pointer cast")

    def is_pointer_cast(self, cast: Node) -> bool:
        kind, operand = str(cast.fields["castKind"]), cast.children[0].bare()
        if operand.kind == "IntegerLiteral" or operand.fields.get("castKind") == "NullToPointer":
            return kind == "IntegralToPointer"
        if cast.kind == "CStyleCastExpr":
            return "*" in cast.type or kind == "PointerToIntegral"
        call = cast.parent
        is_copied = call and call.kind == "CallExpr" and callee(call).name in PURE_LIBRARY
        return kind == "BitCast" and not is_copied

    def is_math(self, name: str) -> bool:
        """The C library has a version of each math function for every floating type."""
        stems = (name, name.removesuffix("f"))
        return any({f"{stem}f", f"{stem}l", stem} <= self.library for stem in stems)

    def check_call(self, call: Node) -> None:
        name = callee(call).name
        if callee(call).referent_kind != "FunctionDecl":
            self.report(call.offset(), "function pointer: an indirect call")
        elif name in ALLOCATORS:
            self.report(call.offset(), f"allocation: '{name}'")
        elif not (
            name in self.functions
            or name in PURE_LIBRARY
            or self.is_math(name)
            or CONSTANT_BUILTINS.fullmatch(name)
        ):
            self.report(call.offset(), f"call of '{name}', which has no hardware")

    def check_recursion(self) -> None:
        calls = {
            name: {callee(node).name for node in function.walk() if node.kind == "CallExpr"}
            for name, function in self.functions.items()
        }
        for name, function in self.functions.items():
            reached, frontier = set[str](), calls[name]
            while frontier:
                reached |= frontier
                frontier = {c for caller in frontier for c in calls.get(caller, ())} - reached
            if name in reached:
                self.report(function.offset(), f"recursion: '{name}'")

    # What a function does with an argument

    def argument_access(self, name: str, index: int, active: frozenset[str]) -> Access:
        if name not in self.functions or name in active:
            return Access.WRITE if index == 0 and name in {"memcpy", "memset"} else Access.READ
        function = self.functions[name]
        parameter = function.of_kind("ParmVarDecl")[index]
        if "*" not in parameter.type:
            return Access.READ
        access = Access.NONE
        for node in function.walk():
            if node.kind == "DeclRefExpr" and node.identity == parameter.identity:
                access |= self.use_access(node, active | {name})
        return access

    def use_access(self, node: Node, active: frozenset[str]) -> Access:
        """Climbs from a mention of a pointer to what is done with the memory behind it."""
        parent = node.parent
        assert parent
        if parent.fields.get("castKind") == "LValueToRValue" and "*" not in parent.type:
            return Access.READ
        if parent.kind == "CallExpr":
            index = parent.children.index(node) - 1
            return self.argument_access(callee(parent).name, index, active)
        if parent.opcode == "=" and parent.children[0] is node:
            return Access.WRITE
        if parent.kind in {"CompoundAssignOperator", "VarDecl"} or parent.opcode in {"++", "--"}:
            return Access.READ | Access.WRITE
        if parent.kind.endswith(("Expr", "Operator")):
            return self.use_access(parent, active)
        return Access.NONE

    # Dataflow

    def check_dataflow(self, offset: int) -> None:
        blocks = [
            node
            for function in self.functions.values()
            for node in function.walk()
            if node.kind == "CompoundStmt" and node.encloses(offset)
        ]
        owner = blocks[-1].parent if blocks else None
        if not owner or owner.kind not in {"ForStmt", "FunctionDecl"}:
            self.report(offset, "dataflow: the region is not the body of a for loop or a function")
            return
        if owner.kind == "ForStmt":
            self.check_dataflow_loop(owner)
        for statement in blocks[-1].children:
            self.check_dataflow_statement(statement)
        self.check_channels(blocks[-1])

    def check_dataflow_loop(self, loop: Node) -> None:
        start, _, test, step, _ = loop.children
        counter = start.children[0] if start.kind == "DeclStmt" else None
        if not counter or [c.bare().fields.get("value") for c in counter.children] != ["0"]:
            self.report(loop.offset(), "dataflow: the counter is not declared in the loop, from 0")
            return
        if step.opcode != "++" or step.children[0].identity != counter.identity:
            self.report(loop.offset(), "dataflow: the counter does not step by 1")
        is_bounded = test.opcode == "<" and test.children[0].bare().identity == counter.identity
        bound = test.children[1].bare() if is_bounded else test
        is_fixed = bound.referent_kind in {"ParmVarDecl", "EnumConstantDecl"}
        if not (is_bounded and (is_fixed or bound.kind == "IntegerLiteral")):
            self.report(loop.offset(), "dataflow: the bound is not a constant or an argument")

    def is_inlined(self, function: Node) -> bool:
        body = self.text[function.offset() : function.offset("end")]
        return bool(re.search(rb"(?im)^\s*#\s*pragma\s+HLS\s+inline[ \t]*$", body))

    def check_dataflow_statement(self, statement: Node) -> None:
        at = statement.offset()
        if statement.kind == "DeclStmt":
            for variable in statement.children:
                if "init" in variable.fields or variable.fields.get("storageClass") == "static":
                    self.report(at, f"dataflow: '{variable.name}' is static or initialized")
        elif statement.kind != "CallExpr":
            self.report(at, "dataflow: the region holds more than declarations and calls")
        else:
            task = self.functions.get(callee(statement).name)
            if not task or statement.type != "void" or self.is_inlined(task):
                self.report(at, "dataflow: a task is not a void function that stays out of line")
            for argument in statement.children[1:]:
                if not self.passed_variable(argument) and not argument.bare().kind.endswith(
                    "Literal"
                ):
                    self.report(at, "dataflow: an argument is not a plain variable")

    @staticmethod
    def passed_variable(argument: Node) -> Node | None:
        node = argument.bare()
        if node.kind == "UnaryOperator" and node.opcode == "&":
            node = node.children[0].bare()
        return node if node.kind == "DeclRefExpr" else None

    def check_channels(self, region: Node) -> None:
        channels = {v.identity for s in region.of_kind("DeclStmt") for v in s.children}
        uses: dict[tuple[str, str], dict[Node, Access]] = {}
        for call in region.of_kind("CallExpr"):
            for index, argument in enumerate(call.children[1:]):
                variable = self.passed_variable(argument)
                access = self.argument_access(callee(call).name, index, frozenset())
                if variable and access:
                    tasks = uses.setdefault((variable.identity, variable.name), {})
                    tasks[call] = tasks.get(call, Access.NONE) | access
        for (identity, name), tasks in uses.items():
            accesses = list(tasks.values())
            writers = [i for i, access in enumerate(accesses) if Access.WRITE in access]
            if identity in channels and (writers != [0] or len(accesses) > 2):
                problem = "needs one writer, and after it one reader"
            elif identity not in channels and writers not in ([], [len(accesses) - 1]):
                problem = "is used by a task after another has written it"
            else:
                continue
            self.report(region.offset(), f"dataflow: '{name}' {problem}")


def check_file(path: Path) -> list[str]:
    """Gives the violations in the code that an HLS tool would see."""
    clang = shutil.which("clang-19") or "clang"
    flags = ["-x", "c", "-std=c99", "-D__SYNTHESIS__", "-fsyntax-only"]
    errors = ["-Wno-everything", "-Werror=vla", "-Werror=implicit-function-declaration"]
    command = [clang, *flags, *errors, "-Xclang", "-ast-dump=json", "--", str(path)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        return [line for line in result.stderr.splitlines() if "error" in line] or [result.stderr]
    return Checker(path, json.loads(result.stdout)).check()


def main(arguments: list[str]) -> int:
    if not arguments:
        print(__doc__, file=sys.stderr)
        return 2
    sys.setrecursionlimit(10_000)
    violations = [violation for name in arguments for violation in check_file(Path(name))]
    for violation in violations:
        print(violation, file=sys.stderr)
    return 1 if violations else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
