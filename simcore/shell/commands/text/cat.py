"""cat, tee, tac, rev and nl: lines passed on nearly as they are."""

from typing import ClassVar

from simcore.shell.command import AGAIN, CommandError, Outcome, Progress, Task
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.reading import Reader, afford, lines_of, split_lines
from simcore.shell.commands.support.spooling import Intake, spooled, spooled_size
from simcore.shell.commands.support.words import (
    complain,
    count,
    curly,
    print_lines,
    shown,
    value_of,
)
from simcore.shell.fs import Errno, FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.signals import SIGINT


def _visible(byte: int) -> bytes:
    low = byte & 127
    text = bytes([low]) if 32 <= low < 127 else b"^" + bytes([low ^ 64])
    return b"\t" if byte == 9 else b"M-" * (byte > 127) + text


_VISIBLE = [_visible(byte) for byte in range(256)]


class Cat(Reader, tag="cat"):
    whole_lines: ClassVar[bool] = False

    def begin(self, proc: Process) -> bool:
        source, sink = proc.open_file(self.fd), proc.open_file(1)
        if not (source and sink and source.handle.inode == sink.handle.inode):
            return True
        if source.handle.position >= proc.kernel.fs.inode(source.handle.inode).size:
            return True
        proc.error(f"{shown(self.path)}: input file is output file")
        self.status = 1
        return False

    def take(self, proc: Process, data: bytes) -> bool:
        try:
            proc.write(data)
        except FsError as error:
            raise CommandError(f"write error: {error}") from None
        return True


class MarkedCat(Cat, tag="cat_marked"):
    whole_lines: ClassVar[bool] = True
    marks: str
    number: int = 0
    after_blank: bool = False
    mid_line: bool = False

    def take(self, proc: Process, data: bytes) -> bool:
        marks, output = self.marks, []
        proc.charge(data.count(b"\n") + len(data) // 16)
        lines = split_lines(data)
        for index, line in enumerate(lines, 1):
            is_blank = not line and not self.mid_line
            if is_blank and self.after_blank and "s" in marks:
                continue
            if not self.mid_line and (bool(line) if "b" in marks else "n" in marks):
                self.number += 1
                output.append(b"%6d\t" % self.number)
            self.after_blank = is_blank
            self.mid_line = index == len(lines) and not data.endswith(b"\n")
            if "v" in marks:
                line = b"".join([_VISIBLE[byte] for byte in line])
            output.append(line.replace(b"\t", b"^I") if "T" in marks else line)
            if not self.mid_line:
                output.append(b"$\n" if "E" in marks else b"\n")
        return super().take(
            proc, b"".join(output).replace(b"\r$\n", b"^M$\n" if "E" in marks else b"\r$\n")
        )


_MARKS = {
    "number": "n", "number-nonblank": "b", "squeeze-blank": "s", "show-ends": "E",
    "show-tabs": "T", "show-nonprinting": "v", "show-all": "vET", "e": "vE", "t": "vT", "u": "",
}  # fmt: skip


@command(
    "cat",
    "print files one after another",
    usage="[OPTION]... [FILE]...",
    options=options("""
        -n --number  number the lines
        -b --number-nonblank  number the lines that are not empty
        -s --squeeze-blank  print one empty line for each run of them
        -E --show-ends  end each line with $
        -T --show-tabs  show tabs as ^I
        -v --show-nonprinting  show control characters, such as ^M from Windows
        -A --show-all  the same as -vET
        -e
        -t
        -u
    """),
)
def cat(proc: Process, args: Args) -> Outcome:
    marks = "".join(_MARKS[key] for key, _ in args.options)
    return MarkedCat(marks, paths=args.operands) if marks else Cat(paths=args.operands)


class Tee(Reader, tag="tee"):
    whole_lines: ClassVar[bool] = False
    outputs: dict[int, str]

    def take(self, proc: Process, data: bytes) -> bool:
        for fd, path in list(self.outputs.items()):
            try:
                proc.write(data, fd)
            except FsError as error:
                complain(proc, path, error)
                self.status = 1
                del self.outputs[fd]
        return bool(self.outputs)


@command(
    "tee",
    "copy standard input to files, and to standard output",
    usage="[-a] [FILE]...",
    options=options("-a --append  add to the files\n-i --ignore-interrupts"),
)
def tee(proc: Process, args: Args) -> Outcome:
    task = Tee({1: "standard output"}, paths=[])
    if "ignore-interrupts" in args:
        proc.ignore(SIGINT)
    for path in args.operands:
        try:
            proc.charge(25)
            task.outputs[proc.open(path, "a" if "append" in args else "w")] = path
        except FsError as error:
            complain(proc, path, error)
            task.status = 1
    return task


class Tac(Task, tag="tac"):
    """`done` bytes from the end of the first of `paths` have been printed."""

    paths: list[str]
    intake: Intake | None = None
    done: int = 0
    status: int = 0

    def step(self, proc: Process) -> Progress:
        path = self.paths[0]
        try:
            self.intake = self.intake or Intake.of(proc, path)
            if pause := self.intake.advance(proc):
                return pause
        except FsError as error:
            is_dir = error.errno is Errno.EISDIR
            what = f"{path}: read error" if is_dir else f"failed to open '{path}' for reading"
            proc.error(f"{what}: {error}")
            self.status = 1
        else:
            if self._print_some(proc, self.intake.fd):
                return AGAIN
            proc.close(self.intake.fd)
        self.paths, self.intake, self.done = self.paths[1:], None, 0
        return AGAIN if self.paths else self.status

    def _print_some(self, proc: Process, fd: int) -> bool:
        """Whether more is left."""
        end, size = spooled_size(proc, fd) - self.done, 65536
        while True:
            afford(proc, min(size, end))
            data = bytes(spooled(proc, fd, max(end - size, 0), min(size, end)))
            if size >= end or (data := data.partition(b"\n")[2]):
                break
            size *= 2
        proc.charge(data.count(b"\n") // 2)
        *lines, last = data.split(b"\n")
        proc.write(last + b"\n".join([*reversed(lines), b""]))
        self.done += len(data)
        return len(data) < end


@command(
    "tac",
    "print files with their last line first",
    usage="[FILE]...",
    options=options("lacking: -b -r -s"),
)
def tac(proc: Process, args: Args) -> Outcome:
    return Tac(args.operands or ["-"])


class Rev(Reader, tag="rev"):
    def take(self, proc: Process, data: bytes) -> bool:
        lines = [line[::-1] for line in lines_of(proc, data)]
        proc.write("\n".join(lines) + "\n" * data.endswith(b"\n"))
        return True

    def failed(self, proc: Process, error: FsError) -> None:
        proc.error(f"cannot open {self.path}: {error}")
        self.status = 1


@command("rev", "reverse the characters of each line", usage="[FILE]...")
def rev(proc: Process, args: Args) -> Outcome:
    return Rev(paths=args.operands)


class NumberLines(Reader, tag="nl"):
    style: str
    form: str
    separator: str
    number: int
    increment: int

    def take(self, proc: Process, data: bytes) -> bool:
        indent = " " * (int(self.form[1:]) + len(self.separator))
        lines = lines_of(proc, data, 2 + len(indent) // 8)
        for index, line in enumerate(lines):
            if self.style == "a" or (self.style == "t" and line):
                lines[index] = f"{self.number:{self.form}}{self.separator}{line}"
                self.number += self.increment
            else:
                lines[index] = indent + line
        print_lines(proc, lines)
        return True


@command(
    "nl",
    "number lines",
    usage="[OPTION]... [FILE]...",
    options=options("""
        -b --body-numbering=STYLE  a for all lines, t for those with text, n for none
        -n --number-format=FORMAT  ln, rn or rz: left, right, or right with zeros
        -w --number-width=N  the width of the numbers
        -s --number-separator=TEXT  what follows a number
        -v --starting-line-number=N  the first number
        -i --line-increment=N  the step
        lacking: -d -f -h -l -p
    """),
)
def nl(proc: Process, args: Args) -> Outcome:
    style, side = args.get("body-numbering") or "t", args.get("number-format") or "rn"
    if style not in ("a", "t", "n"):
        raise CommandError(f"invalid body numbering style: {curly(style)}")
    if side not in ("ln", "rn", "rz"):
        raise CommandError(f"invalid line numbering format: {curly(side)}")
    width = count(args.get("number-width") or "6", "line number field width", 1, 100)
    number = count(args.get("starting-line-number") or "1", "starting line number")
    step = count(args.get("line-increment") or "1", "line number increment")
    separator = value_of(args, "number-separator", "\t")
    form = {"ln": "<", "rn": ">", "rz": "0"}[side] + str(width)
    return NumberLines(style, form, separator, number, step, paths=args.operands)
