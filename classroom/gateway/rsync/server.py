"""`rsync --server`, which a student's rsync asks ssh to run."""

import asyncio
import re
import shlex

from asyncssh import SSHServerProcess

from classroom.gateway.client import LabClient, RefusedError
from classroom.gateway.commands import read_data, relay
from classroom.gateway.files import LabFiles
from classroom.gateway.rsync.mirror import Mirror
from classroom.gateway.rsync.receiving import Receiver
from classroom.gateway.rsync.sending import Sender
from classroom.gateway.rsync.wire import Wire
from simcore.lab.inputs import StartCommand
from simcore.remote.rsync.filters import MOST_RULES, Filter, read_rules
from simcore.remote.rsync.options import Options, RsyncError, parse_options
from simcore.shell.fs import FsError
from simcore.shell.fs.paths import MAX_PATH
from simcore.shell.text import decode, encode

READ_BYTES = 16 * 1024
MOST_ARGUMENT_BYTES = 2 * 1024 * 1024
MOST_MATCHING = 30_000_000
# These make no difference to a server that takes whole files.
_IGNORED = re.compile(
    r"--(server|sender|inplace|(no-)?specials|(new|old)-compress"
    r"|(log-format|out-format|bwlimit|info|debug)=.*)"
)
_LACKING = {
    "backup": "--backup", "secluded-args": "-s", "files-from": "--files-from", "hard-links": "-H",
    "acls": "-A", "xattrs": "-X", "one-file-system": "-x", "link-dest": "--link-dest",
    "append-verify": "--append-verify", "append": "--append", "cvs-exclude": "-C",
    "compare-dest": "--compare-dest", "safe-links": "--safe-links",
}  # fmt: skip


def is_rsync(line: str) -> bool:
    """With --rsync-path, other commands may come first."""
    return bool(re.search(r"(^|[;&] ?)rsync --server ", line))


async def serve_rsync(client: LabClient, process: SSHServerProcess[bytes], line: str) -> int:
    async def receive() -> bytes:
        data = await read_data(process.stdin, READ_BYTES)
        await client.throttle(len(data))
        await asyncio.sleep(0)  # A long list of files must not hold up other connections.
        return data

    async def transmit(data: bytes) -> None:
        process.stdout.write(data)
        if is_download:  # In an upload, the client may not read until we have.
            await process.stdout.drain()

    wire, words = Wire(receive, transmit), await _arguments(client, process, line)
    is_download, files = "--sender" in words, LabFiles(client)
    try:
        await converse(wire, Mirror(files, await files.real_path(".")), words)
    except (RsyncError, FsError) as error:
        await wire.flush()
        process.stderr.write(encode(f"{error}\n"))
        return error.code if isinstance(error, RsyncError) else 11
    return wire.status


async def converse(wire: Wire, mirror: Mirror, words: list[str]) -> None:
    """Raises `RsyncError`."""
    options, is_download = _options(words), "--sender" in words
    paths = [path or "." for path in options.operands[1:]] or ["."]
    await wire.greet()
    has_rules = is_download or "delete" in options or "prune-empty-dirs" in options
    filter = await _receive_filter(wire) if has_rules else Filter([], lambda _: None)
    if is_download:
        await Sender(wire, mirror, options, filter).run(paths)
    elif paths[1:]:
        raise RsyncError(f"rsync: the destination is several words: {shlex.join(paths)[:200]}")
    else:
        await Receiver(wire, mirror, options, filter).run(paths[0])
    await wire.flush()


async def _arguments(client: LabClient, process: SSHServerProcess[bytes], line: str) -> list[str]:
    """The lab's shell expands ~, variables and patterns. In a read-only lab no shell can run."""
    if not client.session.grant.writes:
        return [re.sub(r"^~(/|$)", "./", word) for word in shlex.split(line)[1:]]
    printed = bytearray()

    async def read() -> bytes:
        return b""

    async def write(output: bytes, errors: bytes) -> None:
        printed.extend(output)
        process.stderr.write(errors)
        await process.stderr.drain()
        if len(printed) > MOST_ARGUMENT_BYTES:
            raise RefusedError("That names too many files. Name their folder instead.")

    await relay(client, StartCommand(client.sender, line, is_rsync=True), read, write)
    if client.farewell:
        await client.post(client.farewell)
        client.farewell = None
    if b"\0" not in printed:
        raise RefusedError("The command before rsync failed.")
    return decode(printed).split("\0")[1:]


def _options(words: list[str]) -> Options:
    end = words.index(".") if "." in words else len(words)
    given = [word for word in words[:end] if not _IGNORED.fullmatch(word)]
    # After an e, the client lists what it could do in later protocols.
    given = [w if w[:2] == "--" else re.sub(r"e.*|x|(?<=v)v+", "", w) for w in given]
    options = parse_options([*(word for word in given if word != "-"), "--", *words[end:]])
    for _ in re.findall("%[iI]", " ".join(w for w in words[:end] if "-format=" in w)):
        options.add("itemize-changes", "")
    if "--specials" in words or ("devices" in options and "--no-specials" not in words):
        options.add("specials", "")
    lacking = _LACKING | (
        {"remove-source-files": "--remove-source-files"} if "--sender" in words else {}
    )
    for key, spelling in lacking.items():
        if key in options:
            raise RsyncError(f"rsync: the lab does not support {spelling} here", 4)
    return options


async def _receive_filter(wire: Wire) -> Filter:
    texts: list[str] = []
    while len(texts) <= MOST_RULES and (length := await wire.number(0, MAX_PATH)):
        # The client has left out the rules that are only for its own side.
        texts.append(re.sub(r"^([-+])[rs] ", r"\1 ", decode(await wire.read(length))))
    rules, spent = read_rules([("filter", text) for text in texts], lambda _: []), 0

    def charge(fuel: int) -> None:
        nonlocal spent
        if (spent := spent + fuel) > MOST_MATCHING:
            raise RsyncError("rsync: too many rules for so many files", 4)

    return await asyncio.to_thread(Filter, rules, charge)
