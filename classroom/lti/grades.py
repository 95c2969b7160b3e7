"""Grade return (Assignment and Grade Services 2.0).

Marks are compared with what the LMS has taken, so no change can be missed, whatever made it.
"""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

from django.utils import timezone

from classroom.courses.models import Role
from classroom.grading.counting import BULKY_FIELDS, TermsByStudent
from classroom.grading.models import Standing
from classroom.lti.claims import SCORE_SCOPE
from classroom.lti.models import Column, Context, Member, Score
from classroom.lti.services import LmsClient, LmsError

MEDIA_TYPE = "application/vnd.ims.lis.v1.score+json"
CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
# Other bulk work gets its turn after this long.
TURN_SECONDS = 10
FIRST_PAUSE = timedelta(minutes=1)
LONGEST_PAUSE = timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class Unsent:
    """A mark that differs from the `score` which the LMS last took."""

    member: Member
    standing: Standing
    out_of: float
    score: Score

    @property
    def done_at(self) -> datetime | None:
        """When the work that counts was done, or None if no work has earned points."""
        return self.standing.best.done_at if self.standing.best and self.standing.earned else None

    @property
    def is_submission(self) -> bool:
        """Only new work is a submission, and not a zero, a cleared mark or a change by staff."""
        if self.done_at is None or self.done_at == self.score.submitted_at:
            return False
        return self.standing.override is None or self.score.submitted_at is None

    def body(self, context: Context) -> dict[str, Any]:
        """Build the score message. Without `scoreGiven`, the LMS clears its mark."""
        standing = self.standing
        body: dict[str, Any] = {
            "userId": self.member.subject,
            "timestamp": _stamp(timezone.now()),
            "activityProgress": "Initialized",
            "gradingProgress": "NotReady",
            # Canvas counts every score as an attempt unless it is told otherwise.
            CANVAS_SUBMISSION: {"new_submission": self.is_submission},
        }
        if standing.points is not None:
            body |= {
                "scoreGiven": standing.points,
                "scoreMaximum": self.out_of,
                "activityProgress": "Completed" if standing.is_complete else "Submitted",
                "gradingProgress": "FullyGraded",
            }
        # Canvas adds each comment to a thread. Others keep one, and clear it if it is left out.
        is_in_thread = context.product == "canvas" and standing.comment == self.score.comment
        if standing.comment and not is_in_thread:
            body["comment"] = standing.comment
        if self.done_at:
            # Otherwise an LMS dates the work by this message, and may call it late.
            body["submission"] = {"submittedAt": _stamp(self.done_at)}
        return body


def _stamp(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds")


def unsent_to(column: Column) -> Iterator[Unsent]:
    """The marks that students may see and the LMS does not have."""
    assignment, now = column.assignment, timezone.now()
    out_of, everyones_terms = assignment.version.points, TermsByStudent(assignment)
    if not (assignment.published and out_of):
        return
    marks = assignment.standings.select_related("best").defer(*(f"best__{f}" for f in BULKY_FIELDS))
    standings = {standing.membership_id: standing for standing in marks}
    scores = {score.member_id: score for score in column.scores.all()}
    for member in column.context.members.filter(
        role=Role.STUDENT, membership__in=assignment.course.students
    ):
        if not (standing := standings.get(member.membership_id)):
            continue
        terms = everyones_terms[member.membership_id]
        deadline = terms.due_at or terms.closes_at
        # A zero would pull down the student's total in the LMS while they are still working.
        is_due = standing.override is not None or (deadline and deadline < now)
        if member.pk not in scores and not (standing.points or (standing.points == 0 and is_due)):
            continue
        score = scores.get(member.pk) or Score(column=column, member=member)
        taken = score.points, score.out_of, score.comment
        # After a failure nobody knows what the LMS holds: its answer may be what was lost.
        differs = score.failures or taken != (standing.points, out_of, standing.comment)
        if differs and assignment.shows_results(terms):
            yield Unsent(member, standing, out_of, score)


def return_grades(context_id: int) -> bool:
    """Send for one turn, and say whether more could be sent at once."""
    if not (context := Context.objects.filter(pk=context_id).select_related("platform").first()):
        return False
    ends_at = monotonic() + TURN_SECONDS
    with closing(LmsClient(context, SCORE_SCOPE)) as client:
        for column in context.columns.all():
            for unsent in unsent_to(column):
                if unsent.score.retry_at and unsent.score.retry_at > timezone.now():
                    continue
                if not _send(client, column, unsent):
                    return False
                if monotonic() > ends_at:
                    return True
    return False


def _send(client: LmsClient, column: Column, unsent: Unsent) -> bool:
    """Send one mark. False means that the LMS is down or busy."""
    score = Score.objects.get_or_create(column=column, member=unsent.member)[0]
    row = Score.objects.filter(pk=score.pk)
    # Counted as failed until it is known to have arrived, in case this process dies.
    pause = min(FIRST_PAUSE * 2 ** min(score.failures, 10), LONGEST_PAUSE)
    row.update(failures=score.failures + 1, retry_at=timezone.now() + pause)
    url = urlsplit(column.url)
    try:
        scores_url = url._replace(path=f"{url.path.rstrip('/')}/scores").geturl()
        client.post(scores_url, MEDIA_TYPE, unsent.body(column.context))
    except LmsError as error:
        row.update(error=str(error))
        return not error.is_outage
    row.update(
        points=unsent.standing.points,
        out_of=unsent.out_of,
        comment=unsent.standing.comment,
        submitted_at=unsent.done_at if unsent.is_submission else score.submitted_at,
        failures=0,
        error="",
        retry_at=None,
    )
    return True
