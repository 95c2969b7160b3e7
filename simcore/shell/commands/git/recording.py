"""Who made a change, when and why: identities, messages and the moves of HEAD."""

import re
from datetime import datetime
from typing import Final

from simcore.shell.clock import millis, moment, zone_named
from simcore.shell.command import Wait
from simcore.shell.commands.git.session import Session
from simcore.shell.commands.git.state import Pause
from simcore.shell.commands.git.storage.basics import HEADS, NO_OBJECT, GitError, fatal
from simcore.shell.commands.git.storage.objects import Person
from simcore.shell.commands.support.date_input import parse_date
from simcore.shell.text import decode, encode

SCISSORS: Final = f"# {'-' * 24} >8 {'-' * 24}"
_ZONE: Final = re.compile(r"(?:Z|UTC|GMT|([-+])([01]\d):?([0-5]\d))$")
_WHO_ARE_YOU: Final = """ identity unknown

*** Please tell me who you are.

Run

  git config --global user.email "you@example.com"
  git config --global user.name "Your Name"

to set your account's default identity.
Omit --global to set the identity only in this repository.

fatal: """


def now(git: Session) -> datetime:
    return moment(git.proc.now, zone_named(git.proc.env.get("TZ", "")))


def time_of(git: Session, text: str) -> tuple[int, int]:
    """The seconds and the zone of a date. An empty one is now."""
    raw = re.fullmatch(r"@?([0-9]{9,10})(?: [-+][0-9]{4})?", text)
    written = f"@{raw[1]}" if raw else re.sub(r"(?<=[0-9a-z])\.(?=[a-z])", " ", text)
    when = parse_date(written, now(git)) if text else now(git)
    if when is None or when.year < 1970:
        raise fatal(f"invalid date format: {text}")
    offset = when.utcoffset()
    zone = int(offset.total_seconds()) // 60 * 60 if offset else 0
    if found := _ZONE.search(text[-6:]):
        zone = int(f"{found[1]}1") * (int(found[2]) * 3600 + int(found[3]) * 60) if found[1] else 0
    return millis(when) // 1000, zone


def zone_text(zone: int) -> str:
    return f"{'-' if zone < 0 else '+'}{abs(zone) // 3600:02}{abs(zone) // 60 % 60:02}"


def identity(git: Session, role: str, may_guess: bool = False) -> Person:
    """`role` is "author" or "committer"."""
    env, user = git.proc.env, git.proc.user
    name = env.get(f"GIT_{role.upper()}_NAME") or git.setting("user.name")
    email = env.get(f"GIT_{role.upper()}_EMAIL") or git.setting("user.email") or env.get("EMAIL")
    if not (may_guess or (name and email)):
        guess = f"{user}@{git.proc.host}.(none)"
        cause = f"unable to auto-detect email address (got '{guess}')"
        if git.is_on("user.useConfigOnly"):
            cause = f"no {'name' if email else 'email'} was given and auto-detection is disabled"
        elif email:
            cause = f"empty ident name (for <{email}>) not allowed"
        raise GitError(role.title() + _WHO_ARE_YOU + cause, 128)
    name, email = (
        re.sub(r"[<>\n]", "", part).strip(" .,:;\"'\\") for part in (name or user, email or user)
    )
    return Person(f"{name} <{email}>", *time_of(git, env.get(f"GIT_{role.upper()}_DATE", "")))


def forget_revert(git: Session) -> None:
    """Remove what `git revert -n` left for the next commit."""
    for name in filter(git.repo.read, ("REVERT_HEAD", "MERGE_MSG")):
        git.repo.write(name, None)


def move_head(git: Session, sha: str, reason: str, branch: str | None) -> None:
    """Point `branch` at a commit and HEAD at the branch. With None, detach HEAD there."""
    who, time, zone = identity(git, "committer", may_guess=True)
    reason = " ".join(reason.split())
    line = f"{git.head or NO_OBJECT} {sha} {who} {time} {zone_text(zone)}\t{reason[:200]}\n"
    forget_revert(git)
    git.repo.set_ref(HEADS + branch if branch else "HEAD", sha)
    if branch:
        git.repo.set_ref("HEAD", f"ref: {HEADS}{branch}")
    if git.repo.top:
        git.repo.write("logs/HEAD", decode(git.repo.read("logs/HEAD") or b"") + line)


def tidied(message: str, drops_comments: bool = False) -> str:
    lines = (
        line.rstrip() for line in message.split("\n") if not (drops_comments and line[:1] == "#")
    )
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n")
    return text and text + "\n"


def edited(git: Session, name: str, text: str) -> str:
    """Let the user edit a message in a file of `.git`."""
    run_editor(git, f"{git.repo.folder}/{name}", text)
    return tidied(decode(git.repo.read(name) or b"").partition(SCISSORS)[0], drops_comments=True)


def run_editor(git: Session, path: str, text: str | None) -> None:
    """The file first gets `text`, if there is any."""
    proc, env = git.proc, git.proc.env
    editor = (
        env.get("GIT_EDITOR")
        or git.setting("core.editor")
        or env.get("VISUAL")
        or env.get("EDITOR")
        or "vi"
    )

    def run() -> str:
        if not git.memory.editor:
            if text is not None:
                git.disk.files.write(path, encode(text))
            argv = ["/usr/bin/bash", "-c", f'{editor} "$@"', editor, path]
            git.memory.editor = proc.spawn(argv, cwd=git.cwd)
        if not (ended := proc.reap(git.memory.editor)):
            raise Pause(Wait(child=True))
        return str(ended.status)

    if git.kept("editor", run) != "0":
        raise GitError(
            f"error: There was a problem with the editor '{editor}'.\n"
            "Please supply the message using either -m or -F option."
        )
