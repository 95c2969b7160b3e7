"""stat, file and tree."""

import re
import struct
from contextlib import suppress

import msgspec

from simcore.shell.clock import format_time, moment, zone_named
from simcore.shell.command import CommandError
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.walking import base_name, disk_usage, link_count, walk
from simcore.shell.commands.support.words import (
    HUGE,
    count,
    human_size,
    need_operands,
    print_lines,
    quoted,
    shown,
)
from simcore.shell.escapes import expand_escapes
from simcore.shell.fs import READ, FsError, Inode, Kind
from simcore.shell.fs.layout import user_ids
from simcore.shell.fs.modes import full_mode, kind_of, mode_text
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.patterns import matches
from simcore.shell.text import decode

_STAT_DIRECTIVE = re.compile(r"%([-0]?)([0-9]{0,3})(.)")
_SAMPLE = 1 << 16
_STAT_REPORT = """\
  File: %T
  Size: %-10s\tBlocks: %-10b IO Block: %-6o %F
Device: 0,42\tInode: %-11i Links: %h
Access: (%04a/%A)  Uid: (%5u/%8U)   Gid: (%5g/%8G)
Access: %x
Modify: %y
Change: %z
 Birth: -
"""
_SIGNATURES = {
    b"-----BEGIN OPENSSH PRIVATE KEY-----": ("OpenSSH private key", "text/plain"),
    b"ssh-ed25519 ": ("OpenSSH ED25519 public key", "text/plain"),
    b"ssh-rsa ": ("OpenSSH RSA public key", "text/plain"),
    b"ecdsa-sha2-nistp": ("OpenSSH ECDSA public key", "text/plain"),
    b"\x7fELF": ("ELF 64-bit LSB executable, x86-64, version 1 (SYSV)", "application/x-executable"),
    b"\0asm": ("WebAssembly (wasm) binary module version 0x1 (MVP)", "application/wasm"),
    b"!<arch>\n": ("current ar archive", "application/x-archive"),
    b"BZh9": ("bzip2 compressed data, block size = 900k", "application/x-bzip2"),
    b"\xfd7zXZ": ("XZ compressed data, checksum CRC64", "application/x-xz"),
    b"\x89PNG": ("PNG image data", "image/png"),
    b"%PDF": ("PDF document", "application/pdf"),
}
_PNG_COLOURS = {
    0: " grayscale", 2: "/color RGB", 3: " colormap", 4: " gray+alpha", 6: "/color RGBA",
}  # fmt: skip
_INTERPRETERS = {
    b"bash": ("Bourne-Again shell script", "text/x-shellscript"),
    b"sh": ("POSIX shell script", "text/x-shellscript"),
    b"python": ("Python script", "text/x-script.python"),
}


def _stat_text(proc: Process, template: str, path: str, inode: Inode) -> str:
    owner = user_ids(proc.kernel.fs, proc.host).get(inode.owner, 65534)
    times, zone = dict(zip("xyz", map(inode.time, "amc"), strict=True)), proc.env.get("TZ", "")
    values = {
        "n": path, "s": inode.size, "b": disk_usage(inode) // 512, "B": 512, "o": 4096, "%": "%",
        "N": " -> ".join(map(quoted, filter(None, [path, inode.target]))),
        "T": " -> ".join(map(shown, filter(None, [path, inode.target]))),
        "a": f"{inode.mode:o}", "A": mode_text(inode), "f": f"{full_mode(inode):x}",
        "F": kind_of(inode), "h": link_count(proc, inode), "i": abs(inode.number) % 10**7,
        **dict.fromkeys("ug", owner), **dict.fromkeys("UG", inode.owner),
        **{k: format_time("%F %T.%N %z", moment(t, zone_named(zone))) for k, t in times.items()},
        **{key.upper(): time // 1000 for key, time in times.items()}, "w": "-", "W": 0,
    }  # fmt: skip

    def expand(found: re.Match[str]) -> str:
        if found[3] in "CdDmtrR":
            raise CommandError(f"the simulator does not support the directive '%{found[3]}'")
        text, width = str(values.get(found[3], "?")), int(found[2] or 0)
        proc.charge(2 + (width + len(text)) // 8)
        return text.ljust(width) if found[1] == "-" else text.rjust(width, found[1] or " ")

    return _STAT_DIRECTIVE.sub(expand, template)


@command(
    "stat",
    "print a file's size, mode, owner and time",
    usage="[OPTION]... FILE...",
    manual="In FORMAT: %n name, %s size, %a and %A mode, %U owner, %F kind, %h links, and %y or "
    "%Y the time of the last change.",
    options=options("""
        -c --format=FORMAT  print just this, and a newline
        --printf=FORMAT  the same, with backslash escapes and no newline
        lacking: -f -t --file-system --terse
        -L --dereference  describe what a link points to
    """),
)
def stat(proc: Process, args: Args) -> int:
    need_operands(args.operands, 1)
    template = args["format"] + "\n" if "format" in args else _STAT_REPORT
    if "printf" in args:
        template = expand_escapes(args["printf"])[0]
    status = 0
    for path in args.operands:
        proc.charge(80)
        try:
            inode = proc.files.stat(path, follow="dereference" in args)
        except FsError as error:
            proc.error(f"cannot statx {quoted(path)}: {error}")
            status = 1
        else:
            proc.write(_stat_text(proc, template, path, inode))
    return status


def _describe_text(data: bytes) -> tuple[str, str]:
    text = decode(data)
    has_raw_bytes = any(char >= "\U0010ff80" for char in set(text))
    kind = (
        "ASCII text"
        if data.isascii()
        else "ISO-8859 text"
        if has_raw_bytes
        else "Unicode text, UTF-8 text"
    )
    if data.startswith(b"\xef\xbb\xbf"):
        kind = "Unicode text, UTF-8 (with BOM) text"
    mime, first = "text/plain", data.partition(b"\n")[0]
    if first.startswith(b"#!"):
        name, mime = next((v for k, v in _INTERPRETERS.items() if k in first), ("a script", mime))
        kind = f"{name}, {kind} executable"
    elif first.startswith((b"{", b"[")):
        with suppress(msgspec.DecodeError, RecursionError, UnicodeError):
            msgspec.json.decode(data)
            return "JSON text data", "application/json"
    crlf = data.count(b"\r\n")
    ends = {"CRLF": crlf, "CR": data.count(b"\r") - crlf, "LF": data.count(b"\n") - crlf}
    used = ", ".join(name for name, times in ends.items() if times) or "no"
    return kind + ("" if used == "LF" else f", with {used} line terminators"), mime


def _describe(proc: Process, path: str, follow: bool) -> tuple[str, str]:
    """What the file seems to be, in words and as a media type."""
    files = proc.files
    if path == "-":
        return _describe_content(proc, proc.read_all()[:_SAMPLE])
    try:
        inode = files.stat(path, follow)
    except FsError as error:
        return (f"cannot open `{path}' ({error})",) * 2
    if inode.is_link:
        return (
            f"{'broken ' * (not files.find(path))}symbolic link to {inode.target}",
            "inode/symlink",
        )
    if inode.kind is Kind.FIFO:
        return "fifo (named pipe)", "inode/fifo"
    if not inode.is_file:
        return (
            ("character special", "inode/chardevice")
            if inode.kind is Kind.DEVICE
            else ("directory", "inode/directory")
        )
    if not files.may(inode, READ):
        return ("regular file, no read permission",) * 2
    ending = files.fs.content(inode, max(inode.size - 4, 0), 4)
    return _describe_content(proc, files.fs.content(inode, 0, _SAMPLE), ending)


def _describe_gzip(data: bytes, ending: bytes) -> str:
    name = decode(data[10:].partition(b"\0")[0]) if data[3] == 8 else ""
    seconds, size = (int.from_bytes(part, "little") for part in (data[4:8], ending))
    facts = [
        f'was "{name}"' * bool(name),
        f"last modified: {format_time('%a %b %e %T %Y', moment(seconds * 1000))}" * bool(seconds),
        {2: "max compression", 4: "max speed"}.get(data[8], ""),
        "from Unix" * (data[9] == 3),
        f"original size modulo 2^32 {size}" * bool(ending),
    ]
    return ", ".join(["gzip compressed data", *filter(None, facts)])


def _describe_content(proc: Process, data: bytes, ending: bytes = b"") -> tuple[str, str]:
    proc.charge(50 + len(data) // 16)
    if not data:
        return "empty", "inode/x-empty"
    if data[257:262] == b"ustar":
        return "POSIX tar archive (GNU)", "application/x-tar"
    if data.startswith(b"\x89PNG") and data[12:16] == b"IHDR" and len(data) > 28:
        width, height, bits, colours, _, _, woven = struct.unpack(">IIBBBBB", data[16:29])
        pixels = f"{bits}-bit{_PNG_COLOURS.get(colours, '')}"
        order = "interlaced" if woven else "non-interlaced"
        return f"PNG image data, {width} x {height}, {pixels}, {order}", "image/png"
    if data.startswith(b"\x1f\x8b") and data[17:]:
        return _describe_gzip(data, ending), "application/gzip"
    if data.startswith(b"PK\3\4") and data[29:]:
        method = f", compression method={'deflate' if data[8] else 'store'}" * (data[8] in (0, 8))
        return f"Zip archive data, at least v{data[4] / 10} to extract{method}", "application/zip"
    for signature, description in _SIGNATURES.items():
        if data.startswith(signature):
            return description
    return ("data", "application/octet-stream") if b"\0" in data else _describe_text(data)


@command(
    "file",
    "tell what kind of file each is",
    usage="[OPTION]... FILE...",
    manual='"with CRLF line terminators" means that it was saved for Windows: run dos2unix on it.',
    options=options("""
        -b --brief  leave out the names
        -L --dereference  describe what a link points to
        --mime-type  print a media type, such as text/plain
    """),
)
def file(proc: Process, args: Args) -> int:
    need_operands(args.operands, 1)
    width = max(map(len, args.operands)) + 2
    for path in args.operands:
        label = "" if "brief" in args else f"{path}:".ljust(width)
        proc.print(label + _describe(proc, path, "dereference" in args)["mime-type" in args])
    return 0


def _branches(proc: Process, args: Args, root: str) -> list[tuple[int, str, Inode]]:
    depth, entries = count(args.get("L") or str(HUGE), "level", 1), []
    for visit in walk(proc, root, follow_root=True):
        name = base_name(visit.path)
        is_hidden = (name[0] == "." and "a" not in args) or any(
            matches(p, name) for p in args.all("I")
        )
        visit.prune = visit.depth >= depth or (is_hidden and visit.depth > 0)
        if (
            visit.depth
            and not (visit.leaving or is_hidden)
            and (visit.inode.is_dir or "d" not in args)
        ):
            entries.append((visit.depth, visit.path if "f" in args else name, visit.inode))
    return entries


@command(
    "tree",
    "draw folders and what is in them",
    usage="[OPTION]... [FOLDER]...",
    operands="folder",
    options=options("""
        -a  include names that start with a dot
        -d  folders only
        -L N  go no deeper than N levels
        -f  print whole paths
        -h  show sizes
        -I PATTERN  leave out matching names
        --noreport  leave out the count at the end
    """),
)
def tree(proc: Process, args: Args) -> int:
    folders = others = status = 0
    for root in args.operands or ["."]:
        top = proc.files.find(root)
        if top is None or not top.is_dir:
            proc.print(f"{root}  [error opening dir]")
            status = 2
            continue
        entries = _branches(proc, args, root)
        lines, continues = [], list[bool]()
        for depth, name, inode in reversed(entries):
            continues = (continues + [False] * depth)[:depth]
            stem = "".join("│\xa0\xa0 " if more else "    " for more in continues[:-1])
            size = f"[{human_size(inode.size):>4}]  " * ("h" in args)
            target = f" -> {inode.target}" * inode.is_link
            lines.append(f"{stem}{'├' if continues[-1] else '└'}── {size}{name}{target}")
            continues[-1] = True
            folders, others = folders + inode.is_dir, others + (not inode.is_dir)
        folders += bool(entries)
        print_lines(proc, [root, *reversed(lines)])
    if "noreport" not in args:
        files = "" if "d" in args else f", {others} file{'s' * (others != 1)}"
        proc.print(f"\n{folders} director{'y' if folders == 1 else 'ies'}{files}")
    return status
