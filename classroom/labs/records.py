"""Turning a step's events into the rows that staff pages query."""

from collections.abc import Sequence
from datetime import datetime
from operator import attrgetter

from classroom.labs.models import Attempt, JobRecord, MistakeRecord
from classroom.lib import sql
from classroom.lib.text import storable
from simcore.lab.events import Event, JobChanged, Mistake

SHOWN_JOBS = 200

_JOB_FIELDS = tuple(
    field.name for field in JobRecord._meta.fields if field.name not in ("id", "attempt", "job_id")
)
_values_of = attrgetter(*_JOB_FIELDS)
_REPLACING = "ON CONFLICT (attempt_id, job_id) DO UPDATE SET " + ", ".join(
    f"{column} = EXCLUDED.{column}" for column in sql.columns_of(JobRecord, _JOB_FIELDS)
)


def save_records(attempt: Attempt, events: Sequence[Event], at: datetime) -> None:
    if not events:
        return
    latest = {event.id: event for event in events if isinstance(event, JobChanged)}
    jobs = [(attempt.pk, job.id, *storable(_values_of(job))) for job in latest.values()]
    sql.insert(JobRecord, ("attempt", "job_id", *_JOB_FIELDS), jobs, _REPLACING)
    mistakes = [
        (attempt.pk, event.kind, storable(event.summary[:300]), at)
        for event in dict.fromkeys(event for event in events if isinstance(event, Mistake))
    ]
    sql.insert(MistakeRecord, ("attempt", "kind", "summary", "made_at"), mistakes)


def latest_jobs(attempt: Attempt) -> list[JobChanged]:
    rows = attempt.jobs.order_by("-job_id").values("job_id", *_JOB_FIELDS)[:SHOWN_JOBS]
    return [JobChanged(id=row.pop("job_id"), **row) for row in reversed(rows)]
