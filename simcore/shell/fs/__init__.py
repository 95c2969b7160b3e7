"""The simulated file system.

`FileSystem` stores inodes. `Files` reaches them by path, as one user on one host in one
directory. Every failure is an `FsError`, whose text is the C library's. The cluster's hosts share
one tree, but for /tmp. The host `LAPTOP` has another.
"""

from simcore.shell.fs.errors import Errno, FsError
from simcore.shell.fs.extents import Extents
from simcore.shell.fs.files import Files
from simcore.shell.fs.hosts import Gpu, HostFacts, Hosts, Share
from simcore.shell.fs.layout import add_user, standard_tree
from simcore.shell.fs.model import EXECUTE, LAPTOP, READ, WRITE, Handle, Inode, Kind, Quota, State
from simcore.shell.fs.store import FileSystem

__all__ = [
    "EXECUTE", "LAPTOP", "READ", "WRITE", "Errno", "Extents", "FileSystem", "Files", "FsError",
    "Gpu", "Handle", "HostFacts", "Hosts", "Inode", "Kind", "Quota", "Share", "State",
    "add_user", "standard_tree",
]  # fmt: skip
