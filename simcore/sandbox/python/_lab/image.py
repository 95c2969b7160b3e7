"""Prepares the interpreter whose memory every process starts from."""

import gc
import os
import sys
from importlib import import_module

import _reactor

from _lab import host

_COMMON = """argparse asyncio atexit bisect code concurrent.futures.process
concurrent.futures.thread contextlib copy datetime decimal fractions getpass glob gzip hashlib heapq
importlib.metadata logging math multiprocessing.managers multiprocessing.pool
multiprocessing.queues multiprocessing.synchronize pathlib pickle pkgutil platform pprint queue
random runpy shlex shutil signal socket statistics string tempfile textwrap timeit tomllib
traceback typing warnings _strptime _suggestions"""
# What importing each adds to a real process.
_SIZES = {"numpy": 18 << 20, "mpi4py": 8 << 20, "pandas": 40 << 20, "matplotlib": 30 << 20}


def _register_at_fork(**hooks):
    for moment, hook in hooks.items():
        os._at_fork[moment].append(hook)


def _adapt_standard_library():
    os._at_fork = {"before": [], "after_in_parent": [], "after_in_child": []}
    os.register_at_fork = _register_at_fork
    host.new_module("_multiprocessing").sem_unlink = None
    # sysconfig finds this module by the name of the platform.
    sys.modules["_sysconfigdata__linux_wasm32-wasi"] = __import__(
        "_sysconfigdata__wasi_wasm32-wasi"
    )
    for name in ("errors", "threads", "signals", "pipes", "system", "children", "forks"):
        __import__(f"_lab.{name}")
    for name in _COMMON.split():
        __import__(name)
    __import__("_lab.locks")  # afterwards, as some of those would expect more of fcntl
    pipes = sys.modules["_lab.pipes"]
    sys.modules["socket"].socketpair = lambda: tuple(map(pipes.PairedSocket, pipes.fork_pipe(True)))
    sys.modules["platform"].libc_ver = lambda *_args: ("glibc", "2.36")
    sys.modules["platform"]._Processor.get = lambda: "x86_64"


def _import_pandas_and_matplotlib():
    """matplotlib would look for fonts with a thread and a command, and keep a list in a folder."""
    from unittest import mock

    os.environ["MPLCONFIGDIR"] = os.environ["HOME"] = os.path.dirname(__file__)
    with mock.patch("threading.Timer"), mock.patch("os.access"), mock.patch("os.mkdir"):
        sys.modules["logging"].disable()
        for name in ("pandas", "matplotlib.pyplot", "matplotlib.backends.backend_agg"):
            __import__(name)
        sys.modules["logging"].disable(0)


def _read_settings(matplotlib):
    paths = ("matplotlibrc", os.path.expanduser("~/.config/matplotlib/matplotlibrc"))
    if path := next(filter(os.path.isfile, paths), None):
        matplotlib.rc_file(path)


def prepare(is_large):
    _adapt_standard_library()
    __import__("mpi4py._world")
    from _lab import sharing  # noqa: I001 - numpy looks for mmap

    import numpy.fft
    import numpy.linalg
    import numpy.random

    from _lab import imports, integers, longs, main, packages

    longs.widen_library()
    longs.widen_ctypes(__import__("ctypes"))
    integers.widen_numpy()
    imports.after_import["pandas.core.dtypes.common"] = integers.widen_pandas
    packages.prepare()
    imports.after_any_import.append(packages.follow)
    imports.after_import["pandas"] = packages.widen_positions
    imports.after_import["numpy.ma"] = integers.widen_masked
    imports.after_import["scipy.sparse._sputils"] = integers.widen_sparse
    imports.on_first_use["numpy"] = lambda _: numpy.random.seed(int.from_bytes(os.urandom(4)))
    imports.on_first_use["matplotlib"] = _read_settings
    sys.meta_path[-1] = imports.Finder
    for name in ("heap", "shared_memory"):
        getattr(sharing, f"adapt_{name}")(import_module(f"multiprocessing.{name}"))
    if is_large:
        _import_pandas_and_matplotlib()
    for package, size in _SIZES.items():
        if package in sys.modules:
            imports.shelve(package, size, ["numpy"] * (package in ("pandas", "matplotlib")))
    # The guest's C code holds on to this function, so only its body can be replaced.
    _reactor.main = main
    _reactor.turn.__code__ = compile("lambda *_: main.enter()", __file__, "eval").co_consts[0]
    gc.collect()
    gc.freeze()
