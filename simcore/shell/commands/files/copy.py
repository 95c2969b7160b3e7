"""cp and mv."""

from simcore.shell.command import CommandError, Outcome, UsageError
from simcore.shell.commands.files.remove import remove_tree
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.reading import write_extents
from simcore.shell.commands.support.walking import Asking, Visit, base_name, dir_name, join, walk
from simcore.shell.commands.support.words import quoted
from simcore.shell.fs import READ, WRITE, Errno, FsError, Inode, Kind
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


class Transfer(Asking):
    """What cp and mv share: where each operand goes, and how a tree is copied there."""

    flags: list[str]
    target: str
    into: bool
    backup_suffix: str = ""
    numbers_backups: bool = False

    def _backup_name(self, proc: Process, path: str) -> str:
        number = 1
        while proc.files.find(f"{path}.~{number}~"):
            proc.charge(10)
            number += 1
        return (
            f"{path}.~{number}~"
            if self.numbers_backups or number > 1
            else path + self.backup_suffix
        )

    def destination(self, source: str) -> str:
        if not self.into:
            return self.target
        return join(
            self.target, source.lstrip("/") if "parents" in self.flags else base_name(source)
        )

    def question(self, proc: Process, operand: str) -> str:
        if "interactive" not in self.flags:
            return ""
        path = self.destination(operand)
        old = proc.files.find(path, follow=False)
        asks = old and not old.is_dir and proc.files.find(operand) not in (None, old)
        return f"overwrite {quoted(path)}" if asks else ""

    def act(self, proc: Process, operand: str) -> None:
        path = self.destination(operand)
        try:
            proc.files.stat(path, follow=False)
        except FsError as error:
            if error.errno is Errno.EACCES and proc.files.find(operand):
                self.fail(proc, f"cannot stat {quoted(path)}: {error}")
                return
        try:
            self.transfer(proc, operand, path)
        except FsError as error:
            self.fail(proc, f"cannot stat {quoted(operand)}: {error}")

    def transfer(self, proc: Process, source: str, path: str) -> None:
        raise NotImplementedError

    def may_replace(self, proc: Process, source: str, new: Inode, path: str, old: Inode) -> bool:
        if new is old:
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
                proc.files.rename(path, self._backup_name(proc, path))
            return True
        return False

    def copy_tree(self, proc: Process, source: str, root: str, flags: set[str]) -> None:
        files = proc.files
        follows = "dereference" in flags or not flags & {"recursive", "no-dereference"}
        made: set[int] = set()
        for visit in walk(proc, source, follow=follows):
            inode = visit.inode
            path = join(root, visit.path[len(source) :].lstrip("/")) if visit.depth else root
            if visit.error:
                self.fail(proc, f"cannot access {quoted(visit.path)}: {visit.error}")
            if visit.leaving:
                if not visit.prune and (files.stat(path).number in made or "preserve" in flags):
                    self._set_attributes(proc, path, inode, "preserve" in flags)
                continue
            visit.prune = True
            if inode.is_link and follows:
                files.stat(visit.path)
            old = files.find(path, follow=not inode.is_link)
            if inode.number in made:
                into = f"{quoted(source)}, into itself, {quoted(root)}"
                self.fail(proc, f"cannot copy a directory, {into}")
            elif not old or self.may_replace(proc, visit.path, inode, path, old):
                if old and old.is_dir:
                    visit.prune = False
                elif self._copy_one(proc, visit, path, flags):
                    visit.prune = False
                    made.add(files.stat(path, follow=False).number)
                    if "verbose" in flags:
                        proc.print(quoted(visit.path), "->", quoted(path))

    @staticmethod
    def _set_attributes(proc: Process, path: str, original: Inode, preserve: bool) -> None:
        files = proc.files
        if files.stat(path).owner == proc.user:
            files.chmod(path, original.mode if preserve else original.mode & ~proc.umask)
            if preserve:
                files.set_mtime(path, original.mtime)

    def _copy_one(self, proc: Process, visit: Visit, path: str, flags: set[str]) -> bool:
        files, inode = proc.files, visit.inode
        proc.charge(40 + inode.length // 200)
        if inode.is_file and not files.may(inode, READ):
            self.fail(proc, f"cannot open {quoted(visit.path)} for reading: {Errno.EACCES}")
            return False
        kind = "directory" if inode.is_dir else "symbolic link" if inode.is_link else "regular file"
        try:
            old = files.find(path, follow=False)
            is_in_the_way = inode.is_link or "remove-destination" in flags
            if old and (is_in_the_way or ("force" in flags and not files.may(old, WRITE))):
                files.unlink(path)
            if inode.is_dir:
                files.mkdir(path)
            elif inode.is_link or "symbolic-link" in flags:
                files.symlink(inode.target or visit.path, path)
            elif "link" in flags:
                files.link(visit.path, path)
            elif path.endswith("/"):
                raise FsError(Errno.ENOTDIR)
            elif inode.kind is Kind.DEVICE:
                files.write(path, proc.read_all(visit.path))
            elif (device := files.find(path)) and device.kind is Kind.DEVICE:
                write_extents(proc, files.extents(visit.path), proc.open(path, "w"))
            else:
                files.copy(visit.path, path)
                if "preserve" in flags:
                    self._set_attributes(proc, path, inode, preserve=True)
        except FsError as error:
            is_full = error.errno in (Errno.EDQUOT, Errno.ENOSPC)
            what = "error writing" if is_full and inode.is_file else f"cannot create {kind}"
            self.fail(proc, f"{what} {quoted(path)}: {error}")
            return False
        return True


class Copy(Transfer, tag="cp"):
    def transfer(self, proc: Process, source: str, path: str) -> None:
        flags = set(self.flags)
        if "archive" in flags:
            flags |= {"recursive", "preserve"}
        if "p" in flags:
            flags.add("preserve")
        inode = proc.files.find(source, follow="no-dereference" not in flags)
        if inode and inode.is_dir and "recursive" not in flags:
            self.fail(proc, f"-r not specified; omitting directory {quoted(source)}")
            return
        if inode and "parents" in flags:
            proc.files.makedirs(dir_name(path))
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
            proc.print("renamed", quoted(source), "->", quoted(path))

    def _move_between_disks(self, proc: Process, source: str, path: str) -> None:
        copier = Transfer([], path, False, operands=[])
        flags = {"recursive", "preserve", "force", *({"verbose"} & {*self.flags})}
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
    suffix = (args.get("suffix") or "~") if args.last_of("b", "backup", "suffix") else ""
    return kind(
        flags, target, into, suffix, args.get("backup") in ("numbered", "t"), operands=sources
    )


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
        --no-preserve=WHAT
        --reflink[=WHEN]
        --sparse=WHEN
        -x --one-file-system
        lacking: -H --attributes-only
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
