"""Runs a C program's signal handlers. A fiber cannot be entered twice, so each has its own."""

from simcore.sandbox.wasm.history import History
from simcore.sandbox.wasm.launch import Process, Thread
from simcore.sandbox.wasm.processes import host_call


class Handling:
    def __init__(self, process: Process) -> None:
        self._process = process
        self.places = 0, 0
        """The handler's stack, and the thread-local variables that it shares."""
        process.on_signal.insert(0, self._start)

    def use(self, stack: int, thread_locals: int) -> None:
        self.places = stack, thread_locals

    def _start(self) -> None:
        process, (stack, thread_locals) = self._process, self.places
        if stack and not process.signal_handler:
            process.signal_handler = handler = process.launch.new_thread(
                process, process.launch.now
            )
            for method, *args in (
                ("set_global", "__stack_pointer", stack),
                ("start", "__handle_signals", thread_locals),
            ):
                process.part(History).note(handler.number, method, *args)
                getattr(handler.fiber, method)(*args)


@host_call
def handle_signals_on(thread: Thread, stack: int, thread_locals: int) -> int:
    thread.process.part(Handling).use(stack, thread_locals)
    return 0
