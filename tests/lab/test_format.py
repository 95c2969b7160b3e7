"""Every tag and field that a release has stored is pinned, so that none changes by accident.

To pin a new release's format: python -m tests.lab.test_format
"""

import json
from pathlib import Path

import msgspec
import pytest

from simcore.cluster.job_records import JobRecord
from simcore.exercises import Evidence, Variant
from simcore.exercises.estimates import Estimate
from simcore.hardware.state import SimulatedState
from simcore.lab.events import Event
from simcore.lab.inputs import Input
from simcore.lab.lab import Snapshot
from simcore.lab.migrations import FORMAT
from simcore.lab.world import COMMANDS
from simcore.programs.application import Application
from simcore.programs.records import Run
from simcore.programs.service import KnownOutput
from simcore.shell.bash.code import Op
from simcore.shell.command import CommandTable
from simcore.shell.kernel.lifecycle import Tables
from simcore.shell.kernel.stored import task_classes
from simcore.sites.model import Site
from simcore.slurm.launch.submissions import Submission
from simcore.workloads.load import Booking

PINNED = Path(__file__).with_name("stored") / f"format-{FORMAT}.json"
# Snapshots, what they keep in blobs, and the journal.
ROOTS = {
    "snapshot": Snapshot, "kernel": Tables, "instruction": Op, "job": JobRecord,
    "submission": Submission, "application": Application, "input": Input, "event": Event,
    "evidence": Evidence, "variant": Variant, "run": Run, "output": KnownOutput, "booking": Booking,
    "hardware": SimulatedState, "site": Site, "estimate": Estimate,
}  # fmt: skip


def tasks():
    CommandTable(COMMANDS).load_all()
    return [kind for kind in task_classes() if kind.__module__.startswith("simcore.")]


def shape(kind, structs):
    """A type as plain data. Structs are numbered in `structs`, so no class is named."""
    inspect = msgspec.inspect
    if isinstance(kind, inspect.Metadata):
        return shape(kind.type, structs)
    if isinstance(kind, inspect.StructType):
        if kind.cls not in structs:
            structs[kind.cls] = entry = {"number": len(structs), "tag": kind.tag}
            entry["in_order"] = kind.array_like
            entry["required"] = [field.encode_name for field in kind.fields if field.required]
            entry["fields"] = {each.encode_name: shape(each.type, structs) for each in kind.fields}
        return [structs[kind.cls]["number"]]
    if isinstance(kind, inspect.UnionType):
        return [choice for each in kind.types for choice in shape(each, structs)]
    if isinstance(kind, inspect.EnumType | inspect.LiteralType):
        values = kind.values if isinstance(kind, inspect.LiteralType) else kind.cls
        return [f"={getattr(each, 'value', each)}" for each in values]
    if isinstance(kind, inspect.DictType):
        return [["map", shape(kind.key_type, structs), shape(kind.value_type, structs)]]
    if isinstance(kind, inspect.TupleType):
        return [["tuple", *(shape(each, structs) for each in kind.item_types)]]
    if isinstance(kind, inspect.CollectionType):
        return [["list", shape(kind.item_type, structs)]]
    return [type(kind).__name__.removesuffix("Type").replace("ByteArray", "Bytes").lower()]


def current():
    roots = ROOTS | {f"task {kind.__struct_config__.tag}": kind for kind in tasks()}
    structs = {}
    shapes = {name: shape(msgspec.inspect.type_info(kind), structs) for name, kind in roots.items()}
    return {"roots": shapes, "structs": list(structs.values())}


def unreadable(old, new):
    """The places where data of the `old` format would not be read whole by the `new` one."""
    seen = set()

    def compare(was, now, place):
        for choice in was:
            if isinstance(choice, int):
                tag = old["structs"][choice]["tag"]
                alike = [n for n in now if isinstance(n, int) and new["structs"][n]["tag"] == tag]
                yield from compare_structs(choice, alike[0], place) if alike else [f"{place}:{tag}"]
            elif isinstance(choice, list):
                alike = [n for n in now if isinstance(n, list) and n[0] == choice[0]]
                if not alike or len(alike[0]) != len(choice):
                    yield place
                    continue
                for inner, other in zip(choice[1:], alike[0][1:], strict=True):
                    yield from compare(inner, other, place)
            elif choice not in now and not (choice[0] == "=" and "str" in now):
                yield f"{place}:{choice}"

    def compare_structs(first, second, place):
        if (first, second) in seen:
            return
        seen.add((first, second))
        was, now = old["structs"][first], new["structs"][second]
        moved = list(was["fields"]) != list(now["fields"])[: len(was["fields"])]
        if was["in_order"] != now["in_order"] or (was["in_order"] and moved):
            yield f"{place} has another order"
        for name in set(now["required"]) - set(was["required"]):
            yield f"{place}.{name} needs a default"
        for name, kind in was["fields"].items():
            yield from compare(kind, now["fields"].get(name, []), f"{place}.{name}")

    roots = old["roots"].items()
    return [each for name, was in roots for each in compare(was, new["roots"].get(name, []), name)]


def test_no_two_tasks_share_a_tag():
    tags = [kind.__struct_config__.tag for kind in tasks()]
    assert sorted(tags) == sorted(set(tags))


def test_what_was_pinned_can_still_be_read():
    """If this fails, undo the change, or add a step to simcore/lab/migrations.py and pin again."""
    assert unreadable(json.loads(PINNED.read_text()), current()) == []


@pytest.mark.parametrize(
    ("change", "place"),
    [
        (lambda sleep: sleep["fields"].pop("until"), "task sleep.until:int"),
        (lambda sleep: sleep["required"].append("since"), "task sleep.since needs a default"),
        (lambda sleep: sleep.update(tag="nap"), "task sleep:sleep"),
    ],
)
def test_a_change_that_would_lose_stored_data_is_noticed(change, place):
    changed = current()
    change(changed["structs"][changed["roots"]["task sleep"][0]])
    assert unreadable(current(), changed) == [place]


if __name__ == "__main__":
    pinned = current()
    lines = ",\n".join(json.dumps(each, separators=(",", ":")) for each in pinned["structs"])
    PINNED.write_text(f'{{"roots": {json.dumps(pinned["roots"])},\n"structs": [\n{lines}\n]}}\n')
