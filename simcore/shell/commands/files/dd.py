"""dd and sync."""

from typing import Final

from simcore.shell.command import CommandError, UsageError
from simcore.shell.commands.support.declaring import command
from simcore.shell.commands.support.reading import afford
from simcore.shell.commands.support.words import HUGE, count, curly, quoted
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args

_MAX_REAL_BYTES: Final = 1 << 20
_ENDLESS = ("/dev/zero", "/dev/urandom", "/dev/random")
_OPERANDS = ("if", "of", "bs", "count", "skip", "status", "conv", "iflag", "oflag")
_HARMLESS = {"fsync", "fdatasync", "direct", "dsync", "fullblock", ""}


def _source(proc: Process, given: dict[str, str], start: int, size: int) -> tuple[bytes, int]:
    """The bytes, and how many more there would be."""
    path = given.get("if", "-")
    if path not in _ENDLESS:
        return proc.read_all(path)[start:][:size], 0
    real = min(size, _MAX_REAL_BYTES) if "of" in given else size
    afford(proc, real)
    fd, data = proc.open(path), bytearray()
    while len(data) < real:
        data += proc.read(fd, real - len(data)) or b""
    return bytes(data), size - real


@command(
    "dd",
    "copy a number of blocks",
    usage="[if=FILE] [of=FILE] [bs=SIZE] [count=N] [skip=N] [status=none]",
    manual="dd if=/dev/zero of=big bs=1M count=500 makes a file of that size. Past its first "
    "megabyte it counts in listings and quotas but cannot be read. Copying takes no time here, "
    "so there is no speed to report.",
)
def dd(proc: Process, args: Args) -> int:
    given = {}
    for word in args.operands:
        key, equals, given[key] = word.partition("=")
        if not equals or key not in (*_OPERANDS, "seek", "ibs", "obs"):
            raise UsageError(f"unrecognized operand {curly(word)}")
        is_flag = key in ("conv", "iflag", "oflag")
        if key not in _OPERANDS or (is_flag and not {*given[key].split(",")} <= _HARMLESS):
            raise CommandError(f"the simulator does not support {curly(word)}")
    block = count(given.get("bs", "512"), "number", 1)
    start, size = (
        block * count(given.get(k, n), "number") for k, n in (("skip", "0"), ("count", str(HUGE)))
    )
    try:
        data, ballast = _source(proc, given, start, size)
    except FsError as error:
        raise CommandError(f"failed to open {quoted(given.get('if', '-'))}: {error}") from None
    try:
        if "of" in given and not given["of"].startswith("/dev/"):
            proc.files.write(given["of"], data, ballast=ballast)
        else:
            proc.write(data, proc.open(given["of"], "w") if "of" in given else 1)
    except FsError as error:
        raise CommandError(
            f"error writing {quoted(given.get('of', 'standard output'))}: {error}"
        ) from None
    if given.get("status") != "none":
        total = len(data) + ballast
        records = f"{total // block}+{int(total % block > 0)} records"
        proc.warn(f"{records} in\n{records} out\n{total} bytes copied\n")
    return 0


@command("sync", "write cached data to disk, which here it already is", usage="[FILE]...")
def sync(proc: Process, args: Args) -> int:
    return 0
