"""A cluster, written as the slurm.conf that gives it."""

from msgspec import Struct

from simcore.cluster.conf import keys
from simcore.cluster.spec import (
    ClusterSpec,
    NodeGroup,
    Partition,
    PreemptMode,
    PreemptSettings,
    Settings,
)


def _pairs(table: dict[str, keys.Key], value: Struct, default: Struct | None) -> dict[str, str]:
    """Those that differ from `default`; without one, all."""
    return {
        key.name: key.form.write(getattr(value, key.field))
        for key in table.values()
        if default is None or getattr(value, key.field) != getattr(default, key.field)
    }


def _quoted(pairs: dict[str, str]) -> list[str]:
    texts = {name: text.replace("#", "\\#").replace('"', "'") for name, text in pairs.items()}
    return [
        f"{name}={text}"
        if text and len(text.split()) == 1
        else f'{name}="{" ".join(text.split())}"'
        for name, text in texts.items()
    ]


def preempt_mode_text(settings: PreemptSettings, own: PreemptMode | None = None) -> str:
    """As Slurm shows the cluster's mode, or a partition's if it has its `own`."""
    mode = own or settings.mode
    if not settings.gang or own is PreemptMode.OFF:
        return mode.value
    return "GANG" if mode is PreemptMode.OFF else f"GANG,{mode}"


def _preemption(settings: PreemptSettings, *, defaults: bool) -> dict[str, str]:
    pairs = _pairs(keys.PREEMPTION, settings, None if defaults else PreemptSettings())
    if settings.by == "none":
        pairs.pop("PreemptType", None)
    if settings.gang:
        pairs["PreemptMode"] = preempt_mode_text(settings)
    flags = [flag for flag in ("send_user_signal", "youngest_first") if getattr(settings, flag)]
    return pairs | {"PreemptParameters": ",".join(flags)}


def consumed_resources(settings: Settings) -> str:
    """The value of SelectTypeParameters."""
    unit = "" if settings.whole_nodes else "_CORE" if settings.allocate_cores else "_CPU"
    consumed = unit + ("_MEMORY" if settings.track_memory else "")
    return consumed and f"CR{consumed}"


def plain_settings(spec: ClusterSpec, *, defaults: bool = False) -> dict[str, str]:
    """Everything but nodes and partitions, by key. Keys at their default only with `defaults`."""
    settings = spec.settings
    scheduler = _pairs(keys.SCHEDULER, settings.scheduler, type(settings.scheduler)())
    if spec.policy != "slurm":
        scheduler["policy"] = spec.policy
    parameters = [f"{name}={text}" for name, text in scheduler.items()]
    parameters += ["enable_user_top"] * settings.scheduler.user_top
    enforced = "associations,limits,qos" if settings.enforce_limits else "associations,qos"
    pairs = {
        "ClusterName": spec.name,
        "SlurmctldHost": spec.login_node,
        "SchedulerType": "sched/backfill" if settings.scheduler.backfill else "sched/builtin",
        "SchedulerParameters": ",".join(parameters),
        "DependencyParameters": "kill_invalid_depend" * settings.scheduler.kill_invalid_depend,
        "SelectType": "select/linear" if settings.whole_nodes else "select/cons_tres",
        "SelectTypeParameters": consumed_resources(settings),
        "AccountingStorageEnforce": enforced * settings.enforce_associations,
        "Licenses": ",".join(f"{name}:{count}" for name, count in spec.licenses.items()),
        **spec.extra,
        **_pairs(keys.SETTINGS, settings, None if defaults else type(settings)()),
        "PriorityType": f"priority/{'multifactor' if settings.priority.multifactor else 'basic'}",
        **_pairs(keys.PRIORITY, settings.priority, None if defaults else type(settings.priority)()),
        **_pairs(keys.POWER, settings.power, None if defaults else type(settings.power)()),
        **_preemption(settings.preemption, defaults=defaults),
        "ScronParameters": "enable" * settings.scrontab,
    }
    return {name: text for name, text in pairs.items() if text}


def write_conf(spec: ClusterSpec) -> str:
    """Accounts, users and QOS limits are left out: Slurm keeps those in its database."""
    lines = [*_quoted(plain_settings(spec)), ""]
    for group in spec.nodes:
        pairs = _pairs(keys.NODE, group, NodeGroup("", cpus=0, sockets=0))
        lines.append(" ".join(_quoted({"NodeName": group.names} | pairs)))
    lines.append("")
    for partition in spec.partitions:
        pairs = _pairs(keys.PARTITION, partition, Partition("", nodes=""))
        pairs |= {"OverSubscribe": partition.sharing} if partition.sharing else {}
        lines.append(" ".join(_quoted({"PartitionName": partition.name} | pairs)))
    return "\n".join(lines) + "\n"
