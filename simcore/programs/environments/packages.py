"""The packages that `pip` and `conda` can install, and the folder that they go into."""

import posixpath
import re
from typing import Final

from msgspec.structs import replace

from simcore.programs.catalogue import standing_in
from simcore.programs.service import Programs
from simcore.shell.fs import Files
from simcore.shell.kernel import Process
from simcore.shell.text import decode

SITE_PACKAGES: Final = "/opt/packages"
"""A program that an exercise or a site installs here can be installed by its file name."""

_APPLICATIONS: Final = {"amdahl": "0.4.1", "bowtie2": "2.5.4"}
BUNDLED: Final = {
    "attrs": "26.1.0", "beautifulsoup4": "4.15.0", "cloudpickle": "3.1.2", "jinja2": "3.1.6",
    "joblib": "1.6.0", "lxml": "6.1.3", "matplotlib": "3.11.2", "more-itertools": "11.2.1",
    "mpi4py": "4.1.0", "mpmath": "1.3.0", "networkx": "3.7", "numpy": "2.5.2", "openpyxl": "3.1.5",
    "packaging": "26.3", "pandas": "3.0.6", "pillow": "13.0.0", "python-dateutil": "2.9.0.post0",
    "pyyaml": "6.0.3", "regex": "2026.9.29", "scikit-learn": "1.9.1", "scipy": "1.18.1",
    "seaborn": "0.13.2", "six": "1.17.0", "statsmodels": "0.15.0", "sympy": "1.14.0",
    "tabulate": "0.10.0", "threadpoolctl": "3.7.0", "toolz": "1.2.0", "tqdm": "4.70.1",
    "typing-extensions": "4.16.0",
}  # fmt: skip
"""Python has these. Installing one only lets an environment import it."""
_NEEDS: Final = {
    "matplotlib": ("numpy", "pillow"), "pandas": ("numpy", "python-dateutil"), "scipy": ("numpy",),
    "scikit-learn": ("scipy", "joblib"), "seaborn": ("matplotlib", "pandas"),
    "statsmodels": ("scipy", "pandas"), "sympy": ("mpmath",),
}  # fmt: skip
_ONLY_LISTED: Final = {
    "biopython": "1.83", "cython": "3.0.10", "dask": "2024.5.0", "h5py": "3.11.0",
    "ipython": "8.24.0", "jax": "0.4.28", "jupyter": "1.0.0", "jupyterlab": "4.2.0",
    "numba": "0.59.1", "pip": "24.0", "pytest": "8.2.0", "pytorch": "2.3.0", "requests": "2.31.0",
    "setuptools": "69.5.1", "tensorflow": "2.16.1", "torch": "2.3.0", "torchvision": "0.18.0",
    "transformers": "4.41.0", "wheel": "0.43.0", "xarray": "2024.5.0",
}  # fmt: skip
_PACKAGING: Final = ("pip", "setuptools", "wheel")
_REQUIREMENT: Final = re.compile(r"([\w.-]*)(?:\[[^]]*\])?\s*(?:==?\s*([0-9][\w.]{0,30}))?")


def parse_requirement(text: str) -> tuple[str, str]:
    """The name, and the version if it is pinned: `numpy==1.26` or conda's `numpy=1.26`."""
    found = _REQUIREMENT.match(text.strip())
    assert found
    return re.sub(r"[_.]", "-", found[1].lower()), (found[2] or "").rstrip(".")


def belongs_to(program: str, package: str) -> bool:
    """The package bowtie2 has bowtie2-build too."""
    return f"{parse_requirement(program)[0]}-".startswith(f"{package}-")


def offered_programs(files: Files, package: str) -> dict[str, str]:
    """What each of the package's commands runs, if the lab's exercise or site offers it."""
    names = files.listdir(SITE_PACKAGES) if files.find(SITE_PACKAGES) else []
    package = parse_requirement(package)[0]
    found = {n: files.find(f"{SITE_PACKAGES}/{n}") for n in names if belongs_to(n, package)}
    return {name: inode.program for name, inode in found.items() if inode and inode.program}


def latest_version(files: Files, name: str) -> str | None:
    """None if there is no such package."""
    known = _APPLICATIONS.get(name) or BUNDLED.get(name) or _ONLY_LISTED.get(name)
    return known or ("1.0" if offered_programs(files, name) else None)


def explain_index(proc: Process) -> None:
    proc.warn("batchlab: the simulator's index has only a few programs and well-known libraries.\n")


def explain_version(proc: Process, name: str, pinned: str, version: str) -> None:
    if not f"{version}.".startswith(f"{pinned}." if pinned else ""):
        proc.warn(f"batchlab: {name} {pinned} was asked for, but the simulator has {version}.\n")


def resolve(proc: Process, pinned: dict[str, str]) -> dict[str, str]:
    """The versions that these packages will have, and those of the packages that they need."""
    names, versions = list(pinned), {}
    for name in names:
        names += [needed for needed in _NEEDS.get(name, ()) if needed not in names]
        wish = pinned.get(name, "")
        versions[name] = BUNDLED.get(name) or wish or latest_version(proc.files, name) or ""
        explain_version(proc, name, wish, versions[name])
    return versions


class Environment:
    """A virtual environment, a conda environment or ~/.local."""

    def __init__(self, proc: Process, prefix: str) -> None:
        self.prefix = prefix
        self.site = f"{prefix}/lib/site-packages"
        self._proc = proc
        self._files = proc.files

    def _entries(self) -> dict[str, str]:
        """Each package's .dist-info: a folder for a student's own project, else an empty file."""
        names = self._files.listdir(self.site) if self._files.find(self.site) else []
        entries = (name for name in names if name.endswith(".dist-info"))
        return {parse_requirement(entry.rsplit("-", 2)[0])[0]: entry for entry in entries}

    def installed(self) -> dict[str, str]:
        return {
            name: BUNDLED.get(name) or entry.removesuffix(".dist-info").rpartition("-")[2]
            for name, entry in self._entries().items()
        }

    def _programs(self, package: str, version: str) -> dict[str, str]:
        if (offered := offered_programs(self._files, package)) or package not in _APPLICATIONS:
            return offered
        return {
            name: self._proc.service(Programs).binary(replace(application, version=version))
            for name, application in standing_in().items()
            if belongs_to(name, package)
        }

    def install(self, packages: dict[str, str]) -> None:
        files, proc = self._files, self._proc
        files.makedirs(self.site)
        libraries = []
        for name, version in packages.items():
            proc.charge(200)
            self.remove(name)
            files.write(f"{self.site}/{name}-{version}.dist-info", b"")
            programs = self._programs(name, version)
            for command, program in programs.items():
                files.makedirs(f"{self.prefix}/bin")
                files.install(f"{self.prefix}/bin/{command}", program)
            if not programs and name not in _PACKAGING and name not in BUNDLED:
                libraries.append(name)
        if libraries:
            listed = ", ".join(libraries)
            proc.warn(
                f"batchlab: {listed}: listed as installed, but the simulator does not "
                "have the code to import.\n"
            )

    def remove(self, name: str) -> str | None:
        """The version that was there."""
        files, version = self._files, self.installed().get(name)
        if version is None:
            return None
        entry = f"{self.site}/{self._entries()[name]}"
        if files.find(record := f"{entry}/RECORD"):
            listed = (line.rsplit(",", 2)[0] for line in decode(files.read(record)).splitlines())
            paths = [record, *(posixpath.normpath(f"{self.site}/{path}") for path in listed)]
        else:
            paths = [
                entry,
                *(f"{self.prefix}/bin/{each}" for each in self._programs(name, version)),
            ]
        for path in paths:
            self._proc.charge(20)
            if path.startswith(f"{self.prefix}/") and files.find(path):
                files.unlink(path)
                while (path := posixpath.dirname(path)).startswith(f"{self.site}/"):
                    if not files.listdir(path):
                        files.rmdir(path)
        return version
