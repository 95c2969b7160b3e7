"""git add, git rm and git mv."""

from simcore.shell.commands.git.matching import Pathspec, within_tree
from simcore.shell.commands.git.repository import Repository
from simcore.shell.commands.git.session import Session, at_most
from simcore.shell.commands.git.storage.basics import (
    FILE,
    LINK,
    PROGRAM,
    GitError,
    fatal,
    folders_of,
    unsupported,
)
from simcore.shell.commands.git.worktree import Worktree
from simcore.shell.commands.support.walking import base_name
from simcore.shell.fs import FsError


def _advise(git: Session, advice: str, key: str) -> None:
    if git.is_on(f"advice.{key}", True):
        git.hint(f'{advice}\nTurn this message off by running\n"git config advice.{key} false"')


def _refuse_nested(git: Session, tree: Worktree, path: str) -> None:
    nested = Repository.at(git.disk, tree.full(path[:-1]))
    if nested and nested.refs.get("HEAD"):
        raise unsupported(f"submodules, and '{path}' is a repository of its own")
    raise GitError(
        f"error: '{path}' does not have a commit checked out\nfatal: adding files failed", 128
    )


def add(git: Session) -> int:
    args = git.parse("[OPTION]... [PATH]...", """
        -A --all  stage every change in the working tree
        -u --update  stage only files that are already tracked
        -f --force  also stage ignored files
        -n --dry-run  only say what would be staged
        --ignore-removal --no-all  do not stage deletions
        --chmod=MODE  +x or -x: stage the files as programs, or not
        -v --verbose  name each file
    """)  # fmt: skip
    if args.get("chmod") not in (None, "+x", "-x"):
        raise fatal(f"--chmod param '{args['chmod']}' must be either -x or +x")
    tree, paths = Worktree(git), Pathspec(git, args.operands + (git.paths or []))
    if not (paths.words or "all" in args or "update" in args):
        git.err("Nothing specified, nothing added.")
        _advise(git, "Maybe you wanted to say 'git add .'?", "addEmptyPathspec")
        return 0
    untracked, ignored = ([], []) if "update" in args else tree.strays("force" in args)
    chosen = paths.select([*tree.index.entries, *untracked, *(ignored if "force" in args else ())])
    for path, word in paths.words.items():
        if word in paths.unused and not tree.inode(path):
            raise fatal(f"pathspec '{word}' did not match any files")
    for path in chosen:
        if path.endswith("/"):
            _refuse_nested(git, tree, path)
        if "ignore-removal" in args and not tree.inode(path):
            continue
        if tree.stage(path):
            if "verbose" in args or "dry-run" in args:
                git.out(f"{'add' if path in tree.index.entries else 'remove'} '{path}'")
            if tree.was_converted(path):
                git.err(
                    f"warning: in the working copy of '{path}', "
                    "CRLF will be replaced by LF the next time Git touches it"
                )
        if "chmod" in args and (entry := tree.index.entries.get(path)) and entry.mode != LINK:
            tree.index.put(path, entry._replace(mode=PROGRAM if args["chmod"] == "+x" else FILE))
    if "dry-run" not in args:
        tree.save()
    named = {name for path in paths.words for name in (*folders_of(path), path)}
    refused = sorted(
        {
            next((f for f in folders_of(path) if (r := tree.rule_for(f, True)) and r.ignores), path)
            for path in (each.rstrip("/") for each in ignored)
            if path in named and "force" not in args
        }
    )
    if refused:
        git.err("The following paths are ignored by one of your .gitignore files:", *refused)
        _advise(git, "Use -f if you really want to add them.", "addIgnoredFile")
    return int(bool(refused))


def _refuse_losses(tree: Worktree, chosen: list[str], keeps_files: bool) -> None:
    keep = "(use --cached to keep the file, or -f to force removal)"
    problems: dict[tuple[str, str], list[str]] = {}
    for path in chosen:
        known, present = tree.index.entries[path], tree.entry(path)
        is_staged, is_edited = tree.committed.get(path) != known, present not in (None, known)
        if is_staged and is_edited:
            problem = (
                "staged content different from both the\nfile and the HEAD",
                "(use -f to force removal)",
            )
        elif present and not keeps_files and (is_staged or is_edited):
            problem = "changes staged in the index" if is_staged else "local modifications", keep
        else:
            continue
        problems.setdefault(problem, []).append(f"    {path}\n")
    if problems:
        raise GitError("\n".join(
            f"error: the following {'files have' if names[1:] else 'file has'} {what}:\n"
            f"{''.join(names)}{advice}"
            for (what, advice), names in problems.items()
        ))  # fmt: skip


def rm(git: Session) -> None:
    args = git.parse("[OPTION]... PATH...", """
        --cached  stop tracking the files, but keep them
        -r  remove folders
        -f --force  remove files even if they have changes
        -n --dry-run  only say what would be removed
        --ignore-unmatch  pass over paths that are not tracked
        -q --quiet  print nothing
    """)  # fmt: skip
    tree, paths = Worktree(git), Pathspec(git, args.operands + (git.paths or []))
    if not paths.words:
        raise fatal("No pathspec was given. Which files should I remove?")
    chosen, folders = paths.select(tree.index.entries), {"", *tree.tracked_folders}
    if paths.unused and "ignore-unmatch" not in args:
        raise fatal(f"pathspec '{paths.unused[0]}' did not match any files")
    for path, word in paths.words.items():
        if path in folders and "r" not in args:
            raise fatal(f"not removing '{word}' recursively without -r")
    if "force" not in args:
        _refuse_losses(tree, chosen, "cached" in args)
    for path in chosen:
        tree.index.put(path, None)
        git.tell(f"rm '{path}'")
    if "dry-run" not in args:
        tree.save({} if "cached" in args else dict.fromkeys(chosen))


def mv(git: Session) -> None:
    args = git.parse("[OPTION]... SOURCE... TARGET", """
        -f --force  replace a file that is in the way
        -n --dry-run  only say what would be moved
        -v --verbose  name each file
    """)  # fmt: skip
    words = args.operands + (git.paths or [])
    at_most(git, words, len(words), 2)
    tree, moves = Worktree(git), dict[str, str]()
    *sources, target = (within_tree(git, word) for word in words)
    into, tracked = tree.inode(target), {*tree.index.entries, *tree.tracked_folders}
    if sources[1:] and not (into and into.is_dir):
        raise fatal(f"destination '{target}' is not a directory")
    for source in sources:
        path = f"{target}/{base_name(source)}".lstrip("/") if into and into.is_dir else target
        inode, other = tree.inode(source), tree.inode(path)
        is_folder, slash = bool(inode and inode.is_dir), "/" * (not into and words[-1][-1] == "/")
        for is_wrong, problem in (
            (not inode, "bad source"),
            (f"{path}/".startswith(f"{source}/"), "can not move directory into itself"),
            (source not in tracked and is_folder, "source directory is empty"),
            (source not in tracked, "not under version control"),
            (other and ("force" not in args or other.is_dir), "destination exists"),
            (path in moves.values(), "multiple sources for the same target"),
            (slash and not is_folder, "destination directory does not exist"),
        ):  # fmt: skip
            if is_wrong:
                raise fatal(f"{problem}, source={source}, destination={path}{slash}")
        moves[source] = path
    if "dry-run" in args:
        git.out(*(f"Checking rename of '{source}' to '{path}'" for source, path in moves.items()))
        git.out(*(f"Renaming {source} to {path}" for source, path in moves.items()))
        return
    tree.save()
    for source, path in moves.items():
        git.out(*[f"Renaming {source} to {path}"] * ("verbose" in args))
        try:
            git.disk.files.rename(tree.full(source), tree.full(path))
        except FsError as error:
            raise fatal(f"renaming '{source}' failed: {error}") from None
        git.proc.charge(len(tree.index.entries) // 4)
        for old in [p for p in tree.index.entries if f"{p}/".startswith(f"{source}/")]:
            tree.index.put(path + old[len(source) :], tree.index.entries[old])
            tree.index.put(old, None)
