"""What a site adds to Slurm: rules at submission, and variables in jobs."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from string import Template
from typing import Annotated

from msgspec import Meta, Struct

from simcore.shell.fs import Files, FsError

_Text = Annotated[str, Meta(max_length=2000)]


class Rule(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """If the formula `when` holds, `refuse` the job, or `set` options and `warn`.

    `error` is Slurm's own message, which follows that of `refuse`.
    """

    when: str
    refuse: _Text = ""
    error: _Text = "Unspecified error"
    set: _Text = ""
    warn: _Text = ""


@dataclass(frozen=True)
class Customs:
    """A site's ways with jobs. With `lenient`, a rule changes nothing and only warns."""

    rules: tuple[Rule, ...]
    lenient: bool
    job_variables: Mapping[str, str]

    def variables_on_node(self, files: Files, env: Mapping[str, str]) -> dict[str, str]:
        """What a task prolog would export. A path with the job's number becomes a folder."""
        variables = {}
        for name, value in self.job_variables.items():
            variables[name] = Template(value).safe_substitute({"USER": files.user, **env})
            if is_job_folder(value):
                with suppress(FsError):
                    files.makedirs(variables[name])
        return variables

    def local_folders(self, user: str, job: int) -> list[str]:
        """Those of its folders that an epilog would remove, as they are on the nodes' own disks."""
        names = {"USER": user, "SLURM_JOB_ID": job, "SLURM_JOBID": job}
        local = (value for value in self.job_variables.values() if value.startswith("/tmp/"))
        return [Template(value).safe_substitute(names) for value in local if is_job_folder(value)]


def remove_folder(files: Files, path: str) -> None:
    """As `rm -rf` would, in silence."""
    pending = [(path, False)]
    while pending:
        path, emptied = pending.pop()
        with suppress(FsError):
            if emptied:
                files.rmdir(path)
            elif files.stat(path, follow=False).is_dir:
                pending.append((path, True))
                pending += [(f"{path}/{name}", False) for name in files.listdir(path)]
            else:
                files.unlink(path)


def is_job_folder(value: str) -> bool:
    return value.startswith(("/", "$")) and "/" in value and "SLURM_JOB" in value
