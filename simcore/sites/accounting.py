"""Reads what `sacctmgr dump` writes and what `sacctmgr show qos` prints."""

import csv
import re
from collections.abc import Iterator, Mapping
from typing import Any, Final, NamedTuple, TypeVar

from msgspec.structs import replace

from simcore.cluster.conf.keys import read_list, read_preempt_mode
from simcore.cluster.conf.records import NAME
from simcore.cluster.conf.values import parse_count, parse_duration
from simcore.cluster.spec import Account, Association, Qos
from simcore.datafiles import FileError, Problem
from simcore.sites.membership import Accounting
from simcore.slurm.admin.limits import LIMITS, Limit, flag_fields
from simcore.slurm.text.tres import BUILT_IN
from simcore.units import SECOND

Entry = TypeVar("Entry", Account, Association, Qos)

_RECORD: Final = re.compile(
    r"""\s*(Cluster|Parent|Account|User|QOS) *- *['"]?([^'":]*)['"]?(:.*)?""", re.IGNORECASE
)
# A value without quotes may hold a colon, as in gres/gpu:a100=2 and 1:00:00.
_SETTING: Final = re.compile(
    r""":\s*(\w+)([+-]?)=(?:'([^']*)'|"([^"]*)"|((?:gres/\w{1,30}:|:(?=\d)|[^:])*))"""
)
_LIMITS: Final = {
    spelling.lower(): limit
    for name, limit in LIMITS.items()
    for spelling in (name, limit.title, name.removesuffix("PerJob"))
}
_USE_PARENT: Final = ("parent", str(2**31 - 1))
# These are left out in silence: they name people, or say nothing about jobs.
_PRIVATE: Final = frozenset({
    "adminlevel", "classification", "comment", "coordinator", "defaultaccount", "defaultwckey",
    "descr", "description", "id", "name", "organization", "partition", "wckeys",
})  # fmt: skip
_MAX_QOS: Final = 1000
_LONGEST_ROW: Final = 100_000


def is_dump(text: str) -> bool:
    lines = (line for line in text.splitlines() if line.strip() and line.lstrip()[0] != "#")
    return any(_RECORD.fullmatch(line) for line, _ in zip(lines, range(5), strict=False))


def _header_of(lines: list[str]) -> int | None:
    for number, line in enumerate(lines[:5]):
        titles = re.split(r'[|,;"\s]+', line.strip().lower())
        if "name" in titles and not {*titles}.isdisjoint({*_LIMITS, "priority", "usagefactor"}):
            return number
    return None


def is_qos_table(text: str) -> bool:
    return _header_of(text.strip().splitlines()) is not None


class Unused(NamedTuple):
    """What a file says that has no effect."""

    file: str
    unsimulated: list[str]  # keys, such as GrpWall
    cut_short: list[str]  # values that sacctmgr did not print whole


def read_accounting(
    dumps: Mapping[str, str], tables: Mapping[str, str]
) -> tuple[Accounting, list[Unused]]:
    """The texts are by their files' names."""
    known, unused = Accounting(), []
    for texts, read in ((dumps, AccountingFile.read_dump), (tables, AccountingFile.read_qos_table)):
        for name, text in texts.items():
            read(file := AccountingFile(name, known), text)
            unused.append(Unused(name, [*dict.fromkeys(file.unsimulated)], file.cut_short))
    return known, unused


def with_setting(entry: Entry, key: str, value: str) -> Entry | None:
    """As `sacctmgr modify` would change it. None if that changes nothing that is simulated."""
    reader = AccountingFile("", Accounting())
    fields = reader.fields(entry, key.lower(), "", value.lower())
    return None if fields is None or reader.unsimulated else replace(entry, **fields)


class AccountingFile:
    def __init__(self, name: str, into: Accounting) -> None:
        self._name, self._into = name, into
        self._line = 0
        self.unsimulated: list[str] = []
        self.cut_short: list[str] = []

    def read_dump(self, text: str) -> None:
        accounts, parent = self._into.accounts, "root"
        for self._line, line in enumerate(text.splitlines(), 1):
            if not line.strip() or line.lstrip().startswith("#"):
                continue
            if not (found := _RECORD.fullmatch(line)):
                raise self._error("expected a line such as Account - 'physics':Fairshare=1")
            kind, name = found[1].lower(), found[2].strip().lower()
            settings = [
                (each[1], each[2], each[3] or each[4] or each[5] or "")
                for each in _SETTING.finditer(found[3] or "")
            ]
            if kind == "user":
                self._into.people.add(name)
                member = self._changed(Association("", parent), settings)
                self._into.members[parent].append(member)
                # A user's first association is the default one.
                is_default = ("defaultaccount", parent) in (
                    (key.lower(), text.lower()) for key, _, text in settings
                )
                named = self._into.associations
                named.insert(0 if is_default else len(named), replace(member, user=name))
            elif kind == "qos":
                self._add_qos(name, settings)
            elif kind == "parent":
                parent = name
                if name != "root" and name not in accounts:
                    raise self._error("this parent is no account of the lines above")
            elif kind == "cluster" or name == "root":
                root = accounts.get("root", Account("root", ""))
                accounts["root"] = self._changed(root, settings)
            elif name not in accounts:
                accounts[name] = self._changed(Account(name, parent), settings)

    def read_qos_table(self, text: str) -> None:
        for self._line, row in _rows(text.splitlines()):
            whole = {title: value for title, value in row.items() if not value.endswith("+")}
            name = next((value for title, value in row.items() if title.lower() == "name"), None)
            if name is None:
                raise self._error("cannot tell the columns apart. Use `sacctmgr -P show qos`")
            self.cut_short += [f"{title} of {name}" for title in row if title not in whole]
            if name in whole.values():
                self._add_qos(name.lower(), [(k, "", v) for k, v in whole.items() if v])

    def _error(self, cause: str) -> FileError:
        return FileError(Problem(self._name, self._line, cause))

    def _add_qos(self, name: str, settings: list[tuple[str, str, str]]) -> None:
        known = self._into.qos
        if not NAME.fullmatch(name):
            raise self._error(f"{name[:80]!r} is not the name of a QOS")
        known[name] = self._changed(known.get(name, Qos(name)), settings)
        if len(known) > _MAX_QOS:
            raise self._error(f"more than {_MAX_QOS:,} QOS")

    def _changed(self, entry: Entry, settings: list[tuple[str, str, str]]) -> Entry:
        for key, sign, text in settings:
            if key.lower() in _PRIVATE:
                continue
            try:
                fields = self.fields(entry, key.lower(), sign, text.strip().lower())
            except ValueError as error:
                raise self._error(f"{key}: {error}") from None
            self.unsimulated += [key] * (fields is None)
            entry = replace(entry, **fields or {})
        return entry

    def fields(
        self, entry: Account | Association | Qos, key: str, sign: str, text: str
    ) -> dict[str, Any] | None:
        if key in _LIMITS:
            limit = _LIMITS[key]
            return (
                {"limits": limit.set(entry.limits, self._known(limit, text))}
                if limit.field
                else None
            )
        if isinstance(entry, Qos):
            return self._qos_fields(key, text)
        if key in ("fairshare", "shares"):
            return {"shares": 1 if text in _USE_PARENT else parse_count(text)}
        if key == "defaultqos":
            return {"default_qos": text}
        if key in ("qos", "qoslevel"):
            return {"qos": self._qos_list(entry, [sign + name for name in read_list(text)])}
        return None

    def _known(self, limit: Limit, text: str) -> str:
        """Without the resources that are not simulated, such as licences."""
        if "=" not in text:
            return text
        items = [item.partition("=") for item in text.split(",")]
        others = [name for name, _, _ in items if name not in BUILT_IN and name[:5] != "gres/"]
        self.unsimulated += [f"{limit.title}={name}" for name in others]
        return ",".join(f"{name}={_whole(count)}" for name, _, count in items if name not in others)

    def _qos_list(self, entry: Account | Association, items: list[str]) -> tuple[str, ...]:
        """`+NAME` and `-NAME` change the list that is inherited."""
        allowed = [name for name in items if name[0] not in "+-"] or [*entry.qos]
        name = entry.parent if isinstance(entry, Account) else entry.account
        while not allowed and (above := self._into.accounts.get(name)):
            allowed, name = [*above.qos], above.parent
        allowed = [*(allowed or ["normal"]), *(name[1:] for name in items if name[0] == "+")]
        return tuple(name for name in dict.fromkeys(allowed) if f"-{name}" not in items)

    def _qos_fields(self, key: str, text: str) -> dict[str, Any] | None:
        match key:
            case "priority":
                return {"priority": parse_count(text)}
            case "usagefactor":
                if not re.fullmatch(r"\d{0,9}\.?\d{1,9}", text):
                    raise ValueError(f"{text!r} is not a number")
                return {"usage_factor": float(text)}
            case "flags":
                fields, others = flag_fields(read_list(text))
                self.unsimulated += [f"Flags={flag}" for flag in others]
                return fields
            case "preempt":
                return {"preempt": read_list(text)}
            case "preemptmode":
                return {"preempt_mode": read_preempt_mode(text)}
            case "gracetime" | "preemptexempttime":
                span = int(text) * SECOND if text.isdecimal() else parse_duration(text)
                return (
                    {"grace_time": span or 0}
                    if key == "gracetime"
                    else {"preempt_exempt_time": span}
                )
        return None


def _whole(count: str) -> str:
    """sacctmgr prints memory as 1.50T, which it would not read back."""
    if found := re.fullmatch(r"(\d{1,9}\.\d{1,9})([mgt])", count):
        return str(round(float(found[1]) * 1024 ** "mgt".index(found[2])))
    return count


def _rows(lines: list[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """A table with bars between its columns, or with a row of dashes under their titles."""
    numbered = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    (_, header), *body = numbered[_header_of([line for _, line in numbered]) :]
    bar = next((each for each in "|;\t," if each in header), None)
    ruled = not bar and body and not body[0][1].strip("- ")
    spans = [found.span() for found in re.finditer("-+", body.pop(0)[1])] if ruled else []

    def cells(line: str) -> list[str]:
        parts = [line[low:high] for low, high in spans]
        parts = parts or (
            next(csv.reader([line[:_LONGEST_ROW]], delimiter=bar)) if bar else line.split()
        )
        return [part.strip() for part in parts]

    for number, line in body:
        row = dict(zip(cells(header), [*cells(line), *[""] * len(header)], strict=False))
        if any(row.values()):
            yield number, {title.rstrip("+"): value for title, value in row.items() if title}
