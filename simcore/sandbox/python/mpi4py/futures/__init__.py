"""Executors whose workers are MPI ranks. Rank 0 hands out the tasks from a thread."""

import os
import pickle
import threading
from collections import deque
from concurrent.futures import (
    ALL_COMPLETED,
    FIRST_COMPLETED,
    FIRST_EXCEPTION,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    as_completed,
    wait,
)
from contextlib import contextmanager
from functools import partial
from itertools import batched

from mpi4py import MPI

__all__ = [
    "ALL_COMPLETED", "FIRST_COMPLETED", "FIRST_EXCEPTION", "CancelledError", "Executor", "Future",
    "MPICommExecutor", "MPIPoolExecutor", "as_completed", "wait",
]  # fmt: skip
_FIRST_NAP, _NAP_GROWTH = 1e-5, 1.1


def _serve(comm, root):
    while task := comm.recv(source=root):
        try:
            outcome = pickle.dumps((True, pickle.loads(task)()))
        except Exception as error:
            outcome = pickle.dumps((False, error))
        comm.send(outcome, root)


class _Ranks(Executor):
    def __init__(self, comm):
        self._comm, self._waiting, self._running, self._thread = comm, deque(), {}, None
        self._idle = deque(rank for rank in range(comm.size) if rank != comm.rank)
        self._lock, self._news = threading.Lock(), threading.Event()
        self._max_workers = len(self._idle)

    def submit(self, fn, /, *args, **kwargs):
        with self._lock:
            self._waiting.append((future := Future(), partial(fn, *args, **kwargs)))
            self._news.set()
            if not self._thread:
                self._thread = threading.Thread(target=self._manage)
                self._thread.start()
        return future

    def _manage(self):
        """A blocking receive would hold up the other threads."""
        nap, status = _FIRST_NAP, MPI.Status()
        while True:
            with self._lock:
                self._news.clear()
                if not self._waiting and not self._running:
                    self._thread = None
                    return
            while self._waiting and self._idle:
                self._hand_out(*self._waiting.popleft())
            if self._running and self._comm.iprobe(status=status):
                has_worked, value = pickle.loads(self._comm.recv(source=status.source))
                future, nap = self._running.pop(status.source), _FIRST_NAP
                self._idle.append(status.source)
                (future.set_result if has_worked else future.set_exception)(value)
            else:
                self._news.wait(nap := nap * _NAP_GROWTH)

    def _hand_out(self, future, task):
        if not future.set_running_or_notify_cancel():
            return
        try:
            data = pickle.dumps(task)
        except Exception as error:
            future.set_exception(error)
        else:
            self._running[worker := self._idle.popleft()] = future
            self._comm.send(data, worker)

    def shutdown(self, wait=True, *, cancel_futures=False):
        for future, _task in list(self._waiting) * cancel_futures:
            future.cancel()
        while wait and (thread := self._thread):
            thread.join()

    def dismiss(self):
        self.shutdown()
        for worker in self._idle:
            self._comm.send(None, worker)


def _apply_to_each(function, chunk):
    return [function(*args) for args in chunk]


class MPIPoolExecutor(Executor):
    """Without ranks that wait for work, it forks its workers where mpi4py would spawn them."""

    _ranks = None

    def __init__(self, max_workers=None, initializer=None, initargs=(), **_options):
        if self._ranks and initializer:
            raise NotImplementedError("the simulator's pool of ranks takes no initializer")
        wanted = max_workers or int(os.environ.get("MPI4PY_FUTURES_MAX_WORKERS", 0))
        self._pool = self._ranks or ProcessPoolExecutor(wanted or None, None, initializer, initargs)
        self.num_workers = self._max_workers = self._pool._max_workers

    def bootup(self, wait=True):
        return self

    def submit(self, fn, /, *args, **kwargs):
        return self._pool.submit(fn, *args, **kwargs)

    def map(self, fn, *iterables, **options):
        return self.starmap(fn, zip(*iterables, strict=False), **options)

    def starmap(self, fn, iterable, timeout=None, chunksize=1, unordered=False):
        chunks = batched(iterable, chunksize)
        futures = [self.submit(_apply_to_each, fn, chunk) for chunk in chunks]
        ended = as_completed(futures, timeout) if unordered else futures
        return (result for future in ended for result in future.result(timeout))

    def shutdown(self, wait=True, *, cancel_futures=False):
        self._pool.shutdown(wait, cancel_futures=cancel_futures)


@contextmanager
def MPICommExecutor(comm=None, root=0, **_options):
    """The root gets an executor. The other ranks work for it, and then get None."""
    comm = (comm or MPI.COMM_WORLD).Dup()
    if comm.rank != root:
        _serve(comm, root)
        yield None
        return
    ranks = MPIPoolExecutor._ranks = _Ranks(comm) if comm.size > 1 else None
    try:
        with MPIPoolExecutor(None if ranks else 1) as executor:
            yield executor
    finally:
        MPIPoolExecutor._ranks = None
        if ranks:
            ranks.dismiss()
