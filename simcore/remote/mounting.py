"""sshfs: a folder of the cluster, seen from the laptop."""

from typing import Final

from simcore.remote.accounts import split_place
from simcore.remote.config import read_request
from simcore.remote.connection import Connection
from simcore.remote.dialogue import Dialogue, FatalError, fail
from simcore.shell.command import CommandError, Outcome, Progress, UsageError
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.fs import WRITE, Errno, FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args

# They tune caches and owners' numbers, which a lab does not have.
_WITHOUT_EFFECT: Final = (
    "allow_other", "auto_cache", "cache", "default_permissions", "defer_permissions", "dir_cache",
    "gid", "idmap", "kernel_cache", "noappledouble", "nonempty", "reconnect", "rw",
    "uid", "volname",
)  # fmt: skip
_LACKING: Final = ("ro", "follow_symlinks", "transform_symlinks", "umask", "password_stdin")


class Mounting(Dialogue, tag="sshfs"):
    connection: Connection
    destination: str
    folder: str
    point: str

    def go_on(self, proc: Process) -> Progress:
        try:
            account = self.connection.establish(proc)
        except FatalError as error:
            raise FatalError(f"{error}\nread: Connection reset by peer", 1) from None
        there, path = account.files(proc), account.expand(proc, self.folder)
        try:
            there.enter(path)
        except FsError as error:
            return fail(proc, f"{self.destination}:{self.folder}: {error}", 1)
        if not there.stat(path).area and there.realpath(path) in ("/", "/usr", "/dev", "/proc"):
            raise CommandError("the simulator cannot mount a system folder; name one for files")
        _check_point(proc, self.point)
        proc.files.mount(self.point, there.stat(path), account.user)
        return 0


def _check_point(proc: Process, point: str) -> None:
    try:
        proc.files.enter(point)
    except FsError as error:
        raise FatalError(f"fuse: bad mount point `{point}': {error}", 1) from None
    folder = proc.files.stat(point)
    if not proc.files.may(folder, WRITE):
        raise FatalError(f"fusermount3: user has no write access to mountpoint {point}", 1)
    if proc.files.is_mounted(folder) or folder.owner != proc.user:
        raise CommandError("the simulator mounts only on a folder of your own on the laptop")


def _for_ssh(args: Args) -> Args:
    kept = [(key, value) for key, value in args.options if key != "o"]
    for setting in (part for value in args.all("o") for part in value.split(",")):
        if (name := setting.partition("=")[0]) in _LACKING:
            raise CommandError(f"the simulator does not support the option '-o {name}'")
        kept += [("o", setting)] * (name not in _WITHOUT_EFFECT)
    return Args(kept, [])


@command(
    "sshfs",
    "show a folder of the cluster on the laptop",
    usage="[OPTION]... [USER@]HOST:[FOLDER] MOUNTPOINT",
    manual="Programs on the laptop then read and write the cluster's files, under its quotas. "
    "End that with: fusermount -u MOUNTPOINT",
    options=options("""
        -o OPTIONS  settings of ssh, such as IdentityFile=KEY, with commas between them
        -p PORT  the server's port
        -F FILE  read this in place of ~/.ssh/config
        -C
        lacking: -d -f -s
    """),
)
def sshfs(proc: Process, args: Args) -> Outcome:
    destination, folder = split_place(args.operands[0]) if args.operands else ("", "")
    if not destination:
        raise UsageError("missing host")
    if len(args.operands) != 2:
        raise UsageError("give one mountpoint")
    if not proc.files.on_laptop:
        return fail(proc, "fuse: device not found, try 'modprobe fuse' first", 1)
    try:
        _check_point(proc, args.operands[1])
        connection = Connection.to(proc, destination, read_request(proc, _for_ssh(args), "p"))
    except FatalError as error:
        return fail(proc, str(error), 1)
    return Mounting(connection, destination, folder, args.operands[1])


@command(
    "umount",
    "end a mount that sshfs made",
    usage="[OPTION]... MOUNTPOINT",
    aliases=("fusermount", "fusermount3"),
    operands="folder",
    options=options("""
        -u  unmount, which fusermount must be told
        -l -z --lazy  even if a process is working in it
    """),
)
def umount(proc: Process, args: Args) -> int:
    if len(args.operands) != 1 or not (proc.name == "umount" or "u" in args):
        raise UsageError("give one mountpoint" if proc.name == "umount" else "give -u MOUNTPOINT")
    try:
        point = proc.files.realpath(args.operands[0])
    except FsError as error:
        raise CommandError(f"{args.operands[0]}: {error}") from None
    if not proc.files.is_mount_point(point):
        raise CommandError(f"{point}: not mounted")
    local = (other for other in proc.kernel.processes.values() if other.host == proc.host)
    if "lazy" not in args and any(f"{other.cwd}/".startswith(f"{point}/") for other in local):
        raise CommandError(f"failed to unmount {point}: {Errno.EBUSY}")
    proc.files.unmount(point)
    return 0
