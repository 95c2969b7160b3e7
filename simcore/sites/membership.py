"""Gives a student accounts and a default QOS with which jobs can run."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Final

from msgspec import msgpack
from msgspec.structs import replace

from simcore.cluster.spec import Account, Association, ClusterSpec, Partition, Qos
from simcore.errors import InputError

_FOR_LEARNERS: Final = ("train", "course", "class", "teach", "workshop", "student", "default")
_USUAL_QOS: Final = ("normal", "standard", "default", "regular", "general")
_MOST_MEMBERSHIPS: Final = 20


@dataclass
class Accounting:
    """`members` has each account's users, without their names. No site stores the last two."""

    accounts: dict[str, Account] = field(default_factory=dict)
    members: dict[str, list[Association]] = field(default_factory=lambda: defaultdict(list))
    qos: dict[str, Qos] = field(default_factory=dict)
    people: set[str] = field(default_factory=set)
    associations: list[Association] = field(default_factory=list)


def admits_account(partition: Partition, account: str) -> bool:
    allowed = partition.allow_accounts
    return account in allowed if allowed else account not in partition.deny_accounts


def admits_qos(partition: Partition, qos: str) -> bool:
    return qos in partition.allow_qos if partition.allow_qos else qos not in partition.deny_qos


def describing(cluster: ClusterSpec, known: Accounting) -> ClusterSpec:
    """The cluster with the known accounts and QOS, and with the QOS that those name."""
    accounts = known.accounts | {
        a.name: a for a in cluster.accounts if a.name not in known.accounts
    }
    members = [member for each in known.members.values() for member in each]
    entries: list[Account | Association] = [*accounts.values(), *members]
    named = [name for each in entries for name in (*each.qos, each.default_qos)]
    every = {each.name: each for each in cluster.qos} | known.qos
    every |= {name: Qos(name) for name in named if name and name not in every}
    return replace(cluster, accounts=tuple(accounts.values()), qos=tuple(every.values()))


def enrol(
    cluster: ClusterSpec, known: Accounting, wanted: Sequence[str] = (), qos: str | None = None
) -> tuple[ClusterSpec, tuple[Association, ...]]:
    """The cluster with its accounts and QOS, and a student's memberships, the default one first."""
    cluster = describing(cluster, known)
    accounts = {each.name: each for each in cluster.accounts}
    every = {each.name: each for each in cluster.qos}
    names = [name.lower() for name in wanted] or _usual_accounts(cluster, known, accounts)
    accounts |= {name: Account(name) for name in names if name not in accounts}
    members = [_typical_member(name, known.members.get(name, [])) for name in names]
    if qos and qos.lower() not in every:
        raise InputError(f"there is no QOS {qos}; the site has {', '.join(every)}")
    partitions = tuple(_opened(each, names, accounts) for each in cluster.partitions)
    for number, member in enumerate(members):
        chain: list[Association | Account] = [member, *above(member.account, accounts)]
        allowed = next((each.qos for each in chain if each.qos), ())
        given = (qos or "").lower() or next((e.default_qos for e in chain if e.default_qos), "")
        usable = [each for each in partitions if admits_account(each, member.account)]
        default = given or max(allowed or every, key=lambda name: _reach(usable, every[name]))
        # On the account, so that the simulated users get it too.
        allowed += (default,) * bool(allowed and default not in allowed)
        own = replace(
            accounts[member.account],
            qos=allowed,
            default_qos=given or default * (default != "normal"),
        )
        accounts[own.name], members[number] = own, replace(member, qos=(), default_qos="")
    cluster = replace(
        cluster, accounts=tuple(accounts.values()), default_account=names[0], partitions=partitions
    )
    return cluster, tuple(members)


def above(name: str, accounts: dict[str, Account]) -> list[Account]:
    """The account, its parent and so on."""
    chain: list[Account] = []
    while name in accounts:
        chain.append(accounts[name])
        name = chain[-1].parent
    return chain


def _opened(partition: Partition, names: list[str], accounts: dict[str, Account]) -> Partition:
    """Slurm lets in or keeps out the accounts below a listed one too."""

    def widened(listed: tuple[str, ...]) -> tuple[str, ...]:
        below = (n for n in names if any(each.name in listed for each in above(n, accounts)))
        return tuple(dict.fromkeys((*listed, *below)))

    allowed, denied = widened(partition.allow_accounts), widened(partition.deny_accounts)
    return replace(partition, allow_accounts=allowed, deny_accounts=denied)


def _reach(partitions: list[Partition], qos: Qos) -> tuple[bool, bool, bool, int, bool]:
    """How good a default it makes."""
    reached = [each for each in partitions if admits_qos(each, qos.name)]
    is_plain = not qos.limits.min_tres_per_job and qos.limits.max_jobs != 0
    is_usual = any(word in qos.name for word in _USUAL_QOS)
    has_default = any(each.default for each in reached)
    return has_default, qos.name == "normal", is_usual, len(reached), is_plain


def _usual_accounts(
    cluster: ClusterSpec, known: Accounting, accounts: dict[str, Account]
) -> list[str]:
    def suitability(name: str) -> tuple[bool, bool, int]:
        default = [_opened(each, [name], accounts) for each in cluster.partitions if each.default]
        return (
            all(admits_account(each, name) for each in default),
            any(word in name for word in _FOR_LEARNERS),
            len(known.members.get(name, ())),
        )

    if dumped := [name for name in known.accounts if name != "root"]:
        return [
            max([name for name in dumped if known.members.get(name)] or dumped, key=suitability)
        ]
    # Nothing says who belongs where, so the student may try each partition.
    partitions = sorted(cluster.partitions, key=lambda each: not each.default)
    named = [name for each in partitions for name in each.allow_accounts if name != "root"]
    first = max([cluster.default_account, *named, "learners"], key=lambda n: suitability(n)[0])
    return [*dict.fromkeys([first, *named])][:_MOST_MEMBERSHIPS]


def _typical_member(account: str, members: list[Association]) -> Association:
    """Sites often set limits and QOS on each user, and not on the account."""
    usual = Counter(map(msgpack.encode, members)).most_common(1)
    return msgpack.decode(usual[0][0], type=Association) if usual else Association("", account)
