"""mail: read what Slurm has sent."""

from simcore.shell.command import CommandError, command
from simcore.shell.kernel import Process
from simcore.shell.options import Args, Option
from simcore.slurm.launch.service import Slurm
from simcore.slurm.text.times import banner_date


@command(
    "mail",
    "list the messages that Slurm has sent you",
    usage="[-e | -p] [NUMBER]...",
    aliases=("mailx",),
    options=[
        Option("-e --exist", "print nothing; succeed if there is new mail"),
        Option("-H --headers", "list the messages, as is done without options"),
        Option("-p --print", "print every message in full"),
        Option("-s --subject=TEXT"),
    ],
    manual="Jobs submitted with --mail-type write to this mailbox, whatever --mail-user says. "
    "N marks a message that is new since you last looked. Mail cannot be sent from here.",
)
def mail(proc: Process, args: Args) -> int:
    slurm = proc.service(Slurm)
    state = slurm.state
    if "subject" in args or not all(word.isdecimal() for word in args.operands):
        raise CommandError("this simulated cluster sends no mail; use sbatch --mail-type=END")
    if "exist" in args:
        return int(state.mail_seen == state.mail_count)
    messages = dict(enumerate(slurm.mailbox, state.mail_count - len(slurm.mailbox) + 1))
    if not messages:
        proc.print(f"No mail for {proc.user}", fd=2)
        return 1
    by_word = {str(number): message for number, message in messages.items()}
    for word in args.operands or (by_word if "print" in args else ()):
        if (message := by_word.get(word)) is None:
            raise CommandError(f"{word}: no such message")
        proc.print(f"From: slurm@{slurm.controller.spec.name}\nTo: {message.to}")
        proc.print(f"Date: {banner_date(message.time)}\nSubject: {message.subject}\n")
    if not args.operands and "print" not in args:
        for number, message in messages.items():
            mark = "N" if number > state.mail_seen else " "
            proc.print(
                f"{mark} {number:>3} slurm  {banner_date(message.time)[:16]}  {message.subject}"
            )
    state.mail_seen = state.mail_count
    return 0
