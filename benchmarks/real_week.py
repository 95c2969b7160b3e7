"""Turns the medium cluster of ubccr-slurm-simulator/slurm_sim_tools into a site and a dump."""

import re
from datetime import datetime, timedelta
from pathlib import Path

_HEADER = (
    "JobID|User|Account|QOS|Partition|Submit|Start|End|Timelimit|NNodes|NCPUS|ReqTRES|Constraints"
)
_OPTION = re.compile(r"(?<!\S)--?([\w-]+)(?:=| +(?!-))(\S+)")
_SMALLEST_NODE = 32  # CPUs: a dump does not say that a job was exclusive, only what it held


def write_site(tutorial: Path, site: Path) -> None:
    """The folder gets slurm.conf, the accounts and QOS, and the week's jobs as jobs.txt."""
    script = (tutorial / "etc/sacctmgr.script").read_text()
    accounts = dict(re.findall(r"(?im)^add user name=(\S+) DefaultAccount=(\S+)", script))
    site.mkdir()
    (site / "slurm.conf").write_text((tutorial / "etc/slurm.conf").read_text())
    (site / "sacctmgr.cfg").write_text("\n".join(_accounting(script, accounts)) + "\n")
    events = (tutorial / "job_traces/workload_week.events").read_text().splitlines()
    with (site / "jobs.txt").open("w") as dump:
        print(_HEADER, file=dump)
        for number, event in enumerate(events, 1):
            print(number, *_row(event, accounts), sep="|", file=dump)


def _accounting(script: str, accounts: dict[str, str]) -> list[str]:
    def added(kind: str) -> list[str]:
        found = re.findall(rf"^add {kind} name=(\S+) (.*)", script, re.MULTILINE | re.IGNORECASE)
        return [f"{kind} - '{name}':{':'.join(settings.split())}" for name, settings in found]

    users = [f"Parent - '{account}'\nUser - '{user}'" for user, account in accounts.items()]
    return [*added("QOS"), *added("Cluster"), "Parent - 'root'", *added("Account"), *users]


def _row(event: str, accounts: dict[str, str]) -> tuple[object, ...]:
    asked = dict(_OPTION.findall(event.replace("--exclusive", "")))
    submit = datetime(2026, 3, 2) + timedelta(seconds=int(float(asked["dt"])))
    end = submit + timedelta(seconds=float(asked["sim-walltime"]))
    nodes, cpus = int(asked["N"]), int(asked["n"])
    if "--exclusive" in event:
        cpus = max(cpus, nodes * _SMALLEST_NODE)
    tres = [f"cpu={cpus}"]
    if memory := asked.get("mem"):
        tres.append(f"mem={int(memory[:-1]) * nodes}{memory[-1]}")
    if gres := asked.get("gres"):
        tres.append(f"gres/gpu={int(gres.removeprefix('gpu:')) * nodes}")
    owner = asked["uid"], accounts[asked["uid"]], asked["q"], asked["p"]
    times = submit.isoformat(), submit.isoformat(), end.isoformat(), asked["t"]
    return *owner, *times, nodes, cpus, ",".join(tres), asked.get("constraint", "")
