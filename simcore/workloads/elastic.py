"""Who starts and stops cloud nodes, within what the cap and the cloud's owners leave.

Slurm's power saving is the controller that starts what the queue needs at once. The other is
that of Kuchumov's Idle-Utilizer (JINR, 2017). Both keep the scheduler off a node that may not
start by draining it, as an administrator's script would.
"""

from collections.abc import Iterator
from heapq import nsmallest
from itertools import chain
from math import sin, tau
from random import Random
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from simcore.cluster import nodesets
from simcore.cluster.jobs import Demand
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.requests import NEVER
from simcore.cluster.spec import ClusterSpec
from simcore.cluster.states import Power
from simcore.engine.books import QUEUE_KEY
from simcore.engine.controller import Controller
from simcore.errors import InputError
from simcore.hardware.outcomes import pick
from simcore.hardware.state import Boot
from simcore.scheduling.precedence import has_nodes
from simcore.units import DAY, MINUTE, SECOND, Millis, parse_span
from simcore.workloads.faults import equip, span_of
from simcore.workloads.injections import Cloud, Reclaim

_OPERATOR: Final = "cloud"
_JOBS_CONSIDERED: Final = 100
_USUAL_SUSPEND_TIME: Final = 10 * MINUTE


class PoolState(Struct):
    seed: int
    cloud: Cloud
    opened_at: Millis
    suspend_time: Millis | None = None  # Slurm's, while the other controller has switched it off
    owned: int = 0  # nodes that the owners are using
    owners_due: Millis = NEVER
    reclaimed: list[tuple[Millis, int]] = []  # until when, and how many
    removals: int = 0
    watching: bool = True  # any change in the cluster calls for a review
    seen: int = -1  # the controller's revision at the last
    tick: Millis = NEVER
    plan: str = ""  # "spawn" or "remove": what has been called for ever since
    since: Millis = 0

    def due(self, controller: Controller) -> Millis:
        if self.watching and self.seen != controller.revision:
            return controller.now
        return min(self.owners_due, self.tick, *(until for until, _ in self.reclaimed))


def open_pool(controller: Controller, seed: int, cloud: Cloud, old: PoolState | None) -> PoolState:
    """Raises InputError, and changes nothing, if there would be no cloud node."""
    spec, power, now = controller.spec, controller.settings.power, controller.now
    suspend_time = power.suspend_time or (old.suspend_time if old else None)
    if cloud.add_nodes:
        spec = _with_cloud_nodes(spec, cloud.add_nodes)
        suspend_time = suspend_time or _USUAL_SUSPEND_TIME
    if not any(group.state == "cloud" for group in spec.nodes):
        raise InputError("the cluster has no node with State=CLOUD: give add_nodes")
    if cloud.suspend_time:
        suspend_time = parse_span(cloud.suspend_time)
    timeout = parse_span(cloud.resume_timeout) if cloud.resume_timeout else power.resume_timeout
    boot = (
        timeout // 3 // SECOND * SECOND if cloud.boot_time is None else parse_span(cloud.boot_time)
    )
    power = replace(
        power,
        suspend_time=suspend_time if cloud.controller == "at_once" else None,
        resume_timeout=timeout if boot <= timeout else 2 * boot,
    )
    spec = replace(spec, settings=replace(spec.settings, power=power))
    hardware = equip(controller, seed)
    if spec != controller.spec:
        controller.reconfigure(spec)
    hardware.state.boot = Boot(boot, cloud.boot_failure_percent, span_of(cloud.repair_minutes))
    hardware.set_price(cloud.price, now)
    state = PoolState(seed, cloud, now, reclaimed=old.reclaimed if old else [])
    if cloud.controller != "at_once":
        state.suspend_time = suspend_time
    if cloud.owner_percent or cloud.owner_swing:
        state.owners_due = now
    return state


def _with_cloud_nodes(spec: ClusterSpec, count: int) -> ClusterSpec:
    """They are like the first nodes, join the default partition, and are chosen last."""
    if any(group.state == "cloud" or group.names.startswith("cloud") for group in spec.nodes):
        raise InputError("the cluster already has cloud nodes: leave out add_nodes")
    width = max(2, len(str(count)))
    names = f"cloud[{1:0{width}}-{count:0{width}}]"
    weight = max(group.weight for group in spec.nodes) + 1
    added = replace(spec.nodes[0], names=names, state="cloud", reason="", weight=weight)
    default = next((each for each in spec.partitions if each.default), spec.partitions[0])
    partitions = tuple(
        replace(each, nodes=f"{each.nodes},{names}".lstrip(","))
        if each is default and each.nodes != "ALL"
        else each
        for each in spec.partitions
    )
    return replace(spec, nodes=(*spec.nodes, added), partitions=partitions)


class ElasticPool:
    def __init__(self, controller: Controller, state: PoolState) -> None:
        self._controller, self._state = controller, state
        self._hardware = equip(controller, state.seed)
        self._cloud = self._hardware.state.cloud
        self._cap = nodesets.count(self._cloud)
        if state.cloud.cap is not None:
            self._cap = min(self._cap, state.cloud.cap)

    def reclaim(self, order: Reclaim) -> str:
        """Returns the names of the hosts that were taken."""
        state, controller = self._state, self._controller
        state.reclaimed.append((controller.now + order.minutes * MINUTE, order.hosts))
        state.watching, state.seen = True, -1
        taken = self._remove_random_hosts(order.hosts)
        return controller.nodes.hostlist(taken) if taken else ""

    def review(self) -> None:
        state, controller = self._state, self._controller
        now, gradual = controller.now, state.cloud.controller == "one_at_a_time"
        state.reclaimed = [each for each in state.reclaimed if each[0] > now]
        if state.owners_due <= now:
            self._hear_owners()
        self._hardware.offer(self._capacity, now)
        self._remove_random_hosts(-self._room)
        if gradual:
            self._keep_time()
            self._withhold(self._booting_or_asleep(), "Not in the pool")
        else:
            asleep = self._asleep()
            self._withhold(nodesets.subtract(asleep, self._offered(asleep)), "No cloud capacity")
        state.watching = gradual or self._capacity < nodesets.count(self._cloud)
        state.seen = controller.revision

    @property
    def _capacity(self) -> int:
        return max(0, self._cap - self._state.owned - sum(n for _, n in self._state.reclaimed))

    @property
    def _room(self) -> int:
        return self._capacity - nodesets.count(self._awake())

    def _with_power(self, *powers: Power) -> NodeSet:
        nodes = self._controller.nodes_that(lambda each: each.power in powers)
        return nodesets.intersect(nodes, self._cloud)

    def _awake(self) -> NodeSet:
        return nodesets.subtract(self._cloud, self._with_power(Power.OFF, Power.STOPPING))

    def _lost(self) -> NodeSet:
        """Those that someone else has put out of service."""
        return self._controller.nodes_that(
            lambda each: (each.down or each.drain or each.future) and each.reason_by != _OPERATOR
        )

    def _asleep(self) -> NodeSet:
        return nodesets.subtract(self._with_power(Power.OFF, Power.STOPPING), self._lost())

    def _booting_or_asleep(self) -> NodeSet:
        unjoined = self._with_power(Power.OFF, Power.STOPPING, Power.BOOTING)
        return nodesets.subtract(unjoined, self._lost())

    def _withheld(self) -> NodeSet:
        return self._controller.nodes_that(lambda each: each.drain and each.reason_by == _OPERATOR)

    def _withhold(self, nodes: NodeSet, reason: str) -> None:
        before = self._withheld()
        if more := nodesets.subtract(nodes, before):
            self._controller.drain(more, reason, _OPERATOR)
        if freed := nodesets.subtract(before, nodes):
            self._controller.resume(freed, _OPERATOR)

    def _hear_owners(self) -> None:
        """Their demand follows a daily wave, with noise."""
        state, now = self._state, self._controller.now
        cloud, age = state.cloud, now - state.opened_at
        noise = Random(f"{state.seed}:owners:{age}").uniform(-1, 1)
        swing = cloud.owner_swing * (0.7 * sin(tau * (age % DAY) / DAY) + 0.3 * noise)
        state.owned = round(self._cap * min(100, max(0, cloud.owner_percent + swing)) / 100)
        state.owners_due = now + parse_span(cloud.owner_interval) if cloud.owner_swing else NEVER

    def _remove_random_hosts(self, count: int) -> NodeSet:
        """Their jobs are requeued."""
        state, awake = self._state, self._awake()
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

    def _wanted(self) -> Iterator[tuple[Demand, NodeSet]]:
        """What the first waiting jobs ask for, and the cloud nodes that could help each to run."""
        controller, seen = self._controller, set()
        local = nodesets.subtract(
            nodesets.subtract(controller.nodes.all, self._cloud), self._lost()
        )
        cloud = nodesets.subtract(self._cloud, self._lost())
        waiting = chain(controller.queue[:_JOBS_CONSIDERED], controller.parked)
        for job in nsmallest(_JOBS_CONSIDERED, waiting, QUEUE_KEY):
            allowed = controller.calendar.allowed(job, controller.now)
            for demand in (
                d for part in controller.parts(job) for d in part.demands or (part.demand,)
            ):
                if (demand, allowed) in seen:
                    continue
                seen.add((demand, allowed))
                named = nodesets.count(demand.required) >= demand.nodes
                usable = nodesets.intersect(demand.required if named else demand.eligible, allowed)
                helpful = nodesets.intersect(usable, cloud)
                needed = demand.nodes - nodesets.count(nodesets.intersect(usable, local))
                reach = nodesets.union(nodesets.intersect(usable, local), helpful)
                if helpful and needed <= self._capacity and has_nodes(demand, reach):
                    yield demand, helpful

    def _offered(self, asleep: NodeSet) -> NodeSet:
        """As many as may still start: first those that waiting jobs can use."""
        room = self._room
        if room <= 0 or room >= nodesets.count(asleep):
            return asleep if room > 0 else ()
        offered: NodeSet = ()
        before = nodesets.subtract(asleep, self._withheld())
        for demand, helpful in (*self._wanted(), (None, asleep)):
            required = demand.required if demand else ()
            for preferred in (required, before, asleep):
                more = nodesets.subtract(nodesets.intersect(preferred, asleep), offered)
                lacking = room - nodesets.count(offered)
                if demand:
                    has = nodesets.count(nodesets.intersect(offered, helpful))
                    lacking = min(lacking, demand.nodes - has)
                more = nodesets.first(nodesets.intersect(more, helpful), lacking)
                offered = nodesets.union(offered, more)
            if nodesets.count(offered) == room:
                break
        return offered

    def _keep_time(self) -> None:
        """Run the loop when it is due. It sleeps through the rounds that would do nothing."""
        state, now = self._state, self._controller.now
        interval = parse_span(state.cloud.interval)
        if state.tick <= now:
            self._iterate()
            if not state.plan:
                state.tick = NEVER
                return
        state.tick = now + interval - (now - state.opened_at) % interval

    def _iterate(self) -> None:
        state, controller = self._state, self._controller
        plan, node = self._next_step()
        if plan != state.plan:
            state.plan, state.since = plan, controller.now
        timeout = state.cloud.spawn_timeout if plan == "spawn" else state.cloud.remove_timeout
        if plan and controller.now - state.since >= parse_span(timeout):
            (controller.power_up if plan == "spawn" else controller.power_down)(node)

    def _next_step(self) -> tuple[str, NodeSet]:
        controller = self._controller
        if self._with_power(Power.BOOTING):
            return "", ()
        off = nodesets.subtract(self._with_power(Power.OFF), self._lost())
        idle = nodesets.intersect(self._awake(), controller.pool.unused())
        for demand, helpful in self._wanted():
            idle = nodesets.subtract(idle, helpful)
            startable = nodesets.intersect(off, helpful)
            if startable and self._room > 0 and not controller.pool.find(demand):
                named = nodesets.intersect(startable, demand.required)
                return "spawn", nodesets.first(named or startable, 1)
        return ("remove", nodesets.first(idle, 1)) if idle else ("", ())
