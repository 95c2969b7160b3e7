"""The system of "Increasing efficiency of IaaS-clouds by loading idle capacities with batch jobs".

python -m examples.idle_cloud [REPORT.HTML]

Batch jobs fill what the owners of a 64-host cloud leave, under each of the two controllers.
"""

import sys
from pathlib import Path

from simcore.cluster.spec import uniform_cluster
from simcore.experiments.scenarios import run_scenario
from simcore.reports.charts import Axis, line_chart
from simcore.reports.page import heading, page, table
from simcore.reports.sections import Section
from simcore.scheduling.easy import Easy
from simcore.units import SECOND
from simcore.workloads.cirne import Cirne
from simcore.workloads.injections import Cloud, TimedInjection
from simcore.workloads.scenario import Scenario

JOBS = Cirne(jobs=1500, nodes=40, widest=4, longest="6h", load=0.45).workload(1)
CONTROLLERS = {
    "One at a time": Cloud(
        add_nodes=64, boot_time="5min", controller="one_at_a_time", owner_percent=45, owner_swing=40
    ),
    "At once": Cloud(add_nodes=64, boot_time="5min", owner_percent=45, owner_swing=40),
}


def cloud_section(cloud: Cloud) -> Section:
    scenario = Scenario(seed=1, events=(TimedInjection(do=cloud),))
    return run_scenario(scenario, JOBS, uniform_cluster(4, "easy"), Easy)[1][-1]


def chart(name: str, section: Section) -> str:
    zero = JOBS.arrivals[0].at // SECOND
    curves = {
        label: [(at - zero, nodes) for at, nodes in curve]
        for label, curve in section.curves.items()
    }
    return line_chart(name, curves, Axis("time", "time"), Axis("cloud hosts"), wide=True)


if __name__ == "__main__":
    out = Path(sys.argv[1] if sys.argv[1:] else "idle-cloud.html")
    sections = {name: cloud_section(cloud) for name, cloud in CONTROLLERS.items()}
    rows = [
        [figure, *(f"{section.figures[figure]:,}" for section in sections.values())]
        for figure in sections["At once"].figures
    ]
    blocks = [
        heading("What the owners leave, and how much of it runs jobs"),
        *(chart(name, section) for name, section in sections.items()),
        table("Cost, waiting and idle capacity", ["", *sections], rows),
    ]
    lead = "After Kuchumov's Idle-Utilizer (JINR, 2017): 1,500 jobs on 4 local nodes and a cloud"
    out.write_text(page("Loading a cloud's idle capacity", lead, blocks), "utf-8")
    print(f"Wrote {out}")
