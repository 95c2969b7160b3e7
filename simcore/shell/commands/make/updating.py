"""Bringing goals up to date: a walk over their prerequisites that starts jobs as it goes."""

from contextlib import suppress
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from simcore.shell.commands.make import recipes
from simcore.shell.commands.make.database import Place
from simcore.shell.commands.make.expansion import Expander
from simcore.shell.commands.make.functions import stem_of
from simcore.shell.commands.make.targets import Target, Targets, stamp_of
from simcore.shell.commands.make.variables import scopes_of
from simcore.shell.fs import FsError

MAX_JOBS: Final = 64
OUT_OF_DATE: Final = 1
FAILED: Final = 2


class Visit(Struct, array_like=True):
    key: str
    goal: str
    next: int = 0
    """The position in the target's `needs`."""


class Updater(Struct):
    """With `for_makefiles`, the goals are the makefiles, which -n and -q do not spare."""

    targets: Targets
    goals: list[str]
    """Those that have not been begun, the next one last."""
    for_makefiles: bool = False
    begun: dict[str, bool] = {}
    """The unfinished goals, and whether any command has run for each."""
    stack: list[Visit] = []
    waiting: list[Visit] = []
    jobs: list[tuple[Visit, recipes.Job]] = []
    status: int = 0
    is_stopping: bool = False

    @property
    def is_finished(self) -> bool:
        has_work = self.goals or self.begun or self.stack or self.waiting
        return not self.jobs and (self.is_stopping or not has_work)

    def step(self, expander: Expander) -> bool:
        """Do one small thing. False if there is nothing to do until a command ends."""
        expander.proc.charge(5 + len(self.jobs) + len(self.begun))
        for entry in self.jobs:
            if not entry[1].lines:
                self.jobs.remove(entry)
                self._end_job(expander, *entry)
                return True
            if entry[1].advance(expander):
                return True
        is_serial = ".NOTPARALLEL" in expander.database.special
        slots = 1 if is_serial else min(expander.settings.jobs or MAX_JOBS, MAX_JOBS)
        if self.is_stopping or len(self.jobs) >= slots:
            return False
        if self.stack:
            self._visit(expander, self.stack[-1])
        elif goal := next((goal for goal in self.begun if self.targets[goal].is_finished), None):
            self._report(expander, self.targets[goal], self.begun.pop(goal))
        elif self.goals:
            self._enter(expander, self.goals[-1], None)
            self.begun[self.goals.pop()] = False
        else:
            return self._resume(expander)
        return True

    def _has(self, expander: Expander, flag: str) -> bool:
        if self.for_makefiles and (flag != "always-make" or expander.settings.restarts):
            return flag == "keep-going" and flag in expander.settings.flags
        return flag in expander.settings.flags

    def _enter(self, expander: Expander, key: str, parent: Visit | None) -> None:
        target = self.targets.meet(expander, key)
        if target.state == "new":
            target.needs = [name for name, _ in self.targets.sources(expander, key)]
            target.state, target.parent = "open", parent.key if parent else ""
            self.stack.append(Visit(key, parent.goal if parent else key))

    def _resume(self, expander: Expander) -> bool:
        for visit in self.waiting:
            target = self.targets[visit.key]
            expander.proc.charge(1 + len(target.needs) // 8)
            if all(self.targets[name].is_finished for name in target.needs):
                self.waiting.remove(visit)
                self.stack.append(visit)
                return True
        return False

    def _visit(self, expander: Expander, visit: Visit) -> None:
        target = self.targets[visit.key]
        if visit.next < len(target.needs):
            name = target.needs[visit.next]
            if self.targets.meet(expander, name).state == "open":
                expander.effects.warn(f"Circular {target.name} <- {name} dependency dropped.")
                self._drop(visit.key, name)
            else:
                self._enter(expander, name, visit)
                visit.next += 1
            return
        expander.proc.charge(len(target.needs))
        states = {self.targets[name].state for name in target.needs}
        if states - {"done", "failed"} or target.state == "running":
            if target.state != "running":
                target.state = "waiting"
                self.waiting.append(visit)
        elif "failed" in states:
            target.state = "failed"
            is_dry = self._has(expander, "just-print") or self._has(expander, "question")
            if visit.key == visit.goal and not (is_dry or self._is_optional(expander, visit)):
                expander.effects.warn(f"Target '{target.name}' not remade because of errors.")
        elif not target.is_finished and not self._decide(expander, visit, target):
            return
        self.stack.pop()

    def _drop(self, key: str, name: str) -> None:
        target = self.targets[key]
        assert target.rule
        target.needs = [each for each in target.needs if each != name]
        target.rule = replace(
            target.rule,
            prerequisites=tuple(each for each in target.rule.prerequisites if each != name),
            order_only=tuple(each for each in target.rule.order_only if each != name),
        )

    def _decide(self, expander: Expander, visit: Visit, target: Target) -> bool:
        """Its prerequisites are up to date. False if its intermediate files must now be made."""
        if not target.rule and not target.stamp:
            needed = f", needed by '{self.targets[target.parent].name}'" if target.parent else ""
            ending = "." if self._has(expander, "keep-going") else ".  Stop."
            self._fail(expander, visit, f"No rule to make target '{target.name}'{needed}{ending}")
        elif target.is_due:
            self._remake(expander, visit, target)
        elif self._is_out_of_date(expander, visit.key):
            target.is_due, target.state = True, "open"
            target.needs = [name for name in target.prerequisites if not self._is_done(name)]
            visit.next = 0
            return False
        else:
            target.state = "done"
        return True

    def _is_done(self, name: str) -> bool:
        return self.targets[name].state == "done"

    def _is_out_of_date(self, expander: Expander, key: str) -> bool:
        target = self.targets[key]
        if not target.rule:
            return False
        is_unconditional = key != target.name and not target.prerequisites  # `name::` alone
        if not target.stamp or is_unconditional or self._has(expander, "always-make"):
            return True
        sources = self.targets.sources(expander, key)
        return any(
            matters and self._is_done(name) and self.targets.is_newer(name, target)
            for name, matters in sources
        )

    def _remake(self, expander: Expander, visit: Visit, target: Target) -> None:
        assert target.rule
        if not target.rule.recipe:
            parts = [self.targets[name] for name in target.prerequisites if "\0" in name]
            target.stamp = next((p.stamp for p in reversed(parts) if p.was_run), target.stamp)
            target.state = "done"
            return
        is_question = self._has(expander, "question")
        own = self.targets.automatic_variables(expander, target, self._has(expander, "always-make"))
        with expander.within(own, *scopes_of(expander, self.targets.lineage(visit.key))):
            only_prints = self._has(expander, "just-print")
            job = recipes.prepare(expander, target.name, target.rule.recipe, only_prints)
        siblings = [self.targets.meet(expander, name) for name in target.rule.targets]
        if is_question and any("+" not in line.prefixes for line in job.lines):
            self._answer_question()
            return
        for each in (target, *siblings):
            each.state, each.path = "running", each.name
        target.was_run = True
        self.begun[visit.goal] = self.begun.get(visit.goal, False) or bool(job.lines)
        self.jobs.append((visit, job))

    def _answer_question(self) -> None:
        self.status, self.is_stopping = max(self.status, OUT_OF_DATE), True

    def _end_job(self, expander: Expander, visit: Visit, job: recipes.Job) -> None:
        target = self.targets[visit.key]
        assert target.rule
        if self._has(expander, "question") and job.failure.endswith(f"] Error {OUT_OF_DATE}"):
            self._answer_question()
        elif job.failure:
            was_killed = "] Error " not in job.failure
            deletes = was_killed or ".DELETE_ON_ERROR" in expander.database.special
            self._fail(expander, visit, job.failure, deletes)
        for each in (target, *(self.targets[name] for name in target.rule.targets)):
            is_assumed = job.only_prints or expander.database.lists(".PHONY", each.name)
            each.stamp = None if is_assumed else stamp_of(expander.proc, each.name)
            each.state = "failed" if job.failure else "done"

    def _is_optional(self, expander: Expander, visit: Visit) -> bool:
        return self.for_makefiles and expander.database.makefiles[visit.goal] is None

    def _fail(self, expander: Expander, visit: Visit, message: str, deletes: bool = False) -> None:
        self.targets[visit.key].state = "failed"
        if self._is_optional(expander, visit):
            return
        if self.for_makefiles and not self.targets[visit.goal].stamp:
            place = expander.database.makefiles[visit.goal] or Place()
            expander.effects.warn(f"{visit.goal}: No such file or directory", place)
        expander.effects.warn(f"*** {message}")
        if deletes:
            self._delete_if_changed(expander, self.targets[visit.key])
        self.status = FAILED
        if not self._has(expander, "keep-going"):
            self.stop(expander)

    def stop(self, expander: Expander) -> None:
        if self.jobs and not self.is_stopping:
            expander.effects.warn("*** Waiting for unfinished jobs....")
        self.status, self.is_stopping = FAILED, True

    def interrupt(self, expander: Expander, signal_name: str) -> None:
        for visit, _ in self.jobs:
            self._delete_if_changed(expander, self.targets[visit.key])
        for _, job in self.jobs:
            if job.pid:
                expander.effects.warn(f"*** {job.describe(signal_name)}")

    def _delete_if_changed(self, expander: Expander, target: Target) -> None:
        stamp = stamp_of(expander.proc, target.name)
        is_kept = _is_precious(expander, target) or expander.database.lists(".PHONY", target.name)
        if stamp and stamp.is_file and stamp != target.stamp and not is_kept:
            expander.effects.warn(f"*** Deleting file '{target.name}'")
            with suppress(FsError):
                expander.proc.files.unlink(target.name)

    def _report(self, expander: Expander, goal: Target, has_run: bool) -> None:
        is_quiet = expander.settings.is_silent(expander.database) or self._has(expander, "question")
        if has_run or is_quiet or self.for_makefiles or goal.state == "failed":
            return
        rule = expander.database.rules.get(goal.name, (None,))[0]
        has_recipe = any(each and each.recipe for each in (rule, goal.rule))
        if has_recipe and not expander.database.lists(".PHONY", goal.name):
            expander.effects.say(f"{expander.effects.name}: '{goal.path}' is up to date.")
        else:
            expander.effects.say(f"{expander.effects.name}: Nothing to be done for '{goal.path}'.")

    def remove_intermediates(self, expander: Expander, goals: list[str]) -> None:
        database, removed = expander.database, []
        for target in self.targets.known.values():
            if not (target.is_intermediate and target.was_run) or target.name in goals:
                continue
            if not (_is_precious(expander, target) or database.covers(".SECONDARY", target.name)):
                with suppress(FsError):
                    if not self._has(expander, "just-print"):
                        expander.proc.files.unlink(target.name)
                    removed.append(target.name)
        if removed and not expander.settings.is_silent(database):
            expander.effects.say(" ".join(["rm", *removed]))


def _is_precious(expander: Expander, target: Target) -> bool:
    patterns = expander.database.special.get(".PRECIOUS", ())
    expander.proc.charge(len(patterns))
    return any(stem_of(pattern, target.name) is not None for pattern in patterns)
