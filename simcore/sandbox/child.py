"""The child process that runs borrowed filters. Its parent starts it with no environment.

Requests and replies are msgpack, each behind a four-byte length.
"""

import os
import posixpath
import resource
import shlex
import signal
import sys
import time
from contextlib import suppress

import msgspec
from bashkit import Bash, ExecutionProfile

from simcore.sandbox.messages import (
    CPU_SECONDS,
    MAX_OUTPUT_BYTES,
    Filter,
    Filtered,
    frame,
)

_MEMORY_BYTES = 400 << 20
_STREAMS = "/.streams"
_REQUEST = msgspec.msgpack.Decoder(Filter)


def _filter(request: Filter) -> Filtered:
    started = time.process_time()
    shell = Bash(cwd=request.cwd, env=request.env, profile=ExecutionProfile.Interactive)
    fs = shell.fs()
    fs.mkdir(request.cwd, recursive=True)
    for path, content in {**request.files, f"{_STREAMS}/in": request.stdin}.items():
        fs.mkdir(posixpath.dirname(path), recursive=True)
        fs.write_file(path, content)
    result = shell.execute_sync(f"{shlex.join(request.argv)} <{_STREAMS}/in >{_STREAMS}/out")
    stdout = fs.read_file(f"{_STREAMS}/out") if fs.exists(f"{_STREAMS}/out") else b""
    cpu_ms = int((time.process_time() - started) * 1000)
    if result.error or len(stdout) > MAX_OUTPUT_BYTES:
        return Filtered(stopped=True, cpu_ms=cpu_ms)
    return Filtered(result.exit_code, stdout, result.stderr.encode(), cpu_ms)


def serve() -> None:
    os.nice(19)
    with suppress(ValueError, OSError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    while header := sys.stdin.buffer.read(4):
        request = _REQUEST.decode(sys.stdin.buffer.read(int.from_bytes(header)))
        # Nothing handles this signal, so it ends the process even inside native code.
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        sys.stdout.buffer.write(frame(_filter(request)))
        sys.stdout.buffer.flush()
