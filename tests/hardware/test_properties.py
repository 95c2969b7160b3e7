"""Random workloads, faults, elasticity and snapshots, all at once."""

from collections import Counter
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import msgpack
from msgspec.structs import replace

from simcore.cluster.requests import ArrayRequest, Dependency, DependencyKind
from simcore.cluster.spec import uniform_cluster
from simcore.experiments.scenarios import read_scenario_file, run_scenario
from simcore.hardware.outcomes import Outcome
from simcore.hardware.work import Work
from simcore.lab import inputs
from simcore.lab.driving import finish, type_lines
from simcore.lab.setup import TIME_ZERO, Setup, create_lab
from simcore.scheduling.policies import POLICIES, built_in
from simcore.units import DAY, HOUR, MINUTE, SECOND
from simcore.workloads import injections as do
from simcore.workloads.load import Booking
from simcore.workloads.scenario import Scenario, play
from simcore.workloads.workload import Arrival, Workload
from tests.engine.clusters import SHARED, request

seeds, policies = st.integers(0, 10**6), st.sampled_from(list(POLICIES))


def random_cluster(random, policy):
    return replace(random.choice([SHARED, uniform_cluster(8, policy, 4)]), policy=policy)


def random_workload(random, jobs=30):
    arrivals, at = [], 0
    for number in range(1, jobs + 1):
        at += random.choice([0, 0, 1, 60, 300]) * SECOND
        options = {
            "min_nodes": random.randint(1, 4),
            "cpus_per_task": random.randint(1, 4),
            "exclusive": True,
            "requeue": False,
            "no_kill": True,
            "array": ArrayRequest((1, 2, 3), random.randint(0, 2)),
            "dependencies": (Dependency(DependencyKind.AFTER_ANY, number - 1),)[: number - 1],
        }
        chosen = {name: value for name, value in options.items() if random.random() < 0.25}
        work = Work(random.choice([0, 1, 60, 300, 600, 1500]) * SECOND)
        arrivals.append(
            Arrival(number, at, request(random.randint(5, 40), "alice", **chosen), work)
        )
    return Workload(arrivals)


def random_events(random):
    """Every fault is repaired, so that every job can end."""
    repair = {"repair_minutes": random.choice([1, 5, 30])}
    node, rack_size = f"node0{random.randint(1, 8)}", random.choice([1, 4])
    outcomes = [
        do.JobOutcome(outcome, **share, **repair)
        for outcome in sorted(Outcome.known)
        for share in [
            random.choice([{"percent": 10}, {"count": 2}, {"percent": 30, "nodes": node}])
        ]
    ]
    cloud = do.Cloud(
        add_nodes=4,
        boot_time=random.choice([0, 60, 200]),
        boot_failure_percent=random.choice([0, 30]),
        cap=random.choice([None, 3]),
        controller=random.choice(["at_once", "one_at_a_time"]),
        remove_timeout=random.choice([0, 120]),
        owner_percent=random.choice([0, 40]),
        owner_swing=random.choice([0, 60]),
        owner_interval="7min",
        **repair,
    )
    others = [
        do.NodeFailure(random.choice(["", node]), rack_size=rack_size, **repair),
        do.RandomFailures("6h", rack_size=rack_size, minutes=600, **repair),
        do.Drain(node, minutes=20),
        do.ResumeNodes(),
        do.Reserve(node, 10, 20),
        do.Prolog(random.choice([0, 20]), random.choice([0, 10]), **repair),
        do.Epilog(random.choice([0, 20]), random.choice([0, 10]), **repair),
        do.Blocks((1, 2, 4)),
        do.Burst(3, 2, 20),
    ]
    events = [
        (random.randint(0, 20) * 60, each) for each in outcomes + others if random.random() < 0.5
    ]
    if random.random() < 0.7:
        events += [(0, cloud), (random.randint(1, 40) * 60, do.Reclaim(2, 15))]
    return events


def random_scenario(random):
    events = tuple(do.TimedInjection(at=at, do=each) for at, each in random_events(random))
    return Scenario(seed=random.randrange(100), events=events)


def history(controller):
    runs = controller.history(duplicates=True)
    return [(job.id, job.restarts, job.state, job.start, job.end, job.nodes) for job in runs]


def assert_each_job_ended_once(controller):
    runs = controller.history(duplicates=True)
    assert all(job.finished and not job.completing for job in runs)
    assert max(Counter((job.id, job.restarts) for job in runs).values()) == 1
    assert Counter(job.id for job in runs) == {j.id: j.restarts + 1 for j in controller.history()}
    assert not controller.running


@settings(max_examples=40, deadline=None)
@given(seeds, policies)
def test_every_job_of_a_replay_ends_once_and_its_fault_trace_repeats_it(
    tmp_path_factory, seed, policy
):
    random = Random(seed)
    spec, workload, scenario = (
        random_cluster(random, policy),
        random_workload(random),
        random_scenario(random),
    )
    schedule, sections = run_scenario(scenario, workload, spec, built_in(policy), record=True)
    assert len(schedule.jobs) == len(workload.arrivals)
    again, stage = play(scenario, workload, spec)
    assert history(again.controller) == history(schedule.controller)
    trace = tmp_path_factory.mktemp("trace") / "faults.jsonl"
    trace.write_bytes(sections[0].files["faults"])
    recorded = read_scenario_file(trace)
    assert history(play(recorded, workload, spec)[1]) == history(stage)
    assert len(play(recorded, random_workload(random), spec)[0].jobs) == len(workload.arrivals)
    stage.advance(stage.now + HOUR)
    assert_each_job_ended_once(stage)


def random_order(random):
    node = random.choice(["node01", "node02", "cloud01", "cloud[01-04]"])
    state = random.choice(["DRAIN", "DOWN", "RESUME", "UNDRAIN", "POWER_UP", "POWER_DOWN_FORCE"])
    update = f"scontrol update NodeName={node} State={state} Reason=test"
    job = random.randint(1, 25)
    return random.choice(
        [update, update, f"scancel {job}", f"scontrol requeue {job}", "scontrol reconfigure"]
    )


def live(seed, policy, snapshots):
    random = Random(seed)
    arrivals = [
        each for each in random_workload(random, 15).arrivals if not each.request.dependencies
    ]
    bookings = [Booking(TIME_ZERO + each.at, each.request, each.work) for each in arrivals]
    spec = random_cluster(random, policy)
    lab, _ = create_lab(Setup(spec, seed=seed, bookings=bookings, operator=True))
    for number, (at, injection) in enumerate(random_events(random)):
        finish(lab, inputs.Inject(number, injection, at * SECOND))
    for _ in range(12):
        nodes, seconds = random.randint(1, 3), random.randint(1, 900)
        type_lines(lab, f"sbatch -N {nodes} -t 10 --wrap 'srun sleep {seconds}'")
        type_lines(lab, random_order(random))
        finish(lab, inputs.AdvanceTo(lab.now + random.randint(0, 6) * MINUTE))
        lab = lab.copy() if snapshots else lab
    for _ in range(4):
        for name in lab.world.controller.nodes.names:
            type_lines(lab, f"scontrol update NodeName={name} State=IDLE")
            type_lines(lab, f"scontrol update NodeName={name} State=POWER_UP")
        type_lines(lab, "for id in $(squeue -h -t PD -o %A); do scontrol release $id; done")
        finish(lab, inputs.AdvanceTo(lab.now + DAY // 6))
    return lab.world.controller


@settings(max_examples=20, deadline=None)
@given(seeds, policies)
def test_a_lab_has_the_same_history_however_often_it_is_saved_and_restored(seed, policy):
    straight, restored = live(seed, policy, False), live(seed, policy, True)
    assert_each_job_ended_once(straight)
    assert history(restored) == history(straight)
    assert msgpack.encode(restored.freeze().conditions) == msgpack.encode(
        straight.freeze().conditions
    )
