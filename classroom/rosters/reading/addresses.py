"""E-mail addresses, alone or pasted from a mail program."""

import re
from collections.abc import Iterator

_ADDRESS = re.compile(
    r"[\w!#$%&'*+/=?^`{}~-]+(\.[\w!#$%&'*+/=?^`{}~-]+)*@([^\W_][\w-]*\.)+[^\W\d_][\w-]+"
)
# Anything with an @ in it, so that a mistyped address is reported and not passed over.
_WORD = re.compile(r"[^\s<>,;:\"()\[\]|]+")
_NAME_EDGES = " \t\"'<>[]|,;"


def bare_address(text: str) -> str:
    """Strip the wrapping from an address: `Name <address>`, `mailto:` or quotes."""
    if wrapped := re.fullmatch(r"[^<>]*<([^<>]*)>", text):
        text = wrapped[1].strip()
    return re.sub(r"^mailto:", "", text.strip("'\"‘’;,. "), flags=re.IGNORECASE).replace("’", "'")


def is_address(text: str) -> bool:
    return len(text) <= 254 and bool(_ADDRESS.fullmatch(text))


def pasted_entries(line: str) -> Iterator[tuple[str, str]]:
    """Yield each name and address on a line such as `Last, First <a@b.edu>; 'c@d.edu'`.

    Text that belongs to no address comes as a name with an empty address.
    """
    line = re.sub(r"^\s*(to|cc|bcc|an|kopie):|mailto:", "", line, flags=re.IGNORECASE)
    for entry in line.split(";"):
        words = [word for word in _WORD.finditer(entry) if "@" in word[0]]
        end = 0
        for word in words:
            # With one address, its name may stand on either side of it.
            beside = entry[end : word.start()] + (entry[word.end() :] if len(words) == 1 else "")
            end = word.end()
            yield _name(beside), bare_address(word[0])
        if not words and _name(entry):
            yield _name(entry), ""


def _name(text: str) -> str:
    text = re.sub(r"\([^()]*\)|\b\d+\b[.)]?|^\s*[-*•]\s", "", text).replace('"', "")
    # A comma with no space after it separates cells, whose order we cannot know.
    return " ".join(re.sub(r",(?!\s)", " ", text.strip(_NAME_EDGES)).split())
