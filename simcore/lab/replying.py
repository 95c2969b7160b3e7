"""Routes each query to what answers it."""

from msgspec import Struct

from simcore.errors import InputError
from simcore.lab import files, queries
from simcore.lab.insight import require
from simcore.lab.insight.diagnosis import diagnose
from simcore.lab.insight.replies import Mark, Marks
from simcore.lab.insight.waiting import explain
from simcore.lab.lab import Lab
from simcore.shell.completion import complete
from simcore.slurm.launch.directives import lint

MAX_MARKS = 100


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
        case queries.WhyWaiting():
            return explain(lab, query.job)
        case queries.Diagnose():
            return diagnose(lab, query.job)
        case queries.LintScript():
            require(lab, "lint")
            problems = lint(query.text)[:MAX_MARKS]
            return Marks(
                [Mark(p.line, "error" if p.fatal else "warning", p.message) for p in problems]
            )
