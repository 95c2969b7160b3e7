"""The everyday commands. Each module is imported when one of its commands is first used."""

_NAMES = {
    "files.copy": "cp mv",
    "files.create": "chmod ln mkdir mktemp touch truncate",
    "files.ls": "ls",
    "files.remove": "rm rmdir",
    "system.clock": "date sleep",
    "system.editors": "clear edit emacs nano reset vi vim",
    "system.identity": "groups hostname id logname tty uname users w who whoami",
    "text.borrowed": "awk gawk jq mawk sed",
    "text.cat": "cat nl rev tac tee",
    "text.grep": "egrep fgrep grep",
    "text.head_tail": "head tail",
}

COMMANDS = {
    name: f"{__name__}.{module}" for module, names in _NAMES.items() for name in names.split()
}
