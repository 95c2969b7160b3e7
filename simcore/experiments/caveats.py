"""Names what could have changed a replay's answer, and was not used."""

import re
from typing import Final

from simcore.cluster.spec import ClusterSpec, Limits
from simcore.cluster.twin import Twin
from simcore.scheduling.demands import named_gres
from simcore.workloads.replaying import Schedule
from simcore.workloads.workload import Workload, jobs_text, names_text

# Settings about daemons, files, logs and what happens inside a job. Any other may matter.
_IRRELEVANT: Final = r"""(?ix)
    auth | cred | crypto | slurm(ctl)?d?(user|port|addr|param|spool|pid|syslog|timeout)
    | control | backup | frontend | nodeaddr | nodehostname | port | comm | mail | mpi | switchtype
    | .*(log|debug|dir|file|location|path|prog|program)(level|flags|timeformat)?$
    | accountingstor(age(?!enforce)|e) | acctgather | jobacct | jobcomp | jobcontainer | namespace
    | proctrack | task | tmpfs | usepam | propagate | message | tcp | treewidth | launch | srun
    | killonbadexit | waittime | vsizefactor | maxstepcount | maxtaskspernode | inactivelimit
    | privatedata | disablerootjobs | cachegroups | groupupdate | checkpoint | unkillable | x11
    | returntoservice | healthcheck | schedulerport | trackwckey | defaultstorage | plugstack
    | schedulerparameters=(max_script_size|bf_continue|bf_yield|max_rpc_cnt|max_submit_line)
    | selecttypeparameters=cr_core_default_dist_block"""


def caveats(twin: Twin, workload: Workload, schedule: Schedule) -> list[str]:
    spec, found = twin.spec, []
    if settings := [name for name in twin.unsimulated if not re.match(_IRRELEVANT, name)]:
        found.append(f"These settings are not simulated: {', '.join(settings)}.")
    found += [
        f"The trace has no {column}, so {effect}."
        for column, effect in _effects(spec).items()
        if column in workload.lacks
    ]
    found += [*workload.caveats, *_switched_off(spec)]
    if spec.settings.preemption.by == "qos" and not any(qos.preempt for qos in spec.qos):
        found.append("No QOS is known to preempt another, so no job is preempted.")
    if _types_unrecorded(spec, workload):
        found.append(
            "No job names a type of GPU, so each takes any. "
            "sacct shows only the types that AccountingStorageTRES lists."
        )
    if _shares_fairly(spec) and any(each.recorded_wait is not None for each in workload.arrivals):
        found.append("Fair share starts without the usage from before the trace.")
    if "Workflow" in workload.header and spec.settings.whole_nodes:
        asked = (arrival.request.resources.tasks for arrival in schedule.arrivals)
        held = (job.cpus for job in schedule.jobs)
        if small := sum(0 < (cores or 0) < cpus for cores, cpus in zip(asked, held, strict=True)):
            found.append(
                f"Tasks took whole nodes and left cores idle ({jobs_text(small)}). "
                "The setting SelectType=select/cons_tres lets them share nodes."
            )
    return found


def _switched_off(spec: ClusterSpec) -> list[str]:
    """What is set, but does nothing here or in Slurm without another setting."""
    settings, priority = spec.settings, spec.settings.priority
    limits = [each.limits for kind in (spec.qos, spec.accounts, spec.associations) for each in kind]
    by_qos = settings.preemption.by == "qos"
    weights = [priority.weight_age, priority.weight_fairshare, priority.weight_job_size]
    weights += [priority.weight_partition, priority.weight_qos]
    idle = {
        ("The limits of QOS and accounts", "AccountingStorageEnforce=limits"): (
            not settings.enforce_limits and any(each != Limits() for each in limits)
        ),
        ("The priority weights", "PriorityType=priority/multifactor"): (
            not priority.multifactor and any(weights)
        ),
        ("The priorities of QOS", "a PriorityWeightQOS"): (
            not (priority.weight_qos or by_qos) and len({each.priority for each in spec.qos}) > 1
        ),
        ("The accounts' shares", "a PriorityWeightFairShare"): (
            not priority.weight_fairshare and len({each.shares for each in spec.accounts}) > 1
        ),
        ("The QOS that may preempt others", "PreemptType=preempt/qos"): (
            not by_qos and any(each.preempt for each in spec.qos)
        ),
    }
    return [f"{what} have no effect without {key}." for (what, key), holds in idle.items() if holds]


def _types_unrecorded(spec: ClusterSpec, workload: Workload) -> bool:
    if len({gres.type for group in spec.nodes for gres in group.gres if gres.name == "gpu"}) < 2:
        return False
    asked = {arrival.request.resources for arrival in workload.arrivals}
    return {gres.type for each in asked for gres in named_gres(each) if gres.name == "gpu"} == {""}


def _shares_fairly(spec: ClusterSpec) -> bool:
    priority = spec.settings.priority
    return priority.multifactor and priority.weight_fairshare > 0


def _effects(spec: ClusterSpec) -> dict[str, str]:
    """What it means on this cluster that a column is missing, for those that matter here."""
    settings = spec.settings
    limits, fair = settings.enforce_limits, _shares_fairly(spec)
    by_qos = settings.priority.multifactor and settings.priority.weight_qos > 0
    resources = sorted({gres.name for group in spec.nodes for gres in group.gres})
    effects = {
        "AllocTRES": (resources, f"no job asks for a GPU or other GRES ({names_text(resources)})"),
        "Constraints": (
            len({group.features for group in spec.nodes}) > 1,
            "no job asks for a feature",
        ),
        "NCPUS": (not settings.whole_nodes, "each job asks for one CPU on each node"),
        "ReqMem": (settings.track_memory, "each job asks for the default memory"),
        "Timelimit": (True, "each job's limit is its run time, which flatters backfill"),
        "Partition": (len(spec.partitions) > 1, "all jobs go to the default partition"),
        "QOS": (limits or by_qos or settings.preemption.by == "qos", "jobs have the default QOS"),
        "Account": (limits or fair, "jobs have the default account"),
        "User": (limits or fair, "all jobs belong to one user"),
        "Eligible": (True, "holds and dependencies may be missing from the replay"),
    }
    return {column: effect for column, (matters, effect) in effects.items() if matters}
