"""No command line makes a Slurm command raise a Python exception."""

import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simcore.lab.inputs import Interrupt
from simcore.shell.catalog import declared_in
from simcore.shell.command import CommandTable

COMMANDS = declared_in("simcore.slurm.views", "simcore.slurm.admin", "simcore.slurm.control")

JOBS = """sbatch -N 2 --wrap 'srun sleep 9h'
sbatch -a 1-9%2 --wrap 'sleep 9h'
sbatch -H -p debug,batch --wrap true
sbatch -n 1 : -p gpu --gpus=1 --wrap 'sleep 9h'
sbatch --wrap 'srun false'
scontrol create reservation=r starttime=now+1day duration=5 nodes=node09 users=root
sleep 2m"""
VALUES = [
    *("", ",", "=", "-1", "0", "1", "2_5", "2_[3-7]", "1.0", "1.batch", "4+1", "3", "9" * 30, "²"),
    *("all", "%all", "%.9i %j%", "%9999i", "i,-t", "#P", "jobid%-3,state%", "jobid:.4|,tres", "x"),
    *("node[01-03]", "node[", "gpu01", "ALL", "batch", "debug,gpu", "student", "root", "class"),
    *("now", "now+9999999999weeks", "0000-01-01", "1231", "25:00", "1-0", "unlimited", "+5", "nan"),
    *(
        "drain",
        "down",
        "resume",
        "PD,R",
        "cpu=4",
        "gpu:1",
        "afterok:1",
        "maint",
        "normal",
        "yes",
        "r",
    ),
]
WORDS = {
    "scontrol": [
        *("show job", "show step", "show node", "show part", "show res", "show hostlist"),
        *("show hostnames", "show config", "hold", "release", "requeue", "write batch_script"),
        *("update jobid=3", "update jobid=2", "update jobid=1", "update nodename=node01"),
        *("update partitionname=batch", "create partitionname=p", "update reservationname=r"),
        *("create res starttime=now duration=9 users=root", "delete", "update", "reconfigure"),
    ],
    "sacctmgr": [
        f"-i {verb} {entity}"
        for verb in ("show", "add", "modify", "delete")
        for entity in ("user", "account", "qos", "user student set", "account class set", "assoc")
    ],
    "sreport": ["cluster util", "cluster account", "user top", "job sizes"],
}
KEYS = {
    "scontrol": "timelimit timelimit+ timemin numnodes numcpus numtasks partition dependency nice "
    "starttime endtime deadline priority arraytaskthrottle features gres reqnodelist qos account "
    "minmemorynode licenses reservation state reason weight nodes nodecnt maxtime maxnodes "
    "defmempercpu default duration flags users name tresbillingweights cpuspertask tasksPerNode",
    "sacctmgr": "account user name parent fairshare qos qos+ qos- defaultqos defaultaccount "
    "maxwall maxjobs grptres maxcpus format priority usagefactor flags description",
    "sreport": "start end users accounts format topcount grouping tree",
}


@pytest.fixture(scope="module")
def busy_lab(terminal):
    run = terminal(operator=True)
    run(JOBS)
    return run, run.lab


def command_lines(name):
    value = st.sampled_from(VALUES) | st.text("%-_.,:[]0123456789aiT", max_size=6)
    options = [
        st.just([word]) if not option.value_name else value.map(lambda v, w=word: [f"{w}{v}"])
        for option in CommandTable(COMMANDS)[name].options
        if option.key not in ("iterate", "yaml", "help", "usage", "version")
        for word in [f"--{option.key}{'=' * bool(option.value_name)}" if option.names else "-t"]
    ]
    word = value
    if name in KEYS:
        word |= st.tuples(st.sampled_from(KEYS[name].split()), value).map("=".join)
    parts = (
        st.lists(st.one_of(options), max_size=1 if name in KEYS else 4),
        st.sampled_from(WORDS.get(name, [""])),
        st.lists(word, max_size=3 if name in KEYS else 1) | st.just([]),
    )
    return st.tuples(*parts).map(
        lambda p: shlex.join([name, *(w for (w,) in p[0]), *p[1].split(), *p[2]])
    )


@pytest.mark.parametrize("name", sorted(COMMANDS))
def test_any_arguments_end_in_an_exit_status(busy_lab, name):
    run, start = busy_lab

    @settings(max_examples=40)
    @given(st.lists(command_lines(name), min_size=4, max_size=4))
    def check(lines):
        run.lab = start.copy()
        for line in lines:
            run(f"{line} </dev/null")
        run.lab.apply(Interrupt())
        run.lab = run.lab.copy()
        assert run(
            "sleep 5m; squeue -t all -o %all >/dev/null; sinfo >/dev/null; echo $?"
        ).endswith("0\n")

    check()
