"""Changes word by word, and the white space that git finds fault with."""

import re
from collections.abc import Callable, Iterator

from simcore.shell.commands.git.comparing import line_changes
from simcore.shell.commands.git.storage.basics import Charge

_WORD = re.compile(r"[^ \t\r\n]+")


def word_changes(old: str, new: str, mark: Callable[[str, str], str], charge: Charge) -> str:
    """The new text, with what went and what came. `mark` takes - or + and a piece of a line."""

    def marked(sign: str, text: str) -> str:
        return "\n".join(piece and mark(sign, piece) for piece in text.split("\n"))

    if not new:
        return marked("-", old)
    charge((len(old) + len(new)) // 2)
    before, after = [*_WORD.finditer(old)], [*_WORD.finditer(new)]
    pieces, at = list[str](), 0
    for gone, come in line_changes([w[0] for w in before], [w[0] for w in after], charge):
        end = after[come.stop - 1].end() if come.stop else 0
        start = after[come.start].start() if come else end
        removed = old[before[gone.start].start() : before[gone[-1]].end()] if gone else ""
        pieces += new[at:start], marked("-", removed), marked("+", new[start:end])
        at = end
    return "".join(pieces) + new[at:]


def blemishes(line: str) -> str:
    """What is wrong with the white space of an added line, if anything."""
    found = {
        "trailing whitespace": line.removesuffix("\n").endswith((" ", "\t", "\r")),
        "space before tab in indent": " \t" in line[: len(line) - len(line.lstrip(" \t"))],
    }
    return ", ".join(name for name, is_there in found.items() if is_there)


def complaints(path: str, lines: list[str], added: list[range]) -> Iterator[str]:
    """What `git diff --check` says of the added lines."""
    for at in (at for span in added for at in span):
        if re.match(r"(<{7}|={7}|>{7}|\|{7})\s", lines[at]):
            yield f"{path}:{at + 1}: leftover conflict marker\n"
        if problem := blemishes(lines[at]):
            yield f"{path}:{at + 1}: {problem}.\n+" + lines[at].removesuffix("\n") + "\n"
    last = added[-1] if added and added[-1].stop == len(lines) else range(0)
    blank = next((at + 1 for at in reversed(last) if lines[at].strip()), last.start)
    if blank in last:
        yield f"{path}:{blank + 1}: new blank line at EOF.\n"
