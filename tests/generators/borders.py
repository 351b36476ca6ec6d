"""Kernels over an image, whose guards are unions of ranges or test data, and whose subscripts wrap,
mirror, halve or are data. Every subscript is within its array, and a thread stores only to its own
pixel or by atomics that commute.
"""

from __future__ import annotations

from generators.text import Generator, Kernel, Node, statement

SIZES = [(37, 21), (2, 70), (131, 3), (16, 16), (259, 5), (3, 2)]
BINS = 3000
COORDINATES = [
    *["#"] * 4,
    "(# + «1¦2¦% - 1¦% + 1») MOD %",
    "# «/ 2¦>> 1¦>> 2¦& ~1¦& 3»",
    "# > «0¦1» ? # - 1 : «% - 1¦0¦1 - #»",
    "# + 1 < % ? # + 1 : «0¦#¦% - 2»",
    "min(max(# «+¦-» «1¦2¦p», 0), % - 1)",
    "% - 1 - #",
]
RANGES = [
    "x «==¦!=¦<¦>=» «0¦1¦p¦w - 1¦w / 2»",
    "y «==¦!=¦<¦>=» «0¦1¦p¦h - 1»",
    "y * w + x < w * h - p",
    "«x + y¦2 * x¦x - y» «<¦>¦!=» p",
    "p > 2",
]


class BorderKernels(Generator):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.atomic = self.pick(["", "", "Add", "Add", "Max", "Min", "Xor", "And"])

    def text(self, form: str) -> str:
        holes = {"load": self.load, "guard": self.guard, "range": self.range}
        return "".join(map(str, self.expand(form, **holes)))

    def coordinate(self, index: str, size: str) -> str:
        form = self.text(self.pick(COORDINATES))
        return f"({form.replace('#', index).replace('%', size).replace('MOD', '%')})"

    def load(self) -> str:
        pixel = f"{self.coordinate('y', 'h')} * w + {self.coordinate('x', 'w')}"
        return self.text(
            f"«a[{pixel}]¦a[{pixel}]¦a[i]¦b[i]¦rgb[({pixel}) * 3 + «0¦2»]¦table[a[i]]¦out[i]¦"
            "table[table[a[i]] & 255]¦b[(i + p) % n]»"
        )

    def range(self) -> str:
        return self.text(self.pick(RANGES))

    def guard(self) -> str:
        return self.text(
            "«$range¦$range || $range¦$range && $range¦!($range && $range)¦"
            "($range || $range) && $range¦a[i] > 99¦out[i] & 1¦b[i] < 150 && $range¦"
            "table[a[i]] & 1 «&&¦||» table[b[i] & 255] & 2»"
        )

    def action(self) -> Node:
        forms = ["s = s * 3 + $load;", "out[i] «=¦+=» $load + s;", "other[i] = $load ^ $load;"]
        if self.atomic:
            bin_ = "«0¦p¦a[i]¦b[i] * 11¦a[i] & 7¦x»"
            forms.append(f"atomic{self.atomic}(&bins[{bin_}], «1¦s¦$load»);")
        return statement(self.text(self.pick(forms)))

    def step(self, depth: int) -> Node:
        if depth == 2 or self.chance(0.45):
            return self.action()
        otherwise = self.step(depth + 1) if self.chance(0.3) else ""
        body = self.several(lambda: self.step(depth + 1), 1, 2)
        return statement(
            f"if ({self.guard()}) {{\n", body, "} else {\n", otherwise, "}", keeps=(1, 3)
        )

    def kernel(self) -> Kernel:
        is_flat = self.chance(0.3)
        indices = (
            "int i = blockIdx.x * blockDim.x + threadIdx.x, x = i % w, y = i / w;"
            " if (i >= n) return;"
            if is_flat
            else "int x = blockIdx.x * blockDim.x + threadIdx.x;"
            " int y = blockIdx.y * blockDim.y + threadIdx.y, i = y * w + x;"
            " if (x >= w || y >= h) return;"
        )
        start = f"""__global__ void @(unsigned *out, unsigned *other, unsigned *bins,
                const unsigned char *a, const unsigned *b, const unsigned char *rgb,
                const unsigned *table, int w, int h, int n, int p) {{
            {indices}
            unsigned s = 1;
        """
        launch = ""
        for w, h in self.random.sample(SIZES, 3):
            n = w * h
            grid = (
                f"{n // 64 + 1}, 64" if is_flat else f"dim3({w // 8 + 1}, {h // 4 + 1}), dim3(8, 4)"
            )
            launch += f"""@<<<{grid}>>>(filled<unsigned>({n}), filled<unsigned>({n}),
                filled<unsigned>({BINS}), filled<unsigned char>({n + 4}), filled<unsigned>({n}),
                filled<unsigned char>({3 * n + 12}), filled<unsigned>(256), {w}, {h},
                {n - self.pick([0, 1, w - 1])}, {self.random.randint(0, 5)});"""
        end = "other[i] = s;}\n" if self.chance(0.5) else "}\n"
        return Kernel("", start, self.several(lambda: self.step(0), 1, 3), end, launch)
