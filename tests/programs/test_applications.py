import msgspec
import pytest

from simcore.cluster.states import JobState
from simcore.errors import InputError
from simcore.lab.events import Mistake
from simcore.programs.application import Application
from simcore.programs.catalogue import builtin_applications, check_application, with_parameters
from simcore.units import HOUR, MINUTE, SECOND
from tests.launch.student import Student


def took(run):
    return run.end - run.start


@pytest.fixture
def student():
    return Student()


def test_the_shipped_applications_pass_their_own_checks():
    for app in builtin_applications().values():
        check_application(app)
    assert len(builtin_applications()) == 15


@pytest.mark.parametrize("launch", ["./myprogram", "srun ./myprogram", "mpirun ./myprogram"])
@pytest.mark.parametrize(("nodes", "minutes"), [(1, 1320), (4, 420), (6, 320)])
def test_myprogram_is_one_run_that_fits_its_exact_limit(launch, nodes, minutes):
    student = Student("classic")
    student.submit(f"-N {nodes} -t {minutes}", launch)
    (run,) = student.runs
    assert (run.result, run.nodes, took(run)) == ("finished", nodes, minutes * MINUTE)
    assert student.job(1).state is JobState.COMPLETED


def test_a_run_that_meets_the_time_limit_is_recorded_as_killed():
    student = Student("classic")
    student.submit("-N 4 -t 7:00", "srun ./myprogram")
    assert [(run.result, took(run)) for run in student.runs] == [("killed", 7 * MINUTE)]


@pytest.mark.parametrize(
    ("launch", "ranks", "seconds"),
    [("mpiexec ./amdahl", 4, 10.875), ("srun ./amdahl", 4, 10.875), ("./amdahl", 1, 30)],
)
def test_an_mpi_program_has_ranks_only_under_a_launcher(student, launch, ranks, seconds):
    output = student.submit("-n 4", launch)
    assert [(run.ranks, took(run)) for run in student.runs] == [(ranks, seconds * SECOND)]
    assert output.count("Hello, World!") == ranks


def test_mpirun_refuses_more_ranks_than_tasks(student):
    assert "not enough slots" in student.submit("-n 2", "mpirun -np 4 ./amdahl")
    assert student.runs == []


def test_mpirun_outside_a_job_runs_slowly_on_the_login_node(student):
    student.type("mpirun -n 4 ./amdahl")
    assert [(run.job, run.ranks, took(run)) for run in student.runs] == [(None, 4, 43_500)]
    assert Mistake("login_node", "amdahl ran on the login node") in student.events


def test_srun_starts_serial_copies_of_a_threaded_program(student):
    student.submit("-n 8 -t 300", "srun ./smooth")
    assert [(run.copies, took(run)) for run in student.runs] == [(8, 2 * HOUR)] * 8


def test_threads_pay_only_when_they_have_cpus(student):
    student.submit("-c 8 -t 300", "./smooth --threads $SLURM_CPUS_PER_TASK")
    student.submit("-t 300", "./smooth --threads 8")
    wide, crowded = student.runs
    assert took(crowded) == 8 * took(wide) > 2 * HOUR
    assert student.steps(1)[0].cpu_time == pytest.approx(2 * HOUR, abs=5)
    assert student.steps(2)[0].cpu_time == pytest.approx(took(crowded), abs=5)


def test_programs_in_the_background_share_the_cpus_of_their_job(student):
    student.submit("", "./amdahl -w 10 & ./amdahl -w 30 & wait")
    assert [took(run) for run in student.runs] == [20 * SECOND, 40 * SECOND]


@pytest.mark.parametrize("launch", ["./assemble", "srun ./assemble"])
def test_a_program_that_outgrows_its_job_is_killed_for_memory(student, launch):
    output = student.submit("-t 200", launch)
    assert "Detected 1 oom_kill event in" in output
    assert student.job(1).state is JobState.OUT_OF_MEMORY
    assert student.runs[0].result == "out_of_memory"
    assert student.steps(1)[-1].max_rss_kb == 2048 * 1024


def test_accounting_shows_the_peak_memory_of_a_run_that_fits(student):
    student.submit("-t 200 --mem=20G", "./assemble")
    assert student.steps(1)[0].max_rss_kb == 18000 * 1024
    assert student.runs[0].peak_memory_mb == 18000


def test_only_the_heavy_inputs_of_an_array_need_more_memory():
    student = Student(
        files={f"in{n}.txt": "words\n" for n in (1, 2, 3)}, count={"heavy": ["in2.txt"]}
    )
    student.type("sbatch -a 1-3 --wrap './count in$SLURM_ARRAY_TASK_ID.txt'")
    student.finish_jobs()
    assert [run.result for run in student.runs] == ["finished", "out_of_memory", "finished"]
    assert student.type("echo *.counts") == "in1.txt.counts in3.txt.counts\n"


@pytest.mark.parametrize(
    ("options", "result", "gpu_type", "minutes"),
    [
        ("--gres=gpu:a100:1", "finished", "a100", 45),
        ("--gres=gpu:t4:1", "failed", "t4", 0),
        ("", "finished", "", 45 * 25),
    ],
)
def test_training_needs_a_card_that_fits_or_falls_back(options, result, gpu_type, minutes):
    student = Student(train={"gpu_mb": 20_000})
    student.submit(f"-p gpu -t 1-0 {options}", "./train")
    (run,) = student.runs
    assert (run.result, run.gpu_type, took(run)) == (result, gpu_type, minutes * MINUTE)


def test_a_run_resumes_from_its_last_checkpoint(student):
    student.submit("-N 4 -t 11:00:00", "./longsim --checkpoint-every 120")
    student.lab = student.lab.copy()
    student.submit("-N 4 -t 11:00:00", "srun ./longsim --resume")
    first, second = student.runs
    assert (first.result, first.checkpoints) == ("killed", 5)
    assert (second.result, second.resumed_from, took(second)) == ("finished", 0.5, 10 * HOUR)


def test_sigusr1_writes_a_checkpoint(student):
    student.submit("-N 4 -t 60 --signal=USR1@600", "srun ./longsim")
    assert (student.runs[0].checkpoints, took(student.runs[0])) == (1, HOUR)


def test_checkpoints_and_inputs_cannot_be_written_by_hand(student):
    student.type("echo longsim checkpoint at 99.00% | tee longsim.ckpt prepared.dat")
    assert "not a checkpoint" in student.submit("", "./longsim --resume")
    assert "not a file written by prepare" in student.submit("", "./simulate 1")


def test_a_branch_fails_once_and_the_workflow_then_merges():
    student = Student(simulate={"fails_once": 2})
    student.submit("-t 600", "./prepare; for b in 1 2 3; do ./simulate $b; done; ./merge")
    student.submit("-t 600", "./simulate 2; ./merge")
    failed = [(run.program, run.job) for run in student.runs if run.result == "failed"]
    assert failed == [("simulate", 1), ("merge", 1)]
    assert list(student.runs[-1].outputs) == ["/home/student/merged.dat"]


def test_analyse_takes_its_mode_from_the_environment():
    student = Student(files={f"data/sample{n}.dat": "1\n" for n in (1, 2, 3)})
    assert "ANALYSE_MODE is not set" in student.submit("", "./analyse data")
    student.submit("", "ANALYSE_MODE=deep ./analyse data")
    assert (student.runs[1].result, student.runs[1].values["mode"]) == ("finished", "deep")


def test_a_faulty_data_set_logs_errors_as_time_passes():
    student = Student(process={"faulty": "b"})
    student.type('for d in a b; do sbatch -o $d.log -t 200 --wrap "./process $d"; done')
    student.skip(3 * MINUTE)
    assert student.type("grep -c ERROR a.log b.log | cat") == "a.log:0\nb.log:3\n"


def test_a_copied_binary_runs_and_a_rewritten_one_does_not(student):
    student.type("cp probe copy; ./copy; cat probe > fake; chmod +x fake; ./fake")
    assert [run.program for run in student.runs] == ["probe"]


def test_a_restored_run_ends_when_the_original_does(student):
    student.type("sbatch -n 40 -t 100 --wrap 'srun ./wave'")
    student.skip(10 * MINUTE)
    twin = student.lab.copy()
    student.finish_jobs()
    original, student.lab = student.runs, twin
    student.finish_jobs()
    assert student.runs == original
    assert (original[0].ranks, original[0].nodes, original[0].result) == (40, 2, "finished")


def test_an_instructor_adds_an_application_without_python():
    text = """
        name: fold
        operands: [{name: size, type: integer}]
        seconds: size * 2
        end_text: size {size}
    """
    student = Student(applications=[msgspec.yaml.decode(text, type=Application)])
    assert student.submit("", "./fold 21") == "size 21\n"
    assert took(student.runs[0]) == 42 * SECOND
    assert "fold: invalid value for size: 'x'" in student.type("./fold x")


def test_mistakes_in_an_application_are_named():
    with pytest.raises(InputError, match="uses cores"):
        check_application(Application("bad", "100 / cores"))
    with pytest.raises(InputError, match="no parameter speed"):
        with_parameters(builtin_applications()["wave"], {"speed": 2})


def test_overcommitted_steps_share_the_one_cpu_of_their_job(student):
    student.submit("", "for i in 1 2; do srun -O --exact --mem=100 ./amdahl & done; wait")
    assert [took(run) for run in student.runs] == [60 * SECOND] * 2


def test_copies_grow_together_until_the_memory_of_their_job_is_full(student):
    student.submit("-n 2 -t 200 --mem=20000", "srun ./assemble")
    assert [(run.result, took(run) // MINUTE) for run in student.runs] == [
        ("out_of_memory", 30),
        ("finished", 90),
    ]


def test_a_run_survives_if_its_neighbour_ends_before_memory_is_full(student):
    student.submit("-n 2 -t 200 --mem=18020", "./amdahl & ./assemble; wait")
    assert [run.result for run in student.runs] == ["finished", "finished"]


def test_a_stopped_run_does_no_work_and_leaves_its_cpu_to_others(student):
    student.submit("", "./amdahl & p=$!; sleep 10; kill -STOP $p; ./amdahl; kill -CONT $p; wait")
    assert [(took(run), run.cpu_time) for run in student.runs] == [(60_000, 30_000), (30_000,) * 2]


def test_one_stopped_rank_holds_up_the_others_across_a_restore(student):
    student.type("sbatch -n 2 --wrap 'srun ./amdahl -p 0'; sleep 10; scancel -s STOP 1; sleep 60")
    student.lab = student.lab.copy()
    student.type("sleep 40; scancel -s CONT 1; sleep 60")
    assert [(run.result, took(run)) for run in student.runs] == [("finished", 130_000)]


@pytest.mark.parametrize(("nodes", "steps"), [(1, ["batch"]), (2, ["batch", "orted"])])
def test_mpirun_makes_a_step_only_to_reach_other_nodes(student, nodes, steps):
    student.submit(f"-N {nodes} -n 4", "mpirun ./amdahl")
    assert [step.name for step in student.steps(1)] == steps
    assert [(run.result, run.ranks) for run in student.runs] == [("finished", 4)]


@pytest.mark.parametrize(
    "line",
    [
        "mpirun --map-by ppr:1:socket ./amdahl",
        "mpirun --rank-by node ./amdahl",
        "./amdahl -j 0.2",
        "srun -n 1 ./amdahl : -n 2 ./amdahl",
    ],
)
def test_a_launch_that_is_not_simulated_says_so(student, line):
    assert "is not simulated" in student.type(line)
    assert not [run for run in student.runs if run.result == "finished"]
