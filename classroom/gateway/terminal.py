"""The lab's terminal over SSH. It is the one that the page shows, as in a second tab."""

import asyncio
import codecs
import re
import shlex
from collections import deque
from contextlib import suppress
from time import monotonic

import asyncssh
from asyncssh import SSHServerProcess
from django.utils.translation import gettext as _

from classroom.gateway import controls
from classroom.gateway.client import EndedError, LabClient, RefusedError, events_of
from classroom.gateway.display import CLEAR, DIM, PLAIN, Display, cut_unfinished, plain
from classroom.gateway.editing import NEED_HISTORY, LineEditor
from classroom.gateway.news import news_in, news_of_grade
from classroom.labs.protocol import Action, ShownStep, Update
from simcore.lab import inputs, queries
from simcore.lab.events import Entered, Event, Output, Prompt, Unread

READ_BYTES, MOST_HELD = 4096, 64
HINT_SECONDS = 0.5
# Every connection shares one event loop, so editing gives way after this long.
SLICE_SECONDS = 0.002
ABANDONED_SHOWN = 2000
PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"
_STROKE = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1bO.|\x1b[^\x1b]?|\r\n|[\x00-\x1f\x7f]|[^\x00-\x1f\x7f]+", re.DOTALL
)


class Terminal:
    def __init__(self, client: LabClient, process: SSHServerProcess[bytes]) -> None:
        assert client.welcome
        self._client, self._process = client, process
        self._display, self._editor = Display(self._write), LineEditor()
        self._prompt = client.welcome.prompt or Prompt("busy")
        self._logouts, self._grade = client.welcome.logouts, client.grade
        self._status: int | None = None
        # What has come from the keyboard, and keys that their program ended too soon to read.
        self._typed: deque[str] = deque()
        self._unread = ""
        self._sent_keys = self._has_input_ended = self._is_pasting = self._after_tab = False
        self._is_escaped = self._runs_command = False
        self._has_screen = client.welcome.screen is not None
        # While a line is on its way no prompt shows. `_echoed` is that line, if it is on show.
        self._is_sending = False
        self._echoed: str | None = None
        self._is_size_known = self._shows_hint = False
        self._hint: asyncio.TimerHandle | None = None

    async def run(self, command: str) -> int:
        """With a `command`, it ends when that does."""
        client = self._client
        assert client.welcome
        self._measure()
        client.listener, self._runs_command = self._show, bool(command)
        if not command:
            self._display.note(self._greeting())
        elif self._prompt.mode != "command":
            raise RefusedError(_("The lab's terminal is in use. Leave out -t, or the command."))
        reading = asyncio.create_task(self._read())
        try:
            if command:
                self._echoed = line = f"bash -c {shlex.quote(command)}"
                await self._send(inputs.Line(line))
            else:
                self._display.paint(client.welcome.screen)
                self._typed.append("")  # like a resize, so that an editor fits this window
            return await self._work()
        finally:
            client.listener = lambda update: None
            reading.cancel()
            if self._hint:
                self._hint.cancel()
            self._display.close()

    def _greeting(self) -> str:
        if not self._client.session.grant.writes:
            return _("This lab is read-only. Leave with Ctrl-D.")
        return _("This is the same terminal as in your page. For marks and the clock: batchlab")

    def _write(self, data: bytes) -> None:
        if not self._process.is_closing():
            self._process.stdout.write(data)

    def _measure(self) -> None:
        columns, rows = self._process.term_size[:2]
        self._display.columns = min(max(columns or 80, 10), 1000)
        self._display.rows = min(max(rows or 24, 2), 500)
        self._is_size_known = False

    async def _read(self) -> None:
        client, unfinished = self._client, ""
        decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        with suppress(OSError, asyncssh.Error, EndedError):
            while not self._has_input_ended:
                await client.until(lambda: len(self._typed) < MOST_HELD)
                try:
                    data = await self._process.stdin.read(READ_BYTES)
                except asyncssh.TerminalSizeChanged:
                    self._measure()
                    self._typed.append("")
                except (asyncssh.BreakReceived, asyncssh.SignalReceived):
                    self._typed.append("\x03")
                else:
                    text, unfinished = cut_unfinished(unfinished + decode(data))
                    if unfinished == "\x1b" and len(data) < READ_BYTES:
                        text, unfinished = text + unfinished, ""  # the Escape key itself
                    self._typed.append(text)
                    self._has_input_ended = not data
                    await client.throttle(len(data))
                client.stir()

    def _is_over(self) -> bool:
        return self._runs_command and self._prompt.mode == "command"

    async def _work(self) -> int:
        client, has_skipped = self._client, False

        def is_left() -> bool:
            is_idle = self._prompt.mode != "busy" or not has_skipped
            return self._has_input_ended and is_idle and not client.session.is_working

        while self._status is None:
            self._redraw()
            if self._is_over():
                return (await client.ask(queries.GetStatus(), queries.Status)).status
            if self._typed or self._unread:
                has_skipped = False
                await self._process.stdout.drain()
                await self._take_typing()
                if self._typed:
                    await asyncio.sleep(0)
            elif is_left() and self._prompt.mode == "busy" and client.session.grant.writes:
                await self._send(inputs.SkipUntilDone())  # Nobody is left to press Enter.
                has_skipped = self._prompt.mode == "busy"
            elif is_left():
                await client.settled()
                if not self._unread:
                    return self._status or 0
            else:
                await client.until(
                    lambda: self._typed or self._unread or self._status is not None
                    or self._is_over() or is_left()
                )  # fmt: skip
        return self._status

    async def _take_typing(self) -> None:
        """Stop after anything that may start a program, so that the rest goes to that."""
        client = self._client
        if self._prompt.mode != "keys" and self._sent_keys:
            await client.settled()
            self._sent_keys = False
        text, self._unread = self._unread or self._typed.popleft(), ""
        client.stir()
        if not client.session.grant.writes:
            self._status = 0 if set(text) & set("\x03\x04") else None
        elif self._prompt.mode == "keys":
            await self._report_size()
            if keys := self._editor.take() + text:
                self._sent_keys = True
                await client.post(inputs.Key(keys))
        else:
            text, self._is_escaped = "\x1b" * self._is_escaped + text, False
            ends_at = monotonic() + SLICE_SECONDS
            for stroke in _STROKE.finditer(text):
                if await self._press(stroke[0]) or monotonic() > ends_at:
                    self._typed.extendleft(filter(None, [text[stroke.end() :]]))
                    break

    async def _press(self, key: str) -> bool:
        """True if it sent something to the lab."""
        editor, second_tab, self._after_tab = self._editor, self._after_tab, key == "\t"
        if key in NEED_HISTORY and editor.history is None:
            with suppress(RefusedError):
                found = await self._client.ask(queries.GetHistory(), queries.History)
                editor.history = found.lines
        is_text = key == "\t" and (self._is_pasting or self._prompt.mode != "command")
        if key in (PASTE_START, PASTE_END):
            self._is_pasting = key == PASTE_START
        elif key == "\x1b":
            self._is_escaped = True
        elif is_text or (key >= " " and key != "\x7f"):
            editor.insert(key)
        elif not editor.press(key):
            await self._obey(key, second_tab)
            return True
        return False

    async def _obey(self, key: str, second_tab: bool) -> None:
        match key:
            case "\r" | "\n" | "\r\n":
                await self._enter(self._editor.take())
            case "\x03":
                abandoned = self._visible(self._editor.take())[:ABANDONED_SHOWN]
                await self._send(inputs.Interrupt(abandoned))
            case "\x1a":
                await self._send(inputs.Suspend())
            case "\x04":
                await self._send(inputs.EndOfInput())
            case "\x0c":
                self._display.print(CLEAR)
            case "\t":
                await self._complete(lists=second_tab)

    def _visible(self, typed: str) -> str:
        return "" if self._prompt.silent else typed

    async def _enter(self, line: str) -> None:
        prompt, display = self._prompt, self._display
        if prompt.mode == "busy" and not line and not self._client.session.is_working:
            await self._send(inputs.SkipUntilDone())
            return
        display.keep(prompt.text, self._visible(line))
        words = controls.words_of(line) if prompt.mode != "input" and prompt.text != "> " else []
        if words:
            self._is_sending = True
            display.flush()
            display.print((await controls.run(self._client, words))[0])
            self._is_sending = False
        else:
            self._echoed = None if prompt.mode == "busy" else self._visible(line)
            await self._send(inputs.Line(line))

    async def _send(self, action: Action) -> None:
        self._is_sending = True
        self._display.flush()
        try:
            await self._report_size()
            await self._client.apply(action)
        except EndedError:
            raise
        except RefusedError as error:
            self._display.note(str(error))
        self._is_sending = False

    async def _report_size(self) -> None:
        if not self._is_size_known:
            self._is_size_known = True
            await self._client.post(inputs.Resize(self._display.columns, self._display.rows))

    async def _complete(self, *, lists: bool) -> None:
        editor, display = self._editor, self._display
        query = queries.Complete(editor.text[: editor.cursor])
        with suppress(RefusedError):
            found = await self._client.ask(query, queries.Completions)
            if found.insert:
                editor.insert(found.insert)
                self._after_tab = False
            elif lists and found.candidates:
                display.keep(self._prompt.text, editor.text)
                display.print(_in_columns(found.candidates, display.columns))

    def _show(self, update: Update) -> None:
        display, events = self._display, list[Event]()
        if update.fresh:
            display.print(CLEAR)
            self._logouts = min(self._logouts, update.logouts)
        for step in update.steps:
            self._is_size_known &= step.sender in (None, self._client.sender)
            events += (found := events_of(step))
            for event in found:
                self._show_event(step, event, is_past=update.fresh)
        self._prompt = update.prompt or self._prompt
        news = [] if update.fresh else news_in(events)
        if update.grade:
            news, self._grade = news + news_of_grade(self._grade, update.grade), update.grade
        for line in news:
            display.note(line)
        if update.logouts > self._logouts:
            self._status = update.exit_status
        display.paint(update.screen)
        self._has_screen = update.screen is not None
        self._redraw()

    def _show_event(self, step: ShownStep, event: Event, *, is_past: bool) -> None:
        match event:
            case Prompt():
                self._prompt, self._shows_hint = event, False
            case Output(text):
                self._display.print(text)
            case Entered(prompt, text):
                if text != self._echoed or is_past:
                    self._display.keep(prompt, text)
                self._echoed = None
            case Unread(data) if self._sent_keys and not is_past:
                self._unread += data if step.sender in (None, self._client.sender) else ""

    def _redraw(self) -> None:
        editor, prompt = self._editor, self._prompt
        is_hidden = self._is_sending or self._status is not None or self._has_screen
        if not (is_hidden or self._is_over() or prompt.mode == "keys"):
            text = editor.search_prompt or prompt.text or self._hint_text()
            before, after = editor.text[: editor.cursor], editor.text[editor.cursor :]
            self._display.draw(text, self._visible(before), self._visible(after))
        self._display.flush()

    def _hint_text(self) -> str:
        """Once a command has waited for the clock for a moment, say how to skip."""
        session = self._client.session
        if self._prompt.mode != "busy" or session.is_working or not session.grant.writes:
            return ""
        if not self._shows_hint and not self._hint:
            self._hint = asyncio.get_running_loop().call_later(HINT_SECONDS, self._offer_hint)
        text = _("Waiting for the lab's clock. Press Enter to skip ahead.")
        return f"{DIM}[{text}]{PLAIN}" if self._shows_hint and not self._editor.text else ""

    def _offer_hint(self) -> None:
        self._hint, self._shows_hint = None, self._prompt.mode == "busy"
        self._redraw()


def _in_columns(names: list[str], columns: int) -> str:
    width = max(map(len, names)) + 2
    rows = -(-len(names) // max(columns // width, 1))
    lines = ("".join(plain(name).ljust(width) for name in names[row::rows]) for row in range(rows))
    return "".join(f"{line.rstrip()}\n" for line in lines)
