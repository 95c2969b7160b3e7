"""What a student does before and after an upgrade, so that a lab is stored in each kind of task."""

from typing import NamedTuple

FILES = {
    "waits.py": b"""\
import subprocess, time
total = sum(range(10))
name = input("name? ")
time.sleep(60)
print(subprocess.run(["echo", name], capture_output=True, text=True).stdout.strip(), total)
""",
    "sleeps.py": b"import time\nkept = [1, 2, 3]\ntime.sleep(600)\nprint('woke', sum(kept))\n",
    "rounds.sh": b"""\
#!/bin/bash
#SBATCH --time=30 --output=rounds.out
say() { echo "round $1"; }
trap 'echo done' EXIT
declare -A seen
seq 3 | while read -r number; do
    seen[$number]=$(srun sleep 60 < /dev/null; hostname)
    say "$number of ${#seen[@]}"
done
""",
}
END, INTERRUPT, SKIP = "^D", "^C", "^skip"
FILL = "sbatch -N $(sinfo -h -o %D) --exclusive -t 20 --wrap 'sleep 600'"


class Scene(NamedTuple):
    before: list[str]
    after: list[str]
    shows: str


def as_input(inputs, action):
    special = {END: inputs.EndOfInput, INTERRUPT: inputs.Interrupt, SKIP: inputs.SkipUntilDone}
    if action in special:
        return special[action]()
    return inputs.Key(action[5:]) if action.startswith("^key ") else inputs.Line(action)


def piped(command, shows):
    """The command has had two of its four lines."""
    return Scene([f"(printf 'a 1\\nb 2\\n'; sleep 60; printf 'b 2\\nc 3\\n') | {command} > out"],
                 [SKIP, "cat out"], shows)  # fmt: skip


def waiting(line, shows, *, first=()):
    return Scene([*first, line], [SKIP], shows)


SCENES = {
    "loop": waiting("for n in 1 2 3; do sleep 60; echo -n $n; done; echo", "123\n"),
    "read": Scene(['read -r name; echo "hello $name"'], ["you"], "hello you\n"),
    "here-document": Scene(["cat <<END | wc -l", "one"], ["two", "END"], "2\n"),
    "sort": piped("sort -r", "c 3\nb 2\nb 2\na 1\n"),
    "full pipe": waiting("seq 50000 | sort -n | (sleep 60; tail -1)", "50000\n"),
    "seq": waiting("seq 90000 | (sleep 60; wc -l)", "90000\n"),
    "yes": waiting("yes | (sleep 60; head -2)", "y\ny\n"),
    "bc": Scene(["bc -q", "x = 6", "define f(n) { return n * 7 }"], ["f(x)", END], "42\n"),
    "sed by line": piped("sed s/b/x/", "a 1\nx 2\nx 2\nc 3\n"),
    "sed until quit": piped("sed 3q", "a 1\nb 2\nb 2\n"),
    "sed whole": piped("sed -n '$='", "4\n"),
    "awk by line": piped("awk '{print $2}'", "1\n2\n2\n3\n"),
    "awk until exit": piped("awk 'NR == 3 {print; exit}'", "b 2\n"),
    "awk whole": piped("awk '{sum += $2} END {print sum}'", "8\n"),
    "jq": waiting("(echo '[1,'; sleep 60; echo '2]') | jq add", "3\n"),
    "cat": piped("cat", "a 1\nb 2\nb 2\nc 3\n"),
    "cat -n": piped("cat -n", "     4\tc 3\n"),
    "tee": piped("tee copy", "a 1\nb 2\nb 2\nc 3\n"),
    "rev": piped("rev", "1 a\n2 b\n2 b\n3 c\n"),
    "cut": piped("cut -c1", "a\nb\nb\nc\n"),
    "tr": piped("tr a-c A-C", "A 1\nB 2\nB 2\nC 3\n"),
    "grep": piped("grep -n b", "2:b 2\n3:b 2\n"),
    "head": piped("head -3", "a 1\nb 2\nb 2\n"),
    "head all but": piped("head -n -3", "a 1\n"),
    "tail": piped("tail -3", "b 2\nb 2\nc 3\n"),
    "uniq": piped("uniq -c", "      2 b 2\n"),
    "wc": piped("wc -c", "16\n"),
    "wc -L": piped("wc -L", "3\n"),
    "tail -f": Scene(
        ["touch log; (sleep 60; echo late >> log) &", "timeout 90 tail -f log"], [SKIP], "late\n"
    ),
    "rm": Scene(["touch x y; rm -i x y", "y"], ["n", "echo ?"], "y\n"),
    "cp": Scene(["echo new > x; echo old > y; cp -i x y"], ["y", "cat y"], "new\n"),
    "mv": Scene(["echo new > x; echo old > y; mv -i x y"], ["n", "cat y"], "old\n"),
    "find": waiting(r"find . -name 's*.py' -exec sleep 60 \; -print", "./sleeps.py\n"),
    "time": waiting("/usr/bin/time -f %e sleep 60", "60.00\n"),
    "xargs": waiting("echo 1 2 3 | xargs -n1 sh -c 'sleep 60; printf $0'; echo", "123\n"),
    "parallel": waiting("parallel -k -j2 'sleep 60; echo {}' ::: a b c", "a\nb\nc\n"),
    "watch": Scene(["watch date"], [INTERRUPT, "echo left"], "left\n"),
    "less": Scene(["seq 100 | less"], ["^key G", "^key q"], "100"),
    "top": Scene(["top"], ["^key q", "echo left"], "left\n"),
    "python reads": Scene(["python3 waits.py"], ["you", SKIP], "you 45\n"),
    "python sleeps": waiting("python3 sleeps.py; echo $?", "woke 6\n0\n"),
    "python job": Scene(
        ["sbatch -t 20 -o out --wrap 'python3 sleeps.py'", "sleep 100"],
        ["sleep 900; cat out", SKIP],
        "woke 6\n",
    ),
    "job script": Scene(
        ["sbatch rounds.sh", "sleep 100"],
        ["sleep 900; cat rounds.out", SKIP],
        "round 1 of 1\nround 2 of 2\nround 3 of 3\ndone\n",
    ),
    "srun": waiting("srun -n 2 -l sh -c 'sleep 60; echo $SLURM_PROCID' | sort", "0: 0\n1: 1\n"),
    "srun queued": waiting("srun -t 5 echo ran", "ran\n", first=[FILL, "sleep 10"]),
    "srun step waits": Scene(
        [
            "sbatch -n 1 -t 20 -o out --wrap 'srun sleep 300 & sleep 1; srun echo second; wait'",
            "sleep 100",
        ],
        ["sleep 900; cat out", SKIP],
        "second\n",
    ),
    "salloc": Scene(["salloc -t 20", "sleep 10"], ["srun echo inside", SKIP, "exit"], "inside\n"),
    "salloc queued": waiting("salloc -t 5 echo ran", "ran\n", first=[FILL, "sleep 10"]),
    "sbatch reads": Scene(
        ["sbatch -t 5 -o out", "#!/bin/sh"], ["echo ran", END, "sleep 100", "cat out"], "ran\n"
    ),
    "sbatch in a job": Scene(
        [
            "sbatch -t 20 -o out --wrap 'for n in $(seq 99); do sbatch -H rounds.sh; done'",
            "until [ -s out ]; do sleep 0.1; done",
            SKIP,
        ],
        ["sleep 100", "grep -c Submitted out"],
        "99\n",
    ),
    "sbatch --wait": waiting("sbatch -W -t 5 --wrap 'sleep 60; exit 3'; echo $?", "3\n"),
    "scancel": Scene([FILL, "scancel -i --me"], ["y", "sacct -nXo state"], "CANCELLED"),
    "scontrol": Scene(["scontrol"], ["show hostnames n[1-2]", "quit"], "n1\nn2\n"),
    "sacctmgr": Scene(["sacctmgr add account geo"], ["y", "sacctmgr -n show account"], "geo"),
    "squeue": waiting("timeout 100 squeue -i 60", "JOBID"),
    "sinfo": waiting("timeout 100 sinfo -i 60", "PARTITION"),
    "mpirun": Scene(
        [
            "module load openmpi",
            "sbatch -N 4 -t 600 --wrap 'mpirun ./myprogram'",
            "sleep 100",
        ],
        ["sleep 10h", "sacct -nXo state"],
        "COMPLETED",
    ),
}
