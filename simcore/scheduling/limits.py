"""Limits of QOS, accounts and users, and licences."""

from collections import Counter
from collections.abc import Iterator
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from simcore.cluster.jobs import Job
from simcore.cluster.spec import ClusterSpec, Limits
from simcore.cluster.states import Reason
from simcore.scheduling.accounts import Accounts
from simcore.units import MINUTE, Millis

_NONE: Final = Limits()
_WORDS: Final = {"cpu": "Cpu", "mem": "Memory", "node": "Node", "billing": "Billing"}
# Slurm's names for these follow no rule.
_IRREGULAR: Final = {
    "AssocMaxMemoryPerJob": "AssocMaxMemPerJob",
    "AssocGrpMemory": "AssocGrpMemLimit",
    "QOSGrpMemory": "QOSGrpMemLimit",
    "AssocGrpCpuMinutesLimit": "AssocGrpCPUMinutesLimit",
    "QOSGrpCpuMinutesLimit": "QOSGrpCPUMinutesLimit",
    "QOSMinCpuLimit": "QOSMinCpuNotSatisfied",
    "QOSMinNodeLimit": "QOSMinNode",
}


class Breach(Struct, frozen=True):
    """A limit that a job would pass. Times are in minutes."""

    reason: str
    owner: str  # such as "QOS high"
    resource: str
    allowed: int
    used: int = 0
    wanted: int = 0
    lasting: bool = False  # no other job's end will lift it


class _Rule(Struct, frozen=True):
    kind: str  # "QOS" or "Assoc"
    owner: str
    personal: str  # the key under which the limits for each user are counted
    limits: Limits
    at_start: bool  # it limits more than submissions


def _rule(kind: str, owner: str, personal: str, limits: Limits) -> _Rule:
    at_start = replace(limits, max_submit=None, group_submit=None) != _NONE
    return _Rule(kind, owner, personal, limits, at_start)


class LimitUsage:
    def __init__(self, spec: ClusterSpec, accounts: Accounts, spent: dict[str, int]) -> None:
        self._spec = spec
        self._accounts = accounts
        self._rules: dict[tuple[str, str, str, str], list[_Rule]] = {}
        self._used: Counter[tuple[str, str]] = Counter()
        self.spent = Counter(spent)  # resource-milliseconds against budgets, by "owner/resource"
        limits = [h.limits for kind in (spec.qos, spec.accounts, spec.associations) for h in kind]
        self._enforced = spec.settings.enforce_limits and any(each != _NONE for each in limits)
        self.active = self._enforced or bool(spec.licenses)

    def applies_to(self, job: Job) -> bool:
        """Whether any limit could keep the job from starting."""
        return bool(job.request.licenses) or any(rule.at_start for rule in self._rules_for(job))

    def depends_on(self, job: Job, owners: set[str]) -> bool:
        """Whether a start or an end that counts for `owners` can change what the job breaches."""
        for rule in self._rules_for(job):
            limits = rule.limits
            if limits.group_tres_minutes:  # any change of a time limit also moves a budget
                return True
            if rule.personal in owners and (limits.max_tres_per_user or limits.max_jobs):
                return True
            if rule.owner in owners and (limits.group_tres or limits.group_jobs):
                return True
        return bool(job.request.licenses)

    def _rules_for(self, job: Job, *, as_submitted: bool = False) -> list[_Rule]:
        """In order of precedence: the partition's QOS, the job's, the user, then each account."""
        demand = job.demands[0] if as_submitted and job.demands else job.demand
        key = user, account, qos, partition = job.user, job.account, job.qos, demand.partition
        if self._enforced and key not in self._rules:
            accounts = self._accounts
            names = [each.qos for each in self._spec.partitions if each.name == partition] + [qos]
            personal = f"user {user} in account {account}"
            rules = [
                _rule("QOS", f"QOS {name}", f"user {user} in QOS {name}", accounts.qos[name].limits)
                for name in dict.fromkeys(names)
                if name in accounts.qos
            ]
            if own := accounts.associations.get((user, account)):
                rules.append(_rule("Assoc", personal, personal, own.limits))
            rules += [
                _rule("Assoc", f"account {each.name}", personal, each.limits)
                for each in accounts.ancestors(account)
            ]
            self._rules[key] = [rule for rule in rules if rule.limits != _NONE]
        return self._rules.get(key, [])

    def owners(self, job: Job, *, as_submitted: bool = False) -> set[str]:
        rules = self._rules_for(job, as_submitted=as_submitted)
        return {name for rule in rules for name in (rule.owner, rule.personal)}

    def counts_against(self, job: Job, breach: Breach) -> bool:
        if breach.owner == "licenses":
            return breach.resource in dict(job.request.licenses)
        return breach.owner in self.owners(job)

    def count_submitted(self, job: Job, count: int) -> None:
        for owner in self.owners(job, as_submitted=True):
            self._used[owner, "submitted"] += count

    def count_running(self, job: Job, tres: dict[str, int], sign: int) -> None:
        for owner in self.owners(job):
            for resource, amount in (*tres.items(), ("jobs", 1)):
                self._used[owner, resource] += sign * amount
        for name, count in job.request.licenses:
            self._used["licenses", name] += sign * count

    def spend(self, job: Job, tres: dict[str, int], time: Millis) -> None:
        """A job's whole limit is charged when it starts, and the rest is given back."""
        for rule in self._rules_for(job):
            for resource in rule.limits.group_tres_minutes:
                self.spent[f"{rule.owner}/{resource}"] += tres.get(resource, 0) * time

    def at_submission(self, job: Job, tres: dict[str, int], count: int) -> Breach | None:
        personal_seen = False
        for rule in self._rules_for(job, as_submitted=True):
            most = None if personal_seen else rule.limits.max_submit
            personal_seen |= most is not None
            each = "MaxSubmitJobPerUserLimit" if rule.kind == "QOS" else "MaxSubmitJobLimit"
            for name, owner, allowed in (
                (each, rule.personal, most),
                ("GrpSubmitJobsLimit", rule.owner, rule.limits.group_submit),
            ):
                used = self._used[owner, "submitted"]
                if allowed is not None and used + count > allowed:
                    return Breach(rule.kind + name, owner, "jobs", allowed, used, count)
        qos = self._accounts.qos.get(job.qos)
        if qos and qos.deny_on_limit:
            return next((each for each in self._breaches(job, tres) if each.lasting), None)
        return None

    def at_start(self, job: Job, tres: dict[str, int]) -> Breach | None:
        for name, count in job.request.licenses:
            allowed, used = self._spec.licenses.get(name, 0), self._used["licenses", name]
            if used + count > allowed:
                return Breach(Reason.LICENSES.value, "licenses", name, allowed, used, count)
        return min(self._breaches(job, tres), key=lambda each: not each.lasting, default=None)

    def _breaches(self, job: Job, tres: dict[str, int]) -> Iterator[Breach]:
        minutes = -(-job.limit // MINUTE)
        wanted = tres | {"jobs": 1, "minutes": minutes}
        settled: set[tuple[str, str]] = set()
        for rule in self._rules_for(job):
            limits = rule.limits
            wall = {} if limits.max_wall is None else {"minutes": limits.max_wall // MINUTE}
            jobs = {} if limits.max_jobs is None else {"jobs": limits.max_jobs}
            group = {} if limits.group_jobs is None else {"jobs": limits.group_jobs}
            for pattern, owner, table in (
                ("Max{}PerJob", "", limits.max_tres_per_job | wall),
                ("Max{}PerUser", rule.personal, limits.max_tres_per_user | jobs),
                ("Grp{}", rule.owner, limits.group_tres | group),
            ):
                for resource, allowed in table.items():
                    if pattern != "Grp{}" and (pattern, resource) in settled:
                        continue
                    settled.add((pattern, resource))
                    used, want = self._used[owner, resource], wanted.get(resource, 0)
                    if want and used + want > allowed:
                        reason = _reason(rule.kind, pattern, resource)
                        owner = owner or rule.owner
                        yield Breach(reason, owner, resource, allowed, used, want, want > allowed)
            for resource, least in limits.min_tres_per_job.items():
                if (want := wanted.get(resource, 0)) < least:
                    reason = _reason(rule.kind, "Min{}", resource)
                    yield Breach(reason, rule.owner, resource, least, 0, want, lasting=True)
            for resource, allowed in limits.group_tres_minutes.items():
                used = self.spent[f"{rule.owner}/{resource}"] // MINUTE
                if (want := wanted.get(resource, 0) * minutes) and used + want > allowed:
                    reason = _reason(rule.kind, "Grp{}Minutes", resource)
                    yield Breach(reason, rule.owner, f"{resource} minutes", allowed, used, want)


def _reason(kind: str, pattern: str, resource: str) -> str:
    if resource == "minutes":
        return f"{kind}MaxWallDurationPerJobLimit"
    if resource == "jobs" and pattern == "Grp{}":
        return f"{kind}GrpJobsLimit"
    if resource == "jobs":
        return "QOSMaxJobsPerUserLimit" if kind == "QOS" else "AssocMaxJobsLimit"
    name = kind + pattern.format(_WORDS.get(resource, "GRES"))
    name += "Limit" if resource in ("cpu", "node") else ""
    return _IRREGULAR.get(name, name)
