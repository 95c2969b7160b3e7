"""The loop that runs a shell for one turn."""

from simcore.shell.bash import frames, traps
from simcore.shell.bash.errors import ExpressionError, ShellError, ShellExit, Suspend
from simcore.shell.bash.instructions import HANDLERS
from simcore.shell.bash.reader import read_command
from simcore.shell.bash.state import Shell
from simcore.shell.bash.subshell import drop_capture
from simcore.shell.command import AGAIN, Progress, Task
from simcore.shell.kernel.meters import TURN
from simcore.shell.kernel.process import Blocked, Killed, Process
from simcore.shell.signals import SIGCONT, SIGHUP


class Bash(Task, tag="bash"):
    shell: Shell

    def step(self, proc: Process) -> Progress:
        self.shell.proc = proc
        return _run(self.shell)


def _run(sh: Shell) -> Progress:
    while True:
        try:
            try:
                if sh.proc.signals:
                    traps.take_untrapped(sh)
                return _run_instructions(sh)
            except ShellError as error:
                _recover(sh, error)
        except ShellExit as leaving:
            if not isinstance(leaving.outcome, int):
                return leaving.outcome
            sh.status = leaving.outcome
            if not _start_exit_trap(sh):
                return _end(sh)


def _run_instructions(sh: Shell) -> Progress:
    kernel, stack = sh.proc.kernel, sh.frames
    while kernel.step_fuel < TURN and not kernel.preempted:
        frame = stack[-1]
        ops, pc = frame.code.ops, frame.pc
        kernel.step_fuel += 1
        try:
            if pc < len(ops):
                op = ops[pc]
                frame.pc = pc + 1
                HANDLERS[type(op)](sh, frame, op)
                if frame.memo:
                    frame.memo.clear()
            elif frame.reader:
                read_command(sh, frame, frame.reader)
            else:
                frames.finish(sh)
        except Suspend as suspension:
            frame.pc = pc
            # Only a builtin that waits for input lets a trap in before it has finished.
            if not (sh.proc.signals and frame.argv and not sh.capture and traps.take_signals(sh)):
                return suspension.until
        except Blocked:
            frame.pc = pc
            raise
    return AGAIN


def _recover(sh: Shell, error: ShellError) -> None:
    sh.report(str(error))
    drop_capture(sh)
    strict = "errexit" in sh.options and not isinstance(error, ExpressionError)
    if not sh.interactive and (error.fatal or strict or sh.subshells):
        from_argument = error.fatal and "c" in sh.invocation and not sh.subshells and not strict
        raise ShellExit(127 if from_argument else 1)
    readers = [frame for frame in sh.frames if frame.reader]
    frames.unwind_to(sh, readers[0 if error.fatal else -1])
    sh.status, sh.statuses, sh.frame.substituted = 1, [], 0


def _start_exit_trap(sh: Shell) -> bool:
    if not sh.traps:
        return False
    started = frames.run_trap(sh, "EXIT", then_exit=True)
    sh.traps.pop("EXIT", None)
    return started


def _end(sh: Shell) -> int:
    if sh.interactive:
        for job in sh.jobs:
            if job.reported_stopped:
                sh.proc.kernel.signal_pgid(job.pgid, SIGHUP)
                sh.proc.kernel.signal_pgid(job.pgid, SIGCONT)
    if sh.dying_of:
        raise Killed(sh.dying_of)
    return sh.status
