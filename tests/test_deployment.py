"""The Compose file and the Caddyfile, as the real Compose and Caddy read them."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from http.client import HTTPConnection
from threading import Event

import pytest

from tests.integrations.web import Party
from tests.stack import ROOT, free_port, wait_for


def program(name):
    if not (shutil.which(name) or os.environ.get("CI")):
        pytest.skip(f"{name} is not installed")
    return name


@pytest.fixture
def compose(tmp_path):
    """The services that result from these files beside docker-compose.yml."""

    def services(files):
        shutil.copy(ROOT / "docker-compose.yml", tmp_path)
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        command = [program("docker-compose"), "config", "--format", "json"]
        config = subprocess.check_output(command, cwd=tmp_path, env={"PATH": os.environ["PATH"]})
        return json.loads(config.replace(b"$$", b"$"))["services"]

    return services


def test_a_secret_arrives_as_it_was_typed(compose):
    secret = "a$b ${c} #d 'e\\n"
    files = {"batchlab.env": f"SMTP_PASSWORD={secret}\n", ".env": "SMTP_USER='as before'\n"}
    environment = compose(files)["bulk"]["environment"]
    assert (environment["SMTP_PASSWORD"], environment["SMTP_USER"]) == (secret, "as before")


def test_no_setting_moves_the_service_away_from_the_proxy(compose):
    services = compose(dict.fromkeys([".env", "batchlab.env"], "BATCHLAB_PORT=9000\n"))
    port = services["web"]["environment"]["BATCHLAB_PORT"]
    assert f"port {port}\n" in (ROOT / "deploy/Caddyfile").read_text()


def test_the_number_of_processes_is_a_setting_and_so_outlasts_an_upgrade(compose):
    services = compose({".env": "BATCHLAB_WORKERS=7\nBATCHLAB_WEBS=2\n"})
    assert [services[name]["deploy"]["replicas"] for name in ("worker", "web", "bulk")] == [7, 2, 1]


def test_the_keys_page_names_the_port_that_leads_to_the_gateway(compose):
    services = compose({".env": "BATCHLAB_SSH_PORT=22\n"})
    (port,) = services["ssh"]["ports"]
    assert port["published"] == services["pages"]["environment"]["BATCHLAB_SSH_PORT"] == "22"
    assert str(port["target"]) == services["ssh"]["command"][-1]


def port_of(party):
    return party.url.rpartition(":")[2]


def test_the_health_check_ignores_a_proxy_in_the_environment(compose):
    *_, code = compose({})["web"]["healthcheck"]["test"]
    with Party() as web, Party() as proxy:
        check = [sys.executable, "-c", code.replace("8000", port_of(web))]
        assert subprocess.call(check, env={}) != 0
        web.on_healthz = lambda request: "ok"
        assert subprocess.call(check, env={"HTTP_PROXY": proxy.url}) == 0


def test_the_proxy_passes_over_a_web_process_that_is_not_listening(tmp_path):
    port, released, holding = free_port(), Event(), Event()
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    environment["BATCHLAB_DOMAIN"] = f"http://127.0.0.1:{port}"

    def send(path):
        connection = HTTPConnection("127.0.0.1", port, timeout=60)
        connection.request("GET", path)
        return connection

    def is_listening():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with Party() as busy, socket.socket() as starting, ExitStack() as cleanup:
        starting.bind(("127.0.0.1", 0))
        busy.on_ws_open = lambda request: holding.set() or (released.wait() and "")
        busy.on_ws_new = lambda request: "welcome"
        ports = [port_of(busy), str(starting.getsockname()[1])]
        both = [{"source": "a", "name": "127.0.0.1", "port": each} for each in ports]

        def on_loopback(node):
            if "dynamic_upstreams" in node:
                node["dynamic_upstreams"] = {"source": "multi", "sources": both}
            return node | {"listen": [f"127.0.0.1:{port}"]} if "listen" in node else node

        adapt = [program("caddy"), "adapt", "--config", ROOT / "deploy/Caddyfile"]
        config = json.loads(
            subprocess.check_output(adapt, env=environment), object_hook=on_loopback
        )
        (tmp_path / "caddy.json").write_text(json.dumps(config))
        run = ["caddy", "run", "--config", tmp_path / "caddy.json"]
        cleanup.callback(cleanup.enter_context(subprocess.Popen(run, env=environment)).kill)
        cleanup.callback(released.set)
        wait_for(is_listening, "Caddy")
        for _ in range(2):
            holding.clear()
            cleanup.callback(send("/ws/open").close)
            wait_for(holding.is_set, "a connection to the process that listens", seconds=30)
        assert [send("/ws/new").getresponse().status for _ in range(4)] == [200] * 4
