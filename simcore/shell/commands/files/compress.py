"""gzip, bzip2 and xz."""

from msgspec import Struct

from simcore.shell.command import AGAIN, Again, CommandError, Outcome, Wait
from simcore.shell.commands.files.codecs import (
    CODECS,
    NOWHERE,
    DamagedError,
    Packing,
    Unpacking,
    codec_of,
)
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.spooling import Intake, spool, spooled, spooled_size
from simcore.shell.commands.support.walking import Asking, base_name, join, replace_file
from simcore.shell.fs import Errno, FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args, Option
from simcore.shell.text import encode

_EXISTS = {
    "gzip": "{} already exists;\tnot overwritten",
    "bzip2": "Output file {} already exists.",
    "xz": "{}: File exists",
}
_LEVELS = {"fast": 1, "best": 9, **{str(level): level for level in range(2, 9)}}
_GZIP_FRAME = 18
_LIST_HEADING = "         compressed        uncompressed  ratio uncompressed_name\n"
_PROGRAMS = {
    "gzip": ("gzip", "gunzip", "zcat"),
    "bzip2": ("bzip2", "bunzip2", "bzcat"),
    "xz": ("xz", "unxz", "xzcat"),
}


class _Conversion(Struct):
    path: str
    target: str
    """The file that takes its place, if any."""
    intake: Intake
    packing: Packing | None = None
    unpacking: Unpacking | None = None


class Compress(Asking, tag="compress"):
    name: str
    flags: list[str]
    unpacks: bool
    streams: bool
    level: int
    current: _Conversion | None = None
    suffix: str = ""
    listed: list[tuple[int, int]] = []
    """For -l: each file's packed and plain sizes."""

    def _names(self, proc: Process, path: str) -> tuple[str, str]:
        """The file to read, and the one to write; "" if its name does not lead to one."""
        suffix = self.suffix or CODECS[self.name].suffix
        if not self.unpacks:
            return path, "" if path.endswith(suffix) else path + suffix
        if path != "-" and not proc.files.find(path) and not path.endswith(suffix):
            path += suffix
        if path.endswith(".tgz"):
            return path, path[:-3] + "tar"
        return path, path.removesuffix(suffix) if path.endswith(suffix) else ""

    def _refusal(self, proc: Process, path: str, target: str) -> tuple[str, int] | None:
        """Why the file cannot be replaced, and the exit status."""
        inode, forced = proc.files.stat(path, follow=False), "force" in self.flags
        if inode.is_link and not forced:
            return f"{path}: {Errno.ELOOP}", 1
        if inode.links > 1 and not forced:
            others = f"{inode.links - 1} other link{'s' * (inode.links > 2)}"
            return f"{path} has {others} -- file ignored", 2
        if not target and self.unpacks:
            return f"{path}: unknown suffix -- ignored", 2
        if not target:
            return f"{path} already has {CODECS[self.name].suffix} suffix -- unchanged", 0
        if proc.files.find(target, follow=False) and not forced and not self.question(proc, path):
            return _EXISTS[self.name].format(target), 2 if self.name == "gzip" else 1
        return None

    def question(self, proc: Process, operand: str) -> str:
        path, target = self._names(proc, operand)
        may_ask = self.name == "gzip" and proc.isatty(0) and "force" not in self.flags
        if may_ask and not self.streams and proc.files.find(path) and proc.files.find(target):
            return f"{target} already exists; do you wish to overwrite (y or n)"
        return ""

    def declined(self, proc: Process, operand: str) -> None:
        proc.warn("\tnot overwritten\n")
        self.status = self.status or 2

    def act(self, proc: Process, operand: str) -> None:
        path, target = self._names(proc, operand)
        inode, in_place = proc.files.find(path), not (self.streams or path == "-")
        try:
            if inode and inode.is_dir and "recursive" in self.flags:
                paths = [join(path, name) for name in proc.files.listdir(path)]
                proc.charge(10 * len(paths))
                self.do_next([each for each in paths if self._is_taken_in_folder(proc, each)])
            elif inode and inode.is_dir:
                self._report(proc, f"{path} is a directory -- ignored", 2)
            elif not (self.unpacks or in_place or "force" in self.flags) and proc.isatty():
                refusal = "compressed data not written to a terminal. Use -f to force compression."
                self._report(proc, refusal, 1)
            elif in_place and (problem := self._refusal(proc, path, target)):
                self._report(proc, *problem)
            else:
                self.current = _Conversion(path, target * in_place, Intake.of(proc, path))
        except FsError as error:
            form = "Can't open input file {}: {}." if self.name == "bzip2" else "{}: {}"
            self._report(proc, form.format(path, error), 1)

    def _is_taken_in_folder(self, proc: Process, path: str) -> bool:
        inode = proc.files.stat(path, follow=False)
        return inode.is_dir or (inode.is_file and bool(self._names(proc, path)[1]))

    def _report(self, proc: Process, problem: str, status: int, gap: str = "") -> None:
        if status == 1 or "quiet" not in self.flags:
            proc.warn(f"{gap}{self.name if self.name == 'gzip' else proc.name}: {problem}\n")
        self.status = 1 if 1 in (self.status, status) else max(self.status, status)

    def go_on(self, proc: Process) -> Wait | Again | None:
        if not (current := self.current):
            return None
        try:
            if pause := current.intake.advance(proc):
                return pause
            work = current.packing or current.unpacking or self._begin(proc, current)
            if not work.advance(proc):
                return AGAIN
            self._finish(proc, current, work)
        except FsError as error:
            self._report(proc, f"{current.path}: {error}", 1)
        except DamagedError as error:
            name = "stdin" if current.path == "-" else current.path
            if self.name == "gzip" or not str(error).startswith("not in"):
                self._report(proc, f"{name}: {error}", 1, gap="\n")
            elif self.name == "bzip2":
                self._report(proc, f"{name} is not a bzip2 file.", 2)
            else:
                self._report(proc, f"{name}: File format not recognized", 1)
        proc.close(current.intake.fd)
        if current.target and (begun := current.packing or current.unpacking):
            proc.close(begun.target)
        self.current = None
        return None

    def _begin(self, proc: Process, current: _Conversion) -> Packing | Unpacking:
        source = current.intake.fd
        target = spool(proc) if current.target else NOWHERE if "test" in self.flags else 1
        if self.unpacks:
            may_be_plain = "force" in self.flags and not current.target
            is_plain = may_be_plain and codec_of(spooled(proc, source)) is not CODECS[self.name]
            current.unpacking = Unpacking("" if is_plain else self.name, source, target)
            return current.unpacking
        current.packing = Packing(self.name, source, target, self.level)
        inode = proc.files.find(current.path)
        if self.name == "gzip" and inode and "no-name" not in self.flags:
            time = (inode.mtime // 1000 & 0xFFFFFFFF).to_bytes(4, "little")
            current.packing.label = time + encode(base_name(current.path))
        return current.packing

    def _finish(self, proc: Process, current: _Conversion, work: Packing | Unpacking) -> None:
        files, flags, path, target = proc.files, self.flags, current.path, current.target
        if target:
            inode = files.stat(path)
            replace_file(proc, target, spooled(proc, work.target), inode.mode)
            files.set_mtime(target, inode.mtime)
            if "keep" not in flags:
                files.unlink(path)
        if "list" in flags or "verbose" in flags:
            self._tell_of_sizes(proc, current, work)

    def _tell_of_sizes(
        self, proc: Process, current: _Conversion, work: Packing | Unpacking
    ) -> None:
        flags, path, target = self.flags, current.path, current.target
        given = spooled_size(proc, work.source)
        packed, plain = (given, work.made) if self.unpacks else (work.made, given)
        if isinstance(work, Packing):
            name = work.label[4:]
        else:
            start = bytes(spooled(proc, work.source, 0, 300))
            name = start[10:].partition(b"\0")[0] if start[3:4] == b"\x08" else b""
        frame = (_GZIP_FRAME + len(name) + bool(name)) * (self.name == "gzip")
        if "list" in flags:
            proc.write("" if self.listed or "quiet" in flags else _LIST_HEADING)
            self.listed.append((packed, plain))
            proc.print(_list_row(packed, plain, frame, self._names(proc, path)[1] or "stdout"))
            if self.listed[1:] and self.index >= len(self.operands) and "quiet" not in flags:
                packed, plain = map(sum, zip(*self.listed, strict=True))
                proc.print(_list_row(packed, plain, frame, "(totals)"))
        else:
            verb = "created" if "keep" in flags else "replaced with"
            saved = _saved(packed, plain, frame) + f" -- {verb} {target}" * bool(target)
            proc.warn(f"{path}:\t" * (path != "-") + f"{' OK' if 'test' in flags else saved}\n")


def _saved(packed: int, plain: int, frame: int) -> str:
    """`frame` is how much of the packed file is header and trailer."""
    return f"{100 - 100 * (packed - frame) / plain if plain else 0:5.1f}%"


def _list_row(packed: int, plain: int, frame: int, name: str) -> str:
    return f"{packed:19} {plain:19} {_saved(packed, plain, frame)} {name}"


@command(
    "gzip",
    "compress files in place, or restore them",
    usage="[OPTION]... [FILE]...",
    manual="gunzip is gzip -d, and zcat is gzip -dc. bzip2 and xz work the same way.",
    aliases=("gunzip", "zcat", "bzip2", "bunzip2", "bzcat", "xz", "unxz", "xzcat"),
    options=options("""
        -d --decompress --uncompress  restore
        -c --stdout --to-stdout  write to standard output, and keep the files
        -k --keep  keep the files
        -f --force  overwrite
        -t --test  only check that the files are whole
        -1 --fast  compress least; -2 to -8 lie between
        -9 --best  compress most
        -n --no-name  leave out the file's name and time
        -q --quiet  print no warnings
        -v --verbose  say how much each file shrank
        -l --list  with gzip: only list the sizes
        -r --recursive  with gzip: go into folders
        -S --suffix=SUFFIX  in place of .gz
        -z --compress
        -T --threads=NUMBER
        lacking: -e -N --extreme --name --rsyncable
    """)
    + [Option(f"-{level}") for level in range(2, 9)],
)
def gzip(proc: Process, args: Args) -> Outcome:
    name = next(name for name, programs in _PROGRAMS.items() if proc.program in programs)
    if "list" in args and (name != "gzip" or "verbose" in args):
        raise CommandError("the simulator supports '-l' only for gzip, and without '-v'", 2)
    args = Args(args.options + [("test", "")] * ("list" in args), args.operands)
    unpacks = proc.program != name or "decompress" in args or "test" in args
    streams = proc.program.endswith("cat") or "stdout" in args or "test" in args
    flags = [key for key, _ in args.options]
    level = _LEVELS.get(args.last_of(*_LEVELS) or "", 0)
    return Compress(
        name,
        flags,
        unpacks,
        streams,
        level,
        suffix=args.get("suffix") or "",
        operands=args.operands or ["-"],
    )
