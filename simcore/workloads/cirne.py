"""Cirne and Berman's model ("A comprehensive model of the supercomputer workload", WWC-4, 2001).

Every coefficient is the published one, from the authors' generator `m_cirne01`.
"""

from bisect import bisect_right
from functools import cache
from itertools import accumulate
from math import ceil, log2
from random import Random
from typing import Annotated, Final

from msgspec import Meta

from simcore.cluster.requests import JobRequest, Resources
from simcore.hardware.work import Work
from simcore.units import DAY, MINUTE, SECOND, Millis, parse_span
from simcore.workloads.checking import checked
from simcore.workloads.dag import Amount
from simcore.workloads.injections import Span
from simcore.workloads.load import Declared
from simcore.workloads.swf import GENERATED
from simcore.workloads.workload import Arrival, Workload

# The rate of arrivals as a polynomial, highest power first, in the time of day from -0.5 to 0.5.
PATTERNS: Final = {
    "anl": (
        119.4417, 1069.567, 14.435, -755.2833, -48.715, 196.0167, 14.91917, -22.48333, -1.554433,
        1.041417, 0.03766833, -0.01102533, 0.002865167,
    ),
    "ctc": (
        4.234, -0.4303333, -4.3085, 0.1407367, 1.3602, -0.06104667, -0.160515, 0.0127425,
        0.009416833,
    ),
    "kth": (
        -544.7167, -1024.067, 542.55, 823.4333, -210.1833, -251.8833, 39.68167, 35.9, -3.694167,
        -2.247, 0.1383983, 0.03195833, 0.0003734333, 0.001618433,
    ),
    "sdsc": (
        -91.66, 25.45, 50.265, -15.86583, -9.551333, 3.322, 0.8097167, -0.2601833, -0.04313167,
        0.0061125, 0.003543667,
    ),
}  # fmt: skip

# Uniform-log distributions: the share of values up to x is slope * log2(x) + offset.
_NODES: Final = (0.12, 0.20)
_REQUESTED_SECONDS: Final = (0.10, -0.75)
_CANCEL_LAG_SECONDS: Final = (0.065, -0.32)
_POWER_OF_TWO: Final = 0.75
_ACCURACY: Final = (0.6, 0.6)  # a gamma distribution of run time / requested time
_CANCELLED: Final = 0.15
_MINUTES: Final = DAY // MINUTE


class Cirne(Declared, frozen=True, kw_only=True):
    jobs: Amount
    nodes: Amount | None = None  # of the cluster: 128, unless a sweep knows better
    pattern: str = "ctc"
    load: Annotated[float, Meta(ge=0.01, le=10)] = 0.7  # work offered, as a share of the cluster
    widest: Amount | None = None  # stretches the sizes, which otherwise end at 128 nodes
    longest: Span | None = None  # scales the requested times, which otherwise end at 51 hours
    users: Amount = 20
    cancellations: bool = False

    def __post_init__(self) -> None:
        if self.pattern.lower() not in PATTERNS:
            raise ValueError(f"no pattern is called {self.pattern!r}: {', '.join(PATTERNS)}")
        if self.longest is not None and parse_span(self.longest) < MINUTE:
            raise ValueError("the longest time must be at least a minute")

    def workload(self, seed: int) -> Workload:
        return checked(self, Cirne, "Cirne")._draw(seed)

    def _draw(self, seed: int) -> Workload:
        random, cluster = Random(f"{seed}:cirne"), self.nodes or 128
        scale = 1.0
        if self.longest is not None:
            scale = parse_span(self.longest) / SECOND / _uniform_log(1, *_REQUESTED_SECONDS)
        sizes = [self._size(random, cluster) for _ in range(self.jobs)]
        asked = [scale * _uniform_log(random.random(), *_REQUESTED_SECONDS) for _ in sizes]
        runs = [max(1, round(each * min(1, random.gammavariate(*_ACCURACY)))) for each in asked]
        work = sum(size * run for size, run in zip(sizes, runs, strict=True))
        times = _arrival_times(self.pattern.lower(), self.jobs, work / cluster / self.load, random)
        resources = {size: Resources(min_nodes=size, exclusive=True) for size in set(sizes)}
        arrivals = []
        for index, at in enumerate(times):
            user, limit = f"user{random.randint(1, self.users)}", ceil(asked[index] / 60) * MINUTE
            cancel_at = None
            if self.cancellations and random.random() < _CANCELLED:
                lag = scale * _uniform_log(random.random(), *_CANCEL_LAG_SECONDS)
                cancel_at = at + ceil(lag) * SECOND
            request = JobRequest(user, resources[sizes[index]], limit)
            arrivals.append(
                Arrival(index + 1, at, request, Work(runs[index] * SECOND), cancel_at=cancel_at)
            )
        header = {
            "Computer": f"{GENERATED}, {self.pattern.upper()} arrivals",
            "Note": f"load {self.load}, seed {seed}; time 0 is midnight",
            "MaxJobs": str(self.jobs),
            "MaxNodes": str(cluster),
            "MaxProcs": str(cluster),
        }
        return Workload(arrivals, header=header)

    def _size(self, random: Random, cluster: int) -> int:
        size = _uniform_log(random.random(), *_NODES)
        if self.widest:
            size **= log2(self.widest) / log2(_uniform_log(1, *_NODES))
        nodes = ceil(size)
        if random.random() < _POWER_OF_TWO:
            nodes = 1 << round(log2(nodes))
        return min(nodes, cluster, self.widest or cluster)


def _uniform_log(share: float, slope: float, offset: float) -> float:
    return float(2 ** ((share - offset) / slope))


@cache
def daily_rates(pattern: str) -> list[float]:
    """For each minute from midnight. KTH's polynomial dips below zero before dawn."""
    rates = []
    for minute in range(_MINUTES):
        rate, moment = 0.0, (minute + 0.5) / _MINUTES - 0.5
        for coefficient in PATTERNS[pattern]:
            rate = rate * moment + coefficient
        rates.append(max(rate, 1e-6))
    return rates


def _arrival_times(pattern: str, jobs: int, seconds: float, random: Random) -> list[Millis]:
    """A Poisson process at the pattern's rate, with a job at each end of the span."""
    rates = daily_rates(pattern)
    before = [0.0, *accumulate(rates)]
    days, rest = divmod(seconds / 60, _MINUTES)
    total = days * before[-1] + before[int(rest)] + rest % 1 * rates[int(rest)]
    times = []
    for share in [0.0, *sorted(random.random() for _ in range(jobs - 2)), 1.0][:jobs]:
        day, part = divmod(share * total, before[-1])
        minute = bisect_right(before, part) - 1
        minutes = day * _MINUTES + minute + (part - before[minute]) / rates[minute]
        times.append(round(minutes * 60) * SECOND)
    return times
