"""Small clusters and shorthand for the tests of the controller."""

from msgspec import msgpack
from msgspec.structs import replace

from simcore.blobs import Blobs
from simcore.cluster.requests import JobRequest, Resources
from simcore.cluster.spec import (
    ClusterSpec,
    Gres,
    NodeGroup,
    Partition,
    PrioritySettings,
    SchedulerSettings,
    Settings,
)
from simcore.engine.controller import Controller
from simcore.engine.state import ControllerState
from simcore.hardware.work import Work
from simcore.units import DAY, HOUR, MINUTE

SHARED = ClusterSpec(
    nodes=(
        NodeGroup("node[01-04]", 4, 8000, cores_per_socket=4, features=("intel",)),
        NodeGroup("node[05-08]", 4, 8000, cores_per_socket=4, features=("amd",)),
        NodeGroup("gpu[01-02]", 8, 32000, cores_per_socket=8, gres=(Gres("gpu", "", 2),)),
    ),
    partitions=(
        Partition("debug", "node[01-02]", max_time=30 * MINUTE),
        Partition("batch", "node[01-08]", default=True, max_time=DAY, default_time=HOUR),
        Partition("gpu", "gpu[01-02]", max_time=12 * HOUR, default_time=HOUR),
    ),
    settings=Settings(
        default_memory_per_cpu=1000,
        enforce_associations=True,
        enforce_limits=True,
        scheduler=SchedulerSettings(batch_sched_delay=0, bf_interval=2000, bf_resolution=1000),
        priority=PrioritySettings(True, 1000, 10000, weight_partition=1000),
    ),
)


def with_settings(spec, **changes):
    return replace(spec, settings=replace(spec.settings, **changes))


def request(minutes=None, user="student", **fields):
    resources = {name: fields.pop(name) for name in Resources.__struct_fields__ if name in fields}
    return JobRequest(user, Resources(**resources), minutes and round(minutes * MINUTE), **fields)


def submit(controller, minutes=None, runs=None, **fields):
    """Submit and let the scheduler look. A job with `runs` ends after so many minutes."""
    work = None if runs is None else Work(runs * MINUTE)
    job = controller.submit(request(minutes, **fields), work)
    controller.advance(controller.now)
    return job


def wait(controller, minutes):
    controller.advance(controller.now + round(minutes * MINUTE))


def hosts(controller, job):
    return controller.nodes.hostlist(job.nodes)


def node_status(controller, node):
    return controller.node_statuses((node, node + 1))[0][1]


def restored(controller, blobs=None):
    state = msgpack.decode(msgpack.encode(controller.freeze()), type=ControllerState)
    return Controller.restore(state, blobs or Blobs())
