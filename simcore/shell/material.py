"""What a lab can download: stored files and repositories, by URL. Nothing is ever fetched."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Final, Literal, TypeAlias
from urllib.parse import unquote

from msgspec import Struct, msgpack

from simcore.blobs import StoredFile
from simcore.shell.fs import FileSystem

Origin: TypeAlias = Literal["exercise", "course", "site"]
_FIRST_TO_LAST: Final[tuple[Origin, ...]] = ("exercise", "course", "site")

_URL = re.compile(
    r"(?:[a-z+]+://)?(?:[^/@]*@)?(?P<host>[^/:?#]*)(?::(?:80|443|22)?(?![0-9]))?(?P<path>[^#]*)",
    re.IGNORECASE,
)
# GitHub serves one file or archive under several addresses.
_SAME: Final = [
    (re.compile(pattern), usual)
    for pattern, usual in (
        (r"^raw\.githubusercontent\.com/([^/]+/[^/]+)/", r"github.com/\1/raw/"),
        (r"^(github\.com/[^/]+/[^/]+)/blob/(.*)\?raw=(?:true|1)$", r"\1/raw/\2"),
        (r"^codeload\.(github\.com/[^/]+/[^/]+)/(zip|tar\.gz)/(.*)", r"\1/archive/\3.\2"),
        (r"^(github\.com/[^/]+/[^/]+/(?:raw|archive))/refs/(?:heads|tags)/", r"\1/"),
    )
]


class Catalogue(Struct, frozen=True):
    """By `address_of` each URL, the blob of its `StoredFile`, or of a repository's by name."""

    files: dict[str, str] = {}
    repositories: dict[str, str] = {}


@dataclass(frozen=True, eq=False)
class Stock:
    """One origin's material: the key of its catalogue, and its blobs or a way to load them."""

    key: str = ""
    blobs: Mapping[str, bytes] = field(default_factory=dict)
    load: Callable[[str], bytes] | None = None

    def install(self, fs: FileSystem, origin: Origin) -> None:
        fs.blobs.unsaved.update(self.blobs)
        fs.blobs.load = self.load or fs.blobs.load
        if self.key:
            publish(fs, origin, self.key)


def host_of(url: str) -> str:
    return _parts(url)[0]


def _parts(url: str) -> tuple[str, str]:
    found = _URL.match(url.strip())
    assert found
    return found["host"].lower(), found["path"]


def address_of(url: str, *, is_repository: bool = False) -> str:
    """What all spellings of a URL have in common."""
    host, path = _parts(url)
    address = f"{host.removeprefix('www.')}/{unquote(path).strip('/')}"
    for pattern, usual in _SAME:
        address = pattern.sub(usual, address)
    if address.startswith("github.com/"):  # Its owners and repositories ignore letter case.
        names = address.split("/", 3)
        address = "/".join([*map(str.lower, names[:3]), *names[3:]])
    return address.removesuffix(".git") if is_repository else address


def store_catalogue(put: Callable[[bytes], str], catalogue: Catalogue) -> str:
    return put(msgpack.encode(catalogue, order="sorted"))


def publish(fs: FileSystem, origin: Origin, catalogue_key: str) -> None:
    """Replace all that `origin` offers. With no key it offers nothing."""
    fs.material[origin] = catalogue_key


@lru_cache(maxsize=8)
def _decoded(data: bytes) -> Catalogue:
    return msgpack.decode(data, type=Catalogue)


def _catalogues(fs: FileSystem) -> list[Catalogue]:
    keys = filter(None, map(fs.material.get, _FIRST_TO_LAST))
    return [_decoded(fs.blobs.get(key)) for key in keys]


def find_file(fs: FileSystem, url: str) -> StoredFile | None:
    """As most servers do, it ignores a query that it does not know."""
    plain = address_of(url.partition("?")[0])
    addresses = (address_of(url), plain, f"{plain.rstrip('/')}/index.html")
    found = (each.files.get(address) for address in addresses for each in _catalogues(fs))
    key = next(filter(None, found), None)
    return msgpack.decode(fs.blobs.get(key), type=StoredFile) if key else None


def find_repository(fs: FileSystem, url: str) -> Mapping[str, StoredFile] | None:
    address = address_of(url, is_repository=True)
    key = next(filter(None, (each.repositories.get(address) for each in _catalogues(fs))), None)
    return msgpack.decode(fs.blobs.get(key), type=dict[str, StoredFile]) if key else None


def is_known_host(fs: FileSystem, url: str) -> bool:
    """Such a host answers "not found" for other URLs. Any other host cannot be resolved."""
    host = address_of(url).partition("/")[0] + "/"
    known = (address for each in _catalogues(fs) for address in (*each.files, *each.repositories))
    return any(address.startswith(host) for address in known)
