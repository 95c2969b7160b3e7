"""Removing what is no longer needed."""

from datetime import timedelta

from django.conf import settings
from django.core.management import call_command
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from classroom.background.models import Process
from classroom.background.tasks import task
from classroom.labs import blobs
from classroom.labs.models import Lab, MistakeRecord, Step


@task("ops.clean_up")
def clean_up() -> None:
    call_command("clearsessions")
    now = timezone.now()
    Process.objects.filter(seen_at__lt=now - timedelta(hours=1)).delete()
    if settings.RETENTION_DAYS:
        cutoff = now - timedelta(days=settings.RETENTION_DAYS)
        steps = Step.objects.filter(lab=OuterRef("pk"))
        unvisited = Lab.objects.filter(created_at__lt=cutoff).exclude(online_until__gte=cutoff)
        for lab in unvisited.filter(Exists(steps)).exclude(last_input_at__gte=cutoff):
            _empty(lab)
    blobs.collect()


@transaction.atomic
def _empty(lab: Lab) -> None:
    """Forget its files and terminal. Attempts stay, with their grades and job histories."""
    for rows in (lab.steps, lab.checkpoints, lab.blobs):
        rows.all().delete()
    MistakeRecord.objects.filter(attempt__lab=lab).delete()
    lab.attempts.update(first_step=1, rewound_to=None)
    last = lab.current_attempt()
    lab.attempts.create(
        number=last.number + 1,
        version=last.version,
        packed_variant=last.packed_variant,
        first_step=1,
        counts=False,
    )
