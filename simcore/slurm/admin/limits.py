"""The limits of associations and qualities of service, as sacctmgr names and spells them."""

from collections.abc import Collection
from typing import Any, Final, NamedTuple

from msgspec.structs import replace

from simcore.cluster.conf.values import parse_count, parse_time_limit
from simcore.cluster.spec import QOS_FLAGS, Limits, Qos
from simcore.slurm.text.times import long_duration
from simcore.slurm.text.tres import parse_tres, tres_text


class Limit(NamedTuple):
    """`field` is empty for a limit that is not simulated. `tres` picks one resource of a field."""

    title: str
    width: int
    field: str = ""
    tres: str = ""

    def text(self, limits: Limits) -> str:
        value = getattr(limits, self.field, None)
        if isinstance(value, dict):
            return str(value.get(self.tres, "")) if self.tres else tres_text(value, by_name=True)
        if value is None:
            return ""
        return long_duration(value) if self.field == "max_wall" else str(value)

    def set(self, limits: Limits, text: str) -> Limits:
        """-1 clears a limit. Raises ValueError."""
        value: Any = getattr(limits, self.field)
        if isinstance(value, dict):
            text = f"{self.tres}={text}" if self.tres else text
            given = {} if text == "-1" else value | parse_tres(text)
            value = {name: count for name, count in given.items() if count >= 0}
        elif self.field == "max_wall":
            value = parse_time_limit(text)
        else:
            value = None if text == "-1" else parse_count(text)
        return replace(limits, **{self.field: value})


# By full name. A shortened name means the first that it begins.
LIMITS: Final = {
    "GrpJobs": Limit("GrpJobs", 7, "group_jobs"),
    "GrpTRES": Limit("GrpTRES", 13, "group_tres"),
    "GrpTRESMins": Limit("GrpTRESMins", 13, "group_tres_minutes"),
    "GrpTRESRunMins": Limit("GrpTRESRunMins", 13, "group_tres_run_minutes"),
    "GrpSubmitJobs": Limit("GrpSubmit", 9, "group_submit"),
    "GrpWall": Limit("GrpWall", 11),
    "GrpCPUs": Limit("GrpCPUs", 8, "group_tres", "cpu"),
    "GrpCPUMins": Limit("GrpCPUMins", 11, "group_tres_minutes", "cpu"),
    "GrpMemory": Limit("GrpMem", 7, "group_tres", "mem"),
    "GrpNodes": Limit("GrpNodes", 8, "group_tres", "node"),
    "MaxJobs": Limit("MaxJobs", 7, "max_jobs"),
    "MaxJobsPerUser": Limit("MaxJobsPU", 9, "max_jobs"),
    "MaxJobsPU": Limit("MaxJobsPU", 9, "max_jobs"),
    "MaxSubmitJobs": Limit("MaxSubmit", 9, "max_submit"),
    "MaxSubmitJobsPerUser": Limit("MaxSubmitPU", 11, "max_submit"),
    "MaxSubmitJobsPU": Limit("MaxSubmitPU", 11, "max_submit"),
    "MaxSubmitPU": Limit("MaxSubmitPU", 11, "max_submit"),
    "MaxTRESPerJob": Limit("MaxTRES", 13, "max_tres_per_job"),
    "MaxTRESPerUser": Limit("MaxTRESPU", 13, "max_tres_per_user"),
    "MaxTRESPU": Limit("MaxTRESPU", 13, "max_tres_per_user"),
    "MaxTRESPerNode": Limit("MaxTRESPerNode", 14, "max_tres_per_node"),
    "MaxTRESMinsPerJob": Limit("MaxTRESMins", 13, "max_tres_minutes_per_job"),
    "MaxWallDurationPerJob": Limit("MaxWall", 11, "max_wall"),
    "MaxCPUsPerJob": Limit("MaxCPUs", 8, "max_tres_per_job", "cpu"),
    "MaxCPUsPerUser": Limit("MaxCPUsPU", 9, "max_tres_per_user", "cpu"),
    "MaxCPUMinsPerJob": Limit("MaxCPUMins", 11, "max_tres_minutes_per_job", "cpu"),
    "MaxNodesPerJob": Limit("MaxNodes", 8, "max_tres_per_job", "node"),
    "MaxNodesPerUser": Limit("MaxNodesPU", 10, "max_tres_per_user", "node"),
    "MinTRESPerJob": Limit("MinTRES", 13, "min_tres_per_job"),
    **{
        name: Limit(title, width, field)
        for full_name, title, width, field in (
            ("MaxTRESPerAccount", "MaxTRESPA", 13, "max_tres_per_account"),
            (
                "MaxTRESRunMinsPerAccount",
                "MaxTRESRunMinsPA",
                22,
                "max_tres_run_minutes_per_account",
            ),
            ("MaxTRESRunMinsPerUser", "MaxTRESRunMinsPU", 22, "max_tres_run_minutes_per_user"),
            ("MaxJobsPerAccount", "MaxJobsPA", 9, "max_jobs_per_account"),
            ("MaxSubmitJobsPerAccount", "MaxSubmitPA", 11, "max_submit_per_account"),
        )
        for name in (full_name, title)
    },
}


def flags_text(qos: Qos) -> str:
    return ",".join((*["DenyOnLimit"] * qos.deny_on_limit, *qos.flags))


def flag_fields(words: Collection[str]) -> tuple[dict[str, Any], list[str]]:
    """The fields of a QOS that has these lower-case flags, and the flags that are not simulated."""
    flags = tuple(flag for flag in QOS_FLAGS if flag.lower() in words)
    known = ("denyonlimit", *map(str.lower, flags))
    fields = {"deny_on_limit": "denyonlimit" in words, "flags": flags}
    return fields, [word for word in words if word not in known]


def inherited(own: Limits, above: list[Limits]) -> Limits:
    """Limits on each job and user pass down the tree; those on a group do not."""
    for field in (name for name in Limits.__struct_fields__ if name.startswith("max_")):
        values = (getattr(limits, field) for limits in (own, *above))
        value = next((value for value in values if value not in (None, {})), getattr(own, field))
        own = replace(own, **{field: value})
    return own
