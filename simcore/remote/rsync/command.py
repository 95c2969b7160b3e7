"""The rsync command."""

import re
import shlex
from contextlib import suppress
from typing import Final

from simcore.remote.access import Access, Transfer
from simcore.remote.accounts import Account, split_place
from simcore.remote.config import Request, read_request
from simcore.remote.connection import Connection
from simcore.remote.dialogue import FatalError
from simcore.remote.rsync.filters import Rule, read_rules
from simcore.remote.rsync.listing import Listing
from simcore.remote.rsync.options import OPTIONS, Options, RsyncError, parse_options
from simcore.remote.rsync.run import Run, Turn
from simcore.remote.ssh import LETTERS
from simcore.remote.ssh import OPTIONS as SSH_OPTIONS
from simcore.shell.command import AGAIN, Outcome, Progress, Task, command
from simcore.shell.commands.support.declaring import supported
from simcore.shell.commands.support.reading import items_of
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args, OptionParser

_VERSION: Final = "rsync  version 3.5.0  protocol version 32, as simulated by batchlab"
_WHOLE_LIST: Final = (
    "delete-before",
    "delete-after",
    "prune-empty-dirs",
    "no-inc-recursive",
    "delay-updates",
)
_ENDS: Final = bytes.maketrans(b"\r\0", b"\n\n")
_OF_CVS: Final = """
    RCS SCCS CVS CVS.adm RCSLOG cvslog.* tags TAGS .make.state .nse_depinfo *~ #* .#* ,* _$* *$
    *.old *.bak *.BAK *.orig *.rej .del-* *.a *.olb *.o *.obj *.so *.exe *.Z *.elc *.ln core
    .svn/ .git/ .hg/ .bzr/
""".split()  # noqa: SIM905


class Rsync(Task, tag="rsync"):
    """`sources` and `target` are without their HOST:."""

    options: Options
    rules: list[Rule]
    sources: list[str]
    target: str
    connection: Connection | None
    is_download: bool
    run: Run | None = None

    def step(self, proc: Process) -> Progress:
        try:
            self.run = self.run or self._begin(proc)
            status = Turn(proc, self.run).take()
        except FatalError as error:
            status = _give_up(proc, _lost(error, self.is_download))
        except RsyncError as error:
            status = _give_up(proc, error)
        if status is None:
            return AGAIN
        self._record(proc)
        return status

    def killed(self, proc: Process, signal: int) -> None:
        self._record(proc)

    def _record(self, proc: Process) -> None:
        is_real = "dry-run" not in self.options and "list-only" not in self.options
        if self.run and self.connection and is_real:
            proc.service(Access).record(self.run.record)

    def _begin(self, proc: Process) -> Run:
        sender = receiver = Account.of(proc)
        sources, target, options = self.sources, self.target, self.options
        if self.connection and self.is_download:
            sender = self.connection.establish(proc)
            sources = [p for each in sources for p in sender.glob(proc, sender.expand(proc, each))]
        elif self.connection:
            receiver = self.connection.establish(proc)
            target = receiver.expand(proc, target)
        if ("verbose" in options or "progress" in options) and "quiet" not in options:
            is_whole = any(key in options for key in _WHOLE_LIST)
            verb = "receiving" if self.is_download else "building" if is_whole else "sending"
            if "recursive" in options and not is_whole:
                proc.print(verb, "incremental file list")
            elif "recursive" in options or "dirs" in options:
                proc.print(verb.replace("sending", "building"), "file list ... done")
        return Run(
            options, self.rules, sender, receiver,
            "down" if self.is_download else "up" if self.connection else "local", target,
            Listing([*reversed(sources)]), Transfer(proc.now, "rsync", sender.host, receiver.host),
        )  # fmt: skip


def _give_up(proc: Process, error: RsyncError) -> int:
    proc.warn(error.text)
    return error.code


def _lost(error: FatalError, is_download: bool) -> RsyncError:
    side = "Receiver" if is_download else "sender"
    closed = f"rsync: connection unexpectedly closed (0 bytes received so far) [{side}]"
    return RsyncError(f"{error}\n{closed}", 255)


def _lines(proc: Process, path: str, what: str = "exclude") -> list[str]:
    try:
        data = proc.read_all(path)
    except FsError as error:
        raise RsyncError(
            f"rsync: [client] failed to open {what} file {path}: {error} (2)", 11
        ) from None
    return [line for line in items_of(proc, data.translate(_ENDS)) if line and line[0] not in "#;"]


def _request(proc: Process, options: Options) -> Request:
    words = []
    with suppress(ValueError):
        words = shlex.split(options.values.get("rsh") or proc.env.get("RSYNC_RSH") or "ssh")
    if words[:1] not in (["ssh"], ["/usr/bin/ssh"]):
        raise RsyncError("rsync: the simulator connects only with ssh", 4)
    return read_request(proc, supported(OptionParser(SSH_OPTIONS).parse(words[1:])), LETTERS)


def _prepare(proc: Process, options: Options) -> Rsync:
    if any(re.match(r"rsync://|[^/:]+::", word) for word in options.operands):
        raise RsyncError("rsync: the simulator has no rsync daemon; write HOST:PATH", 4)
    places = [split_place(word) for word in options.operands]
    if len(places) == 1:
        options.add("list-only", "")
        places.append(("", "."))
    if "list-only" in options and "recursive" not in options:
        options.add("dirs", "")
    *origins, (to, target) = places
    origin, sources = origins[0][0], [path for _, path in origins]
    if origin and to:
        raise RsyncError("The source and destination cannot both be remote.")
    for host, path in origins:
        if host != origin and not (origin and path.startswith(":")):
            raise RsyncError(
                f"Unexpected {f'remote arg: {host}:' if host else 'local arg: '}{path}"
            )
    sources = [path.removeprefix(":") if origin else path for path in sources]
    if "files-from" in options:
        listed = _lines(proc, options.values["files-from"], "files-from")
        sources = [f"{sources[0] or '.'}/./{line.lstrip('/')}" for line in listed]
    unwanted = [("exclude", name) for name in _OF_CVS if "cvs-exclude" in options]
    rules = read_rules(options.rules + unwanted, lambda path: _lines(proc, path))
    connection = (
        Connection.to(proc, origin or to, _request(proc, options)) if origin or to else None
    )
    return Rsync(options, rules, sources, target, connection, bool(origin))


@command(
    "rsync",
    "copy only what has changed, here or to or from another host",
    usage="[OPTION]... SOURCE... DESTINATION",
    manual="A place on another host is written [USER@]HOST:PATH. A slash at the end of a source "
    "means the folder's content, and without it the folder itself is copied. Try -n first.",
    options=OPTIONS,
    raw=True,
)
def rsync(proc: Process, args: Args) -> Outcome:
    try:
        options = parse_options(args.operands)
        wants_help = "help" in options or args.operands == ["-h"]
        if "version" in options:
            proc.print(_VERSION)
            return 0
        if wants_help or not options.operands:
            proc.write(proc.kernel.commands["rsync"].help_text(), 1 if wants_help else 2)
            return 0 if wants_help else _give_up(proc, RsyncError(""))
        return _prepare(proc, options)
    except FatalError as error:
        return _give_up(proc, _lost(error, False))
    except RsyncError as error:
        return _give_up(proc, error)
