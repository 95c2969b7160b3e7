"""The `#SBATCH` lines of a batch script, as sbatch reads them and as the editor checks them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from simcore.advice import Mark
from simcore.slurm.errors import BAD_OPTION, RejectedError
from simcore.slurm.launch import foreign
from simcore.slurm.launch.options import Options, apply, check_together, parse_words

_BLANK = " \t\r\v\f"
_HET_SEPARATORS = ("hetjob", "packjob")
_NEAR_MISS = re.compile(
    r"\s*(?:SBATCH|#[ _]?(?:SBATCH|SBTACH|SBACTH|SBATH|BATCH)|#[Ss]batch)\s+[-–—]"
)
_PASTED = (
    (
        re.compile(r"\s-?[‐‑–—−]"),
        "The dash is a typographic one, as when pasted: retype it as - or --.",
    ),
    (re.compile("[‘’“”]"), 'Curly quotes are not quotes to Slurm: retype them as ".'),
    (
        re.compile("\N{NO-BREAK SPACE}"),
        "A space here is a no-break space, as when pasted: retype it.",
    ),
)
_DOS_REPAIR = "The file has Windows line ends. Repair it with: dos2unix FILE"


class Directive(NamedTuple):
    line: int
    words: list[str]


def check_script(script: str) -> None:
    if not script:
        raise RejectedError("Batch script is empty!")
    if not script.strip(_BLANK + "\n"):
        raise RejectedError("Batch script contains only whitespace!")
    if not script.startswith("#!"):
        raise RejectedError(
            "This does not look like a batch script.  The first",
            "line must start with #! followed by the path to an interpreter.",
            "For instance: #!/bin/sh",
        )
    if "\0" in script:
        raise RejectedError(
            "The Slurm controller does not allow scripts that", "contain a NULL character '\\0'."
        )
    if "\r\n" in script:
        raise RejectedError(
            "Batch script contains DOS line breaks (\\r\\n)",
            "instead of expected UNIX line breaks (\\n).",
        )


def split_words(text: str, place: str) -> list[str]:
    """Quotes group and a backslash protects a quote or `#`, but nothing is expanded."""
    words: list[str] = []
    word: list[str] | None = None
    quote, escaped, start = "", False, 0
    text = text.lstrip(_BLANK).removesuffix("\\")
    if text.startswith(":"):
        raise RejectedError(f"{place}: Unexpected `:` in [{text}]", level="fatal: ")
    for position, char in enumerate(text):
        if char in _BLANK and not quote:
            if word is not None:
                words.append("".join(word))
                start = position
            word, escaped = None, False
            continue
        if char == "#" and not quote and not escaped:
            break
        word = [] if word is None else word
        if escaped:
            word.append(char)
            escaped = False
        elif char == "\\":
            escaped = True
        elif char == quote or (char in "\"'" and not quote):
            quote = "" if quote else char
        else:
            word.append(char)
    if quote:
        raise RejectedError(f"{place}: Unmatched `{quote}` in [{text[start:]}]", level="fatal: ")
    return words if word is None else [*words, "".join(word)]


def _header(script: str) -> Iterator[tuple[int, str]]:
    """The numbered lines before the first command."""
    for number, line in enumerate(script.split("\n"), 1):
        if line.lstrip(_BLANK)[:1] not in ("", "#"):
            return
        yield number, line


def scan(script: str, name: str) -> Iterator[Directive]:
    for number, line in _header(script):
        if line.startswith("#SBATCH"):
            yield Directive(number, split_words(line[7:], f"{name}: line {number}"))


def apply_words(options: Options, words: list[str]) -> Options:
    args = parse_words("sbatch", words)
    apply(options, args.options)
    if args.operands:
        message = f"Invalid directive found in batch script: {args.operands[0]}"
        raise RejectedError(message, status=BAD_OPTION)
    return options


def read_directives(script: str, name: str, *, ignore_foreign: bool = False) -> list[Options]:
    """The options of each component of the job; an ordinary job has one."""
    components: list[list[str]] = [[]]
    for directive in scan(script, name):
        if directive.words and directive.words[0].lower() in _HET_SEPARATORS:
            components.append([])
        else:
            components[-1] += directive.words
    found = [apply_words({}, words) for words in components]
    if not ignore_foreign and "ignore-pbs" not in found[0]:
        for prefix, translate in (("#BSUB", foreign.from_lsf), ("#PBS", foreign.from_pbs)):
            lines = re.findall(rf"^{prefix}(.*)", script, re.MULTILINE)
            if words := [word for line in lines for word in split_words(line, name)]:
                found[0] = apply({}, translate(words)) | found[0]
    return found


def lint(script: str) -> list[Mark]:
    """What sbatch would refuse, and the directives that it would not obey as they were meant."""
    problems = [Mark(1, "error", _DOS_REPAIR)] if "\r\n" in script else []
    script = script.replace("\r\n", "\n")
    if "\r" in script.partition("\n")[0]:
        return [Mark(1, "error", "The file has old Mac line ends. Repair it with: tr '\\r' '\\n'")]
    try:
        check_script(script)
    except RejectedError as error:
        problems.append(Mark(1, "error", " ".join(error.messages)))
    options: Options = {}
    for number, line in _header(script):
        if line.startswith("#SBATCH"):
            problems += _lint_directive(number, line[7:], options)
    return sorted([*problems, *ignored_directives(script)], key=lambda mark: mark.line)


def ignored_directives(script: str) -> Iterator[Mark]:
    """The lines that look like directives, but that sbatch passes over in silence."""
    header = dict(_header(script))
    for number, line in enumerate(script.split("\n"), 1):
        if line.startswith("#SBATCH"):
            if number not in header:
                yield Mark(
                    number, "warning", "Slurm ignores #SBATCH lines after the first command."
                )
        elif _NEAR_MISS.match(line):
            message = "This is no directive: write #SBATCH at the very start of the line."
            yield Mark(number, "warning", message)


def _lint_directive(number: int, text: str, options: Options) -> Iterator[Mark]:
    causes = [cause for pattern, cause in _PASTED if pattern.search(text.partition("#")[0])]
    try:
        words = split_words(text, f"line {number}")
        if words and words[0].lower() in _HET_SEPARATORS:
            options.clear()
            return
        given = apply_words({}, words)
        check_together(options | given)
    except RejectedError as error:
        yield Mark(number, "error", " ".join(causes) or str(error))
        return
    options.update(given)
    if any("$" in value or value.startswith("~") for value in given.values()):
        causes.append("Variables and ~ are not expanded in #SBATCH lines.")
    if clock := re.fullmatch(r"([0-9]+):([0-9]+)", given.get("time", "")):
        meaning = f"{int(clock[1])} min {int(clock[2])} s"
        causes.append(f"{clock[0]} means {meaning}. For hours, write {clock[0]}:00.")
    yield from (Mark(number, "warning", cause) for cause in causes)
