"""seq and yes."""

import re
from decimal import Context, Decimal, localcontext

from simcore.shell.command import AGAIN, CommandError, Outcome, Progress, Task, UsageError
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.words import curly, need_operands, value_of
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args, OptionParser
from simcore.shell.printf import Printf
from simcore.shell.text import encode

_BATCH_BYTES = 32768
_NUMBER = re.compile(r"\s*[-+]?(?:[0-9]{1,40}\.?[0-9]{0,40}|\.[0-9]{1,40})(?:[eE][-+]?[0-9]{1,2})?")
_DIRECTIVE = re.compile(r"%[-+ #0']*+[0-9]{0,3}(?:\.[0-9]{0,3})?(.?)")
_EXACT = Context(prec=400)
_SEQ = options("""
    -s --separator=TEXT  what goes between the numbers, if not a newline
    -w --equal-width  pad with zeros
    -f --format=FORMAT  print each as printf would, with one %g, %f or %e
""")
_SEQ_PARSER = OptionParser(_SEQ, in_order=True)


def _emit(proc: Process, data: bytes | str) -> None:
    try:
        proc.write(data)
    except FsError as error:
        raise CommandError(
            f"{'standard output' if proc.program == 'yes' else 'write error'}: {error}"
        ) from None


class Seq(Task, tag="seq"):
    next: Decimal
    increment: Decimal
    last: Decimal
    separator: str
    spec: str
    """For Python's format(), if there is no printf `template`."""
    template: str

    def _batch(self) -> list[str]:
        size = len(self.separator) + len(self.template) + len(format(self.next, self.spec))
        room = (self.last - self.next) / self.increment
        amount = min(int(room), _BATCH_BYTES // (size + 8)) + 1
        start, step = self.next, self.increment
        self.next += amount * step
        if self.template:
            return [Printf([f"{start + i * step:f}"]).format(self.template) for i in range(amount)]
        if self.spec == ".0f":
            return list(map(str, range(int(start), int(self.next), int(step))))
        return [format(start + i * step, self.spec) for i in range(amount)]

    @property
    def is_done(self) -> bool:
        return self.next > self.last if self.increment > 0 else self.next < self.last

    def step(self, proc: Process) -> Progress:
        with localcontext(_EXACT):
            words = self._batch()
        proc.charge(len(words) * (25 if self.template else 1) // 4)
        _emit(proc, self.separator.join(words) + ("\n" if self.is_done else self.separator))
        return 0 if self.is_done else AGAIN


def _check_template(template: str) -> None:
    letters = _DIRECTIVE.findall(template.replace("%%", ""))
    if len(letters) != 1:
        problem = "too many % directives" if letters else "no % directive"
    elif letters[0] not in tuple("eEfFgG"):
        problem = f"unknown %{letters[0]} directive"
    else:
        return
    raise CommandError(f"format {curly(template)} has {problem}")


@command(
    "seq",
    "print a run of numbers",
    usage="[OPTION]... [FIRST [STEP]] LAST",
    options=_SEQ,
    operands=(),
    raw=True,
)
def seq(proc: Process, args: Args) -> Outcome:
    words = args.operands
    for at, word in enumerate(words):
        if word[:1] == "-" and _NUMBER.fullmatch(word) and not {"-s", "--"} & {*words[:at][-1:]}:
            words = (
                [*words[:at], "--", *words[at:]]
                if not at or not _NUMBER.fullmatch(words[0])
                else words
            )
            break
    args = _SEQ_PARSER.parse(words)
    texts = [word for word in args.operands if word != "--"]
    need_operands(texts, 1, 3)
    for text in texts:
        if not _NUMBER.fullmatch(text):
            raise UsageError(f"invalid floating point argument: {curly(text)}")
    *start, last = map(Decimal, texts)
    first, step = (*start, Decimal(1), Decimal(1))[:2]
    if not step:
        raise UsageError(f"invalid Zero increment value: {curly(texts[1])}")
    if "format" in args:
        if "equal-width" in args:
            raise UsageError("format string may not be specified when printing equal width strings")
        _check_template(args["format"])
    places = max(0, *(-int(value.as_tuple().exponent) for value in (first, step)))
    widths = [len(f"{value:.{places}f}") for value in (first, last)]
    widths += [len(text) for text in (texts[0], texts[-1]) if text.isdigit()]
    spec = f"0{max(widths)}" * ("equal-width" in args) + f".{places}f"
    template = value_of(args, "format", "").replace("\\", "\\\\")
    task = Seq(first, step, last, value_of(args, "separator", "\n"), spec, template)
    return 0 if task.is_done else task


class Yes(Task, tag="yes"):
    line: bytes

    def step(self, proc: Process) -> Progress:
        _emit(proc, self.line * max(1, (1024 if proc.isatty() else _BATCH_BYTES) // len(self.line)))
        return AGAIN


@command("yes", "print a line over and over", usage="[TEXT]...", operands=())
def yes(proc: Process, args: Args) -> Outcome:
    return Yes(encode(" ".join(args.operands or ["y"]) + "\n"))
