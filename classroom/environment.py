"""What the environment says about this installation. Settings and commands both read it."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile


def data_folder() -> Path:
    folder = Path(os.environ.get("BATCHLAB_DATA") or "batchlab-data").resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def stored_secret(path: Path) -> str:
    """Read a secret, which the first process to ask for it makes up."""
    if not path.exists():
        with NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            # Unlike a rename, a link cannot replace what another process has just stored.
            os.link(draft.name, path)
    return path.read_text().strip()


def set_up_django() -> None:
    import django

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "classroom.settings")
    django.setup()
