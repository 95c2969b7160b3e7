"""The tree of accounts and users, their decaying usage, and Fair Tree's ranking of them."""

from collections import defaultdict
from itertools import groupby
from math import inf, log

from msgspec import Struct
from msgspec.structs import replace

from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.spec import Account, Association, ClusterSpec, Qos
from simcore.units import SECOND, Millis


class Usage(Struct, omit_defaults=True):
    """A user's use of one account, in billing-seconds."""

    user: str
    account: str
    at: Millis
    total: float = 0.0
    rate: float = 0.0  # added each second by the jobs that run now
    at_tick: float = 0.0  # the total at the last recalculation before `at`
    by_use: bool = False  # made for a job of a user who had no association


class Share(Struct):
    """A row of the fair-share tree. `user` is empty for an account."""

    account: str
    user: str
    depth: int
    raw_shares: int
    raw_usage: float = 0.0
    norm_shares: float = 0.0
    norm_usage: float = 0.0
    effective_usage: float = 0.0
    fairshare: float = 0.0
    level_fs: float = 0.0


class Accounts:
    def __init__(self, spec: ClusterSpec, started_at: Millis, usages: list[Usage]) -> None:
        self._spec = spec
        self._started_at = started_at
        self.qos = {qos.name: qos for qos in spec.qos}
        self.accounts = {"root": Account("root", "")} | {each.name: each for each in spec.accounts}
        self.associations: dict[tuple[str, str], Association] = {}
        self.usages = {(usage.user, usage.account): usage for usage in usages}
        self._defaults: dict[str, str] = {}
        self._factors: tuple[Millis, dict[tuple[str, str], float]] | None = None
        for association in (*spec.associations, Association("root", "root")):
            self._add(association)
        for (user, account), usage in list(self.usages.items()):
            if usage.by_use:
                self._add(Association(user, account))

    def _add(self, association: Association) -> None:
        key = user, account = association.user, association.account
        self.accounts.setdefault(account, Account(account))
        self.associations.setdefault(key, association)
        if association in self._spec.associations or account == self._spec.default_account:
            self._defaults.setdefault(user, account)
        past = association.past_usage
        self.usages.setdefault(key, Usage(user, account, self._started_at, past, 0.0, past))
        self._factors = None

    def default_account(self, user: str) -> str:
        return self._defaults.get(user, "root" if user == "root" else self._spec.default_account)

    def choose(self, user: str, account: str, qos: str) -> tuple[str, str]:
        """The account and QOS that a job gets."""
        enforced = self._spec.settings.enforce_associations
        default = self.default_account(user)
        account = account.lower() if account.lower() in self.accounts else account or default
        if (user, account) not in self.associations:
            if enforced and account != default:
                raise RefusedError(Refusal.INVALID_ACCOUNT, account)
            self._add(Association(user, account))
            self.usages[user, account].by_use = True
        chain: list[Association | Account] = [self.associations[user, account]]
        chain += self.ancestors(account)
        allowed = next((each.qos for each in chain if each.qos), tuple(self.qos))
        usual = "normal" if "normal" in allowed or not allowed else allowed[0]
        qos = qos or next((each.default_qos for each in chain if each.default_qos), usual)
        if enforced and qos.lower() not in [name.lower() for name in allowed]:
            raise RefusedError(Refusal.INVALID_QOS, qos)
        return account, qos.lower() if qos.lower() in self.qos else qos

    def ancestors(self, name: str) -> list[Account]:
        """The account, its parent and so on up to the root."""
        chain: list[Account] = []
        while (account := self.accounts.get(name)) and account not in chain:
            chain.append(account)
            name = account.parent
        return chain

    def tick(self, now: Millis) -> Millis:
        """When priorities were last recalculated."""
        return now - (now - self._started_at) % self._spec.settings.priority.calc_period

    def charge(self, user: str, account: str, qos: str, billing: int, now: Millis) -> None:
        """Start charging for a job, or with a negative `billing` stop."""
        usage = self.usages[user, account]
        usage.at_tick = self._usage_at(usage, self.tick(now))
        usage.total, usage.at = self._usage_at(usage, now), now
        factor = self.qos.get(qos, Qos(qos)).usage_factor
        usage.rate = max(0.0, round(usage.rate + billing * factor, 6))

    def _usage_at(self, usage: Usage, time: Millis) -> float:
        if time < usage.at:
            return usage.at_tick
        seconds = (time - usage.at) / SECOND
        half_life = self._spec.settings.priority.decay_half_life / SECOND
        if not half_life:
            return usage.total + usage.rate * seconds
        kept: float = 0.5 ** (seconds / half_life)
        return usage.total * kept + usage.rate * half_life / log(2) * (1 - kept)

    def fairshare(self, user: str, account: str, now: Millis) -> float:
        tick = self.tick(now)
        if self._factors is None or self._factors[0] != tick:
            self._factors = tick, {(s.user, s.account): s.fairshare for s in self._tree(tick)}
        return self._factors[1].get((user, account), 0.0)

    def shares(self, now: Millis) -> list[Share]:
        """As of the last recalculation; raw usage also as of each user's last start or end."""
        tick = self.tick(now)
        pairs = zip(self._tree(tick), self._tree(tick, latest=True), strict=True)
        return [replace(ranked, raw_usage=current.raw_usage) for ranked, current in pairs]

    def _tree(self, time: Millis, *, latest: bool = False) -> list[Share]:
        children: dict[str, list[Share]] = defaultdict(list)
        for key in sorted(self.associations):
            usage = self.usages[key]
            used = self._usage_at(usage, max(time, usage.at) if latest else time)
            children[key[1]].append(Share(key[1], key[0], 0, self.associations[key].shares, used))
        for name, account in sorted(self.accounts.items()):
            if name != "root":
                children[account.parent].append(Share(name, "", 0, account.shares))
        root = Share("root", "", 0, 1, effective_usage=1.0)
        rows = _descend(root, children)
        for row in rows[1:]:
            row.norm_usage = row.raw_usage / root.raw_usage if root.raw_usage else 0.0
        users = sum(1 for row in rows if row.user)
        _rank(children["root"], children, users, users)
        return rows


def _descend(account: Share, children: dict[str, list[Share]]) -> list[Share]:
    rows, siblings = [account], children[account.account]
    for child in siblings:
        child.depth = account.depth + 1
        rows += [child] if child.user else _descend(child, children)
    account.raw_usage = sum(child.raw_usage for child in siblings)
    shares = sum(child.raw_shares for child in siblings)
    for child in siblings:
        child.norm_shares = child.raw_shares / shares if shares else 0.0
        child.effective_usage = child.raw_usage / account.raw_usage if account.raw_usage else 0.0
        unused = inf if child.norm_shares else 0.0
        child.level_fs = (
            child.norm_shares / child.effective_usage if child.effective_usage else unused
        )
    return rows


def _rank(siblings: list[Share], children: dict[str, list[Share]], rank: int, users: int) -> int:
    """Give users falling ranks, the least served first; tied accounts pool their members."""
    for _, group in groupby(sorted(siblings, key=lambda s: -s.level_fs), lambda s: s.level_fs):
        tied = list(group)
        people = [share for share in tied if share.user]
        for share in people:
            share.fairshare = rank / users
        if below := [child for s in tied if not s.user for child in children[s.account]]:
            rank = _rank(below, children, rank, users)
        rank -= len(people)
    return rank
