"""The application that Daphne serves. `batchlab serve` starts its dispatcher and its hub."""

from channels.routing import ProtocolTypeRouter
from django.core.asgi import get_asgi_application

from classroom.connections.dispatch import Dispatcher
from classroom.connections.hub import Hub
from classroom.connections.websocket import socket_application
from classroom.lib.once import finishing_posts

dispatcher = Dispatcher()
hub = Hub(dispatcher.send)
application = ProtocolTypeRouter(
    {"http": finishing_posts(get_asgi_application()), "websocket": socket_application(hub)}
)
