"""A site's slurm.conf, read as a cluster. It opens no file, and keeps only what it simulates."""

from typing import Any, Final

from simcore.cluster.conf import keys
from simcore.cluster.conf.records import ConfRecords, read_value
from simcore.cluster.conf.syntax import ConfError, ConfLine, Include, read_lines
from simcore.cluster.spec import (
    Account,
    ClusterSpec,
    PowerSettings,
    PreemptSettings,
    PrioritySettings,
    Qos,
    SchedulerSettings,
    Settings,
)
from simcore.cluster.twin import Twin

POLICIES: Final = ("slurm", "conservative", "easy", "fcfs")
_ENFORCE_LIMITS = ("limits", "safe", "all")
_LICENSES = keys.Key("Licenses", "licenses", keys.Form(keys.read_licenses))


def read_cluster(text: str) -> ClusterSpec:
    """Raises InputError, naming the line and the cause."""
    return read_twin(text).spec


def read_twin(text: str, include: Include | None = None) -> Twin:
    """The cluster, and what it leaves out. `include` supplies the files of Include lines."""
    lines = read_lines(text, include)
    for line in lines:
        if line.stray and line.kind:
            raise _stray_words(line)
    of_records: list[str] = ["FrontendName" for line in lines if line.kind == "frontendname"]
    records = ConfRecords(lines, of_records)
    given = _Given([line for line in lines if not line.kind])
    partitions = records.partitions()
    controller = given.text("SlurmctldHost") or given.text("ControlMachine")
    hosts = (controller.partition("(")[0].partition(".")[0], "login1", "login-node")
    qos = {"normal"}.union(*((p.qos, *p.allow_qos, *p.deny_qos) for p in partitions)) - {""}
    accounts = set[str]().union(*((*p.allow_accounts, *p.deny_accounts) for p in partitions))
    spec = ClusterSpec(
        nodes=records.groups(),
        partitions=partitions,
        name=given.text("ClusterName").lower() or "batchlab",
        login_node=next((host for host in hosts if host and host not in records), "login"),
        policy=_policy(given),
        settings=_settings(given, records),
        accounts=tuple(Account(name) for name in sorted(accounts - {"root"})),
        qos=tuple(Qos(name) for name in sorted(qos, key=lambda name: (name != "normal", name))),
        licenses=given.fields({"licenses": _LICENSES}).get("licenses", {}),
        extra=_shown(given),
    )
    once: dict[str, str] = {}
    for name in (*given.unused(), *of_records):
        once.setdefault(name.lower(), name)
    return Twin(spec, tuple(once.values()))


def _stray_words(line: ConfLine) -> ConfError:
    cause = f"words that are no Key=value follow {line.pairs[-1][0]}; quote a value with spaces"
    return ConfError(line.place, cause)


class _Given:
    """The plain settings, and which of them have been asked for."""

    def __init__(self, lines: list[ConfLine]) -> None:
        self._values: dict[str, tuple[str, str, ConfLine]] = {}
        self._used: dict[str, set[str] | None] = {}
        for line in lines:
            for name, text in line.pairs:
                # Further controllers are backups; of any other key, the last one counts.
                if name.lower() != "slurmctldhost" or name.lower() not in self._values:
                    self._values[name.lower()] = name, text, line

    def place(self, name: str) -> str:
        return self._values[name.lower()][2].place

    def peek(self, name: str) -> str:
        if name.lower() not in self._values:
            return ""
        _, text, line = self._values[name.lower()]
        if line.stray:
            raise _stray_words(line)
        return text

    def text(self, name: str) -> str:
        self._used[name.lower()] = None
        return self.peek(name)

    def flags(self, name: str, *known: str) -> dict[str, str]:
        """Those of a list's `flag` and `flag=value` items that are `known`."""
        self._used[name.lower()] = {*(self._used.get(name.lower()) or ()), *known}
        items = (item.partition("=") for item in keys.read_list(self.peek(name).lower()))
        return {flag: value for flag, _, value in items if flag in known}

    def fields(self, table: dict[str, keys.Key]) -> dict[str, Any]:
        return {
            key.field: read_value(key, text, self.place(name))
            for name, key in table.items()
            if (text := self.text(name))
        }

    def unused(self) -> list[str]:
        names = []
        for lower, (name, text, _) in self._values.items():
            if lower not in self._used:
                names.append(name)
            elif (known := self._used[lower]) is not None:
                flags = (item.partition("=")[0] for item in keys.read_list(text))
                names += [f"{name}={flag}" for flag in flags if flag.lower() not in known]
        return names


def _policy(given: _Given) -> str:
    policy = given.flags("SchedulerParameters", "policy").get("policy", "slurm")
    if policy not in POLICIES:
        cause = f"policy: {policy!r} is not one of {', '.join(POLICIES)}"
        raise ConfError(given.place("SchedulerParameters"), cause)
    return policy


def _scheduler(given: _Given) -> SchedulerSettings:
    flags = given.flags("SchedulerParameters", *keys.SCHEDULER)
    invalid = "kill_invalid_depend"
    kill = given.flags("SchedulerParameters", invalid) | given.flags(
        "DependencyParameters", invalid
    )
    kind = given.flags("SchedulerType", "sched/backfill", "sched/builtin")
    return SchedulerSettings(
        backfill="sched/builtin" not in kind,
        kill_invalid_depend=bool(kill),
        user_top=bool(given.flags("SchedulerParameters", "enable_user_top")),
        **{
            key.field: read_value(key, flags[name], given.place("SchedulerParameters"))
            for name, key in keys.SCHEDULER.items()
            if name in flags
        },
    )


def _power(given: _Given, records: ConfRecords) -> PowerSettings:
    fields = given.fields(keys.POWER)
    if nodes := fields.get("exclude_nodes"):
        # "NODES:COUNT" keeps that many of them up; here all of them stay up.
        if ":" in nodes:
            records.unsimulated.append("SuspendExcNodes=NODES:COUNT")
        plain = ",".join(item.partition(":")[0] for item in nodes.split(","))
        fields["exclude_nodes"] = records.hostlist(plain, given.place("SuspendExcNodes"))
    return PowerSettings(**fields)


def _preemption(given: _Given, records: ConfRecords) -> PreemptSettings:
    mode = given.peek("PreemptMode")
    records.unsimulated += keys.unsimulated_modes(mode)
    flags = given.flags("PreemptParameters", "youngest_first", "send_user_signal")
    older = given.flags("SchedulerParameters", "preempt_youngest_first")
    older |= given.flags("SlurmctldParameters", "preempt_send_user_signal")
    settings = PreemptSettings(
        gang="GANG" in keys.read_list(mode.upper()),
        youngest_first="youngest_first" in flags or "preempt_youngest_first" in older,
        send_user_signal="send_user_signal" in flags or "preempt_send_user_signal" in older,
        **given.fields(keys.PREEMPTION),
    )
    # Slurm lets the two jobs take turns if they are in one partition. Here the lesser one waits.
    if settings.by == "qos" and settings.gang:
        records.unsimulated.append("time slicing under preempt/qos")
    return settings


def _settings(given: _Given, records: ConfRecords) -> Settings:
    sharing = ("select/cons_tres", "select/cons_res", "select/cray_aries")
    linear = "select/linear" in given.flags("SelectType", "select/linear", *sharing)
    consumed = given.peek("SelectTypeParameters").lower() or ("" if linear else "cr_core_memory")
    units = ("cr_cpu", "cr_cpu_memory", "cr_core", "cr_core_memory", "cr_memory")
    chosen = given.flags("SelectTypeParameters", *units)
    enforced = given.flags("AccountingStorageEnforce", "associations", "qos", *_ENFORCE_LIMITS)
    basic = "priority/basic"
    priority = basic not in given.flags("PriorityType", basic, "priority/multifactor")
    return Settings(
        whole_nodes=linear,
        track_memory="_memory" in consumed,
        allocate_cores=not chosen.keys() & {"cr_cpu", "cr_cpu_memory"},
        enforce_associations=bool(enforced),
        enforce_limits=bool(enforced.keys() & _ENFORCE_LIMITS),
        scheduler=_scheduler(given),
        priority=PrioritySettings(multifactor=priority, **given.fields(keys.PRIORITY)),
        power=_power(given, records),
        preemption=_preemption(given, records),
        scrontab=bool(given.flags("ScronParameters", "enable")),
        **given.fields(keys.SETTINGS),
    )


def _shown(given: _Given) -> dict[str, str]:
    """Settings that only commands use. Any other value is dropped, so that no password is kept."""
    stored = given.flags("AccountingStoreFlags", "job_comment", "job_script", "job_env")
    tracked = keys.read_list(given.text("AccountingStorageTRES").lower())
    shown = {
        "PrivateData": ",".join(given.flags("PrivateData", "cloud")),
        "PrologFlags": ",".join(given.flags("PrologFlags", "contain")),
        "TaskPlugin": ",".join(given.flags("TaskPlugin", "task/affinity", "task/cgroup")),
        "AccountingStoreFlags": ",".join(stored),
        "AccountingStorageTRES": ",".join(tracked),
    }
    return {name: text for name, text in shown.items() if text}
