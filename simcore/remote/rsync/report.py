"""What rsync prints about files and totals."""

import re
from collections import Counter
from typing import Final

from msgspec import Struct

from simcore.remote.rsync.listing import Entry
from simcore.remote.rsync.options import Options
from simcore.shell.clock import format_time, moment
from simcore.shell.fs import Inode, Kind
from simcore.shell.fs.modes import mode_text

_KINDS: Final = {Kind.FILE: "reg", Kind.DIRECTORY: "dir", Kind.SYMLINK: "link", Kind.DEVICE: "dev"}
# About what the protocol adds, in bytes.
_GREETING, _ENTRY, _FILE, _REQUEST = 19, 18, 43, 19


class Totals(Struct, omit_defaults=True):
    created: dict[Kind, int] = {}
    deleted: dict[Kind, int] = {}
    files: int = 0
    size: int = 0
    sent: int = 0
    """The bytes of content that crossed, after any compression."""


def number(amount: float, options: Options, digits: int = 0) -> str:
    base = 1024 if options.count("human-readable") > 1 else 1000
    if "human-readable" not in options or amount < base:
        return f"{amount:,.{digits}f}"
    power = max(n for n in range(1, 6) if amount >= base**n)
    return f"{amount / base**power:.2f}{' KMGTP'[power]}"


def shown_name(entry: Entry) -> str:
    return entry.name + ("/" if entry.is_dir else f" -> {entry.target}" if entry.target else "")


def listed(entry: Entry, options: Options) -> str:
    mode = mode_text(Inode(0, entry.kind, entry.mode, "", 0))
    when = format_time("%Y/%m/%d %T", moment(entry.mtime))
    link = f" -> {entry.target}" if entry.target and "links" in options else ""
    return f"{mode} {number(entry.size, options):>14} {when} {entry.name}{link}"


def progress(size: int, percent: int, seconds: float, count: str, options: Options) -> str:
    rate = size / seconds / 1024
    speed = f"{rate / 1024:7.2f}MB/s" if rate > 1024 else f"{rate:7.2f}kB/s"
    minutes, rest = divmod(int(seconds), 60)
    clock = f"{minutes // 60:4}:{minutes % 60:02}:{rest:02}"
    return f"\r{number(size, options):>15} {percent:3}% {speed} {clock} ({count})"


def _by_kind(counts: dict[Kind, int]) -> str:
    parts = ", ".join(
        f"{word}: {counts[kind]:,}" for kind, word in _KINDS.items() if kind in counts
    )
    return f"{sum(counts.values()):,} ({parts})" if parts else "0"


def total_size(entries: list[Entry]) -> int:
    return sum(entry.size for entry in entries if not entry.is_dir)


def summary(
    entries: list[Entry], totals: Totals, options: Options, seconds: float, is_download: bool
) -> str:
    """The bytes sent and received are estimates, for files that go whole."""
    is_real = "dry-run" not in options
    out = _GREETING + sum(_ENTRY + len(entry.name.rpartition("/")[2]) for entry in entries)
    out += totals.files * (_FILE if is_real else 3) + totals.sent
    back = 12 + totals.files * (_REQUEST if is_real else 3) + 4 * sum(totals.created.values())
    sent, received = (back, out) if is_download else (out, back)
    size, text = total_size(entries), ""
    if "stats" in options:
        text = (
            f"\nNumber of files: {_by_kind(Counter(entry.kind for entry in entries))}\n"
            f"Number of created files: {_by_kind(totals.created)}\n"
            f"Number of deleted files: {_by_kind(totals.deleted)}\n"
            f"Number of regular files transferred: {totals.files:,}\n"
            f"Total file size: {number(size, options)} bytes\n"
            f"Total transferred file size: {number(totals.size, options)} bytes\n"
            f"Literal data: {number(totals.size * is_real, options)} bytes\n"
            "Matched data: 0 bytes\nFile list size: 0\n"
            "File list generation time: 0.001 seconds\nFile list transfer time: 0.000 seconds\n"
            f"Total bytes sent: {number(sent, options)}\n"
            f"Total bytes received: {number(received, options)}\n"
        )
    rate = number((sent + received) / (int(seconds) + 0.5), options, 2)
    return (
        f"{text}\nsent {number(sent, options)} bytes  received {number(received, options)} bytes  "
        f"{rate} bytes/sec\ntotal size is {number(size, options)}  speedup is "
        f"{size / (sent + received):,.2f}{'' if is_real else ' (DRY RUN)'}\n"
    )


def formatted(form: str, entry: Entry, code: str) -> str:
    """A line of --out-format."""
    name, link = entry.name + "/" * entry.is_dir, f" -> {entry.target}" * bool(entry.target)
    fields = {"%n": name, "%l": str(entry.size), "%i": code, "%L": link}
    return re.sub("%[nliL]", lambda found: fields[found[0]], form)
