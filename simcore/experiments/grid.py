"""A sweep file, and the runs that it stands for."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import blake2b
from importlib.metadata import version
from inspect import getfile
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any, Final, TypeAlias

from msgspec import Meta, json, to_builtins
from msgspec.structs import replace

from simcore.cluster.nodes import NodeTable
from simcore.cluster.twin import Twin
from simcore.datafiles import Document, FileError, Place, read_yaml
from simcore.errors import InputError
from simcore.experiments.api import choose_cluster, load_policy, load_scenario, read_file
from simcore.experiments.runs import RunSpec
from simcore.units import parse_span
from simcore.workloads.cirne import Cirne
from simcore.workloads.dag import Dag
from simcore.workloads.load import Declared
from simcore.workloads.scenario import Scenario

MAX_RUNS: Final = 10_000
_LISTS: Final = ("traces", "nodes", "cluster", "policies", "scenarios", "seeds")

Value: TypeAlias = str | int | float


class Trace(Declared, frozen=True, kw_only=True):
    """A file or a generator. Its own `nodes` or `cluster` replace the sweep's."""

    file: str = ""
    cirne: Cirne | None = None
    dag: Dag | None = None
    name: str = ""
    fields: str = ""
    nodes: tuple[int, ...] = ()
    cluster: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if sum(map(bool, (self.file, self.cirne, self.dag))) != 1:
            raise ValueError("give one of file, cirne and dag")


class SweepFile(Declared, frozen=True, kw_only=True):
    traces: tuple[Trace, ...]
    title: Value | None = None
    nodes: tuple[int, ...] = ()
    cores: int = 1
    cluster: tuple[str, ...] = ()
    policies: tuple[str, ...] = ()  # by default, the cluster's own
    settings: dict[str, tuple[Value, ...]] = {}
    scenarios: tuple[str | None, ...] = ()  # null, or "none", is a run without one
    seeds: tuple[Annotated[int, Meta(ge=0, le=2**63 - 1)], ...] = ()
    jitter: Value = 0  # each seed delays each submission by up to this


@dataclass(frozen=True)
class Cell:
    """A place in the grid. Cells that cannot differ have the same `key`, and are run once."""

    labels: dict[str, str]
    run: RunSpec
    key: str


@dataclass
class Sweep:
    title: str
    cells: list[Cell] = field(default_factory=list)
    traces: dict[str, bytes] = field(default_factory=dict)  # by hash


def content_hash(content: bytes) -> str:
    return blake2b(content, digest_size=16).hexdigest()


def read_sweep(path: Path) -> Sweep:
    """The files that it names are found beside it."""
    document = read_yaml(read_file(path), str(path))
    written = document.convert(SweepFile, _spelled_out(document.data))
    if not written.traces:
        raise FileError(document.problem(("traces",), "traces: name at least one"))
    return _Grid(document, written, path).sweep


def _spelled_out(data: Any) -> Any:
    """One value stands for a list of one, and a trace's name for `file: NAME`."""
    if not isinstance(data, dict):
        return data

    def listed(value: Any) -> list[Any]:
        return value if isinstance(value, list) else [] if value is None else [value]

    data = {key: listed(value) if key in _LISTS else value for key, value in data.items()}
    if "traces" in data:
        traces = ({"file": each} if isinstance(each, str) else each for each in data["traces"])
        data["traces"] = list(map(_spelled_out, traces))
    if isinstance(settings := data.get("settings") or {}, dict) and "settings" in data:
        data["settings"] = {name: listed(values) for name, values in settings.items()}
    return data


class _Grid:
    def __init__(self, document: Document, written: SweepFile, path: Path) -> None:
        self._document, self._written, self._folder = document, written, path.parent
        self.sweep = Sweep(str(written.title or path.stem))
        self._code = {name: self._code_of(name) for name in written.policies}
        with self._errors_at("scenarios"):
            self._scenarios: dict[str, Scenario | None] = {
                name: None if name == "none" else load_scenario(self._folder / name)
                for name in [each or "none" for each in written.scenarios] or ["none"]
            }
        with self._errors_at("jitter"):
            self._jitter = parse_span(written.jitter)
            if self._jitter < 0:
                raise InputError("jitter cannot be negative")
        self._release = version("batchlab")
        names: list[str] = []
        for index, trace in enumerate(written.traces):
            name = trace.name or Path(trace.file).name or _model_name(trace)
            names.append(f"{name} ({index + 1})" if name in names else name)
            with self._errors_at("traces", index):
                self._add(trace, names[-1])

    @contextmanager
    def _errors_at(self, *place: str | int) -> Iterator[None]:
        where: Place = place
        try:
            yield
        except FileError:
            raise
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}"
            raise FileError(self._document.problem(where, cause)) from None
        except (InputError, ValueError) as error:
            raise FileError(self._document.problem(where, str(error))) from None

    def _code_of(self, policy: str) -> str:
        """A user's policy that has been edited must be run again."""
        with self._errors_at("policies"):
            loaded = load_policy(policy)
        return content_hash(read_file(getfile(loaded))) if ":" in policy else ""

    def _machines(self, trace: Trace) -> dict[str, Twin]:
        given = trace if trace.nodes or trace.cluster else self._written
        model = trace.cirne or trace.dag
        sizes = given.nodes or (
            [model.nodes] if model and model.nodes and not given.cluster else []
        )
        machines = {f"{size} nodes": choose_cluster(size, self._written.cores) for size in sizes}
        for name in given.cluster:
            beside = self._folder / name
            machines[name] = choose_cluster(None, cluster=beside if beside.exists() else name)
        if not machines:
            raise InputError("give `nodes` or `cluster`, for this trace or for the whole sweep")
        return machines

    def _add(self, trace: Trace, name: str) -> None:
        written, key = self._written, ""
        if trace.file:
            content = read_file(self._folder / Path(trace.file).expanduser())
            self.sweep.traces[key := content_hash(content)] = content
        machines = self._machines(trace)
        settings = {name: dict.fromkeys(each) for name, each in written.settings.items() if each}
        policies = list(dict.fromkeys(written.policies)) or [""]
        seeds: list[int | None] = [*dict.fromkeys(written.seeds)] or [None]
        size = prod(map(len, (machines, policies, self._scenarios, seeds, *settings.values())))
        if len(self.sweep.cells) + size > MAX_RUNS:
            raise InputError(f"a sweep is limited to {MAX_RUNS:,} runs")
        fields = tuple(trace.fields.replace(",", " ").split())
        for machine, base in machines.items():
            nodes = NodeTable(base.spec).count
            cirne = trace.cirne and replace(trace.cirne, nodes=trace.cirne.nodes or nodes)
            dag = trace.dag and replace(trace.dag, nodes=trace.dag.nodes or nodes)
            for values in product(*settings.values()):
                changes = dict(zip(settings, map(str, values), strict=True))
                with self._errors_at("settings"):
                    spec = choose_cluster(None, cluster=base, settings=changes).spec
                for chosen, events, seed in product(policies, self._scenarios, seeds):
                    policy, scenario = chosen or spec.policy, self._scenarios[events]
                    labels = {"trace": name, "cluster": machine, "policy": policy, **changes}
                    labels |= {"scenario": events} if written.scenarios else {}
                    labels |= {} if seed is None else {"seed": str(seed)}
                    drawn = seed if scenario or self._jitter or not key else None
                    run = RunSpec(spec, policy, key, fields, cirne, dag, drawn, scenario)
                    run = replace(run, unsimulated=base.unsimulated, jitter=self._jitter)
                    identity = json.encode((run, self._release, self._code.get(policy)))
                    self.sweep.cells.append(Cell(labels, run, content_hash(identity)))


def _model_name(trace: Trace) -> str:
    given = to_builtins(trace.cirne or trace.dag)
    words = (f"{name}={value}" for name, value in given.items())
    return " ".join(["cirne" if trace.cirne else "dag", *words])
