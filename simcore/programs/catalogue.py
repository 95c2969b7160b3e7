"""The applications that ship with batchlab, and the checks that any application must pass."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files

import msgspec
from msgspec.structs import replace

from simcore.errors import InputError
from simcore.formulas import free_names
from simcore.programs.application import Application, Formula, Value
from simcore.programs.expressions import formulas_in

_KNOWN_EARLY = {"ranks", "nodes", "cpus", "gpus", "gpu_type", "host", "job"}
_KNOWN_AT_START = {"threads", "workers"}
_KNOWN_WHILE_RUNNING = {"elapsed", "percent", "count", "rank", "item", "checksum"}


@cache
def _declared_in(name: str) -> dict[str, Application]:
    text = files(__package__).joinpath(name).read_bytes()
    return {app.name: app for app in msgspec.yaml.decode(text, type=list[Application])}


def builtin_applications() -> dict[str, Application]:
    return _declared_in("applications.yaml")


def standing_in() -> dict[str, Application]:
    """All that a module or a package can bring: those, and the stand-ins for real tools."""
    return builtin_applications() | _declared_in("stand_ins.yaml")


def with_parameters(application: Application, parameters: Mapping[str, Value]) -> Application:
    for name in parameters:
        if name not in application.parameters:
            known = ", ".join(application.parameters) or "none"
            raise InputError(f"{application.name} has no parameter {name}; it has {known}")
    return replace(application, parameters={**application.parameters, **parameters})


def _numbers(app: Application) -> Iterator[Formula]:
    yield from (app.seconds, app.memory_mb, app.gpu_memory_mb, app.cpu_slowdown, app.login_slowdown)
    yield from (needed.each for needed in app.inputs if needed.each)
    yield from (output.size_kb for output in app.outputs)
    yield from (formula for line in app.progress for formula in (line.every, line.when))
    yield from (failure.when for failure in app.failures)
    if app.checkpoint:
        yield from (app.checkpoint.every, app.checkpoint.cost, app.checkpoint.resume)


def _texts(app: Application) -> Iterator[str]:
    yield from (app.start_text, app.rank_text, app.end_text, *app.removes)
    yield from (needed.path for needed in app.inputs)
    yield from (text for output in app.outputs for text in (output.path, output.text))
    yield from (line.text for line in app.progress)
    yield from (failure.message for failure in app.failures)
    if app.checkpoint:
        yield app.checkpoint.path


def check_application(app: Application) -> None:
    """Raise InputError if a formula cannot be read or uses a name that it will not be given."""
    arguments = [
        each.name.replace("-", "_") for each in (*app.options, *app.operands, *app.variables)
    ]
    letters = [option.short for option in app.options if option.short]
    for spellings in (arguments, letters):
        if repeated := [name for name in spellings if spellings.count(name) > 1]:
            raise InputError(f"{app.name} has two arguments named {repeated[0]}")
    early = {*app.parameters, *arguments, *_KNOWN_EARLY}
    at_start = early | _KNOWN_AT_START
    running = at_start | _KNOWN_WHILE_RUNNING
    uses = [(app.threads, early), *((formula, at_start) for formula in _numbers(app))]
    uses += [(formula, running) for text in _texts(app) for formula in formulas_in(text)]
    for formula, known in uses:
        if isinstance(formula, str) and (unknown := sorted(free_names(formula) - known)):
            raise InputError(f"{app.name}: `{formula}` uses {unknown[0]}, which has no value there")
