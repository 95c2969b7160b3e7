"""The locale that the variables choose, and the order of text in it."""

import re
import unicodedata
from collections.abc import Callable
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits
from typing import Final, TypeAlias

Variables: TypeAlias = Callable[[str], str | None]

INSTALLED: Final = ("C", "C.utf8", "POSIX", "en_GB.utf8", "en_US.utf8")
_SPELLING: Final = re.compile(r"\.utf-?8$", re.IGNORECASE)
_COUNTED: Final = f"${digits}{ascii_letters}"
_IGNORED: Final = "".join(char for char in map(chr, range(128)) if char not in _COUNTED)
_LETTERS: Final = str.maketrans("", "", _IGNORED)
_CASES: Final = str.maketrans(
    f"${digits}{ascii_lowercase}{ascii_uppercase}", "1" * 37 + "2" * 26, _IGNORED
)
_PLACES: Final = str.maketrans(_COUNTED, "\x7f" * len(_COUNTED))


def chosen(variables: Variables, category: str) -> str:
    return variables("LC_ALL") or variables(category) or variables("LANG") or "POSIX"


def _installed(variables: Variables, category: str) -> str:
    name = _SPELLING.sub(".utf8", chosen(variables, category))
    return name if name in INSTALLED else "C"


def counts_bytes(variables: Variables) -> bool:
    """Whether a character is a byte. Only a variable that says so makes it one."""
    return chosen(variables, "LC_CTYPE") == "C" or variables("LC_ALL") == "POSIX"


def collation(variables: Variables) -> Callable[[str], str] | None:
    """What to sort text by. None is by its bytes, as in C and C.UTF-8."""
    return _as_in_a_dictionary if _installed(variables, "LC_COLLATE").startswith("en_") else None


def _as_in_a_dictionary(text: str) -> str:
    """Letters and digits decide first, then accents, then capitals, and last the other signs."""
    plain, accents = text, ""
    if not text.isascii():
        marked = unicodedata.normalize("NFD", text)
        plain = "".join(char for char in marked if not unicodedata.combining(char))
        accents = "".join(
            char if unicodedata.combining(char) else "1" for char in marked.translate(_LETTERS)
        )
    letters = plain.translate(_LETTERS).casefold()
    levels = letters, accents or "1" * len(letters), plain.translate(_CASES)
    return "\0".join([*levels, plain.translate(_PLACES), text])
