"""Every job that the controller knows, by id."""

from collections import deque
from collections.abc import Collection, Sequence
from itertools import chain

from msgspec.structs import replace
from mypy_extensions import mypyc_attr

from simcore.blobs import Blobs
from simcore.cluster import nodesets
from simcore.cluster.jobs import Job
from simcore.engine.archive import Archive
from simcore.engine.site import Site
from simcore.engine.state import ControllerState
from simcore.units import Millis


@mypyc_attr(serializable=True)
class JobTable:
    def __init__(self, site: Site, state: ControllerState, blobs: Blobs) -> None:
        self._site = site
        jobs = [Job.restored(record) for record in state.jobs]
        self.by_id: dict[int, Job] = dict(sorted([(job.id, job) for job in jobs]))
        self.arrays = {each.id: replace(each, jobs=dict(each.jobs)) for each in state.arrays}
        self.finished = deque([job for job in jobs if job.finished and not job.completing])
        self.archive = Archive(state.archive, blobs)
        self.next_id = state.next_id
        self.forgotten: list[int] = []  # jobs and arrays that can never run again

    def current(self) -> dict[int, Job]:
        """Live jobs, and those that ended less than MinJobAge ago."""
        self.forget_old_jobs()
        return self.by_id

    def forget_old_jobs(self) -> None:
        """Archive those that ended MinJobAge ago. Done lazily, before anything that could tell."""
        finished, age = self.finished, self._site.settings.min_job_age
        recent = self.archive.recent
        while age and finished and (finished[0].end or 0) + age <= self._site.clock.now:
            job = finished.popleft()
            del self.by_id[job.id]
            recent.append(job)
            if job.array_id and (array := self.arrays.get(job.array_id)):
                array.jobs.pop(-1 if job.array_task is None else job.array_task, None)
                if array.jobs or array.id in self.by_id:
                    continue
                del self.arrays[array.id]
            self.forgotten.append(job.array_id or job.id)

    def parts(self, job: Job) -> Sequence[Job]:
        """The job, or all the parts of a heterogeneous one."""
        if not job.het_size:
            return (job,)
        ids = range(job.het_id, job.het_id + job.het_size)
        return [self.by_id[each] for each in ids if each in self.by_id]

    def find(self, job_id: int, task: int | None = None) -> list[Job]:
        """The records of a job, array or heterogeneous job; or the one that holds `task`."""
        jobs = self.current()
        job, array = jobs.get(job_id), self.arrays.get(job_id)
        if array is None:
            if job is None or task is not None:
                return []
            return [job] if job.het_offset else list(self.parts(job))
        waiting = [job] if job and job.array_waiting else []
        if task is None:
            return waiting + [jobs[each] for _, each in sorted(array.jobs.items())]
        if task in array.jobs:
            return [jobs[array.jobs[task]]]
        return [each for each in waiting if nodesets.contains(each.array_waiting, task)]

    def job(self, job_id: int) -> Job | None:
        """The latest record with this id, however old."""
        if job := self.by_id.get(job_id):
            return job
        return next((each for each in self.history([job_id]) if each.id == job_id), None)

    def history(
        self,
        ids: Collection[int] | None = None,
        users: Collection[str] | None = None,
        since: Millis | None = None,
        until: Millis | None = None,
        duplicates: bool = False,
    ) -> list[Job]:
        """Jobs that existed at some time in the period, by id; with `duplicates`, every run."""
        ids = None if ids is None else set(ids)
        live = self.current().values()
        found = [
            job
            for job in chain(self.archive.candidates(ids, users, since, until), live)
            if (ids is None or job.id in ids or (job.array_id or job.het_id or job.id) in ids)
            and (users is None or job.request.user in users)
            and (since is None or job.end is None or job.end >= since)
            and (until is None or job.submit <= until)
        ]
        found.sort(key=lambda job: (job.id, job.restarts))
        return found if duplicates else list({job.id: job for job in found}.values())

    def detach(self, record: Job, task: int) -> Job:
        """Give a task a record of its own. As in Slurm, the last one keeps the array's id."""
        rest = nodesets.join((record.array_waiting, (task, task + 1)))
        job = record
        if rest:
            record.array_waiting = rest
            job = record.copy()
            job.id = self.next_id
            self.next_id += 1
            job.queued, job.timer = False, 0
            self.by_id[job.id] = job
        job.array_task, job.array_waiting = task, ()
        self.arrays[job.array_id].jobs[task] = job.id
        return job

    def live(self) -> list[Job]:
        return [job for job in self.by_id.values() if job.completing or not job.finished]

    def save(self, state: ControllerState) -> None:
        """All but the archive, which a trial copy does without."""
        state.jobs = [job.record() for job in chain(self.live(), self.finished)]
        state.arrays = tuple(self.arrays.values())
