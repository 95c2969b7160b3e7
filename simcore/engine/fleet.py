"""The health and power of every node."""

from collections.abc import Callable
from typing import Final

from msgspec.structs import asdict, replace
from mypy_extensions import mypyc_attr

from simcore.cluster import nodesets
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.requests import NEVER
from simcore.cluster.states import NodeCondition, Power
from simcore.engine.log import Logged
from simcore.engine.site import Site
from simcore.engine.state import ControllerState
from simcore.engine.waiting import Waiting
from simcore.hardware.interface import Hardware
from simcore.units import Millis

HEALTHY: Final = NodeCondition()


@mypyc_attr(serializable=True)
class Fleet:
    def __init__(self, site: Site, waiting: Waiting, hardware: Hardware, state: ControllerState):
        self._site, self._clock, self._waiting = site, site.clock, waiting
        self.hardware = hardware
        self.conditions = dict(state.conditions)  # of every node that is not HEALTHY
        self.power_timers = dict(state.power_due)  # to power down, to be off, or to have booted
        self.next_due = min(self.power_timers.values(), default=NEVER)
        self.unpowered: NodeSet = ()
        self.managed: NodeSet = ()  # nodes that are not simply always on
        self._suspendable: NodeSet = ()
        self.configure()

    def save(self, state: ControllerState) -> None:
        state.conditions, state.power_due = tuple(self.conditions.items()), dict(self.power_timers)
        state.hardware = self.hardware.freeze()

    def configure(self) -> None:
        """Take up the site's nodes, and tell its new pool which are in service."""
        table, power = self._site.nodes, self._site.settings.power
        self.hardware.attach(table, self._clock.now)
        nodes = table.cloud
        for kept in (
            table.parse(power.exclude_nodes) if power.exclude_nodes else (),
            *[table.partitions.get(name, ()) for name in power.exclude_partitions],
        ):
            nodes = nodesets.subtract(nodes, kept)
        self._suspendable = () if power.suspend_time is None else nodes
        self._apply_conditions()

    def add_nodes(self, first: int) -> None:
        """Put the nodes from number `first` on in the state that the configuration gives them."""
        table = self._site.nodes
        for group, span in table.spans:
            nodes = nodesets.intersect(span, (first, table.count + 1))
            if group.state == "cloud":
                self.alter(nodes, power=Power.OFF)
            elif group.state != "up":
                why = {"reason": group.reason, "reason_by": "root", "reason_at": self._clock.now}
                self.alter(nodes, **{group.state: True}, **why)
        self.start_idle_timers(nodesets.subtract(table.all, nodesets.of(self.power_timers)))

    def powered(self, nodes: NodeSet, *states: Power) -> NodeSet:
        """Those of `nodes` that are in one of these states, which must not include ON."""
        return nodesets.intersect(nodes, self.nodes_that(lambda each: each.power in states))

    def nodes_that(self, test: Callable[[NodeCondition], bool]) -> NodeSet:
        """The nodes whose condition passes a test that a healthy node fails."""
        return nodesets.join(nodes for each, nodes in self.conditions.items() if test(each))

    def drain(self, nodes: NodeSet, reason: str, by: str = "root") -> None:
        """Start nothing more on them."""
        self._site.log.write(self._clock.now, Logged.NODES_DRAINED, 0, nodes, reason, by)
        self.alter(nodes, drain=True, reason=reason, reason_by=by, reason_at=self._clock.now)

    def resume(self, nodes: NodeSet, by: str = "root") -> None:
        self.hardware.resumed(nodes, self._clock.now)
        self._site.log.write(self._clock.now, Logged.NODES_RESUMED, 0, nodes, "", by)
        cleared = asdict(HEALTHY)
        del cleared["power"]
        self.alter(nodes, **cleared)

    def alter(self, nodes: NodeSet, **changes: object) -> None:
        """Change some fields of these nodes' conditions."""
        if not nodes:
            return
        healthy = nodesets.subtract(nodes, nodesets.join(self.conditions.values()))
        altered: dict[NodeCondition, NodeSet] = {}
        for old, held in (*self.conditions.items(), (HEALTHY, healthy)):
            hit = nodesets.intersect(held, nodes)
            new = replace(old, **changes) if hit else old
            for condition, part in ((old, nodesets.subtract(held, hit)), (new, hit)):
                if part and condition != HEALTHY:
                    altered[condition] = nodesets.join((altered.get(condition, ()), part))
        self.conditions = altered
        self._clock.revision += 1
        before = self._site.pool.out
        self._apply_conditions()
        if self._site.pool.out != before:
            self._waiting.review_for_nodes()

    def _apply_conditions(self) -> None:
        out = self.nodes_that(lambda each: not each.in_service)
        if out != self._site.pool.out:
            self._site.pool.set_out(out)
        self.unpowered = self.nodes_that(lambda each: each.power is not Power.ON)
        self.managed = nodesets.union(self._suspendable, self.unpowered)
        # Slurm takes the nodes of least weight, and wakes none if those awake will do.
        tiers = self._site.nodes.tiers
        awake = [nodesets.subtract(tier, self.unpowered) for tier in tiers if self.unpowered]
        self._site.pool.tiers = awake + tiers[:-1]

    def power_up(self, nodes: NodeSet) -> None:
        """Boot those that are off."""
        if nodes := self.powered(nodes, Power.OFF):
            now = self._clock.now
            self._site.log.write(now, Logged.POWERING_UP, 0, nodes)
            if self.hardware.power_up(nodes, now):
                self.powered_up(nodes)
            else:
                self.alter(nodes, power=Power.BOOTING)
                self.set_power_timers(nodes, now + self._site.settings.power.resume_timeout)

    def powered_up(self, nodes: NodeSet) -> None:
        self._site.log.write(self._clock.now, Logged.POWERED_UP, 0, nodes)
        self.alter(nodes, power=Power.ON)
        self.set_power_timers(nodes, NEVER)
        self.start_idle_timers(nodes)

    def start_idle_timers(self, nodes: NodeSet) -> None:
        nodes = nodesets.subtract(nodesets.intersect(nodes, self._suspendable), self.unpowered)
        if nodes:
            idle = nodesets.intersect(nodes, self._site.vacant())
            wait = self._site.settings.power.suspend_time or 0
            self.set_power_timers(idle, self._clock.now + wait)

    def wake(self, nodes: NodeSet) -> bool:
        """Power up a job's nodes, and keep them up. True if it must wait for one to boot."""
        awake = nodesets.subtract(nodesets.intersect(nodes, self.managed), self.unpowered)
        self.set_power_timers(awake, NEVER)
        self.power_up(nodes)
        return bool(nodesets.intersect(nodes, self.unpowered))

    def set_power_timers(self, nodes: NodeSet, due: Millis) -> None:
        for node in nodesets.members(nodes):
            if due >= NEVER:
                self.power_timers.pop(node, None)
            else:
                self.power_timers[node] = due
        if nodes:
            self.next_due = min(self.power_timers.values(), default=NEVER)
