"""Fits a site's recorded jobs and a cluster to each other, and says what that changed."""

import re
from collections import Counter
from collections.abc import Sequence
from operator import attrgetter
from typing import Final, NamedTuple

from msgspec.structs import replace

from simcore.cluster.nodes import node_table
from simcore.cluster.refusals import RefusedError
from simcore.cluster.requests import JobRequest, Resources
from simcore.cluster.spec import Account, Association, ClusterSpec, Gres, Partition, Qos
from simcore.scheduling.accounts import Accounts
from simcore.scheduling.demands import resolve
from simcore.workloads.workload import Workload, jobs_text, names_text

_FEATURE: Final = re.compile(r"(?<![*\w])[^&|,()\[\]*]+")
_CAVEATS: Final = {
    "partition": "Jobs went to the default partition in place of {names}, which the cluster lacks",
    "feature": "Jobs ran without their constraints, since no node has the feature {names}",
    "type": "Jobs took any type in place of {names}, which no node has",
    "resource": "Jobs ran without {names}, which the cluster lacks",
    "spread": "Jobs took CPUs unevenly from the nodes of {names}, where even shares do not fit",
    "account": "Jobs that name no account were given {names}, which their partition allows",
    "qos": "Jobs that name no QOS were given {names}, which their partition allows",
}


class _Terms(NamedTuple):
    """The fields of a request that depend on the cluster."""

    resources: Resources
    partitions: tuple[str, ...]
    account: str
    qos: str
    licenses: tuple[tuple[str, int], ...]


_Changes = frozenset[tuple[str, str]]  # a key of _CAVEATS, and a name
_KIND: Final = attrgetter(*_Terms._fields, "user", "components")


def fit(workload: Workload, spec: ClusterSpec) -> tuple[Workload, ClusterSpec]:
    """The real site accepted these jobs, so their users are given their accounts and QOS."""
    fitter = _Fitter(spec)
    arrivals, caveats = workload.arrivals, []
    # Readers share one request among equal jobs, and many more differ only in their time limits.
    asked = list(map(attrgetter("request"), arrivals))
    requests = dict(zip(map(id, asked), asked, strict=True))
    samples = dict(zip(map(_KIND, requests.values()), requests.values(), strict=True))
    if frozenset().union(*[fitter.request(each)[1] for each in samples.values()]):
        fitted = {key: fitter.request(request) for key, request in requests.items()}
        caveats = _caveats(Counter(fitted[id(request)][1] for request in asked))
        arrivals = [each.asking(fitted[id(each.request)][0]) for each in arrivals]
    enrolled = _enrolled(spec, fitter.identities)
    return workload.of(arrivals, *caveats, *_undefined(spec, enrolled)), enrolled


class _Fitter:
    def __init__(self, spec: ClusterSpec) -> None:
        self.identities: set[tuple[str, str, str]] = set()  # user, account and QOS
        self._spec = spec
        self._usual = Accounts(spec, 0, []).choose("", "", "")
        self._features = {name for group in spec.nodes for name in group.features}
        self._gres = {(gres.name, gres.type) for group in spec.nodes for gres in group.gres}
        self._fitted: dict[_Terms, tuple[_Terms, _Changes]] = {}

    def request(self, asked: JobRequest) -> tuple[JobRequest, _Changes]:
        terms = _Terms(asked.resources, asked.partitions, asked.account, asked.qos, asked.licenses)
        if terms not in self._fitted:
            self._fitted[terms] = self._fit(terms)
        terms, changes = self._fitted[terms]
        if terms.account or terms.qos:
            self.identities.add((asked.user, terms.account or self._usual[0], terms.qos))
        if asked.components:
            parts, more = zip(*map(self.request, asked.components), strict=True)
            asked, changes = replace(asked, components=parts), changes.union(*more)
        return replace(asked, **terms._asdict()) if changes else asked, changes

    def _fit(self, terms: _Terms) -> tuple[_Terms, _Changes]:
        spec, changes = self._spec, set[tuple[str, str]]()
        named = [each for each in spec.partitions if each.name in terms.partitions]
        # A scenario may yet add a partition, so the replay itself moves these jobs.
        if len(named) < len(set(terms.partitions)) and len(spec.partitions) > 1:
            known = {each.name for each in named}
            changes.update(("partition", name) for name in terms.partitions if name not in known)
        account, qos = terms.account, terms.qos
        chosen = named or [each for each in spec.partitions if each.default]
        for partition in chosen[-1:]:
            if not account and (allowed := partition.allow_accounts):
                account = self._usual[0] if self._usual[0] in allowed else allowed[0]
                changes.add(("account", account))
            if not qos and (allowed := partition.allow_qos):
                qos = self._usual[1] if self._usual[1] in allowed else allowed[0]
                changes.add(("qos", qos))
        licenses = tuple(each for each in terms.licenses if each[0] in spec.licenses)
        changes.update(
            ("resource", f"license/{name}") for name, _ in {*terms.licenses} - {*licenses}
        )
        resources = self._resources(terms.resources, changes)
        for partition in chosen:
            resources = self._spread(resources, partition, changes)
        return _Terms(resources, terms.partitions, account, qos, licenses), frozenset(changes)

    def _resources(self, asked: Resources, changes: set[tuple[str, str]]) -> Resources:
        unknown = set(_FEATURE.findall(asked.constraint)) - self._features
        changes.update(("feature", name) for name in unknown)
        gres = tuple(filter(None, (self._available(each, changes) for each in asked.gres)))
        gpus = asked.gpus and self._available(asked.gpus, changes)
        return replace(asked, constraint="" if unknown else asked.constraint, gres=gres, gpus=gpus)

    def _spread(
        self, asked: Resources, partition: Partition, changes: set[tuple[str, str]]
    ) -> Resources:
        """A dump's reader takes a job's CPUs to lie evenly on its nodes, which may be unlike."""
        if asked.tasks != (asked.min_nodes or 0) * (asked.tasks_per_node or 0):
            return asked
        loose = replace(asked, tasks_per_node=None)
        if self._can_run(asked, partition) or not self._can_run(loose, partition):
            return asked
        changes.add(("spread", partition.name))
        return loose

    def _can_run(self, asked: Resources, partition: Partition) -> bool:
        try:
            demand = resolve(asked, partition, self._spec.settings, node_table(self._spec))
        except RefusedError:
            return False
        return demand.obstacle is None

    def _available(self, gres: Gres, changes: set[tuple[str, str]]) -> Gres | None:
        """On a cluster without GPUs a GPU job stays one, and is refused."""
        if not any(name == gres.name for name, _ in self._gres):
            if gres.name == "gpu":
                return gres
            changes.add(("resource", f"gres/{gres.name}"))
            return None
        if not gres.type or (gres.name, gres.type) in self._gres:
            return gres
        changes.add(("type", f"{gres.name}:{gres.type}"))
        return replace(gres, type="")


def _caveats(counts: Counter[_Changes]) -> list[str]:
    caveats = []
    for kind, text in _CAVEATS.items():
        names = {name for changes in counts for each, name in changes if each == kind}
        jobs = sum(count for changes, count in counts.items() if kind in dict(changes))
        if names:
            caveats.append(f"{text.format(names=names_text(sorted(names)))} ({jobs_text(jobs)}).")
    return caveats


def _enrolled(spec: ClusterSpec, identities: set[tuple[str, str, str]]) -> ClusterSpec:
    if not identities:
        return spec
    known = Accounts(spec, 0, [])
    associations = {(each.user, each.account): each for each in spec.associations}
    for user, account, qos in sorted(identities):
        member = associations.setdefault((user, account), Association(user, account))
        above = (each.qos for each in known.ancestors(account) if each.qos)
        allowed = member.qos or next(above, ())
        if qos and allowed and qos not in allowed:
            associations[user, account] = replace(member, qos=(*allowed, qos))
    accounts = sorted({account for _, account, _ in identities} - known.accounts.keys())
    levels = sorted({qos for _, _, qos in identities if qos} - known.qos.keys())
    return replace(
        spec,
        accounts=(*spec.accounts, *map(Account, accounts)),
        associations=tuple(associations.values()),
        qos=(*spec.qos, *map(Qos, levels)),
    )


def _undefined(given: ClusterSpec, enrolled: ClusterSpec) -> list[str]:
    """Slurm keeps accounts and QOS in its database, so a slurm.conf knows at most their names."""
    if enrolled is given:
        return []
    settings, weights, caveats = given.settings, given.settings.priority, []
    by_qos = (weights.multifactor and weights.weight_qos) or settings.preemption.by == "qos"
    by_account = weights.multifactor and weights.weight_fairshare
    if (by_qos or settings.enforce_limits) and (names := _bare(given.qos, enrolled.qos)):
        caveats.append(f"No priority or limit is known for the QOS {names}.")
    if (by_account or settings.enforce_limits) and (
        names := _bare(given.accounts, enrolled.accounts)
    ):
        caveats.append(f"No share or limit is known for the accounts {names}.")
    return caveats


def _bare(given: Sequence[Account | Qos], enrolled: Sequence[Account | Qos]) -> str:
    """Those that were added; all of them, if the cluster describes none."""
    described = any(each != type(each)(each.name) for each in given)
    return names_text([each.name for each in enrolled[len(given) if described else 0 :]])
