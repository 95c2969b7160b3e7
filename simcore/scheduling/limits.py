"""Limits of QOS, accounts and users, and licences."""

from collections import Counter
from collections.abc import Iterator
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from simcore.cluster.jobs import Job
from simcore.cluster.spec import ClusterSpec, Limits, Qos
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
    "AssocGrpCpuRunMinutesLimit": "AssocGrpCPURunMinutesLimit",
    "QOSGrpCpuRunMinutesLimit": "QOSGrpCPURunMinutesLimit",
    "AssocGrpMemoryRunMinutes": "AssocGrpMemRunMinutes",
    "AssocMaxMemoryPerNode": "AssocMaxMemPerNode",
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
    of_account: str  # and those for each account
    limits: Limits
    at_start: bool  # it limits more than submissions
    # Its limits on the time that running jobs have left, each with its pattern and key.
    run_minutes: list[tuple[str, str, dict[str, int]]]


def _rule(kind: str, owner: str, personal: str, limits: Limits, of_account: str = "") -> _Rule:
    rest = replace(limits, max_submit=None, group_submit=None, max_submit_per_account=None)
    tables = (
        ("Grp{}RunMinutes", owner, limits.group_tres_run_minutes),
        ("Max{}RunMinsPerUser", personal, limits.max_tres_run_minutes_per_user),
        ("Max{}RunMinsPerAccount", of_account, limits.max_tres_run_minutes_per_account),
    )
    timed = [each for each in tables if each[2]]
    return _Rule(kind, owner, personal, of_account, limits, rest != _NONE, timed)


def _qos_rule(qos: Qos, user: str, account: str) -> _Rule:
    limits, owner = qos.limits, f"QOS {qos.name}"
    counts = (limits.max_jobs_per_account, limits.max_submit_per_account) != (None, None)
    shared = counts or limits.max_tres_per_account or limits.max_tres_run_minutes_per_account
    of_account = f"account {account} in {owner}" if shared else ""
    return _rule("QOS", owner, f"user {user} in {owner}", limits, of_account)


def _with(table: dict[str, int], name: str, allowed: int | None) -> dict[str, int]:
    return table if allowed is None else table | {name: allowed}


class LimitUsage:
    def __init__(self, spec: ClusterSpec, accounts: Accounts, spent: dict[str, int]) -> None:
        self._spec = spec
        self._accounts = accounts
        self._rules: dict[tuple[str, str, str, str], list[_Rule]] = {}
        self._used: Counter[tuple[str, str]] = Counter()
        # For limits on running minutes: when each such job's limit ends, and those ends weighted
        # by what the jobs hold. So the time that they have left takes no pass over them.
        self._ends: dict[Job, Millis] = {}
        self._weighted_ends: Counter[tuple[str, str]] = Counter()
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
            # Any change of a time limit also moves these.
            if limits.group_tres_minutes or rule.run_minutes:
                return True
            if rule.of_account in owners:
                return True
            if rule.personal in owners and (limits.max_tres_per_user or limits.max_jobs):
                return True
            if rule.owner in owners and (limits.group_tres or limits.group_jobs):
                return True
        return bool(job.request.licenses)

    def eases_with_time(self, job: Job) -> bool:
        """Whether a limit may let the job start although no other job has ended."""
        return bool(self._ends) and any(rule.run_minutes for rule in self._rules_for(job))

    def _rules_for(self, job: Job, *, as_submitted: bool = False) -> list[_Rule]:
        """In order of precedence: the partition's QOS, the job's, the user, then each account."""
        demand = job.demands[0] if as_submitted and job.demands else job.demand
        key = user, account, qos, partition = job.user, job.account, job.qos, demand.partition
        if self._enforced and key not in self._rules:
            accounts = self._accounts
            names = [each.qos for each in self._spec.partitions if each.name == partition] + [qos]
            if qos in accounts.qos and "OverPartQOS" in accounts.qos[qos].flags:
                names.reverse()
            personal = f"user {user} in account {account}"
            rules = [
                _qos_rule(accounts.qos[name], user, account)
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
        names = {name for rule in rules for name in (rule.owner, rule.personal, rule.of_account)}
        return names - {""}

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
        self._note_end(job, tres, running=sign > 0)

    def _note_end(self, job: Job, tres: dict[str, int], *, running: bool) -> None:
        owners = {owner for rule in self._rules_for(job) for _, owner, _ in rule.run_minutes}
        before = self._ends.pop(job, 0)
        if owners and running:
            self._ends[job] = (job.start or 0) + job.limit
        for owner in owners:
            for resource, amount in tres.items():
                self._weighted_ends[owner, resource] += amount * (self._ends.get(job, 0) - before)

    def spend(self, job: Job, tres: dict[str, int], time: Millis) -> None:
        """A job's whole limit is charged when it starts, and the rest is given back."""
        if job in self._ends:
            self._note_end(job, tres, running=True)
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
                (rule.kind + each, rule.personal, most),
                (f"{rule.kind}GrpSubmitJobsLimit", rule.owner, rule.limits.group_submit),
                ("MaxSubmitJobsPerAccount", rule.of_account, rule.limits.max_submit_per_account),
            ):
                used = self._used[owner, "submitted"]
                if allowed is not None and used + count > allowed:
                    return Breach(name, owner, "jobs", allowed, used, count)
        qos = self._accounts.qos.get(job.qos)
        if qos and qos.deny_on_limit:
            breaches = self._breaches(job, tres, job.submit)
            return next((each for each in breaches if each.lasting), None)
        return None

    def at_start(self, job: Job, tres: dict[str, int], now: Millis) -> Breach | None:
        for name, count in job.request.licenses:
            allowed, used = self._spec.licenses.get(name, 0), self._used["licenses", name]
            if used + count > allowed:
                return Breach(Reason.LICENSES.value, "licenses", name, allowed, used, count)
        return min(self._breaches(job, tres, now), key=_turn, default=None)

    def _breaches(self, job: Job, tres: dict[str, int], now: Millis) -> Iterator[Breach]:
        minutes = -(-job.limit // MINUTE)
        wanted = tres | {"jobs": 1, "minutes": minutes}
        on_each = {name: -(-count // (tres.get("node") or 1)) for name, count in tres.items()}
        in_all = {name: count * minutes for name, count in tres.items()}
        settled: set[tuple[str, str]] = set()
        for rule in self._rules_for(job):
            limits = rule.limits
            wall = None if limits.max_wall is None else limits.max_wall // MINUTE
            per_user = _with(limits.max_tres_per_user, "jobs", limits.max_jobs)
            per_account = _with(limits.max_tres_per_account, "jobs", limits.max_jobs_per_account)
            for resource, allowed in limits.group_tres_minutes.items():
                used = self.spent[f"{rule.owner}/{resource}"] // MINUTE
                if (want := in_all.get(resource, 0)) and used + want > allowed:
                    reason = _reason(rule.kind, "Grp{}Minutes", resource)
                    yield Breach(reason, rule.owner, f"{resource} minutes", allowed, used, want)
            yield from self._timed_breaches(rule, in_all, now)
            for pattern, owner, table, asked in (
                ("Grp{}", rule.owner, _with(limits.group_tres, "jobs", limits.group_jobs), wanted),
                ("Max{}MinutesPerJob", "", limits.max_tres_minutes_per_job, in_all),
                ("Max{}PerJob", "", _with(limits.max_tres_per_job, "minutes", wall), wanted),
                ("Max{}PerNode", "", limits.max_tres_per_node, on_each),
                ("Max{}PerAccount", rule.of_account, per_account, wanted),
                ("Max{}PerUser", rule.personal, per_user, wanted),
            ):
                for resource, allowed in table.items():
                    if pattern != "Grp{}" and (pattern, resource) in settled:
                        continue
                    settled.add((pattern, resource))
                    used, want = self._used[owner, resource], asked.get(resource, 0)
                    if want and used + want > allowed:
                        reason = _reason(rule.kind, pattern, resource)
                        held_by = owner or rule.owner
                        yield Breach(reason, held_by, resource, allowed, used, want, want > allowed)
            for resource, least in limits.min_tres_per_job.items():
                if (want := wanted.get(resource, 0)) < least:
                    reason = _reason(rule.kind, "Min{}", resource)
                    yield Breach(reason, rule.owner, resource, least, 0, want, lasting=True)

    def _timed_breaches(self, rule: _Rule, wanted: dict[str, int], now: Millis) -> Iterator[Breach]:
        for pattern, owner, table in rule.run_minutes:
            for resource, allowed in table.items():
                left = self._weighted_ends[owner, resource] - self._used[owner, resource] * now
                used, want = max(0, left) // MINUTE, wanted.get(resource, 0)
                if want and used + want > allowed:
                    reason = _reason(rule.kind, pattern, resource)
                    yield Breach(reason, owner, f"{resource} minutes", allowed, used, want)


def _turn(breach: Breach) -> int:
    """Slurm checks counts of jobs and then the wall time, before it chooses nodes."""
    return {"jobs": 0, "minutes": 1}.get(breach.resource, 2)


def _reason(kind: str, pattern: str, resource: str) -> str:
    if pattern.endswith(("PerAccount", "RunMinsPerUser")):
        return pattern.format("Jobs" if resource == "jobs" else _WORDS.get(resource, "GRES"))
    if resource == "minutes":
        return f"{kind}MaxWallDurationPerJobLimit"
    if resource == "jobs" and pattern == "Grp{}":
        return f"{kind}GrpJobsLimit"
    if resource == "jobs":
        return "QOSMaxJobsPerUserLimit" if kind == "QOS" else "AssocMaxJobsLimit"
    name = kind + pattern.format(_WORDS.get(resource, "GRES"))
    name += "Limit" if resource in ("cpu", "node") and not pattern.endswith("PerNode") else ""
    return _IRREGULAR.get(name, name)
