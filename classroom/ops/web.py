"""Running Daphne."""

import math
import socket
import warnings

from daphne.server import Server, twisted_loop
from django.conf import settings
from django.db import connection
from django.urls import reverse

from classroom.asgi import application, dispatcher, hub
from classroom.labs.protocol import MAX_MESSAGE_SIZE
from classroom.ops.tuning import tune_process


def run_daphne(listener: socket.socket) -> None:
    """Serve until SIGINT or SIGTERM."""
    # WhiteNoise's files are small, so reading each whole is what we want.
    warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")
    reverse("home")  # Imports every view now, and not during someone's request.
    connection.close()
    tune_process()
    proxied = settings.PUBLIC_URL.startswith("https://")
    listener.listen(2048)  # A whole class reconnects at once.
    listener.setblocking(False)

    def ping_whatever_arrives() -> None:
        """Daphne pings only silent sockets, so replies could pile up for one that never reads."""
        server.ws_factory.setProtocolOptions(autoPingInterval=20, autoPingRestartOnAnyTraffic=False)

    server = Server(
        application,
        endpoints=[f"fd:fileno={listener.detach()}"],
        websocket_timeout=-1,
        ping_interval=math.inf,
        ready_callable=ping_whatever_arrives,
        websocket_max_message_size=MAX_MESSAGE_SIZE,
        websocket_max_frame_size=MAX_MESSAGE_SIZE,
        proxy_forwarded_proto_header="X-Forwarded-Proto" if proxied else None,
    )
    dispatcher.start()
    hub.start(twisted_loop)
    try:
        server.run()
    finally:
        twisted_loop.run_until_complete(hub.stop())
        dispatcher.stop()
