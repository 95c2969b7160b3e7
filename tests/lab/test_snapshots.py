from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from simcore.lab import inputs, queries
from simcore.lab.driving import finish, skip_until_jobs_end, type_lines
from simcore.lab.insight.panels import Watcher
from simcore.lab.lab import Lab
from simcore.lab.replying import reply
from simcore.units import MINUTE
from simcore.workloads.injections import Burst, NodeFailure, Reserve, SteadyLoad
from simcore.workloads.load import Load, LoadModel

LINES = [
    "sbatch -N 2 -t 300 --wrap 'for n in 1 2 3; do echo $n $(date; sleep 900); done | cat'",
    "sbatch -N 4 -t 20 --wrap 'srun ./myprogram'",
    "sbatch -a 1-6%2 -t 30 --wrap 'sleep $((RANDOM % 900))'",
    "sbatch -d singleton -J one --mem=2G --wrap ./assemble",
    "srun -t 10 --pty bash",
    "exit",
    "scancel --me",
    "sleep 20m &",
    "sleep 45m",
    "squeue --start; sinfo; sprio; sacct",
    "cat slurm-*",
    "why",
]
INJECTIONS = [Burst(), SteadyLoad(), Reserve(), NodeFailure()]
STEPS = st.one_of(
    st.sampled_from(LINES).map(inputs.Line),
    st.sampled_from(LINES).map(inputs.Line),
    st.sampled_from([inputs.Interrupt(), inputs.SkipToJobEvent(), inputs.SkipUntilDone()]),
    st.builds(inputs.Inject, st.integers(1, 9), st.sampled_from(INJECTIONS)),
    st.integers(1, 200),
)
BUSY = Load(models=(LoadModel(percent=90, warm_up="3h"),))


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(["classic", "campus", "workshop"]), st.lists(STEPS, min_size=4, max_size=14))
def test_a_restored_and_questioned_lab_has_the_same_future(new_lab, cluster, steps):
    lab, other = new_lab(cluster, load=BUSY), new_lab(cluster, load=BUSY)
    stored = {}
    for step in steps:
        input = inputs.AdvanceTo(lab.now + step * MINUTE) if isinstance(step, int) else step
        snapshot = other.snapshot()
        stored |= other.blobs.take_unsaved()
        other = Lab.restore(snapshot, stored.__getitem__)
        Watcher({"schedule", "map", "files"}).changes(other)
        reply(other, queries.WhyWaiting(max(other.world.controller.jobs, default=1)))
        assert finish(other, input) == finish(lab, input)


def test_a_labs_past_stays_out_of_its_snapshot(lab):
    def size_after_more_work():
        for _ in range(3):
            type_lines(lab, "sbatch -a 1-200 --wrap hostname\n" + "echo some text >> log\n" * 60)
            skip_until_jobs_end(lab)
        type_lines(lab, "sleep 1h")
        return len(lab.snapshot())

    first, _, last = (size_after_more_work() for _ in range(3))
    assert (last - first) / 1200 < 10  # bytes for each finished job: the keys of their pages
