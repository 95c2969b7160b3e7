"""Carries out the plan of a compiler command, in one turn."""

import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from time import process_time
from typing import Any, Final

from msgspec import json

from simcore.sandbox.guests import translation
from simcore.sandbox.launches import MILLISECOND, Answer, Progress, Question, Turn, Usage
from simcore.sandbox.toolchain import (
    adapters,
    archives,
    dynamic,
    instructions,
    messages,
    objects,
    shared,
    symbols,
)
from simcore.sandbox.toolchain.plans import Compile, Link, Plan
from simcore.sandbox.toolchain.target import DYNAMIC_LINK, SCRATCH, STATIC_LINK, library_path
from simcore.sandbox.wasm import llvm, runtimes, sysroot
from simcore.sandbox.wasm.clang import Clang
from simcore.sandbox.wasm.launch import LabError

_DURATION: Final = 150 * MILLISECOND
_MEMORY: Final = 30 << 20
_MOST_OUTPUT: Final = 16 << 20
_UNUSUAL_MAIN: Final = re.compile(
    r"mismatch: (main|__main_argc_argv)\n(?:.*\n)?.* as \((.*)\) -> (\w+) in (?!/usr/lib/gcc)"
)
_NO_PROFILING: Final = (
    "/usr/bin/ld: in the simulator, a program that calls PMPI_ functions cannot fork, and cannot "
    "have a malloc of its own"
)
_C_TYPES: Final = {"i32": "int", "i64": "long", "f32": "float", "f64": "double"}


def take_turn(turn: Turn, ask: Callable[[Question], Answer]) -> Progress:
    translation("clang")  # if it is missing, say so here and not from a builder
    began = process_time()
    plan = json.decode(turn.description.ranks[0].argv[0], type=Plan)
    build = _Build(plan, turn.description.origin, ask)
    try:
        has_worked = all([build.compile(each) for each in plan.compiles])  # noqa: C419 - do all
        has_worked = has_worked and (not plan.link or build.link(plan.link))
    except sysroot.BuildError as error:
        has_worked = build.fail(f"the simulator's own libraries could not be built:\n{error}")
    ask(Question(_DURATION, 0, "exit", [int(not has_worked), 0, None]))
    usage = [Usage(_DURATION, 0, _DURATION, _MEMORY)]
    return Progress("", _DURATION, usage, False, process_time() - began)


class _Build:
    """Its steps say what went wrong, and return whether they worked."""

    def __init__(self, plan: Plan, date: int, ask: Callable[[Question], Answer]) -> None:
        self._plan, self._ask_lab = plan, ask
        self._workspace = llvm.Workspace(self._load, plan.input)
        self._workspace.files = {p: bytearray(objects.expanded(d)) for p, d in plan.files.items()}
        self._clang = Clang(self._workspace, plan.folder, date)

    def _load(self, path: str) -> bytes | None:
        data: bytes | None = self._ask(0, "load", path)
        return data and objects.expanded(data)

    def _ask(self, time: int, name: str, *args: object) -> Any:
        answer = self._ask_lab(Question(time, 0, name, list(args)))
        if answer.error:
            raise LabError(answer.error)
        return answer.value

    def _print(self, text: str | bytes, fd: int = 2) -> None:
        if text:
            with suppress(LabError):
                data = text.encode() if isinstance(text, str) else text
                self._ask(_DURATION, "write", fd, data, None)

    def fail(self, message: str) -> bool:
        self._print(f"{message.rstrip()}\n")
        return False

    def _save(self, path: str, complaint: str, *, is_program: bool = False) -> bool:
        if path in ("", "-") or path.startswith(f"{SCRATCH}/"):
            return True
        data, name = bytes(self._workspace.files[path]), path.removeprefix(f"{self._plan.folder}/")
        try:
            data = self._finished(data) if is_program else objects.shrunk(data)
        except (ValueError, LookupError):
            return self.fail(f"{complaint.format(name)}: it has assembly that is not supported")
        if len(data) > _MOST_OUTPUT:
            return self.fail(f"{complaint.format(name)}: the simulator's limit is 16 MB")
        error = self._ask(_DURATION, "save", path, data, is_program)
        return not error or self.fail(f"{complaint.format(name)}: {error}")

    def _objects(self) -> list[bytearray]:
        return [data for path, data in self._workspace.files.items() if path.endswith((".o", ".a"))]

    def _finished(self, program: bytes) -> bytes:
        program = instructions.with_checked_copies(program)
        is_dynamic = dynamic.sizes(program)
        program = program if is_dynamic else adapters.with_adapters(program, self._objects())
        if not (link := self._plan.link) or not link.needs:
            return program
        own = {
            path: objects.shrunk(bytes(data))
            for path, data in self._workspace.files.items()
            if path in link.inputs or path.endswith(".a")
            if all(path != need.path for need in link.needs)
        }
        return shared.with_plan(program, Plan("/", [], link, files=own))

    def compile(self, step: Compile) -> bool:
        outcome = self._clang.compile(step)
        said, assertion = outcome.errors.decode(errors="replace"), ""
        if outcome.has_crashed:
            said, _, assertion = said.partition("Assertion failed: ")
        self._print(outcome.output, 1)
        self._print(
            messages.of_compiler(said, is_cxx="c++" in step.flags) if self._plan.is_gcc else said
        )
        if outcome.has_crashed:
            return self.fail(f"{step.source}: {messages.of_crash(assertion)}")
        return (
            not outcome.status
            and self._save(step.output, "Fatal error: can't create {}")
            and self._save(step.dependencies, "fatal error: opening dependency file {}")
        )

    def link(self, step: Link) -> bool:
        if step.soname is not None:
            return self._make_library(step) or self.fail(messages.LINK_FAILED)
        if not (outcome := self._link_dynamically(step)):
            outcome = self._link_statically(step)
            if not outcome.status and any(b"PMPI_" in each for each in self._objects()):
                return self.fail(_NO_PROFILING)
        if unusual := _UNUSUAL_MAIN.search(outcome.errors.decode(errors="replace")):
            outcome = self._link_statically(step, self._entry(*unusual.groups()))
        names = {f"{self._plan.folder}/": ""} | {c.output: c.source for c in self._plan.compiles}
        self._print(messages.of_linker(outcome.errors.decode(errors="replace"), names))
        if not outcome.status and step.is_ordered and (late := self._needed_too_late(step)):
            self._print(messages.of_linker(late, names))
            return self.fail(messages.LINK_FAILED)
        complaint = "/usr/bin/ld: cannot open output file {}"
        if not outcome.status and self._save(step.output, complaint, is_program=True):
            return True
        return self.fail(messages.LINK_FAILED)

    def _make_library(self, step: Link) -> bool:
        members, files = list[tuple[str, bytes]](), self._workspace.files
        for path in (each for each in step.inputs if not each.startswith("-L")):
            name = path.removeprefix(f"{self._plan.folder}/")
            try:
                data = bytes(self._workspace.find(posixpath.join("/", path)) or b"")
                is_library = data.startswith(archives.MAGIC)
                for label, member in archives.unpack(data) if is_library else [(name, data)]:
                    symbols.symbols_of(member)
                    members.append((posixpath.basename(label), objects.shrunk(member)))
            except LabError:
                return self.fail(f"/usr/bin/ld: cannot find {name}: No such file or directory")
            except (ValueError, LookupError):
                return self.fail(f"{name}: file not recognized: file format not recognized")
        files[step.output] = bytearray(shared.library(step, archives.pack(members)))
        return self._save(step.output, "/usr/bin/ld: cannot open output file {}")

    def _needed_too_late(self, step: Link) -> str:
        """This linker finds a name in any library, wherever that stands. It has read them all."""
        files = self._workspace.files
        paths = [path for path in step.inputs if path in files]
        if not any(files[path].startswith(archives.MAGIC) for path in paths[:-1]):
            return ""
        with suppress(ValueError, LookupError):
            late = symbols.needed_too_late(
                [symbols.unit(path, bytes(files[path])) for path in paths]
            )
            return "".join(
                f"wasm-ld: error: {file}: undefined symbol: {name}\n" for file, name in late
            )
        return ""

    def _link_dynamically(self, step: Link) -> llvm.Outcome | None:
        """None for an unusual or a faulty program. Linking statically then says what is wrong."""
        outcome = self._run_linker([*DYNAMIC_LINK, *runtimes.PROBES], step, [])
        if outcome.status:
            return None
        program = bytes(self._workspace.files[step.output])
        with suppress(ValueError, LookupError):
            if runtimes.can_serve(program, step.libraries) and not adapters.may_need_adapters(
                program, self._objects()
            ):
                return outcome
        return None

    def _link_statically(self, step: Link, *first: str) -> llvm.Outcome:
        return self._run_linker([*STATIC_LINK, *first], step, step.libraries)

    def _run_linker(self, command: list[str], step: Link, libraries: list[str]) -> llvm.Outcome:
        libraries = ["entry", *libraries]
        argv = [*command, "--fatal-warnings", "--undefined=_start", *step.inputs]
        argv += [*map(library_path, libraries), "-o", step.output]
        return llvm.run(argv, self._workspace, sysroot.libraries(["layout", *libraries]))

    def _entry(self, symbol: str, parameters: str, result: str) -> str:
        """An object that calls a main such as `void main()`: WebAssembly checks a call's types."""
        types = [_C_TYPES.get(each, "int") for each in parameters.split(", ") if each]
        given = ", ".join(["argc", "(long)argv", "(long)envp", *"0" * len(types)][: len(types)])
        source = f"{SCRATCH}/entry.c"
        self._workspace.files[source] = bytearray(
            f'{_C_TYPES.get(result, "void")} own({", ".join(types) or "void"}) __asm__("{symbol}");'
            "int __run_main(int argc, char **argv, char **envp)"
            f"{{ return own({given}){'' if result == 'i32' else ', 0'}; }}".encode()
        )
        self.compile(Compile(source, ["-emit-obj"], entry := f"{posixpath.splitext(source)[0]}.o"))
        return entry
