"""git clean and git check-ignore: the files that git does not track."""

from simcore.shell.commands.git.matching import Pathspec, quoted, relative, within_tree
from simcore.shell.commands.git.session import Session
from simcore.shell.commands.git.storage.basics import fatal, folders_of
from simcore.shell.commands.git.worktree import Worktree


def clean(git: Session) -> None:
    args = git.parse("[OPTION]... [PATH]...", """
        -n --dry-run  only say what would be removed
        -f --force  remove the untracked files
        -d  and the untracked folders
        -x  and what is ignored
        -X  only what is ignored
        -q --quiet  do not name them
    """)  # fmt: skip
    if not ("force" in args or "dry-run" in args) and git.is_on("clean.requireForce", True):
        raise fatal(
            "clean.requireForce defaults to true and neither -i, -n, nor -f given; "
            "refusing to clean"
        )
    tree, words = Worktree(git), args.operands + (git.paths or [])
    untracked, ignored = tree.strays(lists_ignored_folders=True, lists_empty_folders=True)
    wanted = ignored if "X" in args else untracked + ignored * ("x" in args)
    # What is listed as a folder and is not empty is another repository.
    doomed = Pathspec(git, words or ["."]).select(
        path for path in wanted if not ((inode := tree.inode(path)) and inode.entries)
    )
    spared = {*untracked, *ignored, *tree.index.entries}.difference(doomed)
    git.proc.charge(3 * (len(spared) + len(doomed)))
    staying = {folder for path in spared for folder in folders_of(path)}
    staying |= {*folders_of(git.prefix)}
    tracked = tree.tracked_folders | {*folders_of(git.prefix)}
    if "d" not in args and not words:
        doomed = [path for path in doomed if tracked.issuperset(folders_of(path))]
    shown = (next((f"{f}/" for f in folders_of(p) if f not in staying), p) for p in doomed)
    verb = "Would remove" if "dry-run" in args else "Removing"
    git.tell(*(f"{verb} {quoted(git, relative(git, path))}" for path in dict.fromkeys(shown)))
    if "dry-run" not in args:
        tree.save({path.rstrip("/"): None for path in doomed})


def check_ignore(git: Session) -> int:
    args = git.parse("[-qv] PATH...", """
        -v --verbose  also show the rule, and where it is written
        -q --quiet  print nothing; the exit status tells
    """)  # fmt: skip
    if not (words := args.operands + (git.paths or [])):
        raise fatal("no path specified")
    tree, status = Worktree(git), 1
    for word in words:
        path = within_tree(git, word)
        rule = None if path in tree.index.entries else tree.rule_for(path, word.endswith("/"))
        if rule and (rule.ignores or "verbose" in args):
            source = rule.source.removeprefix(tree.full(""))
            git.tell(f"{source}\t" * ("verbose" in args) + quoted(git, word))
            status = 0
    return status
