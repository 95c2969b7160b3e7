"""git status."""

from typing import Final

from simcore.shell.commands.git.comparing import Comparer, Delta
from simcore.shell.commands.git.history import last_switch, lead_and_lag, ref_named
from simcore.shell.commands.git.matching import Pathspec, quoted, relative
from simcore.shell.commands.git.patches import Printer
from simcore.shell.commands.git.session import Session
from simcore.shell.commands.git.storage.basics import (
    HEADS,
    REMOTES,
    TAGS,
    fatal,
    folders_of,
    unsupported,
)
from simcore.shell.commands.git.worktree import Strays, Worktree
from simcore.shell.fs import WRITE
from simcore.shell.text import plural

_LABELS: Final = {
    "A": "new file:",
    "D": "deleted:",
    "M": "modified:",
    "R": "renamed:",
    "T": "typechange:",
}


def tracking_lines(git: Session, branch: str | None) -> list[str]:
    if not (git.head and (standing := lead_and_lag(git, branch))):
        return []
    name, ahead, behind = standing
    if ahead < 0:
        return [
            f"Your branch is based on '{name}', but the upstream is gone.",
            '  (use "git branch --unset-upstream" to fixup)',
        ]
    if ahead and behind:
        return [
            f"Your branch and '{name}' have diverged,",
            f"and have {ahead} and {behind} different commits each, respectively.",
            '  (use "git pull" to merge the remote branch into yours)',
        ]
    if ahead:
        return [
            f"Your branch is ahead of '{name}' by {plural(ahead, 'commit')}.",
            '  (use "git push" to publish your local commits)',
        ]
    if behind:
        return [
            f"Your branch is behind '{name}' by {plural(behind, 'commit')}, "
            "and can be fast-forwarded.",
            '  (use "git pull" to update your local branch)',
        ]
    return [f"Your branch is up to date with '{name}'."]


def detachment(git: Session) -> str:
    _, name, sha = last_switch(git)
    if not sha:
        return ""
    ref = ref_named(git, name) or ""
    if ref.startswith(HEADS) and git.refs.get(ref) == sha:
        name = ref
    elif not ref.startswith((TAGS, REMOTES)):
        name = git.objects.short(sha)
    return f"HEAD detached {'at' if sha == git.head else 'from'} {name}"


def _gathered(paths: list[str], busy: set[str]) -> list[str]:
    """A folder stands for its files, unless it is in `busy`."""
    tops = (next((f"{f}/" for f in folders_of(path) if f not in busy), path) for path in paths)
    return [*dict.fromkeys(tops)]


class Report:
    def __init__(
        self,
        git: Session,
        tree: Worktree,
        paths: Pathspec,
        untracked: str = "normal",
        shows_ignored: bool = False,
        *,
        is_first: bool = False,
        amends: bool = False,
    ) -> None:
        self._is_first, self._amends = is_first or not git.head, amends
        self._git, self._hides_untracked = git, untracked == "no"
        comparer = Comparer(git, tree, paths)
        self.staged = comparer.listings(tree.committed, tree.index.entries)
        self.unstaged = comparer.listings(tree.index.entries, tree.listing, renames=False)
        strays = (
            Strays([], [])
            if untracked == "no"
            else tree.strays(shows_ignored and untracked == "all")
        )
        self.untracked = paths.select(strays.untracked)
        self.ignored = paths.select(strays.ignored) if shows_ignored else []
        git.proc.charge(4 * (len(strays.untracked) + len(strays.ignored)))
        if untracked == "normal":
            busy = tree.tracked_folders | {f for path in paths.words for f in folders_of(path)}
            self.ignored = _gathered(
                self.ignored, busy | {f for p in self.untracked for f in folders_of(p)}
            )
            self.untracked = _gathered(self.untracked, busy)

    def _name(self, path: str) -> str:
        self._git.proc.charge(15)
        return quoted(self._git, relative(self._git, path))

    def _changed(self, deltas: list[Delta]) -> list[str]:
        return [
            f"{_LABELS[d.letter]:12}"
            + f"{self._name(d.old_path)} -> " * bool(d.likeness)
            + self._name(d.path)
            for d in deltas
        ]

    def long(self, unborn: str = "No commits yet", for_editor: bool = False) -> list[str]:
        git, branch = self._git, self._git.refs.branch
        lines = [
            f"On branch {branch}" if branch else detachment(git) or "Not currently on any branch."
        ]
        if tracking := tracking_lines(git, branch):
            lines += [*tracking, ""]
        if undone := git.refs.get("REVERT_HEAD"):
            lines += [
                f"You are currently reverting commit {git.objects.short(undone)}.",
                '  (all conflicts fixed: run "git revert --continue")',
                '  (use "git revert --skip" to skip this patch)',
                '  (use "git revert --abort" to cancel the revert operation)',
                "",
            ]
        lines += ["", unborn, ""] * self._is_first
        unstage = "restore --staged" if git.head else "rm --cached"
        add = "add/rm" if any(not delta.new for delta in self.unstaged) else "add"
        include = '<file>..." to include in what will be committed'
        for title, hints, colour, names in (
            (
                "Changes to be committed", [f'{unstage} <file>..." to unstage'],
                "green", self._changed(self.staged),
            ),
            (
                "Changes not staged for commit",
                [f'{add} <file>..." to update what will be committed',
                 'restore <file>..." to discard changes in working directory'],
                "red", self._changed(self.unstaged),
            ),
            ("Untracked files", [f"add {include}"], "red", [*map(self._name, self.untracked)]),
            ("Ignored files", [f"add -f {include}"], "red", [*map(self._name, self.ignored)]),
        ):  # fmt: skip
            if names:
                lines += [f"{title}:", *(f'  (use "git {hint})' for hint in hints)]
                lines += [
                    *(f"\t{git.paint('' if for_editor else colour, name)}" for name in names),
                    "",
                ]
        if for_editor:
            return [line for line in lines if not line.startswith("  (use")]
        return lines + self._verdict()

    def _verdict(self) -> list[str]:
        if self.staged:
            return [
                "Untracked files not listed (use -u option to show untracked files)"
            ] * self._hides_untracked
        if self._amends:
            return ["No changes"]
        if self.unstaged:
            return ['no changes added to commit (use "git add" and/or "git commit -a")']
        if self.untracked:
            return ['nothing added to commit but untracked files present (use "git add" to track)']
        if not self._git.head:
            return ['nothing to commit (create/copy files and use "git add" to track)']
        if self._hides_untracked:
            return ["nothing to commit (use -u to show untracked files)"]
        return ["nothing to commit, working tree clean"]

    def short(self) -> list[str]:
        git, lines = self._git, []
        staged, unstaged = ({d.path: d for d in deltas} for deltas in (self.staged, self.unstaged))

        def name(path: str) -> str:
            return quoted(git, relative(git, path), spaces=True)

        for path in sorted({*staged, *unstaged}):
            first, second = staged.get(path), unstaged.get(path)
            letters = git.paint("green", first.letter) if first else " "
            letters += git.paint("red", second.letter) if second else " "
            source = f"{name(first.old_path)} -> " if first and first.likeness else ""
            lines.append(f"{letters} {source}{name(path)}")
        for mark, paths in (("??", self.untracked), ("!!", self.ignored)):
            lines += [f"{git.paint('red', mark)} {name(path)}" for path in paths]
        git.proc.charge(15 * len(lines))
        return lines


def divergence(ahead: int, behind: int) -> str:
    parts = [f"ahead {ahead}"] * (ahead > 0) + [f"behind {behind}"] * (behind > 0)
    return "gone" if ahead < 0 else ", ".join(parts)


def _branch_line(git: Session) -> str:
    branch = git.refs.branch
    line = f"## {'No commits yet on ' * (not git.head)}{branch or 'HEAD (no branch)'}"
    if standing := lead_and_lag(git, branch):
        gap = divergence(*standing[1:])
        line += f"...{standing[0]}" + f" [{gap}]" * bool(gap)
    return line


def status(git: Session) -> None:
    args = git.parse("[OPTION]... [PATH]...", """
        -s --short  one line for each file
        -b --branch  with -s, also name the branch
        --porcelain[=v1]  as -s, for a program to read
        -u --untracked-files[=MODE]  no, normal or all
        --ignored  also list the ignored files
        -v --verbose  also show the staged changes
        --long
    """)  # fmt: skip
    tree, mode = Worktree(git), args.get("untracked-files")
    if mode not in (None, "", "no", "normal", "all"):
        raise fatal(f"Invalid untracked files mode '{mode}'")
    if args.get("porcelain") not in (None, "", "v1"):
        raise unsupported(f"--porcelain={args['porcelain']}")
    paths, stamps = Pathspec(git, args.operands + (git.paths or [])), dict(tree.index.stamps)
    report = Report(
        git, tree, paths, "normal" if mode is None else mode or "all", "ignored" in args
    )
    if "porcelain" in args:
        git.prefix, git.has_colour = "", False
    if "short" in args or "porcelain" in args:
        git.out(*([_branch_line(git)] if "branch" in args else []), *report.short())
    else:
        lines = report.long()
        patch = Printer(Comparer(git), ["patch"]).text(report.staged) if "verbose" in args else ""
        git.out(*lines, *patch.split("\n")[:-1])
    files = git.disk.files
    if tree.index.stamps != stamps and files.may(files.stat(f"{git.repo.folder}/index"), WRITE):
        tree.save()
