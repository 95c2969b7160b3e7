"""git restore and git reset."""

from simcore.shell.commands.git.comparing import Comparer
from simcore.shell.commands.git.history import require_commit, split_operands
from simcore.shell.commands.git.matching import Pathspec, quoted
from simcore.shell.commands.git.pretty import one_line
from simcore.shell.commands.git.recording import move_head
from simcore.shell.commands.git.session import Session
from simcore.shell.commands.git.storage.basics import Listing, fatal
from simcore.shell.commands.git.worktree import Worktree


def put_back(
    tree: Worktree, source: Listing, chosen: list[str], to_index: bool, to_files: bool
) -> int:
    """Returns how many files are written."""
    files = {p: source.get(p) for p in chosen if to_files and tree.entry(p) != source.get(p)}
    for path in chosen if to_index else ():
        tree.index.put(path, source.get(path))
    tree.save(files)
    return len(files)


def restore(git: Session) -> None:
    args = git.parse("[OPTION]... PATH...", """
        -s --source=COMMIT  take the files from this commit
        -S --staged  restore the index, which unstages changes
        -W --worktree  restore the files, also with --staged
        -q --quiet
    """)  # fmt: skip
    tree, paths = Worktree(git), Pathspec(git, args.operands + (git.paths or []))
    if not paths.words:
        raise fatal("you must specify path(s) to restore")
    source = tree.index.entries
    if "source" in args or "staged" in args:
        source = git.objects.files(
            require_commit(git, args.get("source") or "HEAD", "could not resolve {}")
        )
    chosen = paths.select({*source, *tree.index.entries})
    paths.require_used()
    put_back(tree, source, chosen, "staged" in args, "worktree" in args or "staged" not in args)


def reset(git: Session) -> None:
    args = git.parse("[--soft | --mixed | --hard] [COMMIT] [PATH]...", """
        --soft  move the branch, and leave the index and the files
        --mixed  also reset the index; this is the usual
        --hard  also reset the tracked files, whose changes are lost
        --keep  as --hard, but keep local changes or refuse
        -q --quiet  print nothing
    """)  # fmt: skip
    tree, mode = Worktree(git), args.last_of("soft", "mixed", "hard", "keep") or "mixed"
    revisions, words = _revision_and_paths(git, args.operands)
    if words and mode != "mixed":
        raise fatal(f"Cannot do {mode} reset with paths.")
    sha = require_commit(git, revisions[0], "bad revision '{}'") if revisions else git.head
    target = git.objects.files(sha)
    if mode == "keep":
        tree.move(tree.committed, target, "reset", "reset")
        for path in sorted({*target, *tree.index.entries}):
            tree.index.put(path, target.get(path))
    elif mode != "soft":
        chosen = Pathspec(git, words).select({*target, *tree.index.entries})
        put_back(tree, target, chosen, True, mode == "hard")
    if mode == "mixed" and (
        left := Comparer(git).listings(tree.index.entries, tree.listing, False)
    ):
        git.tell(
            "Unstaged changes after reset:", *(f"{d.letter}\t{quoted(git, d.path)}" for d in left)
        )
    if sha and not words:
        git.repo.write("ORIG_HEAD", f"{git.head or sha}\n")
        move_head(git, sha, f"reset: moving to {(revisions or ['HEAD'])[0]}", git.refs.branch)
        git.tell(*[f"HEAD is now at {one_line(git, sha)}"] * (mode == "hard"))


def _revision_and_paths(git: Session, operands: list[str]) -> tuple[list[str], list[str]]:
    """Paths after a revision need not exist, since a deletion can be unstaged."""
    revisions, words = split_operands(git, operands[:1])
    return revisions, words + operands[1:]
