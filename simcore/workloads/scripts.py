"""A generated workload as a script of sbatch calls, for a lab or a real cluster."""

from collections.abc import Iterator
from math import ceil
from typing import Final

from simcore.units import MINUTE, SECOND, Millis
from simcore.workloads.workload import Arrival, Workload

# A real job needs a moment to start and to stop, and must not time out for that.
_SLACK: Final = 5 * SECOND
_OPENING: Final = """\
#!/bin/bash
# Submits {jobs} jobs that only sleep. Arguments, such as --partition=NAME, go to every sbatch.
set -e
options=("$@")
id=()
SECONDS=0

submit() {{
    local number=$1 answer
    shift
    answer=$(sbatch --parsable --exclusive --output=/dev/null "${{options[@]}}" "$@")
    id[number]=${{answer%%;*}}
}}

at() {{
    local left=$(($1 - SECONDS))
    if ((left > 0)); then sleep "$left"; fi
}}

"""


def write_script(workload: Workload) -> Iterator[str]:
    arrivals = workload.arrivals
    yield _OPENING.format(jobs=len(arrivals))
    steps: list[tuple[Millis, str]] = [(each.at, _submission(each)) for each in arrivals]
    steps += [
        # The job may be over by then.
        (each.cancel_at, f'scancel --quiet "${{id[{each.id}]}}" || true')
        for each in arrivals
        if each.cancel_at is not None
    ]
    now = 0
    for at, line in sorted(steps, key=lambda step: step[0]):
        if at > now:
            yield f"at {at // SECOND}\n"
            now = at
        yield line + "\n"
    if any(arrival.request.hold for arrival in arrivals):
        yield 'scontrol release "${id[@]}"\n'
    yield 'echo "Submitted ${#id[@]} jobs."\n'


def _submission(arrival: Arrival) -> str:
    request, run_time = arrival.request, arrival.work.run_time
    words = [
        f"submit {arrival.id}",
        f"--job-name={arrival.label or f'job{arrival.id}'}",
        f"--nodes={request.resources.min_nodes}",
        f"--time={ceil(max(request.time_limit or 0, run_time + _SLACK) / MINUTE)}",
    ]
    if request.hold:
        words.append("--hold")
    if request.dependencies:
        parents = ":".join(f"${{id[{each.job}]}}" for each in request.dependencies)
        words.append(f'--dependency="afterok:{parents}"')
    return " ".join([*words, f"--wrap='sleep {ceil(run_time / SECOND)}'"])
