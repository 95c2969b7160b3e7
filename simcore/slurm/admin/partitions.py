"""scontrol update, create and delete PartitionName=..."""

from typing import Any

from msgspec.structs import replace

from simcore.cluster.conf import keys
from simcore.cluster.conf.records import MAX_PARTITIONS, NAME, partition_fields
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.spec import Partition
from simcore.errors import InputError
from simcore.slurm.admin.changes import UPDATE_ERROR, as_operator
from simcore.slurm.errors import RejectedError, not_simulated
from simcore.slurm.views.view import View, failure, keyword

_UNSIMULATED = (
    *("AllocNodes", "Alternate", "CpuBind", "DisableRootJobs", "ExclusiveUser"),
    *("JobDefaults", "MaxCPUsPerNode", "OverTimeLimit", "ReqResv"),
)
_KEYS = ("PartitionName", *keys.PARTITION, "priority", *_UNSIMULATED)


def _read(words: list[str]) -> tuple[str, dict[str, Any]]:
    name = ""
    fields: dict[str, Any] = {}
    for word in words:
        typed, equals, text = word.partition("=")
        key = keyword(typed, _KEYS, 2)
        if key is None or not equals:
            raise RejectedError(
                f"Update of this parameter is not supported: {word}\n", "Request aborted"
            )
        if key == "PartitionName":
            name = text
            continue
        unsimulated: list[str] = []
        try:
            fields |= partition_fields([(key, text)], "scontrol", unsimulated)
        except InputError:
            if key == "state":
                acceptable = "Acceptable State values are UP, DOWN, DRAIN and INACTIVE"
                raise RejectedError(f"Invalid input: {word}", acceptable) from None
            raise RejectedError(f"Invalid input {word}") from None
        if unsimulated:
            raise not_simulated(word)
    if fields.get("nodes", "").upper() == "ALL":
        fields["nodes"] = "ALL"
    return name, fields


def _store(view: View, changed: Partition) -> None:
    partitions = {
        each.name: replace(each, default=False) if changed.default else each
        for each in view.spec.partitions
    }
    partitions[changed.name] = changed
    view.controller.nodes.parse(changed.nodes)
    if changed.qos and changed.qos not in view.controller.accounts.qos:
        raise RefusedError(Refusal.INVALID_QOS)
    _replace_all(view, tuple(partitions.values()))


def _replace_all(view: View, partitions: tuple[Partition, ...]) -> None:
    view.proc.charge(len(view.controller.jobs) * 30 + view.controller.nodes.count)
    view.controller.reconfigure(replace(view.spec, partitions=partitions), view.proc.user)


def _existing(view: View, name: str) -> Partition:
    if name not in view.controller.partitions:
        raise RefusedError(Refusal.INVALID_PARTITION)
    return view.controller.partitions[name]


def update(view: View, words: list[str]) -> int:
    name, fields = _read(words)
    if not fields:
        raise RejectedError("No changes specified")
    with as_operator(view, UPDATE_ERROR):
        _store(view, replace(_existing(view, name), **fields))
    return 0


def create(view: View, words: list[str]) -> int:
    name, fields = _read(words)
    with as_operator(view, "Error creating the partition"):
        taken = name in view.controller.partitions or name.upper() == "DEFAULT"
        if taken or not NAME.fullmatch(name) or len(view.spec.partitions) >= MAX_PARTITIONS:
            raise RefusedError(Refusal.INVALID_PARTITION)
        _store(view, replace(Partition(name, nodes=""), **fields))
    return 0


def delete(view: View, words: list[str]) -> int:
    lead_in = f"delete_partition {words[0]}"
    with as_operator(view, lead_in):
        doomed = _existing(view, words[0].partition("=")[2])
        for job in view.visible_jobs(everything=True):
            if (job.completing or not job.finished) and doomed.name in job.partition.split(","):
                raise failure(f"{lead_in}: Partition is in use")
        _replace_all(view, tuple(each for each in view.spec.partitions if each is not doomed))
    return 0
