"""Software environments: `module`, `conda`, `venv` and `pip`.

All of their state is in environment variables and files, so a job inherits it as it really would.
"""

from typing import Final

COMMANDS: Final = {
    **dict.fromkeys(("module", "ml"), f"{__name__}.module_command"),
    **dict.fromkeys(("conda", "mamba"), f"{__name__}.conda"),
    **dict.fromkeys(("pip", "pip3"), f"{__name__}.pip"),
    **dict.fromkeys(("venv", "virtualenv"), f"{__name__}.venv"),
    ".versioned": f"{__name__}.tools",
}
