"""From the syntax tree to instructions. A jump counts from the instruction after it."""

from simcore.shell.bash import code, tree
from simcore.shell.bash.code import Code, Op, Redirection
from simcore.shell.bash.tree import Node
from simcore.shell.bash.unparse import function_text, unparse

_MAX_TEXT = 1000


def compile_line(node: Node) -> Code:
    return Code(_emit(node))


def compile_substitution(body: tree.Sequence) -> Code:
    match body.items:
        case [tree.Command(line, [], [], _, [Redirection(0, "<") as source])]:
            return Code([*_scoped(line, [], [source], [code.CopyInput()]), code.Finish()])
    return _for_subshell(body)


def _for_subshell(node: Node) -> Code:
    """Code for a process of its own, which a lone command can simply become."""
    while True:
        if isinstance(node, tree.Sequence) and len(node.items) == 1:
            node = node.items[0]
        elif isinstance(node, tree.Subshell):
            node = node.body
        else:
            return Code(
                _command(node, last=True) if isinstance(node, tree.Command) else _emit(node)
            )


def _stage(node: Node) -> Code:
    """The pipeline as a whole, not each command in it, is what may set off the ERR trap."""
    stage = _for_subshell(node)
    if isinstance(node, tree.Command):
        stage.ops[-1] = code.Finish(checked=False)
    return stage


def _text(node: Node) -> str:
    return unparse(node)[:_MAX_TEXT]


def _tested(node: Node) -> list[Op]:
    return [code.Testing(1), *_emit(node), code.Testing(-1)]


def _scoped(
    line: int, before: list[Op], redirections: list[Redirection], body: list[Op], extra: int = 0
) -> list[Op]:
    """A failed redirection lands `extra` instructions after the `Leave`."""
    ops: list[Op] = [code.Enter(), *before]
    for index, redirection in enumerate(redirections):
        ops.append(code.Redirect(line, redirection, len(redirections) - index + len(body) + extra))
    return [*ops, *body, code.Leave()]


def _command(node: tree.Command, last: bool = False) -> list[Op]:
    if not node.redirections and not node.assignments:
        return [code.Simple(node.line, _text(node), node.words, last), code.Finish()]
    if not node.redirections and not node.words and len(node.assignments) == 1:
        return [code.Assign(node.assignments[0], node.line), code.Finish()]
    before: list[Op] = [code.Expand(node.line, _text(node), node.words)]
    before += [code.Assign(assignment) for assignment in node.assignments]
    before.append(code.Trace())
    return [*_scoped(node.line, before, node.redirections, [code.Invoke(last)]), code.Finish()]


def _loop(
    line: int, head: list[Op], body: Node, words: list[code.Word] | None = None, tail: int = 0
) -> list[Op]:
    """Each round is `head` and `body`, but the first one skips `tail` instructions."""
    ops = [*head, *_emit(body)]
    if isinstance(exit_test := head[-1], code.JumpIf):
        exit_test.by = len(ops) - len(head) + 1
    entry: list[Op] = [code.Jump(tail)] if tail else []
    repeat = len(entry) + len(ops)
    return [
        code.Loop(line, repeat, repeat + 1, words), *entry, *ops,
        code.Repeat(-len(ops) - 1), code.EndLoop(),
    ]  # fmt: skip


def _chain(branches: list[list[Op]]) -> list[Op]:
    """Join branches that each end in a jump to the end of them all."""
    ops = [op for branch in branches for op in branch]
    end = 0
    for branch in branches[:-1]:
        end += len(branch)
        ops[end - 1] = code.Jump(len(ops) - end)
    return ops


def _if(node: tree.If) -> list[Op]:
    branches: list[list[Op]] = []
    for condition, body in node.branches:
        action = _emit(body)
        branches.append(
            [*_tested(condition), code.JumpIf(False, len(action) + 1), *action, code.Jump(0)]
        )
    return _chain([*branches, _emit(node.otherwise) if node.otherwise else [code.Succeed()]])


def _case(node: tree.CaseOf) -> list[Op]:
    ops: list[Op] = [code.Enter(), code.Case(node.line, node.text, node.subject)]
    exits = []
    for index, clause in enumerate(node.clauses):
        body = _emit(clause.body)
        ops += [code.JumpUnlessMatch(clause.patterns, len(body) + 1), *body]
        if clause.terminator == ";;" or index == len(node.clauses) - 1:
            exits.append(len(ops))
        ops.append(code.Jump(int(clause.terminator == ";&")))
    ops.append(code.Succeed())
    for index in exits:
        ops[index] = code.Jump(len(ops) - index - 1)
    return [*ops, code.Leave()]


def _and_or(node: tree.AndOr) -> list[Op]:
    ops = _tested(node.first)
    for index, (operator, right) in enumerate(node.rest, 1):
        body = _emit(right) if index == len(node.rest) else _tested(right)
        ops += [code.JumpIf(operator == "||", len(body)), *body]
    return ops


def _emit(node: Node) -> list[Op]:
    match node:
        case tree.Command():
            return _command(node)
        case tree.Sequence():
            return [op for item in node.items for op in _emit(item)] or [code.Succeed()]
        case tree.Group():
            return _emit(node.body)
        case tree.Pipeline():
            stages = [_stage(stage) for stage in node.stages]
            fork = code.Fork(node.line, _text(node), stages, last_text=_text(node.stages[-1]))
            return [fork, code.Finish()]
        case tree.Subshell():
            return [code.Fork(node.line, _text(node), [_for_subshell(node)]), code.Finish()]
        case tree.Background(line, body):
            members = body.stages if isinstance(body, tree.Pipeline) else [body]
            stages = [_stage(member) for member in members]
            return [code.Fork(line, _text(body), stages, background=True), code.Finish()]
        case tree.Not():
            return [*_tested(node.body), code.Negate()]
        case tree.Timed():
            timed = [code.StartTimer(), *_emit(node.body), code.ReportTime(node.posix)]
            return _scoped(0, [], [], timed)
        case tree.AndOr():
            return _and_or(node)
        case tree.Redirected():
            ops = _scoped(node.line, [], node.redirections, _emit(node.body), extra=1)
            return [*ops, code.Jump(1), code.Finish()]
        case tree.If():
            return _if(node)
        case tree.While():
            leave = code.JumpIf(node.keyword == "until", 0)
            return _loop(0, [*_tested(node.condition), leave], node.body)
        case tree.For(line, keyword, name, words, text, body):
            fetch = code.NextItem(line, name, text) if keyword == "for" else code.Choose(name)
            return _loop(line, [fetch], body, words)
        case tree.CountingFor():
            steps = node.start, node.advance, node.condition
            start, advance, condition = (code.Calculate(step.line, step.parts) for step in steps)
            return [
                start,
                *_loop(0, [advance, condition, code.JumpIf(False, 0)], node.body, tail=1),
            ]
        case tree.Calculation():
            return [code.Calculate(node.line, node.parts), code.Finish()]
        case tree.Brackets():
            return [code.Conditional(node.line, node.test), code.Finish()]
        case tree.CaseOf():
            return _case(node)
        case tree.Function():
            return [code.Define(node.name, compile_line(node.body), function_text(node.body))]
