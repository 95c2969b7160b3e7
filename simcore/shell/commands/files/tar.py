"""tar."""

import re
import stat
import tarfile
from contextlib import suppress
from hashlib import blake2b
from tarfile import RECORDSIZE, TarInfo

from simcore.shell.clock import format_time, moment
from simcore.shell.command import CommandError, UsageError
from simcore.shell.commands.files.compress import CODECS, DamagedError
from simcore.shell.commands.files.tar_format import Member, pack, unpack
from simcore.shell.commands.support.declaring import command, options, supported
from simcore.shell.commands.support.reading import afford, content_of, lines_of, write_extents
from simcore.shell.commands.support.walking import Visit, dir_name, join, walk
from simcore.shell.commands.support.words import count, parse_count
from simcore.shell.fs import Errno, Extents, FsError, Kind
from simcore.shell.fs.layout import user_ids
from simcore.shell.kernel import Process
from simcore.shell.options import Args, OptionError, OptionParser
from simcore.shell.patterns import matches
from simcore.shell.text import encode

_OPTIONS = options("""
    -c --create  pack files into an archive
    -x --extract --get  unpack it
    -t --list  list what is in it
    -r --append  add files to an archive that is not compressed
    -f --file=ARCHIVE  the archive; - is standard input or output
    -v --verbose  name each file; with -t, give details
    -z --gzip --gunzip  compress with gzip; reading needs no option
    -j --bzip2  compress with bzip2
    -J --xz  compress with xz
    -a --auto-compress  choose by the archive's name
    -C --directory=FOLDER  work in that folder
    -T --files-from=FILE  read the names from there
    -O --to-stdout  unpack to standard output
    -k --keep-old-files  do not overwrite
    -h --dereference  pack what links point to
    --exclude=PATTERN  leave out matching names
    --strip-components=N  drop the first N folders of each name
    --wildcards  the names to unpack are patterns
    --remove-files  remove files once they are packed
    -p --preserve-permissions --same-permissions  unpack without applying the umask
    -S --sparse
    --no-same-owner
    --sort=ORDER
    --owner=NAME  record this as each file's owner
    --group=NAME  and this as its group
    --overwrite
    lacking: -A -b -d -F -g -H -I -K -L -m -N -P -u -V -W -X
    --numeric-owner  show owners as numbers
    lacking: --compare --delete --mtime --newer --null
    lacking: --one-top-level --totals --transform --update --zstd
""")
_PARSER = OptionParser(_OPTIONS, in_order=True)
_LETTERS_WITH_VALUES = "bCfFgHIKLNTVX"
_FATAL = "\ntar: Error is not recoverable: exiting now"
_TYPES = {Kind.DIRECTORY: tarfile.DIRTYPE, Kind.SYMLINK: tarfile.SYMTYPE}
_PROGRAM = "BATCHLAB.program"


class _Tar:
    def __init__(
        self, proc: Process, args: Args, names: list[tuple[str, str]], folder: str
    ) -> None:
        self.proc, self.args, self.files = proc, args, proc.files
        self.names = names
        """Each operand, after the folder that -C had chosen by then."""
        self.folder = folder
        self.archive = args.get("file") or "-"
        self.status = 0
        self._width, self._ids = 19, user_ids(proc.kernel.fs, proc.host)
        self._folders: list[tuple[str, TarInfo]] = []
        self._first_names: dict[int, str] = {}

    def fail(self, message: str) -> None:
        self.proc.error(message)
        self.status = 2

    def _sealed(self, program: str) -> str:
        """A binary survives packing, but an archive made by hand cannot invent one."""
        seal = blake2b(encode(f"{self.proc.kernel.seed}:{program}"), digest_size=8).hexdigest()
        return f"{seal} {program}"

    def _is_excluded(self, name: str) -> bool:
        globs = self.args.all("exclude")
        return any(
            matches(f"{a}{glob}{b}", name) for glob in globs for a in ("", "*/") for b in ("", "/*")
        )

    def _announce(self, info: TarInfo, level: int) -> None:
        line = info.name + "/" * info.isdir()
        if level > 1:
            kind = "d" if info.isdir() else "l" if info.issym() else "h" if info.islnk() else "-"
            by_name, size = info.uname and "numeric-owner" not in self.args, str(info.size)
            owners = f"{info.uname}/{info.gname}" if by_name else f"{info.uid}/{info.gid}"
            self._width = max(self._width, len(owners) + len(size) + 1)
            time = format_time("%F %R", moment(int(info.mtime) * 1000))
            link = f" {'->' if info.issym() else 'link to'} {info.linkname}" * bool(info.linkname)
            mode = kind + stat.filemode(info.mode & 0o7777)[1:]
            line = f"{mode} {owners}{size:>{self._width - len(owners)}} {time} {line}{link}"
        if level:
            self.proc.print(line, fd=2 if self.archive == "-" and "create" in self.args else 1)

    def _member(self, visit: Visit, name: str) -> Member:
        inode, info = visit.inode, TarInfo(name.rstrip("/"))
        data = self.files.extents(visit.path) if inode.is_file else Extents()
        info.type = _TYPES.get(inode.kind, tarfile.REGTYPE)
        info.mode, info.mtime, info.linkname = inode.mode, max(inode.mtime // 1000, 0), inode.target
        names = [self.args.get(key) or inode.owner for key in ("owner", "group")]
        info.uid, info.gid = (self._ids.get(name) or parse_count(name[:6]) or 0 for name in names)
        info.uname, info.gname = ("", "") if "numeric-owner" in self.args else names
        stored_name = re.sub(r"^/*(\.\./)*", "", info.name) or "."
        if inode.is_file and inode.links > 1:
            first = self._first_names.setdefault(inode.number, stored_name)
            if first != stored_name:
                info.type, info.linkname, data = tarfile.LNKTYPE, first, Extents()
        if inode.program:
            info.pax_headers = {_PROGRAM: self._sealed(inode.program)}
        info.size = data.size
        self._announce(info, len(self.args.all("verbose")))
        info.name = stored_name
        return info, data

    def _gather(self, members: list[Member]) -> list[Visit]:
        proc, packed, size = self.proc, [], 0
        own = self.files.find(self.archive)
        if prefix := next(
            (p for _, name in self.names for p in ("/", "../") if name.startswith(p)), ""
        ):
            proc.error(f"Removing leading `{prefix}' from member names")
        for folder, name in self.names:
            root = name if name.startswith("/") else join(folder, name)
            try:
                for visit in walk(proc, root, follow="dereference" in self.args):
                    shown = name + visit.path[len(root) :]
                    visit.prune = self._is_excluded(shown)
                    if visit.error:
                        self.fail(f"{shown}: Cannot open: {visit.error}")
                    elif visit.inode is own:
                        proc.error(f"{shown}: file is the archive; not dumped")
                    elif not (visit.prune or visit.leaving):
                        size += visit.inode.length + 1024
                        afford(proc, visit.inode.length + 8192, size)
                        try:
                            members.append(self._member(visit, shown))
                            packed.append(visit)
                        except FsError as error:
                            self.fail(f"{shown}: Cannot open: {error}")
            except FsError as error:
                self.fail(f"{name}: Cannot stat: {error}")
        return packed

    def create(self) -> None:
        proc, args = self.proc, self.args
        members = self.read() if "append" in args and self.files.find(self.archive) else []
        if self.archive == "-" and proc.isatty():
            raise CommandError(
                f"Refusing to write archive contents to terminal (missing -f option?){_FATAL}", 2
            )
        packed = self._gather(members)
        data = pack(members)
        # The holes follow the archive's end, so that it takes the room that a real one would.
        padding = sum(content.size - info.size for info, content in members)
        name = self.archive.replace(".tgz", ".gz") if "auto-compress" in args else ""
        for codec in CODECS.values():
            if codec.name in args or name.endswith(codec.suffix):
                data, padding = codec.pack(proc, Extents([data])), 0
        try:
            if self.archive == "-":
                proc.write(data)
            else:
                self.files.write(self.archive, Extents([data, padding - padding % RECORDSIZE]))
        except FsError as error:
            doing = "write" if error.errno in (Errno.EDQUOT, Errno.ENOSPC, Errno.EFBIG) else "open"
            raise CommandError(f"{self.archive}: Cannot {doing}: {error}{_FATAL}", 2) from None
        for visit in reversed(packed) if "remove-files" in args else ():
            (self.files.rmdir if visit.inode.is_dir else self.files.unlink)(visit.path)

    def read(self) -> list[Member]:
        proc, members = self.proc, list[Member]()
        if self.archive == "-" and proc.isatty(0):
            raise CommandError(
                f"Refusing to read archive contents from terminal (missing -f option?){_FATAL}", 2
            )
        codec = next((codec for codec in CODECS.values() if codec.name in self.args), None)
        try:
            content = content_of(proc, self.archive)
            data = content.stored
            codec = codec or next((c for c in CODECS.values() if data.startswith(c.magic)), None)
            content = codec.unpack(proc, data) if codec else content
        except (FsError, DamagedError) as error:
            if codec is None:
                raise CommandError(f"{self.archive}: Cannot open: {error}{_FATAL}", 2) from None
            if isinstance(error, FsError):
                lines = f"tar: {self.archive}: Cannot open: {error}{_FATAL}\n"
                proc.warn(lines.replace("tar: ", "tar (child): "))
            else:
                proc.warn(f"\n{codec.name}: stdin: {error}\n")
            raise CommandError(
                f"Child returned status {1 + isinstance(error, FsError)}{_FATAL}", 2
            ) from None
        try:
            members.extend(unpack(proc, content))
        except DamagedError as error:
            self.fail(str(error))
        return members

    def _mode(self, info: TarInfo) -> int:
        return info.mode & 0o777 & ~(0 if "preserve-permissions" in self.args else self.proc.umask)

    def _extract(self, info: TarInfo, data: Extents, path: str) -> None:
        files = self.files
        self.proc.charge(100 + len(data.stored) // 200)
        files.makedirs(path if info.isdir() else dir_name(path))
        if info.isdir():
            self._folders.append((path, info))
            return
        if files.find(path, follow=False) and not ("overwrite" in self.args and info.isreg()):
            if "keep-old-files" in self.args:
                raise FsError(Errno.EEXIST)
            files.unlink(path)
        if info.issym():
            files.symlink(info.linkname, path)
            files.set_mtime(path, int(info.mtime) * 1000, follow=False)
        elif info.islnk():
            files.link(join(self.folder, info.linkname), path)
        else:
            inode = files.write(path, data, mode=self._mode(info))
            files.set_mtime(path, int(info.mtime) * 1000)
            program = info.pax_headers.get(_PROGRAM, "").partition(" ")[2]
            inode.program = (
                program if info.pax_headers.get(_PROGRAM) == self._sealed(program) else ""
            )

    def unpack(self) -> None:
        args, level = self.args, len(self.args.all("verbose")) + ("list" in self.args)
        strip = count(args.get("strip-components") or "0", "number of elements")
        members, unmatched = self.read(), dict.fromkeys(name for _, name in self.names)
        for info, data in members:
            self.proc.charge(3 * len(self.names))
            asked = [name for _, name in self.names if self._selects(name.rstrip("/"), info.name)]
            unmatched = {name: None for name in unmatched if name not in asked}
            parts = [part for part in info.name.split("/") if part][strip:]
            if (
                (self.names and not asked)
                or self._is_excluded(info.name)
                or not (parts or "list" in args)
            ):
                continue
            self._announce(info, level)
            if "to-stdout" in args:
                write_extents(self.proc, data)
            elif "extract" in args and ".." in parts:
                self.fail(f"{info.name}: Member name contains '..'")
            elif "extract" in args:
                try:
                    self._extract(info, data, join(self.folder, "/".join(parts)))
                except FsError as error:
                    doing = (
                        "write"
                        if error.errno is Errno.EDQUOT
                        else "mkdir"
                        if info.isdir()
                        else "open"
                    )
                    self.fail(f"{info.name}: Cannot {doing}: {error}")
        # Last, since unpacking into a folder changes its time and needs the right to write.
        for path, info in reversed(self._folders):
            with suppress(FsError):
                self.files.chmod(path, self._mode(info))
                self.files.set_mtime(path, int(info.mtime) * 1000)
        for name in unmatched:
            self.fail(f"{name}: Not found in archive")

    def _selects(self, wanted: str, name: str) -> bool:
        if "wildcards" in self.args:
            return matches(wanted, name) or matches(f"{wanted}/*", name)
        return name == wanted or name.startswith(f"{wanted}/")


def _dashed(words: list[str]) -> list[str]:
    """In the old style, `czf a.tgz`, the letters' values follow in order."""
    if not words or words[0].startswith("-"):
        return words
    rest, spelt = words[1:], []
    for letter in words[0]:
        spelt.append(f"-{letter}")
        if letter in _LETTERS_WITH_VALUES:
            if not rest:
                raise UsageError(f"Old option '{letter}' requires an argument.")
            spelt.append(rest.pop(0))
    return spelt + rest


def _parse(proc: Process, words: list[str]) -> _Tar:
    given, names, folder = [], [], "."
    while words:
        proc.charge(len(words) // 8)
        args = supported(_PARSER.parse(words))
        given += args.options
        for key, value in args.options:
            if key == "directory":
                folder = value if value.startswith("/") else join(folder, value)
                try:
                    proc.files.enter(folder)
                except FsError as error:
                    raise CommandError(f"{value}: Cannot open: {error}{_FATAL}", 2) from None
            elif key == "files-from":
                names += [(folder, line) for line in lines_of(proc, proc.read_all(value)) if line]
        names += [(folder, name) for name in args.operands[:1]]
        words = args.operands[1:]
    return _Tar(proc, Args(given, []), names, folder)


@command(
    "tar",
    "pack files into one archive, or unpack them",
    usage="-c|-x|-t [OPTION]... -f ARCHIVE [FILE]...",
    manual="tar -czf results.tar.gz results packs a folder. tar -tf lists an archive, and "
    "tar -xf data.tar.gz -C /scratch/$USER unpacks one somewhere else.",
    options=_OPTIONS,
    raw=True,
    usage_status=2,
    hint="Try 'tar --help' or 'tar --usage' for more information.",
)
def tar(proc: Process, args: Args) -> int:
    try:
        job = _parse(proc, _dashed(args.operands))
    except OptionError as error:
        proc.error(f"{error}\nTry 'tar --help' or 'tar --usage' for more information.")
        return 64
    modes = [mode for mode in ("create", "append", "extract", "list") if mode in job.args]
    if len(modes) != 1:
        choices = "'-Acdtrux', '--delete' or '--test-label'"
        if modes:
            raise UsageError(
                f"You may not specify more than one {choices.replace('or ', 'or  ')} option"
            )
        raise UsageError(f"You must specify one of the {choices} options")
    if modes == ["create"] and not job.names and "files-from" not in job.args:
        raise UsageError("Cowardly refusing to create an empty archive")
    (job.create if modes[0] in ("create", "append") else job.unpack)()
    if job.status:
        proc.error("Exiting with failure status due to previous errors")
    return job.status
