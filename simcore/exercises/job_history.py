"""A lab's jobs, steps and runs, as lists of records for formulas.

Only what can have changed is read again, so that an old lab is nearly as quick as a new one.
"""

from operator import attrgetter
from typing import Final

from simcore.cluster.jobs import Job
from simcore.cluster.spec import ClusterSpec
from simcore.cluster.states import JobState
from simcore.engine.controller import Controller
from simcore.exercises.records import Record, RecordReader
from simcore.formulas.pages import Memo, Page, Paged

MAX_OTHER_JOBS: Final = 500
PAGE: Final = 32
# A record that was read before costs this share of a new one: a formula may still go through it.
_KNOWN_COST: Final = 0.015
# All that can change the record of a job that has never started.
_WAITING: Final = attrgetter(
    "state", "restarts", "request", "demand", "demands", "account", "qos", "limit", "submit",
    "array_task", "held",
)  # fmt: skip


class _Pager:
    """A list in which each place holds any number of records."""

    def __init__(self) -> None:
        self.count = 0
        self._places: dict[int, dict[int, list[Record]]] = {}
        self._open: set[int] = set()
        self._pages: dict[int, Page] = {}
        self._changed: set[int] = set()
        self._memos: dict[object, Memo] = {}

    def put(self, place: int, records: list[Record], *, is_open: bool) -> None:
        """`is_open` means that they change as time passes."""
        places = self._places.setdefault(place // PAGE, {})
        if places.get(place) != records or is_open != (place in self._open):
            self.count += len(records) - len(places.get(place, ()))
            places[place] = records
            (self._open.add if is_open else self._open.discard)(place)
            self._changed.add(place // PAGE)

    def records(self) -> list[Record]:
        for number in self._changed:
            places = self._places[number]
            items = [record for place in sorted(places) for record in places[place]]
            self._pages[number] = Page(items, len(places) == PAGE and self._open.isdisjoint(places))
        self._changed.clear()
        pages = [self._pages[number] for number in sorted(self._pages)]
        if len(pages) > 1:
            return Paged(pages, self._memos)
        return pages[0].items if pages else []


class JobHistory:
    """If the reader's budget runs out half way, the next `catch_up` goes on from there."""

    def __init__(self, spec: ClusterSpec) -> None:
        self.spec = spec
        self._jobs, self._steps, self._runs = _Pager(), _Pager(), _Pager()
        self._places: dict[int, int] = {}  # of the student's jobs, by id
        self._others: dict[int, Record | None] = {}  # the latest jobs; None for the student's
        self._programs: dict[int, dict[int, str]] = {}  # by job and run
        # Only these runs and jobs, and those with the next ids, can differ from their records.
        self._open_runs: set[int] = set()
        self._open_jobs: set[int] = set()
        self._last_run = self._next_job = 0
        # Ended and waiting jobs change only if requeued or edited, which these values would show.
        self._ended: dict[int, int] = {}
        self._waiting: dict[int, object] = {}

    @property
    def size(self) -> int:
        return self._jobs.count + self._steps.count + self._runs.count + len(self._others)

    def catch_up(self, reader: RecordReader) -> None:
        self._read_runs(reader)
        self._read_jobs(reader)
        reader.spend(_KNOWN_COST * self.size)

    def lists(self) -> dict[str, list[Record]]:
        pagers = {"jobs": self._jobs, "steps": self._steps, "runs": self._runs}
        return {name: pager.records() for name, pager in pagers.items()}

    def jobs_of_others(self) -> list[Record]:
        """The latest, which only an operator's checks see."""
        return list(filter(None, self._others.values()))

    def _read_runs(self, reader: RecordReader) -> None:
        programs = reader.lab.world.programs
        self._open_runs.update(range(self._last_run + 1, programs.state.run_count + 1))
        self._last_run = programs.state.run_count
        for run in programs.runs(self._open_runs):
            reader.spend(1)
            self._runs.put(run.id - 1, [reader.run(run)], is_open=run.end is None)
            if run.job:
                self._programs.setdefault(run.job, {})[run.id] = run.program
            if run.end is not None:
                self._open_runs.discard(run.id)

    def _read_jobs(self, reader: RecordReader) -> None:
        controller, ids = reader.controller, self._changed_jobs(reader)
        lives = _lives(controller, ids, None if controller.operators else reader.lab.session.user)
        self._open_jobs, self._next_job = set(lives), controller.next_id
        for life in lives.values():
            self._read_job(reader, life)
            self._note_what_may_change(reader, life[-1])
        for job_id in list(self._others)[:-MAX_OTHER_JOBS]:
            del self._others[job_id]

    def _changed_jobs(self, reader: RecordReader) -> set[int] | None:
        if not self._next_job:
            return None
        find, changed = reader.controller.jobs.get, set(self._open_jobs)
        for job_id, restarts in self._ended.items():
            if not (job := find(job_id)) or job.restarts != restarts:
                changed.add(job_id)
        for job_id, state in self._waiting.items():
            if not (job := find(job_id)) or _WAITING(job) != state:
                changed.add(job_id)
        return changed.union(range(self._next_job, reader.controller.next_id))

    def _read_job(self, reader: RecordReader, life: list[Job]) -> None:
        job, lab = life[-1], reader.lab
        if self._ended.get(job.id) == job.restarts:
            return
        is_own = job.user == lab.session.user
        if is_own:
            steps = lab.world.executor.steps(job.id)
            reader.spend(len(life) + len(steps))
            ran = sorted(self._programs.get(job.id, {}).items())
            record = reader.job(life, steps, list(dict.fromkeys(name for _, name in ran)))
            place = self._places.setdefault(job.id, len(self._places))
            self._jobs.put(place, [record], is_open=job.active)
            self._steps.put(place, [reader.step(step) for step in steps], is_open=job.active)
        life = [run for run in life if run.end is None or run.end >= lab.started_at]
        is_latest = job.id in self._others or job.id > next(reversed(self._others), 0)
        if life and is_latest and reader.controller.operators:
            self._others[job.id] = None if is_own else reader.job_of_another(life)

    def _note_what_may_change(self, reader: RecordReader, job: Job) -> None:
        self._ended.pop(job.id, None)
        self._waiting.pop(job.id, None)
        if job.completing or job.id in reader.lab.world.executor.allocations or job.active:
            return
        if job.state is JobState.PENDING:
            self._waiting[job.id] = _WAITING(job)
        elif job.id in reader.controller.jobs:
            self._ended[job.id] = job.restarts
        self._open_jobs.discard(job.id)


def _lives(controller: Controller, ids: set[int] | None, user: str | None) -> dict[int, list[Job]]:
    """All the runs of these jobs, or of all, by id. The archive is searched only if need be."""
    found = [job for job in map(controller.jobs.get, ids or ()) if job and not job.restarts]
    others = None if ids is None else ids - {job.id for job in found}
    if others is None or others:
        history = controller.history(others, users=[user] if user else None, duplicates=True)
        # The id of an array also brings all its tasks.
        found += [job for job in history if others is None or job.id in others]
    lives: dict[int, list[Job]] = {}
    for job in sorted(found, key=attrgetter("id")):
        if user in (None, job.user):
            lives.setdefault(job.id, []).append(job)
    return lives
