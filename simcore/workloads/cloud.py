"""Setting up a cluster's cloud: its nodes, their power settings, and the state of its pool."""

from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from simcore.cluster.requests import NEVER
from simcore.cluster.spec import ClusterSpec
from simcore.engine.controller import Controller
from simcore.errors import InputError
from simcore.hardware.state import BootSettings
from simcore.units import MINUTE, SECOND, Millis, parse_span
from simcore.workloads.faults import simulated_hardware, span_of
from simcore.workloads.injections import Cloud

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
    seen: int = -1  # the controller's revision at the last review
    tick: Millis = NEVER
    plan: str = ""  # "spawn" or "remove": what the queue has called for from `since` on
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
    hardware = simulated_hardware(controller, seed)
    if spec != controller.spec:
        controller.reconfigure(spec)
    hardware.state.boot = BootSettings(
        boot, cloud.boot_failure_percent, span_of(cloud.repair_minutes)
    )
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
