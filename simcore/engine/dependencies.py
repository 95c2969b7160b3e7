"""Which pending jobs wait for which others."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace
from mypy_extensions import mypyc_attr

from simcore.cluster import nodesets
from simcore.cluster.job_records import JobArray
from simcore.cluster.jobs import PENDING, Job
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.requests import NEVER, Dependency
from simcore.cluster.requests import DependencyKind as Kind
from simcore.cluster.states import JobState
from simcore.units import Millis


@mypyc_attr(serializable=True)
class Dependencies:
    """A dependency on a job that the controller does not know, or has forgotten, is met."""

    def __init__(self, jobs: dict[int, Job], arrays: dict[int, JobArray]) -> None:
        self._jobs = jobs
        self._arrays = arrays
        # By the id awaited, or by (user, name) for a singleton: who waits, and with which entry.
        self.watchers: dict[int | tuple[str, str], dict[tuple[int, int], Job]] = defaultdict(dict)

    def check_known(self, dependencies: Iterable[Dependency]) -> None:
        """Whether a job succeeded cannot be asked once the controller has forgotten it."""
        for each in dependencies:
            known = each.job in self._jobs or each.job in self._arrays
            if not known and each.kind in (Kind.AFTER_OK, Kind.AFTER_NOT_OK):
                raise RefusedError(Refusal.DEPENDENCY)

    def watch(self, job: Job) -> None:
        for place, dependency in (job.unmet or {}).items():
            self.watchers[_key(job, dependency)][job.id, place] = job

    def unwatch(self, job: Job, places: Iterable[int] | None = None) -> None:
        unmet = job.unmet or {}
        for place in unmet if places is None else places:
            key = _key(job, unmet[place])
            self.watchers[key].pop((job.id, place), None)
            if not self.watchers[key]:
                del self.watchers[key]

    def waiting_for(self, job: Job) -> list[tuple[Job, int]]:
        """The entries of other jobs that a start or end of `job` may settle."""
        found: list[tuple[tuple[int, int], Job]] = []
        for key in {job.id, job.array_id, job.het_id}:
            if key in self.watchers:
                found += self.watchers[key].items()
        if same_name := self.watchers.get((job.request.user, job.request.name)):
            found.append(min(same_name.items()))
        return [(waiter, place) for (_, place), waiter in sorted(found)]

    def update(self, job: Job, place: int, now: Millis) -> bool:
        """Look at one entry again. True if the job should be reviewed."""
        unmet = job.unmet
        if not unmet or place not in unmet or unmet[place].failed:
            return False
        dependency = unmet[place]
        verdict = self._verdict(job, dependency, now)
        if verdict is None:
            return dependency.delay > 0
        if not verdict:
            unmet[place] = replace(dependency, failed=True)
            return True
        if job.held:
            return False  # Slurm does not look until the job is released
        if job.request.any_dependency or len(unmet) == 1:
            self.unwatch(job)
            job.unmet = None
            return True
        self.unwatch(job, [place])
        del unmet[place]
        return False

    def hopeless(self, job: Job) -> bool:
        failures = [each.failed for each in (job.unmet or {}).values()]
        return all(failures) if job.request.any_dependency else any(failures)

    def next_due(self, job: Job) -> Millis:
        """When time alone will settle one of its entries."""
        return min(
            (
                started + each.delay
                for each in (job.unmet or {}).values()
                if each.delay and (started := self._started(each, each.task)) is not None
            ),
            default=NEVER,
        )

    def awaited(self, job: Job) -> list[int]:
        """The ids of the jobs that it waits for."""
        ids = [each.job for each in job.dependencies if each.kind is not Kind.SINGLETON]
        if len(ids) < len(job.dependencies):
            ids += [other.id for other in self._same_name_ahead(job)]
        return list(dict.fromkeys(ids))

    def reaches(self, dependencies: Iterable[Dependency], target: int) -> bool:
        """Whether following these leads to the job `target`."""
        seen: set[int] = set()
        frontier = [each.job for each in dependencies]
        while frontier and target not in seen:
            if (job_id := frontier.pop()) not in seen:
                seen.add(job_id)
                if job := self._jobs.get(job_id):
                    frontier += [each.job for each in job.dependencies]
        return target in seen

    def _verdict(self, job: Job, dependency: Dependency, now: Millis) -> bool | None:
        """Met, never to be met, or None while that is open."""
        kind, task = dependency.kind, dependency.task
        if kind is Kind.SINGLETON:
            return None if any(self._same_name_ahead(job)) else True
        array = self._arrays.get(dependency.job)
        if kind is Kind.AFTER_CORRESPONDING and array:
            if job.array_task is not None and nodesets.contains(array.tasks, job.array_task):
                task = job.array_task
            elif nodesets.intersect(job.array_waiting, array.tasks):
                return None
        if kind is Kind.AFTER:
            started = self._started(dependency, task)
            return True if started is not None and started + dependency.delay <= now else None
        if array and task is None:
            if array.unfinished:
                return None
            succeeded = not array.failed
        elif target := self._record(dependency.job, task):
            if not target.finished or target.completing:
                return None
            succeeded = target.state is JobState.COMPLETED
        else:
            return True
        return kind is Kind.AFTER_ANY or succeeded != (kind is Kind.AFTER_NOT_OK)

    def _started(self, dependency: Dependency, task: int | None) -> Millis | None:
        if (array := self._arrays.get(dependency.job)) and task is None:
            return None if array.unstarted else array.last_start
        target = self._record(dependency.job, task)
        return target.start if target else -NEVER

    def _record(self, job_id: int, task: int | None) -> Job | None:
        record = self._jobs.get(job_id)
        if task is None or not (array := self._arrays.get(job_id)):
            return record
        if record and nodesets.contains(record.array_waiting, task):
            return record
        return self._jobs.get(array.jobs.get(task, 0))

    def _same_name_ahead(self, job: Job) -> Iterable[Job]:
        name, user, own = job.request.name, job.request.user, job.array_id or job.id
        for other in self._jobs.values():
            ahead = other.state is PENDING and (other.array_id or other.id) < own
            if (
                (ahead or other.active or other.completing)
                and other.request.name == name
                and other.request.user == user
                and (other.array_id or other.het_id or other.id) != own
            ):
                yield other


def _key(job: Job, dependency: Dependency) -> int | tuple[str, str]:
    if dependency.kind is Kind.SINGLETON:
        return job.request.user, job.request.name
    return dependency.job
