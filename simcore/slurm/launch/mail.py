"""The messages that --mail-type asks for, and `mail`, which reads them."""

from msgspec import Struct

from simcore.cluster import nodesets
from simcore.cluster.events import Change, JobEvent
from simcore.cluster.jobs import Job
from simcore.cluster.states import JobState
from simcore.engine.controller import Controller
from simcore.execution.executor import Executor
from simcore.shell.command import CommandError, command
from simcore.shell.kernel import Process
from simcore.shell.options import Args, Option
from simcore.slurm.text.times import banner_date, long_duration
from simcore.units import Millis

_MAILBOX_SIZE = 100
_WARNINGS = (50, 80, 90)


class Mail(Struct, frozen=True):
    """Slurm's messages have a subject and no body."""

    time: Millis
    to: str
    subject: str


class TimeWarning(Struct, frozen=True, array_like=True, order=True):
    at: Millis
    job: int
    percent: int  # of the time limit


class MailState(Struct, omit_defaults=True):
    mailbox: list[Mail] = []  # the latest messages
    mail_count: int = 0  # of all that ever came
    mail_seen: int = 0
    timers: list[TimeWarning] = []
    begun_arrays: list[int] = []


class Mailbox:
    def __init__(self, controller: Controller, state: MailState) -> None:
        self._controller, self.state = controller, state

    def since(self, count: int) -> list[Mail]:
        """What has come since `state.mail_count` was `count`."""
        state = self.state
        return state.mailbox[max(0, len(state.mailbox) - state.mail_count + count) :]

    @property
    def next_wake(self) -> Millis | None:
        return min(self.state.timers).at if self.state.timers else None

    def advance(self, now: Millis) -> None:
        for warning in sorted(each for each in self.state.timers if each.at <= now):
            self.state.timers.remove(warning)
            job = self._controller.jobs[warning.job]
            news = f"Reached {warning.percent}% of time limit, {_run_time(job, now)}"
            self._deliver(job, _subject(job, news))

    def notice(self, events: list[JobEvent]) -> None:
        jobs = ((self._controller.job(event.job), event) for event in events)
        wanted = [(job, e) for job, e in jobs if job and job.request.mail_types]
        last_end = {job.array_id: e for job, e in wanted if e.change is Change.ENDED}
        for job, event in wanted:
            if event.change is Change.ENDED and job.request.cron and not job.finished:
                job = self._controller.history([job.id], duplicates=True)[-2]  # the run that ended
            self._set_timers(job, event.change)
            edge = self._is_edge_of_array(job, event.change, last_end.get(job.array_id) is event)
            for subject in (
                () if job.het_offset else _subjects(self._controller, job, event.change, edge)
            ):
                self._deliver(job, subject)

    def _set_timers(self, job: Job, change: Change) -> None:
        if change in (Change.ENDED, Change.REQUEUED, Change.SUSPENDED, Change.RESUMED):
            self.state.timers = [each for each in self.state.timers if each.job != job.id]
        if change in (Change.STARTED, Change.RESUMED) and job.state is JobState.RUNNING:
            now = self._controller.now
            self.state.timers += [
                TimeWarning(now + left, job.id, percent)
                for percent in _WARNINGS
                if f"TIME_LIMIT_{percent}" in job.request.mail_types
                and (left := job.limit * percent // 100 - job.elapsed(now)) > 0
            ]

    def _is_edge_of_array(self, job: Job, change: Change, last_end: bool) -> bool:
        """Whether this is the first start or the last end among an array's tasks."""
        begun = self.state.begun_arrays
        if job.array_id and change is Change.STARTED and job.array_id not in begun:
            begun.append(job.array_id)
            return True
        if job.array_id and last_end and not self._controller.arrays[job.array_id].unfinished:
            self.state.begun_arrays = [array for array in begun if array != job.array_id]
            return True
        return False

    def _deliver(self, job: Job, subject: str) -> None:
        state = self.state
        state.mail_count += 1
        state.mailbox.append(Mail(self._controller.now, job.request.mail_user or job.user, subject))
        del state.mailbox[:-_MAILBOX_SIZE]


def _subject(job: Job, news: str) -> str:
    if job.array_id:
        task = f"{job.array_id}_{job.array_task} ({job.id})"
        return f"Slurm Array Task Job_id={task} Name={job.name} {news}"
    return f"Slurm Job_id={job.id} Name={job.name} {news}"


def _run_time(job: Job, now: Millis) -> str:
    return f"Run time {long_duration(job.elapsed(now))}"


def _ending(wanted: tuple[str, ...], failed: bool) -> str:
    return "Failed" if failed and "FAIL" in wanted else "Ended" if "END" in wanted else ""


def _array_subjects(controller: Controller, job: Job, change: Change, edge: bool) -> list[str]:
    array, wanted = controller.arrays[job.array_id], job.request.mail_types
    summary = f"Slurm Array Summary Job_id={array.id}_* ({array.id}) Name={job.name}"
    if change is Change.STARTED:
        return [f"{summary} Began"] if edge and "BEGIN" in wanted else []
    if change is not Change.ENDED or not edge or not (word := _ending(wanted, array.failed > 0)):
        return []
    tasks = [task for task in controller.history(ids=[array.id]) if task.finished]
    states, codes = {task.state for task in tasks}, [task.exit_code for task in tasks]
    whole = len(states) == 1 and array.failed in (0, nodesets.count(array.tasks))
    outcome = states.pop().value if whole else "Mixed"
    return [f"{summary} {word}, {outcome}, ExitCode [{min(codes)}-{max(codes)}]"]


def _subjects(controller: Controller, job: Job, change: Change, edge: bool) -> list[str]:
    wanted = job.request.mail_types
    if job.array_id and "ARRAY_TASKS" not in wanted:
        return _array_subjects(controller, job, change, edge)
    run_time = _run_time(job, controller.now)
    news = []
    if change is Change.STARTED and "BEGIN" in wanted:
        news.append(f"Began, Queued time {long_duration(controller.now - job.submit)}")
    elif change is Change.REQUEUED and "REQUEUE" in wanted:
        news.append("Requeued")
    elif change is Change.ENDED:
        if job.state is JobState.TIMEOUT and "TIME_LIMIT" in wanted:
            news.append(f"Reached time limit, {run_time}")
        failed = job.state not in (JobState.COMPLETED, JobState.CANCELLED)
        if word := _ending(wanted, failed):
            news.append(f"{word}, {run_time}, {job.state.value}, ExitCode {job.exit_code}")
    return [_subject(job, item) for item in news]


@command(
    "mail",
    "list the messages that Slurm has sent you",
    usage="[-e | -p] [NUMBER]...",
    aliases=("mailx",),
    options=[
        Option("-e --exist", "print nothing; succeed if there is new mail"),
        Option("-H --headers", "list the messages, as is done without options"),
        Option("-p --print", "print every message in full"),
        Option("-s --subject=TEXT"),
    ],
    manual="Jobs submitted with --mail-type write to this mailbox, whatever --mail-user says. "
    "N marks a message that is new since you last looked. Mail cannot be sent from here.",
)
def mail(proc: Process, args: Args) -> int:
    state = proc.service(Mailbox).state
    if "subject" in args or not all(word.isdecimal() for word in args.operands):
        raise CommandError("this simulated cluster sends no mail; use sbatch --mail-type=END")
    if "exist" in args:
        return int(state.mail_seen == state.mail_count)
    messages = dict(enumerate(state.mailbox, state.mail_count - len(state.mailbox) + 1))
    if not messages:
        proc.print(f"No mail for {proc.user}", fd=2)
        return 1
    by_word = {str(number): message for number, message in messages.items()}
    for word in args.operands or (by_word if "print" in args else ()):
        if (message := by_word.get(word)) is None:
            raise CommandError(f"{word}: no such message")
        proc.print(f"From: slurm@{proc.service(Executor).controller.spec.name}\nTo: {message.to}")
        proc.print(f"Date: {banner_date(message.time)}\nSubject: {message.subject}\n")
    if not args.operands and "print" not in args:
        for number, message in messages.items():
            mark = "N" if number > state.mail_seen else " "
            proc.print(
                f"{mark} {number:>3} slurm  {banner_date(message.time)[:16]}  {message.subject}"
            )
    state.mail_seen = state.mail_count
    return 0
