"""dd and sync."""

from msgspec import field

from simcore.shell.command import AGAIN, CommandError, Outcome, Progress, Task, UsageError, Wait
from simcore.shell.commands.support.declaring import command
from simcore.shell.commands.support.reading import afford, rest_of_file, write_extents
from simcore.shell.commands.support.spooling import is_slice_over, spool, spooled
from simcore.shell.commands.support.words import HUGE, count, curly, quoted
from simcore.shell.fs import Extents, FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args

_OPERANDS = ("if", "of", "bs", "count", "skip", "seek", "status", "conv", "iflag", "oflag")
_FLAGS = {"notrunc", "fsync", "fdatasync", "direct", "dsync", "fullblock", ""}


def _rounded(size: int, base: int, units: str) -> str:
    power = max(n for n in range(1, 7) if size >= base**n)
    value = size / base**power
    return f"{value:.{int(value < 9.95)}f} {units.split()[power - 1]}"


class Dd(Task, tag="dd"):
    """`skip`, `size` and `seek` are in bytes."""

    given: dict[str, str]
    source: int
    block: int
    skip: int
    size: int
    seek: int
    held: bytearray = field(default_factory=bytearray)
    content: int = -1
    """A spool, once all has been read. `written` bytes of it have gone to `target`."""
    target: int = 1
    written: int = 0

    def step(self, proc: Process) -> Progress:
        if self.content >= 0:
            return self._write(proc)
        wanted = min(self.skip + self.size, HUGE)
        file = proc.open_file(self.source)
        if file and file.handle.device == "zero":
            return self._begin(proc, Extents([self.size]))
        content = rest_of_file(proc, self.source, wanted)
        if content is None:
            data = proc.read(self.source, wanted - len(self.held)) if wanted else b""
            self.held += data or b""
            afford(proc, len(data or b""), len(self.held))
            if data != b"" and len(self.held) < wanted:
                return AGAIN if data else Wait(read=(self.source,))
            content = Extents([bytes(self.held)])
        return self._begin(proc, content.cut(self.skip, wanted))

    def _begin(self, proc: Process, content: Extents) -> Progress:
        path, keeps = self.given.get("of"), "notrunc" in self.given.get("conv", "")
        try:
            fd = proc.open(path, "r+" if keeps or self.seek else "w") if path else 1
        except FsError as error:
            raise CommandError(f"failed to open {quoted(path or '')}: {error}") from None
        try:
            if (file := proc.open_file(fd)) and not file.handle.device and self.seek:
                if path and not keeps:
                    proc.files.write(path, proc.files.extents(path).resized(self.seek))
                file.handle.position += self.seek
            self.content, self.target, self.held = spool(proc, content), fd, bytearray()
        except FsError as error:
            raise self._unwritten(error) from None
        return self._write(proc)

    def _unwritten(self, error: FsError) -> CommandError:
        name = quoted(self.given.get("of") or "standard output")
        return CommandError(f"error writing {name}: {error}")

    def _write(self, proc: Process) -> Progress:
        content = spooled(proc, self.content, is_charged=False)
        while self.written < content.size:
            if is_slice_over(proc):
                return AGAIN
            part = Extents([content.part_at(self.written)])
            proc.kernel.fs.note_bulk(content.stored_size, part.stored_size)
            try:
                write_extents(proc, part, self.target)
            except FsError as error:
                raise self._unwritten(error) from None
            self.written += part.size
        total, status = content.size, self.given.get("status")
        records = f"{total // self.block}+{int(total % self.block > 0)} records"
        scales = ((1000, "kB MB GB TB PB EB"), (1024, "KiB MiB GiB TiB PiB EiB"))
        sizes = ", ".join(_rounded(total, base, units) for base, units in scales if total >= base)
        copied = f"{total} byte{'s' * (total != 1)}{sizes and f' ({sizes})'} copied"
        if status != "none":
            proc.warn(f"{records} in\n{records} out\n")
            proc.warn(f"{copied}, 0 s, Infinity B/s\n" * (status != "noxfer"))
        return 0


@command(
    "dd",
    "copy a number of blocks",
    usage="[if=FILE] [of=FILE] [bs=SIZE] [count=N] [skip=N] [seek=N] [conv=notrunc] [status=none]",
    manual="dd if=/dev/zero of=big bs=1M count=500 makes a file of that size. Copying takes no "
    "simulated time.",
)
def dd(proc: Process, args: Args) -> Outcome:
    given = {}
    for word in args.operands:
        key, equals, given[key] = word.partition("=")
        if not equals or key not in (*_OPERANDS, "ibs", "obs", "cbs"):
            raise UsageError(f"unrecognized operand {curly(word)}")
        is_flag = key in ("conv", "iflag", "oflag")
        if key not in _OPERANDS or (is_flag and not {*given[key].split(",")} <= _FLAGS):
            raise CommandError(f"the simulator does not support {curly(word)}")
    block = count(given.get("bs", "512"), "number", 1)
    skip, size, seek = (
        min(block * count(given.get(key, str(default)), "number"), HUGE)
        for key, default in (("skip", 0), ("count", HUGE), ("seek", 0))
    )
    try:
        source = proc.open(given["if"]) if "if" in given else 0
    except FsError as error:
        raise CommandError(f"failed to open {quoted(given['if'])}: {error}") from None
    return Dd(given, source, block, skip, size, seek)


@command("sync", "write cached data to disk, which here it already is", usage="[FILE]...")
def sync(proc: Process, args: Args) -> int:
    return 0
