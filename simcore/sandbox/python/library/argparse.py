import sys
from typing import Any, NoReturn

_COUNTS: dict[Any, tuple[int, int]] = {
    0: (0, 0),
    None: (1, 1),
    "?": (0, 1),
    "*": (0, 10**9),
    "+": (1, 10**9),
}
_FLAGS = ("store_true", "store_false", "count", "help")


class Namespace:
    def __repr__(self) -> str:
        names = getattr(self, "_names", [])
        return "Namespace(" + ", ".join([f"{n}={getattr(self, n)!r}" for n in names]) + ")"


class _Argument:
    def __init__(self, names: tuple[str, ...], settings: dict[str, Any]) -> None:
        self.names = names
        self.settings = settings
        self.is_option = names[0].startswith("-")
        self.action = settings.get("action", "store")
        if self.action not in (*_FLAGS, "store", "append"):
            raise NotImplementedError(f"argparse has no action {self.action!r}")
        self.nargs: Any = 0 if self.action in _FLAGS else settings.get("nargs")
        main = ([name for name in names if name.startswith("--")] or list(names))[0]
        self.dest = settings.get("dest") or main.lstrip("-").replace("-", "_")
        self.label = "/".join(names)
        counts: tuple[int, int] = _COUNTS.get(self.nargs) or (settings["nargs"], settings["nargs"])
        self.least, self.most = counts
        self.required = settings.get("required", not self.is_option and self.least > 0)
        self.word = settings.get("metavar") or (self.dest.upper() if self.is_option else self.dest)
        if "choices" in settings:
            self.word = "{" + ",".join([str(choice) for choice in settings["choices"]]) + "}"

    def values_usage(self) -> str:
        forms = {None: "X", "?": "[X]", "*": "[X ...]", "+": "X [X ...]"}
        return (forms.get(self.nargs) or " ".join("X" * self.least)).replace("X", self.word)

    def usage(self) -> str:
        if not self.is_option:
            return self.values_usage()
        text = f"{self.names[0]} {self.values_usage()}".rstrip()
        return text if self.required else f"[{text}]"

    def heading(self) -> str:
        if not self.is_option:
            return str(self.word)
        return ", ".join([f"{name} {self.values_usage()}".rstrip() for name in self.names])


def _is_option(word: str) -> bool:
    return word.startswith("-") and word[1:2] not in "0123456789."


class ArgumentParser:
    def __init__(self, prog: str = "", description: str = "", **presentation: Any) -> None:
        self.prog = prog or sys.argv[0].split("/")[-1]
        self.description = description
        self.arguments: list[_Argument] = []
        self.add_argument("-h", "--help", action="help", help="show this help message and exit")

    def add_argument(self, *names: str, **settings: Any) -> None:
        self.arguments.append(_Argument(names, settings))

    def _kind(self, is_option: bool) -> list[_Argument]:
        return [argument for argument in self.arguments if argument.is_option == is_option]

    def format_usage(self) -> str:
        words = [argument.usage() for argument in self._kind(True) + self._kind(False)]
        return f"usage: {self.prog} {' '.join(words)}\n"

    def print_help(self) -> None:
        parts = [self.format_usage()] + ([self.description + "\n"] if self.description else [])
        width = min(max([len(argument.heading()) for argument in self.arguments]) + 2, 22)
        for title, is_option in (("positional arguments", False), ("options", True)):
            lines = []
            for argument in self._kind(is_option):
                heading = argument.heading()
                gap = "\n" + " " * 24 if len(heading) > 20 else " " * (width - len(heading))
                lines.append(f"  {heading}{gap}{argument.settings.get('help', '')}".rstrip())
            if lines:
                parts.append(f"{title}:\n" + "\n".join(lines) + "\n")
        sys.stdout.write("\n".join(parts))

    def error(self, message: str) -> NoReturn:
        sys.stderr.write(f"{self.format_usage()}{self.prog}: error: {message}\n")
        sys.exit(2)

    def _convert(self, argument: _Argument, word: str) -> Any:
        kind, choices = argument.settings.get("type", str), argument.settings.get("choices")
        try:
            value = kind(word)
        except (ValueError, TypeError):
            self.error(f"argument {argument.label}: invalid {kind.__name__} value: {word!r}")
        if choices is not None and value not in choices:
            listed = ", ".join([repr(choice) for choice in choices])
            self.error(
                f"argument {argument.label}: invalid choice: {value!r} (choose from {listed})"
            )
        return value

    def _store(self, argument: _Argument, words: list[str], found: dict[str, Any]) -> None:
        if argument.action == "help":
            self.print_help()
            sys.exit(0)
        value: Any = [self._convert(argument, word) for word in words]
        if argument.nargs in (None, "?"):
            value = value[0] if value else argument.settings.get("const")
        if argument.action == "append":
            value = [*found.get(argument.dest, []), value]
        elif argument.action == "count":
            value = found.get(argument.dest, 0) + 1
        elif argument.action in _FLAGS:
            value = argument.action == "store_true"
        found[argument.dest] = value

    def _take_option(self, word: str, rest: list[str], found: dict[str, Any]) -> bool:
        name, _, attached = word.partition("=")
        matches = [known for known in self._kind(True) if name in known.names]
        if not matches and word.startswith("--"):
            matches = [k for k in self._kind(True) if any(n.startswith(name) for n in k.names)]
        elif not matches:
            matches, attached = [k for k in self._kind(True) if word[:2] in k.names], word[2:]
        if len(matches) != 1:
            return False
        argument, words = matches[0], [attached] if attached else []
        if attached and not argument.most:
            rest.insert(0, "-" + words.pop())
        while not attached and rest and len(words) < argument.most and not _is_option(rest[0]):
            words.append(rest.pop(0))
        if len(words) < argument.least:
            wanted = {None: "one argument", "+": "at least one argument"}.get(argument.nargs)
            self.error(
                f"argument {argument.label}: expected {wanted or f'{argument.nargs} arguments'}"
            )
        self._store(argument, words, found)
        return True

    def parse_known_args(self, args: list[str] | None = None) -> tuple[Namespace, list[str]]:
        rest = list(sys.argv[1:] if args is None else args)
        found: dict[str, Any] = {}
        plain: list[str] = []
        unknown = []
        while rest:
            word = rest.pop(0)
            if word == "--":
                plain, rest = plain + rest, []
            elif not _is_option(word):
                plain.append(word)
            elif not self._take_option(word, rest, found):
                unknown.append(word)
        positionals = self._kind(False)
        for index, argument in enumerate(positionals):
            spare = len(plain) - sum([later.least for later in positionals[index + 1 :]])
            count = max(argument.least, min(spare, argument.most))
            if 0 < count <= len(plain):
                self._store(argument, plain[:count], found)
                plain = plain[count:]
        missing = [a.label for a in self.arguments if a.required and a.dest not in found]
        if missing:
            self.error("the following arguments are required: " + ", ".join(missing))
        return self._namespace(found), unknown + plain

    def _namespace(self, found: dict[str, Any]) -> Namespace:
        namespace: Any = Namespace()
        namespace._names = [argument.dest for argument in self.arguments[1:]]
        for argument in self.arguments[1:]:
            usual = {"store_true": False, "store_false": True}.get(argument.action)
            is_list = argument.nargs == "*" and not argument.is_option
            default = argument.settings.get("default", [] if is_list else usual)
            if isinstance(default, str) and argument.dest not in found:
                default = self._convert(argument, default)
            setattr(namespace, argument.dest, found.get(argument.dest, default))
        return namespace  # type: ignore[no-any-return]

    def parse_args(self, args: list[str] | None = None) -> Namespace:
        namespace, unknown = self.parse_known_args(args)
        if unknown:
            self.error("unrecognized arguments: " + " ".join(unknown))
        return namespace
