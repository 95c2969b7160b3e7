"""Controllers that release 0.1.0 saved in mid-queue, each with the schedule that it went on to."""

import zlib
from pathlib import Path

import pytest
from msgspec import msgpack
from msgspec.structs import asdict

from simcore.blobs import Blobs
from simcore.cluster.job_records import JobRecord
from simcore.cluster.jobs import Job
from simcore.engine.controller import Controller
from simcore.engine.state import ControllerState
from tests.engine.clusters import SHARED, submit

SAVED = Path(__file__).parent / "stored/0.1.0.controllers"


@pytest.mark.parametrize("policy", ["fcfs", "easy", "conservative", "slurm"])
def test_a_released_controller_has_the_same_past_and_future(policy):
    state, blobs, schedule = msgpack.decode(zlib.decompress(SAVED.read_bytes()))[policy]
    cluster = Controller.restore(msgpack.decode(state, type=ControllerState), Blobs(blobs.get))
    assert cluster.queue
    saved_at = cluster.now
    cluster.run_dry()
    jobs = list(cluster.history())
    assert [[job.id, job.start, job.end] for job in jobs] == [row[:3] for row in schedule]
    # Later jobs get the nodes that today's placement chooses.
    for job, row in zip(jobs, schedule, strict=True):
        assert job.start > saved_at or cluster.nodes.hostlist(job.nodes) == row[3]
    assert cluster.next_event is None


def test_a_record_has_every_field_of_a_job_with_the_same_default():
    known = submit(Controller(SHARED), 5)
    given = (1, known.request, known.demand, "account", "qos", 2, 3, 4, 5)
    job = Job(*given)
    fields = getattr(Job, "__mypyc_attrs__", None) or Job.__slots__
    assert {name: getattr(job, name) for name in fields} == asdict(JobRecord(*given))
