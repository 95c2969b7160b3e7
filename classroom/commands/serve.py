"""`batchlab serve`: the whole service."""

import os
from importlib.util import find_spec

from classroom.environment import set_up_django
from simcore.cli.arguments import Parser


def main(argv: list[str]) -> int:
    parser = Parser(prog="batchlab serve", description="Run the whole service.")
    parser.add_argument("--demo", action="store_true", help="seed a class and print sign-in links")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--data", default="batchlab-data")
    options = parser.parse_args(argv)
    os.environ["BATCHLAB_DATA"] = options.data
    os.environ["BATCHLAB_DEMO"] = str(int(options.demo))
    os.environ.setdefault("BATCHLAB_URL", f"http://127.0.0.1:{options.port}")
    from daphne.server import Server

    set_up_django()
    from django.core.management import call_command

    from classroom.asgi import application

    call_command("migrate", verbosity=0, run_syncdb=True)
    if options.demo and find_spec("classroom.demo"):
        from classroom.demo import seed_demo

        for name, link in seed_demo().items():
            print(f"{name}: {os.environ['BATCHLAB_URL']}{link}", flush=True)
    Server(application, endpoints=[f"tcp:port={options.port}:interface=127.0.0.1"]).run()
    return 0
