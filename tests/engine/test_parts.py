"""The table of transitions, and what a policy can reach."""

import gc
from types import FunctionType, ModuleType

import pytest

from simcore.cluster.states import JobState
from simcore.engine.controller import Controller
from simcore.engine.transitions import TRANSITIONS, Effect, Phase, Trigger
from simcore.hardware.interface import Hardware
from simcore.hardware.work import Work
from simcore.scheduling.policy import Policy
from simcore.units import MINUTE
from tests.engine.clusters import SHARED, submit, wait


def reachable(root):
    seen, left = {}, [root]
    while left:
        each = left.pop()
        if id(each) not in seen and not isinstance(each, type | ModuleType | FunctionType):
            seen[id(each)] = each
            left += gc.get_referents(each)
    return seen.values()


def secrets(root):
    found = reachable(root)
    ends = [each for each in found if type(each) is int and each == 7 * MINUTE]
    return ends + [each for each in found if isinstance(each, Work | Hardware)]


def test_a_policy_cannot_reach_a_true_run_time():
    cluster = Controller(SHARED)
    for _ in range(3):
        submit(cluster, 20, runs=7, min_nodes=8, exclusive=True)
    wait(cluster, 1)
    assert (len(cluster.running), len(cluster.queue)) == (1, 2)
    assert secrets(cluster)
    assert not secrets(cluster.policy)


def test_a_policy_may_start_a_job_as_soon_as_it_is_queued():
    class Eager(Policy):
        def queued(self, job):
            self.machine.start(job)

    cluster = Controller(SHARED, policy=Eager)
    job = submit(cluster, 20, runs=7)
    cluster.run_dry()
    assert (job.state, job.start, job.end) == (JobState.COMPLETED, 0, 7 * MINUTE)


@pytest.mark.parametrize(
    ("effect", "state", "restarts"),
    [(Effect.STOP, JobState.PREEMPTED, 0), (Effect.REQUEUE, JobState.PENDING, 1)],
)
def test_the_table_decides_what_a_trigger_does(monkeypatch, effect, state, restarts):
    monkeypatch.setitem(TRANSITIONS[Phase.ACTIVE], Trigger.PREEMPTION, (JobState.PREEMPTED, effect))
    cluster = Controller(SHARED)
    job = submit(cluster, 20, runs=7)
    wait(cluster, 1)
    cluster.power_down(job.nodes)
    assert (job.state, job.restarts) == (state, restarts)
    assert cluster.history(duplicates=True)[0].state is JobState.PREEMPTED
