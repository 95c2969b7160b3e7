"""`pip`."""

import posixpath
import re

from simcore.programs.environments.packages import (
    BUNDLED,
    Environment,
    explain_index,
    latest_version,
    parse_requirement,
    resolve,
)
from simcore.programs.environments.tools import PYTHON_VERSION
from simcore.shell.command import Outcome, Task, command
from simcore.shell.fs import WRITE, FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args, Option
from simcore.shell.text import decode

_VERBS = ("install", "uninstall", "list", "freeze", "show")
_SYSTEM_SITE = "/usr/local/lib/python315.zip"
_OPTIONS = [
    Option("--user", "install into ~/.local"),
    Option("-r --requirement=FILE", "install the packages that FILE lists", "path"),
    Option("-t --target=FOLDER", "put your own project there, for PYTHONPATH", "folder"),
    Option("-U --upgrade", "replace what is installed"),
    Option("-q --quiet", "say less"),
    Option("-y --yes", "do not ask before uninstalling"),
    Option("-V --version", "show the version"),
    Option("-e --editable=FOLDER", "install a project so that edits to it count at once", "folder"),
    *map(Option, ("--no-build-isolation", "--break-system-packages", "--no-warn-script-location")),
    *map(Option, ("-v --verbose", "--no-index", "--no-cache-dir", "--no-deps")),
    *map(Option, ("--force-reinstall", "--no-binary=NAME", "-i --index-url=URL")),
    *map(Option, ("--extra-index-url=URL", "-f --find-links=URL", "--disable-pip-version-check")),
]
_MANUAL = """\
Installs into the active virtual or conda environment, or else into ~/.local.

`pip install .` installs your own project, if it is pure Python. Nothing is downloaded: numpy, \
pandas, scipy, matplotlib, mpi4py and some others are bundled, and amdahl is a simulated \
application. A few more, such as torch, are only listed as installed and cannot be imported."""


class _PipError(Exception):
    pass


def _active_prefix(proc: Process) -> str | None:
    env, files = proc.env, proc.files
    prefix = env.get("_PYTHON_PREFIX") or env.get("VIRTUAL_ENV") or env.get("CONDA_PREFIX")
    inode = files.find(prefix or "")
    return prefix if inode and files.may(inode, WRITE) else None


def _sees_system(proc: Process, prefix: str | None) -> bool:
    """Whether Python in this environment imports every bundled package."""
    files = proc.files
    if prefix and files.find(settings := f"{prefix}/pyvenv.cfg"):
        return b"include-system-site-packages = true" in files.read(settings)
    return not (prefix and files.find(f"{prefix}/conda-meta"))


def _is_path(word: str) -> bool:
    return word.startswith(".") or "/" in word or word.endswith((".whl", ".tar.gz", ".zip"))


def _requirements(proc: Process, args: Args) -> list[str]:
    words = args.operands[1:]
    for path in args.all("requirement"):
        try:
            lines = decode(proc.files.read(path)).splitlines()
        except FsError as error:
            raise _PipError(f"Could not open requirements file: {error}: '{path}'") from None
        words += [line for line in map(str.strip, lines) if line and line[0] not in "#-"]
    if not words and "editable" not in args:
        raise _PipError(
            'You must give at least one requirement to install (see "pip help install")'
        )
    return words


def _bundled_source(proc: Process, word: str) -> str | None:
    """The name of the library, if `word` is its source. Most have C that could not be built."""
    if not _is_path(word) or not (found := proc.files.find(word)):
        return None
    if found.is_dir:
        about = proc.files.find(f"{word}/PKG-INFO")
        text = proc.files.fs.content(about, 0, 2000) if about and about.is_file else b""
        named = re.search(r"(?m)^Name: (\S+)", decode(text))
    else:
        named = re.match(r"(.+?)-\d", posixpath.basename(word))
    if not named or (name := parse_requirement(named[1])[0]) not in BUNDLED:
        return None
    proc.warn(f"batchlab: {name} is not built from {word}; the simulator has {BUNDLED[name]}.\n")
    return name


def _install_projects(proc: Process, args: Args, words: list[str], prefix: str) -> Task:
    """Python does this, since a setup.py is a program."""
    python = f"{proc.env.get('_PYTHON_PREFIX') or _active_prefix(proc) or '/usr'}/bin/python3"
    argv = [python, "-P", "-m", "_lab.installer", prefix, *["--no-deps"] * ("no-deps" in args)]
    argv += [f"--{'project' if _is_path(word) else 'also'}={word}" for word in words]
    argv += [f"--{name}={folder}" for name in ("editable", "target") for folder in args.all(name)]
    return proc.exec(argv + [f"--option=--{name}" for name in ("user", "quiet") if name in args])


def _wanted(proc: Process, words: list[str]) -> dict[str, str]:
    wanted = {}
    for word in words:
        proc.charge(50)
        name, wanted[name] = parse_requirement(word)
        if latest_version(proc.files, name) is None:
            explain_index(proc)
            raise _PipError(
                f"Could not find a version that satisfies the requirement {word} (from versions: "
                f"none)\nERROR: No matching distribution found for {word}"
            )
    return resolve(proc, wanted)


def _install(wanted: dict[str, str], environment: Environment, system: dict[str, str]) -> list[str]:
    own = environment.installed()
    present = system | own
    fresh = {name: version for name, version in wanted.items() if present.get(name) != version}
    lines = [
        f"Collecting {name}"
        if name in fresh
        else f"Requirement already satisfied: {name} in "
        f"{environment.site if name in own else _SYSTEM_SITE} ({version})"
        for name, version in wanted.items()
    ]
    if fresh:
        environment.install(fresh)
        lines.append(f"Installing collected packages: {', '.join(fresh)}")
        lines.append(
            "Successfully installed " + " ".join(f"{n}-{v}" for n, v in sorted(fresh.items()))
        )
    return lines


def _report(
    proc: Process, verb: str, names: list[str], environment: Environment, system: dict[str, str]
) -> list[str]:
    own = environment.installed()
    present = dict(sorted((system | own).items()))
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
            site = environment.site if name in own else _SYSTEM_SITE
            lines += [f"Name: {name}", f"Version: {present[name]}", f"Location: {site}"]
        elif name not in own:
            raise _PipError(f"Cannot uninstall {name}: it belongs to the cluster's own Python.")
        else:
            lines.append(f"  Successfully uninstalled {name}-{environment.remove(name)}")
    return lines


@command(
    "pip", "install Python packages", usage="install|uninstall|list|freeze|show [PACKAGE]...",
    aliases=("pip3",), options=_OPTIONS, manual=_MANUAL, operands=_VERBS, later_operands="path",
    usage_status=2,
)  # fmt: skip
def pip(proc: Process, args: Args) -> Outcome:
    prefix = None if "user" in args else _active_prefix(proc)
    environment = Environment(proc, prefix or f"{proc.env.get('HOME', '')}/.local")
    system = BUNDLED if _sees_system(proc, prefix) else {}
    if "user" in args and args.operands[:1] != ["install"]:
        system = {}
    verb = args.operands[0] if args.operands else "help"
    try:
        if "version" in args:
            python = PYTHON_VERSION.rpartition(".")[0]
            lines = [f"pip 24.0 from {prefix or '/usr'}/lib/site-packages/pip (python {python})"]
        elif verb == "help":
            lines = proc.kernel.commands["pip"].help_text().splitlines()
        elif verb not in _VERBS:
            raise _PipError(f'unknown command "{verb}"')
        elif verb == "install":
            words = [_bundled_source(proc, word) or word for word in _requirements(proc, args)]
            if "editable" in args or any(map(_is_path, words)):
                return _install_projects(proc, args, words, environment.prefix)
            if "target" in args:
                raise _PipError("in the simulator, --target takes only a project of your own")
            lines = _install(_wanted(proc, words), environment, system)
            if prefix is None and "user" not in args:
                lines.insert(
                    0,
                    "Defaulting to user installation because normal site-packages is not writeable",
                )
        else:
            lines = _report(proc, verb, args.operands[1:], environment, system)
    except _PipError as error:
        proc.warn(f"ERROR: {error}\n")
        return 1
    if "quiet" not in args:
        proc.write("".join(f"{line}\n" for line in lines))
    return 0
