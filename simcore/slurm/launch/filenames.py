"""File name patterns such as `%x-%j.out`."""

import posixpath
import re

from simcore.cluster.jobs import Job
from simcore.shell.fs import Files, FsError

_FIELD = re.compile(r"%([0-9]*)(.)", re.DOTALL)
_NO_ARRAY_TASK = 4294967294
_WIDEST = 10


def real_folder(files: Files, path: str) -> str:
    """Slurm knows a folder by its path without symbolic links."""
    try:
        return files.realpath(path)
    except FsError:
        return path


def fill_pattern(
    pattern: str, job: Job, host: str, step: int | None = None, node: int = 0, task: int = 0
) -> str:
    """`step` is None for the batch script."""
    if "\\" in pattern:
        return pattern.replace("\\", "")
    fields: dict[str, int | str] = {
        "%": "%",
        "A": job.array_id or job.id,
        "a": _NO_ARRAY_TASK if job.array_task is None else job.array_task,
        "b": (_NO_ARRAY_TASK if job.array_task is None else job.array_task) % 10,
        "j": job.id,
        "J": job.id,
        "N": host,
        "n": node,
        "s": "batch" if step is None else step,
        "t": task,
        "u": job.user,
        "x": job.name,
    }

    def fill(match: re.Match[str]) -> str:
        value = fields.get(match[2], match[0])
        if isinstance(value, int):
            value = str(value).zfill(min(int(match[1][:3] or 0), _WIDEST))
        return f"{value}.{step}" if match[2] == "J" and step is not None else value

    return _FIELD.sub(fill, pattern)


def names_each_task(pattern: str) -> bool:
    """Whether srun opens the file on the nodes, rather than once where it runs itself."""
    return "\\" not in pattern and any(field[2] in "tnN" for field in _FIELD.finditer(pattern))


def default_output(job: Job) -> str:
    return "slurm-%A_%a.out" if job.array_id else "slurm-%j.out"


def output_paths(job: Job, host: str) -> tuple[str, str, str]:
    """The standard input, output and error of a batch script that runs on `host`."""
    request = job.request
    stdout = request.stdout or default_output(job)
    stdin, stdout, stderr = (
        posixpath.join(request.work_dir, fill_pattern(pattern, job, host))
        for pattern in (request.stdin or "/dev/null", stdout, request.stderr or stdout)
    )
    return stdin, stdout, stderr
