"""Where each command is declared."""

from typing import Final

COMMANDS: Final = {
    **{name: f"simcore.slurm.launch.{name}" for name in ("salloc", "sbatch", "scancel", "srun")},
    **dict.fromkeys(("mail", "mailx"), "simcore.slurm.launch.mail_command"),
}
