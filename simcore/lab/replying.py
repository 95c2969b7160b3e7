"""Routes each query to what answers it."""

from msgspec import Struct

from simcore.errors import InputError
from simcore.lab import files, queries, transfers
from simcore.lab.insight.aids import diagnose, explain, lint
from simcore.lab.insight.runs import describe_run, list_runs
from simcore.lab.lab import Lab
from simcore.shell.bash.interpreter import Bash
from simcore.shell.completion import complete


def reply(lab: Lab, query: queries.Query) -> Struct:
    try:
        return _reply(lab, query)
    except InputError as error:
        return queries.Refusal(str(error))


def _reply(lab: Lab, query: queries.Query) -> Struct:
    match query:
        case queries.Complete():
            return queries.Completions(*complete(lab.world.kernel, query.line))
        case queries.GetHistory():
            return queries.History(lab.world.kernel.terminal.history.lines())
        case queries.ReadFile():
            return files.read(lab, query.path)
        case queries.ListFiles():
            return files.list_home(lab)
        case queries.PackHome():
            return files.pack_home(lab)
        case queries.Look() | queries.ListFolder() | queries.ReadPart() | queries.FindRealPath():
            return transfers.look(lab.files, query)
        case queries.PeekCommand():
            return lab.channels.peek(query.id)
        case queries.GetStatus():
            kernel = lab.world.kernel
            task = getattr(kernel.processes.get(kernel.terminal.foreground), "task", None)
            return queries.Status(task.shell.status if isinstance(task, Bash) else 0)
        case queries.WhyWaiting():
            return explain(lab, query.job)
        case queries.Diagnose():
            return diagnose(lab, query.job)
        case queries.ListRuns():
            return list_runs(lab)
        case queries.DescribeRun():
            return describe_run(lab, query.run)
        case queries.LintScript():
            return lint(lab, query.text)
