"""When each linked course is next brought in step with its LMS."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from classroom.background.tasks import in_background, queued, task
from classroom.lti.grades import return_grades
from classroom.lti.launches import LAUNCH_LIFETIME
from classroom.lti.models import Context, Launch, Score
from classroom.lti.roster import sync_roster

GRADES_EVERY = timedelta(minutes=1)
ROSTER_EVERY = timedelta(hours=1)
# An archived course's marks no longer change, but the LMS may not have taken them all.
ARCHIVED_GRADES_EVERY = timedelta(hours=1)


def queue_due_work() -> None:
    """The bulk worker calls this several times a minute."""
    now = timezone.now()
    Launch.objects.filter(created_at__lt=now - LAUNCH_LIFETIME).delete()
    rosters = Context.objects.filter(~Q(roster_url=""), roster_due_at__lte=now)
    grades = Context.objects.filter(grades_due_at__lte=now)
    # Of two workers that read the same row, only one finds it still due.
    for pk in rosters.filter(course__archived=False).values_list("pk", flat=True):
        with transaction.atomic():
            if rosters.filter(pk=pk).update(roster_due_at=now + ROSTER_EVERY):
                in_background(sync_roster, pk)
    for pk in grades.exclude(columns=None).values_list("pk", flat=True):
        with transaction.atomic():
            is_mine = grades.filter(pk=pk).update(grades_due_at=now + GRADES_EVERY)
            # Of two turns at once, the one with an older mark could reach the LMS last.
            if is_mine and not queued(take_grades_turn, pk).exists():
                in_background(take_grades_turn, pk)


@task("lti.return_grades")
def take_grades_turn(context_id: int) -> None:
    if return_grades(context_id):
        in_background(take_grades_turn, context_id)
        return
    context, now = Context.objects.filter(pk=context_id), timezone.now()
    context.filter(course__archived=False).update(grades_due_at=now + GRADES_EVERY)
    context.filter(course__archived=True).update(grades_due_at=now + ARCHIVED_GRADES_EVERY)


def sync_now(context: Context) -> None:
    now = timezone.now()
    Score.objects.filter(column__context=context).exclude(error="").update(retry_at=None)
    Context.objects.filter(pk=context.pk).update(roster_due_at=now, grades_due_at=now)
    queue_due_work()
