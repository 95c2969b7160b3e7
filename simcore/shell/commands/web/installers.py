"""What the addresses of conda's installers answer. The real ones are too large for material."""

import re
from typing import Final

from simcore.shell.material import address_of

_ADDRESS: Final = re.compile(
    r"(?:github\.com/conda-forge/miniforge/releases/(?:latest/download|download/[\w.-]+)"
    r"|repo\.(?:anaconda\.com|continuum\.io)/(?:miniconda|archive))"
    r"/(Miniforge3|Mambaforge|Miniconda3|Anaconda3)-(?:[\w.-]+-)?Linux-x86_64\.sh"
)
_SCRIPT: Final = r"""#!/bin/bash
# This is not the real installer of @NAME@. It stands in for it, and sets up the simulator's conda.
PREFIX=$HOME/@FOLDER@ BATCH= REUSE=
while getopts bfhkp:su option; do
    case $option in
        b) BATCH=1 ;;
        f | u) REUSE=1 ;;
        p) PREFIX=$OPTARG ;;
        k | s) ;;
        *)
            echo "usage: $0 [-b (ask nothing)] [-p PREFIX] [-u (update an installation)]"
            exit 2 ;;
    esac
done
if [ ! -x /usr/bin/conda ]; then
    echo "ERROR: the simulator has conda only on the cluster; log in there first" >&2
    exit 1
fi
if [ -z "$BATCH" ]; then
    printf '\nWelcome to @NAME@\n\nThis is a stand-in for its installer, with no license to read.\n'
    read -r -p 'Please, press ENTER to continue >>> '
    read -r -p 'Do you accept the license terms? [yes|no] >>> ' answer
    if [ "${answer,,}" != yes ]; then
        echo "The license agreement wasn't approved, aborting installation."
        exit 2
    fi
    printf '\n@NAME@ will now be installed into this location:\n%s\n\n' "$PREFIX"
    read -r -p 'Press ENTER to confirm it, or give another >>> ' answer
    PREFIX=${answer:-$PREFIX}
    PREFIX=${PREFIX/#\~/$HOME}
fi
if [ -e "$PREFIX" ] && [ -z "$REUSE" ]; then
    echo "ERROR: File or directory already exists: '$PREFIX'" >&2
    echo "If you want to update an existing installation, use the -u option." >&2
    exit 1
fi
echo "PREFIX=$PREFIX"
/usr/bin/conda constructor --prefix "$PREFIX" || exit
echo "installation finished."
if [ -z "$BATCH" ]; then
    read -r -p 'Do you wish to initialize conda in your shell profile? [yes|no] >>> ' answer
    [ "${answer,,}" = yes ] && "$PREFIX/bin/conda" init
    echo "Thank you for installing @NAME@!"
fi
"""


def installer_at(url: str) -> bytes | None:
    if not (found := _ADDRESS.fullmatch(address_of(url.partition("?")[0]))):
        return None
    return _SCRIPT.replace("@NAME@", found[1]).replace("@FOLDER@", found[1].lower()).encode()
