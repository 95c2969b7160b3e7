"""The client's check of a host's key against known_hosts."""

from contextlib import suppress

from simcore.remote.config import Settings
from simcore.remote.dialogue import FatalError, ask, terminal_of
from simcore.remote.keys.known_hosts import Known, entries_for
from simcore.remote.keys.loading import banner, expand_home, read_text
from simcore.remote.keys.public import PublicKey
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.text import encode

_FAILED = "Host key verification failed."
_QUESTION = "Are you sure you want to continue connecting (yes/no/[fingerprint])? "
_AGAIN = "Please type 'yes', 'no' or the fingerprint: "


def verify_host(proc: Process, settings: Settings, key: PublicKey, address: str) -> bool:
    """False if the user goes on despite a changed key. Raises `FatalError`, and may ask."""
    path = expand_home(proc, settings.values.get("userknownhostsfile", "~/.ssh/known_hosts"))
    name, policy = settings.name, settings.values.get("stricthostkeychecking", "ask")
    text = ""
    with suppress(FsError):
        text = read_text(proc, path)
    known = list(entries_for(name, text))
    if any(entry.key.blob == key.blob for entry in known):
        return True
    is_lax = policy in ("no", "false", "off")
    if known:
        proc.warn(_changed(name, key, path, known[-1]))
        if is_lax:
            proc.warn("Password authentication is disabled to avoid man-in-the-middle attacks.\n")
            return False
        raise FatalError(
            f"Host key for {name} has changed and you have requested strict checking.\n{_FAILED}"
        )
    if settings.is_on("stricthostkeychecking"):
        raise FatalError(
            f"No {key.family} host key is known for {name} and you have requested strict "
            f"checking.\n{_FAILED}"
        )
    if policy == "ask":
        _confirm(proc, settings, key, _introduction(name, address, key, text, path))
    _remember(proc, settings, key, path, text)
    return True


def _introduction(name: str, address: str, key: PublicKey, text: str, path: str) -> str:
    short = "~/.ssh/known_hosts" if path.endswith("/.ssh/known_hosts") else path
    others = [
        f"    {short}:{number}: {line.split()[0]}\n"
        for number, line in enumerate(text.split("\n"), 1)
        if key.text in line
    ]
    heading = "This host key is known by the following other names/addresses:\n"
    return (
        f"The authenticity of host '{name} ({address})' can't be established.\n"
        f"{key.family} key fingerprint is {key.fingerprint()}.\n"
        + (heading + "".join(others) if others else "This key is not known by any other names.\n")
    )


def _confirm(proc: Process, settings: Settings, key: PublicKey, introduction: str) -> None:
    terminal = terminal_of(proc)
    if terminal is None or settings.is_on("batchmode"):
        raise FatalError(_FAILED)
    if not proc.prompt:
        proc.write(introduction, terminal)
    prompt = proc.prompt or _QUESTION
    while (answer := (ask(proc, prompt, terminal) or "no").strip()) != key.fingerprint():
        if answer.lower() == "yes":
            return
        if answer.lower() == "no":
            raise FatalError(_FAILED)
        prompt = _AGAIN


def _remember(proc: Process, settings: Settings, key: PublicKey, path: str, text: str) -> None:
    files, folder = proc.files, expand_home(proc, "~/.ssh")
    gap = "\n" if text and not text.endswith("\n") else ""
    try:
        if path.startswith(folder + "/") and not files.find(folder):
            files.mkdir(folder, 0o700)
        files.append(path, encode(f"{gap}{settings.name} {key.text}\n"))
    except FsError:
        proc.warn(f"Failed to add the host to the list of known hosts ({path}).\n")
        return
    if settings.values.get("loglevel") not in ("quiet", "fatal", "error"):
        added = f"'{settings.name}' ({key.family}) to the list of known hosts."
        proc.warn(f"Warning: Permanently added {added}\n")


def _changed(name: str, key: PublicKey, path: str, offending: Known) -> str:
    return (
        f"{banner('WARNING: REMOTE HOST IDENTIFICATION HAS CHANGED!')}"
        "IT IS POSSIBLE THAT SOMEONE IS DOING SOMETHING NASTY!\n"
        "Someone could be eavesdropping on you right now (man-in-the-middle attack)!\n"
        "It is also possible that a host key has just been changed.\n"
        f"The fingerprint for the {key.family} key sent by the remote host is\n"
        f"{key.fingerprint()}.\nPlease contact your system administrator.\n"
        f"Add correct host key in {path} to get rid of this message.\n"
        f"Offending {offending.key.family} key in {path}:{offending.number}\n"
        f'  remove with:\n  ssh-keygen -f "{path}" -R "{name}"\n'
    )
