"""Takes people's names and secrets out of what a site keeps.

The people are the users of the accounting dump, and the owners of mail addresses.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Final

from msgspec.structs import replace

from simcore.cluster.spec import Account, ClusterSpec, Partition, Qos
from simcore.sites.membership import Accounting
from simcore.sites.report import Report, counted, some

# Accounts of services, and words that scripts need.
_NOBODY: Final = frozenset(
    [
        "admin",
        "admins",
        "apps",
        "backup",
        "batch",
        "build",
        "class",
        "compute",
        "course",
        "data",
        "debug",
        "default",
        "demo",
        "echo",
        "file",
        "group",
        "guest",
        "help",
        "hpc",
        "local",
        "login",
        "long",
        "module",
        "modules",
        "normal",
        "path",
        "print",
        "public",
        "root",
        "scratch",
        "service",
        "share",
        "shared",
        "short",
        "slurm",
        "software",
        "student",
        "support",
        "system",
        "test",
        "training",
        "user",
        "users",
        "work",
    ]
)
_WORD: Final = re.compile(r"[A-Za-z0-9]+(?:[._-][A-Za-z0-9]+)*")
_MAIL: Final = re.compile(
    r"(?<![\w.+-])([\w.+-]{1,64})@(?=[\w-]{1,63}(?:\.[\w-]{1,63})*\.[a-z]{2})"
)
_HELP_DESK: Final = re.compile(
    r"help|support|hpc|desk|admin|info|research|ticket|service|^git$|^rc"
)
_SECRET_NAME: Final = (
    r"(?:pass(?:word|wd|phrase)|(?<![a-z])pass|(?<=db)pass|_pwd|secret|token|credentials?"
    r"|(?:api|access|private|licen[cs]e)[_-]?key)"
)
_QUOTED: Final = r"""(?:"[^"$\n]+"|'[^'\n]+')"""
_SECRETS: Final = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        # In the shell and in Lua, in Tcl, and on a command line.
        rf"""({_SECRET_NAME}(?:_\w{{1,40}})?(?:=| += +|["'], *|["']?: +(?=["'])))"""
        rf"""(?:{_QUOTED}|[^\s"'$;()=`]+(?![^\s;)]))""",
        rf"""((?:setenv|set)[ \t]+\w{{0,60}}{_SECRET_NAME}[ \t]+)(?:{_QUOTED}|[^\s"$\[]+)""",
        r"(--(?:password|token|api-key) +|\bmysql\b[^\n]{0,200}? -p)"
        rf"""(?:{_QUOTED}|[^\s"'$-]\S*)""",
    )
]
_IN_PLACE: Final = re.compile(
    r"(://[^\s/:@]{1,100}:)[^\s/@$]{1,200}(?=@)|(\b(?:Bearer|Basic) )[\w.~+/=-]{16,}"
)
_SECRET_VARIABLE: Final = re.compile(rf"{_SECRET_NAME}(?:_|$)", re.IGNORECASE)
_LUA_COMMENT: Final = re.compile(r"^[ \t]*--(?!.*(?:\[=*\[|\]=*\])).*", re.MULTILINE)
_TCL_COMMENT: Final = re.compile(r'^[ \t]*#(?!%Module)[^{}"\\\n]*$', re.MULTILINE)
_SIGNATURE: Final = re.compile(
    r"^([ \t]*#+[ \t]*(?:(?:authors?|maintainers?|contact|owner)[ \t]*:"
    r"|(?:written|created|modified|maintained) by\b|copyright\b)).*",
    re.IGNORECASE | re.MULTILINE,
)
_SEARCHED: Final = 4 << 20
_SHORT: Final = 4  # a name of so few letters is often a word too


def holds_a_key(content: bytes) -> bool:
    return b"PRIVATE KEY-----" in content


def _without_secrets(text: str) -> str:
    plain = _IN_PLACE.sub(lambda found: f"{found[1] or found[2]}removed", text)
    for pattern in _SECRETS:
        plain = pattern.sub(r'\1"removed"', plain)
    return plain


class Censor:
    def __init__(self, people: Iterable[str]) -> None:
        self._people = {name for name in people if name not in _NOBODY}
        self._aliases: dict[str, str] = {}
        self._with_names: list[str] = []
        self._with_secrets: list[str] = []

    def spare(self, words: Iterable[str]) -> None:
        """Programs often have a user of their own name."""
        self._people -= {word.lower() for word in words}

    def _is_personal(self, name: str) -> bool:
        name = name.lower()
        return not self._people.isdisjoint(
            [name, *re.split(r"[._-]", name), *re.split("[_-]", name, maxsplit=1)]
        )

    def name(self, name: str) -> str:
        """Accounts, QOS and partitions are often called after their owner."""
        if name not in self._aliases and self._is_personal(name):
            self._aliases[name] = f"group{len(self._aliases) + 1:02}"
        return self._aliases.get(name, name)

    def _names(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(self.name, names))

    def _partition(self, each: Partition) -> Partition:
        lists = ("allow_accounts", "deny_accounts", "allow_qos", "deny_qos", "allow_groups")
        fields = {key: self._names(getattr(each, key)) for key in lists}
        return replace(each, name=self.name(each.name), qos=self.name(each.qos), **fields)

    def _account(self, each: Account) -> Account:
        return replace(
            each, name=self.name(each.name), parent=self.name(each.parent),
            qos=self._names(each.qos), default_qos=self.name(each.default_qos),
        )  # fmt: skip

    def _qos(self, each: Qos) -> Qos:
        return replace(each, name=self.name(each.name), preempt=self._names(each.preempt))

    def cluster(self, cluster: ClusterSpec) -> ClusterSpec:
        power = cluster.settings.power
        power = replace(power, exclude_partitions=self._names(power.exclude_partitions))
        return replace(
            cluster,
            # Administrators sign the reasons for which nodes are down.
            nodes=tuple(
                replace(g, reason=g.reason and "Maintenance", features=self._names(g.features))
                for g in cluster.nodes
            ),
            partitions=tuple(map(self._partition, cluster.partitions)),
            accounts=tuple(map(self._account, cluster.accounts)),
            qos=tuple(map(self._qos, cluster.qos)),
            settings=replace(cluster.settings, power=power),
        )

    def accounting(self, known: Accounting) -> Accounting:
        members = {
            self.name(account): [
                replace(
                    m, account=self.name(account), qos=self._names(m.qos),
                    default_qos=self.name(m.default_qos),
                )
                for m in users
            ]
            for account, users in known.members.items()
        }  # fmt: skip
        return Accounting(
            {each.name: each for each in map(self._account, known.accounts.values())},
            members,
            {each.name: each for each in map(self._qos, known.qos.values())},
        )

    def variables(self, subject: str, variables: dict[str, str]) -> dict[str, str]:
        secret = [name for name in variables if _SECRET_VARIABLE.search(name)]
        self._with_secrets += [subject] * bool(secret)
        return {
            k: "removed" if k in secret else self.text(subject, v) for k, v in variables.items()
        }

    def is_private_folder(self, folder: str) -> bool:
        top, *rest = folder.strip("/").split("/")
        is_home = top in ("home", "users") and bool(rest) and rest[0] not in _NOBODY
        return is_home or any(map(self._is_personal, rest))

    def modulefile(self, subject: str, text: str) -> str:
        """Without its comments, which say who built it. Lines keep their numbers."""
        comment = _LUA_COMMENT if subject.endswith(".lua") else _TCL_COMMENT
        return self.text(subject, comment.sub("", text))

    def text(self, subject: str, text: str) -> str:
        plain = _without_secrets(text)
        nameless = _MAIL.sub(
            lambda m: m[0] if _HELP_DESK.search(m[1].lower()) else "someone@", plain
        )
        nameless = _SIGNATURE.sub(r"\1 someone", nameless)
        if self._people:
            nameless = _WORD.sub(self._word, nameless)
        self._with_secrets += [subject] * (plain != text)
        self._with_names += [subject] * (nameless != plain)
        return nameless

    def suspects(self, files: Mapping[str, bytes]) -> dict[str, list[str]]:
        """The text files that seem to hold a secret, and a user's name, in their first part."""
        found, share = dict[str, list[str]](), _SEARCHED // len(files)
        for path, content in files.items():
            text = content[:share].decode(errors="replace")
            if "\0" in text or "/.git/" in path:
                continue
            if _without_secrets(text) != text:
                found.setdefault("a secret", []).append(path)
            if self._people and _WORD.sub(self._word, text) != text:
                found.setdefault("a user's name", []).append(path)
        return found

    def _word(self, found: re.Match[str]) -> str:
        word, text, start = found[0], found.string, found.start()
        if word in self._aliases:
            return self._aliases[word]
        if not self._is_personal(word):
            return word
        if len(word) > _SHORT and word.lower() in self._people:
            return "someone"
        is_owner = text.endswith(("home/", "users/", "~", "by "), 0, start)
        return re.sub(
            "[A-Za-z0-9]+",
            lambda part: "someone" if self._is_name(part[0], is_owner) else part[0],
            word,
        )

    def _is_name(self, word: str, is_owner: bool) -> bool:
        return word.lower() in self._people and (
            is_owner or len(word) > _SHORT or not word.isalpha()
        )

    def tell(self, report: Report) -> None:
        """The report is stored too, and the names of files may be people's."""
        self._add_own_lines(report)
        for lines in (report.dropped, report.warnings):
            lines[:] = [_WORD.sub(self._word, line) for line in lines]

    def _add_own_lines(self, report: Report) -> None:
        if self._aliases:
            renamed = (
                f"{counted(len(self._aliases), 'name')} of accounts, QOS, groups or partitions"
            )
            report.drop("People", f"{renamed} held a user's name, and became group01 and so on")
        if self._with_names:
            report.drop("People", f"names became `someone` in {some(self._with_names)}")
        if self._with_secrets:
            report.drop("Secrets", f"values became `removed` in {some(self._with_secrets)}")
