"""One run of rsync between two accounts, a slice at a time."""

import zlib
from functools import partial
from posixpath import dirname, join, normpath
from typing import Literal

from msgspec import Struct, field

from simcore.remote.access import Transfer
from simcore.remote.accounts import Account
from simcore.remote.copying import FILE_FUEL, nominal_seconds
from simcore.remote.rsync import report
from simcore.remote.rsync.changes import NEW, Destination, extraneous, find_destination, itemize
from simcore.remote.rsync.filters import Filter, Rule
from simcore.remote.rsync.listing import Entry, Listing, failure, order
from simcore.remote.rsync.options import Options, RsyncError
from simcore.remote.rsync.receiving import Receiver
from simcore.shell.commands.support.comparing import are_same
from simcore.shell.fs import READ, Errno, Extents, Files, FsError, Inode, Kind
from simcore.shell.kernel import Process
from simcore.shell.kernel.meters import TURN

_SAMPLE = 16_384
_AS_BEFORE = "cd........."
"""The code of a new folder that is like its copy in --link-dest."""


class Change(Struct, array_like=True):
    """`number` is the entry's place in the list, and `code` is as from `itemize`."""

    number: int
    code: str
    link: str = ""
    """The receiver's file to link to, in place of a copy."""
    shown: str = ""


class Run(Struct):
    """It lists, compares, and then works through `doomed` and `changes`, which are stacks."""

    options: Options
    rules: list[Rule]
    sender: Account
    receiver: Account
    direction: Literal["local", "up", "down"]
    target: str
    listing: Listing
    record: Transfer
    destination: Destination | None = None
    compared: int = 0
    doomed: list[tuple[str, bool]] = []
    changes: list[Change] = []
    folders: list[int] = []
    totals: report.Totals = field(default_factory=report.Totals)
    status: int = 0
    undeleted: int = 0
    first_names: dict[int, str] = {}
    """With -H, for each of the sender's inodes."""


class Turn:
    """Does one slice of a run."""

    def __init__(self, proc: Process, run: Run) -> None:
        self._proc, self._run, self._options = proc, run, run.options
        self._here, self._there = run.sender.files(proc), run.receiver.files(proc)
        self._filter = Filter(run.rules, proc.charge)
        self._listed: set[str] = set()
        self._places: dict[str, int] = {}

    def take(self) -> int | None:
        """The exit status once the run is over. Raises `RsyncError`."""
        proc, run = self._proc, self._run
        # What a turn works out afresh grows with the list, so a long list gets longer turns.
        end = proc.kernel.step_fuel + 2 * TURN + len(run.listing.entries)
        while proc.kernel.step_fuel < end:
            proc.charge(FILE_FUEL // 2)
            if run.listing.pending:
                self._list()
            elif not run.listing.entries or "list-only" in self._options or not self._receive():
                return self._finish()
        return None

    def _receive(self) -> bool:
        run = self._run
        receiver = self._receiver()
        if run.compared < len(run.listing.entries):
            self._compare(receiver.destination)
        elif run.doomed and not (run.changes and "delete-after" in self._options):
            self._delete(receiver, *run.doomed.pop())
        elif run.changes:
            self._change(receiver, run.changes.pop())
        elif run.folders:
            self._set_attributes(receiver, run.listing.entries[run.folders.pop()])
        else:
            return False
        return True

    def _say(self, text: str, end: str = "\n") -> None:
        if "quiet" not in self._options:
            self._proc.write(text + end)

    def _fail(self, text: str) -> None:
        self._proc.warn(text + "\n")
        self._run.status = 23

    @property
    def _names_files(self) -> bool:
        return any(key in self._options for key in ("verbose", "progress", "name"))

    def _list(self) -> None:
        listing = self._run.listing
        before = len(listing.entries)
        for message in listing.list_next(self._here, self._options, self._filter):
            (self._fail if message.is_error else self._say)(message.text)
        self._proc.charge(12 * (len(listing.entries) - before))
        if not listing.pending:
            self._proc.charge(4 * len(listing.entries))
            listing.finish(self._options)

    def _receiver(self) -> Receiver:
        run, options = self._run, self._options
        if run.destination:
            return Receiver(self._there, run.destination, options)
        run.destination = place = find_destination(
            self._there, run.target, run.listing.entries, options
        )
        receiver = Receiver(self._there, place, options)
        folder = place.path if place.is_folder else dirname(place.path)
        try:
            receiver.prepare()
        except FsError as error:
            raise RsyncError(failure("Receiver", "mkdir", self._there, folder, error), 11) from None
        is_said = self._names_files or "itemize-changes" in options
        if place.missing and is_said and (run.listing.entries[1:] or run.target.endswith("/")):
            several = f"{place.missing} director{'ies' if place.missing > 1 else 'y'} for"
            self._say(f"created {several if 'mkpath' in options else 'directory'} {folder}")
        if "link-dest" in options and not self._there.find(self._earlier(place)):
            self._proc.warn(f"--link-dest arg does not exist: {options.values['link-dest']}\n")
        if run.status and "delete" in options and "ignore-errors" not in options:
            self._say("IO error encountered -- skipping file deletion")
            del options.counts["delete"]
        return receiver

    def _old(self, place: Destination, name: str) -> Inode | None:
        """What the destination has now. Below a file or a link, that is nothing."""
        if place.missing and place.is_folder:
            return None
        parent = name
        while parent := dirname(parent):
            inode = self._there.find(place.of(parent), follow=False)
            if not (inode and inode.is_dir):
                return None
        return self._there.find(place.of(name), follow=name == ".")

    def _compare(self, place: Destination) -> None:
        run, options = self._run, self._options
        entry = run.listing.entries[run.compared]
        old = self._old(place, entry.name)
        if entry.kind not in (Kind.FILE, Kind.DIRECTORY) and not (
            entry.target and "links" in options
        ):
            self._say(f'skipping non-regular file "{entry.name}"')
        elif "safe-links" in options and _leads_out(entry):
            if self._names_files:
                self._say(f'ignoring unsafe symlink "{entry.name}" -> "{entry.target}"')
        elif not (old or entry.is_dir) and self._same_in(entry, place, "compare-dest"):
            pass
        elif link := self._link_for(entry, old, place):
            # A first name that is about to be replaced takes its links with it.
            is_linked = old is not None and old is self._there.find(link.link)
            is_stale = (
                itemize(entry, old, options, lambda o: self._differs(entry, o, place)) or "."
            )[0] != "."
            run.changes += [link] * (is_stale or not is_linked)
        elif code := itemize(entry, old, options, lambda old: self._differs(entry, old, place)):
            is_blocked = bool(old and old.is_dir and old.entries and not entry.is_dir)
            if is_blocked and "delete" not in options and "force" not in options:
                kind = "symlink" if entry.target else "regular file"
                self._fail(f"could not make way for new {kind}: {entry.name}")
                self._say(f"cannot delete non-empty directory: {entry.name}")
            else:
                is_as_before = old is None and self._same_in(entry, place, "link-dest")
                run.changes.append(Change(run.compared, _AS_BEFORE if is_as_before else code))
                if is_blocked or (old and old.is_dir and entry.is_whole and "delete" in options):
                    self._doom(place, entry)
        run.compared += 1
        if run.compared == len(run.listing.entries):
            run.changes.reverse()
            run.doomed.reverse()

    def _earlier(self, place: Destination, option: str = "link-dest") -> str:
        """The folder of --link-dest or --compare-dest. A relative one starts at the destination."""
        top = place.path if place.is_folder else dirname(place.path)
        return normpath(join(top, self._options.values[option]))

    def _link_for(self, entry: Entry, old: Inode | None, place: Destination) -> Change | None:
        run, options = self._run, self._options
        if entry.kind is not Kind.FILE or not itemize(entry, old, options, lambda _: True):
            return None
        source = self._here.find(entry.path) if "hard-links" in options else None
        if source and source.links > 1:
            first = run.first_names.setdefault(source.number, entry.name)
            if first != entry.name and not (old and old.is_dir):
                return Change(run.compared, f"hf{NEW}", place.of(first), first)
        return self._same_in(entry, place, "link-dest") if old is None else None

    def _same_in(self, entry: Entry, place: Destination, option: str) -> Change | None:
        """A link to the unchanged file in the folder that the option names."""
        if option not in self._options:
            return None
        earlier = Destination(self._earlier(place, option), True)
        basis = self._there.find(earlier.of(entry.name), follow=False)
        differs = partial(self._differs, entry, place=earlier)
        code = itemize(entry, basis, self._options, differs) if basis else None
        if code and code.strip(".") in ("f", "d"):
            return Change(self._run.compared, code, earlier.of(entry.name))
        return None

    def _link(self, receiver: Receiver, entry: Entry, change: Change) -> None:
        if change.shown and ("itemize-changes" in self._options or self._names_files):
            code = f"{change.code} " * ("itemize-changes" in self._options)
            self._say(f"{code}{entry.name} => {change.shown}")
        try:
            receiver.link(entry, change.link)
        except FsError as error:
            path = receiver.destination.of(entry.name)
            self._fail(failure("generator", "link", self._there, path, error))
            return
        if "remove-source-files" in self._options and "dry-run" not in self._options:
            self._remove_source(entry, receiver.destination.of(entry.name))

    def _differs(self, entry: Entry, old: Inode, place: Destination) -> bool:
        """For two files of one size, under --checksum or with the same time."""
        if (source := self._here.find(entry.path)) is None:
            return True
        if "checksum" not in self._options:
            # The lab's clock may stand still, so a later write can bear the very same time.
            return not max(source, old, key=lambda inode: inode.version).dated
        if not (self._here.may(source, READ) and self._there.may(old, READ)):
            return True
        ours, theirs = self._here.extents(entry.path), self._there.extents(place.of(entry.name))
        return not are_same(self._proc, ours, theirs)

    def _doom(self, place: Destination, folder: Entry) -> None:
        run, path = self._run, place.of(folder.name)
        if not self._listed:
            self._proc.charge(len(run.listing.entries) // 8)
            self._listed = {entry.name for entry in run.listing.entries}
        guard = None if "delete-excluded" in self._options else self._filter
        backups = self._options.values.get("suffix", "~") if "backup" in self._options else "/\0"
        try:
            for name, is_dir in extraneous(self._there, path, folder.name, self._listed, guard):
                self._proc.charge(FILE_FUEL // 2)
                if "backup-dir" in self._options or not name.endswith(backups):
                    run.doomed.append((name, is_dir))
        except FsError as error:
            self._fail(failure("generator", "opendir", self._there, path, error))

    def _delete(self, receiver: Receiver, name: str, is_dir: bool) -> None:
        run, kind = self._run, Kind.DIRECTORY if is_dir else Kind.FILE
        path, most = receiver.destination.of(name), self._options.size("max-delete")
        if name.endswith("/"):
            self._say(f"cannot delete non-empty directory: {name[:-1]}")
            return
        if most is not None and sum(run.totals.deleted.values()) >= most:
            run.undeleted += 1
            return
        try:
            kind = self._there.stat(path, follow=False).kind
            receiver.remove(name)
        except FsError as error:
            self._fail(failure("generator", "delete_file:", self._there, path, error))
            return
        run.totals.deleted[kind] = run.totals.deleted.get(kind, 0) + 1
        run.record.deleted += "dry-run" not in self._options
        if "itemize-changes" in self._options:
            self._say(f"*deleting   {name}{'/' * is_dir}")
        elif "verbose" in self._options or "deletions" in self._options:
            self._say(f"deleting {name}{'/' * is_dir}")

    def _change(self, receiver: Receiver, change: Change) -> None:
        run, code = self._run, change.code
        entry, is_real = run.listing.entries[change.number], "dry-run" not in self._options
        if change.link:
            self._link(receiver, entry, change)
            return
        try:
            content = self._here.extents(entry.path) if code[0] == ">" and is_real else None
        except FsError as error:
            text = failure("sender", "send_files failed to open", self._here, entry.path, error)
            self._fail(text.replace('" failed:', '":'))
            return
        self._announce(entry, code)
        if code[0] != "." and not self._create(receiver, entry, content):
            return
        if code.endswith(NEW):
            run.totals.created[entry.kind] = run.totals.created.get(entry.kind, 0) + 1
        if code[0] == ">":
            self._count(receiver, entry, content)
        if entry.is_dir:
            run.folders.append(change.number)
        elif code.strip(".") not in ("f", "L"):
            self._set_attributes(receiver, entry)
        if "remove-source-files" in self._options and is_real and not entry.is_dir:
            self._remove_source(entry, receiver.destination.of(entry.name))

    def _announce(self, entry: Entry, code: str) -> None:
        is_same = code[0] + code[2:] == "." * 10 or code == _AS_BEFORE
        wanted = self._options.count("itemize-changes")
        code = code.replace(">", "<") if self._run.direction == "up" else code
        is_named = (code[0] != "." and not is_same) or (entry.is_dir and "t" in code)
        if (form := self._options.values.get("out-format")) is not None:
            if is_named or ("%i" in form and not is_same):
                self._proc.charge(len(form) * (1 + len(entry.name) // 64))
                self._say(report.formatted(form, entry, code))
        elif wanted > is_same:
            self._say(f"{code[:2] + ' ' * 9 if is_same else code} {report.shown_name(entry)}")
        elif self._names_files and is_named:
            self._say(report.shown_name(entry))

    def _create(self, receiver: Receiver, entry: Entry, content: Extents | None) -> bool:
        self._proc.charge(FILE_FUEL)
        try:
            receiver.create(entry, content)
        except FsError as error:
            path = receiver.destination.of(entry.name)
            if error.errno in (Errno.EDQUOT, Errno.ENOSPC, Errno.EFBIG):
                text = failure("receiver", "write failed on", self._there, path, error)
                raise RsyncError(text.replace('" failed:', '":'), 11) from None
            action = "recv_generator: mkdir" if entry.is_dir else "symlink"
            side, action = ("generator", action) if content is None else ("receiver", "mkstemp")
            self._fail(failure(side, action, self._there, path, error))
            return False
        return True

    def _set_attributes(self, receiver: Receiver, entry: Entry) -> None:
        try:
            receiver.set_attributes(entry)
        except FsError as error:
            if error.errno is not Errno.ENOENT:  # which has been reported
                path = receiver.destination.of(entry.name)
                text = failure("generator", "failed to set times on", self._there, path, error)
                self._fail(text.replace('" failed:', '":'))

    def _remove_source(self, entry: Entry, copy: str) -> None:
        try:
            if self._here.stat(entry.path, follow=False) is not self._there.find(copy, False):
                self._here.unlink(entry.path)
        except FsError as error:
            self._fail(failure("sender", "remove", self._here, entry.path, error))

    def _count(self, receiver: Receiver, entry: Entry, content: Extents | None) -> None:
        run, totals, options = self._run, self._run.totals, self._options
        totals.files += 1
        totals.size += entry.size
        if content is None:
            return
        share = _compressed_share(self._proc, self._here, entry) if "compress" in options else 1
        totals.sent += int(entry.size * share)
        run.record.add(self._there.realpath(receiver.destination.of(entry.name)), entry.size)
        if "progress" in options or "progress2" in options:
            entries, is_overall = run.listing.entries, "progress2" in options
            left = len(entries) - 1 - self._place_of(entry)
            count = f"xfr#{totals.files}, to-chk={left}/{len(entries)}"
            size = totals.size if is_overall else entry.size
            self._proc.charge(len(entries) // 16 * is_overall)
            percent = 100 * size // (report.total_size(entries) or 1) if is_overall else 100
            line = report.progress(size, percent, nominal_seconds(size), count, options)
            self._say(line, "" if is_overall and not self._names_files else "\n")

    def _place_of(self, entry: Entry) -> int:
        """rsync sends its list folder by folder, so a folder's own folders count before theirs."""
        if not self._places:
            entries = self._run.listing.entries
            self._proc.charge(len(entries))
            by_folder = sorted(entries, key=lambda each: order(dirname(each.name) or ".", True))
            self._places = {each.name: place for place, each in enumerate(by_folder)}
        return self._places[entry.name]

    def _finish(self) -> int:
        run, options = self._run, self._options
        self._proc.charge(len(run.listing.entries) * (20 if "list-only" in options else 1))
        for entry in run.listing.entries if "list-only" in options else ():
            self._say(report.listed(entry, options))
        if "progress2" in options and run.totals.sent and not self._names_files:
            self._say("")
        if run.undeleted:
            limit = f"--max-delete limit ({run.undeleted} skipped)"
            self._proc.warn(f"Deletions stopped due to {limit}\n")
            run.status = run.status or 25
        if "verbose" in options or "stats" in options or "totals" in options:
            seconds, is_download = nominal_seconds(run.totals.sent), run.direction == "down"
            text = report.summary(run.listing.entries, run.totals, options, seconds, is_download)
            self._say(text, "")
        if run.status:
            raise RsyncError("", run.status)
        run.record.complete = True
        return 0


def _leads_out(entry: Entry) -> bool:
    place = normpath(join(dirname(entry.name), entry.target))
    return bool(entry.target) and place.partition("/")[0] in ("", "..")


def _compressed_share(proc: Process, files: Files, entry: Entry) -> float:
    """Judged from the start of the file."""
    sample = files.fs.content(files.stat(entry.path), 0, _SAMPLE)
    proc.charge(30 + len(sample) // 32)
    return min(len(zlib.compress(sample, 1)) / len(sample), 1) if sample else 1
