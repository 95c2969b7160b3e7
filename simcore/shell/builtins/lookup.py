"""Builtins about commands themselves: finding, naming and remembering them."""

from collections.abc import Iterable, Iterator
from functools import partial

from simcore.shell.bash.builtin import BUILTINS, BuiltinError, builtin, each, number, parse_flags
from simcore.shell.bash.execution import invoke, search_path_of, shell_function
from simcore.shell.bash.globbing import glob
from simcore.shell.bash.parser import KEYWORDS
from simcore.shell.bash.state import VERSION, Shell
from simcore.shell.bash.variables import in_bash_order
from simcore.shell.fs import EXECUTE, FsError
from simcore.shell.kernel.loader import DEFAULT_PATH, search_path
from simcore.shell.kernel.terminal import HISTORY_SIZE
from simcore.shell.patterns import escape, matches
from simcore.shell.quoting import single_quote
from simcore.shell.text import decode, encode

_MAX_PREFIXES = 20
_ACTIONS = {
    "alias": "a", "builtin": "b", "command": "c", "directory": "d", "export": "e", "file": "f",
    "variable": "v",
}  # fmt: skip
_KEYWORD_HELP = {
    "if": ("if COMMANDS; then COMMANDS; [elif ...] [else COMMANDS;] fi", "Choose by success."),
    "for": ("for NAME [in WORDS ...]; do COMMANDS; done", "Run commands once for each word."),
    "while": ("while COMMANDS; do COMMANDS; done", "Repeat commands as long as a test succeeds."),
    "until": ("until COMMANDS; do COMMANDS; done", "Repeat commands until a test succeeds."),
    "case": ("case WORD in [PATTERN) COMMANDS ;;]... esac", "Choose commands by pattern."),
    "select": ("select NAME in WORDS ...; do COMMANDS; done", "Let the user choose from a menu."),
    "function": ("function name { COMMANDS; } or name () { COMMANDS; }", "Define a function."),
    "time": ("time [-p] pipeline", "Run a pipeline, and show its elapsed and CPU time."),
    "[[": ("[[ expression ]]", "Test as `test` does, with patterns (==), regexes (=~), && and ||."),
}  # fmt: skip


def _meanings(
    sh: Shell, name: str, files_only: bool = False, everything: bool = False
) -> Iterator[tuple[str, str, str]]:
    """For each thing that the name can mean: its kind, `command -v`'s word, and a sentence."""
    if not files_only:
        if name in sh.aliases and "expand_aliases" in sh.options:
            value = sh.aliases[name]
            yield "alias", f"alias {name}={single_quote(value)}", f"aliased to `{value}'"
        if name in KEYWORDS:
            yield "keyword", name, "a shell keyword"
        if name in sh.functions:
            yield "function", name, f"a function\n{name} {sh.functions[name].text.text}"
        if name in BUILTINS:
            yield "builtin", name, "a shell builtin"
        elif shell_function(sh, name):
            yield "function", name, "a function"
    files = sh.proc.files
    sh.charge(30)
    if "/" not in name:
        if name in sh.hashed and not everything:
            yield "file", sh.hashed[name][0], f"hashed ({sh.hashed[name][0]})"
        yield from (("file", path, path) for path in search_path(files, name, search_path_of(sh)))
    elif (inode := files.find(name)) and inode.is_file and files.may(inode, EXECUTE):
        yield "file", name, name


@builtin(
    "type [-afptP] name [name ...]", "Say whether a name is an alias, function, builtin or file."
)
def type_(sh: Shell, words: list[str]) -> int:
    args = parse_flags(words, "afptP")
    style = args.last_of("t", "p", "P")

    def describe(name: str) -> None:
        found = list(_meanings(sh, name, "P" in args, "a" in args))
        found = [meaning for meaning in found if "f" not in args or meaning[0] != "function"]
        if not found:
            raise BuiltinError("" if style else f"{name}: not found")
        for kind, word, sentence in found if "a" in args else found[:1]:
            if style is None:
                sh.proc.print(name, "is", sentence)
            elif style == "t" or kind == "file":
                sh.proc.print(kind if style == "t" else word)

    return each(sh, "type", args.operands, describe)


def _run_directly(sh: Shell, words: list[str]) -> int | None:
    if not words:
        return 0
    if sum(word in ("command", "builtin") for word in words) > _MAX_PREFIXES:
        raise BuiltinError("nested too deeply (a limit of the simulator)")
    invoke(sh, words, functions=False)
    return None


@builtin(
    "command [-pVv] command [arg ...]",
    "Run a command, passing over any function of that name. -v shows what would be run.",
)
def command(sh: Shell, words: list[str]) -> int | None:
    args = parse_flags(words, "pVv")
    style = args.last_of("v", "V")
    if "p" in args and args.operands and args.operands[0] not in BUILTINS:
        usual = search_path(sh.proc.files, args.operands[0], DEFAULT_PATH)
        args.operands[0] = next(usual, args.operands[0])
    if style is None:
        return _run_directly(sh, args.operands)
    status = int(bool(args.operands))
    for name in args.operands:
        if meaning := next(_meanings(sh, name), None):
            sh.proc.print(meaning[1] if style == "v" else f"{name} is {meaning[2]}")
            status = 0
        elif style == "V":
            sh.report(f"command: {name}: not found")
    return status


@builtin(
    "builtin [shell-builtin [arg ...]]", "Run a builtin, passing over any function of that name."
)
def builtin_(sh: Shell, words: list[str]) -> int | None:
    if words and words[0] not in BUILTINS:
        raise BuiltinError(f"{words[0]}: not a shell builtin")
    return _run_directly(sh, words)


@builtin(
    "hash [-lr] [-p pathname] [-dt] [name ...]",
    "Show or change where the shell remembers finding programs. -r makes it search PATH again.",
)
def hash_(sh: Shell, words: list[str]) -> int:
    args = parse_flags(words, "lrdtp:")

    def handle(name: str) -> None:
        found = sh.hashed.get(name, ("", 0))[0] if "d" in args or "t" in args else args.get("p")
        if found is None and (name in BUILTINS or name in sh.functions or "/" in name):
            return
        if found is None:
            found = next(search_path(sh.proc.files, name, search_path_of(sh)), "")
        if not found:
            raise BuiltinError(f"{name}: not found")
        if "t" in args:
            sh.proc.print(f"{name}\t" * bool(args.operands[1:]) + found)
        sh.charge(len(sh.hashed) // 8)
        sh.hashed = sh.hashed | {name: (found, sh.hashed[name][1] + 1 if "t" in args else 0)}
        if "d" in args:
            del sh.hashed[name]

    if "r" in args:
        sh.hashed = {}
    elif not args.operands:
        heading = "hits\tcommand\n" if sh.hashed else "hash: hash table empty\n"
        sh.proc.write(heading * ("l" not in args))
        for name in in_bash_order(sh.hashed, buckets=256):
            path, hits = sh.hashed[name]
            sh.proc.print(f"builtin hash -p {path} {name}" if "l" in args else f"{hits:4}\t{path}")
    return each(sh, "hash", args.operands, handle)


def _not_simulated(sh: Shell, words: list[str]) -> int:
    raise BuiltinError("the simulator does not have this builtin")


for _name in ("bind", "complete", "compopt", "enable", "fc", "suspend"):
    builtin(_name, "Not available in the simulator.")(_not_simulated)


@builtin(
    "compgen [-abcdefv] [-A action] [-G globpat] [-W wordlist] [word]",
    "List the names of one kind, such as -v variables or -c commands, that start with WORD.",
)
def compgen(sh: Shell, words: list[str]) -> int:
    args, names = parse_flags(words, "abcdefvA:G:W:"), list[str]()
    start = args.operands[0] if args.operands else ""
    sh.charge(500)
    for key, value in args.options:
        match _ACTIONS.get(value, value) if key == "A" else key:
            case "W":
                names += value.split()
            case "G":
                names += glob(sh.proc, value, sh.options)
            case "f" | "d" as kind:
                paths = glob(sh.proc, escape(start) + ("*/" if kind == "d" else "*"), ["dotglob"])
                names += [path.removesuffix("/") for path in paths]
            case kind:
                tables: dict[str, Iterable[str]] = {
                    "a": sh.aliases, "b": BUILTINS, "e": sh.environment(), "v": sh.values,
                    "c": {*BUILTINS, *sh.functions, *sh.proc.files.commands},
                    "function": sh.functions,
                }  # fmt: skip
                if kind not in tables:
                    raise BuiltinError(f"{value}: invalid action name", 2)
                names += sorted(tables[kind])
    found = [name for name in names if name.startswith(start)]
    sh.proc.write("".join(f"{name}\n" for name in found))
    return int(not found)


@builtin("alias [-p] [name[=value] ... ]", "Define or show short names for commands.")
def alias(sh: Shell, words: list[str]) -> int:
    def handle(word: str) -> None:
        name, equals, value = word.partition("=")
        if not name:
            name, equals = word, ""
        if equals and any(char in name for char in " \t\n/$`'\"\\;&|()<>"):
            raise BuiltinError(f"`{name}': invalid alias name")
        if equals:
            sh.aliases[name] = value.replace("\0", "")
        elif name in sh.aliases:
            sh.proc.print(f"alias {name}={single_quote(sh.aliases[name])}")
        else:
            raise BuiltinError(f"{name}: not found")

    return each(sh, "alias", parse_flags(words, "p").operands or sorted(sh.aliases), handle)


@builtin("unalias [-a] name [name ...]", "Remove aliases; with -a, all of them.")
def unalias(sh: Shell, words: list[str]) -> int:
    def remove(name: str) -> None:
        if sh.aliases.pop(name, None) is None:
            raise BuiltinError(f"{name}: not found")

    args = parse_flags(words, "a")
    if not args.operands and "a" not in args:
        raise BuiltinError("", 2, show_usage=True)
    return each(sh, "unalias", list(sh.aliases) if "a" in args else args.operands, remove)


def _exchange_history(sh: Shell, action: str, path: str) -> None:
    kept, files = sh.proc.terminal.history, sh.proc.files
    if action == "n":
        return  # All shells of a lab share one list, so no file has lines that are new to it.
    try:
        if action == "r":
            data = files.read(path)
            sh.charge(data.count(b"\n") + len(data) // 64)
            for line in decode(data).splitlines()[-HISTORY_SIZE:]:
                kept.add(line)
        else:
            first = max(sh.history_saved - kept.first_number, 0) if action == "a" else 0
            text = "".join(f"{line}\n" for line in kept.lines()[first:])
            sh.charge(len(text) // 64)
            (files.append if action == "a" else files.write)(path, encode(text))
    except FsError as error:
        raise BuiltinError(f"{path}: {error}") from None
    sh.history_saved = kept.next_number


@builtin(
    "history [-c] [-d offset] [n] or history -anrw or history -s arg [arg...]",
    "List the commands typed so far, or the last N. !N runs one again, and !! the last.",
)
def history(sh: Shell, words: list[str]) -> int:
    args, kept = parse_flags(words, "cd:anrws"), sh.proc.terminal.history
    if "history" not in sh.options:
        return 0
    lines = kept.lines()
    sh.charge(len(lines))
    if "c" in args:
        kept.first_number = 1
        kept.replace([])
    elif "d" in args:
        position = number(args["d"], "history position out of range")
        index = position + len(lines) if position < 0 else position - kept.first_number
        if not 0 <= index < len(lines):
            raise BuiltinError(f"{args['d']}: history position out of range")
        kept.replace(lines[:index] + lines[index + 1 :])
    elif "s" in args:
        kept.replace([*lines[:-1], " ".join(args.operands)[:100_000]])
    elif action := args.last_of("a", "n", "r", "w"):
        usual = sh.get("HISTFILE") or f"{sh.get('HOME')}/.bash_history"
        _exchange_history(sh, action, args.operands[0] if args.operands else usual)
    else:
        count = number(args.operands[0]) if args.operands else len(lines)
        numbered = list(enumerate(lines, kept.first_number))[max(len(lines) - count, 0) :]
        sh.proc.write("".join(f"{index:5}  {line}\n" for index, line in numbered))
    return 0


def _explain(sh: Shell, style: str | None, pattern: str) -> None:
    topics = _KEYWORD_HELP | {
        name: (entry.usage, entry.summary) for name, entry in BUILTINS.items()
    }
    commands = sh.proc.kernel.commands
    names = (
        [pattern] if pattern in topics else [n for n in sorted(topics) if matches(pattern + "*", n)]
    )
    if pattern not in topics and pattern in commands:
        sh.proc.write(commands[pattern].help_text())
        return
    if not names:
        raise BuiltinError(
            f"no help topics match `{pattern}'.  Try `help help' or `man {pattern}'."
        )
    for name in names:
        usage, summary = topics[name]
        forms = {"s": f"{name}: {usage}", "d": f"{name} - {summary}"}
        sh.proc.print(forms.get(style or "", f"{name}: {usage}\n    {summary}"))


@builtin("help [-ds] [pattern ...]", "List the commands, or describe one.")
def help_(sh: Shell, words: list[str]) -> int:
    from textwrap import fill

    args = parse_flags(words, "dms")
    if args.operands:
        return each(sh, "help", args.operands, partial(_explain, sh, args.last_of("d", "s")))
    here = set(sh.proc.files.commands) - BUILTINS.keys()
    commands = [name for name in sh.proc.kernel.commands.working() if name in here]
    working = [name for name, entry in BUILTINS.items() if entry.run is not _not_simulated]
    sh.charge(2000)
    sh.proc.print(f"bash {VERSION}, simulated. `help NAME' or `man NAME' describes a command.")
    for title, names in (("Shell", sorted([*working, *_KEYWORD_HELP])), ("Programs", commands)):
        listing = fill(
            " ".join(names), sh.proc.terminal.columns - 2, initial_indent="  ",
            subsequent_indent="  ", break_on_hyphens=False,
        )  # fmt: skip
        sh.proc.print(f"\n{title}:\n{listing}")
    return 0
