"""What a URL answers."""

import re
from dataclasses import dataclass
from typing import Final
from zlib import crc32

from simcore.shell.commands.web.installers import installer_at
from simcore.shell.fs import Extents
from simcore.shell.kernel import Process
from simcore.shell.material import find_file, host_of, is_known_host
from simcore.shell.text import encode

BYTES_PER_SECOND: Final = 100 << 20
"""The speed that is reported. Like any command, a download takes no simulated time."""
NOT_FOUND: Final = b"404 Not Found\n"
_SCHEME: Final = re.compile(r"([A-Za-z][A-Za-z0-9+]*)://")
_PORTS: Final = {"http": 80, "https": 443, "ftp": 21}
_TYPES: Final = {
    "txt": "text/plain", "md": "text/plain", "py": "text/plain", "c": "text/plain",
    "sh": "text/plain", "csv": "text/csv", "html": "text/html", "json": "application/json",
    "gz": "application/gzip", "tgz": "application/gzip", "zip": "application/zip",
    "tar": "application/x-tar", "pdf": "application/pdf", "png": "image/png",
}  # fmt: skip


@dataclass(frozen=True)
class Url:
    scheme: str
    host: str
    rest: str
    """All that follows the scheme, without a fragment."""

    @classmethod
    def of(cls, text: str) -> "Url":
        scheme = _SCHEME.match(text)
        rest = text[scheme.end() if scheme else 0 :].partition("#")[0]
        rest += "/" * ("/" not in rest)
        return cls(scheme[1].lower() if scheme else "http", host_of(rest), rest)

    def __str__(self) -> str:
        return f"{self.scheme}://{self.rest}"

    @property
    def port(self) -> int | None:
        """None if the scheme is not one for downloads."""
        return _PORTS.get(self.scheme)

    @property
    def name(self) -> str:
        return self.rest.partition("?")[0].rpartition("/")[2]

    @property
    def query(self) -> str:
        return "".join(self.rest.partition("?")[1:])

    @property
    def number(self) -> str:
        """The host's address, from a range that is reserved for examples."""
        return f"203.0.113.{1 + crc32(encode(self.host)) % 254}"

    @property
    def content_type(self) -> str:
        return _TYPES.get(self.name.rpartition(".")[2].lower(), "application/octet-stream")


@dataclass(frozen=True)
class Answer:
    status: str
    content: Extents
    content_type: str

    @property
    def is_found(self) -> bool:
        return self.status.startswith("200")

    @property
    def headers(self) -> list[str]:
        size, kind = self.content.size, self.content_type
        return [f"HTTP/1.1 {self.status}", f"Content-Type: {kind}", f"Content-Length: {size}"]


def ask(proc: Process, url: Url) -> Answer | None:
    """None if the host is unknown, as every host is to a machine that is offline."""
    fs = proc.kernel.fs
    proc.charge(500 + len(url.rest))
    if file := find_file(fs, url.rest):
        proc.charge(5 * len(file.keys))
        return Answer("200 OK", fs.view(file), url.content_type)
    if script := installer_at(url.rest):
        return Answer("200 OK", Extents([script]), url.content_type)
    if is_known_host(fs, url.rest):
        return Answer("404 Not Found", Extents([NOT_FOUND]), "text/plain")
    return None


def is_standard_output(path: str) -> bool:
    return path in ("-", "/dev/stdout")
