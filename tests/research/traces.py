import csv
from pathlib import Path


def swf(*jobs):
    """Each job is (submit, run, nodes, limit, recorded wait, user)."""
    return "".join(
        f"{number} {at} {wait} {run} {nodes} -1 -1 {nodes} {limit} -1 1 {user} -1 -1 -1 -1 -1 -1\n"
        for number, (at, run, nodes, limit, wait, user) in enumerate(jobs, 1)
    ).encode()


# On four nodes the third backfills under easy, and waits for the second under fcfs.
THREE_JOBS = swf((0, 100, 3, 100, 0, 1), (10, 50, 4, 60, 200, 1), (20, 5, 1, 30, 40, 2))
HALF_FAIL = "events: [{do: {kind: outcome, outcome: application_failure, percent: 50}}]"


def sacct(*users):
    times = "2026-03-02T08:00:00|2026-03-02T08:00:10|2026-03-02T08:10:10"
    rows = (f"{n}|{user}|{times}|01:00:00|1|COMPLETED\n" for n, user in enumerate(users, 1))
    return ("JobID|User|Submit|Start|End|Timelimit|NNodes|State\n" + "".join(rows)).encode()


def rows_of(name):
    return list(csv.DictReader(Path(name).read_text().splitlines()))
