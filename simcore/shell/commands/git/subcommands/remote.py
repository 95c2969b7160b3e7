"""git remote."""

from simcore.shell.commands.git.remotes import add_remote, remote_names, url_of
from simcore.shell.commands.git.session import Session, at_most
from simcore.shell.commands.git.storage.basics import REMOTES, GitError, fatal, unsupported
from simcore.shell.commands.git.storage.refs import is_valid

_OPERANDS = {"add": 2, "remove": 1, "rm": 1, "rename": 2, "set-url": 2, "get-url": 1}


def _check_new(git: Session, name: str) -> None:
    if name in remote_names(git):
        raise GitError(f"error: remote {name} already exists.", 3)
    if not is_valid(name):
        raise fatal(f"'{name}' is not a valid remote name")


def _move(git: Session, old: str, new: str | None) -> None:
    """Rename a remote, or remove it."""
    before, after, settings = f"{REMOTES}{old}/", f"{REMOTES}{new}/", git.settings
    for ref, sha in git.refs.under(before).items():
        target = git.refs.target(ref)
        git.repo.set_ref(ref, None)
        if new:
            git.repo.set_ref(
                ref.replace(before, after),
                f"ref: {target.replace(before, after)}" if target else sha,
            )
    with git.configuring() as config:
        config.move_section(f"remote.{old}", new and f"remote.{new}")
        if new and (spec := settings.get(f"remote.{old}.fetch")):
            config.set(f"remote.{new}.fetch", spec.replace(before, after))
        for key, value in settings.items():
            if key.startswith("branch.") and key.endswith(".remote") and value == old:
                if new:
                    config.set(key, new)
                else:
                    config.move_section(key.removesuffix(".remote"), None)


def remote(git: Session) -> None:
    usage = "[-v] | add NAME URL | remove NAME | rename OLD NEW | set-url NAME URL | get-url NAME"
    args = git.parse(usage, "-v --verbose  also show the URLs")
    repo, (action, *words) = git.repo, args.operands or [""]
    if not action or (action == "show" and not words):
        for name in remote_names(git):
            places = [f"\t{url_of(git, name)} ({use})" for use in ("fetch", "push")]
            git.out(*(name + place for place in (places if "verbose" in args else [""])))
        return
    if action not in _OPERANDS:
        raise unsupported(f"'git remote {action}'")
    at_most(git, words, _OPERANDS[action], _OPERANDS[action])
    name = words[0]
    if action == "add":
        _check_new(git, name)
        add_remote(git, name, words[1])
    elif name not in remote_names(git):
        raise GitError(f"error: No such remote{'' if 'url' in action else ':'} '{name}'", 2)
    elif action == "get-url":
        git.out(url_of(git, name))
    elif action == "set-url":
        with git.disk.editing(repo.config_path) as config:
            config.set(f"remote.{name}.url", words[1])
    elif action == "rename":
        _check_new(git, words[1])
        _move(git, name, words[1])
    else:
        _move(git, name, None)
