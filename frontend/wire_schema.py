"""Prints the JSON Schema of all that the lab page exchanges with the server.

`npm run types` turns it into src/lab/wire.ts.
"""

import json
from typing import Annotated, Any, Literal, TypedDict, get_args, get_origin

import msgspec
from msgspec import Raw, Struct

from classroom.labs import protocol
from simcore import advice
from simcore.lab import events, inputs, queries
from simcore.lab.insight import replies


class Replies(TypedDict):
    """The reply to each query that the page asks, unless that is a Refusal."""

    complete: queries.Completions
    history: queries.History
    read_file: queries.FileContent
    why_waiting: advice.Explanation
    diagnose: advice.Diagnosis
    lint_script: replies.Marks
    runs: replies.RunList
    run: replies.RunDetail
    commands: protocol.Commands
    what_if: replies.Comparison


# Structs keep their names. These are the other types that the page imports.
ALIASES: dict[str, Any] = {
    "ClientMessage": protocol.ClientMessage,
    "ServerMessage": protocol.ServerMessage,
    "Input": protocol.Action,
    "Query": protocol.Question,
    "LabEvent": events.Event,
    "Delta": replies.Delta,
    "Panel": protocol.Panel,
    "Aid": queries.Aid,
    "Span": replies.Span,
    "Millis": int,
    "MaxFileSize": Literal[inputs.MAX_FILE_SIZE],
    "MaxUploadSize": Literal[inputs.MAX_UPLOAD_SIZE],
}


def _decoded(hint: Any) -> Any:
    """`hint`, with T in place of `Annotated[Raw, T]`."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is list:
        return list[_decoded(arguments[0])]
    return arguments[1] if origin is Annotated and arguments[0] is Raw else hint


def schema() -> dict[str, Any]:
    structs = [each for each in vars(protocol).values() if isinstance(each, type(Struct))]
    raw_fields = {
        (struct.__name__, field.encode_name): _decoded(field.type)
        for struct in structs
        for field in msgspec.structs.fields(struct)
        if _decoded(field.type) != field.type
    }
    hints = [*ALIASES.values(), *raw_fields.values(), Replies, protocol.PageConfig]
    schemas, definitions = msgspec.json.schema_components(hints)
    for (struct, field), decoded in zip(raw_fields, schemas[len(ALIASES) :], strict=False):
        definitions[struct]["properties"][field] = decoded
    return {"type": "object", "$defs": definitions | dict(zip(ALIASES, schemas, strict=False))}


def _in_draft_7(node: dict[str, Any]) -> dict[str, Any]:
    """json-schema-to-typescript knows only the older spelling of a tuple."""
    if "prefixItems" in node:
        node["items"] = node.pop("prefixItems")
    return node


if __name__ == "__main__":
    print(json.dumps(json.loads(json.dumps(schema()), object_hook=_in_draft_7)))
