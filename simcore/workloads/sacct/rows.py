"""Cuts a dump into rows of named cells: delimited, fixed-width or JSON."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, Final

import msgspec

from simcore.errors import InputError
from simcore.workloads.sacct.cells import KNOWN_COLUMNS, Columns, Row

SUGGESTION: Final = (
    "TZ=UTC sacct -a -X -D -P --noconvert -S START -E END -o JobID,User,Account,QOS,Partition,"
    "Submit,Eligible,Start,End,Elapsed,Timelimit,NNodes,NCPUS,ReqMem,ReqTRES,AllocTRES,State,"
    "Reservation,Constraints"
)
_JOB_ROW: Final = re.compile(r"\d.+\d{4}-\d\d-\d\dT")
_TITLE_LINES: Final = 30
_MOST_LINES_IN_A_ROW: Final = 200


def is_sacct(start: str) -> bool:
    """Whether the beginning of a file has sacct's header, or a row of ids and dates."""
    lines = start.splitlines()[:_TITLE_LINES]
    if start.lstrip().startswith("{"):
        return '"jobs"' in start and '"workflow"' not in start
    return any(_is_header(line) or _JOB_ROW.match(line) for line in lines)


def read_rows(text: str, fields: Sequence[str] = ()) -> Iterator[tuple[int, Row | None]]:
    """Each row after its line number; None for one whose cells cannot be told apart.

    `fields` names the columns of a dump that has no header.
    """
    if text.lstrip().startswith("{"):
        return _json_rows(text)
    lines = re.split(r"\r\n?|\n", text)
    first = next((n for n, line in enumerate(lines[:_TITLE_LINES]) if _is_header(line)), None)
    if first is None:
        return _headless_rows(lines, fields)
    for number, line in enumerate(lines[:first], 1):
        if _JOB_ROW.match(line):
            raise InputError(f"line {number}: this job's row has no header above it")
    if re.fullmatch(r"-+( -+)*\s*", "".join(lines[first + 1 : first + 2])):
        return _fixed_rows(lines, first)
    gap = re.search(r'(?<=[\w"])[^\w"]+', lines[first].strip())
    delimiter = (gap[0].strip(" ") if gap else "|") or " "
    if delimiter == " ":
        raise InputError(f"line {first + 2}: the row of dashes under the header is missing")
    names = [name.strip('" ').lower() for name in lines[first].split(delimiter)]
    return _delimited_rows(lines, first + 1, names, delimiter)


def _is_header(line: str) -> bool:
    words = set(re.findall(r"[a-z]+", line[:5000].lower()))
    known = len(words & KNOWN_COLUMNS)
    return known >= 2 and bool(words & {"jobid", "jobidraw"}) and not re.search(r"\d|sacct", line)


def _headless_rows(lines: list[str], fields: Sequence[str]) -> Iterator[tuple[int, Row | None]]:
    if not fields:
        raise InputError("the dump has no header: name its columns with --fields JobID,User,...")
    sample = next((line for line in lines if line.strip()), "")
    spelled = (d for d in (";|;", "^|^", "|", "\t", ";", ",") if sample.count(d) >= len(fields) - 1)
    if not (delimiter := next(spelled, None)):
        raise InputError(f"line 1: it does not have the {len(fields)} delimited columns named")
    names = [name.strip().lower() for name in fields]
    trailing = all(line.endswith(delimiter) for line in islice(filter(None, lines), 20))
    return _delimited_rows(lines, 0, names + [""] * trailing, delimiter)


def _fixed_rows(lines: list[str], first: int) -> Iterator[tuple[int, Row | None]]:
    columns: list[tuple[str, slice]] = []
    for number, line in enumerate(lines[first:], first + 1):
        if line.startswith("-"):
            spans = (slice(*dashes.span()) for dashes in re.finditer("-+", line))
            columns = [(lines[number - 2][span].strip().lower(), span) for span in spans]
        elif line.strip() and not (line.lstrip()[0].isalpha() and _is_header(line)):
            if number == len(lines) and len(line) <= columns[-1][1].start:
                raise InputError(f"line {number}: the file is cut short")
            yield number, {name: line[span].strip() for name, span in columns}


def _delimited_rows(
    lines: list[str], start: int, names: list[str], delimiter: str
) -> Iterator[tuple[int, Row | None]]:
    header = lines[start - 1] if start else None
    columns = Columns(names, delimiter)
    free = columns.free
    rows = enumerate(lines[start:], start + 1)
    held: tuple[int, Row | None] | None = None
    for number, line in rows:
        if line == header or not line.replace(delimiter, "").strip():
            continue
        cells = _cells(line, delimiter, len(names))
        if held and free and free[-1] >= len(names) - 1 - (not names[-1]) and len(cells) <= 2:
            continue  # the rest of a last cell that holds a line break
        for _ in range(_MOST_LINES_IN_A_ROW):
            if len(cells) >= len(names) or len(cells) - 1 not in free:
                break
            if not (following := next(rows, None)):
                break
            line += "\n" + following[1]
            cells = _cells(line, delimiter, len(names))
        if len(cells) < len(names) or (len(cells) > len(names) and not free):
            cut = "; the file seems to be cut short" * (number >= len(lines))
            cause = f"it has {len(cells)} cells where the header has {len(names)}{cut}"
            raise InputError(f"line {number}: {cause}")
        held = number, columns.row(cells)
        yield held


def _cells(line: str, delimiter: str, wanted: int) -> list[str]:
    """Sacct quotes nothing, but a spreadsheet that saved its output does."""
    if '"' in line and len(delimiter) == 1 and "\n" not in line and len(line) < 100_000:
        quoted = next(csv.reader([line], delimiter=delimiter))
        if len(quoted) == wanted:
            return quoted
    return line.split(delimiter)


def _json_rows(text: str) -> Iterator[tuple[int, Row | None]]:
    try:
        jobs = msgspec.json.decode(text, type=dict[str, Any])["jobs"]
        rows = [_json_row(job) for job in jobs]
    except msgspec.DecodeError as error:
        byte = re.search(r"byte (\d+)", str(error))
        line = text.encode().count(b"\n", 0, int(byte[1]) if byte else None) + 1
        raise InputError(f"line {line}: {error}") from None
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(f"this is not the output of sacct --json: it lacks {error}") from None
    return enumerate(rows, 1)


def _json_row(job: dict[str, Any]) -> Row:
    def number(value: Any) -> str:
        """Later versions wrap each number in an object, and other tools may save 2 as 2.0."""
        text = str((value.get("number") if isinstance(value, dict) else value) or 0)
        return text.removesuffix(".0").lstrip("0")

    times, state, het = job["time"], job["state"]["current"], job.get("het") or {}
    job_id = str(job["job_id"]).removesuffix(".0")
    leader = number(het.get("job_id"))

    def tres(kind: str) -> str:
        return ",".join(
            f"{each['type']}/{each.get('name') or ''}".rstrip("/")
            + f"={number(each['count']) or 0}"
            for each in (job.get("tres") or {}).get(kind) or ()
        )

    return {
        "jobid": f"{leader}+{number(het.get('job_offset')) or 0}" if leader else job_id,
        "jobidraw": job_id,
        "jobname": str(job.get("name") or ""),
        "user": str(job.get("user") or "unknown"),
        "partition": str(job.get("partition") or ""),
        "submit": number(times["submission"]),
        "eligible": number(times.get("eligible")),
        "start": number(times["start"]) if job.get("nodes") != "None assigned" else "",
        "end": number(times["end"]),
        "timelimitraw": number(times.get("limit")),
        "nnodes": number(job.get("allocation_nodes")),
        "ncpus": number((job.get("required") or {}).get("CPUs")),
        "alloctres": tres("allocated"),
        "reqtres": tres("requested"),
        "account": str(job.get("account") or ""),
        "qos": str(job.get("qos") or ""),
        "constraints": str(job.get("constraints") or ""),
        "reservation": str((job.get("reservation") or {}).get("name") or ""),
        "suspendedraw": number(times.get("suspended")),
        "state": str(state[0] if isinstance(state, list) and state else state),
        "submitline": str(job.get("submit_line") or ""),
    }
