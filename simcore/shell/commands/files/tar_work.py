"""What tar does to an archive, a slice at a time."""

import re
import stat
import tarfile
from collections import Counter
from contextlib import suppress
from functools import cached_property
from math import inf
from tarfile import RECORDSIZE, TarInfo

from msgspec import Struct

from simcore.shell.clock import format_time, millis, moment
from simcore.shell.command import AGAIN, CommandError, Progress, Task
from simcore.shell.commands.files.codecs import (
    CODECS,
    Codec,
    DamagedError,
    Packing,
    Unpacking,
    codec_of,
)
from simcore.shell.commands.files.sealing import seal, unseal
from simcore.shell.commands.files.tar_differences import differences
from simcore.shell.commands.files.tar_format import Member, ending, pack, unpack
from simcore.shell.commands.files.tar_names import renamed
from simcore.shell.commands.support.date_input import parse_date
from simcore.shell.commands.support.spooling import (
    Intake,
    Pour,
    extend,
    is_slice_over,
    spool,
    spooled,
    spooled_size,
)
from simcore.shell.commands.support.walking import base_name, dir_name, join, walk
from simcore.shell.commands.support.words import count, curly, parse_count
from simcore.shell.fs import Errno, Extents, FsError, Inode, Kind
from simcore.shell.fs.layout import user_ids
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.patterns import has_magic, matches

FATAL = "\ntar: Error is not recoverable: exiting now"
_TYPES = {
    Kind.DIRECTORY: tarfile.DIRTYPE,
    Kind.SYMLINK: tarfile.SYMTYPE,
    Kind.FIFO: tarfile.FIFOTYPE,
}
_LETTERS = {tarfile.DIRTYPE: "d", tarfile.SYMTYPE: "l", tarfile.LNKTYPE: "h", tarfile.FIFOTYPE: "p"}
_REFUSAL = f"Refusing to {{}} terminal (missing -f option?){FATAL}"
_CHILD = f"Child returned status {{}}{FATAL}"
_ABOUT_WILDCARDS = (
    "Use --wildcards to enable pattern matching, or --no-wildcards to suppress this warning"
)
_PROGRAM = "BATCHLAB.program"


class _Folder(Struct, array_like=True):
    path: str
    mode: int
    mtime: int


class Tar(Task, tag="tar", dict=True):
    """It first reads the archive, if it needs to, into the spool `plain`."""

    options: list[tuple[str, str]]
    names: list[tuple[str, str]]
    """Each operand, after the folder that -C had chosen by then."""
    folder: str
    status: int = 0
    intake: Intake | None = None
    unpacking: Unpacking | None = None
    packing: Packing | None = None
    plain: int = -1
    at: int = 0
    """The offset of the next member to read, or the index of the next of `found`."""
    found: list[tuple[str, str]] | None = None
    """The path and the name of each file to pack."""
    holes: int = 0
    first_names: dict[int, str] = {}
    matched: list[str] = []
    folders: list[_Folder] = []
    output: int = -1
    """With -O, a spool."""
    width: int = 19

    @cached_property
    def args(self) -> Args:
        return Args(self.options, [])

    @property
    def archive(self) -> str:
        return self.args.get("file") or "-"

    @property
    def _changes_archive(self) -> bool:
        return any(mode in self.args for mode in ("append", "update", "delete"))

    def step(self, proc: Process) -> Progress:
        is_writing = "create" in self.args or self._changes_archive
        if self.plain < 0 and (pause := self._read(proc)):
            return pause
        if not (self._create(proc) if is_writing else self._unpack(proc)):
            return AGAIN
        if is_writing and "verify" in self.args:
            kept = [each for each in self.options if each[0] in ("verbose", "verify")]
            return Tar(
                [*kept, ("compare", "")],
                [],
                self.folder,
                self.status,
                plain=self.plain,
                found=self.found,
            )
        if self.status > 1:
            proc.error("Exiting with failure status due to previous errors")
        return Pour(self.output, self.status) if self.output >= 0 else self.status

    def _fail(self, proc: Process, message: str) -> None:
        proc.error(message)
        self.status = 2

    def _is_excluded(self, name: str) -> bool:
        globs = self.args.all("exclude")
        return any(
            matches(f"{a}{glob}{b}", name) for glob in globs for a in ("", "*/") for b in ("", "/*")
        )

    def _announce(self, proc: Process, info: TarInfo, level: int) -> None:
        line = info.name + "/" * info.isdir()
        if level > 1:
            by_name, size = info.uname and "numeric-owner" not in self.args, str(info.size)
            owners = f"{info.uname}/{info.gname}" if by_name else f"{info.uid}/{info.gid}"
            self.width = max(self.width, len(owners) + len(size) + 1)
            time = format_time("%F %R", moment(int(info.mtime) * 1000))
            link = f" {'->' if info.issym() else 'link to'} {info.linkname}" * bool(info.linkname)
            mode = _LETTERS.get(info.type, "-") + stat.filemode(info.mode & 0o7777)[1:]
            line = f"{mode} {owners}{size:>{self.width - len(owners)}} {time} {line}{link}"
        if level:
            is_taken = "to-stdout" in self.args or (self.archive == "-" and "create" in self.args)
            proc.print(line, fd=2 if is_taken else 1)

    def _member(self, proc: Process, path: str, name: str, ids: dict[str, int]) -> Member:
        files, info = proc.files, TarInfo(name.rstrip("/"))
        inode = ("dereference" in self.args and files.find(path)) or files.stat(path, follow=False)
        data = files.extents(path) if inode.is_file else Extents()
        info.type = _TYPES.get(inode.kind, tarfile.REGTYPE)
        info.mode, info.mtime, info.linkname = inode.mode, max(inode.mtime // 1000, 0), inode.target
        if "mtime" in self.args:
            if not (when := parse_date(self.args["mtime"], moment(proc.now))):
                raise CommandError(f"Unknown date format {curly(self.args['mtime'])}", 2)
            info.mtime = max(millis(when) // 1000, 0)
        names = [self.args.get(key) or inode.owner for key in ("owner", "group")]
        names = ["root" if name == "0" else name for name in names]
        info.uid, info.gid = (ids.get(name) or parse_count(name[:6]) or 0 for name in names)
        info.uname, info.gname = ("", "") if "numeric-owner" in self.args else names
        stored_name = re.sub(r"^/*(\.\./)*", "", info.name) or "."
        if inode.is_file and inode.links > 1:
            first = self.first_names.setdefault(inode.number, stored_name)
            if first != stored_name:
                info.type, info.linkname, data = tarfile.LNKTYPE, first, Extents()
        if inode.program:
            info.pax_headers = {_PROGRAM: seal(proc, inode.program)}
        info.size = data.size
        self._announce(proc, info, len(self.args.all("verbose")))
        info.name = renamed(proc, self.args.all("transform"), stored_name)
        return info, data

    def _find(self, proc: Process) -> list[tuple[str, str]]:
        found, own = [], proc.files.find(self.archive)
        if prefix := next(
            (p for _, name in self.names for p in ("/", "../") if name.startswith(p)), ""
        ):
            proc.error(f"Removing leading `{prefix}' from member names")
        for folder, name in self.names:
            root = name if name.startswith("/") else join(folder, name)
            try:
                for visit in walk(proc, root, follow="dereference" in self.args):
                    shown = name + visit.path[len(root) :]
                    proc.charge(4 * len(self.args.all("exclude")))
                    is_excluded = self._is_excluded(shown)
                    visit.prune = is_excluded or "no-recursion" in self.args
                    if visit.error:
                        self._fail(proc, f"{shown}: Cannot open: {visit.error}")
                    elif visit.inode is own:
                        proc.error(f"{shown}: file is the archive; not dumped")
                    elif not (is_excluded or visit.leaving):
                        proc.charge(len(visit.path) // 32)
                        found.append((visit.path, shown))
            except FsError as error:
                self._fail(proc, f"{name}: Cannot stat: {error}")
        return found

    def _keep_old_members(self, proc: Process) -> dict[str, float]:
        """Gives the time of each."""
        old, start, kept, times = spooled(proc, self.plain), 0, list[tuple[int, int]](), {}
        try:
            for info, _, end in unpack(proc, old, 0):
                if not ("delete" in self.args and self._is_asked_for(proc, info)):
                    kept.append((kept.pop()[0] if kept and kept[-1][1] == start else start, end))
                start, times[info.name] = end, info.mtime
        except DamagedError as error:
            raise CommandError(f"{error}{FATAL}", 2) from None
        proc.close(self.plain)
        self.plain = spool(proc, Extents(part for span in kept for part in old.cut(*span).parts))
        return times

    def _to_add(self, proc: Process, times: dict[str, float]) -> list[tuple[str, str]]:
        if "delete" in self.args:
            self._tell_of_unmatched(proc)
            return []
        times = times if "update" in self.args else {}
        return [
            (path, name)
            for path, name in self._find(proc)
            if proc.files.stat(path, follow=False).mtime // 1000 > times.get(name.strip("/"), -inf)
        ]

    def _create(self, proc: Process) -> bool:
        """Whether it is done."""
        if self.found is None:
            if self.archive == "-" and proc.isatty():
                raise CommandError(_REFUSAL.format("write archive contents to"), 2)
            if self.archive != "-" and not proc.files.find(self.archive):
                with suppress(FsError):  # Writing it in the end will say so.
                    proc.files.write(self.archive, b"")
            self.found = self._to_add(proc, self._keep_old_members(proc))
        try:
            if not (self.packing or self._add_members(proc, self.found)):
                return False
            if self.packing and not self.packing.advance(proc):
                return False
            result = self.packing.target if self.packing else self.plain
            if self.archive == "-":
                self.output = result
            else:
                # The holes follow the archive's end, so that it takes the room of a real one.
                padding = 0 if self.packing else self.holes - self.holes % RECORDSIZE
                proc.files.write(self.archive, Extents([*spooled(proc, result).parts, padding]))
        except FsError as error:
            doing = "write" if error.errno in (Errno.EDQUOT, Errno.ENOSPC, Errno.EFBIG) else "open"
            raise CommandError(f"{self.archive}: Cannot {doing}: {error}{FATAL}", 2) from None
        for path, _ in reversed(self.found) if "remove-files" in self.args else ():
            files = proc.files
            (files.rmdir if files.stat(path, follow=False).is_dir else files.unlink)(path)
        return True

    def _add_members(self, proc: Process, found: list[tuple[str, str]]) -> bool:
        ids = user_ids(proc.kernel.fs, proc.host)
        while self.at < len(found):
            proc.charge(120)
            try:
                info, data = self._member(proc, *found[self.at], ids)
            except FsError as error:
                self._fail(proc, f"{found.pop(self.at)[1]}: Cannot open: {error}")
                continue
            extend(proc, self.plain, pack(info, data))
            self.at, self.holes = self.at + 1, self.holes + data.size - info.size
            if is_slice_over(proc):
                return False
        if "check-links" in self.args:
            self._check_links(proc, found)
        extend(proc, self.plain, Extents([ending(spooled_size(proc, self.plain))]))
        named = self._codec_named() if "auto-compress" in self.args else None
        for codec in CODECS.values():
            if not self.packing and (codec.name in self.args or codec is named):
                self.packing = Packing(codec.name, self.plain, spool(proc))
        return True

    def _check_links(self, proc: Process, found: list[tuple[str, str]]) -> None:
        proc.charge(10 * len(found))
        inodes = (proc.files.find(path, follow=False) for path, _ in found)
        packed = Counter(inode.number for inode in inodes if inode)
        for number, name in self.first_names.items():
            if 0 < packed[number] < proc.kernel.fs.inode(number).links:
                proc.error(f"Missing links to {curly(name)}.")

    def _read(self, proc: Process) -> Progress | None:
        args = self.args
        is_new = (
            self._changes_archive
            and "delete" not in args
            and not (self.intake or proc.files.find(self.archive))
        )
        if is_new or "create" in args:
            self.plain = spool(proc)
            return None
        if self.archive == "-" and proc.isatty(0):
            raise CommandError(_REFUSAL.format("read archive contents from"), 2)
        codec = next((codec for codec in CODECS.values() if codec.name in args), None)
        try:
            self.intake = self.intake or Intake.of(proc, self.archive)
        except FsError as error:
            problem = f"{self.archive}: Cannot open: {error}{FATAL}"
            if codec:
                proc.warn(f"tar: {problem}\n".replace("tar: ", "tar (child): "))
            raise CommandError(_CHILD.format(2) if codec else problem, 2) from None
        try:
            if pause := self.intake.advance(proc):
                return pause
            if not self.unpacking and (codec := codec or self._codec_found(proc, self.intake.fd)):
                if self._changes_archive:
                    raise CommandError(f"Cannot update compressed archives{FATAL}", 2)
                self.unpacking = Unpacking(codec.name, self.intake.fd, spool(proc))
            if self.unpacking and not self.unpacking.advance(proc):
                return AGAIN
        except FsError as error:
            raise CommandError(f"{self.archive}: Cannot read: {error}{FATAL}", 2) from None
        except DamagedError as error:
            assert self.unpacking
            proc.warn(f"\n{self.unpacking.codec}: stdin: {error}\n")
            raise CommandError(_CHILD.format(1), 2) from None
        self.plain = self.unpacking.target if self.unpacking else self.intake.fd
        return None

    def _codec_found(self, proc: Process, fd: int) -> Codec | None:
        """By the content, or else by the name of a file that is no archive either."""
        content = spooled(proc, fd)
        if (codec := codec_of(content)) or bytes(content.cut(257, 262)) == b"ustar":
            return codec
        if codec := self._codec_named():
            proc.error("This does not look like a tar archive")
        return codec

    def _codec_named(self) -> Codec | None:
        name = self.archive.replace(".tgz", ".gz")
        return next((codec for codec in CODECS.values() if name.endswith(codec.suffix)), None)

    def _mode(self, proc: Process, info: TarInfo) -> int:
        return info.mode & 0o777 & ~(0 if "preserve-permissions" in self.args else proc.umask)

    def _spares(self, proc: Process, info: TarInfo, old: Inode) -> bool:
        if "skip-old-files" in self.args:
            if "verbose" in self.args:
                proc.error(f"{info.name}: skipping existing file")
            return True
        if "keep-newer-files" in self.args and old.mtime // 1000 >= info.mtime and not old.is_dir:
            proc.error(f"Current {curly(info.name)} is newer or same age")
            return True
        return False

    def _extract(self, proc: Process, info: TarInfo, data: Extents, path: str) -> None:
        files, mode, mtime = proc.files, self._mode(proc, info), int(info.mtime) * 1000
        mtime = proc.now if "touch" in self.args else mtime
        if (old := files.find(path, follow=False)) and self._spares(proc, info, old):
            return
        loose = sum(len(part) for part in data.parts if isinstance(part, bytes))
        proc.charge(100 + loose // 200)
        proc.kernel.fs.note_bulk(spooled_size(proc, self.plain), loose + 512)
        files.makedirs(path if info.isdir() else dir_name(path))
        if info.isdir():
            self.folders.append(_Folder(path, mode, mtime))
            return
        if files.find(path, follow=False) and not ("overwrite" in self.args and info.isreg()):
            if "keep-old-files" in self.args:
                raise FsError(Errno.EEXIST)
            files.unlink(path)
        if info.islnk():
            files.link(join(self.folder, info.linkname), path)
            return
        if info.issym():
            files.symlink(info.linkname, path)
        elif info.isfifo():
            files.mkfifo(path, mode)
        else:
            unseal(proc, files.write(path, data, mode=mode), info.pax_headers.get(_PROGRAM, ""))
        files.set_mtime(path, mtime, follow=not info.issym())

    def _take(self, proc: Process, info: TarInfo, data: Extents) -> None:
        args = self.args
        strip = count(args.get("strip-components") or "0", "number of elements")
        asked = self._is_asked_for(proc, info)
        name = renamed(proc, args.all("transform"), info.name)
        parts = [part for part in name.split("/") if part][strip:]
        if "one-top-level" in args and parts:
            top = args["one-top-level"] or re.sub(r"\.(tar.*|tgz)$", "", base_name(self.archive))
            parts = parts if parts[0] == top else [top, *parts]
        is_wanted = (asked or not self.names) and not self._is_excluded(info.name)
        if not (is_wanted and (parts or "list" in args)):
            return
        proc.write("Verify " * ("verify" in args and "verbose" in args))
        self._announce(proc, info, len(args.all("verbose")) + ("list" in args))
        if "compare" in args:
            self._compare(proc, info, data, "/".join(parts))
        elif "to-stdout" in args:
            self.output = spool(proc) if self.output < 0 else self.output
            extend(proc, self.output, data)
        elif "extract" in args and ".." in parts:
            self._fail(proc, f"{info.name}: Member name contains '..'")
        elif "extract" in args:
            try:
                self._extract(proc, info, data, join(self.folder, "/".join(parts)))
            except FsError as error:
                doing = "mkdir" if info.isdir() else "open"
                doing = f"create symlink to {curly(info.linkname)}" if info.issym() else doing
                doing = "write" if error.errno is Errno.EDQUOT else doing
                self._fail(proc, f"{info.name}: Cannot {doing}: {error}")

    def _compare(self, proc: Process, info: TarInfo, data: Extents, name: str) -> None:
        """After packing, `found` says where each member came from."""
        proc.charge(100)
        path = self.found.pop(0)[0] if self.found else join(self.folder, name)
        try:
            for difference in differences(proc, info, data, path):
                proc.print(f"{info.name}: {difference}")
                self.status = self.status or 1
        except FsError as error:
            if error.errno is Errno.ENOENT:
                proc.error(f"{info.name}: Warning: Cannot stat: {error}")
                self.status = self.status or 1
            else:
                self._fail(proc, f"{info.name}: Cannot open: {error}")

    def _unpack(self, proc: Process) -> bool:
        """Whether it is done."""
        if not spooled_size(proc, self.plain) and not self.unpacking:
            self._fail(proc, "This does not look like a tar archive")
        try:
            for info, data, self.at in unpack(proc, spooled(proc, self.plain), self.at):  # noqa: B020
                self._take(proc, info, data)
                if is_slice_over(proc):
                    return False
        except DamagedError as error:
            self._fail(proc, str(error))
        # Last, since unpacking into a folder changes its time and needs the right to write.
        for folder in reversed(self.folders):
            with suppress(FsError):
                proc.files.chmod(folder.path, folder.mode)
                proc.files.set_mtime(folder.path, folder.mtime)
        self._tell_of_unmatched(proc)
        return True

    def _is_asked_for(self, proc: Process, info: TarInfo) -> bool:
        proc.charge(3 * len(self.names))
        asked = [name for _, name in self.names if self._selects(name.rstrip("/"), info.name)]
        self.matched += [name for name in asked if name not in self.matched]
        return bool(asked)

    def _tell_of_unmatched(self, proc: Process) -> None:
        unmatched = dict.fromkeys(name for _, name in self.names if name not in self.matched)
        if "wildcards" not in self.args and any(map(has_magic, unmatched)):
            proc.error("Pattern matching characters used in file names")
            proc.error(_ABOUT_WILDCARDS)
        for name in unmatched:
            self._fail(proc, f"{name}: Not found in archive")

    def _selects(self, wanted: str, name: str) -> bool:
        if "wildcards" in self.args:
            return matches(wanted, name) or matches(f"{wanted}/*", name)
        return name == wanted or name.startswith(f"{wanted}/")
