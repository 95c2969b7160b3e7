"""Reading the small files in ~/.ssh, with OpenSSH's care for their permissions."""

from contextlib import suppress
from typing import Final

from simcore.remote.dialogue import log
from simcore.remote.keys.private import BadKeyError, KeyFile
from simcore.remote.keys.public import PublicKey, parse_line
from simcore.shell.command import CommandError
from simcore.shell.fs import Files, FsError
from simcore.shell.kernel import Process
from simcore.shell.text import decode

DEFAULT_IDENTITIES: Final = ("~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ed25519")
_LARGEST: Final = 256 << 10


class OpenKeyError(BadKeyError):
    """Others may read the private key. The warning has been shown."""


def home_of(proc: Process) -> str:
    """OpenSSH goes by the account, and not by $HOME."""
    return proc.kernel.login_environment(proc.user, proc.host)["HOME"]


def expand_home(proc: Process, path: str) -> str:
    return home_of(proc) + path[1:] if path.partition("/")[0] == "~" else path


def read_text(proc: Process, path: str, files: Files | None = None) -> str:
    """Raises `FsError`."""
    files = files or proc.files
    if files.stat(path).size > _LARGEST:
        raise CommandError(f"{path}: the simulator reads at most {_LARGEST >> 10} KB of this", 255)
    data = files.read(path)
    proc.charge(20 + len(data) // 8 + 2 * data.count(b"\n"))
    return decode(data)


def banner(title: str) -> str:
    return f"{'@' * 59}\n@{title:^57}@\n{'@' * 59}\n"


def load_private(proc: Process, path: str) -> KeyFile:
    """Raises `FsError` or `BadKeyError`."""
    text, inode = read_text(proc, path), proc.files.stat(path)
    if inode.owner == proc.user and inode.mode & 0o077:
        log(
            proc,
            f"{banner('WARNING: UNPROTECTED PRIVATE KEY FILE!')}"
            f"Permissions 0{inode.mode & 0o777:03o} for '{path}' are too open.\n"
            "It is required that your private key files are NOT accessible by others.\n"
            "This private key will be ignored.\n",
        )
        raise OpenKeyError("bad permissions")
    return KeyFile.parse(text)


def load_public(proc: Process, path: str) -> PublicKey | None:
    """Read it from the file, from the .pub beside it, or from a private key's public part."""
    for candidate in (path, path + ".pub"):
        with suppress(FsError):
            if found := parse_line(read_text(proc, candidate).partition("\n")[0]):
                return found[1]
    with suppress(FsError, BadKeyError):
        file = KeyFile.parse(read_text(proc, path))
        return file.public if file.is_locked else file.unlock().public
    return None
