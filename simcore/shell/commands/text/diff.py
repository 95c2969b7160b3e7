"""diff."""

import re

from simcore.shell.clock import format_time, moment
from simcore.shell.command import UsageError
from simcore.shell.commands.support.comparing import are_same
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.printing import both_files, only_prints
from simcore.shell.commands.support.reading import afford, content_of, lines_of
from simcore.shell.commands.support.walking import base_name, join
from simcore.shell.commands.support.words import count, wants_colour
from simcore.shell.commands.text import diff_formats
from simcore.shell.commands.text.changes import changes
from simcore.shell.fs import Errno, Extents, FsError
from simcore.shell.fs.modes import kind_of
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.patterns import matches

HINT = "{name}: Try '{name} --help' for more information."


class _Comparison:
    def __init__(self, proc: Process, args: Args) -> None:
        self.proc, self.args, self.files = proc, args, proc.files

    def _essence(self, line: str) -> str:
        args = self.args
        if "strip-trailing-cr" in args:
            line = line.replace("\r\n", "\n")
        if "ignore-all-space" in args:
            line = "".join(line.split())
        if "ignore-space-change" in args:
            line = re.sub(r"\s+", " ", line)
        if "ignore-space-change" in args or "ignore-trailing-space" in args:
            line = line.rstrip()
        return line.lower() if "ignore-case" in args else line

    def _lines(self, data: bytes) -> list[str]:
        lines = [line + "\n" for line in lines_of(self.proc, data, 4)]
        return lines if data.endswith(b"\n") or not data else [*lines[:-1], lines[-1][:-1]]

    def _heading(self, mark: str, path: str, side: int) -> str:
        inode = self.files.find(path)
        time = inode.mtime if inode else self.proc.now if path == "-" else 0
        labels = self.args.all("label")[side:] or [
            f"{path}\t{format_time('%F %T.%N %z', moment(time))}"
        ]
        return f"{mark} {labels[0]}\n"

    def _painted(self, text: str, marks: str) -> str:
        """`marks` start the lines of places, old text and new text. Without them, all is bold."""
        if "color" not in self.args or not wants_colour(self.proc, self.args["color"] or None):
            return text
        colours = dict(zip(marks, ("36", "31", "32"), strict=False))

        def paint(line: re.Match[str]) -> str:
            colour = colours.get("0" if line[0][0].isdigit() else line[0][0]) if marks else "1"
            return f"\x1b[{colour}m{line[0]}\x1b[0m" if colour else line[0]

        return re.sub(".+", paint, text)

    def _read(self, path: str) -> Extents | None:
        try:
            return Extents([self.proc.read_all()]) if path == "-" else content_of(self.proc, path)
        except FsError as error:
            if error.errno is Errno.ENOENT and "new-file" in self.args:
                return Extents()
            self.proc.error(f"{path}: {error}")
            return None

    def contents(self, left: str, right: str, title: str = "") -> int:
        proc, args = self.proc, self.args
        one, other = self._read(left), self._read(right)
        if one is None or other is None:
            return 2
        starts = one.cut(0, 1 << 20).parts + other.cut(0, 1 << 20).parts
        is_binary = any(isinstance(part, int) or b"\0" in bytes(part) for part in starts)
        is_binary, is_same = is_binary and "text" not in args, are_same(proc, one, other)
        is_exact = not any(key.startswith(("ignore-", "strip-")) for key, _ in args.options)
        if not is_same and (is_binary or (is_exact and "brief" in args)):
            proc.print(
                f"{'Files' if 'brief' in args else 'Binary files'} {left} and {right} differ"
            )
            return 1
        if is_same and (is_binary or "side-by-side" not in args):
            one = other = Extents()
        afford(proc, max(one.size, other.size))
        a, b = self._lines(bytes(one)), self._lines(bytes(other))
        found = changes([*map(self._essence, a)], [*map(self._essence, b)], proc.charge)
        if "ignore-blank-lines" in args:
            found = [
                c
                for c in found
                if "".join([a[i] for i in c.old] + [b[i] for i in c.new]).strip("\n")
            ]
        if "side-by-side" in args and "brief" not in args:
            width = count(args.get("width") or "130", "width", 1, 1000)
            proc.write(
                title
                + "".join(
                    diff_formats.side_by_side(
                        a, b, found, width, "suppress-common-lines" not in args
                    )
                )
            )
        elif not found:
            if "report-identical-files" in args:
                proc.print(f"Files {left} and {right} are identical")
        elif "brief" in args:
            proc.print(f"Files {left} and {right} differ")
        elif key := args.last_of("u", "U", "unified"):
            hunks = diff_formats.unified(a, b, found, count(args[key] or "3", "context length"))
            headings = self._heading("---", left, 0) + self._heading("+++", right, 1)
            proc.write(title + self._painted(headings, "") + self._painted("".join(hunks), "@-+"))
        elif key := args.last_of("c", "C"):
            hunks = diff_formats.in_context(a, b, found, count(args[key] or "3", "context length"))
            headings = self._heading("***", left, 0) + self._heading("---", right, 1)
            proc.write(title + headings + "".join(hunks))
        else:
            proc.write(title + self._painted("".join(diff_formats.normal(a, b, found)), "0<>"))
        return int(bool(found))

    def folders(self, left: str, right: str) -> int:
        proc, files, status = self.proc, self.files, 0
        switches = [word for word in proc.argv[1:] if word not in self.args.operands]
        pending = [(left, right, "")]
        while pending:
            left, right, name = pending.pop()
            paths = (join(left, name), join(right, name)) if name else (left, right)
            proc.charge(60 + len(left))
            one, other = map(files.find, paths)
            present = [inode for inode in (one, other) if inode]
            if len(present) < 2 and "new-file" not in self.args:
                proc.print(f"Only in {left if one else right}: {name}")
                status = max(status, 1)
            elif not any(inode.is_dir for inode in present):
                status = max(
                    status, self.contents(*paths, " ".join(["diff", *switches, *paths]) + "\n")
                )
            elif not all(inode.is_dir for inode in present):
                kinds = [
                    f"{path} is a {kind_of(i)}" for path, i in zip(paths, present, strict=True)
                ]
                proc.print(f"File {kinds[0]} while file {kinds[1]}")
                status = max(status, 1)
            elif name and "recursive" not in self.args:
                proc.print(f"Common subdirectories: {paths[0]} and {paths[1]}")
            else:
                names = {name for path in paths if files.find(path) for name in files.listdir(path)}
                pending += [
                    (*paths, name)
                    for name in sorted(names, reverse=True)
                    if not any(matches(glob, name) for glob in self.args.all("exclude"))
                ]
        return status


def two_operands(proc: Process, args: Args) -> list[str]:
    if len(args.operands) < 2:
        raise UsageError(f"missing operand after '{proc.argv[-1]}'")
    if args.operands[2:]:
        raise UsageError(f"extra operand '{args.operands[2]}'")
    return args.operands


@command(
    "diff",
    "show how two files or folders differ",
    usage="[OPTION]... OLD NEW",
    manual="The exit status is 0 if they are the same, 1 if they differ, and 2 after an error.",
    usage_status=2,
    hint=HINT,
    options=options("""
        -u  show changes with - and +, and three lines around them
        -U N  the same, with N lines
        -c  show changes with !, and three lines around them
        -C N  the same, with N lines
        -x --exclude=PATTERN  in folders, leave out matching names
        -y --side-by-side  show both files in two columns
        -W --width=N  the width of those together
        --suppress-common-lines  with -y, leave out equal lines
        -q --brief  only say whether they differ
        -s --report-identical-files  say so if they are the same
        -r --recursive  compare folders inside folders
        -N --new-file  treat a missing file as empty
        -i --ignore-case  capitals and small letters are the same
        -w --ignore-all-space  blanks do not count
        -b --ignore-space-change  the length of a run of blanks does not count
        -Z --ignore-trailing-space  blanks at the ends of lines do not count
        -B --ignore-blank-lines  empty lines do not count
        --strip-trailing-cr  Windows line ends do not count
        --label=TEXT  with -u, show this instead of a file's name and time
        --unified[=N]
        --color[=WHEN]  always, never or auto; not with -c or -y
        -a --text
        --normal
        lacking: -D -e -E -F -I -n -p -t -T -X --left-column
    """),
)
@only_prints(both_files)
def diff(proc: Process, args: Args) -> int:
    left, right = two_operands(proc, args)
    is_dir = [bool((inode := proc.files.find(path)) and inode.is_dir) for path in (left, right)]
    comparison = _Comparison(proc, args)
    if all(is_dir):
        return comparison.folders(left, right)
    return comparison.contents(
        join(left, base_name(right)) if is_dir[0] else left,
        join(right, base_name(left)) if is_dir[1] else right,
    )
