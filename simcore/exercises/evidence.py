"""What a grade rests on: the simulator's own records of a lab, as plain values for formulas.

Times are seconds of exercise time, and memory is in megabytes.
"""

import tarfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from io import BytesIO
from itertools import islice
from math import inf
from typing import Any, Final

from msgspec import Struct
from msgspec.structs import asdict

from simcore.cluster import nodesets
from simcore.cluster.jobs import Job
from simcore.cluster.requests import UNLIMITED
from simcore.engine.log import LogEntry, Logged
from simcore.exercises.administration import read_administration
from simcore.exercises.job_history import Record, RecordReader, read_history
from simcore.exercises.sources import Sources
from simcore.hardware.simulated import SimulatedHardware
from simcore.lab import files
from simcore.lab.answers import PREDICTIONS_CLOSE
from simcore.lab.lab import Lab
from simcore.programs.service import digest_of
from simcore.remote.access import Login, Transfer
from simcore.shell import patterns
from simcore.shell.fs import READ
from simcore.units import SECOND
from simcore.workloads.agenda import Injected

MAX_TEXT: Final = 4096
MAX_FILES: Final = 100
MAX_UNPACKED: Final = 1 << 20
MAX_OTHER_JOBS: Final = 500
# As many jobs, steps, runs and small files as can be read in about 20 ms.
QUICK_RECORDS: Final = 500
_ORDERS: Final = {
    Logged.NODES_DRAINED: "DRAIN",
    Logged.NODES_DOWN: "DOWN",
    Logged.NODES_RESUMED: "RESUME",
}


class QuestionState(Struct, frozen=True):
    name: str
    prompt: str
    tries_left: int
    given: str | None
    locked: bool
    choices: tuple[str, ...] = ()


class Evidence(Struct, frozen=True):
    """`records` maps each name that formulas can use to its value."""

    records: dict[str, Any]
    questions: list[QuestionState] = []
    injections: list[Injected] = []
    bests: dict[
        str, dict[str, Any] | None
    ] = {}  # searches under those injections, by `search_digest`
    sources: Sources = Sources()
    trials: dict[str, Record] = {}  # outcomes, by a digest of all that each depends on

    @property
    def shows_work(self) -> bool:
        """Whether the student has done more than look around."""
        records = self.records
        return (
            any(not job["preset"] or job["cancelled_by_student"] for job in records["jobs"])
            or any(not run["job"] and run["start"] > 0 for run in records["runs"])
            or any(answer is not None for answer in records["answers"].values())
            or any(records["cluster"].get(key) for key in ("orders", "logins", "changes"))
            or bool(self.trials)
        )


def question_states(lab: Lab) -> list[QuestionState]:
    sheet, late = lab.session.sheet, lab.now - lab.started_at >= PREDICTIONS_CLOSE
    return [
        QuestionState(
            name,
            question.prompt,
            sheet.tries_left(name),
            (sheet.given[name].text or None) if name in sheet.given else None,
            not sheet.tries_left(name) or (question.prediction and late),
            question.choices,
        )
        for name, question in sheet.questions.items()
    ]


def read_records(lab: Lab, inspect: Sequence[str] = (), quickly: bool = False) -> dict[str, Any]:
    reader = _Reader(lab, QUICK_RECORDS if quickly else inf)
    sheet = lab.session.sheet
    answers = {name: given.value for name, given in sheet.given.items()}
    return {
        "now": reader.time(lab.now),
        **read_history(reader),
        "files": list(islice(reader.files(inspect), MAX_FILES)),
        "answers": {name: answers.get(name) for name in sheet.questions},
        "cluster": reader.cluster(),
    }


class _Reader(RecordReader):
    """Adds the files and the cluster, which are read afresh each time."""

    def files(self, inspect: Sequence[str]) -> Iterator[Record]:
        cluster, laptop = self.lab.files, self.lab.laptop
        areas = [(cluster, cluster.cwd), (cluster, self.lab.world.premises.scratch(cluster.user))]
        places = [self.lab.locate(pattern) for pattern in inspect]
        for view, area in [*areas, (laptop, laptop.cwd)] if laptop else areas:
            wanted = [pattern for machine, pattern in places if machine.host == view.host]
            for path, inode in files.walk(view, area) if wanted else ():
                self.spend(0.25)
                if inode.is_file and any(patterns.matches(pattern, path) for pattern in wanted):
                    self.spend(1 + inode.size / MAX_TEXT)
                    content = view.extents(path).stored if view.may(inode, READ) else b""
                    members = _members(content)
                    yield {
                        "path": view.place(path),
                        "on_laptop": view.on_laptop,
                        "name": path.rpartition("/")[2],
                        "size": inode.size,
                        "modified": self.time(inode.mtime),
                        "job": inode.writer[0] if inode.writer else None,
                        "text": content[:MAX_TEXT].decode(errors="replace"),
                        "members": list(members),
                        "digests": [digest_of(content), *members.values()],
                    }

    def cluster(self) -> Record:
        statuses = self.controller.node_statuses()
        conditions = [(status.condition, nodes) for _, status, nodes in statuses]
        past = self.lab.world.past_reservations
        reservations = [
            {
                "name": reservation.name,
                "start": self.time(reservation.start),
                "end": self.time(reservation.end),
                "nodes": self.names(self.controller.nodes.parse(reservation.nodes)),
                "flags": [flag.upper() for flag in reservation.flags],
                "users": list(reservation.users),
                "accounts": list(reservation.accounts),
            }
            for reservation in (*past, *self.controller.reservations.values())
        ]
        return {
            "drained": self.names(nodesets.join(n for state, n in conditions if state.drain)),
            "down": self.names(nodesets.join(n for state, n in conditions if state.down)),
            "reservations": reservations,
            "nodes": self.controller.nodes.count,
            "orders": list(self.orders()),
            "jobs": self.others() if self.controller.operators else [],
            **read_administration(self),
            "changes": sum(map(self.is_change, self.controller.log)),
            "cloud": self.cloud(),
            "logins": list(map(self.dated, self.lab.world.access.state.logins)),
            "transfers": list(map(self.dated, self.lab.world.access.state.transfers)),
        }

    def dated(self, event: Login | Transfer) -> Record:
        return deepcopy(asdict(event)) | {"at": self.time(event.at)}

    def is_change(self, entry: LogEntry) -> bool:
        """Whether an operator changed accounting, a partition or slurm.conf."""
        by_hand = entry.by == "slurmdbd" or entry.by in self.controller.operators
        return entry.event is Logged.RECONFIGURED and by_hand

    def orders(self) -> Iterator[Record]:
        """What the student has done to nodes, as an operator."""
        for entry in self.controller.log:
            if entry.event in _ORDERS and entry.by in self.controller.operators:
                yield {
                    "state": _ORDERS[entry.event],
                    "at": self.time(entry.at),
                    "nodes": self.names(entry.nodes),
                    "reason": entry.detail,
                }

    def others(self) -> list[Record]:
        """The latest jobs of other users."""
        lives: dict[int, list[Job]] = {}
        for run in self.controller.history(since=self.lab.started_at, duplicates=True):
            lives.setdefault(run.id, []).append(run)
        return [
            {
                "id": job.id,
                "name": job.name,
                "user": job.user,
                "state": job.state.value,
                "partition": job.partition,
                "submit": self.time(job.submit),
                "start": self.time(job.start if job.nodes else None),
                "end": self.time(job.end) if job.finished else None,
                "limit": None if job.limit >= UNLIMITED else job.limit / SECOND,
                "hosts": self.names(job.nodes),
                "restarts": job.restarts,
                "earlier_states": [run.state.value for run in earlier],
                "account": job.account,
                "qos": job.qos,
                "cpus": job.cpus or job.demand.size,
                "held": bool(job.held) and not job.finished,
                "reservation": job.request.reservation,
                "cancelled_by_student": job.cancelled_by == self.lab.session.user,
            }
            for *earlier, job in list(lives.values())[-MAX_OTHER_JOBS:]
            if job.user != self.lab.session.user
        ]

    def cloud(self) -> Record | None:
        hardware = self.controller.hardware
        if not (isinstance(hardware, SimulatedHardware) and hardware.state.cloud):
            return None
        meter, counts = hardware.state.meter.read(self.lab.now), hardware.state.counts
        return {
            "cost": round(meter.cost, 6),
            "up": meter.levels.up,
            "up_time": meter.totals.up / SECOND,
            "busy_time": meter.totals.busy / SECOND,
            "spare_time": meter.totals.spare / SECOND,
            "used": meter.used,
            "boots": counts.get("boots", 0),
            "failed_boots": counts.get("failed boots", 0),
            "reclaimed": counts.get("reclaimed", 0),
        }


def _members(content: bytes) -> dict[str, str]:
    """The digest of each file in a tar archive, by name; none for any other file."""
    members, size = {}, 0
    with (
        suppress(tarfile.TarError, EOFError, OSError),
        tarfile.open(fileobj=BytesIO(content), mode="r|*") as archive,
    ):
        for member in islice(archive, 1000):
            if member.issparse():
                # Like the digest of a file, that of a member leaves out its holes.
                regions: Any = member.sparse
                member.size, member.sparse = sum(length for _, length in regions), None
            if (size := size + member.size) > MAX_UNPACKED:
                break
            if member.isfile() and (file := archive.extractfile(member)):
                members[member.name.encode(errors="replace").decode()] = digest_of(file.read())
    return members
