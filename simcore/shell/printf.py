"""The formats of printf(1)."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Final

from simcore.shell.escapes import expand_escapes
from simcore.shell.kernel.process import OverLimit
from simcore.shell.quoting import backslash_quote
from simcore.shell.text import decode, encode

MAX_OUTPUT: Final = 16 << 20

_DIRECTIVE: Final = re.compile(
    r"%([-+ #0']*)(\*|[0-9]*)(?:\.(\*|[0-9]*))?[hlLjzt]*(\([^)]{0,200}\)T|.?)", re.DOTALL
)
_INTEGER: Final = re.compile(r"\s*([-+]?)(?:0[xX]([0-9a-fA-F]+)|(0[0-7]*)|([0-9]+))")
_REAL: Final = re.compile(
    r"\s*[-+]?(?:(?:[0-9]{1,400}\.?[0-9]{0,400}|\.[0-9]{1,400})(?:e[-+]?[0-9]{1,3})?|inf|nan)", re.I
)
_EXACT: Final = Context(prec=2000)


@lru_cache(maxsize=256)
def _split(template: str) -> list[str | re.Match[str]]:
    pieces: list[str | re.Match[str]] = []
    at = 0
    for directive in _DIRECTIVE.finditer(template):
        pieces.append(expand_escapes(template[at : directive.start()])[0])
        pieces.append("%" if directive[0] == "%%" else directive)
        at = directive.end()
    return [piece for piece in (*pieces, expand_escapes(template[at:])[0]) if piece]


def _long_double(text: str) -> Decimal:
    """The nearest number with a 64-bit mantissa, which decides how 2.675 is rounded."""
    exact = Fraction(text)
    if not exact:
        return Decimal(text)
    exponent = abs(exact.numerator).bit_length() - exact.denominator.bit_length()
    scale = Fraction(2) ** (64 - exponent - (abs(exact) >= Fraction(2) ** exponent))
    near = round(exact * scale) / scale
    return _EXACT.divide(near.numerator, near.denominator)


class Printf:
    """One run of printf. `complaints` are its messages, without the program's name.

    `format_time(template, seconds)` serves `%(...)T`, where -1 means now.
    """

    def __init__(
        self, arguments: Sequence[str], format_time: Callable[[str, int], str] | None = None
    ) -> None:
        self.complaints: list[str] = []
        self._arguments = list(reversed(arguments))
        self._format_time = format_time
        self._stopped = False
        self._output: list[str] = []
        self._complained_after: list[int] = []

    def format(self, template: str) -> str:
        """Use the template again and again until the arguments are used up."""
        output, size = self._output, 0
        while True:
            before = len(self._arguments)
            for piece in _split(template):
                output.append(piece if isinstance(piece, str) else self._convert(piece))
                size += len(output[-1]) + 8
                if size > MAX_OUTPUT:
                    raise OverLimit(f"more than {MAX_OUTPUT >> 20} MB of output")
                if self._stopped:
                    return "".join(output)
            if len(self._arguments) in (0, before):
                return "".join(output)

    def in_order(self) -> Iterator[tuple[str, str]]:
        """After `format`: each complaint, with the whole lines that were written before it."""
        text, done = "", 0
        for position, complaint in zip(self._complained_after, self.complaints, strict=True):
            lines, newline, text = (text + "".join(self._output[done:position])).rpartition("\n")
            done = position
            yield lines + newline, complaint
        yield text + "".join(self._output[done:]), ""

    def _complain(self, message: str) -> None:
        self.complaints.append(message)
        self._complained_after.append(len(self._output))

    def _next(self) -> str:
        return self._arguments.pop() if self._arguments else ""

    def _size(self, text: str) -> int:
        size = self._integer() if text == "*" else int(text[:12] or 0)
        if abs(size) > MAX_OUTPUT:
            raise OverLimit(f"more than {MAX_OUTPUT >> 20} MB of output")
        return size

    def _convert(self, directive: re.Match[str]) -> str:
        flags, width_text, precision_text, kind = directive.groups()
        width = self._size(width_text) if width_text else 0
        precision = -1 if precision_text is None else self._size(precision_text)
        if width < 0:
            flags, width = flags + "-", -width
        if kind and kind in "diouxX":
            return self._whole(kind, flags, width, precision)
        if kind and kind in "eEfFgG":
            return self._real(kind, flags, width, 6 if precision < 0 else min(precision, 1000))
        text = self._text(kind, directive[0])
        if self._stopped and kind != "b":
            return ""
        if precision >= 0:
            text = decode(encode(text)[:precision])
        padding = " " * (width - len(encode(text))) if width else ""
        return text + padding if "-" in flags else padding + text

    def _text(self, kind: str, directive: str) -> str:
        if kind == "s":
            return self._next()
        if kind == "b":
            text, self._stopped = expand_escapes(self._next(), "argument")
            return text
        if kind == "c":
            return decode(encode(self._next())[:1] or b"\0")
        if kind in ("q", "Q"):
            return backslash_quote(self._next())
        if len(kind) > 1 and self._format_time:
            return self._format_time(kind[1:-2] or "%X", self._integer() if self._arguments else -1)
        self._stopped = True
        problem = "not supported by the simulator" if kind in "aA" else "invalid format character"
        self._complain(
            f"`{kind[0]}': {problem}" if kind else f"`{directive}': missing format character"
        )
        return ""

    def _integer(self) -> int:
        text = self._next()
        if text[:1] in ("'", '"', ""):
            return ord(text[1:2] or "\0")
        found = _INTEGER.match(text)
        if not found or found.end() < len(text):
            base = "octal " if re.match("0[0-9]", text) else "hex " if text[:2] == "0x" else ""
            self._complain(f"{text}: invalid {base}number")
        if not found:
            return 0
        sign, hexadecimal, octal, decimal = found.groups()
        value = (
            int(hexadecimal, 16) if hexadecimal else int(octal, 8) if octal else int(decimal[:30])
        )
        return max(-value, -(1 << 63)) if sign == "-" else min(value, (1 << 64) - 1)

    def _whole(self, kind: str, flags: str, width: int, precision: int) -> str:
        value = self._integer()
        if kind in "di":
            value = min(value, (1 << 63) - 1)
            digits, prefix = str(abs(value)), _sign(value < 0, flags)
        else:
            digits = format(value % (1 << 64), "d" if kind == "u" else kind)
            marked = "#" in flags and value and kind != "u"
            prefix = "0" + kind.replace("o", "") if marked else ""
        if precision >= 0:
            digits, flags = digits.lstrip("0").zfill(precision), flags.replace("0", "")
        return _pad(prefix, digits, flags, width)

    def _real(self, kind: str, flags: str, width: int, precision: int) -> str:
        text = self._arguments[-1] if self._arguments else ""
        if text[:1] in ("'", '"', "") or text[:2] == "0x":
            number = str(self._integer())
        else:
            found = _REAL.match(self._next())
            number = found[0].strip() if found else "0"
            if not found or found.end() < len(text):
                self._complain(f"{text}: invalid number")
        if kind in "fF" and number[-1] not in "fnFN":
            digits = format(_long_double(number).copy_abs(), f".{precision}f")
        else:
            digits = format(abs(float(number)), f"{'#' * ('#' in flags)}.{precision}{kind}")
        return _pad(_sign(number[0] == "-", flags), digits, flags, width)


def _sign(negative: bool, flags: str) -> str:
    return "-" if negative else "+" if "+" in flags else " " if " " in flags else ""


def _pad(prefix: str, digits: str, flags: str, width: int) -> str:
    if "-" in flags:
        return (prefix + digits).ljust(width)
    if "0" in flags:
        return prefix + digits.rjust(width - len(prefix), "0")
    return (prefix + digits).rjust(width)
