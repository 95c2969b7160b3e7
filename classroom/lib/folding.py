"""Comparing text as people type it. Databases do this for ASCII only, or each in its own way."""

import re
import unicodedata


def fold(text: str) -> str:
    """Lower case, without accents, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text.casefold()))


def caseless(text: str) -> str:
    """Lower case, with single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
