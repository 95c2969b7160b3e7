"""The Standard Workload Format of the Parallel Workloads Archive."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from gzip import BadGzipFile, GzipFile
from io import BytesIO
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
MAX_BYTES: Final = 1 << 30
MAX_LINE: Final = 1 << 20
_BLOCK: Final = 1 << 18
_LATEST: Final = UNLIMITED // SECOND
_HEADER: Final = re.compile(r"\s*;\s*(\w+)\s*:\s*(.*?)\s*")
_RECORD: Final = re.compile(rb"(\s*-?[0-9][0-9.eE+-]*(?:\s|$)){2,}\s*")
_STATES: Final = {0: JobState.FAILED, 5: JobState.CANCELLED}
_STATUSES: Final = {JobState.COMPLETED: 1, JobState.CANCELLED: 5}


def is_swf(data: bytes) -> bool:
    """Whether a file, plain or gzipped, begins with a `;` comment or a row of numbers."""
    line = next((line for lines in _blocks(data) for line in lines if line.strip()), b"")
    return line.lstrip().startswith(b";") or bool(_RECORD.fullmatch(line[:400]))


def read_swf(data: bytes, *, detailed: bool = False) -> Workload:
    """Read a trace, plain or gzipped.

    The textbook rules use only times and sizes. `detailed` adds what Slurm would also know:
    users, partitions, memory, dependencies, failures and cancellations.
    """
    reader = _Reader(detailed=detailed)
    for lines in _blocks(data):
        reader.read(lines)
    if not reader.arrivals and not reader.skipped:
        raise InputError("the trace holds no job")
    reader.arrivals.sort(key=attrgetter("at"))
    return Workload(reader.arrivals, reader.skipped, reader.header)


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
        self._detailed = detailed
        self._lines = 0
        self._partitions: dict[int, tuple[str, ...]] = {}
        self._requests: dict[tuple[object, ...], JobRequest] = {}
        self._resources: dict[tuple[int, int], Resources] = {}

    def read(self, lines: list[bytes]) -> None:
        for index, line in enumerate(lines):
            fields = line.split()
            if not fields:
                continue
            try:
                if fields[0].startswith(b";"):
                    self._comment(line.decode(errors="replace"))
                elif len(fields) != len(FIELDS):
                    raise ValueError(f"it has {len(fields)} fields, where SWF has {len(FIELDS)}")
                else:
                    self._record(fields)
            except ValueError as error:
                cut = "" if line.endswith((b"\n", b"\r")) else "; the file seems to be cut short"
                raise InputError(f"line {self._lines + index + 1}: {error}{cut}") from None
        self._lines += len(lines)

    def _comment(self, line: str) -> None:
        if match := _HEADER.fullmatch(line[:1000]):
            self.header.setdefault(match[1], match[2])
            number, *names = match[2].split() or [""]
            if match[1] == "Partition" and number.isdecimal() and names:
                self._partitions[int(number)] = tuple(names[0].split(","))

    def _record(self, fields: list[bytes]) -> None:
        try:
            job_id, submit, run = int(fields[0]), int(fields[1]), int(fields[3])
            wait, size, limit = int(fields[2]), int(fields[7]), int(fields[8])
        except ValueError:
            job_id, submit, wait, run, size, limit = (_whole(fields, n) for n in (0, 1, 2, 3, 7, 8))
        if size <= 0:
            size = _whole(fields, 4)
        if limit <= 0:
            limit = run
        if submit < 0 or size <= 0 or submit > _LATEST or run > _LATEST:
            self.skipped["no processors" if size <= 0 else "impossible times"] += 1
        elif self._detailed:
            self._detailed_record(fields, job_id, submit, wait, run, size, limit)
        elif run <= 0:
            self.skipped["no run time"] += 1
        else:
            request = self._request(fields[11], size, limit)
            waited = wait * SECOND if wait >= 0 else None
            self.arrivals.append(
                Arrival(job_id, submit * SECOND, request, Work(run * SECOND), waited)
            )

    def _detailed_record(
        self,
        fields: list[bytes],
        job_id: int,
        submit: int,
        wait: int,
        run: int,
        size: int,
        limit: int,
    ) -> None:
        memory, status, partition, before = (_whole(fields, n) for n in (9, 10, 15, 16))
        state = _STATES.get(status, JobState.COMPLETED)
        withdrawn = run <= 0 and state is JobState.CANCELLED and wait >= 0 and limit > 0
        if run <= 0 and not withdrawn:
            self.skipped["no run time"] += 1
            return
        request = self._request(fields[11], size, limit, max(0, -(-memory // 1024)), partition)
        if before > 0:
            request = replace(request, dependencies=(Dependency(DependencyKind.AFTER_ANY, before),))
        at, waited = submit * SECOND, wait * SECOND if wait >= 0 else None
        if withdrawn:
            work = Work(limit * SECOND)
            self.arrivals.append(Arrival(job_id, at, request, work, None, at + wait * SECOND))
        else:
            work = Work(run * SECOND, state, int(state is JobState.FAILED))
            self.arrivals.append(Arrival(job_id, at, request, work, waited))

    def _request(
        self, user: bytes, size: int, limit: int, memory: int = 0, partition: int = -1
    ) -> JobRequest:
        key = user, size, limit, memory, partition
        request = self._requests.get(key)
        if request is None:
            if (size, memory) not in self._resources:
                self._resources[size, memory] = self._resources_for(size, memory)
            request = self._requests[key] = JobRequest(
                "unknown" if user == b"-1" else "user" + user.decode(errors="replace"),
                self._resources[size, memory],
                min(limit * SECOND, UNLIMITED),
                partitions=self._partitions.get(partition, ()),
            )
        return request

    def _resources_for(self, size: int, memory: int) -> Resources:
        """A processor is a CPU, unless the header counts as many nodes as processors."""
        nodes, processors = (
            self.header.get(key, "").split()[:1] for key in ("MaxNodes", "MaxProcs")
        )
        if nodes and processors in (nodes, []):
            return Resources(min_nodes=size, exclusive=True, memory_per_node=memory or None)
        return Resources(tasks=size, memory_per_cpu=memory or None)


def _whole(fields: list[bytes], index: int) -> int:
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
