"""An exercise that has been read, and one student's variant of it."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Final

from msgspec import Struct

from simcore.datafiles import Document, FileError, Problem
from simcore.errors import InputError
from simcore.exercises.definition import OnSite, Rules
from simcore.formulas import FormulaError
from simcore.formulas.templates import fill, formulas_in
from simcore.lab.queries import Aid
from simcore.shell.material import Stock
from simcore.sites.model import Site

DEFINITION: Final = "exercise.yaml"
LESSON: Final = "lesson.md"
ENDING: Final = "ending.md"
SOLUTION: Final = "solution.sh"
SETUP: Final = "setup.sh"
MATERIAL: Final = "material/"
SITE: Final = "site"


class Variant(Struct, frozen=True):
    """One student's numbers. They give answers away, so they stay on the server."""

    seed: int
    values: dict[str, Any]
    best: dict[str, Any] | None = None
    results: tuple[float | None, ...] = ()  # of all that the search for `best` tried, in order
    site: str = ""  # the key of the site for which it was drawn
    obeys_site: bool = False  # it is proven under the site's rules at submission, so they hold
    estimates: bytes = b""  # of those results, packed, as only a later search reads them


@dataclass(frozen=True, eq=False)
class Exercise:
    files: Mapping[str, bytes]
    document: Document
    rules: Rules
    course_material: Stock = field(default_factory=Stock)
    """What the course in which it is given has stored."""
    site: Site | None = None
    """The site for which new variants are drawn."""
    find_site: Callable[[str], Site] | None = None
    """By its key, the site of an earlier variant."""

    def site_of(self, variant: Variant) -> Site | None:
        if not variant.site or self.on_site.takes == "nothing":
            return None
        if self.site and self.site.key == variant.site:
            return self.site
        assert self.find_site
        return self.find_site(variant.site)

    @cached_property
    def on_site(self) -> OnSite:
        given, cluster = self.rules.on_site, self.document.data.get("cluster")
        if isinstance(given, OnSite):
            return given
        if given or cluster is None:
            return OnSite(takes=given or "whole")
        return OnSite(takes="nothing" if str(cluster) in self.files else "names")

    @cached_property
    def texts(self) -> dict[str, str]:
        """The files in which formulas may stand."""
        own = (name for name in self.files if not name.startswith(MATERIAL))
        return {name: self.text(name) for name in own if self.is_text(name)}

    @cached_property
    def roles(self) -> frozenset[str]:
        """The fields of `site` that it uses, unless it has given that name to something else."""
        rules = self.rules
        if SITE in (*rules.vary, *rules.reruns, *rules.commands, *rules.trials, *rules.measures):
            return frozenset()
        return frozenset(re.findall(r"\bsite\.(\w+)", "\n".join(self.texts.values())))

    @cached_property
    def material(self) -> Stock:
        """What its own folder holds for downloads."""
        own = (name for name in self.files if name.startswith(MATERIAL))
        if not (files := {name.removeprefix(MATERIAL): self.files[name] for name in own}):
            return Stock()
        from simcore.shell.stocking import stock_of

        try:
            return stock_of(files)
        except InputError as error:
            name, _, cause = str(error).partition(": ")
            raise FileError(Problem(MATERIAL + name, 0, cause)) from None

    @property
    def title(self) -> str:
        return self.rules.title

    @property
    def points(self) -> float:
        return sum(check.points for check in self.rules.checks)

    @property
    def takes_hand_ins(self) -> bool:
        return any(check.hand_in for check in self.rules.checks)

    @property
    def leaderboard(self) -> bool:
        return self.rules.best is not None

    @property
    def predicts(self) -> bool:
        questions = self.document.data.get("questions")
        asked = questions.values() if isinstance(questions, dict) else ()
        return any(isinstance(each, dict) and each.get("prediction") for each in asked)

    @property
    def hidden(self) -> frozenset[Aid]:
        # Either would let a student look at the outcome before predicting it.
        peeks: tuple[Aid, ...] = ("rewind", "what_if") if self.predicts else ()
        return frozenset((*self.rules.hide, *peeks))

    def attempts(self, folder: str) -> list[str]:
        return sorted(name for name in self.files if re.fullmatch(rf"{folder}/[^/]+\.sh", name))

    def is_text(self, name: str) -> bool:
        content = self.files[name]
        return b"\0" not in content and "\ufffd" not in content.decode(errors="replace")

    def text(self, name: str) -> str:
        try:
            return self.files[name].decode("utf-8-sig").replace("\r\n", "\n")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise FileError(Problem(name, line, "not UTF-8 text: save the file as UTF-8")) from None

    def filled(self, name: str, names: Mapping[str, Any]) -> str:
        """A text file with its formulas filled in; empty if there is no such file."""
        text = self.text(name) if name in self.files else ""
        try:
            return fill(text, names)
        except FormulaError as error:
            lines = (line for line, formula in formulas_in(text) if f"`{formula}`" in str(error))
            raise FileError(Problem(name, next(lines, 0), str(error))) from None

    @contextmanager
    def blame(self, *place: str | int) -> Iterator[None]:
        """Report any error in the block at that place in exercise.yaml."""
        try:
            yield
        except FileError:
            raise
        except InputError as error:
            raise FileError(self.document.problem(place, str(error))) from None
