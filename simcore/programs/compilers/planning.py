"""Turns a compiler's options into the steps that the sandbox takes."""

import posixpath
import re
from collections.abc import Iterator
from typing import Final, NamedTuple

from simcore.programs.compilers.options import Input, Options
from simcore.programs.guests.libraries import heading_of
from simcore.sandbox.toolchain.plans import Compile, Link, Need, Plan
from simcore.sandbox.toolchain.target import AS_ON_X86, CXX, MOVABLE, SCRATCH, include_flags
from simcore.shell.command import CommandError
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process

NO_FORTRAN: Final = "the simulator cannot compile Fortran; it compiles C and C++"
NO_CUDA: Final = "the simulator cannot compile CUDA; it compiles C and C++ for CPUs"

_LANGUAGES: Final = {
    r"c|i": "c",
    r"cc|cpp|cxx|c\+\+|cp|CPP|C|ii": "c++",
    r"h": "c-header",
    r"hh|hpp|hxx|H": "c++-header",
    r"[fF](or|OR|77|90|95|03|08)?": "f95",
    r"cu": "cuda",
    r"s|S|asm": "assembler",
}
_NOT_COMPILED: Final = {
    "f95": NO_FORTRAN,
    "f77": NO_FORTRAN,
    "cuda": NO_CUDA,
    "assembler": "the simulator cannot assemble x86 code",
}
_STANDARD: Final = re.compile(
    r"(c|gnu)(89|9[09x]|1[178x]|2[3x]|\+\+(98|0[3x]|1[147yz]|2[036abc]))|iso9899:(199[09]|201[178])"
)
_OPENMP: Final = ("-fopenmp", "-D_REENTRANT", "-U_OPENMP", "-D_OPENMP=201511")  # as gcc says
# As gcc does, -O2 leaves most loops as they are written. That also makes it faster to compile.
_PLAIN_LOOPS: Final = "-unroll-runtime=false", "-unroll-allow-partial=false", "-disable-lsr"
_LOOPS: Final = {
    "2": tuple(word for option in _PLAIN_LOOPS for word in ("-mllvm", option)),
    "3": ("-vectorize-loops", "-vectorize-slp"),
}
_CXX_HEADER: Final = re.compile(rb'#\s*include\s*(<(?!c(?!hrono|omplex))\w+>|<bits/|")')
# Each set of options has precompiled headers of its own, so only the usual ones have any.
_USUAL_STANDARDS: Final = ("", "c++11", "c++14", "c++17", "c++20")
# What -l names that is ours, and the libraries that it stands for.
_OWN_LIBRARIES: Final = {
    "m": ("math", "musl-math"),
    "stdc++": ("cxx", "libcxx", "libcxx-small", "math", "musl-math"),
    "mpi": ("mpi",),
    "gomp": ("openmp",),
    "omp": ("openmp",),
    **dict.fromkeys(("c", "pthread", "rt", "dl", "util", "gcc", "atomic", "stdc++fs"), ()),
}
_ALL_OWN: Final = frozenset(each for names in _OWN_LIBRARIES.values() for each in names)

# gcc before 14 only warns of these.
_TOLERATED: Final = (
    "implicit-function-declaration implicit-int int-conversion incompatible-pointer-types "
    "incompatible-function-pointer-types return-mismatch"
)
_ONLY_WITH_WALL: Final = (
    "format format-security parentheses unused-value empty-body switch pointer-sign dangling-else "
    "array-bounds main-return-type tautological-compare comment string-compare uninitialized "
    "sizeof-pointer-memaccess nonnull delete-non-virtual-dtor mismatched-new-delete "
    "unsequenced logical-not-parentheses"
)
_UNKNOWN_TO_GCC: Final = (
    "unknown-warning-option deprecated-non-prototype vla-cxx-extension unused-private-field "
    "unused-lambda-capture unused-const-variable literal-conversion absolute-value gnu "
    "implicit-const-int-float-conversion null-dereference string-plus-int constant-logical-operand "
    "inconsistent-missing-override pass-failed c23-extensions c99-designator self-assign "
    "unqualified-std-cast-call fortify-source newline-eof strict-prototypes nan-infinity-disabled "
    "unneeded-internal-declaration mismatched-tags uninitialized-const-pointer"
)


class Compiler(NamedTuple):
    """`gcc_version` is empty for clang."""

    is_cxx: bool
    gcc_version: str
    has_mpi: bool = False


class Planner:
    def __init__(self, proc: Process, compiler: Compiler, options: Options) -> None:
        self._proc, self._compiler, self._options = proc, compiler, options
        switches = options.switches
        self._only_rules = bool(switches & {"-M", "-MM"})
        self._only_text = self._only_rules or "-E" in switches
        self._links = not self._only_text and not switches & {"-c", "-fsyntax-only"}
        self.has_failed = False
        """A source is missing, which it has said. The others can still be compiled."""

    def plan(self) -> Plan:
        options, compiles, linked = self._options, list[Compile](), list[Input]()
        self._check()
        for each in options.inputs:
            if each.option or not (language := self._language(each)):
                linked.append(each)
                if not each.option and not self._links:
                    self._proc.error(
                        f"warning: {each.name}: linker input file unused because linking not done"
                    )
            elif self._exists(each.name, language):
                compiles.append(step := self._compile(each.name, language, len(compiles)))
                linked += [] if language.endswith("header") else [Input(step.output)]
        if options.output and len(compiles) > 1 and not self._links:
            self._fatal("cannot specify ‘-o’ with ‘-c’, ‘-S’ or ‘-E’ with multiple files")
        links = self._links and not self.has_failed and any(not each.option for each in linked)
        reads_input = any(step.source == "-" for step in compiles)
        return Plan(
            self._proc.cwd,
            compiles,
            self._link(linked) if links else None,
            bool(self._compiler.gcc_version),
            self._proc.read_all(0) if reads_input else b"",
        )

    def _fatal(self, message: str) -> None:
        raise CommandError(f"fatal error: {message}\ncompilation terminated.")

    def _check(self) -> None:
        options = self._options
        files = [each.name for each in options.inputs if not each.option]
        if options.standard and not _STANDARD.fullmatch(options.standard):
            raise CommandError(f"error: unrecognized command-line option ‘-std={options.standard}’")
        if not files:
            self._fatal("no input files")
        for name in files:
            if options.output not in ("", "-", "/dev/null") and self._is_output(name):
                self._fatal(f"input file ‘{name}’ is the same as output file")

    def _is_output(self, name: str) -> bool:
        return self._path(name) == self._path(self._options.output)

    def _path(self, name: str) -> str:
        whole = posixpath.normpath(posixpath.join(self._proc.cwd, name))
        return name if name == "-" else "/" + whole.lstrip("/")

    def _language(self, file: Input) -> str:
        """Empty for a file that goes to the linker."""
        suffix = posixpath.splitext(file.name)[1][1:]
        by_name = next(
            (v for pattern, v in _LANGUAGES.items() if re.fullmatch(pattern, suffix)), ""
        )
        if file.name == "-" and not file.language and not self._only_text:
            raise CommandError("error: ‘-E’ or ‘-x’ required when input is from standard input")
        by_name = "c" if file.name == "-" else by_name
        if self._compiler.is_cxx:
            by_name = re.sub(r"^c\b(?!\+)", "c++", by_name)
        language = file.language or by_name
        if language in _NOT_COMPILED:
            raise CommandError(f"error: {file.name}: {_NOT_COMPILED[language]}")
        if language and language not in _LANGUAGES.values():
            raise CommandError(f"error: language {language} not recognized")
        return language

    def _exists(self, name: str, language: str) -> bool:
        try:
            if name != "-":
                self._proc.files.open(name)
        except FsError as error:
            tool = "cc1plus" if "++" in language else "cc1"
            self._proc.print(f"{tool}: fatal error: {name}: {error}\ncompilation terminated.", fd=2)
            self.has_failed = True
            return False
        return True

    def _compile(self, source: str, language: str, number: int) -> Compile:
        options, stem = self._options, posixpath.splitext(posixpath.basename(source))[0]
        action, output = "-emit-obj", f"{SCRATCH}/{number}.o"
        if self._only_rules:
            action = "-Eonly"
        elif self._only_text:
            action, output = "-E", self._path(options.output or "-")
        elif "-fsyntax-only" in options.switches or language.endswith("header"):
            action = "-fsyntax-only"
        elif not self._links:
            output = self._path(options.output or f"{stem}.o")
        common = self._language_flags("++" in language)
        header = common if action == "-emit-obj" and self._suits_header(source, language) else []
        flags = [action, "-x", language, *common]
        flags += [*self._warnings("++" in language), *self._searched(language)]
        flags += [*self._version_macros(), *options.flags, *self._unknown_warnings()]
        flags += ["-fcolor-diagnostics"] * self._proc.isatty(2)
        if not options.switches & {"-M", "-MM", "-MD", "-MMD"}:
            return Compile(source, flags, output, header=header)
        if self._only_rules:
            rules, targets = options.output or "-", [f"{stem}.o"]
        else:
            rules = f"{posixpath.splitext(options.output)[0] or stem}.d"
            targets = [options.output or f"{stem}.o"]
        rules = self._path(options.dependency_file or rules)
        flags += ["-dependency-file", rules, "-MT", " ".join(options.targets or targets)]
        return Compile(source, flags, output, rules, header)

    def _suits_header(self, source: str, language: str) -> bool:
        """Whether the precompiled headers save time, and mean what they would if included."""
        options = self._options
        is_usual = options.standard in _USUAL_STANDARDS and options.level in "023"
        if language != "c++" or source == "-" or "-ansi" in options.switches or not is_usual:
            return False
        if any(re.match(r"-f|-m|-U|-i[nm]|_LIBCPP", flag) for flag in options.flags):
            return False
        start = self._proc.files.fs.content(self._proc.files.stat(source), 0, 8192)
        return bool(_CXX_HEADER.search(start))

    def _language_flags(self, is_cxx: bool) -> list[str]:
        options, standard = self._options, self._options.standard
        if "-ansi" in options.switches:
            standard = "c++98" if is_cxx else "c89"
        if not standard or ("++" in standard) != is_cxx:
            standard = "gnu++17" if is_cxx else "gnu17"
        return [
            f"-std={standard}",
            f"-O{options.level}",
            "-fgnuc-version=12.3.0",
            "-debug-info-kind=line-tables-only",
            "-dwarf-version=4",
            "-fdebug-compilation-dir=.",
            "-fno-delete-null-pointer-checks",  # following one must crash, also with -O2
            *AS_ON_X86,
            *MOVABLE,
            *_LOOPS.get(options.level, ()),
            *(_OPENMP if "-fopenmp" in options.switches else ()),
            *(CXX if is_cxx else ()),
        ]

    def _version_macros(self) -> Iterator[str]:
        version = self._compiler.gcc_version
        numbers = [*re.findall(r"\d+", version or "4.2.1"), "0", "0"]
        for name, number in zip(("", "_MINOR", "_PATCHLEVEL"), numbers, strict=False):
            yield from (f"-U__GNUC{name}__", f"-D__GNUC{name}__={number}")
        yield from ("-U__VERSION__", f'-D__VERSION__="{version or "Clang"}"')

    def _warnings(self, is_cxx: bool) -> Iterator[str]:
        """Before the user's, so that clang warns of about what gcc would."""
        yield from ("-ferror-limit", "50")
        if major := re.match(r"\d+", self._compiler.gcc_version):
            is_strict = int(major[0]) >= 14 or "-Werror" in self._options.flags
            quiet = list[str]()
            if "-Wall" not in self._options.flags:
                quiet += _ONLY_WITH_WALL.split() + ([] if is_cxx else ["return-type"])
            else:
                yield from ["-Wsource-uses-openmp", *["-Wsign-compare"] * is_cxx]
            yield from (f"-Wno-{name}" for name in quiet)
            if not is_strict:
                yield from (f"-Wno-error={name}" for name in _TOLERATED.split())
                yield from ("-Wno-error=c++11-narrowing", "-Wno-error=register")

    def _unknown_warnings(self) -> list[str]:
        """After the user's, since -Wall would turn some on again."""
        # gcc follows the paths through a function only when it optimizes.
        names = _UNKNOWN_TO_GCC.split() + ["sometimes-uninitialized"] * (self._options.level == "0")
        unasked = [name for name in names if f"-W{name}" not in self._options.flags]
        return [f"-Wno-{name}" for name in unasked] if self._compiler.gcc_version else []

    def _folders(self, *variables: str) -> list[str]:
        values = [self._proc.env.get(name, "") for name in variables]
        return [folder for value in values for folder in value.split(":") if folder]

    def _searched(self, language: str) -> list[str]:
        own = "CPLUS_INCLUDE_PATH" if "++" in language else "C_INCLUDE_PATH"
        flags = [word for folder in self._folders("CPATH", own) for word in ("-isystem", folder)]
        return flags + include_flags(*["mpi"] * self._compiler.has_mpi)

    def _link(self, linked: list[Input]) -> Link:
        options, compiler, inputs, libraries = self._options, self._compiler, [], list[str]()
        implied = ["mpi"] * compiler.has_mpi + ["gomp"] * ("-fopenmp" in options.switches)
        linked += [Input(name, "-l") for name in implied + ["stdc++"] * compiler.is_cxx]
        linked += [Input(folder, "-L") for folder in self._folders("LIBRARY_PATH")]
        folders, needs = [each.name for each in linked if each.option == "-L"], list[Need]()
        for name, option, _language in linked:
            if option == "-l" and name in _OWN_LIBRARIES:
                libraries += _OWN_LIBRARIES[name]
                continue
            path = self._find_library(name, folders) if option == "-l" else self._path(name)
            inputs.append(f"-L{path}" if option == "-L" else path or f"-l{name}")
            if path and (found := heading_of(self._proc, path)):
                wanted = found.soname or (posixpath.basename(path) if option else name)
                needs.append(Need(wanted, path, found.digest))
                libraries += [each for each in found.libraries if each in _ALL_OWN]
        libraries = list(dict.fromkeys([*libraries, "threads", "libc", "musl"]))
        output = self._path(options.output or "a.out")
        link = Link(inputs, libraries, output, "--start-group" not in options.switches, needs)
        link.search = [part for each in self._for_linker("rpath|R") for part in each.split(":")]
        if "-shared" in options.switches:
            link.soname = ["", *self._for_linker("soname|h")][-1]
        return link

    def _find_library(self, name: str, folders: list[str]) -> str:
        endings = ["a"] if "-static" in self._options.switches else ["so", "a"]
        files = [name[1:]] if name.startswith(":") else [f"lib{name}.{each}" for each in endings]
        paths = (self._path(f"{folder}/{file}") for folder in folders for file in files)
        return next(filter(self._proc.files.find, paths), "")

    def _for_linker(self, option: str) -> list[str]:
        """The values of one of its options."""
        return re.findall(rf"(?m)^--?(?:{option})[=\n](.*)", "\n".join(self._options.linker))
