"""The awk command, and the loop that runs its instructions."""

from simcore.shell.bash.errors import Suspend
from simcore.shell.command import AGAIN, CommandError, Outcome, Progress, Task, UsageError
from simcore.shell.commands.awk.compiler import DONE, STATUS, Label, compile_program
from simcore.shell.commands.awk.memory import SPECIAL, Memory
from simcore.shell.commands.awk.streams import Streams, assign
from simcore.shell.commands.awk.syntax import ProgramError
from simcore.shell.commands.awk.values import FatalError, from_input, to_integer
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.kernel.meters import TURN
from simcore.shell.options import Args
from simcore.shell.text import decode

_MAX_SOURCE = 100_000


def _line_of(origin: str, source: str, at: int) -> str:
    return f"{origin}:{source.count(chr(10), 0, at) + 1}:"


class Awk(Task, tag="awk"):
    """`origin` names the program in messages."""

    source: str
    origin: str
    memory: Memory
    streams: Streams
    at: int = 0

    def _report(self, proc: Process, message: str) -> None:
        m, where = self.memory, compile_program(self.source).code[self.at].source_at
        record = f" (FILENAME={m.text(m.globals['FILENAME'])} FNR={m.text(m.globals['FNR'])})"
        place = _line_of(self.origin, self.source, where) + record * bool(m.globals["FNR"])
        proc.error(f"{place} {message}")

    def step(self, proc: Process) -> Progress:
        m, io, code = self.memory, self.streams, compile_program(self.source).code
        m.proc, m.fuel, m.now, at = proc, 0, proc.now, self.at
        try:
            try:
                while at != DONE and m.fuel < TURN and not m.warnings:
                    run, fuel, _ = code[at]
                    m.fuel += fuel
                    target = run(m, io, proc)
                    at = target.at if type(target) is Label else at + 1
            finally:
                self.at = at
                if not (m.warnings or io.holds_output(proc, m)):
                    io.flush(proc, m)
                proc.charge(m.fuel)
        except Suspend as pause:
            return pause.until
        except FatalError as error:
            io.flush(proc, m)
            self._report(proc, f"fatal: {error}")
            return 2
        while m.warnings:
            self._report(proc, f"warning: {m.warnings.pop(0)}")
        return to_integer(m.globals[STATUS]) & 255 if at == DONE else AGAIN


def _source(proc: Process, args: Args) -> str:
    texts = []
    for key, value in args.options:
        try:
            if key in ("file", "source"):
                texts.append(decode(proc.read_all(value)) if key == "file" else value)
        except FsError as error:
            message = f"fatal: cannot open source file `{value}' for reading: {error}"
            raise CommandError(message, 2) from None
    if not texts and not args.operands:
        raise UsageError("no program")
    return "\n".join(texts) if texts else args.operands.pop(0)


@command(
    "awk",
    "run a small program on each line, split into fields",
    usage="[-F SEPARATOR] [-v NAME=VALUE]... PROGRAM [FILE]...",
    manual="'{print $2}' prints the second field of each line, 'NR > 1' skips a heading, and "
    "'{sum += $1} END {print sum}' adds up a column.",
    aliases=("gawk", "mawk"),
    in_order=True,
    usage_status=2,
    options=options("""
        -F --field-separator=SEPARATOR  what separates fields, if not blanks
        -v --assign=NAME=VALUE  set a variable first
        -f --file=FILE  read the program from a file
        -e --source=TEXT  add this to the program
        lacking: -b -E -i -l -M -P --csv --include --posix
    """),
)
def awk(proc: Process, args: Args) -> Outcome:
    source, origin = _source(proc, args), args.get("file") or "cmd. line"
    if len(source) > _MAX_SOURCE:
        raise CommandError(f"the simulator takes programs of up to {_MAX_SOURCE:,} characters", 2)
    proc.charge(60 + 12 * len(source) + len(proc.env))
    try:
        program = compile_program(source)
    except ProgramError as error:
        place, start = _line_of(origin, source, error.at), source.rfind("\n", 0, error.at) + 1
        if error.points:
            proc.error(f"{place} {source[start:].partition(chr(10))[0]}")
        pointer = f"{'^ ':>{error.at - start + 2}}" * error.points
        raise CommandError(
            f"{place} {pointer}{error}", 1 + str(error).startswith("fatal")
        ) from None
    m = Memory(dict.fromkeys(program.names) | SPECIAL, [None] * program.temporaries)
    m.proc, words = proc, [proc.name, *args.operands]
    contents = {
        "ARGV": {str(at): from_input(word) for at, word in enumerate(words)},
        "ENVIRON": {name: from_input(value) for name, value in proc.env.items()},
        "PROCINFO": {"pid": float(proc.pid), "ppid": float(proc.parent)},
    }
    m.globals |= {name: m.new_array(contents.get(name)) for name in sorted(program.arrays)}
    m.globals["ARGC"] = float(len(words))
    try:
        for key, value in args.options:
            if key == "field-separator":
                assign(m, f"FS={value}")
            elif key == "assign" and not assign(m, value):
                raise UsageError(f"`{value}' argument to `-v' not in `var=value' form")
    except FatalError as error:
        raise CommandError(f"fatal: {error}", 2) from None
    return Awk(source, origin, m, Streams())
