"""What a grade rests on: the simulator's own records of a lab, as plain values for formulas.

Times are seconds of exercise time, and memory is in megabytes.
"""

from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from math import inf
from typing import Any, Final

from msgspec import Struct
from msgspec.structs import asdict

from simcore.cluster import nodesets
from simcore.engine.log import LogEntry, Logged
from simcore.exercises.administration import read_administration
from simcore.exercises.records import Record, RecordReader
from simcore.exercises.remembering import remembered
from simcore.exercises.sources import Sources
from simcore.hardware.simulated import SimulatedHardware
from simcore.lab.answers import PREDICTIONS_CLOSE
from simcore.lab.lab import Lab
from simcore.remote.access import Login, Transfer
from simcore.units import SECOND
from simcore.workloads.agenda import Injected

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
    # The best results under those injections, by `search_digest`.
    bests: dict[str, dict[str, Any] | None] = {}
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
    reader = _ClusterReader(lab, QUICK_RECORDS if quickly else inf)
    sheet = lab.session.sheet
    answers = {name: given.value for name, given in sheet.given.items()}
    with remembered(lab) as (history, files):
        history.catch_up(reader)
        return {
            "now": reader.time(lab.now),
            **history.lists(),
            "files": files.read(reader, inspect),
            "answers": {name: answers.get(name) for name in sheet.questions},
            "cluster": reader.cluster(history.jobs_of_others()),
        }


class _ClusterReader(RecordReader):
    def cluster(self, others: list[Record]) -> Record:
        statuses = self.controller.node_statuses()
        conditions = [(status.condition, nodes) for _, status, nodes in statuses]
        # Only an operator leaves entries that count, and an operator's log is short.
        log = self.controller.log if self.controller.operators else ()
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
            "orders": list(self.orders(log)),
            "jobs": others,
            **read_administration(self),
            "changes": sum(map(self.is_change, log)),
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

    def orders(self, log: Iterable[LogEntry]) -> Iterator[Record]:
        """What the student has done to nodes, as an operator."""
        for entry in log:
            if entry.event in _ORDERS and entry.by in self.controller.operators:
                yield {
                    "state": _ORDERS[entry.event],
                    "at": self.time(entry.at),
                    "nodes": self.names(entry.nodes),
                    "reason": entry.detail,
                }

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
