"""The command git. Its code and dulwich are imported only when it runs."""

from msgspec import field

from simcore.shell.command import Outcome, Progress, Task, command
from simcore.shell.commands.git.names import SUBCOMMANDS
from simcore.shell.commands.git.state import Effects, Memory
from simcore.shell.kernel import Process
from simcore.shell.options import Args


class Git(Task, tag="git"):
    words: list[str]
    memory: Memory = field(default_factory=Memory)
    effects: Effects | None = None

    def step(self, proc: Process) -> Progress:
        from simcore.shell.commands.git import running

        if self.effects is None:
            outcome = running.decide(proc, self.words, self.memory)
            if not isinstance(outcome, Effects):
                return outcome
            self.effects, self.memory = outcome, Memory(paged=self.memory.paged)
        return running.carry_out(proc, self.effects, "".join(self.memory.paged))


@command(
    "git",
    "keep the history of a folder's files",
    usage="[-C FOLDER] [-c NAME=VALUE] [--no-pager] COMMAND [ARGUMENT]...",
    manual=f"The commands are {', '.join(sorted(SUBCOMMANDS))}. 'git help COMMAND' lists the "
    "options of one. merge, pull and push only fast-forward. clone takes a path, or a URL that "
    "your course has stored.",
    operands=tuple(sorted(SUBCOMMANDS)),
    later_operands="path",
    raw=True,
    own_help=True,
)
def git(proc: Process, args: Args) -> Outcome:
    return Git(args.operands)
