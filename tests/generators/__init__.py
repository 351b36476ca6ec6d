"""Seeded random kernels that each have one right result. scripts/random_kernels.py verifies them.

One program may hold kernels of every family, so no two families declare the same name.
"""

from generators.arithmetic import ArithmeticKernels
from generators.arrays import ArrayKernels
from generators.atomics import AtomicKernels
from generators.borders import BorderKernels
from generators.classes import ClassKernels
from generators.control import ControlKernels
from generators.loops import LoopKernels
from generators.nests import NestKernels
from generators.overlaps import OverlapKernels
from generators.pointers import PointerKernels
from generators.ragged import RaggedKernels
from generators.stencils import StencilKernels
from generators.text import Generator
from generators.tiles import TileKernels
from generators.vectors import VectorKernels
from generators.waits import WaitKernels
from generators.warps import WarpKernels

FAMILIES: dict[str, type[Generator]] = {
    "control": ControlKernels,
    "arrays": ArrayKernels,
    "stencils": StencilKernels,
    "tiles": TileKernels,
    "ragged": RaggedKernels,
    "overlaps": OverlapKernels,
    "nests": NestKernels,
    "loops": LoopKernels,
    "borders": BorderKernels,
    "vectors": VectorKernels,
    "pointers": PointerKernels,
    "classes": ClassKernels,
    "arithmetic": ArithmeticKernels,
    "atomics": AtomicKernels,
    "warps": WarpKernels,
    "waits": WaitKernels,
}
