"""Every command of a lab, and the module that declares it."""

from simcore.programs import environments
from simcore.programs import table as programs
from simcore.shell.catalog import declared_in
from simcore.slurm.launch import table as launch
from simcore.slurm.views import table as views

COMMANDS = {
    **declared_in("simcore.shell"),
    **launch.COMMANDS,
    **views.COMMANDS,
    **programs.COMMANDS,
    **environments.COMMANDS,
    **dict.fromkeys(("answer", "why"), "simcore.lab.commands"),
}
