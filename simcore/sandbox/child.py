"""The child process that runs borrowed filters. Its parent starts it with no environment.

Requests and replies are msgpack, each behind a four-byte length.
"""

import os
import resource
import shlex
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress

import msgspec
from bashkit import Bash, BuiltinContext, BuiltinResult, ExecutionProfile, FileSystem

from simcore.sandbox.messages import (
    CPU_SECONDS,
    MAX_OUTPUT_BYTES,
    Filter,
    Filtered,
    Translate,
    Translated,
    frame,
)

_MEMORY_BYTES = 400 << 20
_STREAMS = "/.streams"
_REQUEST = msgspec.msgpack.Decoder(Filter | Translate)


def _refuse(context: BuiltinContext) -> BuiltinResult:
    message = f"{context.name}: the simulator cannot run this from inside awk; use the shell\n"
    return BuiltinResult(stderr=message, exit_code=126)


def _files_under(fs: FileSystem, folder: str) -> Iterator[str]:
    for entry in fs.read_dir(folder):
        path = f"{folder.rstrip('/')}/{entry['name']}"
        kind = entry["metadata"]["file_type"]
        if kind == "directory" and path not in (_STREAMS, "/dev", "/proc"):
            yield from _files_under(fs, path)
        elif kind == "file":
            yield path


def _filter(request: Filter) -> Filtered:
    started = time.process_time()
    shell = Bash(
        username=request.user,
        hostname=request.host,
        cwd=request.cwd,
        env=request.env,
        profile=ExecutionProfile.Interactive,
        max_loop_iterations=100_000_000,
        custom_builtins=dict.fromkeys(request.refused, _refuse),
    )
    fs = shell.fs()
    for folder in (_STREAMS, *request.folders):
        fs.mkdir(folder, recursive=True)
    own = set(_files_under(fs, "/") if request.writes_files else ())
    for path, content in request.files.items():
        fs.write_file(path, content)
    fs.write_file(f"{_STREAMS}/in", request.stdin)
    result = shell.execute_sync(f"{shlex.join(request.argv)} <{_STREAMS}/in >{_STREAMS}/out")
    stdout = fs.read_file(f"{_STREAMS}/out") if fs.exists(f"{_STREAMS}/out") else b""
    paths = _files_under(fs, "/") if request.writes_files else ()
    now = {path: fs.read_file(path) for path in paths if path not in own}
    written = {path: data for path, data in sorted(now.items()) if request.files.get(path) != data}
    cpu_ms = int((time.process_time() - started) * 1000)
    if result.error or len(stdout) + sum(map(len, written.values())) > MAX_OUTPUT_BYTES:
        return Filtered(stopped=True, cpu_ms=cpu_ms)
    return Filtered(result.exit_code, stdout, result.stderr.encode(), written, cpu_ms)


def _answer(request: Filter | Translate) -> Filtered | Translated:
    if isinstance(request, Filter):
        return _filter(request)
    from simcore.sandbox.python.rewrite import translate

    return translate(request)


def serve() -> None:
    os.nice(19)
    with suppress(ValueError, OSError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    while header := sys.stdin.buffer.read(4):
        request = _REQUEST.decode(sys.stdin.buffer.read(int.from_bytes(header)))
        # Nothing handles this signal, so it ends the process even inside native code.
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        sys.stdout.buffer.write(frame(_answer(request)))
        sys.stdout.buffer.flush()
