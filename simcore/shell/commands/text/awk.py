"""awk, which runs in the sandbox."""

import re
from random import Random

from simcore.shell.command import CommandError, Outcome, UsageError
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.text.borrowed import FilterRun
from simcore.shell.commands.text.flowing import END_MARK, LineByLine, UntilQuit, may_flow
from simcore.shell.fs import Errno, FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args

_AWK_STRING = re.compile(r'(?="([^"\n]{1,255})")')
_ASSIGNMENT = re.compile(r"[A-Za-z_][A-Za-z0-9_]*=")
_AWK_NOISE = re.compile(r'"(?:[^"\\\n]|\\.){0,2000}+"|\b(systime|srand) ?\( ?\)')
_AWK_TIME_NOW = re.compile(r'\bstrftime ?\( ?("[^"\n]{0,200}") ?\)')
_AWK_ELSEWHERE = re.compile(r"getline|system|ARG[CV]|(?<!\|)\|(?!\|)|print[^;}\n>]{0,999}+>")
# Anything by which one line could affect the next: assignment, arrays, counters and ranges.
_AWK_MEMORY = re.compile(
    r"(?<![=!<>])=(?!=)|\+\+|--|\[|BEGIN|END|NR|exit|nextfile|rand|sub|split|match|(?:^|\})[^{},]*+,"
)
_WORD = re.compile(r"[\w-]+")
_HARMLESS_IN_AWK = frozenset({
    "awk", "basename", "cat", "column", "cut", "dirname", "echo", "false", "grep", "head",
    "hostname", "paste", "printf", "sed", "seq", "sh", "sort", "tail", "tee", "test", "tr", "true",
    "uniq", "wc", "whoami",
})  # fmt: skip
_AWK_BRACES = re.compile(r'"(?:[^"\\\n]|\\.){0,2000}+"|\\.|#[^\n]*|[{}]')
_AWK_NO_INPUT = re.compile(r"(?:[\s;]|BEGIN|func(?:tion)?\s++\w++\s*+\([^)]*+\))*+")


def _awk_reads_input(program: str) -> bool:
    outside, depth, at = [], 0, 0
    for token in _AWK_BRACES.finditer(program):
        if not depth:
            outside.append(program[at : token.start()])
            if token[0] == "{" and not outside[-1].rstrip().endswith(("BEGIN", ")")):
                return True
        depth += (token[0] == "{") - (token[0] == "}")
        at = token.end()
    bare = "".join(outside) + program[at:]
    plain_getline = re.search(r"(?<!\|)(?<!\| )getline(?! *+[\w\[\]$]*+ *+<)", program)
    return bool(plain_getline) or not _AWK_NO_INPUT.fullmatch(bare)


@command(
    "awk",
    "run a small program on each line, split into fields",
    usage="[-F SEPARATOR] [-v NAME=VALUE]... PROGRAM [FILE]...",
    manual="'{print $2}' prints the second field of each line, 'NR > 1' skips a heading, and "
    "'{sum += $1} END {print sum}' adds up a column. system() and pipes inside the program "
    "reach only a few text tools, not Slurm's commands.",
    aliases=("gawk", "mawk"),
    in_order=True,
    usage_status=2,
    options=options("""
        -F --field-separator=SEPARATOR  what separates fields, if not blanks
        -v --assign=NAME=VALUE  set a variable first
        -f --file=FILE  read the program from a file
        lacking: -b -e -E -i -l -M -P --csv --include --posix --source
    """),
)
def awk(proc: Process, args: Args) -> Outcome:
    run, operands = FilterRun(proc), args.operands
    sources = [
        run.text_of(path, f"fatal: cannot open source file `{path}' for reading", 2)
        for path in args.all("file")
    ]
    if not sources and not operands:
        raise UsageError("no program")
    program, operands = ("\n".join(sources), operands) if sources else (operands[0], operands[1:])
    proc.charge(len(program))
    names, reads = [], _awk_reads_input(program)
    for word in operands:
        try:
            names.append(word if _ASSIGNMENT.match(word) or not reads else run.operand(word))
        except FsError as error:
            if error.errno is Errno.EISDIR:
                proc.error(f"warning: command line argument `{word}' is a directory: skipped")
            elif error.errno is Errno.ENOENT:
                names.append(word)
            else:
                raise CommandError(
                    f"fatal: cannot open file `{word}' for reading: {error}", 2
                ) from None
    # The sandbox must not see the real clock, nor draw seeds from it.
    seed = Random(f"{proc.kernel.seed}:awk:{proc.now // 1000}").randrange(1 << 31)
    stand_ins = {"systime": f"({proc.now // 1000})", "srand": f"srand({seed})"}
    program = _AWK_TIME_NOW.sub(r"strftime(\1, systime())", program)
    program = _AWK_NOISE.sub(lambda found: stand_ins.get(found[1], found[0]), program)
    runs_commands = "system" in program or "|" in program
    if runs_commands:
        named = {word for word in _WORD.findall(program) if word in proc.kernel.commands}
        run.request.refused = sorted(named - _HARMLESS_IN_AWK | {"date", "sleep"})
    run.request.writes_files = runs_commands or (">" in program and "print" in program)
    if run.request.writes_files or "getline" in program:
        for path in dict.fromkeys(_AWK_STRING.findall(program)):
            run.offer(path)
        for word in args.all("assign") + operands:
            run.offer(word.partition("=")[2] or word)
    if "getline" in program:
        run.offer_neighbours()
    words = [word for value in args.all("assign") for word in ("-v", value)]
    if "field-separator" in args:
        words += ["-F", args["field-separator"]]
    argv = ["awk", *words, "--", program, *names]
    if reads and not operands and may_flow(proc) and not _AWK_ELSEWHERE.search(program):
        if not _AWK_MEMORY.search(program) and not any("RS=" in word for word in words):
            return LineByLine(argv, paths=[])
        if "exit" in program:
            return UntilQuit(argv, [*argv, "-", END_MARK], b"", paths=[])
    if (reads and all(map(_ASSIGNMENT.match, operands))) or '"/dev/stdin"' in program:
        run.operand("-")
    return run.finish(argv)
