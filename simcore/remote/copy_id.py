"""ssh-copy-id."""

from posixpath import dirname
from typing import Final

from simcore.remote.accounts import AUTHORIZED_KEYS
from simcore.remote.config import read_request
from simcore.remote.connection import Connection
from simcore.remote.dialogue import Dialogue, FatalError, fail
from simcore.remote.keys.agent import agent_of
from simcore.remote.keys.loading import expand_home, read_text
from simcore.remote.keys.public import PublicKey, parse_line
from simcore.shell.command import Outcome, Progress
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.fs import Errno, Files, FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.text import encode

_NAME: Final = "/usr/bin/ssh-copy-id"
_USAGE: Final = "[-f] [-n] [-i FILE] [-p PORT] [-o OPTION] [USER@]HOST"


class CopyId(Dialogue, tag="ssh_copy_id"):
    connection: Connection
    keys: list[PublicKey]
    destination: str
    filtered: bool
    dry_run: bool

    def go_on(self, proc: Process) -> Progress:
        if not self.filtered:
            self._leave_out_installed(proc)
        lines = "".join(f"{key.line}\n" for key in self.keys)
        if self.dry_run:
            proc.write(f"=-=-=-=-=-=-=-=\nWould have added the following key(s):\n\n{lines}")
            proc.print("=-=-=-=-=-=-=-=")
            return 0
        try:
            _install(self.connection.establish(proc).files(proc), lines)
        except FatalError as error:
            return fail(proc, str(error), 1)
        except FsError as error:
            return fail(proc, f"sh: 1: cannot create {AUTHORIZED_KEYS}: {error}", 1)
        proc.write(
            f"\nNumber of key(s) added: {len(self.keys)}\n\n"
            f"Now try logging into the machine, with:   \"ssh '{self.destination}'\"\n"
            "and check to make sure that only the key(s) you wanted were added.\n\n"
        )
        return 0

    def _leave_out_installed(self, proc: Process) -> None:
        try:
            self.connection.reach(proc)
        except FatalError as error:
            reasons = "".join(f"ERROR: {line}\n" for line in str(error).split("\n"))
            raise FatalError(f"\n{_NAME}: {reasons}", 1) from None
        account, self.filtered = self.connection.account(proc), True
        self.keys = [key for key in self.keys if not account.authorizes(proc, key)]
        if not self.keys:
            raise FatalError(
                f"\n{_NAME}: WARNING: All keys were skipped because they already exist on the "
                "remote system.\n\t\t(if you think this is a mistake, you may want to use -f "
                "option)\n",
                0,
            )
        proc.warn(
            f"{_NAME}: INFO: {len(self.keys)} key(s) remain to be installed -- if you are prompted "
            "now it is to install the new keys\n"
        )


def _install(home: Files, lines: str) -> None:
    home.umask = 0o077
    home.makedirs(dirname(AUTHORIZED_KEYS))
    old = home.find(AUTHORIZED_KEYS)
    is_open = old and old.size and home.fs.content(old, old.size - 1, 1) != b"\n"
    home.append(AUTHORIZED_KEYS, encode("\n" * bool(is_open) + lines))


def _chosen_keys(proc: Process, path: str) -> tuple[str, list[PublicKey]]:
    """Where the keys come from: the named file, or the agent, or the newest ~/.ssh/id*.pub."""
    if not path and (agent := agent_of(proc)) and (held := agent.keys(proc.now)):
        return "ssh-add -L", held
    files, folder = proc.files, expand_home(proc, "~/.ssh")
    if not path:
        names = files.listdir(folder) if files.find(folder + "/") else []
        paths = [f"{folder}/{n}" for n in names if n.startswith("id") and n.endswith(".pub")]
        if not (found := {path: inode for path in paths if (inode := files.find(path))}):
            raise FatalError(f"{_NAME}: ERROR: No identities found", 1)
        path = max(found, key=lambda path: (found[path].mtime, found[path].version))
    path = path.removesuffix(".pub") + ".pub"
    try:
        lines = read_text(proc, path).split("\n")
    except FsError as error:
        reason = "No such file" if error.errno is Errno.ENOENT else error
        raise FatalError(
            f"\n{_NAME}: ERROR: failed to open ID file '{path}': {reason}", 1
        ) from None
    if not (keys := [key for _, key in filter(None, map(parse_line, lines))]):
        raise FatalError(f"{_NAME}: ERROR: No identities found", 1)
    return f'"{path}"', keys


@command(
    "ssh-copy-id",
    "add your public key to authorized_keys on another host",
    usage=_USAGE,
    hint=f"Usage: {_NAME} {_USAGE}",
    options=options("""
        -i FILE  the key; the default is those in ssh-agent, or else the newest ~/.ssh/id*.pub
        -f  add it even if it is there
        -n  only say what would be added
        -p PORT  the server's port
        -o OPTION  a line as in ~/.ssh/config
        -F FILE  read this in place of ~/.ssh/config
        lacking: -s -t -x
    """),
)
def ssh_copy_id(proc: Process, args: Args) -> Outcome:
    if len(args.operands) != 1:
        return fail(proc, f"Usage: {_NAME} {_USAGE}", 1)
    try:
        source, keys = _chosen_keys(proc, args.get("i") or "")
        connection = Connection.to(proc, args.operands[0], read_request(proc, args, "p"))
    except FatalError as error:
        return fail(proc, str(error), 1)
    proc.warn(f"{_NAME}: INFO: Source of key(s) to be installed: {source}\n")
    if "f" not in args:
        proc.warn(
            f"{_NAME}: INFO: attempting to log in with the new key(s), to filter out any that are "
            "already installed\n"
        )
    return CopyId(connection, keys, args.operands[0], "f" in args, "n" in args)
