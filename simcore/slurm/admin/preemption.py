"""The settings of a QOS that are about preemption, as sacctmgr changes them."""

from collections.abc import Mapping
from typing import Final

from simcore.cluster.conf.keys import NUMBER, read_list, read_preempt_mode, unsimulated_modes
from simcore.cluster.conf.values import parse_duration
from simcore.cluster.spec import PreemptMode, Qos
from simcore.slurm.errors import RejectedError, not_simulated
from simcore.units import SECOND

KEYS: Final = ("GraceTime", "Preempt", "PreemptMode", "PreemptExemptTime")
_LOOP: Final = "QOS Preemption loop detected"


def qos_fields(
    qos: Qos, known: Mapping[str, Qos], key: str, sign: str, text: str
) -> dict[str, object]:
    """The fields that `key=text` sets. Raises ValueError."""
    if key == "GraceTime":
        return {"grace_time": 0 if text == "-1" else NUMBER.read(text) * SECOND}
    if key == "PreemptExemptTime":
        return {"preempt_exempt_time": parse_duration(text)}
    if key == "PreemptMode":
        for mode in unsimulated_modes(text):
            raise not_simulated(mode)
        chosen = read_preempt_mode(text)
        return {"preempt_mode": None if chosen is PreemptMode.OFF else chosen}
    names = read_list(text)
    if not known.keys() >= set(names):
        raise ValueError(text)
    if sign == "-":
        return {"preempt": tuple(name for name in qos.preempt if name not in names)}
    if qos.name in _reached(names, known):
        raise RejectedError(_LOOP, after=f" Error with request: {_LOOP}")
    return {"preempt": tuple(dict.fromkeys((*(qos.preempt if sign else ()), *names)))}


def _reached(names: tuple[str, ...], known: Mapping[str, Qos]) -> set[str]:
    """These, those that they may preempt, and so on."""
    reached, left = set(names), list(names)
    while left:
        below = set(qos.preempt) - reached if (qos := known.get(left.pop())) else set()
        reached |= below
        left += below
    return reached
