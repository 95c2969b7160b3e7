"""The tables of `unzip -l`, `unzip -v` and zipinfo."""

import stat

from simcore.shell.clock import format_time, moment
from simcore.shell.commands.files.zip_format import DEFLATED, STORED, Entry
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.text import plural


def total_of(entries: list[Entry]) -> Entry:
    return Entry("", 0, 0, sum(e.size for e in entries), sum(e.packed_size for e in entries))


def list_entries(proc: Process, entries: list[Entry], is_detailed: bool, has_frame: bool) -> None:
    proc.charge(15 * len(entries))
    total = total_of(entries)
    files, rows = plural(len(entries), "file"), []
    for each in entries:
        time = format_time("%F %R", moment(each.seconds * 1000))
        method = {STORED: "Stored", DEFLATED: "Defl:N"}.get(each.method, f"Unk:{each.method:03}")
        details = (
            f"{each.size:8}  {method:7}{each.packed_size:8} {each.saved:3}% {time} {each.crc:08x}"
        )
        rows.append(
            f"{details}  {each.name}" if is_detailed else f"{each.size:9}  {time}   {each.name}"
        )
    if has_frame and is_detailed:
        rows = [
            " Length   Method    Size  Cmpr    Date    Time   CRC-32   Name",
            "--------  ------  ------- ---- ---------- ----- --------  ----",
            *rows,
            "--------          -------  ---                            -------",
            f"{total.size:8}         {total.packed_size:8} {total.saved:3}%{'':28}{files}",
        ]
    elif has_frame:
        rows = [
            "  Length      Date    Time    Name",
            "---------  ---------- -----   ----",
            *rows,
            "---------                     -------",
            f"{total.size:9}{'':21}{files}",
        ]
    proc.write("".join(f"{row}\n" for row in rows))


def _described(args: Args, entry: Entry) -> str:
    usual = stat.S_IFDIR | 0o755 if entry.is_dir else stat.S_IFREG | 0o644
    sizes = {"l": f" {entry.packed_size:8}", "m": f"{entry.saved:3}%"}
    method = {STORED: "stor", DEFLATED: "defN"}.get(entry.method, f"u{entry.method:03}")
    return (
        f"{stat.filemode(entry.mode or usual)} {entry.origin:>8} {entry.size:8} "
        f"{'t' if entry.is_text else 'b'}{'x' if entry.has_extras else '-'}"
        f"{sizes.get(args.last_of('l', 'm', 's') or '', '')} {method} "
        f"{format_time('%y-%b-%d %R', moment(entry.seconds * 1000))} {entry.name}"
    )


def describe(proc: Process, args: Args, heading: str, entries: list[Entry]) -> None:
    """zipinfo's table. Without a `heading`, the totals are printed only on request."""
    proc.charge(20 * len(entries))
    if "1" in args or "2" in args:
        proc.write("".join(f"{entry.name}\n" for entry in entries))
        return
    has_rows = bool(args.last_of("l", "m", "s") or not (args.last_of("h", "t") and heading))
    is_whole = has_rows and bool(heading)
    proc.write(heading * (is_whole or "h" in args))
    proc.write("".join(f"{_described(args, entry)}\n" for entry in entries if has_rows))
    if is_whole or "t" in args:
        total = total_of(entries)
        saved = 100 * (total.size - total.packed_size) / (total.size or 1)
        proc.print(
            f"{plural(len(entries), 'file')}, {total.size} bytes uncompressed, "
            f"{total.packed_size} bytes compressed:  {saved:.1f}%"
        )
