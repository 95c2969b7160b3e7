"""Running Daphne, with the hub and the dispatcher beside it."""

import asyncio
import math
import socket
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

from daphne.server import Server, twisted_loop
from django.conf import settings
from django.db import connection
from django.urls import reverse

from classroom.asgi import application, dispatcher, hub
from classroom.background.faults import repeat
from classroom.background.heartbeat import BEAT_SECONDS, Heartbeat
from classroom.gateway.server import Gateway
from classroom.labs.protocol import MAX_UPDATE_SIZE
from classroom.lib.broadcast import use_server_loop
from classroom.ops.body_limits import bound_bodies
from classroom.ops.tuning import tune_process


def import_everything() -> None:
    """Call before any thread starts: two threads that import one package can deadlock."""
    reverse("home")  # Imports every view now, and not during someone's request.
    if dispatcher.worker:
        dispatcher.worker.preload()


def run_daphne(listener: socket.socket, ssh_listener: socket.socket | None = None) -> None:
    """Serve until SIGINT or SIGTERM."""
    # WhiteNoise's files are small, so reading each whole is what we want.
    warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")
    connection.close()
    tune_process()
    proxied = settings.PUBLIC_URL.startswith("https://")
    listener.listen(2048)  # A whole class reconnects at once.
    listener.setblocking(False)

    def adjust_factories() -> None:
        bound_bodies(server.http_factory)
        # Daphne pings only silent sockets, so replies could pile up for one that never reads.
        server.ws_factory.setProtocolOptions(autoPingInterval=20, autoPingRestartOnAnyTraffic=False)

    server = Server(
        application,
        endpoints=[f"fd:fileno={listener.detach()}"],
        websocket_timeout=-1,
        ping_interval=math.inf,
        ready_callable=adjust_factories,
        # These bound both directions. The lab's socket has a lower limit for what comes in.
        websocket_max_message_size=MAX_UPDATE_SIZE,
        websocket_max_frame_size=MAX_UPDATE_SIZE,
        proxy_forwarded_proto_header="X-Forwarded-Proto" if proxied else None,
    )
    with _serving_labs(twisted_loop), _serving_ssh(twisted_loop, ssh_listener):
        server.run()


@contextmanager
def _serving_ssh(loop: asyncio.AbstractEventLoop, listener: socket.socket | None) -> Iterator[None]:
    if listener is None:
        yield
        return
    serving = loop.create_task(Gateway(hub).run(listener))
    try:
        yield
    finally:
        serving.cancel()
        loop.run_until_complete(asyncio.wait([serving]))


@contextmanager
def _serving_labs(loop: asyncio.AbstractEventLoop) -> Iterator[None]:
    heartbeat, stopping, worker = Heartbeat("web"), Event(), dispatcher.worker

    def beat() -> None:
        own = worker.statistics | worker.runner.statistics if worker else {}
        heartbeat.beat(hub.statistics | own)
        if not worker:
            dispatcher.count_workers()

    if worker:
        worker.runner.preparation.start()
    use_server_loop(loop)
    listening = loop.create_task(hub.run())
    threads = [
        repeat("the dispatcher", dispatcher.forward, 0, stopping),
        repeat("the heartbeat", beat, BEAT_SECONDS, stopping),
    ]
    try:
        yield
    finally:
        use_server_loop(None)
        listening.cancel()
        loop.run_until_complete(asyncio.wait([listening]))
        stopping.set()
        for thread in threads:
            thread.join()
        dispatcher.forward()  # The last requests of the sessions that have just closed.
        if worker:
            worker.close()
        heartbeat.stop()
