"""The accounts and their users, and their decaying usage."""

from math import log

from mypy_extensions import mypyc_attr

from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.spec import Account, Association, ClusterSpec
from simcore.scheduling.fairtree import Share, rank, rows_below
from simcore.scheduling.records import Usage
from simcore.units import SECOND, Millis


@mypyc_attr(serializable=True)
class _Tree:
    def __init__(self, rows: list[Share], usages: dict[tuple[str, str], Usage]) -> None:
        self.rows = rows
        self.users = {(row.user, row.account): row for row in rows if row.user}
        self.usages = [(row, usages[key]) for key, row in self.users.items()]
        self.ranked_at: Millis | None = None


@mypyc_attr(serializable=True)
class Accounts:
    def __init__(self, spec: ClusterSpec, started_at: Millis, usages: list[Usage]) -> None:
        self._spec = spec
        self._started_at = started_at
        self.qos = {qos.name: qos for qos in spec.qos}
        self.accounts = {"root": Account("root", "")} | {each.name: each for each in spec.accounts}
        self.associations: dict[tuple[str, str], Association] = {}
        self.usages = {(usage.user, usage.account): usage for usage in usages}
        self._defaults: dict[str, str] = {}
        self._period = spec.settings.priority.calc_period
        self._half_life = spec.settings.priority.decay_half_life / SECOND
        self._ranking: _Tree | None = None
        for association in (*spec.associations, Association("root", "root")):
            self._add(association)
        for association in spec.associations:
            self._defaults.setdefault(association.user, association.account)
        for (user, account), usage in list(self.usages.items()):
            if usage.by_use:
                self._add(Association(user, account))

    def _add(self, association: Association) -> None:
        key = user, account = association.user, association.account
        self.accounts.setdefault(account, Account(account))
        self.associations.setdefault(key, association)
        past = association.past_usage
        self.usages.setdefault(key, Usage(user, account, self._started_at, past, 0.0, past))
        self._ranking = None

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
        return now - (now - self._started_at) % self._period

    def charge(self, user: str, account: str, qos: str, billing: int, now: Millis) -> None:
        """Start charging for a job, or with a negative `billing` stop."""
        usage = self.usages[user, account]
        usage.at_tick = self._usage_at(usage, self.tick(now))
        usage.total, usage.at = self._usage_at(usage, now), now
        factor = self.qos[qos].usage_factor if qos in self.qos else 1.0
        usage.rate = max(0.0, round(usage.rate + billing * factor, 6))

    def _usage_at(self, usage: Usage, time: Millis) -> float:
        if time < usage.at:
            return usage.at_tick
        seconds, half_life = (time - usage.at) / SECOND, self._half_life
        if not half_life:
            return usage.total + usage.rate * seconds
        kept: float = 0.5 ** (seconds / half_life)
        return usage.total * kept + usage.rate * half_life / log(2) * (1 - kept)

    def fairshare(self, user: str, account: str, now: Millis) -> float:
        tick = self.tick(now)
        tree = self._ranking = self._ranking or self._tree()
        if tree.ranked_at != tick:
            self._rank(tree, tick, latest=False)
        row = tree.users.get((user, account))
        return row.fairshare if row else 0.0

    def shares(self, now: Millis) -> list[Share]:
        """As of the last recalculation; raw usage also as of each user's last start or end."""
        ranked, current = self._tree(), self._tree()
        self._rank(ranked, self.tick(now), latest=False)
        self._rank(current, self.tick(now), latest=True)
        for row, other in zip(ranked.rows, current.rows, strict=True):
            row.raw_usage = other.raw_usage
        return ranked.rows

    def _tree(self) -> _Tree:
        names = sorted(self.accounts)
        rows = {name: Share(name, "", self.accounts[name].shares) for name in names}
        rows["root"].raw_shares = 1
        for key in sorted(self.associations):
            rows[key[1]].children.append(Share(key[1], key[0], self.associations[key].shares))
        for name in names:
            if name != "root" and (parent := rows.get(self.accounts[name].parent)):
                parent.children.append(rows[name])
        return _Tree(rows_below(rows["root"]), self.usages)

    def _rank(self, tree: _Tree, time: Millis, *, latest: bool) -> None:
        for row, usage in tree.usages:
            row.raw_usage = self._usage_at(usage, max(time, usage.at) if latest else time)
        rank(tree.rows, len(tree.users))
        tree.ranked_at = time
