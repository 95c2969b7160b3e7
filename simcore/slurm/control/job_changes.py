"""scontrol hold, release, requeue and update job."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import Any

from msgspec.structs import replace

from simcore.cluster.conf.keys import YES_NO
from simcore.cluster.conf.values import parse_time_limit
from simcore.cluster.jobs import Job
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.requests import UNLIMITED
from simcore.execution.records import BATCH_STEP
from simcore.slurm.admin.changes import unsupported
from simcore.slurm.control.outcomes import FINE, NO_SUCH_JOB, tell
from simcore.slurm.errors import REFUSAL_TEXTS, RejectedError, not_simulated, refusal_text
from simcore.slurm.launch import values
from simcore.slurm.launch.options import check_length
from simcore.slurm.launch.requests import checked_size
from simcore.slurm.launch.slurmstepd import Slurmstepd
from simcore.slurm.text.dates import DateError, parse_date
from simcore.slurm.text.ids import split_list
from simcore.slurm.views.jobs import JobRow
from simcore.slurm.views.view import View, failure, keyword
from simcore.units import MINUTE, Millis

Action = Callable[[Job], None]
_RELATIVE = re.compile(r"^(time\w*)([+-])=", re.IGNORECASE)
_FUEL_FOR_A_CHANGE = 100


class _DeclinedError(Exception):
    """A change that scontrol turns down in these words, without asking the controller."""


def _outcome(action: Action, job: Job, all_over: bool) -> str:
    try:
        action(job)
    except _DeclinedError as error:
        return str(error)
    except RefusedError as error:
        if error.refusal is not Refusal.JOB_FINISHED:
            return refusal_text(error)
        return "Job has already finished" if all_over else FINE
    return FINE


def _apply(view: View, word: str, action: Action, *, split: bool = True) -> str:
    """Act on each record of the job that `word` names, and return what went wrong, if anything."""
    jobs = view.jobs_named(word, split=split)
    view.proc.charge(len(jobs) * _FUEL_FOR_A_CHANGE)
    all_over = all(job.finished for job in jobs)
    # The controller holds, releases and requeues all parts of a heterogeneous job at once.
    jobs = jobs[:1] if jobs and jobs[0].het_id else jobs
    outcomes = [(_outcome(action, job, all_over), job) for job in jobs]
    return tell(view, word, outcomes, whole=not split)


def _unless_cron(action: Action) -> Action:
    def checked(job: Job) -> None:
        if job.request.cron:
            raise _DeclinedError("Cannot modify scrontab jobs through scontrol")
        action(job)

    return checked


def _with_name(view: View, name: str, user: str | None = None) -> list[str]:
    owner = user or (None if view.is_operator else view.proc.user)
    ids = [
        str(job.id)
        for job in view.visible_jobs(everything=True)
        if job.name == name and not job.finished and owner in (None, job.user)
    ]
    if not ids:
        raise RejectedError(f"No jobs with name '{name}'")
    return ids


def listed(view: View, words: list[str]) -> list[str]:
    ids = []
    for word in words:
        key, equals, value = word.partition("=")
        if equals and keyword(key, ("jobname", "name"), 4):
            ids += _with_name(view, value)
        else:
            ids += split_list(value if equals and keyword(key, ("jobid",), 3) else word)
    return ids


def _hold_or_release(view: View, words: list[str], action: Action) -> int:
    status = 0
    for word in listed(view, words):
        if trouble := _apply(view, word, _unless_cron(action)):
            if not any(job.array_id for job in view.jobs_named(word.partition("_")[0])):
                view.proc.warn(f"slurm_suspend error: {trouble}\n")
            status = 1
    return status


def hold(view: View, words: list[str]) -> int:
    return _hold_or_release(view, words, lambda job: view.controller.hold(job, view.proc.user))


def hold_for_owner(view: View, words: list[str]) -> int:
    """An operator's hold that the job's owner may release."""
    user, operator = view.proc.user, view.is_operator
    return _hold_or_release(
        view, words, lambda job: view.controller.hold(job, job.user if operator else user)
    )


def release(view: View, words: list[str]) -> int:
    return _hold_or_release(view, words, lambda job: view.controller.release(job, view.proc.user))


def _for_each(view: View, words: list[str], action: Action, *, split: bool = True) -> int:
    troubles = [_apply(view, word, action, split=split) for word in listed(view, words)]
    return int(any(troubles))


def requeue(view: View, words: list[str], *, held: bool = False) -> int:
    if any(word.lower().startswith("state=") for word in words):
        raise not_simulated("State=SpecialExit")
    ids = [word for word in words if word.lower() != "incomplete"]

    def again(job: Job) -> None:
        if ids == words or job.active:
            view.controller.requeue(job, view.proc.user, hold=held)

    return _for_each(view, ids, again, split=False)


def notify(view: View, words: list[str]) -> int:
    """Write a message to the standard error of a job's script."""
    jobs = view.controller.find(int(words[0])) if re.fullmatch("[0-9]{1,9}", words[0]) else []
    allocation = view.executor.allocation(jobs[0]) if jobs else None
    if not jobs:
        raise failure(f"job notify failure: {NO_SUCH_JOB}")
    if not view.may_see(jobs[0]):
        raise failure("job notify failure: Invalid user id")
    if allocation is None or not allocation.steps:
        refusal = Refusal.JOB_FINISHED if jobs[0].finished else Refusal.REQUEUE_DISABLED
        raise failure(f"job notify failure: {REFUSAL_TEXTS[refusal]}")
    if script := allocation.steps.get(BATCH_STEP):
        view.proc.service(Slurmstepd).error(script.errors, " ".join(words[1:]))
    return 0


def _limit(text: str) -> Millis:
    if (limit := parse_time_limit(text)) == 0:
        raise not_simulated("TimeLimit=0, which does not mean UNLIMITED,")
    return limit or UNLIMITED


def _count(text: str) -> int:
    return values.parse_integer(text, 1)


def _dependency(text: str) -> dict[str, Any]:
    try:
        conditions, either = values.parse_dependency(text)
    except ValueError:
        raise RefusedError(Refusal.DEPENDENCY) from None
    return {"dependencies": conditions, "any_dependency": either}


def _node_range(text: str) -> dict[str, Any]:
    least, most = values.parse_node_range(text)
    return {"min_nodes": least, "max_nodes": most, "node_counts": values.listed_node_counts(text)}


Reader = Callable[[str], dict[str, Any]]


def _sets(field: str, read: Callable[[str], object] = str) -> Reader:
    return lambda text: {field: read(text)}


def _memory(field: str) -> Reader:
    rivals = dict.fromkeys(("memory_per_cpu", "memory_per_node", "memory_per_gpu"))
    return lambda text: rivals | {field: values.parse_integer(text)}


_OF_REQUEST: dict[str, Reader] = {
    "Account": _sets("account"),
    "Comment": _sets("comment"),
    "Dependency": _dependency,
    "Extra": _sets("extra"),
    "JobName": _sets("name"),
    "Licenses": _sets("licenses", values.parse_licenses),
    "MailType": _sets("mail_types", values.parse_mail_types),
    "MailUser": _sets("mail_user"),
    "Name": _sets("name"),
    "Nice": _sets("nice", lambda text: values.parse_integer(text, -(2**31) + 3)),
    "OverSubscribe": _sets("oversubscribe", YES_NO.read),
    "Partition": _sets("partitions", lambda text: tuple(split_list(text))),
    "QOS": _sets("qos"),
    "Requeue": _sets("requeue", YES_NO.read),
    "ReservationName": _sets("reservation"),
    "Shared": _sets("oversubscribe", YES_NO.read),
    "StdErr": _sets("stderr"),
    "StdIn": _sets("stdin"),
    "StdOut": _sets("stdout"),
    "TimeLimit": _sets("time_limit", _limit),
    "TimeMin": _sets("time_min", parse_time_limit),
    "WCKey": _sets("wckey"),
    "WorkDir": _sets("work_dir"),
}
_OF_RESOURCES: dict[str, Reader] = {
    "Contiguous": _sets("contiguous", YES_NO.read),
    "CPUsPerTask": _sets("cpus_per_task", _count),
    "ExcNodeList": _sets("exclude"),
    "Features": _sets("constraint"),
    "Gres": _sets("gres", values.parse_gres),
    "MinCPUsNode": _sets("min_cpus_per_node", _count),
    "MinMemoryCPU": _memory("memory_per_cpu"),
    "MinMemoryNode": _memory("memory_per_node"),
    "MinTmpDiskNode": _sets("tmp_disk", values.parse_integer),
    "NodeList": _sets("nodelist"),
    "NumCPUs": _sets("cpus", lambda text: _count(text.partition("-")[0])),
    "NumNodes": _node_range,
    "NumTasks": _sets("tasks", _count),
    "Prefer": _sets("prefer"),
    "ReqNodeList": _sets("nodelist"),
    "ReqNodes": _node_range,
    "ReqProcs": _sets("tasks", _count),
    "ReqThreads": _sets("threads_per_core", _count),
    "TasksPerNode": _sets("tasks_per_node", _count),
    "TresPerNode": _sets("gres", values.parse_gres),
}
_DATES = {"StartTime": "begin", "EligibleTime": "begin", "Deadline": "deadline", "EndTime": "end"}
_NUMBERS = {"ArrayTaskThrottle": "throttle", "Priority": "priority"}
_UNSIMULATED = (
    *("AdminComment", "BurstBuffer", "Clusters", "ClusterFeatures", "CoreSpec", "DelayBoot"),
    *("Reboot", "ReqCores", "ReqSockets", "ResetAccrueTime", "SiteFactor"),
    *("Switches", "ThreadSpec", "wait-for-switch"),
)
_FOR_OPERATORS = {"Contiguous", "Deadline", "OverSubscribe", "Shared", "TasksPerNode"}
_KEYS = ("JobId", "UserID", *_OF_REQUEST, *_OF_RESOURCES, *_DATES, *_NUMBERS, *_UNSIMULATED)


class _Update:
    """The words after `scontrol update`, when they are about a job."""

    def __init__(self, view: View, words: list[str]) -> None:
        self._view = view
        self.given: dict[str, str] = {}
        for word in words:
            name, equals, text = ("Nice=100" if word.lower() == "nice" else word).partition("=")
            key = keyword(name, _KEYS, 5 if name.lower().startswith("ti") else 2)
            if key in _UNSIMULATED:
                raise not_simulated(f"{key}= of a job")
            if key is None or not equals:
                raise unsupported(word)
            check_length(f"{key}=", text)
            self.given[key] = text
        if "WorkDir" in self.given:
            self.given["WorkDir"] = posixpath.join(view.proc.cwd, self.given["WorkDir"])

    def _read(self, key: str, text: str, job: Job) -> dict[str, Any]:
        try:
            if key == "TimeLimit" and text[:1] in ("+", "-") and text != "-1":
                limit = job.limit + int(f"{text[0]}1") * (parse_time_limit(text[1:]) or 0)
                if limit <= 0:
                    raise RejectedError("TimeLimit decrement larger than current time limit")
                return {"time_limit": min(limit, UNLIMITED)}
            if key in _DATES:
                return {_DATES[key]: parse_date(text, self._view.now)}
            if key in _NUMBERS:
                return {_NUMBERS[key]: values.parse_integer(text)}
            return (_OF_REQUEST | _OF_RESOURCES)[key](text)
        except DateError as error:
            raise failure(f"{error}\nNo changes specified") from None
        except ValueError:
            if key == "MailType":
                raise failure(f"Invalid MailType: {text}") from None
            raise RejectedError(
                f"Invalid {key} value" + f": {text}" * ("Time" not in key)
            ) from None

    def _check_rights(self, job: Job, limit: Millis, priority: int | None) -> None:
        controller = self._view.controller
        partition = controller.partitions.get(self.given.get("Partition", job.demand.partition))
        too_long = partition and limit > max(job.limit, partition.max_time or UNLIMITED)
        if too_long or not _FOR_OPERATORS.isdisjoint(self.given):
            raise RefusedError(Refusal.ACCESS_DENIED)
        if priority and job.user == self._view.proc.user and not job.finished:
            if job.held:
                raise RefusedError(Refusal.JOB_HELD)
            if priority <= controller.priority(job):
                raise _DeclinedError(
                    "Changes to job priority are not persistent, change nice instead"
                )

    def _limit_after_move(self, job: Job, names: tuple[str, ...]) -> dict[str, Millis]:
        """A job that has no limit yet gets that of its new partition."""
        target = self._view.controller.partitions.get(names[0]) if names else None
        if target and JobRow(self._view, job).has_partitions_limit():
            return {"time_limit": target.default_time or target.max_time or UNLIMITED}
        return {}

    def apply(self, job: Job) -> None:
        controller, user = self._view.controller, self._view.proc.user
        changes: dict[str, Any] = {}
        resources: dict[str, Any] = {}
        for key, text in self.given.items():
            (resources if key in _OF_RESOURCES else changes).update(self._read(key, text, job))
        counts = {"NumCPUs", "NumNodes", "NumTasks", "CPUsPerTask"}.intersection(self.given)
        widens = resources.get("cpus_per_task", 0) > job.demand.cpus_per_task
        if widens and counts <= {"NumTasks", "CPUsPerTask"} and not job.nodes:
            raise not_simulated("Raising CPUsPerTask while a job keeps its NumCPUs")
        if job.nodes and (
            resources.get("nodelist") or 0 < resources.get("min_nodes", 0) < job.node_count
        ):
            raise not_simulated("Shrinking a running job")
        if cpus := resources.pop("cpus", None):
            each = resources.get("cpus_per_task", job.demand.cpus_per_task)
            resources.setdefault("tasks", -(-cpus // each))
        if job.nodes and resources.get("min_nodes", 0) > job.node_count:
            raise RefusedError(Refusal.NOT_SUPPORTED)
        if job.active and "memory_per_node" in resources:
            raise _DeclinedError("Requested operation requires extern step")
        kept = {
            "qos": job.qos,
            "partitions": (job.partition,),
            "licenses": job.request.licenses,
        }
        for key, value in kept.items() if job.active else ():
            if changes.get(key) == value:
                del changes[key]
        if "exclude" in resources:
            names = [resources["exclude"], *JobRow(self._view, job).unfit_nodes()]
            resources["exclude"] = ",".join(filter(None, names))
        if resources:
            changes["resources"] = checked_size(replace(job.request.resources, **resources))
        if (end := changes.pop("end", None)) is not None:
            if job.start is None:
                raise _DeclinedError("Job is not running")
            if end <= max(job.start, self._view.now):
                raise RefusedError(Refusal.INVALID_TIME_LIMIT)
            changes["time_limit"] = -((job.start - end) // MINUTE) * MINUTE
        throttle, priority = changes.pop("throttle", None), changes.pop("priority", None)
        if not self._view.is_operator:
            self._check_rights(job, changes.get("time_limit", 0), priority)
        if "partitions" in changes and "time_limit" not in changes:
            changes |= self._limit_after_move(job, changes["partitions"])
        if changes:
            controller.update(job, user, **changes)
        if throttle is not None and job.array_id:
            controller.set_throttle(job, user, throttle)
        if priority is not None:
            controller.set_priority(job, user, priority)


def _paired(words: list[str]) -> Iterator[str]:
    """`TimeLimit 5` stands for `TimeLimit=5`."""
    left = words[::-1]
    while left:
        word = left.pop()
        yield f"{word}={left.pop()}" if left and "=" not in word + left[-1] else word


def update_jobs(view: View, words: list[str]) -> int:
    update = _Update(view, [_RELATIVE.sub(r"\1=\2", word) for word in _paired(words)])
    owner = update.given.pop("UserID", None)
    if "JobId" in update.given:
        ids = split_list(update.given.pop("JobId"))
    else:
        name = update.given.pop("JobName", None) or update.given.pop("Name", "")
        ids = _with_name(view, name, owner and (view.user_named(owner) or owner))
    if not update.given:
        raise failure("No changes specified")
    return _for_each(view, ids, _unless_cron(update.apply))
