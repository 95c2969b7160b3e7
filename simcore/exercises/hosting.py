"""Gives an exercise on a site: the names of its roles, its cluster, or why the site cannot."""

import dataclasses
import re
import shlex
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Final

from msgspec import to_builtins
from msgspec.structs import replace

from simcore.cluster.conf.builtin import BUILTIN_CLUSTERS, builtin_cluster
from simcore.cluster.conf.reader import read_cluster
from simcore.cluster.spec import ClusterSpec
from simcore.errors import InputError
from simcore.exercises.definition import Setting
from simcore.exercises.exercise import SITE, Exercise
from simcore.formulas import evaluate, free_names
from simcore.formulas.templates import FIELD, fill
from simcore.lab.setup import Setup, prepare_lab
from simcore.programs.environments.lmod.catalogue import Catalogue
from simcore.programs.environments.modules import standard_catalogue
from simcore.sites.carving import CannotHostError, carve
from simcore.sites.describing import UNSET_MEMORY, default_qos
from simcore.sites.model import Site
from simcore.sites.roles import nodes_in, roles_of_cluster, roles_of_site

# What first lessons take for granted: ten minutes and some memory unasked, and half an hour.
_PLAIN_JOBS: Final = """
timeout 20m srun sleep 9m &&
timeout 10m sbatch -W -t 30 --wrap '[ ${SLURM_MEM_PER_CPU:-${SLURM_MEM_PER_NODE:-700}} -ge 700 ]'
"""
_GPU_ROLES: Final = frozenset({"gpu_partition", "small_gpu", "large_gpu"})
_MODULE_ROLES: Final = {
    "compiler": "a compiler", "mpi": "MPI", "python": "Python", "conda": "conda",
}  # fmt: skip
_PARTITION: Final = re.compile(r"""(?:\s-p ?|[pP]artition(?:Name)?(?:=|: | == | ))["']?([\w.-]+)""")
_LOADED: Final = re.compile(r"\b(?:module +(?:load|add)|ml)((?: +[\w./+-]+)+)")
_MOST_LISTED: Final = 4  # of the nodes with each GPU

_roles_of = lru_cache(maxsize=8)(roles_of_site)


def on_site(exercise: Exercise, site: Site) -> Exercise:
    """The exercise, whose new variants are for this site. Raises CannotHostError."""
    terms, roles = exercise.on_site, _roles_of(site)
    if terms.takes == "nothing":
        raise CannotHostError("it is about a cluster of its own")
    if exercise.roles & _GPU_ROLES and not roles.large_gpu:
        raise CannotHostError("it needs GPUs, and the site has none")
    for role, what in _MODULE_ROLES.items():
        if role in exercise.roles and not getattr(roles, role):
            raise CannotHostError(f"it needs {what}, and no module of the site brings that")
    names = {SITE: role_names(exercise, site)}
    for number, need in enumerate(terms.needs):
        with exercise.blame("on_site", "needs", number):
            cause = "" if evaluate(need.that, names) else fill(need.otherwise, names)
        if cause:
            raise CannotHostError(cause)
    cluster = cluster_on(exercise, site, _outline(exercise), "student")
    for foreign in _foreign_names(exercise, site, cluster):
        raise CannotHostError(f"it names {foreign}, where it could name a role")
    return dataclasses.replace(exercise, site=site)


def role_names(exercise: Exercise, site: Site | None) -> dict[str, Any]:
    """The record that formulas call `site`."""
    own = roles_of_cluster(_outline(exercise))
    roles = _roles_of(site) if site else own
    if site and _takes(exercise, site) == "names":
        roles = replace(roles, cores=own.cores, sockets=own.sockets, memory_mb=own.memory_mb)
    elif roles.memory_mb == UNSET_MEMORY:
        roles = replace(roles, memory_mb=own.memory_mb)
    names: dict[str, Any] = to_builtins(roles)
    names["nodes"] = roles.nodes[: len(own.nodes)]
    names["cloud_nodes"] = roles.cloud_nodes[: len(own.cloud_nodes)]
    for card in filter(None, (names["small_gpu"], names["large_gpu"])):
        card["nodes"] = card["nodes"][:_MOST_LISTED]
    return names | {f"{area}_root": _root(names[area]) for area in ("home", "scratch")}


def cluster_on(exercise: Exercise, site: Site, own: ClusterSpec, user: str) -> ClusterSpec:
    """What stands in for the exercise's `own` cluster."""
    takes, terms = _takes(exercise, site), exercise.on_site
    if takes == "whole":
        return _whole(site, user) if exercise.rules.checks else site.cluster_for(user)
    return carve(
        own, site, _roles_of(site), least=1 if terms.takes == "whole" else terms.min_nodes,
        hardware=takes == "nodes", gpus=bool(exercise.roles & _GPU_ROLES),
    )  # fmt: skip


def can_obey(exercise: Exercise) -> bool:
    """Whether it is graded on a site with rules, so that it must be proven under them."""
    return bool(exercise.site and exercise.site.shared.rules and exercise.rules.checks)


def named_defaults(site: Site) -> str:
    """A line that makes Slurm's tools name the account and QOS that the site's rules ask for.

    A student who is refused adds them by hand, and gets the same job.
    """
    defaults = {"account": site.cluster.default_account, "qos": default_qos(site)}
    asked = {name for rule in site.shared.rules if rule.refuse for name in free_names(rule.when)}
    words = [
        f"{tool}_{name.upper()}={shlex.quote(value)}"
        for name, value in defaults.items()
        if name in asked
        for tool in ("SBATCH", "SALLOC", "SLURM")
    ]
    return f"export {' '.join(words)}\n" if words else ""


def _root(path: str) -> str:
    return path.partition("$USER")[0]


def _takes(exercise: Exercise, site: Site) -> str:
    """Say how much of the site the exercise takes: only names, if a plain job fails there."""
    takes = exercise.on_site.takes
    return "names" if takes == "whole" and exercise.rules.checks and not _is_plain(site) else takes


def _whole(site: Site, user: str) -> ClusterSpec:
    cluster, usual = site.cluster_for(user), _roles_of(site).partition
    partitions = tuple(replace(each, default=each.name == usual) for each in cluster.partitions)
    return replace(cluster, partitions=partitions)


@lru_cache(maxsize=8)
def _is_plain(site: Site) -> bool:
    try:
        prepare_lab(Setup(_whole(site, "student"), site=site, script=_PLAIN_JOBS))
    except InputError:
        return False
    return True


@lru_cache(maxsize=256)
def _outline(exercise: Exercise) -> ClusterSpec:
    """The exercise's own cluster. One that differs between variants counts as `campus`."""
    name = str(exercise.document.data.get("cluster", Setting().cluster))
    if name in exercise.files and not FIELD.search(exercise.text(name)):
        with exercise.blame("cluster"):
            return read_cluster(exercise.text(name))
    return builtin_cluster(name.lower() if name.lower() in BUILTIN_CLUSTERS else "campus")


def _foreign_names(exercise: Exercise, site: Site, cluster: ClusterSpec) -> Iterator[str]:
    """What its texts take for granted and the site lacks. A proof would miss those of a lesson."""
    own, roles = _outline(exercise), _roles_of(site)
    hosts = {own.login_node, *nodes_in(own)} - {cluster.login_node, *nodes_in(cluster)}
    partitions = {each.name for each in own.partitions} - {each.name for each in cluster.partitions}
    modules = _module_names(standard_catalogue())
    modules -= _module_names(site.shared.modules or standard_catalogue())
    folders = {"/home/", "/scratch/"} - {_root(roles.home), _root(roles.scratch)}
    for file, text in exercise.texts.items():
        if file == exercise.document.data.get("cluster"):
            continue
        loaded = {w.partition("/")[0] for line in _LOADED.findall(text) for w in line.split()}
        found = {
            "the node": hosts.intersection(re.findall(r"[\w-]+", text.replace("[", ""))),
            "the partition": partitions.intersection(_PARTITION.findall(text)),
            "the module": modules & loaded,
            "the folder": folders.intersection(re.findall(r"(?<![\w}])/\w+/(?=[$'*{])", text)),
        }
        yield from (f"{kind} {min(names)} in {file}" for kind, names in found.items() if names)


def _module_names(catalogue: Catalogue) -> set[str]:
    return {path.split("/")[-2] for path in catalogue.files}
