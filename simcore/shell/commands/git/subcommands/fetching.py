"""git fetch and git pull."""

from typing import Final, NamedTuple

from simcore.shell.commands.git.history import is_ancestor
from simcore.shell.commands.git.remotes import (
    copy_objects,
    is_whole,
    open_remote,
    remote_names,
    set_shallow,
    stale_refs,
    tracking_ref,
    url_of,
)
from simcore.shell.commands.git.session import Session, at_most
from simcore.shell.commands.git.storage.basics import (
    HEADS,
    TAGS,
    GitError,
    fatal,
    unsupported,
)
from simcore.shell.commands.git.storage.refs import short_name
from simcore.shell.commands.git.subcommands.switching import diverged, fast_forward
from simcore.shell.options import Args

_OPTIONS: Final = """
    -p --prune  forget branches that the remote no longer has
    -t --tags  get all tags
    --unshallow  get the history that --depth left out
    -v --verbose  also list the branches that have not moved
    -q --quiet  print nothing
"""
_WHICH_BRANCH: Final = """\
Please specify which branch you want to merge with.
See git-pull(1) for details.

    git pull <remote> <branch>
"""
_HOW_TO_RECONCILE: Final = """\
You have divergent branches and need to specify how to reconcile them.
You can do so by running one of the following commands sometime before
your next pull:

  git config pull.rebase false  # merge
  git config pull.rebase true   # rebase
  git config pull.ff only       # fast-forward only

You can replace "git config" with "git config --global" to set a default
preference for all repositories. You can also pass --rebase, --no-rebase,
or --ff-only on the command line to override the configured default per
invocation."""


class _Row(NamedTuple):
    mark: str
    summary: str
    source: str
    target: str
    note: str = ""


def _update(git: Session, source: str, ref: str, sha: str) -> list[_Row]:
    old, short = git.refs.get(ref), git.objects.short
    names = short_name(source), short_name(ref)
    if old == sha:
        return []
    git.repo.set_ref(ref, sha)
    if not old:
        return [_Row("*", "[new tag]" if ref.startswith(TAGS) else "[new branch]", *names)]
    if is_ancestor(git, old, sha):
        return [_Row(" ", f"{short(old)}..{short(sha)}", *names)]
    return [_Row("+", f"{short(old)}...{short(sha)}", *names, "  (forced update)")]


def _fetch(git: Session, args: Args, remote: str, names: list[str]) -> dict[str, str]:
    """Returns the remote's refs that were asked for."""
    source, rows, refs = open_remote(git, remote), list[_Row](), dict[str, str]()
    for name in names:
        if ":" in name:
            raise unsupported(f"refspecs with a colon, such as '{name}', in git {git.name}")
        if not (ref := source.refs.full_name(name)):
            raise GitError(
                f"fatal: couldn't find remote ref {name}", 128 if git.name == "fetch" else 1
            )
        refs[ref] = source.refs.get(ref) or ""
        rows.append(
            _Row("*", "tag" if ref.startswith(TAGS) else "branch", short_name(ref), "FETCH_HEAD")
        )
    copy_objects(git, source, git.repo)
    if "unshallow" in args:
        if not git.objects.shallow:
            raise fatal("--unshallow on a complete repository does not make sense")
        set_shallow(git.repo, {sha for sha in git.objects.shallow if not is_whole(git.repo, sha)})
    refs = refs or source.refs.under(HEADS)
    prunes = "prune" in args or git.is_on("fetch.prune")
    for ref in stale_refs(git, remote, source) if prunes else ():
        git.repo.set_ref(ref, None)
        rows.append(_Row("-", "[deleted]", "(none)", short_name(ref)))
    for ref in sorted(
        refs, key=lambda ref: ref != git.settings.get(f"branch.{git.refs.branch}.merge")
    ):
        if ours := tracking_ref(git, remote, ref):
            same = _Row("=", "[up to date]", short_name(ref), short_name(ours))
            rows += _update(git, ref, ours, refs[ref]) or [same] * ("verbose" in args)
    if "tags" in args or not (names or git.objects.shallow):
        for ref, sha in source.refs.under(TAGS).items():
            rows += [] if git.refs.get(ref) else _update(git, ref, ref, sha)
    url = url_of(git, remote).rstrip("/").removesuffix(".git")
    if names:
        git.repo.write(
            "FETCH_HEAD",
            "".join(f"{sha}\t\tbranch '{short_name(r)}' of {url}\n" for r, sha in refs.items()),
        )
    if rows:
        width = max(10, *(len(row.source) for row in rows))
        lines = (f" {r.mark} {r.summary:17} {r.source:{width}} -> {r.target}{r.note}" for r in rows)
        git.tell(f"From {url}", *lines, fd=2)
    return refs


def _usual_remote(git: Session) -> str | None:
    own = git.settings.get(f"branch.{git.refs.branch}.remote")
    return own or ("origin" if "origin" in remote_names(git) else None)


def fetch(git: Session) -> None:
    table = "--all  from every remote\n--dry-run  only say what would change" + _OPTIONS
    args = git.parse("[OPTION]... [REMOTE [BRANCH]...]", table)
    named = args.operands[0] if args.operands else _usual_remote(git)
    remotes = remote_names(git) if "all" in args else [named] if named else []
    for remote in remotes:
        git.tell(*[f"Fetching {remote}"] * (len(remotes) > 1))
        _fetch(git, args, remote, args.operands[1:])
    if "dry-run" in args:
        git.effects.writes.clear()


def pull(git: Session) -> None:
    table = "--ff-only  fail unless the branch can be fast-forwarded\n"
    table += "--ff\n--stat\n--no-edit\n-r --rebase\n--no-rebase"
    args = git.parse("[OPTION]... [REMOTE [BRANCH]]", table + _OPTIONS)
    at_most(git, args.operands, 2)
    branch, usual = git.refs.branch, _usual_remote(git)
    remote = args.operands[0] if args.operands else usual
    refs = _fetch(git, args, remote, args.operands[1:]) if remote else {}
    merge = git.settings.get(f"branch.{branch}.merge")
    if args.operands[1:]:
        sha = git.objects.peel(next(iter(refs.values())))
    elif not branch:
        raise GitError(f"You are not currently on a branch.\n{_WHICH_BRANCH}")
    elif args.operands and (remote != usual or not merge):
        raise GitError(
            f"You asked to pull from the remote '{remote}', but did not specify\n"
            "a branch. Because this is not the default configured remote\n"
            "for your current branch, you must specify a branch on the command line."
        )
    elif not merge:
        only = remote_names(git)[0] if len(remote_names(git)) == 1 else "<remote>"
        raise GitError(
            f"There is no tracking information for the current branch.\n{_WHICH_BRANCH}\n"
            "If you wish to set tracking information for this branch you can do so with:\n\n"
            f"    git branch --set-upstream-to={only}/<branch> {branch}\n"
        )
    elif not (sha := refs.get(merge, "")):
        raise GitError(
            f"Your configuration specifies to merge with the ref '{merge}'\n"
            "from the remote, but no such ref was fetched."
        )
    if not fast_forward(git, sha, " ".join(["pull", *git.words])):
        is_chosen = args.last_of("ff-only", "ff", "rebase", "no-rebase")
        if not (is_chosen or git.setting("pull.ff") or git.setting("pull.rebase")):
            git.hint(_HOW_TO_RECONCILE)
            raise fatal("Need to specify how to reconcile divergent branches.")
        raise diverged("ff-only" in args or git.setting("pull.ff") == "only")
