"""Jobs that ended more than MinJobAge ago. Only accounting, such as sacct, still shows them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Final

from msgspec import msgpack

from simcore.blobs import Blobs
from simcore.cluster import nodesets
from simcore.cluster.job_records import JobRecord
from simcore.cluster.jobs import Job
from simcore.cluster.spec import Data
from simcore.units import Millis

CHUNK: Final = 64
_DECODER: Final = msgpack.Decoder(list[JobRecord])


class Chunk(Data, frozen=True):
    """A blob of jobs, with a summary that lets most queries skip reading it."""

    key: str
    ids: tuple[int, ...]  # as edges, with those of their arrays and heterogeneous jobs
    users: tuple[str, ...]
    first_submit: Millis
    last_end: Millis


class ArchiveState(Data, frozen=True):
    chunks: tuple[Chunk, ...] = ()
    recent: tuple[JobRecord, ...] = ()
    counts: dict[str, int] = {}


class Archive:
    def __init__(self, state: ArchiveState, blobs: Blobs) -> None:
        self._blobs = blobs
        self._chunks = list(state.chunks)
        self._counts = Counter(state.counts)
        self.recent = [Job.restored(record) for record in state.recent]

    def candidates(
        self,
        ids: Collection[int] | None,
        users: Collection[str] | None,
        since: Millis | None,
        until: Millis | None,
    ) -> Iterator[Job]:
        """Oldest first: every job that matches, and some that do not."""
        wanted = None if ids is None else nodesets.of(ids)
        for chunk in self._chunks:
            if (
                (wanted is None or nodesets.intersect(chunk.ids, wanted))
                and (users is None or any(user in users for user in chunk.users))
                and (since is None or chunk.last_end >= since)
                and (until is None or chunk.first_submit <= until)
            ):
                yield from map(Job.restored, _DECODER.decode(self._blobs.get(chunk.key)))
        yield from self.recent

    def counts(self) -> Counter[str]:
        return self._counts + tally(self.recent)

    def freeze(self) -> ArchiveState:
        full = len(self.recent) // CHUNK * CHUNK
        for index in range(0, full, CHUNK):
            jobs = self.recent[index : index + CHUNK]
            self._counts += tally(jobs)
            self._chunks.append(
                Chunk(
                    self._blobs.put(msgpack.encode([job.record() for job in jobs])),
                    nodesets.of(n for job in jobs for n in (job.id, job.array_id, job.het_id)),
                    tuple(sorted({job.user for job in jobs})),
                    min(job.submit for job in jobs),
                    max(job.end or 0 for job in jobs),
                )
            )
        del self.recent[:full]
        recent = tuple(job.record() for job in self.recent)
        return ArchiveState(tuple(self._chunks), recent, dict(sorted(self._counts.items())))


def tally(jobs: Iterable[Job]) -> Counter[str]:
    """How many jobs are in each state, and were submitted, started and backfilled."""
    counts: Counter[str] = Counter()
    for job in jobs:
        tasks = job.task_count
        counts[job.state.value] += tasks
        counts["submitted"] += 0 if job.restarts else tasks
        counts["started"] += bool(job.nodes)
        counts["backfilled"] += job.backfilled
    return counts
