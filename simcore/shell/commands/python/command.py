"""The python3 command."""

import posixpath

from simcore.sandbox.python.run import Script
from simcore.shell.command import CommandError, Outcome
from simcore.shell.commands.python.running import VERSION, RunningScript
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.walking import dir_name, join
from simcore.shell.fs import READ, Errno, FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.text import decode

_MAX_SOURCE_BYTES = 200_000
_HANDED_OVER = {"pip": "pip", "venv": "venv", "virtualenv": "venv"}
_MANUAL = """\
This is a small Python for your own short scripts. It sees sys.argv, os.environ, standard input \
and your files. time.sleep() takes simulated time; computing takes none.

It has math, random, statistics, decimal, itertools, functools, collections, bisect, copy, re, \
string, json, csv, hashlib, base64, dataclasses, typing, time, datetime, pathlib, glob, and the \
common parts of sys, os, argparse, shutil, subprocess, socket, platform and getpass. It imports \
your own modules from the script's folder.

It lacks yield, decorators on methods, subclasses of exceptions and other built-in types, threads \
and process pools, signal, logging, the interactive prompt, and every package such as numpy and \
mpi4py. When a script meets one of these, a line under the traceback says so.

A script may use 3 s of real CPU time and 200 MB."""


def _read_source(proc: Process, path: str) -> str:
    data = proc.read_all(path)
    if len(data) > _MAX_SOURCE_BYTES:
        raise CommandError(
            f"{path}: the simulator runs scripts of up to {_MAX_SOURCE_BYTES // 1000} kB"
        )
    return decode(data).removeprefix("\ufeff").replace("\r\n", "\n").replace("\0", "?")


def _with_modules(proc: Process, filename: str, source: str, folder: str) -> dict[str, str]:
    """The script, and each module beside it whose name it or they mention."""
    files, sources = proc.files, {filename: source}
    directory = files.find(folder)
    names = [name for name in (directory.entries if directory else ()) if name.endswith(".py")]
    texts = [source]
    for text in texts:
        imports = [line for line in text.split("\n") if "import" in line]
        words = set(" ".join(imports).replace(",", " ").replace(";", " ").split())
        for path in [
            join(folder, name) for name in names if name[:-3] in words and name[:-3].isidentifier()
        ]:
            inode = files.find(path)
            if (
                path not in sources
                and inode
                and inode.is_file
                and files.may(inode, READ)
                and len(sources) < 20
            ):
                sources[path] = _read_source(proc, path)
                texts.append(sources[path])
    return sources


def _run(proc: Process, filename: str, source: str, argv: list[str]) -> Outcome:
    folder = proc.cwd if filename.startswith("<") else dir_name(filename)
    seed = f"{proc.kernel.seed}:python:{proc.pid}"
    return RunningScript(
        Script(_with_modules(proc, filename, source, folder), seed, proc.cwd), argv
    )


def _module(proc: Process, name: str, words: list[str]) -> Outcome:
    if name in _HANDED_OVER and _HANDED_OVER[name] in proc.kernel.commands:
        return proc.exec([f"/usr/bin/{_HANDED_OVER[name]}", *words])
    if name == "json.tool":
        return proc.exec(["/usr/bin/jq", "--indent", "4", ".", *words[:1]])
    if not proc.files.find(f"{name}.py"):
        raise CommandError(
            f"No module named {name}; the simulator's -m knows pip, venv and your own modules"
        )
    return _file(proc, f"{name}.py", words)


def _file(proc: Process, path: str, words: list[str]) -> Outcome:
    filename = posixpath.normpath(posixpath.join(proc.cwd, path))
    try:
        source = _read_source(proc, path)
    except FsError as error:
        number = {Errno.EACCES: 13, Errno.EISDIR: 21}.get(error.errno, 2)
        raise CommandError(f"can't open file '{filename}': [Errno {number}] {error}", 2) from None
    return _run(proc, filename, source, [path, *words])


@command(
    "python3",
    "run a small Python script",
    usage="[-c CODE | -m MODULE | SCRIPT | -] [ARGUMENT]...",
    manual=_MANUAL,
    version=f"Python {VERSION}",
    aliases=("python",),
    raw=True,
    options=options("""
        -c CODE  run this
        -m MODULE  run pip, venv, or one of your own
        -V --version  print the version
        -u  accepted; output is never buffered here
    """),
)
def python3(proc: Process, args: Args) -> Outcome:
    words = args.operands[:]
    while words and words[0].startswith("-") and words[0] != "-":
        word = words.pop(0)
        letters = word[1:].lstrip("uBEIOSsq")
        if word in ("-V", "--version"):
            proc.print("Python", VERSION)
            return 0
        if letters[:1] in ("c", "m", "W") and (letters[1:] or words):
            value = letters[1:] or words.pop(0)
            if letters[0] == "c":
                return _run(proc, "<string>", value, ["-c", *words])
            if letters[0] == "m":
                return _module(proc, value, words)
        elif letters:
            problem = (
                f"Argument expected for the {word} option"
                if letters in ("c", "m")
                else f"Unknown option: {word}"
            )
            proc.warn(f"{problem}\nTry `python3 --help' for more information.\n")
            return 2
    if words and words[0] != "-":
        return _file(proc, words[0], words[1:])
    if proc.isatty(0) and not words:
        raise CommandError(
            "the simulator has no interactive Python; run a file, or use python3 -c 'print(6 * 7)'"
        )
    return _run(proc, "<stdin>", _read_source(proc, "-"), words or [""])
