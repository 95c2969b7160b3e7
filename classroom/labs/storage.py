"""Keeping a lab's stored bytes within its budget, by removing its oldest history."""

from django.conf import settings
from django.db import transaction
from django.db.models import Max, Sum
from django.db.models.functions import Length
from zstandard import decompress

from classroom.labs import journal
from classroom.labs.blobs import HELD_SIZE, collect, load_blob
from classroom.labs.feedback import grader
from classroom.labs.models import Blob, Checkpoint, Lab, Step
from classroom.lib.compression import compress
from simcore.blobs import keys_in

STEP_OVERHEAD = 150
_STEP_SIZE = Length("inputs") + Length("events") + STEP_OVERHEAD


def measure(lab_id: int) -> int:
    """What counts against the budget. The file system's own limit bounds the rest."""
    sizes = {Step: _STEP_SIZE, Checkpoint: Length("state"), Blob: HELD_SIZE}
    rows = {model._default_manager.filter(lab_id=lab_id): size for model, size in sizes.items()}
    total = sum(each.aggregate(total=Sum(size, default=0))["total"] for each, size in rows.items())
    return int(total - sum(Lab.objects.filter(pk=lab_id).values_list("excess_bytes", flat=True)))


def is_crowded(stored: int) -> bool:
    """The last quarter of the budget is room for the next command's files."""
    return stored > settings.LAB_STORAGE * 3 // 4


def prune(lab_id: int) -> None:
    """Keep the newest steps within an eighth of the budget, and rewind points within three more.

    The latest checkpoint stays whatever its size, and so does all that a queued grade needs.
    Load the lab again afterwards, since it may remember blobs that are gone.
    """
    steps, blobs = Step.objects.filter(lab_id=lab_id), Blob.objects.filter(lab_id=lab_id)
    room, oldest_step = settings.LAB_STORAGE // 8, 0
    for number, size in steps.order_by("-number").values_list("number", _STEP_SIZE):
        if (room := room - size) < 0:
            oldest_step = number + 1
            break

    checkpoints = Checkpoint.objects.filter(lab_id=lab_id)
    sizes, needed = dict(blobs.values_list("key", HELD_SIZE)), grader().oldest_queued(lab_id)
    numbers = list(checkpoints.order_by("-number").values_list("number", flat=True))
    room, oldest, unused = settings.LAB_STORAGE * 3 // 8, 0, set(sizes)
    excess = 0
    for number in numbers:
        state = checkpoints.get(number=number).state
        added, wanted = set(), keys_in(decompress(state)) & unused
        while wanted:
            added.add(key := wanted.pop())
            wanted |= (keys_in(load_blob(lab_id, key)) & unused) - added
        room -= len(state) + sum(sizes[key] for key in added)
        excess = excess if oldest else max(-room, 0)
        is_required = not oldest or (needed is not None and oldest > needed)
        if not is_required and (room < 0 or number < oldest_step):
            break
        oldest, unused = number, unused - added

    with transaction.atomic():
        journal.lock(lab_id)
        if checkpoints.exclude(number__in=numbers).exists():
            return  # Another worker has added one, which may need any blob.
        checkpoints.filter(number__lt=oldest).delete()
        checkpoints.filter(number=oldest).update(kept=True)
        blobs.filter(key__in=unused).delete()
        Lab.objects.filter(pk=lab_id).update(excess_bytes=excess)
        steps.filter(number__lte=oldest, is_command=True).update(is_command=False)
        # Each sender's last input stays as an empty step, so that a repeat of it is still known.
        old = steps.filter(number__lt=min(oldest_step, oldest))
        last = steps.exclude(sender=None).values("sender").annotate(last=Max("number"))
        old.exclude(number__in=last.values("last")).delete()
        old.update(inputs=journal.pack_inputs([]), events=compress(b"[]"), is_visible=False)
    collect(unused)
