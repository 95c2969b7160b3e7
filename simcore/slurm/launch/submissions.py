"""How each job was asked for, kept in a blob that its request names."""

from functools import lru_cache
from typing import Literal

from msgspec import Struct, field, msgpack

from simcore.blobs import Blobs
from simcore.cluster.jobs import Job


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


class Submissions:
    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self._load = lru_cache(64)(lambda key: msgpack.decode(blobs.get(key), type=Submission))

    def store(self, submission: Submission) -> str:
        """Returns the value for `JobRequest.submission`."""
        return self._blobs.put(msgpack.encode(submission))

    def of(self, job: Job) -> Submission | None:
        """None for a job that no command submitted."""
        return self._load(job.request.submission) if job.request.submission else None
