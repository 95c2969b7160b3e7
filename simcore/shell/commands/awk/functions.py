"""awk's built-in functions that need no input or output."""

import math
import operator
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache, reduce
from typing import Final

from simcore.shell.clock import format_time, millis, moment, zone_named
from simcore.shell.commands.awk.memory import Memory
from simcore.shell.commands.awk.values import (
    Array,
    FatalError,
    Value,
    check_size,
    from_input,
    is_true,
    sprintf,
    to_integer,
    to_number,
    to_text,
)
from simcore.shell.locales import counts_bytes
from simcore.shell.regex import group
from simcore.shell.text import decode, encode

_WORD: Final = (1 << 64) - 1
_TYPES: Final = {float: "number", str: "string", bytes: "strnum", int: "array"}


def power(base: float, exponent: float) -> float:
    try:
        return math.pow(base, exponent)
    except OverflowError:
        return -math.inf if base < 0 and exponent % 2 == 1 else math.inf
    except ValueError:
        return math.nan if base else math.inf


def divide(left: float, right: float) -> float:
    if not right:
        raise FatalError("division by zero attempted")
    return left / right


def remainder(left: float, right: float) -> float:
    if not right:
        raise FatalError("division by zero attempted in `%'")
    return math.fmod(left, right) if math.isfinite(left) else math.nan


def _real(function: Callable[..., float]) -> Callable[..., float]:
    def call(m: Memory, *values: Value) -> float:
        numbers = [*map(to_number, values)]
        try:
            return float(function(*numbers))
        except OverflowError:
            return math.copysign(math.inf, numbers[0])
        except ValueError:
            if numbers[0] < 0:
                shown = to_text(numbers[0])
                m.warnings.append(f"{function.__name__}: received negative argument {shown}")
            return math.nan if numbers[0] else -math.inf

    return call


def _bitwise(operation: Callable[[int, int], int]) -> Callable[..., float]:
    def call(m: Memory, *values: Value) -> float:
        numbers = [*map(to_integer, values)]
        if min(numbers) < 0:
            raise FatalError("negative values are not allowed")
        return float(reduce(operation, numbers) & _WORD)

    return call


def _length(m: Memory, value: Value) -> float:
    if type(value) is int:
        return float(len(m.array(value)))
    text = m.text(value)
    return float(len(text if text.isascii() or not counts_bytes(m.proc.env.get) else encode(text)))


def _substr(m: Memory, value: Value, start: Value, length: Value = math.inf) -> str:
    first = max(to_integer(start), 1) - 1
    return m.text(value)[first : first + max(to_integer(length), 0)]


def _index(m: Memory, value: Value, wanted: Value) -> float:
    text, part = m.text(value), m.text(wanted)
    m.charge(len(text) // 64)
    if is_true(m.globals["IGNORECASE"]):
        text, part = text.lower(), part.lower()
    return float(text.find(part) + 1)


def split(m: Memory, is_regex: bool, value: Value, array: int, how: Value, gaps: int = 0) -> float:
    text, separator = m.text(value), m.text(how)
    if gaps:
        pattern = separator if is_regex or separator[1:] else re.escape(separator)
        trimmed = text.strip(" \t\n") if pattern == r"\ " else text
        m.refill(m.array(gaps), m.matches(trimmed, "[ \t\n]+" if pattern == r"\ " else pattern))
    return m.refill(m.array(array), [*map(from_input, m.split(text, separator, is_regex))])


def _patsplit(m: Memory, value: Value, array: int, pattern: Value = None, gaps: int = 0) -> float:
    if gaps:
        raise FatalError("the simulator does not support a fourth argument of patsplit")
    found = m.matches(m.text(value), m.text(m.globals["FPAT"] if pattern is None else pattern))
    return m.refill(m.array(array), [*map(from_input, found)])


def _match(m: Memory, value: Value, pattern: Value, array: int = 0) -> float:
    data, regex = encode(m.text(value)), m.regex(m.text(pattern))
    m.charge(5 + len(data) // 64)
    found = regex.search(data, m.charge)
    spans = [found.span(number) for number in range(regex.groups + 1)] if found else []
    places = [(len(decode(data[:a])) + 1.0, float(len(decode(data[a:b])))) for a, b in spans]
    m.globals["RSTART"], m.globals["RLENGTH"] = place = places[0] if places else (0.0, -1.0)
    if array:
        m.refill(groups := m.array(array), [])
        for number, (start, end) in enumerate(spans):
            if start >= 0:
                key = f"{number}{m.text(m.globals['SUBSEP'])}"
                groups[str(number)] = from_input(decode(data[start:end]))
                groups[f"{key}start"], groups[f"{key}length"] = places[number]
    return place[0]


@lru_cache(maxsize=64)
def _template(text: str, groups: bool) -> list[bytes | int]:
    """A replacement as text and the numbers of groups."""
    template: list[bytes | int] = []
    for piece in re.findall(
        r"(?s)\\.|[^\\&]+|." if groups else r"\\\\(?=\\*&)|\\&|[^\\&]+|.", text
    ):
        escaped = piece[1:] if piece[0] == "\\" else ""
        if piece == "&" or (escaped and escaped in "0123456789"):
            template.append(int(escaped or 0))
        else:
            template.append(encode(escaped or piece))
    return template


def substitute(
    m: Memory, pattern: str, new: str, text: str, which: int, groups: bool = False
) -> tuple[str, float]:
    """Replace the match with that number, or for 0 every match. With `groups`, \\1 is a group."""
    regex, data, template = m.regex(pattern), encode(text), _template(new, groups)
    parts, at, size, count = [], 0, len(data), 0
    for number, found in enumerate(regex.find_all(data, m.charge), 1):
        if which in (0, number):
            start, end = found.span()
            added = [
                piece if isinstance(piece, bytes) else group(data, found, piece)
                for piece in template
                if isinstance(piece, bytes) or piece <= regex.groups
            ]
            parts += [data[at:start], *added]
            at, size, count = end, size + sum(map(len, added)), count + 1
            check_size(size)
            m.charge(3 + len(template) // 4)
            if which:
                break
    m.charge(2 + size // 64)
    return decode(b"".join(parts) + data[at:]), float(count)


def _gensub(m: Memory, pattern: Value, new: Value, how: Value, value: Value) -> str:
    which = 0 if m.text(how)[:1] in ("g", "G") else max(to_integer(how), 1)
    return substitute(m, m.text(pattern), m.text(new), m.text(value), which, groups=True)[0]


def _sprintf(m: Memory, template: Value, *values: Value) -> str:
    m.fuel += 2 * len(values)
    return sprintf(m.text(template), list(values), m.globals["CONVFMT"])


def _rand(m: Memory) -> float:
    """SplitMix64, whose whole state is one number."""
    mixed = m.random_state = (m.random_state + 0x9E3779B97F4A7C15) & _WORD
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 & _WORD
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB & _WORD
    return ((mixed ^ mixed >> 31) >> 11) / (1 << 53)


def _srand(m: Memory, *seed: Value) -> float:
    old, m.seed = m.seed, float(to_integer(seed[0]) if seed else m.now // 1000)
    m.random_state = int(m.seed) & _WORD
    return old


def _zone(m: Memory, is_utc: Value) -> tzinfo:
    return UTC if is_true(is_utc) else zone_named(m.text(m.array(m.globals["ENVIRON"]).get("TZ")))


def _strftime(
    m: Memory, template: Value = "%a %b %e %H:%M:%S %Z %Y", when: Value = None, is_utc: Value = None
) -> str:
    m.charge(20 + 2 * len(m.text(template)))
    try:
        time = moment(m.now if when is None else to_integer(when) * 1000, _zone(m, is_utc))
    except (OverflowError, ValueError):
        raise FatalError("the simulator knows only the years 1 to 9999") from None
    return format_time(m.text(template), time)


def _mktime(m: Memory, value: Value, is_utc: Value = None) -> float:
    m.charge(10)
    try:
        year, month, day, hour, minute, second = map(int, m.text(value).split()[:6])
        years, month = divmod(month - 1, 12)
        start = datetime(year + years, month + 1, 1, tzinfo=_zone(m, is_utc))
        time = start + timedelta(day - 1, hours=hour, minutes=minute, seconds=second)
        return float(millis(time) // 1000)
    except (OverflowError, ValueError):
        return -1.0


def ordered_keys(m: Memory, array: Array, order: str) -> list[str]:
    """`order` is as for PROCINFO["sorted_in"]. Without one, whole numbers come in order."""
    m.charge(2 + len(array) * (2 if order else 1) // 2)
    if order in ("", "@unsorted"):
        return sorted(array, key=lambda key: (len(key), key) if key.isdigit() else (0, ""))
    if not (found := re.fullmatch(r"@(ind|val)_(str|num|type)_(asc|desc)", order)):
        raise FatalError(f"the simulator sorts only in the built-in orders, not by `{order}'")

    def rank(key: str) -> tuple[bool, float, str, str]:
        value = key if found[1] == "ind" else array[key]
        is_text = found[2] == "str" or (found[2] == "type" and type(value) is str)
        return is_text, 0 if is_text else to_number(value), m.text(value), key

    return sorted(array, key=rank, reverse=found[3] == "desc")


def _asort(m: Memory, source: int, target: int = 0, order: Value = "@val_type_asc") -> float:
    array = m.array(source)
    values = [array[key] for key in ordered_keys(m, array, m.text(order))]
    return m.refill(m.array(target or source), values)


def _asorti(m: Memory, source: int, target: int = 0, order: Value = "@ind_str_asc") -> float:
    return m.refill(m.array(target or source), [*ordered_keys(m, m.array(source), m.text(order))])


def literal_number(text: str) -> float:
    if found := re.match(r"\s*0(?:[xX]([0-9a-fA-F]{1,16})|([0-7]{1,22})(?![0-9.eE]))", text):
        return float(int(found[1] or found[2], 16 if found[1] else 8))
    return to_number(text)


FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {
    "length": _length, "substr": _substr, "index": _index, "patsplit": _patsplit, "match": _match,
    "gensub": _gensub, "sprintf": _sprintf, "rand": _rand, "srand": _srand, "asort": _asort,
    "asorti": _asorti, "strftime": _strftime, "mktime": _mktime, "int": _real(math.trunc),
    **{name: _real(getattr(math, name)) for name in ("sin", "cos", "atan2", "exp", "log", "sqrt")},
    "and": _bitwise(operator.and_), "or": _bitwise(operator.or_), "xor": _bitwise(operator.xor),
    "lshift": _bitwise(lambda a, b: a << min(b, 64)), "rshift": _bitwise(operator.rshift),
    "compl": lambda m, value: float(~to_integer(value) & (1 << 53) - 1),
    "tolower": lambda m, value: m.text(value).lower(),
    "toupper": lambda m, value: m.text(value).upper(),
    "strtonum": lambda m, v: v if type(v) is float else literal_number(m.text(v)),
    "systime": lambda m: float(m.now // 1000),
    "isarray": lambda m, value: float(type(value) is int),
    "typeof": lambda m, value: _TYPES.get(type(value), "untyped"),
    "fflush": lambda m, *names: 0.0,
}  # fmt: skip
ARRAY_ARGUMENTS: Final = {
    "split": (1, 3), "patsplit": (1, 3), "match": (2,), "asort": (0, 1), "asorti": (0, 1),
}  # fmt: skip
