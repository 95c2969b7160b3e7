import json

import pytest
import yaml

from simcore.cluster.conf.reader import read_cluster
from simcore.shell.completion import complete
from simcore.workloads.load import ListedJob, Load

EVERYTHING = """squeue -t all -o %all
squeue --start
squeue --json
scontrol -d show job
sacct -a -P -o all
sacct -a --json
sshare -l -a -P
sinfo --json
seff 1"""


def test_no_command_reveals_how_long_another_job_will_run(terminal):
    def outputs(run):
        jobs = (ListedJob(nodes=16, limit="10h", run=run), ListedJob(nodes=16, limit="2h"))
        return terminal(load=Load(jobs=jobs))(f"sleep 20m\n{EVERYTHING}")

    shown = outputs("3h")
    assert "JobState=RUNNING" in shown
    assert shown == outputs("7h")


def test_sinfo_agrees_with_each_sites_file(terminal, shared):
    folder = shared / "wild" / "conf"
    for name, partitions in json.loads((folder / "expected.json").read_text()).items():
        run = terminal(read_cluster((folder / name).read_text()))
        rows = map(str.split, run("sinfo -a -h -o '%P %D %C %l'").splitlines())
        assert {
            title.rstrip("*"): {
                "nodes": int(nodes),
                "cpus": int(cpus.split("/")[3]),
                "max_time": limit,
                "default": title.endswith("*"),
            }
            for title, nodes, cpus, limit in rows
        } == partitions, name


def test_hidden_partitions_show_only_when_asked_for(terminal):
    conf = (
        "NodeName=n[1-2]\nPartitionName=a Nodes=n1 Default=YES\nPartitionName=b Nodes=n2 Hidden=1"
    )
    run = terminal(read_cluster(conf))
    run("sbatch -p b --wrap 'sleep 60'")
    assert run("sinfo -h -o %R; squeue -h -o %P") == "a\n"
    assert run("sinfo -ah -o %R; squeue -ah -o %P; squeue -hj1 -o %P") == "a\nb\nb\nb\n"


def test_seff_and_sacct_report_what_a_program_used(terminal):
    run = terminal()
    run("sbatch -c 4 --mem=100G -t 10:00:00 --wrap ./assemble\nsleep 10m")
    live = run("sstat -n -P -j 1.batch -o avecpu,maxrss").strip().split("|")
    assert live[0] == "00:10:00"
    assert live[1] not in ("", "0")
    assert "misleading for RUNNING" in run("seff 1")
    run("sleep 10h")
    rows = [row.split("|") for row in run("sacct -nP -j1 -o jobid,maxrss --units=G").split()]
    assert [row[0] for row in rows] == ["1", "1.batch", "1.extern"]
    peak = float(rows[1][1].rstrip("G"))
    report = run("seff 1")
    assert "State: COMPLETED (exit code 0)\nNodes: 1\nCores per node: 4\n" in report
    assert "CPU Efficiency: 25.00% of" in report
    assert f"Memory Utilized: {peak:.2f} GB\nMemory Efficiency: {peak:.2f}% of 100.00 GB" in report
    assert run("seff 9; echo $?") == "Job not found.\n2\n"


def test_a_job_killed_for_memory_shows_as_on_slurm(terminal):
    run = terminal()
    run("sbatch -t 5:00:00 --wrap ./assemble\nsleep 5h")
    assert run("sacct -X -n -o state,exitcode").split() == ["OUT_OF_ME+", "0:125"]


def test_cloud_nodes_show_their_power_states(terminal):
    run = terminal("hybrid")
    state = "sinfo -h -n cloud01 -p cloud -o %t"
    assert run(state) == "idle~\n"
    run("sbatch -p cloud --wrap 'sleep 10m'\nsleep 6m")
    assert run(state) == "alloc\n"
    assert run(f"sleep 1h\n{state}") == "idle~\n"
    assert "State=IDLE+CLOUD+POWERED_DOWN " in run("scontrol show node cloud01")


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("standard", "2027-01-05T10:00:00"),
        ("relative", "Tomorr 10:00"),
        ("'%a %T'", "Tue 10:00:00"),
    ],
)
def test_dates_follow_slurm_time_format(terminal, setting, expected):
    run = terminal()
    run("sbatch --begin=2027-01-05T10:00 --wrap true")
    assert run(f"SLURM_TIME_FORMAT={setting} squeue -h -o %S") == f"{expected}\n"


def test_json_and_yaml_hold_the_same_records(terminal):
    run = terminal()
    run("sbatch -J a/b --wrap 'srun true; sleep 60'\nsleep 5")
    for command in ("squeue", "sinfo", "sacct"):
        as_yaml = run(f"{command} --yaml").replace("--yaml", "--json")
        assert json.loads(run(f"{command} --json")) == yaml.safe_load(as_yaml)
    assert "\n- !!map\n  !!str account: !!str " in run("squeue --yaml")
    job = json.loads(run("sacct --json"))["jobs"][0]
    assert (job["name"], [step["step"]["id"] for step in job["steps"]]) == (
        "a/b",
        ["1.batch", "1.extern", "1.0"],
    )


def test_iterate_reports_again_as_the_clock_moves(terminal):
    run = terminal()
    run("sbatch --wrap 'sleep 1h'")
    assert run("squeue -h -i 60 -o %M | head -n 5").split() == ["0:00", "1:00", "2:00"]


def test_scontrol_takes_commands_from_its_input(terminal):
    shown = terminal()("printf 'show hostnames a[1-2]\\nnonsense\\n' | scontrol; echo $?")
    assert shown == (
        "scontrol: show hostnames a[1-2]\na1\na2\n"
        "scontrol: nonsense\ninvalid keyword: nonsense\nscontrol: \n1\n"
    )


def test_other_users_jobs_cannot_be_changed_or_read(terminal):
    run = terminal(load=Load(jobs=(ListedJob(nodes=16, limit="1h", count=2),)))
    for command in ("hold 2", "requeue 1", "update jobid=2 timelimit=1", "write batch_script 1 -"):
        assert "Access/permission denied" in run(f"scontrol {command}")


def test_what_is_not_simulated_is_refused_by_name(terminal):
    run = terminal()
    run("sbatch -H --wrap true")
    assert "CoreSpec= of a job is real Slurm" in run("scontrol update jobid=1 corespec=2")


def test_a_huge_format_is_refused(terminal):
    assert "limits a format" in terminal()("sinfo -o %999999999P")


def test_tab_offers_own_jobs_and_partitions(terminal):
    run = terminal()
    run("sbatch -H --wrap true")
    kernel = run.lab.world.kernel
    assert complete(kernel, "seff ")[0] == "1 "
    assert complete(kernel, "sinfo -p de")[0] == "bug "


def test_seff_reports_on_the_step_that_is_named(terminal):
    run = terminal()
    run("sbatch -W -n 2 --mem=30G -t 600 --wrap 'srun -n1 --exact ./assemble; srun sleep 10m'")
    first, second = run("seff 1.0"), run("seff 1.1")
    assert "Job ID: 1.0\n" in first
    assert "CPU Efficiency: 100.00% of 01:30:00 core-walltime" in first
    assert "CPU Efficiency: 0.00% of 00:20:00 core-walltime" in second
    assert "of 03:20:00 core-walltime" in run("seff 1")
    assert run("seff 1.2; echo $?") == "Job not found.\n2\n"


def test_min_cpu_is_that_of_the_least_busy_task(terminal):
    run = terminal()
    run("sbatch -W -n2 --mem=30G -t 600 --wrap 'srun sh -c \"((SLURM_PROCID)) || ./assemble\"'")
    assert run("sacct -nPj 1.0 -o avecpu,mincpu,mincputask") == "00:45:00|00:00:00|1\n"


def test_a_node_reports_what_is_used_and_not_what_is_held(terminal):
    run = terminal()
    run("sbatch -c 8 --mem=30G -t 600 --wrap ./assemble; sleep 1h")
    node = run("squeue -ho %N").strip()
    load, free = run(f"sinfo -Nhn {node} -o '%O %e' | head -1").split()
    assert load == "1.00"
    assert (
        f"MemFree: {free}"
        == run(
            "srun --overlap --jobid=1 cat /proc/meminfo | awk '/MemFree/ {print $1, int($2/1024)}'"
        ).strip()
    )
    ended = run("sleep 1h; sacct -nPXj 1 -o end").strip()
    assert f"LastBusyTime={ended}" in run(f"scontrol show node {node}")


def test_idle_nodes_that_a_waiting_job_asks_for_are_planned(terminal):
    run = terminal("classic")
    run("sbatch -N 16 -t 60 --wrap 'sleep 1h'; sbatch -N 32 -t 60 --wrap 'sleep 1h'; sleep 4h")
    shares = run("sreport -nP -t percent cluster util start=09:00 end=13:00").strip().split("|")
    assert shares[1:] == ["37.50%", "0.00%", "0.00%", "50.00%", "12.50%", "100.00%"]


def test_json_lists_the_gpus_of_a_job(terminal):
    run = terminal()
    run("sbatch -p gpu -G 1 --wrap 'sleep 100'")
    [held] = json.loads(run("squeue --json"))["jobs"][0]["gres_detail"]
    assert held.endswith(":1(IDX:0)")


def test_the_completion_log_has_the_worst_exit_of_a_step(terminal):
    run = terminal(operator=True)
    run("sbatch -W --wrap 'srun sh -c \"exit 3\"; true'")
    assert "DerivedExitCode=3:0 ExitCode=0:0" in run("cat /var/log/slurm/jobcomp.log")


@pytest.mark.parametrize(
    "line",
    [
        "sshare -o GrpTRESRaw",
        "scontrol update job 1 TimeLimit=0",
        "scontrol update job 1 CPUsPerTask=3",
    ],
)
def test_what_is_not_simulated_is_refused(terminal, line):
    run = terminal()
    run("sbatch -H --wrap true")
    assert "this simulator does not model it" in run(line)
