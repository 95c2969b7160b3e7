"""Changes single settings of a cluster, by their names in slurm.conf."""

from collections.abc import Mapping

from msgspec.structs import replace

from simcore.cluster.conf import keys
from simcore.cluster.conf.reader import read_twin
from simcore.cluster.conf.writer import plain_settings, write_conf
from simcore.cluster.spec import ClusterSpec
from simcore.errors import InputError


def with_settings(spec: ClusterSpec, settings: Mapping[str, object]) -> ClusterSpec:
    """A name is a key of slurm.conf or one of the SchedulerParameters."""
    for name, value in settings.items():
        setting = f"{name}={value}"
        if len(setting.split()) != 1 or not name.isidentifier():
            raise InputError(f"{setting!r} is not a setting such as bf_interval=60")
        line = setting
        if name.lower() in keys.SCHEDULER:
            others = plain_settings(spec).get("SchedulerParameters", "")
            line = f"SchedulerParameters={others},{setting}"
        try:
            changed, unsimulated = read_twin(f"{write_conf(spec)}{line}\n")
        except InputError as error:
            raise InputError(f"{setting}: {str(error).split(': ', 1)[-1]}") from None
        if unsimulated or (changed.nodes, changed.partitions) != (spec.nodes, spec.partitions):
            raise InputError(f"{setting} is not a setting that changes a simulated schedule")
        spec = replace(spec, settings=changed.settings, licenses=changed.licenses)
    return spec
