"""What every dump has: its wrapping, its way with numbers, and its two notations."""

import re
from json import dumps
from typing import Any, Final, TypeAlias

from msgspec import json

from simcore.shell.signals import NAMES
from simcore.slurm import RELEASE
from simcore.slurm.errors import not_simulated
from simcore.slurm.views.view import View
from simcore.units import MINUTE, SECOND, Millis

Json: TypeAlias = dict[str, Any]

FUEL_FOR_A_RECORD: Final = 300
UNSET: Final[Json] = {"set": False, "infinite": False, "number": 0}
INFINITE: Final[Json] = {"set": False, "infinite": True, "number": 0}
_PARSER = "data_parser/v0.0.45"
_PLAIN_TEXT = re.compile(r"(-*[\w/][\w/.,=+%-]*)( [\w/.,=+%-]+)*", re.ASCII)
_FUEL_FOR_YAML = 800


def number(value: float | None, absent: Json = UNSET) -> Json:
    return absent if value is None else {"set": True, "infinite": False, "number": value}


def seconds(moment: Millis | None) -> int:
    return (moment or 0) // SECOND


def moment(at: Millis | None) -> Json:
    return number(seconds(at))


def minutes(limit: Millis | None, absent: Json = INFINITE) -> Json:
    return absent if limit is None else number(limit // MINUTE)


def blank(names: str) -> Json:
    """Texts that nothing in a lab can set."""
    return dict.fromkeys(names.split(), "")


def exit_status(code: int, signal: int) -> Json:
    return {
        "status": ["SIGNALED" if signal else "ERROR" if code else "SUCCESS"],
        "return_code": UNSET if signal else number(code),
        "signal": {"id": number(signal or None), "name": NAMES.get(signal, "")},
    }


def _yaml(value: object, indent: str) -> str:
    """Slurm tags every value with its type."""
    if isinstance(value, dict):
        pairs = (
            f"\n{indent}{_yaml(key, '')}: {_yaml(item, indent + '  ' * isinstance(item, dict))}"
            for key, item in value.items()
        )
        return "!!map" + ("".join(pairs) or " {}")
    if isinstance(value, list):
        items = (f"\n{indent}- {_yaml(item, indent + '  ')}" for item in value)
        return "!!seq" + ("".join(items) or " []")
    if isinstance(value, str):
        return (
            f"!!str {dumps(value) if value and not _PLAIN_TEXT.fullmatch(value) else value}".strip()
        )
    if isinstance(value, float):
        return f"!!float {value:f}"
    return f"!!{type(value).__name__} {dumps(value)}" if isinstance(value, int) else "!!null null"


def _meta(view: View) -> Json:
    major, minor, micro = RELEASE.split(".")
    storage, user = "accounting_storage/slurmdbd", view.proc.user
    return {
        "plugin": {**blank("type name"), "data_parser": _PARSER, "accounting_storage": storage},
        "client": {"source": "", "user": user, "group": user},
        "command": view.proc.argv,
        "slurm": {
            "version": {"major": major, "micro": micro, "minor": minor},
            "release": RELEASE,
            "cluster": view.spec.name,
        },
    }


def dump(view: View, content: Json, records: int, warning: str = "") -> int:
    version = view.args.get("json") or view.args.get("yaml") or "latest"
    if version not in ("latest", _PARSER, _PARSER.partition("/")[2]):
        raise not_simulated(f"Another layout than {_PARSER}")
    warnings = [{"description": warning, "source": ""}] if warning else []
    data = json.encode({**content, "meta": _meta(view), "errors": [], "warnings": warnings})
    if "yaml" in view.args:
        view.proc.charge(records * _FUEL_FOR_YAML)
        view.proc.write(f"%YAML 1.1\n--- {_yaml(json.decode(data), '')}\n...\n\n")
    else:
        # Slurm's library escapes slashes.
        view.proc.write(json.format(data, indent=2).replace(b"/", b"\\/") + b"\n")
    return 0
