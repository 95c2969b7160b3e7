"""sdiag: the scheduler's counters."""

from simcore.shell.options import Option
from simcore.slurm.errors import not_simulated
from simcore.slurm.text.times import banner_date
from simcore.slurm.views.view import View, failure, slurm_command
from simcore.units import SECOND, Millis


def _stamp(moment: Millis) -> str:
    return f"{banner_date(moment)} ({moment // SECOND})"


@slurm_command(
    "sdiag",
    "show the scheduler's counters",
    manual="Counts the jobs since the controller started, and the passes of its two schedulers.\n"
    "The simulator skips passes that could change nothing, and a pass takes no simulated time,\n"
    "so Slurm's lines about timings and remote calls are left out.",
    shared="clusters",
    options=[
        Option("-a --all", "show the counters, which is the default"),
        Option("-h --help", "show this help"),
        Option("-r --reset"),
        Option("-i --sort-by-id"),
        Option("-t --sort-by-time"),
        Option("-T --sort-by-time2"),
    ],
)
def sdiag(view: View) -> int:
    view.announce_cluster(banner=False)
    if "reset" in view.args:
        if view.is_operator:
            raise not_simulated("--reset")
        raise failure("slurm_reset_statistics: Access/permission denied", 255)
    counts, stars = view.controller.statistics, "*" * 55
    last = "N/A" if counts.last_backfill is None else _stamp(counts.last_backfill)
    view.proc.write(
        f"""{stars}
sdiag output at {_stamp(view.now)}
Data since      {_stamp(view.controller.started_at)}
{stars}
Server thread count:  3
Agent queue size:     0
Agent count:          0
Agent thread count:   0
DBD Agent queue size: 0

Jobs submitted: {counts.submitted}
Jobs started:   {counts.started}
Jobs completed: {counts.completed}
Jobs canceled:  {counts.cancelled}
Jobs failed:    {counts.failed}

Job states ts:  {_stamp(view.now)}
Jobs pending:   {counts.pending}
Jobs running:   {counts.running}

Main schedule statistics (microseconds):
\tTotal cycles: {counts.main_cycles}
\tLast queue length: {counts.queue_length}

Backfilling stats
\tTotal backfilled jobs (since last slurm start): {counts.backfilled}
\tTotal backfilled jobs (since last stats cycle start): {counts.backfilled}
\tTotal cycles: {counts.backfill_cycles}
\tLast cycle when: {last}
\tDepth Mean: {counts.backfill_depth // max(counts.backfill_cycles, 1)}
\tLast queue length: {counts.queue_length}
"""
    )
    return 0
