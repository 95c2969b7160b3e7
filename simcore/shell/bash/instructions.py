"""What each instruction does. One that raises `Suspend` has changed nothing that matters."""

from collections.abc import Callable
from typing import Any, Final, TypeVar

from simcore.shell.bash import code, frames, jobs, traps
from simcore.shell.bash.conditions import BadRegexError, evaluate, matches
from simcore.shell.bash.errors import ExpressionError, ReadOnlyError, ShellError
from simcore.shell.bash.execution import invoke
from simcore.shell.bash.expansion import Expander
from simcore.shell.bash.input import choose_from_menu
from simcore.shell.bash.redirection import RedirectionError, redirect
from simcore.shell.bash.state import Frame, Function, Items, Looping, Scope, Shell
from simcore.shell.bash.timing import time_report
from simcore.shell.bash.tracing import trace, trace_command
from simcore.shell.bash.words import NAME
from simcore.shell.fs import FsError
from simcore.shell.kernel.stored import SharedText
from simcore.shell.quoting import quote

Handler = TypeVar("Handler", bound=Callable[[Shell, Frame, Any], None])
HANDLERS: Final[dict[type, Callable[[Shell, Frame, Any], None]]] = {}


def _handles(handler: Handler) -> Handler:
    HANDLERS[handler.__annotations__["op"]] = handler
    return handler


def _begin(sh: Shell, frame: Frame, line: int, text: str) -> bool:
    """Note which command is starting. False if the DEBUG trap goes first."""
    sh.line = line
    if not frame.trap:
        sh.command = text
    return not (sh.traps and "DEBUG" in sh.traps and traps.debug_first(sh, frame))


def _scope(frame: Frame) -> Scope:
    scope = frame.blocks[-1]
    assert isinstance(scope, Scope)
    return scope


def _looping(frame: Frame) -> Looping:
    loop = frame.blocks[-1]
    assert isinstance(loop, Looping)
    return loop


def _run_expanded(sh: Shell, frame: Frame, last: bool) -> None:
    argv = frame.argv
    if argv:
        invoke(sh, argv, last)
        sh.last_argument = argv[-1].partition("\0")[0]
    else:
        sh.status = frame.substituted
    frame.argv, frame.substituted = None, 0


@_handles
def _simple(sh: Shell, frame: Frame, op: code.Simple) -> None:
    if frame.argv is None:
        if not _begin(sh, frame, op.line, op.text):
            return
        expander = Expander(sh)
        argv = expander.fields(op.words)
        if "xtrace" in sh.options and argv:
            trace_command(expander, argv)
        frame.argv = argv
    _run_expanded(sh, frame, op.last)


@_handles
def _expand(sh: Shell, frame: Frame, op: code.Expand) -> None:
    if _begin(sh, frame, op.line, op.text):
        frame.argv = Expander(sh).fields(op.words)


@_handles
def _trace(sh: Shell, frame: Frame, op: code.Trace) -> None:
    if "xtrace" in sh.options and frame.argv:
        trace_command(Expander(sh), frame.argv)


@_handles
def _invoke(sh: Shell, frame: Frame, op: code.Invoke) -> None:
    _run_expanded(sh, frame, op.last)


@_handles
def _assign(sh: Shell, frame: Frame, op: code.Assign) -> None:
    assignment = op.assignment
    if op.line and not _begin(sh, frame, op.line, assignment.text):
        return
    name, expander = assignment.name, Expander(sh)
    if assignment.elements is not None:
        elements = expander.elements(assignment.elements)
        if "xtrace" in sh.options:
            trace(expander, " ".join(assignment.text.split()).replace("( ", "(").replace(" )", ")"))
        sh.assign_elements(name, elements, assignment.append)
    else:
        value = expander.text(assignment.value)
        subscript = None if assignment.subscript is None else expander.text(assignment.subscript)
        if "xtrace" in sh.options:
            target = name if subscript is None else assignment.text.partition("]")[0] + "]"
            trace(expander, f"{target}{'+' * assignment.append}={value and quote(value)}")
        if frame.argv:
            _assign_for_command(sh, frame, name, (sh.get(name) or "") * assignment.append + value)
        else:
            sh.assign(name, value, subscript, assignment.append)
    if op.line:
        sh.status, frame.substituted = frame.substituted, 0


def _assign_for_command(sh: Shell, frame: Frame, name: str, value: str) -> None:
    try:
        sh.shadow(name, _scope(frame).shadowed)
    except ReadOnlyError as error:
        sh.report(str(error))
    else:
        sh.values[name], sh.attributes[name], sh.environment_changed = value, "x", True


@_handles
def _enter(sh: Shell, frame: Frame, op: code.Enter) -> None:
    frame.blocks.append(Scope())


@_handles
def _leave(sh: Shell, frame: Frame, op: code.Leave) -> None:
    frames.leave(sh, frame.blocks.pop())


@_handles
def _redirect(sh: Shell, frame: Frame, op: code.Redirect) -> None:
    sh.line = op.line
    held = len(frame.passing_fds)
    try:
        redirect(sh, op.redirection, _scope(frame))
    except RedirectionError as error:
        sh.report(str(error))
        frames.leave(sh, frame.blocks.pop())
        sh.status, frame.argv, frame.substituted = 1, None, 0
        frame.pc += op.skip
    while len(frame.passing_fds) > held:
        sh.proc.close(frame.passing_fds.pop())


@_handles
def _finish(sh: Shell, frame: Frame, op: code.Finish) -> None:
    if frame.passing_fds:
        frames.close_passing_fds(sh, frame)
    if frame.children:
        jobs.await_foreground(sh, frame)
    elif sh.statuses:
        sh.statuses = []
    if sh.status and op.checked:
        traps.command_failed(sh, frame)
    if sh.proc.signals:
        traps.take_signals(sh)


@_handles
def _fork(sh: Shell, frame: Frame, op: code.Fork) -> None:
    if _begin(sh, frame, op.line, op.last_text or op.text):
        jobs.fork(sh, frame, op)


@_handles
def _jump(sh: Shell, frame: Frame, op: code.Jump) -> None:
    frame.pc += op.by


@_handles
def _jump_if(sh: Shell, frame: Frame, op: code.JumpIf) -> None:
    if (not sh.status) == op.succeeded:
        frame.pc += op.by


@_handles
def _succeed(sh: Shell, frame: Frame, op: code.Succeed) -> None:
    sh.status = 0


@_handles
def _negate(sh: Shell, frame: Frame, op: code.Negate) -> None:
    sh.statuses = sh.statuses or [sh.status]
    sh.status = int(not sh.status)


@_handles
def _testing(sh: Shell, frame: Frame, op: code.Testing) -> None:
    frame.testing += op.change


@_handles
def _loop(sh: Shell, frame: Frame, op: code.Loop) -> None:
    sh.line = op.line or sh.line
    items = None if op.words is None else Items(Expander(sh).fields(op.words))
    frame.substituted = 0
    frame.blocks.append(Looping(frame.pc + op.repeat, frame.pc + op.end, frame.testing, items))


@_handles
def _next_item(sh: Shell, frame: Frame, op: code.NextItem) -> None:
    loop, sh.line = _looping(frame), op.line
    assert loop.items
    if not loop.index and not NAME.fullmatch(op.name):
        sh.report(f"`{op.name}': not a valid identifier")
        loop.status, frame.pc = 1, loop.end
    elif "r" in sh.attributes.get(op.name, ""):
        sh.report(str(ReadOnlyError(op.name)))
        loop.status, frame.pc = 1, loop.end
    elif loop.index < len(loop.items.words):
        if "xtrace" in sh.options:
            trace(Expander(sh), op.text)
        if "n" in sh.attributes.get(op.name, ""):
            del sh.values[op.name]
        sh.assign(op.name, loop.items.words[loop.index])
        loop.index += 1
    else:
        frame.pc = loop.end


@_handles
def _choose(sh: Shell, frame: Frame, op: code.Choose) -> None:
    loop = _looping(frame)
    choice = choose_from_menu(sh, loop)
    if choice is None:
        frame.pc = loop.end
    else:
        sh.assign(op.name, choice)


@_handles
def _repeat(sh: Shell, frame: Frame, op: code.Repeat) -> None:
    _looping(frame).status = sh.status
    frame.pc += op.by
    if sh.proc.signals:
        traps.take_signals(sh)


@_handles
def _end_loop(sh: Shell, frame: Frame, op: code.EndLoop) -> None:
    sh.status = _looping(frame).status
    frame.blocks.pop()


@_handles
def _case(sh: Shell, frame: Frame, op: code.Case) -> None:
    sh.line, expander = op.line, Expander(sh)
    _scope(frame).subject = expander.text(op.subject)
    if "xtrace" in sh.options:
        trace(expander, f"case {op.text} in")
    frame.substituted = 0


@_handles
def _jump_unless_match(sh: Shell, frame: Frame, op: code.JumpUnlessMatch) -> None:
    subject, expander, extended = _scope(frame).subject, Expander(sh), "extglob" in sh.options
    if not any(matches(sh, expander.pattern(parts), subject, extended) for parts in op.patterns):
        frame.pc += op.by


@_handles
def _calculate(sh: Shell, frame: Frame, op: code.Calculate) -> None:
    sh.line, expander = op.line, Expander(sh)
    text = expander.text(op.parts)
    if "xtrace" in sh.options:
        trace(expander, f"(( {text} ))")
    frame.substituted = 0
    try:
        sh.status = int(not sh.calculate(text))
    except ShellError as error:
        if error.fatal:
            raise
        sh.report(f"((: {error}" if isinstance(error, ExpressionError) else str(error))
        sh.status = 1


@_handles
def _conditional(sh: Shell, frame: Frame, op: code.Conditional) -> None:
    sh.line = op.line
    try:
        sh.status = int(not evaluate(Expander(sh), op.test))
    except BadRegexError:
        sh.status = 2
    except ExpressionError as error:
        sh.report(f"[[: {error}")
        sh.status = 1
    frame.substituted = 0


@_handles
def _define(sh: Shell, frame: Frame, op: code.Define) -> None:
    sh.status = 0
    if any(char in op.name for char in "$'\"`\\"):
        sh.report(f"`{op.name}': not a valid identifier")
        sh.status = 1
    elif sh.is_readonly_function(op.name):
        sh.report(f"{op.name}: readonly function")
        sh.status = 1
    else:
        sh.define(op.name, Function(op.body, SharedText(op.text), frame.file or "environment"))


@_handles
def _start_timer(sh: Shell, frame: Frame, op: code.StartTimer) -> None:
    _scope(frame).timer = sh.proc.now, sh.proc.cpu_time


@_handles
def _report_time(sh: Shell, frame: Frame, op: code.ReportTime) -> None:
    started, cpu_time = _scope(frame).timer
    proc = sh.proc
    proc.warn(
        time_report(sh.get("TIMEFORMAT"), op.posix, proc.now - started, proc.cpu_time - cpu_time)
    )


@_handles
def _evaluate(sh: Shell, frame: Frame, op: code.Evaluate) -> None:
    frames.push_text(sh, "eval", op.text, op.line, label="command substitution")
    sh.trace_depth -= 1


@_handles
def _copy_input(sh: Shell, frame: Frame, op: code.CopyInput) -> None:
    try:
        sh.proc.write(sh.proc.read_all(0))
    except FsError as error:
        sh.report(str(error))
    sh.status = 0
