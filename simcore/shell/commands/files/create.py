"""mkdir, mkfifo, touch, ln, mktemp, chmod, truncate and fallocate."""

import posixpath
import string
from datetime import datetime
from random import Random

from simcore.shell.clock import millis, moment, zone_named
from simcore.shell.command import CommandError, UsageError
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.walking import base_name, dir_name, join, walk
from simcore.shell.commands.support.words import curly, need_operands, parse_count, quoted
from simcore.shell.fs import WRITE, Errno, Extents, FsError
from simcore.shell.fs.modes import apply_mode, mode_text
from simcore.shell.kernel import Process
from simcore.shell.options import Args, OptionParser
from simcore.units import Millis


@command(
    "mkdir",
    "make folders",
    usage="[OPTION]... FOLDER...",
    operands="folder",
    options=options("""
        -p --parents  make missing parents too, and accept a folder that exists
        -m --mode=MODE  give it this mode, as for chmod
        -v --verbose  name each folder made
    """),
)
def mkdir(proc: Process, args: Args) -> int:
    need_operands(args.operands, 1)
    mode = apply_mode(args["mode"], 0o777, True, proc.umask) if "mode" in args else 0
    if mode is None:
        raise CommandError(f"invalid mode {curly(args['mode'])}")
    files, status = proc.files, 0
    for path in args.operands:
        ends = [at for at, char in enumerate(path.rstrip("/")) if char == "/" and at]
        for prefix in [path[:end] for end in ends if "parents" in args] + [path]:
            proc.charge(15 + len(prefix))
            known = files.find(prefix)
            if known and known.is_dir and "parents" in args:
                continue
            try:
                if known and prefix != path:
                    raise FsError(Errno.ENOTDIR)
                files.mkdir(prefix)
            except FsError as error:
                proc.error(f"cannot create directory {curly(prefix)}: {error}")
                status = 1
                break
            if "mode" in args and prefix == path:
                files.chmod(path, mode)
            if "verbose" in args:
                proc.print(f"mkdir: created directory {quoted(prefix)}")
    return status


def _stamp(text: str, now: datetime) -> datetime | None:
    digits, dot, seconds = text.partition(".")
    year = {8: str(now.year), 10: "20" if digits[:2] < "69" else "19", 12: ""}.get(len(digits))
    try:
        when = datetime.strptime(f"{year}{digits}.{seconds if dot else 0}", "%Y%m%d%H%M.%S")
    except ValueError:
        return None
    return when.replace(tzinfo=now.tzinfo) if 1 < when.year < 9999 else None


def _touch_time(proc: Process, args: Args) -> Millis:
    time = proc.now
    if "reference" in args:
        try:
            time = proc.files.stat(args["reference"]).mtime
        except FsError as error:
            name = quoted(args["reference"])
            raise CommandError(f"failed to get attributes of {name}: {error}") from None
    key = args.last_of("date", "t")
    if key is None:
        return time
    from simcore.shell.commands.support.date_input import parse_date

    now = moment(time, zone_named(proc.env.get("TZ", "")))
    when = (parse_date if key == "date" else _stamp)(args[key], now)
    if when is None:
        raise CommandError(f"invalid date format {curly(args[key])}")
    return millis(when)


@command(
    "mkfifo",
    "make named pipes",
    usage="[OPTION]... NAME...",
    manual="What one command writes to a named pipe, another reads from it. Each waits for the "
    "other, so start one of them with &.",
    options=options("-m --mode=MODE  with these permissions, as for chmod"),
)
def mkfifo(proc: Process, args: Args) -> int:
    need_operands(args.operands, 1)
    mode = (
        apply_mode(args["mode"], 0o666, False, proc.umask)
        if "mode" in args
        else 0o666 & ~proc.umask
    )
    if mode is None:
        raise CommandError("invalid mode")
    status = 0
    for path in args.operands:
        try:
            proc.files.mkfifo(path, mode)
        except FsError as error:
            proc.error(f"cannot create fifo {quoted(path)}: {error}")
            status = 1
    return status


@command(
    "touch",
    "make empty files, or set the time of files that exist",
    usage="[OPTION]... FILE...",
    options=options("""
        -c --no-create  make no files
        -d --date=TEXT  use this time, written as for date -d
        -t STAMP  use [[CC]YY]MMDDhhmm[.ss]
        -r --reference=FILE  use that file's time
        -h --no-dereference  change a symbolic link, not what it points to
        -f
        -a  set only the time of the last access
        -m  set only the time of the last change
    """),
)
def touch(proc: Process, args: Args) -> int:
    if not args.operands:
        raise UsageError("missing file operand")
    files, time, status = proc.files, _touch_time(proc, args), 0
    for path in args.operands:
        proc.charge(25)
        inode = files.find(path, follow="no-dereference" not in args)
        try:
            if inode is None and "no-create" not in args:
                inode = files.write(path, b"")
            if inode and inode.owner != proc.user and not files.may(inode, WRITE):
                raise FsError(Errno.EACCES)
            if inode and ("m" in args or "a" not in args):
                files.fs.modified(inode)
                files.fs.set_times(inode, mtime=time)
                inode.dated = bool(args.last_of("date", "t", "reference"))
            if inode and ("a" in args or "m" not in args):
                files.fs.set_times(inode, atime=time)
        except FsError as error:
            proc.error(f"cannot touch {quoted(path)}: {error}")
            status = 1
    return status


def _link(proc: Process, args: Args, target: str, path: str) -> str:
    """What went wrong, if anything did."""
    files, symbolic = proc.files, "symbolic" in args
    try:
        if not symbolic and files.stat(target, follow=False).is_dir:
            return f"{target}: hard link not allowed for directory"
    except FsError as error:
        return f"failed to access {quoted(target)}: {error}"
    try:
        if "force" in args and (old := files.find(path, follow=False)):
            if (
                not old.is_link
                and files.find(target)
                and files.realpath(target) == files.realpath(path)
            ):
                return f"{quoted(target)} and {quoted(path)} are the same file"
            if old.is_dir:
                return f"{path}: cannot overwrite directory"
            if not symbolic and files.stat(target, follow=False).area != old.area:
                raise FsError(Errno.EXDEV)
            files.unlink(path)
        if symbolic and "relative" in args:
            target = posixpath.relpath(files.realpath(target), files.realpath(dir_name(path)))
        (files.symlink if symbolic else files.link)(target, path)
    except FsError as error:
        source = "" if symbolic or error.errno is Errno.EEXIST else f" => {quoted(target)}"
        kind = "symbolic" if symbolic else "hard"
        return f"failed to create {kind} link {quoted(path)}{source}: {error}"
    if "verbose" in args:
        proc.print(quoted(path), "->" if symbolic else "=>", quoted(target))
    return ""


@command(
    "ln",
    "make links to files",
    usage="[OPTION]... TARGET... [LINK or FOLDER]",
    options=options("""
        -s --symbolic  make a symbolic link, which holds a path
        -f --force  replace a file that is in the way
        -n --no-dereference  treat a link to a folder as a file
        -r --relative  write the path relative to the link
        -t --target-directory=FOLDER  make the links there
        -T --no-target-directory  the last operand is never a folder to link into
        -v --verbose  name each link made
        lacking: -b -i -L -P -S --backup --interactive
    """),
)
def ln(proc: Process, args: Args) -> int:
    if not args.operands:
        raise UsageError("missing file operand")
    targets, last = args.operands, args.get("target-directory")
    if last is None:
        *targets, last = targets if targets[1:] else [*targets, "."]
    inode = proc.files.find(last, follow="no-dereference" not in args)
    into = inode and inode.is_dir and "no-target-directory" not in args
    if targets[1:] and not into:
        raise CommandError(f"target {quoted(last)}: {Errno.ENOTDIR if inode else Errno.ENOENT}")
    status = 0
    for target in targets:
        proc.charge(40)
        if problem := _link(proc, args, target, join(last, base_name(target)) if into else last):
            proc.error(problem)
            status = 1
    return status


@command(
    "mktemp",
    "make a file or folder with a new name, and print the name",
    usage="[OPTION]... [TEMPLATE]",
    manual="The last run of three or more X's in TEMPLATE is replaced. Each node has its own /tmp.",
    options=options("""
        -d --directory  make a folder
        -p FOLDER  make it there
        --tmpdir[=FOLDER]  make it there, or in $TMPDIR or /tmp
        --suffix=TEXT  add this to the name
        -u --dry-run  only print a name
        -t
        -q --quiet
    """),
)
def mktemp(proc: Process, args: Args) -> int:
    if args.operands[1:]:
        raise UsageError("too many templates")
    template = (args.operands or ["tmp.XXXXXXXXXX"])[0]
    head, _, tail = template.rpartition("X")
    stem = head.rstrip("X")
    if len(head) - len(stem) < 2:
        raise CommandError(f"too few X's in template {curly(template)}")
    folder = args.get("p") or args.get("tmpdir")
    if folder or not args.operands or "t" in args or "tmpdir" in args:
        folder = folder or proc.env.get("TMPDIR") or "/tmp"
        stem, template = join(folder, stem), join(folder, template)
    random, files = Random(f"{proc.kernel.seed}:mktemp:{proc.pid}"), proc.files
    letters = random.choices(
        string.ascii_letters + string.digits, k=len(head) - len(head.rstrip("X")) + 1
    )
    path = stem + "".join(letters) + tail + (args.get("suffix") or "")
    try:
        if files.find(path, follow=False):
            raise FsError(Errno.EEXIST)
        if "directory" in args and "dry-run" not in args:
            files.mkdir(path, 0o700)
        elif "dry-run" not in args:
            files.write(path, b"", mode=0o600)
    except FsError as error:
        if "quiet" in args:
            return 1
        kind = "directory" if "directory" in args else "file"
        raise CommandError(
            f"failed to create {kind} via template {curly(template)}: {error}"
        ) from None
    proc.print(path)
    return 0


_CHMOD = options("""
    -R --recursive  change everything inside folders too
    -v --verbose  describe each file
    -c --changes  describe each file that changes
    -f --silent --quiet  report no failures
    --reference=FILE  copy that file's mode
""")


def _change_mode(proc: Process, args: Args, spec: str, root: str) -> list[str]:
    problems = []
    for visit in walk(proc, root, follow_root=True):
        inode, name = visit.inode, quoted(visit.path)
        visit.prune = "recursive" not in args
        if visit.error:
            problems.append(f"cannot read directory {name}: {visit.error}")
        if visit.leaving or inode.is_link:
            continue
        before = f"{inode.mode:04o} ({mode_text(inode)[1:]})"
        try:
            proc.files.chmod(
                visit.path, apply_mode(spec, inode.mode, inode.is_dir, proc.umask) or 0
            )
        except FsError as error:
            problems.append(f"changing permissions of {name}: {error}")
            continue
        after = f"{inode.mode:04o} ({mode_text(inode)[1:]})"
        if before != after and ("verbose" in args or "changes" in args):
            proc.print(f"mode of {name} changed from {before} to {after}")
        elif "verbose" in args:
            proc.print(f"mode of {name} retained as {after}")
    return problems


@command(
    "chmod",
    "change who may read, write and run files",
    usage="[OPTION]... MODE FILE...",
    manual="MODE is octal, such as 755, or says who (u, g, o, a) gains (+), loses (-) or has just "
    "(=) which rights (r, w, x): u+x, go-w, a=r.",
    options=_CHMOD,
    raw=True,
)
def chmod(proc: Process, args: Args) -> int:
    dashed = [word for word in args.operands if word[:1] == "-" and word[1:2] in tuple("rwxXst")]
    args = OptionParser(_CHMOD).parse([word for word in args.operands if word not in dashed])
    words = ([",".join(dashed)] if dashed else []) + args.operands
    if "reference" in args:
        words.insert(0, f"{proc.files.stat(args['reference']).mode:o}")
    need_operands(words, 2)
    if apply_mode(words[0], 0, False, 0) is None:
        raise UsageError(f"invalid mode: {curly(words[0])}")
    status = 0
    for root in words[1:]:
        try:
            problems = _change_mode(proc, args, words[0], root)
        except FsError as error:
            problems = [f"cannot access {quoted(root)}: {error}"]
        status |= bool(problems)
        for problem in [] if "silent" in args else problems:
            proc.error(problem)
    return status


@command(
    "truncate",
    "cut or extend files to a size",
    usage="-s SIZE FILE...",
    manual="The extension reads as zeros, and counts against your quota.",
    options=options("""
        -s --size=SIZE  such as 0, 10K or 2G; +SIZE and -SIZE are changes
        lacking: -c -o -r --no-create --reference
    """),
)
def truncate(proc: Process, args: Args) -> int:
    if "size" not in args:
        raise UsageError("you must specify either ‘--size’ or ‘--reference’")
    amount = parse_count(args["size"].removeprefix("-"))
    if amount is None:
        raise CommandError(f"Invalid number: {curly(args['size'])}")
    need_operands(args.operands, 1)
    files, status = proc.files, 0
    for path in args.operands:
        try:
            old = files.extents(path) if files.find(path) else Extents()
            size = {"+": old.size + amount, "-": old.size - amount}.get(args["size"][0], amount)
            proc.charge(25)
            files.write(path, old.resized(max(size, 0)))
        except FsError as error:
            proc.error(f"cannot open {quoted(path)} for writing: {error}")
            status = 1
    return status


@command(
    "fallocate",
    "make a file at least so long",
    usage="-l SIZE FILE",
    options=options("-l --length=SIZE  such as 10M or 2G\nlacking: -c -d -i -n -o -p -x -z"),
)
def fallocate(proc: Process, args: Args) -> int:
    if len(args.operands) != 1:
        raise CommandError(
            "unexpected number of arguments" if args.operands else "no filename specified"
        )
    if not (size := parse_count(args.get("length") or "")):
        raise CommandError(
            "invalid length value specified" if "length" in args else "no length argument specified"
        )
    path = args.operands[0]
    try:
        old = proc.files.extents(path) if proc.files.find(path) else Extents()
        proc.files.write(path, old.resized(max(size, old.size)))
    except FsError as error:
        is_full = error.errno in (Errno.EDQUOT, Errno.ENOSPC, Errno.EFBIG)
        what = "fallocate failed" if is_full else f"cannot open {path}"
        raise CommandError(f"{what}: {error}") from None
    return 0
