"""The kind and permissions of a file, as chmod reads them and ls prints them."""

import re
import stat

from simcore.shell.fs.model import Inode, Kind

_WHO = {"u": 0o4700, "g": 0o2070, "o": 0o1007, "a": 0o7777}
_BITS = {"r": 0o444, "w": 0o222, "x": 0o111, "s": 0o6000, "t": 0o1000}
_SHIFTS = {"u": 6, "g": 3, "o": 0}
_CLAUSE = re.compile(r"([ugoa]*+)((?:[-+=](?:[ugo]|[rwxXst]*+))++)")
_ACTION = re.compile(r"([-+=])([a-zX]*)")
_TYPES = {
    Kind.FILE: stat.S_IFREG,
    Kind.DIRECTORY: stat.S_IFDIR,
    Kind.SYMLINK: stat.S_IFLNK,
    Kind.DEVICE: stat.S_IFCHR,
    Kind.FIFO: stat.S_IFIFO,
}


def full_mode(inode: Inode) -> int:
    return _TYPES[inode.kind] | inode.mode


def mode_text(inode: Inode) -> str:
    return stat.filemode(full_mode(inode))


def apply_mode(spec: str, mode: int, is_dir: bool, umask: int) -> int | None:
    """The mode after `644` or `u+x,go-w`; None if that is no mode."""
    if spec and not spec.strip("01234567"):
        return int(spec, 8) if int(spec, 8) <= 0o7777 else None
    for clause in spec.split(","):
        found = _CLAUSE.fullmatch(clause)
        if not found:
            return None
        who = 0
        for letter in found[1]:
            who |= _WHO[letter]
        for operator, letters in _ACTION.findall(found[2]):
            bits = 0
            for letter in letters:
                if letter in _SHIFTS:
                    bits |= (mode >> _SHIFTS[letter] & 7) * 0o111
                elif letter != "X" or is_dir or mode & 0o111:
                    bits |= _BITS[letter.lower()]
            bits &= who or ~umask
            if operator == "=":
                mode &= ~(who or 0o7777)
            mode = mode & ~bits if operator == "-" else mode | bits
    return mode


_KINDS = {
    Kind.DIRECTORY: "directory",
    Kind.SYMLINK: "symbolic link",
    Kind.DEVICE: "character special file",
    Kind.FIFO: "fifo",
}


def kind_of(inode: Inode) -> str:
    return _KINDS.get(inode.kind, "regular file" if inode.size else "regular empty file")
