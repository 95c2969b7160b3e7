"""A site's places for files, with their quotas."""

import re
from typing import Final

from simcore.datafiles import Document, FileError
from simcore.shell.fs.layout import HOME_BYTES, MAX_FILES, SCRATCH_BYTES
from simcore.sites.definition import Storage
from simcore.sites.model import HOME, SCRATCH, Area

USUAL_AREAS: Final = {
    HOME: Area("/home/$USER", HOME_BYTES, MAX_FILES),
    SCRATCH: Area("/scratch/$USER", SCRATCH_BYTES, MAX_FILES, type="lustre"),
}
_SIZE: Final = re.compile(r"(\d{1,6}(?:\.\d{1,6})?) ?([MGTP])(?:i?B)?", re.IGNORECASE)
_PATH: Final = re.compile(
    r"(/(?!\.\.?(?:/|$))(?:[\w.+-]|\$USER\b|\$ACCOUNT\b|\$\{(?:USER|ACCOUNT)\})+)+"
)
_SYSTEM: Final = ("bin", "dev", "etc", "proc", "root", "tmp")


def read_areas(storage: dict[str, Storage], document: Document) -> dict[str, Area]:
    """Every site has a home and a scratch. An area inside another comes after it."""
    areas = dict(USUAL_AREAS)
    for name, given in storage.items():
        path, size = given.path.rstrip("/"), _SIZE.fullmatch(str(given.quota).strip())
        usual = USUAL_AREAS.get(name.lower(), USUAL_AREAS[SCRATCH])
        if (
            not _PATH.fullmatch(path)
            or path.split("/")[1] in _SYSTEM
            or path in ("/home", "/usr", "/usr/bin")
        ):
            cause = "give a path such as /work/$USER, outside the system's folders"
            raise FileError(document.problem(("storage", name, "path"), cause))
        if name.lower() == HOME and "USER" not in path:
            raise FileError(
                document.problem(("storage", name, "path"), "a home's path needs $USER")
            )
        if given.quota is not None and not (size and float(size[1])):
            cause = "give the quota with its unit, such as 50G or 1.5T"
            raise FileError(document.problem(("storage", name, "quota"), cause))
        limit = (
            float(size[1]) * 1024 ** (2 + "MGTP".index(size[2].upper()))
            if size
            else usual.max_bytes
        )
        areas[name.lower()] = Area(
            path,
            min(int(limit), 1 << 60),
            given.files or usual.max_files,
            given.variable or "",
            given.type,
            given.login_only,
        )
    return dict(sorted(areas.items(), key=lambda item: item[1].path.count("/")))
