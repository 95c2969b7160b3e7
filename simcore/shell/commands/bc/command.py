"""The bc command: each line is worked out as it arrives."""

from contextlib import suppress
from decimal import Decimal, localcontext

from simcore.shell.command import Outcome
from simcore.shell.commands.bc.interpreter import ExhaustedError, Interpreter
from simcore.shell.commands.bc.numbers import EXACT, BcRuntimeError
from simcore.shell.commands.bc.syntax import BcSyntaxError, IncompleteError, Parser
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.reading import Reader
from simcore.shell.commands.support.words import parse_count
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.kernel.process import OverLimit
from simcore.shell.options import Args
from simcore.shell.text import decode


class Calculator(Reader, tag="bc"):
    mathlib: bool
    width: int
    variables: dict[str, Decimal]
    functions: dict[str, str] = {}
    unfinished: str = ""
    line: int = 1
    halted: bool = False

    def failed(self, proc: Process, error: FsError) -> None:
        proc.warn(f"File {self.path} is unavailable.\n")
        self.status, self.halted = 1, True

    def begin(self, proc: Process) -> bool:
        self.unfinished, self.line = "", 1
        return not self.halted

    def _complain(self, proc: Process, problem: str, line: int) -> None:
        proc.warn(f"{'(standard_in)' if self.path == '-' else self.path} {line}: {problem}\n")

    def _run_line(self, proc: Process, interpreter: Interpreter, text: str, at: int) -> int:
        """Returns where the next line starts."""
        parser, problem = Parser(text, at), ""
        try:
            interpreter.run_line(parser.line())
        except BcSyntaxError as error:
            # The real scanner has counted a newline by the time that it is found to be wrong.
            lines = text.count("\n", at, parser.position) + (parser.token == "\n")
            self._complain(proc, str(error), self.line + lines)
            return text.find("\n", parser.position) + 1 or len(text)
        except BcRuntimeError as error:
            problem = str(error)
        except ExhaustedError:
            raise OverLimit("too much computation") from None
        for warning in interpreter.warnings:
            proc.warn(f"Runtime warning {warning}\n")
        proc.write("".join(interpreter.output))
        interpreter.output, interpreter.warnings = [], []
        if problem:
            proc.warn(f"Runtime error {interpreter.place}: {problem}\n")
        return parser.position

    def take(self, proc: Process, data: bytes) -> bool:
        text, at = self.unfinished + decode(data), 0
        proc.charge(2 * len(text))
        interpreter = Interpreter(self.variables, self.functions, self.mathlib, self.width)
        with localcontext(EXACT), suppress(IncompleteError):
            while at < len(text) and not interpreter.halted:
                end = self._run_line(proc, interpreter, text, at)
                self.line, at = self.line + text.count("\n", at, end), end
        proc.charge(interpreter.work)
        self.unfinished, self.halted = text[at:], interpreter.halted
        return not self.halted

    def end(self, proc: Process) -> None:
        if self.unfinished.strip() and not self.halted:
            self._complain(proc, "syntax error", self.line + self.unfinished.count("\n"))


@command(
    "bc",
    "calculate with decimals of any length",
    usage="[-l] [FILE]...",
    manual="echo 'scale=2; 10/3' | bc prints 3.33. scale is how many decimals a division keeps; "
    "it starts at 0, and digits are cut off, not rounded. There are variables, arrays, if, "
    "while, for, define, print and sqrt(). quit or Ctrl-D ends it.",
    options=options("""
        -l --mathlib  set scale to 20, and add s(), c(), a(), l() and e()
        -q --quiet
    """),
)
def bc(proc: Process, args: Args) -> Outcome:
    settings = {
        "scale": Decimal(20 * ("mathlib" in args)),
        "ibase": Decimal(10),
        "obase": Decimal(10),
    }
    width = parse_count(proc.env.get("BC_LINE_LENGTH", ""))
    return Calculator(
        "mathlib" in args, 70 if width is None else width, settings, paths=[*args.operands, "-"]
    )
