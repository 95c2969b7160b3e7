"""How long the rounds of a collective operation take each rank."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Final

from simcore.sandbox.wasm.launch import Launch
from simcore.sandbox.wasm.mpi.algorithms import Direct, Round, Rounds, needs_layout
from simcore.sandbox.wasm.mpi.links import Links


class Lockstep:
    """For operations in which every rank needs every other: all of it is worked out in one go.

    Communicators that are smaller than a node's ranks are taken to be all at work together.
    """

    def __init__(self, links: Links, members: Sequence[int], algorithm: Rounds | Direct) -> None:
        self._links, self._members = links, members
        nodes = {links.nodes[member] for member in members}
        self._crowd = sum(node in nodes for node in links.nodes) / len(members)
        self._direct, rounds = 0.0, algorithm
        if isinstance(rounds, Direct):
            ways = 1 if rounds.is_upwards else 2
            time = links.exchange_time(members, rounds.size, self._crowd, ways) + 2 * links.overhead
            self._direct, rounds = max(time, float(ways * (len(members) - 1) * links.overhead)), []
        self.needs_layout = needs_layout(rounds)
        distinct = {id(each): each for each in rounds}  # a ring repeats one round
        timed = {key: self._time(each) for key, each in distinct.items()}
        self._rounds: Final = [timed[id(each)] for each in rounds]

    def _time(self, transfers: Round) -> list[tuple[int, int, float, float]]:
        """Each message's ends, its sender's cost (0 for a rendezvous), and its time to arrive."""
        links, members, sent, timed = self._links, self._members, [0] * len(self._members), []
        ends = [(members[source], members[target], size) for source, target, size in transfers]
        durations = links.durations(ends, self._crowd)
        for (source, target, size), duration in zip(transfers, durations, strict=True):
            sent[source] += 1
            cost = float(sent[source] * links.overhead)
            # A sender's earlier messages are under way while it posts the later ones.
            time = max(
                duration + links.overhead, cost + links.latency(members[source], members[target])
            )
            timed.append((source, target, cost if size < links.eager_bytes else 0, time))
        return timed

    def ends(self, clocks: list[float]) -> list[float]:
        if self._direct:
            return [max(clocks) + self._direct] * len(clocks)
        overhead = self._links.overhead
        for transfers in self._rounds:
            starts = clocks[:]
            for source, target, cost, time in transfers:
                if cost:
                    arrival, free = starts[source] + time + overhead, starts[source] + cost
                else:
                    arrival = free = max(starts[source], starts[target]) + time
                if free > clocks[source]:
                    clocks[source] = free
                if arrival > clocks[target]:
                    clocks[target] = arrival
        return clocks


class Steps:
    def __init__(self, ranks: int, rounds: Rounds) -> None:
        self.of_rank: list[list[tuple[list[int], list[tuple[int, int, int]]]]]
        self.of_rank = [[] for _ in range(ranks)]
        """For each round that it has a part in: what it receives, and its (message, rank, size)."""
        self.needs_layout, number = needs_layout(rounds), 0
        for transfers in rounds:
            busy = {rank for transfer in transfers for rank in transfer[:2]}
            for rank in busy:
                self.of_rank[rank].append(([], []))
            for source, target, size in transfers:
                self.of_rank[source][-1][1].append((number, target, size))
                self.of_rank[target][-1][0].append(number)
                number += 1


class Relay:
    """For operations with a root: each rank goes on as soon as its own messages have come."""

    def __init__(self, launch: Launch, links: Links, members: Sequence[int], steps: Steps) -> None:
        self._launch, self._links, self._members, self._steps = launch, links, members, steps
        self._arrivals: dict[int, float] = {}
        self._receivers: dict[int, Callable[[float], None]] = {}
        self._rendezvous: dict[int, Callable[[float], None]] = {}

    def enter(
        self, rank: int, now: float, sizes: Sequence[int] | None, then: Callable[[float], None]
    ) -> None:
        """`sizes`, by receiver, replace those of the algorithm."""
        self._step(rank, 0, sizes, then, now)

    def _step(
        self, rank: int, index: int, sizes: Sequence[int] | None, then: Callable[[float], None],
        now: float,
    ) -> None:  # fmt: skip
        steps, links = self._steps.of_rank[rank], self._links
        if index == len(steps):
            then(now)
            return
        receives, sends = steps[index]
        left, end = len(receives) + 1, now + (len(sends) + len(receives)) * links.overhead

        def over(time: float) -> None:
            nonlocal left, end
            left, end = left - 1, max(end, time)
            if left:
                return
            if index + 1 == len(steps):
                then(end)
            else:
                self._launch.call_at(
                    int(end), partial(self._step, rank, index + 1, sizes, then, end)
                )

        start = now
        for number, target, planned in sends:
            size, start = sizes[target] if sizes else planned, start + links.overhead
            send = partial(links.send, self._members[rank], self._members[target], size)
            if size < links.eager_bytes:
                send(start, partial(self._arrive, number, None))
                continue
            left += 1
            leave = partial(send, then=partial(self._arrive, number, over))
            if number in self._receivers:
                leave(start)
            else:
                self._rendezvous[number] = leave
        for number in receives:
            if number in self._arrivals:
                over(self._arrivals.pop(number))
                continue
            self._receivers[number] = over
            if number in self._rendezvous:
                self._rendezvous.pop(number)(now)
        over(now)

    def _arrive(self, number: int, sender: Callable[[float], None] | None, time: float) -> None:
        if sender:
            sender(time)
        else:
            time += self._links.overhead
        if receiver := self._receivers.pop(number, None):
            receiver(time)
        else:
            self._arrivals[number] = time
