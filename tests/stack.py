"""The service as separate processes, for tests and benchmarks.

The real stack has a PostgreSQL and a Redis of its own, and runs the commands that
docker-compose.yml names.
"""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import psycopg
import yaml

from simcore.sandbox.guests import cache_folder

ROOT = Path(__file__).resolve().parents[1]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
OUR_VARIABLES = ("BATCHLAB_", "SMTP_", "DATABASE_URL", "REDIS_URL", "DJANGO_SETTINGS_MODULE")

# An empty, migrated SQLite database, by the PATH that chose the release which made it.
_migrated = {}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, what, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.1)
    return result


def evaluate(manage, expression, *sources):
    """The value of an expression in an installation's Django shell, after tests/seed.py."""
    code = "\n".join([(ROOT / "tests/seed.py").read_text(), *sources])
    code += f"\nimport json\nprint(json.dumps({expression}))"
    return json.loads(manage("shell", "--no-imports", "-c", code).splitlines()[-1])


def _program(name):
    """Debian keeps PostgreSQL's server off the PATH."""
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    if not found:
        raise FileNotFoundError(f"the real stack needs {name}: install PostgreSQL and Redis")
    return found


class Postgres:
    def __init__(self, password, log):
        self.port, self.password, self._log = free_port(), password, log
        self.url = f"postgresql://batchlab@127.0.0.1:{self.port}/postgres"
        self.process = None
        # PostgreSQL refuses to run as root, and its user cannot enter pytest's folders.
        self._as = {"user": "nobody"} if os.geteuid() == 0 else {}
        self._folder = Path(tempfile.mkdtemp(prefix="batchlab-postgres-"))
        (self._folder / "password").write_text(password)
        if self._as:
            shutil.chown(self._folder, **self._as)
        options = ["-D", "data", "-U", "batchlab", "-E", "UTF8", "--locale=C", "--no-sync"]
        self._run("initdb", *options, "--auth=scram-sha-256", "--pwfile=password").wait()

    def _run(self, name, *arguments):
        with self._log.open("a") as log:
            return subprocess.Popen(
                [_program(name), *arguments], cwd=self._folder, stdout=log, stderr=log, **self._as
            )

    def connect(self):
        return psycopg.connect(self.url, password=self.password, autocommit=True)

    def _answers(self):
        with suppress(psycopg.OperationalError), self.connect():
            return True

    def start(self):
        place = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        self.process = self._run(*SERVICES["postgres"]["command"], *place)
        wait_for(self._answers, "PostgreSQL")

    def crash(self):
        """Its immediate shutdown: nothing is flushed, and the next start recovers from the log."""
        if self.process:
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait()

    def remove(self):
        self.crash()
        shutil.rmtree(self._folder)


class Redis:
    def __init__(self, password, log):
        self.port, self._password, self._log = free_port(), password, log
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.process = None

    def connect(self):
        import redis

        return redis.Redis(port=self.port, password=self._password)

    def _answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        with self._log.open("a") as log:
            command = [_program("redis-server"), *options, "--requirepass", self._password]
            self.process = subprocess.Popen(command, cwd=self._log.parent, stdout=log)
        wait_for(self._answers, "Redis")

    def crash(self):
        if self.process:
            self.process.kill()
            self.process.wait()


class Stack:
    """`with Stack("embedded" or "real", folder) as stack:` gives `url` and the printed `links`."""

    def __init__(
        self, kind, folder, *, demo=False, webs=1, workers=2, pages=False, environment=None
    ):
        """With `pages`, `url` is a process for pages, and `urls` are those for sockets."""
        self.kind, self.folder, self._demo = kind, Path(folder), demo
        self.ports = [free_port() for _ in range(webs)]
        self.urls = [f"http://127.0.0.1:{port}" for port in self.ports]
        self._port = free_port() if pages else self.ports[0]
        self.url = f"http://127.0.0.1:{self._port}"
        self.links = {}
        self.processes = {}
        self.postgres = self.redis = None
        self.parts = ["serve"]
        if kind == "real":
            self.parts = [
                *(f"web-{n}" for n in range(webs)),
                *(f"worker-{n}" for n in range(workers)),
                "runner",
                "bulk",
                *["pages"] * pages,
                *["ssh"] * ("BATCHLAB_SSH_PORT" in (environment or {})),
            ]
        self.folder.mkdir(parents=True, exist_ok=True)
        self.environment = {
            **{
                name: value
                for name, value in os.environ.items()
                if not name.startswith(OUR_VARIABLES)
            },
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "BATCHLAB_DATA": str(self.folder / "data"),
            "BATCHLAB_URL": self.url,
            "BATCHLAB_CACHE": str(cache_folder()),
            "BATCHLAB_VARIANT_POOL": "2",
            **(environment or {}),
        }

    def __enter__(self):
        try:
            self.start_services()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill_all()
        if self.redis:
            self.redis.crash()
        if self.postgres:
            self.postgres.remove()

    def start_services(self):
        """Start PostgreSQL and Redis, unless `environment` has named both."""
        if self.kind != "real" or {"DATABASE_URL", "REDIS_URL"} <= self.environment.keys():
            return
        file = self.folder / "password"
        self.environment["BATCHLAB_PASSWORD_FILE"] = str(file)
        self.run(*SERVICES["secrets"]["command"])
        self.postgres = Postgres(file.read_text(), self.folder / "postgres.log")
        self.redis = Redis(file.read_text(), self.folder / "redis.log")
        self.postgres.start()
        self.redis.start()
        self.environment |= {"DATABASE_URL": self.postgres.url, "REDIS_URL": self.redis.url}

    def start(self):
        """Start every process, on the same ports and data as before."""
        printed = ""
        if self.kind == "real":
            printed = self.run(*SERVICES["prepare"]["command"], *["--demo"] * self._demo)
        elif "DATABASE_URL" not in self.environment:
            self._provide_database()
        for part in self.parts:
            self.start_part(part)
        self.wait_until_whole()
        printed = printed if self.kind == "real" else self.log("serve")
        self.links = dict(re.findall(r"^(\w+): (http\S+)$", printed, re.M))

    def _provide_database(self):
        """Migrating is most of a start, so all new data folders get a copy of one database."""
        file, release = self.folder / "data/batchlab.sqlite3", self.environment["PATH"]
        if file.exists():
            return
        if release not in _migrated:
            self.manage("migrate")
            _migrated[release] = file.read_bytes()
        file.parent.mkdir(mode=0o700, exist_ok=True)
        file.write_bytes(_migrated[release])

    def start_part(self, part):
        service, _, number = part.partition("-")
        port = str(self.ports[int(number)] if service == "web" else self._port)
        if service == "serve":
            command = ["batchlab", "serve", "--port", port, "--data", str(self.folder / "data")]
        elif service == "ssh":
            command = [*SERVICES["ssh"]["command"][:-1], self.environment["BATCHLAB_SSH_PORT"]]
            port = str(free_port())
        else:
            command = SERVICES[service]["command"]
        with (self.folder / f"{part}.log").open("a") as log:
            self.processes[part] = subprocess.Popen(
                [*command, *["--demo"] * self._demo],
                env={**self.environment, "BATCHLAB_PORT": port},
                cwd=self.folder,
                stdout=log,
                stderr=log,
            )

    def wait_until_whole(self):
        for url in {self.url, *self.urls}:
            wait_for(lambda url=url: self._is_ready(url), f"{url}/readyz")
        if self.postgres:
            wait_for(self._all_have_shown_life, "a sign of life from every process")

    def _all_have_shown_life(self):
        with self.postgres.connect() as database:
            names = database.execute("SELECT name FROM background_process").fetchall()
        pids = {int(name.rpartition(":")[2]) for (name,) in names}
        return all(self.processes[part].pid in pids for part in self.processes)

    def _is_ready(self, url):
        for part, process in self.processes.items():
            if process.poll() is not None:
                raise RuntimeError(f"{part} ended:\n{self.log(part)}")
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with suppress(OSError), direct.open(f"{url}/readyz", timeout=5):
            return True

    def kill(self, part):
        process = self.processes.pop(part)
        process.kill()
        process.wait()

    def kill_all(self):
        for part in list(self.processes):
            self.kill(part)

    def stop(self):
        """End every process cleanly, as `docker compose stop` does, and give their statuses."""
        for process in self.processes.values():
            process.terminate()
        statuses = {part: process.wait(120) for part, process in self.processes.items()}
        self.processes.clear()
        return statuses

    def run(self, *command, **options):
        """Run a command in the stack's environment, and give what it printed."""
        done = subprocess.run(
            command,
            env=self.environment,
            cwd=options.pop("cwd", self.folder),
            capture_output=True,
            text=True,
            **options,
        )
        if done.returncode:
            raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def manage(self, *arguments):
        return self.run("batchlab", "manage", *arguments)

    def evaluate(self, expression, *sources):
        return evaluate(self.manage, expression, *sources)

    def log(self, part):
        return (self.folder / f"{part}.log").read_text()
