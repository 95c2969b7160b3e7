"""What a student or an instructor can make the controller hold and do."""

import pytest

import simcore
from simcore.blobs import Blobs
from simcore.cli import shell, streams
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.requests import ArrayRequest, Dependency, DependencyKind
from simcore.cluster.spec import uniform_cluster
from simcore.cluster.states import Reservation
from simcore.engine.controller import Controller
from simcore.errors import InputError
from simcore.lab.inputs import Line
from simcore.lab.setup import Setup, create_lab
from simcore.units import DAY
from simcore.workloads.agenda import Agenda, AgendaState
from simcore.workloads.injections import Burst, JobOutcome, Reserve, TimedInjection
from simcore.workloads.scenario import GIVEN_UP, Scenario
from tests.engine.clusters import SHARED, request, submit, with_settings
from tests.research.traces import THREE_JOBS, swf


def refused(action, *arguments, **fields):
    with pytest.raises(RefusedError) as caught:
        action(*arguments, **fields)
    return caught.value.refusal


def test_no_setting_lets_a_lab_hold_more_than_ten_thousand_jobs():
    cluster = Controller(with_settings(SHARED, max_job_count=10**9, max_array_size=10**6))
    submit(cluster, hold=True, array=ArrayRequest(tuple(range(10_000))))
    assert refused(submit, cluster) is Refusal.TOO_LARGE


@pytest.mark.parametrize(
    "long",
    [
        {"name": "x" * 100_000},
        {"comment": "x" * 100_000},
        {"dependencies": (Dependency(DependencyKind.AFTER_ANY, 999),) * 5000},
    ],
)
def test_long_requests_share_one_budget(long):
    cluster = Controller(SHARED)
    many = ArrayRequest(tuple(range(500)))
    assert refused(submit, cluster, array=many, **long) is Refusal.TOO_LARGE
    array = submit(cluster, hold=True, array=many)
    assert refused(cluster.update, array, "student", **long) is Refusal.TOO_LARGE
    submit(cluster, hold=True, array=ArrayRequest(tuple(range(50))), **long)
    assert (
        refused(submit, cluster, array=ArrayRequest(tuple(range(50))), **long) is Refusal.TOO_LARGE
    )


def test_reservations_are_limited_in_number():
    cluster = Controller(SHARED)
    for day in range(500):
        cluster.reserve(Reservation(f"r{day}", day * DAY, (day + 1) * DAY))
    cluster.reserve(Reservation("r0", 0, DAY // 2))
    assert refused(cluster.reserve, Reservation("more", 600 * DAY, 601 * DAY)) is Refusal.TOO_LARGE


def test_bursts_stop_when_the_cluster_is_full_of_jobs():
    agenda = Agenda(Controller(SHARED), Blobs(), AgendaState(0), most_jobs=25)
    for number in range(3):
        agenda.inject(number, Burst(jobs=10), 0)
    errors = [applied.error for applied in agenda.run()]
    assert errors == ["", "", "the cluster would have more than 25 jobs"]


def test_an_event_that_fails_in_a_replay_stops_it():
    events = (TimedInjection(do=Reserve(starts_in_minutes=1000)),) * 501
    with pytest.raises(InputError, match=r"event 501: .* at most 500 reservations"):
        simcore.replay(THREE_JOBS, nodes=4, scenario=Scenario(events=events))


def test_a_replay_counts_the_jobs_that_it_gave_up(monkeypatch):
    monkeypatch.setattr("simcore.workloads.scenario._MOST_REQUEUES", 5)
    always = JobOutcome("node_failure", nodes="node01", repair_minutes=1)
    scenario = Scenario(events=(TimedInjection(do=always),))
    result = simcore.replay(swf((0, 100, 1, 100, 0, 1)), nodes=1, scenario=scenario)
    assert result.sections[0].figures[GIVEN_UP] == 1


def test_a_forecast_costs_fuel_in_proportion_to_the_jobs():
    lab, _ = create_lab(Setup(uniform_cluster(4, "slurm")))
    for _ in range(500):
        lab.world.controller.submit(request(5, hold=True))
    lab.apply(Line("true"), fuel=10**9)
    events = lab.apply(Line("while :; do sbatch --test-only --wrap true; done"), fuel=5000)
    assert "".join(getattr(each, "text", "") for each in events).count("to start at") == 1


def test_the_shell_stops_jobs_that_multiply_after_one_costly_skip(monkeypatch, capfd):
    monkeypatch.setattr("simcore.lab.lab.SKIP_FUEL", 100_000)
    monkeypatch.setattr(streams, "_MOST_JOBS_FROM_JOBS", 20)
    verdicts, judge = [], streams._polls_a_job
    monkeypatch.setattr(
        streams, "_polls_a_job", lambda *given: verdicts.append(judge(*given)) or verdicts[-1]
    )
    script = r"printf '#!/bin/bash\nsbatch s\nsbatch s\n' > s; sbatch s; sleep 10000000"
    assert shell.main(["-c", script]) == 124
    assert verdicts == [False]


def test_the_shell_waits_for_jobs_that_were_costly_to_submit(monkeypatch, capfd):
    monkeypatch.setattr("simcore.lab.lab.SKIP_FUEL", 20_000)
    script = "for n in {1..60}; do sbatch -Q -t 5 --wrap 'sleep 60'; done; sleep 100; echo done"
    assert shell.main(["-c", script]) == 0
    assert capfd.readouterr().out == "done\n"
