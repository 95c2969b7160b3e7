"""What `pip` does with a project of the student's own, in place of its build system."""

import argparse
import configparser
import os
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
import tomllib
from contextlib import chdir
from fnmatch import fnmatch
from importlib.metadata import PathDistribution
from pathlib import Path

from _lab import host

_SCRIPT = """\
#!{python}
import sys
from {module} import {name}
if __name__ == "__main__":
    sys.exit({call}())
"""
_NOT_PACKAGES = {"build", "dist", "doc", "docs", "example", "examples", "test", "tests", "venv"}


class InstallError(Exception):
    pass


def find_packages(where=".", exclude=(), include=("*",)):
    found = []
    for folder, below, files in os.walk(where):
        if folder != where and "__init__.py" not in files:
            below.clear()
        elif folder != where:
            found.append(os.path.relpath(folder, where).replace("/", "."))
    wanted = [name for name in sorted(found) if any(fnmatch(name, each) for each in include)]
    return [name for name in wanted if not any(fnmatch(name, each) for each in exclude)]


def _lines(text):
    lines = text.splitlines() if isinstance(text, str) else text
    return [line.strip() for line in lines if line.strip()]


def _from_setup_script():
    given = {}
    tools = host.new_module("setuptools")
    tools.__path__ = []
    tools.setup, tools.find_packages, tools.Extension = (
        given.update,
        find_packages,
        lambda *a, **k: a,
    )
    tools.find_namespace_packages = find_packages
    sys.modules["distutils"] = sys.modules["distutils.core"] = tools
    sys.path.insert(0, os.getcwd())
    runpy.run_path("setup.py", run_name="__main__")
    if given.get("ext_modules"):
        raise InstallError("the simulator cannot build compiled extensions")
    points = given.pop("entry_points", None) or {}
    if isinstance(points, str):
        points = {"console_scripts": points.partition("[console_scripts]")[2].split("[")[0]}
    return given | {"commands": _lines(points.get("console_scripts", ()))}


def _from_setup_file():
    (file := configparser.ConfigParser(interpolation=None)).read("setup.cfg")
    found = dict(file["metadata"]) if "metadata" in file else {}
    for name in ("install_requires", "py_modules", "scripts"):
        found[name] = _lines(file.get("options", name, fallback=""))
    found["commands"] = _lines(file.get("options.entry_points", "console_scripts", fallback=""))
    return found


def _from_project_file():
    data = tomllib.loads(Path("pyproject.toml").read_text("utf-8-sig"))
    project = data.get("project") or data.get("tool", {}).get("poetry", {})
    tool = data.get("tool", {}).get("setuptools", {})
    packages, folders = tool.get("packages"), tool.get("package-dir", {})
    if isinstance(packages, dict):
        search = packages.get("find", {})
        folders = {"": search.get("where", ["."])[0]}
        packages = find_packages(folders[""], search.get("exclude", ()), search.get("include", "*"))
    return {
        "name": project.get("name"), "version": project.get("version"),
        "description": project.get("description"), "package_dir": folders, "packages": packages,
        "install_requires": [each for each in project.get("dependencies", ()) if each != "python"],
        "commands": [f"{name}={call}" for name, call in project.get("scripts", {}).items()],
        "py_modules": tool.get("py-modules"),
    }  # fmt: skip


def _describe(shown):
    """The arguments that setup() would have, from the files in the working folder."""
    readers = {
        "setup.cfg": _from_setup_file, "setup.py": _from_setup_script,
        "pyproject.toml": _from_project_file,
    }  # fmt: skip
    if not any(map(os.path.exists, ("setup.py", "pyproject.toml"))):
        raise InstallError(
            f"Directory '{shown}' is not installable. "
            "Neither 'setup.py' nor 'pyproject.toml' found."
        )
    project = {"name": "UNKNOWN"}
    for name in filter(os.path.exists, readers):
        project |= {key: value for key, value in readers[name]().items() if value}
    root = project.get("package_dir", {}).get("", "src" if os.path.isdir("src") else ".")
    if "packages" not in project and "py_modules" not in project:
        tops = {
            each.parts[-2] for each in Path(root).glob("*/*.py") if each.parts[-2].isidentifier()
        }
        project["packages"] = sorted(tops - _NOT_PACKAGES) + find_packages(root, (), ["*.*"])
        modules = [each.stem for each in Path(root).glob("*.py") if each.stem != "setup"]
        project["py_modules"] = modules if root != "." or not project["packages"] else []
    project["root"] = root
    if not re.match(r"v?\d", str(project.get("version"))):
        texts = "\n".join(
            Path(each).read_text() for each in _sources(project).values() if each.endswith(".py")
        )
        stated = re.search(r"""(?m)^__version__ *= *["'](.+?)["']""", texts)
        project["version"] = stated[1] if stated else "0.0.0"
    return project


def _sources(project):
    """Each file's path in site-packages, and where it is now."""
    root, folders = project["root"], project.get("package_dir", {})
    files = {f"{name}.py": f"{root}/{name}.py" for name in project.get("py_modules", ())}
    for package in project.get("packages", ()):
        top, *rest = package.split(".")
        folder = folders.get(package) or os.path.join(folders.get(top, f"{root}/{top}"), *rest)
        if not os.path.isdir(folder):
            raise InstallError(f"package directory '{os.path.normpath(folder)}' does not exist")
        data = project.get("package_data", {})
        for pattern in ("*", *data.get(package, ()), *data.get("", ())):
            for path in filter(Path.is_file, Path(folder).glob(pattern)):
                files[os.path.join(top, *rest, path.relative_to(folder))] = str(path)
    return files


def _contents(project, is_editable):
    """What to write, by paths from site-packages."""
    name = re.sub(r"[-_.]+", "_", project["name"]).lower()
    if is_editable:
        files = {f"__editable__.{name}.pth": f"{os.path.abspath(project['root'])}\n".encode()}
    else:
        files = {path: Path(source).read_bytes() for path, source in _sources(project).items()}
    for line in project.get("commands", ()):
        command, module, call = (part.strip() for part in re.split("[=:]", line)[:3])
        text = _SCRIPT.format(
            python=sys.executable, module=module, name=call.split(".")[0], call=call
        )
        files[f"../../bin/{command}"] = text.encode()
    for script in map(Path, project.get("scripts", ())):
        text = re.sub(r"\A#!.*python.*", f"#!{sys.executable}", script.read_text())
        files[f"../../bin/{script.name}"] = text.encode()
    info = f"{name}-{project['version']}.dist-info"
    files[f"{info}/METADATA"] = (
        f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: {project['version']}\n"
        f"Summary: {project.get('description', '')}\n"
    ).encode()
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in files).encode()
    return files


def _from_wheel(folder):
    wheel = PathDistribution(info := next(folder.glob("*.dist-info")))
    commands = wheel.entry_points.select(group="console_scripts")
    if any(folder.rglob("*.so")):
        raise InstallError("the simulator cannot run compiled extensions")
    return {
        "name": wheel.name, "version": wheel.version, "root": ".",
        "install_requires": [each for each in wheel.requires or () if "extra" not in each],
        "commands": [f"{each.name}={each.value}" for each in commands],
        "py_modules": [each.stem for each in folder.glob("*.py")],
        "packages": [each for each in find_packages(".") if each != info.name],
    }  # fmt: skip


def _read(path, is_editable):
    if os.path.isdir(path):
        with chdir(path):
            return (project := _describe(path)), _contents(project, is_editable)
    if not os.path.exists(path):
        raise InstallError(f"Invalid requirement: '{path}': no such file or directory")
    with tempfile.TemporaryDirectory() as name:
        folder, is_wheel = Path(name), path.endswith(".whl")
        shutil.unpack_archive(path, folder, "zip" if is_wheel else None)
        with chdir(folder if is_wheel else next(folder.iterdir())):
            project = _from_wheel(folder) if is_wheel else _describe(path)
            return project, _contents(project, False)


def _install(args):
    def pip(*words, **streams):
        sys.stdout.flush()
        return subprocess.call([sys.executable, "-m", "pip", *words, *args.option], **streams)

    site, projects = Path(args.target or f"{args.prefix}/lib/site-packages"), []
    for path in args.project + args.editable:
        print("Obtaining" if path in args.editable else "Processing", os.path.abspath(path))
        projects.append(_read(path, path in args.editable))
    needed = [each for project, _ in projects for each in project.get("install_requires", ())]
    if (needed := args.also + needed * (not args.no_deps)) and pip("install", *needed):
        sys.exit(1)
    names = [project["name"] for project, _ in projects]
    print("Successfully built", *names)
    print("Installing collected packages:", ", ".join(names))
    if not args.target:
        pip("uninstall", "-y", *names, stderr=subprocess.DEVNULL)
    for project, files in projects:
        for path, data in files.items():
            inside = path.removeprefix("../../") if args.target else path
            target = Path(os.path.normpath(site / inside))
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(data)
            target.chmod(0o755 if path.startswith("../") else 0o644)
        is_found = args.target or f"{args.prefix}/bin" in os.get_exec_path()
        if project.get("commands") and not is_found:
            print(f"  WARNING: {args.prefix}/bin is not on PATH.", file=sys.stderr)
    print("Successfully installed", *(f"{each['name']}-{each['version']}" for each, _ in projects))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("prefix")
    parser.add_argument("--target")
    parser.add_argument("--no-deps", action="store_true")
    for repeated in ("--project", "--editable", "--also", "--option"):
        parser.add_argument(repeated, action="append", default=[])
    arguments = parser.parse_args()
    if "--quiet" in arguments.option:
        sys.stdout = open(os.devnull, "w")  # noqa: SIM115
    try:
        _install(arguments)
    except (InstallError, OSError, tomllib.TOMLDecodeError, configparser.Error) as error:
        sys.stdout.flush()
        sys.exit(f"ERROR: {error}")
