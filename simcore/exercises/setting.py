"""Turns an exercise and a variant into the starting point of a lab."""

from collections.abc import Container, Mapping
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from simcore.cluster.conf.builtin import builtin_cluster
from simcore.cluster.conf.reader import read_cluster
from simcore.cluster.nodes import NodeTable
from simcore.cluster.refusals import RefusedError
from simcore.cluster.spec import ClusterSpec
from simcore.datafiles import FileError, Place, Problem
from simcore.errors import InputError
from simcore.execution.messages import NodeMessage
from simcore.exercises.definition import ACCOUNTING, SPAN_UNITS, Program, Setting, is_program_text
from simcore.exercises.exercise import SETUP, Exercise, Variant
from simcore.exercises.hosting import cluster_on
from simcore.formulas.templates import fill, fill_value
from simcore.lab.answers import AnswerSheet
from simcore.lab.events import Event
from simcore.lab.lab import Lab
from simcore.lab.setup import TIME_ZERO, Setup, create_lab
from simcore.programs.application import Application
from simcore.programs.catalogue import builtin_applications, check_application, with_parameters
from simcore.remote.laptop import Laptop
from simcore.units import parse_span
from simcore.workloads.agenda import rehearse

_read_cluster = lru_cache(maxsize=16)(read_cluster)


def open_lab(
    exercise: Exercise, variant: Variant, user: str, previous: Lab | None = None
) -> tuple[Lab, list[Event]]:
    """`previous` is the attempt before, whose answers and tries stay with their variant."""
    setup = lab_setup(exercise, variant, user)
    if previous:
        setup.sheet.carry_over(previous.session.sheet)
        if reset_redraws(exercise, previous):
            # Even if the draw happens to repeat a variant.
            setup.sheet.given = {}
    with exercise.blame():
        return create_lab(setup)


def reset_redraws(exercise: Exercise, lab: Lab) -> bool:
    """A question without tries must not shut a student out for good, so that redraws too."""
    sheet = lab.session.sheet
    return exercise.rules.redraw_on_reset or not all(map(sheet.tries_left, sheet.questions))


def read_setting(
    exercise: Exercise,
    variant: Variant,
    user: str,
    keys: Container[str] = Setting.__struct_fields__,
) -> Setting:
    names = {**variant.values, "user": user}

    def filled(place: Place, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: filled((*place, key), value) for key, value in data.items()}
        if isinstance(data, list):
            return [filled((*place, number), value) for number, value in enumerate(data)]
        with exercise.blame(*place):
            if isinstance(data, str):
                is_text = is_program_text(place)
                data = fill(data, names, partly=True) if is_text else fill_value(data, names)
            return _in_units(place, data)

    given = {k: v for k, v in exercise.document.data.items() if k in keys}
    return exercise.document.convert(Setting, filled((), given))


def _in_units(place: Place, value: Any) -> Any:
    """Accounting keeps plain numbers where an author writes a length of time."""
    if place[0] not in ACCOUNTING or place[-1] not in SPAN_UNITS or value is None:
        return value
    try:
        span = parse_span(float(value) if str(value).isdecimal() else value)
    except ValueError as error:
        raise InputError(f"{place[-1]}: {error}") from None
    if span < 0:
        raise InputError(f"{place[-1]} cannot be negative")
    return span // SPAN_UNITS[str(place[-1])]


def lab_setup(exercise: Exercise, variant: Variant, user: str) -> Setup:
    setting, names = read_setting(exercise, variant, user), {**variant.values, "user": user}
    programs = {}
    for name, program in setting.programs.items():
        with exercise.blame("programs", name):
            programs[program.path or name] = _application(name, program)
    modules = []
    for number, software in enumerate(setting.modules):
        with exercise.blame("modules", number):
            applications = {name: _application(name, p) for name, p in software.programs.items()}
        modules.append((software.module, applications))
    cluster = _cluster(exercise, setting, names)
    if site := exercise.site_of(variant):
        cluster = _amended(cluster_on(exercise, site, cluster, user), setting)
    events = [(parse_span(event.at), event.do) for event in setting.events]
    for failed in rehearse(cluster, events)[1] if events else ():
        raise FileError(exercise.document.problem(("events", failed.id), failed.error))
    with exercise.blame("workload"):
        workload = setting.workload
        bookings = workload.bookings(exercise.files, cluster, variant.seed) if workload else []
    return Setup(
        cluster=cluster,
        user=user,
        seed=variant.seed,
        files=folder_filled(exercise, "files", names),
        material={"exercise": exercise.material, "course": exercise.course_material},
        programs=programs,
        modules=modules,
        load=setting.load,
        bookings=bookings,
        events=events,
        script=exercise.filled(SETUP, names),
        home_quota_mb=setting.home_quota_mb,
        time_scale=setting.time_scale,
        memory_scale=setting.memory_scale,
        operator=setting.operator,
        classmates=tuple(name for name in dict.fromkeys(setting.users) if name != user),
        node_messages=_node_messages(exercise, setting, cluster),
        login_names=setting.login_names,
        laptop=Laptop() if setting.laptop is True else setting.laptop or None,
        laptop_files=folder_filled(exercise, "laptop", names),
        site=site,
        lenient=bool(exercise.rules.checks) and not variant.obeys_site,
        shares_all=bool(exercise.rules.checks),
        hidden=tuple(sorted(exercise.hidden)),
        sheet=AnswerSheet(variant.seed, setting.questions),
        watches_files=bool(setting.inspect or exercise.rules.trials or exercise.rules.commands),
    )


def _node_messages(exercise: Exercise, setting: Setting, cluster: ClusterSpec) -> list[NodeMessage]:
    messages = []
    for number, line in enumerate(setting.node_logs):
        with exercise.blame("node_logs", number):
            try:
                NodeTable(cluster).parse(line.nodes)
            except RefusedError:
                raise InputError(f"the cluster has no nodes {line.nodes}") from None
        at = TIME_ZERO + parse_span(line.at)
        messages.append(NodeMessage(at, line.nodes, line.log, line.level, line.text))
    return messages


def folder_filled(
    exercise: Exercise, folder: str, names: Mapping[str, Any], only: Container[str] | None = None
) -> dict[str, bytes]:
    """The files of one of the exercise's folders, by their paths in it."""
    files = {}
    for name, content in exercise.files.items():
        top, _, path = name.partition("/")
        if top == folder and path and (only is None or path in only):
            files[path] = (
                exercise.filled(name, names).encode() if exercise.is_text(name) else content
            )
    return files


def _cluster(exercise: Exercise, setting: Setting, names: Mapping[str, Any]) -> ClusterSpec:
    if setting.cluster in exercise.files:
        text = exercise.filled(setting.cluster, names)
        try:
            cluster = _read_cluster(text)
        except InputError as error:
            raise FileError(Problem(setting.cluster, 0, str(error))) from None
    else:
        with exercise.blame("cluster"):
            cluster = builtin_cluster(setting.cluster.lower())
    return _amended(cluster, setting)


def _amended(cluster: ClusterSpec, setting: Setting) -> ClusterSpec:
    """Add to the cluster what a slurm.conf cannot say."""
    return replace(
        cluster,
        accounts=setting.accounts or cluster.accounts,
        associations=setting.associations or cluster.associations,
        qos=setting.qos or cluster.qos,
        network=setting.network or cluster.network,
    )


def _application(name: str, program: Program) -> Application:
    application = program.declared or builtin_applications().get(program.like or name)
    if application is None:
        known = ", ".join(builtin_applications())
        raise InputError(f"no built-in program is called {program.like or name}: {known}")
    application = with_parameters(application, program.parameters)
    if program.declared:
        check_application(application)
    return replace(application, version=program.version or application.version)
