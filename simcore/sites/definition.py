"""The keys of site.yaml."""

from typing import Annotated, Final, Literal, TypeAlias

from msgspec import Meta

from simcore.network import Network
from simcore.programs.application import Application, Name
from simcore.programs.environments.modules import Module
from simcore.slurm.launch.customs import Rule
from simcore.workloads.load import Declared

DEFINITION: Final = "site.yaml"

HostName: TypeAlias = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9.-]*$", max_length=100)]
Variable: TypeAlias = Annotated[str, Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$", max_length=64)]
Text: TypeAlias = Annotated[str, Meta(pattern=r"^[^\x00]*$", max_length=1000)]
Path: TypeAlias = Annotated[str, Meta(pattern=r"^(/\w[\w.+-]*){2,}$", max_length=200)]
Variables: TypeAlias = Annotated[dict[Variable, Text | int | float], Meta(max_length=100)]
Role: TypeAlias = Literal[
    "partition", "gpu_partition", "cloud_partition", "compiler", "mpi", "python", "conda"
]


class Storage(Declared, frozen=True, kw_only=True):
    """`path` may hold $USER and $ACCOUNT. `quota` is a size such as 50G."""

    path: Annotated[str, Meta(max_length=200)]
    variable: Variable | None = None
    quota: str | int | None = None
    files: Annotated[int, Meta(ge=100)] | None = None
    type: Name = "nfs4"
    login_only: bool = False


class Modules(Declared, frozen=True, kw_only=True):
    """`root` is where modulefiles/ stands at the site, and `path` the folders in it at login."""

    root: Annotated[str, Meta(pattern=r"^(/[\w.+-]+)+$")] | None = None
    path: tuple[str, ...] = ()
    load: Annotated[tuple[str, ...], Meta(max_length=30)] = ()
    add: tuple[Module, ...] = ()
    stand_for: dict[str, str | list[str] | dict[Name, str]] = {}


class Definition(Declared, frozen=True, kw_only=True):
    login: HostName | None = None
    addresses: Annotated[tuple[HostName, ...], Meta(max_length=10)] = ()
    motd: Annotated[str, Meta(max_length=20_000)] = ""
    accounts: Annotated[tuple[Name, ...], Meta(max_length=20)] = ()
    qos: Name | None = None
    storage: Annotated[dict[Name, Storage], Meta(max_length=20)] = {}
    variables: Variables = {}
    job_variables: Variables = {}
    network: Network = Network()
    modules: Modules = Modules()
    programs: Annotated[tuple[Application, ...], Meta(max_length=100)] = ()
    installed: tuple[Literal["mpich", "openmpi", "cmake"], ...] = ()
    data: Annotated[dict[Path, Text], Meta(max_length=100)] = {}
    rules: Annotated[tuple[Rule, ...], Meta(max_length=100)] = ()
    roles: dict[Role, str] = {}
