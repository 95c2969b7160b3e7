"""git config."""

import re
from typing import NamedTuple

from simcore.shell.commands.git.matching import searcher
from simcore.shell.commands.git.recording import run_editor
from simcore.shell.commands.git.session import Session, at_most
from simcore.shell.commands.git.storage.basics import GitError, fatal, unsupported
from simcore.shell.commands.git.storage.config import canonical
from simcore.shell.options import Args

_WRITING = ("unset", "unset-all", "edit", "remove-section", "rename-section")
_TRUTHS = dict.fromkeys(("true", "yes", "on"), "true") | dict.fromkeys(
    ("false", "no", "off", "0", ""), "false"
)


class _Row(NamedTuple):
    scope: str
    origin: str
    key: str
    value: str


def config(git: Session) -> int:
    args = git.parse("[OPTION]... [NAME [VALUE]]", """
        --global  use your own file, ~/.gitconfig
        --local  use the repository's file
        --system  use the machine's file
        -f --file=FILE  use this file
        -l --list  list the settings
        --show-origin  also name the file of each
        --show-scope  also say whether each is global or local
        --name-only  leave out the values
        --get  print one setting
        --get-all  print each of its values
        --get-regexp  print the settings whose names match
        --default=VALUE  print this for a setting that is not there
        --type=TYPE  bool or int
        --bool
        --int
        --add  add a value, and keep the others of that name
        --replace-all  replace every value of that name
        --unset  remove a setting
        --unset-all  remove each of its values
        --remove-section  remove a whole section
        --rename-section  rename one
        -e --edit  open the file in the editor
    """)  # fmt: skip
    is_query = args.last_of("get", "get-all", "get-regexp")
    writes = args.last_of(*_WRITING) or (len(args.operands) > 1 and not is_query)
    path = _chosen_file(git, args, writes=bool(writes))
    if not writes:
        return _show(git, args, path)
    if "system" in args:
        raise GitError(f"error: could not lock config file {path}: Permission denied", 255)
    if "edit" in args:
        run_editor(git, path, None)
        return 0
    if action := args.last_of("remove-section", "rename-section"):
        at_most(git, args.operands, *[1 + (action == "rename-section")] * 2)
        with git.disk.editing(path) as file:
            if not file.move_section(args.operands[0], next(iter(args.operands[1:]), None)):
                raise fatal(f"no such section: {args.operands[0]}")
        return 0
    return _change(git, args, path)


def _chosen_file(git: Session, args: Args, *, writes: bool) -> str:
    """The file to use. It is "" if all are to be read."""
    if "file" in args:
        return git.absolute(args["file"])
    if "global" in args or "system" in args:
        return git.global_config if "global" in args else "/etc/gitconfig"
    if not (writes or "local" in args):
        return ""
    if git.found:
        return git.found.config_path
    if "local" in args:
        raise fatal("--local can only be used inside a git repository")
    raise fatal("not in a git directory")


def _change(git: Session, args: Args, path: str) -> int:
    at_most(git, args.operands, 3, 1)  # a third is a pattern for the old value
    key = args.operands[0]
    with git.disk.editing(path) as file:
        values = [value for known, value in file.items() if known == canonical(key)]
        if args.last_of("unset", "unset-all"):
            if args.operands[1:]:
                raise unsupported("a pattern for the value to unset")
            if values[1:] and "unset" in args:
                raise GitError(f"warning: {key} has multiple values", 5)
            return 0 if file.unset(key) else 5
        if values[1:] and "replace-all" in args:
            file.unset(key)
        elif values[1:] and "add" not in args:
            raise GitError(
                f"warning: {key} has multiple values\n"
                "error: cannot overwrite multiple values with a single value\n"
                f"       Use a regexp, --add or --replace-all to change {key}.", 5,
            )  # fmt: skip
        is_new = "add" in args or not all(_fits(git, args.operands[2:], value) for value in values)
        file.set(key, _typed(args, key, args.operands[1]), is_new)
    return 0


def _fits(git: Session, patterns: list[str], value: str) -> bool:
    return all(searcher(git, pattern, extended=True)(value) for pattern in patterns)


def _typed(args: Args, key: str, value: str) -> str:
    kind = args.get("type") or args.last_of("bool", "int")
    number = re.fullmatch(r"(-?[0-9]{1,15})([kmg]?)", value.lower())
    if kind == "bool" and (number or value.lower() in _TRUTHS):
        return _TRUTHS.get(value.lower(), "true")
    if kind == "int" and number:
        return str(int(number[1]) * 1024 ** " kmg".index(number[2] or " "))
    if kind in ("bool", "int"):
        what = "boolean" if kind == "bool" else "numeric"
        raise fatal(f"bad {what} config value '{value}' for '{key}'")
    if kind:
        raise unsupported(f"--type={kind}")
    return value


def _rows(git: Session, only: str) -> list[_Row]:
    rows = []
    for file in [git.disk.config(only)] if only else git.config_files():
        is_local = bool(git.found and file.path == git.found.config_path)
        name = ".git/config" if is_local and git.repo.top else file.path
        rows += [_Row("local" if is_local else "global", f"file:{name}", *i) for i in file.items()]
    return rows + [_Row("command", "command line:", *i) for i in git.overrides.items() if not only]


def _show(git: Session, args: Args, only: str) -> int:
    at_most(git, args.operands, *((0, 0) if "list" in args else (2, 1)))
    if only and "list" in args and git.disk.read(only) is None:
        raise fatal(f"unable to read config file '{only}': No such file or directory")
    rows = [row for row in _rows(git, only) if _fits(git, args.operands[1:], row.value)]
    if "get-regexp" in args:
        rows = [row for row in rows if _fits(git, args.operands[:1], row.key)]
    elif "list" not in args:
        try:
            wanted = canonical(args.operands[0])
        except GitError as error:
            raise GitError(str(error), 1) from None
        rows = [row for row in rows if row.key == wanted][0 if "get-all" in args else -1 :]
        if not rows and "default" in args:
            rows = [_Row("command", "command line:", wanted, args["default"])]
    for scope, origin, key, value in rows:
        text = _typed(args, key, value)
        if "list" in args or "get-regexp" in args:
            text = key if "name-only" in args else f"{key}{'=' if 'list' in args else ' '}{text}"
        git.out(
            f"{scope}\t" * ("show-scope" in args) + f"{origin}\t" * ("show-origin" in args) + text
        )
    return int(not (rows or "list" in args))
