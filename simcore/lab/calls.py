"""Doing the outside work that a lab waits for."""

from collections.abc import Callable

from simcore.lab.inputs import Results
from simcore.lab.lab import Call, Lab
from simcore.sandbox import Sandbox, shared_sandbox
from simcore.shell.kernel.outside import answer_requests


def run_call(
    call: Call, load_blob: Callable[[str], bytes], sandbox: Sandbox | None = None
) -> Results:
    """Do the work for `Lab.apply`. This can take seconds, and may run in any process."""
    copy = Lab.restore(call.snapshot, load_blob, call.blobs)
    return Results(answer_requests(copy.world.kernel, sandbox or shared_sandbox()))
