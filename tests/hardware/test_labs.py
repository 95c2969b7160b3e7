"""Faults as a student sees them."""

import pytest

from simcore.cluster.conf.builtin import builtin_cluster
from simcore.errors import InputError
from simcore.exercises import load_exercise
from simcore.lab.driving import finish, printed, type_lines
from simcore.lab.inputs import Inject
from simcore.lab.setup import Setup, create_lab
from simcore.programs.catalogue import builtin_applications
from simcore.workloads import injections as do

RUN = "sbatch -Q -t 5:00:00 --wrap ./process"  # it takes two hours


def lab_with(*injections, cluster="workshop"):
    programs = {"process": builtin_applications()["process"]}
    lab, _ = create_lab(Setup(builtin_cluster(cluster), programs=programs, operator=True))
    for number, injection in enumerate(injections):
        finish(lab, Inject(number, injection))
    return lab


def words(lab, lines):
    return printed(type_lines(lab, lines)).split()


@pytest.mark.parametrize(
    ("outcome", "expected"),
    [
        ("normal", "COMPLETED 02:00:00 0:0"),
        ("overrun", "TIMEOUT 05:00:00 0:0"),
        ("slow_node", "COMPLETED 04:00:00 0:0"),
        ("application_failure", "FAILED 00:30:00 3:0"),
        ("control_failure", "FAILED 00:30:00 3:0"),
        ("node_failure", "NODE_FAIL 00:30:00 0:0 COMPLETED 02:00:00 0:0"),
    ],
)
def test_a_students_job_has_its_outcome_across_a_snapshot(outcome, expected):
    lab = lab_with(do.JobOutcome(outcome, students_only=True, after="30min", exit_code=3))
    type_lines(lab, f"{RUN}; sleep 10m")
    assert words(lab.copy(), "sleep 6h; sacct -XDn -o state,elapsed,exitcode") == expected.split()


def test_a_job_that_was_running_before_the_first_fault_is_in_the_books():
    lab = lab_with()
    type_lines(lab, f"{RUN}; sleep 1m")
    finish(lab, Inject(1, do.Epilog("1min")))
    assert words(lab, "sleep 7170; squeue -h -o %t; sinfo -h -n node01 -p node -o %t") == [
        "CG",
        "comp",
    ]
    assert words(lab, "sleep 1m; squeue -h -o %t") == []


def test_a_failed_prolog_holds_the_job_and_drains_the_node():
    lab = lab_with(do.Prolog(30, 100))
    assert words(lab, f"{RUN}; sleep 10; squeue -h -o %t") == ["R"]
    shown = " ".join(words(lab, "sleep 1m; squeue -h -o %R; sinfo -hR -o '%E %N'"))
    assert shown == "(launch failed requeued held) Prolog error node01"


def test_an_operator_can_resume_a_dead_node_and_use_it():
    lab = lab_with(do.NodeFailure("node01", None))
    assert words(lab, "sinfo -h -n node01 -p node -o %t") == ["down*"]
    resume = "scontrol update nodename=node01 state=resume"
    assert words(lab, f"{resume}; srun -w node01 hostname") == ["node01"]


def test_a_cloud_node_goes_through_slurms_power_states():
    lab, state = lab_with(cluster="hybrid"), "sinfo -h -n cloud01 -o %t -p cloud"
    assert words(lab, f"{state}; sbatch -Q -p cloud --wrap 'sleep 60'") == ["idle~"]
    seen = [words(lab, f"sleep {pause}; {state}")[0] for pause in (10, 300, 60, 600, 60)]
    assert seen == ["alloc#", "alloc", "idle", "idle%", "idle~"]


def test_nodes_added_to_a_live_cluster_run_jobs_and_survive_a_reconfigure():
    lab = lab_with(do.Cloud(add_nodes=2, cap=1))
    assert words(lab, "scontrol reconfigure; srun -Q -w cloud02 hostname") == ["cloud02"]


def test_an_exercise_with_an_impossible_event_is_refused_at_its_line():
    text = b"title: T\nevents:\n  - do: {kind: node_failure, nodes: node77}\n"
    with pytest.raises(InputError, match=r"exercise\.yaml:3: invalid node name: node77"):
        load_exercise({"exercise.yaml": text, "lesson.md": b"x", "solution.sh": b"true"})


def test_a_repair_does_not_undo_an_operators_drain():
    lab = lab_with()
    type_lines(lab, "scontrol update nodename=node01 state=drain reason=fan")
    finish(lab, Inject(1, do.NodeFailure("node01", 5)))
    assert words(lab, "sleep 6m; sinfo -h -n node01 -p node -o '%t %E'") == ["drain", "fan"]
