"""The variables, arrays and current record of a running awk program."""

import re
from typing import TYPE_CHECKING, Final

from msgspec import Struct

from simcore.shell.commands.awk.values import (
    Array,
    FatalError,
    Value,
    check_size,
    from_input,
    is_true,
    regex_of,
    to_integer,
    to_text,
)
from simcore.shell.kernel.process import LONG_STEP_FUEL, Process
from simcore.shell.regex import Regex, fuel_to_compile, group
from simcore.shell.text import decode, encode

SPECIAL: Final[dict[str, Value]] = {
    "NR": 0.0, "FNR": 0.0, "FS": " ", "OFS": " ", "ORS": "\n", "RS": "\n", "RT": "",
    "SUBSEP": "\x1c", "CONVFMT": "%.6g", "OFMT": "%.6g", "FILENAME": "", "RSTART": 0.0,
    "RLENGTH": 0.0, "IGNORECASE": 0.0, "FPAT": "[^[:space:]]+", "FIELDWIDTHS": "", "ARGC": 0.0,
    "ARGIND": 0.0, "ERRNO": "",
}  # fmt: skip
SPLITTERS: Final = ("FS", "FPAT", "FIELDWIDTHS")
_WORDS: Final = re.compile(r"[^ \t\n]+").findall


class Call(Struct, array_like=True):
    """What a function's return goes back to, and the local arrays that end with it."""

    at: int
    locals: list[Value]
    result: int
    arrays: list[int]


class Memory(Struct, dict=True):
    globals: dict[str, Value]
    locals: list[Value]
    """The current function's parameters, then the compiler's temporary values."""
    arrays: dict[int, Array] = {}
    last_array: int = 0
    calls: list[Call] = []
    record: str | None = ""
    """None if a field has changed since it was last put together."""
    fields: list[Value] | None = None
    """None until one is needed."""
    splitter: str = "FS"
    """Which of SPLITTERS was assigned last."""
    split_by: tuple[str, Value] = ("FS", " ")
    joiner: Value = " "
    output: list[str] = []
    warnings: list[str] = []
    patterns: list[str] = []
    seed: float = 1.0
    random_state: int = 1
    now: int = 0
    fuel: int = 0
    """Spent in this turn."""

    if TYPE_CHECKING:
        # Each turn sets it. It is no field, and so is not stored.
        @property
        def proc(self) -> Process: ...
        @proc.setter
        def proc(self, proc: Process) -> None: ...

    def charge(self, fuel: int) -> None:
        self.fuel += fuel
        if self.fuel > LONG_STEP_FUEL:
            self.proc.check_fuel(self.fuel)

    def pay_for(self, new: Value, old: Value = None) -> None:
        """The kernel's bound on memory relies on growth costing fuel."""
        if type(new) in (str, bytes):
            self.fuel += max(len(new) - (len(old) if type(old) is str else 0), 0) // 64

    def text(self, value: Value) -> str:
        return value if type(value) is str else to_text(value, self.globals["CONVFMT"])

    def paid_pattern(self, pattern: str) -> str:
        """A computed pattern has to be compiled, unless it is among the last few."""
        if pattern not in self.patterns:
            self.charge(fuel_to_compile(pattern))
            self.patterns = [pattern, *self.patterns[:31]]
        return pattern

    def choose_splitter(self, name: str) -> tuple[dict[str, Value], str]:
        """The place of one of SPLITTERS, which is about to be assigned."""
        self.splitter = name
        return self.globals, name

    def regex(self, pattern: str) -> Regex:
        return regex_of(pattern, is_true(self.globals["IGNORECASE"]))

    def new_array(self, items: Array | None = None) -> int:
        self.last_array += 1
        self.arrays[self.last_array] = items or {}
        return self.last_array

    def array(self, value: Value) -> Array:
        if type(value) is not int or value not in self.arrays:
            raise FatalError("attempt to use scalar as array")
        return self.arrays[value]

    def release(self, values: list[Value]) -> None:
        """Free the arrays among these values, and the arrays inside those."""
        while values:
            self.fuel += 1
            inner = [self.arrays.pop(value, {}) for value in values if type(value) is int]
            values = [value for array in inner for value in array.values()]

    def refill(self, array: Array, values: list[Value]) -> float:
        self.charge(len(values) + len(array) // 8)
        self.release([*array.values()])
        array.clear()
        array.update(zip(map(str, range(1, len(values) + 1)), values, strict=True))
        return float(len(values))

    def split(self, text: str, separator: str, is_regex: bool = False) -> list[str]:
        if separator == " " and not is_regex:
            spaced = text.replace("\t", " ")
            pieces = spaced.split() if spaced.isprintable() else _WORDS(text)
        elif not text or not separator:
            pieces = list(text)
        elif len(separator) == 1 and not is_regex:
            pieces = text.split(separator)
        else:
            regex = self.regex(self.paid_pattern(separator))
            pieces = [*map(decode, regex.split(encode(text), self.charge)[::2])]
        self.fuel += 1 + len(text) // 64 + len(pieces) // 8
        return pieces

    def matches(self, text: str, pattern: str) -> list[str]:
        data = encode(text)
        found = self.regex(self.paid_pattern(pattern)).find_all(data, self.charge) if text else ()
        return [decode(group(data, each)) for each in found]

    def set_record(self, text: str) -> None:
        self.record, self.fields = text, None
        self.split_by = self.splitter, self.globals[self.splitter]

    def whole_record(self) -> str:
        if self.record is None:
            joiner, texts = self.text(self.joiner), [*map(self.text, self.fields or [])]
            check_size(size := sum(map(len, texts)) + len(joiner) * len(texts))
            self.fuel += len(texts) // 4 + size // 64
            self.record = joiner.join(texts)
        return self.record

    def all_fields(self) -> list[Value]:
        if self.fields is None:
            (splitter, setting), record = self.split_by, self.record or ""
            how = self.text(setting)
            if splitter == "FPAT":
                self.fields = self.matches(record, how)
            elif splitter == "FIELDWIDTHS":
                self.fields = _fixed_fields(record, how)
            elif self.globals["RS"] == "" and len(how) == 1:
                lines = record.split("\n")
                self.fields = [field for line in lines for field in self.split(line, how)]
            else:
                self.fields = self.split(record, how)
        return self.fields

    def field(self, number: int) -> Value:
        """Text as it stands, or a number that was assigned."""
        if number > 0:
            fields = self.fields or self.all_fields()
            return fields[number - 1] if number <= len(fields) else ""
        if number:
            raise FatalError(f"attempt to access field {number}")
        return self.whole_record()

    def __getitem__(self, number: int | None) -> Value:
        """Fields are assigned to as items of the memory; None stands for NF."""
        if number is None:
            return float(len(self.all_fields()))
        value = self.field(number)
        return from_input(value) if type(value) is str else value

    def __setitem__(self, number: int | None, value: Value) -> None:
        if number == 0:
            self.set_record(self.text(value))
            return
        fields, count = self.all_fields(), to_integer(value) if number is None else number
        if count < 0:
            raise FatalError(
                f"attempt to access field {count}" if number else "NF set to negative value"
            )
        self.charge(max(count - len(fields), 0))
        fields += [""] * (count - len(fields))
        if number is None:
            del fields[count:]
        else:
            fields[number - 1] = value if type(value) is float else self.text(value)
        self.record, self.joiner = None, self.globals["OFS"]


def _fixed_fields(record: str, widths: str) -> list[str]:
    fields, at = [], 0
    for word in widths.split():
        if not (found := re.fullmatch(r"(?:([0-9]{1,9}):)?([0-9]{1,9}|\*)", word)):
            raise FatalError(f"invalid FIELDWIDTHS value, near `{word}'")
        start = at + int(found[1] or 0)
        at = len(record) if found[2] == "*" else start + int(found[2])
        fields += [record[start:at]] * (start < len(record))
    return fields
