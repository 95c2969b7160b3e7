"""The lab page as a student works it."""

import re
from contextlib import contextmanager
from itertools import count

from playwright.sync_api import expect

PASTE = """(element, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    element.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
}"""

CUTTABLE_SOCKET = """window.offline = false;
window.WebSocket = class extends WebSocket {
    constructor(url) {
        window.socket = super(url);
        if (offline) this.close();
    }
}"""

_marks = count()


class LabPage:
    def __init__(self, page):
        self.page = page
        self.screen = page.locator(".xterm-rows")
        self.input = page.get_by_label("Terminal input")
        self.editor = page.locator(".cm-content")
        self.clock = page.get_by_role("timer")
        self.notices = page.get_by_role("log", name="Notices")
        self.connection = page.locator("#connection")
        expect(self.connection).to_have_text("Connected")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def tab(self, name):
        tab = self.page.get_by_role("tab", name=name)
        if not tab.count() and self.button("More panels").count():
            self.button("More panels").click()
        tab.click()
        return self.page.get_by_role("tabpanel", name=name)

    def rows(self):
        rows = self.screen.locator("> div").all_text_contents()
        return "\n".join(row.replace("\xa0", " ").rstrip() for row in rows).rstrip().split("\n")

    def shows(self, text):
        expect(self.screen).to_contain_text(text)

    def enter(self, line):
        self.input.focus()
        self.page.keyboard.insert_text(line)
        self.page.keyboard.press("Enter")

    def run(self, line):
        """Run a line on a cleared screen, wait for its end, and give the rows that it printed."""
        mark = next(_marks)
        self.enter(f"clear; {line}; echo end-$(({mark}))-")
        self.shows(f"end-{mark}-")
        rows = self.rows()
        return rows[: rows.index(f"end-{mark}-")]

    def submit(self, arguments):
        return re.fullmatch(r"Submitted batch job (\d+)", *self.run(f"sbatch {arguments}"))[1]

    def paste(self, text, into=None):
        (into or self.input).evaluate(PASTE, text)

    def edit(self, name):
        self.enter(f"edit {name}")
        expect(self.editor).to_have_attribute("aria-label", re.compile(f"/{re.escape(name)}$"))
        expect(self.editor).to_be_focused()

    def save_and_close(self):
        self.button("Save and close").click()
        expect(self.input).to_be_focused()

    def field(self, name):
        return self.page.get_by_role("textbox", name=name, exact=True)

    def second_tab(self):
        page = self.page.context.new_page()
        page.goto(self.page.url)
        return LabPage(page)

    def open_exercise(self, title):
        self.page.get_by_role("link", name="Cluster Computing").click()
        self.page.get_by_role("link", name=title, exact=True).click()
        return LabPage(self.page)

    @contextmanager
    def offline(self):
        self.page.evaluate("offline = true; socket.close()")
        expect(self.connection).to_have_text("Reconnecting")
        yield
        self.page.evaluate("offline = false")

    def download(self, button):
        with self.page.expect_download() as download:
            self.button(button).click()
        return download.value.path()

    def reset(self):
        self.button("Reset").click()
        self.button("Start again").click()
        expect(self.input).to_be_focused()


def overlap(first, second):
    a, b = first.bounding_box(), second.bounding_box()
    return all(
        a[start] < b[start] + b[length] and b[start] < a[start] + a[length]
        for start, length in (("x", "width"), ("y", "height"))
    )
