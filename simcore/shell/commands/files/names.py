"""basename, dirname, realpath and readlink."""

import posixpath

from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.walking import base_name, dir_name, join
from simcore.shell.commands.support.words import complain, need_operands, print_lines
from simcore.shell.fs import Errno, FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args


@command(
    "basename",
    "print a path without its folders, and without a suffix if one is given",
    usage="PATH [SUFFIX]",
    in_order=True,
    options=options("""
        -a --multiple  every operand is a path
        -s --suffix=SUFFIX  the same, and remove this from each
        lacking: -z --zero
    """),
)
def basename(proc: Process, args: Args) -> int:
    paths, suffix = args.operands, args.get("suffix") or ""
    need_operands(paths, 1, len(paths) if args.options else 2)
    if not args.options:
        paths, suffix = paths[:1], "".join(paths[1:])
    print_lines(proc, [name.removesuffix(suffix) or name for name in map(base_name, paths)])
    return 0


@command("dirname", "print a path without its last name", usage="PATH...")
def dirname(proc: Process, args: Args) -> int:
    need_operands(args.operands, 1)
    print_lines(proc, list(map(dir_name, args.operands)))
    return 0


def _resolve(proc: Process, path: str, args: Args) -> str:
    files = proc.files
    proc.charge(20 + len(path))
    if "no-symlinks" in args:
        return posixpath.normpath(posixpath.join(proc.cwd, path))
    if "canonicalize-existing" in args:
        files.stat(path)
    if "canonicalize-missing" not in args:
        return files.realpath(path)
    real = "/"
    for name in posixpath.join(proc.cwd, path).split("/"):
        proc.charge(20 + len(real))
        real = posixpath.normpath(join(real, name))
        real = files.realpath(real) if files.find(real) else real
    return real


_EXISTENCE = """
    -e --canonicalize-existing  every name in the path must exist
    -m --canonicalize-missing  none need exist
"""


@command(
    "realpath",
    "print a path from the root, with its links followed",
    usage="[OPTION]... PATH...",
    options=options(f"""
        --relative-to=FOLDER  print it from there instead
        -s --no-symlinks --strip  do not follow links
        -q --quiet  report no failures{_EXISTENCE}"""),
)
def realpath(proc: Process, args: Args) -> int:
    need_operands(args.operands, 1)
    status = 0
    for path in args.operands:
        try:
            real = _resolve(proc, path, args)
            if "relative-to" in args:
                real = posixpath.relpath(real, _resolve(proc, args["relative-to"], args))
        except FsError as error:
            if "quiet" not in args:
                complain(proc, path, error)
            status = 1
        else:
            proc.print(real)
    return status


@command(
    "readlink",
    "print where a symbolic link points",
    usage="[OPTION]... PATH...",
    options=options(f"""
        -f --canonicalize  follow every link, and print the path from the root
        -q -s --quiet --silent
        -n --no-newline  print no newline{_EXISTENCE}"""),
)
def readlink(proc: Process, args: Args) -> int:
    need_operands(args.operands, 1)
    follows = any(key.startswith("canonicalize") for key, _ in args.options)
    status = 0
    for path in args.operands:
        try:
            target = _resolve(proc, path, args) if follows else proc.files.stat(path, False).target
            if not target:
                raise FsError(Errno.EINVAL)
        except FsError:
            status = 1
        else:
            proc.write(target + "\n" * ("no-newline" not in args))
    return status
