"""What an operator can change, and what then follows for jobs and nodes."""

import pytest

from simcore.workloads.load import ListedJob, Load


@pytest.fixture
def run(terminal):
    return terminal(operator=True)


def test_drained_and_down_nodes_show_with_their_reasons(run):
    run("sbatch -w node01 --wrap 'sleep 1h'")
    run("scontrol update nodename=node[01-02] state=drain reason='bad dimm'")
    run("scontrol update nodename=node03 state=down reason=dead")
    assert run("sinfo -h -p batch -o '%t %N %C'") == (
        "drng node01 1/0/31/32\ndrain node02 0/0/32/32\n"
        "idle node[04-16] 0/416/0/416\ndown node03 0/0/32/32\n"
    )
    assert run("sinfo -hR") == (
        "bad dimm             student   2027-01-04T09:00:00 node[01-02]\n"
        "dead                 student   2027-01-04T09:00:00 node03\n"
    )
    assert "State=MIXED+DRAIN " in run("scontrol show node node01")
    assert run("scontrol update nodename=node[01-03] state=resume; sinfo -hR") == ""


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("update nodename=node01 state=drain", "You must specify a reason"),
        (
            "update nodename=node01 state=resume",
            "slurm_update error: Invalid node state transition",
        ),
        ("update nodename=zz state=down reason=x", "slurm_update error: Invalid node name"),
        ("update partitionname=zz state=down", "slurm_update error: Invalid partition name"),
        ("create reservation duration=5 nodes=node01 users=root", "A start time must be given."),
        ("delete reservationname=zz", "reservationname=zz: Requested reservation is invalid"),
    ],
)
def test_mistakes_are_refused_in_slurms_words(run, command, message):
    shown = run(f"scontrol {command}; echo $?")
    assert message in shown
    assert shown.endswith("\n1\n")


def test_a_partition_that_is_down_starts_no_job(run):
    run("scontrol update PartitionName=debug State=DOWN MaxTime=60")
    run("sbatch -p debug -t 45 --wrap 'sleep 60'\nsleep 5")
    assert run("squeue -h -o %r") == "PartitionDown\n"
    assert "Partition is in use" in run("scontrol delete PartitionName=debug")
    assert run("scontrol update PartitionName=debug State=UP\nsleep 2\nsqueue -h -o %t") == "R\n"


def test_a_maintenance_window_holds_back_jobs_that_would_run_into_it(run):
    window = "starttime=now+1hour duration=120 nodes=ALL users=root flags=maint,ignore_jobs"
    assert run(f"scontrol create reservation {window}") == "Reservation created: root_1\n"
    assert "Flags=MAINT,IGNORE_JOBS,SPEC_NODES,ALL_NODES\n" in run("scontrol show res")
    run("sbatch -t 2:00:00 --wrap 'sleep 60'\nsleep 5")
    assert run("squeue -h -o %r") == "ReqNodeNotAvail, Reserved for maintenance\n"
    assert run("sleep 1h\nsinfo -h -o %t") == "maint\n"
    assert run("scontrol update reservationname=root_1 duration=30") == "Reservation updated.\n"
    assert run("sleep 32m\nsinfo -T; sacct -nX -o state").split()[-1] == "COMPLETED"


def test_a_reservation_by_count_takes_free_nodes(run):
    run("sbatch -w node01 --wrap 'sleep 1h'")
    run("scontrol create res starttime=now duration=30 nodecnt=2 accounts=class")
    assert run("sinfo -h -t resv -o %N") == "node[02-03]\n"


def test_a_new_qos_must_be_granted_and_then_limits_jobs(run):
    run("sacctmgr -i add qos high priority=100 maxjobsperuser=1")
    assert "Invalid qos" in run("sbatch --qos=high --wrap true")
    assert run("sacctmgr -i modify user student set qos+=high") == (
        " Modified user associations...\n  C = campus     A = class                U = student  \n"
    )
    run("sbatch -a 1-2 --qos=high --wrap 'sleep 60'\nsleep 5")
    assert run("squeue -h -t PD -o %r") == "QOSMaxJobsPerUserLimit\n"


def test_accounts_pass_their_limits_down(run):
    run("srun true")
    run("sacctmgr -i add account physics fairshare=10 maxsubmit=4")
    run("sacctmgr -i add user student account=physics maxwall=60")
    show = "sacctmgr -nP show assoc account=physics format=user,share,maxsubmit,maxwall"
    assert run(show) == "|10|4|\nstudent|1|4|01:00:00\n"
    run("sacctmgr -i modify user student set defaultaccount=physics maxwall=-1")
    assert run("sbatch -Q --wrap 'sleep 9'; squeue -h -o %a") == "physics\n"
    assert "Job(s) active" in run("sacctmgr -i delete account physics")
    run("sleep 20\nsacctmgr -i delete account physics")
    assert run(show) == ""


def test_sacctmgr_changes_nothing_until_it_is_confirmed(run):
    assert run("sacctmgr add account x\nn").endswith(" Changes Discarded\n")
    assert run("sacctmgr -n show account x") == ""
    run("sacctmgr add account x")
    run.lab = run.lab.copy()
    assert run("y\nsacctmgr -nP show account x") == "x|x|x\n"


def test_reconfigure_takes_up_an_edited_file_and_keeps_running_jobs(run):
    run("sbatch --wrap 'sleep 1h'")
    run("echo 'NodeName=extra[1-2] CPUs=4' >> /etc/slurm/slurm.conf")
    run("echo 'PartitionName=spare Nodes=extra[1-2] MaxTime=5' >> /etc/slurm/slurm.conf")
    assert run("scontrol reconfigure; sinfo -h -p spare -o '%l %N'") == "5:00 extra[1-2]\n"
    assert run("squeue -h -o '%t %N'") == "R node01\n"


def test_a_broken_file_changes_nothing(run):
    before = run("sinfo")
    run("echo 'PartitionName=x MaxTime=soon' >> /etc/slurm/slurm.conf")
    assert "MaxTime: 'soon' is not a duration" in run("scontrol reconfigure")
    assert run("sinfo") == before


def test_only_an_operator_may_edit_the_file(terminal):
    assert "Permission denied" in terminal()("echo x >> /etc/slurm/slurm.conf")


def test_the_logs_tell_of_jobs_and_nodes(run):
    run("sbatch -J demo -t 5 -w node02 --wrap 'sleep 60; exit 3'\nsleep 2m")
    run("scontrol update nodename=node02 state=drain reason=suspect")
    log = run("cat /var/log/slurm/slurmctld.log")
    assert "[2027-01-04T09:01:00.000] _job_complete: JobId=1 WEXITSTATUS 3\n" in log
    assert "update_node: node node02 reason set to: suspect\n" in log
    assert run("cat /var/log/slurm/jobcomp.log") == (
        "JobId=1 UserId=student(1000) GroupId=student(1000) Name=demo JobState=FAILED "
        "Partition=batch TimeLimit=5 StartTime=2027-01-04T09:00:00 EndTime=2027-01-04T09:01:00 "
        "NodeList=node02 NodeCnt=1 ProcCnt=1 WorkDir=/home/student ReservationName= "
        "Tres=cpu=1,mem=2G,node=1,billing=1 Account=class QOS=normal WcKey= Cluster=campus "
        "SubmitTime=2027-01-04T09:00:00 EligibleTime=2027-01-04T09:00:00 DerivedExitCode=0:0 "
        "ExitCode=3:0 \n"
    )


def test_a_long_skip_loses_no_line_of_the_completion_log(terminal):
    load = Load(jobs=(ListedJob(limit="10m", run="5m", count=900),))
    run = terminal("classic", operator=True, load=load)
    assert run("sleep 1d\nwc -l < /var/log/slurm/jobcomp.log") == "900\n"


def test_reports_add_up_use_and_outages(terminal):
    run = terminal("classic", operator=True)
    run("sbatch -N 4 -t 3:00:00 --wrap 'sleep 2h'")
    run("scontrol update nodename=node32 state=down reason=dead\nsleep 1h")
    run("scontrol update nodename=node32 state=resume\nsleep 3h")
    period = "start=today end=now -t hours -nP"
    assert run(f"sreport cluster utilization {period}") == "classic|8|1|0|119|0|128\n"
    assert run(f"sreport user top {period}") == "classic|student||class|8|0\n"
    assert run(f"sreport job sizesbyaccount grouping=4 {period}") == "classic|class|0|8|100.00%\n"
    assert run(f"sreport cluster accountutilizationbyuser format=account,login,used {period}") == (
        "root||8\nclass||8\nclass|student|8\n"
    )
    assert run("sacctmgr -nP show event format=node,state,reason") == "node32|DOWN|dead\n"
    assert "Jobs submitted: 1\nJobs started:   1\nJobs completed: 1\n" in run("sdiag")


def test_a_drain_becomes_an_event_when_the_node_is_empty(terminal):
    run, show = terminal("classic", operator=True), "sacctmgr -nP show event format=timestart"
    run("sbatch -w node01 --wrap 'sleep 10m'; sleep 1")
    assert run(f"scontrol update NodeName=node01 State=DRAIN Reason=disk; {show}") == ""
    assert run(f"sleep 1h; {show}") == run("sacct -nPXj 1 -o end")
