"""What the environment says about this installation. Settings and commands both read it."""

import os
import re
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from urllib.parse import quote, urlsplit

from simcore.errors import InputError


def whole_number(variable: str, default: int) -> int:
    text = os.environ.get(variable) or str(default)
    if not text.isdecimal():
        raise InputError(f"{variable} must be a whole number, not {text!r}")
    return int(text)


def one_of(variable: str, *choices: str) -> str:
    """The variable's value in lower case, or "" if it is not set."""
    choice = os.environ.get(variable, "").strip().lower()
    if choice not in ("", *choices):
        raise InputError(f"{variable} must be {' or '.join(choices)}, not {choice!r}")
    return choice


def data_folder() -> Path:
    folder = Path(os.environ.get("BATCHLAB_DATA") or "batchlab-data").resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def stored_secret(path: Path) -> str:
    """Read a secret from a file. The first process to ask generates it."""
    if not path.exists():
        with NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            # Unlike a rename, a link cannot replace what another process has just stored.
            os.link(draft.name, path)
    return path.read_text().strip()


def public_url() -> str:
    """BATCHLAB_URL, in the form of an Origin header: lower case, without a default port."""
    url = (os.environ.get("BATCHLAB_URL") or "http://127.0.0.1:8000").strip().rstrip("/").lower()
    if not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-f:]+\])(:\d+)?", url):
        raise InputError(f"BATCHLAB_URL must look like https://lab.example.edu, not {url!r}")
    return url.removesuffix(":443" if url.startswith("https") else ":80")


def host_cookie(name: str) -> str:
    """A cookie name that other hosts of the campus's domain cannot set. The prefix needs TLS."""
    return f"__Host-{name}" if public_url().startswith("https://") else name


def service_url(variable: str) -> str:
    """A URL from the environment. If it has no password, it gets the generated one."""
    url, file = urlsplit(os.environ.get(variable, "")), os.environ.get("BATCHLAB_PASSWORD_FILE")
    if not (file and url.hostname and url.password is None):
        return os.environ.get(variable, "")
    password, host = quote(Path(file).read_text().strip(), safe=""), url.netloc.rpartition("@")[2]
    return url._replace(netloc=f"{url.username or ''}:{password}@{host}").geturl()


def set_up_django() -> None:
    import django

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "classroom.settings")
    django.setup()
