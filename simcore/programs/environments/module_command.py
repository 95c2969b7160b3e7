"""`module` and `ml`. As with Lmod, everything that they say goes to standard error."""

import posixpath
from itertools import groupby

from simcore.programs.environments.loading import Loader, unknown
from simcore.programs.environments.modules import (
    SYSTEM_FOLDER,
    Available,
    ModuleError,
    available,
    choose,
)
from simcore.programs.environments.tools import prepended, without
from simcore.shell.command import command
from simcore.shell.kernel import MistakeMade, Process
from simcore.shell.options import Args, Option
from simcore.shell.text import decode, encode

_SYNONYMS = {
    "add": "load", "try-add": "try-load", "rm": "unload", "del": "unload", "remove": "unload",
    "switch": "swap", "sw": "swap", "av": "avail", "available": "avail", "li": "list",
    "display": "show", "s": "save", "r": "restore", "key": "keyword", "sl": "savelist",
}  # fmt: skip
_VERBS = (
    "avail", "help", "is-avail", "is-loaded", "keyword", "list", "load", "purge", "reset",
    "restore", "save", "savelist", "show", "spider", "swap", "try-load", "unload", "unuse", "use",
    "whatis",
)  # fmt: skip
_MANUAL = """\
A module puts one version of a program on your PATH, and sets the variables that it needs.

  module avail [WORD]      list the modules; (D) is the default version, (L) is loaded
  module spider [WORD]     search them, with descriptions
  module load NAME...      load NAME or NAME/VERSION, and what it depends on
  module unload NAME...    undo that
  module swap OLD NEW      unload one and load another
  module list              show what is loaded
  module purge             unload everything (also: reset)
  module show NAME         show what loading it would do
  module save [SET]        remember what is loaded; `module restore [SET]` brings it back
  module use FOLDER        also look for modulefiles there

`ml` alone lists, `ml NAME` loads and `ml -NAME` unloads.

A job inherits the modules that were loaded when you submitted it. Load them in the job script \
all the same, so that it works tomorrow too."""


def _columns(cells: list[str], width: int, margin: str) -> str:
    size = max(map(len, cells)) + 4
    rows = -(-len(cells) // max((width - len(margin) + 4) // size, 1))
    lines = ("".join(cell.ljust(size) for cell in cells[row::rows]) for row in range(rows))
    return "".join(f"{margin}{line.rstrip()}\n" for line in lines)


def _matching(modules: list[Available], words: list[str]) -> list[Available]:
    return [m for m in modules if not words or any(w.lower() in str(m).lower() for w in words)]


def _summary(loader: Loader, module: Available) -> str:
    actions = module.actions(loader.files)
    return " ".join(action.arguments[0] for action in actions if action.verb == "whatis")


def _avail(loader: Loader, words: list[str], terse: bool, width: int) -> str:
    text, loaded, used = "", loader.loaded, set()
    for folder, group in groupby(_matching(loader.modules, words), lambda module: module.folder):
        cells = []
        for module in group:
            has_rivals = sum(other.name == module.name for other in loader.modules) > 1
            marks = ["L"] * (module in loaded)
            marks += ["D"] * (has_rivals and choose(loader.modules, module.name) == module)
            used.update(marks)
            cells.append(f"{module} ({','.join(marks)})" if marks and not terse else str(module))
        if terse:
            text += "".join(f"{line}\n" for line in (f"{folder}:", *cells))
        else:
            text += f"\n{f' {folder} ':-^{width}}\n{_columns(cells, width, '   ')}"
    if terse:
        return text
    legend = {"D": "Default Module", "L": "Module is loaded"}
    if used:
        text += "\n  Where:\n" + "".join(f"   {mark}:  {legend[mark]}\n" for mark in sorted(used))
    hint = 'Use "module spider" to find all possible modules and extensions.\n'
    return f"{text}\n{hint}\n" if text else f"No module(s) or extension(s) found!\n{hint}"


def _list(loader: Loader, words: list[str], terse: bool, width: int) -> str:
    loaded = _matching(loader.loaded, words)
    if not loaded:
        return "No modules loaded\n"
    if terse:
        return "".join(f"{module}\n" for module in loaded)
    cells = [f"{number}) {module}" for number, module in enumerate(loaded, 1)]
    return f"\nCurrently Loaded Modules:\n{_columns(cells, width, '  ')}\n"


def _spider(loader: Loader, found: list[Available], words: list[str], width: int) -> str:
    if not found:
        raise ModuleError(f'Unable to find: "{" ".join(words)}".')
    text, rule = "", "-" * width
    for name, group in groupby(found, lambda module: module.name):
        versions = list(group)
        summary = _summary(loader, versions[-1])
        if words:
            listed = "".join(f"        {module}\n" for module in versions)
            text += f"\n{rule}\n  {name}:\n{rule}\n    Description:\n      {summary}\n\n"
            text += f"     Versions:\n{listed}"
        else:
            text += f"\n  {name}: {', '.join(map(str, versions))}\n    {summary}\n"
    return text + "\n"


def _describe(loader: Loader, verb: str, name: str, width: int) -> str:
    module = choose(loader.modules, name)
    if module is None:
        raise unknown([name])
    if verb != "show":
        return f"{module!s:20}: {_summary(loader, module)}\n"
    actions = "".join(f"{action}\n" for action in module.actions(loader.files))
    return f"{'-' * width}\n   {module.path}:\n{'-' * width}\n{actions}\n"


def _collection(proc: Process, loader: Loader, verb: str, words: list[str]) -> str:
    files, folder = proc.files, f"{proc.env.get('HOME', '')}/.config/lmod"
    name = words[0] if words else "default"
    if verb == "savelist":
        names = files.listdir(folder) if files.find(folder) else []
        cells = [f"{number}) {saved}" for number, saved in enumerate(names, 1)]
        return (
            f"Named collection list :\n{_columns(cells, 80, '  ')}"
            if names
            else "No named collections.\n"
        )
    if verb == "save":
        files.makedirs(folder)
        files.write(f"{folder}/{name}", encode("".join(f"{m}\n" for m in loader.asked_for)))
        return f'Saved current collection of modules to: "{name}"\n\n'
    saved = verb == "restore" and files.find(f"{folder}/{name}")
    if verb == "restore" and words and not saved:
        raise ModuleError(
            f'User module collection: "{name}" does not exist.\n'
            '  Try "module savelist" for possible choices.'
        )
    loader.purge()
    if not saved:
        loader.env.pop("MODULEPATH", None)
        return "Resetting modules to system default\n"
    for module in decode(files.read(f"{folder}/{name}")).split():
        loader.load(module)
    return f"Restoring modules from user's {name}\n"


def _change(proc: Process, loader: Loader, verb: str, words: list[str]) -> None:
    if verb == "purge":
        loader.purge()
    elif verb == "swap":
        if len(words) == 2 and not loader.find_loaded(words[0]):
            raise ModuleError(f'Swap failed: "{words[0]}" is not loaded.')
        for old in words[:-1]:
            loader.unload(old)
        loader.load(words[-1] if words else "")
    elif verb in ("use", "unuse"):
        for word in words:
            folder = posixpath.normpath(posixpath.join(proc.cwd, word))
            edit = prepended if verb == "use" else without
            loader.env["MODULEPATH"] = edit(loader.env.get("MODULEPATH", SYSTEM_FOLDER), folder)
    else:
        removed = [word.lstrip("-") for word in words if verb == "unload" or word[:1] == "-"]
        added = [word for word in words if word.lstrip("-") not in removed]
        missing = [word for word in added if not choose(loader.modules, word)]
        if missing and verb == "load":
            proc.post(MistakeMade("not_found", f"module load {missing[0][:40]}: unknown module"))
            raise unknown(missing)
        for name in removed:
            loader.unload(name)
        for name in added:
            if name not in missing:
                loader.load(name)


def _perform(proc: Process, loader: Loader, verb: str, words: list[str], terse: bool) -> str:
    width = proc.terminal.columns if proc.isatty(2) else 80
    match verb:
        case "avail":
            proc.charge(len(loader.modules) ** 2)
            return _avail(loader, words, terse, width)
        case "list":
            return _list(loader, words, terse, width)
        case "spider":
            return _spider(loader, _matching(loader.modules, words), words, width)
        case "keyword":
            texts = ((m, f"{m} {_summary(loader, m)}".lower()) for m in loader.modules)
            found = [m for m, text in texts if any(word.lower() in text for word in words)]
            return _spider(loader, found, words, width)
        case "show" | "whatis" | "help":
            return "".join(_describe(loader, verb, word, width) for word in words) or _MANUAL + "\n"
        case "save" | "restore" | "reset" | "savelist":
            return _collection(proc, loader, verb, words)
    _change(proc, loader, verb, words)
    return "".join(f"\n{note}\n\n" for note in loader.notes)


def _names(proc: Process) -> list[str]:
    return [str(module) for module in available(proc.files, proc.env)]


@command(
    "module", "choose which software is on your PATH", usage="[-t] SUBCOMMAND [NAME]...",
    aliases=("ml",), manual=_MANUAL, operands=_VERBS, later_operands=_names,
    raw=True, in_shell=True,
    options=[Option("-t --terse", "one module on each line"), Option("-q --quiet", "say nothing")],
)  # fmt: skip
def module(proc: Process, args: Args) -> int:
    flags = {
        word for word in args.operands if word[:2] == "--" or (word[:1] == "-" and len(word) == 2)
    }
    words = [word for word in args.operands if word not in flags]
    if flags & {"--version", "-v"}:
        proc.warn("\nModules based on Lua: Version 8.7 (simulated)\n\n")
        return 0
    if proc.name == "ml" and not flags & {"-h"} and not {*words[:1]} & {*_VERBS, *_SYNONYMS}:
        words.insert(0, "load" if words else "list")
    verb, *words = words or ["help"]
    verb, loader = _SYNONYMS.get(verb, verb), Loader(proc)
    if verb not in _VERBS:
        proc.warn(f"module: unknown subcommand `{verb}'\n\n{_MANUAL}\n")
        return 1
    if verb in ("is-loaded", "is-avail"):
        among = loader.loaded if verb == "is-loaded" else loader.modules
        return int(not all(choose(among, word) for word in words))
    try:
        text = _perform(proc, loader, verb, words, bool(flags & {"-t", "--terse"}))
    except ModuleError as error:
        proc.warn(f"Lmod has detected the following error: {error}\n\n")
        return 1
    if not flags & {"-q", "--quiet"}:
        proc.write(text, 1 if "--redirect" in flags else 2)
    proc.env = loader.env
    return 0
