"""Prompts as they are shown, and the output of `set -x`."""

from contextlib import suppress
from functools import lru_cache

from simcore.shell.bash import code
from simcore.shell.bash.code import Part
from simcore.shell.bash.errors import ShellError
from simcore.shell.bash.expansion import Expander
from simcore.shell.bash.parser import Parser
from simcore.shell.bash.prompt import decode_prompt
from simcore.shell.bash.scanner import ParseError
from simcore.shell.bash.variables import Elements, unpack_elements
from simcore.shell.fs import FsError
from simcore.shell.quoting import quote, single_quote


@lru_cache(maxsize=64)
def _parts(text: str) -> list[Part]:
    try:
        return Parser(text).rest_as_document()
    except ParseError:
        return [code.Quoted(text)]


def render_prompt(expander: Expander, variable: str) -> str:
    """May suspend the instruction, as any expansion may."""
    sh = expander.sh
    template = (sh.get(variable) or "")[:2000]
    if "\\" not in template and "$" not in template and "`" not in template:
        return template
    status, substituted = sh.status, sh.frame.substituted
    tracing = sh.options.pop("xtrace", False)
    try:
        return expander.text(_parts(decode_prompt(sh, template)))
    except ShellError as error:
        sh.report(str(error))
        return template
    finally:
        sh.status, sh.frame.substituted = status, substituted
        if tracing:
            sh.options["xtrace"] = True


def trace(expander: Expander, text: str) -> None:
    sh = expander.sh
    prefix = render_prompt(expander, "PS4")
    line = f"{prefix[:1] * (sh.trace_depth - 1)}{prefix}{text}\n"
    fd = sh.get("BASH_XTRACEFD") or ""
    with suppress(FsError):
        sh.proc.write(line, int(fd) if fd.isascii() and fd.isdigit() and len(fd) < 4 else 2)


def _elements_text(elements: Elements) -> str:
    return " ".join(
        ("" if key is None else f"[{single_quote(key)}]=") + single_quote(value)
        for key, _, value in elements
    )


def trace_command(expander: Expander, argv: list[str]) -> None:
    words = []
    for word in argv:
        head, marker, packed = word.partition("\0")
        if (elements := unpack_elements(marker + packed)) is not None:
            trace(expander, f"{head}({_elements_text(elements)})")
            head = head.rstrip("+=")
        words.append(quote(head))
    trace(expander, " ".join(words))
    if argv[0] in ("export", "readonly"):
        for name, equals, value in (word.partition("=") for word in argv[1:]):
            if equals and "\0" not in value:
                trace(expander, f"{name}={value and quote(value)}")
