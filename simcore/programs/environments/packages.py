"""The packages that `pip` and `conda` can install, and the folder that they go into."""

import re
from typing import Final

from simcore.programs.catalogue import builtin_applications
from simcore.programs.service import Programs
from simcore.shell.fs import Files
from simcore.shell.kernel import Process

SITE_PACKAGES: Final = "/opt/packages"
"""A program that an exercise installs here can be installed by its file name."""

_APPLICATIONS: Final = {"amdahl": "0.4.1"}
_LIBRARIES: Final = {
    "biopython": "1.83", "cython": "3.0.10", "dask": "2024.5.0", "h5py": "3.11.0",
    "ipython": "8.24.0", "jax": "0.4.28", "joblib": "1.4.2", "jupyter": "1.0.0",
    "jupyterlab": "4.2.0", "matplotlib": "3.9.0", "mpi4py": "3.1.6", "networkx": "3.3",
    "numba": "0.59.1", "numpy": "1.26.4", "pandas": "2.2.2", "pillow": "10.3.0", "pip": "24.0",
    "pytest": "8.2.0", "pytorch": "2.3.0", "pyyaml": "6.0.1", "requests": "2.31.0",
    "scikit-learn": "1.4.2", "scipy": "1.13.0", "seaborn": "0.13.2", "setuptools": "69.5.1",
    "sympy": "1.12", "tensorflow": "2.16.1", "torch": "2.3.0", "torchvision": "0.18.0",
    "tqdm": "4.66.4", "transformers": "4.41.0", "wheel": "0.43.0", "xarray": "2024.5.0",
}  # fmt: skip
_PACKAGING: Final = ("pip", "setuptools", "wheel")
_REQUIREMENT: Final = re.compile(r"([\w.-]*)(?:\[[^]]*\])?\s*(?:==?\s*([0-9][\w.]{0,30}))?")


def parse_requirement(text: str) -> tuple[str, str]:
    """The name, and the version if it is pinned: `numpy==1.26` or conda's `numpy=1.26`."""
    found = _REQUIREMENT.match(text.strip())
    assert found
    return found[1].lower().replace("_", "-"), (found[2] or "").rstrip(".")


def latest_version(files: Files, name: str) -> str | None:
    """None if there is no such package."""
    offered = files.find(f"{SITE_PACKAGES}/{name}")
    known = _APPLICATIONS.get(name) or _LIBRARIES.get(name)
    return known or ("1.0" if offered and offered.program else None)


def explain_index(proc: Process) -> None:
    proc.warn("batchlab: the simulator's index has only amdahl and some well-known libraries.\n")


class Environment:
    """A virtual environment, a conda environment or ~/.local."""

    def __init__(self, proc: Process, prefix: str) -> None:
        self.prefix = prefix
        self.site = f"{prefix}/lib/site-packages"
        self._proc = proc
        self._files = proc.files

    def installed(self) -> dict[str, str]:
        names = self._files.listdir(self.site) if self._files.find(self.site) else []
        entries = (name.removesuffix(".dist-info") for name in names if name.endswith(".dist-info"))
        return dict(entry.rpartition("-")[::2] for entry in entries)

    def install(self, packages: dict[str, str]) -> None:
        files, proc = self._files, self._proc
        files.makedirs(self.site)
        libraries = []
        for name, version in packages.items():
            proc.charge(200)
            self.remove(name)
            files.write(f"{self.site}/{name}-{version}.dist-info", b"")
            offered = files.find(f"{SITE_PACKAGES}/{name}")
            program = offered.program if offered else ""
            if not program and name in _APPLICATIONS:
                program = proc.service(Programs).binary(builtin_applications()[name])
            if program:
                files.makedirs(f"{self.prefix}/bin")
                files.install(f"{self.prefix}/bin/{name}", program)
            elif name not in _PACKAGING:
                libraries.append(name)
        if libraries:
            listed = ", ".join(libraries)
            proc.warn(
                f"batchlab: {listed}: listed as installed, but the simulator's Python cannot "
                "import libraries.\n"
            )

    def remove(self, name: str) -> str | None:
        """The version that was there."""
        version = self.installed().get(name)
        if version is not None:
            self._files.unlink(f"{self.site}/{name}-{version}.dist-info")
            if name not in _PACKAGING and self._files.find(f"{self.prefix}/bin/{name}"):
                self._files.unlink(f"{self.prefix}/bin/{name}")
        return version
