"""Who gets in over SSH, and what each of their channels is for."""

import asyncio
import logging
import socket
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import asyncssh
from asyncssh import SSHServerChannel, SSHServerConnection, SSHServerProcess

from classroom.connections.hub import SESSIONS_PER_PERSON, Hub
from classroom.connections.session import CloseError
from classroom.gateway import controls
from classroom.gateway.addresses import host_key, lab_named
from classroom.gateway.client import Drain, EndedError, LabClient, RefusedError, reason_for
from classroom.gateway.commands import run_command
from classroom.gateway.rsync.server import is_rsync, serve_rsync
from classroom.gateway.sftp import LabSftp
from classroom.gateway.terminal import Terminal
from classroom.gateway.unstored_keys import Notebook, Stroke, Typist, left_behind
from classroom.labs.access import Claim, Grant
from classroom.labs.protocol import Close

# A whole class may be logging in at once, from one address.
MOST_LOGGING_IN, LOGIN_SECONDS = 1000, 60
KEEPALIVE_SECONDS, FAREWELL_SECONDS, LEAVING_SECONDS = 20, 5, 1
# The others cost the event loop tens of milliseconds, which anyone could make it spend.
KEY_EXCHANGES = "mlkem768x25519-sha256,curve25519-sha256*,ecdh-sha2-nistp256"
RECOVERY_SECONDS = 30
# OpenSSH's client says that it reads no more output only to a server whose name starts so.
VERSION = "OpenSSH-compatible batchlab"
FAILED = 255

logger = logging.getLogger(__name__)


class Gateway:
    def __init__(self, hub: Hub) -> None:
        self.hub = hub
        self.visitors: set[Visitor] = set()
        self.by_user: Counter[int] = Counter()
        self.holders: set[asyncio.Task[None]] = set()

    async def run(self, listener: socket.socket) -> None:
        """Serve until cancelled."""
        asyncssh.set_log_level(logging.WARNING)
        await asyncio.gather(*(self._recover(*each) for each in left_behind()))
        acceptor = await asyncssh.listen(
            sock=listener,
            backlog=MOST_LOGGING_IN,
            config=None,
            server_factory=lambda: Visitor(self),
            server_host_keys=[host_key()],
            server_version=VERSION,
            kex_algs=KEY_EXCHANGES,
            compression_algs=["none"],
            max_startups=MOST_LOGGING_IN,
            login_timeout=LOGIN_SECONDS,
            keepalive_interval=KEEPALIVE_SECONDS,
            password_auth=False,
            kbdint_auth=False,
            host_based_auth=False,
            gss_host=None,
            x509_trusted_certs=None,
            agent_forwarding=False,
            x11_forwarding=False,
            accept_env=None,
            line_editor=False,
            encoding=None,
            process_factory=_serve_process,
            sftp_factory=_open_sftp,
            allow_scp=True,
        )
        try:
            await asyncio.Future()
        finally:
            acceptor.close()
            await self._see_off()

    async def _recover(self, path: Path, strokes: list[Stroke]) -> None:
        """Store the keys that a crash cut off, before their owner can connect again."""
        try:
            if strokes:
                await asyncio.wait_for(self._repeat(strokes), RECOVERY_SECONDS)
        except (CloseError, RefusedError):
            pass  # The lab is no longer theirs.
        except Exception:
            logger.exception("Keys typed over SSH could not be stored")
            return
        path.unlink(missing_ok=True)

    async def _repeat(self, strokes: list[Stroke]) -> None:
        typist, client = strokes[0].typist, LabClient(lambda text: None, None)
        claim, client.sender = (
            Claim(typist.fingerprint, typist.lab_id, is_ssh_key=True),
            typist.sender,
        )
        async with self.hub.session(claim, client) as client.session:
            await client.greet(strokes[-1].seen)
            await client.until(lambda: client.welcome)
            assert client.welcome
            senders = {step.sender for step in client.welcome.steps}
            # After typing from elsewhere, these keys would land in the wrong place.
            if not client.welcome.fresh and senders <= {None, typist.sender}:
                for stroke in strokes:
                    await client.repeat(stroke.seq, stroke.key)
                await client.settled()

    async def _see_off(self) -> None:
        """End the sessions first, so that each stores its keys and restores its terminal."""
        for holder in self.holders:
            holder.cancel()
        await asyncio.gather(*self.holders, return_exceptions=True)
        with suppress(TimeoutError):
            leaving = asyncio.gather(*(each.connection.wait_closed() for each in self.visitors))
            await asyncio.wait_for(leaving, LEAVING_SECONDS)
        for visitor in list(self.visitors):
            visitor.connection.abort()


class Visitor(asyncssh.SSHServer):
    """One connection. It keeps the library's refusal of every kind of forwarding."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._admitted: tuple[Claim, Grant] | None = None
        self._counted_for: int | None = None

    def connection_made(self, conn: SSHServerConnection) -> None:
        self.connection = conn
        conn.set_extra_info(visitor=self)
        self._gateway.visitors.add(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._gateway.visitors.discard(self)
        if self._counted_for:
            self._gateway.by_user[self._counted_for] -= 1

    def public_key_auth_supported(self) -> bool:
        return True

    async def validate_public_key(self, username: str, key: asyncssh.SSHKey) -> bool:
        """The library checks the signature afterwards, and a client may offer a key without one.

        So only the first key that is accepted can ever be: no other may stand in for it.
        """
        if (lab_id := lab_named(username)) is None:
            return False
        claim = Claim(key.get_fingerprint(), lab_id, is_ssh_key=True)
        if not self._admitted:
            verdict = await self._gateway.hub.admit(claim)
            if isinstance(verdict, Grant) and not self._admitted:
                self._admitted = claim, verdict
        return self._admitted is not None and self._admitted[0] == claim

    def auth_completed(self) -> None:
        assert self._admitted
        self._counted_for = self._admitted[1].user_id
        self._gateway.by_user[self._counted_for] += 1
        if self._gateway.by_user[self._counted_for] > SESSIONS_PER_PERSON:
            self.connection.disconnect(asyncssh.DISC_BY_APPLICATION, reason_for(Close.TOO_MUCH))

    async def enter(
        self, channel: SSHServerChannel[bytes], drain: Drain | None = None
    ) -> LabClient:
        """A session that lasts as long as the channel. If it is refused, the client has ended."""

        def warn(text: str) -> None:
            ending = "\r\n" if channel.get_terminal_type() else "\n"
            if not channel.is_closing():
                channel.write_stderr(f"batchlab: {text}{ending}".encode())

        client = LabClient(warn, drain)
        holder = asyncio.create_task(self._hold(client, channel))
        self._gateway.holders.add(holder)
        holder.add_done_callback(self._gateway.holders.discard)
        with suppress(EndedError):
            await client.until(lambda: client.welcome)
        return client

    async def _hold(self, client: LabClient, channel: SSHServerChannel[bytes]) -> None:
        assert self._admitted
        closed, claim = asyncio.ensure_future(channel.wait_closed()), self._admitted[0]
        client.notebook = Notebook(Typist(claim.credential, claim.lab_id, client.sender))
        try:
            async with self._gateway.hub.session(claim, client) as client.session:
                await client.greet()
                ends: list[asyncio.Future[Any]] = [closed, client.ended]
                await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
                if client.farewell:
                    with suppress(TimeoutError, RefusedError):
                        await asyncio.wait_for(client.apply(client.farewell), FAREWELL_SECONDS)
        except CloseError as error:
            await client.close(error.args[0])
        finally:
            closed.cancel()
            client.notebook.close()
            await client.close(Close.TRY_AGAIN)


def _visitor_of(channel: SSHServerChannel[bytes]) -> Visitor:
    return cast("Visitor", channel.get_connection().get_extra_info("visitor"))


async def _open_sftp(channel: SSHServerChannel[bytes]) -> asyncssh.SFTPServer:
    def hang_up(ended: asyncio.Future[Close]) -> None:
        client.warn(reason_for(ended.result()))
        channel.exit(FAILED)

    client = await _visitor_of(channel).enter(channel)
    client.ended.add_done_callback(hang_up)
    return cast("asyncssh.SFTPServer", LabSftp(client, channel))


async def _serve_process(process: SSHServerProcess[bytes]) -> None:
    async def drain() -> None:
        with suppress(OSError, asyncssh.Error):
            await process.stdout.drain()

    channel = process.channel
    client, status = await _visitor_of(channel).enter(channel, drain), FAILED
    work = asyncio.create_task(_serve(client, process))
    ends: list[asyncio.Future[Any]] = [work, client.ended]
    await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
    work.cancel()
    try:
        status = await work
    except asyncio.CancelledError:
        client.warn(reason_for(client.ended.result()))
    except RefusedError as error:
        client.warn(str(error))
    except (OSError, asyncssh.Error):
        pass  # The student has gone.
    except Exception:
        logger.exception("An SSH session failed")
        client.warn("That ran into a fault in the server. It has been reported.")
    process.exit(status)


async def _serve(client: LabClient, process: SSHServerProcess[bytes]) -> int:
    await client.until(lambda: client.welcome)
    line = process.command or ""
    if process.subsystem:
        raise RefusedError("The only subsystem is sftp.")
    if is_rsync(line):
        return await serve_rsync(client, process, line)
    if words := controls.words_of(line):
        text, status = await controls.run(client, words)
        text = text.replace("\n", "\r\n") if process.term_type else text
        (process.stderr if status else process.stdout).write(text.encode())
        return status
    if process.term_type is not None:
        return await Terminal(client, process).run(line)
    return await run_command(client, process, line or "bash")
