"""rsync's command line."""

import re
from collections.abc import Sequence
from typing import Final

from msgspec import Struct

from simcore.shell.commands.support.declaring import options

_MEANINGS: Final = {
    1: "syntax or usage error", 3: "errors selecting input/output files, dirs",
    4: "requested action not supported", 11: "error in file IO",
    20: "received SIGINT, SIGTERM, or SIGHUP",
    23: "some files/attrs were not transferred (see previous errors)",
    25: "the --max-delete limit stopped deletions", 255: "unexplained error",
}  # fmt: skip
OPTIONS: Final = options("""
    -a --archive  copy folders, links, permissions and times: the same as -rlpt
    -r --recursive  copy folders with all that is in them
    -v --verbose  name each file, and give totals
    -n --dry-run  change nothing
    -i --itemize-changes  say what changes about each file
    -z --compress  compress on the way
    -P  the same as --progress --partial
    -h --human-readable  give sizes in K, M and G
    -q --quiet  print only errors
    -u --update  leave files that are newer at the destination
    -c --checksum  compare contents, and not times
    -I --ignore-times  copy even files that look the same
    -R --relative  keep the whole path of each source
    -d --dirs  copy folders without going into them
    -l --links  copy links as links
    -L --copy-links  copy what links point to
    -H --hard-links  keep hard links
    -x --one-file-system  do not go into other file systems
    -p --perms  keep permissions
    -t --times  keep times
    -O --omit-dir-times  but not those of folders
    -m --prune-empty-dirs  leave out folders that would hold no file
    -b --backup  rename a file before it is replaced or deleted
    -e --rsh=COMMAND  how to connect, such as 'ssh -i KEY'
    -f --filter=RULE  '- PATTERN' excludes, and '+ PATTERN' includes
    --exclude=PATTERN  leave out what matches; the first rule that matches counts
    --include=PATTERN  do not leave out what matches
    --exclude-from=FILE  patterns, one on each line
    --include-from=FILE  patterns, one on each line
    --files-from=FILE  copy only these paths below the source
    --delete --del --delete-during  remove what the source does not have
    --delete-before
    --delete-after --delete-delay
    --delete-excluded  remove excluded files from the destination too
    --max-delete=NUMBER  remove no more than this
    --existing --ignore-non-existing  only update
    --ignore-existing  only create
    --size-only  compare sizes, and not times
    --max-size=SIZE  leave out larger files
    --min-size=SIZE  leave out smaller files
    --remove-source-files  remove each file that has arrived
    --mkpath  create the folders above the destination
    --backup-dir=FOLDER  with -b: move old files here
    --suffix=SUFFIX  with -b: add this to their names; the default is ~
    --chmod=MODES  change permissions on the way, such as D755,F644
    --link-dest=FOLDER  link to the files there that have not changed
    --inplace  write into the old file, and not into a new one
    --append-verify  the same, and only for files that are shorter there
    --list-only  list the sources
    --progress  show each file's progress
    --info=FLAGS  progress2 shows the whole transfer's progress
    --out-format=FORMAT  print this for each change: %n is the name, %l the size and %i as in -i
    --stats  give figures at the end
    --help  show this help
    -V --version
    --force
    -A --acls
    -X --xattrs
    --bwlimit=RATE
    -g --group
    -o --owner
    -D --devices --specials
    -S --sparse
    -W --whole-file
    -s --secluded-args --protect-args
    --partial
    --numeric-ids
    --port=PORT  the port of an rsync daemon; for ssh, use -e "ssh -p PORT"
    --timeout=SECONDS
    --compress-level=NUMBER
    -C --cvs-exclude  leave out .git, object files, backups and their like
    -0 --from0  the names of --files-from end with a zero byte
    --append  add to files that are shorter there, and trust what they have
    --modify-window=SECONDS  times that differ by no more count as the same
    --compare-dest=FOLDER  leave out the files that are the same there
    --safe-links  leave out links that lead out of the tree
    --ignore-errors  delete even after a failure to read
    --ignore-missing-args  pass over sources that are not there
    --no-inc-recursive --no-i-r  list everything first
    --delay-updates
    --partial-dir=FOLDER
    -y --fuzzy
    -4 --ipv4
    lacking: -B -E -F -J -K -k -M -N -T -U -6 -8 --atimes --chown --copy-dest --copy-dirlinks
    lacking: --copy-unsafe-links --daemon --debug --executability --keep-dirlinks --log-file
    lacking: --no-implied-dirs --rsync-path --server --sender --temp-dir
""")
_BY_SPELLING: Final = {
    spelling: option
    for option in OPTIONS
    for spelling in (*(f"-{c}" for c in option.letters), *(f"--{n}" for n in option.names))
}
_IMPLIED: Final = {
    "archive": ("recursive", "links", "perms", "times"),
    "P": ("progress",),
    "files-from": ("relative", "dirs"),
    "backup-dir": ("backup",),
    "append-verify": ("inplace",),
    "append": ("inplace",),
    "acls": ("perms",),
    **dict.fromkeys(("delete-before", "delete-after", "delete-excluded"), ("delete",)),
}
_INFO: Final = {"progress": "progress", "progress1": "progress", "progress2": "progress2",
                "stats": "totals", "stats1": "totals", "stats2": "stats",
                "del": "deletions", "name": "name", "name1": "name"}  # fmt: skip
_RULES: Final = ("filter", "exclude", "include", "exclude-from", "include-from")


class RsyncError(Exception):
    """Ends a run with `code`. `text` has the message and rsync's closing line."""

    def __init__(self, message: str, code: int = 1) -> None:
        super().__init__(message)
        self.code = code

    @property
    def text(self) -> str:
        closing = f"rsync error: {_MEANINGS[self.code]} (code {self.code})\n"
        return f"{self}\n{closing}" if str(self) else closing


class Options(Struct, omit_defaults=True):
    """Options go by their long names. `counts` says how often each one was given."""

    counts: dict[str, int] = {}
    values: dict[str, str] = {}
    rules: list[tuple[str, str]] = []
    operands: list[str] = []

    def __contains__(self, key: str) -> bool:
        return key in self.counts

    def count(self, key: str) -> int:
        return self.counts.get(key, 0)

    def size(self, key: str) -> int | None:
        """The value of an option such as --max-size=1.5m."""
        if key not in self:
            return None
        found = re.fullmatch(
            r"(\d{1,15}\.?\d{0,9})(?:b|([kmgtp])(ib|b)?)?", self.values[key].lower()
        )
        if not found:
            raise RsyncError(f"rsync: --{key}={self.values[key]} is invalid")
        base = 1000 if found[3] == "b" else 1024
        return int(float(found[1]) * base ** " kmgtp".index(found[2] or " "))

    def add(self, key: str, value: str) -> None:
        if key == "info":
            for flag in value.lower().split(","):
                if flag not in _INFO:
                    raise RsyncError(f"rsync: the simulator does not support --info={flag}", 4)
                self.add(_INFO[flag], "")
        elif key in _RULES:
            self.rules.append((key, value))
        for name in (key, *_IMPLIED.get(key, ())):
            self.counts[name] = self.count(name) + 1
        self.values[key] = value


def parse_options(words: Sequence[str]) -> Options:
    """Unlike GNU's tools, rsync takes no abbreviations. Raises `RsyncError`."""
    found, rest = Options(), list(reversed(words))
    while rest and (word := rest.pop()) != "--":
        if word.startswith("--"):
            _long(found, word, rest)
        elif word.startswith("-") and word != "-":
            _short(found, word, rest)
        else:
            found.operands.append(word)
    found.operands += reversed(rest)
    if "files-from" in found and found.count("recursive") == found.count("archive"):
        found.counts.pop("recursive", None)  # only an -r of its own goes into listed folders
    if "delete" in found and "recursive" not in found and "dirs" not in found:
        raise RsyncError("rsync: --delete does not work without --recursive (-r) or --dirs (-d).")
    if "backup" in found and "backup-dir" not in found:
        found.add("omit-dir-times", "")  # making a backup changes its folder's time anyway
    if field := re.search(r"%[^nliL]", found.values.get("out-format", "")):
        raise RsyncError(f"rsync: the simulator does not support {field[0]} in --out-format", 4)
    if found.count("link-dest") > 1:
        raise RsyncError("rsync: the simulator supports only one --link-dest", 4)
    if found.count("verbose") > 1:
        raise RsyncError("rsync: the simulator supports only one -v", 4)
    for key in ("max-size", "min-size", "max-delete", "modify-window"):
        found.size(key)
    return found


def _key_of(spelling: str, word: str) -> str:
    if spelling not in _BY_SPELLING:
        raise RsyncError(f"rsync: {word}: unknown option")
    if (key := _BY_SPELLING[spelling].key).startswith("lacking:"):
        raise RsyncError(f"rsync: the simulator does not support the option '{spelling}'", 4)
    return key


def _argument(word: str, rest: list[str]) -> str:
    if not rest:
        raise RsyncError(f"rsync: {word}: missing argument")
    return rest.pop()


def _long(found: Options, word: str, rest: list[str]) -> None:
    spelling, equals, value = word.partition("=")
    if spelling.startswith("--no-") and spelling not in _BY_SPELLING:
        name = spelling.removeprefix("--no-")
        found.counts.pop(_key_of(f"-{name}" if len(name) == 1 else f"--{name}", word), None)
        return
    key = _key_of(spelling, word)
    if _BY_SPELLING[spelling].value_name:
        value = value if equals else _argument(word, rest)
    elif equals:
        raise RsyncError(f"rsync: {word}: option does not take an argument")
    found.add(key, value)


def _short(found: Options, word: str, rest: list[str]) -> None:
    for at, letter in enumerate(word[1:], 2):
        key = _key_of(f"-{letter}", word)
        if _BY_SPELLING[f"-{letter}"].value_name:
            found.add(key, word[at:].removeprefix("=") or _argument(word, rest))
            return
        found.add(key, "")
