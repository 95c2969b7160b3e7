"""The Standard Workload Format of the Parallel Workloads Archive."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from gzip import BadGzipFile, GzipFile
from io import BytesIO
from itertools import chain, islice
from operator import attrgetter
from typing import Final

from msgspec.structs import replace

from simcore.cluster.requests import UNLIMITED, Dependency, DependencyKind, JobRequest, Resources
from simcore.cluster.states import JobState
from simcore.errors import InputError
from simcore.hardware.work import Work
from simcore.units import SECOND
from simcore.workloads.workload import Arrival, Workload

FIELDS: Final = (
    "job number",
    "submit time",
    "wait time",
    "run time",
    "allocated processors",
    "CPU time",
    "used memory",
    "requested processors",
    "requested time",
    "requested memory",
    "status",
    "user",
    "group",
    "executable",
    "queue",
    "partition",
    "preceding job",
    "think time",
)
_WIDTH: Final = len(FIELDS)
_SEMICOLON: Final = ord(";")
_ZERO: Final = ord("0")
_MOST_DIGITS: Final = 18
MAX_BYTES: Final = 1 << 30
MAX_LINE: Final = 1 << 20
_BLOCK: Final = 1 << 18
_LATEST: Final = UNLIMITED // SECOND
_HEADER: Final = re.compile(r"\s*;\s*(\w+)\s*:\s*(.*?)\s*")
_GAP: Final = re.compile(rb"[\s,;]+")
_RECORD: Final = re.compile(rb"\s*(-?[0-9][0-9.eE+-]*(?:[\s,;]+|$)){%d}" % _WIDTH)
_TITLE_LINES: Final = 30
_NUMBERS: Final = re.compile(rb"(\s*-?[0-9][0-9.eE+-]*(?:\s|$)){2,}\s*")
_STATES: Final = {0: JobState.FAILED, 5: JobState.CANCELLED}
GENERATED: Final = "Cirne and Berman's model"
"""The computer of our own traces, in which a cancelled job may run if it gets the chance."""
_PARTIAL: Final = (b"2", b"3", b"4")
_LACKS: Final = ("Account", "QOS", "AllocTRES", "Constraints")
_STATUSES: Final = {JobState.COMPLETED: 1, JobState.CANCELLED: 5}


def is_swf(data: bytes) -> bool:
    """Whether a file, plain or gzipped, begins with a `;` comment or soon has a row of numbers."""
    lines = list(islice(filter(bytes.strip, chain.from_iterable(_blocks(data))), _TITLE_LINES))
    if lines and (lines[0].lstrip().startswith(b";") or _NUMBERS.fullmatch(lines[0][:400])):
        return True
    return any(_RECORD.match(line[:1000]) for line in lines)


def read_swf(data: bytes, *, detailed: bool = False) -> Workload:
    """Read a trace, plain or gzipped.

    The textbook rules use only times and sizes. `detailed` adds what Slurm would also know:
    users, partitions, memory, dependencies, failures and cancellations.
    """
    reader = _Reader(detailed=detailed)
    for lines in _blocks(data):
        reader.read(lines)
    reader.join_partial_runs()
    if not reader.arrivals and not reader.skipped:
        raise InputError("the trace holds no job")
    arrivals = reader.arrivals
    if any(arrivals[index].at < arrivals[index - 1].at for index in range(1, len(arrivals))):
        arrivals.sort(key=attrgetter("at"))
    caveats = (f"Columns after the {_WIDTH}th were ignored.",) if reader.wide else ()
    return Workload(arrivals, reader.skipped, reader.header, _LACKS, caveats)


def _blocks(data: bytes) -> Iterator[list[bytes]]:
    """Whole lines, a block at a time, so that memory follows the jobs and not the text."""
    stream = GzipFile(fileobj=BytesIO(data)) if data.startswith(b"\x1f\x8b") else BytesIO(data)
    rest, count, size = b"", 0, 0
    try:
        while block := stream.read1(_BLOCK):
            lines = (rest + block if size else block.removeprefix(b"\xef\xbb\xbf")).splitlines(True)
            size += len(block)
            rest = lines.pop() if lines else b""
            if size > MAX_BYTES:
                raise InputError(f"the trace is larger than {MAX_BYTES >> 20:,} MB")
            if len(rest) > MAX_LINE:
                raise InputError(f"line {count + len(lines) + 1}: it is longer than 1 MB")
            count += len(lines)
            yield lines
    except (EOFError, BadGzipFile, zlib.error) as error:
        cause = "is cut short" if isinstance(error, EOFError) else f"is damaged ({error})"
        raise InputError(f"line {count + 1}: the gzip file {cause}") from None
    yield [rest]


class _Reader:
    def __init__(self, *, detailed: bool) -> None:
        self.arrivals: list[Arrival] = []
        self.skipped: Counter[str] = Counter()
        self.header: dict[str, str] = {}
        self.wide = False
        self._detailed = detailed
        self._partial: dict[int, list[list[bytes]]] = {}
        self._lines = 0
        self._partitions: dict[int, tuple[str, ...]] = {}
        self._requests: dict[tuple[bytes, ...], JobRequest] = {}
        self._resources: dict[tuple[int, int], Resources] = {}

    def read(self, lines: list[bytes]) -> None:
        number, line = self._lines, b""
        try:
            for line in lines:
                number += 1
                fields = line.split()
                if len(fields) == _WIDTH and _ZERO <= fields[0][0] < _ZERO + 10:
                    self._record(fields)
                elif fields and fields[0][0] == _SEMICOLON:
                    self._comment(line.decode(errors="replace"))
                elif fields:
                    self._irregular(line)
        except ValueError as error:
            cut = "" if line.endswith((b"\n", b"\r")) else "; the file seems to be cut short"
            raise InputError(f"line {number}: {error}{cut}") from None
        self._lines = number

    def _irregular(self, line: bytes) -> None:
        """A heading above the first job, or a row with another separator or more columns."""
        fields = [field for field in _GAP.split(line) if field]
        first = not (self.arrivals or self.skipped or self._partial)
        if not fields or (first and not fields[0].lstrip(b"-")[:1].isdigit()):
            return
        two_rows = len(fields) >= 2 * _WIDTH - 1 and not (first or self.wide)
        if len(fields) < _WIDTH or two_rows:
            raise ValueError(f"it has {len(fields)} fields, where SWF has {_WIDTH}")
        self.wide |= len(fields) > _WIDTH
        self._record(fields)

    def join_partial_runs(self) -> None:
        """A job that was swapped out has a row for each run, and usually one for the whole."""
        whole = {arrival.id for arrival in self.arrivals} if self._partial else set()
        for job_id, runs in self._partial.items():
            if job_id not in whole:
                fields = runs[0].copy()
                fields[3] = b"%d" % sum([max(0, _whole(run, 3)) for run in runs])
                fields[10] = b"0" if runs[-1][10] == b"4" else b"1"
                self._record(fields)

    def _comment(self, line: str) -> None:
        if match := _HEADER.fullmatch(line[:1000]):
            self.header.setdefault(match[1], match[2])
            number, *names = match[2].split() or [""]
            if match[1] == "Partition" and number.isdecimal() and names:
                self._partitions[int(number)] = tuple(names[0].split(","))

    def _record(self, fields: list[bytes]) -> None:
        job_id, submit = _whole(fields, 0), _whole(fields, 1)
        wait, run = _whole(fields, 2), _whole(fields, 3)
        if fields[10] in _PARTIAL:
            self._partial.setdefault(job_id, []).append(fields)
            return
        # Users repeat themselves, so most requests have been seen before, letter for letter.
        limit = fields[3] if fields[8] == b"-1" else fields[8]
        key: tuple[bytes, ...] = fields[11], fields[4], fields[7], limit
        if self._detailed:
            key += fields[9], fields[15]
        request = self._requests.get(key) or self._request(fields, run, key)
        if request is None:
            self.skipped["no processors"] += 1
        elif not 0 <= submit <= _LATEST or run > _LATEST:
            self.skipped["impossible times"] += 1
        elif self._detailed:
            self._detailed_record(fields, job_id, submit, wait, run, request)
        elif run <= 0:
            self.skipped["no run time"] += 1
        else:
            waited = wait * SECOND if wait >= 0 else None
            work = _success(run)
            self.arrivals.append(Arrival(job_id, submit * SECOND, request, work, waited))

    def _detailed_record(
        self,
        fields: list[bytes],
        job_id: int,
        submit: int,
        wait: int,
        run: int,
        request: JobRequest,
    ) -> None:
        state = _STATES.get(_whole(fields, 10), JobState.COMPLETED)
        if (before := _whole(fields, 16)) > 0:
            request = replace(request, dependencies=(Dependency(DependencyKind.AFTER_ANY, before),))
        at, limit = submit * SECOND, request.time_limit or 0
        if run > 0:
            failed = int(state is JobState.FAILED)
            work = (
                _success(run) if state is JobState.COMPLETED else Work(run * SECOND, state, failed)
            )
            waited = wait * SECOND if wait >= 0 else None
            self.arrivals.append(Arrival(job_id, at, request, work, waited))
        elif state is not JobState.CANCELLED or not 0 <= wait <= _LATEST or limit <= 0:
            self.skipped["no run time"] += 1
        elif self.header.get("Computer", "").startswith(GENERATED):
            cancel_at = at + wait * SECOND
            self.arrivals.append(Arrival(job_id, at, request, Work(limit), None, cancel_at))
        else:
            self.skipped["never started"] += 1

    def _request(self, fields: list[bytes], run: int, key: tuple[bytes, ...]) -> JobRequest | None:
        size, limit = _whole(fields, 7), _whole(fields, 8)
        if size <= 0 and (size := _whole(fields, 4)) <= 0:
            return None
        memory = max(0, -(-_whole(fields, 9) // 1024)) if self._detailed else 0
        if (size, memory) not in self._resources:
            self._resources[size, memory] = self._resources_for(size, memory)
        request = JobRequest(
            "unknown" if fields[11] == b"-1" else "user" + fields[11].decode(errors="replace"),
            self._resources[size, memory],
            min((limit if limit > 0 else run) * SECOND, UNLIMITED),
            partitions=self._partitions.get(_whole(fields, 15), ()) if self._detailed else (),
        )
        if limit > 0 or (run > 0 and fields[8] == b"-1"):
            self._requests[key] = request
        return request

    def _resources_for(self, size: int, memory: int) -> Resources:
        """A processor is a CPU, unless the header counts as many nodes as processors."""
        nodes, processors = [
            self.header.get(key, "").split()[:1] for key in ("MaxNodes", "MaxProcs")
        ]
        if nodes and processors in (nodes, []):
            return Resources(min_nodes=size, exclusive=True, memory_per_node=memory or None)
        return Resources(tasks=size, memory_per_cpu=memory or None)


@lru_cache(maxsize=1 << 16)
def _success(seconds: int) -> Work:
    return Work(seconds * SECOND)


def _whole(fields: list[bytes], index: int) -> int:
    """Compiled, reading the digits here is several times as quick as `int`."""
    field, value = fields[index], 0
    for place in range(len(field)):
        digit = field[place] - _ZERO
        if digit < 0 or digit > 9 or place > _MOST_DIGITS:
            return -1 if field == b"-1" else _rounded(fields, index)
        value = value * 10 + digit
    return value


def _rounded(fields: list[bytes], index: int) -> int:
    try:
        return int(fields[index])
    except ValueError:
        try:
            return round(float(fields[index]))
        except (ValueError, OverflowError):
            text = fields[index][:40].decode(errors="replace")
            raise ValueError(
                f"field {index + 1} ({FIELDS[index]}) is {text!r}, not a number"
            ) from None


def write_swf(arrivals: Iterable[Arrival], header: dict[str, str]) -> Iterator[str]:
    """The lines of a trace. Of a job's dependencies, SWF has room for only the first."""
    yield from (f"; {key}: {value}\n" for key, value in ({"Version": "2.2"} | header).items())
    users: dict[str, int] = {}
    for arrival in arrivals:
        request, asked = arrival.request, arrival.request.resources
        tasks = asked.tasks or (asked.min_nodes or 1) * (asked.tasks_per_node or 1)
        size = tasks * (asked.cpus_per_task or 1)
        memory = (
            asked.memory_per_cpu or (asked.memory_per_node or 0) * (asked.min_nodes or 1) // size
        )
        wait, run, state = arrival.recorded_wait, arrival.work.run_time, arrival.work.state
        if arrival.cancel_at is not None:
            wait, run, state = arrival.cancel_at - arrival.at, 0, JobState.CANCELLED
        number = request.user.removeprefix("user")
        user = number if number.isdecimal() else users.setdefault(number, len(users) + 1)
        limit = -(-(request.time_limit or 0) // SECOND) or -1
        before = request.dependencies[0].job if request.dependencies else -1
        yield (
            f"{arrival.id} {arrival.at // SECOND} {-1 if wait is None else wait // SECOND} "
            f"{-(-run // SECOND)} {size} -1 -1 {size} {limit} {memory * 1024 or -1} "
            f"{_STATUSES.get(state, 0)} {user} -1 -1 -1 -1 {before} -1\n"
        )
