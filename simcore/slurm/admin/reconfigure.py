"""scontrol reconfigure: take up the lab's own /etc/slurm/slurm.conf."""

import posixpath

from msgspec.structs import replace

from simcore.cluster.conf.reader import read_twin
from simcore.cluster.conf.records import grouped
from simcore.cluster.nodes import NodeTable
from simcore.cluster.refusals import RefusedError
from simcore.cluster.spec import ClusterSpec
from simcore.errors import InputError
from simcore.shell.fs import FsError
from simcore.shell.text import decode
from simcore.slurm.admin.changes import as_operator
from simcore.slurm.admin.operators import CONF
from simcore.slurm.errors import RejectedError
from simcore.slurm.views.view import View

_LEAD_IN = "slurm_reconfigure error"
_FUEL_FOR_A_NODE = 25


def reconfigure(view: View, _: list[str]) -> int:
    def include(name: str) -> str | None:
        try:
            data = view.proc.files.read(posixpath.join(posixpath.dirname(CONF), name))
        except FsError:
            return None
        view.proc.charge(len(data))
        return decode(data)

    with as_operator(view, _LEAD_IN):
        unchanged = f"{_LEAD_IN}: nothing was changed"
        try:
            spec, unsimulated = read_twin(include(CONF) or "", include)
            view.controller.reconfigure(_merged(view, spec), view.proc.user)
        except RefusedError as error:
            raise RejectedError(error.detail or str(error), after=unchanged) from None
        except InputError as error:
            raise RejectedError(str(error), after=unchanged) from None
    if unsimulated:
        view.proc.error(f"not simulated: {', '.join(unsimulated)}")
    return 0


def _merged(view: View, new: ClusterSpec) -> ClusterSpec:
    """The file's settings, with the database's accounts and the nodes' present numbers."""
    old, table = view.spec, NodeTable(new)
    view.proc.charge(table.count * _FUEL_FOR_A_NODE)
    groups = {name: table.group(node) for node, name in enumerate(table.names)}
    known = {name: groups[name] for name in view.controller.nodes.names if name in groups}
    return replace(
        old,
        nodes=grouped(known | groups),
        partitions=new.partitions,
        policy=new.policy,
        settings=replace(new.settings, block_sizes=old.settings.block_sizes),
        licenses=new.licenses,
        extra=new.extra,
    )
