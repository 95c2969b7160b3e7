"""Finds the line of a job's output that tells what went wrong."""

import re

from simcore.shell.fs import READ, Files, Inode
from simcore.shell.text import decode

_SEARCHED_BYTES = 1 << 16
_LONGEST_QUOTE = 200
# Patterns of errors, as bash, sh and Slurm word them, and what to do about it.
_ERRORS = {
    r": couldn't chdir to ": "The folder given to --chdir must exist.",
    r": (command )?not found$": "Check its spelling, its path and any `module load`.",
    r": bad interpreter\(": "Check the script's first line.",
    r": No such file|: can't cd to |: Directory nonexistent": "Check the path and its variables.",
    r": Permission denied": "Check its mode with `ls -l`. A script needs `chmod +x`.",
    r": unbound variable|: parameter not set": "A job has only the variables that were exported, "
    "and those that it sets.",
    r": [Ss]yntax error": "`bash -n SCRIPT` checks a script without running it.",
    r": Disk quota exceeded": "Free some space, or write to $SCRATCH.",
    r": error: Unable to create step": "A step can use only what its job asked for.",
    r"^Lmod has detected the following error": "`module avail` lists the modules.",
    r"^There are not enough slots": "mpirun can start one rank for each task of the job.",
}
_ANY_ERROR = re.compile("|".join(_ERRORS), re.MULTILINE)


def first_error(files: Files, inode: Inode) -> str:
    """The line and its remedy, as sentences; "" if the file's start and end show no error."""
    if not (inode.is_file and files.may(inode, READ)):
        return ""
    for offset in (0, max(0, inode.size - _SEARCHED_BYTES)):
        text = decode(files.fs.content(inode, offset, _SEARCHED_BYTES))
        if found := _ANY_ERROR.search(text):
            line = text[text.rfind("\n", 0, found.start()) + 1 :].partition("\n")[0]
            remedy = next(remedy for sign, remedy in _ERRORS.items() if re.search(sign, line))
            line = re.sub(r"^\S*/slurm_script: (line )?", "line ", line[:_LONGEST_QUOTE])
            quote = "".join(filter(str.isprintable, line))
            return f'Its output says "{quote}". {remedy}'
    return ""
