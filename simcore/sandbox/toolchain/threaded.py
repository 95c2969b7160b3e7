"""What is done to the code of a program that has threads, as LLVM's text.

clang's thread sanitizer marks each access to memory that may be shared. This turns the marks into
calls of c/threads/events.c that name the line, and marks the loops that only spin.
"""

import re
from collections.abc import Sequence
from typing import Final

from msgspec.structs import replace

from simcore.sandbox.toolchain.plans import Compile
from simcore.sandbox.toolchain.target import AS_ON_X86, MOVABLE, SCRATCH

_SANITIZER: Final = "-fsanitize=thread"
_MARKING: Final = (
    "-mllvm", "-tsan-instrument-func-entry-exit=0", "-mllvm", "-tsan-compound-read-before-write",
)  # fmt: skip

_NAMES_THREADS: Final = re.compile(rb"pthread|<(threads\.h|thread|future|mutex|atomic)>")
_ACCESS: Final = re.compile(r"@__tsan_(?:unaligned_)?(read_write|read|write)(\d+)\((.*)\)")
_RANGE: Final = re.compile(r"@__tsan_mem(cpy|move|set)\((.*)\)")
# The sanitizer leaves out those of floating point, and minima and maxima.
_UNMARKED_ATOMIC: Final = re.compile(r"= atomicrmw [a-z ]+ ptr (.+), \w+ \S+ [a-z_]+, align")
_UNWANTED: Final = re.compile(r"call void @__tsan_(vptr|ignore)")
_ATTRIBUTES: Final = re.compile(r"^attributes (#\d+) = (.*)$", re.MULTILINE)
_PLAIN_ACCESS: Final = re.compile(
    r"  (?:%\S+ = load|(store)) (?!atomic).*?, "
    r"(ptr (?:[%@][^ ,]+|getelementptr.*\))), align \d+(.*)"
)
_DEBUG: Final = re.compile(r"!dbg !(\d+)")
_NODE: Final = re.compile(r"^!(\d+) = (?:distinct )?!DI\w+\((.*)\)$", re.MULTILINE)
_FIELD: Final = re.compile(r'(\w+): !?("[^"]*"|\d+)')
_ESCAPE: Final = re.compile(r"\\(\\|..)")
# The standard lets threads share a stream, whose code here is not written with that in mind.
_STREAMS: Final = re.compile(r"/usr/.*/(ios|__ostream/.*|ostream|streambuf|_*locale|iomanip)")

_LABEL: Final = re.compile(r"([\w.]+):(?: +; preds = (.*))?")
_BRANCH: Final = re.compile(r"  br (?:i1 (\S+), )?label %([\w.]+)(?:, label %([\w.]+))?")
_OPERATION: Final = re.compile(r'  (?:%\S+ = )?(?:tail )?(\w+)(?:[^@]*@"?([\w.]+))?')
_ONLY_LOOKS: Final = frozenset(
    "load icmp fcmp br zext sext trunc select insertvalue extractvalue freeze"  # noqa: SIM905
    " unreachable".split()
)
_POLLS: Final = re.compile(
    r"__tsan_(read\d|atomic\d+_(load|exchange|compare)|atomic_thread)|llvm\.lifetime"
    r"|__kmpc_(flush|(end_)?critical)|sched_yield|thrd_yield|pthread_(mutex|spin)_(try|un)?lock"
    r"|pthread_testcancel|sem_trywait|omp_(test|set|unset)_lock"
    r"|_ZNKSt3__1\d+_*atomic|_ZNSt3__1\d+\w*(atomic\w*(test_and_set|8exchange)|this_thread5yield)"
)
_LONGEST_SPIN: Final = 60

_DECLARATIONS: Final = """
@__race_caller = external thread_local(localexec) global ptr
declare void @__race_access(ptr, i32, ptr)
declare void @__race_update(ptr, i32, ptr)
declare ptr @__race_memset(ptr, i32, i64, ptr)
declare ptr @__race_memmove(ptr, ptr, i64, ptr)
declare void @__take_turn(ptr)
declare void @__spinning(ptr, i1 zeroext, i1 zeroext)
"""


def is_threaded(flags: Sequence[str], source: bytes | bytearray) -> bool:
    """-pthread and -fopenmp define _REENTRANT, but threads work without either."""
    # Unoptimized C++ makes more text than clang can write in its time. OpenMP cannot do without.
    if "-fcxx-exceptions" in flags and "-O0" in flags and "-fopenmp" not in flags:
        return False
    return "-emit-obj" in flags and ("-D_REENTRANT" in flags or bool(_NAMES_THREADS.search(source)))


def stages(step: Compile) -> tuple[Compile, Compile]:
    """From the source to the text that `rewrite` takes, and from its result to the object."""
    text = f"{SCRATCH}/threaded.ll"
    flags = ["-emit-llvm" if flag == "-emit-obj" else flag for flag in step.flags]
    header = step.header and [*step.header, _SANITIZER]
    last = ["-emit-obj", "-x", "ir", "-disable-llvm-passes", *AS_ON_X86, *MOVABLE]
    last += [flag for flag in step.flags if re.fullmatch(r"-O\w*", flag)]
    # The calls that were added to a catch do not name it, for which LLVM would make them traps.
    last += ["-mllvm", "-wasm-enable-eh", "-mllvm", "-disable-cleanups"] * (
        "-wasm-enable-eh" in step.flags
    )
    return (
        replace(step, flags=[*flags, _SANITIZER, *_MARKING], output=text, header=header),
        Compile(text, last, step.output),
    )


def rewrite(code: str) -> str:
    # WebAssembly's objects have no common symbols, which the locks of `critical` are.
    code = re.sub(r"(?m)^(@\S+ = )common ", r"\1weak ", code)
    places, lines = _Places(code), list[str]()
    for line in _mark_spins(_mark_exempt_functions(code), places):
        lines += _hook(line, places, len(lines)) if line.startswith("  ") else [line]
    return "\n".join([*lines, _DECLARATIONS, *places.constants()])


def _mark_exempt_functions(code: str) -> list[str]:
    """A check may ask for no race, so an attribute such as `no_sanitize` lets no function off."""
    watched = {
        group
        for group, attributes in _ATTRIBUTES.findall(code)
        if " sanitize_thread " in attributes and " disable_sanitizer_" not in attributes
    }
    lines, is_exempt = [], False
    for line in code.split("\n"):
        if line.startswith("define "):
            is_exempt = watched.isdisjoint(line.split())
        elif is_exempt and (access := _PLAIN_ACCESS.fullmatch(line)):
            kind, debug = "write" if access[1] else "read", _DEBUG.search(access[3])
            lines.append(
                f"  call void @__tsan_{kind}1({access[2]}){f', {debug[0]}' if debug else ''}"
            )
        lines.append(line)
    return lines


class _Places:
    """Gives each line of the user's source a constant that holds its "file:line"."""

    def __init__(self, code: str) -> None:
        self._nodes: dict[str, str] = dict(_NODE.findall(code))
        self._names: dict[str, str] = {}
        self._found: dict[str, list[tuple[str, str]]] = {}
        self.is_cxx = "(language: DW_LANG_C_plus_plus" in code
        self.latest = "null"
        """Stands in for code that the optimizer has left without a line."""

    def _fields(self, node: str) -> dict[str, str]:
        return dict(_FIELD.findall(self._nodes.get(node, "")))

    def calls(self, line: str) -> list[tuple[str, str]]:
        """The file and line of an instruction, and then of the calls that it was inlined into."""
        debug = _DEBUG.search(line)
        return self._chain(debug[1]) if debug else []

    def _chain(self, node: str) -> list[tuple[str, str]]:
        if node not in self._found:
            location = self._fields(node)
            file = self._fields(self._fields(location.get("scope", "")).get("file", ""))
            outer = self._chain(location["inlinedAt"]) if "inlinedAt" in location else []
            self._found[node] = [(file.get("filename", "").strip('"'), location["line"]), *outer]
        return self._found[node]

    def of(self, line: str) -> str | None:
        """None in a function of the C++ library."""
        calls = self.calls(line)
        own = [(file, number) for file, number in calls if not file.startswith("/usr/")]
        if calls and not own:
            return None
        if own and own[0][1] != "0":
            text = ":".join(own[0]).removeprefix("./")
            self.latest = self._names.setdefault(text, f"@race.place.{len(self._names)}")
        return self.latest

    def constants(self) -> list[str]:
        return [
            f'{name} = private constant [{len(_ESCAPE.sub("?", text)) + 1} x i8] c"{text}\\00"'
            for text, name in self._names.items()
        ]


def _hook(line: str, places: _Places, number: int) -> list[str]:
    if _UNWANTED.search(line):
        return []
    if atomic := _UNMARKED_ATOMIC.search(line):
        return [f"  call void @__take_turn(ptr {atomic[1]})", line]
    access, copy = _ACCESS.search(line), _RANGE.search(line)
    if not (mark := access or copy):
        calls_library = re.search(r"(call|invoke) [^@]*@\"?_Z", line) and places.of(line)
        return [f"  store ptr {calls_library}, ptr @__race_caller"] * bool(calls_library) + [line]
    if (
        access
        and places.is_cxx
        and any(_STREAMS.fullmatch(file) for file, _number in places.calls(line))
    ):
        return []
    before = []
    if not (place := places.of(line)):
        before = [f"  {(place := f'%race.{number}')} = load ptr, ptr @__race_caller"]
    if access:
        function = "update" if access[1] == "read_write" else "access"
        arguments = f"{access[3]}, i32 {int(access[2]) << 3 | (access[1] != 'read')}"
    else:
        function, arguments = "memset" if mark[1] == "set" else "memmove", mark[2]
    call = f"@__race_{function}({arguments}, ptr {place})"
    return [*before, line[: mark.start()] + call + line[mark.end() :]]


def _mark_spins(lines: list[str], places: _Places) -> list[str]:
    marked, blocks = [], dict[str, int]()
    for index, line in enumerate(lines):
        if line.startswith("define "):
            blocks = {}
        elif label := _LABEL.fullmatch(line):
            blocks[label[1]] = index
        elif branch := _BRANCH.match(line):
            for target, goes_on_if in ((branch[2], "true"), (branch[3], "false")):
                start = blocks.get(target, -1)
                if start >= 0 and index - start < _LONGEST_SPIN and _spins(lines[start:index]):
                    arguments = f"i1 zeroext {branch[1] or 'true'}, i1 zeroext {goes_on_if}"
                    place = places.of(line) or "null"
                    marked.append(f"  call void @__spinning(ptr {place}, {arguments})")
        marked.append(line)
    return marked


def _spins(loop: list[str]) -> bool:
    """Whether each round is like the last, unless another thread has changed something."""
    labels = [label for line in loop if (label := _LABEL.fullmatch(line))]
    entrances = re.findall(r"%([\w.]+)", " ".join(label[2] or "" for label in labels[1:]))
    if not set(entrances) <= {label[1] for label in labels}:
        return False
    rounds = [line for line in loop if not re.search(r" (xor|and|or) i1 ", line)]
    operations = {each.groups() for line in rounds if (each := _OPERATION.match(line))}
    calls = [name or "" for kind, name in operations if kind in ("call", "invoke")]
    others = {kind for kind, _name in operations} - _ONLY_LOOKS - {"call", "invoke"}
    # Without optimization a value passes through the stack. That cannot walk along a list or a
    # table, as long as it is no pointer and nothing is indexed.
    only_copies = others == {"store"} and not any("store ptr" in line for line in loop)
    is_idle = others <= {"getelementptr", "and", "or"} or only_copies
    return is_idle and bool(calls) and all(map(_POLLS.match, calls))
