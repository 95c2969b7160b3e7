"""Rewrite a script so that the interpreter's subset of Python can run it.

Each module from `library`, and each of the student's own, becomes a function that runs its
body once and returns an object with its names. This runs in the worker, never in the server.
"""

import ast
from functools import cache
from importlib.resources import files
from typing import Final

from simcore.sandbox.messages import Translate, Translated

EXTENDED_MODULES: Final = ("sys", "os", "builtins")
_LIBRARY = files("simcore.sandbox.python.library")
_ONLY_FOR_TYPES = ("typing", "collections.abc", "simcore.sandbox.python.library")
_ORIGIN = "origin"
_PRELUDE = """
_sim_modules = {}
class _SimModule:
    pass
"""
_LOADER = """
def _sim_import_{name}():
    if {name!r} in _sim_modules:
        return _sim_modules[{name!r}]
    __name__ = {name!r}
    _sim_module = _sim_modules[{name!r}] = _SimModule()
    _sim_module.__name__ = __name__
"""


@cache
def _library() -> dict[str, str]:
    modules = (path for path in _LIBRARY.iterdir() if not path.name.startswith("_"))
    return {path.name.removesuffix(".py"): path.read_text() for path in modules}


def _bound_names(statements: list[ast.stmt]) -> list[str]:
    names = []
    for node in statements:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.append(node.name)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            inside = (part for target in targets for part in ast.walk(target))
            names += [part.id for part in inside if isinstance(part, ast.Name)]
    return names


@cache
def _additions(module: str) -> frozenset[str]:
    if module not in EXTENDED_MODULES:
        return frozenset()
    return frozenset(_bound_names(ast.parse(_library()[module]).body))


class _Rewriter(ast.NodeTransformer):
    def __init__(self, tree: ast.Module, modules: set[str], name: str, is_ours: bool) -> None:
        self.used: list[str] = []
        self._modules = modules
        self._name = name
        self._is_ours = is_ours
        self._aliases: dict[str, str] = {}
        self._shadowed: set[str] = set()
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    top = alias.name.partition(".")[0]
                    self._aliases[alias.asname or top] = alias.name if alias.asname else top
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                self._shadowed.add(node.id)
            elif isinstance(node, ast.FunctionDef):
                self._shadowed.add(node.name)

    def _module(self, name: str) -> ast.expr:
        self.used.append(name)
        return ast.Call(ast.Name(f"_sim_import_{name}"), [], [])

    def _member(self, module: str, name: str) -> ast.expr:
        return ast.Attribute(self._module(module), name)

    @staticmethod
    def _statement(new: ast.stmt, old: ast.stmt) -> ast.stmt:
        setattr(new, _ORIGIN, getattr(old, _ORIGIN, (0, 0)))
        return ast.copy_location(new, old)

    def _bind(self, name: str, value: ast.expr, old: ast.stmt) -> ast.stmt:
        return self._statement(ast.Assign([ast.Name(name)], value), old)

    def visit_Import(self, node: ast.Import) -> list[ast.stmt]:
        return [
            self._bind(alias.asname or alias.name, self._module(alias.name), node)
            if alias.name in self._modules
            else self._statement(ast.Import([alias]), node)
            for alias in node.names
        ]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.stmt]:
        module = node.module or ""
        if module == "__future__" or (self._is_ours and module in _ONLY_FOR_TYPES):
            return []
        return [
            self._bind(alias.asname or alias.name, self._member(module, alias.name), node)
            if alias.name in _additions(module) or (module in self._modules and alias.name != "*")
            else self._statement(ast.ImportFrom(node.module, [alias], node.level), node)
            for alias in node.names
        ]

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        module = self._aliases.get(node.value.id, "") if isinstance(node.value, ast.Name) else ""
        if node.attr in _additions(module) and module != self._name:
            return self._member(module, node.attr)
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if self._is_ours and node.id == "host":
            return ast.Name("_sim_host")
        if node.id == "EOFError":
            return ast.Name("OSError")
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = node.func.id if isinstance(node.func, ast.Name) else ""
        is_lacking = name != "print" or any(keyword.arg == "file" for keyword in node.keywords)
        if is_lacking and name in _additions("builtins") - self._shadowed and not self._is_ours:
            node.func = self._member("builtins", name)
        for index, argument in enumerate(node.args):
            match argument:
                case ast.Attribute(ast.Call(ast.Name("_sim_import_sys")), "stdin"):
                    node.args[index] = ast.Call(ast.Attribute(argument, "gathered"), [], [])
        match node.func:
            case ast.Attribute(file, "writelines") if "writelines" not in self._shadowed:
                text = ast.Call(ast.Attribute(ast.Constant(""), "join"), node.args, [])
                return ast.Call(ast.Attribute(file, "write"), [text], [])
        return node

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        self.generic_visit(node)
        match node.exc:
            case ast.Call(ast.Name("SystemExit"), arguments) if not self._is_ours:
                call = ast.Call(self._member("sys", "exit"), arguments, [])
                return self._statement(ast.Expr(call), node)
        return node

    def visit_Delete(self, node: ast.Delete) -> list[ast.stmt]:
        self.generic_visit(node)
        statements: list[ast.stmt] = []
        for target in node.targets:
            if isinstance(target, ast.Name):
                statements.append(ast.Assign([target], ast.Constant(None)))
            elif isinstance(target, ast.Subscript) and not isinstance(target.slice, ast.Slice):
                pop = ast.Attribute(target.value, "pop")
                statements.append(ast.Expr(ast.Call(pop, [target.slice], [])))
            else:
                statements.append(ast.Delete([target]))
        return [self._statement(statement, node) for statement in statements]

    def visit_Global(self, node: ast.Global) -> ast.AST:
        return self._statement(ast.Nonlocal(node.names), node) if self._name else node


def _statements(tree: ast.AST) -> list[ast.stmt]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]


def _parse(source: str, index: int) -> ast.Module:
    # Python looks for a named file on the host when it reports a syntax error.
    compile(source, "<script>", "exec", dont_inherit=True)
    tree = ast.parse(source)
    for node in _statements(tree):
        setattr(node, _ORIGIN, (index, node.lineno))
    return tree


def _syntax_report(error: SyntaxError, filename: str, source: str) -> str:
    report = f'  File "{filename}", line {error.lineno or 1}\n'
    text = "".join(source.split("\n")[(error.lineno or 1) - 1 :][:1]).rstrip()
    if text:
        report += f"    {text.lstrip()}\n"
        column = (error.offset or 0) - 1 - (len(text) - len(text.lstrip()))
        if column >= 0:
            end = error.end_offset if error.end_lineno == error.lineno else None
            report += f"    {' ' * column}{'^' * max(1, (end or 0) - (error.offset or 0))}\n"
    return f"{report}{type(error).__name__}: {error.msg}\n"


def translate(request: Translate) -> Translated:
    filenames = list(request.sources)
    own = {name.rpartition("/")[2].removesuffix(".py"): name for name in filenames[1:]}
    modules = {*own, *_library()} - set(EXTENDED_MODULES)
    program = ast.parse(_PRELUDE)
    main: list[ast.stmt] = []
    wanted = [""]
    for module in wanted:
        filename = own.get(module, "") if module in modules else "" if module else filenames[0]
        source = request.sources[filename] if filename else _library()[module]
        try:
            tree = _parse(source, filenames.index(filename)) if filename else ast.parse(source)
        except SyntaxError as error:
            return Translated(error=_syntax_report(error, filename, source))
        rewriter = _Rewriter(tree, modules, module, is_ours=not filename)
        names = _bound_names(tree.body)
        body = rewriter.visit(tree).body
        wanted += [name for name in dict.fromkeys(rewriter.used) if name not in wanted]
        if module:
            loader = ast.parse(_LOADER.format(name=module)).body[0]
            assert isinstance(loader, ast.FunctionDef)
            exports = "".join(f"_sim_module.{name} = {name}\n" for name in names)
            loader.body += body + ast.parse(exports + "return _sim_module").body
            program.body.append(loader)
        else:
            main = body
    # Loading asks the host, which cannot be done later from inside a built-in such as sorted.
    loads = (f"_sim_import_{name}()\n" for name in wanted if name in EXTENDED_MODULES)
    program.body += ast.parse("".join(loads)).body + main
    code = ast.unparse(program)
    origins = [(0, 0)] * (code.count("\n") + 1)
    for before, after in zip(_statements(program), _statements(ast.parse(code)), strict=True):
        origins[after.lineno - 1] = getattr(before, _ORIGIN, (0, 0))
    return Translated(code, origins)
