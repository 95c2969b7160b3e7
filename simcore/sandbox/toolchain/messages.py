"""Words what clang and its linker say as gcc and GNU ld do, where students search for the text."""

import re
from collections.abc import Iterator, Mapping
from typing import Final

LINK_FAILED: Final = "collect2: error: ld returned 1 exit status\n"
_LD: Final = "/usr/bin/ld: "
_COLOUR: Final = r"(?:\x1b\[[\d;]*m)*"
_NO_MAIN: Final = (
    f"{_LD}/usr/lib/gcc/crt1.o: in function `_start':\n(.text+0x17): undefined reference to `main'"
)
_IMPOSSIBLE: Final = {
    "use posix_spawn, only fork and exec,": "posix_spawnp?",
    "use a network": "socket|connect|bind|listen|accept|getaddrinfo|gethostbyname",
    "load a library while it runs": "dl(open|sym|close|error)",
    "use System V's semaphores or queues": "sem(get|op|ctl)|msg(get|snd|rcv|ctl)",
}
_NESTED: Final = "note: is a '}' missing above? The simulator cannot nest functions, as GNU C can"
_IN_C: Final = {
    r"use of undeclared identifier '(\w+)'": r"'\1' undeclared (first use in this function)",
    r"call to undeclared (?:library )?function '(\w+)'[^\n\x1b]*?( \[-W)": (
        r"implicit declaration of function '\1'\2"
    ),
    r"(function definition is not allowed here.*\n(?:.* \|.*\n)*)": rf"\1{_NESTED}\n",
}
_IN_CXX: Final = {
    r"use of undeclared identifier '(\w+)'": r"'\1' was not declared in this scope",
    r"no member named '(\w+)' in namespace '(\w+)'": r"'\1' is not a member of '\2'",
}
# gcc lets a constant change its sign, as in `char c = 200`.
_CONVERSION: Final = re.compile(
    r"(?m)^.*warning: .*changes value from (\d+) to (-\d+) \[-Wconstant-conv.*\n(?:.* \|.*\n)*"
)


def _unless_only_of_sign(warning: re.Match[str]) -> str:
    return "" if int(warning[1]) - int(warning[2]) in (1 << 8, 1 << 16) else warning[0]


def of_compiler(text: str, *, is_cxx: bool) -> str:
    text = text.replace("unexpected '#pragma omp ...' in program", "ignoring '#pragma omp'")
    text = text.replace("source-uses-openmp]", "unknown-pragmas]")
    text = _CONVERSION.sub(_unless_only_of_sign, text)
    for pattern, wording in (_IN_CXX if is_cxx else _IN_C).items():
        text = re.sub(pattern, wording, text)
    text = re.sub(r"(?m)^\d+ (warning|error)s?( and \d+ errors?)? generated\.\n", "", text)
    text, missing = re.subn(
        rf"(fatal error: {_COLOUR})'(.*)' file not found", r"\1\2: No such file or directory", text
    )
    return text + "compilation terminated.\n" * missing


def of_crash(assertion: str) -> str:
    """Why clang has crashed, given the check of its own that failed, if one did."""
    if "constraint" in assertion:
        return "error: the simulator cannot assemble x86 code"
    if assertion:
        return "error: a fault in the simulator's compiler keeps it from compiling this"
    return "too large or too deeply nested for this compiler"


def of_linker(text: str, names: Mapping[str, str]) -> str:
    """`names` gives the paths that the linker was told as the user knows them."""
    for path in sorted(names, key=len, reverse=True):
        text = text.replace(path, names[path])
    reports = re.split(r"(?m)^wasm-ld: (?:error|warning): ", text)
    lines = [line for report in reports if report.strip() for line in _reworded(report.strip())]
    return "".join(f"{line}\n" for line in dict.fromkeys(lines))


def _reworded(report: str) -> Iterator[str]:
    if found := re.fullmatch(r"(.*): undefined symbol: (.*)", report):
        file, symbol = found[1], found[2].replace("std::__1::", "std::")
        yield _NO_MAIN if symbol == "main" else f"{_LD}{file}: undefined reference to `{symbol}'"
        for what, symbols in _IMPOSSIBLE.items():
            if re.fullmatch(symbols, symbol):
                yield f"{_LD}note: {symbol}: a compiled program cannot {what} in the simulator"
    elif found := re.fullmatch(r"duplicate symbol: (.*)\n.* in (.*)\n.* in (.*)", report):
        symbol = re.sub(r"__main_.*|__original_main", "main", found[1])
        yield f"{_LD}{found[3]}: multiple definition of `{symbol}'; {found[2]}: first defined here"
    elif found := re.fullmatch(r"unable to find library (.*)", report):
        yield f"{_LD}cannot find {found[1]}: No such file or directory"
    elif found := re.fullmatch(r"cannot open (?!output file)(.*?): (.*)", report):
        yield f"{_LD}cannot find {found[1]}: {found[2]}"
    elif found := re.fullmatch(r"unknown file type: (.*)|(.*): not a relocatable.*", report):
        yield f"{found[1] or found[2]}: file not recognized: file format not recognized"
    elif found := re.fullmatch(r".* mismatch: (.*)\n.* in (.*)\n.* in (.*)", report):
        yield f"{_LD}{found[2]} and {found[3]} disagree about the type of `{found[1]}'"
        yield f"{_LD}note: declare it in a header that both include"
    else:
        yield _LD + report
