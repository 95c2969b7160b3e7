"""The one option parser. It follows getopt_long(3), and words its complaints as glibc does."""

from collections.abc import Iterable, Sequence

from simcore.shell.text import decode, encode


class OptionError(Exception):
    """`str(error)` is the complaint, without the program's name."""

    def __init__(self, message: str, letter: str = "-") -> None:
        super().__init__(message)
        self.letter = letter


class Option:
    """One option, written as in a manual.

    `Option("-a --all")` is a flag, `Option("-n --lines=NUM")` and `Option("-e SCRIPT")` need a
    value, and `Option("--color[=WHEN]")` or `Option("-i[SUFFIX]")` may have one attached.
    Further spellings are aliases. Its `key` is the first long name, or else the first letter.
    `complete` is the kind of its value ("path", "job", ...), or the words that it can be.
    An option without `help` is accepted but not listed.
    """

    __slots__ = ("complete", "help", "key", "letters", "names", "optional", "spec", "value_name")

    def __init__(self, spec: str, help: str = "", complete: str | tuple[str, ...] = "") -> None:
        self.spec = spec
        self.help = help
        self.complete = complete
        self.optional = spec.endswith("]") and "[" in spec.partition("=")[0]
        self.value_name = ""
        self.letters: list[str] = []
        self.names: list[str] = []
        plain = spec[:-1].replace("[=", "[", 1).replace("[", "=", 1) if self.optional else spec
        spellings, _, self.value_name = plain.partition("=")
        for word in spellings.split():
            if word.startswith("--"):
                self.names.append(word[2:])
            elif word.startswith("-"):
                self.letters.append(word[1:])
            else:
                self.value_name = word
        self.key = (self.names or self.letters)[0]


class Args:
    """Parsed words. `options` holds `(key, value)` in the order given; a flag's value is ""."""

    __slots__ = ("_last", "operands", "options")

    def __init__(self, options: list[tuple[str, str]], operands: list[str]) -> None:
        self.options = options
        self.operands = operands
        self._last = dict(options)

    def __contains__(self, key: str) -> bool:
        return key in self._last

    def __getitem__(self, key: str) -> str:
        return self._last[key]

    def get(self, key: str) -> str | None:
        """The last value given, or None if the option is absent."""
        return self._last.get(key)

    def all(self, key: str) -> list[str]:
        return [value for name, value in self.options if name == key]

    def last_of(self, *keys: str) -> str | None:
        """Which of these rival options came last."""
        return next((name for name, _ in reversed(self.options) if name in keys), None)


class OptionParser:
    """With `in_order`, the first operand ends the options, as for `xargs` and `srun`."""

    def __init__(self, options: Iterable[Option], *, in_order: bool = False) -> None:
        self.options = list(options)
        self._in_order = in_order
        self._letters = {letter: option for option in self.options for letter in option.letters}
        self._names = {name: option for option in self.options for name in option.names}

    def parse(self, words: Sequence[str]) -> Args:
        """Parse the words after the program's name, or raise `OptionError`."""
        found: list[tuple[str, str]] = []
        operands: list[str] = []
        rest = list(reversed(words))
        while rest:
            word = rest.pop()
            if word == "--":
                break
            if word.startswith("--"):
                found.append(self._long(word, rest))
            elif word.startswith("-") and word != "-":
                self._short(word, rest, found)
            else:
                operands.append(word)
                if self._in_order:
                    break
        return Args(found, operands + rest[::-1])

    def find(self, word: str) -> Option | None:
        """The option spelt exactly `-x` or `--name`."""
        return self._names.get(word[2:]) if word.startswith("--") else self._letters.get(word[1:])

    def _long(self, word: str, rest: list[str]) -> tuple[str, str]:
        name, equals, value = word[2:].partition("=")
        if name not in self._names:
            matches = [known for known in self._names if known.startswith(name)]
            if not matches:
                raise OptionError(f"unrecognized option '{word}'")
            if len({self._names[known].key for known in matches}) > 1:
                listed = " ".join(f"'--{known}'" for known in matches)
                raise OptionError(f"option '{word}' is ambiguous; possibilities: {listed}")
            name = matches[0]
        option = self._names[name]
        if equals and not option.value_name:
            raise OptionError(f"option '--{name}' doesn't allow an argument")
        if not equals and option.value_name and not option.optional:
            if not rest:
                raise OptionError(f"option '--{name}' requires an argument")
            value = rest.pop()
        return option.key, value

    def _short(self, word: str, rest: list[str], found: list[tuple[str, str]]) -> None:
        for position in range(1, len(word)):
            letter = word[position]
            option = self._letters.get(letter)
            if option is None:
                raise OptionError(f"invalid option -- '{decode(encode(letter)[:1])}'", letter)
            if not option.value_name:
                found.append((option.key, ""))
                continue
            value = word[position + 1 :]
            if not value and not option.optional:
                if not rest:
                    raise OptionError(f"option requires an argument -- '{letter}'", letter)
                value = rest.pop()
            found.append((option.key, value))
            return
