"""A host and a memory for a design under cocotb. The AXI models are cocotbext-axi's."""

import logging
import random
import warnings
from collections.abc import Iterator
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext import axi

CONTROL, GLOBAL_ENABLE, ENABLES, STATUS, RESULT = range(0, 0x14, 4)
START, DONE, IDLE, READY, RESTART = 1, 2, 4, 8, 1 << 7
INTERRUPT, BUS_ERROR, FAULT, MISALIGNED = 1 << 9, 1 << 16, 1 << 17, 1 << 18
# Addresses carry into their upper half within the memory.
BASE, MEMORY_BYTES = 2**32 - 0x9000, 0x20000
BLOCK_RAM_DELAY = 2
PAYLOADS = {"AR": ("ADDR", "LEN"), "AW": ("ADDR", "LEN"), "W": ("DATA", "STRB", "LAST")}


def pauses(chance: random.Random) -> Iterator[bool]:
    """Runs of full speed, of short stalls, and now and then one long stall."""
    while True:
        share = chance.choice((0, 0, 0.2, 0.6))
        yield from (chance.random() < share for _ in range(40))
        yield from [True] * chance.choice((0, 0, 0, 0, 0, 60))


class Watch:
    """Checks of one master what the models do not, and notes how it used the bus."""

    is_buffered = True  # it has a whole burst's data, and room for all that it asks for

    def __init__(self, dut: Any, bundle: str) -> None:
        self.dut, self.prefix = dut, f"m_axi_{bundle}_"
        self.in_flight = self.most_in_flight = self.longest = self.bursts = 0
        self.cycle = self.first_cycle = self.last_cycle = 0
        cocotb.start_soon(self.run())

    def __getitem__(self, name: str) -> int:
        return int(getattr(self.dut, self.prefix + name).value)

    def note_burst(self, beats: int) -> None:
        self.first_cycle = self.first_cycle if self.bursts else self.cycle
        self.last_cycle = self.cycle
        self.bursts += 1
        self.in_flight += 1
        self.longest = max(self.longest, beats)
        self.most_in_flight = max(self.most_in_flight, self.in_flight)

    async def run(self) -> None:
        offered: dict[str, list[int] | None] = dict.fromkeys(PAYLOADS)
        within_burst, gap = False, 0
        while True:
            await RisingEdge(self.dut.ap_clk)
            self.cycle += 1
            gap = gap + 1 if within_burst and not self["WVALID"] else 0
            assert gap <= BLOCK_RAM_DELAY or not self.is_buffered, (
                "a write burst waits for its data"
            )
            for channel, fields in PAYLOADS.items():
                now = [self[channel + f] for f in fields] if self[channel + "VALID"] else None
                assert offered[channel] in (None, now), f"{channel} changed before it was taken"
                taken = now and self[channel + "READY"]
                offered[channel] = None if taken else now
                if now and taken and channel == "W":
                    within_burst = not now[-1]
                elif now and taken:
                    self.note_burst(now[-1] + 1)
            if self["RVALID"]:
                assert self["RREADY"] or not self.is_buffered, "it has no room for its data"
                self.in_flight -= self["RLAST"] and self["RREADY"]
            self.in_flight -= self["BVALID"] and self["BREADY"]


class Host:
    """All the masters share `memory`. An access outside it gets SLVERR."""

    def __init__(self, dut: Any, bundles: list[str]) -> None:
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)
        warnings.filterwarnings("ignore", category=DeprecationWarning, module="cocotbext")
        self.dut, self.bundles = dut, bundles
        self.memory = axi.MemoryRegion(MEMORY_BYTES)
        space = axi.AddressSpace(2**64)
        space.register_region(self.memory, BASE)
        clocking = (dut.ap_clk, dut.ap_rst_n)
        bus = axi.AxiLiteBus.from_prefix(dut, "s_axi_control")
        self.control = axi.AxiLiteMaster(bus, *clocking, reset_active_level=False)
        self.channels: list[Any] = []
        self.slaves = {}
        self.watches: dict[str, Watch] = {}
        for bundle in bundles:
            bus = axi.AxiBus.from_prefix(dut, f"m_axi_{bundle}")
            self.slaves[bundle] = axi.AxiSlave(bus, *clocking, space, reset_active_level=False)
            self.add_channels(self.slaves[bundle])
        self.add_channels(self.control)

    def add_channels(self, model: Any) -> None:
        reads, writes = model.read_if, model.write_if
        self.channels += [reads.ar_channel, reads.r_channel]
        self.channels += [writes.aw_channel, writes.w_channel, writes.b_channel]
        reads.ar_channel.queue_occupancy_limit = writes.b_channel.queue_occupancy_limit = 1000

    async def reset(self, watch: type[Watch] = Watch) -> None:
        self.dut.ap_rst_n.value = 0
        Clock(self.dut.ap_clk, 2).start(start_high=False)
        await ClockCycles(self.dut.ap_clk, 2)
        self.dut.ap_rst_n.value = 1
        self.watches = {bundle: watch(self.dut, bundle) for bundle in self.bundles}

    def stall_at_random(self, seed: int) -> None:
        for number, channel in enumerate(self.channels):
            channel.set_pause_generator(pauses(random.Random(100 * seed + number)))

    async def set(self, offset: int, value: int, size: int = 4) -> None:
        await self.control.write(offset, value.to_bytes(size, "little"))

    async def get(self, offset: int) -> int:
        return int(await self.control.read_dword(offset))

    async def wait(self) -> int:
        """Gives the control register, as it was with `done`."""
        while not (state := await self.get(CONTROL)) & DONE:
            await ClockCycles(self.dut.ap_clk, 20)
        assert [watch.in_flight for watch in self.watches.values()] == [0] * len(self.watches)
        return state

    async def run(self) -> int:
        await self.set(CONTROL, START)
        return await self.wait()
