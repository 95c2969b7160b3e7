"""Turning a step's events into the rows that staff pages query."""

from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import asdict

from classroom.labs.models import Attempt, JobRecord, MistakeRecord
from classroom.lib import sql
from classroom.lib.text import storable
from simcore.lab.events import Event, JobChanged, Mistake

SHOWN_JOBS = 200

_JOB_FIELDS = tuple(
    field.name for field in JobRecord._meta.fields if field.name not in ("id", "attempt", "job_id")
)
_REPLACING = "ON CONFLICT (attempt_id, job_id) DO UPDATE SET " + ", ".join(
    f"{column} = EXCLUDED.{column}" for column in sql.columns_of(JobRecord, _JOB_FIELDS)
)


def save_records(attempt: Attempt, events: Sequence[Event], at: datetime) -> None:
    if not events:
        return
    latest = {event.id: asdict(event) for event in events if isinstance(event, JobChanged)}
    jobs = [
        JobRecord(
            attempt=attempt, job_id=job_id, **{name: storable(job[name]) for name in _JOB_FIELDS}
        )
        for job_id, job in latest.items()
    ]
    sql.insert(jobs, ("attempt", "job_id", *_JOB_FIELDS), _REPLACING)
    mistakes = [
        MistakeRecord(
            attempt=attempt, kind=event.kind, summary=storable(event.summary[:300]), made_at=at
        )
        for event in dict.fromkeys(event for event in events if isinstance(event, Mistake))
    ]
    sql.insert(mistakes, ("attempt", "kind", "summary", "made_at"))


def latest_jobs(attempt: Attempt) -> list[JobChanged]:
    rows = attempt.jobs.order_by("-job_id").values("job_id", *_JOB_FIELDS)[:SHOWN_JOBS]
    return [JobChanged(id=row.pop("job_id"), **row) for row in reversed(rows)]
