"""The life of a `python3` process, from its command line to its exit status."""

import atexit
import builtins
import code
import gc
import getopt
import getpass
import io
import linecache
import logging
import os
import pkgutil
import random
import runpy
import signal
import sys
import threading
import time
import traceback
import warnings
from collections import namedtuple
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from multiprocessing import process

from _lab import forks, host, imports, signals, system, threads

_BUFFER_BYTES = 8192
_OURS = os.path.dirname(__file__)
_FLAGS = {name: getattr(sys.flags, name) for name in dir(sys.flags) if name[0] != "_"}
_FLAGS = {name: value for name, value in _FLAGS.items() if not callable(value)}
_Flags = namedtuple("flags", _FLAGS)
_input, _summarise = input, traceback.StackSummary.format


def enter():
    """Every call into the interpreter comes here: a process, a fork or a thread. None returns."""
    if forks.work:
        forks.run_fork()
    elif threads.current.work:
        threads.run_current()
    else:
        _finish(_guarded(_main))


def _main():
    start = host.ask("start")
    facts = start | host.ask("identity")
    vars(system.me).update(facts)
    os.environ.clear()
    os.environ.update(start["env"])
    for hint in ("_PYTHON_LARGE", "_PYTHON_FORKS"):
        os.environ.pop(hint, None)
    with suppress(OSError):
        os.chdir(os.environ["PWD"])
    process.ORIGINAL_DIR, logging._startTime = os.getcwd(), time.time_ns()
    random.seed()
    sys.executable = sys._base_executable = os.path.abspath(facts["executable"])
    sys.orig_argv = start["argv"]
    options, sys.argv = _read_options(start["argv"][1:])
    _apply(options)
    signals.start(facts["ignored"])
    sys.modules["__main__"] = main = type(sys)("__main__")
    main.__builtins__ = builtins
    host.call(b"py_loading", False)
    is_prompt = sys.argv[0] in ("", "-") and ("-i" in options or sys.stdin.isatty())
    if not is_prompt:
        status = _guarded(lambda: _run(options, main))
        if "-i" not in options:
            return status
    return _prompt(main, has_banner=is_prompt and "-q" not in options)


def _read_options(words):
    """Returns each option's values, and `sys.argv`."""
    options = {}
    while words and words[0].startswith("-") and words[0] != "-":
        takes_next = words[0].lstrip("-bBdEiIOPqsSuvx") in ("c", "m", "W", "X")
        taken, words = words[: 1 + takes_next], words[1 + takes_next :]
        try:
            found = getopt.getopt(taken, "bBdEiIOPqsSuvxc:m:W:X:")[0]
        except getopt.GetoptError as error:
            problem = f"Argument expected for the -{error.opt} option"
            problem = problem if takes_next else f"Unknown option: {taken[0]}"
            usage = f"usage: {sys.orig_argv[0]} [option] ... [-c cmd | -m mod | file | -] [arg] ..."
            os.write(2, f"{problem}\n{usage}\nTry `python -h' for more information.\n".encode())
            os._exit(2)
        for name, value in found:
            options.setdefault(name, []).append(value)
        if not found or found[-1][0] in ("-c", "-m"):
            words = [name for name, _ in found[-1:]] + words
            break
    return options, words or [""]


def _apply(options):
    is_isolated = "-I" in options
    env = {} if is_isolated or "-E" in options else os.environ
    optimize = len(options.get("-O", ())) or bool(env.get("PYTHONOPTIMIZE"))
    sys.flags = _Flags(**_FLAGS)._replace(
        optimize=int(optimize), isolated=int(is_isolated), ignore_environment=int(not env),
        no_site=0, no_user_site=int(is_isolated or "-s" in options or "PYTHONNOUSERSITE" in env),
        safe_path=is_isolated or "-P" in options, inspect=int("-i" in options),
    )  # fmt: skip
    _open_streams("-u" in options or bool(env.get("PYTHONUNBUFFERED")))
    sys.warnoptions = [
        *filter(None, env.get("PYTHONWARNINGS", "").split(",")),
        *options.get("-W", ()),
    ]
    warnings._processoptions(sys.warnoptions)
    script = sys.argv[0]
    beside = "" if script in ("-c", "-", "") else os.getcwd()
    if beside and script != "-m":
        beside = os.path.dirname(os.path.realpath(script))
    listed = [os.path.abspath(each) for each in env.get("PYTHONPATH", "").split(":") if each]
    imports.choose_path(
        [beside] * (not sys.flags.safe_path) + listed,
        os.path.dirname(os.path.dirname(sys.executable)),
        "" if sys.flags.no_user_site else os.environ.get("HOME", ""),
    )


def _open_streams(is_unbuffered):
    for fd, name in enumerate(("stdin", "stdout", "stderr")):
        stream = None
        with suppress(OSError):
            raw = io.FileIO(fd, "wb" if fd else "rb", closefd=False)
            raw.name, is_direct = f"<{name}>", bool(fd) and is_unbuffered
            buffered = io.BufferedWriter if fd else io.BufferedReader
            stream = io.TextIOWrapper(
                raw if is_direct else buffered(raw, _BUFFER_BYTES),
                "utf-8", "backslashreplace" if fd == 2 else "surrogateescape", "\n",
                line_buffering=not is_direct and (fd == 2 or raw.isatty()), write_through=is_direct,
            )  # fmt: skip
            stream.mode = "w" if fd else "r"
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


def _run(options, main):
    path = sys.argv[0]
    if "-m" in options:
        return runpy._run_module_as_main(options["-m"][0]) and None
    if "-c" in options:
        source, name = options["-c"][0], "<string>"
    elif path in ("", "-"):
        source, name = sys.stdin.buffer.read(), "<stdin>"
    elif not path.endswith(".py") and pkgutil.get_importer(path):
        sys.path[:1] = [path]
        return runpy._run_module_as_main("__main__", alter_argv=False) and None
    else:
        name = os.path.join(os.getcwd(), path)
        try:
            with open(path, "rb") as file:
                source = file.read()
        except OSError as error:
            reason = f"[Errno {error.errno}] {error.strerror}"
            print(f"{sys.orig_argv[0]}: can't open file {name!r}: {reason}", file=sys.stderr)
            return 2
        main.__loader__ = SourceFileLoader("__main__", name)
    if name != "<string>":
        main.__file__ = name
    program = compile(source, name, "exec", dont_inherit=True, optimize=sys.flags.optimize)
    if name == "<string>":
        linecache._register_code(program, source, name)
    exec(program, vars(main))
    return 0


def _guarded(action):
    """The exit status, or minus the signal to end with."""
    try:
        return action() or 0
    except SystemExit as leaving:
        if leaving.code is None or isinstance(leaving.code, int):
            return (leaving.code or 0) & 255
        print(leaving.code, file=sys.stderr)
        return 1
    except BaseException as error:
        while error.__traceback__ and error.__traceback__.tb_frame.f_globals is globals():
            error.__traceback__ = error.__traceback__.tb_next
        _flush()
        sys.excepthook(type(error), error, error.__traceback__)
        return -signal.SIGINT if isinstance(error, KeyboardInterrupt) else 1


def _flush():
    """Whether that worked."""
    try:
        for stream in (sys.stderr, sys.stdout, sys.__stdout__):
            if stream and not getattr(stream, "closed", False):
                stream.flush()
    except Exception as error:
        with suppress(Exception):
            reason = f"{type(error).__name__}: {error}"
            print(f"Exception ignored while flushing sys.stdout:\n{reason}", file=sys.stderr)
        return False
    return True


def _finish(status):
    _guarded(threading._shutdown)
    atexit._run_exitfuncs()
    # Objects end as they do in real Python: the script's names go first, and files are flushed.
    names = vars(sys.modules["__main__"])
    for name, value in list(names.items()):
        if not callable(value) and not isinstance(value, type(sys)) and name[:2] != "__":
            names[name] = value = None
    for each in gc.get_objects():
        if type(each) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with suppress(Exception):
                each.flush()
    if not _flush():
        status = 120
    if status < 0:
        signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    os._exit(status)


def _prompt(main, has_banner):
    class Console(code.InteractiveConsole):
        def raw_input(self, prompt=""):
            if sys.stdin.isatty():
                return input(prompt)
            self.write(prompt)
            return input()

    banner = (
        f"Python {sys.version} on linux\n"
        'Type "help", "copyright", "credits" or "license" for more information.'
    )
    Console(vars(main), "<stdin>").interact(banner * has_banner, exitmsg="")


def _read_terminal(prompt, hides_typing=False):
    """The terminal shows the last line of the prompt before what is typed."""
    above, newline, last = str(prompt).rpartition("\n")
    print(above, end=newline, flush=True)
    host.ask("set_prompt", last[:1000], hides_typing)
    try:
        line = sys.stdin.readline()
    finally:
        host.ask("set_prompt", "", False)
    if not line:
        raise EOFError
    return line.removesuffix("\n")


def _is_at_terminal():
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


builtins.input = lambda prompt="": _read_terminal(prompt) if _is_at_terminal() else _input(prompt)
getpass.getpass = lambda prompt="Password: ", stream=None: _read_terminal(prompt, True)


def _format(summary, **options):
    """Real Python has compiled code where this package is, and so shows no frames there."""
    summary[:] = [frame for frame in summary if not frame.filename.startswith(_OURS)]
    return _summarise(summary, **options)


traceback.StackSummary.format = _format
