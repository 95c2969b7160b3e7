"""git switch, git checkout and git merge."""

from typing import Final

from simcore.shell.commands.git.comparing import Comparer
from simcore.shell.commands.git.history import (
    ancestry,
    commit_named,
    divide,
    last_switch,
    newest_first,
    ref_named,
    require_commit,
    upstream_of,
)
from simcore.shell.commands.git.matching import Pathspec, quoted
from simcore.shell.commands.git.patches import Printer
from simcore.shell.commands.git.pretty import one_line
from simcore.shell.commands.git.recording import move_head
from simcore.shell.commands.git.remotes import remote_names
from simcore.shell.commands.git.session import Session, at_most
from simcore.shell.commands.git.storage.basics import (
    HEADS,
    REMOTES,
    TAGS,
    GitError,
    fatal,
    unsupported,
)
from simcore.shell.commands.git.subcommands.naming import check_new_branch, follow_start
from simcore.shell.commands.git.subcommands.status import tracking_lines
from simcore.shell.commands.git.subcommands.undoing import put_back
from simcore.shell.commands.git.worktree import Worktree
from simcore.shell.options import Args
from simcore.shell.text import plural

DETACHING: Final = """\
Note: switching to '{}'.

You are in 'detached HEAD' state. You can look around, make experimental
changes and commit them, and you can discard any commits you make in this
state without impacting any branches by switching back to a branch.

If you want to create a new branch to retain commits you create, you may
do so (now or later) by using -c with the switch command. Example:

  git switch -c <new-branch-name>

Or undo this operation with:

  git switch -

Turn off this advice by setting config variable advice.detachedHead to false
"""
_SHARED: Final = """
    -d --detach  go to a commit, and be on no branch
    -t --track  make a branch that follows the given one of a remote
    --no-track  make one that does not
    --orphan=NAME  go to a new branch that has no commits
    -f --force --discard-changes  throw away local changes
    -q --quiet  print nothing
"""


def _farewell(git: Session, head: str, sha: str) -> str:
    """What is said on leaving a detached HEAD."""
    lost = divide(git, [head], [sha, *map(git.objects.peel, git.refs.under("refs/").values())]).left
    if not lost:
        return f"Previous HEAD position was {one_line(git, head)}"
    order = newest_first(git, [head], lambda s: [p for p in ancestry(git, s)[1] if p in lost])
    lines = [f"  {one_line(git, commit)}\n" for commit in order]
    lines[4:] = [f" ... and {len(lost) - 4} more.\n"] if len(lost) > 5 else lines[4:]
    return (
        f"Warning: you are leaving {plural(len(lost), 'commit')} behind, not connected to\n"
        f"any of your branches:\n\n{''.join(lines)}\n"
        f"If you want to keep {'them' if lines[1:] else 'it'} by creating a new branch, "
        "this may be a good time\n"
        f"to do so with:\n\n git branch <new-branch-name> {git.objects.short(head)}\n"
    )


def _go(git: Session, args: Args, word: str, branch: str | None, is_new: bool) -> None:
    """Go to the commit that `word` names, and there be on `branch`."""
    tree, head, before = Worktree(git), git.head, git.refs.branch
    exists = bool(git.refs.get(f"{HEADS}{branch}"))
    if is_new and word == "HEAD" and not head:
        git.repo.set_ref("HEAD", f"ref: {HEADS}{branch}")
        git.tell(f"Switched to a new branch '{branch}'", fd=2)
        return
    sha = require_commit(
        git, word if is_new or not branch else HEADS + branch, "invalid reference: {}"
    )
    target = git.objects.files(sha)
    if "force" in args:
        put_back(tree, target, sorted({*target, *tree.index.entries}), True, True)
    else:
        tree.move(tree.committed, target, "checkout", "switch branches")
    written = dict(git.effects.files)
    present = {p: entry for p in tree.index.entries if (entry := written.get(p) or tree.entry(p))}
    kept = [] if is_new and word == "HEAD" else Comparer(git).listings(target, present, False)
    if head and not before and head != sha:
        git.tell(_farewell(git, head, sha), fd=2)
    following = follow_start(git, args, branch, word) if branch and is_new else []
    move_head(git, sha, f"checkout: moving from {before or head} to {branch or word}", branch)
    if not branch:
        advises = before and "detach" not in args and git.is_on("advice.detachedHead", True)
        git.tell(
            *[DETACHING.format(word)] * bool(advises), f"HEAD is now at {one_line(git, sha)}", fd=2
        )
    elif branch == before:
        git.tell(f"{'Reset branch' if is_new else 'Already on'} '{branch}'", fd=2)
    else:
        kind = "" if not is_new else "and reset " if exists else "a new "
        git.tell(f"Switched to {kind}branch '{branch}'", fd=2)
    git.tell(*(f"{delta.letter}\t{quoted(git, delta.path)}" for delta in kept), *following)
    git.tell(*(tracking_lines(git, branch) if exists else ()))


def _on_one_remote(git: Session, name: str) -> str | None:
    found = [
        f"{remote}/{name}"
        for remote in remote_names(git)
        if git.refs.get(f"{REMOTES}{remote}/{name}")
    ]
    return found[0] if len(found) == 1 else None


def _orphan(git: Session, name: str) -> None:
    """`git checkout` keeps the files for the first commit, and `git switch` removes them."""
    check_new_branch(git, name, False)
    tree = Worktree(git)
    if git.name == "switch":
        tree.move(tree.committed, {}, "checkout", "switch branches")
    git.repo.set_ref("HEAD", f"ref: {HEADS}{name}")
    git.tell(f"Switched to a new branch '{name}'", fd=2)


def _switch(git: Session, args: Args, new: str | None, replaces: bool) -> None:
    if "orphan" in args:
        at_most(git, args.operands, 0)
        _orphan(git, args["orphan"])
        return
    word = args.operands[0] if args.operands else "HEAD"
    if word in ("-", "@{-1}"):
        word = last_switch(git)[0] or "@{-1}"
        if git.name == "checkout" and (word == "@{-1}" or not commit_named(git, word)):
            raise GitError("error: pathspec '-' did not match any file(s) known to git")
        if word == "@{-1}":
            raise fatal("invalid reference: @{-1}")
    if "track" in args and not new:
        new = word.removeprefix("remotes/").partition("/")[2]
        if not new:
            raise fatal("missing branch name; try -b")
    if new is not None:
        check_new_branch(git, new, replaces)
        if git.name == "checkout" and args.operands:
            require_commit(
                git,
                word,
                f"'{word}' is not a commit and a branch '{new}' cannot be created from it",
            )
        _go(git, args, word, new, True)
    elif "detach" not in args and git.refs.get(HEADS + word):
        _go(git, args, word, word, False)
    elif not commit_named(git, word) and (start := _on_one_remote(git, word)):
        _go(git, args, start, word, True)
    elif git.name == "switch" and "detach" not in args and commit_named(git, word):
        ref = ref_named(git, word) or ""
        kinds = {TAGS: "tag", REMOTES: "remote branch"}
        kind = next((name for prefix, name in kinds.items() if ref.startswith(prefix)), "commit")
        git.err(f"fatal: a branch is expected, got {kind} '{word}'")
        git.hint("If you want to detach HEAD at the commit, try again with the --detach option.")
        raise GitError("", 128)
    else:
        stays = word == "HEAD" and "detach" not in args
        _go(git, args, word, git.refs.branch if stays else None, False)


def switch(git: Session) -> None:
    args = git.parse("[OPTION]... [BRANCH]", """
        -c --create=NAME  make a branch, and go to it
        -C NAME  the same, replacing one of that name""" + _SHARED)  # fmt: skip
    if args.operands[1:]:
        raise fatal("only one reference expected")
    if not (args.operands or args.last_of("create", "C", "detach", "orphan", "track")):
        raise fatal("missing branch or commit argument")
    _switch(git, args, args.get("create") or args.get("C"), "C" in args)


def checkout(git: Session) -> None:
    args = git.parse("[OPTION]... BRANCH | [COMMIT] [--] PATH...", """
        -b NAME  make a branch, and go to it
        -B NAME  the same, replacing one of that name""" + _SHARED)  # fmt: skip
    first, new = next(iter(args.operands), ""), args.get("b") or args.get("B")
    sha = commit_named(git, first) if first else None
    is_revision = bool(
        sha or first == "-" or _on_one_remote(git, first) or (first and (new or git.paths))
    )
    words = args.operands[is_revision:] + (git.paths or [])
    if new and words:
        raise fatal(f"Cannot update paths and switch to branch '{new}' at the same time.")
    if not words:
        if first not in ("", "HEAD") or args.last_of("b", "B", "detach", "force", "orphan"):
            _switch(git, args, new, "B" in args)
        else:
            git.tell(*tracking_lines(git, git.refs.branch))
        return
    tree, paths = Worktree(git), Pathspec(git, words)
    source, origin = tree.index.entries, "the index"
    if is_revision:
        sha = require_commit(git, first, "invalid reference: {}")
        source, origin = git.objects.files(sha), git.objects.short(git.objects.commit(sha).tree)
    chosen = paths.select(source)
    paths.require_used()
    written = put_back(tree, source, chosen, True, True)
    git.tell(*[f"Updated {plural(written, 'path')} from {origin}"] * (git.paths is None), fd=2)


def fast_forward(git: Session, sha: str, reason: str) -> bool:
    """False if the histories have diverged."""
    tree, head = Worktree(git), git.head
    if head:
        ours, theirs, base = divide(git, [head], [sha])
        if not base:
            raise fatal("refusing to merge unrelated histories")
        if sha not in theirs:
            git.tell("Already up to date.")
            return True
        if head in ours:
            return False
    updating = [f"Updating {git.objects.short(head)}..{git.objects.short(sha)}"] if head else []
    try:
        tree.move(tree.committed, git.objects.files(sha), "merge", "merge")
    except GitError as error:
        git.err(str(error))
        git.tell(*updating)
        raise GitError("") from None
    if head and not git.is_quiet:
        comparer = Comparer(git)
        changes = Printer(comparer, ["stat", "summary"]).text(comparer.commits(head, sha))
        git.out(*updating, "Fast-forward", *changes.splitlines())
    git.repo.write("ORIG_HEAD", head and f"{head}\n")
    move_head(git, sha, f"{reason}: Fast-forward", git.refs.branch)
    return True


def diverged(only_forward: bool) -> GitError:
    if only_forward:
        return fatal("Not possible to fast-forward, aborting.")
    return unsupported("merging or rebasing branches that have diverged; it can only fast-forward")


def merge(git: Session) -> None:
    args = git.parse("[OPTION]... [COMMIT]", """
        --ff-only  fail unless the branch can be fast-forwarded
        -q --quiet  print nothing
        --ff
        --stat
        --abort
        --no-edit
    """)  # fmt: skip
    if "abort" in args:
        raise fatal("There is no merge to abort (MERGE_HEAD missing).")
    at_most(git, args.operands, 1)
    word = args.operands[0] if args.operands else upstream_of(git, git.refs.branch)
    if not word:
        raise fatal("No remote for the current branch.")
    if not (sha := commit_named(git, word)):
        raise GitError(f"merge: {word} - not something we can merge")
    if not fast_forward(git, sha, f"merge {word}"):
        raise diverged("ff-only" in args)
