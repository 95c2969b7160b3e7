"""Replays on the bulk workers.

A replay can take minutes, which grades must not wait for, and an instructor's study must not wait
for a sweep. So each has a lane of its own, whose task watches one child process.
"""

from collections.abc import Mapping
from contextlib import closing

from django.db import transaction
from django.db.models import F
from msgspec import msgpack

from classroom.background.tasks import in_background, task
from classroom.studies.models import Study, StudyRun, Trace
from simcore.experiments.runs import RunLimits, RunProcess, RunResult, RunSpec
from simcore.scheduling.policies import POLICIES

UPLOAD_LIMITS = RunLimits(cpu_seconds=300, megabytes=1500)
OWN_POLICY = "a policy of your own runs only on your own machine"
MOST_TRIES = 3


@transaction.atomic
def start(study: Study, runs: Mapping[str, RunSpec], traces: Mapping[str, bytes]) -> None:
    study.save()
    for key in {run.trace for run in runs.values()} & traces.keys():
        study.traces.create(key=key, content=traces[key])
    for key, run in runs.items():
        row = study.runs.create(key=key, run=msgpack.encode(run))
        in_background(run_for_study if study.course_id else run_for_sweep, row.pk)


@task("studies.sweep", lane="sweeps")
def run_for_sweep(run_id: int) -> None:
    run_for_study(run_id)


@task("studies.replay", lane="studies")
def run_for_study(run_id: int) -> None:
    unfinished = StudyRun.objects.filter(pk=run_id, outcome=None)
    if replay := unfinished.select_related("study").first():
        unfinished.update(tries=F("tries") + 1)
        if outcome := _watch(replay):
            unfinished.update(outcome=msgpack.encode(outcome))
        if not replay.study.runs.filter(outcome=None).exists():
            replay.study.traces.all().delete()


def _watch(replay: StudyRun) -> RunResult | None:
    """Run the replay in a child process. Return None if its study is deleted meanwhile."""
    run = msgpack.decode(replay.run, type=RunSpec)
    if run.policy.lower() not in POLICIES:
        return RunResult(error=OWN_POLICY)
    if replay.tries >= MOST_TRIES:
        return RunResult(error=f"its worker was stopped {MOST_TRIES} times")
    trace = Trace.objects.filter(study=replay.study, key=run.trace).first()
    limits = UPLOAD_LIMITS if replay.study.course_id else None
    with closing(RunProcess(run, bytes(trace.content) if trace else b"", limits)) as child:
        while not (outcome := child.outcome(timeout=3)):
            if not StudyRun.objects.filter(pk=replay.pk).exists():
                return None
    return outcome
