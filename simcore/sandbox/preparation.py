"""Filling the cache with all that students' programs need, in processes of its own."""

import logging
import os
import signal
import subprocess
import sys
from contextlib import suppress
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path
from threading import Lock, Thread
from time import monotonic, time
from typing import Final

from simcore.sandbox.guests import cache_folder

_RETRY_SECONDS: Final = 60
_UNUSED_SECONDS: Final = 30 * 24 * 3600
_SUFFIXES: Final = (".cwasm", ".names", ".a", ".pch", ".image", ".tar", ".lock", ".partial")

logger = logging.getLogger(__name__)


def _stamp() -> Path:
    """It exists once this installation has been prepared, and saves starting the preparer."""
    digest = blake2b(version("wasmtime").encode(), digest_size=8)
    for path in sorted(Path(__file__).parent.rglob("*")):
        if path.is_file() and path.suffix not in (".pyc", ".so"):
            digest.update(f"{path} {path.stat().st_size} {path.stat().st_mtime_ns}".encode())
    return cache_folder() / f"prepared-{digest.hexdigest()}"


def _start(*options: str, stdout: int | None = None) -> "subprocess.Popen[bytes]":
    """Its complaints go where its output does."""
    command = [sys.executable, "-m", "simcore.sandbox.wasm.preparer", *options]
    paths = os.pathsep.join([str(Path(__file__).parents[2]), *map(os.path.abspath, sys.path)])
    environment = {"BATCHLAB_CACHE": str(cache_folder()), "PYTHONPATH": paths}
    environment["BATCHLAB_COMPILED"] = os.environ.get("BATCHLAB_COMPILED", "")
    return subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.STDOUT,
        env=environment, cwd="/", process_group=0,
    )  # fmt: skip


def _end(process: "subprocess.Popen[bytes]") -> None:
    if process.poll() is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _finish() -> None:
    """The preparer has touched what it needs, so the rest is of earlier releases."""
    _stamp().touch()
    for path in cache_folder().iterdir():
        with suppress(OSError):
            if path.suffix in _SUFFIXES and path.stat().st_mtime < time() - _UNUSED_SECONDS:
                path.unlink()


def prepare(*, at_once: bool = False) -> bool:
    """It prints what is being built. `at_once` takes two cores and twice the memory."""
    process = _start(*["--at-once"] * at_once)
    try:
        if has_worked := process.wait() == 0:
            _finish()
    finally:
        _end(process)
    return has_worked


class Preparation:
    """The same in the background and at the lowest priority, for a server."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock, self._retry_at, self._is_stopped = Lock(), 0.0, False
        self.has_failed = False

    @property
    def is_running(self) -> bool:
        return self._process is not None

    def start(self, *, is_missed: bool = False) -> None:
        """`is_missed` says that something is not in the cache, whatever was thought."""
        with self._lock:
            if self._process or self._is_stopped or monotonic() < self._retry_at:
                return
            if is_missed or not _stamp().exists():
                self._process = _start("--background", stdout=subprocess.PIPE)
                Thread(target=self._await, args=(self._process,), daemon=True).start()

    def _await(self, process: "subprocess.Popen[bytes]") -> None:
        said, _ = process.communicate()
        self.has_failed = process.returncode != 0 and not self._is_stopped
        if self.has_failed:
            self._retry_at = monotonic() + _RETRY_SECONDS
            reason = said.decode(errors="replace")[-2000:]
            logger.error("The compiler and Python could not be prepared: %s", reason)
        elif not process.returncode:
            _finish()
        self._process = None

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
            if process := self._process:
                _end(process)
