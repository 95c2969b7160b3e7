"""From an awk program's tree to a flat list of instructions.

Whatever can pause (a call, getline, system or close) gets an instruction of its own, which leaves
its result in a temporary. A stored task holds positions in this list and the numbers of the
temporaries, so a change to their layout needs a migration.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Final, NamedTuple, TypeAlias

from simcore.shell.commands.awk.expressions import RECORD, Expressions
from simcore.shell.commands.awk.functions import ARRAY_ARGUMENTS, ordered_keys
from simcore.shell.commands.awk.memory import Call, Memory
from simcore.shell.commands.awk.streams import Streams
from simcore.shell.commands.awk.syntax import NOTHING, Function, Node, Parser, ProgramError
from simcore.shell.commands.awk.values import (
    FatalError,
    check_size,
    from_input,
    to_text,
)
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process

STATUS: Final = " status"
"""The global in which `exit` leaves its value. No program can name it."""
DONE: Final = -1
_MAX_CALLS: Final = 20_000


@dataclass(slots=True)
class Label:
    at: int = DONE


Action: TypeAlias = Callable[[Memory, Streams, Process], object]
"""Returns a `Label` to go on from there, and anything else to go on with the next."""


class Instruction(NamedTuple):
    run: Action
    fuel: int
    source_at: int


class Program(NamedTuple):
    code: list[Instruction]
    names: list[str]
    arrays: set[str]
    temporaries: int


def _walk(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += node.parts


def _array_names(scopes: dict[str, Function]) -> dict[str, set[str]]:
    """The arrays among each function's parameters; "" has the globals."""
    arrays = {scope: set[str]() for scope in scopes}
    arrays[""], passed = {"ARGV", "ENVIRON", "PROCINFO"}, []
    for scope, (parameters, body) in scopes.items():
        for node in _walk(body):
            positions = ARRAY_ARGUMENTS.get(node.text, ()) if node.kind == "builtin" else ()
            positions = (0,) if node.kind in ("element", "in", "each", "delete") else positions
            callee = (
                scopes[node.text].parameters if node.kind == "call" and node.text in scopes else []
            )
            for at, part in enumerate(node.parts):
                owner = arrays[scope if part.text in parameters else ""]
                if part.kind == "name" and at in positions:
                    owner.add(part.text)
                elif part.kind == "name" and at < len(callee):
                    passed.append((owner, part.text, arrays[node.text], callee[at]))
    while more := [
        (owner, name) for owner, name, callee, as_ in passed if as_ in callee and name not in owner
    ]:
        for owner, name in more:
            owner.add(name)
    return arrays


def _unwind(m: Memory) -> None:
    while m.calls:
        call = m.calls.pop()
        m.release(call.arrays)
        m.locals = call.locals


class _Compiler:
    def __init__(self, parsed: Parser) -> None:
        self.rules, self.code, self.source_at = parsed.rules, list[Instruction](), 0
        rules = Node("block", [rule for section in parsed.rules.values() for rule in section])
        self.scopes = {"": Function([], rules), **parsed.functions}
        self.arrays = _array_names(self.scopes)
        self.slots = {scope: dict[str, int]() for scope in self.scopes}
        self.entries = {scope: Label() for scope in self.scopes}
        self.jumps = {name: Label() for name in ("next", "nextfile", "exit", "finish")}
        self.enter("")

    def enter(self, scope: str) -> None:
        parameters = self.scopes[scope].parameters
        self.scope, self.entries[scope].at = scope, len(self.code)
        self.slots[scope] |= {name: slot for slot, name in enumerate(parameters)}
        arrays = self.arrays[""] - {*parameters} | self.arrays[scope]
        self.pure = Expressions(self.slots[scope], arrays)

    def emit(self, run: Action, size: int = 1) -> None:
        self.code.append(Instruction(run, 1 + size // 5, self.source_at))

    def mark(self, label: Label | None = None) -> Label:
        label = label or Label()
        label.at = len(self.code)
        return label

    def jump(self, label: Label) -> None:
        self.emit(lambda m, io, proc: label)

    def branch(self, node: Node, label: Label, when: bool) -> None:
        test = self.pure.test(self.lower(node))
        self.emit(lambda m, io, proc: test(m) == when and label, node.size)

    def temporary(self) -> tuple[Node, int]:
        slots = self.slots[self.scope]
        slot = slots.setdefault(f" {len(slots)}", len(slots))
        return Node("name", [], f" {slot}"), slot

    def evaluate(self, node: Node) -> None:
        value = self.pure.value(self.lower(node))
        self.emit(lambda m, io, proc: value(m), node.size)

    def store(self, place: Node, node: Node) -> Node:
        self.evaluate(Node("=", [place, node]))
        return place

    def settled(self, node: Node) -> Node:
        """The same expression, with all that it depends on worked out now."""
        node = self.lower(node)
        if node.kind in ("element", "field"):
            return Node(node.kind, [self.fixed(part) for part in node.parts])
        return node if node.kind == "name" else self.fixed(node)

    def fixed(self, node: Node) -> Node:
        is_constant = node.kind in ("number", "string", "regex", "nothing")
        if is_constant or (node.kind == "name" and node.text in self.pure.arrays):
            return node
        place, slot = self.temporary()
        value = self.pure.argument(self.lower(node))

        def run(m: Memory, io: Streams, proc: Process) -> None:
            m.pay_for(new := value(m), m.locals[slot])
            m.locals[slot] = new

        self.emit(run, node.size)
        return place

    def operands(self, parts: list[Node], places: tuple[int, ...] = ()) -> list[Node]:
        """Those before one that pauses are worked out first, to keep the order of effects."""
        last = max((at for at, part in enumerate(parts) if part.pauses), default=0)
        return [
            self.lower(part)
            if at >= last
            else self.settled(part)
            if at in places
            else self.fixed(part)
            for at, part in enumerate(parts)
        ]

    def lower(self, node: Node) -> Node:
        """Emit the instructions for what can pause, and return an expression that cannot."""
        kind, parts = node.kind, node.parts
        if not node.pauses:
            return node
        if kind in ("&&", "||"):
            truth = Node("!x", [Node("!x", [parts[1]])])
            choices = [truth, Node("number", [], str(int(kind == "||")))]
            return self.lower(Node("?", [parts[0], *(choices if kind == "&&" else choices[::-1])]))
        if kind == "?":
            result, _ = self.temporary()
            self.statement(
                Node(
                    "if", [parts[0], *(Node("=", [result, part]) for part in parts[1:])], at=node.at
                )
            )
            return result
        if kind == "call":
            return self.call(node)
        if kind == "getline":
            return self.getline(node)
        if kind == "builtin" and node.text in ("system", "close"):
            name, (result, slot) = self.pure.text(self.fixed(parts[0])), self.temporary()

            def run(m: Memory, io: Streams, proc: Process) -> None:
                is_system = node.text == "system"
                m.locals[slot] = (
                    io.system(proc, m, name(m)) if is_system else io.close(proc, name(m), m)
                )

            self.emit(run)
            return result
        places = (0,) if kind in ("=", "element", "in") else ARRAY_ARGUMENTS.get(node.text, ())
        return Node(kind, self.operands(parts, places), node.text, node.at)

    def call(self, node: Node) -> Node:
        name = node.text
        if name not in self.scopes:
            raise ProgramError(f"fatal: function `{name}' not defined", node.at, points=False)
        parameters, entry, slots = (
            self.scopes[name].parameters,
            self.entries[name],
            self.slots[name],
        )
        arrays = tuple(at for at, each in enumerate(parameters) if each in self.arrays[name])
        arguments = [
            self.pure.handle(part) if at in arrays else self.pure.argument(part)
            for at, part in enumerate(self.operands(node.parts, arrays))
        ]
        (result, slot), back = self.temporary(), len(self.code) + 1

        def run(m: Memory, io: Streams, proc: Process) -> Label:
            values = [argument(m) for argument in arguments][: len(parameters)]
            if len(m.calls) >= _MAX_CALLS:
                raise FatalError(f"the simulator allows {_MAX_CALLS} nested calls")
            m.fuel += len(slots) // 4 + sum(len(v) for v in values if type(v) is str) // 64
            m.calls.append(call := Call(back, m.locals, slot, []))
            m.locals = values + [None] * (len(slots) - len(values))
            for at in arrays:
                if m.locals[at] is None:
                    m.locals[at] = m.new_array()
                    call.arrays.append(m.locals[at])
            return entry

        self.emit(run, node.size + 5)
        return result

    def getline(self, node: Node) -> Node:
        target, arrow = RECORD if node.parts[0] is NOTHING else node.parts[0], node.text
        name = self.pure.text(self.fixed(node.parts[1]))
        place, (result, slot) = self.pure.place(self.lower(target)), self.temporary()

        def run(m: Memory, io: Streams, proc: Process) -> None:
            try:
                text = io.getline(proc, m, arrow, name(m))
            except FsError as error:
                m.locals[slot], m.globals["ERRNO"] = -1.0, str(error)
                return
            m.locals[slot] = float(text is not None)
            if text is not None:
                container, key = place(m)
                container[key] = from_input(text)

        self.emit(run, node.size + 5)
        return result

    def statement(self, node: Node) -> None:
        kind, parts, self.source_at = node.kind, node.parts, node.at or self.source_at
        match kind:
            case "block" | "nothing":
                for part in parts:
                    self.statement(part)
            case "if":
                self.source_at, otherwise, end = parts[0].at, Label(), Label()
                self.branch(parts[0], otherwise, when=False)
                self.statement(parts[1])
                if parts[2:]:
                    self.jump(end)
                self.mark(otherwise)
                self.statement(parts[2] if parts[2:] else NOTHING)
                self.mark(end)
            case "range":
                inside, _ = self.temporary()
                update = Node("=", [inside, Node("!x", [parts[1]])])
                test = Node("||", [inside, parts[0]], at=node.at)
                self.statement(Node("if", [test, Node("block", [update, parts[2]])]))
            case "for" | "each" | "switch":
                outer = self.jumps
                self.jumps = outer | {"break": Label()}
                self.jumps |= {} if kind == "switch" else {"continue": Label()}
                {"for": self.loop, "each": self.each, "switch": self.switch}[kind](node)
                self.mark(self.jumps["break"])
                self.jumps = outer
            case "break" | "continue":
                if kind not in self.jumps:
                    message = f"error: `{kind}' is not allowed outside a loop"
                    raise ProgramError(message, node.at, points=False)
                self.jump(self.jumps[kind])
            case "next" | "nextfile" | "exit":
                self.leave(node)
            case "return":
                self.give_back(node)
            case "delete":
                self.delete(self.lower(parts[0]))
            case "print" | "printf":
                self.print(node)
            case _:
                self.evaluate(node)

    def loop(self, node: Node) -> None:
        start, test, step, body = node.parts
        self.statement(start)
        check = Label()
        if node.text != "do":
            self.jump(check)
        top = self.mark()
        self.statement(body)
        self.mark(self.jumps["continue"])
        self.statement(step)
        self.mark(check)
        self.branch(Node("number", [], "1") if test is NOTHING else test, top, when=True)

    def each(self, node: Node) -> None:
        array, place = self.pure.array(self.lower(node.parts[0])), self.pure.place(node.parts[1])
        (_, slot), end = self.temporary(), self.jumps["break"]

        def begin(m: Memory, io: Streams, proc: Process) -> None:
            order = m.text(m.array(m.globals["PROCINFO"]).get("sorted_in"))
            m.locals[slot] = ordered_keys(m, array(m), order)[::-1]

        def advance(m: Memory, io: Streams, proc: Process) -> Label | None:
            if not m.locals[slot]:
                return end
            container, key = place(m)
            container[key] = m.locals[slot].pop()
            return None

        self.emit(begin)
        top = self.mark(self.jumps["continue"])
        self.emit(advance)
        self.statement(node.parts[2])
        self.jump(top)

    def switch(self, node: Node) -> None:
        value, cases = self.fixed(node.parts[0]), [(case, Label()) for case in node.parts[1::2]]
        for case, label in cases:
            if case is not NOTHING:
                self.branch(Node("~" if case.kind == "regex" else "==", [value, case]), label, True)
        self.jump(next((label for case, label in cases if case is NOTHING), self.jumps["break"]))
        for (_, label), body in zip(cases, node.parts[2::2], strict=True):
            self.mark(label)
            self.statement(body)

    def leave(self, node: Node) -> None:
        if node.parts and node.parts[0] is not NOTHING:
            self.store(Node("name", [], STATUS), node.parts[0])
        label, finish, is_exit = self.jumps[node.kind], self.jumps["finish"], node.kind == "exit"

        def run(m: Memory, io: Streams, proc: Process) -> Label:
            origin = m.calls[0].at - 1 if m.calls else here
            _unwind(m)
            if is_exit:
                return finish if origin >= label.at else label
            if io.current is None or origin >= self.jumps["exit"].at:
                raise FatalError(f"`{node.kind}' cannot be called from a BEGIN or END rule")
            return label

        here = len(self.code)
        self.emit(run)

    def give_back(self, node: Node) -> None:
        if not self.scope:
            raise ProgramError("`return' used outside function context", node.at)
        value = self.pure.value(self.lower(node.parts[0]))

        def run(m: Memory, io: Streams, proc: Process) -> Label:
            result, call = value(m), m.calls.pop()
            m.release(call.arrays)
            m.locals = call.locals
            m.locals[call.result] = result
            return Label(call.at)

        self.emit(run, node.size + 5)

    def delete(self, node: Node) -> None:
        array = self.pure.array(node.parts[0] if node.kind == "element" else node)
        if node.kind == "element":
            key = self.pure.key(node.parts[1:])
            self.emit(lambda m, io, proc: m.release([array(m).pop(key(m), None)]), node.size)
        else:
            self.emit(lambda m, io, proc: m.refill(array(m), []))

    def print(self, node: Node) -> None:
        *items, target = self.operands([*(node.parts[1:] or [RECORD]), node.parts[0]])
        name, arrow = self.pure.text(target), node.text
        values = [*map(self.pure.printable, items)]

        def line(m: Memory) -> str:
            names = m.globals
            texts = [
                v if type(v := value(m)) is str else to_text(v, names["OFMT"]) for value in values
            ]
            if texts[1:]:
                check_size(sum(map(len, texts)) + len(m.text(names["OFS"])) * len(texts))
            return m.text(names["OFS"]).join(texts) + m.text(names["ORS"])

        text_of = (
            line if node.kind == "print" else self.pure.value(Node("builtin", items, "sprintf"))
        )

        def run(m: Memory, io: Streams, proc: Process) -> None:
            text = text_of(m)
            if arrow:
                io.write(proc, m, arrow, name(m), text)
            else:
                m.output.append(text)
            m.fuel += len(text) // 64

        self.emit(run, node.size + 4)

    def section(self, name: str) -> None:
        self.statement(Node("block", self.rules[name]))

    def main_loop(self) -> None:
        jumps, next_file = self.jumps, self.mark()

        def read(m: Memory, io: Streams, proc: Process) -> Label | None:
            if (text := io.next_in_file(proc, m)) is None:
                return jumps["nextfile"]
            m.set_record(text)
            return body

        self.emit(lambda m, io, proc: io.open_next_file(proc, m) or jumps["exit"])
        self.section("BEGINFILE")
        self.jump(jumps["next"])
        body = self.mark()
        self.section("")
        self.mark(jumps["next"])
        self.emit(read, 5)
        self.mark(jumps["nextfile"])
        self.section("ENDFILE")
        self.emit(lambda m, io, proc: io.close_file(proc))
        self.jump(next_file)

    def program(self) -> Program:
        self.section("BEGIN")
        if any(rules for name, rules in self.rules.items() if name != "BEGIN"):
            self.main_loop()
        self.mark(self.jumps["exit"])
        self.section("END")
        self.mark(self.jumps["finish"])
        self.emit(lambda m, io, proc: io.close_all(proc))
        self.jump(Label(DONE))
        for name in filter(None, self.scopes):
            self.enter(name)
            self.statement(Node("block", [self.scopes[name].body, Node("return", [NOTHING])]))
        nodes = (node for scope in self.scopes.values() for node in _walk(scope.body))
        names = sorted({STATUS, *self.arrays[""], *(n.text for n in nodes if n.kind == "name")})
        return Program(self.code, names, self.arrays[""], len(self.slots[""]))


@lru_cache(maxsize=32)
def compile_program(source: str) -> Program:
    """Raises `ProgramError`."""
    return _Compiler(Parser(source).parse()).program()
