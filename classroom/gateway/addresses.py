"""How a student names the gateway and a lab on it, and the keys that the server keeps."""

import re
import shlex
from hashlib import sha256
from urllib.parse import urlsplit

import asyncssh
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from django.conf import settings

from classroom.labs.models import Lab
from classroom.lib.environment import stored_secret


def user_name(lab: Lab) -> str:
    """The key says who someone is, so the name is free to say which lab they want."""
    return f"{lab.membership.unix_name}-{lab.pk}"


def lab_named(name: str) -> int | None:
    found = re.fullmatch(r"[a-z0-9]+-([0-9]{1,15})", name)
    return int(found[1]) if found else None


def host_name() -> str:
    return urlsplit(settings.PUBLIC_URL).hostname or ""


def ssh_command(lab: Lab, *options: str) -> str:
    destination = f"{user_name(lab)}@{host_name()}"
    return shlex.join(["ssh", *options, "-p", str(settings.SSH_PORT), destination])


def stored_key(name: str) -> asyncssh.SSHKey:
    """The key that comes from this secret of the data folder."""
    seed = sha256(stored_secret(settings.DATA_DIR / name).encode()).digest()
    key = Ed25519PrivateKey.from_private_bytes(seed)
    return asyncssh.import_private_key(
        key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    )


def host_key() -> asyncssh.SSHKey:
    return stored_key("ssh-host-secret")
