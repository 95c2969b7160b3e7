import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from simcore.lab import queries
from simcore.lab.driving import printed, skip_until_jobs_end, type_lines
from simcore.lab.insight import replies, what_if
from simcore.lab.insight.panels import Watcher
from simcore.lab.replying import reply
from simcore.units import HOUR
from simcore.workloads.load import ListedJob, Load, LoadModel

GAP = Load(
    jobs=(
        ListedJob(nodes=16, limit="601min", run="9h"),
        ListedJob(nodes=16, limit="358min"),
        ListedJob(nodes=32, limit="8h"),
    )
)


def test_a_padded_job_is_told_who_holds_it_and_what_would_fit(new_lab):
    lab = new_lab(load=GAP)
    type_lines(lab, "sleep 358m\nsbatch -N 16 -t 22:00:00 --wrap ./myprogram")
    found = reply(lab, queries.WhyWaiting(4))
    assert found.expected_start == lab.started_at + 601 * HOUR // 60 + 8 * HOUR
    assert 3 in found.blockers
    assert found.suggestions[0].text == "4:03:00 or less would fit the gap on node[17-32]."
    assert "4:03:00 or less" in printed(type_lines(lab, "why 4"))


@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(["classic", "campus", "workshop"]),
    st.integers(0, 50),
    st.sampled_from(["-N 4", "-N 3 --exclusive", "-n 24", "-c 8 --mem=14G", "-N 12"]),
)
def test_each_suggestion_starts_when_it_is_followed(new_lab, cluster, seed, asked):
    lab = new_lab(cluster, seed=seed, load=Load(models=(LoadModel(percent=100, warm_up="8h"),)))
    type_lines(lab, f"id=$(sbatch --parsable {asked} -t 20:00:00 --wrap 'sleep 1d')")
    for job in lab.own_jobs():
        for suggestion in reply(lab, queries.WhyWaiting(job.id)).suggestions:
            tried = lab.copy()
            again = f"sbatch {asked} -t 20:00:00 {suggestion.options} --wrap 'sleep 1d'"
            type_lines(tried, f"scancel $id; {again}\nsleep 30")
            assert tried.own_jobs()[-1].state == "RUNNING", suggestion


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--hold", "scontrol release 2"),
        ("-d afterok:1", "waits until job 1 has ended successfully."),
        ("-p debug -t 60", "asks for 1:00:00, and the partition debug allows 30:00"),
        ("--begin=now+2hours", "not begin before 2027-01-04 11:00"),
    ],
)
def test_a_job_that_is_not_in_the_running_is_told_why(new_lab, options, cause):
    lab = new_lab("campus")
    type_lines(lab, f"sbatch --wrap 'sleep 600'\nsbatch {options} --wrap true")
    assert cause in " ".join(reply(lab, queries.WhyWaiting(2)).sentences)


@pytest.mark.parametrize(
    ("request_", "verdict"),
    [
        ("-t 7:00 --wrap ./myprogram", "Slurm reads 7:00 as minutes and seconds"),
        ("-t 5:00:00 --wrap ./assemble", "more memory than it had asked for"),
        ("--wrap nonesuch", 'says "line 4: nonesuch: not found"'),
        ("--wrap 'exit 127'", "a command was not found"),
        ("-o /logs/out --wrap true", "could not make the folder /logs."),
        ("-o '$SCRATCH/out' --wrap true", "--output=$SCRATCH/out as it stands"),
        ("-o '$USER.out' --wrap true", "--output=$USER.out as it stands"),
        ("-o /etc/out --wrap true", "could not open /etc/out for it: Permission denied"),
        ("-i data --wrap true", "could not open /home/student/data for it: No such file"),
        ("-D /none -o ~/out --wrap true", "given to --chdir must exist"),
        ("--wrap 'cd $NONE/nun; true'", "can't cd to /nun"),
        ("--wrap './analyse data'", 'failed with status 1: "data/sample1.dat: No such file'),
        ("--wrap 'module load none; true'", "A later line hid that from Slurm"),
        ("--wrap 'srun false; true'", "step 0 ended with status 1"),
        ("--wrap 'srun -t 1 sleep 5m'", "the --time given to that srun"),
        ("--wrap 'kill -SEGV $$'", "signal 11"),
        ("-t 5 --wrap ./assemble", "Ask for more with --time"),
        ("-p debug -t 30 --mem=20G --wrap ./assemble", "debug allows no more"),
        ("-t 5 -b now+28minutes --deadline=now+30minutes --wrap true", "--deadline"),
        ("-t 5:00:00 --mem-per-cpu=1G --wrap ./assemble", "more with --mem-per-cpu"),
        ("-t 5:00:00 --mem=30G --wrap 'srun --mem=1G ./assemble'", "given to that srun"),
        ("-n 4 --mem=120G -t 3:00:00 --wrap 'srun ./assemble'", "4 separate copies"),
        ("-t 10:00:00 --wrap 'sleep 60'", "far less time"),
    ],
)
def test_a_finished_job_gets_its_likely_mistake(new_lab, request_, verdict):
    lab = new_lab("campus")
    type_lines(lab, f"sbatch {request_}")
    skip_until_jobs_end(lab)
    assert verdict in reply(lab, queries.Diagnose(1)).verdict


@pytest.mark.parametrize(
    ("options", "script", "cause"),
    [
        ("--mem=4G", "./train", "train had no GPU"),
        ("-p gpu -G 1 --mem=4G", "CUDA_VISIBLE_DEVICES= ./train", "CUDA_VISIBLE_DEVICES hid it"),
        ("-n 68", "./wave", "used 1 of the job's 68 CPUs. wave is an MPI program"),
        ("-c 8", "./smooth", "used 1 of the job's 8 CPUs. smooth runs threads"),
        ("", "./smooth -t 8", "8 threads or ranks on 1 CPU,"),
        ("-n 4", "srun ./smooth", "4 separate copies"),
        ("", "while :; do :; done", "endless loop"),
        ("", "date\n#SBATCH -t 60\nsleep 30m", "Line 3 of its script had no effect"),
        ("", "./amdahl; sleep 1d", "No program was running by then"),
    ],
)
def test_a_timeout_is_not_blamed_on_a_limit_that_was_not_its_cause(new_lab, options, script, cause):
    lab = new_lab("campus", files={"job.sh": f"#!/bin/bash\n{script}\n".encode()})
    type_lines(lab, f"sbatch -t 5 {options} job.sh")
    skip_until_jobs_end(lab)
    found = reply(lab, queries.Diagnose(1))
    assert found.state == "TIMEOUT"
    assert cause in found.verdict
    assert "--time" not in found.verdict


def test_why_names_a_limit_of_the_simulator_that_stopped_a_job(lab):
    said = printed(type_lines(lab, "sbatch -W --wrap 'yes | shuf'\nwhy"))
    assert "The simulator stopped it: " in said


def test_why_does_not_quote_what_a_later_job_wrote_to_the_same_file(lab):
    type_lines(lab, "sbatch -Wo out --wrap true; sleep 1; sbatch -Wo out --wrap nonesuch")
    assert "nonesuch" not in reply(lab, queries.Diagnose(1)).verdict
    assert "nonesuch" in reply(lab, queries.Diagnose(2)).verdict


@pytest.mark.parametrize(
    "line", ["#SBATCH --time=7:00", "#SBATCH -J $USER", "#SBATCH –N 2", "date\n#SBATCH -N 2"]
)
def test_the_editor_marks_what_sbatch_would_misread(lab, line):
    [mark] = reply(lab, queries.LintScript(f"#!/bin/bash\n{line}\n")).marks
    assert mark.line == 2 + line.count("\n")


def test_panels_get_changes_and_never_a_true_run_time(new_lab):
    lab, watcher = new_lab(load=GAP), Watcher({"schedule", "map", "files"})
    jobs = next(d for d in watcher.changes(lab) if isinstance(d, replies.JobsDelta))
    assert jobs.changed[0].end == lab.started_at + 601 * HOUR // 60
    assert watcher.changes(lab) == []
    type_lines(lab, "sbatch -N 32 --wrap true")
    [delta] = watcher.changes(lab)
    assert [view.id for view in delta.changed] == [4]


def test_a_watcher_that_followed_a_lab_agrees_with_a_new_one(new_lab):
    def follow(watcher, jobs):
        for delta in watcher.changes(lab):
            if isinstance(delta, replies.JobsDelta):
                jobs |= {view.id: view for view in delta.changed}
        return jobs

    lab, old, seen = new_lab("campus", load=Load(models=(LoadModel(),))), Watcher({"schedule"}), {}
    for line in ("sbatch -a 1-3 -N 9 --wrap 'sleep 900'", "sleep 20m", "scancel --me", "sleep 5h"):
        type_lines(lab, line)
        assert follow(old, seen) == follow(Watcher({"schedule"}), {})


@pytest.mark.parametrize(
    ("line", "subject"),
    [
        ("sbatch -p nonesuch --wrap true", None),
        ("sleep 2h; sbatch --bogus", None),
        ("scancel 99", None),
        ("sbatch --wrap true", 5),
        ("scancel 4", 4),
        ("scontrol update job 4 TimeLimit=5", 4),
    ],
)
def test_what_if_reports_only_a_job_that_the_line_submitted_or_changed(new_lab, line, subject):
    lab = new_lab(load=GAP)
    type_lines(lab, "sbatch -t 60 --wrap 'sleep 1h'")
    assert what_if.compare(lab, "true", line).changed.subject == subject


def test_what_if_says_when_it_could_not_finish_a_line(lab):
    compared = what_if.compare(lab, "sbatch --wrap true", "while :; do :; done; sbatch --wrap true")
    assert (compared.original.complete, compared.changed.complete) == (True, False)


def test_what_if_shows_both_plans_and_leaves_the_lab_alone(new_lab):
    lab = new_lab(load=GAP)
    line = "sbatch -N 16 -t {} --wrap ./myprogram"
    compared = what_if.compare(lab, line.format("22:00:00"), line.format("4:00:00"))
    waits = [side.jobs[-1].start - lab.now for side in (compared.original, compared.changed)]
    assert waits == [1081 * 60_000, 358 * 60_000]
    assert lab.own_jobs() == []


def test_what_an_exercise_switches_off_is_refused_on_the_server(new_lab):
    lab = new_lab(load=GAP, hidden=("why", "schedule", "lint", "diagnosis", "what_if"))
    asked = [queries.WhyWaiting(3), queries.Diagnose(1), queries.LintScript("")]
    replies_ = [*(reply(lab, each) for each in asked), what_if.compare(lab, "true", "true")]
    assert all("switched that off" in reply.error for reply in replies_)
    assert "switched that off" in printed(type_lines(lab, "why 3"))
    assert Watcher({"schedule"}).changes(lab) == []


def test_why_names_the_bound_on_a_lab_s_memory(new_lab):
    lab = new_lab("campus")
    type_lines(lab, "sbatch -a 1-12 --mem=100M --wrap 'x=$(printf %08000000d 1); sleep 5m'")
    skip_until_jobs_end(lab)
    verdicts = {
        reply(lab, queries.Diagnose(j.id)).verdict for j in lab.own_jobs() if j.state == "FAILED"
    }
    assert verdicts
    assert all("The simulator stopped it: the lab's" in verdict for verdict in verdicts)
