"""`python3 -m venv`."""

import posixpath

from simcore.programs.environments.tools import PYTHON_TOOLS, PYTHON_VERSION, install_tools
from simcore.shell.command import CommandError, UsageError, command
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args, Option
from simcore.shell.quoting import single_quote
from simcore.shell.text import encode

_ACTIVATE = """\
# Use this file with "source", so that it can change the shell that you are in.
if declare -F deactivate > /dev/null; then deactivate; fi

deactivate() {{
    PATH=$_OLD_VIRTUAL_PATH
    PS1=$_OLD_VIRTUAL_PS1
    unset VIRTUAL_ENV _OLD_VIRTUAL_PATH _OLD_VIRTUAL_PS1
    unset -f deactivate
}}

export VIRTUAL_ENV={prefix}
_OLD_VIRTUAL_PATH=$PATH
_OLD_VIRTUAL_PS1=${{PS1-}}
export PATH=$VIRTUAL_ENV/bin:$PATH
PS1={label}${{PS1-}}
"""


@command(
    "venv", "make a Python virtual environment", usage="[OPTION]... FOLDER...",
    aliases=("virtualenv",), operands="folder", usage_status=2,
    manual="Run it as `python3 -m venv FOLDER`. `source FOLDER/bin/activate` then makes `pip` "
    "install into FOLDER and puts its programs on the PATH, until you type `deactivate`.",
    options=[
        Option("--prompt=NAME", "show NAME before the prompt, in place of the folder's name"),
        Option("--system-site-packages", "also see the cluster's own packages, such as numpy"),
        *map(Option, ("--no-download", "--upgrade-deps", "--clear", "--without-pip")),
        *map(Option, ("--copies", "--symlinks", "--upgrade", "-p --python=PYTHON")),
    ],
)  # fmt: skip
def venv(proc: Process, args: Args) -> int:
    if not args.operands:
        raise UsageError("error: the following arguments are required: ENV_DIR")
    files = proc.files
    sees_system = str("system-site-packages" in args).lower()
    settings = f"home = /usr/bin\ninclude-system-site-packages = {sees_system}\n"
    for folder in args.operands:
        proc.charge(300)
        prefix = posixpath.normpath(posixpath.join(proc.cwd, folder))
        label = f"({args.get('prompt') or posixpath.basename(prefix)}) "
        try:
            install_tools(files, prefix, PYTHON_TOOLS, PYTHON_VERSION)
            if not files.find(packages := f"{prefix}/lib/site-packages"):
                files.makedirs(packages)
            script = _ACTIVATE.format(prefix=single_quote(prefix), label=single_quote(label))
            files.write(f"{prefix}/bin/activate", encode(script))
            files.write(f"{prefix}/pyvenv.cfg", f"{settings}version = {PYTHON_VERSION}\n".encode())
        except FsError as error:
            raise CommandError(f"{error}: '{prefix}'") from None
    return 0
