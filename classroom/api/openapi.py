"""The OpenAPI 3.1 document, and the same for people to read."""

import re
from functools import cache
from types import NoneType
from typing import Any

import msgspec
from django.conf import settings

from classroom.api.routing import OPERATIONS, Operation, Problem

ROOT = "api/v1/"
Schema = dict[str, Any]


def _content(schema: Schema) -> Schema:
    return {"content": {"application/json": {"schema": schema}}}


@cache
def document() -> Schema:
    types = [Problem, *(shape for each in OPERATIONS for shape in (each.body, each.reply) if shape)]
    found, components = msgspec.json.schema_components(
        types, ref_template="#/components/schemas/{name}"
    )
    schemas = dict(zip(types, found, strict=True))
    paths: dict[str, Schema] = {}
    for each in OPERATIONS:
        paths.setdefault(f"/{each.path}", {})[each.method.lower()] = _described(each, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "batchlab", "version": "1"},
        "servers": [{"url": f"{settings.PUBLIC_URL}/{ROOT.rstrip('/')}"}],
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _described(operation: Operation, schemas: dict[Any, Schema]) -> Schema:
    reply = {} if operation.reply is NoneType else _content(schemas[operation.reply])
    described = {
        "operationId": operation.handler.__name__,
        "summary": operation.description,
        "description": f"For: {', '.join(str(role.label) for role in operation.roles)}.",
        "tags": [operation.handler.__module__.rpartition(".")[2]],
        "parameters": [
            {"name": name, "in": "path", "required": True, "schema": {"type": "integer"}}
            for name in re.findall(r"\{(\w+)\}", operation.path)
        ],
        "responses": {
            str(operation.status): {"description": "Done", **reply},
            "4XX": {"description": "Refused, and nothing changed", **_content(schemas[Problem])},
        },
    }
    if operation.body:
        described["requestBody"] = {"required": True, **_content(schemas[operation.body])}
    return described
