"""An upload: the client's files go to the lab."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from posixpath import basename, dirname, join

from classroom.gateway.rsync import file_list
from classroom.gateway.rsync.file_list import Listed
from classroom.gateway.rsync.mirror import Mirror
from classroom.gateway.rsync.sending import PHASES
from classroom.gateway.rsync.wire import END, Item, Tag, Wire, broken, checksum, ints, item
from simcore.lab import inputs
from simcore.remote.rsync.changes import (
    NEW,
    extraneous,
    find_destination,
    itemize,
    keeps_time,
)
from simcore.remote.rsync.filters import Filter
from simcore.remote.rsync.listing import Entry, Listing, below, failure
from simcore.remote.rsync.options import Options, RsyncError
from simcore.shell.fs import Errno, FsError, Inode, Kind
from simcore.shell.fs.store import MAX_FILE_BYTES
from simcore.shell.text import encode

_UMASK = 0o022
_FULL = Errno.EDQUOT, Errno.ENOSPC, Errno.EFBIG
_ITEMS = {"c": Item.CHANGED, "s": Item.SIZE, "t": Item.TIME, "T": Item.TIME, "p": Item.PERMISSIONS}
_TOO_LARGE = f"a lab's files hold at most {MAX_FILE_BYTES >> 20} MB each"


def _flags_of(code: str) -> Item:
    flags = {">": Item.TRANSFER, "c": Item.LOCAL}.get(code[0], Item(0))
    for letter in code[2:]:
        flags |= _ITEMS.get(letter, Item(0))
    return flags | Item.NEW if code.endswith(NEW) else flags


class Receiver:
    def __init__(self, wire: Wire, mirror: Mirror, options: Options, filter: Filter) -> None:
        self._wire, self._mirror, self._options, self._filter = wire, mirror, options, filter
        self._lab, self._is_real = mirror.lab, "dry-run" not in options
        # The files that were asked for, by their place in the list, and what each replaces.
        self._wanted: dict[int, tuple[Entry, Inode | None]] = {}
        # For each folder that is in place, the names that it had. None means unknown.
        self._folders: dict[str, set[str] | None] = {}
        self._unfinished: list[Entry] = []
        self._doomed: list[tuple[str, bool]] = []
        self._deleted = self._spared = 0

    async def run(self, target: str) -> None:
        wire, options = self._wire, self._options
        listed, has_errors = await file_list.receive(wire, options)
        listing = Listing([], [each.entry for each in listed])
        await asyncio.to_thread(listing.finish, options)
        self._names = {entry.name for entry in listing.entries}
        if has_errors and "delete" in options and "ignore-errors" not in options:
            wire.say("IO error encountered -- skipping file deletion")
            del options.counts["delete"]
        if listing.entries:
            await self._prepare(target, listing.entries)
        kept = set(map(id, listing.entries))
        for index, each in enumerate(listed):
            if id(each.entry) in kept:
                await self._compare(index, each)
                await asyncio.sleep(0)
        wire.write(ints(END) * PHASES)
        for _ in range(PHASES):
            while (index := await wire.number(END, len(listed))) != END:
                await self._take(index)
        await self._finish()
        wire.write(ints(END))

    @contextmanager
    def _reporting(self, action: str, path: str) -> Iterator[None]:
        try:
            yield
        except FsError as error:
            text = failure("receiver", action, self._mirror, path, error)
            if error.errno in _FULL:
                raise RsyncError(text, 11) from None
            self._wire.fail(text)

    async def _change(self, *changes: inputs.FileChange) -> None:
        if self._is_real:
            await self._lab.change(*changes)

    async def _prepare(self, target: str, entries: list[Entry]) -> None:
        mirror = self._mirror
        place = await mirror.run(partial(find_destination, mirror, target, entries, self._options))
        self._place, folders = place, [place.path if place.is_folder else dirname(place.path)]
        while len(folders) < place.missing:
            folders.append(dirname(folders[-1]))
        if place.missing:
            try:
                await self._change(*map(inputs.MakeFolder, reversed(folders)))
            except FsError as error:
                raise RsyncError(
                    failure("Receiver", "mkdir", mirror, folders[0], error), 11
                ) from None
            if "verbose" in self._options or "itemize-changes" in self._options:
                self._wire.say(f"created directory {folders[0]}")
        self._folders["."] = set() if place.missing else None

    async def _old(self, entry: Entry) -> Inode | None:
        known = self._folders[dirname(entry.name) or "."]
        if known is not None and basename(entry.name) not in known:
            return None
        return await self._mirror.fetch(self._place.of(entry.name), follow=entry.name == ".")

    async def _compare(self, index: int, listed: Listed) -> None:
        entry, options, wire = listed.entry, self._options, self._wire
        if (dirname(entry.name) or ".") not in self._folders:
            if dirname(entry.name) not in self._names:
                raise broken(f"{entry.name[:200]!r} without its folder")
            return  # Its folder was passed over, or could not be made.
        if entry.kind not in (Kind.FILE, Kind.DIRECTORY) and not entry.target:
            wire.say(f'skipping non-regular file "{entry.name}"')
            return
        old, path = await self._old(entry), self._place.of(entry.name)
        # The lab's clock may stand still, so a later write there can bear the very same time.
        differs = bool(old and not old.dated)
        if listed.digest and old and old.is_file and old.size == entry.size:
            differs = await self._mirror.digest(path) != listed.digest
        if not (code := itemize(entry, old, options, lambda _: differs)):
            return
        if code[0] == ">" and entry.size > MAX_FILE_BYTES:
            wire.fail(f"rsync: {entry.name}: {_TOO_LARGE}")
            return
        with self._reporting("recv_generator", path):
            if old and old.is_dir:
                await self._look_into(entry, path)
            await self._put_in_place(entry, old, code)
            flags = _flags_of(code)
            if flags or options.count("itemize-changes") > 1:
                wire.write(item(index, flags))
            if code[0] == ">" and self._is_real:
                wire.write(ints(0, 0, 0, 0))  # no blocks to build on
                self._wanted[index] = entry, old
            elif not entry.is_dir:
                self._confirm(index)

    async def _put_in_place(self, entry: Entry, old: Inode | None, code: str) -> None:
        """All but a file's content."""
        path, changes = self._place.of(entry.name), list[inputs.FileChange]()
        is_file = entry.kind is Kind.FILE
        if old and code[0] != "." and (old.is_dir or not is_file):
            changes.append(inputs.Remove(path, old.is_dir))
        if code[0] == "c" and entry.target:
            changes.append(inputs.MakeLink(path, entry.target))
        elif code[0] == "c" and entry.name != ".":
            changes.append(inputs.MakeFolder(path, entry.mode & 0o777 | 0o700))
        if not entry.is_dir and code[0] != ">" and _flags_of(code):
            changes.append(self._attributes(entry, path))
        await self._change(*changes)
        if entry.is_dir:
            self._unfinished.append(entry)
            self._folders.setdefault(entry.name, set())

    def _attributes(self, entry: Entry, path: str) -> inputs.SetAttributes:
        mode = entry.mode if "perms" in self._options and not entry.target else None
        mtime = entry.mtime if keeps_time(entry, self._options) else None
        return inputs.SetAttributes(path, None, mode, mtime, follow=not entry.target)

    async def _look_into(self, entry: Entry, path: str) -> None:
        """Note what a folder of the lab holds, and delete what has to go."""
        mirror, options = self._mirror, self._options
        names = await mirror.fetch_folder(path)
        if entry.is_dir:
            self._folders[entry.name] = None if names is None else set(names)
        makes_way = not entry.is_dir and ("delete" in options or "force" in options)
        if not (makes_way or (entry.is_whole and "delete" in options)):
            return
        strays = [join(path, n) for n in names or () if below(entry.name, n) not in self._names]
        for stray in strays:
            if mirror.stat(stray, follow=False).is_dir:
                strays += [join(stray, name) for name in await mirror.fetch_folder(stray) or ()]
        if strays:
            going = partial(extraneous, mirror, path, entry.name, self._names, self._filter)
            doomed = await mirror.run(lambda: list(going()))
            if "delete-after" in options and not makes_way:
                self._doomed += doomed
            else:
                await self._delete(doomed)

    async def _delete(self, doomed: list[tuple[str, bool]]) -> None:
        most = self._options.size("max-delete")
        for name, is_dir in doomed:
            if name.endswith("/"):
                self._wire.say(f"cannot delete non-empty directory: {name[:-1]}")
            elif most is not None and self._deleted >= most:
                self._spared += 1
            else:
                with self._reporting("delete_file:", path := self._place.of(name)):
                    await self._change(inputs.Remove(path, is_dir))
                    self._deleted += 1
                    self._wire.tell(Tag.DELETED, encode(name) + b"\0" * is_dir)

    def _confirm(self, index: int) -> None:
        if "remove-source-files" in self._options and self._is_real:
            self._wire.tell(Tag.ARRIVED, ints(index))

    async def _take(self, index: int) -> None:
        """The client repeats each item, and follows a wanted one with its content."""
        flags, _ = await self._wire.item_flags()
        if Item.TRANSFER not in flags or not self._is_real:
            return
        if index not in self._wanted:
            raise broken("a file that was not asked for")
        entry, old = self._wanted.pop(index)
        await self._wire.read(16)
        path = self._place.of(entry.name)
        with self._lab.draft_for(path) as draft, self._reporting("write", path):
            try:
                await self._store(draft)
                mode = old.mode if old and old.is_file else entry.mode & 0o777 & ~_UMASK
                await self._lab.change(
                    inputs.SetAttributes(draft, mode=mode),
                    self._attributes(entry, draft),
                    inputs.Rename(draft, path),
                )
            except FsError:
                with suppress(FsError):
                    await self._lab.change(inputs.Remove(draft))
                raise
            self._confirm(index)

    async def _store(self, draft: str) -> None:
        """After a failure that ends only this file, the rest of it must still be read."""
        digest, size, fault = checksum(), 0, None
        await self._lab.add(inputs.Create(draft, 0o600, exclusive=True))
        async for piece in self._wire.content(compressed="compress" in self._options):
            if (size := size + len(piece)) > MAX_FILE_BYTES:
                raise RsyncError(f"rsync: {_TOO_LARGE}", 11)
            digest.update(piece)
            try:
                await (asyncio.sleep(0) if fault else self._lab.write(draft, None, piece))
            except FsError as error:
                if error.errno in _FULL:
                    raise
                fault = error
        if await self._wire.read(digest.digest_size) != digest.digest():
            raise broken("a file that does not match its checksum")
        if fault:
            raise fault

    async def _finish(self) -> None:
        await self._delete(self._doomed)
        for entry in reversed(self._unfinished):
            path = self._place.of(entry.name)
            setting = self._attributes(entry, path)
            if setting != inputs.SetAttributes(path):
                with self._reporting("set attributes of", path):
                    await self._change(setting)
        if self._spared:
            self._wire.fail(f"Deletions stopped due to --max-delete limit ({self._spared} skipped)")
            self._wire.status = 25
