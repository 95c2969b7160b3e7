"""What a page offers: its links, and each way of sending each of its forms."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urljoin

SAMPLES = {"email": "new@example.edu", "number": "1", "password": "correct horse battery"}


@dataclass
class Form:
    url: str = ""
    posts: bool = False
    fields: dict = field(default_factory=dict)
    buttons: list = field(default_factory=list)


class Page(HTMLParser):
    """Required fields are filled in and the first box of each name is ticked, as a user might."""

    def __init__(self, url, response):
        super().__init__()
        self.url, self.links, self._forms = url, set(), {}
        self._form = self._select = self._textarea = None
        if "html" in response.get("Content-Type", ""):
            self.feed(response.content.decode())

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        name, kind, value = given.get("name"), given.get("type"), given.get("value") or ""
        if tag == "a" and not given.get("href", "#").startswith("#"):
            self.links.add(urljoin(self.url, given["href"]))
        if tag == "form":
            self._form = self._forms.setdefault(given.get("id", len(self._forms)), Form())
            self._form.url = urljoin(self.url, given.get("action", ""))
            self._form.posts = given.get("method") == "post"
        form = self._forms.setdefault(given["form"], Form()) if "form" in given else self._form
        if form is None or "disabled" in given:
            return
        if tag == "button" and kind != "button":
            form.buttons.append((given.get("formaction"), {name: value} if name else {}))
        elif tag == "input" and name and kind != "file":
            sample = SAMPLES.get(kind, "sample") if "required" in given else ""
            form.fields.setdefault(name, value or ("on" if "checked" in given else sample))
        elif tag == "select":
            self._select = name
        elif tag == "option" and ("selected" in given or self._select not in form.fields):
            form.fields[self._select] = value
        elif tag == "textarea":
            self._textarea, form.fields[name] = name, "sample" if "required" in given else ""

    def handle_data(self, data):
        if self._textarea and data.strip():
            self._form.fields[self._textarea] = data.removeprefix("\n")

    def handle_endtag(self, tag):
        self._textarea = None
        if tag == "form":
            self._form = None

    @property
    def posts(self):
        """The address and the fields that each button of each POST form sends."""
        return [
            (urljoin(self.url, action) if action else form.url, form.fields | own)
            for form in self._forms.values()
            for action, own in form.buttons
            if form.posts
        ]

    @property
    def gets(self):
        forms = (form.url for form in self._forms.values() if form.buttons and not form.posts)
        return {url for url in (*self.links, *forms) if url.startswith("/")}
