"""git diff."""

from simcore.shell.commands.git import patches
from simcore.shell.commands.git.comparing import Comparer
from simcore.shell.commands.git.history import divide, ends_of, require_commit, split_operands
from simcore.shell.commands.git.matching import Pathspec
from simcore.shell.commands.git.session import Session, at_most
from simcore.shell.commands.git.storage.basics import fatal, unsupported
from simcore.shell.commands.git.worktree import Worktree


def _commits(git: Session, revisions: list[str]) -> list[str]:
    shas = []
    for first, dots, second in map(ends_of, revisions):
        ends = [require_commit(git, end) for end in (first, second) if end]
        if dots == "...":
            if not (base := divide(git, ends[:1], ends[1:]).base):
                raise fatal(f"{first}...{second}: no merge base")
            ends[0] = base
        shas += ends
    at_most(git, shas, 2)
    return shas


def diff(git: Session) -> int:
    args = git.parse("[OPTION]... [COMMIT [COMMIT]] [PATH]...", """
        --staged --cached  show what is staged, and not what is still to stage
        --exit-code  end with status 1 if there are changes
        --quiet  the same, and print nothing""" + patches.OPTIONS.rstrip())  # fmt: skip
    if not git.found and len(args.operands) == 2:
        raise unsupported("'git diff' outside a repository; use 'diff -u'")
    revisions, words = split_operands(git, args.operands)
    shas = _commits(git, revisions)
    tree = None if len(shas) == 2 else Worktree(git)
    comparer = Comparer(git, tree, Pathspec(git, words))
    if tree is None:
        deltas = comparer.commits(shas[0], shas[1])
    elif "staged" in args:
        deltas = comparer.listings(
            git.objects.files(shas[0] if shas else git.head), tree.index.entries
        )
    else:
        deltas = comparer.listings(
            git.objects.files(shas[0]) if shas else tree.index.entries, tree.listing
        )
    if "quiet" not in args:
        printer = patches.Printer(comparer, patches.forms_in(args, ["patch"]), args)
        git.stream(printer.pieces(deltas), lambda piece, _: piece())
    return int(bool(deltas) and ("quiet" in args or "exit-code" in args))
