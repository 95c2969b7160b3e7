"""unzip."""

import shlex
from contextlib import suppress
from typing import Final

from simcore.shell.bash.globbing import glob
from simcore.shell.command import AGAIN, Outcome, Progress, ShellCode, Task, Wait
from simcore.shell.commands.files import zip_format
from simcore.shell.commands.files.codecs import DEFLATE, NOWHERE, DamagedError, Unpacking
from simcore.shell.commands.files.sealing import unseal
from simcore.shell.commands.files.zip_format import DEFLATED, STORED, Entry
from simcore.shell.commands.files.zip_listings import describe, list_entries
from simcore.shell.commands.support.declaring import command, options, supported
from simcore.shell.commands.support.spooling import is_slice_over, spool, spooled
from simcore.shell.commands.support.walking import dir_name, join
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args, OptionParser
from simcore.shell.patterns import has_magic, matches
from simcore.shell.text import decode

_OPTIONS: Final = options("""
    -l  list what is in it
    -v  list with details
    -t  only check that the files are whole
    -p  unpack to standard output
    -d FOLDER  unpack there
    -o  overwrite without asking
    -n  never overwrite
    -u  unpack only new and newer files
    -j  leave out the folders
    -q  print less; -qq prints nothing
    -x  leave out the names that follow
    -c  unpack to standard output, with the names
    -f  unpack only newer copies of files that are there
    -C  in the names, capitals and small letters are the same
    -z  print only the archive's comment
    -Z  act as zipinfo
    -b
    lacking: -a -D -K -L -M -P -T -U -V -X
""")
_INFO_OPTIONS: Final = options("""
    -1  only the names
    -2
    -s  a line for each entry, which is the usual
    -m  with how much it was compressed
    -l  with its compressed size
    -h  the heading
    -t  the totals
    -Z
    lacking: -C -M -T -v -z
""")
_INFO_PARSER: Final = OptionParser(_INFO_OPTIONS)
_PARSER: Final = OptionParser(_OPTIONS)
_NO_DIRECTORY: Final = """\
  End-of-central-directory signature not found.  Either this file is not
  a zipfile, or it constitutes one disk of a multi-part archive.  In the
  latter case the central directory and zipfile comment will be found on
  the last disk(s) of this archive.
"""
_NOT_MATCHED: Final = 11


def _unpacked(entry: Entry, path: str) -> str:
    return f"{'inflating' if entry.method else 'extracting':>11}: {path:22}  "


class Unzip(Task, tag="unzip"):
    archive: str
    source: int
    entries: list[Entry]
    flags: list[str]
    folder: str
    cautions: list[str]
    index: int = 0
    unpacking: Unpacking | None = None
    asked: str = ""
    """While it waits for an answer: replace or rename."""
    new_name: str = ""
    made: list[tuple[str, Entry]] = []
    """The new folders."""
    links: list[tuple[str, str]] = []
    status: int = 0

    def _say(self, proc: Process, text: str) -> None:
        if "q" not in self.flags and "p" not in self.flags:
            proc.print(text)

    def _fail(self, proc: Process, text: str, status: int) -> None:
        proc.warn(text + "\n")
        self.status = max(self.status, status)

    def step(self, proc: Process) -> Progress:
        while self.index < len(self.entries):
            entry = self.entries[self.index]
            proc.charge(200)
            proc.kernel.fs.note_bulk(self.entries[-1].offset, 512)
            try:
                if not self.unpacking and (wait := self._begin(proc, entry)):
                    return wait
                if self.unpacking and not self.unpacking.advance(proc):
                    return AGAIN
                if self.unpacking:
                    self._finish(proc, entry, self.unpacking)
            except DamagedError:
                self._fail(proc, f"  error:  invalid compressed data to inflate {entry.name}", 2)
            except FsError as error:
                self._fail(proc, f"error:  cannot create {self._path(entry)}\n        {error}", 50)
            if work := self.unpacking:
                for fd in {work.source, work.target} - {1}:
                    proc.close(fd)
            self.index, self.unpacking, self.new_name = self.index + 1, None, ""
            if is_slice_over(proc):
                return AGAIN
        return self._close(proc)

    def _path(self, entry: Entry) -> str:
        parts = [
            part for part in (self.new_name or entry.name).split("/") if part not in ("", ".", "..")
        ]
        name = "/".join(parts[-1:] if "j" in self.flags else parts)
        return join(self.folder, name) if self.folder else name

    def _begin(self, proc: Process, entry: Entry) -> Wait | None:
        is_written = not {"t", "p", "c"} & {*self.flags}
        if "f" in self.flags and not proc.files.find(self._path(entry), follow=False):
            return None
        if entry.is_encrypted or entry.method not in (STORED, DEFLATED):
            cause = "encryption" if entry.is_encrypted else f"compression method {entry.method}"
            self._fail(proc, f"   skipping: {entry.name:22}  the simulator has no {cause}", 81)
            return None
        if is_written and not self.asked:
            if entry.name.startswith("/"):
                self._fail(proc, f"warning:  stripped absolute path spec from {entry.name}", 1)
            if ".." in entry.name.split("/"):
                self._fail(proc, f'warning:  skipped "../" path component(s) in {entry.name}', 1)
        if is_written and entry.is_dir:
            if "j" not in self.flags and (path := self._path(entry)) and not proc.files.find(path):
                proc.files.makedirs(path)
                self.made.append((path, entry))
                self._say(proc, f"   creating: {path}/")
            return None
        if is_written and (is_free := self._may_write(proc, entry)) is not True:
            return is_free or None
        if "c" in self.flags and not entry.is_dir:
            self._say(proc, _unpacked(entry, entry.name))
        archive = spooled(proc, self.source)
        start = zip_format.data_start(archive, entry)
        source = spool(proc, archive.cut(start, start + entry.packed_size))
        target = spool(proc) if is_written else NOWHERE if "t" in self.flags else 1
        self.unpacking = Unpacking(DEFLATE if entry.method else "", source, target)
        return None

    def _may_write(self, proc: Process, entry: Entry) -> bool | Wait:
        while old := proc.files.find(path := self._path(entry), follow=False):
            is_current = {"u", "f"} & {*self.flags} and old.mtime // 1000 >= entry.seconds
            if "n" in self.flags or is_current:
                return False
            if "o" in self.flags:
                break
            if not self.asked:
                self._ask(
                    proc, "replace", f"replace {path}? [y]es, [n]o, [A]ll, [N]one, [r]ename: "
                )
            if (typed := proc.read(0, delimiter=b"\n")) is None:
                return Wait(read=(0,))
            asked, self.asked, answer = self.asked, "", decode(typed).rstrip("\n")
            if not typed:
                self._fail(proc, ' NULL\n(EOF or read error, treating as "[N]one" ...)', 1)
                self.flags.append("n")
            elif asked == "rename":
                self.new_name = answer
            elif answer[:1] in ("A", "N"):
                self.flags.append("o" if answer[0] == "A" else "n")
            elif answer[:1] in ("r", "R"):
                self._ask(proc, "rename", "new name: ")
            elif answer[:1] in ("y", "Y", "n"):
                return answer[0] != "n"
            else:
                proc.warn(f"error:  invalid response [{answer[:9] or '{ENTER}'}]\n")
        return True

    def _ask(self, proc: Process, what: str, prompt: str) -> None:
        self.asked, proc.prompt = what, prompt
        if not proc.isatty(0):
            proc.warn(prompt)

    def _finish(self, proc: Process, entry: Entry, work: Unpacking) -> None:
        files, path = proc.files, self._path(entry)
        problem = f"bad CRC {work.crc:08x}  (should be {entry.crc:08x})" * (work.crc != entry.crc)
        if "t" in self.flags:
            self._say(proc, f"    testing: {entry.name:22}   {problem or 'OK'}")
        elif "c" in self.flags:
            if not entry.is_dir:
                self._say(proc, "")
        elif "p" not in self.flags:
            files.makedirs(dir_name(path))
            content = spooled(proc, work.target)
            if files.find(path, follow=False):
                files.unlink(path)
            if entry.is_link:
                self.links.append((path, target := decode(bytes(content.cut(0, 4096)))))
                self._say(proc, f"    linking: {path:22}  -> {target} ")
            else:
                inode = files.write(path, content, mode=entry.mode & 0o777 or None)
                unseal(proc, inode, entry.sealed)
                files.set_mtime(path, entry.seconds * 1000)
                self._say(proc, _unpacked(entry, path))
        if problem:
            self.status = max(self.status, 2)
            if "t" not in self.flags or "q" in self.flags:
                proc.warn(f"{entry.name:22}  {problem}\n")

    def _close(self, proc: Process) -> int:
        # Links come last, so that no entry is written through one.
        if self.links:
            self._say(proc, "finishing deferred symbolic links:")
        for path, target in self.links:
            self._say(proc, f"  {path:22} -> {target}")
            proc.files.symlink(target, path)
        for path, entry in reversed(self.made):
            with suppress(FsError):
                proc.files.chmod(path, entry.mode & 0o777 or 0o777 & ~proc.umask)
                proc.files.set_mtime(path, entry.seconds * 1000)
        for name in self.cautions:
            self._fail(proc, f"caution: filename not matched:  {name}", _NOT_MATCHED)
        if "t" in self.flags and (self.status or self.flags.count("q") < 2):
            verdict = (
                "At least one error was detected in" if self.status else "No errors detected in"
            )
            proc.print(f"{verdict} {'compressed data of ' * (not self.status)}{self.archive}.")
        return self.status


def _each_of(archives: list[str], words: list[str], pattern: str, args: Args) -> Outcome:
    """A pattern in quotes stands for several archives."""
    at, gap = words.index(pattern), ":" if "q" in args or "p" in args else "echo"
    runs = [shlex.join(["/usr/bin/unzip", *words[:at], a, *words[at + 1 :]]) for a in archives]
    counted = f"; {gap}; ".join(f"if {run}; then ((++n)); else status=$?; fi" for run in runs)
    told = 'printf "\\n%d archives were successfully processed.\\n" $n >&2'
    is_told = len(args.all("q")) < 2 and "p" not in args
    return ShellCode(
        f"n=0 status=0; {counted}; ((n > 1)) && {told if is_told else ':'}; exit $status"
    )


@command(
    "unzip",
    "unpack or list a zip file",
    usage="[OPTION]... ARCHIVE [NAME]... [-x NAME...] [-d FOLDER]",
    manual="A NAME can be a pattern, in quotes: unzip data.zip '*.csv'",
    options=_OPTIONS,
    raw=True,
    usage_status=10,
)
def unzip(proc: Process, args: Args) -> Outcome:
    words = args.operands
    if words[-1:] == ["-d"]:
        proc.warn("error:  must specify directory to which to extract with -d option\n")
        return 10
    split = words.index("-x") if "-x" in words else len(words)
    parser = _INFO_PARSER if words and words[0].startswith("-Z") else _PARSER
    first, rest = parser.parse(words[:split]), parser.parse(words[split + 1 :])
    args = supported(Args(first.options + rest.options, first.operands))
    if not args.operands:
        proc.write(proc.kernel.commands["unzip"].help_text())
        return 10 * bool(words)
    given, *names = args.operands
    tried = (given, f"{given}.zip", f"{given}.ZIP")
    archive = next((path for path in tried if (i := proc.files.find(path)) and not i.is_dir), "")
    if not archive and has_magic(given) and (archives := sorted(glob(proc, given, []))):
        return _each_of(archives, words, given, args)
    if not archive:
        proc.warn(f"unzip:  cannot find or open {tried[0]}, {tried[1]} or {tried[2]}.\n")
        return 9
    is_quiet = "q" in args or "p" in args or "Z" in args
    proc.write("" if is_quiet else f"Archive:  {archive}\n")
    try:
        entries, comment = zip_format.read_entries(proc, content := proc.files.extents(archive))
    except FsError as error:
        proc.warn(f"error:  cannot open zipfile [ {archive} ]\n        {error}\n")
        return 9
    except DamagedError:
        proc.warn(
            f"[{archive}]\n"
            * is_quiet
            + f"{_NO_DIRECTORY}unzip:  cannot find zipfile directory in one of {tried[0]} or\n"
            f"        {tried[1]}, and cannot find {tried[2]}, period.\n"
        )
        return 9
    if not entries:
        proc.warn(f"warning [{archive}]:  zipfile is empty\n")
        return 1
    proc.write(comment.removesuffix("\n") + "\n" if comment and not is_quiet else "")
    if "z" in args:
        return 0
    heading = f"Archive:  {archive}\nZip file size: {content.size} bytes, "
    heading += f"number of entries: {len(entries)}\n"
    fold = str.lower if "C" in args else str

    def is_named(entry: Entry, patterns: list[str]) -> bool:
        return any(matches(fold(pattern), fold(entry.name)) for pattern in patterns)

    proc.charge(4 * len(entries) * (len(names) + len(rest.operands)))
    unmatched = [name for name in names if not any(is_named(each, [name]) for each in entries)]
    entries = [e for e in entries if is_named(e, names or ["*"]) and not is_named(e, rest.operands)]
    if "Z" in args:
        describe(proc, args, heading * (not (names or rest.operands)), entries)
        proc.warn("".join(f"caution: filename not matched:  {name}\n" for name in unmatched))
    elif ("l" in args or "v" in args) and "t" not in args:
        list_entries(proc, entries, "v" in args, len(args.all("q")) < 2)
    else:
        flags, folder = [key for key, _ in args.options], args.get("d") or ""
        if folder and "t" not in args and not proc.files.find(folder):
            try:
                proc.files.mkdir(folder)
            except FsError as error:
                cause = f"cannot create extraction directory: {folder}\n           {error}"
                proc.warn(f"checkdir:  {cause}\n")
                return 2
        return Unzip(archive, spool(proc, content), entries, flags, folder, unmatched)
    return _NOT_MATCHED * bool(names and not entries)


@command(
    "zipinfo",
    "describe the entries of a zip file",
    usage="[OPTION]... ARCHIVE [NAME]...",
    options=_INFO_OPTIONS,
    raw=True,
)
def zipinfo(proc: Process, args: Args) -> Outcome:
    return proc.exec(["/usr/bin/unzip", "-Z", *args.operands])
