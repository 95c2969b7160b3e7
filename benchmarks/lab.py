"""CPU time of work inside one lab: `python -m benchmarks.lab`."""

import resource
import subprocess
import sys
from statistics import median
from time import process_time

from simcore.cluster.conf.builtin import builtin_cluster
from simcore.lab.driving import skip_until_jobs_end, type_lines
from simcore.lab.lab import Lab
from simcore.lab.setup import Setup, create_lab
from simcore.workloads.load import ListedJob, Load

EVERYDAY = (
    "ls -l",
    "cat /etc/os-release",
    "echo $USER",
    "grep Name /etc/slurm/slurm.conf",
    "sinfo",
)


def milliseconds(work, repeats=1):
    times = []
    for _ in range(repeats):
        began = process_time()
        work()
        times.append((process_time() - began) * 1000)
    return median(times)


def new_lab(**setup):
    return create_lab(Setup(builtin_cluster("campus"), **setup))[0]


def report_commands(title, lab):
    lines = (*EVERYDAY, "squeue", "sbatch -H --wrap true; scancel --me")
    print(title)
    for line in lines:
        print(f"  {line:<40}{milliseconds(lambda line=line: type_lines(lab, line), 51):8.2f} ms")
    snapshot = lab.snapshot()
    saving = milliseconds(lab.snapshot, 11)
    restoring = milliseconds(lambda: Lab.restore(snapshot, lab.blobs.get), 11)
    print(
        f"  snapshot: {len(snapshot):,} B, saved in {saving:.2f} ms, loaded in {restoring:.2f} ms"
    )


def aged_lab():
    lab = new_lab()
    type_lines(lab, "mkdir out")
    for _ in range(50):
        type_lines(lab, "sbatch -a 1-100 -o out/%j --wrap hostname\n" + "echo text >> log\n" * 199)
        skip_until_jobs_end(lab)
        type_lines(lab, "sleep 10m")
        lab.snapshot()
    return lab


def array():
    lab = new_lab()
    type_lines(lab, "sbatch -a 1-1000 --wait --wrap 'echo task $SLURM_ARRAY_TASK_ID; sleep 30'")
    assert [job.state for job in lab.own_jobs(1000)] == ["COMPLETED"] * 1000


def start_up():
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return (usage.ru_utime + usage.ru_stime) * 1000

    before = spent()
    subprocess.run([sys.executable, "-m", "classroom.entry", "shell", "-c", "true"], check=True)
    return spent() - before


def main():
    report_commands("A new lab", new_lab())
    report_commands("After 10,000 commands and 5,000 finished jobs", aged_lab())
    crowded = new_lab(load=Load(jobs=(ListedJob(limit="1h", cpus_per_node=4, count=1000),)))
    print(
        f"squeue over 1,000 jobs: {milliseconds(lambda: type_lines(crowded, 'squeue'), 11):.1f} ms"
    )
    print(f"A 1,000-task array, from submission to end: {milliseconds(array, 3):.0f} ms")
    print(f"batchlab shell -c true: {median(start_up() for _ in range(5)):.0f} ms")


if __name__ == "__main__":
    main()
