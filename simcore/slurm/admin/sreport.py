"""sreport: who used how much, over whole hours."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from simcore.cluster import nodesets
from simcore.cluster.conf.keys import read_list
from simcore.cluster.jobs import Job
from simcore.shell.options import Option
from simcore.slurm.admin.outages import outages
from simcore.slurm.errors import RejectedError, not_simulated
from simcore.slurm.text.dates import DateError, parse_date
from simcore.slurm.text.tables import Field, ruled_columns
from simcore.slurm.text.tres import tracked_tres
from simcore.slurm.views.nodes import node_tres
from simcore.slurm.views.view import View, failure, keyword, slurm_command
from simcore.units import DAY, HOUR, MINUTE, SECOND, Millis

Values = dict[str, object]
_UNITS = {
    "Seconds": (SECOND, "Seconds"),
    "Minutes": (MINUTE, "Minutes"),
    "Hours": (HOUR, "Hours"),
    "Percent": (0, "Percentage of Total"),
    "SecPer": (SECOND, "Seconds/Percentage of Total"),
    "MinPer": (MINUTE, "Minutes/Percentage of Total"),
    "HourPer": (HOUR, "Hours/Percentage of Total"),
}
_CONDITIONS = ("start", "end", "users", "accounts", "clusters", "format", "topcount", "grouping")
_WIDTHS = {"Cluster": 9, "Login": 9, "Proper Name": 15, "Account": 15, "TRES Name": 14}


class _Report:
    """One report's conditions, and the use that they select, in resource-milliseconds."""

    def __init__(self, view: View, words: list[str]) -> None:
        self.view = view
        self.given: dict[str, str] = {}
        for word in words:
            name, _, text = word.partition("=")
            key = keyword(name, (*_CONDITIONS, "tree", "where", "starttime", "endtime"))
            if key is None:
                raise failure(f" Unknown condition: {word}")
            self.given[key.removesuffix("time")] = text
        unit = keyword(view.args.get("t") or "Minutes", _UNITS)
        if unit is None:
            raise failure(f"unknown time format {view.args['t']}")
        self._unit = unit
        self.tres = (view.setting("tres", "SREPORT_TRES") or "cpu").lower()
        if "," in self.tres or self.tres == "all":
            raise not_simulated("A report on several resources at once")
        if self.tres not in tracked_tres(view.spec):
            raise RejectedError("No valid TRES given", level="fatal: ")
        midnight = view.now - view.now % DAY
        self.start = self._hour("start", midnight - DAY)
        # Slurm adds up each hour once it is over.
        self.end = min(self._hour("end", midnight), view.now - view.now % HOUR)
        self.end = max(self.end, self.start + HOUR)
        self._closed = min(self.end, view.now - view.now % HOUR)
        self.size = sum(
            self.on_node(nodes[0]) * nodesets.count(nodes)
            for group, nodes in view.controller.nodes.spans
            if group.state != "future"
        )
        self.capacity = self.overlap(view.controller.started_at, None) * self.size

    def _hour(self, key: str, otherwise: Millis) -> Millis:
        try:
            moment = parse_date(self.given[key], self.view.now, past=True)
        except KeyError:
            return otherwise
        except DateError as error:
            raise failure(str(error)) from None
        return moment - moment % HOUR

    def on_node(self, node: int) -> int:
        return (node_tres(self.view.controller.nodes.group(node)) | {"node": 1}).get(self.tres, 0)

    def overlap(self, start: Millis, end: Millis | None) -> Millis:
        return max(
            min(self._closed, self._closed if end is None else end) - max(self.start, start), 0
        )

    def by_hour(self, start: Millis, end: Millis | None, amount: int) -> dict[Millis, int]:
        start = max(start, self.start)
        end = start + self.overlap(start, end)
        hours = range(start - start % HOUR, end, HOUR) if end > start else ()
        self.view.proc.charge(5 + len(hours))
        return {hour: (min(end, hour + HOUR) - max(start, hour)) * amount for hour in hours}

    def jobs(self) -> Iterator[tuple[Job, int]]:
        controller = self.view.controller
        users = read_list(self.given.get("users", ""))
        accounts = set(read_list(self.given.get("accounts", "").lower()))
        jobs = controller.history(None, users or None, self.start, self.end, duplicates=True)
        self.view.proc.charge(len(jobs) * 25)
        for job in jobs:
            above = {account.name for account in controller.accounts.ancestors(job.account)}
            if job.nodes and job.start is not None and (not accounts or accounts & above):
                held = self.overlap(job.start, job.end if job.finished else None)
                if used := held * controller.tres(job).get(self.tres, 0):
                    yield job, used

    def by_association(self) -> Counter[tuple[str, str]]:
        used: Counter[tuple[str, str]] = Counter()
        for job, amount in self.jobs():
            used[job.account, job.user] += amount
        return used

    def amount(self, used: int) -> str:
        percent = f"{100 * used / (self.capacity or 1):.2f}%"
        unit = _UNITS[self._unit][0]
        if not unit:
            return percent
        return f"{used / unit:.0f}" + f"({percent})" * self._unit.endswith("Per")

    def print(
        self, title: str, names: Sequence[str], lines: list[Values], span: bool = True
    ) -> None:
        view = self.view
        period = f"{view.date(self.start)} - {view.date(self.end - SECOND)}"
        period += f" ({(self.end - self.start) // SECOND} secs)" * span
        what = "Time reported in" if title == "Job Sizes" else "Usage reported in CPU"
        if self._unit == "Percent":
            what = what.removesuffix(" CPU")
        if self.tres != "cpu":
            what = what.replace("CPU", "TRES")
            names = [name for name in names if name != "Energy"]
            names.insert(names.index("Used") if "Used" in names else 1, "TRES Name")
        if "noheader" not in view.args:
            rule = "-" * 80
            view.proc.print(f"{rule}\n{title} {period}\n{what} {_UNITS[self._unit][1]}\n{rule}")
        lines = [{"Cluster": view.spec.name, "TRES Name": self.tres} | line for line in lines]
        tree = "tree" in self.given
        # In a format, a per cent sign starts a width.
        fields = {name.lower().lstrip("% "): _field(name, lines, title, tree) for name in names}
        layout = self.given.get("format", "").lower().replace("accounts", "account")
        try:
            columns = ruled_columns(layout or ",".join(fields), fields)
        except ValueError as error:
            raise failure(f"Unknown field '{error}'") from None
        view.print_ruled(columns, lines)


def _field(name: str, lines: list[Values], title: str, tree: bool) -> Field[Values]:
    widest = max((len(str(line.get(name, ""))) + 1 for line in lines), default=0)
    width = _WIDTHS.get(name) or max(8, widest)
    if title == "Job Sizes":
        width = 9 if name in _WIDTHS else 12 if name.startswith("%") else 13
    return Field(
        name, lambda line: line.get(name, ""), -20 if tree and name == "Account" else width
    )


def _planned(report: _Report) -> int:
    """Hour by hour, the part of the idle time that jobs which were ready to start had asked for."""
    controller = report.view.controller
    wanted: Counter[Millis] = Counter()
    held: Counter[Millis] = Counter()
    for job in controller.history(None, None, report.start, report.end, duplicates=True):
        end = job.end if job.finished else None
        if job.eligible is not None:
            asked = controller.tres(job, requested=True).get(report.tres, 0)
            wanted.update(report.by_hour(job.eligible, job.start if job.nodes else end, asked))
        if job.nodes and job.start is not None:
            held.update(report.by_hour(job.start, end, controller.tres(job).get(report.tres, 0)))
    for outage in outages(report.view):
        held.update(report.by_hour(outage.cause.at, outage.end, report.on_node(outage.node)))
    there = report.by_hour(controller.started_at, None, report.size) if wanted else {}
    return sum(
        min(amount, max(there.get(hour, 0) - held[hour], 0)) for hour, amount in wanted.items()
    )


def _utilization(report: _Report) -> None:
    used = sum(amount for _, amount in report.jobs())
    lost = sum(
        report.overlap(o.cause.at, o.end) * report.on_node(o.node) for o in outages(report.view)
    )
    down = max(min(lost, report.capacity - used), 0)
    idle = max(report.capacity - used - down, 0)
    planned = min(idle, _planned(report))
    amounts = {
        "Allocated": used,
        "Down": down,
        "PLND Down": 0,
        "Idle": idle - planned,
        "Planned": planned,
        "Reported": report.capacity,
    }
    lines: list[Values] = [{name: report.amount(amount) for name, amount in amounts.items()}]
    report.print("Cluster Utilization", ["Cluster", *amounts], lines * (report.capacity > 0), False)


def _use(report: _Report, account: str, user: str, used: int) -> Values:
    return {"Account": account, "Login": user, "Used": report.amount(used), "Energy": 0}


def _by_account(report: _Report) -> None:
    controller, used = report.view.controller, report.by_association()
    for (account, _), amount in list(used.items()):
        used.update({(each.name, ""): amount for each in controller.accounts.ancestors(account)})
    indent = "tree" in report.given
    lines = [
        _use(report, " " * share.depth * indent + share.account, share.user, amount)
        for share in controller.shares()
        if (amount := used[share.account, share.user])
    ]
    names = ("Cluster", "Account", "Login", "Proper Name", "Used", "Energy")
    report.print("Cluster/Account/User Utilization", names, lines)


def _by_user(report: _Report, top: int | None = None) -> None:
    lines = [_use(report, *key, used) for key, used in report.by_association().most_common(top)]
    title = "Cluster/User/Account Utilization" if top is None else f"Top {top} Users"
    report.print(title, ("Cluster", "Login", "Proper Name", "Account", "Used", "Energy"), lines)


def _numbers(report: _Report, key: str, otherwise: str) -> list[int]:
    words = read_list(report.given.get(key) or otherwise)[:20]
    if not words or not all(w.isascii() and w.isdecimal() and len(w) < 10 for w in words):
        raise failure(f" Invalid {key}: {report.given[key]}")
    return sorted(set(map(int, words)))


def _top_users(report: _Report) -> None:
    _by_user(report, _numbers(report, "topcount", "10")[0])


def _sizes(report: _Report) -> None:
    edges = [0, *filter(None, _numbers(report, "grouping", "50,250,500,1000"))]
    names = [*(f"{low}-{high - 1} CPUs" for low, high in pairwise(edges)), f">= {edges[-1]} CPUs"]
    used: dict[str, Counter[str]] = {}
    for job, amount in report.jobs():
        size = names[sum(job.cpus >= edge for edge in edges) - 1]
        used.setdefault(job.account, Counter())[size] += amount
    total = sum(sizes.total() for sizes in used.values())
    lines: list[Values] = [
        {"Account": account, "% of cluster": f"{100 * sizes.total() / total:.2f}%"}
        | {name: report.amount(sizes[name]) for name in names}
        for account, sizes in sorted(used.items())
    ]
    report.print("Job Sizes", ["Cluster", "Account", *names, "% of cluster"], lines)


_REPORTS: dict[str, dict[str, Callable[[_Report], None] | None]] = {
    "cluster": {
        "AccountUtilizationByUser": _by_account,
        "UserUtilizationByAccount": _by_user,
        "UserUtilizationByWckey": None,
        "Utilization": _utilization,
        "WCKeyUtilizationByUser": None,
    },
    "job": {"SizesByAccount": _sizes, "SizesByAccountAndWckey": None, "SizesByWckey": None},
    "reservation": {"Utilization": None},
    "user": {"TopUsage": _top_users},
}


@slurm_command(
    "sreport",
    "report on the use of the cluster",
    usage="[OPTION]... KIND REPORT [start=TIME] [end=TIME] [users=NAMES] [accounts=NAMES]",
    manual="Reports cover whole hours that are over, and by default yesterday.\n\n"
    "    sreport cluster Utilization start=today end=now\n"
    "    sreport cluster AccountUtilizationByUser start=now-7days end=now -t hours\n"
    "    sreport cluster UserUtilizationByAccount\n"
    "    sreport user TopUsage topcount=5\n"
    "    sreport job SizesByAccount grouping=8,32",
    operands=(*_REPORTS, *_REPORTS["cluster"], "TopUsage", "SizesByAccount"),
    shared="ruled clusters",
    options=[
        Option("-a --all_clusters"),
        Option("-h --help", "show this help"),
        Option("-Q --quiet"),
        Option("-t UNIT", "seconds, minutes, hours, percent, secper, minper or hourper"),
        Option("-T --tres=NAME", "report on another resource, such as gres/gpu"),
    ],
)
def sreport(view: View) -> int:
    if not view.args.operands:
        raise not_simulated("Interactive sreport")
    typed, *words = view.args.operands
    kind = keyword(typed, _REPORTS)
    if kind is None:
        raise failure(f"invalid keyword: {typed}")
    if not words:
        raise failure(f"too few arguments for keyword:{typed}")
    name = keyword(words[0], _REPORTS[kind], 2)
    if name is None:
        *others, last = (f'"{name}"' for name in _REPORTS[kind])
        valid = ", ".join([*others, f"and {last}" if others else last])
        raise failure(f"Not valid report {words[0]}\nValid {kind} reports are, {valid}")
    run = _REPORTS[kind][name]
    if run is None:
        raise not_simulated(f"sreport {kind} {name}")
    run(_Report(view, words[1:]))
    return 0
