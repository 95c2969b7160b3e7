"""The student's own computer: its account, its commands and its first files."""

from collections.abc import Mapping
from random import Random
from typing import Annotated, Final

from msgspec import Meta

from simcore.errors import InputError
from simcore.programs.environments.modules import install_for_all
from simcore.remote.access import Access
from simcore.shell.fs import LAPTOP, Files
from simcore.shell.fs.layout import USER_NAME, add_laptop
from simcore.workloads.load import Declared

_ONLY_ON_CLUSTERS: Final = (
    "simcore.slurm.",
    "simcore.programs.environments.conda",
    "simcore.programs.environments.module_command",
)
_BASHRC: Final = rb"""# Runs in every new shell on the laptop.
PS1='\u@\h:\w\$ '
"""


class Laptop(Declared, frozen=True, kw_only=True):
    """`password` is the student's on the cluster. With null, the cluster takes only keys."""

    user: Annotated[str, Meta(pattern=USER_NAME)] = "you"
    password: Annotated[str, Meta(min_length=1, max_length=100)] | None = "practice"
    has_key: bool = False
    welcome: Annotated[str, Meta(max_length=2000)] | None = None


def laptop_commands(modules: Mapping[str, str]) -> dict[str, None]:
    """The names in its /usr/bin, given the module that declares each of a lab's commands."""
    return {
        name: None
        for name, module in sorted(modules.items())
        if name[0] != "." and not module.startswith(_ONLY_ON_CLUSTERS)
    }


def set_up_laptop(access: Access, laptop: Laptop, user: str) -> None:
    """Give a lab a laptop, from which its `user` logs in."""
    fs, state = access.executor.kernel.fs, access.state
    if access.resolve(LAPTOP, "") is not None:
        raise InputError(f"a cluster that has a laptop cannot have a host called {LAPTOP}")
    state.user, state.password, state.laptop_user = user, laptop.password, laptop.user
    add_laptop(fs, laptop.user)
    install_for_all(Files(fs, host=LAPTOP), "mpich")
    Files(fs, laptop.user, LAPTOP).write(f"/home/{laptop.user}/.bashrc", _BASHRC)
    if laptop.has_key:
        _install_key(access)
    welcome = _welcome(access, laptop) if laptop.welcome is None else laptop.welcome
    text = welcome.rstrip("\n") + "\n" if welcome else ""
    Files(fs, host=LAPTOP).write("/etc/motd", text.encode())
    cluster = Files(fs)
    cluster.makedirs("/etc/ssh")
    cluster.write("/etc/ssh/ssh_host_ed25519_key.pub", f"{access.host_key.line}\n".encode())


def _install_key(access: Access) -> None:
    """As if the student had logged in before, and had used ssh-keygen and ssh-copy-id."""
    from simcore.remote.keys.making import ed25519_key  # slow to import

    kernel, state = access.executor.kernel, access.state
    key = ed25519_key(Random(f"key:{kernel.seed}")).labelled(f"{state.laptop_user}@{LAPTOP}")
    known = "".join(f"{name.lower()} {access.host_key.text}\n" for name in access.login_names)
    for user, host, name, text in (
        (state.laptop_user, LAPTOP, "id_ed25519", key.file_text(b"")),
        (state.laptop_user, LAPTOP, "id_ed25519.pub", key.public.line + "\n"),
        (state.laptop_user, LAPTOP, "known_hosts", known),
        (state.user, "", "authorized_keys", key.public.line + "\n"),
    ):
        home = Files(kernel.fs, user, host, f"/home/{user}", umask=0o077)
        home.makedirs(".ssh")
        home.append(f".ssh/{name}", text.encode())


def _welcome(access: Access, laptop: Laptop) -> str:
    state = access.state
    secret = (
        f"Your password there is: {state.password}" if state.password else "It takes only keys."
    )
    secret = "It knows your key, ~/.ssh/id_ed25519." if laptop.has_key else secret
    return (
        f"This is your laptop. To reach the cluster: ssh {state.user}@{access.login_names[0]}\n"
        f"{secret}\nTo see this again: cat /etc/motd"
    )
