"""Whatever a student does, a lab's memory stays bounded and the lab stays usable."""

import subprocess
import sys
from random import Random

import pytest

from simcore.lab.driving import finish, printed, type_lines
from simcore.lab.inputs import Interrupt, Line
from simcore.shell.kernel import memory

MEMORY_CAP = 700 << 20
# Each makes or keeps something large. {} is a size in bytes, and then a count.
HOARDS = [
    "x=$(printf %0{}d 1); for i in $(seq {}); do (sleep 1h; : $x) & done",
    "sbatch -t 60 --mem=10M --wrap 'x=$(printf %0{}d 1); sleep 30m' -a 1-{}; sleep 1m",
    "yes | head -c {} > data; sbatch -t 60 --mem=10M --wrap 'x=$(<data); sleep 30m' -a 1-{}",
    "yes abc | head -c {} > words; for i in $(seq {}); do (a=($(<words)); sleep 1h) & done",
    "yes abc | head -c {} > words; for i in $(seq {}); do (cat words; sleep 1h) | sort & done",
    "x=$(printf %0{}d 1); for i in $(seq {}); do echo $x | sleep 1h & done",
    "x=$(printf %0{}d 1); for i in $(seq {}); do sleep 1h <<< $i$x & done",
    "x=$(printf %0{}d 1); for i in $(seq {}); do history -s $i$x; alias a$i=$i$x; done",
    'x=$(printf %0{}d 1); for i in $(seq {}); do eval "f$i() {{ : $x; }}"; done',
    "x=$(printf %0{}d 1); for i in $(seq {}); do set -- $@ $x; done",
    "head -c {} /dev/urandom > f; for i in $(seq {}); do cp f f$i; done",
    "n={}; for i in $(seq {}); do head -c $n /dev/urandom > f; python3 -c pass; done",
    "n={}; for i in $(seq {}); do head -c $n /dev/zero | tr '\\0' y; done",
    "n={}; for i in $(seq {}); do head -c $n /dev/zero | gzip | gunzip | tail -c 9999999 & done",
]
STUDENT = """
import resource, sys
from simcore.cluster.conf.builtin import builtin_cluster
from simcore.lab.driving import carry_on, finish, printed, type_lines
from simcore.lab.inputs import Interrupt, Line
from simcore.lab.setup import Setup, create_lab

resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[1]),) * 2)
lab, _ = create_lab(Setup(builtin_cluster("campus")))
for line in sys.argv[2:]:
    lab.apply(Line(line))
    for _ in range(150):
        if more := carry_on(lab):
            lab.apply(more, fuel=50_000)
    lab = lab.copy()
    lab.apply(Interrupt())
finish(lab, Line("scancel --me; kill -9 $(jobs -p)"))
print(printed(type_lines(lab, "echo alive")))
"""


@pytest.mark.parametrize("seed", range(len(HOARDS) // 2))
def test_a_lab_survives_hoarding_under_a_memory_cap(seed):
    chance = Random(seed)
    lines = [
        hoard.format(chance.randint(3, 15) * 10**6, chance.randint(100, 300))
        for hoard in chance.sample(HOARDS[2 * seed : 2 * seed + 2], 2)
    ]
    command = [sys.executable, "-c", STUDENT, str(MEMORY_CAP), *lines]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "alive" in ended.stdout.splitlines(), (lines, ended.stderr[-2000:])


@pytest.fixture
def small_lab(lab, monkeypatch):
    monkeypatch.setattr(memory, "LIMIT", 2 << 20)
    lab.world.kernel._tables.memory.weigh_above = memory.LIMIT
    return lab


def test_the_largest_job_is_stopped_and_the_others_go_on(small_lab):
    output = type_lines(
        small_lab,
        """sbatch -t 60 -o small --wrap 'sleep 30m; echo done'
        sbatch -t 60 -o large --wrap 'x=$(printf %03000000d 1); sleep 30m; echo done'
        sleep 1h; cat small large""",
    )
    assert printed(output).splitlines()[2:] == [
        "done",
        "batchlab: stopped: the lab's processes hold more than 2 MB (a limit of the simulator)",
    ]


def test_memory_that_is_given_back_can_be_used_again(small_lab):
    line = "for i in {1..30}; do (x=$(printf %0500000d 1); sleep 1; echo ${#x}); done | uniq -c"
    assert printed(type_lines(small_lab, line)).split() == ["30", "500000"]


def test_a_restored_lab_stops_the_same_processes(small_lab):
    line = Line("for i in {1..9}; do (x=$(printf %0${i}00000d 1); sleep 1h) & done")
    finish(small_lab, line)
    twin = small_lab.copy()
    assert finish(twin, line) == finish(small_lab, line)
    assert twin.memory - twin.blobs.size == small_lab.memory - small_lab.blobs.size


def test_lines_that_wait_to_be_read_are_bounded_in_size(lab):
    finish(lab, Line("sleep 1h | sleep 1h"))
    notices = [event for _ in range(50) for event in finish(lab, Line("#" * 99_999))]
    assert "at most 2,000 lines or 4 MB can wait" in notices[-1].text
    finish(lab, Interrupt())
    assert printed(type_lines(lab, "echo alive")) == "alive\n"
