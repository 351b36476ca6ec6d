"""What the generators of random kernels share: text that can be shrunk, and whole programs."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Node:
    """Text with parts. It may become `fallback`, or any of its parts that `keeps` numbers."""

    parts: tuple[Node | str, ...]
    fallback: str | None = None
    keeps: tuple[int, ...] = ()

    def __str__(self) -> str:
        return "".join(map(str, self.parts))

    def simplifications(self) -> Iterator[Node]:
        """Each tree that one step makes smaller."""
        if self.fallback is not None and str(self) != self.fallback:
            yield Node((self.fallback,))
        for index in self.keeps:
            yield Node((self.parts[index],))
        for index, part in enumerate(self.parts):
            for simpler in part.simplifications() if isinstance(part, Node) else ():
                yield replace(self, parts=(*self.parts[:index], simpler, *self.parts[index + 1 :]))


def statement(*parts: Node | str, keeps: tuple[int, ...] = ()) -> Node:
    return Node((*parts, "\n"), "", keeps)


@dataclass(frozen=True)
class Kernel:
    """`@` in its text stands for its name."""

    support: str  # declarations, which kernels of one kind share
    start: str
    body: Node
    end: str
    launch: str  # host statements


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.names = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"


def program(kernels: Sequence[Kernel]) -> str:
    """A whole program for `cudac2c verify`, whose kernels are named k0, k1 and so on."""
    support = "".join(sorted({kernel.support for kernel in kernels}))
    definitions = launches = ""
    for i, kernel in enumerate(kernels):
        definitions += f"{kernel.start}{kernel.body}{kernel.end}".replace("@", f"k{i}")
        launches += f"    {{ {kernel.launch} }}\n".replace("@", f"k{i}")
    ending = "    return cudaDeviceSynchronize() != cudaSuccess;\n"
    return f"{support}{definitions}int main(void) {{\n{launches}{ending}}}\n"
