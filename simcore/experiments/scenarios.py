"""The `--scenario` option: a YAML file of events, or a fault trace that a replay recorded."""

from collections.abc import Callable
from pathlib import Path
from typing import Final

from msgspec import DecodeError, Struct, json
from msgspec.structs import asdict, replace

from simcore.cluster.spec import ClusterSpec
from simcore.datafiles import FileError, Problem, read_yaml
from simcore.hardware.traces import TraceLine, trace_lines
from simcore.reports.hardware import hardware_sections
from simcore.reports.sections import Section
from simcore.scheduling.policy import Policy
from simcore.workloads.checking import checked
from simcore.workloads.replaying import Schedule
from simcore.workloads.scenario import Scenario, ScenarioFile, play
from simcore.workloads.workload import Workload

_TRACE_FORMAT: Final = 1


class _Header(Struct):
    """The first line of a fault trace."""

    fault_trace: int
    recorded: ScenarioFile


def read_scenario_file(path: Path) -> Scenario:
    content = path.read_bytes()
    lines = content.decode("utf-8-sig", errors="replace").split("\n")
    written = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    if not written:
        raise FileError(Problem(str(path), 0, "the file is empty"))
    if written[0][1].lstrip().startswith("{") and '"fault_trace"' in written[0][1]:
        return _read_trace(written, str(path))
    document = read_yaml(content, str(path))
    script = document.convert(ScenarioFile)
    places = (
        f"{path}:{document.problem(('events', n), '').line}" for n in range(len(script.events))
    )
    return Scenario(**asdict(script), places=tuple(places))


def _read_trace(written: list[tuple[int, str]], file: str) -> Scenario:
    (number, first), faults = written[0], []
    decoder, place = json.Decoder(TraceLine), f"{file}:{number}"
    try:
        header = json.decode(first, type=_Header)
        if header.fault_trace > _TRACE_FORMAT:
            raise DecodeError("it was recorded by a newer release of batchlab")
        for number, line in written[1:]:  # noqa: B007
            if (event := decoder.decode(line)).is_fault:
                faults.append(event)
    except DecodeError as error:
        raise FileError(Problem(file, number, f"not a line of a fault trace: {error}")) from None
    script = header.recorded
    return Scenario(**asdict(script), trace=tuple(faults), places=(place,) * len(script.events))


def run_scenario(
    scenario: Scenario,
    workload: Workload,
    spec: ClusterSpec,
    policy: type[Policy],
    seed: int | None = None,
    progress: Callable[[int], None] | None = None,
    record: bool = False,
) -> tuple[Schedule, list[Section]]:
    """With `record`, the first section has the fault trace as its file "faults"."""
    seed = scenario.seed if seed is None else seed
    given = ScenarioFile(seed=seed, load=scenario.load, events=scenario.events)
    script = checked(given, ScenarioFile, "scenario")
    scenario = replace(scenario, **asdict(script))
    schedule, controller = play(scenario, workload, spec, policy, progress, record)
    sections = hardware_sections(schedule, controller)
    if record:
        lines = trace_lines(controller.simulated.events or (), controller.nodes, controller.zero)
        trace = json.Encoder().encode_lines([_Header(_TRACE_FORMAT, script), *lines])
        sections[0] = replace(sections[0], files={"faults": trace})
    return schedule, sections
