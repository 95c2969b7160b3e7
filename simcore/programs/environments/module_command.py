"""`module` and `ml`. As with Lmod, everything that they say goes to standard error."""

import posixpath
from functools import cache
from typing import Any, Final

from simcore.programs.environments.lmod import listing
from simcore.programs.environments.lmod.catalogue import Catalogue
from simcore.programs.environments.lmod.loading import Loader
from simcore.programs.environments.lmod.lua_library import LMOD_VERSION
from simcore.programs.environments.lmod.modulefile import Source
from simcore.programs.environments.lmod.saved import Collections, NoDefaultsError, reset
from simcore.programs.environments.lmod.scripts import Action, Budget, ScriptError
from simcore.programs.environments.lmod.spider import Spider
from simcore.programs.environments.lmod.text import ModuleError, ModuleWarning, UnknownModuleError
from simcore.programs.environments.modules import install_software
from simcore.programs.service import Programs
from simcore.shell.command import Outcome, ShellCode, command
from simcore.shell.fs import Files
from simcore.shell.kernel import MistakeMade, Process
from simcore.shell.options import Args, Option

_SYNONYMS: Final = {
    "add": "load", "lo": "load", "try-add": "try-load", "rm": "unload", "del": "unload",
    "delete": "unload", "remove": "unload", "switch": "swap", "sw": "swap", "av": "avail",
    "ava": "avail", "avai": "avail", "available": "avail", "li": "list", "display": "show",
    "s": "save", "r": "restore", "key": "keyword", "apropos": "keyword", "sl": "savelist",
    "ov": "overview", "mcc": "describe", "wh": "whatis", "isloaded": "is-loaded",
    "reload": "update",
}  # fmt: skip
_CHANGES: Final = (
    "load", "load-any", "purge", "refresh", "reset", "restore", "swap", "try-load", "unload",
    "unuse", "update", "use",
)  # fmt: skip
_VERBS: Final = (
    *_CHANGES, "avail", "describe", "disable", "help", "is-avail", "is-loaded", "keyword", "list",
    "overview", "save", "savelist", "show", "spider", "whatis",
)  # fmt: skip
_LACKING: Final = ("category", "cat", "tablelist", "config", "mt", "json", "brief", "trace")
_SHORT: Final = {
    "-t": "terse", "-q": "quiet", "-d": "default", "-r": "regexp", "-v": "version", "-h": "help",
    "-H": "help", "-?": "help", "-A": "show_hidden", "--all": "show_hidden", "-I": "ignore_cache",
    "-f": "force", "-w": "width",
}  # fmt: skip
_FLAGS: Final = {
    *_SHORT.values(), "latest", "raw", "redirect", "no_redirect", "nx", "no_extensions",
}  # fmt: skip
_VERSION: Final = f"""
Modules based on Lua: Version {LMOD_VERSION} 2025-04-30 12:50 -05:00
    by Robert McLay mclay@tacc.utexas.edu

"""
_MANUAL: Final = """\
A module puts one version of a program on your PATH, and sets the variables that it needs.

  module avail [WORD]      list what can be loaded now; (D) is the default, (L) is loaded
  module overview          the same, with only the number of versions
  module spider [WORD]     search all modules; NAME/VERSION says what to load first
  module keyword WORD...   search their descriptions
  module load NAME...      load NAME or NAME/VERSION, and what it depends on
  module unload NAME...    undo that
  module swap OLD NEW      unload one and load another
  module list              show what is loaded
  module purge             unload everything; `module reset` goes back to the site's default
  module show NAME         show what loading it would do (also: help, whatis)
  module save [SET]        remember what is loaded (also: restore, savelist, describe, disable)
  module use [-a] FOLDER   also look for modulefiles there; `unuse` stops that

`ml` alone lists, `ml NAME` loads and `ml -NAME` unloads.

A job inherits the modules that were loaded when you submitted it. Load them in the job script \
all the same, so that it works tomorrow too."""
_USAGE: Final = f"module [options] sub-command [args ...]\n\n{_MANUAL}\n"


class _Request:
    """A command line. `module` takes options only before its subcommand, and `ml` anywhere."""

    def __init__(self, proc: Process, given: list[str]) -> None:
        self.width = max(proc.terminal.columns, 40) if proc.isatty(2) else 80
        self.flags: set[str] = set()
        self.unknown: list[str] = []
        is_ml, words, rest = proc.name == "ml", list[str](), iter(given)
        for word in rest:
            spelling, _, value = word.partition("=")
            flag = _SHORT.get(spelling) or spelling[2:].replace("-", "_")
            # A single dash before a name unloads it.
            is_option = word[:2] == "--" or (spelling in _SHORT if is_ml else word[:1] == "-")
            if not is_option or words[:1] == ["use"] or (words and not is_ml and word[:2] != "--"):
                words.append(word)
            elif flag == "width":
                value = value or next(rest, "")
                if value.isascii() and value.isdigit() and len(value) < 4:
                    self.width = max(int(value), 30)
            elif flag in _FLAGS:
                self.flags.add(flag)
            else:
                self.unknown.append(word)
        if is_ml:
            verbs = [word for word in words if _SYNONYMS.get(word, word) in _VERBS]
            if verbs:
                words.remove(verbs[0])
            words.insert(0, verbs[0] if verbs else "load" if words else "list")
        verb, *self.words = words or [""]
        self.verb = _SYNONYMS.get(verb, verb)


def _loader(proc: Process, width: int = 80) -> Loader:
    proc.charge(300 + sum(map(len, proc.env.values())) // 32)
    source = Source(proc.service(Catalogue), proc.files, Budget(proc.charge))
    return Loader(source, proc.env, width)


def _report(loader: Loader, files: Files, request: _Request) -> str:
    verb, words, flags, width = request.verb, request.words, request.flags, request.width
    terse, budget = "terse" in flags, loader.source.budget

    @cache
    def pattern(word: str) -> Any:
        return budget.pattern(f"(?i){word}", word)

    def has(word: str, text: str) -> bool:
        budget.charge((20 if "regexp" in flags else 1) + len(text) // 64)
        if "regexp" in flags:
            return bool(pattern(word).search(text))
        return word.lower() in text.lower()

    def wanted(text: str) -> bool:
        return not words or any(has(word, text) for word in words)

    collections, name = Collections(loader, files), words[0] if words else "default"
    match verb:
        case "list":
            return listing.loaded(loader, words, wanted, terse)
        case "avail" | "overview":
            available = listing.Available(loader, wanted, flags)
            if verb == "overview":
                return available.overview()
            if terse:
                return available.terse(with_names=not words and "default" not in flags)
            return available.table()
        case "spider" | "keyword":
            spider = Spider(loader.tree, loader.env, "show_hidden" in flags)
            if verb == "keyword":
                return spider.keyword(words, has, terse, width)
            if words:
                return spider.search(words, has, "regexp" not in flags, terse, width)
            return spider.everything(terse, width)
        case "save":
            return collections.save(name, "force" in flags)
        case "savelist":
            return collections.savelist(terse)
        case "describe":
            return collections.describe(name)
        case "disable":
            return collections.disable(name)
    return "".join(listing.describe(loader, verb, word, "raw" in flags) for word in words)


def _change(proc: Process, loader: Loader, request: _Request) -> None:
    verb, words, force = request.verb, request.words, "force" in request.flags
    loader.latest = "latest" in request.flags
    match verb:
        case "load" | "try-load":
            loader.unload([word[1:] for word in words if word[:1] == "-"], force)
            missing = []
            for word in (word for word in words if word[:1] != "-"):
                if loader.choose(word):
                    loader.load(word)
                else:
                    missing.append(word)
            if missing and verb == "load":
                raise UnknownModuleError(missing[0])
        case "load-any" if words:
            loader.load(next(filter(loader.choose, words), words[0]))
        case "unload":
            loader.unload(words, force)
        case "purge":
            loader.purge(force)
        case "swap":
            old, new = [*words, *words, "", ""][:2]
            entry = loader.find(old if words[1:] else old.rpartition("/")[0] or old, exactly=True)
            if entry is None:
                raise ModuleError(f'Swap failed: "{old}" is not loaded.\n')
            loader.unload([str(entry.module)], force=True)
            loader.load(new)
        case "update" | "refresh":
            entries = loader.table.loaded
            loader.purge(force=True)
            for entry in entries:
                loader.load(entry.asked_as, entry.implied)
        case "use" | "unuse":
            appends = bool({"-a", "--append"} & {*words})
            edit = "remove" if verb == "unuse" else "append" if appends else "prepend"
            folders = (posixpath.join(proc.cwd, word) for word in words if word[:1] != "-")
            if joined := ":".join(map(posixpath.normpath, folders)):
                loader.apply(Action(f"{edit}_path", ("MODULEPATH", joined)))
        case "reset":
            reset(loader)
        case "restore":
            Collections(loader, proc.files).restore(words[0] if words else None)
    loader.finish()


def _perform(proc: Process, loader: Loader, request: _Request) -> Outcome:
    flags, words = request.flags, request.words
    say = proc.write if "redirect" in flags else proc.warn
    if request.verb == "is-loaded":
        return int(not all(loader.find(word, exactly=True) for word in words))
    if request.verb == "is-avail":
        return int(not all(map(loader.choose, words)))
    if request.verb not in _CHANGES:
        say(_report(loader, proc.files, request))
        return 0
    _change(proc, loader, request)
    for software in loader.software:
        install_software(proc.service(Programs), software)
    if "quiet" not in flags:
        say("".join(loader.said))
    proc.env = loader.env
    return ShellCode("\n".join([*loader.shell_code, ":"])) if loader.shell_code else 0


def _names(proc: Process) -> list[str]:
    tree = _loader(proc).tree
    view = tree.view()
    return [str(m) for folder in tree.folders for m in tree.within(folder) if not view.is_hidden(m)]


@command(
    "module", "choose which software is on your PATH", usage="[OPTION]... SUBCOMMAND [NAME]...",
    aliases=("ml",), manual=_MANUAL, operands=tuple(sorted(_VERBS)), later_operands=_names,
    raw=True, in_shell=True,
    options=[
        Option("-t --terse", "one module on each line"),
        Option("-d --default", "with `avail`: only the default versions"),
        Option("-r --regexp", "search with regular expressions"),
        Option("--show_hidden", "list hidden modules too"),
        Option("--force", "unload sticky modules too"),
        Option("--redirect", "write to standard output, so that a pipe gets it"),
        Option("-q --quiet", "say nothing of the changes"),
    ],
)  # fmt: skip
def module(proc: Process, args: Args) -> Outcome:
    request = _Request(proc, args.operands)
    for word in (*request.unknown, request.verb):
        if word.lstrip("-") in _LACKING:
            proc.error(f"`{word}' is not simulated")
            return 1
    if request.unknown and proc.name == "ml":
        proc.warn(f'Option: "{request.unknown[0]}" is unknown.\n  Try ml --help for usage.\n')
        return 0
    for word in request.unknown:
        proc.warn(ModuleWarning(f'Unknown Option: "{word.lstrip("-")}"\n').report(request.width))
    if "version" in request.flags:
        proc.warn(_VERSION)
        return 0
    if "help" in request.flags or (request.verb == "help" and not request.words):
        proc.warn(f"Usage: {_USAGE}")
        return 0
    if request.verb not in _VERBS:
        proc.warn(_VERSION + _USAGE)
        return 1
    loader = _loader(proc, request.width)
    try:
        return _perform(proc, loader, request)
    except NoDefaultsError:
        proc.warn(
            "The system default contains no modules\n  (env var: LMOD_SYSTEM_DEFAULT_MODULES is "
            "empty)\n  No changes in loaded modules\n\n"
        )
        return 1
    except UnknownModuleError as missing:
        proc.post(MistakeMade("not_found", f"module load {missing.name[:40]}: unknown module"))
        start = _loader(proc)
        exists = Spider(start.tree, start.env).knows(missing.name)
        error: ModuleError = UnknownModuleError(missing.name, exists)
    except ScriptError as mistake:
        error = ModuleError(f"{mistake}\n")
    except ModuleError as refusal:
        error = refusal
    proc.warn("".join(loader.said) + error.report(request.width))
    return int(not isinstance(error, ModuleWarning))
