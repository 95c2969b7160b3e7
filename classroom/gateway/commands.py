"""`ssh HOST COMMAND`: carrying a command's streams and status."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

import asyncssh
from asyncssh import SSHReader, SSHServerProcess

from classroom.gateway.client import LabClient, events_of
from classroom.labs.protocol import Update
from simcore.lab.events import Notice
from simcore.lab.inputs import PART_BYTES, FeedCommand, HangUp, StartCommand
from simcore.lab.queries import CommandState, PeekCommand

Read = Callable[[], Awaitable[bytes]]
Write = Callable[[bytes, bytes], Awaitable[None]]


async def read_data(stdin: SSHReader[bytes], most: int = PART_BYTES) -> bytes:
    while True:
        with suppress(
            asyncssh.BreakReceived, asyncssh.SignalReceived, asyncssh.TerminalSizeChanged
        ):
            return await stdin.read(most)


async def run_command(client: LabClient, process: SSHServerProcess[bytes], line: str) -> int:
    async def write(output: bytes, errors: bytes) -> None:
        process.stdout.write(output)
        process.stderr.write(errors)
        await process.stdout.drain()

    def note_end_of_reading(packet: object) -> bool:
        unread.set()
        client.stir()
        return True

    start, unread = StartCommand(client.sender, line), asyncio.Event()
    # asyncssh has no public way to take a request that it does not know. It looks for this name.
    vars(process.channel)["_process_eow_at_openssh_dot_com_request"] = note_end_of_reading
    return await relay(client, start, lambda: read_data(process.stdin), write, unread)


async def relay(
    client: LabClient, start: StartCommand, read: Read, write: Write,
    unread: asyncio.Event | None = None,
) -> int:  # fmt: skip
    """`read` gives b"" at the end of the input. `unread` is set when nobody reads the output."""
    has_news = False

    def listen(update: Update) -> None:
        nonlocal has_news
        has_news |= bool(update.steps)
        for step in () if update.fresh else update.steps:
            for event in events_of(step):
                if isinstance(event, Notice) and event.kind == "limit":
                    client.warn(event.text)

    def read_on() -> asyncio.Future[bytes]:
        future = asyncio.ensure_future(read())
        future.add_done_callback(lambda _: client.stir())
        return future

    def can_feed() -> bool:
        return reading is not None and reading.done() and state.has_room

    client.listener, client.farewell = listen, HangUp(start.id)
    await client.apply(start)
    reading: asyncio.Future[bytes] | None = read_on()
    try:
        while True:
            has_news = False
            if unread and unread.is_set():
                await client.apply(FeedCommand(start.id, closes_output=True))
                unread = None
            state = await client.ask(PeekCommand(start.id), CommandState)
            await write(state.output, state.errors)
            if state.status is not None:
                return state.status
            fetched = len(state.output), len(state.errors)
            if not any(fetched):
                await client.until(lambda: has_news or can_feed() or (unread and unread.is_set()))  # noqa: B023
            if reading and can_feed():
                data = reading.result()
                reading = read_on() if data else None
                await client.apply(FeedCommand(start.id, fetched, data, ends=not data))
            elif any(fetched):
                await client.apply(FeedCommand(start.id, fetched))
    finally:
        if reading:
            reading.cancel()
