"""The application that Daphne serves."""

from django.core.asgi import get_asgi_application

from classroom.environment import set_up_django

set_up_django()
application = get_asgi_application()
