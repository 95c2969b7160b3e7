"""Starting a job's script on its first node."""

import posixpath
from contextlib import suppress

from simcore.cluster.jobs import Job
from simcore.execution.front_end import Script
from simcore.execution.records import NO_OUTPUT_SIGNAL, RunningStep, StepRecord
from simcore.execution.steps import RunningSteps
from simcore.shell.fs import Files, FsError
from simcore.shell.kernel import Kernel, Process


def open_output(
    kernel: Kernel, files: Files, path: str, append: bool, proc: Process | None = None
) -> int:
    """Missing folders are made. The stream always appends, so that jobs can share a file."""
    with suppress(FsError):  # opening the file then says what is wrong
        files.makedirs(posixpath.dirname(path) or ".")
    if not append:
        kernel.release(kernel.open(files, path, "w", proc))
    return kernel.open(files, path, "a", proc)


def start_script(running: RunningSteps, job: Job, record: StepRecord, script: Script) -> None:
    kernel, host, group = running.kernel, record.nodes[0], (job.id, record.id, 0)
    files = Files(kernel.fs, job.user, host, "/", script.umask)
    step, streams = RunningStep(record), []
    kernel.fs.writer = group
    try:
        streams.append(kernel.open(files, path := script.paths[0], "r"))
        for path in dict.fromkeys(script.paths[1:]):
            streams.append(open_output(kernel, files, path, script.append))
    except FsError as error:
        record.unopened = path, str(error)
        running.open(step)
        running.task_ended(step, NO_OUTPUT_SIGNAL, 0)
    else:
        step.errors, env = streams[-1], script.env
        running.open(step)
        env["PWD"] = cwd = running.enter_folder(files, script.folder, step.errors)
        try:
            pid = kernel.spawn(
                script.argv, user=job.user, host=host, cwd=cwd, env=env, group=group,
                streams=[*streams[:2], step.errors], umask=script.umask, script=script.text,
                task=script.prologue,
            )  # fmt: skip
            env[script.pid_variable] = str(pid)
            step.tasks.append(pid)
        except FsError as error:
            code = running.hooks.cannot_execute(step.errors, script.argv[0], error)
            running.task_ended(step, 0, code)
    finally:
        kernel.fs.writer = ()
        for stream in streams:
            kernel.release(stream)
