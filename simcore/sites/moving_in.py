"""Puts a site into a new lab."""

from posixpath import dirname
from string import Template

from simcore.errors import InputError
from simcore.programs.environments.lmod.catalogue import SYSTEM_FOLDER
from simcore.programs.environments.lmod.modulefile import Source
from simcore.programs.environments.lmod.scripts import Budget
from simcore.programs.environments.modules import (
    install_for_all,
    install_software,
    standard_catalogue,
)
from simcore.programs.environments.packages import SITE_PACKAGES
from simcore.programs.service import Programs
from simcore.shell.fs import Files, FsError
from simcore.shell.fs.layout import add_area
from simcore.shell.fs.model import Mount
from simcore.shell.material import Stock
from simcore.sites.model import HOME, SCRATCH, Site
from simcore.sites.premises import Premises
from simcore.sites.software import load_modules


def move_in(programs: Programs, site: Site, user: str, has_own_modules: bool) -> Premises:
    """Make the site's folders and files in a new lab, whose `user` has no files yet."""
    kernel, root = programs.kernel, Files(programs.kernel.fs)
    key = kernel.blobs.put(site.shared_blob)
    if site.material:
        Stock(site.material, site.blobs).install(kernel.fs, "site")
    try:
        mounts = _make_areas(root, site, user)
        for path, content in site.files.items():
            root.makedirs(dirname(path))
            root.write(path, content, mode=0o755 if content.startswith(b"#!") else 0o644)
        _add_software(programs, root, site)
        modules = site.shared.modules or standard_catalogue()
        usual = kernel.login_environment(user, site.cluster.login_node)
        env = usual | modules.variables | _variables(site, user, usual)
        if has_own_modules and site.shared.modules:
            env["MODULEPATH"] = f"{SYSTEM_FOLDER}:{env['MODULEPATH']}"
        if site.login_modules:
            source = Source(modules, root, Budget(lambda _: None))
            loader = load_modules(source, env, site.login_modules)
            env = loader.env
            for software in loader.software:
                install_software(programs, software)
    except FsError as error:
        raise InputError(f"the site's storage and files are in each other's way: {error}") from None
    variables = {k: v for k, v in env.items() if usual.get(k) != v or k in modules.variables}
    premises = Premises(key, variables, mounts, data=site.data)
    premises.place_data(kernel.fs)
    return premises


def _add_software(programs: Programs, root: Files, site: Site) -> None:
    for name in site.installed:
        install_for_all(root, name)
    for application in site.programs:
        root.makedirs(SITE_PACKAGES)
        programs.install(application, f"{SITE_PACKAGES}/{application.name}")


def _make_areas(root: Files, site: Site, user: str) -> tuple[Mount, ...]:
    usual_home = f"/home/{user}"
    for path in (usual_home, f"/scratch/{user}"):
        root.fs.quotas.pop(path)
        root.rmdir(path)
    if not root.listdir("/scratch"):
        root.rmdir("/scratch")
    mounts = {}
    for area in site.areas.values():
        path = site.filled(area.path, user)
        _make_parents(root, path)
        if not root.find(path):
            add_area(root.fs, path, user, area.max_bytes, area.max_files)
        point = dirname(area.path.partition("$")[0] + "x") if "$" in area.path else path
        is_free = point != "/" and point not in mounts
        mounts[point if is_free else path] = Mount(point if is_free else path, path, area.type)
    if not root.find(usual_home):
        root.symlink(site.filled(site.areas[HOME].path, user), usual_home)
    return tuple(mounts.values())


def _make_parents(root: Files, path: str) -> None:
    """Those in a folder of the user's, as for ~/rds/work, are the user's too."""
    above = dirname(path)
    while not root.find(above):
        above = dirname(above)
    Files(root.fs, root.stat(above).owner).makedirs(dirname(path))


def _variables(site: Site, user: str, usual: dict[str, str]) -> dict[str, str]:
    paths = {name: site.filled(area.path, user) for name, area in site.areas.items()}
    home = paths[HOME]
    env = {"HOME": home, "PWD": home, "SCRATCH": paths[SCRATCH]}
    env["PATH"] = usual["PATH"].replace(usual["HOME"], home)
    env |= {area.variable: paths[name] for name, area in site.areas.items() if area.variable}
    for name, value in site.variables.items():
        env[name] = Template(site.filled(value, user)).safe_substitute(usual | env)
    return env
