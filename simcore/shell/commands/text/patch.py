"""patch."""

from contextlib import suppress
from functools import cached_property
from typing import Final

from simcore.shell.command import Outcome, Progress, Task, Wait
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.walking import base_name, dir_name, replace_file
from simcore.shell.commands.support.words import need_operands, parse_count, shown
from simcore.shell.commands.text.patch_format import Difference, Hunk, Parser, fatal
from simcore.shell.commands.text.patching import Patching
from simcore.shell.fs import WRITE, FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.text import decode, encode

_RULE: Final = "-" * 26 + "\n"


class _UnansweredError(Exception):
    pass


class Patch(Task, tag="patch", dict=True):
    """After a question, a file is begun again with the `answers`, and nothing is said twice."""

    options: list[tuple[str, str]]
    text: bytes
    original: str
    index: int = 0
    answers: list[str] = []
    said: int = 0
    terminal: int = -1
    written: list[str] = []
    status: int = 0
    removed: list[str] = []

    @cached_property
    def args(self) -> Args:
        return Args(self.options, [])

    def step(self, proc: Process) -> Progress:
        proc.charge(3 * self.text.count(b"\n"))
        number, parser = -1, Parser(decode(self.text))
        for number, difference in enumerate(parser.differences()):
            if number == self.index:
                try:
                    _File(proc, self, difference).patch()
                except _UnansweredError:
                    return Wait(read=(self.terminal,))
                self.index, self.answers, self.said = number + 1, [], 0
        if number < 0 and self.text:
            raise fatal("Only garbage was found in the patch input.")
        if "verbose" in self.args:
            proc.write("Hmm...  Ignoring the trailing garbage.\n" * parser.has_rest + "done\n")
            proc.write("".join(f"Removing file {shown(path)}\n" for path in self.removed))
        return self.status


class _File:
    def __init__(self, proc: Process, task: Patch, difference: Difference) -> None:
        self._proc, self._task, self._args = proc, task, task.args
        self._difference = difference.reversed() if "reverse" in task.args else difference
        self._said = self._asked = 0
        self._is_skipped = self._was_turned = False

    def _say(self, text: str, *, always: bool = False) -> None:
        self._said += 1
        if self._said > self._task.said and (always or "silent" not in self._args):
            self._proc.write(text)
        self._task.said = max(self._task.said, self._said)

    def _explain(self, text: str) -> None:
        if "verbose" in self._args:
            self._say(text)

    def _quote_leading(self) -> None:
        if quoted := "".join(f"|{line}" for line in self._difference.leading):
            self._say(f"The text leading up to this was:\n{_RULE}{quoted}{_RULE}", always=True)

    def _ask(self, question: str) -> str:
        proc, task = self._proc, self._task
        if not proc.isatty():
            self._say(f"{question}\n", always=True)
            return ""
        if self._asked == len(task.answers):
            task.terminal = proc.open("/dev/tty") if task.terminal < 0 else task.terminal
            proc.prompt = question
            if (typed := proc.read(task.terminal, delimiter=b"\n")) is None:
                raise _UnansweredError
            task.answers.append(decode(typed).strip())
        self._asked += 1
        return task.answers[self._asked - 1]

    def _name(self, *, new: bool) -> str:
        name, strip = self._difference.header(new=new)[0], self._args.get("strip")
        parts = [part for at, part in enumerate(name.split("/")) if part or not at]
        kept = parts[-1:] if strip is None else parts[parse_count(strip) or 0 :]
        return "" if name == "/dev/null" or ".." in kept or kept[:1] == [""] else "/".join(kept)

    def _find(self) -> str:
        difference, files, args = self._difference, self._proc.files, self._args
        names = sorted(
            filter(None, (self._name(new=new != difference.is_reversed) for new in (False, True))),
            key=lambda name: (not files.find(name), name.count("/"), len(base_name(name))),
        )
        is_new = any(not first.old and first.old_start == 1 for first in difference.hunks[:1])
        is_new |= difference.is_absent(new=True) or difference.is_absent(new=False)
        if self._task.original or (names and (is_new or files.find(names[0]))):
            return self._task.original or names[0]
        self._say(f"can't find file to patch at input line {difference.line}\n")
        option = "used the wrong" if "strip" in args else "should have used the"
        self._say(f"Perhaps you {option} -p or --strip option?\n" * bool(difference.leading))
        if "verbose" not in args:
            self._quote_leading()
        if "force" in args or "batch" in args:
            self._say("No file to patch.  Skipping patch.\n", always=True)
            return ""
        while not files.find(name := self._ask("File to patch: ")):
            self._say(f"{shown(name)}: No such file or directory\n" * bool(name), always=True)
            if not self._ask("Skip this patch? [y] ").startswith("n"):
                self._say("Skipping patch.\n")
                return ""
        return name

    def _offer_reverse(self, finding: str) -> None:
        """The patch fits better the other way round."""
        args, is_reversed = self._args, self._difference.is_reversed
        turns, question = "batch" in args, f"{'Ignore' if is_reversed else 'Assume'} -R? [n] "
        if "forward" in args:
            self._say(f"{finding}  Skipping patch.\n")
            self._is_skipped, turns = True, False
        elif turns:
            self._say(f"{finding}  {'Ignoring' if is_reversed else 'Assuming'} -R.\n")
        elif not (turns := self._ask(f"{finding}  {question}").startswith("y")):
            self._is_skipped = not self._ask("Apply anyway? [n] ").startswith("y")
            self._say("Skipping patch.\n" * self._is_skipped)
        if turns:
            self._difference, self._was_turned = self._difference.reversed(), True

    def _fuzzes(self, hunk: Hunk) -> range:
        return range(min(parse_count(self._args.get("fuzz") or "2") or 0, max(hunk.context)) + 1)

    def _check_direction(self, patching: Patching) -> None:
        hunk = self._difference.hunks[0]
        for fuzz in () if "force" in self._args else self._fuzzes(hunk):
            if patching.locate(hunk, fuzz) is not None:
                return
            if patching.locate(hunk.reversed(), fuzz) is not None:
                is_reversed = self._difference.is_reversed
                kind = "Unreversed" if is_reversed else "Reversed (or previously applied)"
                self._offer_reverse(f"{kind} patch detected!")
                return

    def _check_presence(self, path: str) -> None:
        difference, inode = self._difference, self._proc.files.find(path)
        if inode and inode.size and difference.is_absent(new=False):
            clash = f"create the file {shown(path)},\nwhich already exists!"
        elif not inode and difference.is_absent(new=True):
            clash = f"delete the file {shown(path)},\nwhich does not exist!"
        else:
            return
        when = ", when reversed," * difference.is_reversed
        first, _, last = f"The next patch{when} would {clash}".partition("\n")
        self._say(f"{first}\n", always=True)
        self._offer_reverse(last)

    def _apply(self, patching: Patching) -> tuple[list[str], bool]:
        """Gives the rejected hunks, and whether all the others were where they said."""
        rejects, is_exact = [], not self._was_turned
        for number, hunk in enumerate(self._difference.hunks, 1):
            fuzzes = () if self._is_skipped else self._fuzzes(hunk)
            tries = ((patching.locate(hunk, fuzz), fuzz) for fuzz in fuzzes)
            at, fuzz = next((each for each in tries if each[0] is not None), (None, 0))
            if at is None:
                rejects.append(hunk.unified(patching.growth))
                ends = {text.endswith("\r\n") for text in hunk.old[:1] + patching.lines[:1]}
                cause = " (different line endings)" * (len(ends) > 1)
                place = hunk.old_start + patching.growth
                self._say(f"Hunk #{number} FAILED at {place}{cause}.\n" * (not self._is_skipped))
                self._explain(f"Hunk #{number} ignored at {place}.\n" * self._is_skipped)
                continue
            line = at + 1 + patching.growth
            patching.apply(hunk, at)
            if fuzz or patching.offset:
                shift = f" (offset {patching.offset} line{'s' * (patching.offset != 1)})"
                how = f" with fuzz {fuzz}" * bool(fuzz) + shift * bool(patching.offset)
                self._say(f"Hunk #{number} succeeded at {line}{how}.\n")
                is_exact = False
            else:
                self._explain(f"Hunk #{number} succeeded at {line}.\n")
        return rejects, is_exact

    def patch(self) -> None:
        args, files, total = self._args, self._proc.files, len(self._difference.hunks)
        if "verbose" in args:
            opening = "The next patch looks" if self._task.index else "Looks"
            self._say(f"Hmm...  {opening} like a {self._difference.kind} diff to me...\n")
            self._quote_leading()
        headers = "".join(self._difference.leading[-1:])
        if (
            headers.startswith(("+++ ", "--- "))
            and headers.endswith("\r\n")
            and "binary" not in args
        ):
            self._say("(Stripping trailing CRs from patch; use --binary to disable.)\n")
            for hunk in self._difference.hunks:
                hunk.lines[:] = [(mark, text.replace("\r\n", "\n")) for mark, text in hunk.lines]
        if path := self._find():
            self._check_presence(path)
        tally = f"out of {total} hunk{'s' * (total > 1)}"
        if self._is_skipped or not path:
            self._say(f"{total} {tally} ignored\n", always=True)
            self._task.status = 1
            return
        if (inode := files.find(path)) and not files.may(inode, WRITE) and "output" not in args:
            self._say(f"File {shown(path)} is read-only; trying to patch anyway\n", always=True)
        moves = self._difference.is_rename and not (self._task.original or "output" in args)
        target = (self._name(new=True) if moves else args.get("output")) or path
        source = f" ({'renamed' if moves else 'read'} from {shown(path)})" * (target != path)
        self._say(
            f"{'checking' if 'dry-run' in args else 'patching'} file {shown(target)}{source}\n"
        )
        old = files.read(path) if files.find(path) else b""
        patching = Patching(self._proc, decode(old), "ignore-whitespace" in args)
        self._explain("Using Plan A...\n" * bool(total))
        if total:
            self._check_direction(patching)
        rejects, is_exact = self._apply(patching)
        if not (self._is_skipped or "dry-run" in args):
            is_doubtful = (rejects or not is_exact) and "no-backup-if-mismatch" not in args
            if ("backup" in args or is_doubtful) and target == path:
                self._write(path + (args.get("suffix") or ".orig"), old, keeps_first=True)
            if moves and target != path:
                files.makedirs(dir_name(target))
                files.rename(path, target)
            self._save(target, encode(patching.text))
        if rejects:
            self._task.status, saved = 1, args.get("reject-file") or f"{target}.rej"
            where = f" -- saving rejects to file {shown(saved)}" * (
                saved != "-" and "dry-run" not in args
            )
            outcome = "ignored" if self._is_skipped else "FAILED"
            self._say(f"{len(rejects)} {tally} {outcome}{where}\n", always=True)
            if where:
                old_side, new_side = (
                    (self._name(new=new) or "/dev/null") + self._difference.header(new=new)[1]
                    for new in (False, True)
                )
                self._write(saved, encode(f"--- {old_side}\n+++ {new_side}\n{''.join(rejects)}"))

    def _write(self, path: str, data: bytes, *, keeps_first: bool = False) -> None:
        """A backup, a file of rejects or -o's file, which an earlier part may have begun."""
        if path not in self._task.written:
            self._proc.files.write(path, data)
            self._task.written.append(path)
        elif not keeps_first:
            self._proc.files.append(path, data)

    def _save(self, path: str, data: bytes) -> None:
        proc, files = self._proc, self._proc.files
        old = files.find(path)
        if path == "-":
            proc.write(data)
        elif "output" in self._args:
            self._write(path, data)
        elif data or not (
            self._difference.is_absent(new=True) or "remove-empty-files" in self._args
        ):
            files.makedirs(dir_name(path))
            mode = self._difference.mode(new=True) & 0o777
            replace_file(proc, path, data, mode or (old.mode if old else 0o666 & ~proc.umask))
        elif old:
            self._task.removed.append(path)
            files.unlink(path)
            with suppress(FsError):
                while "/" in path:
                    files.rmdir(path := dir_name(path))


@command(
    "patch",
    "apply the differences that diff found",
    usage="[OPTION]... [FILE [PATCH]]",
    manual="diff -u old new > fix.patch makes a patch, and patch old fix.patch applies it. For "
    "one from git diff, use patch -p1 < fix.patch.",
    usage_status=2,
    hint="patch: Try 'patch --help' for more information.",
    options=options("""
        -p --strip=N  drop the first N folders of each name
        -i --input=PATCH  read the patch from there
        -R --reverse  undo the patch
        -N --forward  pass over what is applied already
        -o --output=FILE  write the result there
        -d --directory=FOLDER  work in that folder
        -b --backup  keep each file as FILE.orig
        -z --suffix=SUFFIX  in place of .orig
        -r --reject-file=FILE  put the hunks that fail there
        -F --fuzz=N  how many lines of context may differ at each end
        -l --ignore-whitespace  any run of blanks matches any other
        -E --remove-empty-files  remove files that end up empty
        -f --force  ask nothing, and never take a patch for reversed
        -t --batch  ask nothing, and reverse a patch that seems to be
        -s --silent --quiet  print only errors
        --dry-run  change nothing
        --verbose  say what is done
        --no-backup-if-mismatch
        --binary
        -u --unified
        -c --context
        -n --normal
        lacking: -B -D -e -g -T -V -Y -Z --merge --posix --reject-format
    """),
)
def patch(proc: Process, args: Args) -> Outcome:
    need_operands(args.operands, 0, 2)
    for key, what in (("strip", "strip count"), ("fuzz", "fuzz factor")):
        if key in args and not args[key].isdecimal():
            raise fatal(f"{what} {args[key]} is not a number")
    original, source = [*args.operands, "", ""][:2]
    source = source or args.get("input") or "-"
    text = proc.read_all() if source == "-" else b""
    try:
        if folder := args.get("directory"):
            proc.files.enter(folder)
            proc.cwd = proc.files.realpath(folder)
    except FsError as error:
        raise fatal(f"Can't change to directory {folder} : {error}") from None
    try:
        return Patch(args.options, text if source == "-" else proc.read_all(source), original)
    except FsError as error:
        raise fatal(f"Can't open patch file {shown(source)} : {error}") from None
