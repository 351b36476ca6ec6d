"""Kernels of loops in every spelling, whose bodies change what their headers read.

A start, a limit or a stride may be a local that the body sets, or that has no value before the
first trip. Each counter still moves one way, and stays within [-1, ROW).
"""

from __future__ import annotations

from generators.text import Generator, Kernel, Node, statement

THREADS, ROW = 64, 100
SIZES = [(50, 5), (64, 0), (33, 70), (7, 19)]
# `#` is the counter, `$init` sets it, `$step` moves it up, and `%` is where the body goes.
TESTED_FIRST = [
    "for ($init; $test; $step) {%}",
    "for ($init; $test; $step) {%}",
    "$init; $between for (; $test; $step) {%}",
    "$init; $between while ($test) {% $step;}",
    "$init; if ($test) do {% $step;} while ($test);",
    "for ($init;;) { if (!($test)) break; % $step;}",
    "$init; while (#++ < $limit) {%}",
    "for (# = $limit; # > $start; #--) {%}",
    "# = $limit; $between while (# != 0) {% #--;}",
    "# = «32¦$limit»; while (# > 1) { # /= 2; %}",
    "for (# = «32¦$limit»; #; # >>= 1) {%}",
]
TESTED_LAST = [
    "$init; $between do {% $step;} while ($test);",
    "$init; do {%} while (++# < $limit);",
    "$init; do {%} while (#++ < $limit);",
    "for ($init;; $step) {% if (!($test)) break;}",
]


class LoopKernels(Generator):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.has_barriers = self.chance(0.25)
        self.is_common = self.has_barriers or self.chance(0.6)  # all threads make the same trips
        self.has_jumps = not self.has_barriers and self.chance(0.25)

    def text(self, form: str, counters: tuple[str, ...]) -> str:
        def counter() -> str:
            return self.pick(counters or ("m",))

        def bound() -> str:
            own = "" if self.is_common else "¦a[i + $counter]¦sum¦i"
            return self.text(f"«$counter¦$counter¦a[$counter]¦from + 1¦to + 3{own}»", counters)

        return "".join(map(str, self.expand(form, counter=counter, bound=bound)))

    def action(self, counters: tuple[str, ...]) -> Node:
        load = "a[«i + $counter¦$counter * n + i¦i * m + $counter¦$counter¦i + from¦i + walk»]"
        own = f"rows[«i * {ROW} + $counter¦i * {ROW} + $counter¦i * {ROW} + from¦i * {ROW}»]"
        forms = [f"sum = sum * 3 + «{load}¦{load} + to¦{own}»;"] * 4
        forms += [f"{own} «=¦+=» «{load}¦sum¦by»;"] * 2
        forms += ["from = ($bound) & 7;", "from ^= 1;", "to = ($bound) & 31;"]
        forms += ["by = (($bound) & 1) + 1;", "walk «+= 1¦-= 1¦= from»;"]
        if self.has_barriers:
            forms += [
                f"tile[t] = «sum¦{load}»; __syncthreads(); sum += tile[31 - t]; __syncthreads();"
            ] * 3
        return statement(self.text(self.pick(forms), counters))

    def loop(self, outer: tuple[str, ...]) -> Node:
        name = self.fresh("k")
        counters = (*outer, name)
        form = self.pick(self.pick([TESTED_FIRST, TESTED_LAST]))
        is_late = form in TESTED_LAST and self.chance(0.5)
        limits = ["4", "to", "to"] + ["m", "m"] * (not outer) + [f"{name}_late"] * 9 * is_late
        strides = ["#++", "#++", "#++", "# += «2¦by»", "#++, walk++"]
        start, limit = self.pick(["0", "0", "1", "from", "from"]), self.pick(limits)
        test = self.text(f"«# < {limit}¦# < {limit}¦{limit} > #¦# <= {limit}»", ())
        parts = self.expand(
            form,
            init=lambda: f"# = {start}",
            start=lambda: start,
            limit=lambda: limit,
            test=lambda: test,
            step=lambda: self.text(self.pick(strides), ()),
            between=lambda: str(self.action(outer)) if self.chance(0.3) else "",
        )
        head, tail = "".join(map(str, parts)).replace("#", name).split("%")
        if is_late:
            head += self.text(f"{name}_late = «(($bound) & 7) + 1¦(($bound) & 3) + 8¦6»;", counters)
        if self.has_jumps and self.chance(0.5):
            jump = "break" if tail.strip()[0] != "}" else self.pick(["break", "continue"])
            head += f"if (a[i + {name}] < 40) {jump};"
        kind = self.pick(["int"] * 5 + ["unsigned", "long", "short", "unsigned char"])
        return statement(
            f"{{ {kind} {name}; int {name}_late;\n{head}\n",
            self.body(counters),
            tail,
            self.text("«¦¦sum += #;¦sum += #; # = sum; sum ^= # >> 3;»}", ()).replace("#", name),
        )

    def body(self, counters: tuple[str, ...]) -> Node:
        def step() -> Node:
            nests = self.chance([0.8, 0.2, 0][len(counters)])
            return self.loop(counters) if nests else self.action(counters)

        return self.several(step, 1, 3 if counters else 2)

    def kernel(self) -> Kernel:
        is_guarded = not self.has_barriers and self.chance(0.5)
        start = self.text(
            f"""__global__ void @(uint2 *last, unsigned *«¦__restrict__» rows, const unsigned *a,
                int n, int m) {{
            int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
            {"if (i >= n) return;" * is_guarded} __shared__ unsigned tile[32];
            int from = m & 7, to = n & 31, by = 1, walk = 0;
            unsigned sum = i;
            """,
            (),
        )
        end = "last[i] = make_uint2(sum, ((walk * 8 + from) * 32 + to) * 4 + by);}\n"
        launch = "".join(
            f"""@<<<2, 32>>>(filled<uint2, unsigned>({THREADS}), filled<unsigned>({THREADS * ROW}),
                filled<unsigned>(60000) + 25000, {n}, {m});"""
            for n, m in self.random.sample(SIZES, 2)
        )
        return Kernel("", start, self.body(()), end, launch)
