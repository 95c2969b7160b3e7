"""scp."""

from typing import Final

from simcore.remote.access import Access, Transfer
from simcore.remote.accounts import Account, split_place
from simcore.remote.config import Request, read_request
from simcore.remote.connection import Connection
from simcore.remote.copying import Copier
from simcore.remote.dialogue import Dialogue, FatalError, fail
from simcore.remote.ssh import SHARED_OPTIONS
from simcore.shell.command import AGAIN, CommandError, Outcome, Progress
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.fs import Errno
from simcore.shell.kernel import Process
from simcore.shell.options import Args

_USAGE: Final = "[-Cpqrv] [-i FILE] [-J HOST] [-o OPTION] [-P PORT] SOURCE... TARGET"


class Scp(Dialogue, tag="scp"):
    """An upload logs in once. A download logs in for each of its sources."""

    sources: list[str]
    target: str
    request: Request
    flags: list[str]
    needs_folder: bool
    connection: Connection | None = None
    copier: Copier | None = None
    status: int = 0

    def go_on(self, proc: Process) -> Progress:
        if self.copier is None:
            try:
                self.copier = self._begin(proc)
            except FatalError as error:
                raise FatalError(f"{error}\nscp: Connection closed") from None
        if not self.copier.work(proc):
            return AGAIN
        self.status |= self.copier.failed
        proc.service(Access).record(self.copier.record)
        self.copier = self.connection = None
        return AGAIN if self.sources else self.status

    def killed(self, proc: Process, signal: int) -> None:
        if self.copier:
            proc.service(Access).record(self.copier.record)

    def _begin(self, proc: Process) -> Copier:
        (to, target), (origin, source) = split_place(self.target), split_place(self.sources[0])
        self.connection = self.connection or Connection.to(proc, to or origin, self.request)
        local, remote = Account.of(proc), self.connection.establish(proc)
        if to:
            ends, target = (local, remote), remote.expand(proc, target)
            sources, self.sources = self.sources, []
        else:
            ends, self.sources = (remote, local), self.sources[1:]
            sources = remote.glob(proc, remote.expand(proc, source))
        folder = ends[1].files(proc).find(target)
        if (self.needs_folder or sources[1:]) and not (folder and folder.is_dir):
            raise CommandError(f"{target}: {Errno.ENOTDIR if folder else Errno.ENOENT}")
        copier = Copier(
            *ends, bool(to), "r" in self.flags, "p" in self.flags,
            proc.isatty() and "q" not in self.flags,
            Transfer(proc.now, "scp", ends[0].host, ends[1].host),
        )  # fmt: skip
        copier.add(proc, sources, target)
        return copier


@command(
    "scp",
    "copy files to or from another host",
    usage=_USAGE,
    manual="A place on another host is written [USER@]HOST:PATH, and a relative PATH starts in "
    "the home folder there. Without the colon, scp makes a local copy of that name.",
    hint=f"usage: scp {_USAGE}",
    options=options(f"""
        -r  copy folders with all that is in them
        -p  keep modes and times
        -P PORT  the server's port
        lacking: -3 -6 -A -B -c -D -l -O -R -S -s -T -X{SHARED_OPTIONS}
    """),
)
def scp(proc: Process, args: Args) -> Outcome:
    if len(args.operands) < 2:
        return fail(proc, f"usage: scp {_USAGE}", 1)
    *sources, target = args.operands
    if any(word.startswith("scp://") for word in args.operands):
        raise CommandError("the simulator does not support scp://; write HOST:PATH")
    are_remote = {bool(split_place(word)[0]) for word in sources}
    if are_remote == {False} and not split_place(target)[0]:
        flags = [f"-{flag}" for flag in "rp" if flag in args]
        return proc.exec(["cp", *flags, "--", *args.operands])
    if are_remote != {not split_place(target)[0]}:
        raise CommandError("the simulator copies only from this host to another, or back")
    try:
        request = read_request(proc, args, "PiJqv")
    except FatalError as error:
        return fail(proc, str(error))
    return Scp(sources, target, request, [flag for flag in "rpq" if flag in args], len(sources) > 1)
