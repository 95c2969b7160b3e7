"""The commands that only a lab has."""

from simcore.errors import InputError
from simcore.lab.lab import Lab
from simcore.shell.command import CommandError, UsageError, command
from simcore.shell.kernel import Process
from simcore.shell.options import Args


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
        proc.print(lab.answer(name, " ".join(words)[:200]))
    except InputError as error:
        raise CommandError(str(error)) from None
    return 0
