"""cp and mv."""

from simcore.shell.command import CommandError, Outcome, UsageError
from simcore.shell.commands.files.remove import remove_tree
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.reading import write_extents
from simcore.shell.commands.support.walking import Asking, Visit, base_name, dir_name, join, walk
from simcore.shell.commands.support.words import choice, quoted
from simcore.shell.fs import READ, WRITE, Errno, FsError, Inode, Kind
from simcore.shell.fs.modes import mode_text
from simcore.shell.kernel import Process
from simcore.shell.options import Args

_SHARED = """
    -i --interactive  ask before overwriting
    -n --no-clobber  never overwrite
    -f --force  overwrite even a file that is read-only
    -u --update  overwrite only older files
    -b  keep an overwritten file as NAME~
    --backup[=HOW]  the same; numbered keeps NAME.~1~, NAME.~2~, ...
    -S --suffix=TEXT  end such a name with this, not ~
    -t --target-directory=FOLDER  put everything there
    -T --no-target-directory  the last operand is never a folder to put things in
    -v --verbose  name each file
"""
_EVERYTHING = ("mode", "timestamps", "links")
_BACKUPS = ("none", "off", "simple", "never", "existing", "nil", "numbered", "t")


class Transfer(Asking):
    """What cp and mv share: where each operand goes, and how a tree is copied there."""

    flags: list[str]
    target: str
    into: bool
    backup_suffix: str = ""
    numbers_backups: bool = False
    simple_backups: bool = False
    last_backup: str = ""
    inner: dict[str, str] = {}
    """Where each file goes that `cp -ri` has found inside a folder."""
    written: dict[str, str] = {}
    """The source of each file that has been put in the target folder."""

    def _backup_name(self, proc: Process, path: str) -> str:
        number = 1
        while proc.files.find(f"{path}.~{number}~"):
            proc.charge(10)
            number += 1
        return (
            f"{path}.~{number}~"
            if self.numbers_backups or (number > 1 and not self.simple_backups)
            else path + self.backup_suffix
        )

    def destination(self, source: str) -> str:
        if source in self.inner or not self.into:
            return self.inner.get(source, self.target)
        return join(
            self.target, source.lstrip("/") if "parents" in self.flags else base_name(source)
        )

    def question(self, proc: Process, operand: str) -> str:
        path, files = self.destination(operand), proc.files
        old, new = files.find(path, follow=False), files.find(operand, follow=False)
        if not old or not new or old.is_dir or new.is_dir or files.find(operand) is old:
            return ""
        if "update" in self.flags and not new.is_newer_than(old):
            return ""
        is_moved = proc.program == "mv"
        may_ask = is_moved and proc.isatty(0) and not {"force", "no-clobber"} & {*self.flags}
        if not files.may(old, WRITE) and (may_ask or "interactive" in self.flags):
            mode = f"mode {old.mode:04o}, {mode_text(old)[1:]}"
            if is_moved or "force" in self.flags:
                return f"replace {quoted(path)}, overriding {mode.replace(', ', ' (')})"
            return f"unwritable {quoted(path)} ({mode}); try anyway"
        return f"overwrite {quoted(path)}" if "interactive" in self.flags else ""

    def act(self, proc: Process, operand: str) -> None:
        path = self.destination(operand)
        try:
            proc.files.stat(path, follow=False)
        except FsError as error:
            if error.errno is Errno.EACCES and proc.files.find(operand):
                self.fail(proc, f"cannot stat {quoted(path)}: {error}")
                return
        old = proc.files.find(path, follow=False)
        if old and not old.is_dir and path in self.written and not self.numbers_backups:
            if self.written[path] == operand:
                proc.error(f"warning: source file {quoted(operand)} specified more than once")
            elif "no-clobber" not in self.flags:
                self.fail(
                    proc, f"will not overwrite just-created {quoted(path)} with {quoted(operand)}"
                )
            return
        try:
            self.transfer(proc, operand, path)
            if self.into:
                self.written[path] = operand
        except FsError as error:
            self.fail(proc, f"cannot stat {quoted(operand)}: {error}")

    def transfer(self, proc: Process, source: str, path: str) -> None:
        raise NotImplementedError

    def announce(self, proc: Process, verb: str, source: str, path: str) -> None:
        proc.print(f"{verb}{quoted(source)} -> {quoted(path)}{self.last_backup}")
        self.last_backup = ""

    def may_replace(self, proc: Process, source: str, new: Inode, path: str, old: Inode) -> bool:
        if new is old or (new.is_link and not old.is_link and proc.files.find(source) is old):
            self.fail(proc, f"{quoted(source)} and {quoted(path)} are the same file")
        elif new.is_dir and not old.is_dir:
            both = f"{quoted(path)} with directory {quoted(source)}"
            self.fail(proc, f"cannot overwrite non-directory {both}")
        elif old.is_dir and not new.is_dir:
            self.fail(proc, f"cannot overwrite directory {quoted(path)} with non-directory")
        elif old.is_dir:
            return True
        elif "no-clobber" not in self.flags:
            if "update" in self.flags and not new.is_newer_than(old):
                return False
            if self.backup_suffix:
                proc.files.rename(path, backup := self._backup_name(proc, path))
                self.last_backup = f" (backup: {quoted(backup)})"
            return True
        return False

    def copy_tree(self, proc: Process, source: str, root: str, flags: set[str]) -> None:
        files = proc.files
        follows = "dereference" in flags or not flags & {"recursive", "no-dereference"}
        made, copies = set[int](), dict[int, str]()
        for visit in walk(proc, source, follow=follows):
            inode = visit.inode
            path = join(root, visit.path[len(source) :].lstrip("/")) if visit.depth else root
            if visit.error:
                self.fail(proc, f"cannot access {quoted(visit.path)}: {visit.error}")
            if visit.leaving:
                if not visit.prune:
                    self._set_attributes(proc, path, inode, flags, files.stat(path).number in made)
                continue
            visit.prune = True
            if inode.is_link and follows:
                files.stat(visit.path)
            replaces = inode.is_link or ("remove-destination" in flags and not inode.is_dir)
            old = files.find(path, follow=not replaces)
            if inode.number in made:
                into = f"{quoted(source)}, into itself, {quoted(root)}"
                self.fail(proc, f"cannot copy a directory, {into}")
            elif not old or self.may_replace(proc, visit.path, inode, path, old):
                if old and old.is_dir:
                    visit.prune = False
                elif self._copy_one(proc, visit, path, flags, copies.get(inode.number)):
                    if "links" in flags and inode.is_file:
                        copies[inode.number] = path
                    visit.prune = False
                    made.add(files.stat(path, follow=False).number)
                    if "verbose" in flags:
                        self.announce(proc, "", visit.path, path)

    @staticmethod
    def _set_attributes(
        proc: Process, path: str, original: Inode, flags: set[str], is_new: bool
    ) -> None:
        files, copy = proc.files, proc.files.stat(path)
        if copy.owner != proc.user:
            return
        if "mode" in flags or is_new:
            usual = (0o777 if copy.is_dir else 0o666) if "no-mode" in flags else original.mode
            files.chmod(path, original.mode if "mode" in flags else usual & 0o777 & ~proc.umask)
        if "timestamps" in flags:
            files.set_mtime(path, original.mtime)
            files.fs.set_times(copy, atime=original.time("a"))

    def _copy_one(
        self, proc: Process, visit: Visit, path: str, flags: set[str], twin: str | None
    ) -> bool:
        """`twin` is the copy of another name of the same file."""
        files, inode = proc.files, visit.inode
        proc.charge(40 + inode.length // 200)
        if inode.is_file and not files.may(inode, READ):
            self.fail(proc, f"cannot open {quoted(visit.path)} for reading: {Errno.EACCES}")
            return False
        kind = "directory" if inode.is_dir else "symbolic link" if inode.is_link else "regular file"
        try:
            old = files.find(path, follow=False)
            is_linked = twin or ("force" in flags and flags & {"link", "symbolic-link"})
            is_in_the_way = inode.is_link or is_linked or "remove-destination" in flags
            if old and old.is_link and not is_in_the_way and not files.find(path):
                self.fail(proc, f"not writing through dangling symlink {quoted(path)}")
                return False
            if old and (is_in_the_way or ("force" in flags and not files.may(old, WRITE))):
                files.unlink(path)
            if inode.is_dir:
                files.mkdir(path)
            elif inode.is_link or "symbolic-link" in flags:
                files.symlink(inode.target or visit.path, path)
            elif twin or "link" in flags:
                files.link(twin or visit.path, path)
            elif path.endswith("/"):
                raise FsError(Errno.ENOTDIR)
            elif inode.kind is Kind.FIFO and ("recursive" in flags or proc.program == "mv"):
                files.mkfifo(path, inode.mode)
            elif inode.kind in (Kind.DEVICE, Kind.FIFO):
                files.write(path, proc.read_all(visit.path))
            elif (device := files.find(path)) and device.kind in (Kind.DEVICE, Kind.FIFO):
                write_extents(proc, files.extents(visit.path), proc.open(path, "w"))
            else:
                files.copy(visit.path, path)
                self._set_attributes(proc, path, inode, flags, is_new=not old)
        except FsError as error:
            is_full = error.errno in (Errno.EDQUOT, Errno.ENOSPC)
            what = "error writing" if is_full and inode.is_file else f"cannot create {kind}"
            self.fail(proc, f"{what} {quoted(path)}: {error}")
            return False
        return True


class Copy(Transfer, tag="cp"):
    def transfer(self, proc: Process, source: str, path: str) -> None:
        flags = set(self.flags)
        if "mode" not in flags and "no-preserve" not in flags and flags & {"p", "archive"}:
            # A task stored by 0.2.0 has only the options themselves.
            flags |= {"mode", "timestamps", *(["recursive"] if "archive" in flags else [])}
        inode = proc.files.find(source, follow="no-dereference" not in flags)
        if inode and inode.is_dir and "recursive" not in flags:
            self.fail(proc, f"-r not specified; omitting directory {quoted(source)}")
            return
        if inode and "parents" in flags:
            proc.files.makedirs(dir_name(path))
        if "interactive" in flags and inode and inode.is_dir and (old := proc.files.find(path)):
            is_link = proc.files.stat(source, follow=False).is_link and "dereference" not in flags
            if old.is_dir and old is not inode and not is_link:
                # Each file in it may need a question of its own.
                names = proc.files.listdir(source)
                self.inner |= {join(source, name): join(path, name) for name in names}
                self.do_next([join(source, name) for name in names])
                return
        self.copy_tree(proc, source, path, flags)


class Move(Transfer, tag="mv"):
    def transfer(self, proc: Process, source: str, path: str) -> None:
        files = proc.files
        proc.charge(40)
        inode, old = files.stat(source, follow=False), files.find(path, follow=False)
        if old and not self.may_replace(proc, source, inode, path, old):
            return
        try:
            files.rename(source, path)
        except FsError as error:
            if error.errno is Errno.EINVAL and base_name(source) not in (".", ".."):
                into = f"a subdirectory of itself, {quoted(path)}"
                self.fail(proc, f"cannot move {quoted(source)} to {into}")
            elif error.errno is not Errno.EXDEV or (old and old.entries):
                reason = {Errno.EXDEV: Errno.ENOTEMPTY, Errno.EINVAL: Errno.EBUSY}.get(
                    error.errno, error.errno
                )
                self.fail(proc, f"cannot move {quoted(source)} to {quoted(path)}: {reason}")
            else:
                self._move_between_disks(proc, source, path)
            return
        if "verbose" in self.flags:
            self.announce(proc, "renamed ", source, path)

    def _move_between_disks(self, proc: Process, source: str, path: str) -> None:
        copier = Transfer([], path, False, operands=[])
        flags = {"recursive", *_EVERYTHING, "remove-destination", *({"verbose"} & {*self.flags})}
        copier.copy_tree(proc, source, path, flags)
        if copier.status or not remove_tree(proc, source):
            self.status = 1


def _start(kind: type[Transfer], proc: Process, args: Args) -> Outcome:
    sources, target = args.operands, args.get("target-directory")
    if not sources:
        raise UsageError("missing file operand")
    if target is None:
        *sources, target = sources
        if not sources:
            raise UsageError(f"missing destination file operand after {quoted(target)}")
    inode = proc.files.find(target)
    into = bool(inode and inode.is_dir and "no-target-directory" not in args)
    if not into and (sources[1:] or "target-directory" in args):
        what = "target directory" if "target-directory" in args else "target"
        raise CommandError(f"{what} {quoted(target)}: {Errno.ENOTDIR if inode else Errno.ENOENT}")
    rivals = ("interactive", "no-clobber", *(["force"] if kind is Move else []))
    flags = [key for key, _ in args.options if key not in rivals or key == args.last_of(*rivals)]
    how = choice(args.get("backup") or "existing", "backup type", _BACKUPS)
    backs_up = args.last_of("b", "backup", "suffix") and how not in ("none", "off")
    suffix = (args.get("suffix") or "~") if backs_up else ""
    styles = how in ("numbered", "t"), how in ("simple", "never")
    return kind([*flags, *_preserved(args)], target, into, suffix, *styles, operands=sources)


def _preserved(args: Args) -> list[str]:
    """The flags for what cp keeps, with "no-mode" if even a new file must not get the mode."""
    kept: set[str] = set()
    for key, value in args.options:
        if key in ("p", "archive", "preserve", "no-preserve"):
            named = ("all" if key == "archive" else value or "mode,timestamps").split(",")
            allowed = (*_EVERYTHING, "all", "ownership", "context", "xattr")
            chosen = {choice(word, f"--{key}", allowed) for word in named}
            chosen = {*_EVERYTHING} if "all" in chosen else chosen
            lost = {f"no-{word}" for word in chosen}
            kept = kept - chosen | lost if key == "no-preserve" else kept - lost | chosen
    return sorted(kept) + ["recursive"] * ("archive" in args)


@command(
    "cp",
    "copy files",
    usage="[OPTION]... SOURCE... DESTINATION",
    options=options(f"""
        -r -R --recursive  copy folders and all that is in them
        -p  keep modes and times
        -a --archive  the same as -r -p
        -L --dereference  copy what links point to
        -P -d --no-dereference  copy links as links
        -s --symbolic-link  make symbolic links, not copies
        -l --link  make hard links, not copies
        --parents  repeat each source's folders under the destination
        --remove-destination
        --no-preserve=WHAT  do not keep mode, timestamps or links
        --reflink[=WHEN]
        --sparse=WHEN
        lacking: -x --one-file-system -H --attributes-only
        --preserve[=WHAT]{_SHARED}"""),
)
def cp(proc: Process, args: Args) -> Outcome:
    return _start(Copy, proc, args)


@command(
    "mv",
    "move or rename files",
    usage="[OPTION]... SOURCE... DESTINATION",
    options=options(_SHARED),
)
def mv(proc: Process, args: Args) -> Outcome:
    return _start(Move, proc, args)
