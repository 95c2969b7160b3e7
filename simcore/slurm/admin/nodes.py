"""scontrol update NodeName=..."""

from typing import Any

from msgspec.structs import replace

from simcore.cluster import nodesets
from simcore.cluster.conf import keys
from simcore.cluster.conf.records import grouped
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.slurm.admin.changes import UPDATE_ERROR, as_operator, settings
from simcore.slurm.errors import RejectedError, not_simulated
from simcore.slurm.views.view import View, failure, keyword

_PROPERTIES = {"Weight": "weight", "Features": "features", "AvailableFeatures": "features"}
_UNSIMULATED = ("ActiveFeatures", "Comment", "CpuBind", "Extra", "Gres", "NodeAddr", "NodeHostname")
_POWER_DOWN = ("POWER_DOWN", "POWER_DOWN_ASAP", "POWER_DOWN_FORCE")
_UNSIMULATED_STATES = ("FAIL", "FUTURE", "NORESP", "CANCEL_REBOOT")
_STATES = ("DRAIN", "DOWN", "RESUME", "UNDRAIN", "IDLE", "POWER_UP", *_POWER_DOWN)


def update(view: View, words: list[str]) -> int:
    given = settings(words, ("NodeName", "State", "Reason", *_PROPERTIES, *_UNSIMULATED))
    state = keyword(given.get("State", ""), (*_STATES, *_UNSIMULATED_STATES), 3)
    if "State" in given and state is None:
        raise failure(
            f"Invalid input: state={given['State']}\nRequest aborted\n"
            "Valid states are: NoResp DRAIN FAIL FUTURE RESUME POWER_DOWN POWER_UP UNDRAIN\n"
            "Not all states are valid given a node's prior state"
        )
    reason = " ".join(given.get("Reason", "").strip('"').split())[:200]
    if state in ("DRAIN", "DOWN", "FAIL") and not reason:
        raise failure("You must specify a reason when DOWNING or DRAINING a node. Request denied")
    if len(given) == 1:
        raise failure("No changes specified")
    with as_operator(view, UPDATE_ERROR):
        if state in _UNSIMULATED_STATES:
            raise not_simulated(f"State={state}")
        for key in given.keys() & _UNSIMULATED:
            raise not_simulated(f"{key}= of a node")
        nodes = view.controller.nodes.parse(given["NodeName"])
        if not nodes:
            raise RefusedError(Refusal.INVALID_NODE_NAME)
        _describe(view, nodes, given)
        _set_state(view, nodes, state, reason)
    return 0


def create(view: View, _: list[str]) -> int:
    with as_operator(view, "Error creating node(s)"):
        raise not_simulated("Creating or deleting a node outside slurm.conf")


delete = create


def _describe(view: View, nodes: NodeSet, given: dict[str, str]) -> None:
    try:
        fields: dict[str, Any] = {
            field: keys.NODE[field].form.read(given[key])
            for key, field in _PROPERTIES.items()
            if key in given
        }
    except ValueError as error:
        raise RejectedError(f"Invalid input: {error}") from None
    if not fields:
        return
    table = view.controller.nodes
    view.proc.charge(table.count * 10)
    groups = {name: table.group(node) for node, name in enumerate(table.names)}
    for group, part in table.by_group(nodes):
        groups |= dict.fromkeys(table.names_of(part), replace(group, **fields))
    view.controller.reconfigure(replace(view.spec, nodes=grouped(groups)), view.proc.user)


def _set_state(view: View, nodes: NodeSet, state: str | None, reason: str) -> None:
    controller, user = view.controller, view.proc.user
    down = nodesets.intersect(nodes, controller.nodes_that(lambda each: each.down))
    drained = nodesets.intersect(nodes, controller.nodes_that(lambda each: each.drain))
    if state == "DRAIN":
        controller.drain(nodes, reason, user)
    elif state == "DOWN":
        controller.set_down(nodes, reason, user)
    elif state in ("RESUME", "UNDRAIN", "IDLE"):
        out = nodesets.intersect(nodes, controller.nodes_that(lambda c: c.future))
        out = nodesets.union(out, nodesets.union(down, drained))
        back = nodesets.subtract(drained, down) if state == "UNDRAIN" else out
        if back:
            controller.resume(back, user)
        if state != "IDLE" and back != nodes:
            raise RefusedError(Refusal.INVALID_NODE_TRANSITION)
    elif state:
        _switch(view, nodes, state)
    elif reason and (down or drained):
        if down:
            controller.set_down(down, reason, user)
        if drained:
            controller.drain(drained, reason, user)


def _switch(view: View, nodes: NodeSet, state: str) -> None:
    controller = view.controller
    if view.spec.settings.power.suspend_time is None:
        raise RefusedError(Refusal.INVALID_NODE_STATE)
    if state == "POWER_UP":
        controller.power_up(nodes)
    elif state != "POWER_DOWN_FORCE" and controller.jobs_on(nodes):
        raise not_simulated(f"State={state} on a node that still runs jobs")
    else:
        controller.power_down(nodes)
