"""scrontab: jobs that run again and again, by a timetable."""

from contextlib import suppress
from itertools import islice

from msgspec.structs import replace

from simcore.cluster.crontab import next_time
from simcore.cluster.jobs import Job
from simcore.cluster.refusals import RefusedError
from simcore.cluster.requests import JobRequest
from simcore.shell.command import Outcome, Progress, Task, Wait
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args, Option
from simcore.shell.text import decode, encode
from simcore.slurm.errors import RejectedError, not_simulated, refusal_text, rejection
from simcore.slurm.launch import submitting
from simcore.slurm.launch.crontabs import Crontab, Crontabs, Entry, read_entries
from simcore.slurm.launch.submissions import Submission
from simcore.slurm.views.view import View, failure, reported, slurm_command

MAX_BYTES = 64 << 10
MAX_ENTRIES = 100
_ENTRY_FUEL = 1500
_UNSIMULATED = ("begin", "deadline", "hold", "test-only", "wait", "wrap")
_EXAMPLE = """\
# Each entry is five times and a command. #SCRON lines give the next entry sbatch's options.
#
# minute hour day-of-month month day-of-week command
# #SCRON -t 10 -o backup.txt
# 30 3 * * 1-5 ./backup.sh
"""
_MANUAL = f"""\
Each entry becomes one job, which waits for its next time, runs in your home folder and is then \
requeued. Cancelling that job disables the entry. Times are in UTC. The cluster must have \
ScronParameters=enable.

{_EXAMPLE}"""


def _fatal(message: str) -> RejectedError:
    return RejectedError(message, level="fatal: ")


def _live_jobs(view: View, table: Crontab | None) -> list[Job]:
    jobs = map(view.controller.jobs.get, table.jobs if table else ())
    return [job for job in jobs if job and not job.cancelled_by]


def _listing(view: View, table: Crontab) -> str:
    lines, live = table.text.split("\n"), {job.id for job in _live_jobs(view, table)}
    for first, last in (span for job_id, span in table.jobs.items() if job_id not in live):
        lines[first - 1 : last] = [f"#DISABLED: {line}" for line in lines[first - 1 : last]]
    return "\n".join(lines)


def _request(proc: Process, entry: Entry) -> JobRequest:
    for name in filter(entry.options.__contains__, _UNSIMULATED):
        raise not_simulated(f"#SCRON --{name}")
    submitting.check_options(proc, entry.options)
    name = entry.options.get("job-name") or entry.command.partition(" ")[0]
    base = JobRequest(
        proc.user,
        name=name,
        stdin=entry.options.get("input", ""),
        stdout=entry.options.get("output", ""),
        stderr=entry.options.get("error", ""),
    )
    directives = "".join(f"{line}\n" for line in entry.directives)
    script = encode(
        f"#!/bin/sh\n# This job was submitted through scrontab\n{directives}"
        f"# crontab time request was: '{entry.times}'\n{entry.command}\n"
    )
    env = {"SLURM_JOB_NAME": name}
    options = entry.options | {"get-user-env": ""}
    submission = Submission(
        "sbatch", proc.parent, f"/home/{proc.user}", script, (), env, proc.umask, options
    )
    request = submitting.request_for(proc, base, submission)
    begin = next_time(entry.times, proc.now)
    return replace(request, cron=entry.times, begin=begin, requeue=True, submit_line="")


def _refused(entry: Entry, error: RefusedError) -> RejectedError:
    causes = rejection(error, "").messages[:-1]
    return failure(
        f"There was an issue with the job submission on lines {entry.first_line}-{entry.last_line}"
        f"\nThe error code return was: {refusal_text(error)}"
        f"\nThe error message was: {' '.join(causes) or '(null)'}"
    )


def _cancel(view: View, jobs: list[Job]) -> None:
    """One that is running ends its run first."""
    for job in jobs:
        if job.active:
            view.controller.update(job, job.user, cron="")
        elif not job.finished:
            view.controller.cancel(job, job.user)
            job.cancelled_by = ""  # accounting names nobody


def _install(view: View, data: bytes) -> int:
    """If any entry is refused, the old table stays."""
    text, tables = decode(data), view.proc.service(Crontabs).by_user
    entries = list(islice(read_entries(text[:MAX_BYTES], view.now), MAX_ENTRIES + 1))
    view.proc.charge(_ENTRY_FUEL * len(entries))
    if len(data) > MAX_BYTES or len(entries) > MAX_ENTRIES:
        raise RejectedError(f"the simulator allows {MAX_ENTRIES} entries and {MAX_BYTES >> 10} KB")
    jobs: dict[Job, Entry] = {}
    for entry in entries:
        try:
            jobs[view.controller.submit(_request(view.proc, entry))] = entry
        except (RefusedError, RejectedError) as error:
            _cancel(view, list(jobs))
            raise _refused(entry, error) if isinstance(error, RefusedError) else error from None
    _cancel(view, _live_jobs(view, tables.get(view.proc.user)))
    spans = {job.id: (entry.first_line, entry.last_line) for job, entry in jobs.items()}
    tables[view.proc.user] = Crontab(text, spans)
    return 0


class Editing(Task, tag="scrontab_edit"):
    path: str
    editor: int
    before: str

    def step(self, proc: Process) -> Progress:
        if self.editor not in proc.exits:
            return Wait(child=True)
        data = proc.files.read(self.path)
        if proc.exits[self.editor].status or decode(data) == self.before:
            proc.error("no changes made")
        elif reported(lambda view: _install(view, data), proc, Args([], [])):
            proc.error(f"your edits are kept in {self.path}")
            return 1
        with suppress(FsError):
            proc.files.unlink(self.path)
        return 0


def _edit(view: View, table: Crontab | None) -> Editing:
    proc = view.proc
    path, text = f"/tmp/scrontab-{proc.pid}", _listing(view, table) if table else _EXAMPLE
    proc.files.write(path, encode(text))
    editor = proc.env.get("VISUAL") or proc.env.get("EDITOR") or "vi"
    return Editing(path, proc.spawn([*editor.split(), path]), text)


@slurm_command(
    "scrontab",
    "run jobs by a timetable",
    usage="[-e | -l | -r | FILE]",
    manual=_MANUAL,
    operands="file",
    options=[
        Option("-e --edit", "edit your table, as is done without options"),
        Option("-l --list", "print your table"),
        Option("-r --remove", "remove your table and its jobs"),
        Option("-u --user=USER"),
    ],
)
def scrontab(view: View) -> Outcome:
    proc, args, tables = view.proc, view.args, view.proc.service(Crontabs).by_user
    if not view.spec.settings.scrontab:
        raise _fatal("scrontab is disabled on this cluster")
    if (args.get("user") or proc.user) != proc.user:
        if view.is_operator:
            raise not_simulated("Another user's scrontab")
        raise _fatal("slurm_request_crontab failed: Invalid user id")
    table = tables.get(proc.user)
    if "list" in args:
        if table is None:
            raise failure(f"no crontab for {proc.user}")
        proc.write(_listing(view, table))
        return 0
    if "remove" in args:
        _cancel(view, _live_jobs(view, tables.pop(proc.user, None)))
        return 0
    if "edit" in args or (not args.operands and proc.isatty(0)):
        if not proc.isatty(0):
            raise _fatal("Standard input is not a TTY")
        return _edit(view, table)
    source = args.operands[0] if args.operands else "-"
    try:
        data = proc.read_all(source)
    except FsError:
        raise _fatal(f"failed to open {source}") from None
    return _install(view, data)
