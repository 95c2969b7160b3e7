"""git push."""

from typing import Final, NamedTuple

from simcore.shell.commands.git.history import is_ancestor, ref_named, resolve
from simcore.shell.commands.git.remotes import (
    copy_objects,
    follow,
    open_remote,
    remote_names,
    tracking_ref,
    url_of,
)
from simcore.shell.commands.git.repository import Repository
from simcore.shell.commands.git.session import Session
from simcore.shell.commands.git.storage.basics import HEADS, TAGS, GitError, fatal
from simcore.shell.commands.git.storage.refs import is_valid, short_name
from simcore.shell.commands.support.walking import join
from simcore.shell.options import Args

_NO_DESTINATION: Final = """No configured push destination.
Either specify the URL from the command-line or configure a remote repository using

    git remote add <name> <url>

and then push using the remote name

    git push <name>
"""
_NO_UPSTREAM: Final = """The current branch {1} has no upstream branch.
To push the current branch and set the remote as upstream, use

    git push --set-upstream {0} {1}

To have this happen automatically for branches without a tracking
upstream, see 'push.autoSetupRemote' in 'git help config'.
"""
_DETACHED: Final = """You are not currently on a branch.
To push the history leading to the current (detached HEAD)
state now, use

    git push {} HEAD:<name-of-remote-branch>
"""
_SEE_NOTE: Final = "\nSee the 'Note about fast-forwards' in 'git push --help' for details."
_HINTS: Final = {
    "fetch first": "Updates were rejected because the remote contains work that you do\n"
    "not have locally. This is usually caused by another repository pushing\n"
    "to the same ref. You may want to first integrate the remote changes\n"
    "(e.g., 'git pull ...') before pushing again." + _SEE_NOTE,
    "non-fast-forward": "Updates were rejected because the tip of your current branch is behind\n"
    "its remote counterpart. Integrate the remote changes (e.g.\n"
    "'git pull ...') before pushing again." + _SEE_NOTE,
    "already exists": "Updates were rejected because the tag already exists in the remote.",
}
_CHECKED_OUT: Final = "branch is currently checked out"


class _Push(NamedTuple):
    name: str
    sha: str | None
    """None deletes the remote's ref."""
    ref: str
    is_forced: bool


def _usual(git: Session, remote: str) -> str:
    branch = git.refs.branch
    if not branch:
        raise fatal(_DETACHED.format(remote))
    merge = git.settings.get(f"branch.{branch}.merge")
    is_own = git.settings.get(f"branch.{branch}.remote", "origin") == remote
    if git.setting("push.default") == "current":
        return HEADS + branch
    if is_own and not merge and not git.is_on("push.autoSetupRemote"):
        raise fatal(_NO_UPSTREAM.format(remote, branch))
    if is_own and merge and merge != HEADS + branch:
        raise fatal(
            "The upstream branch of your current branch does not match\n"
            "the name of your current branch."
        )
    return HEADS + branch


def _understand(git: Session, spec: str, target: Repository, is_forced: bool, failed: str) -> _Push:
    name, colon, far = spec.removeprefix("+").partition(":")
    near = ref_named(git, name) or ""
    near, sha = git.refs.target(near) or near, resolve(git, name)
    if name and not sha:
        raise GitError(f"error: src refspec {name} does not match any\n{failed}")
    kind = TAGS if near.startswith(TAGS) else HEADS
    ref = (
        (far if far.startswith("refs/") else target.refs.full_name(far) or kind + far)
        if colon
        else near
    )
    if not name and not target.refs.get(ref):
        raise GitError(f"error: unable to delete '{far}': remote ref does not exist\n{failed}")
    if not (ref.startswith("refs/") and is_valid(ref)):
        raise fatal(f"invalid refspec '{spec}'")
    return _Push(short_name(name), sha, ref, is_forced or spec[0] == "+")


def _refusal(git: Session, push: _Push, old: str | None, target: Repository) -> str:
    if old and push.sha and not push.is_forced:
        if push.ref.startswith(TAGS):
            return "already exists"
        if old not in git.objects:
            return "fetch first"
        if not is_ancestor(git, old, push.sha):
            return "non-fast-forward"
    return _CHECKED_OUT if target.top and push.ref == target.refs.target("HEAD") else ""


def _line(git: Session, push: _Push, old: str | None, refusal: str) -> str:
    names, short = f"{push.name} -> " * bool(push.sha) + short_name(push.ref), git.objects.short
    if refusal:
        verdict = "[remote rejected]" if refusal == _CHECKED_OUT else "[rejected]"
        return f" ! {verdict:17} {names} ({refusal})"
    if not push.sha:
        return f" - {'[deleted]':17} {names}"
    if not old:
        return f" * {'[new tag]' if push.ref.startswith(TAGS) else '[new branch]':17} {names}"
    if push.ref.startswith(HEADS) and old in git.objects and is_ancestor(git, old, push.sha):
        return f"   {f'{short(old)}..{short(push.sha)}':17} {names}"
    return f" + {short(old)}...{short(push.sha)} {names} (forced update)"


def _specs(git: Session, args: Args, remote: str) -> list[str]:
    specs = [":" * ("delete" in args) + spec for spec in args.operands[1:] if spec]
    specs += git.refs.under(HEADS) if "all" in args else ()
    specs += git.refs.under(TAGS) if "tags" in args else ()
    return specs if specs or args.last_of("all", "tags", "delete") else [_usual(git, remote)]


def _tags_passed(git: Session, pushes: list[_Push], target: Repository) -> list[_Push]:
    return [
        _Push(short_name(ref), sha, ref, False)
        for ref, sha in git.refs.under(TAGS).items()
        if (commit := git.objects.peel(sha)) != sha and not target.refs.get(ref)
        if any(p.sha and is_ancestor(git, commit, git.objects.peel(p.sha)) for p in pushes)
    ]


def push(git: Session) -> int:
    args = git.parse("[OPTION]... [REMOTE [BRANCH | BRANCH:THEIRS]...]", """
        -u --set-upstream  from now on, push and pull this branch there
        --all  push every branch
        --tags  push every tag
        -d --delete  delete the remote's branch
        -f --force  replace the remote's commits, even if they are lost
        --force-with-lease  the same, unless they have changed since you last fetched
        --follow-tags  also push the tags with a message that the branch has passed
        -n --dry-run  only say what would be pushed
        -v --verbose  say more
        -q --quiet  print only errors
    """)  # fmt: skip
    remote = next(
        iter(args.operands), git.settings.get(f"branch.{git.refs.branch}.remote", "origin")
    )
    if not args.operands and remote not in remote_names(git):
        raise fatal(_NO_DESTINATION)
    specs, url, target = _specs(git, args, remote), url_of(git, remote), open_remote(git, remote)
    if not isinstance(target, Repository):
        git.err("remote: Permission denied: the course's repositories can only be read.")
        raise fatal(f"unable to access '{join(url, '')}': The requested URL returned error: 403")
    is_forced = "force" in args or "force-with-lease" in args
    git.err(*[f"Pushing to {url}"] * ("verbose" in args))
    failed = f"error: failed to push some refs to '{url}'"
    pushes = [_understand(git, spec, target, is_forced, failed) for spec in specs]
    if "follow-tags" in args:
        pushes += _tags_passed(git, pushes, target)
    olds = {push: target.refs.get(push.ref) for push in pushes}
    refusals = {
        push: _refusal(git, push, old, target) for push, old in olds.items() if old != push.sha
    }
    for push in refusals if "force-with-lease" in args else ():
        if olds[push] != git.refs.get(tracking_ref(git, remote, push.ref) or ""):
            refusals[push] = "stale info"
    lines = [_line(git, push, olds[push], refusal) for push, refusal in refusals.items()]
    if not all(refusals.values()):
        copy_objects(git, git.repo, target)
    following, updates = [], []
    for push in (push for push in pushes if not refusals.get(push)):
        target.set_ref(push.ref, push.sha)
        if ours := tracking_ref(git, remote, push.ref):
            git.repo.set_ref(ours, push.sha)
            updates += [f"updating local tracking ref '{ours}'"] * ("verbose" in args)
            branch = git.refs.branch if push.name == "HEAD" else push.name
            is_automatic = (
                git.is_on("push.autoSetupRemote") and f"branch.{branch}.merge" not in git.settings
            )
            if branch and git.refs.get(HEADS + branch) and ("set-upstream" in args or is_automatic):
                following.append(follow(git, branch, ours))
    if reasons := [*dict.fromkeys(filter(None, refusals.values()))]:
        if _CHECKED_OUT in reasons:
            git.err(
                "remote: error: refusing to update checked out branch: "
                + (target.refs.target("HEAD") or "")
            )
        git.err(f"To {url}", *lines, failed)
        for reason in filter(_HINTS.__contains__, reasons):
            git.hint(_HINTS[reason])
    else:
        git.tell(*([f"To {url}", *lines] if lines else ["Everything up-to-date"]), *updates, fd=2)
    if "dry-run" in args:
        git.effects.writes.clear()
        following = []
    git.tell(*following)
    return int(bool(reasons))
