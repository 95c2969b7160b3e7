"""An application's command line, read as its declaration says."""

import math
from collections.abc import Mapping

from simcore.programs.application import Application, Argument, Value
from simcore.shell.command import Command, UsageError
from simcore.shell.options import Args, Option


def _key(argument: Argument) -> str:
    return argument.name.replace("-", "_")


def _option(argument: Argument) -> Option:
    value = {"flag": "", "text": "=TEXT"}.get(argument.type, "=NUMBER")
    short = f"-{argument.short} " if argument.short else ""
    return Option(f"{short}--{argument.name}{value}", argument.help or argument.name)


def describe(app: Application) -> Command:
    """For parsing and for --help; it is never run."""
    operands = [
        operand.name.upper() if _fallback(app, operand, {}) is None else f"[{operand.name.upper()}]"
        for operand in app.operands
    ]
    options = [_option(option) for option in app.options]
    if all(option.short != "h" and option.name != "help" for option in app.options):
        options.append(Option("-h --help", "show this help"))
    return Command(
        app.name,
        app.summary or "a simulated program",
        lambda proc, args: 0,
        " ".join(["[OPTION]...", *operands]),
        options,
        version=f"{app.name} {app.version}",
    )


def declared_words(app: Application, words: list[str]) -> list[str]:
    """Without the options that the application passes over."""
    if not app.any_arguments:
        return words
    parser = describe(app).parser
    return [w for w in words if not w.startswith("-") or parser.find(w.partition("=")[0])]


def _converted(argument: Argument, text: str) -> Value:
    if argument.type == "text":
        return text[:4096]
    if argument.type == "flag":
        return text.lower() not in ("0", "false", "no")
    try:
        number = int(text) if argument.type == "integer" else float(text)
    except ValueError:
        number = math.inf
    low = -1e12 if argument.minimum is None else argument.minimum
    high = 1e12 if argument.maximum is None else argument.maximum
    if not low <= number <= high:
        raise UsageError(f"invalid value for {argument.name}: '{text}'")
    return number


def _fallback(app: Application, argument: Argument, env: Mapping[str, str]) -> Value | None:
    if argument.variable and env.get(argument.variable):
        return _converted(argument, env[argument.variable])
    return app.parameters.get(_key(argument), argument.default)


def read_values(app: Application, args: Args, env: Mapping[str, str]) -> dict[str, Value]:
    """The value of every argument. Raises UsageError."""
    if len(args.operands) > len(app.operands) and not app.any_arguments:
        raise UsageError(f"unexpected argument '{args.operands[len(app.operands)]}'")
    given = {option.name: args[option.name] for option in app.options if option.name in args}
    given |= {
        operand.name: word for operand, word in zip(app.operands, args.operands, strict=False)
    }
    values = {}
    for argument in (*app.options, *app.operands, *app.variables):
        word = given.get(argument.name)
        value = _fallback(app, argument, env) if word is None else _converted(argument, word)
        if value is None and argument in app.operands:
            raise UsageError(f"missing {argument.name.upper()}")
        unset: Value = {"flag": False, "text": ""}.get(argument.type, 0)  # type: ignore[assignment]
        values[_key(argument)] = unset if value is None else value
    return values
