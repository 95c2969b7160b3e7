"""Finds near-identical texts by the short runs of tokens that they share.

Numbers, spaces, comments and the names of variables are ignored, since variants differ in the
first and a copier changes the others.
"""

import keyword
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

# A pair is reported if this share of the shorter text's runs is in the other text too.
NEAR = 0.7
FEWEST_RUNS = 20
_CODE_RUN, _OTHER_RUN = 8, 4
# Each text is compared in full with only a few others, so that time grows as the class does.
_HOLDERS, _CANDIDATES = 20, 3
_SMALLEST_CROWD = 5

_CODE = (".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".py")
_KEYWORDS = {*keyword.kwlist, "int", "long", "double", "float", "char", "void", "struct", "do"}
_TOKEN = re.compile(r"\w+|\S")
_C_COMMENT = re.compile(r"//.*|/\*(?s:.*?)(?:\*/|\Z)")
_COMMENT = re.compile(r"(?<!\S)#(?!SBATCH).*")
_VARIABLE = re.compile(r"\$\{?\w+\}?|(?<![\w-])\w+(?==| in )")
_NAME = re.compile(r"\b[A-Za-z_]\w*+(?! ?\()")

Tokens = tuple[str, ...]


class Text(NamedTuple):
    name: str
    content: str

    @property
    def is_code(self) -> bool:
        return self.name.lower().endswith(_CODE)

    def tokens(self) -> list[Tokens]:
        """The tokens of each line."""
        is_c = self.is_code and not self.name.endswith(".py")
        comment = _C_COMMENT if is_c else _COMMENT
        text = comment.sub(lambda found: "\n" * found[0].count("\n"), self.content)
        if self.is_code:
            text = _NAME.sub(lambda name: name[0] if name[0] in _KEYWORDS else "x", text)
        else:
            text = _VARIABLE.sub("$", text)
        text = re.sub(r"\d+(?:\.\d+)?", "0", text)
        return [tuple(_TOKEN.findall(line)) for line in text.split("\n")]


class Given:
    """What the exercise itself shows, such as the lesson's commands. Anyone may have that."""

    def __init__(self, texts: Iterable[Text]) -> None:
        self.lines: set[Tokens] = set()
        for name, content in texts:
            # A lesson has lines of every language.
            for kind in ("", ".c", ".py") if name.endswith(".md") else (name,):
                self.lines.update(Text(kind, content).tokens())

    def runs(self, text: Text) -> Iterator[tuple[int, list[int]]]:
        """A hash of each run of the text's own tokens, and the numbers of its lines."""
        lines = (each for each in enumerate(text.tokens()) if each[1] not in self.lines)
        own = [(token, number) for number, tokens in lines for token in tokens]
        length = _CODE_RUN if text.is_code else _OTHER_RUN
        for start in range(len(own) - length + 1):
            tokens, numbers = zip(*own[start : start + length], strict=True)
            yield hash(tokens), list(numbers)

    def fingerprint(self, texts: Iterable[Text]) -> set[int]:
        return {run for text in texts for run, _ in self.runs(text)}

    def marked(self, text: Text, other: set[int]) -> list[tuple[str, bool]]:
        """Return each line, and whether it has a run that is in the `other` fingerprint."""
        shared = {number for run, numbers in self.runs(text) if run in other for number in numbers}
        return [(line, number in shared) for number, line in enumerate(text.content.split("\n"))]


class Match(NamedTuple):
    first: int
    second: int
    share: float
    runs: int


def near_pairs(prints: Mapping[int, set[int]]) -> list[Match]:
    """Pair each text with those nearest to it. What most of the class has is ignored."""
    counts = Counter(run for runs in prints.values() for run in runs)
    crowd = max(_SMALLEST_CROWD, sum(map(bool, prints.values())) // 2)
    own = {key: {run for run in runs if counts[run] <= crowd} for key, runs in prints.items()}
    holders = defaultdict[int, list[int]](list)
    found = []
    for key in sorted(own, key=lambda key: (-len(own[key]), key)):
        if len(runs := own[key]) < FEWEST_RUNS:
            break
        votes = Counter(other for run in runs for other in holders.get(run, ()))
        for other, _ in votes.most_common(_CANDIDATES):
            if (shared := len(runs & own[other])) >= max(FEWEST_RUNS, NEAR * len(runs)):
                found.append(Match(other, key, shared / len(runs), shared))
        for run in runs:
            if counts[run] > 1 and len(holders[run]) < _HOLDERS:
                holders[run].append(key)
    return found
