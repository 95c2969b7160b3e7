"""Bringing the database up to this release, without changing any lab's past."""

import hashlib
from pathlib import Path

from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.models import F, OuterRef, Subquery

import simcore
from classroom.labs.models import Checkpoint, Lab, Step
from classroom.ops.models import Installation
from classroom.ops.stored_secrets import reencrypt_secrets
from simcore.errors import InputError


def migrate() -> None:
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise InputError(f"cannot open the database: {str(error).splitlines()[0]}") from None
    call_command("migrate", verbosity=0, interactive=False)


def prepare_database(*, accept_changes: bool = False) -> None:
    migrate()
    reencrypt_secrets()
    if not Installation.objects.filter(simulator=_fingerprint()).exists():
        checkpoint_labs(accept_changes=accept_changes)


def checkpoint_labs(*, accept_changes: bool = False) -> int:
    """Checkpoint the labs that a crash left with steps to replay, and say how many there were."""
    last, saved = (
        Subquery(model.objects.filter(lab=OuterRef("pk")).order_by("-number").values("number")[:1])
        for model in (Step, Checkpoint)
    )
    labs = Lab.objects.annotate(last=last, saved=saved).filter(last__gt=F("saved"))
    behind = list(labs.values_list("pk", "last"))
    changed = [pk for pk, number in behind if not _checkpoint(pk, number, accept_changes)]
    if changed:
        raise InputError(
            "the previous release did not stop cleanly, and this one would replay the last "
            f"commands of {len(changed)} lab(s) differently. Run `batchlab manage checkpoint_labs` "
            "with the previous release, or add --accept-changes with this one"
        )
    Installation.objects.update_or_create(pk=1, defaults={"simulator": _fingerprint()})
    return len(behind)


def _checkpoint(lab_id: int, number: int, accept_changes: bool) -> bool:
    from classroom.labs import journal
    from classroom.labs.loaded import LoadedLab

    # Releases up to 0.2.0 followed an older Slurm, so their commands are expected to differ.
    if accept_changes or journal.is_from_before_0_3(Step.objects.get(lab=lab_id, number=number)):
        LoadedLab(lab_id).checkpoint()
        return True
    rebuilt = journal.rebuild(lab_id, number)
    if rebuilt.faithful:
        journal.save_checkpoint(lab_id, number, rebuilt.simulation, kept=True)
    return rebuilt.faithful


def _fingerprint() -> str:
    digest = hashlib.sha256()
    for path in sorted(Path(simcore.__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()
