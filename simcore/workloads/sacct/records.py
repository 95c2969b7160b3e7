"""Reads the cells of one row. Each function raises ValueError with the column and the cause."""

import re
from datetime import datetime
from functools import lru_cache
from typing import Final

from msgspec import Struct

from simcore.cluster.conf.values import parse_duration
from simcore.cluster.spec import Gres
from simcore.cluster.states import JobState
from simcore.units import MINUTE, SECOND, Millis
from simcore.workloads.sacct.cells import Row

_EPOCH: Final = datetime(1970, 1, 1)
_NUMBER: Final = re.compile(r"\d{1,12}")
_TRES: Final = re.compile(r"([\w/:.@-]+)=([^,]+)")
_GRES: Final = re.compile(r"(?:gres[:/])?([a-z]\w*)(?::([\w.-]+?))??(?::(\d{1,9}))?")
_TASKS: Final = re.compile(r"(\d{1,9})(?:-(\d{1,9})(?::([1-9]\d{0,8}))?)?")
_NO_TIME: Final = ("", "unknown", "none", "n/a")
_NO_LIMIT: Final = ("unlimited", "partition", "invalid")
_MEGABYTES: Final = {"K": 1 / 1024, "": 1, "M": 1, "G": 1024, "T": 1024**2, "P": 1024**3}
_STATES: Final = {
    **{state.value: state for state in JobState},
    **dict.fromkeys(("RESIZING", "REVOKED"), JobState.CANCELLED),
    "SUSPENDED": JobState.RUNNING,
}


class Record(Struct, frozen=True, gc=False):
    """`start` is None if it never ran, and `end` if it has not ended."""

    label: str
    number: int
    user: str
    name: str
    account: str
    qos: str
    partitions: tuple[str, ...]
    submit: Millis
    eligible: Millis | None
    start: Millis | None
    end: Millis | None
    limit: Millis | None
    nodes: int
    cpus: int
    memory: int  # in all, in megabytes
    gres: tuple[Gres, ...]  # in all
    licenses: tuple[tuple[str, int], ...]
    constraint: str
    reserved: bool
    state: JobState
    exit_code: int
    command_line: str

    @property
    def jobs(self) -> int:
        """More than one for an array's unstarted tasks, such as `5005_[3-9%2]`."""
        spans = _TASKS.findall(self.label.partition("_[")[2].partition("%")[0])
        counts = (range(int(low), int(high or low) + 1, int(by or 1)) for low, high, by in spans)
        return sum(map(len, counts)) or 1


def is_step(row: Row) -> bool:
    label = row.get("jobid") or row.get("jobidraw", "")
    return "." in label or (label.endswith("+") and row.get("user") == "")


def read_record(row: Row) -> Record:
    label = row.get("jobid") or row.get("jobidraw", "")
    if not (number := _NUMBER.match(row.get("jobidraw") or label)):
        raise ValueError(f"JobID is {label!r}, which is not a job's id")
    submit, start, end = _moment(row, "submit"), _moment(row, "start"), _moment(row, "end")
    if submit is None:
        raise ValueError(f"Submit is {row['submit']!r}, which is not a date")
    state, elapsed = _state(row.get("state", "")), _length(row, "elapsed", SECOND)
    if state is JobState.PENDING or row.get("nodelist", "").startswith("None"):
        start = None
    elif state is JobState.CANCELLED and start == end:
        start = None  # how older versions show a job that was cancelled while pending
    if state in (JobState.PENDING, JobState.RUNNING):
        end = None
    elif start is not None and elapsed is not None and (end is not None or "end" not in row):
        end = start + elapsed  # dates are local, and jump when the clocks change
    elif start is not None and end is not None:
        end -= _length(row, "suspended", SECOND) or 0
    asked = row.get("reqtres", "")
    tres = _tres(held := row.get("alloctres") or asked)
    nodes = _count("NNodes", *map(row.get, ("nnodes", "allocnodes", "reqnodes")), tres.get("node"))
    cpus = _count("NCPUS", *map(row.get, ("ncpus", "alloccpus", "reqcpus")), tres.get("cpu"))
    code = _NUMBER.match(row.get("exitcode", "")[:3])
    return Record(
        label=label,
        number=int(number[0]),
        user=row.get("user") or row.get("uid") or "unknown",
        name=row.get("jobname", ""),
        account=row.get("account", "").lower(),
        qos=row.get("qos", "").lower(),
        partitions=tuple(filter(None, row.get("partition", "").split(","))),
        submit=submit,
        eligible=_moment(row, "eligible"),
        start=start,
        end=end,
        limit=_length(row, "timelimit", MINUTE) or None,
        nodes=nodes,
        cpus=cpus,
        memory=_memory(tres.get("mem") or row.get("reqmem", ""), nodes or 1, cpus or 1),
        gres=_gres(held, asked) or _old_gres(row, nodes or 1),
        licenses=_licenses(held),
        constraint=row.get("constraints", "").replace("(null)", ""),
        reserved=bool(row.get("reservation")),
        state=state,
        exit_code=int(code[0]) if code else int(state is JobState.FAILED),
        command_line=row.get("submitline", ""),
    )


@lru_cache(maxsize=4096)
def _tres(text: str) -> dict[str, str]:
    return dict(_TRES.findall(text))


@lru_cache(maxsize=4096)
def _gres(held: str, asked: str) -> tuple[Gres, ...]:
    """A job that asked for any GPU is not tied to the type that it happened to get."""
    counts = {
        name.removeprefix("gres/"): _count("AllocTRES", text)
        for name, text in _tres(asked if "gres/" in asked else held).items()
        if name.startswith("gres/")
    }
    named = ((*name.partition(":"), count) for name, count in counts.items())
    typed = [Gres(name, kind, count) for name, _, kind, count in named if kind]
    # The count without a type includes those with one.
    others = [
        Gres(name, "", count - sum(each.count for each in typed if each.name == name))
        for name, count in counts.items()
        if ":" not in name
    ]
    return tuple(each for each in (*typed, *others) if each.count > 0)


def _old_gres(row: Row, nodes: int) -> tuple[Gres, ...]:
    """Slurm had these two columns until 20.02. ReqGRES counts for each node."""
    text, times = (row["reqgres"], nodes) if row.get("reqgres") else (row.get("allocgres"), 1)
    if not text:
        return ()
    items = filter(None, map(_GRES.fullmatch, text.removeprefix("PER_NODE:").split(",")))
    found = (Gres(item[1], item[2] or "", int(item[3] or 1) * times) for item in items)
    return tuple(each for each in found if each.count)


@lru_cache(maxsize=4096)
def _licenses(held: str) -> tuple[tuple[str, int], ...]:
    return tuple(
        (name.removeprefix("license/"), _count("AllocTRES", text))
        for name, text in _tres(held).items()
        if name.startswith("license/")
    )


def _moment(row: Row, column: str) -> Millis | None:
    text = row.get(column, "")
    if text.lower() in _NO_TIME:
        return None
    if text.isdecimal() and 9 <= len(text) <= 10:
        return int(text) * SECOND
    iso = text.replace("/", "-")
    if "." in iso:
        iso = re.sub(r"^(\d\d)\.(\d\d)\.(\d{4})", r"\3-\2-\1", iso)
    try:
        if ":" not in iso:
            raise ValueError
        date = datetime.fromisoformat(iso)
    except ValueError:
        cause = "not a date and time such as 2026-03-02T08:00:05: unset SLURM_TIME_FORMAT"
        raise ValueError(f"{column.title()} is {text!r}, which is {cause}") from None
    return round(date.timestamp() if date.tzinfo else (date - _EPOCH).total_seconds()) * SECOND


def _length(row: Row, column: str, raw_unit: Millis) -> Millis | None:
    return _read_length(column, row.get(column, ""), row.get(f"{column}raw", ""), raw_unit)


@lru_cache(maxsize=4096)
def _read_length(column: str, text: str, raw: str, raw_unit: Millis) -> Millis | None:
    if raw.isdecimal():
        # Slurm's marks for "no limit" are the largest 32-bit numbers.
        return int(raw) * raw_unit if len(raw) < 10 else None
    if not text or text.lower().startswith(_NO_LIMIT):
        return None
    if text.endswith("+") and column == "elapsed":
        return None
    try:
        return parse_duration(text)
    except ValueError:
        cause = "cut off: use sacct -P" if text.endswith("+") else "not a duration"
        raise ValueError(f"{column.title()} is {text!r}, which is {cause}") from None


@lru_cache(maxsize=4096)
def _count(title: str, *cells: str | None) -> int:
    """The first of the cells that is not zero, as a job that never ran holds nothing."""
    for text in filter(None, cells):
        if not (match := re.fullmatch(r"(\d{1,9}(?:\.\d{1,2})?)([KMGT]?)", text.upper())):
            raise ValueError(f"{title} is {text!r}, which is not a count")
        if count := round(float(match[1]) * (1 << 10 * " KMGT".index(match[2] or " "))):
            return count
    return 0


@lru_cache(maxsize=4096)
def _memory(text: str, nodes: int, cpus: int) -> int:
    if not text:
        return 0
    if not (match := re.fullmatch(r"(\d{1,15}(?:\.\d+)?)([KMGTP]?)([CN?]?)", text.upper())):
        raise ValueError(f"ReqMem is {text!r}, which is not a size")
    return int(float(match[1]) * _MEGABYTES[match[2]] * {"C": cpus, "N": nodes}.get(match[3], 1))


@lru_cache(maxsize=4096)
def _state(text: str) -> JobState:
    word = text.upper().partition(" BY")[0].strip()
    if not word:
        return JobState.COMPLETED
    cut = word.endswith("+")
    named = [
        s for name, s in _STATES.items() if name == word or (cut and name.startswith(word[:-1]))
    ]
    if len(set(named)) != 1:
        raise ValueError(f"State is {text!r}, which is not a job's state")
    return named[0]
