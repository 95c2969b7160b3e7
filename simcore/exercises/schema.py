"""The JSON Schema of exercise.yaml, made from the structs that read it."""

from typing import Any

from msgspec.json import schema_components

from simcore.exercises.definition import SPAN_UNITS, Rules, Setting

_SPAN = {"type": ["number", "string", "null"], "description": "Seconds, or text such as 12h"}
_TEMPLATE = {"type": "string", "pattern": r"\{\{.*\}\}"}


def exercise_schema() -> dict[str, Any]:
    _, fixed = schema_components([Rules])
    _, filled = schema_components([Setting])
    filled = {name: _with_templates(definition) for name, definition in filled.items()}
    rules, setting = fixed.pop("Rules"), filled.pop("Setting")
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **rules,
        "title": "A batchlab exercise",
        "description": "The keys of exercise.yaml.",
        "properties": {**rules["properties"], **setting["properties"]},
        "$defs": {**fixed, **filled},
    }


def _with_templates(schema: Any) -> Any:
    """The same schema, with a template allowed in place of any value."""
    if not isinstance(schema, dict):
        return schema
    widened = dict(schema)
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            widened[key] = _or_template(schema[key])
    if "properties" in schema:
        widened["properties"] = {
            key: _SPAN if key in SPAN_UNITS else _or_template(value)
            for key, value in schema["properties"].items()
        }
    if "anyOf" in schema:
        widened["anyOf"] = [_with_templates(option) for option in schema["anyOf"]]
    return widened


def _or_template(schema: dict[str, Any]) -> dict[str, Any]:
    return {"anyOf": [_with_templates(schema), _TEMPLATE]}
