"""ls."""

from collections.abc import Callable
from typing import Any, NamedTuple

from simcore.shell.clock import format_time, moment, zone_named
from simcore.shell.command import CommandError
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.ordering import version_key
from simcore.shell.commands.support.walking import disk_usage, join, link_count
from simcore.shell.commands.support.words import (
    aligned,
    choice,
    count,
    curly,
    human_size,
    in_blocks,
    print_lines,
    quoted,
    shown,
    wants_colour,
)
from simcore.shell.fs import FsError, Inode, Kind
from simcore.shell.fs.layout import user_ids
from simcore.shell.fs.modes import mode_text
from simcore.shell.kernel import Process
from simcore.shell.locales import collation, counts_bytes
from simcore.shell.options import Args
from simcore.shell.patterns import matches
from simcore.shell.text import decode, encode
from simcore.units import DAY

_OPTIONS = options("""
    -a --all  include names that start with a dot
    -A --almost-all  the same, without . and ..
    -l  one file a line, with its mode, owner, size and time
    -h --human-readable  sizes such as 1.5K and 20M
    --block-size=SIZE  sizes in this unit, such as M
    -t  newest first
    -S  largest first
    -X  by extension
    -v  by the numbers in names
    -r --reverse  reverse the order
    --sort=WORD  by none, size, time, version or extension
    -R --recursive  list folders inside folders
    -d --directory  list a folder itself, not what is in it
    -F --classify  mark folders with /, programs with * and links with @
    -p  mark folders with /
    -1  one name a line
    -C  columns, filled downwards
    -x  columns, filled across
    -m  names separated by commas
    -i --inode  show inode numbers
    -s --size  show the space used, in kilobytes
    -n --numeric-uid-gid  like -l, with numbers for owners
    -g  like -l, without the owner
    -o  like -l, without the group
    -G --no-group  leave out the group
    -L --dereference  describe what links point to
    -Q --quote-name  put names in double quotes
    -I --ignore=PATTERN  leave out matching names
    -B --ignore-backups  leave out names that end with ~
    -w --width=COLUMNS  the width to fill
    --color[=WHEN]  always, never or auto
    --time-style=STYLE  full-iso, long-iso, iso or +FORMAT
    --full-time  like -l, with exact times
    --group-directories-first  folders before files
    -N --literal
    -U
    -c  use the time of the last change of status
    -u  use the time of the last access
    -k --kibibytes
    -H
    --time=WORD
    lacking: -b -f -q -T -Z --author --escape --file-type --format --hide --indicator-style
    lacking: --quoting-style --si --zero
""")
_TIME_STYLES = {
    "locale": "%b %e  %Y\n%b %e %H:%M",
    "full-iso": "%F %T.%N %z",
    "long-iso": "%F %R",
    "iso": "%F \n%m-%d %R",
}
_SORT_WORDS = {"none": "U", "size": "S", "time": "t", "version": "v", "extension": "X"}
_CLOCKS = {"atime": "a", "access": "a", "use": "a", "ctime": "c", "status": "c"}
_ARCHIVES = (".tar", ".tgz", ".gz", ".zip", ".bz2", ".xz")


class Entry(NamedTuple):
    name: str
    path: str
    inode: Inode
    time: int


_ORDERS: dict[str | None, Callable[[Entry], Any]] = {
    "t": lambda entry: (-entry.time, 0 if entry.inode.dated else -entry.inode.version),
    "S": lambda entry: -entry.inode.size,
    "X": lambda entry: entry.name[entry.name.rfind(".") :] if "." in entry.name else "",
    "v": lambda entry: version_key(entry.name),
}


def _mark(inode: Inode) -> str:
    if inode.is_file:
        return "*" if inode.mode & 0o111 else ""
    return {Kind.DIRECTORY: "/", Kind.SYMLINK: "@", Kind.FIFO: "|"}.get(inode.kind, "")


class _Listing:
    def __init__(self, proc: Process, args: Args) -> None:
        self.proc, self.args, self.files = proc, args, proc.files
        self.status = 0
        self.started = False
        self.is_tty = proc.isatty()
        self.colour = wants_colour(proc, args.get("color"))
        layout = args.last_of("l", "g", "o", "numeric-uid-gid", "full-time", "C", "x", "m")
        self.long = layout not in (None, "C", "x", "m")
        self.layout = args.last_of("C", "x", "m", "1") or ("C" if self.is_tty else "1")
        self.width = proc.terminal.columns if self.is_tty else 80
        if "width" in args:
            self.width = count(args["width"], "line width") or 1 << 20
        self.order = args.last_of("t", "S", "X", "v", "U")
        key = args.last_of("c", "u", "time") or "m"
        self.clock = (
            _CLOCKS[choice(args[key], "--time", tuple(_CLOCKS))]
            if key == "time"
            else key.replace("u", "a")
        )
        self.order = self.order or ("t" if self.clock != "m" and not self.long else None)
        if "sort" in args:
            self.order = _SORT_WORDS[choice(args["sort"], "--sort", tuple(_SORT_WORDS))]

    def size(self, size: int, unit: int = 1) -> str:
        if "block-size" in self.args:
            return in_blocks(size, self.args["block-size"])
        return human_size(size) if "human-readable" in self.args else str(size // unit)

    def look(self, name: str, path: str, is_operand: bool) -> Entry | None:
        args = self.args
        self.proc.charge(25)
        try:
            inode = self.files.stat(path, follow="dereference" in args)
        except FsError as error:
            self.proc.error(f"cannot access {quoted(path)}: {error}")
            self.status = max(self.status, 1 + is_operand)
            return None
        as_link = (self.long or "directory" in args or "classify" in args) and "H" not in args
        if inode.is_link and is_operand and not as_link:
            target = self.files.find(path)
            inode = target if target and target.is_dir else inode
        return Entry(name, path, inode, inode.time(self.clock))

    def arrange(self, entries: list[Entry]) -> list[Entry]:
        collate = collation(self.proc.env.get) or str
        entries.sort(key=lambda entry: collate(entry.name))
        if self.order in _ORDERS:
            entries.sort(key=_ORDERS[self.order])
        if "reverse" in self.args:
            entries.reverse()
        if "group-directories-first" in self.args:
            entries.sort(key=lambda entry: not entry.inode.is_dir)
        return entries

    def quote(self, name: str) -> str:
        if "quote-name" in self.args:
            return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'
        if not self.is_tty or "literal" in self.args:
            return name
        if counts_bytes(self.proc.env.get):
            name = "".join(decode(bytes([byte])) for byte in encode(name))
        return shown(name)

    def paint(self, text: str, entry: Entry) -> str:
        inode = entry.inode
        if inode.is_link:
            code = "01;36" if self.files.find(entry.path) else "40;31;01"
        elif inode.is_file:
            code = "01;32" if inode.mode & 0o111 else "01;31" * entry.name.endswith(_ARCHIVES)
        else:
            code = "01;34" if inode.is_dir else "40;33;01"
        return f"\x1b[{code}m{text}\x1b[0m" if code else text

    def cells(self, entries: list[Entry]) -> list[tuple[str, int]]:
        """Each entry as it is printed, with its width on the screen."""
        args = self.args
        names = [self.quote(entry.name) for entry in entries]
        indent = (self.long or self.layout in "Cx") and names != [entry.name for entry in entries]
        rows = [self.details(entry) for entry in entries]
        sides = ">" * (("inode" in args) + ("size" in args))
        if self.long:
            sides += "<>" + "<" * (len(rows[0]) - len(sides) - 4) + "><"
        cells = []
        for entry, name, before in zip(
            entries, names, aligned([[*row, ""] for row in rows], sides + "<"), strict=True
        ):
            before += " " * (indent and name == entry.name)
            after, inode = "", entry.inode
            if self.long and inode.is_link:
                after, inode = (
                    f" -> {self.quote(inode.target)}",
                    self.files.find(entry.path) or inode,
                )
            if "classify" in args or ("p" in args and entry.inode.is_dir):
                after += "" if after and inode.is_link else _mark(inode)
            text = self.paint(name, entry) if self.colour else name
            cells.append((before + text + after, len(before + name + after)))
        return cells

    def details(self, entry: Entry) -> list[str]:
        args, inode = self.args, entry.inode
        row = [str(abs(inode.number) % 10**7)] if "inode" in args else []
        if "size" in args:
            row.append(self.size(disk_usage(inode), 1024))
        if self.long:
            owner = inode.owner
            if "numeric-uid-gid" in args:
                owner = str(user_ids(self.files.fs, self.files.host).get(owner, 65534))
            row += [mode_text(inode), str(link_count(self.proc, inode))]
            row += [owner] * (("g" not in args) + ("o" not in args and "no-group" not in args))
            row += [
                "1, 3" if inode.kind is Kind.DEVICE else self.size(inode.size),
                self.time(entry.time),
            ]
        return row

    def time(self, time: int) -> str:
        proc = self.proc
        style = self.args.get("time-style") or proc.env.get("TIME_STYLE") or "locale"
        style = "full-iso" if "full-time" in self.args else style
        if style not in _TIME_STYLES and style[0] != "+":
            raise CommandError(f"invalid argument {curly(style)} for ‘time style’", 2)
        old, _, recent = _TIME_STYLES.get(style, style[1:]).partition("\n")
        pattern = recent if recent and 0 <= proc.now - time < 182 * DAY else old
        proc.charge(len(pattern))
        return format_time(pattern, moment(time, zone_named(proc.env.get("TZ", ""))))

    def show(self, entries: list[Entry]) -> None:
        if not entries:
            return
        self.started = True
        cells = self.cells(entries)
        if self.long or self.layout == "1":
            print_lines(self.proc, [text for text, _ in cells])
        elif self.layout == "m":
            print_lines(self.proc, _with_commas(cells, self.width))
        else:
            self.proc.charge(len(cells) * min(len(cells), self.width) // 30)
            print_lines(self.proc, _in_columns(cells, self.width, self.layout == "x", self.is_tty))

    def folder(self, folder: Entry, titled: bool, is_operand: bool) -> list[Entry]:
        args = self.args
        try:
            names = self.files.listdir(folder.path)
        except FsError as error:
            self.proc.error(f"cannot open directory {quoted(folder.path)}: {error}")
            self.status = max(self.status, 1 + is_operand)
            return []
        if titled:
            self.proc.print("\n" * self.started + self.quote(folder.path) + ":")
        self.started = True
        dots = args.last_of("all", "almost-all")
        names = [".", "..", *names] if dots == "all" else [n for n in names if dots or n[0] != "."]
        for pattern in args.all("ignore") + ["*~"] * ("ignore-backups" in args):
            self.proc.charge(5 * len(names))
            names = [name for name in names if not matches(pattern, name)]
        found = (self.look(name, join(folder.path, name), False) for name in names)
        entries = self.arrange([entry for entry in found if entry])
        if self.long or "size" in args:
            self.proc.print("total", self.size(sum(disk_usage(e.inode) for e in entries), 1024))
        self.show(entries)
        return [entry for entry in entries if entry.inode.is_dir and entry.name not in (".", "..")]


def _with_commas(cells: list[tuple[str, int]], width: int) -> list[str]:
    lines, used = [cells[0][0]], cells[0][1]
    for text, length in cells[1:]:
        if used + length + 2 < width:
            lines[-1], used = f"{lines[-1]}, {text}", used + length + 2
        else:
            lines[-1:], used = [lines[-1] + ",", text], length
    return lines


def _in_columns(cells: list[tuple[str, int]], width: int, across: bool, spaces: bool) -> list[str]:
    lengths = [length + 2 for _, length in cells]
    for columns in range(max(1, min(len(cells), width // 3)), 0, -1):
        rows = -(-len(cells) // columns)
        parts = (
            lengths[c::columns] if across else lengths[c * rows :][:rows] for c in range(columns)
        )
        widths = [max(part, default=3) for part in parts]
        if sum(widths) - 2 < width:
            break
    lines = []
    for row in range(rows):
        line, at, stop = "", 0, 0
        members = cells[row * columns :][:columns] if across else cells[row::rows]
        for (text, length), column in zip(members, widths, strict=False):
            while at < stop:
                is_tab = not spaces and stop // 8 > (at + 1) // 8
                line, at = (line + "\t", at + 8 - at % 8) if is_tab else (line + " ", at + 1)
            line, at, stop = line + text, at + length, stop + column
        lines.append(line)
    return lines


@command("ls", "list files", usage="[OPTION]... [FILE]...", options=_OPTIONS, usage_status=2)
def ls(proc: Process, args: Args) -> int:
    listing = _Listing(proc, args)
    found = (listing.look(path, path, True) for path in args.operands or ["."])
    entries = listing.arrange([entry for entry in found if entry])
    opens = "directory" not in args
    listing.show([entry for entry in entries if not (opens and entry.inode.is_dir)])
    pending = [(entry, True) for entry in reversed(entries) if opens and entry.inode.is_dir]
    while pending:
        folder, is_operand = pending.pop()
        inner = listing.folder(folder, len(args.operands) > 1 or "recursive" in args, is_operand)
        if "recursive" in args:
            pending += [(entry, False) for entry in reversed(inner)]
    return listing.status
