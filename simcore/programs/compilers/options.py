"""Reads gcc's command line. Each option is passed to clang, has no effect here, or is refused."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from simcore.shell.command import CommandError

_WITH_VALUE: Final = (
    "-isystem", "-iquote", "-idirafter", "-include", "-imacros", "-Xlinker", "--param",
    "-MF", "-MT", "-MQ", "-o", "-I", "-L", "-l", "-D", "-U", "-x",
)  # fmt: skip
_LACKS: Final = {
    "-o": "missing filename after", "-I": "missing path after", "-L": "missing path after",
    "-D": "macro name missing after", "-U": "macro name missing after",
}  # fmt: skip
_FAST_MATH: Final = (
    "-ffast-math -funsafe-math-optimizations -ffinite-math-only -fno-signed-zeros -mreassociate "
    "-freciprocal-math -fapprox-func"
)
_TRANSLATED: Final = {
    "-fopenmp-simd": "-fopenmp-simd",
    "-ffast-math": _FAST_MATH,
    "-funsafe-math-optimizations": "-funsafe-math-optimizations -mreassociate -freciprocal-math",
    "-funsigned-char": "-fno-signed-char",
    "-fno-strict-aliasing": "-relaxed-aliasing",
    "-fno-strict-overflow": "-fwrapv",
    "-pthread": "-D_REENTRANT",
    "-W": "-Wextra",
    "-fpermissive": "-Wno-error=c++11-narrowing -Wno-error=writable-strings",
}
_PASSED: Final = re.compile(
    r"-(w|P|C|H|d[MD]|MP|MG|pedantic(-errors)?|W[\w=+-]+|f(wrapv|no-builtin(-\w+)?|no-inline"
    r"|(no-)?unroll-loops|no-rtti|no-elide-constructors|gnu89-inline|template-depth=\d+"
    r"|constexpr-depth=\d+|short-enums))"
)
# They tune the machine code, or say what is so anyway.
_WITHOUT_EFFECT: Final = re.compile(
    r"-(g\w*(-\d)?|m(arch|tune|cpu|fpmath|cmodel|prefer-vector-width)=.*|m(no-)?(64|s?sse|avx|fma|bmi"
    r"|popcnt).*|x(Host|CORE.*|AVX.*)|ipo|pipe|s|static-lib.*|rdynamic|(no-)?pie|Wa,.*"
    r"|f(no-)?(pi[ce]|PI[CE]|lto.*|omit-frame-pointer|stack-.*|tree-.*|inline-.*|(un)?signed-.*"
    r"|strict-.*|math-errno|trapping-math|(non-call-)?exceptions|rtti|common|visibility.*|plt"
    r"|(function|data)-sections|diagnostics-.*|message-length=.*|fp-contract=.*|(slp-)?vectorize"
    r"|.*-loops?(-.*)?|loop-.*|align-.*|schedule-.*|expensive-optimizations|prefetch-.*|cf-protection.*"
    r"|associative-math|reciprocal-math|finite-math-only|fast-math|asynchronous-unwind-tables"
    r"|whole-program|coroutines|concepts|use-ld=.*|ipa-.*|gcse.*|optimize-sibling-calls))"
)
_REFUSED: Final = {
    r"-S|-save-temps.*": "does not produce x86 assembly",
    r"-pg?|--coverage|-f(profile|test-coverage).*": "has no profiler; time the program instead",
    r"-fsanitize=.*": "has no sanitizers; after a crash, 'why' names the line",
    r"-m(32|x32|16)": "compiles only 64-bit programs",
    r"-fopenacc|-acc|-foffload.*|-fopenmp-targets.*": "cannot compile for GPUs",
    r"-fopt-info.*|-[fq]opt-report.*": "has no optimisation reports",
    r"-nostd.*|-nostartfiles|-nodefaultlibs|-ffreestanding": "always uses the standard libraries",
}
_LEVELS: Final = {"": "1", "g": "1", "fast": "3", "s": "s", "z": "z", "0": "0", "1": "1", "2": "2"}


class Input(NamedTuple):
    """A file, or with `option` the value of -l or -L. `language` is what -x said."""

    name: str
    option: str = ""
    language: str = ""


@dataclass
class Options:
    inputs: list[Input] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    """For clang."""
    switches: set[str] = field(default_factory=set)
    """Those that the driver acts on itself, such as -c."""
    targets: list[str] = field(default_factory=list)
    linker: list[str] = field(default_factory=list)
    """The words of -Wl and -Xlinker."""
    output: str = ""
    dependency_file: str = ""
    standard: str = ""
    level: str = "0"
    language: str = ""


_SWITCHES: Final = re.compile(
    r"-([cEv]|MM?D?|shared|static|fsyntax-only|fopenmp|ansi|-version|-help"
    r"|dump(version|fullversion|machine))"
)


def parse(words: Sequence[str]) -> Options:
    options, rest = Options(), iter(words)
    for word in rest:
        if word == "-" or not word.startswith("-"):
            options.inputs.append(Input(word, language=options.language))
        elif not _take_flag(options, word):
            _take_valued(options, word, rest)
    return options


def _take_flag(options: Options, word: str) -> bool:
    word = re.sub(r"^-(qopenmp|fopenmp=\w+)$", "-fopenmp", word)
    if _SWITCHES.fullmatch(word):
        options.switches.add(word)
    elif level := re.fullmatch(r"-O(\d*|[sgz]|fast)", word):
        options.level = _LEVELS.get(level[1], "3")
        options.flags += _FAST_MATH.split() if level[1] == "fast" else []
    elif re.match(r"--?std=", word):
        options.standard = word.partition("=")[2]
    elif word in _TRANSLATED:
        options.flags += _TRANSLATED[word].split()
    elif word.startswith("-Wp,"):
        options.flags += [each for each in word.split(",") if each.startswith(("-D", "-U"))]
    elif word.startswith("-Wl,"):
        options.linker += word.split(",")[1:]
        named = [each for each in word.split(",") if each.startswith(("-l", "-L"))]
        options.inputs += [Input(each[2:], each[:2]) for each in named]
        if re.search(r"-\(|start-group|whole-archive", word):
            options.switches.add("--start-group")
    elif limit := re.fullmatch(r"-f(?:max-errors|error-limit)=(\d+)", word):
        options.flags += ["-ferror-limit", limit[1]]
    elif _PASSED.fullmatch(word):
        options.flags.append(word)
    elif not _WITHOUT_EFFECT.fullmatch(word):
        for pattern, reason in _REFUSED.items():
            if re.fullmatch(pattern, word):
                raise CommandError(f"error: {word}: the simulator {reason}")
        return False
    return True


def _take_valued(options: Options, word: str, rest: Iterator[str]) -> None:
    name = next((name for name in _WITH_VALUE if word.startswith(name)), None)
    if name is None:
        raise CommandError(f"error: unrecognized command-line option ‘{word}’")
    if not (value := word[len(name) :] or next(rest, "")):
        raise CommandError(f"error: {_LACKS.get(name, 'missing argument to')} ‘{name}’")
    match name:
        case "-o":
            options.output = value
        case "-x":
            options.language = "" if value == "none" else value
        case "-l" | "-L":
            options.inputs.append(Input(value, name))
        case "-MF":
            options.dependency_file = value
        case "-MT" | "-MQ":
            options.targets.append(value.replace("$", "$$") if name == "-MQ" else value)
        case "-Xlinker":
            options.linker.append(value)
        case "--param":
            pass
        case _:
            options.flags += [name, value]
