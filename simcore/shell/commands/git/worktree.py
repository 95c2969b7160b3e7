"""The working tree and the index."""

from functools import cached_property
from typing import NamedTuple

from simcore.shell.commands.git.matching import Rule, rules_in
from simcore.shell.commands.git.session import Session
from simcore.shell.commands.git.storage.basics import (
    FILE,
    LINK,
    MAX_OBJECT,
    NO_OBJECT,
    PROGRAM,
    SUBMODULE,
    Entry,
    GitError,
    Index,
    Listing,
    fatal,
    folders_of,
    unsupported,
)
from simcore.shell.commands.git.storage.index import STAMP, read_index
from simcore.shell.commands.git.storage.objects import name_of
from simcore.shell.commands.git.storage.packs import Object
from simcore.shell.commands.support.walking import join, walk
from simcore.shell.fs import READ, Inode
from simcore.shell.text import encode


def stamp_of(inode: Inode) -> bytes:
    """The version tells of a change even if no time has passed."""
    fields = inode.version, inode.mtime // 1000, inode.number, inode.size
    return STAMP.pack(*(field & 0xFFFFFFFF for field in fields))


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:8000]


class Strays(NamedTuple):
    """What is not in the index. A folder that was not entered ends in a slash."""

    untracked: list[str]
    ignored: list[str]


class Worktree:
    def __init__(self, git: Session) -> None:
        if not git.repo.top:
            raise fatal("this operation must be run in a work tree")
        self._git = git
        self._files = git.disk.files
        git.effects.top, git.effects.folder = git.repo.top, git.repo.folder
        data = git.repo.read("index")
        git.proc.charge(len(data or b"") // 10)
        self.index = git.effects.index or (read_index(data) if data else Index())
        self.unsaved: dict[str, str] = {}
        """For each hash that was worked out from a file, its path."""

    def full(self, path: str) -> str:
        return join(self._git.repo.top, path)

    def inode(self, path: str) -> Inode | None:
        return self._files.find(self.full(path), follow=False)

    def _converts(self, path: str, data: bytes) -> bool:
        if not self._git.is_on("core.autocrlf") or is_binary(data):
            return False
        known = self.index.entries.get(path)
        return not (known and b"\r\n" in self._git.objects[known.sha].data)

    def content(self, path: str) -> bytes:
        inode = self.inode(path)
        if inode and inode.is_link:
            return encode(inode.target)
        data = self._git.disk.read(self.full(path)) or b""
        self._git.proc.charge(len(data) // 300)
        return (
            data.replace(b"\r\n", b"\n") if b"\r\n" in data and self._converts(path, data) else data
        )

    def was_converted(self, path: str) -> bool:
        inode = self.inode(path)
        return bool(
            inode and self._git.is_on("core.autocrlf") and len(self.content(path)) < inode.size
        )

    def entry(self, path: str) -> Entry | None:
        """What adding the file would put in the index."""
        git, inode, known = self._git, self.inode(path), self.index.entries.get(path)
        git.proc.charge(6)
        if inode is None or not (inode.is_file or inode.is_link):
            return known if inode and known and known.mode == SUBMODULE else None
        mode = LINK if inode.is_link else PROGRAM if inode.mode & 0o100 else FILE
        if (
            known
            and known.mode != mode
            and LINK not in (known.mode, mode)
            and not git.is_on("core.filemode", True)
        ):
            mode = known.mode
        if known and self.index.stamps.get(path) == stamp_of(inode):
            return Entry(mode, known.sha)
        sha = NO_OBJECT
        if inode.size <= MAX_OBJECT:
            sha = git.kept(
                f"hash {inode.version}", lambda: name_of(Object("blob", self.content(path)))
            )
        self.unsaved[sha] = path
        if known and known.sha == sha:
            self.index.stamps[path] = stamp_of(inode)
        return Entry(mode, sha)

    @cached_property
    def listing(self) -> Listing:
        """The tracked files as they are now."""
        return {path: entry for path in self.index.entries if (entry := self.entry(path))}

    @cached_property
    def committed(self) -> Listing:
        return self._git.objects.files(self._git.head)

    def stage(self, path: str) -> bool:
        """Whether that changed the index."""
        git, inode, known = self._git, self.inode(path), self.index.entries.get(path)
        entry = self.entry(path)
        if entry and inode and entry != known:
            sha = git.kept(
                f"store {inode.version}", lambda: git.repo.add(Object("blob", self.content(path)))
            )
            entry = Entry(entry.mode, sha)
        self.index.put(path, entry)
        if entry and inode:
            self.index.stamps[path] = stamp_of(inode)
            for folder in folders_of(path):
                self.index.put(folder, None)
        return entry != known

    def save(self, files: dict[str, Entry | None] | None = None) -> None:
        """Have the index written, and these files. Nothing that can pause or fail may follow."""
        if files and self._git.setting("core.autocrlf").lower() == "true":
            raise unsupported("core.autocrlf=true, which is for Windows; set it to input")
        self._git.effects.index = self.index
        changes = sorted((files or {}).items(), key=lambda item: (bool(item[1]), item[0]))
        self._git.effects.files = changes[::-1]

    def _rules(self, path: str, depth: int) -> list[Rule]:
        return rules_in(self._git.disk.read(path) or b"", path, depth, self._git.proc.charge)

    def _general_rules(self) -> list[Rule]:
        git = self._git
        home = git.proc.env.get("HOME", "")
        own = git.setting("core.excludesFile", "~/.config/git/ignore")
        rules = self._rules(home + own[1:] if own.startswith("~/") else git.absolute(own), 0)
        return rules + self._rules(f"{git.repo.folder}/info/exclude", 0)

    def _last_rule(self, rules: list[Rule], path: str, is_dir: bool) -> Rule | None:
        names, charge = path.split("/"), self._git.proc.charge
        return next((rule for rule in reversed(rules) if rule.matches(names, is_dir, charge)), None)

    def rule_for(self, path: str, is_dir: bool) -> Rule | None:
        """The one that decides. Nothing can be taken back in a folder that is ignored."""
        rules = self._general_rules() + self._rules(self.full(".gitignore"), 0)
        for depth, folder in enumerate(folders_of(path), 1):
            if (rule := self._last_rule(rules, folder, True)) and rule.ignores:
                return rule
            rules += self._rules(self.full(f"{folder}/.gitignore"), depth)
        inode = self.inode(path)
        return self._last_rule(rules, path, is_dir or bool(inode and inode.is_dir))

    def strays(
        self, lists_ignored_folders: bool = False, lists_empty_folders: bool = False
    ) -> Strays:
        git, found, entries = self._git, Strays([], []), self.index.entries
        tracked, pending = self.tracked_folders, [("", self._general_rules(), False)]
        while pending:
            prefix, rules, is_shut = pending.pop()
            folder = self._files.stat(self.full(prefix))
            if not self._files.may(folder, READ):
                git.err(f"warning: could not open directory '{prefix}': Permission denied")
                continue
            if ".gitignore" in folder.entries:
                rules = rules + self._rules(self.full(f"{prefix}.gitignore"), prefix.count("/"))
            git.proc.charge(20 + 2 * len(folder.entries))
            for name, number in sorted(folder.entries.items()):
                path, inode = prefix + name, self._files.fs.inode(number)
                is_tracked = path in entries and (
                    not inode.is_dir or entries[path].mode == SUBMODULE
                )
                if (
                    name == ".git"
                    or is_tracked
                    or not (inode.is_dir or inode.is_file or inode.is_link)
                ):
                    continue
                is_ignored = is_shut or self._is_ignored(rules, path, inode)
                is_closed = ".git" in inode.entries or (is_ignored and not lists_ignored_folders)
                if inode.is_dir and lists_empty_folders and not inode.entries:
                    found[is_ignored].append(f"{path}/")
                elif inode.is_dir and (path in tracked or not is_closed):
                    pending.append((f"{path}/", rules, is_ignored))
                elif inode.entries or not inode.is_dir:
                    found[is_ignored].append(path + "/" * inode.is_dir)
        return Strays(*map(sorted, found))

    def _is_ignored(self, rules: list[Rule], path: str, inode: Inode) -> bool:
        def decide() -> str:
            last = self._last_rule(rules, path, inode.is_dir)
            return "yes" if last and last.ignores else ""

        return bool(rules and self._git.kept(f"ignored {path}", decide))

    @property
    def tracked_folders(self) -> set[str]:
        self._git.proc.charge(len(self.index.entries))
        return {folder for path in self.index.entries for folder in folders_of(path)}

    def move(self, old: Listing, new: Listing, action: str, before: str) -> None:
        """Go from one commit's files to another's, keeping local changes or refusing to."""
        paths = sorted({path for path, _ in old.items() ^ new.items()})
        files = {p: new.get(p) for p in paths if self.index.entries.get(p) != new.get(p)}
        edited, untracked = list[str](), set[str]()
        for path in files:
            known = self.index.entries.get(path)
            if known != old.get(path) or (known and self.entry(path) not in (None, known)):
                edited.append(path)
            elif not known:
                untracked.update(self._in_the_way(path, files))
        refusals = [
            (
                edited,
                "Your local changes to the following files",
                "commit your changes or stash them",
            ),
            (
                sorted(untracked),
                "The following untracked working tree files",
                "move or remove them",
            ),
        ]
        if edited or untracked:
            raise GitError("".join(
                f"error: {what} would be overwritten by {action}:\n"
                + "".join(f"\t{name}\n" for name in names)
                + f"Please {advice} before you {before}.\n"
                for names, what, advice in refusals if names
            ) + "Aborting")  # fmt: skip
        for path, entry in files.items():
            self.index.put(path, entry)
        self.save(files)

    def _in_the_way(self, path: str, leaving: dict[str, Entry | None]) -> list[str]:
        """The files that writing `path` would destroy, apart from those that go anyway."""
        self._git.proc.charge(10)
        found = [f for f in folders_of(path) if (inode := self.inode(f)) and not inode.is_dir]
        if not found and self.inode(path):
            visits = walk(self._git.proc, self.full(path))
            found = [v.path[len(self.full("")) :] for v in visits if not v.inode.is_dir]
        return [name for name in found if name == path or name not in leaving]
