"""Fair Tree's ranking of users by their shares and their usage."""

from math import inf
from operator import attrgetter
from typing import Final

from mypy_extensions import mypyc_attr

_LEVEL: Final = attrgetter("level_fs")


@mypyc_attr(serializable=True)
class Share:
    """A row of the fair-share tree. `user` is empty for an account."""

    def __init__(self, account: str, user: str, raw_shares: int) -> None:
        self.account = account
        self.user = user
        self.raw_shares = raw_shares
        self.children: list[Share] = []
        self.depth = 0
        self.raw_usage = 0.0
        self.norm_shares = 0.0
        self.norm_usage = 0.0
        self.effective_usage = 0.0
        self.fairshare = 0.0
        self.level_fs = 0.0


def rows_below(account: Share) -> list[Share]:
    """The account and all below it, each given its depth and its part of its parent's shares."""
    rows = [account]
    shares = sum([child.raw_shares for child in account.children])
    for child in account.children:
        child.depth = account.depth + 1
        child.norm_shares = child.raw_shares / shares if shares else 0.0
        rows += rows_below(child)
    return rows


def rank(rows: list[Share], users: int) -> None:
    """Work out the rest from each user's `raw_usage`. The first row is the root."""
    for row in reversed(rows):
        if not row.user:
            _compare_children(row)
    total, rows[0].effective_usage = rows[0].raw_usage, 1.0
    for row in rows[1:]:
        row.norm_usage = row.raw_usage / total if total else 0.0
    _rank(rows[0].children, users, users)


def _compare_children(account: Share) -> None:
    total = 0.0
    for child in account.children:
        total += child.raw_usage
    account.raw_usage = total
    for child in account.children:
        used = child.effective_usage = child.raw_usage / total if total else 0.0
        unused = inf if child.norm_shares else 0.0
        child.level_fs = child.norm_shares / used if used else unused


def _rank(siblings: list[Share], place: int, users: int) -> int:
    """Give users falling places, the least served first; tied accounts pool their members."""
    if len(siblings) > 1:
        siblings = sorted(siblings, key=_LEVEL, reverse=True)
    index = 0
    while index < len(siblings):
        level, people = siblings[index].level_fs, 0
        below: list[Share] = []
        while index < len(siblings) and (share := siblings[index]).level_fs == level:
            if share.user:
                share.fairshare = place / users
                people += 1
            below += share.children
            index += 1
        place = (_rank(below, place, users) if below else place) - people
    return place
