import re
from typing import Any

import asyncssh
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicKey
from cryptography.hazmat.primitives.serialization import load_ssh_public_key
from django import forms
from django.utils.translation import gettext_lazy as _

from classroom.accounts.models import User
from classroom.gateway.display import plain

MOST_KEYS = 20
LEAST_RSA_BITS, MOST_RSA_BITS = 2048, 16384


class _Unechoed(forms.Textarea):
    def format_value(self, value: object) -> str:
        return "" if "PRIVATE" in str(value).upper() else str(value or "")


class KeyForm(forms.Form):
    key = forms.CharField(
        label=_("Public key"),
        max_length=20_000,
        widget=_Unechoed({"rows": 4, "spellcheck": "false", "placeholder": "ssh-ed25519 AAAA…"}),
    )

    def __init__(self, user: User, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._user = user

    def clean_key(self) -> asyncssh.SSHKey:
        text = self.cleaned_data["key"].lstrip("\ufeff")
        if re.search(r"PRIVATE KEY|PuTTY-User-Key-File", text):
            raise forms.ValidationError(
                _("That is your private key: keep it secret. Paste the file that ends in .pub.")
            )
        if len(re.findall(r"(?:ssh-|ecdsa-)\S+ +AAAA", text)) > 1:
            raise forms.ValidationError(_("Add one key at a time."))
        key = _read(text)
        if key.algorithm == b"ssh-dss" or (key.algorithm == b"ssh-rsa" and not _is_sound(key)):
            raise forms.ValidationError(
                _("That kind of key is not accepted. Make one with: ssh-keygen -t ed25519")
            )
        if self._user.ssh_keys.exclude(fingerprint=key.get_fingerprint()).count() >= MOST_KEYS:
            raise forms.ValidationError(_("You have %d keys. Remove one first.") % MOST_KEYS)
        return key

    def save(self) -> None:
        key = self.cleaned_data["key"]
        comment = plain(key.get_comment(errors="replace") or "")[:100]
        self._user.ssh_keys.update_or_create(
            fingerprint=key.get_fingerprint(), defaults={"comment": comment}
        )


def _read(text: str) -> asyncssh.SSHKey:
    """A terminal or a mail program may have broken the line anywhere."""
    unbroken = re.sub(r"[\r\n]+", "", text).replace("\xa0", " ")
    for candidate in (text.replace("\r\n", "\n") + "\n", unbroken):
        try:
            return asyncssh.import_public_key(candidate.encode())
        except ValueError:
            continue
    raise forms.ValidationError(
        _("That is not a public key. Paste the whole line, which starts like ssh-ed25519 AAAA.")
    )


def _is_sound(rsa: asyncssh.SSHKey) -> bool:
    public = load_ssh_public_key(rsa.export_public_key())
    return isinstance(public, RSAPublicKey) and LEAST_RSA_BITS <= public.key_size <= MOST_RSA_BITS
