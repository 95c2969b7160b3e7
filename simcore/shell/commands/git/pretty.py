"""The ways of showing a commit."""

import re
from datetime import timedelta, timezone
from functools import cached_property
from typing import Final

from simcore.shell.clock import format_time, moment
from simcore.shell.commands.git.recording import zone_text
from simcore.shell.commands.git.session import Session, number_of
from simcore.shell.commands.git.storage.basics import HEADS, REMOTES, TAGS, fatal, unsupported
from simcore.shell.commands.git.storage.objects import Commit, Person
from simcore.shell.commands.git.storage.refs import short_name
from simcore.shell.options import Args
from simcore.shell.text import plural

OPTIONS: Final = """
    --oneline  one line for each commit
    --format=FORMAT  oneline, short, medium, full, fuller, or text with %h, %an, %ad, %s and so on
    --pretty[=FORMAT]  the same
    --date=STYLE  short, iso, iso-strict, rfc, relative, unix, raw or format:...
    --decorate[=WHEN]  name the branches and tags at each commit
    --no-decorate
    --abbrev-commit  shorten the hashes
    --abbrev=DIGITS  to this length
    --relative-date  the same as --date=relative
"""
_STYLES: Final = ("oneline", "short", "medium", "full", "fuller")
_DATES: Final = {
    "default": "%a %b %-d %T %Y %z", "short": "%F", "iso": "%F %T %z", "iso8601": "%F %T %z",
    "iso-strict": "%FT%T%:z", "rfc": "%a, %-d %b %Y %T %z", "unix": "%s",
}  # fmt: skip
_DATE_LETTERS: Final = {
    "i": "iso",
    "I": "iso-strict",
    "r": "relative",
    "s": "short",
    "t": "unix",
    "D": "rfc",
}
_PLACEHOLDER: Final = re.compile(
    r"%(?:([<>])\(([0-9]{1,3})(,trunc)?\)%)?"
    r"(C\([^)]{0,40}\)|C(?:red|green|blue|reset)|x[0-9a-f]{2}|[ac].|.)"
)
_UNITS: Final = (("second", 90, 60), ("minute", 90, 60), ("hour", 36, 24))


def _ago(seconds: int) -> str:
    if seconds < 0:
        return "in the future"
    amount = seconds
    for unit, limit, size in _UNITS:
        if amount < limit:
            return f"{plural(amount, unit)} ago"
        amount = (amount + size // 2) // size
    for unit, limit, days in (("day", 14, 1), ("week", 70, 7), ("month", 365, 30)):
        if amount < limit:
            return f"{plural((amount + days // 2) // days, unit)} ago"
    years, months = divmod((amount * 24 + 365) // 730, 12)
    if amount >= 5 * 365:
        years, months = (amount + 183) // 365, 0
    return plural(years, "year") + f", {plural(months, 'month')}" * bool(months) + " ago"


def date_text(git: Session, person: Person, style: str = "default") -> str:
    if style == "relative":
        return _ago(git.proc.now // 1000 - person.time)
    if style == "raw":
        return f"{person.time} {zone_text(person.zone)}"
    if not (style in _DATES or style.startswith("format:")):
        raise unsupported(f"the date format '{style}'")
    time, zone = person[1:] if 0 <= person.time < 1 << 37 and abs(person.zone) < 86400 else (0, 0)
    git.proc.charge(25 + 20 * style.count("%"))
    when = moment(1000 * time, timezone(timedelta(seconds=zone)))
    return format_time(_DATES.get(style, style.removeprefix("format:")), when)


def one_line(git: Session, sha: str) -> str:
    return f"{git.objects.short(sha)} {git.objects.commit(sha).subject}"


class Pretty:
    def __init__(self, git: Session, args: Args) -> None:
        self._git = git
        given = args.last_of("oneline", "format", "pretty")
        self.style = "oneline" if given == "oneline" else (given and args[given]) or "medium"
        if not (self.style in _STYLES or "%" in self.style or "format:" in self.style):
            if self.style in ("raw", "email", "reference"):
                raise unsupported(f"the format '{self.style}'")
            raise fatal(f"invalid --pretty format: {self.style}")
        self.separates = self.style in _STYLES[1:] or self.style.startswith("format:")
        """Whether a newline goes between commits, and not after each."""
        self._is_short = "oneline" in args or "abbrev-commit" in args
        self._date = args.get("date") or ("relative" if "relative-date" in args else "default")
        digits = max(number_of(args.get("abbrev") or "0"), 4)
        self._short = (lambda sha: sha[:digits]) if "abbrev" in args else git.objects.short
        when = args.last_of("decorate", "no-decorate")
        self._decorates = (
            git.proc.isatty() if when is None else when == "decorate" and args[when] != "no"
        )

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        git, names = self._git, dict[str, list[str]]()
        current = git.refs.target("HEAD")
        for sha in git.objects.shallow:
            names[sha] = [git.paint("bold blue", "grafted")]
        if git.head:
            arrow = git.paint("bold green", short_name(current or ""))
            names.setdefault(git.head, []).append(
                git.paint("bold cyan", "HEAD" + " -> " * bool(current)) + arrow
            )
        for kind, colour, label in (
            (TAGS, "yellow", "tag: "),
            (REMOTES, "red", ""),
            (HEADS, "green", ""),
        ):
            for ref, sha in reversed(git.refs.under(kind).items()):
                if ref != current:
                    target = git.objects.peel(sha) if label else sha
                    names.setdefault(target, []).append(
                        git.paint(f"bold {colour}", label + short_name(ref))
                    )
        return names

    def _decoration(self, sha: str) -> str:
        names = self._names.get(sha)
        return f" ({', '.join(names)})" if names else ""

    def text(self, sha: str) -> str:
        git, commit, style = self._git, self._git.objects.commit(sha), self.style
        git.proc.charge(20 + len(commit.message) // 16)
        if style not in _STYLES:
            git.proc.charge(len(style) + style.count("%") * len(commit.message) // 64)
            template = (
                style.partition(":")[2] if style.startswith(("format:", "tformat:")) else style
            )
            text = _PLACEHOLDER.sub(lambda found: self._padded(found, sha, commit), template)
            return text + "\n" * bool(template and not self.separates)
        name = self._short(sha) if self._is_short else sha
        names = self._decoration(sha) if self._decorates else ""
        if style == "oneline":
            return f"{git.paint('yellow', name)}{names} {commit.subject}\n"
        lines = [git.paint("yellow", f"commit {name}") + names]
        if len(commit.parents) > 1:
            lines.append(f"Merge: {' '.join(map(git.objects.short, commit.parents))}")
        if style == "fuller":
            for role, person in (("Author", commit.author), ("Commit", commit.committer)):
                lines += [
                    f"{role}:     {person.who}",
                    f"{role}Date: {date_text(git, person, self._date)}",
                ]
        else:
            lines.append(f"Author: {commit.author.who}")
            lines += [f"Date:   {date_text(git, commit.author, self._date)}"] * (style == "medium")
            lines += [f"Commit: {commit.committer.who}"] * (style == "full")
        message = commit.message.strip("\n").rstrip()
        if message:
            shown = message.partition("\n\n")[0] if style == "short" else message
            lines += ["", *(f"    {line.rstrip().expandtabs()}" for line in shown.split("\n"))]
        return "".join(f"{line}\n" for line in lines)

    def _padded(self, found: re.Match[str], sha: str, commit: Commit) -> str:
        text, width = self._field(found[4], sha, commit), int(found[2] or 0)
        if found[3] and len(text) > width:
            text = f"{text[: width - 2]}.."
        return text.rjust(width) if found[1] == ">" else text.ljust(width)

    def _field(self, code: str, sha: str, commit: Commit) -> str:
        git, short = self._git, self._short
        if code[0] == "C" and code[1:]:
            words = code[1:].strip("()").split()
            colours = " ".join(
                w
                for w in words
                if w in ("bold", "red", "green", "yellow", "blue", "magenta", "cyan")
            )
            return git.paint(colours, "|").partition("|")[0] or "\x1b[m" * git.has_colour
        if code[0] == "x" and code[1:]:
            return chr(int(code[1:], 16))
        if code[0] in "ac" and code[1:] and code[1] in "nNeEdiIrstD":
            person = commit.author if code[0] == "a" else commit.committer
            name, _, email = person.who.removesuffix(">").rpartition(" <")
            if code[1] in "nNeE":
                return name if code[1] in "nN" else email
            return date_text(git, person, _DATE_LETTERS.get(code[1], self._date))
        if code in "dD":
            return self._decoration(sha) if code == "d" else self._decoration(sha)[2:-1]
        fields = {
            "H": sha, "h": short(sha), "T": commit.tree, "t": short(commit.tree),
            "P": " ".join(commit.parents), "p": " ".join(map(short, commit.parents)),
            "s": commit.subject, "b": commit.message.partition("\n\n")[2], "B": commit.message,
            "n": "\n", "%": "%",
        }  # fmt: skip
        if code not in fields:
            raise unsupported(f"the placeholder '%{code}'")
        return fields[code]
