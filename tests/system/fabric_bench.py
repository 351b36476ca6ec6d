"""Random traffic on a system's interconnect, which test_system.py starts.

cocotbext-axi's masters stand in for the cores', and its slaves for the memory ports. Every channel
of each stalls at random.
"""

import logging
import os
import random
from typing import Any

import axi_host
import cocotb
from axi_host import BASE, CONTROL, DONE, MEMORY_BYTES, START, Host
from cocotbext import axi

CORES, PORTS = map(int, os.environ["SHAPE"].split())
KERNEL, BASE_REGISTER, PAGES, IDENTITY = 0x18, 0x20, 0x28, 0x30
PAGE, NO_KERNEL = 4096, 9
SHARED, OWN, OWN_BYTES = PAGE, 4 * PAGE, PAGE
BUNDLES = [(CORES, ("table", "words")), (2, ("lines", "pairs", "halves"))]
READ_ONLY, WRITE_ONLY = ("table", "pairs"), ("halves",)
test = cocotb.test(timeout_time=200_000, timeout_unit="step")


class Watch(axi_host.Watch):
    """A port that merges several masters may pause within a burst, and hold up its answers."""

    is_buffered = False


async def begin_launch(host: Host) -> None:
    """No core is started, but the window is set and the caches forget."""
    await host.set(CONTROL, START)
    assert await host.wait() & DONE


async def new_system(dut: Any) -> tuple[Host, list[tuple[str, Any]]]:
    host = Host(dut, [f"memory{port}" for port in range(PORTS)])
    masters = []
    for kernel, (cores, names) in enumerate(BUNDLES):
        for number in range(cores):
            core = getattr(dut, f"kernel{kernel}_core{number}")
            logging.getLogger(f"cocotb.{core._name}").setLevel(logging.ERROR)
            for name in names:
                bus = axi.AxiBus.from_prefix(core, f"m_axi_{name}")
                master = axi.AxiMaster(bus, dut.ap_clk, dut.ap_rst_n, reset_active_level=False)
                host.add_channels(master)
                masters.append((name, master))
    await host.reset(Watch)
    host.stall_at_random(CORES + PORTS)
    await host.set(KERNEL, NO_KERNEL)
    await host.set(BASE_REGISTER, BASE, 8)
    await host.set(PAGES, MEMORY_BYTES // PAGE - 1)
    return host, masters


def random_extent(start: int, end: int) -> tuple[int, int]:
    size = random.choice((1, 4, 16, random.randint(1, 90), random.randint(1, 500)))
    return random.randint(start, end - size), size


async def read_shared(master: Any, truth: bytearray) -> None:
    """Most are near one boundary of 4 KiB, so that the masters want the same beats."""
    extents = [random_extent(2 * PAGE - 300, 2 * PAGE + 300) for _ in range(5)]
    extents.append((SHARED + random.randrange(PAGE), random.choice((3, 1100))))
    reads = [cocotb.start_soon(master.read(at, size, arid=0)) for at, size in extents]
    for (at, size), read in zip(extents, reads, strict=True):
        answer = await read
        assert (answer.resp, answer.data) == (axi.AxiResp.OKAY, truth[at : at + size])


async def write_own(master: Any, start: int, truth: bytearray, reads_back: bool) -> None:
    """The writes overlap, so they must land in order."""
    writes = []
    for _ in range(5):
        at, size = random_extent(start, start + 600)
        truth[at : at + size] = data = random.randbytes(size)
        writes.append(cocotb.start_soon(master.write(at, data, awid=0)))
    for write in writes:
        assert (await write).resp == axi.AxiResp.OKAY
    if reads_back:
        assert (await master.read(start, 600, arid=0)).data == truth[start : start + 600]


@test
async def random_traffic_arrives_whole_and_in_order(dut: Any) -> None:
    """Each launch has new data, so a cache that kept the last one's would show."""
    host, masters = await new_system(dut)
    assert [await host.get(IDENTITY + at) for at in (0, 4)] == [0x89ABCDEF, 0x01234567]
    for _ in range(2):
        host.memory[:] = truth = bytearray(random.randbytes(MEMORY_BYTES))
        await begin_launch(host)
        jobs = [
            read_shared(master, truth)
            if name in READ_ONLY
            else write_own(master, OWN + number * OWN_BYTES - 300, truth, name not in WRITE_ONLY)
            for number, (name, master) in enumerate(masters)
        ]
        for job in [cocotb.start_soon(job) for job in jobs]:
            await job
        assert host.memory[:] == truth
    assert all(watch.bursts for watch in host.watches.values())
    assert max(watch.most_in_flight for watch in host.watches.values()) > 2


@test
async def an_address_outside_the_window_is_an_error_and_reaches_nothing(dut: Any) -> None:
    host, masters = await new_system(dut)
    host.memory[:] = truth = random.randbytes(MEMORY_BYTES)
    await begin_launch(host)
    for name, master in masters[:2]:
        for at in (8, MEMORY_BYTES - PAGE, 0xF0000000):
            assert (await master.read(at, 20, arid=0)).resp == axi.AxiResp.SLVERR
            if name not in READ_ONLY:
                assert (await master.write(at, bytes(20), awid=0)).resp == axi.AxiResp.SLVERR
    assert host.memory[:] == truth
