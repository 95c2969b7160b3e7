"""Pathname expansion."""

from collections.abc import Collection

from simcore.shell.fs import Files, FsError
from simcore.shell.kernel.process import Process
from simcore.shell.patterns import compile_pattern, has_magic, unescape


def _names(proc: Process, files: Files, folder: str) -> list[str]:
    try:
        names = files.listdir(folder or ".")
    except FsError:
        names = []
    proc.charge(10 + 2 * len(names))
    return names


def _below(proc: Process, files: Files, folder: str, hidden: bool) -> list[str]:
    """Everything under `folder`, for `**`."""
    found, pending = [], [folder]
    while pending:
        current = pending.pop()
        for name in _names(proc, files, current):
            if hidden or name[0] != ".":
                found.append(current + name)
                proc.charge(8)
                if (inode := files.find(current + name, follow=False)) and inode.is_dir:
                    pending.append(f"{current}{name}/")
    return found


def glob(proc: Process, pattern: str, options: Collection[str]) -> list[str]:
    """The matching paths, sorted. `options` are the names that `shopt` has set."""
    files = proc.files
    components = pattern.split("/")
    paths = [""]
    for index, component in enumerate(components, 1):
        slash = "/" if index < len(components) else ""
        proc.charge(len(paths))
        if component == "**" and "globstar" in options:
            deeper = [
                p + slash for path in paths for p in _below(proc, files, path, "dotglob" in options)
            ]
            paths = [path for path in paths if path or slash] + deeper
        elif has_magic(component):
            matcher = compile_pattern(component, "nocaseglob" in options, "extglob" in options)
            hidden = "dotglob" in options or unescape(component[:2]).startswith(".")
            paths = [
                path + name + slash
                for path in paths
                for name in _names(proc, files, path)
                if (hidden or name[0] != ".") and matcher.matches(name, proc.charge)
            ]
        else:
            paths = [path + unescape(component) + slash for path in paths]
    if not has_magic(components[-1]) or "**" in components:
        proc.charge(8 * len(paths))
        paths = [path for path in paths if files.find(path, follow=False)]
    return sorted(paths)
