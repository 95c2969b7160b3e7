"""Who starts and stops cloud nodes, within what the cap and the cloud's owners leave.

Slurm's power saving is the controller that starts what the queue needs at once. The other is
that of Kuchumov's Idle-Utilizer (JINR, 2017). Both keep the scheduler off a node that may not
start by draining it, as an administrator's script would.
"""

from collections import defaultdict
from collections.abc import Iterator
from heapq import nsmallest
from math import sin, tau
from random import Random
from typing import Final

from simcore.cluster import nodesets
from simcore.cluster.allocations import Demand
from simcore.cluster.jobs import Job
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.requests import NEVER
from simcore.cluster.states import Power
from simcore.engine.controller import Controller
from simcore.engine.queue import QUEUE_KEY
from simcore.hardware.outcomes import pick
from simcore.scheduling.precedence import has_nodes
from simcore.units import DAY, MINUTE, Millis, parse_span
from simcore.workloads.cloud import PoolState
from simcore.workloads.faults import simulated_hardware
from simcore.workloads.injections import Reclaim

_OPERATOR: Final = "cloud"
_JOBS_CONSIDERED: Final = 100


class _CloudNodes:
    """The cloud nodes by their conditions, which change far less often than the jobs do."""

    def __init__(self, controller: Controller, cloud: NodeSet) -> None:
        self.conditions, self.cloud = controller.conditions, cloud
        parts: dict[tuple[Power, str], list[NodeSet]] = defaultdict(list)
        for each, nodes in controller.conditions.items():
            out = each.down or each.drain or each.future
            standing = "withheld" if each.reason_by == _OPERATOR and not each.down else "lost"
            parts[each.power, standing if out else ""].append(nodes)
        classes = {key: nodesets.join(nodes) for key, nodes in parts.items()}

        def having(*values: Power | str) -> NodeSet:
            chosen = (nodes for key, nodes in classes.items() if set(key) & set(values))
            return nodesets.join(chosen)

        lost, stopped = having("lost"), having(Power.OFF, Power.STOPPING)
        self.withheld = having("withheld")
        self.local = nodesets.subtract(nodesets.subtract(controller.nodes.all, cloud), lost)
        self.sound = nodesets.subtract(cloud, lost)
        self.awake = nodesets.subtract(cloud, stopped)
        self.booting = nodesets.intersect(cloud, having(Power.BOOTING))
        self.asleep = nodesets.intersect(self.sound, stopped)
        self.off = nodesets.intersect(self.sound, having(Power.OFF))
        self.unjoined = nodesets.join((self.asleep, nodesets.intersect(self.sound, self.booting)))


class ElasticPool:
    def __init__(self, controller: Controller, state: PoolState) -> None:
        self._controller, self.state = controller, state
        self._hardware = simulated_hardware(controller, state.seed)
        self._cached_nodes = _CloudNodes(controller, self._hardware.state.cloud)

    def reclaim(self, order: Reclaim) -> str:
        """Returns the names of the hosts that were taken."""
        state, controller = self.state, self._controller
        state.reclaimed.append((controller.now + order.minutes * MINUTE, order.hosts))
        state.watching, state.seen = True, -1
        taken = self._remove_random_hosts(order.hosts)
        return controller.nodes.hostlist(taken) if taken else ""

    def review(self) -> None:
        state, controller = self.state, self._controller
        now, gradual = controller.now, state.cloud.controller == "one_at_a_time"
        state.reclaimed = [each for each in state.reclaimed if each[0] > now]
        if state.owners_due <= now:
            self._update_owners_demand()
        self._hardware.offer(self._capacity, now)
        if (excess := -self._room) > 0:
            self._remove_random_hosts(excess)
        if gradual:
            self._run_loop()
            self._withhold(self._nodes.unjoined, "Not in the pool")
        else:
            self._withhold(self._beyond_capacity(), "No cloud capacity")
        state.watching = gradual or self._capacity < nodesets.count(self._hardware.state.cloud)
        state.seen = controller.revision

    @property
    def _nodes(self) -> _CloudNodes:
        cached, cloud = self._cached_nodes, self._hardware.state.cloud
        if cached.conditions is not self._controller.conditions or cached.cloud != cloud:
            cached = self._cached_nodes = _CloudNodes(self._controller, cloud)
        return cached

    @property
    def _cap(self) -> int:
        count, cap = nodesets.count(self._hardware.state.cloud), self.state.cloud.cap
        return count if cap is None else min(cap, count)

    @property
    def _capacity(self) -> int:
        return max(0, self._cap - self.state.owned - sum(n for _, n in self.state.reclaimed))

    @property
    def _room(self) -> int:
        return self._capacity - nodesets.count(self._nodes.awake)

    def _withhold(self, nodes: NodeSet, reason: str) -> None:
        if (before := self._nodes.withheld) == nodes:
            return
        if more := nodesets.subtract(nodes, before):
            self._controller.drain(more, reason, _OPERATOR)
        if freed := nodesets.subtract(before, nodes):
            self._controller.resume(freed, _OPERATOR)

    def _update_owners_demand(self) -> None:
        """Their demand follows a daily wave, with noise."""
        state, now = self.state, self._controller.now
        cloud, age = state.cloud, now - state.opened_at
        noise = Random(f"{state.seed}:owners:{age}").uniform(-1, 1)
        swing = cloud.owner_swing * (0.7 * sin(tau * (age % DAY) / DAY) + 0.3 * noise)
        state.owned = round(self._cap * min(100, max(0, cloud.owner_percent + swing)) / 100)
        state.owners_due = now + parse_span(cloud.owner_interval) if cloud.owner_swing else NEVER

    def _remove_random_hosts(self, count: int) -> NodeSet:
        """Their jobs are requeued."""
        state, awake = self.state, self._nodes.awake
        left = awake
        for _ in range(min(count, nodesets.count(awake))):
            state.removals += 1
            node = pick(
                left, Random(f"{state.seed}:reclaim:{self._controller.now}:{state.removals}")
            )
            left = nodesets.subtract(left, (node, node + 1))
        if taken := nodesets.subtract(awake, left):
            self._hardware.count("reclaimed", nodesets.count(taken))
            self._controller.power_down(taken)
        return taken

    def _waiting(self) -> list[Job]:
        controller = self._controller
        first, parked = controller.queue[:_JOBS_CONSIDERED], controller.parked
        jobs = nsmallest(_JOBS_CONSIDERED, first + parked, QUEUE_KEY) if parked else first
        return [part for job in jobs for part in controller.parts(job)]

    def _wanted(self) -> Iterator[tuple[Demand, NodeSet]]:
        """What the first waiting jobs ask for, and the cloud nodes that could help each to run."""
        controller, nodes, capacity = self._controller, self._nodes, self._capacity
        seen = set()
        for job in self._waiting():
            allowed = controller.calendar.allowed(job, controller.now)
            for demand in job.demands or (job.demand,):
                if (demand, allowed) in seen:
                    continue
                seen.add((demand, allowed))
                named = nodesets.count(demand.required) >= demand.nodes
                usable = nodesets.intersect(demand.required if named else demand.eligible, allowed)
                helpful = nodesets.intersect(usable, nodes.sound)
                local = nodesets.intersect(usable, nodes.local)
                within_cap = demand.nodes - nodesets.count(local) <= capacity
                if helpful and within_cap and has_nodes(demand, nodesets.join((local, helpful))):
                    yield demand, helpful

    def _choice_of_nodes_matters(self) -> bool:
        """Whether it may matter to a waiting job which of the cloud nodes it is offered."""
        demands = [each for job in self._waiting() for each in job.demands or (job.demand,)]
        cloud = self._nodes.cloud
        return bool(self._controller.calendar.bookings) or any(
            required or nodesets.intersect(eligible, cloud) not in ((), cloud)
            for eligible, required in {(each.eligible, each.required) for each in demands}
        )

    def _beyond_capacity(self) -> NodeSet:
        """The sleeping nodes that may not start. Those that waiting jobs can use are spared."""
        nodes, room = self._nodes, self._room
        asleep, excess = nodes.asleep, nodesets.count(nodes.asleep) - room
        if room <= 0 or excess <= 0:
            return asleep if excess > 0 else ()
        before = nodesets.subtract(asleep, nodes.withheld)
        wanted = self._wanted() if self._choice_of_nodes_matters() else ()
        choices = [(each.nodes, each.required, helpful) for each, helpful in wanted]
        if not choices and nodesets.count(before) == room:
            return nodesets.subtract(asleep, before)
        offered: NodeSet = ()
        for needed, required, helpful in (*choices, (room, (), asleep)):
            for preferred in (nodesets.intersect(required, asleep), before, asleep):
                has = nodesets.count(nodesets.intersect(offered, helpful))
                if (lacking := min(needed - has, room - nodesets.count(offered))) > 0:
                    more = nodesets.subtract(nodesets.intersect(preferred, helpful), offered)
                    offered = nodesets.join((offered, nodesets.first(more, lacking)))
        return nodesets.subtract(asleep, offered)

    def _run_loop(self) -> None:
        """Run the loop when it is due. It sleeps through the rounds that would do nothing."""
        state, now = self.state, self._controller.now
        interval = parse_span(state.cloud.interval)
        after = self._iterate() if state.tick <= now else now
        state.tick = min(NEVER, after + interval - (after - state.opened_at) % interval)

    def _iterate(self) -> Millis:
        """Returns the time until which no round will act, unless something changes."""
        state, controller = self.state, self._controller
        plan, node = self._next_step()
        if plan != state.plan:
            state.plan, state.since = plan, controller.now
        timeout = state.cloud.spawn_timeout if plan == "spawn" else state.cloud.remove_timeout
        if not plan:
            return NEVER
        if controller.now < (due := state.since + parse_span(timeout)):
            return due - 1
        (controller.power_up if plan == "spawn" else controller.power_down)(node)
        return controller.now

    def _next_step(self) -> tuple[str, NodeSet]:
        controller = self._controller
        if self._nodes.booting:
            return "", ()
        idle = nodesets.intersect(self._nodes.awake, controller.pool.unused())
        for demand, helpful in self._wanted():
            idle = nodesets.subtract(idle, helpful)
            startable = nodesets.intersect(self._nodes.off, helpful)
            if startable and self._room > 0 and not controller.pool.find(demand):
                named = nodesets.intersect(startable, demand.required)
                return "spawn", nodesets.first(named or startable, 1)
        return ("remove", nodesets.first(idle, 1)) if idle else ("", ())
