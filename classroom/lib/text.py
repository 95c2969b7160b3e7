"""Users' text on its way into the database."""

import re
from typing import Any

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(value: Any) -> Any:
    """Text, or JSON data, without what PostgreSQL refuses: NULs and lone surrogates."""
    match value:
        case str():
            return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", value)
        case list() | tuple():
            return list(map(storable, value))
        case dict():
            return {storable(key): storable(each) for key, each in value.items()}
    return value
