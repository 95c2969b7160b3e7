"""`simcore.replay`, through which the command line, sweeps and the service all replay."""

import gc
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Final, TypeAlias

from simcore.cluster.spec import ClusterSpec, uniform_cluster
from simcore.cluster.twin import Twin
from simcore.engine.controller import Controller
from simcore.errors import InputError
from simcore.experiments.caveats import caveats
from simcore.reports.results import Result
from simcore.reports.sections import Section
from simcore.reports.text import skipped_text
from simcore.scheduling.policies import built_in
from simcore.scheduling.policy import Policy
from simcore.scheduling.slurm import Slurm
from simcore.workloads import replaying
from simcore.workloads.checking import checked
from simcore.workloads.fitting import fit
from simcore.workloads.reading import read_workload
from simcore.workloads.swf import MAX_BYTES
from simcore.workloads.workload import Workload

if TYPE_CHECKING:
    from simcore.workloads.scenario import Scenario

File: TypeAlias = str | PathLike[str]

MAX_NODES: Final = 1_000_000
MAX_CORES: Final = 4096


def replay(
    workload: File | bytes | Workload,
    *,
    nodes: int | None = None,
    cores: int = 1,
    cluster: File | ClusterSpec | Twin | None = None,
    policy: str | type[Policy] | None = None,
    settings: Mapping[str, object] | None = None,
    scenario: "File | Scenario | None" = None,
    seed: int | None = None,
    record_faults: bool = False,
    fields: Sequence[str] = (),
    progress: Callable[[int, int], None] | None = None,
) -> Result:
    """Schedule a workload: a file, a file's content, or what a generator made.

    The cluster is `nodes` nodes of `cores` processors that are given out whole, or else `cluster`:
    a slurm.conf, a site's folder or a built-in cluster's name. `settings` changes it as `--set`
    does. `policy` is a built-in's name, "module:Class" or a class, and by default
    the cluster's own. `scenario` adds faults, load or a cloud, and `seed` replaces its seed;
    `record_faults` keeps them for `Result.faults`. `fields` names the columns of a sacct dump
    without a header. `progress` is told now and then how many jobs are done, and of how many.
    Bad input raises InputError.
    """
    twin = choose_cluster(nodes, cores, cluster, settings)
    spec = twin.spec
    policy = policy or spec.policy
    chosen = load_policy(policy) if isinstance(policy, str) else _as_policy(policy, repr(policy))
    name = str(policy) if isinstance(policy, str) else policy.__name__
    if isinstance(scenario, str | PathLike):
        scenario = load_scenario(scenario)
    if record_faults and scenario is None:
        raise InputError("only a scenario has faults to record")
    with _no_collection():
        if not isinstance(workload, Workload):
            workload = load_workload(workload, spec, chosen, fields)
        workload, spec = fit(workload, spec)
        total = len(workload.arrivals)
        tell = (lambda done: progress(done, total)) if progress else None
        sections: list[Section] = []
        if scenario is None:
            schedule = replaying.replay(workload, Controller(spec, policy=chosen), tell)
        else:
            from simcore.experiments.scenarios import run_scenario

            schedule, sections = run_scenario(
                scenario, workload, spec, chosen, seed, tell, record_faults
            )
    if not schedule.jobs:
        causes = skipped_text(schedule.skipped)
        raise InputError(f"no job could be replayed ({causes or 'the workload is empty'})")
    return Result(schedule, name, sections, workload.header, caveats(twin, workload, schedule))


def choose_cluster(
    nodes: int | None,
    cores: int = 1,
    cluster: File | ClusterSpec | Twin | None = None,
    settings: Mapping[str, object] | None = None,
) -> Twin:
    if cluster is None and nodes is not None:
        nodes, cores = checked(nodes, int, "nodes"), checked(cores, int, "cores")
        if not (1 <= nodes <= MAX_NODES and 1 <= cores <= MAX_CORES):
            raise InputError(f"a cluster has 1 to {MAX_NODES:,} nodes of 1 to {MAX_CORES:,} cores")
        twin = Twin(uniform_cluster(nodes, "slurm", cores), ())
    elif cluster is None or nodes is not None or cores != 1:
        raise InputError("give either a cluster, or a number of nodes and their cores")
    elif isinstance(cluster, Twin):
        twin = cluster
    elif isinstance(cluster, ClusterSpec):
        twin = Twin(cluster, ())
    else:
        from simcore.experiments.clusters import load_twin

        twin = load_twin(str(Path(cluster)))
    if not settings:
        return twin
    from simcore.experiments.overrides import with_settings

    return twin._replace(spec=with_settings(twin.spec, settings))


def load_policy(name: str) -> type[Policy]:
    module, colon, attribute = name.partition(":")
    if not colon:
        return built_in(name.lower())
    if "" not in sys.path:
        sys.path.insert(0, "")
    try:
        policy = getattr(import_module(module.removesuffix(".py")), attribute)
    except (ImportError, AttributeError, SyntaxError, ValueError, TypeError) as error:
        raise InputError(f"cannot load the policy {name}: {error}") from None
    return _as_policy(policy, name)


def _as_policy(policy: object, name: str) -> type[Policy]:
    if not (isinstance(policy, type) and issubclass(policy, Policy)):
        raise InputError(f"{name} is not a subclass of simcore.scheduling.policy.Policy")
    return policy


def load_scenario(path: File) -> "Scenario":
    from simcore.experiments.scenarios import read_scenario_file

    return read_scenario_file(Path(path))


def load_workload(
    source: File | bytes,
    spec: ClusterSpec,
    policy: type[Policy],
    fields: Sequence[str] = (),
    file: File = "",
) -> Workload:
    """As much of a workload as this cluster and policy can use. Errors name `file`."""
    if not isinstance(source, bytes):
        file, source = source, read_file(source)
    counted = spec.settings.whole_nodes and len(spec.partitions) == len(spec.nodes) == 1
    try:
        return read_workload(
            source,
            detailed=issubclass(policy, Slurm),
            whole_nodes=counted and not spec.settings.track_memory,
            memory=spec.settings.track_memory,
            preempts=spec.settings.preemption.by != "none",
            fields=fields,
        )
    except InputError as error:
        raise InputError(f"{Path(file)}: {error}" if file else str(error)) from None


def read_file(path: File) -> bytes:
    """Stops just past the size limit, which the reader then reports."""
    with open(path, "rb") as file:
        return file.read(MAX_BYTES + 1)


@contextmanager
def _no_collection() -> Iterator[None]:
    """Nothing that a replay makes is garbage before its end, so collecting only costs time."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()
