"""Sorts the files of a site's folder by what they hold, and drops the rest unread."""

import codecs
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Final

from simcore.errors import InputError
from simcore.sites import accounting
from simcore.sites.definition import DEFINITION
from simcore.sites.listings import looks_like_listing
from simcore.sites.privacy import holds_a_key
from simcore.sites.report import Report

CONF: Final = "slurm.conf"
MAX_FILES: Final = 50_000
MAX_BYTES: Final = 64 << 20
TOO_LARGE: Final = f"a site is limited to {MAX_FILES:,} files and {MAX_BYTES >> 20} MB"
_MAX_LAB_FILES: Final = 500
_MAX_LAB_BYTES: Final = 4 << 20
_CLUTTER: Final = re.compile(
    r"^(?!.*material/)(.*/)?\.git/|(^|/)(__MACOSX/|\.DS_Store$|\._|Thumbs\.db$)|~$"
)
_RULE_FILES: Final = (".version", ".modulerc", ".modulerc.lua")
_SECRET_FILE: Final = re.compile(
    r"(\.key|\.pem|\.keytab|slurmdbd\.conf|shadow|passwd|\.netrc|\.my\.cnf|\.env)$"
)
_ADVICE: Final = {
    "job_submit.lua": "not run; write its rules under `rules` in site.yaml",
    "cli_filter.lua": "not run; write its rules under `rules` in site.yaml",
    "gres.conf": "not needed; the Gres of each node in slurm.conf is enough",
    "topology.conf": "not simulated; give the network's figures in site.yaml",
}


def text_of(content: bytes) -> str:
    """As any editor or shell may have saved it."""
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = content.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


@dataclass
class Folder:
    """Texts by the names that reports give them. `others` may yet be included by slurm.conf."""

    conf: str = ""
    definition: bytes = b""
    dumps: dict[str, str] = field(default_factory=dict)
    qos_tables: dict[str, str] = field(default_factory=dict)
    listings: dict[str, str] = field(default_factory=dict)
    modulefiles: dict[str, str] = field(default_factory=dict)
    lab_files: dict[str, tuple[str, bytes]] = field(default_factory=dict)  # with their paths there
    material: dict[str, bytes] = field(default_factory=dict)
    others: dict[str, str] = field(default_factory=dict)
    _included: set[str] = field(default_factory=set)

    def include(self, path: str) -> str | None:
        """The file whose path ends most like the one that slurm.conf gives."""
        parts = path.split("/")
        for start in range(len(parts)):
            tail = "/".join(parts[start:])
            for name in self.others:
                if f"/{name}".endswith(f"/{tail}"):
                    self._included.add(name)
                    return self.others[name]
        return None

    def drop_others(self, report: Report) -> None:
        for name in self.others:
            if name not in self._included:
                report.drop(name, _ADVICE.get(name, "not a file that a site has"))


def sort_files(files: Mapping[str, bytes], report: Report) -> Folder:
    if len(files) > MAX_FILES or sum(map(len, files.values())) > MAX_BYTES:
        raise InputError(TOO_LARGE)
    folder = Folder()
    files = {name.replace("\\", "/"): files[name] for name in sorted(files)}
    files = {name: content for name, content in files.items() if not _CLUTTER.search(name)}
    conf = _find_conf(files)
    top = posixpath.dirname(conf)
    folder.conf = text_of(files.pop(conf))
    for full, content in files.items():
        name = full.removeprefix(f"{top}/") if top else full
        if {"", ".", ".."} & set(name.split("/")) or not name.isprintable():
            report.drop(ascii(name), "not a path inside the site's folder")
        elif _SECRET_FILE.search(name) or holds_a_key(content):
            report.drop(name, "it may hold a secret")
        elif cause := _place(folder, name, content):
            report.drop(name, cause)
    sizes = [len(content) for _, content in folder.lab_files.values()]
    if len(sizes) > _MAX_LAB_FILES or sum(sizes) > _MAX_LAB_BYTES:
        limit = f"{_MAX_LAB_FILES} files and {_MAX_LAB_BYTES >> 20} MB"
        raise InputError(f"bin/ and files/ are limited to {limit}; put large files in material/")
    return folder


def _find_conf(files: Mapping[str, bytes]) -> str:
    named = [name for name in files if posixpath.basename(name).lower() in (CONF, f"{CONF}.txt")]
    likely = named or [
        name
        for name, content in files.items()
        if "/" not in name and re.search(r"(?im)^\s*PartitionName\s*=", text_of(content))
    ]
    if not named and len(likely) != 1 and len(files) != 1:
        raise InputError(f"a site needs a file called {CONF}")
    return min(likely or files, key=lambda name: name.count("/"))


def _place(folder: Folder, name: str, content: bytes) -> str | None:
    """Returns why, if the file has no place."""
    top, _, path = name.partition("/")
    if top == "material" and path:
        folder.material[path] = content
        return None
    text = text_of(content)
    if top == "files" and path:
        folder.lab_files[name] = f"/{path}", content if "\0" in text else text.encode()
    elif not text.strip():
        return "it is empty"
    elif "\0" in text:
        return "not text; a program must be a script"
    elif top in ("bin", "commands") and path:
        script = text if text.startswith("#!") else f"#!/bin/bash\n{text}"
        folder.lab_files[name] = f"/usr/local/bin/{path}", script.encode()
    elif top in ("modulefiles", "modules") and path and _is_modulefile(path, text):
        folder.modulefiles[path] = text
    elif top == "modulefiles" and path:
        return "not a modulefile, which ends in .lua or starts with #%Module"
    elif name.lower() in (DEFINITION, "site.yml"):
        folder.definition = text.encode()
    elif name.lower() in ("motd", "motd.txt"):
        folder.lab_files[name] = "/etc/motd", text.encode()
    elif accounting.is_dump(text):
        folder.dumps[name] = text
    elif accounting.is_qos_table(text):
        folder.qos_tables[name] = text
    elif not name.endswith((".conf", ".md", ".lua", ".sh")) and looks_like_listing(name, text):
        folder.listings[name] = text
    else:
        folder.others[name] = text
    return None


def _is_modulefile(path: str, text: str) -> bool:
    return path.endswith((".lua", *_RULE_FILES)) or text.startswith("#%Module")
