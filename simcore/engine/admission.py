"""Whether the cluster accepts a request, and on what terms."""

from typing import Final, NamedTuple

from msgspec.structs import replace
from mypy_extensions import mypyc_attr

from simcore.cluster.allocations import Demand
from simcore.cluster.nodes import NodeTable
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.requests import UNLIMITED, JobRequest, Resources
from simcore.cluster.spec import ClusterSpec, Partition, PartitionState
from simcore.cluster.states import Reason
from simcore.scheduling.accounts import Accounts
from simcore.scheduling.demands import UnfitError, named_gres, refusal_for, resolve
from simcore.scheduling.priority import Priorities
from simcore.units import Millis

_REMEMBERED: Final = 20_000
_STOPPED: Final = {
    PartitionState.DOWN: Reason.PARTITION_DOWN,
    PartitionState.INACTIVE: Reason.PARTITION_INACTIVE,
}


class JobTerms(NamedTuple):
    account: str
    qos: str
    demand: Demand
    demands: tuple[Demand, ...]
    size: int
    tier_offset: int
    default_limit: Millis
    max_limit: Millis  # that every partition of the job allows


@mypyc_attr(serializable=True)
class Admission:
    def __init__(
        self, spec: ClusterSpec, table: NodeTable, accounts: Accounts, priorities: Priorities
    ) -> None:
        self._spec = spec
        self._table = table
        self._accounts = accounts
        self._priorities = priorities
        self._partitions = {each.name: each for each in spec.partitions}
        self._default = [each.name for each in spec.partitions if each.default][-1:]
        self._gres = {gres.name for group in spec.nodes for gres in group.gres}
        self._gres.update(spec.settings.gres_types)
        self._terms: dict[tuple[str, Resources, tuple[str, ...], str, str], JobTerms] = {}
        self._demands: dict[tuple[Resources, str, str], Demand] = {}
        self._identities: dict[tuple[str, str, str], tuple[str, str]] = {}
        self._remembered = 0  # entries in those three, where a long one counts as several

    def terms(self, request: JobRequest) -> JobTerms:
        key = request.user, request.resources, request.partitions, request.account, request.qos
        terms = self._terms.get(key)
        if terms is None:
            asked = request.resources
            self._remembered += 1 + len(asked.constraint + asked.nodelist + asked.exclude) // 100
            if self._remembered > _REMEMBERED:
                self._remembered = 0
                self._terms.clear()
                self._demands.clear()
                self._identities.clear()
            terms = self.assess(request, None, new=True)
            if not terms.demand.obstacle:
                self._terms[key] = terms
        if (limit := request.time_limit) and limit > terms.max_limit:
            return self.assess(request, request.time_min or limit, new=True)
        return terms

    def assess(self, request: JobRequest, limit: Millis | None, *, new: bool) -> JobTerms:
        """A job that is not `new` is already queued: closed partitions only make it wait."""
        partitions = self._named(request)
        key = request.user, request.account, request.qos
        if key not in self._identities:
            self._identities[key] = self._accounts.choose(*key)
        account, qos = self._identities[key]
        demands: list[Demand] = []
        errors: list[RefusedError] = []
        for partition in partitions:
            try:
                barred = self._barred(partition, request.user, account, qos, new=new)
                demand = self._demand(request.resources, partition.name, qos, limit, new=new)
                demands.append(replace(demand, obstacle=barred) if barred else demand)
            except UnfitError as error:
                demands.append(error.demand)
                # Slurm does not look for nodes for a held job.
                errors += [] if request.hold and new else [error]
            except RefusedError as error:
                errors.append(error)
                demands.append(
                    Demand(partition.name, (), 1, 0, 0, 0, obstacle=Reason.BAD_CONSTRAINTS)
                )
        strict = new and self._spec.settings.enforce_partition_limits == "ALL"
        if len(errors) == len(partitions) or (errors and strict):
            raise errors[0]
        usable = [each for each in demands if not each.obstacle] or [
            each for each in demands if each.size
        ]
        allowed = [self._as_seen_by(qos, each.partition) for each in usable]
        return JobTerms(
            account,
            qos,
            usable[0],
            tuple(demands) if len(demands) > 1 else (),
            min([each.size for each in usable]),
            self._priorities.tier_offset(usable[0].partition, qos),
            min([self.default_limit(each.name, request.user, account, qos) for each in allowed]),
            min([each.max_time or UNLIMITED for each in allowed]),
        )

    def default_limit(self, name: str, user: str, account: str, qos: str) -> Millis:
        partition = self._as_seen_by(qos, name)
        return partition.default_time or min(
            partition.max_time or UNLIMITED, self._max_wall(partition, user, account, qos)
        )

    def _as_seen_by(self, qos: str, name: str) -> Partition:
        """The partition without the limits from which the flags of a QOS free its jobs."""
        partition, own = self._partitions[name], self._accounts.qos.get(qos)
        for flag in own.flags if own else ():
            if flag == "PartitionTimeLimit":
                partition = replace(partition, max_time=None)
            elif flag == "PartitionMaxNodes":
                partition = replace(partition, max_nodes=None)
            elif flag == "PartitionMinNodes":
                partition = replace(partition, min_nodes=0)
        return partition

    def _barred(
        self, partition: Partition, user: str, account: str, qos: str, *, new: bool
    ) -> Reason | None:
        """Why the partition keeps the job waiting. It refuses only where limits are enforced."""
        if new and partition.state in (PartitionState.DRAIN, PartitionState.INACTIVE):
            raise RefusedError(Refusal.PARTITION_UNAVAILABLE, partition.name)
        if new and partition.root_only and user != "root":
            raise RefusedError(Refusal.PARTITION_ACCESS, partition.name)
        refuses = new and self._spec.settings.enforce_partition_limits != "NO"
        # A listed account includes those below it.
        lineage = [each.name for each in self._accounts.ancestors(account)] or [account]
        if _excluded(lineage, partition.allow_accounts, partition.deny_accounts):
            if refuses:
                raise RefusedError(Refusal.INVALID_ACCOUNT, account)
            return Reason.ACCOUNT_NOT_ALLOWED
        if _excluded([qos], partition.allow_qos, partition.deny_qos):
            if refuses:
                raise RefusedError(Refusal.INVALID_QOS, qos)
            return Reason.QOS_NOT_ALLOWED
        return None

    def _max_wall(self, partition: Partition, user: str, account: str, qos: str) -> Millis:
        """The first that is set, in the order in which limits take precedence."""
        if not self._spec.settings.enforce_limits:
            return UNLIMITED
        known = self._accounts
        own = known.associations.get((user, account))
        chain = [known.qos[each].limits for each in (partition.qos, qos) if each in known.qos]
        chain += [own.limits] if own else []
        chain += [each.limits for each in known.ancestors(account)]
        walls = [each.max_wall for each in chain if each.max_wall]
        return walls[0] if walls else UNLIMITED

    def _named(self, request: JobRequest) -> list[Partition]:
        names = dict.fromkeys(request.partitions or self._default)
        if not names:
            raise RefusedError(Refusal.NO_DEFAULT_PARTITION)
        for name in names:
            if name not in self._partitions:
                raise RefusedError(Refusal.INVALID_PARTITION, name)
        return sorted([self._partitions[name] for name in names], key=lambda p: -p.priority_tier)

    def _demand(
        self, asked: Resources, name: str, qos: str, limit: Millis | None, *, new: bool
    ) -> Demand:
        settings, partition = self._spec.settings, self._as_seen_by(qos, name)
        key = asked, name, "" if partition is self._partitions[name] else qos
        demand = self._demands.get(key)
        if demand is None:
            for gres in named_gres(asked):
                if gres.name not in self._gres:
                    raise RefusedError(Refusal.INVALID_GRES, gres.name)
            demand = resolve(asked, partition, settings, self._table)
            self._demands[key] = demand
        if not demand.obstacle and limit and limit > (partition.max_time or UNLIMITED):
            demand = replace(demand, obstacle=Reason.PARTITION_TIME_LIMIT)
        if demand.obstacle and new and settings.enforce_partition_limits != "NO":
            raise RefusedError(refusal_for(demand.obstacle))
        if partition.state in _STOPPED:
            return replace(demand, obstacle=_STOPPED[partition.state])
        return demand


def _excluded(names: list[str], allowed: tuple[str, ...], denied: tuple[str, ...]) -> bool:
    return any(name in (allowed or denied) for name in names) != bool(allowed)
