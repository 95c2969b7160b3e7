"""The commands that a modulefile in Tcl may use."""

import posixpath
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial
from typing import Any, Final

from simcore.programs.environments.lmod.scripts import Action, Host, ScriptError, UnsupportedError
from simcore.programs.environments.lmod.tcl import Tcl, as_list

_VERBS: Final = {
    "pushenv": "pushenv", "unsetenv": "unsetenv", "conflict": "conflict", "family": "family",
    "prereq": "prereq_any", "prereq-any": "prereq_any", "prereq-all": "prereq",
    "depends-on": "depends_on", "depends-on-any": "depends_on_any", "always-load": "always_load",
    "set-alias": "set_alias", "unset-alias": "unset_alias", "set-function": "set_shell_function",
    "add-property": "add_property", "extensions": "extensions", "module-version": "module_version",
    "module-alias": "module_alias", "hide-version": "hide_version",
    "hide-modulefile": "hide_modulefile", "module load": "load", "module add": "load",
    "module try-load": "try_load", "module try-add": "try_load", "module load-any": "load_any",
    "module unload": "unload", "module rm": "unload", "module del": "unload",
}  # fmt: skip
_GROUPS: Final = ("module", "module-info", "string", "file", "info", "uname", "array")
_MODES: Final = {"unload": ("unload", "remove"), "show": ("display",), "spider": ("load",)}


class _Jump(Exception):  # noqa: N818
    def __init__(self, command: str, value: str = "") -> None:
        self.command, self.value = command, value


def run_tcl(source: str, host: Host) -> None:
    _Commands(host).run_file(source)


def _index(text: str, size: int) -> int:
    return size - 1 + int(text[3:] or 0) if text.startswith("end") else int(text)


def _span(size: int, first: str, last: str) -> slice:
    return slice(max(_index(first, size), 0), max(_index(last, size) + 1, 0))


class _Commands:
    def __init__(self, host: Host) -> None:
        self._host, self._tcl = host, Tcl(host, self._call)
        self._procs: dict[str, tuple[str, str]] = {}
        self._help: list[str] | None = None  # what ModulesHelp has written, while it runs
        self._commands = self._language() | self._texts() | self._modules()

    def run_file(self, source: str) -> None:
        host, tcl = self._host, self._tcl
        tcl.set("ModulesCurrentModulefile", host.path)
        try:
            tcl.run(source)
        except _Jump as jump:
            if jump.command in ("break", "exit") and host.mode == "load":
                host.act(Action("LmodError", (f"{host.full_name} refused to be loaded.",)))
        if version := tcl.find("ModulesVersion"):
            host.act(Action("module_version", (f"/{version}", "default")))
        if "ModulesHelp" in self._procs and host.mode in ("help", "show", "spider"):
            self._help = []
            with suppress(_Jump):
                self._call(["ModulesHelp"])
            host.act(Action("help", (host.budget.join(self._help),)))

    def _call(self, words: list[str]) -> str:
        self._host.budget.charge(5 + sum(map(len, words)) // 16)
        size = 2 if words[0] in _GROUPS else 1
        name, arguments = " ".join(words[:size]), words[size:]
        if name in self._procs:
            return self._enter(name, arguments)
        if name not in self._commands:
            raise UnsupportedError(f"`{name[:60]}'")
        try:
            with self._host.budget:
                result = self._commands[name](*arguments)
        except (TypeError, ValueError, IndexError):
            raise UnsupportedError(
                f"`{name}' with the arguments `{' '.join(arguments)[:80]}'"
            ) from None
        if isinstance(result, list):
            self._host.budget.charge(len(result))
            return self._host.budget.join(as_list(result), " ")
        return str(int(result) if isinstance(result, bool) else "" if result is None else result)

    def _language(self) -> dict[str, Callable[..., Any]]:
        tcl, join = self._tcl, self._host.budget.join

        def jump(command: str, value: str = "") -> None:
            raise _Jump(command, value)

        def fail(message: str) -> None:
            raise ScriptError(message)

        def unset(name: str) -> None:
            variables, name = tcl.place(name)
            variables.pop(name, None)

        def set_array(name: str, text: str) -> None:
            items = tcl.items(text)
            for key, value in zip(items[::2], items[1::2], strict=True):
                tcl.set(join([name, "(", key, ")"]), value)

        return {
            "set": lambda name, new=None: tcl.get(name) if new is None else tcl.set(name, new),
            "append": lambda name, *more: tcl.set(name, join([tcl.find(name) or "", *more])),
            "lappend": lambda name, *more: tcl.set(
                name, join(as_list([*tcl.items(tcl.find(name) or ""), *more]), " ")
            ),
            "incr": lambda name, by="1": tcl.set(name, tcl.evaluate(f"{tcl.get(name)} + {by}")),
            "global": lambda *names: tcl.shared.update(names), "unset": unset,
            "array set": set_array, "info exists": lambda name: tcl.find(name) is not None,
            "expr": lambda *words: tcl.evaluate(join([*words], " ")),
            "proc": lambda name, names, body: self._procs.update({name: (names, body)}),
            "source": lambda path: tcl.run(self._host.read(path)),
            "if": self._if, "foreach": self._foreach, "switch": self._switch, "catch": self._catch,
            "puts": self._puts, "error": fail,
            **{name: partial(jump, name) for name in ("return", "break", "continue", "exit")},
        }  # fmt: skip

    def _texts(self) -> dict[str, Callable[..., Any]]:
        items, host = self._tcl.items, self._host

        def item(text: str, at: str) -> str:
            found = items(text)
            return "".join(found[_span(len(found), at, at)])

        def split(text: str, at: str = " \t\n") -> list[str]:
            return text.translate(dict.fromkeys(map(ord, at), at[0])).split(at[0])

        def matches(pattern: str, text: str) -> bool:
            host.budget.charge(100 + len(pattern) * (20 + len(text) // 16))
            return fnmatchcase(text, pattern)

        return {
            "list": lambda *words: [*words], "llength": lambda text: len(items(text)),
            "lindex": item, "split": split,
            "lrange": lambda text, a, b: items(text)[_span(len(items(text)), a, b)],
            "join": lambda text, between=" ": host.budget.join(items(text), between),
            "concat": lambda *words: host.budget.join([word.strip() for word in words], " "),
            "string tolower": str.lower, "string toupper": str.upper, "string length": len,
            "string trim": str.strip, "string trimleft": str.lstrip, "string trimright": str.rstrip,
            "string equal": lambda a, b: a == b, "string compare": lambda a, b: (a > b) - (a < b),
            "string range": lambda text, a, b: text[_span(len(text), a, b)],
            "string first": lambda part, text: text.find(part), "string match": matches,
            "file join": posixpath.join, "file tail": posixpath.basename,
            "file dirname": lambda path: posixpath.dirname(path) or ".",
            "file isdirectory": host.is_folder, "file isfile": host.is_file,
            "file exists": lambda path: host.is_file(path) or host.is_folder(path),
            "uname sysname": lambda: "Linux", "uname machine": lambda: "x86_64",
        }  # fmt: skip

    def _modules(self) -> dict[str, Callable[..., Any]]:
        host = self._host
        modes = _MODES.get(host.mode, (host.mode,))

        def act(verb: str, *words: str) -> None:
            if option := next((word for word in words[:1] if word.startswith("-")), None):
                raise UnsupportedError(f"the option `{option}'")
            host.act(Action(verb, words))

        def swap(old: str, new: str = "") -> None:
            act("unload", old)
            act("load", new or old)

        def use(*words: str) -> None:
            verb = "append_path" if words[0] in ("-a", "--append") else "prepend_path"
            for folder in words[verb == "append_path" :]:
                act(verb, "MODULEPATH", folder)

        def is_or_tell(value: str) -> Callable[..., Any]:
            return lambda asked=None: value if asked is None else asked == value

        return {
            **{name: partial(act, verb) for name, verb in _VERBS.items()},
            **{f"{edit}-path": partial(self._edit_path, f"{edit}_path")
               for edit in ("prepend", "append", "remove")},
            "setenv": lambda name, value: host.act(Action("setenv", (name, value), braces=True)),
            "module-whatis": lambda *words: host.act(Action("whatis", (" ".join(words),))),
            "module swap": swap, "module switch": swap, "module use": use,
            "module unuse": partial(act, "remove_path", "MODULEPATH"),
            "module-info mode": lambda asked=None: modes[0] if asked is None else asked in modes,
            "module-info name": lambda: host.full_name,
            "module-info specified": lambda: host.asked_as,
            "module-info version": lambda name: name,
            "module-info shell": is_or_tell("bash"), "module-info shelltype": is_or_tell("sh"),
            "is-loaded": host.is_loaded, "is-avail": host.is_available,
            "getenv": lambda name, otherwise="": host.getenv(name) or otherwise,
        }  # fmt: skip

    def _edit_path(self, verb: str, *words: str) -> None:
        delimiter = ":"
        if words[0] in ("-d", "--delim"):
            delimiter, words = words[1], words[2:]
        elif words[0].startswith("--delim="):
            delimiter, words = words[0].partition("=")[2], words[1:]
        name, value, *rest = words
        priority = rest.pop() if rest and rest[-1].isdigit() else "0"
        value = self._host.budget.join([value, *rest], delimiter)
        self._host.act(Action(verb, (name, value), (("delim", delimiter), ("priority", priority))))

    def _enter(self, name: str, given: list[str]) -> str:
        tcl, (names, body) = self._tcl, self._procs[name]
        variables = {}
        for parameter in filter(None, map(tcl.items, tcl.items(names))):
            if parameter == ["args"]:
                variables["args"], given = " ".join(as_list(given)), []
            elif given or parameter[1:]:
                variables[parameter[0]] = given.pop(0) if given else parameter[1]
            else:
                raise ScriptError(f'wrong # args: should be "{name} {names}"')
        outer = tcl.locals, tcl.shared
        tcl.locals, tcl.shared = variables, set()
        try:
            with tcl.budget:
                return tcl.run(body)
        except _Jump as jump:
            if jump.command != "return":
                raise
            return jump.value
        finally:
            tcl.locals, tcl.shared = outer

    def _if(self, *words: str) -> str:
        parts = [word for word in words if word not in ("then", "elseif", "else")]
        for condition, body in zip(parts[::2], parts[1::2], strict=False):
            if self._tcl.holds(condition):
                return self._tcl.run(body)
        return self._tcl.run(parts[-1]) if len(parts) % 2 else ""

    def _foreach(self, variables: str, text: str, body: str) -> None:
        names, items = self._tcl.items(variables), self._tcl.items(text)
        for start in range(0, len(items), len(names)):
            for at, name in enumerate(names, start):
                self._tcl.set(name, "".join(items[at : at + 1]))
            try:
                self._tcl.run(body)
            except _Jump as jump:
                if jump.command == "break":
                    return
                if jump.command != "continue":
                    raise

    def _switch(self, *words: str) -> str:
        *options, value, text = words
        if {*options} - {"--", "-exact", "-glob"}:
            raise UnsupportedError(f"`switch {options[0]}'")
        cases, found = self._tcl.items(text), False
        test = "match" if "-glob" in options else "equal"
        for pattern, body in zip(cases[::2], cases[1::2], strict=True):
            found |= pattern == "default" or self._call(["string", test, pattern, value]) == "1"
            if found and body != "-":
                return self._tcl.run(body)
        return ""

    def _catch(self, body: str, variable: str = "") -> bool:
        try:
            result, failed = self._tcl.run(body), False
        except UnsupportedError:
            raise
        except ScriptError as error:
            result, failed = str(error), True
        self._tcl.set(variable, result)
        return failed

    def _puts(self, *words: str) -> None:
        text = words[-1] + ("" if words[0] == "-nonewline" else "\n")
        if self._help is not None:
            self._help.append(text)
        elif "stderr" in words[:-1]:
            self._host.act(Action("write", (text,)))
        else:  # The shell runs what a modulefile writes to standard output.
            self._host.act(Action("execute", (), (("cmd", text), ("modeA", "all"))))
