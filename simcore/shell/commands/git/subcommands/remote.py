"""git remote and git ls-remote."""

from simcore.shell.commands.git.history import is_ancestor
from simcore.shell.commands.git.remotes import (
    add_remote,
    open_remote,
    remote_names,
    stale_refs,
    url_of,
)
from simcore.shell.commands.git.session import Session, at_most
from simcore.shell.commands.git.storage.basics import (
    HEADS,
    REMOTES,
    TAGS,
    GitError,
    fatal,
    unsupported,
)
from simcore.shell.commands.git.storage.refs import is_valid, short_name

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


def _prune(git: Session, name: str) -> None:
    if stale := stale_refs(git, name, open_remote(git, name)):
        git.out(f"Pruning {name}", f"URL: {url_of(git, name)}")
    for ref in stale:
        git.repo.set_ref(ref, None)
        git.out(f" * [pruned] {short_name(ref)}")


def _section(git: Session, titles: tuple[str, str], rows: dict[str, str]) -> None:
    width = max(map(len, rows), default=0)
    git.out(*[f"  {titles[len(rows) > 1]}:"] * bool(rows))
    git.out(*(f"    {name:{width}} {rows[name]}" for name in sorted(rows)))


def _standing(git: Session, ours: str, theirs: str) -> str:
    if ours == theirs:
        return "up to date"
    is_ahead = theirs in git.objects and is_ancestor(git, theirs, ours)
    return "fast-forwardable" if is_ahead else "local out of date"


def _show(git: Session, name: str) -> None:
    source, url = open_remote(git, name), url_of(git, name)
    theirs = {short_name(ref): sha for ref, sha in source.refs.under(HEADS).items()}
    ours = {short_name(ref): sha for ref, sha in git.refs.under(HEADS).items()}
    git.out(f"* remote {name}", f"  Fetch URL: {url}", f"  Push  URL: {url}")
    git.out(f"  HEAD branch: {source.refs.branch if source.refs.get('HEAD') else '(unknown)'}")
    new = f"new (next fetch will store in remotes/{name})"
    rows = {b: "tracked" if git.refs.get(f"{REMOTES}{name}/{b}") else new for b in theirs}
    rows |= dict.fromkeys(stale_refs(git, name, source), "stale (use 'git remote prune' to remove)")
    _section(git, ("Remote branch", "Remote branches"), rows)
    rows = {
        branch: f"merges with remote {short_name(git.setting(f'branch.{branch}.merge'))}"
        for branch in ours
        if git.setting(f"branch.{branch}.remote") == name
    }
    title = "Local branch{} configured for 'git pull'"
    _section(git, (title.format(""), title.format("es")), rows)
    shared = ours.keys() & theirs.keys()
    width = max(map(len, shared), default=0)
    rows = {b: f"pushes to {b:{width}} ({_standing(git, ours[b], theirs[b])})" for b in shared}
    title = "Local ref{} configured for 'git push'"
    _section(git, (title.format(""), title.format("s")), rows)


def ls_remote(git: Session) -> None:
    args = git.parse("[--heads] [--tags] [REMOTE]", "--heads  only branches\n-t --tags  only tags")
    at_most(git, args.operands, 1)
    name = [*args.operands, "origin"][0]
    source = open_remote(git, name)
    git.err(*[f"From {url_of(git, name)}"] * (not args.operands))
    kinds = [kind for key, kind in (("heads", HEADS), ("tags", TAGS)) if key in args]
    git.out(*[f"{source.refs.get('HEAD')}\tHEAD"] * bool(source.refs.get("HEAD") and not kinds))
    for kind in kinds or ["refs/"]:
        for ref, sha in source.refs.under(kind).items():
            git.out(f"{sha}\t{ref}")
            if ref.startswith(TAGS) and (commit := source.objects.peel(sha)) != sha:
                git.out(f"{commit}\t{ref}^{{}}")


def remote(git: Session) -> None:
    usage = "[-v] | add NAME URL | remove NAME | rename OLD NEW | set-url NAME URL | get-url NAME"
    usage += " | show NAME | prune NAME"
    args = git.parse(usage, "-v --verbose  also show the URLs")
    repo, (action, *words) = git.repo, args.operands or [""]
    if not action or (action == "show" and not words):
        for name in remote_names(git):
            places = [f"\t{url_of(git, name)} ({use})" for use in ("fetch", "push")]
            git.out(*(name + place for place in (places if "verbose" in args else [""])))
        return
    if action in ("show", "prune"):
        for name in words:
            (_show if action == "show" else _prune)(git, name)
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
