"""Getting the next command, from a script, a pipe or the person at the terminal."""

import re

from simcore.shell.bash import frames, jobs, traps
from simcore.shell.bash.brackets import BracketsError
from simcore.shell.bash.code import Code
from simcore.shell.bash.compiler import compile_line
from simcore.shell.bash.errors import ShellExit, Suspend
from simcore.shell.bash.expansion import Expander
from simcore.shell.bash.history import HistoryError, expand_history
from simcore.shell.bash.parser import Parser
from simcore.shell.bash.scanner import ParseError
from simcore.shell.bash.state import NO_CODE, CommandInput, Frame, Shell, Source
from simcore.shell.bash.tracing import render_prompt
from simcore.shell.bash.variables import MAX_VALUE
from simcore.shell.command import Wait
from simcore.shell.fs import FsError
from simcore.shell.kernel.process import OverLimit
from simcore.shell.text import decode

_PARSE_FUEL = 15


def read_command(sh: Shell, frame: Frame, reader: CommandInput) -> None:
    """Give the frame new code, or end it."""
    try:
        if reader.source is not None:
            code = _from_source(sh, reader, reader.source)
        else:
            code = _from_input(sh, frame, reader)
    except ParseError as error:
        _complain(sh, reader, error)
        sh.status, reader.pending = sh.status if isinstance(error, BracketsError) else 2, ""
        code = NO_CODE if sh.interactive and reader.source is None else None
    else:
        if code is None and not reader.ran and frame.kind != "main":
            sh.status = 0
    if code is None:
        frame.reader, frame.code, frame.pc = CommandInput(Source(""), ran=True), NO_CODE, 0
        frames.finish(sh)
    elif "noexec" not in sh.options or sh.interactive:
        frame.code, frame.pc, reader.ran = code, 0, True


def _complain(sh: Shell, reader: CommandInput, error: ParseError) -> None:
    sh.line = error.line
    sh.report(str(error), reader.label)
    if error.source_line is not None and not sh.interactive:
        sh.report(f"`{error.source_line}'", reader.label)


def _parse(sh: Shell, parser: Parser) -> Code | None:
    parser.extglob = "extglob" in sh.options
    try:
        commands = parser.next_line()
    finally:
        for sh.line, warning in parser.warnings:
            sh.report(warning)
    return None if commands is None else compile_line(commands)


def _aliases(sh: Shell) -> dict[str, str] | None:
    return sh.aliases if sh.aliases and "expand_aliases" in sh.options else None


def _from_source(sh: Shell, reader: CommandInput, source: Source) -> Code | None:
    if reader.at >= len(source.text):
        return None
    place, aliases = (reader.at, reader.line, "extglob" in sh.options), _aliases(sh)
    known = None if aliases else source.compiled.get(place)
    if known is None:
        parser = Parser(source.text, reader.at, reader.line, aliases=aliases)
        code = _parse(sh, parser)
        if code is None:
            return None
        end = max(len(source.text) - (len(parser.text) - parser.at), reader.at + 1)
        known = code, end, parser.line
        if not aliases and not parser.warnings and len(source.compiled) < 1000:
            source.compiled[place] = known
    code, reader.at, reader.line = known
    # Whether it was compiled before differs between processes, and so must not change the charge.
    sh.charge(
        _PARSE_FUEL + min(reader.at - place[0], 10 * len(code.ops)) + (reader.at - place[0]) // 8
    )
    if "verbose" in sh.options:
        sh.proc.warn(source.text[place[0] : reader.at])
    return code


def _from_input(sh: Shell, frame: Frame, reader: CommandInput) -> Code | None:
    proc = sh.proc
    if sh.interactive and not _prompt(sh, frame, reader):
        return NO_CODE
    try:
        data = proc.read(0, delimiter=b"\n")
    except FsError:
        data = b""
    if data is None:
        raise Suspend(Wait(read=(0,)))
    if data and not data.endswith(b"\n"):
        frame.partial_input += data
        if len(frame.partial_input) > MAX_VALUE >> 4:
            raise OverLimit("a line of more than 1 MB")
        return NO_CODE
    line, frame.partial_input = decode(frame.partial_input + data).replace("\0", ""), b""
    reader.stage, proc.reading, proc.prompt = "new", "input", ""
    if not line and not reader.pending:
        if sh.interactive:
            proc.warn("logout\n" if "login_shell" in sh.options else "exit\n")
        raise ShellExit(sh.status)
    if sh.interactive and not (line := _with_history(sh, reader, line)) and data:
        return NO_CODE
    reader.pending += line if data else line + "\n"
    return _parse_pending(sh, reader, more_may_come=bool(data))


def _parse_pending(sh: Shell, reader: CommandInput, more_may_come: bool) -> Code:
    text = reader.pending
    sh.charge(_PARSE_FUEL + len(text) // (8 if "<<" in text else 1))
    parser = Parser(text, 0, reader.line, more_may_come, _aliases(sh))
    codes = []
    try:
        while code := _parse(sh, parser):
            codes.append(code)
    except ParseError as error:
        if error.incomplete and more_may_come:
            return NO_CODE
        _remember(sh, text)
        raise
    _remember(sh, text)
    reader.pending, reader.line = "", parser.line
    return codes[0] if len(codes) == 1 else Code([op for code in codes for op in code.ops])


def _prompt(sh: Shell, frame: Frame, reader: CommandInput) -> bool:
    """Get ready to read a line. False if something else has to run first."""
    if sh.proc.signals and traps.take_signals(sh):
        return False
    if reader.stage == "new":
        reader.stage = "announced"
        if not reader.pending:
            jobs.announce_changes(sh)
            if hook := sh.get("PROMPT_COMMAND"):
                hook_frame = frames.push_text(sh, "trap", hook, 1, label="PROMPT_COMMAND")
                hook_frame.caller_status = [sh.status, *sh.statuses]
                return False
    if reader.stage == "announced":
        text = render_prompt(Expander(sh), "PS2" if reader.pending else "PS1")
        frame.memo.clear()
        environment = "" if reader.pending else sh.get("CONDA_PROMPT_MODIFIER") or ""
        sh.proc.prompt, sh.proc.reading = (environment + text)[:2000], "command"
        sh.proc.continues, reader.stage = bool(reader.pending), "prompted"
        sh.proc.kernel.give_terminal(sh.proc.pgid)
    return True


def _with_history(sh: Shell, reader: CommandInput, line: str) -> str:
    """The line to run, or "" if there is none."""
    if "histexpand" not in sh.options or ("!" not in line and not line.startswith("^")):
        return line
    if re.search("(?<!<)<<(?!<)", reader.pending):
        return line
    sh.charge(len(line) + 200 * line.count("!"))
    unpaired = re.sub(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*"|[^'"]""", "", reader.pending, flags=re.S)
    try:
        expanded, show_only = expand_history(sh.proc.terminal.history, line, unpaired[:1])
    except HistoryError as error:
        sh.report(str(error))
        reader.pending = ""
        return ""
    if expanded != line:
        sh.proc.warn(expanded)
    if show_only:
        _remember(sh, expanded)
    return "" if show_only else expanded


def _remember(sh: Shell, text: str) -> None:
    """Add a command to the history, on one line where that does not change its meaning."""
    if not sh.interactive or not text.strip() or "history" not in sh.options:
        return
    entry = text.rstrip("\n")
    quotes_span_lines = any(
        line.count("'") % 2 or line.count('"') % 2 for line in entry.split("\n")
    )
    if "\n" in entry and not quotes_span_lines and not re.search(r"<<|#|=\(|\bcase\b", entry):
        lines = [line.strip() for line in entry.replace("\\\n", "").split("\n") if line.strip()]
        open_ended = re.compile(r"(?:[;&|({]|\(\)|(?:^|[ ;])(?:do|then|else))$")
        entry = "".join(line + (" " if open_ended.search(line) else "; ") for line in lines[:-1])
        entry += "".join(lines[-1:])
    history, control = sh.proc.terminal.history, sh.get("HISTCONTROL") or ""
    if entry.startswith(" ") and re.search("ignorespace|ignoreboth", control):
        return
    if history.recent[-1:] != [entry] or not re.search("ignoredups|ignoreboth", control):
        history.add(entry)
