"""sacctmgr add, modify and delete, worked out on a copy of the accounting database."""

import math
from collections.abc import Iterator
from typing import Any, Final, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from simcore.cluster.conf.keys import NUMBER, read_list
from simcore.cluster.conf.records import NAME
from simcore.cluster.spec import Account, Association, Limits, Qos
from simcore.slurm.admin import preemption
from simcore.slurm.admin.limits import LIMITS, flag_fields, flags_text
from simcore.slurm.admin.listings import allowed_qos
from simcore.slurm.errors import RejectedError, not_simulated
from simcore.slurm.views.view import View, failure, keyword

MAX_ENTRIES: Final = 2000
NO_USER_MODIFIED: Final = " Modified user associations...\n  Nothing modified"
Entry = TypeVar("Entry", Account, Association, Qos)
Pairs = list[tuple[str, str, str]]
"""A full key, then "+", "-" or "", then the value."""

_SHARED = ("Fairshare", "Shares", "QosLevel", "DefaultQOS")
_KEYS = {
    "account": ("Names", "Accounts", "Clusters", "Description", "Organization", "Parent", *_SHARED),
    "user": ("Names", "Users", "Accounts", "Clusters", "DefaultAccount", *_SHARED),
    "qos": ("Names", "Description", "Flags", "Priority", "UsageFactor", *preemption.KEYS),
}
_UNSIMULATED = (
    *("AdminLevel", "DefaultWCKey", "NewName", "Partitions"),
    *("Priority", "RawUsage", "UsageThreshold", "WCKeys"),
)
_SELECTING = ("Names", "Users", "Accounts", "Clusters")


class Database(Struct):
    """The first association of a user is the default one."""

    accounts: list[Account]
    associations: list[Association]
    qos: list[Qos]


def _unknown(word: str) -> RejectedError:
    return failure(f" Unknown option: {word}\n Use keyword 'where' to modify condition")


def read_pairs(entity: str, words: list[str]) -> Pairs:
    pairs = []
    for word in words:
        typed, equals, text = word.partition("=")
        if not equals:
            pairs += [("Names", "", word)] * (word.lower() != "where")
            continue
        key = keyword(typed.rstrip("+-"), (*_KEYS[entity], *LIMITS, *_UNSIMULATED))
        if key is None:
            raise _unknown(word)
        if key not in _KEYS[entity] and not (key in LIMITS and LIMITS[key].field):
            raise not_simulated(f"{key}=")
        pairs.append((key, typed[-1] if typed[-1] in "+-" else "", text.strip("\"'").lower()))
    return pairs


def _values(pairs: Pairs, *keys: str) -> list[str]:
    return [*dict.fromkeys(n for key, _, text in pairs if key in keys for n in read_list(text))]


class Edit:
    """One command's changes to `database`, and the `lines` that report them."""

    def __init__(self, view: View, entity: str) -> None:
        known = view.controller.accounts
        self._view, self.entity, self._cluster = view, entity, view.spec.name
        self._accounts = dict(known.accounts)
        self._associations = dict(known.associations)
        self._qos = dict(known.qos)
        self.lines: list[str] = []
        self.is_users_own = False  # it changes only the default account of whoever asks

    @property
    def database(self) -> Database:
        if len(self._accounts) + len(self._associations) + len(self._qos) > MAX_ENTRIES:
            raise RejectedError(f"the simulator allows {MAX_ENTRIES:,} accounts, users and QOS")
        return Database(
            list(self._accounts.values()), list(self._associations.values()), [*self._qos.values()]
        )

    def _names(self, pairs: Pairs) -> list[str]:
        return _values(pairs, "Names", "Users" if self.entity == "user" else "Accounts")

    def _above(self, name: str) -> Iterator[Account]:
        while name in self._accounts:
            yield self._accounts[name]
            name = self._accounts[name].parent

    def _qos_list(self, entry: Account | Association, sign: str, text: str) -> tuple[str, ...]:
        names = read_list(text)
        for name in (name for name in names if name not in self._qos):
            self._view.warn(f"You gave a bad qos '{name}'. Valid QOS's are {','.join(self._qos)}")
            raise ValueError(name)
        parent = entry.parent if isinstance(entry, Account) else entry.account
        current = allowed_qos(self._view, [entry, *self._above(parent)])
        if sign == "-":
            return tuple(name for name in current if name not in names)
        return tuple(dict.fromkeys((*(current if sign else ()), *names)))

    def _fields(self, entry: Account | Association | Qos, pair: tuple[str, str, str]) -> Any:
        key, sign, text = pair
        if key in LIMITS:
            return {"limits": LIMITS[key].set(entry.limits, text)}
        if key in ("Description", "Organization"):
            return {key.lower(): text[:200]}
        if isinstance(entry, Qos):
            if key in preemption.KEYS:
                return preemption.qos_fields(entry, self._qos, *pair)
            return _qos_fields(entry, key, sign, text)
        if key in ("Fairshare", "Shares"):
            if text == "parent":
                raise not_simulated("Fairshare=parent")
            return {"shares": 1 if text == "-1" else NUMBER.read(text)}
        if key == "QosLevel":
            return {"qos": self._qos_list(entry, sign, text)}
        if key == "DefaultQOS":
            return {"default_qos": "".join(self._qos_list(entry, "", text.strip("-1"))[:1])}
        if key == "Parent" and isinstance(entry, Account):
            if text not in self._accounts or entry.name in (a.name for a in self._above(text)):
                raise failure(f" Parent account {text} doesn't exist, or lies under {entry.name}.")
            return {"parent": text}
        return {}

    def _changed(self, entry: Entry, pairs: Pairs) -> Entry:
        for pair in pairs:
            self._view.proc.charge(20)
            try:
                entry = replace(entry, **self._fields(entry, pair))
            except ValueError:
                typed = (w for w in self._view.args.operands if w.lower().endswith(f"={pair[2]}"))
                raise _unknown(next(typed, f"{pair[0]}={pair[2]}")) from None
        return entry

    def add(self, pairs: Pairs) -> None:
        names = self._names(pairs)
        if not names or not all(map(NAME.fullmatch, names)):
            raise failure(f" Need name of {self.entity} to add.")
        self._view.proc.charge(len(names) * (len(self._associations) + 50))
        if self.entity == "user":
            self._add_users(names, pairs)
        elif self.entity == "account":
            if all(name in self._accounts for name in names):
                known = f" Already existing account {{}} on cluster {self._cluster}"
                raise failure("\n".join(map(known.format, names)))
            self._add_accounts([name for name in names if name not in self._accounts], pairs)
        else:
            self._add_qos([name for name in names if name not in self._qos], pairs)
        if not self.lines:
            raise failure(" Nothing new added.")

    def _add_accounts(self, names: list[str], pairs: Pairs) -> None:
        for name in names:
            self._accounts[name] = added = self._changed(Account(name), pairs)
        if not names:
            return
        settings = _settings(added, pairs)
        self.lines += [
            " Adding Account(s)",
            *(f"  {name}" for name in names),
            " Settings",
            f"  Description     = {added.description or 'Account Name'}",
            f"  Organization    = {added.organization or 'Parent/Account Name'}",
            " Associations =",
            *(f"  C = {self._cluster:10} A = {name:20}" for name in names),
        ]
        settings += [f"  Parent        = {added.parent}"] * bool(_values(pairs, "Parent"))
        self._report(" Settings", settings)

    def _add_users(self, names: list[str], pairs: Pairs) -> None:
        default = _values(pairs, "DefaultAccount")[:1]
        accounts = _values(pairs, "Accounts") or default
        if not accounts:
            raise failure(" Need name of account to add user to.")
        for account in (account for account in accounts if account not in self._accounts):
            self._view.proc.warn(f"No account {account} on cluster {self._cluster}, skipping.\n")
        if not any(account in self._accounts for account in accounts):
            raise failure(
                "Nothing added.\nMake sure the accounts requested here have been added to the "
                "system/cluster. (sacctmgr add account...)"
            )
        known = {user for user, _ in self._associations}
        keys = [(user, account) for user in names for account in accounts]
        keys = [key for key in keys if key[1] in self._accounts and key not in self._associations]
        for key in keys:
            self._associations[key] = added = self._changed(Association(*key), pairs)
        if not keys:
            return
        if new := [name for name in names if name not in known]:
            self.lines += [" Adding User(s)", *(f"  {name}" for name in new)]
            self.lines += [" Settings =", f"  Default Account = {default[0]}"] if default else []
        self._set_default(names, default)
        self._report(" Associations =", [self._association_line(*key) for key in keys])
        self._report(" Non Default Settings", _settings(added, pairs))

    def _association_line(self, user: str, account: str) -> str:
        return f"  C = {self._cluster:10} A = {account:20} U = {user:9}"

    def _add_qos(self, names: list[str], pairs: Pairs) -> None:
        # As on Slurm, nobody may use a new QOS until it is granted.
        root = self._accounts["root"]
        self._accounts["root"] = replace(root, qos=root.qos or tuple(self._qos))
        for name in names:
            self._qos[name] = added = self._changed(Qos(name), pairs)
        if not names:
            return
        self.lines += [" Adding QOS(s)", *(f"  {name}" for name in names), " Settings"]
        self.lines += [f"  Description    = {added.description or names[-1]}"]
        shown = {
            "Flags": flags_text(added),
            **_limits_given(added.limits, pairs),
            "Priority": added.priority,
            "UsageFactor": f"{added.usage_factor:.4f}" * bool(_values(pairs, "UsageFactor")),
        }
        widths = {"MaxJobsPerUser": 14}
        self.lines += [f"  {k:{widths.get(k, 24)}} = {v}" for k, v in shown.items() if v]

    def _set_default(self, users: list[str], default: list[str]) -> list[str]:
        """Make `default`, which holds one account or none, the default of these users."""
        first = [key for key in self._associations if key[0] in users and key[1] in default]
        self._associations = {key: self._associations[key] for key in first} | self._associations
        return [user for user, _ in first]

    def _chosen_associations(self, where: Pairs) -> list[tuple[str, str]]:
        users, accounts = self._names(where), _values(where, "Accounts")
        return sorted(
            (user, account)
            for user, account in self._associations
            if (not users or user in users) and (not accounts or account in accounts)
        )

    def _check_conditions(self, where: Pairs) -> None:
        if not where:
            raise failure(" You didn't set any conditions with 'WHERE'.")
        for key in (key for key, _, _ in where if key not in _SELECTING):
            raise not_simulated(f"Choosing by {key}=")

    def modify(self, where: Pairs, changes: Pairs) -> None:
        if not changes:
            raise failure(" You didn't give me anything to set")
        self._check_conditions(where)
        names = self._names(where)
        if self.entity == "qos":
            chosen = [name for name in self._qos if name in names]
            self._qos |= {name: self._changed(self._qos[name], changes) for name in chosen}
            self._report(" Modified qos...", [f"  {name}" for name in chosen])
        elif self.entity == "account":
            self._modify_accounts([name for name in self._accounts if name in names], changes)
        else:
            keys = self._chosen_associations(where)
            self.is_users_own = {user for user, _ in keys} == {self._view.proc.user} and all(
                key == "DefaultAccount" for key, _, _ in changes
            )
            moved = self._set_default(
                [user for user, _ in keys], _values(changes, "DefaultAccount")[:1]
            )
            self._report(" Modified users...", [f"  {user}" for user in moved])
            keys *= any(key != "DefaultAccount" for key, _, _ in changes)
            for key in keys:
                self._associations[key] = self._changed(self._associations[key], changes)
            lines = [self._association_line(*key) for key in keys]
            self._report(" Modified user associations...", lines)
        if not self.lines:
            raise failure(NO_USER_MODIFIED if self.entity == "user" else " Nothing modified")

    def _modify_accounts(self, names: list[str], changes: Pairs) -> None:
        start, keys = f"  C = {self._cluster:10}", {key for key, _, _ in changes}
        lines = []
        for name in names:
            account = self._accounts[name] = self._changed(self._accounts[name], changes)
            lines.append(f"{start} A = {name}" + f" of {account.parent}" * (name != "root"))
            lines += [
                self._association_line(user, owner)
                for (user, owner), member in reversed(self._associations.items())
                if owner == name and any(_inherits(member, key) for key in keys)
            ]
        if keys & {"Description", "Organization"}:
            self._report(" Modified accounts...", [f"  {name}" for name in names])
        if keys - {"Description", "Organization"}:
            self._report(" Modified account associations...", lines)

    def _report(self, heading: str, lines: list[str]) -> None:
        self.lines += [heading, *lines] if lines else []

    def delete(self, where: Pairs) -> None:
        self._check_conditions(where)
        names = self._names(where)
        if self.entity == "qos":
            self._delete_qos([n for n in names if n in self._qos and n != "normal"])
        elif self.entity == "account":
            if "root" in names:
                raise failure(
                    " You are not allowed to remove the root account.\n Use remove cluster instead."
                )
            gone = [n for n in self._accounts if any(a.name in names for a in self._above(n))]
            self._remove([key for key in self._associations if key[1] in gone])
            self._accounts = {n: each for n, each in self._accounts.items() if n not in gone}
            self._report(" Deleting accounts...", [f"  {name}" for name in gone])
        else:
            keys = [key for key in self._chosen_associations(where) if key != ("root", "root")]
            self._remove(keys)
            if _values(where, "Accounts"):
                lines = [f"  C = {self._cluster:10} A = {a:10} U = {u:9}" for u, a in keys]
                self._report(" Deleting user associations...", lines)
            else:
                self._report(" Deleting users...", [*dict.fromkeys(f"  {u}" for u, _ in keys)])
        if not self.lines:
            raise failure(" Nothing deleted")

    def _remove(self, keys: list[tuple[str, str]]) -> None:
        for job in self._view.visible_jobs(everything=True):
            if (job.completing or not job.finished) and (job.user, job.account) in keys:
                raise failure(" Error with request: Job(s) active, cancel job(s) before remove")
        for key in keys:
            del self._associations[key]

    def _delete_qos(self, names: list[str]) -> None:
        def without(entry: Account | Association) -> dict[str, Any]:
            kept = tuple(name for name in entry.qos if name not in names)
            return {
                "qos": kept,
                "default_qos": entry.default_qos * (entry.default_qos not in names),
            }

        self._qos = {name: qos for name, qos in self._qos.items() if name not in names}
        self._accounts = {k: replace(each, **without(each)) for k, each in self._accounts.items()}
        self._associations = {k: replace(e, **without(e)) for k, e in self._associations.items()}
        self._report(" Deleting QOS(s)...", [f"  {name}" for name in names])


def _inherits(member: Association, key: str) -> bool:
    if key.startswith("Max"):
        return not LIMITS[key].text(member.limits)
    return key == "QosLevel"


def _qos_fields(qos: Qos, key: str, sign: str, text: str) -> dict[str, object]:
    if key == "Priority":
        return {"priority": 0 if text == "-1" else NUMBER.read(text)}
    if key == "UsageFactor":
        factor = 1.0 if text == "-1" else float(text)
        if not (math.isfinite(factor) and 0 <= factor <= 1e6):
            raise ValueError(text)
        return {"usage_factor": factor}
    if key != "Flags":
        return {}
    named = set(read_list(text)) - {"-1"}
    current = set(read_list(flags_text(qos).lower())) if sign else set()
    fields, unsimulated = flag_fields(current - named if sign == "-" else current | named)
    if unsimulated:
        raise not_simulated(f"Flags={min(unsimulated)}")
    return fields


def _limits_given(limits: Limits, pairs: Pairs) -> dict[str, str]:
    keys = sorted({key for key, _, _ in pairs if key in LIMITS})
    names = (key.removesuffix("PerJob").removesuffix("Duration") for key in keys)
    return {name: LIMITS[key].text(limits) for name, key in zip(names, keys, strict=True)}


def _settings(entry: Account | Association, pairs: Pairs) -> list[str]:
    shown = {
        "Fairshare": str(entry.shares) * bool(_values(pairs, "Fairshare", "Shares")),
        **_limits_given(entry.limits, pairs),
        "QOS": ",".join(entry.qos),
        "DefQOS": entry.default_qos,
    }
    return [f"  {name:13} = {text}" for name, text in shown.items() if text]
