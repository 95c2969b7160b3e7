"""A student's commands and files, as texts to compare."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from classroom.grading.models import HandIn, Standing
from classroom.labs import journal
from classroom.labs.models import Attempt, Checkpoint, Lab
from classroom.lib.text import storable
from classroom.similarity.matching import Given, Text
from simcore.errors import InputError
from simcore.exercises.exercise import LESSON, SETUP
from simcore.lab import files

MOST_COMMANDS, LONGEST_COMMAND = 500, 500
MOST_FILES, LARGEST_FILE, MOST_VISITED = 30, 32 << 10, 2000


class Work:
    """The files are those of the attempt that counts. The commands are those of every attempt."""

    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        whose = {"membership": lab.membership_id, "assignment": lab.assignment_id}
        best = Standing.objects.filter(**whose).values("best__attempt")
        self.attempt: Attempt = lab.attempts.filter(pk__in=best).first() or lab.current_attempt()
        self.given = Given(self._given())

    def _given(self) -> Iterator[Text]:
        exercise = self.attempt.version.load()
        names = {**self.attempt.variant.values, "user": self.lab.membership.unix_name}
        for name in exercise.texts:
            if name in (LESSON, SETUP) or name.startswith(("files/", "laptop/")):
                with suppress(InputError):
                    yield Text(name, exercise.filled(name, names))

    def commands(self) -> list[Text]:
        steps = self.lab.steps.filter(is_command=True).defer("events").order_by("-number")
        lines = [journal.command_of(step)[:LONGEST_COMMAND] for step in steps[:MOST_COMMANDS]]
        return [Text("", storable("\n".join(reversed(lines))))]

    def files(self) -> list[Text]:
        handed = HandIn.objects.filter(attempt__lab=self.lab, is_picture=False)
        found = dict(islice(self._written(), MOST_FILES))
        found |= {each.path or each.check_name: each.content[:LARGEST_FILE] for each in handed}
        return [Text(name, content) for name, content in found.items()]

    def _written(self) -> Iterator[Text]:
        """The text files at home that were written after the student arrived, and not by a job."""
        steps = self.lab.steps.filter(attempt=self.attempt.number).order_by("number")
        numbers = steps.values_list("number", "now")
        if not (first := numbers.first()) or not (last := numbers.last()):
            return
        try:
            simulation = journal.rebuild(self.lab.pk, last[0]).simulation
        except Checkpoint.DoesNotExist:
            return
        for view in filter(None, (simulation.files, simulation.laptop)):
            for path, inode in islice(files.walk(view, view.cwd), MOST_VISITED):
                is_own = inode.is_file and not inode.writer and inode.mtime >= first[1]
                if is_own and inode.size <= LARGEST_FILE and "/." not in path:
                    content = view.extents(path).stored
                    if content and b"\0" not in content:
                        yield Text(storable(view.place(path)), content.decode(errors="replace"))
