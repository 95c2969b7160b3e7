"""Where each command is declared."""

from typing import Final

_TOOLS: Final = ("salloc", "sbatch", "sbcast", "scancel", "srun")
COMMANDS: Final = {
    **{name: f"simcore.slurm.launch.{name}" for name in _TOOLS},
    **dict.fromkeys(("mail", "mailx"), "simcore.slurm.launch.mail_command"),
}
