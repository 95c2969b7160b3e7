"""Shell variables: strings, arrays, attributes, namerefs and the environment."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Final, TypeAlias

from msgspec import DecodeError, Struct, json

from simcore.shell.bash.arithmetic import compile_arithmetic, wrap
from simcore.shell.bash.errors import ExpressionError, ReadOnlyError, ShellError
from simcore.shell.kernel.process import BYTES_PER_FUEL, OverLimit
from simcore.shell.text import encode

MAX_VALUE: Final = 16 << 20
REFERENCE: Final = re.compile(r"([A-Za-z_][A-Za-z0-9_]*)(?:\[(.+)\])?", re.DOTALL)
_SIMPLE_EXPANSION: Final = re.compile(r"\$(\w+)|\$\{(\w+)\}|[\"']")
_OTHER_EXPANSION: Final = re.compile(r"`|\$\(|\$\{(?!\w+\})")
_MAX_INDIRECTION: Final = 8
_MAX_ENVIRONMENT: Final = 256 << 10
_OVERHEAD: Final = 48
_SMALL: Final = 16 << 10


class Indexed(Struct, tag=True, array_like=True):
    """`items` is kept in order of index."""

    items: dict[int, str] = {}

    @property
    def end(self) -> int:
        return next(reversed(self.items), -1) + 1

    def keys(self) -> list[str]:
        return list(map(str, self.items))

    def values(self) -> list[str]:
        return list(self.items.values())


def _digest(key: str) -> int:
    digest = 2166136261
    for byte in encode(key):
        digest = (digest * 16777619 ^ byte) & 1023
    return digest


def in_bash_order(keys: Iterable[str], buckets: int = 1024) -> list[str]:
    """The order in which bash lists a table, so that nobody learns to rely on another."""
    return sorted(keys, key=lambda key: _digest(key) % buckets, reverse=True)[::-1]


class Associative(Struct, tag=True, array_like=True):
    items: dict[str, str] = {}

    def keys(self) -> list[str]:
        return in_bash_order(self.items)

    def values(self) -> list[str]:
        return [self.items[key] for key in self.keys()]


Value: TypeAlias = str | Indexed | Associative
Shadowed: TypeAlias = dict[str, tuple[Value | None, str | None]]
"""The values and attributes that local variables hide."""
Elements: TypeAlias = list[tuple[str | None, bool, str]]
"""The subscript, whether to append, and the value of each element in `name=(...)`."""


def indexed(values: list[str]) -> Indexed:
    return Indexed(dict(enumerate(values)))


def scalar(value: Value | None) -> str | None:
    if isinstance(value, Indexed):
        return value.items.get(0)
    return value.items.get("0") if isinstance(value, Associative) else value


def _weight(value: Value) -> int:
    if isinstance(value, str):
        return len(value) + _OVERHEAD
    return sum(map(len, value.items.values())) + _OVERHEAD * len(value.items)


def copied(value: Value) -> Value:
    if isinstance(value, Indexed):
        return Indexed(value.items.copy())
    return Associative(value.items.copy()) if isinstance(value, Associative) else value


class Variables(Struct, dict=True, omit_defaults=True, eq=False):
    """`attributes` holds the letters of `declare`. A name with no value may have an entry."""

    values: dict[str, Value] = {}
    attributes: dict[str, str] = {}
    options: dict[str, bool] = {}
    """What `set -o` and `shopt` have switched on."""
    hashed: dict[str, tuple[str, int]] = {}
    """Where each program was last found, and how often it has run. Replace it to change it."""
    hidden_exports: dict[str, str] = {}
    """What programs get for a variable while an unset local hides it. Replace it to change it."""
    environment_changed: bool = False
    has_arrays: bool = False
    evaluating: int = 0
    weight: int = 0
    """Roughly the size of all values when it was last measured. `gained` is what came since."""
    gained: int = 0

    def charge(self, fuel: int) -> None:
        raise NotImplementedError

    def report(self, message: str) -> None:
        raise NotImplementedError

    def dynamic(self, name: str) -> Value | None:
        """The value of a variable that the shell computes, such as RANDOM."""
        raise NotImplementedError

    def set_dynamic(self, name: str, value: str) -> bool:
        raise NotImplementedError

    def _gain(self, size: int) -> None:
        """Call before storing. Weighing is slow, so it waits until the total may have doubled."""
        self.gained += size
        if self.gained > min(self.weight + _SMALL, MAX_VALUE // 2):
            weight = sum(map(_weight, self.values.values()))
            self.charge(len(self.values) // 4)
            if weight + size > 2 * MAX_VALUE:
                raise OverLimit(f"more than {2 * MAX_VALUE >> 20} MB of variables")
            self.weight, self.gained = weight + size, 0

    def flags(self, name: str) -> str:
        value = self.values.get(name)
        kind = "a" if isinstance(value, Indexed) else "A" if isinstance(value, Associative) else ""
        letters = self.attributes.get(name, "") + kind
        return "".join(letter for letter in "aAinrtxlu" if letter in letters)

    def set_flags(self, name: str, add: str = "", remove: str = "") -> None:
        letters = self.attributes.get(name, "") + add
        self.environment_changed |= "x" in letters
        self.attributes[name] = "".join(sorted(set(letters) - set(remove)))

    def resolve(self, name: str, subscript: str | None = None) -> tuple[str, str | None]:
        """Follow namerefs."""
        for _ in range(_MAX_INDIRECTION):
            target = self.values.get(name) if "n" in self.attributes.get(name, "") else None
            found = REFERENCE.fullmatch(target) if isinstance(target, str) else None
            if not found:
                return name, subscript
            name, subscript = found[1], subscript or found[2]
        raise ShellError(f"warning: {name}: circular name reference")

    def lookup(self, name: str) -> Value | None:
        if "n" in self.attributes.get(name, ""):
            name, subscript = self.resolve(name)
            if subscript is not None:
                return self.get(name, subscript)
        value = self.values.get(name)
        return self.dynamic(name) if value is None else value

    def get(self, name: str, subscript: str | None = None) -> str | None:
        value = self.lookup(name)
        if subscript is None:
            return value if isinstance(value, str) else scalar(value)
        if isinstance(value, Associative):
            return value.items.get(subscript)
        array = indexed([value]) if isinstance(value, str) else value or Indexed()
        index = self._index(array, subscript)
        if index < 0:
            self.report(f"{name}: bad array subscript")
        return array.items.get(index)

    def _index(self, array: Indexed, subscript: str) -> int:
        index = self.calculate(subscript)
        return index if index >= 0 else index + array.end

    def is_associative(self, name: str) -> bool:
        return "A" in self.flags(self.resolve(name)[0])

    def expand_subscript(self, text: str) -> str:
        """For a subscript that reaches a builtin unexpanded, as in `unset 'a[$i]'`."""
        if _OTHER_EXPANSION.search(text):
            raise ShellError(f"{text}: the simulator cannot expand this subscript: use a variable")
        return _SIMPLE_EXPANSION.sub(lambda found: self.get(found[1] or found[2] or "") or "", text)

    def assign(
        self, name: str, value: str, subscript: str | None = None, append: bool = False
    ) -> None:
        self.charge(1 + len(value) // BYTES_PER_FUEL)
        self._gain(len(value) + len(subscript or "") + _OVERHEAD)
        flags = self.attributes.get(name, "")
        if flags:
            if "n" in flags:
                name, subscript = self.resolve(name, subscript)
                flags = self.attributes.get(name, "")
            if "r" in flags:
                raise ReadOnlyError(name)
            self.environment_changed |= "x" in flags
        if name == "PATH":
            self.hashed = {}
        old = self.values.get(name)
        if old is None and self.set_dynamic(name, value):
            return
        if subscript == "" and "A" in flags:
            raise ShellError(f"{name}[]: bad array subscript")
        if subscript is not None or not isinstance(old, str | None) or "a" in flags.lower():
            self._assign_element(name, self.array(name), subscript or "0", value, append)
            return
        if "allexport" in self.options:
            self.set_flags(name, "x")
        self.values[name] = self._converted(flags, old, value, append) if flags or append else value

    def _converted(self, flags: str, old: str | None, value: str, append: bool) -> str:
        if "i" in flags:
            return str(wrap(self.calculate(value) + (self.calculate(old or "") if append else 0)))
        if append and old:
            value = old + value
            self.charge(len(value) // 2048)
            if len(value) > MAX_VALUE:
                raise OverLimit(f"a value of more than {MAX_VALUE >> 20} MB")
        return value.lower() if "l" in flags else value.upper() if "u" in flags else value

    def array(self, name: str) -> Indexed | Associative:
        """The variable as an array, which it is from now on."""
        value = self.values.get(name)
        if isinstance(value, Indexed | Associative):
            return value
        array: Indexed | Associative
        if "A" in self.attributes.get(name, ""):
            array = Associative({} if value is None else {"0": value})
        else:
            array = indexed([] if value is None else [value])
        self.values[name], self.has_arrays = array, True
        return array

    def _assign_element(
        self, name: str, array: Indexed | Associative, subscript: str, value: str, append: bool
    ) -> int:
        flags = self.attributes.get(name, "")
        if isinstance(array, Associative):
            array.items[subscript] = self._converted(
                flags, array.items.get(subscript), value, append
            )
            return 0
        index = self._index(array, subscript)
        if index < 0:
            raise ShellError(f"{name}[{subscript}]: bad array subscript")
        out_of_order = index < array.end and index not in array.items
        array.items[index] = self._converted(flags, array.items.get(index), value, append)
        if out_of_order:
            self.charge(len(array.items) // 8)
            array.items = dict(sorted(array.items.items()))
        return index

    def assign_elements(self, name: str, elements: Elements, append: bool = False) -> None:
        name = self.resolve(name)[0]
        if "r" in self.attributes.get(name, ""):
            raise ReadOnlyError(name)
        self.charge(3 * len(elements))
        self._gain(sum([len(value) + _OVERHEAD for _, _, value in elements]))
        array = self.array(name)
        if not append:
            array.items.clear()
        if isinstance(array, Associative) and elements and elements[0][0] is None:
            words = [value for _, _, value in elements]
            elements = [
                (key, False, v) for key, v in zip(words[::2], [*words[1::2], ""], strict=False)
            ]
        position = array.end if isinstance(array, Indexed) else 0
        for subscript, adds, value in elements:
            if subscript is None and isinstance(array, Associative):
                raise ShellError(
                    f"{name}: {value}: must use subscript when assigning associative array"
                )
            key = str(position) if subscript is None else subscript
            position = self._assign_element(name, array, key, value, adds) + 1

    def assign_list(self, name: str, values: list[str]) -> None:
        self.assign_elements(name, [(None, False, value) for value in values])

    def unset(self, name: str, subscript: str | None = None) -> None:
        flags = self.attributes.get(name, "")
        if "r" in flags:
            raise ReadOnlyError(name)
        value = self.values.get(name)
        if isinstance(value, Associative) and subscript is not None:
            value.items.pop(subscript, None)
        elif isinstance(value, Indexed) and subscript in ("@", "*"):
            value.items.clear()
        elif isinstance(value, Indexed) and subscript is not None:
            value.items.pop(self._index(value, subscript), None)
        elif subscript in (None, "0"):
            self.values.pop(name, None)
            self.attributes.pop(name, None)
            self.hashed = {} if name == "PATH" else self.hashed
            self.environment_changed |= "x" in flags

    def shadow(self, name: str, shadowed: Shadowed) -> None:
        """Hide the variable behind a new, unset one, until `reveal`."""
        if name in shadowed:
            return
        flags = self.attributes.get(name)
        if flags and "r" in flags:
            raise ReadOnlyError(name)
        shadowed[name] = self.values.pop(name, None), flags
        self.attributes[name] = "x" if flags and "x" in flags else ""
        self.environment_changed |= bool(self.attributes[name])
        if self.attributes[name] and isinstance(value := shadowed[name][0], str):
            self.hidden_exports = self.hidden_exports | {name: value}
        if name == "PATH":
            self.hashed = {}

    def reveal(self, shadowed: Shadowed) -> None:
        for name, (value, flags) in shadowed.items():
            self.values.pop(name, None)
            self.environment_changed |= "x" in self.attributes.pop(name, "") + (flags or "")
            if value is not None:
                self.values[name] = value
                if name in self.hidden_exports:
                    self.hidden_exports = {
                        k: v for k, v in self.hidden_exports.items() if k != name
                    }
            if name == "PATH":
                self.hashed = {}
            if flags is not None:
                self.attributes[name] = flags

    def exported(self) -> dict[str, str]:
        self.charge(len(self.attributes) // 8)
        known = self.hidden_exports | self.values if self.hidden_exports else self.values
        names = [name for name, flags in self.attributes.items() if "x" in flags]
        values = ((name, known[name] if name in known else self.dynamic(name)) for name in names)
        environment = {name: value for name, value in values if isinstance(value, str)}
        if sum(map(len, environment.values())) > _MAX_ENVIRONMENT:
            raise OverLimit(f"more than {_MAX_ENVIRONMENT >> 10} kB of exported variables")
        return environment

    def calculate(self, text: str) -> int:
        if text.isascii() and text.isdigit() and len(text) < 19 and (text[0] != "0" or text == "0"):
            return int(text)
        self.charge(2 + len(text) // 2)
        if self.evaluating >= _MAX_INDIRECTION:
            raise ExpressionError(
                f'{text}: expression recursion level exceeded (error token is "{text}")'
            )
        self.evaluating += 1
        try:
            return compile_arithmetic(text)(self)
        finally:
            self.evaluating -= 1

    def number(self, name: str, subscript: str | None) -> int:
        text = self.get(name, subscript and self.expand_subscript(subscript))
        if text is None and subscript is None and "nounset" in self.options:
            raise ShellError(f"{name}: unbound variable", fatal=True)
        return self.calculate(text) if text else 0

    def settle_subscript(self, name: str, subscript: str) -> str:
        subscript = self.expand_subscript(subscript)
        return subscript if self.is_associative(name) else str(self.calculate(subscript))

    def set_number(self, name: str, subscript: str | None, value: int) -> None:
        self.assign(name, str(value), subscript)


def pack_elements(elements: Elements) -> str:
    """`(...)` as part of an argument. No other word can hold the NUL that marks it."""
    return "\0" + json.encode(elements).decode()


def unpack_elements(value: str) -> Elements | None:
    try:
        return json.decode(value[1:], type=Elements) if value.startswith("\0") else None
    except DecodeError:  # a function called `declare` has edited its arguments
        return []
