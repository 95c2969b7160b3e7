"""du, df, quota and lfs quota."""

from posixpath import dirname

from simcore.shell.command import CommandError, Outcome
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.walking import base_name, disk_usage, walk
from simcore.shell.commands.support.words import (
    HUGE,
    aligned,
    complain,
    count,
    human_size,
    in_blocks,
    print_lines,
    quoted,
)
from simcore.shell.fs import FsError, Quota
from simcore.shell.fs.layout import user_ids
from simcore.shell.fs.model import Mount
from simcore.shell.kernel import Process
from simcore.shell.options import Args, OptionParser
from simcore.shell.patterns import matches

_SYSTEM_DISK = Quota(50 << 30, 3_276_800, 12 << 30, 181_440)
_ROOT, _TMP = Mount("/", "/", "xfs"), Mount("/tmp", "/tmp", "xfs")
_DEVICES = {"/": "/dev/sda1", "/tmp": "/dev/sda2"}


def _size(args: Args, size: int) -> str:
    unit = args.last_of("human-readable", "si", "k", "m", "bytes", "block-size")
    if unit in ("human-readable", "si"):
        return human_size(size, 1000 if unit == "si" else 1024)
    text = args[unit] if unit == "block-size" else {"m": "1M", "bytes": "1"}.get(unit or "", "1K")
    return in_blocks(size, text)


_FIELDS = ("source", "fstype", "size", "used", "avail", "pcent", "target")
_UNITS = """
    -h --human-readable  sizes such as 1.5K and 20M
    -k  sizes in kilobytes, as is the default
    -m  sizes in megabytes
    -B --block-size=SIZE  sizes in this unit
    --si
"""


@command(
    "du",
    "print the space that files and folders take up",
    usage="[OPTION]... [PATH]...",
    options=options(f"""
        -s --summarize  one line for each operand
        -a --all  list files too, not only folders
        -c --total  add a line with the sum
        -d --max-depth=N  list no deeper than N levels
        --apparent-size  count bytes, not whole blocks
        -b --bytes  the same, and print bytes
        --exclude=PATTERN  leave out matching names
        -L --dereference  follow symbolic links
        lacking: -0 -D -l -S -t -X --inodes --separate-dirs --threshold --time
        -x --one-file-system{_UNITS}"""),
)
def du(proc: Process, args: Args) -> int:
    deepest = (
        0 if "summarize" in args else count(args.get("max-depth") or str(HUGE), "maximum depth")
    )
    is_apparent = "bytes" in args or "apparent-size" in args
    seen, sums, status, disk = set[int](), [0], 0, ""
    for root in args.operands or ["."]:
        try:
            for visit in walk(proc, root, follow="dereference" in args):
                inode = visit.inode
                if visit.error:
                    proc.error(f"cannot read directory {quoted(visit.path)}: {visit.error}")
                    status = 1
                if not visit.leaving:
                    name = base_name(visit.path)
                    visit.prune = inode.number in seen or any(
                        matches(p, name) for p in args.all("exclude")
                    )
                    disk = inode.area if not visit.depth else disk
                    visit.prune |= "one-file-system" in args and inode.area != disk
                if visit.prune:
                    continue
                if not visit.leaving:
                    seen.add(inode.number)
                    sums.append(inode.size if is_apparent else disk_usage(inode))
                if visit.leaving or not inode.is_dir:
                    size = sums.pop()
                    sums[-1] += size
                    if visit.depth <= deepest and (
                        inode.is_dir or "all" in args or not visit.depth
                    ):
                        proc.print(f"{_size(args, size)}\t{visit.path}")
        except FsError as error:
            proc.error(f"cannot access {quoted(root)}: {error}")
            status = 1
    if "total" in args:
        proc.print(f"{_size(args, sums[0])}\ttotal")
    return status


def _shared_mounts(proc: Process) -> tuple[Mount, ...]:
    usual = (("/home", "nfs4"), ("/scratch", "lustre"))
    of_site = () if proc.files.on_laptop else proc.kernel.fs.mounts
    return of_site or tuple(Mount(top, f"{top}/{proc.user}", kind) for top, kind in usual)


def _mount_of(path: str, mounts: list[Mount]) -> Mount:
    above = [each for each in mounts if f"{path}/".startswith(each.point.rstrip("/") + "/")]
    return max(above, key=lambda each: len(each.point))


def _of_sshfs(proc: Process, path: str) -> list[Mount]:
    while path != "/" and not proc.files.is_mount_point(path):
        path = dirname(path)
    return [Mount(path, path, "fuse.sshfs")] * (path != "/")


def _quota(proc: Process, mount: Mount) -> Quota:
    inode = proc.files.find(mount.folder)
    return proc.kernel.fs.quotas.get(inode.area if inode else "", _SYSTEM_DISK)


def _chosen_fields(rows: list[list[str]], args: Args) -> list[str]:
    names = args["output"].split(",")
    if "inodes" in args or not {*names} <= {*_FIELDS}:
        raise CommandError(f"the simulator's --output takes only {', '.join(_FIELDS)}")
    rows[0][4], places = "Avail", [_FIELDS.index(name) for name in names]
    sides, least = "<<>>>><", (14, 4, 5, 5, 5, 4, 0)
    return aligned(
        [[row[at] for at in places] for row in rows],
        "".join(sides[at] for at in places),
        tuple(least[at] for at in places),
    )


@command(
    "df",
    "print how full the file systems are",
    usage="[OPTION]... [PATH]...",
    manual="For /home and /scratch, the size is your own quota.",
    options=options(
        f"""
        -T --print-type  show the kind of each file system
        -i --inodes  count files, not bytes
        --output[=FIELDS]  only these of source, fstype, size, used, avail, pcent and target
        lacking: -a -l -t -x --total --type
        -P --portability{_UNITS}""".replace("--si", "-H --si")
    ),
)
def df(proc: Process, args: Args) -> int:
    every = [_ROOT, *_shared_mounts(proc), _TMP]
    mounts, status = [] if args.operands else every, 0
    for path in args.operands:
        try:
            proc.files.stat(path)
            real = proc.files.realpath(path)
            mounts.append(_mount_of(real, every + _of_sshfs(proc, real)))
        except FsError as error:
            complain(proc, path, error)
            status = 1
    if "inodes" in args:
        titles = ["Inodes", "IUsed", "IFree", "IUse%"]
    elif "human-readable" in args or "si" in args:
        titles = ["Size", "Used", "Avail", "Use%"]
    else:
        unit = (args.get("block-size") or ("M" if "m" in args else "K")).removeprefix("1")
        titles = [f"1{unit or 'B'}-blocks", "Used", "Available", "Use%"]
    rows = [["Filesystem", "Type", *titles, "Mounted on"]]
    for mount in mounts:
        quota = _quota(proc, mount)
        limit, used = (
            (quota.max_files, quota.files) if "inodes" in args else (quota.max_bytes, quota.bytes)
        )
        amounts = [
            str(n) if "inodes" in args else _size(args, n)
            for n in (limit, used, max(limit - used, 0))
        ]
        device = _DEVICES.get(mount.point, f"storage:{mount.point}")
        share = f"{-(-used * 100 // max(limit, 1))}%"
        rows.append([device, mount.type, *amounts, share, mount.point])
    if "output" in args:
        lines = _chosen_fields(rows, args)
    elif "print-type" in args:
        lines = aligned(rows, "<<>>>><", (14, 4, 5, 5, 5))
    else:
        lines = aligned([[row[0], *row[2:]] for row in rows], "<>>>><", (14, 5, 5, 5))
    print_lines(proc, lines if mounts else [])
    return status


@command(
    "quota",
    "print how much of your home and scratch space you have used",
    usage="[-s]",
    manual="Home is small and meant for scripts and results. Keep large data in $SCRATCH.",
    operands=(),
    options=options(
        "-s --human-readable  sizes such as 20M, not kilobytes\n-u --user\n-v --verbose"
    ),
)
def quota(proc: Process, args: Args) -> int:
    proc.print(f"Disk quotas for user {proc.user}:")
    unit = "space" if "human-readable" in args else "blocks"
    rows = [["Filesystem", unit, "quota", "limit", "grace", "files", "quota", "limit", "grace"]]
    for mount in _shared_mounts(proc):
        own = _quota(proc, mount)
        sizes = [_size(args, size) for size in (own.bytes, own.max_bytes, own.max_bytes)]
        rows.append([mount.point, *sizes, "", str(own.files), *[str(own.max_files)] * 2, ""])
    print_lines(proc, [line.rstrip() for line in aligned(rows, ">" * 9, (15, *[7] * 8))])
    return 0


_OF_LFS_QUOTA = options(
    "-h  sizes such as 20M, not kilobytes\n-q  leave out the headings\n-v\n"
    "-u USER\n-g GROUP\n-p PROJECT"
)


@command(
    "lfs",
    "print your quota on a Lustre file system, or search it",
    usage="quota [-h] [-u USER | -g GROUP | -p PROJECT] [FOLDER] | find FOLDER [TEST]...",
    manual="Of Lustre's tool, only `lfs quota` and `lfs find` are simulated. Your group and "
    "project are you alone, and the tests are those of find.",
    options=_OF_LFS_QUOTA,
    raw=True,
)
def lfs(proc: Process, args: Args) -> Outcome:
    if args.operands[:1] == ["find"]:
        words = (word.removeprefix("-") if word[:2] == "--" else word for word in args.operands)
        return proc.exec(["/usr/bin/find", *list(words)[1:]])
    args = OptionParser(_OF_LFS_QUOTA).parse(args.operands)
    if args.operands[:1] != ["quota"]:
        proc.error("the simulator has only 'lfs quota' and 'lfs find'")
        return 1
    every = [_ROOT, *_shared_mounts(proc), _TMP]
    paths = args.operands[1:] or [each.point for each in every if each.type == "lustre"]
    for path in paths:
        try:
            proc.files.stat(path)
        except FsError as error:
            complain(proc, path, error)
            return 2
        mount = _mount_of(proc.files.realpath(path), every)
        if mount.type != "lustre":
            proc.error(f"'{path}' is not on a Lustre filesystem")
            return 1
        own = _quota(proc, mount)
        sizes = [
            human_size(size, 1024) if "h" in args else str(-(-size // 1024))
            for size in (own.bytes, own.max_bytes, own.max_bytes)
        ]
        rows = [[path, *sizes, "-", str(own.files), *[str(own.max_files)] * 2, "-"]]
        if "q" not in args:
            proc.print(f"Disk quotas for {_quota_holder(proc, args)}:")
            unit, limits = "used" if "h" in args else "kbytes", ("quota", "limit", "grace")
            rows.insert(0, ["Filesystem", unit, *limits, "files", *limits])
        print_lines(proc, aligned(rows, ">" * 9, (15, *[7] * 8)))
    return 0


def _quota_holder(proc: Process, args: Args) -> str:
    number = user_ids(proc.kernel.fs).get(proc.user, 0)
    if project := args.get("p"):
        return f"prj {project} (pid {project})"
    return f"grp {proc.user} (gid {number})" if "g" in args else f"usr {proc.user} (uid {number})"
