"""How each job was asked for, kept in a blob that its request names."""

from functools import lru_cache
from typing import Literal

from msgspec import Struct, field, msgpack

from simcore.blobs import Blobs
from simcore.cluster.jobs import Job
from simcore.slurm.errors import RejectedError

MAX_STORED_BYTES = 32 << 20


class Submission(Struct, frozen=True, omit_defaults=True):
    """A stored format. The tasks of an array share one."""

    tool: Literal["sbatch", "srun", "salloc"]
    session: int  # the submitting process, for AllocNode:Sid
    submit_dir: str
    script: bytes = b""
    arguments: tuple[str, ...] = ()
    environment: dict[str, str] = field(default_factory=dict)
    umask: int = 0o022
    # Every option that took effect, by its long name, as it was spelled: {"gres": "gpu:1"}.
    options: dict[str, str] = field(default_factory=dict)


class SubmissionsState(Struct):
    stored_bytes: int = 0


class Submissions:
    def __init__(self, blobs: Blobs, state: SubmissionsState) -> None:
        self._blobs, self._state = blobs, state
        self._load = lru_cache(16)(lambda key: msgpack.decode(blobs.get(key), type=Submission))

    def store(self, submission: Submission) -> str:
        """Returns the value for `JobRequest.submission`."""
        data = msgpack.encode(submission)
        if self._state.stored_bytes + len(data) > MAX_STORED_BYTES:
            raise RejectedError(
                f"This simulator keeps at most {MAX_STORED_BYTES >> 20} MB of scripts and "
                "environments for a lab's jobs. Submit less, or reset the lab."
            )
        self._state.stored_bytes += len(data)
        return self._blobs.put(data)

    def of(self, job: Job) -> Submission | None:
        """None for a job that no command submitted."""
        return self._load(job.request.submission) if job.request.submission else None
