"""factor."""

import re

from simcore.shell.commands.support.declaring import command
from simcore.shell.commands.support.printing import only_prints, piped_unless_given
from simcore.shell.commands.support.words import curly
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.text import decode

_NUMBER = re.compile(r" *\+?([0-9]+)")
_MAX_DIGITS = 100


@command("factor", "print the prime factors of numbers", usage="[NUMBER]...")
@only_prints(piped_unless_given)
def factor(proc: Process, args: Args) -> int:
    status, data = 0, b"" if args.operands else proc.read_all("-")
    proc.charge(len(data) // 32)
    for word in args.operands or decode(data).split():
        proc.charge(5)
        found = _NUMBER.fullmatch(word)
        if found and len(found[1]) <= _MAX_DIGITS:
            number = int(found[1])
            proc.print(f"{number}:", *map(str, _prime_factors(proc, number)))
        else:
            problem = (
                "is too large for the simulator" if found else "is not a valid positive integer"
            )
            proc.error(f"{curly(word)} {problem}")
            status = 1
    return status


def _prime_factors(proc: Process, number: int) -> list[int]:
    """By trial division, so two huge factors end the command at the limit on computing."""
    factors, divisor = [], 2
    while divisor * divisor <= number:
        if number % divisor:
            divisor += 1
            if divisor % 10 == 0:
                proc.charge(1)
        else:
            factors.append(divisor)
            number //= divisor
    return [*factors, number] if number > 1 else factors
