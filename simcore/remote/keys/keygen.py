"""ssh-keygen."""

from posixpath import dirname
from random import Random
from textwrap import wrap
from typing import TYPE_CHECKING, Final

from msgspec import msgpack
from msgspec.structs import replace

from simcore.remote.dialogue import Dialogue, FatalError, ask, ask_secret, fail, log
from simcore.remote.keys.known_hosts import entries_for, with_hashed_names
from simcore.remote.keys.loading import expand_home, load_private, load_public, read_text
from simcore.remote.keys.making import CURVES, ecdsa_key, ed25519_key, rsa_key
from simcore.remote.keys.private import BadKeyError, PrivateKey, lock_for
from simcore.remote.keys.public import parse_line
from simcore.shell.command import CommandError, Outcome, Progress
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.text import encode

if TYPE_CHECKING:
    from simcore.sandbox import Sandbox

_MOST_RSA_BITS: Final = 4096
_DEFAULT_BITS: Final = {"rsa": 3072, "ecdsa": 256, "ed25519": 256}
_KEY_FUEL: Final = 5_000
_USAGE: Final = (
    "[-t TYPE] [-f FILE] [-C COMMENT] [-N PASSPHRASE] | -l | -y | -p | -F HOST | -R HOST"
)


class KeyWork(Dialogue, kw_only=True):
    """Work on one key's file, whose name and passphrases may have to be asked for."""

    path: str
    family: str
    old_lock: bytes | None = None
    new_lock: bytes | None = None
    unconfirmed: bytes | None = None
    rounds: int = 16

    def choose_path(self, proc: Process, prompt: str = "Enter file in which the key is") -> None:
        if not self.path:
            usual = expand_home(proc, f"~/.ssh/id_{self.family}")
            answer = ask(proc, f"{prompt} ({usual}): ")
            if answer is None:
                raise FatalError("", 1)
            self.path = answer or usual

    def open_key(self, proc: Process, prompt: str, failure: str) -> PrivateKey:
        self.choose_path(proc)
        try:
            file = load_private(proc, self.path)
            if file.is_locked and self.old_lock is None:
                self.old_lock = lock_for(ask_secret(proc, prompt))
            return file.unlock(self.old_lock or b"")
        except FsError as error:
            raise FatalError(f"{self.path}: {error}") from None
        except BadKeyError as error:
            raise FatalError(f"{failure.format(self.path)}: {error}") from None

    def ask_twice(self, proc: Process, prompt: str) -> bool:
        """Sets `new_lock`, unless the two answers differ."""
        if self.unconfirmed is None:
            self.unconfirmed = lock_for(ask_secret(proc, f"{prompt} (empty for no passphrase): "))
        again = lock_for(ask_secret(proc, "Enter same passphrase again: "))
        self.new_lock, self.unconfirmed = again if again == self.unconfirmed else None, None
        return self.new_lock is not None

    def save(self, proc: Process, key: PrivateKey) -> None:
        files = proc.files
        files.umask |= 0o177
        try:
            files.write(self.path, key.file_text(self.new_lock or b"", self.rounds).encode())
        except FsError as error:
            raise FatalError(f'Saving key "{self.path}" failed: {error}', 1) from None


class Generate(KeyWork, tag="ssh_keygen"):
    bits: int
    comment: str
    quiet: bool
    may_write: bool = False

    def go_on(self, proc: Process) -> Progress:
        self.choose_path(proc, "Enter file in which to save the key")
        if not self.may_write:
            folder = expand_home(proc, "~/.ssh")
            if dirname(self.path) == folder and not proc.files.find(folder):
                proc.files.mkdir(folder, 0o700)
                proc.write("" if self.quiet else f"Created directory '{folder}'.\n")
            if proc.files.find(self.path):
                proc.write("" if proc.prompt else f"{self.path} already exists.\n")
                if (ask(proc, "Overwrite (y/n)? ") or "")[:1] not in ("y", "Y"):
                    return 1
            self.may_write = True
        while self.new_lock is None and not self.ask_twice(proc, "Enter passphrase"):
            proc.print("Passphrases do not match.  Try again.")
        if (made := self._make(proc)) is None:
            return proc.wait_for_outside()
        self.save(proc, key := made.labelled(self.comment))
        try:
            proc.files.write(f"{self.path}.pub", encode(f"{key.public.text} {self.comment}\n"))
        except FsError as error:
            raise FatalError(f"Unable to save public key to {self.path}.pub: {error}") from None
        if not self.quiet:
            proc.write(
                f"Your identification has been saved in {self.path}\n"
                f"Your public key has been saved in {self.path}.pub\n"
                f"The key fingerprint is:\n{key.public.fingerprint()} {self.comment}\n"
                f"The key's randomart image is:\n{key.public.randomart()}\n"
            )
        return 0

    def _make(self, proc: Process) -> PrivateKey | None:
        if self.family == "rsa":
            result = proc.take_result()
            return msgpack.decode(result, type=PrivateKey) if result else None
        proc.charge(_KEY_FUEL)
        random = Random(f"key:{proc.kernel.seed}:{proc.pid}")
        return ecdsa_key(random, self.bits) if self.family == "ecdsa" else ed25519_key(random)

    def outside(self, proc: Process, sandbox: "Sandbox") -> bytes:
        return msgpack.encode(rsa_key(self.bits))


class ChangePassphrase(KeyWork, tag="ssh_keygen_passphrase"):
    key: PrivateKey | None = None

    def go_on(self, proc: Process) -> Progress:
        if self.key is None:
            self.key = self.open_key(proc, "Enter old passphrase: ", "Failed to load key {}")
            if self.key.public.comment:
                proc.print(f"Key has comment '{self.key.public.comment}'")
        if self.new_lock is None and not self.ask_twice(proc, "Enter new passphrase"):
            proc.print("Pass phrases do not match.  Try again.")
            return 1
        self.save(proc, self.key)
        proc.print("Your identification has been saved with the new passphrase.")
        return 0


class ChangeComment(KeyWork, tag="ssh_keygen_comment"):
    comment: str | None
    key: PrivateKey | None = None

    def go_on(self, proc: Process) -> Progress:
        if self.key is None:
            self.key = self.open_key(proc, "Enter passphrase: ", 'Cannot load private key "{}"')
            old = self.key.public.comment
            proc.print(f"Old comment: {old}" if old else "No existing comment")
        if (
            comment := self.comment if self.comment is not None else ask(proc, "New comment: ")
        ) is None:
            return 1
        key = self.key.labelled(comment)
        self.new_lock = self.old_lock if load_private(proc, self.path).is_locked else b""
        self.save(proc, key)
        proc.files.write(f"{self.path}.pub", encode(f"{key.public.line}\n"))
        proc.print(f"Comment '{comment}' applied" if comment else "Comment removed")
        return 0


class ShowPublic(KeyWork, tag="ssh_keygen_public"):
    def go_on(self, proc: Process) -> Progress:
        proc.print(self.open_key(proc, "Enter passphrase: ", 'Load key "{}"').public.line)
        return 0


class Fingerprint(KeyWork, tag="ssh_keygen_fingerprint"):
    algorithm: str
    with_art: bool

    def go_on(self, proc: Process) -> Progress:
        self.choose_path(proc)
        try:
            is_stream = self.path == "-" or self.path.startswith("/dev/")
            text = proc.read_all(self.path).decode(errors="replace") if is_stream else None
            text = read_text(proc, self.path) if text is None else text
        except FsError as error:
            raise FatalError(f"{proc.name}: {self.path}: {error}") from None
        proc.charge(len(text) // 4)
        found = filter(None, map(parse_line, text.split("\n")))
        keys = [replace(key, comment=key.comment or before) for before, key in found]
        if "PRIVATE KEY" in text and (public := load_public(proc, self.path)):
            keys = [public]
        for key in keys:
            proc.charge(200)
            proc.print(key.summary(self.algorithm))
            proc.write(key.randomart(self.algorithm) + "\n" if self.with_art else "")
        return 0 if keys else fail(proc, f"{self.path} is not a public key file.")


def _known_hosts(proc: Process, args: Args) -> int:
    path = args.get("f") or expand_home(proc, "~/.ssh/known_hosts")
    name = args.get("R") or args.get("F") or ""
    try:
        text = read_text(proc, path)
    except FsError as error:
        return fail(proc, f"Cannot stat {path}: {error}")
    if "H" in args and not name:
        proc.charge(50 * text.count("\n"))
        random = Random(f"salt:{proc.kernel.seed}:{proc.pid}")
        if (hidden := with_hashed_names(text, random)) != text:
            log(proc, f"WARNING: {path}.old contains unhashed entries\n")
            log(proc, "Delete this file to ensure privacy of hostnames\n")
        return _rewrite(proc, path, hidden)
    found = list(entries_for(name.lower(), text))
    for number, line, key in found:
        if "q" not in args:
            proc.print(f"# Host {name} found: line {number}{' ' * ('R' not in args)}")
        if "R" not in args:
            proc.print(f"{name} {key.family} {key.fingerprint()}" if "l" in args else line)
    if "R" not in args:
        return int(not found)
    if not found:
        return fail(proc, f"Host {name} not found in {path}", 0)
    gone = {entry.number for entry in found}
    kept = [line for number, line in enumerate(text.split("\n"), 1) if number not in gone]
    return _rewrite(proc, path, "\n".join(kept))


def _rewrite(proc: Process, path: str, text: str) -> int:
    proc.files.copy(path, f"{path}.old")
    proc.files.write(path, encode(text))
    proc.print(f"{path} updated.\nOriginal contents retained as {path}.old")
    return 0


def _export(proc: Process, path: str) -> int:
    if not (key := load_public(proc, path)):
        problem = "invalid format" if proc.files.find(path) else "No such file or directory"
        return fail(proc, f"{path}: {problem}")
    comment = f"{key.bits}-bit {key.family}, converted by {proc.user}@{proc.host} from OpenSSH"
    lines = [f'Comment: "{comment[:60]}"', *wrap(key.text.split()[1], 70)]
    first, last = (f"---- {edge} SSH2 PUBLIC KEY ----" for edge in ("BEGIN", "END"))
    proc.print("\n".join([first, *lines, last]))
    return 0


def _number(args: Args, key: str, usual: int, what: str) -> int:
    text = args.get(key) or str(usual)
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text)):
        raise FatalError(what.format(text))
    return int(text)


def _bits(args: Args, family: str) -> int:
    if family in ("dsa", "ecdsa-sk", "ed25519-sk"):
        raise CommandError(f"the simulator does not support keys of type {family}", 255)
    if family not in _DEFAULT_BITS:
        raise FatalError(f"unknown key type {family}")
    bits = _number(args, "b", _DEFAULT_BITS[family], "Bits has bad value {} (invalid)")
    if family == "ecdsa" and bits not in CURVES:
        raise FatalError("Invalid ECDSA key length: valid lengths are 256, 384 or 521 bits")
    if family == "rsa" and bits < 1024:
        raise FatalError("Invalid RSA key length: minimum is 1024 bits")
    if family == "rsa" and bits > _MOST_RSA_BITS:
        raise CommandError(f"the simulator makes RSA keys of at most {_MOST_RSA_BITS} bits", 255)
    return bits


@command(
    "ssh-keygen",
    "make an SSH key pair, or look after keys and known hosts",
    usage=_USAGE,
    manual="These keys are for practice. They are not secret, so never use one outside the lab.",
    hint=f"usage: ssh-keygen {_USAGE}",
    options=options("""
        -t TYPE  ed25519, ecdsa or rsa; the default is rsa
        -b BITS  the size of an rsa or ecdsa key
        -f FILE  the key's file, or with -F and -R the known_hosts file
        -C COMMENT  a label for the key; the default is USER@HOST
        -N PASSPHRASE  the new passphrase; '' is none
        -P PASSPHRASE  the old passphrase
        -a ROUNDS  how slow the passphrase is to guess
        -l  show the fingerprint of each key in the file
        -E HASH  with -l: sha256 or md5
        -v  with -l: draw the fingerprint too
        -y  print the public half of a private key
        -p  change a passphrase
        -c  change a comment
        -F HOST  find a host in known_hosts
        -R HOST  remove a host from known_hosts
        -H  hide the names in known_hosts
        -e  print a public key in the form of RFC 4716
        -q  say less
        -o
        lacking: -A -B -D -h -I -i -K -k -L -M -m -n -O -Q -r -s -V -w -Y -Z -z
    """),
)
def ssh_keygen(proc: Process, args: Args) -> Outcome:
    if args.operands:
        return fail(proc, f"Too many arguments.\nusage: ssh-keygen {_USAGE}", 1)
    if "e" in args:
        return _export(proc, args.get("f") or expand_home(proc, "~/.ssh/id_rsa"))
    if "F" in args or "R" in args or "H" in args:
        return _known_hosts(proc, args)
    try:
        work = _work(proc, args, args.get("f") or "", (args.get("t") or "rsa").lower())
        work.rounds = _number(args, "a", work.rounds, "Invalid number: {}: invalid")
    except FatalError as error:
        return fail(proc, str(error))
    work.old_lock, work.new_lock = (lock_for(args[key]) if key in args else None for key in "PN")
    if isinstance(work, Generate):
        work.new_lock = work.old_lock if work.new_lock is None else work.new_lock
        proc.write("" if work.quiet else f"Generating public/private {work.family} key pair.\n")
    return work


def _work(proc: Process, args: Args, path: str, family: str) -> KeyWork:
    if "l" in args:
        algorithm = (args.get("E") or "sha256").lower()
        if algorithm not in ("md5", "sha1", "sha256", "sha384", "sha512"):
            raise FatalError(f'Invalid hash algorithm "{args["E"]}"')
        return Fingerprint(algorithm, "v" in args, path=path, family=family)
    if "c" in args:
        return ChangeComment(args.get("C"), path=path, family=family)
    if "p" in args or "y" in args:
        return (ChangePassphrase if "p" in args else ShowPublic)(path=path, family=family)
    comment = [f"{proc.user}@{proc.host}", *args.all("C")][-1]
    return Generate(_bits(args, family), comment, "q" in args, path=path, family=family)
