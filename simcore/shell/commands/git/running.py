"""Choosing the subcommand, and carrying out what it has decided."""

import re
import shlex
from importlib import import_module
from typing import Final

from simcore.shell.command import AGAIN, Again, Progress, Wait
from simcore.shell.commands.git import subcommands
from simcore.shell.commands.git.names import LACKING, SUBCOMMANDS
from simcore.shell.commands.git.placing import Placer
from simcore.shell.commands.git.repository import Disk
from simcore.shell.commands.git.session import SLICE, Session
from simcore.shell.commands.git.state import Effects, Memory, Pause
from simcore.shell.commands.git.storage.basics import GitError, fatal, unsupported
from simcore.shell.commands.git.storage.config import canonical
from simcore.shell.commands.git.storage.index import index_bytes
from simcore.shell.commands.git.suggesting import similar_to
from simcore.shell.commands.text.pager import page
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process

_VERSION: Final = "git version 2.39.5 (batchlab simulator)"
_OTHER_LAYOUTS: Final = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


def decide(proc: Process, words: list[str], memory: Memory) -> Effects | Wait | Again:
    git = Session(proc, memory)
    try:
        git.effects.status = _dispatch(git, _after_own_options(git, words)) or 0
    except Pause as pause:
        return pause.until
    except (GitError, FsError) as error:
        failure = error if isinstance(error, GitError) else fatal(str(error))
        git.err(*filter(None, [str(failure)]))
        git.effects.status = failure.status
    return git.effects


def _after_own_options(git: Session, words: list[str]) -> list[str]:
    while words and words[0].startswith("-"):
        option, *words = words
        if option in ("--version", "-v", "--help", "-h"):
            return ["version" if "v" in option else "help", *words]
        if option in ("--no-pager", "-P"):
            git.may_page = False
        elif option == "-c" and words:
            key, equals, value = words.pop(0).partition("=")
            git.overrides[canonical(key)] = value if equals else "true"
        elif option == "-C" and words:
            folder = words.pop(0)
            try:
                git.disk.files.enter(git.absolute(folder))
            except FsError as error:
                raise fatal(f"cannot change to '{folder}': {error}") from None
            git.cwd = git.disk.files.realpath(git.absolute(folder))
        else:
            raise unsupported(f"the option '{option}'")
    return words


def _dispatch(git: Session, words: list[str]) -> int | None:
    name, *git.words = words or ["help"]
    for variable in filter(git.proc.env.get, _OTHER_LAYOUTS):
        raise unsupported(f"the variable {variable}")
    if name == "version":
        git.out(_VERSION)
        return 0
    if name == "help" and not git.words:
        git.out("usage: git [-C <path>] [-c <name>=<value>] [--no-pager] <command> [<args>]")
        git.out(f"{git.proc.kernel.commands['git'].summary.capitalize()}.\n")
        git.out(*(f"   {name:13}{summary}" for name, (_, summary) in SUBCOMMANDS.items()))
        git.out("\nSee 'git help <command>' for the options of one.")
        return int(not words)
    if name == "help":
        name, git.words = git.words[0], ["--help"]
    if name not in {*SUBCOMMANDS, *LACKING} and (alias := git.settings.get(f"alias.{name}")):
        name, *git.words = [*_alias_words(name, alias), *git.words]
    if name in LACKING:
        raise unsupported(f"'git {name}'; 'git help' lists the commands that it has")
    if name not in SUBCOMMANDS:
        git.proc.charge(1500 * min(len(name), 16))
        similar = similar_to(name)
        title = f"\n\nThe most similar {'commands are' if similar[1:] else 'command is'}"
        advice = "\n\t".join([title, *similar]) * bool(similar)
        raise GitError(f"git: '{name}' is not a git command. See 'git --help'.{advice}")
    git.name = name
    git.proc.charge(300)
    module = import_module(f"{subcommands.__name__}.{SUBCOMMANDS[name][0]}")
    status: int | None = getattr(module, name.replace("-", "_"))(git)
    return status


def _alias_words(name: str, alias: str) -> list[str]:
    if alias.startswith("!"):
        raise unsupported("aliases that run a shell command")
    try:
        return shlex.split(alias[:4096]) or [""]
    except ValueError:
        raise fatal(f"bad alias.{name} string: unclosed quote") from None


def carry_out(proc: Process, effects: Effects, paged: str) -> Progress:
    disk, path = Disk(proc, {}), ""
    try:
        placer = Placer(disk, effects)
        while effects.files:
            path, entry = effects.files.pop()
            placer.place(path, entry)
            if proc.kernel.step_fuel > SLICE:
                return AGAIN
        if effects.index:
            proc.charge(8 * len(effects.index.entries))
            disk.files.write(path := f"{effects.folder}/index", index_bytes(effects.index))
        for path, data in effects.writes.items():
            _write(disk, path, data)
    except (GitError, FsError) as error:
        context = "" if isinstance(error, GitError) else f"fatal: unable to write '{path}': "
        proc.warn(f"{context}{error}\n")
        return 128
    for fd, text in effects.output:
        proc.write(text, fd)
    if paged.count("\n") >= proc.terminal.rows:
        return page(proc, re.sub(r"\x1b\[[0-9;]*m", "", paged), "")
    proc.write(paged)
    return effects.status


def _write(disk: Disk, path: str, data: bytes | None) -> None:
    disk.proc.charge(20)
    inode = disk.files.find(path)
    if data is not None:
        if inode and inode.is_dir:  # left by a branch with a slash in its name
            disk.files.rmdir(path)
        disk.prepare(path)
        disk.files.write(path, data)
    elif inode:
        disk.files.unlink(path)
