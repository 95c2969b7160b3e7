"""The file of hosts that a user has trusted."""

import hmac
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

from simcore.remote.keys.public import PublicKey, parse_line
from simcore.shell import patterns


class Known(NamedTuple):
    number: int
    line: str
    key: PublicKey


def host_matches(name: str, wanted: Iterable[str]) -> bool:
    """Patterns have * and ?, and one that starts with ! rules the name out."""
    fitting = [
        pattern
        for pattern in wanted
        if patterns.matches(pattern.removeprefix("!").replace("[", r"\["), name)
    ]
    return bool(fitting) and not any(pattern.startswith("!") for pattern in fitting)


def _is_hash_of(name: str, field: str) -> bool:
    try:
        salt, digest = map(b64decode, field.split("|")[2:])
    except ValueError:
        return False
    return hmac.digest(salt, name.encode(), "sha1") == digest


def entries_for(name: str, text: str) -> Iterator[Known]:
    for number, line in enumerate(text.split("\n"), 1):
        if found := parse_line(line):
            hosts, key = found
            is_hashed = hosts.startswith("|1|")
            if _is_hash_of(name, hosts) if is_hashed else host_matches(name, hosts.split(",")):
                yield Known(number, line, key)


def with_hashed_names(text: str, random: Random) -> str:
    """Each name gets a line of its own. Patterns stay as they are."""
    lines = []
    for line in text.split("\n"):
        hosts = found[0] if (found := parse_line(line)) else ""
        if not hosts or set(hosts) & set("|*?!@ "):
            lines.append(line)
            continue
        for name in hosts.lower().split(","):
            salt = random.randbytes(20)
            digest = hmac.digest(salt, name.encode(), "sha1")
            parts = (b64encode(part).decode() for part in (salt, digest))
            lines.append(f"|1|{'|'.join(parts)}{line.lstrip().removeprefix(hosts)}")
    return "\n".join(lines)
