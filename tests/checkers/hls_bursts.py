"""Holds what a C file presents as a burst to the conditions under which Vitis HLS makes one.

Those are in AMD's user guide UG1399, "Preconditions and Limitations of Burst Transfer" and
"Automatic Port Width Resizing". Presented as a burst are a `memcpy` on a memory port, an access in
a TRANSFER task that its loop moves by one element or that is unrolled over a widened port's word,
and whatever cudac2c's report calls one. Any other access may stay a single one.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from checkers.c_syntax import Node, Source, callee

LOOPS = {"ForStmt", "WhileStmt", "DoStmt"}
# These label the loops over what a row's burst leaves, and over stores that fill no box.
ROW_ENDS = re.compile(r"(ends|borders|marked)(_\d+)?")
WIDTHS = (
    (re.compile(r"\b(u?int8_t|char|bool|_Bool)\b"), "8"),
    (re.compile(r"\b(u?int16_t|short)\b"), "16"),
    (re.compile(r"\b(u?int64_t|long|double)\b"), "64"),
    (re.compile(r"\b(u?int32_t|int|unsigned|float)\b"), "32"),
)


@dataclass(frozen=True)
class Port:
    name: str
    bundle: str
    width: str  # in bits, or a structure's name
    is_volatile: bool
    has_cache: bool
    word_bits: int  # 0 unless it is widened


@dataclass(frozen=True)
class Context:
    """Where code runs, with calls followed as if they were inlined."""

    task: Node  # the top, or the task that it is in
    ports: dict[str, Port]  # by the identity of a parameter
    loop: Node | None = None  # the innermost that is not unrolled
    is_conditional: bool = False  # within that loop
    unrolled: tuple[Node, ...] = ()  # the loops within it
    is_pipelined: bool = False


@dataclass(eq=False)
class Touch:
    """An access to a port. `node` is the element, or the call of memcpy."""

    node: Node
    port: Port
    writes: bool
    context: Context

    @property
    def is_row_end(self) -> bool:
        label = self.context.loop and self.context.loop.parent
        return bool(label and label.kind == "LabelStmt" and ROW_ENDS.fullmatch(label.name))

    @property
    def is_copy(self) -> bool:
        return self.node.kind == "CallExpr"


def width_of(pointer: str) -> str:
    element = re.sub(r"\b(const|volatile|struct)\b|[*(\[].*", "", pointer).strip()
    return next((bits for pattern, bits in WIDTHS if pattern.search(element)), element)


def root_of(node: Node) -> Node:
    """The variable that a pointer or an element is reached from."""
    node = node.bare()
    descends = node.kind in {"ArraySubscriptExpr", "MemberExpr", "UnaryOperator", "BinaryOperator"}
    return root_of(node.children[0]) if descends else node


def is_update(node: Node) -> bool:
    return node.kind == "CompoundAssignOperator" or node.opcode in {"++", "--"}


def written_in(code: Node) -> set[str]:
    """The variables that it assigns, or takes an address in."""
    return {
        root_of(node.children[0]).identity
        for node in code.walk()
        if node.opcode == "="
        or is_update(node)
        or (node.kind, node.opcode) == ("UnaryOperator", "&")
    }


def jumps_in(node: Node) -> set[str]:
    """The kinds of jump that leave a statement."""
    jumps = {node.kind} & {"BreakStmt", "ContinueStmt", "ReturnStmt", "GotoStmt"}
    jumps = jumps.union(*map(jumps_in, node.children))
    if node.kind in LOOPS:
        return jumps - {"BreakStmt", "ContinueStmt"}
    return jumps - {"BreakStmt"} if node.kind == "SwitchStmt" else jumps


class Trips:
    """How values change from one trip of a `for` loop to the next."""

    def __init__(self, loop: Node, constants: dict[str, int]) -> None:
        self.start, _, self.test, step, self.body = loop.children
        self.constants = constants
        self.written = written_in(self.body)
        self.locals = {n.identity: n for n in self.body.walk() if n.kind == "VarDecl"}
        self.steps: dict[str, int | None] = {}
        for update in filter(is_update, step.walk()):
            amount = self.value(update.children[-1]) if update.opcode.endswith("=") else 1
            sign = {"++": 1, "+=": 1, "--": -1, "-=": -1}.get(update.opcode)
            self.steps[update.children[0].identity] = sign and amount and sign * amount
        self.written |= written_in(step) - set(self.steps)

    def hold_still(self, counter: str) -> None:
        """For one copy of an unrolled loop, whose counter is then a constant."""
        self.written.discard(counter)

    def value(self, node: Node) -> int | None:
        node = node.bare()
        if node.kind == "IntegerLiteral":
            return int(node.fields["value"])
        return self.constants.get(node.identity)

    def slope(self, node: Node) -> int | None:
        """None unless it is a constant."""
        node = node.bare()
        if node.kind == "DeclRefExpr":
            if node.identity in self.written:
                return None
            if node.identity in self.locals:
                declaration = self.locals[node.identity]
                return self.slope(declaration.children[0]) if declaration.children else None
            return self.steps.get(node.identity, 0)
        slopes = [self.slope(child) for child in node.children]
        if node.kind == "CStyleCastExpr" or None in slopes:
            return slopes[0] if len(slopes) == 1 else None
        if not any(slopes):
            return 0
        if node.kind != "BinaryOperator" or node.opcode not in {"+", "-", "*"}:
            return None
        left, right = (slope or 0 for slope in slopes)
        if node.opcode != "*":
            return left + right if node.opcode == "+" else left - right
        factor = self.value(node.children[1 if left else 0])
        return factor and factor * (left or right)

    def stride(self, element: Node) -> int | None:
        if element.kind != "ArraySubscriptExpr":
            return None
        base, index = element.children
        rows = base.bare()
        return self.slope(index) if rows.kind == "DeclRefExpr" or self.stride(rows) == 0 else None

    def is_multiple(self, node: Node, factor: int) -> bool:
        """Whether its form shows that, with each local at the value that it starts with."""
        node = node.bare()
        if (value := self.value(node)) is not None:
            return value % factor == 0
        if node.identity in self.locals.keys() - self.written:
            return any(self.is_multiple(c, factor) for c in self.locals[node.identity].children)
        parts = [self.is_multiple(child, factor) for child in node.children]
        if node.kind == "CStyleCastExpr" or (node.kind, node.opcode) == ("BinaryOperator", "*"):
            return any(parts)
        return node.kind == "BinaryOperator" and node.opcode in {"+", "-"} and all(parts)

    def count(self) -> int | None:
        """Of `for (int i = 0; i < CONSTANT; i++)`."""
        counter = self.start.children[0] if self.start.kind == "DeclStmt" else self.start
        starts = [self.value(child) for child in counter.children]
        if starts != [0] or self.steps != {counter.identity: 1} or self.test.opcode != "<":
            return None
        return self.value(self.test.children[1]) if self.are_known_at_start() else None

    def are_known_at_start(self) -> bool:
        if self.test.opcode not in {"<", "<=", "!="} or jumps_in(self.body) - {"ContinueStmt"}:
            return False
        counter, limit = self.test.children
        return bool(self.slope(counter)) and self.slope(limit) == 0


class Design:
    """The accesses that a top function makes to its memory ports."""

    def __init__(self, source: Source, top: Node) -> None:
        self.source = source
        self.constants = {
            n.identity: int(n.children[0].fields["value"])
            for declaration in source.declarations
            for n in declaration.of_kind("EnumConstantDecl")
            if n.children and "value" in n.children[0].fields
        }
        self.ports = dict(self.find_ports(top))
        self.touches = list(self.find(top, Context(top, self.ports))) if self.ports else []

    def find_ports(self, top: Node) -> Iterator[tuple[str, Port]]:
        pragmas = self.source.pragmas(top)
        for parameter in top.of_kind("ParmVarDecl"):
            own = "\n".join(p for p in pragmas if f"port={parameter.name}" in p.split())
            if "m_axi" in own:
                bundle = re.search(r"m_axi.*bundle=(\w+)", own)
                widened = re.search(r"max_widen_bitwidth=(\d+)", own)
                yield (
                    parameter.identity,
                    Port(
                        parameter.name,
                        bundle[1] if bundle else "gmem",
                        width_of(parameter.type),
                        "volatile" in parameter.type,
                        bool(re.search(r"(?im)^cache\b", own)),
                        int(widened[1]) if widened else 0,
                    ),
                )

    def role_of(self, function: Node) -> str:
        """The first word of the comment above it."""
        comment = re.search(rb"/\* (\w+) [^\n]*\*/\s*$", self.source.text[: function.offset()])
        return comment[1].decode() if comment else ""

    def inside_loop(self, loop: Node, context: Context) -> Context:
        pragmas = [pragma.lower() for pragma in self.source.pragmas(loop)]
        if "unroll" in pragmas or context.is_pipelined:
            return replace(context, unrolled=(*context.unrolled, loop))
        return Context(
            context.task,
            context.ports,
            loop,
            is_conditional="ContinueStmt" in jumps_in(loop.children[-1]),
            is_pipelined=any(re.match(r"pipeline(?! off)", pragma) for pragma in pragmas),
        )

    def find_in_call(self, call: Node, context: Context) -> Iterator[Touch]:
        name, arguments = callee(call).name, call.children[1:]
        passed = [
            context.ports.get(root_of(a).identity) if "*" in a.type else None for a in arguments
        ]
        if name == "memcpy":
            yield from (Touch(call, port, i == 0, context) for i, port in enumerate(passed) if port)
        elif name in self.source.functions and any(passed):
            function = self.source.functions[name]
            parameters = zip(function.of_kind("ParmVarDecl"), passed, strict=True)
            ports = {parameter.identity: port for parameter, port in parameters if port}
            is_task = self.role_of(function) in {"TRANSFER", "COMPUTE"}
            yield from self.find(
                function, replace(context, ports=ports, task=function if is_task else context.task)
            )

    def find_in_element(self, element: Node, context: Context) -> Iterator[Touch]:
        port = context.ports.get(root_of(element).identity)
        whole = element
        while whole.parent and whole.parent.kind in {"MemberExpr", "ParenExpr"}:
            whole = whole.parent
        user = whole.parent
        if not port or not user or "[" in whole.type or user.opcode == "&":
            return
        if user.opcode != "=":
            yield Touch(element, port, False, context)
        if user.opcode == "=" or is_update(user):
            yield Touch(element, port, True, context)

    def find(self, node: Node, context: Context) -> Iterator[Touch]:
        if node.kind in LOOPS:
            context = self.inside_loop(node, context)
        elif node.kind == "CallExpr":
            yield from self.find_in_call(node, context)
        elif (
            node.kind == "ArraySubscriptExpr"
            or (node.kind, node.opcode) == ("UnaryOperator", "*")
            or node.fields.get("isArrow")
        ):
            yield from self.find_in_element(node, context)
        branches = node.kind in {"IfStmt", "SwitchStmt", "ConditionalOperator"}
        for index, child in enumerate(node.children):
            is_arm = index > 0 and (branches or node.opcode in {"&&", "||"})
            yield from self.find(
                child, replace(context, is_conditional=True) if is_arm else context
            )

    def trips_of(self, touch: Touch) -> Trips | None:
        """Of the loop round it, if that is a `for` in the same function."""
        loop = touch.context.loop
        is_round = loop and loop.kind == "ForStmt" and loop.encloses(touch.node.offset())
        return Trips(loop, self.constants) if loop and is_round else None

    def is_presented(self, touch: Touch) -> bool:
        if touch.is_copy or touch.is_row_end or self.role_of(touch.context.task) != "TRANSFER":
            return touch.is_copy
        trips = self.trips_of(touch)
        is_word = bool(touch.port.word_bits and touch.context.unrolled)
        return is_word or (trips is not None and trips.stride(touch.node) == 1)

    def lanes_of(self, touch: Touch) -> Trips | None:
        """The one unrolled loop round it, if its copies take neighbouring elements in order."""
        loops = touch.context.unrolled
        if not touch.port.word_bits or [loop.kind for loop in loops] != ["ForStmt"]:
            return None
        lanes = Trips(loops[0], self.constants)
        return lanes if lanes.count() and lanes.stride(touch.node) == 1 else None

    @staticmethod
    def word_obstacle(touch: Touch, trips: Trips, count: int) -> str | None:
        if not touch.port.width.isdigit():
            return "a port of structures is not widened"
        if count * int(touch.port.width) != touch.port.word_bits:
            return "its lanes are not one word of the port"
        if trips.stride(touch.node) != count:
            return "its addresses do not rise one word at a time"
        is_aligned = trips.is_multiple(touch.node.children[1], count)
        return None if is_aligned else "its first element is not known to start a word"

    def port_obstacle(self, port: Port) -> str | None:
        if port.is_volatile or port.has_cache:
            return "the port is volatile" if port.is_volatile else "the port has a cache"
        if any(p.bundle == port.bundle and p.width != port.width for p in self.ports.values()):
            return "the arguments on its bundle differ in width"
        return None

    def loop_obstacle(self, touch: Touch) -> str | None:
        trips, context = self.trips_of(touch), touch.context
        neighbours = {
            other.writes
            for other in self.touches
            if other is not touch
            and other.context.loop is context.loop
            and other.port.bundle == touch.port.bundle
        }
        if not trips or not trips.are_known_at_start():
            return "its length is not known before it starts"
        is_member = (touch.node.parent or touch.node).kind == "MemberExpr"
        if lanes := self.lanes_of(touch):
            trips.hold_still(*lanes.steps)
            if obstacle := self.word_obstacle(touch, trips, lanes.count() or 0):
                return obstacle
        elif trips.stride(touch.node) != 1 or is_member:
            return "its addresses do not rise one element at a time"
        if context.is_conditional:
            return "it is under a condition"
        if touch.writes in neighbours or (context.unrolled and not lanes):
            return "its loop has another access in the same direction on its bundle"
        return "its loop both reads and writes its bundle" if neighbours else None

    def obstacle(self, touch: Touch) -> str | None:
        """Why it is no burst."""
        if self.port_obstacle(touch.port) or not touch.is_copy:
            return self.port_obstacle(touch.port) or self.loop_obstacle(touch)
        if any(other.node is touch.node and other.writes != touch.writes for other in self.touches):
            return "neither side of the memcpy is a local buffer"
        return "a memcpy cannot be pipelined" if touch.context.is_pipelined else None

    def hold(self, touch: Touch) -> None:
        if obstacle := self.obstacle(touch):
            action = "write to" if touch.writes else "read of"
            self.source.report(
                touch.node.offset(), f"burst: the {action} '{touch.port.name}' is none: {obstacle}"
            )


def hold_claims(design: Design, top: Node, transfers: list[Any]) -> None:
    """The report names a task, a pointer and a direction, of which it may list singles too."""
    keys = [(t["task"], t["pointer"], t["writes"]) for t in transfers]
    singles = {
        key for key, transfer in zip(keys, transfers, strict=True) if not transfer["is_burst"]
    }
    for key in {key for key, transfer in zip(keys, transfers, strict=True) if transfer["is_burst"]}:
        touches = [t for t in design.touches if (t.context.task.name, t.port.name, t.writes) == key]
        touches = [t for t in touches if not t.is_row_end] or touches
        if not touches:
            design.source.report(
                top.offset(), f"burst: '{key[0]}' has no such access to '{key[1]}'"
            )
        if key not in singles or all(map(design.obstacle, touches)):
            for touch in touches:
                if not touch.port.has_cache:  # its lines are the bursts
                    design.hold(touch)


def check_bursts(source: Source, report: Any) -> None:
    """Reports to `source`. `report` may be None."""
    designs = {name: Design(source, function) for name, function in source.functions.items()}
    for design in designs.values():
        for touch in filter(design.is_presented, design.touches):
            design.hold(touch)
    for kernel in report["kernels"] if report else []:
        top = kernel["tasks"][0]["name"]
        if top in designs:
            hold_claims(designs[top], source.functions[top], kernel["transfers"])
        else:
            source.report(0, f"burst: the report's '{top}' is not in this file")
