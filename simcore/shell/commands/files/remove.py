"""rm and rmdir."""

from simcore.shell.command import Outcome
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.walking import Asking, base_name, dir_name, join, walk
from simcore.shell.commands.support.words import choice, need_operands, quoted
from simcore.shell.fs import WRITE, Errno, FsError, Inode
from simcore.shell.fs.modes import kind_of
from simcore.shell.kernel import Process
from simcore.shell.options import Args


def remove_tree(proc: Process, root: str) -> bool:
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
    return not failures


class Remove(Asking, tag="rm"):
    """A folder is an operand twice: to go into it, and after its contents to remove it."""

    flags: list[str]
    insistence: str
    entered: dict[str, bool] = {}
    """The folders being emptied, and whether something had to stay in each."""
    warning: str = ""
    """What -I asks before anything is removed."""

    def _is_to_enter(self, path: str, inode: Inode) -> bool:
        return bool(inode.entries) and "recursive" in self.flags and path not in self.entered

    def _keep_parents(self, path: str) -> None:
        self.entered = {
            folder: kept or path.startswith(folder.rstrip("/") + "/")
            for folder, kept in self.entered.items()
        }

    def question(self, proc: Process, operand: str) -> str:
        if self.warning:
            return self.warning
        if self.insistence in ("force", "never") or (self.insistence != "i" and not proc.isatty(0)):
            return ""
        inode = proc.files.find(operand, follow=False)
        if inode is None or self._refusal(operand, inode) or self.entered.get(operand):
            return ""
        protected = "" if proc.files.may(inode, WRITE) else "write-protected "
        verb = "descend into" if self._is_to_enter(operand, inode) else "remove"
        asks = protected or self.insistence == "i"
        return f"{verb} {protected}{kind_of(inode)} {quoted(operand)}" if asks else ""

    def declined(self, proc: Process, operand: str) -> None:
        inode = proc.files.find(operand, follow=False)
        if self.warning:
            self.index = len(self.operands)
        elif inode and self._is_to_enter(operand, inode):
            self._keep_parents(operand)
        self.entered.pop(operand, None)

    def _refusal(self, path: str, inode: Inode) -> str:
        if inode.is_dir and "recursive" not in self.flags:
            cause = Errno.EISDIR if "dir" not in self.flags else inode.entries and Errno.ENOTEMPTY
            return f"cannot remove {quoted(path)}: {cause}" if cause else ""
        if base_name(path) in (".", ".."):
            return f"refusing to remove '.' or '..' directory: skipping {quoted(path)}"
        advice = "rm: use --no-preserve-root to override this failsafe"
        return "" if path.strip("/") else f"it is dangerous to operate recursively on '/'\n{advice}"

    def act(self, proc: Process, operand: str) -> None:
        files = proc.files
        proc.charge(20)
        if self.warning:
            self.warning, self.index = "", -1
            return
        try:
            inode = files.stat(operand, follow=False)
            if refusal := self._refusal(operand, inode):
                self.fail(proc, refusal)
            elif self._is_to_enter(operand, inode):
                self.do_next([*(join(operand, name) for name in files.listdir(operand)), operand])
                self.entered[operand] = False
            elif not self.entered.pop(operand, False):
                (files.rmdir if inode.is_dir else files.unlink)(operand)
                if "verbose" in self.flags:
                    proc.print(f"removed {'directory ' * inode.is_dir}{quoted(operand)}")
        except FsError as error:
            if self.insistence != "force" or error.errno not in (Errno.ENOENT, Errno.ENOTDIR):
                self.fail(proc, f"cannot remove {quoted(operand)}: {error}")
                proc.charge(len(self.entered))
                self._keep_parents(operand)


_INSISTENCE = {
    "never": "never",
    "no": "never",
    "none": "never",
    "once": "I",
    "always": "i",
    "yes": "i",
}


@command(
    "rm",
    "remove files, for good",
    usage="[OPTION]... FILE...",
    options=options("""
        -r -R --recursive  remove folders and all that is in them
        -f --force  never ask, and pass over files that are not there
        -i  ask before each file
        -I  ask once, before removing folders or more than three files
        --interactive[=WHEN]  never, once or always
        -d --dir  remove empty folders
        -v --verbose  name each file removed
        lacking: --no-preserve-root --one-file-system
        --preserve-root
    """),
)
def rm(proc: Process, args: Args) -> Outcome:
    need_operands(args.operands, 0 if "force" in args else 1)
    insistence = args.last_of("force", "i", "I", "interactive") or ""
    if insistence == "interactive":
        when = choice(args["interactive"] or "always", "--interactive", tuple(_INSISTENCE))
        insistence = _INSISTENCE[when]
    task = Remove([key for key, _ in args.options], insistence, operands=args.operands)
    number, recursive = len(args.operands), "recursive" in args
    if insistence == "I" and (number > 3 or recursive):
        task.warning = f"remove {number} argument{'s' * (number > 1)}{' recursively' * recursive}"
    return task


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
