"""sftp: a prompt for looking at another host's files and copying them."""

import shlex
from posixpath import normpath
from typing import Final

from simcore.remote.access import Access, Transfer
from simcore.remote.accounts import Account, split_place
from simcore.remote.config import read_request
from simcore.remote.connection import Connection
from simcore.remote.copying import Copier
from simcore.remote.dialogue import Dialogue, FatalError, ask, fail
from simcore.remote.ssh import SHARED_OPTIONS, host_names
from simcore.shell.clock import format_time, moment
from simcore.shell.command import AGAIN, Outcome, Progress, Wait
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.walking import base_name, join, link_count
from simcore.shell.commands.support.words import print_lines
from simcore.shell.fs import Errno, FsError, Inode
from simcore.shell.fs.modes import mode_text
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.signals import SIGINT

_USAGE: Final = "[-b FILE] [-i FILE] [-J HOST] [-o OPTION] [-P PORT] [USER@]HOST[:PATH]"
_PROMPT: Final = "sftp> "
_HELP: Final = """Available commands:
get [-pr] REMOTE [LOCAL]    download
put [-pr] LOCAL [REMOTE]    upload
ls [-1al] [PATH]            list remote files; lls lists local ones
cd PATH, pwd                change or show the remote folder; lcd and lpwd, the local one
mkdir PATH, rmdir PATH      make or remove a remote folder; lmkdir makes a local one
rm PATH, rename OLD NEW     remove or rename a remote file
chmod MODE PATH             set a remote file's permissions
!COMMAND                    run a local command
bye, exit, quit             leave
"""
_SYNONYMS: Final = {"dir": "ls", "mget": "get", "mput": "put", "chdir": "cd", "lchdir": "lcd"}
_FLAGS: Final = {"get": "pPrR", "put": "pPrR", "ls": "1al"}
_LEAST_OPERANDS: Final = {
    **dict.fromkeys(("get", "put", "mkdir", "lmkdir", "rmdir", "rm"), 1), "rename": 2, "chmod": 2,
}  # fmt: skip
_LACKING: Final = (
    "chgrp", "chown", "copy", "cp", "df", "ln", "lumask", "progress", "reget", "reput", "symlink",
    "version",
)  # fmt: skip
_FAILURES: Final = {
    "cd": "stat remote", "lcd": "Couldn't change local directory to \"{}\"",
    "lmkdir": "Couldn't create local directory \"{}\"", "mkdir": 'remote mkdir "{}"',
    "rmdir": 'remote rmdir "{}"', "rm": "remote delete {}", "rename": 'remote rename "{}"',
    "chmod": 'remote setstat "{}"', "ls": 'remote readdir("{}")',
}  # fmt: skip


class _RefusedError(Exception):
    """One command has failed."""


class Sftp(Dialogue, tag="sftp"):
    """With a batch file, `stops` says whether a failure of the present command ends the run."""

    connection: Connection
    start: str
    source: int
    is_batch: bool
    flags: str
    remote: Account | None = None
    copier: Copier | None = None
    child: int = 0
    stops: bool = False
    is_last: bool = False

    def go_on(self, proc: Process) -> Progress:
        try:
            if self.remote is None:
                self._connect(proc)
            elif self.copier or self.child:
                return self._carry_on(proc)
            else:
                proc.take_signals()
                line = None if self.is_last else self._next_line(proc)
                if line is None or line.strip().lower() in ("bye", "exit", "quit"):
                    return 0
                self._obey(proc, self.remote, line.strip())
        except _RefusedError as error:
            fail(proc, str(error))
            if self.stops:
                return 1
        return AGAIN

    def _connect(self, proc: Process) -> None:
        try:
            self.remote = remote = self.connection.establish(proc)
        except FatalError as error:
            raise FatalError(f"{error}\nConnection closed") from None
        if not self.is_batch and "q" not in self.flags:
            proc.warn(f"Connected to {self.connection.last.settings.alias}.\n")
        if proc.isatty(self.source):
            proc.catch(SIGINT)
        if self.start:
            path = self._absolute(proc, remote, self.start)
            inode = remote.files(proc).find(path)
            if inode and inode.is_dir:
                proc.print(f"Changing to: {path}")
                remote.folder = path
            else:
                self.is_last = self.stops = True
                self._get(proc, remote, self.flags, [path])

    def _next_line(self, proc: Process) -> str | None:
        if proc.isatty(self.source):
            return ask(proc, _PROMPT, self.source)
        proc.prompt = _PROMPT  # it is shown with the line, once there is one
        line = ask(proc, _PROMPT, self.source)
        if line is not None and not line.startswith("@"):
            proc.print(_PROMPT + line)
        return line

    def _carry_on(self, proc: Process) -> Progress:
        if self.child:
            if (ended := proc.reap(self.child)) is None:
                return Wait(child=True)
            self.child = 0
            proc.warn(f"Shell exited with status {ended.status}\n" if ended.status else "")
        elif (copier := self.copier) and (proc.take_signals() or copier.work(proc)):
            proc.service(Access).record(copier.record)
            self.copier = None
            if copier.failed:
                raise _RefusedError
        return AGAIN

    def _absolute(self, proc: Process, account: Account, path: str) -> str:
        path = account.expand(proc, path)
        return normpath(path if path.startswith("/") else join(account.folder, path))

    def _obey(self, proc: Process, remote: Account, line: str) -> None:
        self.stops, line = self.is_batch and not line.startswith("-"), line.lstrip("-@")
        if line.startswith("!") or line.split()[:1] == ["lls"]:
            self.child = proc.spawn(["/bin/bash", *(["-c", line[1:]] if line[1:] else [])])
            return
        try:
            name, *words = shlex.split(line, comments=True) or [""]
        except ValueError:
            raise _RefusedError("Unterminated quoted argument") from None
        name, flags = _SYNONYMS.get(name.lower(), name.lower()), ""
        while words and words[0].startswith("-"):
            flags += words.pop(0)[1:]
        for flag in sorted(set(flags) - set(_FLAGS.get(name, ""))):
            raise _RefusedError(f"{name}: the simulator does not support the flag -{flag}")
        if len(words) < _LEAST_OPERANDS.get(name, 0):
            raise _RefusedError(f"You must specify a path after a {name} command.")
        if name in ("get", "put"):
            (self._get if name == "get" else self._put)(proc, remote, self.flags + flags, words)
            return
        account = Account.of(proc) if name in ("lcd", "lmkdir") else remote
        paths = [self._absolute(proc, account, word) for word in words[name == "chmod" :]]
        paths = paths or [self._absolute(proc, account, "." if name == "ls" else "~")]
        try:
            if name == "ls":
                _list(proc, remote, flags, remote.expand(proc, words[0]) if words else "")
            else:
                _manage(proc, account, name, words, paths)
        except FsError as error:
            is_plain = error.errno in (Errno.ENOENT, Errno.EACCES) or account is not remote
            what = _FAILURES[name].format(paths[0])
            raise _RefusedError(f"{what}: {error if is_plain else 'Failure'}") from None

    def _get(self, proc: Process, remote: Account, flags: str, words: list[str]) -> None:
        sources = remote.glob(proc, self._absolute(proc, remote, words[0]))
        if not remote.files(proc).find(sources[0]):
            raise _RefusedError(f'File "{sources[0]}" not found.')
        local = Account.of(proc)
        target = local.expand(proc, words[1] if words[1:] else "")
        self._transfer(proc, (remote, local), flags, sources, target)

    def _put(self, proc: Process, remote: Account, flags: str, words: list[str]) -> None:
        local = Account.of(proc)
        sources = local.glob(proc, local.expand(proc, words[0]))
        if not proc.files.find(sources[0]):
            raise _RefusedError(f"stat {sources[0]}: {Errno.ENOENT}")
        target = self._absolute(proc, remote, words[1] if words[1:] else "")
        self._transfer(proc, (local, remote), flags, sources, target)

    def _transfer(
        self, proc: Process, ends: tuple[Account, Account], flags: str, paths: list[str], to: str
    ) -> None:
        folder, is_upload = ends[1].files(proc).find(to), ends[1] is self.remote
        if paths[1:] and not (folder and folder.is_dir):
            raise _RefusedError(f'Multiple source paths, but destination "{to}" is not a directory')
        is_quiet = self.is_batch or "q" in flags
        self.copier = Copier(
            *ends, is_upload, "r" in flags.lower(), "p" in flags.lower(),
            proc.isatty() and not is_quiet, Transfer(proc.now, "sftp", ends[0].host, ends[1].host),
        )  # fmt: skip
        self.copier.add(proc, paths, to)
        for copy in () if is_quiet else reversed(self.copier.pending):
            verb = "Uploading" if is_upload else "Fetching"
            proc.print(verb, copy.source, "to", copy.target.removeprefix("./"))


def _manage(proc: Process, account: Account, name: str, words: list[str], paths: list[str]) -> None:
    files, path = account.files(proc), paths[0]
    match name:
        case "cd" | "lcd":
            if name == "cd" and not files.stat(path).is_dir:
                raise _RefusedError(f'Can\'t change directory: "{path}" is not a directory')
            files.enter(path)
            account.folder = files.realpath(path)
            proc.cwd = account.folder if name == "lcd" else proc.cwd
        case "pwd":
            proc.print(f"Remote working directory: {account.folder}")
        case "lpwd":
            proc.print(f"Local working directory: {proc.cwd}")
        case "mkdir" | "lmkdir":
            files.mkdir(path)
        case "rmdir":
            files.rmdir(path)
        case "rename":
            files.rename(path, paths[1])
        case "rm":
            for found in account.glob(proc, path):
                proc.print("Removing", found)
                files.unlink(found)
        case "chmod":
            if not words[0] or words[0].strip("01234567"):
                raise _RefusedError("You must supply a numeric argument to the chmod command.")
            for found in account.glob(proc, path):
                proc.print("Changing mode on", found)
                files.chmod(found, int(words[0], 8))
        case "help" | "?":
            proc.write(_HELP)
        case _ if name in _LACKING:
            raise _RefusedError(f"the simulator does not support the command {name}")
        case _ if name:
            raise _RefusedError("Invalid command.")


def _list(proc: Process, remote: Account, flags: str, pattern: str) -> None:
    files, paths = remote.files(proc), remote.glob(proc, pattern or ".")
    if (first := files.find(paths[0])) is None:
        raise _RefusedError(f'Can\'t ls: "{normpath(join(remote.folder, pattern))}" not found')
    is_folder = first.is_dir and not paths[1:]
    if is_folder:
        names = [n for n in (".", "..", *files.listdir(paths[0])) if "a" in flags or n[0] != "."]
        paths = [join(paths[0], name) if pattern else name for name in names]
    proc.charge(30 * len(paths))
    if "l" in flags:
        shown = ((base_name(p) if is_folder else p, files.stat(p, follow=False)) for p in paths)
        print_lines(proc, [_long_line(proc, name, inode) for name, inode in shown])
    elif paths:
        width = proc.terminal.columns if proc.isatty() else 80
        columns = 1 if "1" in flags else max(width // (max(map(len, paths)) + 2), 1)
        cells = [path.ljust(width // columns * (columns > 1)) for path in paths]
        print_lines(proc, ["".join(cells[n : n + columns]) for n in range(0, len(cells), columns)])


def _long_line(proc: Process, name: str, inode: Inode) -> str:
    when, owner = format_time("%b %e %R", moment(inode.mtime)), f"{inode.owner:<8}"
    links = link_count(proc, inode)
    return f"{mode_text(inode)}  {links:3} {owner} {owner} {inode.size:8} {when} {name}"


@command(
    "sftp",
    "look at another host's files, and copy them, from a prompt",
    usage=_USAGE,
    manual=_HELP,
    hint=f"usage: sftp {_USAGE}",
    operands=host_names,
    options=options(f"""
        -b FILE  read commands from this file, or from - for standard input
        -r  copy folders with all that is in them
        -p  keep modes and times
        -P PORT  the server's port
        lacking: -6 -A -a -B -c -D -f -l -N -R -S -s -X{SHARED_OPTIONS}
    """),
)
def sftp(proc: Process, args: Args) -> Outcome:
    if len(args.operands) != 1:
        return fail(proc, f"usage: sftp {_USAGE}", 1)
    destination, path = split_place(args.operands[0])
    try:
        source = 0 if args.get("b") in (None, "-") else proc.open(args["b"])
        request = read_request(proc, args, "PiJqv")
        request.given.extend([("batchmode", "yes")] * ("b" in args))
        connection = Connection.to(proc, destination or path, request)
    except FsError as error:
        return fail(proc, f"{error} ({args['b']}).")
    except FatalError as error:
        return fail(proc, str(error))
    flags = "".join(flag for flag in "rpq" if flag in args)
    return Sftp(connection, path if destination else "", source, "b" in args, flags)
