"""Every command of a lab, and the module that declares it."""

from simcore.programs import environments
from simcore.programs import table as programs
from simcore.shell import commands as everyday
from simcore.slurm.launch import table as launch
from simcore.slurm.views import table as views

COMMANDS = {
    **everyday.COMMANDS,
    **launch.COMMANDS,
    **views.COMMANDS,
    **programs.COMMANDS,
    **environments.COMMANDS,
    **dict.fromkeys(("answer", "why"), "simcore.lab.commands"),
}
