"""A site that has been read. It is a stored format, and holds nothing that was dropped."""

from functools import cached_property
from string import Template
from typing import Final, Self

from msgspec import Struct, msgpack
from msgspec.structs import replace

from simcore.blobs import key_of
from simcore.cluster.spec import Account, Association, ClusterSpec, Limits
from simcore.programs.application import Application
from simcore.programs.environments.lmod.catalogue import Catalogue
from simcore.sites.membership import above
from simcore.slurm.launch.customs import Rule
from simcore.workloads.load import OTHER_USERS

HOME: Final = "home"
SCRATCH: Final = "scratch"
_OTHER_ACCOUNTS: Final = 50
_OTHERS: Final = "others"


class Area(Struct, frozen=True, omit_defaults=True):
    """A place for a user's files. `path` may hold $USER and $ACCOUNT."""

    path: str
    max_bytes: int
    max_files: int
    variable: str = ""
    type: str = "nfs4"
    login_only: bool = False  # the compute nodes do not have it


class Shared(Struct, omit_defaults=True):
    """What a site's labs use as they run. Each names this one blob. None is our own modules."""

    modules: Catalogue | None = None
    rules: tuple[Rule, ...] = ()
    job_variables: dict[str, str] = {}


class Site(Struct, dict=True, omit_defaults=True, eq=False):
    """`memberships` are a student's, with no user's name. The first is the default one."""

    cluster: ClusterSpec
    memberships: tuple[Association, ...]
    areas: dict[str, Area]
    shared: Shared
    addresses: tuple[str, ...] = ()
    variables: dict[str, str] = {}
    login_modules: tuple[str, ...] = ()
    files: dict[str, bytes] = {}  # by absolute path
    roles: dict[str, str] = {}
    material: str = ""  # the key of its catalogue, which is among `blobs`
    blobs: dict[str, bytes] = {}
    programs: tuple[Application, ...] = ()
    installed: tuple[str, ...] = ()  # standard modules whose commands need no `module load`
    data: dict[str, str] = {}  # by absolute path, the URL of material

    @classmethod
    def decode(cls, data: bytes) -> Self:
        return msgpack.decode(data, type=cls)

    def encode(self) -> bytes:
        return msgpack.encode(self)

    @cached_property
    def key(self) -> str:
        return key_of(self.encode())

    @cached_property
    def shared_blob(self) -> bytes:
        return msgpack.encode(self.shared)

    def filled(self, text: str, user: str) -> str:
        return Template(text).safe_substitute(USER=user, ACCOUNT=self.memberships[0].account)

    def login_only(self, user: str) -> tuple[str, ...]:
        return tuple(self.filled(a.path, user) for a in self.areas.values() if a.login_only)

    def cluster_for(self, *users: str) -> ClusterSpec:
        """The cluster of a lab. Every snapshot holds it, so it has few of the other accounts."""
        accounts = {each.name: each for each in self.cluster.accounts}
        wanted = [*(each.account for each in self.memberships), *[*accounts][:_OTHER_ACCOUNTS]]
        kept = set[str]()
        for name in wanted:
            while name in accounts and name not in kept:
                kept.add(name)
                name = accounts[name].parent
        cluster = replace(
            self.cluster,
            accounts=tuple(each for each in self.cluster.accounts if each.name in kept),
            associations=tuple(replace(m, user=user) for user in users for m in self.memberships),
        )
        return _with_others_apart(cluster)


def _with_others_apart(cluster: ClusterSpec) -> ClusterSpec:
    """In the student's account, the simulated users would use up its budget and its limits."""
    accounts, own = {each.name: each for each in cluster.accounts}, cluster.default_account
    chain = above(own, accounts)
    if _OTHERS in accounts or all(each.limits == Limits() for each in chain):
        return cluster
    others = Account(_OTHERS, qos=chain[0].qos, default_qos=chain[0].default_qos)
    partitions = tuple(
        replace(each, allow_accounts=(*each.allow_accounts, _OTHERS))
        if own in each.allow_accounts
        else each
        for each in cluster.partitions
    )
    members = (Association(user, _OTHERS) for user in OTHER_USERS)
    return replace(
        cluster, accounts=(*cluster.accounts, others), partitions=partitions,
        associations=(*cluster.associations, *members),
    )  # fmt: skip
