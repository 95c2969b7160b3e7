"""A slice of any workload as other users' jobs in a lab."""

from msgspec.structs import replace

from simcore.cluster.spec import ClusterSpec
from simcore.units import Millis
from simcore.workloads.load import Booking
from simcore.workloads.workload import Workload


def bookings(
    workload: Workload,
    spec: ClusterSpec,
    zero: Millis,
    *,
    offset: Millis,
    warm_up: Millis,
    lasts: Millis,
) -> list[Booking]:
    """The jobs from `warm_up` before to `lasts` after a moment, which becomes the lab's `zero`.

    The moment is `offset` after the workload's first submission. A booking cannot name another,
    so a job with dependencies is submitted when its parents would end if none had to wait.
    One that was cancelled before it ran is left out, and one whose partition this cluster lacks
    goes to the default.
    """
    if not workload.arrivals:
        return []
    shift = zero - workload.arrivals[0].at - offset
    known = {partition.name for partition in spec.partitions}
    ends: dict[int, Millis] = {}
    found = []
    for arrival in workload.arrivals:
        request = arrival.request
        parents = [ends.get(each.job, 0) for each in request.dependencies]
        at = max(arrival.at, request.begin or 0, arrival.release_at or 0, *parents)
        ends[arrival.id] = at + min(arrival.work.run_time, request.time_limit or 1 << 62)
        if arrival.cancel_at is None and zero - warm_up <= at + shift < zero + lasts:
            request, *components = (
                replace(
                    part,
                    partitions=tuple(name for name in part.partitions if name in known),
                    dependencies=(),
                    components=(),
                    hold=False,
                    begin=None,
                )
                for part in (request, *request.components)
            )
            request = replace(request, components=tuple(components))
            found.append(Booking(at + shift, request, arrival.work))
    return sorted(found, key=lambda booking: booking.at)
