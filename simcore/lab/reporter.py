"""Turns what happened in a world into the lab's events."""

import codecs
from typing import Any, Final, cast

from simcore.cluster.events import Change
from simcore.cluster.jobs import Job
from simcore.cluster.requests import UNLIMITED
from simcore.cluster.states import JobState
from simcore.lab.events import Entered, Event, JobChanged, Mistake, Notice, OpenEditor, Output
from simcore.lab.session import Session
from simcore.lab.world import World
from simcore.shell.kernel.events import Echo, Edit, LimitReached, MistakeMade, Written
from simcore.units import MINUTE
from simcore.workloads.agenda import Applied
from simcore.workloads.injections import (
    Blocks,
    Burst,
    Cloud,
    Drain,
    NodeFailure,
    Reclaim,
    Reserve,
    ResumeNodes,
    SteadyLoad,
    Wall,
)

_REPORTED: Final = (
    Change.QUEUED,
    Change.STARTED,
    Change.ENDED,
    Change.REQUEUED,
    Change.SUSPENDED,
    Change.RESUMED,
)
_MISTAKES: Final = {
    JobState.TIMEOUT: Mistake("timeout", "A job reached its time limit"),
    JobState.OUT_OF_MEMORY: Mistake("out_of_memory", "A job ran out of memory"),
    JobState.FAILED: Mistake("job_failed", "A job failed"),
}
_MAIL_NOTICES: Final = 5


def report(world: World, session: Session, events: list[Event]) -> None:
    """Append the events since the last call."""
    _report_terminal(world, session, events)
    for applied in world.applied:
        events += _injection_events(applied, world.controller.spec.login_node)
    world.applied.clear()
    # Nodes, reservations and, for an operator, other users' jobs can change a grade too.
    session.progress += world.controller.logged - world.log_reported
    world.log_reported = world.controller.logged
    if world.job_events:
        _report_jobs(world, session, events)


def _report_terminal(world: World, session: Session, events: list[Event]) -> None:
    for event in world.kernel.take_events():
        match event:
            case Written() if not world.kernel.terminal.is_tty:
                events.append(Output(event.data.decode(errors="surrogateescape"), event.stderr))
            case Written():
                data = session.split_character + event.data
                text, used = codecs.utf_8_decode(data, "replace", False)
                session.split_character = data[used:]
                events.append(Output(text, event.stderr))
            case Echo():
                session.shell_used = True
                events.append(Entered(event.prompt, event.text))
            case Edit():
                events.append(OpenEditor(event.path))
            case MistakeMade():
                events.append(Mistake(cast(Any, event.kind), event.summary))
            case LimitReached():
                events.append(Notice("limit", event.text))


def _report_jobs(world: World, session: Session, events: list[Event]) -> None:
    changes = [event for event in world.job_events if event.change in _REPORTED]
    world.job_events.clear()
    # A job may have gone through several changes at one instant; its record shows the last.
    for job_id in dict.fromkeys(event.job for event in changes):
        job = world.controller.job(job_id)
        if job is None:
            continue
        events.append(job_changed(world, job))
        if not job.finished:
            session.live_jobs[job.id] = None
        else:
            session.live_jobs.pop(job.id, None)
            if job.state in _MISTAKES and job.id > session.preset_jobs:
                events.append(_MISTAKES[job.state])
    session.progress += bool(changes)
    if session.skip == "job_event" and any(h.change is not Change.QUEUED for h in changes):
        session.skip = ""
    new_mail = world.mailbox.since(session.mail_seen)[:_MAIL_NOTICES]
    events += [Notice("mail", mail.subject) for mail in new_mail]
    session.mail_seen = world.mailbox.state.mail_count


def job_changed(world: World, job: Job) -> JobChanged:
    return JobChanged(
        id=job.id,
        label=world.front_end.label(job),
        name=job.name,
        state=job.state.value,
        partition=job.partition,
        nodes=job.node_count or job.demand.nodes,
        cpus=job.cpus or job.demand.cpus,
        time_limit=None if job.limit >= UNLIMITED else job.limit,
        submit=job.submit,
        start=job.start if job.nodes else None,
        end=job.end if job.finished else None,
        exit_code=f"{job.exit_code}:{job.exit_signal}",
    )


def _injection_events(applied: Applied, login_node: str) -> list[Event]:
    # An exercise's own events have negative ids, and the student is meant to discover them.
    if applied.error or (applied.id < 0 and not isinstance(applied.injection, Wall)):
        return []
    match injection := applied.injection:
        case Burst():
            text = f"A burst of load: other users have submitted {injection.jobs} jobs."
        case SteadyLoad():
            text = f"Other users will keep the cluster busy for {injection.minutes} minutes."
        case Reserve():
            start = (applied.at + injection.starts_in_minutes * MINUTE) // MINUTE
            text = (
                f"Maintenance on {applied.nodes or 'every node'} starts at "
                f"{start // 60 % 24:02}:{start % 60:02} and lasts {injection.minutes} minutes."
            )
        case NodeFailure():
            text = f"Node failure: {applied.nodes} stopped responding."
        case Drain():
            text = f"Drained, and taking no new jobs: {applied.nodes} ({injection.reason})."
        case ResumeNodes() if applied.nodes:
            text = f"Back in service: {applied.nodes}."
        case Reclaim() if applied.nodes:
            text = f"The cloud's owners have taken back {applied.nodes}."
        case Blocks() | Cloud():
            text = "The cluster's configuration has changed. See sinfo."
        case Wall():
            text = "".join(c for c in injection.message if c.isprintable() or c == "\n")
            banner = f"\nBroadcast message from root@{login_node}:\n\n{text}\n\n"
            return [Output(banner), Notice("injection", text)]
        case _:
            return []  # nobody announces a fault that is yet to strike
    return [Notice("injection", text)]
