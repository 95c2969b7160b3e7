"""`conda`."""

import posixpath
import re
import shlex

from simcore.programs.environments import packages, tools
from simcore.programs.environments.conda_bases import (
    CONDA_BASE,
    base_of,
    choosing,
    initialize,
    install_conda,
    install_own,
)
from simcore.programs.environments.condarc import (
    CondaError,
    activates_base,
    configure,
    environment_folders,
)
from simcore.shell.command import Outcome, ShellCode, command
from simcore.shell.commands.files.remove import remove_tree
from simcore.shell.fs import Files, FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args, Option, OptionParser
from simcore.shell.text import decode

_VERBS = (
    "activate", "config", "create", "deactivate", "env", "info", "init", "install", "list",
    "remove", "run",
)  # fmt: skip
_ALREADY_DONE = ("init", "clean", "update", "shell.bash", "shell")
_OF_ACTIVATION = (
    "CONDA_PREFIX", "CONDA_DEFAULT_ENV", "CONDA_PROMPT_MODIFIER", "CONDA_STACK", "CONDA_SHLVL",
)  # fmt: skip
_OPTIONS = [
    Option("-n --name=NAME", "the environment, which is kept in ~/.conda/envs"),
    Option("-p --prefix=FOLDER", "the environment's folder", "folder"),
    Option("-f --file=FILE", "with `env create`: the environment.yml to follow", "path"),
    Option("--all", "with `remove`: the whole environment"),
    Option("-e --envs", "with `info`: list the environments"),
    Option("--base", "with `info`: show where conda is installed"),
    Option("-y --yes", "accepted; this conda never asks"),
    Option("-V --version", "show the version"),
    *map(Option, ("-c --channel=NAME", "-q --quiet", "-s --shell=NAME", "--no-builds")),
    *map(Option, ("--from-history", "--reverse", "--root-prefix=FOLDER")),
]
_RUN_OPTIONS = OptionParser(
    [*_OPTIONS[:2], *map(Option, ("--cwd=FOLDER", "--no-capture-output", "--live-stream"))],
    in_order=True,
)
_MANUAL = """\
  conda create -n NAME [PACKAGE]...   make an environment
  conda activate NAME                 put its programs on the PATH; `deactivate` undoes that
  conda install PACKAGE...            add to the active environment; `remove` takes away
  conda list                          show its packages
  conda run -n NAME COMMAND...        run one command in an environment
  conda config --add|--set KEY VALUE  change ~/.condarc; `envs_dirs` moves your environments
  conda env list|create|export|remove

Nothing is downloaded: packages are as for pip. `conda init` is not needed here, though most \
real clusters need it, or a `module load`, before `conda activate` works in a job script."""


def _prefix_of(proc: Process, name: str) -> str:
    if "/" in name:
        return posixpath.normpath(posixpath.join(proc.cwd, name))
    if name == "base":
        return base_of(proc)
    prefixes = [f"{folder}/{name}" for folder in environment_folders(proc)]
    return next((prefix for prefix in prefixes if _exists(proc, prefix)), prefixes[0])


def _name_of(proc: Process, prefix: str) -> str:
    folder, name = posixpath.split(prefix)
    if prefix == base_of(proc):
        return "base"
    return name if folder in environment_folders(proc) else prefix


def _exists(proc: Process, prefix: str) -> bool:
    return prefix == CONDA_BASE or proc.files.find(f"{prefix}/conda-meta") is not None


def _named(proc: Process, args: Args) -> str | None:
    name = posixpath.join("./", args["prefix"]) if "prefix" in args else args.get("name")
    return _prefix_of(proc, name) if name else None


def _target(proc: Process, args: Args, to_change: bool = False) -> str:
    prefix = _named(proc, args) or proc.env.get("CONDA_PREFIX") or base_of(proc)
    if not _exists(proc, prefix):
        raise CondaError(f"EnvironmentLocationNotFound: Not a conda environment: {prefix}")
    if to_change and prefix == CONDA_BASE:
        raise CondaError(
            "EnvironmentNotWritableError: The current user does not have write permissions to the "
            f"target environment.\n  environment location: {prefix}"
        )
    return prefix


def _switch(proc: Process, prefix: str | None) -> None:
    """Activate an environment, or with None go back to the one before."""
    env = {name: value for name, value in proc.env.items() if name not in _OF_ACTIVATION}
    stack = [entry for entry in proc.env.get("CONDA_STACK", "").split(":") if entry][-50:]
    if stack:
        env["PATH"] = tools.without(env.get("PATH", ""), f"{stack[-1]}/bin")
    if prefix is None:
        stack = stack[:-1]
    elif stack[-1:] != [prefix]:
        stack.append(prefix)
    if stack:
        name = _name_of(proc, stack[-1])
        env |= {
            "PATH": tools.prepended(env.get("PATH", ""), f"{stack[-1]}/bin"),
            "CONDA_PREFIX": stack[-1], "CONDA_DEFAULT_ENV": name,
            "CONDA_PROMPT_MODIFIER": f"({name}) ",
            "CONDA_STACK": ":".join(stack), "CONDA_SHLVL": str(len(stack)),
        }  # fmt: skip
    proc.env = env


def _install(proc: Process, prefix: str, specs: list[str], is_new: bool = False) -> None:
    proc.charge(300 + 50 * len(specs))
    pinned = dict(packages.parse_requirement(spec.rpartition("::")[2]) for spec in specs)
    python = pinned.pop("python", "" if is_new else None)
    versions = {name: packages.latest_version(proc.files, name) for name in pinned}
    if missing := [name for name, version in versions.items() if version is None]:
        packages.explain_index(proc)
        listed = "".join(f"\n  - {name}" for name in missing)
        raise CondaError(
            "PackagesNotFoundError: The following packages are not available from current "
            f"channels:\n{listed}"
        )
    proc.files.makedirs(f"{prefix}/conda-meta")
    if python is not None:
        packages.explain_version(proc, "python", python, tools.PYTHON_VERSION)
        tools.install_tools(proc.files, prefix, tools.PYTHON_TOOLS, tools.PYTHON_VERSION)
    packages.Environment(proc, prefix).install(packages.resolve(proc, pinned))
    proc.print(
        f"## Package Plan ##\n\n  environment location: {prefix}\n\nExecuting transaction: done"
    )


def _create(proc: Process, args: Args, specs: list[str], from_file: bool) -> None:
    prefix = _named(proc, args)
    if from_file:
        path = args.get("file") or "environment.yml"
        if not proc.files.find(path):
            raise CondaError(f"EnvironmentFileNotFound: '{path}' file not found")
        text = decode(proc.files.read(path)[:20_000])
        name = re.search(r"(?m)^name: *([\w.-]+)", text)
        prefix = prefix or (_prefix_of(proc, name[1]) if name else None)
        section = re.split(r"\n\w", text.partition("dependencies:")[2])[0]
        specs = re.findall(r"(?m)^ *- +(\w\S*)", section)
    if prefix is None:
        raise CondaError("CondaValueError: The target environment needs a name: use -n NAME.")
    if _exists(proc, prefix):
        raise CondaError(f"CondaValueError: prefix already exists: {prefix}")
    _install(proc, prefix, specs, is_new=True)
    use = f"#     $ conda activate {_name_of(proc, prefix)}"
    proc.print(f"#\n# To activate this environment, use\n#\n{use}\n#")


def _remove(proc: Process, args: Args, names: list[str], everything: bool) -> None:
    prefix = _target(proc, args, to_change=True)
    if not everything:
        environment = packages.Environment(proc, prefix)
        if missing := [name for name in names if environment.remove(name) is None]:
            raise CondaError(f"PackagesNotFoundError: not in the target environment: {missing[0]}")
    elif prefix == proc.env.get("CONDA_PREFIX"):
        raise CondaError(
            "CondaEnvironmentError: cannot remove current environment. deactivate and run conda "
            "remove again"
        )
    elif prefix == base_of(proc):
        raise CondaError("CondaEnvironmentError: cannot remove root environment")
    elif remove_tree(proc, prefix):
        proc.print(f"Remove all packages in environment {prefix}: done")


def _list_environments(proc: Process) -> None:
    folders = [folder for folder in environment_folders(proc) if proc.files.find(folder)]
    prefixes = [f"{folder}/{name}" for folder in folders for name in proc.files.listdir(folder)]
    proc.print("# conda environments:\n#")
    for prefix in (base_of(proc), *(prefix for prefix in prefixes if _exists(proc, prefix))):
        name = _name_of(proc, prefix)
        proc.print(f"{name:21} {'*' if prefix == proc.env.get('CONDA_PREFIX') else ' '}  {prefix}")
    proc.print()


def _list_packages(proc: Process, prefix: str, as_yaml: bool) -> None:
    listed = packages.Environment(proc, prefix).installed() | {"python": tools.PYTHON_VERSION}
    if as_yaml:
        proc.print(f"name: {_name_of(proc, prefix)}\ndependencies:")
    else:
        proc.print(f"# packages in environment at {prefix}:\n#\n{'# Name':25} Version")
    for name, version in sorted(listed.items()):
        proc.print(f"  - {name}={version}" if as_yaml else f"{name:25} {version}")


def _perform(proc: Process, args: Args) -> None:
    match args.operands:
        case ["activate", *names]:
            name = names[0] if names else "base"
            if not _exists(proc, _prefix_of(proc, name)):
                raise CondaError(
                    f"EnvironmentNameNotFound: Could not find conda environment: {name}\n"
                    "You can list all discoverable environments with `conda info --envs`."
                )
            _switch(proc, _prefix_of(proc, name))
        case ["deactivate", *_]:
            _switch(proc, None)
        case ["create", *specs] | ["env", "create", *specs]:
            _create(proc, args, specs, from_file=args.operands[0] == "env")
        case ["install", *specs]:
            _install(proc, _target(proc, args, to_change=True), specs)
        case ["remove" | "uninstall", *names] | ["env", "remove", *names]:
            _remove(proc, args, names, "all" in args or args.operands[0] == "env")
        case ["info"] if "base" in args:
            proc.print(base_of(proc))
        case ["info"] | ["env", "list"]:
            _list_environments(proc)
        case ["list", *_] | ["env", "export"]:
            _list_packages(proc, _target(proc, args), as_yaml=args.operands[0] == "env")
        case ["shell.bash", "hook"] | ["shell", "hook"]:
            base, activates = base_of(proc), args.operands[0] != "shell" and activates_base(proc)
            proc.write(choosing(base) * (base != CONDA_BASE) + "conda activate base\n" * activates)
        case ["init", *_] | ["shell", "init", *_] if base_of(proc) != CONDA_BASE:
            initialize(proc, "reverse" in args)
        case ["constructor"] if "prefix" in args:
            install_own(proc, _prefix_of(proc, posixpath.join("./", args["prefix"])))
        case []:
            proc.write(proc.kernel.commands["conda"].help_text())
        case [verb, *_] if verb not in _ALREADY_DONE:
            known = ", ".join(_VERBS)
            raise CondaError(
                f"conda: `{' '.join(args.operands[:2])}' is not simulated; use {known}"
            )


def _run(proc: Process, words: list[str]) -> ShellCode:
    args = _RUN_OPTIONS.parse(words)
    if not args.operands:
        raise CondaError("conda run: error: the following arguments are required: executable_call")
    steps = [["conda", "activate", _target(proc, args)], ["cd", "--", args.get("cwd") or "."]]
    failed = shlex.quote(
        f"ERROR conda.cli.main_run:execute(124): `conda run {' '.join(args.operands)}` failed. "
        "(See above for error)"
    )
    return ShellCode(
        f"({' && '.join(map(shlex.join, [*steps, args.operands]))} || "
        f'{{ set -- $?; echo {failed} >&2; exit "$1"; }})'
    )


@command(
    "conda", "make and switch between software environments", usage="COMMAND [PACKAGE]...",
    aliases=("mamba",), options=_OPTIONS, manual=_MANUAL, operands=_VERBS, later_operands="folder",
    usage_status=2, in_shell=True, raw=True,
)  # fmt: skip
def conda(proc: Process, given: Args) -> Outcome:
    declaration, words = proc.kernel.commands["conda"], given.operands
    try:
        install_conda(Files(proc.kernel.fs))
        if words[:1] == ["run"] and words[1:2] != ["--help"]:
            return _run(proc, words[1:])
        if words[:1] == ["config"] and "--help" not in words:
            configure(proc, words[1:])
        elif "--help" in words:
            proc.write(declaration.help_text())
        elif "version" in (args := declaration.parser.parse(words)):
            proc.print("conda", posixpath.basename(CONDA_BASE))
        else:
            _perform(proc, args)
    except (CondaError, FsError) as error:
        proc.warn(f"\n{error}\n\n")
        return 1
    return 0
