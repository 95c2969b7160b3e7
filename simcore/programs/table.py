"""Where each command is declared."""

from typing import Final

APPLICATION_COMMAND: Final = ".application"
COMMANDS: Final = {
    APPLICATION_COMMAND: "simcore.programs.command",
    **dict.fromkeys(("mpirun", "mpiexec"), "simcore.programs.mpirun"),
}
