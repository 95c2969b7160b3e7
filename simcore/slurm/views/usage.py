"""The fields of measured use, which sacct and sstat share."""

from collections.abc import Callable
from typing import Final

from simcore.execution.placement import rank_nodes
from simcore.execution.records import StepRecord
from simcore.slurm.text.sizes import size_text
from simcore.slurm.text.tables import Field, fixed
from simcore.slurm.text.times import long_duration
from simcore.slurm.views.jobs import JobRow
from simcore.units import Millis

EXTERN_STEP: Final = -3


class Record:
    """A line of accounting: a job's allocation, or one of its steps."""

    __slots__ = ("end", "job", "measured", "row", "start", "step", "steps", "view")

    def __init__(
        self, row: JobRow, steps: list[StepRecord], step: StepRecord | None = None
    ) -> None:
        self.row = row
        self.job = row.job
        self.view = row.view
        self.steps = steps
        self.step = step
        self.start = step.start if step else row.job.start
        self.end = step.end if step else row.job.end if row.job.finished else None
        # The database hears of a step's use only when the step ends.
        self.measured = step if step and step.end is not None else None

    @property
    def label(self) -> str:
        if self.step is None:
            return ""
        return ".extern" if self.step.id == EXTERN_STEP else f".{self.step.label}"

    def _period(self) -> tuple[Millis, Millis]:
        if self.start is None:
            return 0, 0
        return self.start, max(self.view.now if self.end is None else self.end, self.start)

    def elapsed(self) -> Millis:
        return sum(end - start for start, end in self.job.spells(*self._period()))

    def suspended(self) -> Millis:
        start, end = self._period()
        return end - start - self.elapsed()

    def cpu_time(self) -> Millis:
        steps = [self.step] if self.step else self.steps
        return sum(step.cpu_time for step in steps if step.end is not None)

    def size(self, kilobytes: int, smallest: str = "K") -> str:
        args = self.view.args
        unit = args.get("units") or (smallest if "noconvert" in args else "")
        return size_text(kilobytes, smallest=smallest, unit=unit[:1].upper() or None)

    def memory(self, megabytes: int) -> str:
        return self.size(megabytes * 1024, "M")


def _measured(
    title: str, width: int, value: Callable[[Record, StepRecord], object]
) -> Field[Record]:
    return Field(title, lambda r: value(r, r.measured) if r.measured else "", width)


def _tasks(step: StepRecord) -> int:
    return sum(step.tasks) or 1


def _peak(record: Record, step: StepRecord) -> str:
    return record.size(step.max_rss_kb)


def _mean(record: Record, step: StepRecord) -> str:
    return record.size(step.total_rss_kb // _tasks(step))


def _mean_cpu(_: Record, step: StepRecord) -> str:
    return long_duration(step.cpu_time // _tasks(step))


def _least_busy(step: StepRecord) -> int:
    return min(range(_tasks(step)), key=lambda task: step.task_cpu_time.get(task, 0))


def _least_cpu(_: Record, step: StepRecord) -> str:
    """The ranks of a parallel program have equal shares of its time."""
    shared = (step.cpu_time - sum(step.task_cpu_time.values())) // _tasks(step)
    return long_duration(shared + step.task_cpu_time.get(_least_busy(step), 0))


def _least_busy_node(_: Record, step: StepRecord) -> str:
    nodes = rank_nodes(step.tasks, int(step.distribution == "cyclic"))
    return step.nodes[nodes[_least_busy(step)] if nodes else 0]


def _node(_: Record, step: StepRecord) -> str:
    return step.max_rss_node or step.nodes[0]


def _task(_: Record, step: StepRecord) -> int:
    return step.max_rss_task


def _zero(_: Record, __: StepRecord) -> int:
    return 0


def _total(record: Record, step: StepRecord) -> str:
    return _use(long_duration(step.cpu_time), record.size(step.total_rss_kb))


def _use(cpu: str, memory: str) -> str:
    return f"cpu={cpu},energy=0,fs/disk=0,mem={memory},pages=0,vmem={memory}"


def _each(value: Callable[[Record, StepRecord], object]) -> Callable[[Record, StepRecord], str]:
    names = ("cpu", "fs/disk", "mem", "pages", "vmem")
    return lambda record, step: ",".join(f"{name}={value(record, step)}" for name in names)


def _frequency(record: Record) -> str:
    return "0" if record.step and record.step.id < 0 else "Unknown"


def _energy(record: Record) -> str:
    return "" if record.step is None and record.job.nodes and record.end is None else "0"


_FIELDS: list[Field[Record]] = [
    _measured("AveCPU", 10, _mean_cpu),
    Field("AveCPUFreq", lambda r: "2.50M" if r.measured else "0" if r.step else ""),
    _measured("AveDiskRead", 14, _zero),
    _measured("AveDiskWrite", 14, _zero),
    _measured("AvePages", 10, _zero),
    _measured("AveRSS", 10, _mean),
    _measured("AveVMSize", 10, _mean),
    Field("ConsumedEnergy", _energy, 14),
    Field("ConsumedEnergyRaw", _energy, 17),
    *(
        _measured(f"{stem}{part}", width, value)
        for stem, amount, widths in (
            ("MaxDiskRead", _zero, (12, 15, 15)),
            ("MaxDiskWrite", _zero, (12, 16, 16)),
            ("MaxPages", _zero, (8, 12, 14)),
            ("MaxRSS", _peak, (10, 10, 10)),
            ("MaxVMSize", _peak, (10, 14, 14)),
        )
        for part, value, width in zip(
            ("", "Node", "Task"), (amount, _node, _task), widths, strict=True
        )
    ),
    _measured("MinCPU", 10, _least_cpu),
    _measured("MinCPUNode", 10, _least_busy_node),
    _measured("MinCPUTask", 10, lambda _, step: _least_busy(step)),
    Field("ReqCPUFreq", _frequency),
    *(Field(f"ReqCPUFreq{part}", _frequency, 13) for part in ("Gov", "Max", "Min")),
    _measured("TRESUsageInAve", 14, lambda r, s: _use(_mean_cpu(r, s), _mean(r, s))),
    _measured("TRESUsageInMax", 14, lambda r, s: _use(_mean_cpu(r, s), _peak(r, s))),
    _measured("TRESUsageInMin", 14, lambda r, s: _use(_least_cpu(r, s), _mean(r, s))),
    _measured("TRESUsageInTot", 14, _total),
    *(_measured(f"TRESUsageIn{end}Node", 18, _each(_node)) for end in ("Max", "Min")),
    *(_measured(f"TRESUsageIn{end}Task", 18, _each(_task)) for end in ("Max", "Min")),
    *(
        _measured(f"TRESUsageOut{part}", 15, lambda _, __: "energy=0,fs/disk=0")
        for part in ("Ave", "Max", "Min", "Tot")
    ),
    *(
        fixed(f"TRESUsageOut{end}{part}", "", 19)
        for end in ("Max", "Min")
        for part in ("Node", "Task")
    ),
]
USAGE_FIELDS: Final = {field.title.lower(): field for field in _FIELDS}
