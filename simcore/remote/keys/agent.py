"""ssh-agent and ssh-add."""

import re
from random import Random
from string import ascii_letters
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from simcore.remote.dialogue import Dialogue, ask_secret, fail
from simcore.remote.keys.loading import (
    DEFAULT_IDENTITIES,
    OpenKeyError,
    expand_home,
    load_private,
    load_public,
)
from simcore.remote.keys.private import BadKeyError, WrongPassphraseError, lock_for
from simcore.remote.keys.public import PublicKey
from simcore.shell.command import CommandError, Outcome, Progress, Task, Wait
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.fs import Errno, FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.signals import SIGTERM
from simcore.units import SECOND, Millis

_UNITS: Final = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_MOST_KEYS: Final = 100


class Held(Struct, frozen=True, array_like=True):
    key: PublicKey
    until: Millis | None


class Agent(Task, tag="ssh_agent"):
    """Nothing is really signed, so it only remembers which keys have been unlocked."""

    socket: str
    lifetime: int = 0
    held: list[Held] = []

    def step(self, proc: Process) -> Progress:
        return Wait()

    def keys(self, now: Millis) -> list[PublicKey]:
        return [each.key for each in self.held if each.until is None or now < each.until]

    def drop(self, key: PublicKey) -> None:
        self.held = [each for each in self.held if each.key.blob != key.blob]

    def add(self, key: PublicKey, now: Millis, seconds: int = 0) -> None:
        self.drop(key)
        seconds = seconds or self.lifetime
        self.held.append(Held(key, now + seconds * SECOND if seconds else None))
        del self.held[:-_MOST_KEYS]


def agent_of(proc: Process) -> Agent | None:
    proc.charge(len(proc.kernel.processes) // 8)
    tasks = (other.task for other in proc.kernel.processes.values())
    socket = proc.env.get("SSH_AUTH_SOCK")
    return next((t for t in tasks if isinstance(t, Agent) and t.socket == socket), None)


def _seconds(text: str) -> int | None:
    """A lifetime such as 90, 8h or 1h30m."""
    if not re.fullmatch(r"([0-9]{1,7}[smhdw]){0,5}[0-9]{0,9}", text.lower()):
        return None
    return sum(int(n) * _UNITS[unit] for n, unit in re.findall(r"(\d+)(\D?)", text.lower()))


@command(
    "ssh-agent",
    "hold unlocked keys, so that a passphrase is typed once",
    usage="[-t LIFETIME] [COMMAND [ARGUMENT]...] | -k",
    manual='Start it with: eval "$(ssh-agent)". Then give it keys with ssh-add.',
    operands="command",
    in_order=True,
    options=options("""
        -s  print commands for bash, which is the default
        -t LIFETIME  forget each key after this long, such as 8h
        -k  end the agent that SSH_AGENT_PID names
        lacking: -a -c -D -d -E -O -P
    """),
)
def ssh_agent(proc: Process, args: Args) -> Outcome:
    if "k" in args:
        return _end_agent(proc)
    if (lifetime := _seconds(args.get("t") or "")) is None:
        return fail(proc, "Invalid lifetime", 1)
    folder = "".join(Random(f"agent:{proc.kernel.seed}:{proc.pid}").choices(ascii_letters, k=12))
    socket = f"/tmp/ssh-{folder}/agent.{proc.pid}"
    pid = proc.kernel.spawn(
        ["ssh-agent"], user=proc.user, host=proc.host, cwd="/", env={}, group=proc.group,
        task=Agent(socket, lifetime),
    )  # fmt: skip
    variables = {"SSH_AUTH_SOCK": socket, "SSH_AGENT_PID": str(pid)}
    if args.operands:
        try:
            return proc.exec(args.operands, proc.env | variables)
        except FsError as error:
            proc.kernel.signal(pid, SIGTERM)
            return fail(proc, f"{args.operands[0]}: {error}", 1)
    for name, value in variables.items():
        proc.print(f"{name}={value}; export {name};")
    proc.print(f"echo Agent pid {pid};")
    return 0


def _end_agent(proc: Process) -> int:
    if not (pid := proc.env.get("SSH_AGENT_PID")):
        return fail(proc, "SSH_AGENT_PID not set, cannot kill agent", 1)
    agent = next((p for p in proc.kernel.processes.values() if str(p.pid) == pid), None)
    if agent is None or agent.host != proc.host:
        return fail(proc, "kill: No such process", 1)
    proc.kernel.signal(agent.pid, SIGTERM)
    proc.print(f"unset SSH_AUTH_SOCK;\nunset SSH_AGENT_PID;\necho Agent pid {pid} killed;")
    return 0


class AddKeys(Dialogue, tag="ssh_add"):
    paths: list[str]
    lifetime: int
    quiet: bool
    was_wrong: bool = False
    status: int = 0

    def go_on(self, proc: Process) -> Progress:
        while self.paths:
            path = self.paths[0]
            try:
                self.status |= self._add(proc, path)
            except WrongPassphraseError:
                self.was_wrong = True
                continue
            except OpenKeyError:
                self.status = 1
            except BadKeyError as error:
                self.status = fail(proc, f'Error loading key "{path}": {error}', 1)
            except FsError as error:
                self.status = fail(proc, f"{path}: {error}", 1)
            self.paths, self.was_wrong = self.paths[1:], False
        return self.status

    def _add(self, proc: Process, path: str) -> int:
        file, lock = load_private(proc, path), b""
        if file.is_locked:
            request = "Bad passphrase, try again" if self.was_wrong else "Enter passphrase"
            if not (lock := lock_for(ask_secret(proc, f"{request} for {path}: "))):
                return 1
        key = file.unlock(lock).public
        if not (agent := agent_of(proc)):
            return fail(
                proc, f'Could not add identity "{path}": communication with agent failed', 1
            )
        agent.add(replace(key, comment=key.comment or path), proc.now, self.lifetime)
        if not self.quiet:
            proc.warn(f"Identity added: {path} ({key.comment or path})\n")
            proc.warn(f"Lifetime set to {self.lifetime} seconds\n" if self.lifetime else "")
        return 0


def _remove(proc: Process, agent: Agent, path: str) -> int:
    if not (key := load_public(proc, path)):
        reason = "invalid format" if proc.files.find(path) else Errno.ENOENT
        return fail(proc, f"Bad key file {path}: {reason}", 1)
    if all(held.blob != key.blob for held in agent.keys(proc.now)):
        return fail(proc, f'Could not remove identity "{path}": agent refused operation', 1)
    agent.drop(key)
    proc.warn(f"Identity removed: {path} {key.family} ({key.comment or 'no comment'})\n")
    return 0


@command(
    "ssh-add",
    "give a private key to ssh-agent",
    usage="[OPTION]... [FILE]...",
    options=options("""
        -l  list the fingerprints of the agent's keys
        -L  list their public halves
        -t LIFETIME  forget the key after this long, such as 8h
        -d  take these keys out of the agent
        -D  take all keys out
        -q  say less
        -k
        lacking: -c -E -e -H -h -K -S -s -T -v -X -x --apple-use-keychain
    """),
)
def ssh_add(proc: Process, args: Args) -> Outcome:
    if not proc.env.get("SSH_AUTH_SOCK"):
        return fail(proc, "Could not open a connection to your authentication agent.", 2)
    if not (agent := agent_of(proc)):
        return fail(proc, f"Error connecting to agent: {Errno.ENOENT}", 2)
    if "l" in args or "L" in args:
        lines = [key.line if "L" in args else key.summary() for key in agent.keys(proc.now)]
        proc.print("\n".join(lines) or "The agent has no identities.")
        return int(not lines)
    if "D" in args:
        agent.held = []
        return fail(proc, "" if "q" in args else "All identities removed.", 0)
    usual = (expand_home(proc, path) for path in DEFAULT_IDENTITIES)
    if not (paths := args.operands or [path for path in usual if proc.files.find(path)]):
        raise CommandError("")
    if "d" in args:
        return max([_remove(proc, agent, path) for path in paths])
    if (lifetime := _seconds(args.get("t") or "")) is None:
        return fail(proc, "Invalid lifetime", 1)
    return AddKeys(paths, lifetime, "q" in args)
