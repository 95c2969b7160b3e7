"""The subcommands that a mistyped one may have meant."""

from typing import Final

from simcore.shell.commands.git.names import LACKING, SUBCOMMANDS

_COMMON: Final = frozenset(
    """
    add bisect branch clone commit diff fetch grep init log merge mv pull push rebase reset
    restore rm show status switch tag
    """.split()  # noqa: SIM905
)
_REPLACED, _LEFT_OUT, _EXTRA, _TOO_FAR = 2, 1, 3, 6


def _distance(typed: str, name: str) -> int:
    """The cost of the slips that lead from the name to what was typed. A swap is free."""
    rows = [[_LEFT_OUT * column for column in range(len(name) + 1)]]
    for row, char in enumerate(typed):
        above, costs = rows[-1], [_EXTRA * (row + 1)]
        for column, wanted in enumerate(name):
            ways = [above[column] + _REPLACED * (char != wanted)]
            ways += above[column + 1] + _EXTRA, costs[-1] + _LEFT_OUT
            if row and column and (typed[row - 1], char) == (wanted, name[column - 1]):
                ways.append(rows[-2][column - 1])
            costs.append(min(ways))
        rows.append(costs)
    return rows[-1][-1]


def similar_to(typed: str) -> list[str]:
    """Common subcommands that it begins, and then the nearest of the others."""
    begun = sorted(name for name in _COMMON if name.startswith(typed))
    others = sorted({*SUBCOMMANDS, *LACKING, "help", "version"}.difference(begun))
    costs = {name: _distance(typed[:16], name) for name in others}
    least = min(costs.values())
    return begun + [name for name in others if costs[name] == least] if least < _TOO_FAR else []
