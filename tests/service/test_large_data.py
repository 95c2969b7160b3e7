"""Output, files and request bodies that are too large for one message."""

import asyncio
import gzip
import http.client
import io
import json
import urllib.error
import urllib.request
import zipfile

import pytest

from classroom.ops.body_limits import LARGEST_BODY, UPLOAD_ROUTES
from tests.client import Tab
from tests.stack import Stack


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Stack("embedded", tmp_path_factory.mktemp("large")) as stack:
        stack.course = stack.evaluate("seed_sandboxes(9)")
        yield stack


@pytest.fixture
def person(stack):
    return stack.course["students"].pop()


@pytest.fixture
def tab(stack, person):
    return lambda: Tab(stack.urls, person["cookie"], person["lab"])


@pytest.fixture
def get(stack, person):
    def get(rest, who=person):
        address = f"{stack.url}/courses/{stack.course['course']}/labs/{person['lab']}/{rest}"
        request = urllib.request.Request(address, headers={"Cookie": who["cookie"]})
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)

    return get


async def test_a_huge_output_is_cut_with_a_note_and_a_reload_opens(tab):
    async with tab() as one:
        printed = await one.run("seq 500000 > n; sort n")
        at_once = await one.run('echo "$(head -n 100000 n)"')
    assert printed.startswith("1\n10\n100\n")
    assert "99998\n99999\n" in printed
    assert "characters are not shown" in at_once
    async with tab() as again:
        assert await again.run("echo open") == "open\n"


async def test_output_waits_for_a_browser_that_has_not_caught_up_and_ctrl_c_does_not(tab):
    async with tab().dial() as socket, asyncio.timeout(60):

        async def send(**message):
            await socket.send(json.dumps(message))

        async def receive_until(condition):
            size = 0
            while not condition(json.loads(text := await socket.recv())):
                size += len(text)
            return size

        await send(type="hello", sender=1, paced=True)
        await send(type="input", seq=1, input={"type": "line", "text": "yes"})
        await receive_until(lambda message: message["type"] == "ping")
        for number in range(1, 20):
            await send(type="query", id=number, query={"type": "history"})
            assert await receive_until(lambda message: "replies" in message) == 0
        await send(type="pong")
        await receive_until(lambda message: "steps" in message)
        await send(type="input", seq=2, input={"type": "interrupt"})
        assert await receive_until(lambda message: message.get("ack") == 2) < 250_000


async def test_several_large_files_asked_for_at_once_all_arrive(tab):
    async with tab() as one:
        await one.run("for f in a b c; do head -c 1500000 /dev/urandom > $f; done")
        replies = await asyncio.gather(*(one.ask("read_file", path=name) for name in "abc"))
        assert [len(each["content"]) for each in replies] == [2_000_000] * 3
        assert "Download it" in (await one.ask("pack_home"))["error"]


async def test_any_file_and_the_home_folder_download(stack, tab, get):
    async with tab() as one:
        await one.run("seq 600000 > 'a b.txt'; truncate -s 40M sparse; mkdir folder")
    text = "".join(f"{n + 1}\n" for n in range(600_000)).encode()
    with get("files/?path=a%20b.txt") as response:
        assert response.read() == text
        assert response.headers["Content-Disposition"] == 'attachment; filename="a b.txt"'
    assert gzip.decompress(get("files/?path=sparse").read()) == bytes(40 << 20)
    archive = zipfile.ZipFile(io.BytesIO(get("files/", stack.course["instructor"]).read()))
    assert [archive.read(name) for name in archive.namelist() if "a b" in name] == [text]
    for rest, status in (("?path=missing", 404), ("?path=folder", 400), ("?path=%00", 404)):
        with pytest.raises(urllib.error.HTTPError, match=str(status)):
            get(f"files/{rest}")
    with pytest.raises(urllib.error.HTTPError, match="404"):
        get("files/", stack.course["students"][0])


async def test_a_reload_keeps_long_pastes_and_the_transcript_has_what_it_cuts(tab, get):
    async with tab() as one:
        await asyncio.gather(*(one.send("line", text=f": {n}") for n in range(600)))
        async with tab() as two:
            assert two.screen == one.screen
        for _ in range(4):
            await one.run("seq 15000")
    async with tab() as later:
        assert later.screen.startswith("[Earlier output is not shown.")
    assert get("transcript/").read().decode() == one.screen


def status_of(stack, path, size, cookie="", *, chunked=False, sent=None):
    connection = http.client.HTTPConnection(stack.url.removeprefix("http://"), timeout=60)
    headers = {"Cookie": cookie} | ({} if chunked else {"Content-Length": str(size)})
    connection.request("POST", path, iter([bytes(size if sent is None else sent)]), headers)
    return connection.getresponse().status


def test_a_large_body_is_refused_early_unless_staff_upload_it(stack, person):
    size, staff = LARGEST_BODY + 1, stack.course["instructor"]["cookie"]
    upload = f"/courses/{stack.course['course']}/exercises/import/"
    assert status_of(stack, "/accounts/login/", 600_000_000, sent=1) == 413
    assert status_of(stack, "/accounts/login/", size, staff, chunked=True) == 413
    assert status_of(stack, upload, size, sent=1) == 413
    assert status_of(stack, upload, size, person["cookie"]) == 413
    assert status_of(stack, upload, 600_000_000, staff, sent=1) == 413
    # It reaches Django, which misses the form's token.
    assert status_of(stack, upload, size, staff) == 403


def test_the_upload_routes_exist():
    from django.urls import get_resolver

    assert get_resolver().reverse_dict.keys() >= UPLOAD_ROUTES
