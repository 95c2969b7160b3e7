"""What all of these commands share: their declaration, and their view of the cluster."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Final

from simcore.cluster import hostlists
from simcore.cluster.conf.keys import read_list
from simcore.cluster.jobs import Job
from simcore.cluster.nodesets import NodeSet
from simcore.errors import InputError
from simcore.execution.executor import Executor
from simcore.shell.command import Command, Outcome, Progress, Task, Wait, declare
from simcore.shell.fs.layout import UserIds
from simcore.shell.kernel import Process
from simcore.shell.options import Args, Option
from simcore.slurm import VERSION
from simcore.slurm.errors import RejectedError, check_clusters
from simcore.slurm.launch.lookup import jobs_named
from simcore.slurm.launch.submissions import Submissions
from simcore.slurm.text.ids import parse_job_id
from simcore.slurm.text.sizes import memory_text
from simcore.slurm.text.tables import (
    Column,
    Field,
    Row,
    RuledStyle,
    check_size,
    format_table,
    name_list,
    ruled_columns,
)
from simcore.slurm.text.times import banner_date, date_format
from simcore.units import SECOND, Millis

NULL: Final = "(null)"

# Options that several commands have, by the names under which `slurm_command` adds them.
_SHARED_OPTIONS: Final = {
    "ruled": (
        Option("-n --noheader", "leave out the header"),
        Option("-p --parsable", "end each field with |"),
        Option("-P --parsable2", "put | between fields"),
    ),
    "clusters": (
        Option("-M --clusters --cluster=NAMES", "the cluster to ask; there is only one"),
        Option("--federation"),
        Option("--local"),
    ),
    "dumps": (Option("--json[=LAYOUT]", "print JSON"), Option("--yaml[=LAYOUT]", "print YAML")),
    "all": (
        Option("-v --verbose", "accepted; the output is the same"),
        Option("-V --version", "show the version"),
        Option("--usage", "show a short summary of the options"),
    ),
}
_FUEL_FOR_A_CELL = 2


def failure(text: str, status: int = 1) -> RejectedError:
    """An error that Slurm prints with no program name before it."""
    return RejectedError(before=text, status=status)


def fatal(text: str) -> RejectedError:
    return RejectedError(text, level="fatal: ")


def keyword(word: str, choices: Iterable[str], least: int = 1) -> str | None:
    """The first choice that `word` begins, in any letter case."""
    typed = word.lower()
    fitting = [choice for choice in choices if choice.lower().startswith(typed)]
    exact = [choice for choice in fitting if len(choice) == len(typed)]
    return next(iter(exact or (fitting if len(typed) >= least else ())), None)


class View:
    """One run of a command."""

    def __init__(self, proc: Process, args: Args) -> None:
        self.proc = proc
        self.args = args
        self.executor = proc.service(Executor)
        self.submissions = proc.service(Submissions)
        self.controller = self.executor.controller
        self.spec = self.controller.spec
        self.now = proc.now
        self.date = date_format(proc.env, self.now)
        self._hostlists: dict[NodeSet, str] = {}
        self._places: dict[int, dict[int, int]] = {}

    def setting(self, option: str, variable: str = "") -> str | None:
        """An option's value, or else that of the variable that stands in for it."""
        given = self.args.get(option)
        return self.proc.env.get(variable) if given is None else given

    def names(self, option: str, variable: str = "") -> frozenset[str] | None:
        text = self.setting(option, variable)
        return None if text is None else frozenset(read_list(text))

    def warn(self, message: str) -> None:
        self.proc.error(f"error: {message}")

    def memory(self, megabytes: int) -> str:
        return f"{megabytes}M" if "noconvert" in self.args else memory_text(megabytes)

    def hostlist(self, nodes: NodeSet) -> str:
        if nodes not in self._hostlists:
            self._hostlists[nodes] = self.controller.nodes.hostlist(nodes) if nodes else ""
        return self._hostlists[nodes]

    def place(self, job: Job) -> int:
        """Where it stands in the controller's list.

        A task that is split off an array takes the array's place, and the rest go to the end.
        """
        array = self.controller.arrays.get(job.array_id)
        if array is None:
            return job.id
        if array.id not in self._places:
            split = sorted(each for each in array.jobs.values() if each != array.id)
            self._places[array.id] = dict(zip([*split, array.id], [array.id, *split], strict=True))
        return self._places[array.id].get(job.id, job.id)

    def jobs_named(self, text: str, *, split: bool = False) -> list[Job]:
        """Empty if `text` is no job id."""
        try:
            return jobs_named(self.controller, parse_job_id(text), split=split)
        except ValueError:
            return []

    def may_see(self, job: Job) -> bool:
        """Whether the user may read its script and its use, or write to it."""
        return job.user == self.proc.user or self.is_operator

    def hosts(self, text: str) -> list[str]:
        """The names of a host list that the user typed."""
        try:
            self.proc.charge(hostlists.count(text) * 2)
            return hostlists.expand(text)
        except InputError:
            raise RejectedError(f"Invalid hostlist: {text}") from None

    def enabled(self, setting: str, flag: str) -> bool:
        """Whether slurm.conf lists `flag` under a setting that only these commands heed."""
        return flag in self.spec.extra.get(setting, "").split(",")

    @property
    def dumps(self) -> bool:
        return "json" in self.args or "yaml" in self.args

    @property
    def is_operator(self) -> bool:
        return self.proc.user == "root" or self.proc.user in self.controller.operators

    @cached_property
    def _uids(self) -> dict[str, int]:
        return UserIds(self.proc.kernel.fs)

    def uid(self, user: str) -> int:
        return self._uids[user]

    def user_named(self, text: str) -> str | None:
        """The user with this name or id."""
        if text in self._uids:
            return text
        known = {*self._uids, *(share.user for share in self.controller.shares())}
        known.update(job.user for job in self.controller.jobs.values())
        return next((u for u in sorted(known) if u and text in (u, str(self.uid(u)))), None)

    def users(self, text: str) -> frozenset[str]:
        """The users of a list, with a complaint about each unknown one."""
        found = {name: self.user_named(name) for name in read_list(text)}
        for name, user in found.items():
            if user is None:
                self.warn(f"Invalid user: {name}\n")
        return frozenset(filter(None, found.values()))

    @cached_property
    def association_ids(self) -> dict[tuple[str, str], int]:
        """By account and user, numbered as if accounts were added first and one's own user next."""
        keys = [(share.account, share.user) for share in self.controller.shares()]
        keys.sort(key=lambda key: (key[0] != "root", bool(key[1]), key[1] != self.proc.user))
        return {key: number for number, key in enumerate(keys, 1)}

    def visible_jobs(self, everything: bool) -> list[Job]:
        """What the controller still remembers, but for jobs in hidden partitions."""
        jobs = list(self.controller.jobs.values())
        self.proc.charge(len(jobs))
        hidden = {partition.name for partition in self.spec.partitions if partition.hidden}
        if everything or not hidden:
            return jobs
        return [job for job in jobs if not hidden.issuperset(job.partition.split(","))]

    def announce_cluster(self, banner: bool = True) -> None:
        """Check --clusters, and print the line that it adds."""
        names = self.names("clusters", "SLURM_CLUSTERS")
        check_clusters(names or (), self.spec.name)
        if names and banner and "noheader" not in self.args:
            self.proc.print(f"CLUSTER: {self.spec.name}")

    def refuse_long_with_format(self) -> None:
        if "long" in self.args and "format" in self.args:
            raise fatal(
                "Options -o(--format) and -l(--long) are mutually exclusive. "
                "Please remove one and retry."
            )

    def print_choices(
        self, letters: Iterable[str], words: Iterable[str], states: Iterable[str]
    ) -> bool:
        """Answer --helpformat, --helpFormat or --helpstate. False if none was given."""
        lists = {
            "helpformat": lambda: name_list((f"%{letter}" for letter in letters), 5),
            "helpFormat": lambda: name_list(sorted(words), 19),
            "helpstate": lambda: "".join(f"{state.lower()}\n" for state in states),
        }
        if asked := self.args.last_of(*lists):
            self.proc.write(lists[asked]())
        return bool(asked)

    def print_date(self) -> None:
        if "noheader" not in self.args and ("long" in self.args or "iterate" in self.args):
            self.proc.print(banner_date(self.now))

    def _charge_for(self, columns: Sequence[Column[Row]], rows: Sequence[Row]) -> None:
        check_size(columns)
        per_row = sum(_FUEL_FOR_A_CELL + (abs(c.width) + len(c.suffix)) // 16 for c in columns)
        self.proc.charge(len(rows) * per_row // 2)

    def print_formatted(self, columns: Sequence[Column[Row]], rows: Sequence[Row]) -> None:
        self._charge_for(columns, rows)
        self.proc.write(format_table(columns, rows, "noheader" not in self.args))

    def print_ruled(self, columns: Sequence[Column[Row]], rows: Sequence[Row]) -> None:
        self._charge_for(columns, rows)
        style = self.args.last_of("parsable", "parsable2")
        delimiter = (self.args.get("delimiter") or "|")[:100] if style else None
        ruled = RuledStyle("noheader" not in self.args, delimiter, style == "parsable")
        self.proc.write(ruled.table(columns, rows))


def named_columns(layout: str, fields: Mapping[str, Field[Row]]) -> list[Column[Row]]:
    try:
        return ruled_columns(layout, fields)
    except ValueError as error:
        raise RejectedError(f'Invalid field requested: "{error}"') from None


Report = Callable[[View], Outcome]


def reported(report: Report, proc: Process, args: Args) -> Outcome:
    try:
        return report(View(proc, args))
    except RejectedError as error:
        proc.warn(error.text(proc.name))
        return error.status


def slurm_command(
    name: str, summary: str, *, options: Sequence[Option], shared: str = "", **details: Any
) -> Callable[[Report], Report]:
    """Declare a command, with the options and the handling of errors that Slurm's all have."""

    def register(report: Report) -> Report:
        def run(proc: Process, args: Args) -> Outcome:
            if "usage" in args:
                proc.print(f"Usage: {name} {details['usage']}")
                return 0
            return reported(report, proc, args)

        details.setdefault("hint", 'Try "{name} --help" for more information')
        details.setdefault("usage", "[OPTION]...")
        details.setdefault("operands", ())
        own = {option.key for option in options}
        common = (each for group in (*shared.split(), "all") for each in _SHARED_OPTIONS[group])
        everything = [*options, *(option for option in common if option.key not in own)]
        command = Command(name, summary, run, options=everything, version=VERSION, **details)
        declare(command, report.__module__)
        return report

    return register


class Iteration(Task):
    """A command with --iterate, between two of its reports."""

    options: list[tuple[str, str]]
    operands: list[str]
    every: Millis
    due: Millis

    @staticmethod
    def report(view: View) -> int:
        raise NotImplementedError

    @classmethod
    def begin(cls, view: View, complaint: str) -> Outcome:
        """Report once or, with --iterate, for ever. `{}` in `complaint` is a bad interval."""
        seconds = view.args.get("iterate")
        if seconds is None:
            return cls.report(view)
        if not (seconds.isascii() and seconds.isdecimal() and len(seconds) < 10 and int(seconds)):
            raise RejectedError(complaint.format(seconds))
        return cls(view.args.options, view.args.operands, int(seconds) * SECOND, view.now)

    def step(self, proc: Process) -> Progress:
        if proc.now >= self.due:
            if status := reported(self.report, proc, Args(self.options, self.operands)):
                return status
            proc.print()
            self.due = proc.now + self.every
        return Wait(until=self.due)
