"""The values of job options. Each parser raises ValueError on text that Slurm would not take."""

import re

from simcore.cluster.conf.values import parse_count
from simcore.cluster.requests import ArrayRequest, Dependency, DependencyKind, WarningSignal
from simcore.cluster.spec import Gres
from simcore.engine.submission import MAX_JOBS
from simcore.shell.signals import parse_signal
from simcore.slurm.errors import RejectedError
from simcore.slurm.text.ids import parse_ranges
from simcore.units import MINUTE, SECOND

_INTEGER = re.compile(r"\s*[-+]?[0-9]{1,18}")
_NODE_RANGE = re.compile(r"([0-9]{1,9}[kKmM]?)(?:-([0-9]{1,9}[kKmM]?))?")
_DEPENDENCY_TARGET = re.compile(r" *([0-9]{1,9})(?:_([0-9]{1,9}|\*))?(?:\+([0-9]{1,9}))?")
_DISTRIBUTION = re.compile(
    r"(?:(\*|block|cyclic|arbitrary)(?::(?:\*|block|cyclic|fcyclic)){0,2}|(plane)=([0-9]{1,9}))"
    r"(?:,(?:no)?pack)?|(?:no)?pack",
    re.IGNORECASE,
)
_MOST_NODE_COUNTS = 256
_WITH_ALL = ("INVALID_DEPEND", "BEGIN", "END", "FAIL", "REQUEUE", "STAGE_OUT")
MAIL_TYPES = (
    "ARRAY_TASKS", *_WITH_ALL, "TIME_LIMIT", "TIME_LIMIT_90", "TIME_LIMIT_80", "TIME_LIMIT_50",
)  # fmt: skip


def parse_integer(text: str, least: int = 0) -> int:
    if not _INTEGER.fullmatch(text) or not least <= int(text) < 2**31:
        raise ValueError(f"{text!r} is not a number from {least}")
    return int(text)


def listed_node_counts(text: str) -> tuple[int, ...]:
    """Those of `2,4,8` or `1-2,5`, or of `2-8:2`, which Slurm stops short of 8. Else none."""
    if stepped := re.fullmatch(r"([0-9]{1,5})-([0-9]{1,5}):(0*[1-9][0-9]{0,4})", text):
        spans = [range(*map(int, stepped.groups()))]
    elif re.fullmatch(r"[0-9]{1,5}(-[0-9]{1,5})?(,[0-9]{1,5}(-[0-9]{1,5})?)+", text):
        spans = list(parse_ranges(text))
    else:
        return ()
    if sum(map(len, spans)) > _MOST_NODE_COUNTS:
        raise RejectedError(
            f"This simulator takes at most {_MOST_NODE_COUNTS} node counts in a list"
        )
    return tuple(sorted({count for span in spans for count in span}))


def parse_node_range(text: str) -> tuple[int, int]:
    """The fewest and the most nodes of `4`, `2-8` or a list."""
    if counts := listed_node_counts(text):
        return counts[0], counts[-1]
    match = _NODE_RANGE.fullmatch(text.removesuffix(","))
    if not match and text.endswith("-") and _NODE_RANGE.fullmatch(text[:-1]):
        raise ValueError(f"Maximum node count -1 is less than minimum node count {text[:-1]}")
    if not match:
        raise ValueError(f'"{text}" is not a valid node count')
    least, most = parse_count(match[1]), parse_count(match[2] or match[1])
    if most < least:
        raise ValueError(f"Maximum node count {most} is less than minimum node count {least}")
    return least, most


def parse_gpus(text: str) -> Gres:
    """`2`, `a100:2` or `a100`."""
    if text.startswith("="):  # as in -G=1, which Slurm takes for a type
        return Gres(type=text)
    found = parse_gres(f"gpu:{text}")
    if len(found) > 1:
        raise ValueError(f"{text!r} names several kinds of GPU")
    return found[0] if found else Gres(count=0)


def parse_gres(text: str) -> tuple[Gres, ...]:
    """`gpu`, `gpu:2` or `gpu:a100:2`, with commas between. Those of count 0 are left out."""
    found = []
    for item in filter(None, text.split(",") if text.lower() != "none" else ()):
        name, *rest = item.removeprefix("gres:").removeprefix("gres/").replace("=", ":").split(":")
        counted = bool(rest) and (
            "=" in item or len(rest) == 2 or bool(re.fullmatch(r"\d+[kKmMgG]?", rest[0]))
        )
        count = parse_count(rest.pop()) if counted else 1
        if len(rest) > 1 or "" in (name, *rest):
            raise ValueError(f"{item!r} is not a generic resource")
        if count:
            found.append(Gres(name, "".join(rest), count))
    return tuple(found)


def parse_licenses(text: str) -> tuple[tuple[str, int], ...]:
    items = [item.replace("*", ":").partition(":") for item in re.split("[,;]", text) if item]
    return tuple((name, parse_integer(count or "1")) for name, _, count in items)


def parse_dependency(text: str) -> tuple[tuple[Dependency, ...], bool]:
    """The conditions, and whether one of them is enough."""
    if "," in text and "?" in text:
        raise ValueError("a dependency has either , or ?")
    found = []
    for item in re.split("[,?]", text) if text not in ("", "0") else ():
        word, *targets = (f"afterany:{item}" if item[:1].isdigit() else item).split(":")
        kind = DependencyKind(word.lower().replace("afterburstbuffer", "afterany"))
        if (kind is DependencyKind.SINGLETON) == bool(targets):
            raise ValueError(f"{item!r} is not a dependency")
        if not targets:
            found.append(Dependency(kind))
        for target in targets:
            match = _DEPENDENCY_TARGET.fullmatch(target)
            if not match or not int(match[1]):
                raise ValueError(f"{target!r} is not a job id")
            task = int(match[2]) if match[2] not in (None, "*") else None
            found.append(Dependency(kind, int(match[1]), task, int(match[3] or 0) * MINUTE))
    return tuple(found), "?" in text


def parse_array(text: str, size_limit: int) -> ArrayRequest:
    indexes, _, throttle = text.partition("%")
    indexes = re.sub(r"(^|,) +", r"\1", indexes.removeprefix("["))
    spans = parse_ranges(re.sub(",+", ",", indexes.removesuffix("]")).removesuffix(","))
    if max(span[-1] for span in spans) >= size_limit:
        raise ValueError(f"an index must be less than {size_limit}")
    if sum(map(len, set(spans))) > MAX_JOBS:
        raise RejectedError(f"This simulator takes at most {MAX_JOBS:,} tasks in one array")
    tasks = tuple(sorted({task for span in dict.fromkeys(spans) for task in span}))
    digits = _INTEGER.match(throttle)
    return ArrayRequest(tasks, parse_integer(digits[0]) if digits else 0)


def parse_mail_types(text: str) -> tuple[str, ...]:
    """In the order that scontrol shows them. Unknown words are dropped if any word is known."""
    words = set(text.upper().split(","))
    if "NONE" in words:
        return ()
    words.update(_WITH_ALL if "ALL" in words else ())
    if words.isdisjoint(MAIL_TYPES):
        raise ValueError(f"{text!r} is not a mail type")
    return tuple(name for name in MAIL_TYPES if name in words)


def parse_warning(text: str) -> WarningSignal:
    """`[B:]SIGNAL[@SECONDS]`."""
    match = re.fullmatch(r"(?:([BR]{1,2}):)?(\w+)(?:@([0-9]{0,5}))?", text, re.IGNORECASE)
    signal = parse_signal(match[2]) if match else None
    if not match or not signal or int(match[3] or 0) > 65535:
        raise ValueError(f"{text!r} is not a signal")
    seconds = int(match[3] or (0 if "@" in text else 60))
    return WarningSignal(signal, seconds * SECOND, "B" in (match[1] or "").upper())


def parse_distribution(text: str) -> tuple[str, int]:
    """How ranks are dealt to nodes (block, cyclic, plane or arbitrary), and the plane's size."""
    match = _DISTRIBUTION.fullmatch(text)
    if not match or (match[2] and not int(match[3])):
        raise ValueError(f"{text!r} is not a distribution")
    return (match[1] or match[2] or "*").lower().replace("*", "block"), int(match[3] or 1)
