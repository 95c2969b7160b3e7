"""The tests of `test`, `[` and `[[`."""

import operator
from collections.abc import Callable
from typing import Final

from simcore.shell.bash.code import Logic, Test
from simcore.shell.bash.expansion import Expander
from simcore.shell.bash.fields import QUOTED, as_pattern, as_text
from simcore.shell.bash.state import Shell
from simcore.shell.bash.tracing import trace
from simcore.shell.bash.variables import REFERENCE
from simcore.shell.fs import EXECUTE, READ, WRITE, Inode, Kind
from simcore.shell.patterns import compile_pattern
from simcore.shell.text import decode, encode

COMPARISONS: Final[dict[str, Callable[[int, int], bool]]] = {
    "-eq": operator.eq, "-ne": operator.ne, "-lt": operator.lt, "-le": operator.le,
    "-gt": operator.gt, "-ge": operator.ge,
}  # fmt: skip
_ACCESS: Final = {"-r": READ, "-w": WRITE, "-x": EXECUTE}
_MODE_BITS: Final = {"-u": 0o4000, "-g": 0o2000, "-k": 0o1000}


class BadRegexError(Exception):
    pass


def _is_set(sh: Shell, reference: str) -> bool:
    if reference.isascii() and reference.isdigit():
        return sh.special(reference) is not None
    found = REFERENCE.fullmatch(reference)
    if not found:
        return False
    if found[2] in ("@", "*"):
        value = sh.lookup(found[1])
        return value is not None and (isinstance(value, str) or bool(value.items))
    return sh.get(found[1], found[2] and sh.expand_subscript(found[2])) is not None


def _file_test(sh: Shell, test: str, inode: Inode) -> bool:
    if test in _ACCESS:
        return sh.proc.files.may(inode, _ACCESS[test])
    if inode.source.startswith("fd/") and test in ("-p", "-f", "-c"):
        fd = int(inode.source[3:12])
        stream = sh.proc.kernel.streams.entries.get(sh.proc.fds.get(fd, 0))
        return test == ("-c" if stream is None else "-f" if sh.proc.open_file(fd) else "-p")
    facts = {
        "-e": True, "-a": True, "-f": inode.is_file, "-d": inode.is_dir, "-s": inode.size > 0,
        "-L": inode.is_link, "-h": inode.is_link, "-c": inode.kind is Kind.DEVICE,
        "-p": inode.kind is Kind.FIFO, "-O": inode.owner == sh.proc.user,
        "-G": inode.owner == sh.proc.user,
    }  # fmt: skip
    return facts.get(test, bool(inode.mode & _MODE_BITS.get(test, 0)))


def unary_test(sh: Shell, test: str, operand: str) -> bool:
    match test:
        case "-n":
            return bool(operand)
        case "-z":
            return not operand
        case "-v":
            return _is_set(sh, operand)
        case "-o":
            return operand in sh.options
        case "-R":
            return "n" in sh.flags(operand)
        case "-t":
            return operand.isascii() and operand.isdigit() and sh.proc.isatty(int(operand[:9]))
    sh.charge(10)
    inode = sh.proc.files.find(operand, follow=test not in ("-L", "-h"))
    return inode is not None and _file_test(sh, test, inode)


def binary_test(sh: Shell, left: str, test: str, right: str) -> bool:
    """The tests on two strings or two files."""
    if test in ("=", "==", "!="):
        return (left == right) == (test != "!=")
    if test in ("<", ">"):
        return left < right if test == "<" else left > right
    sh.charge(15)
    first, second = sh.proc.files.find(left), sh.proc.files.find(right)
    if test == "-ef":
        return bool(first and second and first.number == second.number)
    newer, older = (first, second) if test == "-nt" else (second, first)
    return newer is not None and (older is None or newer.is_newer_than(older))


def matches(sh: Shell, pattern: str, text: str, extended: bool) -> bool:
    sh.charge(3)
    sh.charge_for_pattern(pattern)
    return compile_pattern(pattern, "nocasematch" in sh.options, extended).matches(text, sh.charge)


def _search(sh: Shell, text: str, pattern: str) -> bool:
    # RE2 takes a while to import, and few scripts need it.
    from simcore.shell.regex import RegexError, compile_posix, fuel_to_compile, group

    sh.charge(25)
    sh.charge_for_pattern(pattern, fuel_to_compile(pattern))
    try:
        regex = compile_posix(pattern, extended=True, ignore_case="nocasematch" in sh.options)
    except RegexError:
        raise BadRegexError from None
    data = encode(text)
    found = regex.search(data, sh.charge)
    groups = [group(data, found, number) for number in range(regex.groups + 1)] if found else []
    sh.assign_list("BASH_REMATCH", [*map(decode, groups)])
    return found is not None


def _protect_in_regex(text: str) -> str:
    return "".join("\\" + char if char in "\\.[]()*+?{}|^$" else char for char in text)


def evaluate(expander: Expander, test: Test | Logic, negation: str = "") -> bool:
    sh = expander.sh
    if isinstance(test, Logic):
        if test.operator == "!":
            return not evaluate(expander, test.terms[0], "! ")
        results = (evaluate(expander, term) for term in test.terms)
        return all(results) if test.operator == "&&" else any(results)
    symbol, left = test.operator, expander.text(test.operands[0])
    if len(test.operands) == 1:
        if "xtrace" in sh.options:
            trace(expander, f"[[ {negation}{symbol} {left or chr(39) * 2} ]]")
        return unary_test(sh, symbol, left)
    pieces = expander.pieces(test.operands[1])
    is_pattern = symbol in ("=", "==", "!=")
    if "xtrace" in sh.options:
        shown = as_pattern(pieces, lambda text: "".join("\\" + char for char in text))
        sides = left, shown if is_pattern else as_text(pieces)
        trace(expander, f"[[ {negation}{f' {symbol} '.join(s or chr(39) * 2 for s in sides)} ]]")
    if is_pattern:
        if all(kind == QUOTED for _, kind in pieces) and "nocasematch" not in sh.options:
            return binary_test(sh, left, symbol, as_text(pieces))
        return matches(sh, as_pattern(pieces), left, True) == (symbol != "!=")
    if symbol == "=~":
        return _search(sh, left, as_pattern(pieces, _protect_in_regex))
    if symbol in COMPARISONS:
        return COMPARISONS[symbol](sh.calculate(left), sh.calculate(as_text(pieces)))
    return binary_test(sh, left, symbol, as_text(pieces))
