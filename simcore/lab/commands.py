"""The commands that only a lab has."""

from textwrap import fill

from simcore.cluster.jobs import Job
from simcore.errors import InputError
from simcore.lab.insight.aids import diagnose, explain, latest_fault
from simcore.lab.lab import Lab
from simcore.shell.command import CommandError, UsageError, command
from simcore.shell.kernel import Process
from simcore.shell.options import Args

_SEARCH_FUEL = 20_000


@command(
    "answer",
    "submit an answer to one of the exercise's questions",
    usage="[NAME VALUE]",
    manual="Without arguments, list the questions, your answers and the tries left. "
    "A real cluster has no such command.",
    raw=True,
)
def answer(proc: Process, args: Args) -> int:
    lab = proc.service(Lab)
    sheet = lab.session.sheet
    if not args.operands:
        for name, question in sheet.questions.items():
            given = sheet.given[name].text if name in sheet.given else ""
            proc.print(f"{name}: {question.prompt}")
            proc.print(f"    your answer: {given or 'none'}; tries left: {sheet.tries_left(name)}")
        if not sheet.questions:
            proc.print("There are no questions to answer here.")
        return 0
    name, *words = args.operands
    if not words:
        raise UsageError(f"give a value after {name}")
    try:
        proc.print(lab.answer(name, " ".join(words)))
    except InputError as error:
        raise CommandError(str(error)) from None
    return 0


@command(
    "why",
    "explain why a job is waiting, or what went wrong with it",
    usage="[JOBID]",
    manual="Without a job id, explain your latest job, or the crash, deadlock or data race of a "
    "program that you have run since. A real cluster has no such command.",
    operands="job",
)
def why(proc: Process, args: Args) -> int:
    lab = proc.service(Lab)
    try:
        if not args.operands and (fault := latest_fault(lab)):
            lines = [fault]
        else:
            job = _named_job(lab, args.operands)
            lines = _post_mortem(lab, job) if job.finished else _waiting(lab, job)
    except InputError as error:
        raise CommandError(str(error)) from None
    proc.charge(_SEARCH_FUEL)
    for line in lines:
        proc.print(fill(line, proc.terminal.columns - 1, break_on_hyphens=False))
    return 0


def _named_job(lab: Lab, operands: list[str]) -> Job:
    if operands:
        job = lab.world.front_end.job_named(operands[0])
    else:
        job = next(reversed(lab.world.controller.history(users=[lab.session.user])), None)
    if job is None:
        raise InputError(f"there is no job {operands[0] if operands else 'of yours yet'}")
    return job


def _waiting(lab: Lab, job: Job) -> list[str]:
    found = explain(lab, job.id)
    return [*found.sentences, *(f"{each.text} ({each.options})" for each in found.suggestions)]


def _post_mortem(lab: Lab, job: Job) -> list[str]:
    found = diagnose(lab, job.id)
    usage = (f"{each.resource}: used {each.used} of {each.asked}" for each in found.usage)
    return [f"Job {lab.world.front_end.label(job)} ended as {found.state}.", *usage, found.verdict]
