"""What `os`, `platform`, `socket`, `pwd` and `resource` say about the lab's machine."""

import _socket
import os
import posix
import sys
import time
from array import array
from collections import namedtuple
from types import SimpleNamespace

from _lab import host
from _lab.errors import error

me = SimpleNamespace(
    pid=0, parent=0, user="", uid=0, host="", cpus=1, node_cpus=1, node_memory=0, release="",
    umask=0o22, terminal=(80, 24),
)  # fmt: skip
of_os = host.replaces(os, posix)
_stat, _entry_stat, _sysconf = os.stat, os.DirEntry.stat, os.sysconf
_fstat, _PIPE_MODE = os.fstat, 0o10600
_PAGE_BYTES = 4096
# The host's clocks all show the date, which as a float is too coarse for timing.
_date, _BOOTED = time.time_ns, 1_735_689_600 * 10**9

sys.platform = "linux"
for _module in (os, posix):
    vars(_module).update(
        dict.fromkeys(("getuid", "geteuid", "getgid", "getegid"), lambda: me.uid),
        getpid=lambda: me.pid,
        getppid=lambda: me.parent,
        getlogin=lambda: me.user,
        cpu_count=lambda: me.node_cpus,
        process_cpu_count=lambda: me.cpus,
        sched_getaffinity=lambda pid: set(range(me.cpus)),
        uname=lambda: os.uname_result(("Linux", me.host, me.release, "#1 SMP", "x86_64")),
    )
_socket.gethostname = lambda: me.host
time.monotonic_ns = time.perf_counter_ns = staticmethod(lambda: _date() - _BOOTED)
time.monotonic = time.perf_counter = staticmethod(lambda: (_date() - _BOOTED) / 1e9)
time.process_time_ns = staticmethod(lambda: host.call(b"py_cpu_time"))
time.process_time = staticmethod(lambda: host.call(b"py_cpu_time") / 1e9)
time.thread_time, time.thread_time_ns = time.process_time, time.process_time_ns


@of_os
def sysconf(name):
    known = {
        "SC_NPROCESSORS_ONLN": me.node_cpus, "SC_NPROCESSORS_CONF": me.node_cpus,
        "SC_PAGE_SIZE": _PAGE_BYTES, "SC_PAGESIZE": _PAGE_BYTES, "SC_SEM_NSEMS_MAX": -1,
        "SC_PHYS_PAGES": me.node_memory // _PAGE_BYTES, "SC_CLK_TCK": 100,
    }  # fmt: skip
    return known[name] if name in known else _sysconf(name)


def _children():
    from _lab import children  # It imports subprocess, which needs this module first.

    return children.used


@of_os
def times():
    return os.times_result((time.process_time(), 0.0, _children().seconds, 0.0, time.monotonic()))


@of_os
def getloadavg():
    with open("/proc/loadavg") as file:
        return tuple(map(float, file.read().split()[:3]))


@of_os
def get_terminal_size(fd=1):
    if not os.isatty(fd):
        raise error("ENOTTY")
    return os.terminal_size(me.terminal)


@of_os
def umask(mask):
    host.ask("set_umask", mask)
    previous, me.umask = me.umask, mask & 0o777
    return previous


def _duplicate(fd, new):
    out = array("I", [0])
    host.checked(-host.call(b"duplicate", fd, new, host.address(out)))
    return out[0]


@of_os
def dup(fd):
    return _duplicate(fd, 1 << 30)


@of_os
def dup2(fd, fd2, inheritable=True):
    return _duplicate(fd, fd2)


def _whole(path):
    return os.path.join(os.getcwd(), os.fsdecode(path))


def _permissions(path, follow=True):
    """WASI knows no modes and no owners."""
    if (whole := _whole(path)).startswith(host.BUNDLED):
        _stat(path)
        return 0o644, 0, os.R_OK
    return host.ask("permissions", whole, bool(follow), filename=os.fspath(path))


def _completed(found, path, follow):
    mode, owner, _allowed = _permissions(path, follow)
    fields, named = found.__reduce__()[1]
    return os.stat_result(
        (fields[0] & ~0o7777 | mode, *fields[1:4], owner, owner, *fields[6:]), named
    )


@of_os
def stat(path, *, dir_fd=None, follow_symlinks=True):
    found = _stat(path, dir_fd=dir_fd, follow_symlinks=follow_symlinks)
    is_named = dir_fd is None and not isinstance(path, int)
    # The helpers of os.path look only at a file's kind, size and times.
    if not is_named or sys._getframe(1).f_globals.get("__name__") == "genericpath":
        return found
    return _completed(found, path, follow_symlinks)


@of_os
def fstat(fd):
    """WASI has no kind for a pipe."""
    fields, named = _fstat(fd).__reduce__()[1]
    return os.stat_result((fields[0] or _PIPE_MODE, *fields[1:]), named)


@of_os
def lstat(path, *, dir_fd=None):
    return stat(path, dir_fd=dir_fd, follow_symlinks=False)


host.unlock(os.DirEntry).stat = lambda entry, *, follow_symlinks=True: _completed(
    _entry_stat(entry, follow_symlinks=follow_symlinks), entry.path, follow_symlinks
)
posix.stat = _stat  # for imports


@of_os
def access(path, mode, **_options):
    try:
        return not mode & ~_permissions(path)[2]
    except OSError:
        return False


@of_os
def chmod(path, mode, *, follow_symlinks=True):
    host.ask("chmod", _whole(path), mode, filename=os.fspath(path))


_Account = namedtuple("struct_passwd", "pw_name pw_passwd pw_uid pw_gid pw_gecos pw_dir pw_shell")


def _account(field, wanted):
    with open("/etc/passwd") as lines:
        for line in lines:
            name, password, uid, gid, *rest = line.rstrip("\n").split(":")
            if (account := _Account(name, password, int(uid), int(gid), *rest))[field] == wanted:
                return account
    raise KeyError(f"not found: {wanted!r}")


vars(host.new_module("pwd")).update(
    struct_passwd=_Account,
    getpwnam=lambda name: _account(0, name),
    getpwuid=lambda uid: _account(2, uid),
)

_Usage = namedtuple(
    "struct_rusage",
    "ru_utime ru_stime ru_maxrss ru_ixrss ru_idrss ru_isrss ru_minflt ru_majflt ru_nswap "
    "ru_inblock ru_oublock ru_msgsnd ru_msgrcv ru_nsignals ru_nvcsw ru_nivcsw",
    defaults=[0] * 13,
)
_resource = host.new_module("resource")
vars(_resource).update(
    RUSAGE_SELF=0, RUSAGE_CHILDREN=-1, RLIM_INFINITY=-1, RLIMIT_CPU=0, RLIMIT_FSIZE=1,
    RLIMIT_DATA=2, RLIMIT_STACK=3, RLIMIT_CORE=4, RLIMIT_RSS=5, RLIMIT_NPROC=6, RLIMIT_NOFILE=7,
    RLIMIT_AS=9, error=OSError, getpagesize=lambda: _PAGE_BYTES,
    getrlimit=lambda which: {3: (8 << 20, -1), 4: (0, -1), 7: (1000, 1000)}.get(which, (-1, -1)),
)  # fmt: skip


@host.replaces(_resource)
def getrusage(who):
    if who == _resource.RUSAGE_CHILDREN:
        return _Usage(_children().seconds, 0.0, _children().memory_kb)
    return _Usage(time.process_time(), 0.0, host.call(b"py_memory", 0) >> 10)


@host.replaces(_resource)
def setrlimit(which, limits):
    raise ValueError("the simulator cannot change a limit")
