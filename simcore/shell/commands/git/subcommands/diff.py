"""git diff."""

from simcore.shell.commands.git import patches
from simcore.shell.commands.git.comparing import Comparer, Delta
from simcore.shell.commands.git.history import divide, ends_of, require_commit, split_operands
from simcore.shell.commands.git.matching import Pathspec
from simcore.shell.commands.git.session import Session, at_most
from simcore.shell.commands.git.storage.basics import (
    FILE,
    PROGRAM,
    Entry,
    GitError,
    fatal,
    unsupported,
)
from simcore.shell.commands.git.storage.objects import name_of
from simcore.shell.commands.git.storage.packs import Object
from simcore.shell.commands.git.worktree import Worktree
from simcore.shell.options import Args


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


def _two_files(git: Session, comparer: Comparer, paths: list[str]) -> list[Delta]:
    at_most(git, paths, 2, 2)
    entries = []
    for path in paths:
        if not (inode := git.disk.files.find(git.absolute(path))):
            raise GitError(f"error: Could not access '{path}'")
        if not inode.is_file:
            raise unsupported("'git diff --no-index' for anything but two files; use 'diff -ru'")
        data = git.disk.read(git.absolute(path)) or b""
        comparer.loose[sha := name_of(Object("blob", data))] = data
        entries.append(Entry(PROGRAM if inode.mode & 0o100 else FILE, sha))
    old, new = (path.lstrip("/") for path in paths)
    return [Delta(new, old, entries[0], entries[1])] * (entries[0] != entries[1])


def _print(git: Session, args: Args, comparer: Comparer, deltas: list[Delta]) -> int:
    """The status is 2 if --check has found fault."""
    printer = patches.Printer(comparer, patches.forms_in(args, ["patch"]), args)
    if "quiet" not in args:
        git.stream(printer.pieces(deltas), lambda piece, _: piece())
    return 2 * bool("check" in args and printer.text(deltas))


def diff(git: Session) -> int:
    args = git.parse("[OPTION]... [COMMIT [COMMIT]] [PATH]...", """
        --staged --cached  show what is staged, and not what is still to stage
        --no-index  compare two files, which need not be in a repository
        --relative  only this folder, with names that start from it
        --exit-code  end with status 1 if there are changes
        --quiet  the same, and print nothing""" + patches.OPTIONS.rstrip())  # fmt: skip
    if "no-index" in args or (not git.found and len(args.operands) == 2):
        comparer = Comparer(git)
        deltas = _two_files(git, comparer, args.operands + (git.paths or []))
        return _print(git, args, comparer, deltas) or int(bool(deltas))
    revisions, words = split_operands(git, args.operands)
    shas = _commits(git, revisions)
    tree = None if len(shas) == 2 else Worktree(git)
    comparer = Comparer(git, tree, Pathspec(git, words), args)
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
    if "relative" in args:
        skip = len(git.prefix)
        deltas = [
            delta._replace(path=delta.path[skip:], old_path=delta.old_path.removeprefix(git.prefix))
            for delta in deltas
            if delta.path.startswith(git.prefix)
        ]
    wants_status = "quiet" in args or "exit-code" in args
    if wants_status and any(key.startswith("ignore-") for key, _ in args.options):
        wants_status = bool(patches.Printer(comparer, ["patch"], args).text(deltas))
    return _print(git, args, comparer, deltas) or int(bool(deltas) and wants_status)
