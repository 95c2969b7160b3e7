"""tar's command line."""

from simcore.shell.command import CommandError, Outcome, UsageError
from simcore.shell.commands.files.codecs import CODECS
from simcore.shell.commands.files.tar_work import FATAL, Tar
from simcore.shell.commands.support.declaring import command, options, supported
from simcore.shell.commands.support.reading import items_of
from simcore.shell.commands.support.walking import join
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args, OptionError, OptionParser

_OPTIONS = options("""
    -c --create  pack files into an archive
    -x --extract --get  unpack it
    -t --list  list what is in it
    -d --compare --diff  say how the files differ from it
    -W --verify  do that after packing them
    -r --append  add files to an archive that is not compressed
    -u --update  add those of them that are newer than their copy in it
    --delete  remove members from such an archive
    -f --file=ARCHIVE  the archive; - is standard input or output
    -v --verbose  name each file; with -t, give details
    -z --gzip --gunzip  compress with gzip; reading needs no option
    -j --bzip2  compress with bzip2
    -J --xz  compress with xz
    -a --auto-compress  choose by the archive's name
    -C --directory=FOLDER  work in that folder
    -T --files-from=FILE  read the names from there
    -O --to-stdout  unpack to standard output
    -k --keep-old-files  do not overwrite
    -h --dereference  pack what links point to
    --exclude=PATTERN  leave out matching names
    --strip-components=N  drop the first N folders of each name
    --wildcards  the names to unpack are patterns
    --remove-files  remove files once they are packed
    -p --preserve-permissions --same-permissions  unpack without applying the umask
    -S --sparse
    --no-same-owner
    --sort=ORDER
    --owner=NAME  record this as each file's owner
    --group=NAME  and this as its group
    --overwrite
    --numeric-owner  show owners as numbers
    -X --exclude-from=FILE  leave out the names that match a line of it
    --exclude-vcs  leave out .git and its like
    --no-recursion  do not go into folders
    --null  the names of -T end with a zero byte
    --transform --xform=EXPRESSION  change the names with s/OLD/NEW/, as sed would
    --one-top-level[=FOLDER]  unpack into one folder, which is named after the archive
    --skip-old-files  pass over files that are there already
    --keep-newer-files  pass over those of them that are not older
    -m --touch  do not restore the times
    --mtime=DATE  record this as each file's time
    --no-same-permissions
    -l --check-links  say so if not every link to a file was packed
    lacking: -A -b -F -g -H -I -K -L -N -P -V --absolute-names --checkpoint --format
    lacking: --listed-incremental --mode --newer --totals --use-compress-program --zstd
""")
_PARSER = OptionParser(_OPTIONS, in_order=True)
_LETTERS_WITH_VALUES = "bCfFgHIKLNTVX"
_OF_VERSION_CONTROL = (".git", ".gitignore", ".gitattributes", ".gitmodules", ".svn", ".hg", "CVS")
_MODES = ("create", "append", "update", "delete", "extract", "list", "compare")


def _dashed(words: list[str]) -> list[str]:
    """In the old style, `czf a.tgz`, the letters' values follow in order."""
    if not words or words[0].startswith("-"):
        return words
    rest, spelt = words[1:], []
    for letter in words[0]:
        spelt.append(f"-{letter}")
        if letter in _LETTERS_WITH_VALUES:
            if not rest:
                raise UsageError(f"Old option '{letter}' requires an argument.")
            spelt.append(rest.pop(0))
    return spelt + rest


def _lines(proc: Process, path: str, end: str = "\n") -> list[str]:
    return [line for line in items_of(proc, proc.read_all(path), end) if line]


def _parse(proc: Process, words: list[str]) -> Tar:
    given, names, folder = [], [], "."
    while words:
        proc.charge(len(words) // 8)
        args = supported(_PARSER.parse(words))
        given += args.options
        for key, value in args.options:
            if key == "directory":
                folder = value if value.startswith("/") else join(folder, value)
                try:
                    proc.files.enter(folder)
                except FsError as error:
                    raise CommandError(f"{value}: Cannot open: {error}{FATAL}", 2) from None
            elif key == "files-from":
                end = "\0" if ("null", "") in given else "\n"
                names += [(folder, line) for line in _lines(proc, value, end)]
            elif key == "exclude-from":
                given += [("exclude", line) for line in _lines(proc, value)]
            elif key == "exclude-vcs":
                given += [("exclude", name) for name in _OF_VERSION_CONTROL]
        names += [(folder, name) for name in args.operands[:1]]
        words = args.operands[1:]
    return Tar(given, names, folder)


def _check_verifiable(job: Tar, mode: str) -> None:
    if letter := {"extract": "x", "list": "t", "compare": "d"}.get(mode):
        raise UsageError(f"'--verify' cannot be used with '-{letter}'")
    if any(name in job.args for name in ("auto-compress", *CODECS)):
        raise UsageError("Cannot verify compressed archives")
    if job.archive == "-":
        raise CommandError(f"Cannot verify stdin/stdout archive{FATAL}", 2)
    if mode != "create" or "remove-files" in job.args or "dereference" in job.args:
        raise CommandError("the simulator verifies only a new archive of files that stay", 2)


@command(
    "tar",
    "pack files into one archive, or unpack them",
    usage="-c|-x|-t [OPTION]... -f ARCHIVE [FILE]...",
    manual="tar -czf results.tar.gz results packs a folder. tar -tf lists an archive, and "
    "tar -xf data.tar.gz -C /scratch/$USER unpacks one somewhere else.",
    options=_OPTIONS,
    raw=True,
    usage_status=2,
    hint="Try 'tar --help' or 'tar --usage' for more information.",
)
def tar(proc: Process, args: Args) -> Outcome:
    try:
        job = _parse(proc, _dashed(args.operands))
    except OptionError as error:
        proc.error(f"{error}\nTry 'tar --help' or 'tar --usage' for more information.")
        return 64
    modes = [mode for mode in _MODES if mode in job.args]
    if len(modes) != 1:
        choices = "'-Acdtrux', '--delete' or '--test-label'"
        if modes:
            raise UsageError(
                f"You may not specify more than one {choices.replace('or ', 'or  ')} option"
            )
        raise UsageError(f"You must specify one of the {choices} options")
    if "verify" in job.args:
        _check_verifiable(job, modes[0])
    if modes == ["create"] and not job.names and "files-from" not in job.args:
        raise UsageError("Cowardly refusing to create an empty archive")
    return job
