"""When messages arrive. Every time in MPI comes from here."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from heapq import heappop, heappush
from itertools import count
from math import ceil, inf
from typing import Final, TypeAlias

from simcore.network import Network
from simcore.sandbox.wasm.launch import Launch

Arrival: TypeAlias = Callable[[float], None]
Transfer: TypeAlias = tuple[int, int, int]
"""From a rank, to a rank, so many bytes."""

_ENVELOPE: Final = 16
_PACKET: Final = 1024


class _Link:
    """Single packets queue for it. Longer messages share it equally, each up to `most`."""

    def __init__(self, launch: Launch, bandwidth: float, most: float = inf) -> None:
        self.bandwidth, self.most, self.free_at = bandwidth, min(most, bandwidth), 0.0
        self._launch, self._order = launch, count()
        self._flows: list[tuple[float, int, Callable[[], None]]] = []
        self._carried = self._rate = 0.0  # of each flow, so one number says how far all have got
        self._since = self._due = 0

    def carry(self, size: int, then: Callable[[], None]) -> None:
        self._catch_up()
        heappush(self._flows, (self._carried + size, next(self._order), then))
        self._plan()

    def _catch_up(self) -> None:
        now = max(self._launch.now, self._since)
        self._carried += (now - self._since) * self._rate
        self._since = now

    def _plan(self) -> None:
        self._rate = min(self.most, self.bandwidth / len(self._flows))
        due = self._since + ceil((self._flows[0][0] - self._carried) / self._rate)
        if not self._due or due < self._due:
            self._due = due
            self._launch.call_at(due, partial(self._deliver, due))

    def _deliver(self, due: int) -> None:
        if due != self._due:
            return
        self._catch_up()
        while self._flows and self._flows[0][0] <= self._carried + self._rate:
            heappop(self._flows)[2]()
        self._due, self._rate = 0, 0.0
        if self._flows:
            self._plan()


class _Flow:
    """A message of more than a packet, which has arrived once each of its links has carried it."""

    def __init__(
        self, launch: Launch, links: list[_Link], size: int, latency: float, then: Arrival
    ) -> None:
        self._launch, self._links, self._size = launch, links, size + _ENVELOPE
        self._latency, self._then, self._left = latency, then, len(links)

    def begin(self) -> None:
        for link in self._links:
            link.carry(self._size, self._carried)

    def _carried(self) -> None:
        self._left -= 1
        if not self._left:
            self._then(self._launch.now + self._latency)


class Links:
    def __init__(self, launch: Launch, network: Network, hosts: Sequence[str]) -> None:
        self._launch, self.network = launch, network
        self.overhead, self.eager_bytes = round(network.overhead_ns), network.eager_bytes
        self._latency = float(network.latency_ns)
        self._local_latency = float(network.local_latency_ns)
        numbers = {host: number for number, host in enumerate(dict.fromkeys(hosts))}
        self.nodes = [numbers[host] for host in hosts]
        """By rank."""
        within = network.memory_bandwidth_gb, network.local_bandwidth_gb
        self._memory = [[_Link(launch, *within)] for _ in numbers]
        self._up = [_Link(launch, network.bandwidth_gb) for _ in numbers]
        self._down = [_Link(launch, network.bandwidth_gb) for _ in numbers]

    def _route(self, source: int, target: int) -> tuple[float, list[_Link]]:
        here, there = self.nodes[source], self.nodes[target]
        if here == there:
            return self._local_latency, self._memory[here]
        return self._latency, [self._up[here], self._down[there]]

    def latency(self, source: int, target: int) -> float:
        return self._route(source, target)[0]

    def send(self, source: int, target: int, size: int, start: float, then: Arrival) -> None:
        """`then` is told the time of arrival as soon as that is known."""
        latency, links = self._route(source, target)
        launch = self._launch
        if size > _PACKET:
            launch.call_at(int(start), _Flow(launch, links, size, latency, then).begin)
            return
        size += _ENVELOPE
        end = start + size / links[0].most
        for link in links:
            link.free_at = free_at = max(link.free_at, launch.now) + size / link.bandwidth
            if free_at > end:
                end = free_at
        then(end + latency)

    def durations(self, transfers: Iterable[Transfer], crowd: float) -> list[float]:
        """Of transfers that start together, beside `crowd` - 1 others of the same pattern."""
        loads: dict[_Link, int] = {}
        routes: list[tuple[int, float, list[_Link]]] = []
        for source, target, size in transfers:
            latency, links = self._route(source, target)
            routes.append((size + _ENVELOPE, latency, links))
            for link in links:
                loads[link] = loads.get(link, 0) + size + _ENVELOPE
        durations = []
        for size, latency, links in routes:
            time = size / links[0].most
            for link in links:
                time = max(time, loads[link] * crowd / link.bandwidth)
            durations.append(latency + time)
        return durations

    def exchange_time(self, ranks: Sequence[int], size: int, crowd: float, ways: int) -> float:
        """Of `size` bytes between all pairs of ranks at once, in one way or two."""
        network, size = self.network, size + _ENVELOPE
        counts = Counter(self.nodes[rank] for rank in ranks).values()
        within = max(n * (n - 1) for n in counts) * ways / 2 * crowd / network.memory_bandwidth_gb
        time = network.local_latency_ns + size * max(within, 1 / network.local_bandwidth_gb)
        if between := max(n * (len(ranks) - n) for n in counts):
            time = max(time, network.latency_ns + size * between * crowd / network.bandwidth_gb)
        return time
