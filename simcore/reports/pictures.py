"""A schedule as a picture: time across, nodes down, and each job coloured by its wait."""

import struct
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from math import ceil
from typing import Final

from msgspec import Struct

from simcore.cluster import nodesets
from simcore.cluster.jobs import Job
from simcore.cluster.nodes import NodeTable
from simcore.reports.results import Result
from simcore.units import SECOND
from simcore.workloads.workload import Arrival

WIDTH: Final = 1800
HEIGHT: Final = 480
COLOURS: Final = ("#a5d5d8", "#62b2c4", "#3f83b5", "#7a5aa6", "#d1495b")
_WAIT_BOUNDS: Final = (60, 600, 3600, 6 * 3600)
WAIT_NAMES: Final = ("under 1 min", "to 10 min", "to 1 h", "to 6 h", "longer")
_SHADES: Final = (1, 0.93, 0.86)  # to tell neighbours apart
_MOST_BOXES: Final = 3000


class Shape(Struct, frozen=True, array_like=True):
    """One job. Its bands are (top, height), in nodes."""

    label: str
    user: str
    nodes: int
    wait: int
    start: float
    end: float
    bands: list[tuple[float, float]]


class Picture(Struct, frozen=True):
    """A few jobs are shapes that can be pointed at. Many are the pixels of a PNG."""

    begin: int
    end: int
    shapes: tuple[Shape, ...] = ()
    png: bytes = b""


def wait_class(wait: int) -> int:
    return bisect_right(_WAIT_BOUNDS, wait)


def draw_schedule(result: Result, begin: int, end: int) -> Picture:
    schedule, table = result.schedule, result.schedule.controller.nodes
    low, high = begin * SECOND, end * SECOND
    shown = [
        (arrival, part)
        for arrival, job in zip(schedule.arrivals, schedule.jobs, strict=True)
        if job.nodes and (job.start or 0) < high and ((job.end or 0) > low or job.het_size)
        for part in (job, *result.other_parts(job))
    ]
    if sum([len(job.slices) or len(job.nodes) // 2 for _, job in shown]) > _MOST_BOXES:
        return Picture(begin, end, png=_png(_pixels(shown, table, low, high)))
    shapes = (
        Shape(
            arrival.label or str(arrival.id),
            job.user,
            job.node_count,
            _wait(arrival, job),
            (job.start or 0) / SECOND,
            (job.end or 0) / SECOND,
            [(top, bottom - top) for top, bottom in _bands(job, table)],
        )
        for arrival, job in shown
    )
    return Picture(begin, end, tuple(shapes))


def _wait(arrival: Arrival, job: Job) -> int:
    return (job.start or 0) // SECOND - arrival.at // SECOND


def _bands(job: Job, table: NodeTable) -> Iterator[tuple[float, float]]:
    """A job that shares a node covers only its own CPUs' part of that row."""
    if not job.slices:
        yield from nodesets.ranges(job.nodes)
    for part in job.slices:
        cpus = table.group(part.node).cpus
        for first, last in nodesets.ranges(part.cpu_ids):
            yield part.node + first / cpus, part.node + last / cpus


def _pixels(
    shown: list[tuple[Arrival, Job]], table: NodeTable, low: int, high: int
) -> list[bytearray]:
    """Each pixel shows the job that holds the CPU and the instant at its centre."""
    rows = [bytearray(WIDTH) for _ in range(HEIGHT)]
    across, down = WIDTH / (high - low), HEIGHT / table.count
    for arrival, job in shown:
        left = max(0, ceil(((job.start or 0) - low) * across - 0.5))
        right = min(WIDTH, ceil(((job.end or 0) - low) * across - 0.5))
        if left < right:
            shade = wait_class(_wait(arrival, job)) * len(_SHADES) + job.id % len(_SHADES)
            paint = bytes([1 + shade]) * (right - left)
            for top, bottom in _bands(job, table):
                for row in rows[ceil(top * down - 0.5) : ceil(bottom * down - 0.5)]:
                    row[left:right] = paint
    return rows


def _png(rows: list[bytearray]) -> bytes:
    """Indexed colour, of which the first is transparent."""
    colours = (bytes.fromhex(colour[1:]) for colour in COLOURS)
    palette = (round(part * shade) for colour in colours for shade in _SHADES for part in colour)
    chunks = {
        b"IHDR": struct.pack(">2I5B", WIDTH, HEIGHT, 8, 3, 0, 0, 0),
        b"PLTE": bytes(3) + bytes(palette),
        b"tRNS": bytes(1),
        b"IDAT": zlib.compress(b"".join(b"\0" + row for row in rows)),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in chunks.items()
    )
