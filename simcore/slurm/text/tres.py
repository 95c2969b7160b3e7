"""Trackable resources, such as `cpu=4,mem=8G,node=1,gres/gpu=2`. Memory is in megabytes."""

from collections.abc import Callable, Mapping
from typing import Final

from simcore.cluster.conf.values import parse_count, parse_memory
from simcore.cluster.spec import ClusterSpec
from simcore.slurm.text.sizes import memory_text

BUILT_IN: Final = ("cpu", "mem", "energy", "node", "billing", "fs/disk", "vmem", "pages")
_RANKS = {name: rank for rank, name in enumerate(BUILT_IN)}


def tres_text(
    tres: Mapping[str, int],
    *,
    by_name: bool = False,
    memory: Callable[[int], str] = memory_text,
) -> str:
    """List them in the controller's order or, with `by_name`, in the database's."""
    names = sorted(tres, key=lambda name: (0 if by_name else _RANKS.get(name, len(_RANKS)), name))
    return ",".join(
        f"{name}={memory(tres[name]) if name == 'mem' else tres[name]}"
        for name in names
        if tres[name]
    )


def parse_tres(text: str) -> dict[str, int]:
    """A count of -1, which clears a limit, is kept. Raises ValueError."""
    tres = {}
    for item in filter(None, text.lower().split(",")):
        name, _, count = item.partition("=")
        if name not in BUILT_IN and not name.startswith("gres/"):
            raise ValueError(f"{name!r} is not a trackable resource")
        tres[name] = (
            -1 if count == "-1" else (parse_memory if name == "mem" else parse_count)(count)
        )
    return tres


def tracked_tres(spec: ClusterSpec) -> list[str]:
    """Every kind that accounting knows on this cluster."""
    generic = {f"gres/{gres.name}" for group in spec.nodes for gres in group.gres}
    generic |= {"gres/gpumem", "gres/gpuutil"} if "gres/gpu" in generic else set()
    return [*BUILT_IN, *sorted(generic)]


def tres_number(spec: ClusterSpec, name: str) -> int:
    """Its id in the database, where generic resources start at 1001."""
    place = tracked_tres(spec).index(name)
    return place + 1 if name in BUILT_IN else place - len(BUILT_IN) + 1001
