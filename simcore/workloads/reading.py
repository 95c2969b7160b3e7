"""Reads a workload in any format, which it knows by the content."""

import gzip
import re
import zlib
from collections.abc import Sequence
from io import BytesIO
from typing import Final

from simcore.errors import InputError
from simcore.workloads.swf import MAX_BYTES, is_swf, read_swf
from simcore.workloads.workload import Workload

_WORKFLOW: Final = re.compile(r'\s*\{.*?"(workflow|schemaVersion)"\s*:', re.DOTALL)


def read_workload(
    data: bytes,
    *,
    detailed: bool = False,
    whole_nodes: bool = True,
    memory: bool = False,
    preempts: bool = False,
    fields: Sequence[str] = (),
) -> Workload:
    """`detailed` is for the `slurm` policy, and `whole_nodes` for a cluster that is just a count.

    With `memory`, a workflow's tasks ask for the memory that they used.
    With `preempts`, the runs of a requeued job in a sacct dump are one job.
    `fields` names the columns of a sacct dump that has no header.
    """
    if not fields and is_swf(data):
        return read_swf(data, detailed=detailed)
    from simcore.workloads.sacct.reader import read_sacct
    from simcore.workloads.sacct.rows import is_sacct

    text = _unpacked(data).decode("utf-8-sig", errors="replace")
    if _WORKFLOW.match(text):
        from simcore.workloads.wfformat import read_workflow

        return read_workflow(text, whole_nodes=whole_nodes, memory=memory)
    if fields or is_sacct(text[:100_000]):
        return read_sacct(
            text, detailed=detailed, whole_nodes=whole_nodes, preempts=preempts, fields=fields
        )
    if "\0" in text[:100]:
        raise InputError("this is not plain text: save it as UTF-8")
    if not text.strip():
        raise InputError("the file is empty")
    if re.search(r"^\{", text[:1000], re.MULTILINE) and not text.lstrip().startswith("{"):
        raise InputError("line 1: a JSON file must begin with {")
    raise InputError("this is not an SWF trace, the output of sacct or a WfFormat workflow")


def _unpacked(data: bytes) -> bytes:
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=BytesIO(data)).read(MAX_BYTES + 1)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"the gzip file is cut short or damaged: {error}") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"a workload is limited to {MAX_BYTES >> 20:,} MB")
    return data
