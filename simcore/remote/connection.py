"""Reaching a host and proving who you are, for ssh and for every tool that uses it."""

from typing import Final, Literal

from msgspec import Struct

from simcore.remote.access import Access, Login, Method
from simcore.remote.accounts import Account
from simcore.remote.config import Request, Settings, settings_for
from simcore.remote.dialogue import FatalError, ask_secret, terminal_of
from simcore.remote.keys.agent import agent_of
from simcore.remote.keys.loading import DEFAULT_IDENTITIES, expand_home, load_private, load_public
from simcore.remote.keys.private import BadKeyError, WrongPassphraseError, lock_for
from simcore.remote.keys.public import PublicKey
from simcore.remote.trusting import verify_host
from simcore.shell.commands.system.identity import address_of
from simcore.shell.fs import LAPTOP, Errno, FsError
from simcore.shell.kernel import Process

VERSION: Final = "OpenSSH_9.2p1, as simulated by batchlab"
_TRIES: Final = 3
_MOST_JUMPS: Final = 8
_LOGIN_FUEL: Final = 300
_JUMP_FAILED: Final = (
    "kex_exchange_identification: Connection closed by remote host\n"
    "Connection closed by UNKNOWN port 65535"
)


class Offer(Struct, frozen=True, array_like=True):
    """A key to try. `key` is None if the file does not show its public half."""

    path: str
    key: PublicKey | None
    in_agent: bool = False


class Hop(Struct, omit_defaults=True):
    """The way into one host. `tries` counts the wrong answers to the present question."""

    settings: Settings
    stage: Literal["reach", "verify", "greet", "keys", "password", "done"] = "reach"
    host: str = ""
    offers: list[Offer] = []
    tries: int = 0
    login: Login | None = None

    def debug(self, proc: Process, text: str) -> None:
        if self.settings.values.get("loglevel", "").startswith("debug"):
            proc.warn(f"debug1: {text}\n")

    def reach(self, proc: Process, origin: str) -> None:
        """Find the host from `origin`, and check its key."""
        access, name, port = proc.service(Access), self.settings.name, self.settings.port
        is_direct = origin == proc.host
        if self.stage == "reach":
            proc.charge(_LOGIN_FUEL)
            self.host = access.resolve(name, origin) or ""
            if fault := self._fault(access):
                what = f"connect to host {name} port {port}"
                what = what if self.host else f"Could not resolve hostname {name}"
                relayed = (
                    f"channel 0: open failed: connect failed: {fault}\nstdio forwarding failed"
                )
                raise FatalError(f"ssh: {what}: {fault}" if is_direct else relayed)
            self.debug(proc, f"Connecting to {name} [{address_of(self.host)}] port {port}.")
            self.debug(proc, "Connection established.")
            self.debug(proc, f"Authenticating to {name}:{port} as '{self.settings.user}'")
            self.debug(proc, f"Server host key: ssh-ed25519 {access.host_key.fingerprint()}")
            self.stage = "verify"
        if self.stage == "verify":
            # The cluster's hosts know one another's keys.
            address = address_of(self.host) if is_direct else "<no hostip for proxy command>"
            if proc.host == LAPTOP and not verify_host(
                proc, self.settings, access.host_key, address
            ):
                self.settings.values["passwordauthentication"] = "no"
            self.stage = "greet"

    def _fault(self, access: Access) -> str:
        if not self.host:
            return "Temporary failure in name resolution"
        if access.is_down(self.host):
            return "No route to host"
        return "Connection refused" if self.host == LAPTOP or self.settings.port != 22 else ""

    def log_in(self, proc: Process, jump: str, terminal: bool) -> None:
        if self.stage == "done":
            return
        method, offer, was_locked = self._authenticate(proc)
        access, settings, job = proc.service(Access), self.settings, None
        self.debug(proc, f'Authenticated to {settings.name} using "{method}".')
        if access.is_node(self.host):
            job = access.job_on(self.host, settings.user)
            if job is None and settings.user not in access.controller.operators:
                raise FatalError(
                    "Access denied by pam_slurm_adopt: you have no active jobs on this node\n"
                    f"Connection closed by {address_of(self.host)} port 22"
                )
        self.stage = "done"
        self.login = Login(
            proc.now, proc.name, settings.user, proc.host, self.host, method, settings.alias,
            key=offer.key.fingerprint() if offer and offer.key else "",
            agent=bool(offer and offer.in_agent), passphrase=was_locked, jump=jump,
            job=job.id if job else 0, terminal=terminal,
        )  # fmt: skip
        access.record(self.login)

    def _authenticate(self, proc: Process) -> tuple[Method, Offer | None, bool]:
        settings, state = self.settings, proc.service(Access).state
        methods = "publickey" if state.password is None else "publickey,password"
        if self.stage == "greet":
            if proc.host != LAPTOP and settings.user == proc.user:
                return "hostbased", None, False
            self.debug(proc, f"Authentications that can continue: {methods}")
            self.stage = "keys"
            self.offers = self._offers(proc) if settings.allows("publickey") else []
        while self.offers:
            if accepted := self._try_key(proc, self.offers[0]):
                return "publickey", *accepted
            self.offers, self.tries = self.offers[1:], 0
        if state.password is not None and settings.allows("password"):
            if self.stage == "keys":
                self.debug(proc, "Next authentication method: password")
            self.stage = "password"
            while self.tries < _TRIES and not settings.is_on("batchmode"):
                typed = self._secret(proc, f"{settings.user}@{settings.name}'s password: ")
                if typed == state.password and settings.user == state.user:
                    return "password", None, False
                self.tries += 1
                proc.warn("Permission denied, please try again.\n" * (self.tries < _TRIES))
        raise FatalError(f"{settings.user}@{settings.name}: Permission denied ({methods}).")

    def _secret(self, proc: Process, prompt: str) -> str:
        """Never from standard input, so a password cannot be piped in."""
        can_ask = terminal_of(proc) is not None and not self.settings.is_on("batchmode")
        return ask_secret(proc, prompt) if can_ask else ""

    def _offers(self, proc: Process) -> list[Offer]:
        paths = self.settings.identities or [expand_home(proc, p) for p in DEFAULT_IDENTITIES]
        on_disk = [Offer(path, load_public(proc, path)) for path in paths]
        named = {offer.key.blob for offer in on_disk if offer.key}
        agent, takes_any = agent_of(proc), not self.settings.is_on("identitiesonly")
        held = [k for k in (agent.keys(proc.now) if agent else ()) if takes_any or k.blob in named]
        return [*(Offer(key.comment, key, True) for key in held), *on_disk]

    def _try_key(self, proc: Process, offer: Offer) -> tuple[Offer, bool] | None:
        """The key, and whether it has a passphrase, if the server takes it and it can be used."""
        account, path = Account.at_home(proc, self.settings.user, self.host), offer.path
        is_new = not (proc.prompt or self.tries)
        if offer.key:
            shown = (
                f"{path} {offer.key.family} {offer.key.fingerprint()}{' agent' * offer.in_agent}"
            )
            if is_new:
                self.debug(proc, f"Offering public key: {shown}")
            if not account.authorizes(proc, offer.key):
                return None
            if is_new:
                self.debug(proc, f"Server accepts key: {shown}")
        else:
            self.debug(proc, f"Trying private key: {path}")
        if offer.in_agent:
            return offer, False
        try:
            key, is_locked = self._unlock(proc, path)
        except FsError as error:
            if error.errno is not Errno.ENOENT:
                proc.warn(f'Load key "{path}": {error}\n')
            elif self.settings.identities or offer.key:
                proc.warn(f"no such identity: {path}: {error}\n")
            return None
        except BadKeyError as error:
            proc.warn(f'Load key "{path}": {error}\n')
            return None
        if key is None or not account.authorizes(proc, key):
            return None
        if self.settings.is_on("addkeystoagent") and (agent := agent_of(proc)):
            agent.add(key, proc.now)
        return Offer(path, key), is_locked

    def _unlock(self, proc: Process, path: str) -> tuple[PublicKey | None, bool]:
        file = load_private(proc, path)
        if not file.is_locked:
            return file.unlock().public, False
        while self.tries < _TRIES:
            if not (typed := self._secret(proc, f"Enter passphrase for key '{path}': ")):
                break
            try:
                return file.unlock(lock_for(typed)).public, True
            except WrongPassphraseError:
                self.tries += 1
        return None, True


class Connection(Struct):
    """The jump hosts, and then the destination. Its methods may ask, and raise `FatalError`."""

    hops: list[Hop]

    @classmethod
    def to(cls, proc: Process, destination: str, request: Request) -> "Connection":
        hops, jumps = [Hop(settings_for(proc, destination, request))], list[str]()
        while True:
            if not jumps and (chain := hops[0].settings.values.get("proxyjump", "none")) != "none":
                jumps = chain.split(",")
            if not jumps:
                return cls(hops)
            if len(hops) > _MOST_JUMPS:
                raise FatalError(f"jumphost loop via {jumps[-1]}")
            jump = "ssh://" + jumps.pop().removeprefix("ssh://")
            hops.insert(0, Hop(settings_for(proc, jump, Request(file=request.file))))

    @property
    def last(self) -> Hop:
        return self.hops[-1]

    def reach(self, proc: Process) -> None:
        """Go as far as checking the destination's key."""
        origin = proc.host
        for hop in self.hops:
            try:
                hop.reach(proc, origin)
                if hop is not self.last:
                    hop.log_in(proc, "", terminal=False)
            except FatalError as error:
                if self.hops[1:] and (hop is not self.last or hop.stage == "reach"):
                    raise FatalError(f"{error}\n{_JUMP_FAILED}") from None
                raise
            origin = hop.host

    def establish(self, proc: Process, terminal: bool = False) -> Account:
        self.reach(proc)
        self.last.log_in(proc, self.hops[-2].host if self.hops[1:] else "", terminal)
        return self.account(proc)

    def account(self, proc: Process) -> Account:
        return Account.at_home(proc, self.last.settings.user, self.last.host)
