import pytest

from simcore.cluster.states import JobState
from simcore.lab.events import Mistake
from simcore.lab.inputs import Interrupt
from simcore.shell.fs import Files
from simcore.units import HOUR, MINUTE, SECOND
from tests.launch.student import Student


@pytest.fixture
def student():
    return Student()


def test_a_job_that_ends_exactly_at_its_limit_completes(student):
    student.submit("-t 10", "srun sleep 600")
    assert student.job(1).state is JobState.COMPLETED


def test_a_job_that_ignores_sigterm_is_killed_after_kill_wait(student):
    student.submit("-t 1", 'trap "" TERM; sleep 600')
    (batch,) = student.steps(1)
    assert (student.job(1).state, batch.signal) == (JobState.TIMEOUT, 9)
    assert batch.end - batch.start == 90 * SECOND


def test_a_step_left_in_the_background_ends_with_its_job(student):
    output = student.submit("", "srun sleep 600 & sleep 5")
    assert "*** STEP 1.0 ON node01 CANCELLED AT" in output
    assert student.job(1).elapsed(0) == 5 * SECOND


def test_a_restored_job_goes_on_from_the_middle_of_a_step(student):
    student.type("""sbatch -N2 --wrap 'echo in | srun -l bash -c "sleep 60; cat"; echo done'""")
    student.skip(30 * SECOND)
    student.lab = student.lab.copy()
    student.finish_jobs()
    assert student.type("sort slurm-1.out") == "0: in\n1: in\ndone\n"


def test_the_steps_of_many_finished_jobs_stay_out_of_snapshots(student):
    sizes = []
    for _ in range(2):
        student.type("sbatch -a 1-300 -o /dev/null --wrap 'srun true'")
        student.skip(HOUR)
        student.lab = student.lab.copy()
        sizes.append(len(student.lab.snapshot()))
    assert sizes[1] - sizes[0] < 2000
    assert [step.label for step in student.steps(150)] == ["batch", "0"]


def test_a_file_knows_the_job_that_wrote_it(student):
    student.submit("", "hostname > where.txt")
    student.type("hostname > here.txt")
    files = Files(student.lab.world.fs, cwd="/home/student")
    assert files.stat("where.txt").writer[:1] == (1,)
    assert files.stat("here.txt").writer == ()
    assert [(run.program, run.job, run.host) for run in student.runs] == [("hostname", 1, "node01")]


def test_a_job_that_submits_itself_lets_the_clock_move():
    student = Student(files={"again.sh": "#!/bin/bash\n#SBATCH -o /dev/null\nsbatch again.sh\n"})
    student.type("sbatch again.sh")
    before = student.lab.now
    student.skip(SECOND)
    assert student.lab.now == before + SECOND


def test_srun_pty_gives_a_prompt_on_the_node_and_exit_frees_it(student):
    student.type("srun -c 3 --pty bash")
    assert "node01" in student.lab.prompt.text
    assert student.type("nproc") == "3\n"
    student.type("exit")
    assert "login1" in student.lab.prompt.text
    assert student.job(1).state is JobState.COMPLETED


def test_ctrl_c_in_an_interactive_job_stops_only_the_command(student):
    student.type("srun --pty bash")
    student.start("./assemble")
    student.send(Interrupt())
    assert "node01" in student.lab.prompt.text
    assert student.runs[0].result == "killed"


def test_an_interactive_job_ends_at_its_time_limit(student):
    student.type("srun -t 5 --pty bash")
    assert "DUE TO TIME LIMIT" in student.skip(6 * MINUTE)
    assert "login1" in student.lab.prompt.text
    assert student.job(1).state is JobState.TIMEOUT


def test_salloc_keeps_the_shell_on_the_login_node(student):
    assert student.type("salloc -N 2") == (
        "salloc: Granted job allocation 1\nsalloc: Nodes node[01-02] are ready for job\n"
    )
    assert student.type("hostname\nsrun hostname") == "login1\nnode01\nnode02\n"
    assert "salloc: Relinquishing job allocation 1" in student.type("exit")
    assert student.job(1).state is JobState.COMPLETED


def test_it_takes_two_ctrl_c_to_stop_srun(student):
    student.start("srun sleep 600")
    assert "one more within 1 sec" in student.send(Interrupt())
    assert not student.job(1).finished
    student.send(Interrupt())
    assert student.job(1).finished
    assert student.lab.prompt.mode == "command"


def test_ctrl_c_takes_a_waiting_srun_out_of_the_queue(student):
    student.start("srun --begin=now+1hour hostname")
    assert "has been revoked" in student.send(Interrupt())
    assert student.job(1).state is JobState.CANCELLED


def test_killing_srun_frees_its_nodes(student):
    student.start("srun sleep 600 &")
    student.type("kill -9 %1")
    assert student.job(1).finished
    assert not student.job(1).completing


def test_mail_tells_of_the_events_that_were_asked_for(student):
    student.submit("-J a -t 10 --mail-type=BEGIN,FAIL,TIME_LIMIT_50", "sleep 400; exit 3")
    student.type("sbatch -J b -a 1-3 --mail-type=ALL --wrap true")
    student.finish_jobs()
    assert [line.partition("Slurm ")[2] for line in student.type("mail").splitlines()] == [
        "Job_id=1 Name=a Began, Queued time 00:00:00",
        "Job_id=1 Name=a Reached 50% of time limit, Run time 00:05:00",
        "Job_id=1 Name=a Failed, Run time 00:06:40, FAILED, ExitCode 3",
        "Array Summary Job_id=2_* (2) Name=b Began",
        "Array Summary Job_id=2_* (2) Name=b Ended, COMPLETED, ExitCode [0-0]",
    ]


def test_export_none_leaves_a_login_environment(student):
    student.type("export COLOUR=blue")
    assert student.submit("--export=NONE", "echo ${COLOUR-unset} $HOME") == "unset /home/student\n"


def test_a_rejection_is_reported_as_a_slip(student):
    student.type("sbatch --time=1h --wrap true")
    assert Mistake("rejected", "sbatch: Invalid --time specification") in student.events


def test_an_array_of_a_million_tasks_is_refused(student):
    assert "Invalid job array specification" in student.type("sbatch -a 1-1000000 --wrap true")


def test_a_node_failure_requeues_a_job_that_allows_it(student):
    script = "echo run ${SLURM_RESTART_COUNT:-0}; sleep 600"
    student.type(f"sbatch --requeue --open-mode=append --wrap '{script}'")
    student.skip(MINUTE)
    student.lab.world.controller.set_down(student.job(1).nodes, "broken", "root")
    student.skip(HOUR)
    first, message, second = student.type("cat slurm-1.out").splitlines()
    assert (first, second) == ("run 0", "run 1")
    assert "DUE TO NODE FAILURE" in message
    assert [step.restart for step in student.steps(1)] == [0, 1]


def test_a_second_ctrl_c_ends_a_step_in_slurms_words(student):
    student.start("srun -n 2 sleep 100")
    student.send(Interrupt())
    lines = student.send(Interrupt()).splitlines()
    assert lines[:2] == ["srun: sending Ctrl-C to StepId=1.0", "srun: forcing job termination"]
    assert "*** STEP 1.0 ON node01 CANCELLED AT" in lines[-1]
    assert student.type("echo $?") == "130\n"


def test_a_cancelled_interactive_shell_lives_until_kill_wait(student):
    student.start("srun --pty bash")
    student.start("scancel $SLURM_JOB_ID")
    assert student.start("hostname") == "node01\n"
    assert student.skip(30 * SECOND) == "srun: error: node01: task 0: Killed\n"


def test_map_gpu_deals_the_listed_gpus_to_tasks(student):
    line = "srun -p gpu --gres=gpu:2 -n 2 -l --gpu-bind=map_gpu:1,0 printenv CUDA_VISIBLE_DEVICES"
    assert student.type(line) == "0: 1\n1: 0\n"


def test_cpu_binding_is_silent_where_the_cluster_has_a_task_plugin(student):
    assert student.type("srun --cpu-bind=cores hostname") == "node01\n"


def test_sbcast_puts_a_file_in_each_nodes_own_tmp(student):
    script = "echo hi > in; sbcast in /tmp/in; srun cat /tmp/in; sbcast in /tmp/in; echo $?"
    assert student.submit("-N 2", script).splitlines() == [
        "hi",
        "hi",
        "sbcast: error: REQUEST_FILE_BCAST(node01): File exists",
        "sbcast: error: REQUEST_FILE_BCAST(node02): File exists",
        "17",
    ]
    assert "No such file" in student.type("cat /tmp/in")


def test_a_program_sent_by_sbcast_runs_on_the_nodes(student):
    script = "sbcast /usr/bin/hostname /tmp/where; srun /tmp/where"
    assert student.submit("-N 2", script) == "node01\nnode02\n"


def test_scancel_takes_any_state_as_a_filter(student):
    student.type("sbatch -H --wrap true")
    assert student.type("scancel -t COMPLETED; echo $?; squeue -h -o %T") == "0\nPENDING\n"


def test_a_signal_for_a_pending_job_is_tried_again_for_95_seconds():
    student = Student()
    student.type("sbatch -H --wrap true; sbatch -b now+30 --wrap 'sleep 1h'")
    assert student.type("SECONDS=0; scancel -b -s USR1 2; echo $?; sleep 1") == "0\n"
    assert student.job(2).exit_signal == 10
    assert student.type("SECONDS=0; scancel -s USR1 1; echo $? $SECONDS") == (
        "scancel: error: Kill job error on job id 1: Job can not be altered now, try again later\n"
        "228 95\n"
    )


def test_a_job_goes_on_from_the_middle_of_its_login_files():
    student = Student(files={".bash_profile": "sleep 1; export A=1\n"})
    student.type("true\nsbatch --export=NONE --wrap 'echo $A'")
    student.lab = student.lab.copy()
    assert student.type("sleep 5; cat slurm-1.out") == "1\n"


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("srun -n2 -N2 -c2 true", "needs the 2 CPUs of each task to be on one node"),
        ("srun -C none true", "this simulator does not model it"),
    ],
)
def test_a_step_that_is_not_simulated_says_so(step, message):
    assert message in Student().submit("-N2 -n4", step)


def test_a_task_has_a_terminal_only_with_pty(student):
    assert student.type("srun bash -c '[ -t 1 ]; echo $?'") == "1\n"
    assert student.type("srun --pty bash -c '[ -t 1 ]; echo $?'") == "0\n"
