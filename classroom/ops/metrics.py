"""Prometheus's text format. Counters carry their process's name, since each restarts alone."""

from collections.abc import Iterator
from itertools import accumulate

from django.utils.crypto import salted_hmac

from classroom.background.heartbeat import SILENCE
from classroom.connections.hub import LATENCY_BUCKETS
from classroom.ops.health import Readings

WORKER_COUNTERS = {
    "turns": "Requests that a worker has served",
    "loads": "Labs that a worker had to load from the database",
    "crashes": "Inputs that crashed the simulator and were undone",
}


def metrics_token() -> str:
    return salted_hmac("metrics", "", algorithm="sha256").hexdigest()


def _family(name: str, kind: str, summary: str) -> str:
    return f"# HELP batchlab_{name} {summary}\n# TYPE batchlab_{name} {kind}"


def metric_lines(readings: Readings) -> Iterator[str]:
    for name, summary, value in (
        ("sockets", "Open lab sockets", readings.total("sockets")),
        ("labs_attached", "Labs with an open socket", readings.total("labs_attached")),
        ("labs_loaded", "Labs in the workers' memory", readings.total("labs_loaded")),
        ("queue_depth", "Messages that wait for a lab worker", readings.queue_depth),
        ("bulk_tasks_due", "Bulk tasks that wait for a worker", readings.tasks_due),
        ("bulk_tasks_failing", "Bulk tasks that are being retried", readings.tasks_failing),
        ("database_bytes", "Size of the database", readings.database_size),
        ("disk_free_bytes", "Room on the disk of the data folder", readings.disk_free),
    ):
        yield _family(name, "gauge", summary)
        yield f"batchlab_{name} {'NaN' if value is None else value}"

    yield _family("processes", "gauge", "Living processes")
    for role in SILENCE:
        count = sum(process.role == role for process in readings.processes)
        yield f'batchlab_processes{{role="{role}"}} {count}'

    for name, summary in WORKER_COUNTERS.items():
        yield _family(f"{name}_total", "counter", summary)
        for process in readings.processes:
            if name in process.statistics:
                count = process.statistics[name]
                yield f'batchlab_{name}_total{{process="{process.name}"}} {count}'

    yield _family("input_seconds", "histogram", "From an input's arrival to its acknowledgement")
    for process in readings.processes:
        if process.role == "web":
            label, counts = f'process="{process.name}"', process.statistics["latencies"]
            for bound, count in zip([*LATENCY_BUCKETS, "+Inf"], accumulate(counts), strict=True):
                yield f'batchlab_input_seconds_bucket{{{label},le="{bound}"}} {count}'
            yield f"batchlab_input_seconds_sum{{{label}}} {process.statistics['latency_sum']}"
            yield f"batchlab_input_seconds_count{{{label}}} {sum(counts)}"
