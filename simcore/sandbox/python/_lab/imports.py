"""What a process can import: its environment decides which bundled packages it has."""

import os
import site
import sys
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder

from _lab import host

_PROJECTS = {
    "PIL": "pillow", "yaml": "pyyaml", "sklearn": "scikit-learn", "bs4": "beautifulsoup4",
    "dateutil": "python-dateutil", "mpl_toolkits": "matplotlib", "pylab": "matplotlib",
    "attr": "attrs",
}  # fmt: skip
# Real Python has imported these before it looks beside the script.
_FIRST = {"os", "io", "abc", "site", "stat", "codecs", "encodings", "posixpath", "genericpath"}
_FOLLOWED = ("scipy", "sklearn", "networkx", "pandas", "numpy")

after_import = {}
"""By a module's name, what to call with it once it has been imported."""
on_first_use = {}
"""The same, but in each process, also for a package that was imported beforehand."""
after_any_import = []
_shelves, _installed, _library = {}, set(), []
_has_everything, _is_loading = True, False


def shelve(package, size, needs=()):
    """Hide a package that is imported already, until the process imports it."""
    names = [name for name in sys.modules if name.partition(".")[0] == package]
    _shelves[package] = {name: sys.modules.pop(name) for name in names}, size, needs


def _project(module):
    return _PROJECTS.get(module, module.lower().replace("_", "-"))


def _is_for_student():
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(
        ("importlib", "_frozen_importlib", __name__)
    ):
        frame = frame.f_back
    return host.is_students(frame)


@contextmanager
def _loading():
    global _is_loading
    was_loading, _is_loading = _is_loading, True
    if not was_loading:
        host.call(b"py_loading", True)
    try:
        yield
    finally:
        if not (_is_loading := was_loading):
            host.call(b"py_loading", False)


class _Unshelver:
    def create_module(self, spec):
        return None

    def exec_module(self, placeholder):
        modules, size, needs = _shelves.pop(name := placeholder.__name__)
        sys.modules.update(modules)
        with _loading():
            host.call(b"py_memory", size)
            for needed in needs:
                __import__(needed)
            if action := on_first_use.get(name):
                action(modules[name])


class _Follower:
    """The loader of a bundled module."""

    def __init__(self, loader):
        self._loader = loader

    def __getattr__(self, name):
        return getattr(self._loader, name)

    def exec_module(self, module):
        module.__spec__.loader = module.__loader__ = self._loader
        with _loading():
            self._loader.exec_module(module)
        if action := after_import.pop(module.__name__, None):
            action(module)
        for action in after_any_import:
            action(module)


class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        spec = PathFinder.find_spec(name, path)
        if not (spec and spec.origin and spec.origin.startswith(host.BUNDLED)):
            return spec or Finder._explain(name)
        is_package = path is None and name not in sys.stdlib_module_names
        is_missing = is_package and not _has_everything and _project(name) not in _installed
        if is_missing and _is_for_student():
            return None
        if name in _shelves:
            return ModuleSpec(name, _Unshelver(), origin=spec.origin, is_package=True)
        if name in after_import or not _is_loading or name.startswith(_FOLLOWED):
            spec.loader = _Follower(spec.loader)
        return spec

    @staticmethod
    def _explain(name):
        if _project(name) in _installed and _is_for_student():
            raise ModuleNotFoundError(
                f"No module named {name!r}: it is listed as installed, but the simulator does not "
                "have its code",
                name=name,
            )

    find_distributions, invalidate_caches = (
        PathFinder.find_distributions,
        PathFinder.invalidate_caches,
    )


def _entries(folder):
    try:
        return os.listdir(folder or ".")
    except OSError:
        return []


def choose_path(first, prefix, home):
    """`first` are the folders that come before the standard library."""
    global _has_everything
    contents = _entries(prefix) if prefix != "/usr" else []
    sees_system = True
    if "pyvenv.cfg" in contents:
        with open(f"{prefix}/pyvenv.cfg") as settings:
            sees_system = "include-system-site-packages = true" in settings.read()
        sys.base_prefix = sys.base_exec_prefix = "/usr"
    else:
        sys.base_prefix = sys.base_exec_prefix = prefix
    sys.prefix = sys.exec_prefix = prefix
    _has_everything = sees_system and "conda-meta" not in contents
    sys.path[:0] = first
    for folder in first:
        _give_way({name.removesuffix(".py") for name in _entries(folder) if name.endswith(".py")})
    for root in [f"{home}/.local"] * bool(home and sees_system) + [prefix] * bool(contents):
        _add_site(f"{root}/lib/site-packages")
    site.USER_BASE, site.USER_SITE = f"{home}/.local", f"{home}/.local/lib/site-packages"


def _adapt_sysconfig(sysconfig):
    """The lab's environments have no version of Python in their paths."""

    def get_paths(*args, _own=sysconfig.get_paths, **options):
        packages = f"{sys.prefix}/lib/site-packages"
        ours = {"purelib": packages, "platlib": packages, "scripts": f"{sys.prefix}/bin"}
        return _own(*args, **options) | ours

    sysconfig.get_paths = get_paths


after_import["sysconfig"] = _adapt_sysconfig
site.getsitepackages = lambda prefixes=None: [f"{sys.prefix}/lib/site-packages"]


def _give_way(names):
    """A student's own random.py hides the library's, as it would anywhere."""
    if hiding := (names & sys.modules.keys()) - _FIRST - {"__main__", *sys.builtin_module_names}:
        for name in [name for name in sys.modules if name.partition(".")[0] in hiding]:
            _library.append(sys.modules.pop(name))


def _add_site(folder):
    names = _entries(folder)
    sys.path += [folder] * bool(names)
    for name in names:
        if name.endswith(".dist-info"):
            _installed.add(_project(name.removesuffix(".dist-info").rpartition("-")[0]))
        elif name.endswith(".pth"):
            with open(f"{folder}/{name}") as lines:
                sys.path += [line.strip() for line in lines if line.startswith("/")]
