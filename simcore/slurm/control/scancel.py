"""scancel: end jobs and steps, or send them a signal."""

from msgspec import Struct

from simcore.cluster import hostlists, nodesets
from simcore.cluster.jobs import Job
from simcore.cluster.refusals import RefusedError
from simcore.cluster.states import JobState
from simcore.errors import InputError
from simcore.execution.executor import Executor
from simcore.shell.command import Outcome, Progress, Task, Wait
from simcore.shell.kernel import Process
from simcore.shell.options import Option
from simcore.shell.signals import SIGKILL, SIGTERM, parse_signal
from simcore.slurm.errors import RejectedError, not_simulated, refusal_text
from simcore.slurm.launch.lookup import jobs_named
from simcore.slurm.text.ids import JobId, parse_job_id, split_list
from simcore.slurm.text.states import state_named
from simcore.slurm.views.view import View, failure, slurm_command
from simcore.units import SECOND, Millis

_JOB_FIELDS = ("account", "name", "partition", "qos", "state", "user", "wckey")
_FILTERS = (*_JOB_FIELDS, "nodelist", "reservation")
_FROM_VARIABLES = (*_JOB_FIELDS, "batch", "full", "interactive", "verbose")
_UNKNOWN = "Invalid job id specified"
_MISSING_STEP_STATUS = 225
_NOT_NOW = "Job can not be altered now, try again later"
_NO_SCRIPT = "Job script not specified"
_STATUSES = {_NOT_NOW: 228, _NO_SCRIPT: 217}
_RETRIES = 10
_TAKE_NO_SIGNAL = (JobState.PENDING, JobState.SUSPENDED)
_OVER = "Job/step already completing or completed"
_OPTIONS = [
    Option("-A --account=NAME", "only jobs of this account", "account"),
    Option("-b --batch", "signal only the batch script"),
    Option("-M --clusters --cluster=NAME", "the cluster to ask"),
    Option("--ctld", "accepted; it has no effect here"),
    Option("-f --full", "signal the batch script and all that it started"),
    Option("-H --hurry", "accepted; it has no effect here"),
    Option("-c --cron", "cancel scrontab jobs too, as is done anyway"),
    Option("-i --interactive", "ask before each job"),
    Option("--me", "only your own jobs"),
    Option("-n --name --jobname=NAME", "only jobs of this name"),
    Option("-w --nodelist=NODES", "only jobs on any of these nodes", "node"),
    Option("-p --partition=NAME", "only jobs in this partition", "partition"),
    Option("-q --qos=NAME", "only jobs with this quality of service", "qos"),
    Option("-Q --quiet", "say nothing of jobs that have ended"),
    Option("-R --reservation=NAME", "only jobs in this reservation"),
    Option("--sibling=CLUSTER", "for federations, which are not simulated"),
    Option("-s --signal=SIGNAL", "send this signal to the steps, and do not cancel"),
    Option("-t --state=STATE", "only jobs in this state", ("PENDING", "RUNNING", "SUSPENDED")),
    Option("--usage", "show a summary of the options"),
    Option("-u --user=NAME", "only this user's jobs", "user"),
    Option("-v --verbose", "say what is done"),
    Option("--wckey=KEY", "only jobs with this key"),
]


class Target(Struct):
    """What one word, or one job that passed the filters, stands for."""

    label: str
    jobs: list[int]
    step: str | None = None
    question: str = ""
    tasks: list[int] | None = None  # of an array's unstarted tasks; None is all of them
    must_exist: bool = False  # with a filter, scancel complains of a job that is not live


class Cancel(Task, tag="scancel"):
    targets: list[Target]
    options: dict[str, str]
    signal: int | None
    status: int = 0
    asked: bool = False
    # Pending and suspended jobs cannot take a signal, so scancel tries them again for a while.
    deferred: list[Target] = []
    retries: int = 0
    retry_at: Millis = 0

    def step(self, proc: Process) -> Progress:
        if proc.now < self.retry_at:
            return Wait(until=self.retry_at)
        while self.targets:
            answer = (
                self._confirm(proc, self.targets[-1]) if "interactive" in self.options else True
            )
            if answer is None:
                return Wait(read=(0,))
            target = self.targets.pop()
            if answer:
                self._act(proc, target)
        if not self.deferred:
            return self.status
        self.targets, self.deferred = self.deferred[::-1], []
        self.retry_at = proc.now + (5 + self.retries) * SECOND
        self.retries += 1
        return Wait(until=self.retry_at)

    def _confirm(self, proc: Process, target: Target) -> bool | None:
        while target.question:
            proc.prompt = target.question
            if not self.asked and not proc.isatty(0):
                proc.write(target.question)
            self.asked = True
            if (line := proc.read(0, delimiter=b"\n")) is None:
                return None
            self.asked = False
            if line[:1].lower() in (b"y", b"n", b""):
                return line[:1].lower() == b"y"
        return True

    def _act(self, proc: Process, target: Target) -> None:
        executor = proc.service(Executor)
        whole = (
            self.signal in (None, SIGKILL) and target.step is None and "batch" not in self.options
        )
        kind = "job" if target.step is None else "job step"
        if "verbose" in self.options and not self.retries:
            what = "Terminating" if self.signal in (None, SIGKILL) else f"Signal {self.signal} to"
            proc.error(f"{what} {kind.removeprefix('job ')} {target.label}")
        known = [job for job_id in target.jobs if (job := executor.controller.jobs.get(job_id))]
        live = [job for job in known if not job.finished]
        problem = "" if live else _OVER if known and whole else _UNKNOWN
        # Unstarted tasks go first, so that none starts on the CPUs that the others free.
        for job in sorted(live, key=lambda job: job.state is not JobState.PENDING):
            try:
                if job.user != proc.user and proc.user not in executor.controller.operators:
                    problem = "Access/permission denied"
                elif whole or (
                    self.signal is None and job.state is JobState.PENDING and not target.step
                ):
                    if job.array_waiting and target.tasks is not None:
                        executor.controller.cancel_tasks(job, target.tasks, proc.user)
                    elif not job.finished:
                        executor.controller.cancel(job, proc.user)
                else:
                    problem = self._signal(proc, job, target.step) or problem
            except RefusedError as error:
                problem = refusal_text(error)
        harmless = whole and problem in (_UNKNOWN, _OVER) and not target.must_exist
        if problem == _NOT_NOW and self.retries < _RETRIES:
            waiting = [job.id for job in live if job.state in _TAKE_NO_SIGNAL]
            self.deferred.append(Target(target.label, waiting))
        elif live and target.step and problem == _UNKNOWN:
            self._report_missing_step(proc, target.label.partition(".")[0])
        elif problem and (not harmless or "verbose" in self.options):
            proc.error(f"error: Kill job error on {kind} id {target.label}: {problem}")
            self.status = self.status or _STATUSES.get(problem, int(not harmless))

    def _report_missing_step(self, proc: Process, job_id: str) -> None:
        """Only a kill is reported, once by the controller's answer and once by scancel."""
        if self.signal in (None, SIGKILL):
            for _ in range(1 if "quiet" in self.options else 2):
                proc.error(f"error: Kill job error on job step id {job_id}: {_UNKNOWN}")
            self.status = _MISSING_STEP_STATUS

    def _signal(self, proc: Process, job: Job, step_id: str | None) -> str:
        executor, signal = proc.service(Executor), self.signal or SIGKILL
        if job.state is JobState.PENDING:
            return "" if step_id else _NOT_NOW
        if job.state is JobState.SUSPENDED and step_id is None:
            return _NOT_NOW
        if "batch" in self.options and not job.request.batch:
            return _NO_SCRIPT
        if step_id is None:
            executor.signal(job, signal, batch="batch" in self.options, full="full" in self.options)
            return ""
        if not (step := executor.running.step_of((job.id, int(step_id)))):
            return _UNKNOWN
        if signal == SIGKILL:
            step.record.cancelled_by = proc.user
            executor.running.abort(step, signal=SIGKILL)
        elif signal == SIGTERM:
            executor.running.announce_end(step)
        executor.running.signal(step, signal)
        return ""


def _options(view: View) -> dict[str, str]:
    proc, args = view.proc, view.args
    names = {key: f"SCANCEL_{key.upper()}" for key in _FROM_VARIABLES}
    options = {
        key: proc.env[name]
        for key, name in names.items()
        if proc.env.get(name, "").lower() not in ("", "0", "f", "false")
    }
    options |= dict(args.options)
    if args.last_of("verbose", "quiet") == "quiet":
        options.pop("verbose", None)
    if "me" in options:
        options["user"] = proc.user
    if "state" in options:
        if not (state := state_named(options["state"])):
            valid = "Valid job states are PENDING, RUNNING, and SUSPENDED"
            raise RejectedError(
                before=f"Invalid job state specified: {options['state']}", after=valid
            )
        options["state"] = state
    if "user" in options:
        if not (user := view.user_named(options["user"])):
            raise RejectedError(f"Invalid user name: {options['user']}")
        options["user"] = user
    view.announce_cluster(banner=False)
    return options


def _passes(view: View, job: Job, options: dict[str, str], nodes: set[str]) -> bool:
    facts = {
        "account": job.account, "name": job.name, "qos": job.qos, "user": job.user,
        "reservation": job.request.reservation, "state": job.state.value,
        "wckey": job.request.wckey, "partition": job.partition,
    }  # fmt: skip
    if "nodelist" in options and nodes.isdisjoint(view.controller.nodes.names_of(job.nodes)):
        return False
    return all(options.get(key, fact) == fact for key, fact in facts.items())


def _named(operands: list[str]) -> list[tuple[str, JobId]]:
    named = []
    for word in (word for operand in operands for word in split_list(operand) or [operand]):
        try:
            named.append((word, parse_job_id(word)))
        except ValueError:
            kind = "SLUID" if word.startswith("s") else "job id"
            raise RejectedError(f"Invalid {kind} {word}") from None
        if not named[-1][1].job or not (named[-1][1].step or "0").isdecimal():
            raise RejectedError(f"Invalid job id {word}")
    return named


def _targets(view: View, options: dict[str, str]) -> list[Target]:
    controller, named = view.controller, _named(view.args.operands)
    if not named and not any(key in options for key in _FILTERS):
        raise RejectedError("No job identification provided")
    try:
        nodes = set(hostlists.expand(options.get("nodelist", "")))
    except InputError:
        raise RejectedError(f"Invalid node list {options['nodelist']}") from None
    groups = [(word, jobs_named(controller, job_id), job_id) for word, job_id in named]
    if not named:
        view.proc.charge(len(controller.jobs))
        waiting_first = sorted(
            controller.jobs.values(), key=lambda job: (job.state is not JobState.PENDING, job.id)
        )
        groups = [(str(job.id), [job], JobId(job.id)) for job in waiting_first if not job.finished]
    targets = []
    for word, jobs, job_id in groups:
        chosen = [job for job in jobs if _passes(view, job, options, nodes)]
        if any(key in options for key in _FILTERS) and all(job.finished for job in jobs):
            targets.append(Target(word, [], must_exist=True))
        elif chosen or not jobs:
            about = f"name={chosen[0].name} partition={chosen[0].partition}" if chosen else ""
            question = about and f"Cancel job_id={word} {about} [y/n]? "
            target = Target(word, [job.id for job in chosen], job_id.step, question)
            if job_id.tasks:
                waiting = (task for job in chosen for task in nodesets.members(job.array_waiting))
                target.tasks = list(filter(job_id.has_task, waiting))
            targets.append(target)
    return targets


@slurm_command(
    "scancel",
    "cancel jobs and steps, or send them a signal",
    usage="[OPTION]... [JOB[_TASK][.STEP]]...",
    options=_OPTIONS,
    operands="job",
    manual="A cancelled job gets SIGTERM, and SIGKILL if it is still there after the cluster's "
    "KillWait. Name jobs by id, or choose them with the filters, all of which must hold. "
    "You can cancel only your own jobs.",
)
def scancel(view: View) -> Outcome:
    args = view.args
    signal = parse_signal(args["signal"]) if "signal" in args else None
    if "signal" in args and not signal:
        raise failure(f"Unknown job signal: {args['signal']}")
    if "sibling" in args:
        raise not_simulated("--sibling")
    options = _options(view)
    return Cancel(_targets(view, options)[::-1], options, signal)
