"""Everything that can change a job's state, as one table.

A trigger finds its row by the job's phase. Without a row it does nothing, so cancelling a job
that has ended needs no test of its own. `JobLifecycle.apply` carries out the row's effect.
"""

from enum import StrEnum, auto
from typing import Final, TypeAlias

from simcore.cluster.jobs import COMPLETED, PENDING, RUNNING, SUSPENDED, Job
from simcore.cluster.requests import NEVER
from simcore.cluster.states import JobState, Reason
from simcore.units import Millis


class Phase(StrEnum):
    WAITING = auto()
    ACTIVE = auto()  # also while its nodes boot or its prolog runs
    GRACE = auto()  # it has been preempted, and runs on for its grace time
    SUSPENDED = auto()
    REQUEUING = auto()  # pending again, but its last run still holds nodes
    COMPLETING = auto()  # in its final state, but it still holds nodes
    ENDED = auto()


class Trigger(StrEnum):
    START = auto()  # the policy chose it
    EXIT = auto()  # its processes are gone
    KILL = auto()  # the hardware ended it
    CANCEL = auto()
    REQUEUE = auto()
    TIME_LIMIT = auto()
    NODE_FAILURE = auto()
    PREEMPTION = auto()  # its nodes are switched off
    DISPLACE = auto()  # a more important job needs its place now
    NOTICE = auto()  # the same, but after its grace time
    SUSPEND = auto()  # by its user, or for a more important job
    RESUME = auto()  # its CPUs are free
    DEADLINE = auto()  # it can no longer finish by its --deadline
    NO_ROOM = auto()  # it was to start at once or not at all


class Effect(StrEnum):
    ALLOCATE = auto()  # it gets nodes
    DROP = auto()  # it ends without having run
    END = auto()  # it ends, and gives back its nodes
    STOP = auto()  # it ends, and gives back its nodes once its processes have been stopped
    REQUEUE = auto()  # this run is recorded with the row's state, and the job waits again
    EVICT = auto()  # REQUEUE if the job allows it, and otherwise STOP
    PREEMPT = auto()  # EVICT if its PreemptMode is REQUEUE, and otherwise STOP
    WARN = auto()  # its grace time begins
    PAUSE = auto()  # it lends its CPUs, and its processes and its clock stand still
    CONTINUE = auto()  # it takes them back, and goes on
    RELABEL = auto()  # only its state changes
    VACATE = auto()  # it only gives back its nodes


Transition: TypeAlias = tuple[JobState | None, Effect]
"""The new state is None if it comes with the trigger, or if the effect needs none."""

_ENDINGS: Final[dict[Trigger, Transition]] = {
    Trigger.EXIT: (None, Effect.END),
    Trigger.KILL: (None, Effect.STOP),
    Trigger.CANCEL: (JobState.CANCELLED, Effect.STOP),
    Trigger.NODE_FAILURE: (JobState.NODE_FAIL, Effect.EVICT),
    Trigger.PREEMPTION: (JobState.PREEMPTED, Effect.EVICT),
    Trigger.REQUEUE: (JobState.REQUEUED, Effect.REQUEUE),
}

TRANSITIONS: Final[dict[Phase, dict[Trigger, Transition]]] = {
    Phase.WAITING: {
        Trigger.START: (RUNNING, Effect.ALLOCATE),
        Trigger.CANCEL: (JobState.CANCELLED, Effect.DROP),
        Trigger.DEADLINE: (JobState.DEADLINE, Effect.DROP),
        Trigger.NO_ROOM: (JobState.FAILED, Effect.DROP),
    },
    Phase.ACTIVE: {
        **_ENDINGS,
        Trigger.TIME_LIMIT: (JobState.TIMEOUT, Effect.STOP),
        Trigger.DISPLACE: (JobState.PREEMPTED, Effect.PREEMPT),
        Trigger.NOTICE: (RUNNING, Effect.WARN),
        Trigger.SUSPEND: (SUSPENDED, Effect.PAUSE),
    },
    Phase.GRACE: {
        **_ENDINGS,
        Trigger.EXIT: (JobState.PREEMPTED, Effect.PREEMPT),
        Trigger.TIME_LIMIT: (JobState.PREEMPTED, Effect.PREEMPT),
    },
    Phase.SUSPENDED: {**_ENDINGS, Trigger.RESUME: (RUNNING, Effect.CONTINUE)},
    Phase.REQUEUING: {
        Trigger.EXIT: (None, Effect.VACATE),
        Trigger.CANCEL: (JobState.CANCELLED, Effect.RELABEL),
    },
    Phase.COMPLETING: {Trigger.EXIT: (None, Effect.VACATE)},
    Phase.ENDED: {Trigger.REQUEUE: (JobState.REQUEUED, Effect.REQUEUE)},
}

END_REASONS: Final = {
    JobState.FAILED: Reason.NON_ZERO_EXIT,
    JobState.TIMEOUT: Reason.TIME_LIMIT,
    JobState.OUT_OF_MEMORY: Reason.OUT_OF_MEMORY,
    JobState.NODE_FAIL: Reason.NODE_DOWN,
    JobState.DEADLINE: Reason.DEADLINE,
}


def phase(job: Job) -> Phase:
    if job.state is RUNNING:
        return Phase.ACTIVE if job.grace_end == NEVER else Phase.GRACE
    if job.state is PENDING:
        return Phase.REQUEUING if job.completing else Phase.WAITING
    if job.state is SUSPENDED:
        return Phase.SUSPENDED
    return Phase.COMPLETING if job.completing else Phase.ENDED


def transition(job: Job, trigger: Trigger) -> Transition | None:
    return TRANSITIONS[phase(job)].get(trigger)


def next_state(job: Job, trigger: Trigger) -> JobState:
    """For the parts below `JobLifecycle`, which carry out ALLOCATE and DROP themselves."""
    return TRANSITIONS[phase(job)][trigger][0] or job.state


def set_ended(job: Job, state: JobState, now: Millis) -> None:
    """End a run. The state is PENDING if another run is to follow."""
    job.state, job.end = state, now
    if state is not COMPLETED:
        signalled = job.exit_signal and state is JobState.FAILED
        reason = Reason.LAUNCH_FAILURE if signalled else END_REASONS.get(state, Reason.NONE)
        job.noted_reason = reason.value
