"""An account on a host, as a login reaches it."""

from posixpath import dirname

from msgspec import Struct

from simcore.remote.keys.loading import read_text
from simcore.remote.keys.public import PublicKey, parse_line
from simcore.shell import patterns
from simcore.shell.command import CommandError
from simcore.shell.fs import Files, FsError
from simcore.shell.fs.layout import user_ids
from simcore.shell.kernel import Process

AUTHORIZED_KEYS = ".ssh/authorized_keys"


class Account(Struct, array_like=True):
    """One end of a connection: a user in a folder of a host."""

    user: str
    host: str
    folder: str
    umask: int = 0o022

    @classmethod
    def of(cls, proc: Process) -> "Account":
        return cls(proc.user, proc.host, proc.cwd, proc.umask)

    @classmethod
    def at_home(cls, proc: Process, user: str, host: str) -> "Account":
        return cls(user, host, proc.kernel.login_environment(user, host)["HOME"])

    def files(self, proc: Process) -> Files:
        return Files(proc.kernel.fs, self.user, self.host, self.folder, self.umask)

    def authorizes(self, proc: Process, key: PublicKey) -> bool:
        """As sshd does, it ignores keys in a place where others could have put them."""
        files = self.files(proc)
        if self.user not in user_ids(files.fs, self.host):
            return False
        try:
            text = read_text(proc, AUTHORIZED_KEYS, files)
            guarded = [files.stat(p) for p in (".", dirname(AUTHORIZED_KEYS), AUTHORIZED_KEYS)]
        except FsError:
            return False
        if any(inode.mode & 0o022 for inode in guarded):
            return False
        for before, listed in filter(None, map(parse_line, text.split("\n"))):
            if listed.blob == key.blob and before.startswith(("command=", "from=", "no-", "restr")):
                raise CommandError("the simulator does not support options in authorized_keys", 255)
            if listed.blob == key.blob and not before:
                return True
        return False

    def expand(self, proc: Process, path: str) -> str:
        """A path as it was written after HOST:, where ~ and nothing both mean the home folder."""
        if path.partition("/")[0] == "~":
            return self.at_home(proc, self.user, self.host).folder + path[1:]
        return path or "."

    def glob(self, proc: Process, pattern: str) -> list[str]:
        """The paths that match, or else the pattern itself."""
        files, found = self.files(proc), [""]
        for part in pattern.split("/"):
            if not patterns.has_magic(part):
                found = [f"{before}{patterns.unescape(part)}/" for before in found]
                continue
            listed = [(before, _names(files, before or ".")) for before in found]
            proc.charge(sum(5 * len(names) for _, names in listed))
            found = [
                f"{before}{name}/"
                for before, names in listed
                for name in names
                if (name[0] != "." or part[0] == ".") and patterns.matches(part, name)
            ]
        paths = [path[:-1] for path in found if files.find(path[:-1], follow=False)]
        return paths or [pattern]


def _names(files: Files, folder: str) -> list[str]:
    try:
        return files.listdir(folder)
    except FsError:
        return []


def split_place(word: str) -> tuple[str, str]:
    """The [USER@]HOST and the path of an operand. A colon after a slash is part of a name."""
    destination, colon, path = word.partition(":")
    return (destination, path) if colon and destination and "/" not in destination else ("", word)
