"""Running a child and keeping what it prints."""

from msgspec import Struct

from simcore.shell.command import Wait
from simcore.shell.kernel import Process
from simcore.shell.kernel.process import MAX_GATHERED, OverLimit


class Captured(Struct):
    pid: int
    pipes: dict[int, int]
    """Our descriptor for each of the child's that is still open."""
    output: dict[int, bytearray]

    @classmethod
    def start(
        cls,
        proc: Process,
        argv: list[str],
        wiring: dict[int, int | str | None],
        env: dict[str, str] | None = None,
        cwd: str | None = None,
    ) -> "Captured":
        """`wiring` is as `fds` for `spawn`; "pipe" keeps that output and "stdout" joins it to 1."""
        ends = {fd: proc.pipe() for fd, wire in wiring.items() if wire == "pipe"}
        fds = {fd: wire for fd, wire in wiring.items() if not isinstance(wire, str)}
        fds |= {fd: inlet for fd, (_, inlet) in ends.items()}
        fds |= {fd: fds.get(1, 1) for fd, wire in wiring.items() if wire == "stdout"}
        pid = 0
        try:
            pid = proc.spawn(argv, env=env, cwd=cwd, fds=fds)
        finally:
            for outlet, inlet in ends.values():
                proc.close(inlet)
                if not pid:
                    proc.close(outlet)
        return cls(
            pid, {fd: outlet for fd, (outlet, _) in ends.items()}, {1: bytearray(), 2: bytearray()}
        )

    def is_done(self, proc: Process) -> bool:
        """Collects what has come. Once this is true, reap the child."""
        for fd, outlet in list(self.pipes.items()):
            while data := proc.read(outlet):
                self.output[fd] += data
            if len(self.output[fd]) > MAX_GATHERED // 8:
                raise OverLimit(f"more than {MAX_GATHERED >> 23} MB of captured output")
            if data is not None:
                proc.close(self.pipes.pop(fd))
        return not self.pipes and self.pid in proc.exits


def wait_for(*children: Captured) -> Wait:
    return Wait(read=tuple(fd for child in children for fd in child.pipes.values()), child=True)
