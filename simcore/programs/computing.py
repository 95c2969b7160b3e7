"""Rank 0 of a run, as time passes: it prints, saves checkpoints, fails or finishes."""

import posixpath
from typing import Any

from simcore.programs.application import Application
from simcore.programs.expressions import amount, fill, value
from simcore.programs.planning import failure_key
from simcore.programs.running import TOLERANCE, ActiveRun
from simcore.programs.service import Programs, digest_of, run_changed
from simcore.shell.command import CommandError, Wait
from simcore.shell.fs import Extents, FsError
from simcore.shell.kernel import Process
from simcore.shell.signals import SIGKILL, SIGUSR1
from simcore.shell.text import encode
from simcore.units import SECOND

_MAX_REPEATS = 2000


class Computation:
    def __init__(self, programs: Programs, proc: Process, run: ActiveRun) -> None:
        self._programs, self._proc, self._run = programs, proc, run
        self._app: Application = programs.application(run.application)

    def start(self) -> None:
        run, app = self._run, self._app
        run.lines = [int(run.done // every) if every else 0 for every in self._line_intervals()]
        if app.checkpoint and app.checkpoint.on_signal:
            for pid in run.pids:
                self._proc.kernel.processes[pid].catch(SIGUSR1)
        self._print(app.start_text)
        for rank, host in enumerate(run.hosts if app.rank_text else ()):
            self._print(app.rank_text, rank=rank, host=host)

    def go_on(self) -> Wait | None:
        """Do what is due. None once the run has ended."""
        run, proc = self._run, self._proc
        self._programs.measure(run.record.job)
        woken_by = (run_changed(proc.pid),)
        if proc.now < run.since:
            return Wait(until=run.since, on=woken_by)
        if run.saving:
            self._write_checkpoint()
        due = [run.goal, *self._print_progress()]
        if self._reached(run.goal):
            (self._stop if run.full_host or run.stop_at is not None else self._finish)()
            return None
        every = self._interval(self._app.checkpoint.every) if self._app.checkpoint else 0
        if proc.take_signals() or (every and self._reached(run.saved + every)):
            assert self._app.checkpoint
            run.saving = True
            cost = round(amount(self._app.checkpoint.cost, run.names) * SECOND)
            run.go_on_at(proc.now + cost, run.rate)
            return Wait(until=run.since, on=woken_by)
        if every:
            due.append(run.saved + every)
        return Wait(until=run.time_of(min(due)), on=woken_by)

    def _reached(self, work: float) -> bool:
        return self._run.done + TOLERANCE >= work

    def _interval(self, formula: float | str) -> float:
        every = round(amount(formula, self._run.names) * SECOND)
        return every and max(every, self._run.work / _MAX_REPEATS)

    def _line_intervals(self) -> list[float]:
        names = self._run.names
        return [
            self._interval(line.every) if value(line.when, names) else 0
            for line in self._app.progress
        ]

    def _print_progress(self) -> list[float]:
        """Returns the work at which each line is next due."""
        run, due = self._run, []
        for index, every in enumerate(self._line_intervals()):
            line = self._app.progress[index]
            while every and self._reached(at := self._due(every, run.lines[index] + 1)):
                run.lines[index] += 1
                self._print(line.text, 2 if line.stderr else 1, count=run.lines[index])
            if every:
                due.append(at)
        return due

    def _due(self, every: float, count: int) -> float:
        """Rounding must not push the last line past the end."""
        at, work = every * count, self._run.work
        return work if 0 < at - work < min(count, every) else at

    def _text(self, template: str, **more: Any) -> str:
        run = self._run
        identity = f"{self._proc.kernel.seed} {run.application} {run.record.id}"
        names = {
            **run.names,
            "elapsed": (self._proc.now - run.record.start) / SECOND,
            "percent": 100 * run.done / run.work if run.work else 100,
            "count": 0, "rank": 0, "item": "",
            "checksum": digest_of(identity.encode())[:12],
        }  # fmt: skip
        return fill(template, names | more)

    def _print(self, template: str, fd: int = 1, **more: Any) -> None:
        if text := template and self._text(template, **more):
            self._proc.charge(20)
            self._proc.write(text + "\n", fd)

    def _write(self, path: str, text: str, size: int = 0, share: float = 1.0) -> tuple[str, str]:
        proc, content = self._proc, encode(text + "\n")
        try:
            proc.files.write(path, Extents([content, max(0, size - len(content))]))
        except FsError as error:
            raise CommandError(f"{path}: {error}") from None
        digest = self._programs.note_output(content, self._app.name, share)
        return posixpath.normpath(posixpath.join(proc.cwd, path)), digest

    def _write_checkpoint(self) -> None:
        run, app = self._run, self._app
        assert app.checkpoint
        text = self._text(f"{app.name} checkpoint {{checksum}} at {{percent:.2f}}%")
        self._write(self._text(app.checkpoint.path), text, share=run.done / max(1, run.work))
        run.saving, run.saved = False, run.done
        run.record.checkpoints += 1
        self._print(f"{app.name}: checkpoint written at {{percent:.0f}}%")

    def _finish(self) -> None:
        run, app = self._run, self._app
        for output in app.outputs:
            size = int(amount(output.size_kb, run.names) * 1024)
            path, text = self._text(output.path), self._text(output.text or "{checksum}")
            if path == "/dev/stdout":
                self._print(output.text)
                continue
            path, digest = self._write(path, text, size)
            run.record.outputs[path] = digest
        for path in map(self._text, app.removes):
            if self._proc.files.find(path):
                self._proc.files.unlink(path)
        self._print(app.end_text)
        self._programs.end(run, "finished", 0)

    def _stop(self) -> None:
        run, programs = self._run, self._programs
        if run.full_host:
            victim = run.pids[run.hosts.index(run.full_host)]
            programs.end(run, "out_of_memory", 128 + SIGKILL)
            programs.executor.running.kill_for_memory(victim)
            return
        failure = self._app.failures[run.failure]
        if failure.once:
            programs.state.spent_failures.append(failure_key(self._app, run.failure, run.record))
        self._print(failure.message, 2)
        run.record.note_error(self._text(failure.message))
        programs.end(run, "failed", failure.status)
