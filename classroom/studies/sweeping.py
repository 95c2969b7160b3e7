"""Hands a sweep's runs to the bulk workers, and waits for them."""

import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta

from django.db import DatabaseError
from django.utils import timezone

from classroom.background.models import Process
from classroom.studies import replaying
from classroom.studies.models import Study
from simcore.errors import InputError
from simcore.experiments.runs import RunResults, RunSpec
from simcore.scheduling.policies import POLICIES

_POLL_SECONDS = 0.5
# A command that was killed outright leaves its rows behind.
_ABANDONED = timedelta(days=30)


def on_workers(runs: Mapping[str, RunSpec], traces: Mapping[str, bytes]) -> RunResults:
    for run in runs.values():
        if run.policy.lower() not in POLICIES:
            raise InputError(f"{run.policy}: {replaying.OWN_POLICY}")
    study = Study(name="sweep")
    try:
        Study.objects.filter(course=None, created_at__lt=timezone.now() - _ABANDONED).delete()
        lately = timezone.now() - timedelta(minutes=1)
        if not Process.objects.filter(role="bulk", seen_at__gt=lately).exists():
            print("Waiting for a worker: batchlab serve --only bulk", file=sys.stderr)
        replaying.start(study, runs, traces)
        while study.runs.exists():
            for replay in study.runs.exclude(outcome=None):
                if outcome := replay.read_outcome():
                    yield replay.key, outcome
                replay.delete()
            time.sleep(_POLL_SECONDS)
    except DatabaseError as error:
        cause = " ".join(str(error).split())
        raise InputError(f"the database failed ({cause}); run the sweep again to go on") from None
    finally:
        with suppress(DatabaseError):
            Study.objects.filter(pk=study.pk).delete()
