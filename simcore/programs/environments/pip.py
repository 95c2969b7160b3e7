"""`pip`."""

import posixpath
import re

from simcore.programs.environments.packages import (
    Environment,
    explain_index,
    latest_version,
    parse_requirement,
)
from simcore.shell.command import command
from simcore.shell.fs import WRITE, FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args, Option
from simcore.shell.text import decode

_VERBS = ("install", "uninstall", "list", "freeze", "show")
_OPTIONS = [
    Option("--user", "install into ~/.local"),
    Option("-r --requirement=FILE", "install the packages that FILE lists", "path"),
    Option("-U --upgrade", "replace what is installed"),
    Option("-q --quiet", "say less"),
    Option("-y --yes", "do not ask before uninstalling"),
    Option("-V --version", "show the version"),
    *map(Option, ("-e --editable", "-v --verbose", "--no-index", "--no-cache-dir", "--no-deps")),
    *map(Option, ("--force-reinstall", "--no-binary=NAME", "-i --index-url=URL")),
    *map(Option, ("--extra-index-url=URL", "-f --find-links=URL", "--disable-pip-version-check")),
]
_MANUAL = """\
Installs into the active virtual or conda environment, or else into ~/.local.

Nothing is downloaded. A simulated application such as amdahl becomes a command that you can \
run. A library such as numpy is only listed as installed: the simulator's Python cannot \
import it."""


class _PipError(Exception):
    pass


def _active_prefix(proc: Process) -> str | None:
    env, files = proc.env, proc.files
    prefix = env.get("_PYTHON_PREFIX") or env.get("VIRTUAL_ENV") or env.get("CONDA_PREFIX")
    inode = files.find(prefix or "")
    return prefix if inode and files.may(inode, WRITE) else None


def _project_name(proc: Process, folder: str) -> str:
    for file in ("pyproject.toml", "setup.cfg", "setup.py"):
        if proc.files.find(f"{folder}/{file}"):
            text = decode(proc.files.read(f"{folder}/{file}")[:20_000])
            named = re.search(r"""\bname ?= ?["']?([\w.-]{1,60})""", text)
            return named[1] if named else posixpath.basename(proc.files.realpath(folder))
    raise _PipError(
        f"Directory '{folder}' is not installable. Neither 'setup.py' nor 'pyproject.toml' found."
    )


def _wanted(proc: Process, args: Args) -> dict[str, str]:
    words = args.operands[1:]
    for path in args.all("requirement"):
        try:
            lines = decode(proc.files.read(path)).splitlines()
        except FsError as error:
            raise _PipError(f"Could not open requirements file: {error}: '{path}'") from None
        words += [line for line in map(str.strip, lines) if line and line[0] not in "#-"]
    if not words:
        raise _PipError(
            'You must give at least one requirement to install (see "pip help install")'
        )
    wanted = {}
    for word in words:
        proc.charge(50)
        local = word.startswith(".") or "/" in word
        name, pinned = parse_requirement(_project_name(proc, word) if local else word)
        version = latest_version(proc.files, name) or ("0.1.0" if local else None)
        if version is None:
            explain_index(proc)
            raise _PipError(
                f"Could not find a version that satisfies the requirement {word} (from versions: "
                f"none)\nERROR: No matching distribution found for {word}"
            )
        wanted[name] = pinned or version
    return wanted


def _install(proc: Process, args: Args, environment: Environment) -> list[str]:
    wanted, present = _wanted(proc, args), environment.installed()
    fresh = {name: version for name, version in wanted.items() if present.get(name) != version}
    lines = [
        f"Collecting {name}"
        if name in fresh
        else f"Requirement already satisfied: {name} in {environment.site} ({version})"
        for name, version in wanted.items()
    ]
    if fresh:
        environment.install(fresh)
        lines.append(f"Installing collected packages: {', '.join(fresh)}")
        lines.append(
            "Successfully installed " + " ".join(f"{n}-{v}" for n, v in sorted(fresh.items()))
        )
    return lines


def _report(proc: Process, verb: str, names: list[str], environment: Environment) -> list[str]:
    present = environment.installed()
    if verb == "freeze":
        return [f"{name}=={version}" for name, version in present.items() if name != "pip"]
    if verb == "list":
        rows = sorted(({"pip": "24.0"} | present).items())
        width = max(7, *(len(name) for name, _ in rows))
        return [
            f"{a:{width}} {b}" for a, b in (("Package", "Version"), ("-" * width, "-" * 7), *rows)
        ]
    lines = []
    for name in (parse_requirement(name)[0] for name in names):
        if name not in present:
            if verb == "show":
                raise _PipError(f"Package(s) not found: {name}")
            proc.warn(f"WARNING: Skipping {name} as it is not installed.\n")
        elif verb == "show":
            lines += [f"Name: {name}", f"Version: {present[name]}", f"Location: {environment.site}"]
        else:
            lines.append(f"  Successfully uninstalled {name}-{environment.remove(name)}")
    return lines


@command(
    "pip", "install Python packages", usage="install|uninstall|list|freeze|show [PACKAGE]...",
    aliases=("pip3",), options=_OPTIONS, manual=_MANUAL, operands=_VERBS, later_operands="path",
    usage_status=2,
)  # fmt: skip
def pip(proc: Process, args: Args) -> int:
    prefix = None if "user" in args else _active_prefix(proc)
    environment = Environment(proc, prefix or f"{proc.env.get('HOME', '')}/.local")
    verb = args.operands[0] if args.operands else "help"
    try:
        if "version" in args:
            lines = [f"pip 24.0 from {prefix or '/usr'}/lib/site-packages/pip (python 3.11)"]
        elif verb == "help":
            lines = proc.kernel.commands["pip"].help_text().splitlines()
        elif verb not in _VERBS:
            raise _PipError(f'unknown command "{verb}"')
        elif verb == "install":
            lines = _install(proc, args, environment)
            if prefix is None and "user" not in args:
                lines.insert(
                    0,
                    "Defaulting to user installation because normal site-packages is not writeable",
                )
        else:
            lines = _report(proc, verb, args.operands[1:], environment)
    except _PipError as error:
        proc.warn(f"ERROR: {error}\n")
        return 1
    if "quiet" not in args:
        proc.write("".join(f"{line}\n" for line in lines))
    return 0
