"""zip."""

import re
import stat
from contextlib import suppress
from typing import Final

from msgspec import Struct

from simcore.shell.command import AGAIN, CommandError, Outcome, Progress, ShellCode, Task
from simcore.shell.commands.files import zip_format
from simcore.shell.commands.files.codecs import DamagedError, Deflating
from simcore.shell.commands.files.sealing import seal
from simcore.shell.commands.files.zip_format import DEFLATED, Entry
from simcore.shell.commands.files.zip_listings import total_of
from simcore.shell.commands.support.declaring import command, options, supported
from simcore.shell.commands.support.reading import items_of
from simcore.shell.commands.support.spooling import (
    Pour,
    extend,
    is_slice_over,
    spool,
    spooled,
    spooled_size,
)
from simcore.shell.commands.support.walking import base_name, dir_name, walk
from simcore.shell.fs import Errno, Extents, FsError
from simcore.shell.fs.modes import full_mode
from simcore.shell.kernel import Process
from simcore.shell.options import Args, Option, OptionError, OptionParser
from simcore.shell.patterns import matches
from simcore.shell.quoting import single_quote
from simcore.shell.text import encode

_OPTIONS: Final = options("""
    -r --recurse-paths  go into folders
    -q --quiet  print nothing
    -j --junk-paths  store names without their folders
    -m --move  remove the files once they are packed
    -u --update  add only new and newer files
    -f --freshen  only replace entries that are older than their files
    -d --delete  remove entries from the archive
    -x --exclude=PATTERN...  leave out matching names
    -i --include=PATTERN...  take only matching names
    -y --symlinks  store links as links
    -D --no-dir-entries  make no entries for folders
    -@ --names-stdin  read the names from standard input
    -0 --store  do not compress; -1 is quickest and -9 is smallest
    -X --no-extra  leave out owners and exact times
    -v --verbose  also give the sizes
    -T --test  check the archive afterwards
    --show-files  also -sf: only list what is in the archive, or what would be added
    --filesync  also -FS: make the archive match the files, by adding and deleting
    -n --suffixes=LIST  do not compress names that end so, as in .gz:.png
    -g --grow
    lacking: -A -b -c -e -F -J -k -l -o -O -P -R -s -t -z -Z --out --encrypt --password
""") + [Option(f"-{level}") for level in range(1, 10)]
_PARSER: Final = OptionParser(_OPTIONS)
_PACKED_ALREADY: Final = (".Z", ".zip", ".zoo", ".arc", ".lzh", ".arj")
_TWO_LETTERS: Final = {"sf": "--show-files", "FS": "--filesync"}
_CONTROLS: Final = re.compile(rb"[\x00-\x06\x0e-\x19\x1c-\x1f]")
_PIPED: Final = stat.S_IFIFO | 0o600
_NOTHING_TO_DO: Final = 12


class _Item(Struct, array_like=True):
    entry: Entry
    path: str = ""
    """Without one, the entry is kept as the old archive has it."""
    verb: str = "  adding"


def _error(proc: Process, problem: str, status: int, kind: str = "") -> CommandError:
    proc.write(f"{kind}\nzip error: {problem}\n")
    return CommandError("", status)


def _cannot_create(proc: Process, archive: str, error: FsError) -> CommandError:
    return _error(proc, f"Could not create output file ({archive})", 15, f"zip I/O error: {error}")


class Zip(Task, tag="zip"):
    archive: str
    flags: list[str]
    level: int
    items: list[_Item]
    old: int
    new: int
    index: int = 0
    deflating: Deflating | None = None
    status: int = 0
    piped: int = -1
    """The spool that holds standard input, if that is to be packed."""
    stored_endings: tuple[str, ...] = _PACKED_ALREADY

    def _say(self, proc: Process, text: str) -> None:
        if "quiet" not in self.flags:
            proc.print(text, fd=2 if self.archive == "-" else 1)

    def step(self, proc: Process) -> Progress:
        while self.index < len(self.items):
            item = self.items[self.index]
            proc.charge(150)
            if not item.path:
                self._keep(proc, item.entry)
            elif not (self.deflating or self._begin(proc, item)):
                del self.items[self.index]
                continue
            elif self.deflating and self.deflating.advance(proc):
                self._finish(proc, item, self.deflating)
            self.index += not self.deflating
            if is_slice_over(proc):
                return AGAIN
        return self._close(proc)

    def _add(self, proc: Process, entry: Entry, data: Extents) -> None:
        entry.offset, entry.packed_size = spooled_size(proc, self.new), data.size
        if max(entry.size, entry.offset + data.size) > zip_format.MAX_SIZE:
            raise CommandError("the simulator's zip files hold less than 4 GB; use tar")
        extend(proc, self.new, Extents([zip_format.local_header(entry), *data.parts]))

    def _keep(self, proc: Process, entry: Entry) -> None:
        old = spooled(proc, self.old)
        try:
            start = zip_format.data_start(old, entry)
        except DamagedError:
            raise _error(proc, f"Zip file structure invalid ({self.archive})", 3) from None
        self._add(proc, entry, old.cut(start, start + entry.packed_size))

    def _begin(self, proc: Process, item: _Item) -> bool:
        files, entry = proc.files, item.entry
        try:
            if item.path == "-":
                content = spooled(proc, self.piped)
            elif entry.is_link:
                content = Extents([encode(files.stat(item.path, follow=False).target)])
            else:
                content = Extents() if entry.is_dir else files.extents(item.path)
        except FsError as error:
            if item.verb == "updating":
                raise _error(proc, f"{error} ({entry.name})", 18) from None
            self._say(proc, f"{item.verb}: {entry.name}\nzip warning: {error}")
            self._say(proc, f"\tzip warning: could not open for reading: {entry.name}")
            self.status = 18
            return False
        is_stored = entry.is_link or (entry.name.endswith(self.stored_endings) and self.level < 9)
        sample = bytes(content.cut(0, 4096))
        entry.is_text = bool(sample) and not (entry.is_link or _CONTROLS.search(sample))
        entry.has_extras = "no-extra" not in self.flags
        self.deflating = Deflating(spool(proc, content), spool(proc), self.level * (not is_stored))
        return True

    def _finish(self, proc: Process, item: _Item, work: Deflating) -> None:
        entry, plain, packed = item.entry, spooled(proc, work.source), spooled(proc, work.target)
        entry.size, entry.crc, entry.method = (
            plain.size,
            work.crc,
            DEFLATED * (0 < packed.size < plain.size),
        )
        self._add(proc, entry, packed if entry.method else plain)
        how = "deflated" if entry.method else "stored"
        sizes = f"\t(in={entry.size}) (out={entry.packed_size})" * ("verbose" in self.flags)
        self._say(proc, f"{item.verb}: {entry.name}{sizes} ({how} {entry.saved}%)")
        proc.close(work.source)
        proc.close(work.target)
        self.deflating = None

    def _close(self, proc: Process) -> Progress:
        entries, files = [item.entry for item in self.items], proc.files
        proc.charge(10 * len(entries))
        if not entries:
            self._say(proc, "\tzip warning: zip file empty")
        elif "verbose" in self.flags:
            total = total_of(entries)
            sizes = f"total bytes={total.size}, compressed={total.packed_size}"
            self._say(proc, f"{sizes} -> {total.saved}% savings")
        extend(
            proc, self.new, Extents([zip_format.directory(entries, spooled_size(proc, self.new))])
        )
        if self.archive == "-":
            return Pour(self.new, self.status)
        try:
            files.write(self.archive, spooled(proc, self.new))
        except FsError as error:
            raise _cannot_create(proc, self.archive, error) from None
        for item in reversed(self.items) if "move" in self.flags else ():
            with suppress(FsError):
                (files.rmdir if item.entry.is_dir else files.unlink)(item.path)
        is_tested = "test" in self.flags and not self.status
        return _test(self.archive, "quiet" in self.flags) if is_tested else self.status


def _test(archive: str, is_quiet: bool) -> ShellCode:
    name, say = single_quote(archive), ":" if is_quiet else "echo"
    failure = f"echo test of {name} FAILED; exit 8"
    return ShellCode(f"/usr/bin/unzip -tqq {name} || {{ {failure}; }}; {say} test of {name} OK")


def _show_files(proc: Process, title: str, entries: list[Entry]) -> int:
    proc.write("".join([f"{title}:\n", *(f"  {entry.name}\n" for entry in entries)]))
    proc.print(f"Total {len(entries)} entries ({total_of(entries).size} bytes)")
    return 0


def _spread_lists(words: list[str]) -> list[str]:
    """-x and -i take every word up to the next option, and some options have two letters."""
    spread, listing = list[str](), ""
    for word in words:
        if word in ("-x", "--exclude", "-i", "--include"):
            listing = word
        elif found := re.fullmatch(r"(-[a-z]*?)(sf|FS)([a-z]*)", word):
            letters = [found[1] + found[3]] * (len(word) > 3)
            spread, listing = [*spread, *letters, _TWO_LETTERS[found[2]]], ""
        elif word.startswith("-") or not listing:
            spread, listing = [*spread, word], ""
        else:
            spread += [listing, word]
    return spread


def _is_wanted(args: Args, name: str) -> bool:
    def is_listed(key: str) -> bool:
        return any(matches(glob.removeprefix("./"), name) for glob in args.all(key))

    return not is_listed("exclude") and ("include" not in args or is_listed("include"))


def _found(proc: Process, args: Args, root: str, archive: str) -> list[_Item]:
    items, own = [], proc.files.find(archive)
    for visit in walk(proc, root, follow="symlinks" not in args):
        inode, visit.prune = visit.inode, "recurse-paths" not in args
        name = re.sub(r"^(\.?/)+|^\.$", "", visit.path).rstrip("/")
        if inode.is_dir:
            is_taken = not (visit.leaving or "junk-paths" in args or "no-dir-entries" in args)
        else:
            is_taken = inode.is_file or (inode.is_link and "symlinks" in args)
        if name and is_taken and inode is not own and _is_wanted(args, name + "/" * inode.is_dir):
            name = base_name(name) if "junk-paths" in args else name + "/" * inode.is_dir
            entry = Entry(
                name, full_mode(inode), inode.mtime // 1000, inode.size * (not inode.is_dir)
            )
            entry.sealed = inode.program and seal(proc, inode.program)
            items.append(_Item(entry, visit.path))
    return items


def _old_entries(proc: Process, archive: str) -> tuple[Extents, dict[str, _Item]]:
    if archive == "-" or not proc.files.find(archive):
        return Extents(), {}
    try:
        content = proc.files.extents(archive)
        entries, _ = zip_format.read_entries(proc, content)
    except (DamagedError, FsError):
        raise _error(proc, f"Zip file structure invalid ({archive})", 3) from None
    if any(entry.is_encrypted for entry in entries):
        raise CommandError("the simulator cannot change an encrypted zip file")
    return content, {entry.name: _Item(entry) for entry in entries}


def _delete(args: Args, items: dict[str, _Item], name: str) -> list[str]:
    doomed = [known for known in items if matches(name, known) and _is_wanted(args, known)]
    for known in doomed:
        del items[known]
    return doomed


def _merge(proc: Process, args: Args, items: dict[str, _Item], new: _Item) -> bool:
    name, old = new.entry.name, items.get(new.entry.name)
    if old and old.path:
        if proc.files.find(old.path) is not proc.files.find(new.path):
            raise _error(proc, "Invalid command arguments (cannot repeat names in zip file)", 16)
        return False
    is_current = old and old.entry.seconds >= new.entry.seconds
    if "filesync" in args and old and old.entry.size == new.entry.size:
        if old.entry.seconds == new.entry.seconds:
            return False
    elif (is_current and ("update" in args or "freshen" in args)) or (
        "freshen" in args and not old
    ):
        return False
    if old:
        new.verb = "freshening" if "freshen" in args else "updating"
    items[name] = new
    return True


@command(
    "zip",
    "pack files into a zip file",
    usage="[OPTION]... ARCHIVE [FILE]...",
    manual="zip -r results.zip results packs a folder. An archive that exists is added to.",
    options=_OPTIONS,
    raw=True,
)
def zip_files(proc: Process, args: Args) -> Outcome:
    try:
        args = supported(_PARSER.parse(_spread_lists(args.operands)))
    except OptionError as error:
        raise _error(proc, f"Invalid command arguments ({error})", 16) from None
    if not args.operands:
        raise CommandError("name an archive and its files, as in 'zip -r results.zip results'", 16)
    archive, *names = args.operands
    archive += ".zip" * ("." not in base_name(archive) and archive != "-")
    names += filter(None, items_of(proc, proc.read_all())) if "names-stdin" in args else ()
    if "-" in names:
        proc.read_all()  # It may have to wait, so this comes before anything is changed.
    old, items = _old_entries(proc, archive)
    is_refresh, has_changed, notes = "update" in args or "freshen" in args, False, []
    gone, present = list[str](), set[str]()
    if items and not names and "show-files" in args:
        return _show_files(proc, "Archive contains", [item.entry for item in items.values()])
    if items and not (names or is_refresh) and "test" in args:
        return _test(archive, "quiet" in args)
    for name in names or [name for name in items if is_refresh and proc.files.find(name)]:
        proc.charge(len(items) * ("delete" in args))
        if "delete" in args and (deleted := _delete(args, items, name)):
            gone, has_changed = gone + deleted, True
        elif name == "-" and "delete" not in args:
            items[name], has_changed = _Item(Entry(name, _PIPED, proc.now // 1000), name), True
        elif "delete" in args or not proc.files.find(name, follow="symlinks" not in args):
            notes.append(f"\tzip warning: name not matched: {name}")
        else:
            for item in _found(proc, args, name, archive):
                has_changed |= _merge(proc, args, items, item)
                present.add(item.entry.name)
    if "filesync" in args and present:
        gone = [name for name in items if name not in present]
        items = {name: item for name, item in items.items() if name in present}
        if not (has_changed := has_changed or bool(gone)):
            proc.write("Archive is current\n" * ("quiet" not in args))
            return 0
    if "show-files" in args:
        return _show_files(proc, "Would Add/Update", [i.entry for i in items.values() if i.path])
    notes += [f"deleting: {name}" for name in gone]
    for note in notes if "quiet" not in args else ():
        proc.print(note, fd=2 if archive == "-" else 1)
    if archive != "-" and not proc.files.find(dir_name(archive)):
        raise _cannot_create(proc, archive, FsError(Errno.ENOENT))
    if not has_changed and is_refresh:
        return _NOTHING_TO_DO
    if not has_changed:
        hint = f"try: zip {' '.join(proc.argv[1 : -len(names)])} . -i {' '.join(names)}"
        is_hinted = (
            names and "recurse-paths" in args and not ("exclude" in args or "include" in args)
        )
        raise _error(proc, f"Nothing to do! ({hint if is_hinted else archive})", _NOTHING_TO_DO)
    level = args.last_of("store", *"123456789") or "6"
    flags, spools = [key for key, _ in args.options], (spool(proc, old), spool(proc))
    task = Zip(archive, flags, 0 if level == "store" else int(level), [*items.values()], *spools)
    if "-" in names:
        task.piped = spool(proc, Extents([proc.read_all()]))
    if "suffixes" in args:
        task.stored_endings = tuple(filter(None, re.split("[:;]", args["suffixes"])))
    return task
