"""What a lab keeps of its site, and how it finds the rest again when it is restored."""

from typing import Final, Literal

from msgspec import Struct, msgpack

from simcore.programs.environments.modules import standard_catalogue
from simcore.shell.fs.model import Mount
from simcore.shell.kernel import Kernel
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

    def home(self, user: str) -> str:
        return self.variables.get("HOME", f"/home/{user}")

    def scratch(self, user: str) -> str:
        return self.variables.get("SCRATCH", f"/scratch/{user}")


def connect(kernel: Kernel, premises: Premises) -> None:
    shared = _shared(kernel, premises.shared) if premises.shared else Shared()
    modules = shared.modules or standard_catalogue()
    kernel.attach(modules)
    rules = () if premises.rules == "ignore" else shared.rules
    kernel.attach(Customs(rules, premises.rules == "warn", shared.job_variables))
    kernel.site_variables = premises.variables or modules.variables
    kernel.fs.mounts = premises.mounts


def _shared(kernel: Kernel, key: str) -> Shared:
    if (shared := _decoded.get(key)) is None:
        if len(_decoded) >= _REMEMBERED:
            _decoded.clear()
        shared = _decoded[key] = msgpack.decode(kernel.blobs.peek(key), type=Shared)
    return shared
