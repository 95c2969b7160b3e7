"""Hands the injections that are faults to a cluster's hardware."""

from random import Random
from typing import Final

from simcore.cluster import nodesets
from simcore.cluster.requests import NEVER
from simcore.cluster.states import JobState, Power
from simcore.engine.controller import Controller
from simcore.errors import InputError
from simcore.hardware.ledger import Holding
from simcore.hardware.meter import Meter
from simcore.hardware.outcomes import pick
from simcore.hardware.rules import Rule
from simcore.hardware.simulated import SimulatedHardware
from simcore.hardware.state import RandomFailure, ScriptName, ScriptSettings, SimulatedState
from simcore.units import MINUTE, SECOND, Millis, parse_span
from simcore.workloads.injections import (
    Drain,
    JobOutcome,
    JobScript,
    NodeFailure,
    Prolog,
    RandomFailures,
)

_LEAST_GAP: Final = 10 * SECOND


def simulated_hardware(controller: Controller, seed: int) -> SimulatedHardware:
    """The cluster's hardware, after replacing the kind that never fails if it still has that."""
    if isinstance(controller.hardware, SimulatedHardware):
        return controller.hardware
    table = controller.nodes
    condition = SimulatedState(
        seed,
        Meter(controller.now),
        known=table.count,
        cloud=table.cloud,
        off=controller.nodes_that(lambda each: each.power is not Power.ON),
        holdings={job.id: Holding.of(job) for job in controller.jobs_on(controller.nodes.all)},
    )
    hardware = SimulatedHardware(condition, controller.hardware.freeze().work)
    controller.replace_hardware(hardware)
    return hardware


def span_of(minutes: int | None) -> Millis | None:
    return None if minutes is None else minutes * MINUTE


def rule_for(fault: JobOutcome, controller: Controller) -> Rule:
    names = fault.name if isinstance(fault.name, tuple) else (fault.name,)
    return Rule(
        fault.outcome,
        100 if fault.percent is None else fault.percent,
        left=fault.count,
        among=fault.among or 0,
        names=tuple(str(name) for name in names if name != ""),
        user=fault.user,
        driven_only=fault.students_only,
        nodes=controller.nodes.parse(fault.nodes) if fault.nodes else (),
        until=_end(fault.minutes, controller.now),
        after=None if fault.after is None else parse_span(fault.after),
        factor=fault.factor,
        exit_code=fault.exit_code,
        repair=span_of(fault.repair_minutes),
    )


def inject_fault(
    controller: Controller,
    seed: int,
    id: int,
    fault: NodeFailure | RandomFailures | JobOutcome | JobScript | Drain,
    random: Random,
) -> str:
    """Returns the names of the nodes that leave service now."""
    hardware, now = simulated_hardware(controller, seed), controller.now
    nodes = controller.nodes.parse(fault.nodes) if fault.nodes else ()
    if isinstance(fault, Drain):
        hardware.take_out_of_service(nodes, now, span_of(fault.minutes))
        controller.drain(nodes, fault.reason, "slurm")
        return fault.nodes
    repair = span_of(fault.repair_minutes)
    if isinstance(fault, JobScript):
        name: ScriptName = "prolog" if isinstance(fault, Prolog) else "epilog"
        script = ScriptSettings(parse_span(fault.takes), fault.fail_percent, nodes, repair)
        hardware.state.scripts[name] = script
    elif hardware.state.playback:
        pass  # the trace holds what these did
    elif isinstance(fault, JobOutcome):
        hardware.state.rules.append(rule_for(fault, controller))
    elif isinstance(fault, RandomFailures):
        nodes, size = nodes or controller.nodes.all, fault.rack_size
        racks = -(-nodesets.count(hardware.racks(nodes, size)) // size)
        gap, until = parse_span(fault.mtbf) // racks, _end(fault.minutes, now)
        if gap < _LEAST_GAP:
            raise InputError(f"something would fail every {gap / SECOND:g} s: the least is 10 s")
        hardware.fail_at_random(RandomFailure(f"wear:{id}", nodes, gap, size, repair, until), now)
    else:
        if not nodes:
            running = [job for _, _, job in controller.running if job.state is JobState.RUNNING]
            busy = random.choice(running).nodes if running else controller.nodes.all
            nodes = nodesets.of([pick(busy, random)])
        nodes = hardware.racks(nodes, fault.rack_size)
        hardware.fail(nodes, now, repair)
        return controller.nodes.hostlist(nodes)
    return ""


def _end(minutes: int | None, now: Millis) -> Millis:
    return NEVER if minutes is None else now + minutes * MINUTE
