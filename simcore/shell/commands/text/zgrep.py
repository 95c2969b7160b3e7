"""grep, less and diff for compressed files. Like the real ones, they are short shell scripts."""

from shlex import join

from simcore.shell.command import CommandError, Outcome, ShellCode, UsageError
from simcore.shell.commands.support.declaring import command
from simcore.shell.commands.text.grep import parse_options
from simcore.shell.fs import Errno
from simcore.shell.kernel import Process
from simcore.shell.options import Args

_UNPACKERS = {"z": "gzip", "b": "bzip2", "x": "xz"}
# An unpacker that grep has cut short ends with 141, which is no fault.
_SEARCH = """\
status=1
for file in {files}; do
  {unpacker} -cdfq -- "$file" | {grep} --label="$file"
  set -- "${{PIPESTATUS[@]}}"
  if (( $1 % 141 || $2 > 1 )); then status=2; elif (( status == 1 )); then status=$2; fi
done
exit $status
"""


def _unpacker(proc: Process) -> str:
    return f"/usr/bin/{_UNPACKERS[proc.program[0]]}"


@command(
    "zgrep",
    "search files that may be compressed",
    usage="[OPTION]... PATTERNS [FILE]...",
    manual="It takes grep's options, except those for folders. bzgrep and xzgrep are alike.",
    aliases=("zegrep", "zfgrep", "bzgrep", "xzgrep"),
    raw=True,
    usage_status=2,
)
def zgrep(proc: Process, args: Args) -> Outcome:
    args = parse_options(proc.program[1:], args.operands)
    if key := args.last_of("recursive", "dereference-recursive", "include", "exclude"):
        raise CommandError(f"{'-r' if key == 'recursive' else f'--{key}'}: option not supported", 2)
    words, files = ["/usr/bin/grep"], args.operands
    if "regexp" not in args and "file" not in args:
        if not files:
            raise UsageError("missing pattern")
        words.append(f"--regexp={files.pop(0)}")
    words += ["-H"] * (len(files) > 1)
    for key, value in args.options:
        has_value = value or key in ("regexp", "group-separator")
        words.append(f"--{key}{'=' * bool(has_value)}{value}" if key[1:] else f"-{key}{value}")
    return ShellCode(
        _SEARCH.format(files=join(files or "-"), unpacker=_unpacker(proc), grep=join(words))
    )


@command(
    "zless",
    "page through files that may be compressed",
    usage="[FILE]...",
    aliases=("zmore", "bzless", "xzless"),
    raw=True,
)
def zless(proc: Process, args: Args) -> Outcome:
    flags = [word for word in args.operands if word.startswith("-") and word != "-"]
    files = [word for word in args.operands if word not in flags]
    return ShellCode(f"{_unpacker(proc)} -cdfq -- {join(files)} | /usr/bin/less {join(flags)}")


@command(
    "zdiff",
    "compare files that may be compressed",
    usage="[OPTION]... FILE1 FILE2",
    aliases=("zcmp", "bzdiff", "xzdiff"),
    raw=True,
    usage_status=2,
)
def zdiff(proc: Process, args: Args) -> Outcome:
    flags, files = args.operands[:-2], args.operands[-2:]
    if len(files) < 2 or any(word.startswith("-") for word in files):
        raise UsageError("give two files")
    for path in files:
        if not proc.files.find(path):
            raise CommandError(f"{path}: {Errno.ENOENT}", 2)
    inputs = " ".join(f"<({_unpacker(proc)} -cdfq -- {join([path])})" for path in files)
    return ShellCode(
        f"/usr/bin/{'cmp' if proc.program == 'zcmp' else 'diff'} {join(flags)} {inputs}"
    )
