"""Each simulated key of slurm.conf: the field that it sets, and how it is read and written."""

import math
import re
from collections.abc import Callable, Iterable
from typing import Any, Final, NamedTuple

from simcore.cluster.conf.values import (
    long_duration,
    parse_count,
    parse_duration,
    parse_memory,
    parse_time_limit,
)
from simcore.cluster.spec import Gres, PartitionState, PreemptMode
from simcore.units import MINUTE, SECOND, Millis

_NO_LIMIT = ("UNLIMITED", "INFINITE", "NONE", "-1")
UNSIMULATED_PREEMPTION: Final = ("WITHIN", "PRIORITY")
_BESIDE_A_MODE = ("CLUSTER", "GANG", *UNSIMULATED_PREEMPTION)
_GRES = re.compile(r"([\w-]+)(?::(?!\d+[KMGT]?$)([\w.-]+))?(?::(\w+))?", re.IGNORECASE | re.ASCII)


class Form(NamedTuple):
    """A kind of value. `read` raises ValueError."""

    read: Callable[[str], Any]
    write: Callable[[Any], str] = str


class Key(NamedTuple):
    name: str
    field: str
    form: Form


def _table(*keys: tuple[str, str, Form]) -> dict[str, Key]:
    """Keys by their lower-case names. Further names in a row are older spellings."""
    return {
        alias.lower(): Key(names.split()[0], field, form)
        for names, field, form in keys
        for alias in names.split()
    }


def _choice(**meanings: object) -> Form:
    def read(text: str) -> object:
        if text.upper() not in meanings:
            raise ValueError(f"{text!r} is not one of {', '.join(meanings)}")
        return meanings[text.upper()]

    return Form(read, lambda value: next(k for k, v in meanings.items() if v == value))


def _optional(form: Form, absent: str = "UNLIMITED") -> Form:
    return Form(
        lambda text: None if text.upper() in _NO_LIMIT else form.read(text),
        lambda value: absent if value is None else form.write(value),
    )


def _ranged(least: int, most: int) -> Form:
    def read(text: str) -> int:
        if not least <= parse_count(text) <= most:
            raise ValueError(f"{text!r} is not between {least:,} and {most:,}")
        return parse_count(text)

    return Form(read)


def _timed(unit: Millis, least: int = 0) -> Form:
    count = _ranged(least, 2**31)
    return Form(lambda text: count.read(text) * unit, lambda value: str(value // unit))


def _period(least: Millis) -> Form:
    def read(text: str) -> Millis:
        duration = parse_duration(text)
        if duration is None or duration < least:
            raise ValueError(f"{text!r} is too {'long' if duration is None else 'short'}")
        return duration

    return Form(read, long_duration)


def read_list(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))


def _read_allowed(text: str) -> tuple[str, ...]:
    return () if text.upper() == "ALL" else read_list(text.lower())


def _read_gres(text: str) -> tuple[Gres, ...]:
    found = []
    for item in read_list(text):
        match = _GRES.fullmatch(item.replace(":no_consume", ""))
        if not match:
            raise ValueError(f"{item!r} is not of the form name[:type]:count")
        found.append(Gres(match[1].lower(), match[2] or "", parse_count(match[3] or "1")))
    return tuple(found)


def gres_text(gres: Iterable[Gres]) -> str:
    """`gpu:a100:4,mps:400`."""
    return ",".join(
        ":".join(filter(None, (item.name, item.type, _count_text(item.count)))) for item in gres
    )


def _count_text(count: int) -> str:
    for power in (4, 3, 2, 1):
        if count and count % 1024**power == 0:
            return f"{count // 1024**power}{' KMGT'[power]}"
    return str(count)


def _read_weights(text: str) -> dict[str, float]:
    weights = {}
    for item in read_list(text.lower()):
        name, _, number = item.partition("=")
        # Memory is billed by the megabyte, unless a suffix says otherwise.
        scale = {"k": 1 / 1024, "m": 1, "g": 1024, "t": 1024**2}.get(number[-1:])
        weights[name] = float(number[:-1]) / scale if scale else float(number)
        if not 0 <= weights[name] < math.inf:
            raise ValueError(f"{item!r} is not a weight")
    return weights


def read_licenses(text: str) -> dict[str, int]:
    parts = (item.replace("*", ":").partition(":") for item in read_list(text))
    return {name: parse_count(count or "1") for name, _, count in parts}


def _read_overrun(text: str) -> Millis:
    return (65_535 if text.upper() in _NO_LIMIT else parse_count(text)) * MINUTE


def read_preempt_mode(text: str) -> PreemptMode | None:
    """The mode in a list such as `suspend,gang`. None stands for the cluster's own."""
    words = [word for word in read_list(text.upper()) if word not in _BESIDE_A_MODE]
    modes = ["SUSPEND" if word == "ON" else word for word in words]
    if len(modes) > 1 or not PreemptMode.__members__.keys() >= set(modes):
        raise ValueError(f"{text!r} is not one of {', '.join(PreemptMode)}")
    return PreemptMode(modes[0]) if modes else None


def unsimulated_modes(text: str) -> list[str]:
    """What `read_preempt_mode` passes over, though it has an effect in Slurm."""
    words = read_list(text.upper())
    return [f"PreemptMode={word}" for word in words if word in UNSIMULATED_PREEMPTION]


TEXT: Final = Form(str)
NUMBER: Final = _ranged(0, 2**32)
YES_NO: Final = _choice(YES=True, NO=False, TRUE=True, FALSE=False, **{"1": True, "0": False})
LIST: Final = Form(read_list, ",".join)
LIMIT: Final = _optional(Form(lambda text: parse_time_limit(text) or None, long_duration))
_ALLOWED = Form(_read_allowed, ",".join)
_SECONDS = _timed(SECOND)
_PARTS = _ranged(1, 65_535)
# Zero means that there is no default or limit.
_MEMORY = _optional(Form(lambda text: parse_memory(text) or None))
_JOB_DEFAULTS = (
    ("DefMemPerCPU", "default_memory_per_cpu", _MEMORY),
    ("DefMemPerNode", "default_memory_per_node", _MEMORY),
    ("DefMemPerGPU", "default_memory_per_gpu", _MEMORY),
    ("DefCpuPerGPU", "default_cpus_per_gpu", _optional(Form(lambda t: NUMBER.read(t) or None))),
    ("MaxMemPerCPU", "max_memory_per_cpu", _MEMORY),
    ("MaxMemPerNode", "max_memory_per_node", _MEMORY),
)
_ENFORCEMENT = _choice(NO="NO", ALL="ALL", ANY="ANY", YES="ANY", **{"0": "NO", "1": "ANY"})
_NODE_STATE = _choice(
    UNKNOWN="up",
    IDLE="up",
    DOWN="down",
    DRAIN="drain",
    FAIL="drain",
    FAILING="drain",
    CLOUD="cloud",
    FUTURE="future",
    UP="up",
)

SETTINGS: Final = _table(
    *_JOB_DEFAULTS,
    ("EnforcePartLimits", "enforce_partition_limits", _ENFORCEMENT),
    ("GresTypes", "gres_types", _ALLOWED),
    ("FirstJobId", "first_job_id", _ranged(1, 67_043_328)),
    ("MaxArraySize", "max_array_size", _ranged(0, 4_000_001)),
    ("MaxJobCount", "max_job_count", _ranged(1, 2**32)),
    ("MinJobAge", "min_job_age", _SECONDS),
    ("KillWait", "kill_wait", _SECONDS),
    ("OverTimeLimit", "over_time_limit", Form(_read_overrun, _timed(MINUTE).write)),
    ("JobRequeue", "requeue", Form(YES_NO.read, lambda value: str(int(value)))),
)
PRIORITY: Final = _table(
    ("PriorityWeightAge", "weight_age", NUMBER),
    ("PriorityWeightFairShare", "weight_fairshare", NUMBER),
    ("PriorityWeightJobSize", "weight_job_size", NUMBER),
    ("PriorityWeightPartition", "weight_partition", NUMBER),
    ("PriorityWeightQOS", "weight_qos", NUMBER),
    ("PriorityFavorSmall", "favor_small", YES_NO),
    ("PriorityMaxAge", "max_age", _period(SECOND)),
    ("PriorityDecayHalfLife", "decay_half_life", _period(0)),
    ("PriorityCalcPeriod", "calc_period", _period(SECOND)),
)
POWER: Final = _table(
    ("SuspendTime", "suspend_time", _optional(_SECONDS, "INFINITE")),
    ("SuspendTimeout", "suspend_timeout", _SECONDS),
    ("ResumeTimeout", "resume_timeout", _SECONDS),
    ("SuspendExcNodes", "exclude_nodes", TEXT),
    ("SuspendExcParts", "exclude_partitions", LIST),
)
_PREEMPT_TYPE = _choice(**{f"PREEMPT/{by.upper()}": by for by in ("none", "partition_prio", "qos")})
PREEMPTION: Final = _table(
    ("PreemptType", "by", Form(_PREEMPT_TYPE.read, "preempt/{}".format)),
    ("PreemptMode", "mode", Form(lambda text: read_preempt_mode(text) or PreemptMode.OFF)),
    ("PreemptExemptTime", "exempt_time", Form(lambda t: parse_duration(t) or 0, long_duration)),
)
SCHEDULER: Final = _table(
    ("sched_interval", "sched_interval", _optional(_timed(SECOND, 1), "-1")),
    ("batch_sched_delay", "batch_sched_delay", _SECONDS),
    ("default_queue_depth", "default_queue_depth", NUMBER),
    ("bf_interval", "bf_interval", _optional(_timed(SECOND, 1), "-1")),
    ("bf_window", "bf_window", _timed(MINUTE, 1)),
    ("bf_resolution", "bf_resolution", _timed(SECOND, 1)),
    ("bf_max_job_test", "bf_max_job_test", NUMBER),
    ("bf_max_job_user", "bf_max_job_user", NUMBER),
)
NODE: Final = _table(
    ("CPUs Procs", "cpus", _PARTS),
    ("Boards", "boards", _PARTS),
    ("Sockets", "sockets", _PARTS),
    ("CoresPerSocket", "cores_per_socket", _PARTS),
    ("ThreadsPerCore", "threads_per_core", _PARTS),
    ("RealMemory", "memory", Form(parse_memory)),
    ("TmpDisk", "tmp_disk", Form(parse_memory)),
    ("Features Feature", "features", LIST),
    ("Gres", "gres", Form(_read_gres, gres_text)),
    ("Weight", "weight", NUMBER),
    ("State", "state", _NODE_STATE),
    ("Reason", "reason", TEXT),
)
_WEIGHTS = Form(_read_weights, lambda weights: ",".join(f"{k}={v}" for k, v in weights.items()))
PARTITION: Final = _table(
    ("Nodes", "nodes", TEXT),
    ("Default", "default", YES_NO),
    ("MaxTime", "max_time", LIMIT),
    ("DefaultTime", "default_time", LIMIT),
    ("State", "state", _choice(**PartitionState.__members__)),
    ("Hidden", "hidden", YES_NO),
    ("MinNodes", "min_nodes", NUMBER),
    ("MaxNodes", "max_nodes", _optional(NUMBER)),
    *_JOB_DEFAULTS,
    ("OverSubscribe Shared", "exclusive", _choice(NO=False, EXCLUSIVE=True)),
    ("LLN", "least_loaded", YES_NO),
    ("RootOnly", "root_only", YES_NO),
    ("PriorityJobFactor", "priority_factor", NUMBER),
    ("PriorityTier", "priority_tier", NUMBER),
    ("QOS", "qos", Form(str.lower)),
    ("AllowAccounts", "allow_accounts", _ALLOWED),
    ("DenyAccounts", "deny_accounts", _ALLOWED),
    ("AllowQos", "allow_qos", _ALLOWED),
    ("DenyQos", "deny_qos", _ALLOWED),
    ("AllowGroups", "allow_groups", _ALLOWED),
    ("TRESBillingWeights", "billing_weights", _WEIGHTS),
    ("PreemptMode", "preempt_mode", Form(read_preempt_mode)),
    ("GraceTime", "grace_time", _SECONDS),
)
