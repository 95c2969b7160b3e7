"""scontrol show config. settings.txt has Slurm's keys in its order, with their defaults."""

from importlib.resources import files

from simcore.cluster.conf.writer import plain_settings
from simcore.slurm import RELEASE
from simcore.slurm.text.tres import tracked_tres
from simcore.slurm.views.view import NULL, View

_MULTIFACTOR_ONLY = (
    *("PriorityWeight", "PriorityDecay", "PriorityCalc"),
    *("PriorityFavor", "PriorityFlags", "PriorityMaxAge", "PriorityUsage"),
)


def ping_line(view: View) -> str:
    return f"Slurmctld(primary) at {view.spec.login_node} is UP"


def _simulated(view: View) -> dict[str, object]:
    controller, spec = view.controller, view.spec
    values = plain_settings(spec, defaults=True)
    return {
        **values,
        "AccountingStorageHost": spec.login_node,
        "AccountingStorageTRES": ",".join(tracked_tres(spec)),
        "BOOT_TIME": view.date(controller.started_at),
        "JobCompType": "jobcomp/filetxt" if controller.operators else NULL,
        "MaxDBDMsgs": max(10_000, 2 * spec.settings.max_job_count + 4 * controller.nodes.count),
        "MaxNodeCount": controller.nodes.count,
        "NEXT_JOB_ID": controller.next_id,
        "PriorityFavorSmall": values["PriorityFavorSmall"].lower(),
        "SlurmctldHost[0]": spec.login_node,
        "SLURM_VERSION": RELEASE,
        "TaskPlugin": spec.extra.get("TaskPlugin", NULL),
        "SuspendTime": values["SuspendTime"] + " sec" * (values["SuspendTime"] != "INFINITE"),
    }


def show_config(view: View, _: str | None) -> int:
    simulated = _simulated(view)
    hidden = {
        f"{stem}MemPer{'Node' if simulated[f'{stem}MemPerCPU'] != 'UNLIMITED' else 'CPU'}"
        for stem in ("Def", "Max")
    }
    lines = [f"Configuration data as of {view.date(view.now)}"]
    for line in (files("simcore.slurm.views") / "settings.txt").read_text("utf-8").splitlines():
        name, _, value = line.partition("=")
        if name in simulated:
            unit = value[-4:] if value.endswith((" sec", " min")) else ""
            value = f"{simulated[name]}{unit}"
        unused = name.startswith(_MULTIFACTOR_ONLY) and not view.spec.settings.priority.multifactor
        if not unused and name not in hidden:
            lines.append(f"{name:23} = {value}")
    view.proc.print("\n".join([*lines, "", ping_line(view)]))
    return 0
