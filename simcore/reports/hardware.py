"""What a scenario's hardware did, for the summary and the report."""

from simcore.hardware.outcomes import Outcome
from simcore.reports.sections import Section
from simcore.units import HOUR, SECOND, Millis
from simcore.workloads.replaying import Schedule
from simcore.workloads.scenario import GIVEN_UP, ScenarioController


def hardware_sections(schedule: Schedule, controller: ScenarioController) -> list[Section]:
    return [
        _faults(schedule, controller),
        *([_cloud(schedule, controller)] if controller.simulated.state.cloud else []),
    ]


def _faults(schedule: Schedule, controller: ScenarioController) -> Section:
    counts = controller.simulated.state.counts
    restarted = {job.id: job.restarts for job in schedule.jobs if job.restarts}
    runs = controller.history(restarted, duplicates=True) if restarted else []
    lost = [run for run in runs if run.restarts < restarted.get(run.id, 0)]
    figures: dict[str, float | str] = {
        **{f"outcome {name}": counts[name] for name in Outcome.known if name in counts},
        **{
            name: counts[name]
            for name in ("failed prologs", "failed epilogs", GIVEN_UP)
            if name in counts
        },
        "node failures": counts.get("node failures", 0),
        "dead (node-hours)": _hours(controller.meter.totals.dead),
        "requeues": sum(restarted.values()),
        "work lost to requeues (node-hours)": _hours(
            sum(run.node_count * run.elapsed(controller.now) for run in lost)
        ),
    }
    curves = {"dead nodes": _curve(controller, "dead")} if "node failures" in counts else {}
    return Section("Hardware", figures, curves)


def _cloud(schedule: Schedule, controller: ScenarioController) -> Section:
    meter, counts = controller.meter, controller.simulated.state.counts
    pairs = zip(schedule.arrivals, schedule.jobs, strict=True)
    waits = [(job.start or 0) - arrival.at for arrival, job in pairs if job.nodes]
    figures: dict[str, float | str] = {
        "cost (credits)": round(meter.cost, 2),
        "waiting (job-hours)": _hours(sum(waits)),
        "cloud up (node-hours)": _hours(meter.totals.up),
        "cloud busy (node-hours)": _hours(meter.totals.busy),
        "idle capacity (node-hours)": _hours(meter.totals.spare),
        "idle capacity put to use (%)": round(100 * meter.used, 1),
        "boots": counts.get("boots", 0),
        "failed boots": counts.get("failed boots", 0),
        "hosts reclaimed": counts.get("reclaimed", 0),
    }
    names = {"idle capacity": "spare", "nodes up": "up", "nodes busy": "busy"}
    return Section(
        "Cloud", figures, {name: _curve(controller, level) for name, level in names.items()}
    )


def _hours(time: Millis) -> float:
    return round(time / HOUR, 2)


def _curve(controller: ScenarioController, level: str) -> list[tuple[int, float]]:
    readings = [
        each for each in controller.simulated.readings or () if each.at <= controller.meter.at
    ]
    steps = {controller.zero // SECOND: 0} | {
        max(each.at, controller.zero) // SECOND: getattr(each.levels, level)
        for each in (*readings, controller.meter)
    }
    return list(steps.items())
