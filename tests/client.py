"""A browser, as far as the service can tell: it signs in, and keeps to docs/protocol.md."""

import asyncio
import io
import itertools
import random
import re
import urllib.parse
import urllib.request
import urllib.response
from contextlib import suppress
from email.message import Message
from http.cookiejar import CookieJar

import msgspec
from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from classroom.labs.protocol import MAX_UNANSWERED, Close

RECONNECT_SECONDS = 1


class Browser:
    """Pages and forms, with cookies."""

    def __init__(self, url, like=None):
        self.url = url
        self._jar = like._jar if like else CookieJar()
        cookies = urllib.request.HTTPCookieProcessor(self._jar)
        self._opener = urllib.request.build_opener(cookies, urllib.request.ProxyHandler({}))

    @property
    def cookie(self):
        return "; ".join(f"{each.name}={each.value}" for each in self._jar)

    @property
    def token(self):
        """For a form on a page that is open already."""
        return next(each.value for each in self._jar if each.name == "csrftoken")

    def resume_session(self, key):
        headers = Message()
        headers["Set-Cookie"] = f"sessionid={key}; Path=/"
        response = urllib.response.addinfourl(io.BytesIO(), headers, self.url)
        self._jar.extract_cookies(response, urllib.request.Request(self.url))

    def open(self, path, form=None):
        """The page at the end of any redirects. Its address becomes `self.location`."""
        data = form and urllib.parse.urlencode(form).encode()
        address = urllib.parse.urljoin(self.url, path)
        request = urllib.request.Request(address, data, {"Origin": self.url})
        with self._opener.open(request, timeout=60) as response:
            self.location = response.url
            return response.read().decode()

    def submit(self, path, **fields):
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', self.open(path))[1]
        return self.open(self.location, {"csrfmiddlewaretoken": token, **fields})


def lab_id_in(page):
    return int(re.search(r"/ws/labs/(\d+)/", page)[1])


class Tab:
    """One lab page. It reconnects to any of `urls`, and sends again what was not answered."""

    def __init__(self, urls, cookie, lab_id, *, panels=(), origin=None, keeps=True):
        """Unless it `keeps`, it forgets the screen and all but the latest events."""
        self._keeps = keeps
        self._urls, self._cookie, self._origin = urls, cookie, origin
        self.lab_id, self.panels = lab_id, list(panels)
        self.sender = random.SystemRandom().randrange(1, 2**53)
        self._numbers = itertools.count(1)
        self._inputs, self._queries = {}, {}
        self._window = asyncio.Semaphore(MAX_UNANSWERED)
        self._changed = asyncio.Event()
        self._greeted = False
        self.socket = self.last = self.close_code = None
        self.screen = ""
        self.events, self.deltas, self.troubles, self.notices = [], [], [], []
        self.repeats = self.welcomes = 0
        self.prompt = self.clock = self.grade = self.standing = None

    async def __aenter__(self):
        self.task = asyncio.create_task(self._stay_connected())
        await self.until(lambda: self.prompt or self.task.done())
        return self

    async def __aexit__(self, *_):
        if self.socket:
            await self.socket.close()
        self.task.cancel()
        with suppress(asyncio.CancelledError):
            await self.task

    def dial(self):
        url = random.choice(self._urls)
        return connect(
            f"ws{url.removeprefix('http')}/ws/labs/{self.lab_id}/",
            origin=self._origin or url,
            additional_headers={"Cookie": self._cookie},
            compression=None,
            max_size=None,
            ping_interval=None,
            proxy=None,
        )

    async def _stay_connected(self):
        try:
            while self.close_code not in (Close.FORBIDDEN, Close.BAD_MESSAGE):
                with suppress(OSError, WebSocketException):
                    async with self.dial() as self.socket:
                        await self._greet()
                        async for text in self.socket:
                            self._take(message := msgspec.json.decode(text))
                            if message["type"] == "ping":
                                await self._send({"type": "pong"})
                self._greeted = False
                self.close_code = self.socket and self.socket.close_code
                await asyncio.sleep(random.uniform(0.1, RECONNECT_SECONDS))
        finally:
            self._changed.set()

    async def _greet(self):
        await self._send(
            {"type": "hello", "sender": self.sender, "last": self.last, "panels": self.panels}
            | {"paced": True}
        )
        sent = set()
        while left := sorted((self._inputs.keys() | self._queries.keys()) - sent):
            sent.add(left[0])
            await self._send((self._inputs.get(left[0]) or self._queries[left[0]])[0])
        self._greeted = True

    async def _send(self, message):
        await self.socket.send(msgspec.json.encode(message), text=True)

    def _take(self, update):
        if update["type"] == "trouble":
            self.troubles.append(update["message"])
        self.welcomes += "standing" in update
        if update.get("fresh"):
            self.screen, self.last = "", None
        for step in update.get("steps", ()):
            self.repeats += step["number"] <= (self.last or 0)
            self.last = step["number"]
            for event in step["events"]:
                self._draw(event)
        for name in ("prompt", "clock", "grade", "standing"):
            setattr(self, name, update.get(name) or getattr(self, name))
        if update.get("panels_fresh"):
            self.deltas.clear()
        self.deltas += update.get("panels", ())
        if not self._keeps:
            self.screen, self.deltas = "", []
        refused = {each["seq"]: each["error"] for each in update.get("refused", ())}
        for seq in [seq for seq in self._inputs if seq <= update.get("ack", 0)]:
            self._inputs.pop(seq)[1].set_result(refused.get(seq))
        for reply in update.get("replies", ()):
            self._queries.pop(reply["id"])[1].set_result(reply["reply"])
        self._changed.set()

    def _draw(self, event):
        self.events.append(event)
        if event["type"] == "output":
            self.screen += event["text"]
        elif event["type"] == "entered":
            self.screen += f"{event['prompt']}{event['text']}\n"
        elif event["type"] == "prompt":
            self.prompt = event
        elif event["type"] == "notice":
            self.notices.append(event["text"])

    async def until(self, condition, seconds=60):
        async with asyncio.timeout(seconds):
            while not condition():
                self._changed.clear()
                await self._changed.wait()

    async def _request(self, table, kind, key, body):
        async with self._window:
            number, answer = next(self._numbers), asyncio.get_running_loop().create_future()
            message = {"type": kind, key: number, kind: body}
            table[number] = message, answer
            if self._greeted:
                with suppress(WebSocketException):
                    await self._send(message)
            async with asyncio.timeout(120):
                return await asyncio.shield(answer)

    async def send(self, kind, **fields):
        """Wait for the acknowledgement, and give the error if the input was refused."""
        return await self._request(self._inputs, "input", "seq", {"type": kind, **fields})

    async def ask(self, kind, **fields):
        return await self._request(self._queries, "query", "id", {"type": kind, **fields})

    async def run(self, line):
        """Type a line, wait for the next prompt and give what was printed in between."""
        if not self._keeps:
            self.events.clear()
        start = len(self.events)
        assert await self.send("line", text=line) is None
        # A line is held while a skip goes on, and acknowledged before it runs.
        await self.until(lambda: any(each["type"] == "entered" for each in self.events[start:]))
        await self.until(lambda: self.prompt["mode"] != "busy")
        return "".join(each["text"] for each in self.events[start:] if each["type"] == "output")

    async def open_panels(self, *panels):
        self.panels = list(panels)
        await self._send({"type": "panels", "panels": self.panels})

    def cut(self):
        """Lose the connection without a goodbye."""
        if self.socket:
            self.socket.transport.abort()
