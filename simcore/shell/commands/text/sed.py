"""sed, which runs in the sandbox."""

from simcore.shell.command import CommandError, Outcome, UsageError
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.text.borrowed import FilterRun, spelt
from simcore.shell.commands.text.flowing import END_MARK, LineByLine, UntilQuit, may_flow
from simcore.shell.commands.text.sed_script import survey
from simcore.shell.fs import Errno, FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args


@command(
    "sed",
    "edit text as it goes by",
    usage="[OPTION]... SCRIPT [FILE]...",
    manual="s/old/new/ replaces once in each line, and s/old/new/g everywhere. -n '3p' prints "
    "line 3, '/text/d' deletes lines, and -i 's/\\r$//' repairs Windows line ends.",
    hint="Usage: sed [OPTION]... {{script-only-if-no-other-script}} [input-file]...",
    options=options("""
        -n --quiet --silent  print only what the script asks for
        -e --expression=SCRIPT  add to the script
        -f --file=FILE  add that file to the script
        -E -r --regexp-extended  + ? | ( ) and { } need no backslash
        -i --in-place[=SUFFIX]  change the files, keeping the old ones if there is a suffix
        -s --separate  count lines in each file anew
        -z --null-data  lines end with a zero byte
        -u --unbuffered
        --posix
        --follow-symlinks
        lacking: -l --debug --sandbox
    """),
)
def sed(proc: Process, args: Args) -> Outcome:
    run, paths, status = FilterRun(proc), args.operands, 0
    scripts = [
        value if key == "expression" else run.text_of(value, f"couldn't open file {value}", 1)
        for key, value in args.options
        if key in ("expression", "file")
    ]
    if not scripts and not paths:
        raise UsageError("no script")
    if not scripts:
        scripts, paths = paths[:1], paths[1:]
    in_place = "in-place" in args
    if in_place and not paths:
        raise CommandError("no input files")
    proc.charge(2 * sum(map(len, scripts)))
    script = survey("\n".join(scripts), "regexp-extended" in args)
    for path in script.files:
        run.offer(path)
    run.request.writes_files = in_place or script.writes
    run.bad_pattern = script.bad_pattern
    words = spelt(args, "expression", "file", "unbuffered", "posix", "follow-symlinks")
    for text in scripts if script.script == "\n".join(scripts) else [script.script]:
        words += ["-e", text]
    if not paths and may_flow(proc) and not script.files and "null-data" not in args:
        if script.letters <= set("/\\sydpaic#"):
            return LineByLine(["sed", *words], script.bad_pattern, paths=[])
        if script.letters & set("qQ") and not script.letters & set("nND"):
            probe = ["sed", "-e", f"$w {END_MARK}", *words]
            return UntilQuit(["sed", *words], probe, b"\n", paths=[])
    names = []
    for path in paths or ["-"]:
        try:
            names.append(run.operand(path))
        except FsError as error:
            is_dir = error.errno is Errno.EISDIR
            what = "read error on" if is_dir else "can't read"
            proc.error(f"{what} {path}: {error}")
            status = 4 if is_dir else 2
    if not names:
        return status
    return run.finish(["sed", *words, *(["--", *names] if paths else [])], in_place) or status
