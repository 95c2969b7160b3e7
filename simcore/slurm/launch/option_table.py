"""Every option of sbatch, srun and salloc, with the variables that can set it."""

from functools import cache
from typing import Final, Literal, TypeAlias

from simcore.shell.options import Option, OptionParser
from simcore.slurm.launch.values import MAIL_TYPES

Tool: TypeAlias = Literal["sbatch", "srun", "salloc"]

_LETTERS: Final = {"sbatch": "b", "srun": "r", "salloc": "a"}
_PREFIXES: Final = {"sbatch": "SBATCH_", "srun": "SLURM_", "salloc": "SALLOC_"}
_NO_EFFECT = "accepted; it has no effect here"
_REFUSED = "not simulated, so refused"

# The tools that have it (b: sbatch, r: srun, a: salloc), its spelling and its help.
# They are sorted by long name: that is the order in which ambiguous options are listed.
_OPTIONS: Final = (
    ("r", "--accel-bind=HOW", _NO_EFFECT),
    ("bra", "-A --account=NAME", "charge the job to this account"),
    ("bra", "--acctg-freq=RATES", _NO_EFFECT),
    ("b", "-a --array=INDEXES", "run once for each index: 1-10, 1,4,7, 0-20:5, 1-100%4"),
    ("b", "--batch=FEATURES", _REFUSED),
    ("bra", "--bb=SPEC", _NO_EFFECT),
    ("bra", "--bbf=FILE", _NO_EFFECT),
    ("r", "--bcast[=PATH]", "no effect, as files are shared; refused with a PATH"),
    ("r", "--bcast-exclude=PATHS", _NO_EFFECT),
    ("bra", "-b --begin=TIME", "start no earlier than this: now+1hour, 16:00, tomorrow"),
    ("a", "--bell", _NO_EFFECT),
    ("bra", "-D --chdir=FOLDER", "run in this folder"),
    ("bra", "--cluster-constraint=LIST", _NO_EFFECT),
    ("bra", "-M --clusters --cluster=NAME", "submit to this cluster"),
    ("bra", "--comment=TEXT", "keep a note with the job"),
    ("r", "--compress[=TYPE]", _NO_EFFECT),
    ("bra", "-C --constraint=FEATURES", "only nodes with these features: a, a&b, a|b"),
    ("bra", "--container=BUNDLE", _REFUSED),
    ("bra", "--container-id=ID", _NO_EFFECT),
    ("bra", "--contiguous", "only neighbouring nodes"),
    ("bra", "-S --core-spec=COUNT", "ignored with a warning, as on most clusters"),
    ("bra", "--cores-per-socket=COUNT", "only nodes with at least this many cores a socket"),
    ("r", "--cpu-bind --cpu_bind=HOW", _NO_EFFECT),
    ("bra", "--cpu-freq=SPEED", _NO_EFFECT),
    ("bra", "--cpus-per-gpu=COUNT", "CPUs for each GPU"),
    ("bra", "-c --cpus-per-task=COUNT", "CPUs for each task, for its threads"),
    ("bra", "--deadline=TIME", "give up unless the job can end by then"),
    ("bra", "--delay-boot=TIME", _NO_EFFECT),
    ("bra", "-d --dependency=LIST", "wait for other jobs: afterok:ID, afterany:ID, singleton"),
    ("r", "-X --disable-status", "let the first Ctrl-C reach the tasks"),
    ("bra", "-m --distribution=HOW", "deal ranks to nodes: block, cyclic or plane=SIZE"),
    ("r", "--epilog=PROGRAM", _REFUSED),
    ("br", "-e --error=PATTERN", "write standard error to this file"),
    ("r", "--exact", "give the step only the CPUs that it asks for"),
    ("bra", "-x --exclude=NODES", "never use these nodes"),
    ("bra", "--exclusive[=WHO]", "share no node with other jobs; for a step, as --exact"),
    ("br", "--export=VARIABLES", "what the job inherits: ALL, NONE or NAME[=VALUE],..."),
    ("b", "--export-file=FILE", "take the environment from this file"),
    ("bra", "--extra=TEXT", "keep a further note with the job"),
    ("bra", "-B --extra-node-info=S:C:T", "only nodes with this many sockets, cores and threads"),
    ("ba", "--get-user-env[=HOW]", "add the variables that your login files set"),
    ("bra", "--gid=GROUP", "for root only"),
    ("bra", "--gpu-bind=HOW", "which GPUs a task sees: none, closest, per_task:N, single:N"),
    ("bra", "--gpu-freq=SPEED", _NO_EFFECT),
    ("bra", "-G --gpus=[TYPE:]COUNT", "GPUs for the whole job"),
    ("bra", "--gpus-per-node=[TYPE:]COUNT", "GPUs on each node"),
    ("bra", "--gpus-per-socket=[TYPE:]COUNT", "GPUs for each of --sockets-per-node"),
    ("bra", "--gpus-per-task=[TYPE:]COUNT", "GPUs for each task"),
    ("bra", "--gres=LIST", "generic resources on each node: gpu:2, gpu:TYPE:1"),
    ("bra", "--gres-flags=FLAG", _NO_EFFECT),
    ("bra", "-h --help", "show this help"),
    ("r", "--het-group --pack-group=LIST", "run in these parts of a heterogeneous job"),
    ("bra", "--hint=HINT", "nomultithread: use one thread of each core"),
    ("bra", "-H --hold", "keep the job waiting until it is released"),
    ("b", "--ignore-pbs", "do not read #PBS and #BSUB lines"),
    ("ra", "-I --immediate[=SECONDS]", "give up unless the job starts at once, or this soon"),
    ("br", "-i --input=PATTERN", "read standard input from this file"),
    ("bra", "-J --job-name=NAME", "name the job"),
    ("r", "--jobid=ID", "run a step in this job"),
    ("a", "-K --kill-command[=SIGNAL]", "signal the command when the allocation is revoked"),
    ("r", "-K --kill-on-bad-exit[=0|1]", "end the step when any task fails"),
    ("b", "--kill-on-invalid-dep=yes|no", "cancel the job if its dependency can never be met"),
    ("r", "-l --label", "put the task's number before each line of output"),
    ("bra", "-L --licenses=LIST", "licences that the job needs"),
    ("bra", "--mail-type=EVENTS", "send mail at BEGIN, END, FAIL, ALL, ...; read it with mail"),
    ("bra", "--mail-user=ADDRESS", "address the mail to this user"),
    ("bra", "--mcs-label=LABEL", _NO_EFFECT),
    ("bra", "--mem=SIZE", "memory on each node: 500M, 4G, or 0 for all of it"),
    ("bra", "--mem-bind=HOW", _NO_EFFECT),
    ("bra", "--mem-per-cpu=SIZE", "memory for each CPU"),
    ("bra", "--mem-per-gpu=SIZE", "memory for each GPU"),
    ("bra", "--mem-update=MARGIN", _REFUSED),
    ("bra", "--mincpus=COUNT", "at least this many CPUs on each node"),
    ("r", "--mpi=TYPE", "list, or the plugin that starts MPI ranks"),
    ("r", "--msg-timeout=SECONDS", _NO_EFFECT),
    ("r", "--multi-prog", "read a command for each task from a file"),
    ("bra", "--network=SPEC", _NO_EFFECT),
    ("bra", "--nice[=AMOUNT]", "lower the job's priority, by 100 if no amount is given"),
    ("r", "-Z --no-allocate", "for root only"),
    ("a", "--no-bell", _NO_EFFECT),
    ("bra", "-k --no-kill[=off]", "keep the job if one of its nodes fails"),
    ("b", "--no-requeue", "never put the job back in the queue"),
    ("a", "--no-shell", "hold the allocation and run no command"),
    ("bra", "-F --nodefile=FILE", "use the nodes named in this file"),
    ("bra", "-w --nodelist=NODES", "use these nodes"),
    ("bra", "-N --nodes=MIN[-MAX]", "how many nodes"),
    ("bra", "-n --ntasks=COUNT", "how many tasks: processes, or MPI ranks"),
    ("bra", "--ntasks-per-core=COUNT", "at most this many tasks on a core"),
    ("bra", "--ntasks-per-gpu=COUNT", "tasks for each GPU"),
    ("bra", "--ntasks-per-node=COUNT", "tasks on each node"),
    ("bra", "--ntasks-per-socket=COUNT", "at most this many tasks on a socket"),
    ("bra", "--ntasks-per-tres=COUNT", ""),
    ("bra", "--oom-kill-step[=0|1]", "0 is the default; 1 is not simulated"),
    ("br", "--open-mode=MODE", "append to output files, or truncate them"),
    ("br", "-o --output=PATTERN", "write output here: %j job, %x name, %A_%a array task"),
    ("bra", "-O --overcommit", "allow more tasks than CPUs"),
    ("r", "--overlap", "let the step share CPUs and memory with other steps"),
    ("bra", "-s --oversubscribe", "undo an earlier --exclusive"),
    ("b", "--parsable", "print only the job's id"),
    ("bra", "-p --partition=NAMES", "run in this partition, or the first of these to be free"),
    ("bra", "--power=FLAGS", _NO_EFFECT),
    ("bra", "--prefer=FEATURES", "use nodes with these features if they are free"),
    ("r", "-E --preserve-env", "keep the job's task and node counts in the environment"),
    ("bra", "--priority=VALUE", "no effect for an ordinary user"),
    ("bra", "--profile=WHAT", _NO_EFFECT),
    ("r", "--prolog=PROGRAM", _REFUSED),
    ("br", "--propagate[=LIMITS]", _NO_EFFECT),
    ("r", "--pty", "give the terminal to task 0, as in: srun --pty bash"),
    ("bra", "-q --qos=NAME", "quality of service"),
    ("bra", "-Q --quiet", "print errors only"),
    ("r", "--quit-on-interrupt", "end the step at the first Ctrl-C"),
    ("bra", "--reboot", "for administrators only"),
    ("r", "-r --relative=N", "start from the job's node number N"),
    ("b", "--requeue[=expedite]", "put the job back in the queue if a node fails"),
    ("bra", "--reservation=NAME", "run in this reservation"),
    ("r", "--resv-ports[=COUNT]", _NO_EFFECT),
    ("bra", "--segment=NODES", _NO_EFFECT),
    ("r", "--send-libs[=yes|no]", _NO_EFFECT),
    ("bra", "--signal=[B:]SIGNAL[@SECONDS]", "warn the steps, or B: the script, of the limit"),
    ("r", "--slurmd-debug=LEVEL", _NO_EFFECT),
    ("bra", "--sockets-per-node=COUNT", "only nodes with at least this many sockets"),
    ("bra", "--spread-job", "spread the tasks evenly over the nodes"),
    ("bra", "--stepmgr", _NO_EFFECT),
    ("bra", "--switches=COUNT", _NO_EFFECT),
    ("r", "--task-epilog=PROGRAM", _REFUSED),
    ("r", "--task-prolog=PROGRAM", _REFUSED),
    ("bra", "--tasks-per-node=COUNT", ""),
    ("br", "--test-only", "say when the job would start, and do not submit it"),
    ("bra", "--thread-spec=COUNT", "ignored with a warning, as on most clusters"),
    ("r", "-T --threads=COUNT", _NO_EFFECT),
    ("bra", "--threads-per-core=COUNT", "use this many threads of each core"),
    ("bra", "-t --time=LIMIT", "time limit: MINUTES, M:S, H:M:S, DAYS-H, DAYS-H:M:S"),
    ("bra", "--time-min=LIMIT", "accept a limit as short as this, to start sooner"),
    ("bra", "--tmp=SIZE", "only nodes with this much temporary disk"),
    ("bra", "--tres-bind=gres/gpu:HOW", "the same as --gpu-bind=HOW"),
    ("bra", "--tres-per-task=LIST", "CPUs and GPUs for each task: cpu=4,gres/gpu=1"),
    ("bra", "--uid=USER", "for root only"),
    ("r", "-u --unbuffered", _NO_EFFECT),
    ("bra", "--usage", "show a summary of the options"),
    ("bra", "--use-min-nodes", "take the fewest nodes of a range"),
    ("bra", "-v --verbose", "list the options that were set"),
    ("bra", "-V --version", "show the version"),
    ("b", "-W --wait", "wait for the job to end, and exit with its status"),
    ("r", "-W --wait=SECONDS", "end the step this long after its first task ends"),
    ("ba", "--wait-all-nodes=0|1", _NO_EFFECT),
    ("bra", "--wckey=KEY", "label the job for accounting"),
    ("r", "--whole", ""),
    ("b", "--wrap=COMMAND", "run this line instead of a script"),
    ("ra", "--x11[=WHICH]", "forward X11, which needs a display"),
)
_COMPLETIONS: Final[dict[str, str | tuple[str, ...]]] = {
    **dict.fromkeys(("bbf", "error", "export-file", "input", "nodefile", "output"), "path"),
    **dict.fromkeys(("exclude", "nodelist"), "node"),
    **{key: key for key in ("account", "partition", "qos")},
    "chdir": "folder",
    "distribution": ("block", "cyclic", "plane="),
    "jobid": "job",
    "mail-type": ("ALL", "NONE", *MAIL_TYPES),
    "open-mode": ("append", "truncate"),
}

# Options whose variable is the tool's prefix and the option's name in capitals.
_PLAINLY_NAMED: Final = {
    "bra": "account acctg-freq clusters constraint core-spec cpus-per-gpu delay-boot exclusive "
    "gpu-bind gpu-freq gpus gpus-per-node gpus-per-task gres gres-flags hint mem-bind "
    "mem-per-cpu mem-per-gpu network no-kill overcommit partition power profile qos reservation "
    "signal spread-job thread-spec threads-per-core tres-per-task use-min-nodes wckey",
    "br": "distribution job-name open-mode wait",
    "ba": "container wait-all-nodes",
    "ra": "immediate",
    "b": "batch error export get-user-env ignore-pbs input no-requeue output requeue",
    "r": "bcast cpu-bind dependency disable-status epilog exact ntasks ntasks-per-core "
    "ntasks-per-gpu ntasks-per-node ntasks-per-socket overlap prolog task-epilog task-prolog",
}
_OTHERWISE_NAMED: Final = {
    "sbatch": {"SBATCH_ARRAY_INX": "array"},
    "salloc": {"SALLOC_KILL_CMD": "kill-command"},
    "srun": {
        "SLURM_NPROCS": "ntasks",
        "SLURM_NNODES": "nodes",
        "SLURM_JOB_NUM_NODES": "nodes",
        "SLURM_JOBID": "jobid",
        "SLURM_JOB_ID": "jobid",
        "SLURM_EXPORT_ENV": "export",
        "SRUN_EXPORT_ENV": "export",
        "SLURM_KILL_BAD_EXIT": "kill-on-bad-exit",
        "SLURM_LABELIO": "label",
        "SLURM_MPI_TYPE": "mpi",
        "SLURM_REMOTE_CWD": "chdir",
        "SLURM_WORKING_DIR": "chdir",
        "SLURM_STDERRMODE": "error",
        "SLURM_STDINMODE": "input",
        "SLURM_STDOUTMODE": "output",
        "SLURM_STEP_GRES": "gres",
        "SRUN_CONTAINER": "container",
        "SLURM_CPUS_PER_TASK": "cpus-per-task",
    },
}


@cache
def parser_of(tool: Tool) -> OptionParser:
    options = [Option(spec, text) for tools, spec, text in _OPTIONS if _LETTERS[tool] in tools]
    for option in options:
        option.complete = _COMPLETIONS.get(option.key, "")
    return OptionParser(options, in_order=True)


@cache
def variables_of(tool: Tool) -> dict[str, str]:
    """The option that each input variable sets. Of two for one option, the later wins."""
    prefix = _PREFIXES[tool]
    lists = [keys for tools, keys in _PLAINLY_NAMED.items() if _LETTERS[tool] in tools]
    return {
        "SLURM_CLUSTERS": "clusters",
        "SLURM_HINT": "hint",
        f"{prefix}MEM_PER_NODE": "mem",
        f"{prefix}TIMELIMIT": "time",
        **_OTHERWISE_NAMED[tool],
        **{prefix + key.upper().replace("-", "_"): key for key in " ".join(lists).split()},
    }
