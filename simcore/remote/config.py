"""ssh's settings for one host, from the command line and ~/.ssh/config. The first value wins."""

import re
import shlex
from typing import Final

from msgspec import Struct

from simcore.remote.dialogue import FatalError
from simcore.remote.keys.known_hosts import host_matches
from simcore.remote.keys.loading import expand_home, home_of, read_text
from simcore.shell.command import CommandError
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args

_SWITCH: Final = ("yes", "no", "true", "false")
_CHOICES: Final = {
    **dict.fromkeys(
        ("batchmode", "identitiesonly", "passwordauthentication", "pubkeyauthentication"), _SWITCH
    ),
    **dict.fromkeys(("forwardagent", "addkeystoagent", "forwardx11"), _SWITCH),
    "stricthostkeychecking": (*_SWITCH, "ask", "accept-new", "off"),
    "requesttty": (*_SWITCH, "force", "auto"),
}
_SINGLE: Final = {"hostname", "user", "port", "identityfile", "proxyjump", "loglevel", *_CHOICES}
_OTHERS: Final = {"host", "userknownhostsfile", "preferredauthentications"}
# They tune a connection in ways that a simulated one cannot show.
_WITHOUT_EFFECT: Final = {
    "addressfamily", "checkhostip", "ciphers", "compression", "connectionattempts",
    "connecttimeout", "forwardx11timeout", "forwardx11trusted", "gssapiauthentication",
    "gssapidelegatecredentials", "hostkeyalgorithms", "ipqos", "kbdinteractiveauthentication",
    "kexalgorithms", "macs", "protocol", "pubkeyacceptedalgorithms", "pubkeyacceptedkeytypes",
    "serveralivecountmax", "serveraliveinterval", "tcpkeepalive", "updatehostkeys", "xauthlocation",
}  # fmt: skip
_LACKING: Final = {
    "canonicalizehostname", "certificatefile", "controlmaster", "controlpath", "controlpersist",
    "dynamicforward", "escapechar", "globalknownhostsfile", "hashknownhosts",
    "hostbasedauthentication", "hostkeyalias", "identityagent", "ignoreunknown", "include",
    "localcommand", "localforward", "match", "numberofpasswordprompts", "permitlocalcommand",
    "proxycommand", "remotecommand", "remoteforward", "sendenv", "setenv", "visualhostkey",
}  # fmt: skip
_FLAGS: Final = {
    "l": "user", "p": "port", "P": "port", "i": "identityfile", "J": "proxyjump",
    "A": "forwardagent=yes", "a": "forwardagent=no", "T": "requesttty=no", "t": "requesttty=yes",
    "q": "loglevel=quiet", "v": "loglevel=debug", "X": "forwardx11=yes", "Y": "forwardx11=yes",
}  # fmt: skip


class Settings(Struct, omit_defaults=True):
    """`values` are by their keywords in lower case."""

    alias: str
    values: dict[str, str] = {}
    identities: list[str] = []

    @property
    def name(self) -> str:
        return self.values.get("hostname", self.alias).replace("%h", self.alias).lower()

    @property
    def user(self) -> str:
        return self.values["user"]

    @property
    def port(self) -> int:
        return int(self.values.get("port", 22))

    def is_on(self, keyword: str, usually: bool = False) -> bool:
        return self.values[keyword] in ("yes", "true") if keyword in self.values else usually

    def allows(self, method: str) -> bool:
        keyword = "pubkeyauthentication" if method == "publickey" else f"{method}authentication"
        preferred = self.values.get("preferredauthentications", method).split(",")
        return self.is_on(keyword, True) and method in preferred

    def take(self, keyword: str, value: str) -> None:
        if keyword == "identityfile":
            self.identities.append(value)
        else:
            self.values.setdefault(keyword, value)


class Request(Struct, frozen=True, omit_defaults=True):
    """What a command line says about connecting. `file` is that of -F."""

    given: list[tuple[str, str]] = []
    file: str = ""


def _is_port(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,5}", text)) and 0 < int(text) < 65536


def _parse(line: str, source: str, number: int) -> tuple[str, list[str]] | None:
    """A line's keyword and arguments. Raises `FatalError`."""
    found = re.fullmatch(r"([^\s=#][^\s=]*)\s*=?\s*(.*)", line.strip(), re.DOTALL)
    if not found:
        return None
    keyword, where = found[1].lower(), f"{source} line {number}"
    if keyword in _LACKING:
        raise CommandError(f"{where}: the simulator does not support {found[1]}", 255)
    try:
        words = shlex.split(found[2], comments=True)
    except ValueError:
        raise FatalError(f"{where}: invalid quotes") from None
    if not words:
        raise FatalError(f'{where}: no argument after keyword "{keyword}"')
    if not any(keyword in known for known in (_SINGLE, _OTHERS, _WITHOUT_EFFECT)):
        raise FatalError(f"{source}: line {number}: Bad configuration option: {keyword}")
    if keyword in _SINGLE and words[1:]:
        raise FatalError(f"{where}: keyword {keyword} extra arguments at end of line")
    if keyword == "port" and not _is_port(words[0]):
        raise FatalError(f"{where}: Bad port '{words[0]}'.")
    if keyword in _CHOICES and words[0].lower() not in _CHOICES[keyword]:
        raise FatalError(f'{where}: unsupported option "{words[0]}".')
    return keyword, [words[0].lower()] if keyword in (*_CHOICES, "loglevel") else words


def read_request(proc: Process, args: Args, letters: str) -> Request:
    """`letters` are the options that this command shares with ssh, besides -o and -F."""
    given = []
    for key, value in args.options:
        if key == "o" and (parsed := _parse(value, "command-line", 0)):
            given.append((parsed[0], parsed[1][0]))
        elif key in letters and key in _FLAGS:
            keyword, _, fixed = _FLAGS[key].partition("=")
            if keyword == "port" and not _is_port(value):
                raise FatalError(f"Bad port '{value}'")
            if key == "i" and not proc.files.find(expand_home(proc, value)):
                reason = "not accessible: No such file or directory."
                proc.warn(f"Warning: Identity file {expand_home(proc, value)} {reason}\n")
            else:
                given.append((keyword, fixed or value))
    return Request(given, args.get("F") or "")


def read_config(proc: Process, chosen: str = "") -> list[tuple[str, list[str]]]:
    path = chosen or expand_home(proc, "~/.ssh/config")
    try:
        text = "" if chosen == "none" else read_text(proc, path)
    except FsError as error:
        if chosen:
            raise FatalError(f"Can't open user config file {path}: {error}") from None
        return []
    if not chosen and proc.files.stat(path).mode & 0o022:
        raise FatalError(f"Bad owner or permissions on {path}")
    proc.charge(2 * len(text))
    lines, faults = [], []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            lines.append(_parse(line, path, number))
        except FatalError as error:
            faults.append(f"{error}\n")
    if faults:
        total = f"{path}: terminating, {len(faults)} bad configuration options"
        raise FatalError("".join(faults) + total)
    return list(filter(None, lines))


def settings_for(proc: Process, destination: str, request: Request) -> Settings:
    """`destination` is [USER@]HOST, or ssh://[USER@]HOST[:PORT]."""
    user, _, alias = destination.removeprefix("ssh://").rpartition("@")
    given = [*request.given, *([("user", user)] if user else [])]
    if destination.startswith("ssh://") and _is_port(port := alias.partition(":")[2]):
        alias, given = alias.partition(":")[0], [*given, ("port", port)]
    settings, applies = Settings(alias[:255]), True
    for keyword, value in given:
        settings.take(keyword, value)
    for keyword, words in read_config(proc, request.file):
        if keyword == "host":
            applies = host_matches(alias, words)
        elif applies:
            settings.take(keyword, words[0])
    settings.values["user"] = settings.values.get("user", proc.user)[:255]
    tokens = {"d": home_of(proc), "h": settings.name, "r": settings.user, "u": proc.user}
    settings.identities = [
        expand_home(proc, re.sub(r"%([dhru])", lambda token: tokens[token[1]], path))
        for path in settings.identities
    ]
    return settings
