"""git commit and git revert."""

import re
from typing import Final

from simcore.shell.commands.git.comparing import Comparer, line_changes, lines_in
from simcore.shell.commands.git.history import require_commit
from simcore.shell.commands.git.matching import Pathspec
from simcore.shell.commands.git.patches import Printer
from simcore.shell.commands.git.pretty import date_text
from simcore.shell.commands.git.recording import (
    SCISSORS,
    edited,
    forget_revert,
    identity,
    move_head,
    tidied,
    time_of,
)
from simcore.shell.commands.git.session import Session, at_most
from simcore.shell.commands.git.storage.basics import (
    FILE,
    PROGRAM,
    Entry,
    GitError,
    Listing,
    fatal,
    unsupported,
)
from simcore.shell.commands.git.storage.objects import Commit, Person, write_tree
from simcore.shell.commands.git.storage.packs import Object
from simcore.shell.commands.git.subcommands.status import Report
from simcore.shell.commands.git.worktree import Worktree, is_binary
from simcore.shell.fs import FsError
from simcore.shell.options import Args
from simcore.shell.text import decode, encode

_INSTRUCTIONS: Final = """
# Please enter the commit message for your changes. Lines starting
# with '#' will be ignored, and an empty message aborts the commit.
#
"""
_BELOW: Final = f"""{SCISSORS}
# Do not modify or remove the line above.
# Everything below it will be ignored.
"""
_WOULD_BE_EMPTY: Final = """\
You asked to amend the most recent commit, but doing so would make
it empty. You can repeat your command with --allow-empty, or you can
remove the commit entirely with "git reset HEAD^"."""


def _message(git: Session, tree: Worktree, text: str, edits: bool, is_verbose: bool = False) -> str:
    if edits:
        report = Report(git, tree, Pathspec(git, []))
        lines = report.long("Initial commit", for_editor=True)
        comments = "".join(f"#{' ' * (line[:1] not in ('', chr(9)))}{line}\n" for line in lines)
        if is_verbose:
            is_coloured, git.has_colour = git.has_colour, False
            comments += _BELOW + Printer(Comparer(git), ["patch"]).text(report.staged)
            git.has_colour = is_coloured
        text = edited(git, "COMMIT_EDITMSG", text + _INSTRUCTIONS + comments)
    if not (text := tidied(text)):
        raise GitError("Aborting commit due to empty commit message.")
    if not edits:
        git.repo.write("COMMIT_EDITMSG", text)
    return text


def _record(git: Session, files: Listing, commit: Commit, reason: str, shows_date: bool) -> None:
    """Store the commit with `files` as its tree, and move the branch to it."""
    for hook in ("pre-commit", "commit-msg", "post-commit"):
        if (inode := git.disk.files.find(f"{git.repo.folder}/hooks/{hook}")) and inode.mode & 0o100:
            raise unsupported(f"hooks, such as .git/hooks/{hook}")

    def store() -> str:
        git.proc.charge(8 * len(files))
        return git.repo.add(commit._replace(tree=write_tree(files, git.repo.add)).to_object())

    sha, branch = git.kept("commit", store), git.refs.branch
    if not git.is_quiet:
        comparer = Comparer(git)
        changes = comparer.commits(next(iter(commit.parents), None), sha)
        root = " (root-commit)" * (not git.head)
        git.out(f"[{branch or 'detached HEAD'}{root} {git.objects.short(sha)}] {commit.subject}")
        git.out(*[f" Author: {commit.author.who}"] * (commit.author.who != commit.committer.who))
        git.out(*[f" Date: {date_text(git, commit.author)}"] * shows_date)
        git.out(*Printer(comparer, ["shortstat", "summary"]).text(changes).splitlines())
    move_head(git, sha, f"{reason}: {commit.subject}", branch)


def _author(git: Session, args: Args, amended: Commit | None) -> Person:
    author = amended.author if amended and "reset-author" not in args else identity(git, "author")
    if who := args.get("author"):
        if not re.fullmatch(r"[^<>\n]+ <[^<>\n]*>", who):
            raise fatal(f"--author '{who}' is not 'Name <email>' and matches no existing author")
        author = author._replace(who=who)
    return Person(author.who, *time_of(git, args["date"])) if "date" in args else author


def _given_message(git: Session, args: Args) -> str | None:
    if path := args.get("file"):
        try:
            return git.kept(
                "message",
                lambda: decode(git.proc.read_all(path if path == "-" else git.absolute(path))),
            )
        except FsError as error:
            raise fatal(f"could not read log file '{path}': {error}") from None
    return "\n\n".join(args.all("message")) + "\n" if "message" in args else None


def commit(git: Session) -> int:
    args = git.parse("[OPTION]... [PATH]...", """
        -m --message=TEXT  the message; without one, the editor opens
        -F --file=FILE  take the message from a file
        -a --all  first stage every change to a tracked file
        --amend  replace the last commit
        --no-edit  with --amend, keep its message
        -e --edit  open the editor in any case
        --author=WHO  the author, as 'Name <address>'
        --reset-author  with --amend, become its author
        --date=DATE  the author's date
        --allow-empty  commit even if nothing has changed
        --allow-empty-message  or if the message is empty
        -C --reuse-message=COMMIT  take the message and the author from that commit
        -c --reedit-message=COMMIT  the same, and open the editor
        -v --verbose  show the changes in the editor, below the message
        -s --signoff  end the message with your name
        --dry-run  only say what would be committed
        --short  the same, with one line for each file
        -n --no-verify
        -o --only
        -q --quiet  print no summary
    """)  # fmt: skip
    tree, paths = Worktree(git), Pathspec(git, args.operands + (git.paths or []))
    if paths.words and "all" in args:
        raise fatal(f"paths '{next(iter(paths.words.values()))} ...' with -a does not make sense")
    if "amend" in args and not git.head:
        raise fatal("You have nothing to amend.")
    amended = git.objects.commit(git.head) if git.head and "amend" in args else None
    parents = amended.parents if amended else [*filter(None, [git.head])]
    files = tree.index.entries
    if paths.words or "all" in args:
        chosen = paths.select({*files, *(tree.committed if paths.words else ())})
        paths.require_used()
        for path in chosen:
            tree.stage(path)
        if paths.words:
            files = {p: e for p, e in tree.committed.items() if not paths.selects(p)}
            files |= {p: e for p, e in tree.index.entries.items() if paths.selects(p)}
    if "dry-run" in args or "short" in args:
        tree.index.entries = files
        report = Report(git, tree, Pathspec(git, []))
        git.out(*(report.short() if "short" in args else report.long("Initial commit")))
        return int(files == tree.committed)
    reused = args.get("reuse-message") or args.get("reedit-message")
    model = git.objects.commit(require_commit(git, reused)) if reused else amended
    author, committer = _author(git, args, model), identity(git, "committer")
    base = git.objects.files(next(iter(parents), None)) if amended else tree.committed
    if files == base and "allow-empty" not in args and not parents[1:]:
        git.err(*[_WOULD_BE_EMPTY] * bool(amended))
        tree.committed = base
        report = Report(git, tree, Pathspec(git, []), is_first=not parents, amends=bool(amended))
        git.out(*report.long("Initial commit"))
        return 1
    given = _given_message(git, args)
    edits = "edit" in args or (given is None and not args.last_of("reuse-message", "no-edit"))
    text = given or (model.message if model else decode(git.repo.read("MERGE_MSG") or b""))
    if "signoff" in args and (signature := f"Signed-off-by: {committer.who}") not in text:
        text = f"{tidied(text)}\n{signature}\n"
    is_blank = "allow-empty-message" in args and not (edits or tidied(text))
    message = "" if is_blank else _message(git, tree, text, edits, "verbose" in args)
    reason = "commit (amend)" if amended else "commit" if parents else "commit (initial)"
    shows_date = "date" in args or bool(model and "reset-author" not in args)
    _record(git, files, Commit("", parents, author, committer, message), reason, shows_date)
    tree.save()
    return 0


def _merged(
    git: Session, base: Entry | None, ours: Entry | None, theirs: Entry | None
) -> Entry | None:
    """Ours, with the changes from base to theirs. Changes that touch each other are refused."""
    if ours in (base, theirs):
        return theirs
    conflict = unsupported("a revert that conflicts with later changes; try 'git restore --source'")
    if not (base and ours and theirs) or {base.mode, ours.mode, theirs.mode} - {FILE, PROGRAM}:
        raise conflict
    contents = [git.objects[entry.sha].data for entry in (base, ours, theirs)]
    if any(map(is_binary, contents)):
        raise conflict
    start, *sides = (lines_in(data, git.proc.charge) for data in contents)
    edits = {
        (old.start, old.stop, "".join(side[new.start : new.stop]))
        for side in sides
        for old, new in line_changes(start, side, git.proc.charge)
    }
    pieces, at = list[str](), 0
    for first, stop, text in sorted(edits):
        if pieces and first <= at:
            raise conflict
        pieces += [*start[at:first], text]
        at = stop
    sha = git.repo.add(Object("blob", encode("".join(pieces + start[at:]))))
    return Entry(ours.mode if base.mode == theirs.mode else theirs.mode, sha)


def revert(git: Session) -> int:
    args = git.parse("[OPTION]... COMMIT", """
        --no-edit  keep the usual message
        -e --edit  open the editor, which is the usual at a terminal
        -n --no-commit  only change the files and the index
        --continue  commit that
        --abort --skip  undo that
    """)  # fmt: skip
    if action := args.last_of("abort", "continue"):
        if not git.repo.read("REVERT_HEAD"):
            git.err("error: no cherry-pick or revert in progress")
            raise fatal("revert failed")
        if action == "continue":
            git.words = ["--no-edit"] * (not git.proc.isatty(0))
            return commit(git)
        tree = Worktree(git)
        tree.move(dict(tree.index.entries), tree.committed, "reset", "reset")
        forget_revert(git)
        return 0
    at_most(git, args.operands, 1, 1)
    tree, sha = Worktree(git), require_commit(git, args.operands[0])
    undone, head = git.objects.commit(sha), require_commit(git, "HEAD")
    if undone.parents[1:]:
        raise unsupported("reverting a merge")
    if tree.index.entries != tree.committed:
        git.err("error: your local changes would be overwritten by revert.")
        git.hint("commit your changes or stash them to proceed.")
        raise fatal("revert failed")
    files = dict(tree.committed)
    for delta in Comparer(git).commits(next(iter(undone.parents), None), sha, renames=False):
        ours = files.pop(delta.path, None)
        if entry := _merged(git, delta.new, ours, delta.old):
            files[delta.path] = entry
        git.out(*[f"Auto-merging {delta.path}"] * (ours not in (delta.old, delta.new)))
    if files == tree.committed:
        git.out(*Report(git, tree, Pathspec(git, [])).long())
        return 1
    try:
        tree.move(tree.committed, files, "merge", "merge")
    except GitError as error:
        raise GitError(f"{error}\nfatal: revert failed", 128) from None
    message = f'Revert "{undone.subject}"\n\nThis reverts commit {sha}.\n'
    if "no-commit" in args:
        git.repo.write("REVERT_HEAD", f"{sha}\n")
        git.repo.write("MERGE_MSG", message)
    else:
        edits = "edit" in args or ("no-edit" not in args and git.proc.isatty(0))
        message = _message(git, tree, message, edits)
        made = Commit("", [head], identity(git, "author"), identity(git, "committer"), message)
        _record(git, files, made, "revert", not edits)
    return 0
