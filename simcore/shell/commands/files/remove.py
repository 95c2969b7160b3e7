"""rm and rmdir."""

from simcore.shell.command import Outcome
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.walking import Asking, base_name, dir_name, walk
from simcore.shell.commands.support.words import need_operands, quoted
from simcore.shell.fs import WRITE, Errno, FsError
from simcore.shell.fs.modes import kind_of
from simcore.shell.kernel import Process
from simcore.shell.options import Args


def remove_tree(proc: Process, root: str, verbose: bool = False) -> bool:
    """Reports each failure. Raises `FsError` if `root` is not there."""
    files, failures = proc.files, list[str]()
    for visit in walk(proc, root):
        if visit.inode.is_dir and not visit.leaving:
            continue
        if failures and failures[-1].startswith(visit.path.rstrip("/") + "/"):
            continue
        try:
            (files.rmdir if visit.leaving else files.unlink)(visit.path.rstrip("/"))
        except FsError as error:
            proc.error(f"cannot remove {quoted(visit.path)}: {visit.error or error}")
            failures.append(visit.path)
            continue
        if verbose:
            proc.print(f"removed {'directory ' * visit.leaving}{quoted(visit.path)}")
    return not failures


class Remove(Asking, tag="rm"):
    flags: list[str]
    insistence: str

    def question(self, proc: Process, operand: str) -> str:
        if self.insistence == "force" or (self.insistence != "i" and not proc.isatty(0)):
            return ""
        inode = proc.files.find(operand, follow=False)
        if inode is None or (inode.is_dir and not {"recursive", "dir"} & {*self.flags}):
            return ""
        protected = "" if proc.files.may(inode, WRITE) else "write-protected "
        asks = protected or self.insistence == "i"
        return f"remove {protected}{kind_of(inode)} {quoted(operand)}" if asks else ""

    def act(self, proc: Process, operand: str) -> None:
        recursive = "recursive" in self.flags
        try:
            inode = proc.files.stat(operand, follow=False)
            if inode.is_dir and not recursive and ("dir" not in self.flags or inode.entries):
                raise FsError(Errno.ENOTEMPTY if "dir" in self.flags else Errno.EISDIR)
            if base_name(operand) in (".", ".."):
                skipped = quoted(operand)
                self.fail(proc, f"refusing to remove '.' or '..' directory: skipping {skipped}")
            elif not operand.strip("/"):
                self.fail(proc, "it is dangerous to operate recursively on '/'")
                self.fail(proc, "use --no-preserve-root to override this failsafe")
            elif not remove_tree(proc, operand, "verbose" in self.flags):
                self.status = 1
        except FsError as error:
            if self.insistence != "force" or error.errno not in (Errno.ENOENT, Errno.ENOTDIR):
                self.fail(proc, f"cannot remove {quoted(operand)}: {error}")


@command(
    "rm",
    "remove files, for good",
    usage="[OPTION]... FILE...",
    options=options("""
        -r -R --recursive  remove folders and all that is in them
        -f --force  never ask, and pass over files that are not there
        -i  ask before each operand
        -d --dir  remove empty folders
        -v --verbose  name each file removed
        -I
        --one-file-system
        lacking: --interactive --no-preserve-root
        --preserve-root
    """),
)
def rm(proc: Process, args: Args) -> Outcome:
    need_operands(args.operands, 0 if "force" in args else 1)
    flags = [key for key, _ in args.options]
    return Remove(flags, args.last_of("force", "i") or "", operands=args.operands)


@command(
    "rmdir",
    "remove empty folders",
    usage="[OPTION]... FOLDER...",
    operands="folder",
    options=options("""
        -p --parents  then remove each parent in the path
        -v --verbose  name each folder
        --ignore-fail-on-non-empty  pass over folders that hold something
    """),
)
def rmdir(proc: Process, args: Args) -> int:
    need_operands(args.operands, 1)
    status = 0
    for operand in args.operands:
        path = operand
        try:
            while True:
                proc.charge(20 + len(path))
                if "verbose" in args:
                    proc.print(f"rmdir: removing directory, {quoted(path)}")
                proc.files.rmdir(path)
                if "parents" not in args or "/" not in path.rstrip("/"):
                    break
                path = dir_name(path)
        except FsError as error:
            if error.errno is not Errno.ENOTEMPTY or "ignore-fail-on-non-empty" not in args:
                kind = "directory " * (path != operand)
                proc.error(f"failed to remove {kind}{quoted(path)}: {error}")
                status = 1
    return status
