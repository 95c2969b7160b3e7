"""Shakes a workload's submission times, to show how much of a result is chance."""

from copy import copy
from operator import attrgetter
from random import Random

from simcore.units import SECOND, Millis
from simcore.workloads.workload import Workload


def jittered(workload: Workload, most: Millis, seed: int) -> Workload:
    """Each job comes up to `most` later, and never before one that it waits for."""
    random, times, arrivals = Random(seed), dict[int, Millis](), []
    for arrival in map(copy, workload.arrivals):
        before = (times.get(each.job, 0) for each in arrival.request.dependencies)
        at = max((arrival.at + random.randint(0, most // SECOND) * SECOND, *before))
        if arrival.cancel_at is not None:
            arrival.cancel_at += at - arrival.at
        if arrival.release_at is not None:
            arrival.release_at = max(arrival.release_at, at)
        arrival.at = times[arrival.id] = at
        arrivals.append(arrival)
    return workload.of(sorted(arrivals, key=attrgetter("at")))
