"""What a web process writes and reads about all of its attached labs at once."""

from collections.abc import Collection
from datetime import timedelta

from django.db.models import F, OuterRef, Subquery
from django.utils import timezone

from classroom.labs.models import Delivery, Lab, Step

# Longer than the time between two checks of a socket.
ONLINE_FOR = timedelta(seconds=30)


def record(*, online: Collection[int], left: Collection[int], typed: Collection[int]) -> None:
    now = timezone.now()
    Lab.objects.filter(pk__in=left).update(online_until=now)
    Lab.objects.filter(pk__in=online).update(online_until=now + ONLINE_FOR)
    Lab.objects.filter(pk__in=typed).update(last_input_at=now)


def last_steps(lab_ids: Collection[int]) -> dict[int, int]:
    last = Step.objects.filter(lab=OuterRef("pk")).order_by("-number").values("number")[:1]
    rows = Lab.objects.filter(pk__in=lab_ids).values_list("pk", Subquery(last))
    return {pk: number or 0 for pk, number in rows}


def with_injections_waiting(lab_ids: Collection[int]) -> set[int]:
    waiting = Delivery.objects.filter(
        delivered_at=None,
        membership__labs__in=lab_ids,
        membership__labs__assignment=F("injection__assignment"),
    )
    return set(waiting.values_list("membership__labs", flat=True))
