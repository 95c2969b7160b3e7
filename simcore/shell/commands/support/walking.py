"""Going through a directory tree, and through operands that may need a yes or no."""

from collections.abc import Iterator
from dataclasses import dataclass

from simcore.shell.command import AGAIN, Again, Progress, Task, Wait
from simcore.shell.fs import Errno, Extents, FsError, Inode
from simcore.shell.fs.model import BLOCK
from simcore.shell.kernel import Process
from simcore.shell.kernel.meters import TURN


def join(folder: str, name: str) -> str:
    return folder + name if folder.endswith("/") else f"{folder}/{name}"


def base_name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2] or path[:1]


def dir_name(path: str) -> str:
    folder, slash, _ = (path.rstrip("/") or path).rpartition("/")
    return folder.rstrip("/") or slash or "."


def disk_usage(inode: Inode) -> int:
    return 0 if inode.is_link else -(-inode.size // BLOCK) * BLOCK


def link_count(proc: Process, inode: Inode) -> int:
    if not inode.is_dir:
        return inode.links
    proc.charge(len(inode.entries))
    return 2 + sum(proc.kernel.fs.inode(number).is_dir for number in inode.entries.values())


def replace_file(proc: Process, path: str, content: bytes | Extents, mode: int) -> Inode:
    """Put a new file in the name's place. Links to the old one keep it, and so does a failure."""
    files, draft = proc.files, join(dir_name(path), f".new{proc.pid}")
    files.fs.close(files.open(draft, "x"))
    try:
        inode = files.write(draft, content, mode=mode)
        files.rename(draft, path)
    except FsError:
        files.unlink(draft)
        raise
    return inode


@dataclass(slots=True)
class Visit:
    """A directory is visited twice. Set `prune` the first time to keep out of it."""

    path: str
    inode: Inode
    depth: int
    leaving: bool = False
    prune: bool = False
    error: FsError | None = None
    """On leaving: why the directory could not be listed."""


def walk(
    proc: Process, root: str, follow: bool = False, follow_root: bool = False
) -> Iterator[Visit]:
    """Depth first, in name order. Raises `FsError` only if `root` itself is not there."""
    files = proc.files

    def look(path: str, through_links: bool) -> Inode:
        proc.charge(20)
        return (files.find(path) if through_links else None) or files.stat(path, follow=False)

    pending = [Visit(root, look(root, follow or follow_root), 0)]
    inside: set[int] = set()
    while pending:
        visit = pending.pop()
        yield visit
        if visit.leaving:
            if not (visit.error or visit.prune):
                inside.discard(visit.inode.number)
        elif visit.inode.is_dir:
            leave = Visit(visit.path, visit.inode, visit.depth, leaving=True, prune=visit.prune)
            pending.append(leave)
            try:
                if not visit.prune:
                    if visit.inode.number in inside:
                        raise FsError(Errno.ELOOP)
                    paths = [join(visit.path, name) for name in files.listdir(visit.path)]
                    pending += [Visit(p, look(p, follow), visit.depth + 1) for p in paths[::-1]]
                    inside.add(visit.inode.number)
            except FsError as error:
                leave.error = error


class Asking(Task, kw_only=True):
    """Acts on each operand in turn, after asking whatever `question` there is about it."""

    operands: list[str]
    index: int = 0
    asked: bool = False
    status: int = 0

    def question(self, proc: Process, operand: str) -> str:
        raise NotImplementedError

    def act(self, proc: Process, operand: str) -> None:
        raise NotImplementedError

    def declined(self, proc: Process, operand: str) -> None:
        """The answer was no."""

    def go_on(self, proc: Process) -> Wait | Again | None:
        """Go on with work that `act` has begun. None once there is none."""

    def do_next(self, operands: list[str]) -> None:
        """Put these after the current operand, as when going into a folder."""
        self.operands[self.index + 1 : self.index + 1] = operands

    def fail(self, proc: Process, message: str) -> None:
        proc.error(message)
        self.status = 1

    def step(self, proc: Process) -> Progress:
        while not (pause := self.go_on(proc)):
            if self.index >= len(self.operands):
                return self.status
            operand, answer = self.operands[self.index], b"y"
            if not self.asked and (question := self.question(proc, operand)):
                self.asked, proc.prompt = True, f"{proc.name}: {question}? "
                if not proc.isatty(0):
                    proc.warn(proc.prompt)
            if self.asked:
                typed = proc.read(0, delimiter=b"\n")
                if typed is None:
                    return Wait(read=(0,))
                answer, self.asked = typed[:1].lower(), False
            (self.act if answer == b"y" else self.declined)(proc, operand)
            self.index += 1
            if proc.kernel.step_fuel > 10 * TURN:
                return AGAIN
        return pause
