"""ar, ranlib and nm."""

import posixpath
from typing import Final

from simcore.sandbox.toolchain import archives, objects
from simcore.sandbox.toolchain.symbols import symbols_of
from simcore.shell.command import CommandError, UsageError, command
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args, Option

_OPERATIONS: Final = frozenset("dqrtx")
_MODIFIERS: Final = frozenset("csSuvDUo")
_MANUAL: Final = (
    "The operation is r (add or replace), q (append), t (list), x (extract) or d (delete). Add c "
    "to create the archive silently, and v to name each file. Example: ar rcs libvec.a dot.o sum.o"
)
_MAINS: Final = dict.fromkeys(("__main_argc_argv", "__original_main"), "main")
_MOST_LISTED_BYTES: Final = 16 << 20
_Members = list[tuple[str, bytes]]


def _read(proc: Process, path: str) -> bytes:
    try:
        return proc.read_all(path)
    except FsError as error:
        raise CommandError(f"{path}: {error}") from None


def _write(proc: Process, path: str, data: bytes) -> None:
    try:
        proc.files.write(path, data)
    except FsError as error:
        raise CommandError(f"{path}: {error}") from None


def _members(proc: Process, path: str) -> _Members:
    try:
        return archives.unpack(_read(proc, path))
    except ValueError:
        raise CommandError(f"{path}: file format not recognized") from None


@command(
    "ar", "make and read static libraries", usage="OPERATION ARCHIVE [FILE]...", manual=_MANUAL,
    aliases=("gcc-ar",), raw=True,
)  # fmt: skip
def ar(proc: Process, args: Args) -> int:
    words = list(args.operands)
    letters = set(words.pop(0) if words else "")
    while words and words[0].startswith("-"):
        letters |= set(words.pop(0))
    if unknown := sorted(letters - _OPERATIONS - _MODIFIERS - {"-"}):
        raise UsageError(f"the simulator's ar has no option -- '{unknown[0]}'")
    if len(operations := letters & _OPERATIONS or letters & {"s"}) > 1:
        raise CommandError("two different operation options specified")
    if not operations or not words:
        raise UsageError("no archive specified" if operations else "no operation specified")
    (operation,), (archive, *files) = operations, words
    if operation in "qr":
        _add(proc, archive, files, letters)
        return 0
    members, wanted = _members(proc, archive), [posixpath.basename(file) for file in files]
    for name, data in members:
        if name in wanted or (not wanted and operation in "tx"):
            if operation == "t":
                details = f"rw-r--r-- 0/0 {len(data):6} Jan  1 00:00 1970 "
                proc.print(details * ("v" in letters) + name)
            elif "v" in letters:
                proc.print(f"{operation} - {name}")
            if operation == "x":
                _write(proc, posixpath.basename(name), data)
    if operation == "d":
        _write(proc, archive, archives.pack(each for each in members if each[0] not in wanted))
    elif operation != "s":
        for name in sorted(set(wanted) - {name for name, _data in members}):
            proc.print(f"no entry {name} in archive", fd=2)
    return 0


def _add(proc: Process, archive: str, files: list[str], letters: set[str]) -> None:
    exists = proc.files.find(archive) is not None
    if not exists and "c" not in letters:
        proc.error(f"creating {archive}")
    members = _members(proc, archive) if exists else []
    replaceable = {name: at for at, (name, _data) in enumerate(members) if "r" in letters}
    for file in files:
        member = posixpath.basename(file), _read(proc, file)
        if (at := replaceable.pop(member[0], None)) is None:
            members.append(member)
        else:
            members[at] = member
        if "v" in letters:
            proc.print(f"{'a' if at is None else 'r'} - {file}")
    _write(proc, archive, archives.pack(members))


@command("ranlib", "index static libraries", usage="ARCHIVE...", aliases=("gcc-ranlib",))
def ranlib(proc: Process, args: Args) -> int:
    """The linker needs no index, so this only checks them."""
    if not args.operands:
        raise UsageError("no archive specified")
    for path in args.operands:
        if not proc.files.find(path):
            raise CommandError(f"'{path}': No such file")
        _members(proc, path)
    return 0


@command(
    "nm", "list the names in object files and static libraries", usage="[OPTION]... FILE...",
    manual="T is code, D, B and R are data, and U is needed from elsewhere. A small letter marks "
    "what is static. Addresses are shown as zero, and the names of C++ stay mangled.",
    options=[
        Option("-g --extern-only", "leave out what is static"),
        Option("-u --undefined-only", "list only what is needed"),
        Option("--defined-only", "leave out what is needed"),
    ],
)  # fmt: skip
def nm(proc: Process, args: Args) -> int:
    for path in args.operands or ["a.out"]:
        data = objects.expanded(_read(proc, path), _MOST_LISTED_BYTES)
        proc.charge(len(data) // 20)
        try:
            is_library = data.startswith(archives.MAGIC)
            for name, member in archives.unpack(data) if is_library else [(path, data)]:
                lines = _listing(member, args)
                proc.write(
                    "".join([f"\n{name}:\n" * (is_library or len(args.operands) > 1), *lines])
                )
        except (ValueError, LookupError):
            raise CommandError(
                f"{path}: the simulator lists only object files and static libraries"
            ) from None
    return 0


def _listing(module: bytes, args: Args) -> list[str]:
    return [
        f"{(' ' if letter == 'U' else '0') * 16} {letter} {name}\n"
        for name, letter in sorted(
            {(_MAINS.get(name, name), kind) for name, kind in symbols_of(module)}
        )
        if not name.startswith((".L", "__main_void", "GCC_except"))
        and (letter.isupper() or "extern-only" not in args)
        and ("defined-only" if letter == "U" else "undefined-only") not in args
    ]
