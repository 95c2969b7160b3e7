"""The tree that every lab starts with."""

import re
from typing import Final
from zlib import crc32

from simcore.blobs import Blobs
from simcore.shell.fs.files import Files
from simcore.shell.fs.model import LAPTOP, Kind, Quota, State
from simcore.shell.fs.store import FileSystem
from simcore.units import Millis

HOME_BYTES: Final = 10 << 30
SCRATCH_BYTES: Final = 1 << 40
_LAPTOP_BYTES: Final = 256 << 30
MAX_FILES: Final = 20_000
_FIRST_UID: Final = 1000
_SLURM_USER: Final = 64030
USER_NAME: Final = r"^(?!root$)[a-z_][a-z0-9_.-]{0,31}$"

_OS_RELEASE = b'NAME="Batchlab Linux"\nID=batchlab\nPRETTY_NAME="Batchlab Linux (simulated)"\n'
_DEVICES = {
    "null": "null", "zero": "zero", "full": "full", "random": "urandom", "urandom": "urandom",
    "tty": "tty", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2",
}  # fmt: skip
_GENERATED = ("/proc/cpuinfo", "/proc/meminfo", "/proc/loadavg", "/proc/version", "/etc/hostname")


def standard_tree(blobs: Blobs, user: str, now: Millis, home_bytes: int = HOME_BYTES) -> FileSystem:
    """A new file system, with empty home and scratch directories for `user`."""
    fs = FileSystem(State(), blobs)
    fs.now = now
    fs.allocate(Kind.DIRECTORY, 0o755, "root", "")
    root = Files(fs)
    _add_system(root)
    root.mkdir("/scratch")
    root.mkdir("/etc/profile.d")
    for name in ("profile", "bashrc", "profile.d/modules.sh", "profile.d/lmod.sh"):
        root.write(f"/etc/{name}", b"# `module` is always set up on this cluster.\n")
    add_user(fs, user, home_bytes)
    return fs


def add_laptop(fs: FileSystem, user: str) -> None:
    """The laptop's tree, with an empty home directory for `user`."""
    fs.add_laptop_root()
    root, home = Files(fs, host=LAPTOP), f"/home/{user}"
    _add_system(root)
    _add_account(root, user)
    directory = root.mkdir(home)
    directory.owner, directory.area = user, f"{home}@{LAPTOP}"
    fs.quotas[directory.area] = Quota(_LAPTOP_BYTES, MAX_FILES)


def _add_system(root: Files) -> None:
    for path in ("/dev", "/etc", "/home", "/opt", "/proc", "/usr", "/var"):
        root.mkdir(path)
    root.mkdir("/root", 0o700)
    root.mkdir("/tmp").source = "tmp"
    root.mkdir("/usr/bin").source = "commands"
    root.mkdir("/dev/fd").source = "descriptors"
    root.symlink("usr/bin", "/bin")
    for name, source in _DEVICES.items():
        device = root.write(f"/dev/{name}", b"", mode=0o666)
        device.kind, device.source = Kind.DEVICE, source
    for path in _GENERATED:
        root.write(path, b"", mode=0o444).source = path.rpartition("/")[2]
    root.write("/etc/os-release", _OS_RELEASE)
    root.write("/etc/passwd", b"root:x:0:0:root:/root:/bin/bash\n")


def _add_account(root: Files, user: str, uid: int = 0) -> None:
    uid = uid or _FIRST_UID + len(root.stat("/home").entries)
    root.append("/etc/passwd", f"{user}:x:{uid}:{uid}::/home/{user}:/bin/bash\n".encode())


def add_user(fs: FileSystem, user: str, home_bytes: int = HOME_BYTES, uid: int = 0) -> None:
    root = Files(fs)
    _add_account(root, user, uid)
    for area, limit in ((f"/home/{user}", home_bytes), (f"/scratch/{user}", SCRATCH_BYTES)):
        add_area(fs, area, user, limit)


def add_area(fs: FileSystem, path: str, user: str, limit: int, files: int = MAX_FILES) -> None:
    """A folder of the user's, with a quota of its own."""
    directory = Files(fs).mkdir(path)
    directory.owner, directory.area = user, path
    fs.quotas[path] = Quota(limit, files)


def user_ids(fs: FileSystem, host: str = "") -> dict[str, int]:
    lines = Files(fs, host=host).read("/etc/passwd").decode().splitlines()
    return {fields[0]: int(fields[2]) for fields in (line.split(":") for line in lines)}


def is_user_name(name: str) -> bool:
    return bool(re.fullmatch(USER_NAME, name))


class UserIds(dict[str, int]):
    """Those of /etc/passwd. The owners of background jobs get a number made from their name."""

    def __init__(self, fs: FileSystem) -> None:
        super().__init__(user_ids(fs), slurm=_SLURM_USER)

    def __missing__(self, user: str) -> int:
        return 2000 + crc32(user.encode()) % 50_000
