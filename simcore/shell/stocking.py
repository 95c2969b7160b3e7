"""Turning an instructor's files into material."""

import gzip
import io
import stat
import tarfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from typing import Final

from msgspec import msgpack

from simcore.blobs import Blobs, store_file
from simcore.errors import InputError
from simcore.shell.material import Catalogue, Stock, address_of, store_catalogue
from simcore.shell.text import encode
from simcore.zips import is_zip, read_zip

MAX_UNPACKED_BYTES: Final = 200 << 20
MAX_UNPACKED_FILES: Final = 20_000
_TOO_LARGE = f"The archive may hold {MAX_UNPACKED_FILES:,} files and {MAX_UNPACKED_BYTES >> 20} MB."

Put = Callable[[bytes], str]


def store_download(put: Put, data: bytes) -> str:
    """Gives the key that a catalogue lists for the file."""
    return put(msgpack.encode(store_file(put, data)))


def store_repository(put: Put, files: Mapping[str, bytes]) -> str:
    """Gives the key that a catalogue lists for the files that `repository_in` has made."""
    return put(msgpack.encode({name: store_file(put, files[name]) for name in sorted(files)}))


def repository_in(upload: bytes) -> dict[str, bytes]:
    """Read a git bundle, or a zip or tar file of a clone or plain files. Raises `InputError`."""
    from simcore.shell.commands.git import importing

    if importing.is_bundle(upload):
        return importing.from_bundle(upload)
    if is_zip(upload):
        files = read_zip(upload, MAX_UNPACKED_FILES, MAX_UNPACKED_BYTES, _TOO_LARGE)
        return importing.from_folder(files)
    try:
        return importing.from_folder(dict(_untarred(upload)))
    except (tarfile.TarError, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        raise InputError("A repository must be a git bundle, a .zip or a whole .tar.gz.") from None


def _untarred(upload: bytes) -> Iterator[tuple[str, tuple[bytes, int]]]:
    """Each file's path, with its content and mode."""
    if upload.startswith(b"\x1f\x8b"):
        # tarfile would unpack a header of any length.
        upload = gzip.GzipFile(fileobj=io.BytesIO(upload)).read(MAX_UNPACKED_BYTES + (32 << 20))
    room = MAX_UNPACKED_BYTES
    with tarfile.open(fileobj=io.BytesIO(upload), mode="r:") as tar:
        for number, info in enumerate(tar):
            room -= max(info.size, 0) + len(info.linkname)
            if room < 0 or number >= MAX_UNPACKED_FILES:
                raise InputError(_TOO_LARGE)
            if info.issym():
                yield info.name, (encode(info.linkname), stat.S_IFLNK)
            elif info.isreg() and (content := tar.extractfile(info)):
                yield info.name, (content.read(max(info.size, 0)), info.mode)


def stock_of(files: Mapping[str, bytes]) -> Stock:
    """Each file's path is its URL without the scheme. Raises `InputError`.

    A repository is a folder NAME.git, a folder that holds a .git, or a file NAME.bundle.
    """
    blobs, catalogue = Blobs(), Catalogue({}, {})
    clones = sorted({path.partition("/.git/")[0] for path in files if "/.git/" in path})
    folders = dict[str, dict[str, tuple[bytes, int]]]()
    for path, data in files.items():
        if "." not in path.partition("/")[0] or "/" not in path:
            raise InputError(f"{path}: put it in a folder named after its host, as example.org/")
        clone = next((each for each in clones if path.startswith(f"{each}/")), None)
        if root := clone or (".git/" in path and path[: path.index(".git/") + 4]):
            mode = 0o755 if data.startswith(b"#!") else 0o644
            folders.setdefault(root, {})[f"top{path.removeprefix(root)}"] = data, mode
        elif path.endswith(".bundle"):
            folders[path] = {}
        else:
            catalogue.files[address_of(path)] = store_download(blobs.put, data)
    for root, folder in folders.items():
        from simcore.shell.commands.git.importing import from_folder

        try:
            stored = from_folder(folder) if folder else repository_in(files[root])
        except InputError as error:
            raise InputError(f"{root}: {error}") from None
        address = address_of(root.removesuffix(".bundle"), is_repository=True)
        catalogue.repositories[address] = store_repository(blobs.put, stored)
    return Stock(store_catalogue(blobs.put, catalogue) if files else "", blobs.unsaved)
