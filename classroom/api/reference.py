"""The OpenAPI document as rows for its page."""

import json
from collections.abc import Iterator

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from classroom.api.openapi import Schema, document

_BOUNDS = {"minimum": "≥ {}", "maximum": "≤ {}", "maxLength": "≤ {} characters"}


def _type(schema: Schema) -> SafeString:
    if "$ref" in schema:
        return format_html('<a href="#{0}">{0}</a>', schema["$ref"].rpartition("/")[2])
    if "anyOf" in schema:
        return format_html_join(" | ", "{}", ([_type(each)] for each in schema["anyOf"]))
    if "enum" in schema:
        return format_html_join(" | ", "<code>{}</code>", ([json.dumps(v)] for v in schema["enum"]))
    if "items" in schema:
        return format_html("[{}, …]", _type(schema["items"]))
    bounds = [text.format(schema[name]) for name, text in _BOUNDS.items() if name in schema]
    return format_html("{}", ", ".join([schema.get("format") or schema["type"], *bounds]))


def _carried(part: Schema) -> SafeString | None:
    return _type(part["content"]["application/json"]["schema"]) if "content" in part else None


def operations() -> Iterator[Schema]:
    for path, methods in document()["paths"].items():
        for method, described in methods.items():
            status, reply = next(iter(described["responses"].items()))
            yield {
                **described,
                "method": method.upper(),
                "path": path,
                "takes": _carried(described.get("requestBody", {})),
                "status": status,
                "gives": _carried(reply),
            }


def shapes() -> Iterator[Schema]:
    for name, schema in sorted(document()["components"]["schemas"].items()):
        fields = [
            (
                field,
                _type(described),
                field in schema["required"],
                json.dumps(described["default"]) if "default" in described else "",
            )
            for field, described in schema["properties"].items()
        ]
        yield {"name": name, "description": schema.get("description", ""), "fields": fields}
