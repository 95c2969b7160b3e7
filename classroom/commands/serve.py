"""`batchlab serve`: the whole service, or one of its parts."""

import argparse
import asyncio
import os
import signal
import socket
import sys
from contextlib import ExitStack
from pathlib import Path

import uvloop

from classroom.lib.environment import set_up_django, stored_secret
from simcore.cli.arguments import Parser
from simcore.errors import InputError

PARTS = ("secrets", "prepare", "web", "pages", "ssh", "worker", "runner", "bulk")


def main(argv: list[str]) -> int:
    options = _parser().parse_args(argv)
    os.environ["BATCHLAB_DATA"] = options.data
    os.environ["BATCHLAB_DEMO"] = "1" if options.demo else ""
    os.environ["BATCHLAB_PART"] = "web" if options.only in (None, "pages", "ssh") else options.only
    if options.ssh_port is not None:
        os.environ["BATCHLAB_SSH_PORT"] = str(options.ssh_port)
    elif options.only == "ssh":
        raise InputError("--only ssh needs --ssh-port or BATCHLAB_SSH_PORT")
    if options.only in PARTS[2:] and not os.environ.get("REDIS_URL"):
        raise InputError("separate parts talk through Redis, so --only needs REDIS_URL")
    if options.only not in ("secrets", "prepare"):
        # Daphne and Celery put their own handlers in place, but only once they have started.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    if options.only == "secrets":
        _make_service_password()
    elif options.only == "prepare":
        set_up_django()
        _prepare(options)
    elif options.only in ("worker", "runner", "bulk"):
        set_up_django()
        from classroom.ops.workers import run_celery_worker

        return run_celery_worker(options.only, ends_with_stdin=options.supervised)
    else:
        _serve(options)
    return 0


def _parser() -> Parser:
    parser = Parser(
        prog="batchlab serve",
        description="Run the whole service. It uses PostgreSQL and Redis if DATABASE_URL and "
        "REDIS_URL are set, and needs nothing otherwise.",
    )
    add, environment = parser.add_argument, os.environ.get
    add("--demo", action="store_true", help="seed a class, and print links that sign in")
    add(
        "--port",
        type=_port,
        default=environment("BATCHLAB_PORT") or "8000",
        help="default: %(default)s",
    )
    add(
        "--ssh-port",
        type=_port,
        metavar="PORT",
        default=environment("BATCHLAB_SSH_PORT", "").lstrip("0") or None,
        help="let students reach their labs with ssh, scp, sftp and rsync on this port",
    )
    add(
        "--host",
        default=environment("BATCHLAB_HOST") or "127.0.0.1",
        help="IPv4 address to listen on (default: %(default)s)",
    )
    add(
        "--data",
        metavar="DIR",
        default=environment("BATCHLAB_DATA") or "batchlab-data",
        help="folder for the secret key and the embedded database (default: %(default)s)",
    )
    add("--only", choices=PARTS, help="run one part, as docker-compose.yml does")
    add("--supervised", action="store_true", help=argparse.SUPPRESS)
    return parser


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def _make_service_password() -> None:
    if not (name := os.environ.get("BATCHLAB_PASSWORD_FILE")):
        raise InputError("--only secrets needs BATCHLAB_PASSWORD_FILE")
    stored_secret(Path(name))
    # PostgreSQL and Redis read it as users of their own, from a volume that nothing else mounts.
    Path(name).chmod(0o644)


def _prepare(options: argparse.Namespace) -> None:
    from django.conf import settings

    from classroom.accounts.invitations import first_administrator_link
    from classroom.ops.upgrading import prepare_database

    prepare_database()
    if options.demo:
        from classroom.demo import seed_demo

        links = seed_demo()
    else:
        links = {"administrator": link} if (link := first_administrator_link()) else {}
    for name, path in links.items():
        print(f"{name}: {settings.PUBLIC_URL}{path}", flush=True)
    if options.demo and settings.SSH_PORT:
        from classroom.demo import demo_ssh_command

        print(f"ssh: {demo_ssh_command()}", flush=True)


def _bind(host: str, port: int) -> socket.socket:
    listener = socket.socket()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        raise InputError(f"cannot listen on {host}:{port}: {error.strerror}") from None
    return listener


def _serve(options: argparse.Namespace) -> None:
    listener = _bind(options.host, options.port)
    if options.only is None:
        # Each link works as soon as it is printed. One of several web processes listens only
        # when it is ready, so that the proxy turns to the others until then.
        listener.listen()
    ssh_listener = None
    if options.ssh_port is not None and options.only in (None, "ssh"):
        ssh_listener = _bind(options.host, options.ssh_port)
        ssh_listener.listen()
        os.environ["BATCHLAB_SSH_PORT"] = str(ssh_listener.getsockname()[1])
    host = socket.gethostname() if options.host == "0.0.0.0" else options.host
    os.environ.setdefault("BATCHLAB_URL", f"http://{host}:{listener.getsockname()[1]}")
    # Daphne makes its event loop as it is imported, and takes no other choice of one.
    asyncio.set_event_loop_policy(uvloop.EventLoopPolicy())
    set_up_django()
    from django.conf import settings

    from classroom.ops.tuning import use_spare_time
    from classroom.ops.web import import_everything, run_daphne
    from classroom.ops.workers import own_workers

    if options.only == "pages":
        use_spare_time()  # A page costs ten commands, and nobody minds if it is a little late.
    import_everything()
    with ExitStack() as parts:
        if options.only is None:
            _prepare(options)
            parts.enter_context(own_workers())
            print(f"batchlab is at {settings.PUBLIC_URL}. Stop it with Ctrl-C.", flush=True)
        run_daphne(listener, ssh_listener)
