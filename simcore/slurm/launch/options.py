"""Reading the options of sbatch, srun and salloc, and complaining of bad ones as Slurm does."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Final, TypeAlias

from simcore.cluster.conf.values import parse_duration, parse_memory
from simcore.shell.options import Args, OptionError
from simcore.shell.signals import parse_signal
from simcore.slurm.errors import BAD_OPTION, RejectedError, not_simulated
from simcore.slurm.launch import values
from simcore.slurm.launch.option_table import Tool, parser_of, variables_of
from simcore.slurm.launch.per_task import gpu_binding, plain_options
from simcore.slurm.text.dates import DateError, parse_date
from simcore.slurm.text.ids import parse_ranges
from simcore.units import DAY

Options: TypeAlias = dict[str, str]
"""The options in force, by long name, as they were spelled. A flag's value is empty."""

MEMORY_OPTIONS: Final = ("mem", "mem-per-cpu", "mem-per-gpu")
_SYNONYMS = {"tasks-per-node": "ntasks-per-node", "ntasks-per-tres": "ntasks-per-gpu"}
_OPPOSITES = {"requeue": "no-requeue", "no-requeue": "requeue"}
_POSITIVE = (
    "cores-per-socket", "cpus-per-gpu", "cpus-per-task", "mincpus", "ntasks", "ntasks-per-core",
    "ntasks-per-gpu", "ntasks-per-node", "ntasks-per-socket", "segment", "sockets-per-node",
    "thread-spec", "threads-per-core",
)  # fmt: skip
_COUNTS = ("core-spec", "msg-timeout", "relative", "threads", "wait-all-nodes")
_OPTIONAL_COUNTS = ("immediate", "kill-on-bad-exit", "wait")
_REFUSED = (
    "async", "batch", "container", "epilog", "ignore-signals", "mem-update", "prolog", "resources",
    "task-epilog", "task-prolog", "wait-for-children",
)  # fmt: skip
_HINTS = ("compute_bound", "memory_bound", "multithread", "nomultithread")
# Dates are checked here for their form alone.
_ANY_DAY = 20_000 * DAY
_MAX_NICE = 2147483645
_MAX_TEXT = 1024
_MAX_LIST = 65536
_LISTS = ("array", "dependency", "exclude", "nodelist")


def _matching(pattern: str) -> Callable[[str], None]:
    def check(text: str) -> None:
        if not re.fullmatch(pattern, text, re.IGNORECASE):
            raise ValueError(text)

    return check


def _check_het_groups(text: str) -> None:
    if ":" in text or any(span.stop > 1000 for span in parse_ranges(text)):
        raise ValueError(text)


_CHECKS: Final[dict[str, Callable[[str], object]]] = {
    **dict.fromkeys((*MEMORY_OPTIONS, "tmp"), parse_memory),
    **dict.fromkeys(("time", "time-min", "delay-boot"), parse_duration),
    **dict.fromkeys(("begin", "deadline"), partial(parse_date, now=_ANY_DAY)),
    "distribution": values.parse_distribution,
    "exclusive": _matching("|exclusive|oversubscribe|user|mcs|topo"),
    "get-user-env": _matching("[0-9]*[sl]?"),
    "gres-flags": _matching(
        "((disable-binding|enforce-binding|allow-task-sharing|multiple-tasks-per-sharing),?)+"
    ),
    "het-group": _check_het_groups,
    "jobid": _matching(r"[0-9]{1,9}([_+][0-9]{1,9})?"),
    "kill-on-invalid-dep": _matching("yes|no"),
    "mail-type": values.parse_mail_types,
    "no-kill": _matching("|set|off|no"),
    "oom-kill-step": _matching("[01]?"),
    "open-mode": _matching("[at].*"),
    "requeue": _matching("|expedite"),
    "signal": values.parse_warning,
    "wait-all-nodes": _matching("[01]"),
}


# Options that change nothing here: the form of each item of the value, and Slurm's complaints.
_FORMS: Final = {
    "acctg-freq": (r"(\w+=)?[0-9]+", ["Invalid --acctg-freq specification: {}"]),
    "cpu-freq": (
        r"([-:]?(0*[1-9][0-9]*+|low|medium|highm1|high|conservative|ondemand|performance|powersave"
        r"|schedutil|userspace)){1,3}",
        ['unrecognized --cpu-freq argument "{}"', "Invalid --cpu-freq argument"],
    ),
    "gpu-freq": (
        r"verbose|(memory=)?([0-9]+|low|medium|high|highm1)",
        ["Invalid --gpu-freq argument: gpu:{}"],
    ),
    "mem-bind": (
        r"q|quiet|v|verbose|no|none|rank|local|p|prefer|sort|nosort|(map|mask)_mem:.*|[0-9a-fx*]+",
        ['unrecognized --mem-bind argument "{}"'],
    ),
    "profile": (r"all|none|energy|task|lustre|network", ["invalid --profile={} option"]),
}


def _check_form(key: str, value: str) -> None:
    pattern, complaints = _FORMS[key]
    if not all(re.fullmatch(pattern, item, re.IGNORECASE) for item in value.split(",")):
        raise RejectedError(*(text.format(value) for text in complaints), status=BAD_OPTION)


def _check_number(key: str, value: str, least: int) -> None:
    try:
        values.parse_integer(value, least)
    except ValueError:
        raise RejectedError(f'Invalid numeric value "{value}" for {key}.') from None


def check_length(name: str, value: str, most: int = _MAX_TEXT) -> None:
    """Each task of an array keeps its own copy of a name, a comment or a path."""
    if len(value) > most:
        raise RejectedError(f"This simulator takes at most {most} characters for {name}")


def _check(key: str, value: str) -> None:
    if key not in ("wrap", "export"):
        check_length(f"--{key}", value, _MAX_LIST if key in _LISTS else _MAX_TEXT)
    if key in _POSITIVE or key in _COUNTS or (key in _OPTIONAL_COUNTS and value):
        _check_number(f"--{key}", value, int(key in _POSITIVE))
    try:
        _CHECKS.get(key, str)(value)
    except ValueError as error:
        detail = str(error) if isinstance(error, DateError) else ""
        message = f"Invalid --{key} specification"
        raise RejectedError(message, status=BAD_OPTION, before=detail) from None
    if key in _FORMS:
        _check_form(key, value)
    if key in _REFUSED and value != "none":
        raise not_simulated(f"--{key}")
    match key:
        case "nodes":
            try:
                values.parse_node_range(value)
            except ValueError as error:
                raise RejectedError(str(error), status=BAD_OPTION) from None
        case "switches":
            _check_number("--switches", value.partition("@")[0], 1)
        case "extra-node-info":
            for part in value.split(":"):
                _check_number("first arg of -B", part.replace("*", "1"), 1)
        case "nice" if abs(niceness(value)) > _MAX_NICE:
            message = f"Invalid --nice value, out of range (+/- {_MAX_NICE})"
            raise RejectedError(message, status=BAD_OPTION)
        case "hint" if not set(value.split(",")) <= set(_HINTS):
            raise RejectedError(f'unrecognized --hint argument "{value}", see --hint=help')
        case "kill-command" if value and not parse_signal(value):
            raise RejectedError("Invalid --kill-command specification", status=BAD_OPTION)
        case "uid" | "gid" | "no-allocate":
            raise RejectedError(f"--{key} only permitted by root user", status=BAD_OPTION)
        case "x11":
            message = "No DISPLAY variable set, cannot setup x11 forwarding."
            raise RejectedError(message, status=BAD_OPTION)
        case "gpu-bind" if not re.fullmatch(
            r"(verbose,)?(none|closest|(single|per_task):[1-9]\d{0,3}|map_gpu:\d{1,3}(,\d{1,3})*)",
            value,
        ):
            if "map_gpu:" in value or "mask_gpu:" in value:
                raise not_simulated(f"--gpu-bind={value}")
            raise RejectedError(f"Invalid --gpu-bind argument: gpu:{value}", status=BAD_OPTION)
        case "oom-kill-step" if value != "0":
            raise not_simulated("--oom-kill-step")
        case "requeue" if value:
            raise not_simulated("--requeue=expedite")
        case "bcast" if value:
            raise not_simulated("--bcast with a path")


def niceness(text: str) -> int:
    """Slurm reads the digits that --nice begins with, and ignores the rest."""
    digits = re.match(r"[-+]?[0-9]{1,18}", text or "100")
    return int(digits[0]) if digits else 0


def number(options: Options, key: str) -> int | None:
    return int(options[key]) if options.get(key) else None


def apply(options: Options, given: Iterable[tuple[str, str]]) -> Options:
    """Check each of `given` and lay it over `options`."""
    for spelled, value in given:
        key = _SYNONYMS.get(spelled, spelled)
        _check(key, value)
        if key == "tres-per-task":
            apply(options, plain_options(value))
        elif key == "tres-bind":
            apply(options, [("gpu-bind", gpu_binding(value))])
        options.pop(_OPPOSITES.get(key, ""), None)
        options[key] = value
    return options


def layered(
    directives: Options, variables: list[tuple[str, str]], typed: list[tuple[str, str]]
) -> Options:
    """Each overrides those before, except that memory from a variable yields to another kind."""
    asked = {*directives, *dict(typed)}.intersection(MEMORY_OPTIONS)
    yielding = set(MEMORY_OPTIONS) - asked if asked else ()
    return apply(directives, [*(item for item in variables if item[0] not in yielding), *typed])


def parse_words(tool: Tool, words: Sequence[str]) -> Args:
    try:
        args = parser_of(tool).parse(words)
    except OptionError as error:
        hint = f'Try "{tool} --help" for more information'
        raise RejectedError(str(error), status=BAD_OPTION, level="", after=hint) from None
    if "cpus-per-task" in args and "cpus-per-task" in dict(
        plain_options(args.get("tres-per-task") or "")
    ):
        rivals = "--tres-per-task=cpu= and --cpus-per-task"
        raise RejectedError(
            f"You can not have {rivals} please use one or the other", level="fatal: "
        )
    return args


def parse_components(tool: Tool, words: Sequence[str]) -> list[Args]:
    """A lone `:` parts the components of a heterogeneous job. Only srun's each have a command."""
    components = [parse_words(tool, words)]
    while ":" in (operands := components[-1].operands)[: None if tool == "srun" else 1]:
        if len(components) == 128:
            raise RejectedError("A heterogeneous job has at most 128 components")
        colon = operands.index(":")
        components[-1].operands = operands[:colon]
        components.append(parse_words(tool, operands[colon + 1 :]))
    return components


def from_environment(tool: Tool, environment: Mapping[str, str]) -> list[tuple[str, str]]:
    given = []
    for name, key in variables_of(tool).items():
        if name in environment:
            value, option = environment[name], parser_of(tool).find(f"--{key}")
            if option and option.value_name:
                given.append((key, value))
            elif value.lower() in ("", "yes") or value.strip("0").isdigit():
                given.append((key, ""))
    return given


def check_together(options: Options) -> None:
    if "quiet" in options and "verbose" in options:
        raise RejectedError("don't specify both --verbose (-v) and --quiet (-Q)")
    if "cpus-per-gpu" in options and "cpus-per-task" in options:
        rivals = "--cpus-per-task, --tres-per-task=cpu:#, and --cpus-per-gpu"
        raise RejectedError(f"{rivals} are mutually exclusive", level="fatal: ")
    if "gpus-per-node" in options and re.search(r"\bgpu\b", options.get("gres", "")):
        raise RejectedError(
            "--gpus-per-node and --gres=gpu are mutually exclusive.", level="fatal: "
        )
    if "whole" in options and ("exact" in options or "exclusive" in options):
        raise RejectedError("--exact and --whole are mutually exclusive.")
    if "exclusive" in options and "oversubscribe" in options:
        message = "--exclusive and --oversubscribe options are mutually exclusive"
        raise RejectedError(message, level="fatal: ")
    if sum(key in options for key in MEMORY_OPTIONS) > 1:
        message = "--mem, --mem-per-cpu, and --mem-per-gpu are mutually exclusive."
        raise RejectedError(message, level="fatal: ")
