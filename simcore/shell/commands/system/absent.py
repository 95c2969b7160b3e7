"""Commands that cannot work in a simulator. Each says so, and what to do instead.

A name with a dot is one that a cluster has only as a module, if at all. It is not in /usr/bin, and
the prompt shows its advice after "command not found".
"""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from simcore.shell.command import Command, declare
from simcore.shell.kernel import Process
from simcore.shell.options import Args

_Explain: TypeAlias = Callable[[str, Process, Args], int]

_USE_MODULES = "'module avail' lists the programs that are installed"
_UPLOAD = "bring files in and out with Upload and Download in the Files panel"


def absent_command(names: str, advice: str) -> Callable[[_Explain], _Explain]:
    def register(explain: _Explain) -> _Explain:
        run, manual = partial(explain, advice), f"{advice[0].upper()}{advice[1:]}."
        for name in names.split():
            summary = "not available in the simulator"
            declare(Command(name, summary, run, manual=manual, raw=True), __name__)
        return explain

    return register


@absent_command(
    ".mosh telnet",
    "this cluster takes logins only by ssh",
)
@absent_command(
    "sattach",
    "the simulator cannot attach to a step; follow its output file with 'tail -f'",
)
@absent_command(
    ".sview",
    "there is no graphical display here; the Nodes and Jobs panels show the same",
)
@absent_command(
    "strigger",
    "the simulator has no triggers; use 'sbatch --dependency' or '--mail-type'",
)
@absent_command(
    "passwd",
    "passwords are only for practice here, and cannot be changed",
)
@absent_command(".svn ping", f"this cluster has no network; {_UPLOAD}")
@absent_command(".cmake", "the simulator has no CMake; run gcc yourself, or write a Makefile")
@absent_command(
    ".apptainer .singularity .docker .podman",
    f"the simulator cannot run containers; {_USE_MODULES}",
)
@absent_command(
    ".apt .apt-get yum dnf",
    f"as on any shared cluster, you are not an administrator; {_USE_MODULES}",
)
@absent_command(
    ".journalctl .systemctl",
    "the simulator has no services; an operator can read dmesg and the logs in /var/log/slurm",
)
@absent_command(
    ".snakemake .nextflow",
    "the simulator has no workflow managers; chain jobs with 'sbatch --dependency'",
)
@absent_command(
    "perl .R .Rscript .julia .matlab .java .jupyter",
    "the simulator runs only C, C++, Python, bash and awk; write it in one of those",
)
@absent_command(
    "strace",
    "the simulator's commands make no system calls to count or trace; try '/usr/bin/time -v'",
)
@absent_command(
    "gdb .valgrind perf .nsys .ncu",
    "simulated programs have no insides to examine; measure them with '/usr/bin/time -v' or seff",
)
@absent_command(
    "xeyes xterm xclock .gnuplot",
    "there is no graphical display here; write results to a file",
)
@absent_command(
    "tmux screen",
    "your terminal is kept when you close the browser, so this is not needed here",
)
@absent_command(
    ".sinteractive",
    "that is a wrapper which some sites add; use 'srun --pty bash' or salloc",
)
@absent_command(
    ".slurm",
    "there is no one command for Slurm; submit with sbatch, srun or salloc, look with squeue, "
    "sinfo, scontrol or sacct, and stop with scancel; each has a man page",
)
@absent_command(
    ".qsub .qstat .qdel .bsub .bjobs",
    "that belongs to another scheduler; Slurm has sbatch, squeue and scancel",
)
@absent_command(
    "crontab at", "there is no cron on the login node; use scrontab or 'sbatch --begin'"
)
@absent_command(
    "chown chgrp setfacl getfacl",
    "yours is the only account on this cluster; chmod sets permissions",
)
@absent_command(
    "fmt iconv install pr csplit strings tput unexpand numactl lstopo",
    "the simulator does not have this command; 'help' lists those that it has",
)
@absent_command("stty", "the simulator has no terminal settings; 'read -s' hides what is typed")
@absent_command("hexdump", "the simulator has no hexdump; use xxd or 'od -c'")
@absent_command(
    "gedit .code",
    "there is no graphical display here; 'edit FILE' opens the browser's editor",
)
def explain(advice: str, proc: Process, args: Args) -> int:
    proc.error(advice)
    return 1
