"""What a lab keeps of its site, and how it finds the rest again when it is restored."""

from contextlib import suppress
from posixpath import dirname
from typing import Final, Literal

from msgspec import Struct, msgpack

from simcore.programs.environments.modules import standard_catalogue
from simcore.shell.fs import Files, FileSystem, FsError
from simcore.shell.fs.model import Mount
from simcore.shell.kernel import Kernel
from simcore.shell.material import find_file
from simcore.sites.model import Shared
from simcore.slurm.launch.customs import Customs

_REMEMBERED: Final = 8
_decoded: dict[str, Shared] = {}  # by blob, so that a process's labs share one


class Premises(Struct, omit_defaults=True):
    """What one lab keeps of its site."""

    shared: str = ""
    variables: dict[str, str] = {}  # of a login
    mounts: tuple[Mount, ...] = ()
    rules: Literal["ignore", "warn", "enforce"] = "ignore"  # those at submission
    data: dict[str, str] = {}  # by absolute path, the URL of material
    login_only: tuple[str, ...] = ()  # the areas that the compute nodes do not have

    def home(self, user: str) -> str:
        return self.variables.get("HOME", f"/home/{user}")

    def scratch(self, user: str) -> str:
        return self.variables.get("SCRATCH", f"/scratch/{user}")

    def place_data(self, fs: FileSystem) -> None:
        """Call it whenever material arrives. A course's does so after the lab is made."""
        root = Files(fs)
        for path, url in self.data.items():
            if (file := find_file(fs, url)) and _is_free(root, path):
                with suppress(FsError):  # The lab may be full.
                    root.makedirs(dirname(path))
                    root.write(path, fs.view(file))


def _is_free(root: Files, path: str) -> bool:
    """A student's file there stays, and their link could lead root's write anywhere."""
    if (old := root.find(path)) and old.owner != "root":
        return False
    while path != "/":
        if (inode := root.find(path, follow=False)) and inode.is_link:
            return False
        path = dirname(path)
    return True


def connect(kernel: Kernel, premises: Premises) -> None:
    shared = _shared(kernel, premises.shared) if premises.shared else Shared()
    modules = shared.modules or standard_catalogue()
    kernel.attach(modules)
    rules = () if premises.rules == "ignore" else shared.rules
    kernel.attach(Customs(rules, premises.rules == "warn", shared.job_variables))
    kernel.site_variables = premises.variables or modules.variables
    kernel.fs.mounts, kernel.fs.login_only = premises.mounts, premises.login_only


def _shared(kernel: Kernel, key: str) -> Shared:
    if (shared := _decoded.get(key)) is None:
        if len(_decoded) >= _REMEMBERED:
            _decoded.clear()
        shared = _decoded[key] = msgpack.decode(kernel.blobs.peek(key), type=Shared)
    return shared
