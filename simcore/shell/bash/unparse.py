"""Commands written back as text, laid out as `type`, `declare -f` and `jobs` show them."""

from simcore.shell.bash import tree
from simcore.shell.bash.code import Redirection
from simcore.shell.bash.tree import Node

_INDENT = "    "


def _redirection(redirection: Redirection) -> str:
    operator, fd = redirection.operator, redirection.fd
    duplicates = operator in (">&", "<&")
    usual = fd == (operator[0] != "<") and not duplicates
    source = f"{{{redirection.variable}}}" if redirection.variable else "" if usual else str(fd)
    if operator in ("<<", "<<-"):
        return source + operator + redirection.text.partition("\n")[0]
    return source + operator + ("" if duplicates else " ") + redirection.text


def _with_redirections(words: list[str], redirections: list[Redirection]) -> str:
    documents = (r.text.partition("\n")[2] for r in redirections if r.operator in ("<<", "<<-"))
    text, bodies = " ".join([*words, *map(_redirection, redirections)]), "".join(documents)
    return f"{text}\n{bodies}" if bodies else text


def _ended(text: str) -> str:
    return text if text.endswith(("&", "\n")) else text + ";"


def function_text(body: Node, margin: str = "") -> str:
    """What follows the function's name."""
    redirections = []
    if isinstance(body, tree.Redirected) and isinstance(body.body, tree.Group):
        redirections, body = body.redirections, body.body
    group = body if isinstance(body, tree.Group) else tree.Group(tree.Sequence([body]))
    return f"() \n{margin}" + _with_redirections([unparse(group, margin, True)], redirections)


def unparse(node: Node, margin: str = "", spread: bool = False) -> str:
    """With `spread`, each command of a list has a line of its own, as in a function."""
    inner = margin + _INDENT

    def same(child: Node) -> str:
        return unparse(child, margin, spread)

    def block(child: Node) -> str:
        return f"\n{inner}{_ended(unparse(child, inner, spread))}\n{margin}"

    match node:
        case tree.Command():
            return _with_redirections(node.texts, node.redirections)
        case tree.Redirected():
            return _with_redirections([same(node.body)], node.redirections)
        case tree.Pipeline():
            return _joined(same(node.stages[0]), [("|", same(stage)) for stage in node.stages[1:]])
        case tree.AndOr():
            return _joined(same(node.first), [(op, same(right)) for op, right in node.rest])
        case tree.Not():
            return "! " + same(node.body)
        case tree.Timed():
            return f"time {'-p ' * node.posix}{same(node.body)}"
        case tree.Background():
            return same(node.body) + " &"
        case tree.Sequence():
            texts = [same(item) for item in node.items]
            gap = "\n" + margin if spread else " "
            leading = (t + " " if t.endswith("&") else _ended(t) + gap for t in texts[:-1])
            return "".join([*leading, *texts[-1:]])
        case tree.Group() if spread:
            return f"{{ \n{inner}{unparse(node.body, inner, True)}\n{margin}}}"
        case tree.Group():
            return f"{{ {_ended(same(node.body))} }}"
        case tree.Subshell():
            return f"( {same(node.body)} )"
        case tree.If():
            return _conditional(node, margin, spread)
        case tree.While():
            return f"{node.keyword} {_ended(same(node.condition))} do{block(node.body)}done"
        case tree.For():
            return f"{node.text};\n{margin}do{block(node.body)}done"
        case tree.CountingFor():
            steps = f"{node.start.text}; {node.condition.text}; {node.advance.text}"
            return f"for (({steps}))\n{margin}do{block(node.body)}done"
        case tree.Calculation():
            return f"(({node.text}))"
        case tree.Brackets():
            return node.text
        case tree.CaseOf():
            text, deeper = f"case {node.text} in ", inner + _INDENT
            for clause in node.clauses:
                body = unparse(clause.body, deeper, spread)
                text += (
                    f"\n{inner}{clause.text})\n{body and deeper}{body}\n{inner}{clause.terminator}"
                )
            return f"{text}\n{margin}esac"
        case tree.Function():
            return f"function {node.name} {function_text(node.body, margin)}"


def _joined(first: str, rest: list[tuple[str, str]]) -> str:
    """An operator goes before the body of a here-document, not after it."""
    pieces = [first]
    for operator, text in rest:
        if pieces[-1].endswith("\n"):
            pieces[-1] = pieces[-1].replace("\n", f" {operator}\n", 1)
            pieces.append(f"  {text}")
        else:
            pieces.append(f" {operator} {text}")
    return "".join(pieces)


def _conditional(node: tree.If, margin: str, spread: bool) -> str:
    """Bash shows `elif` as an `if` inside an `else`."""
    opening, closing = [], []
    for depth, (condition, body) in enumerate(node.branches):
        inner = margin + _INDENT
        test, action = unparse(condition, margin, spread), unparse(body, inner, spread)
        opening.append(f"if {_ended(test)} then\n{inner}{_ended(action)}")
        closing.append(f"\n{margin}fi{';' if depth else ''}")
        if depth + 1 < len(node.branches) or node.otherwise:
            opening.append(f"\n{margin}else\n{inner}")
        margin = inner[:200]
    if node.otherwise:
        opening.append(_ended(unparse(node.otherwise, margin, spread)))
    return "".join([*opening, *reversed(closing)])
