"""Who may log in where, and the record of who did. Its state is a stored format."""

from hashlib import sha256
from typing import Final, Literal, TypeAlias

from msgspec import Struct

from simcore.cluster.jobs import Job
from simcore.cluster.states import Power
from simcore.execution.executor import Executor
from simcore.remote.keys.public import PublicKey, pack
from simcore.shell.commands.system.identity import address_of
from simcore.shell.fs import LAPTOP
from simcore.units import Millis

MOST_RECORDS: Final = 100
MOST_PATHS: Final = 50

Method: TypeAlias = Literal["password", "publickey", "hostbased"]


class Login(Struct, frozen=True, omit_defaults=True):
    at: Millis
    tool: str
    user: str
    origin: str
    host: str
    method: Method
    alias: str
    """The host's name as it was typed."""
    key: str = ""
    """The fingerprint of the key that was accepted."""
    agent: bool = False
    passphrase: bool = False
    jump: str = ""
    job: int = 0
    terminal: bool = False


class Transfer(Struct, omit_defaults=True):
    """One command's copying. `paths` are the first of the files that it wrote."""

    at: Millis
    tool: str
    origin: str
    host: str
    files: int = 0
    size: int = 0
    deleted: int = 0
    paths: list[str] = []
    complete: bool = False

    def add(self, path: str, size: int) -> None:
        self.files += 1
        self.size += size
        if len(self.paths) < MOST_PATHS:
            self.paths.append(path[-300:])


class AccessState(Struct, omit_defaults=True):
    """`password` is that of `user` on the cluster. With none, only keys are taken."""

    user: str = ""
    password: str | None = None
    laptop_user: str = ""
    login_names: tuple[str, ...] = ()
    logins: list[Login] = []
    transfers: list[Transfer] = []
    revision: int = 0


class Access:
    def __init__(self, executor: Executor, state: AccessState) -> None:
        self.executor, self.controller, self.state = executor, executor.controller, state
        executor.kernel.attach(self)

    @property
    def host_key(self) -> PublicKey:
        """All of a cluster's hosts share it, and so do all students, so a lesson can quote it."""
        point = sha256(f"host key of {self.controller.spec.name}".encode()).digest()
        return PublicKey(pack(b"ssh-ed25519", point))

    @property
    def login_names(self) -> tuple[str, ...]:
        return (*self.state.login_names, self.controller.spec.login_node)

    def is_node(self, host: str) -> bool:
        return host in self.controller.nodes.numbers

    def resolve(self, name: str, origin: str) -> str | None:
        """The host that `name` means on `origin`. Only the login node is seen from outside."""
        login = self.controller.spec.login_node
        if name in ("localhost", "127.0.0.1", origin):
            return origin
        if name in (*map(str.lower, self.login_names), address_of(login)):
            return login
        return name if origin != LAPTOP and self.is_node(name) else None

    def is_down(self, host: str) -> bool:
        """A node that an operator has only set DOWN still answers."""
        node = self.controller.nodes.numbers.get(host)
        statuses = [] if node is None else self.controller.node_statuses((node, node + 1))
        conditions = (status.condition for _, status, _ in statuses)
        return any(each.not_responding or each.power is not Power.ON for each in conditions)

    def job_on(self, host: str, user: str) -> Job | None:
        """The user's newest job on a node, which adopts their logins there."""
        node = self.controller.nodes.numbers[host]
        jobs = (job for job in self.controller.jobs_on((node, node + 1)) if job.user == user)
        open_ = [job for job in jobs if self.executor.takes_logins(job)]
        return max(open_, key=lambda job: (job.start or 0, job.id), default=None)

    def record(self, event: Login | Transfer) -> None:
        state = self.state
        if isinstance(event, Login):
            state.logins = [*state.logins, event][-MOST_RECORDS:]
        else:
            state.transfers = [*state.transfers, event][-MOST_RECORDS:]
        state.revision += 1
