"""srun once it has a job: it waits for room for its step, then starts the tasks."""

import posixpath
from hashlib import blake2b

from msgspec import Struct, field, msgpack

from simcore.cluster.jobs import Job
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.errors import InputError
from simcore.execution.executor import Executor, job_changed
from simcore.execution.placement import NodeShare, StepRequest, rank_nodes
from simcore.execution.records import RunningStep
from simcore.execution.steps import room_for
from simcore.shell.command import Progress, Task, Wait
from simcore.shell.fs import Errno, Files, FsError
from simcore.shell.kernel import Process
from simcore.shell.kernel.loader import locate
from simcore.shell.kernel.streams import NULL
from simcore.shell.signals import SIGKILL, SIGPIPE, SIGTSTP
from simcore.shell.text import decode
from simcore.slurm.errors import RejectedError, refusal_text
from simcore.slurm.launch import environment, submitting
from simcore.slurm.launch.customs import Customs
from simcore.slurm.launch.multiprog import commands_by_rank
from simcore.slurm.launch.options import Options, number
from simcore.slurm.launch.relay import Relay, TaskStreams
from simcore.slurm.launch.requests import time_limit
from simcore.slurm.launch.slurmstepd import Slurmstepd
from simcore.slurm.launch.supervisor import StartedTask, Supervisor
from simcore.slurm.launch.waiting import FORWARDED
from simcore.units import SECOND, Millis

_TRY_FUEL = 50


class Component(Struct):
    job: int
    options: Options
    asked: StepRequest
    command: list[str]
    variables: dict[str, str] = field(default_factory=dict)


def _program(files: Files, name: str, path: str) -> str:
    """Slurm looks in the working folder last, and runs no script that lacks a #! line."""
    if "/" not in name:
        try:
            name = locate(files, name, f"{path}:.")
        except FsError:
            raise FsError(Errno.EACCES if files.find(name) else Errno.ENOENT) from None
    found = posixpath.join(files.cwd, name)
    inode = files.stat(found)
    is_script = inode.is_file and inode.mode & 0o111 and not inode.program
    if is_script and not files.fs.content(inode, 0, 4).startswith((b"#!", b"\0asm")):
        raise FsError(Errno.ENOEXEC)
    return found


def _visible_gpus(component: Component, gpus: tuple[int, ...], local: int) -> tuple[int, ...]:
    binding, _, count = (
        component.options.get("gpu-bind", "").removeprefix("verbose,").partition(":")
    )
    if binding == "map_gpu":
        wanted = count.split(",")
        return (gpus[int(wanted[local % len(wanted)]) % len(gpus)],)
    sharing = int(count) if binding == "single" else number(component.options, "ntasks-per-gpu")
    each = int(count) if binding == "per_task" else component.asked.gpus_per_task
    if binding == "none" or not (sharing or each):
        return gpus
    first = (local // sharing if sharing else local * each) % len(gpus)
    return gpus[first : first + (1 if sharing else each)]


def _layout(component: Component) -> str:
    asked = component.asked
    plane = asked.plane or int(component.variables.get("SLURM_DISTRIBUTION") == "cyclic")
    return "arbitrary" if asked.hosts else ("block", "cyclic", "plane")[min(plane, 2)]


class Launcher(Task, tag="srun_step"):
    components: list[Component]
    own_job: int  # the job that srun asked for, or 0 within an existing one
    since: Millis
    waited: bool = False

    def step(self, proc: Process) -> Progress:
        proc.catch(*FORWARDED, SIGPIPE, SIGTSTP)
        try:
            return self._try(proc)
        except InputError as refusal:
            failure = f"Unable to create step for job {self.components[0].job}"
            error = RejectedError(f"{failure}: {refusal_text(refusal)}")
        except RejectedError as rejected:
            error = rejected
        self.killed(proc, 0)
        return submitting.report(proc, error)

    def killed(self, proc: Process, signal: int) -> None:
        executor = proc.service(Executor)
        for component in self.components:
            executor.running.leave_queue(component.job, self._shape, proc.pid)
            allocation = executor.allocations.get(component.job)
            for step in list(allocation.steps.values()) if allocation else ():
                if step.launcher == proc.pid:
                    executor.running.signal(step, SIGKILL)
        executor.release(self.own_job, signal, int(not signal))

    def _try(self, proc: Process) -> Progress:
        executor, first = proc.service(Executor), self.components[0]
        if signals := set(proc.take_signals()) - {SIGTSTP}:
            message = f"Cancelled pending job step with signal {min(signals)}"
            submitting.inform(proc, first.options, message)
            raise RefusedError(Refusal.JOB_FINISHED)
        proc.charge(_TRY_FUEL)
        placed = [executor.place(part.job, part.asked) for part in self.components]
        ready = [shares for shares in placed if shares]
        if len(ready) == len(placed):
            if self.waited:
                for component in self.components:
                    executor.running.leave_queue(component.job, self._shape, proc.pid)
            return self._start(proc, ready)
        deadline = None
        if "immediate" in first.options:
            deadline = self.since + (number(first.options, "immediate") or 0) * SECOND
            if proc.now >= deadline:
                paused = executor.controller.jobs[first.job].in_pause
                raise RefusedError(Refusal.REQUEUE_DISABLED if paused else Refusal.NODES_BUSY)
        for component in () if self.waited else self.components:
            executor.running.join_queue(component.job, self._shape, proc.pid)
        self.waited = True
        changes = (job_changed(component.job) for component in self.components)
        return Wait(deadline, on=(room_for(proc.pid), *changes))

    @property
    def _shape(self) -> str:
        """Steps that ask for the same share a queue, of which only the first is woken."""
        asked = msgpack.encode([(part.job, part.asked) for part in self.components])
        return blake2b(asked, digest_size=8).hexdigest()

    def _start(self, proc: Process, placed: list[list[NodeShare]]) -> Supervisor:
        executor, first = proc.service(Executor), self.components[0]
        step_id = executor.next_step_id(executor.controller.jobs[first.job])
        if self.waited:
            submitting.inform(proc, first.options, f"Step created for StepId={first.job}.{step_id}")
        total = sum(part.asked.tasks for part in self.components)
        keys = [(part.job, step_id) for part in self.components]
        supervisor = Supervisor(keys, first.options, self.own_job, [], Relay())
        if not self.own_job and (limit := time_limit(first.options)):
            supervisor.limit_at = proc.now + limit
        for component, shares in zip(self.components, placed, strict=True):
            job = executor.controller.jobs[component.job]
            name = component.options.get("job-name") or posixpath.basename(component.command[0])
            step = executor.new_step(proc, job, step_id, name, shares)
            executor.pass_turn(job, component.asked, shares)
            step.overlaps = component.asked.overlap
            step.record.cpus_per_task = component.asked.cpus_per_task
            step.record.interactive = "pty" in component.options
            step.record.time_limit = time_limit(component.options)
            step.record.distribution = _layout(component)
            _start_tasks(proc, job, component, step, supervisor, total)
        return supervisor


def _start_tasks(
    proc: Process,
    job: Job,
    component: Component,
    step: RunningStep,
    supervisor: Supervisor,
    total: int,
) -> None:
    executor, options, record = proc.service(Executor), component.options, step.record
    commands = [component.command] * component.asked.tasks
    if "multi-prog" in options:
        commands = commands_by_rank(proc, component.command[0], len(commands))
    keeps_counts = "preserve-env" in options
    env = environment.exported_to_step(proc.env, options.get("export", "ALL"))
    env |= component.variables
    env |= environment.step_variables(record, total, proc.umask, counts=not keeps_counts)
    first_rank = len(supervisor.tasks)
    task_streams = TaskStreams(proc, supervisor.relay, options, job, record)
    uid, asked = proc.service(Slurmstepd).uids[proc.user], component.asked
    nodes = list(map(record.nodes.index, asked.hosts)) or rank_nodes(record.tasks, asked.plane)
    planned = list(
        environment.planned_tasks(
            executor.controller, record, proc.user, uid, env, nodes, first_rank
        )
    )
    streams = [
        task_streams.descriptors(task.node, first_rank + task.rank, total) for task in planned
    ]
    step.errors = proc.fds.get(streams[0][2] or -1, NULL)
    executor.running.open(step)
    for task, fds, command in zip(planned, streams, commands, strict=True):
        started = _start_task(proc, component, step, task, fds, command)
        started.rank += first_rank
        supervisor.tasks.append(started)
        step.worst = max(step.worst, started.outcome or (0, 0))
    task_streams.close_task_ends()
    if not step.tasks:
        executor.running.task_ended(step, 0, 0)


def _start_task(
    proc: Process,
    component: Component,
    step: RunningStep,
    task: environment.PlannedTask,
    fds: dict[int, int | None],
    command: list[str],
) -> StartedTask:
    running, record, env = proc.service(Executor).running, step.record, task.env
    host, errors = record.nodes[task.node], proc.fds.get(fds[2] or -1, NULL)
    if component.options.get("mpi") == "pmi2":
        env |= {"PMI_RANK": env["SLURM_PROCID"], "PMI_SIZE": env["SLURM_STEP_NUM_TASKS"]}
    if gpus := record.gpus[task.node]:
        visible = ",".join(map(str, _visible_gpus(component, gpus, task.local)))
        env["CUDA_VISIBLE_DEVICES"] = env["SLURM_STEP_GPUS"] = visible
    folder = submitting.absolute(proc, component.options.get("chdir") or proc.cwd)
    files = Files(proc.kernel.fs, proc.user, host, "/", proc.umask)
    env |= proc.service(Customs).variables_on_node(files, env)
    files.cwd = cwd = running.enter_folder(files, posixpath.normpath(folder), errors)
    try:
        path = _program(files, command[0], env.get("PATH", "."))
        script = None
        in_folder = "/" not in command[0] and path == f"{cwd}/./{command[0]}"
        if in_folder and not files.stat(path).program:  # it keeps its bare name as $0
            path, script = command[0], decode(files.read(path))
        pid = proc.spawn(
            [path, *command[1:]], script=script, env=env, cwd=cwd, host=host, fds=fds,
            group=(record.job, record.id, task.rank), remote=not record.interactive,
        )  # fmt: skip
    except FsError as error:
        is_path = "/" in command[0] or command[0].startswith(".")
        shown = posixpath.join(cwd, command[0]) if is_path else command[0]
        code = running.hooks.cannot_execute(errors, shown, error)
        return StartedTask(task.rank, host, 0, (0, code))
    env["SLURM_TASK_PID"] = str(pid)
    proc.kernel.processes[pid].detached |= not record.interactive  # only --pty gives it a terminal
    step.tasks.append(pid)
    return StartedTask(task.rank, host, pid)
