"""Names the cells of a delimited row. Sacct quotes nothing, so free text may hold the delimiter."""

import re
from typing import Final, TypeAlias

Row: TypeAlias = dict[str, str]

_FREE_TEXT: Final = {
    *("jobname", "workdir", "submitline", "constraints", "extra", "container"),
    *("comment", "admincomment", "systemcomment", "stdin", "stdout", "stderr"),
}
# With --delimiter=, these hold the delimiter too, as do all that begin with "tres".
_LISTS: Final = {"partition", "nodelist", "alloctres", "reqtres", "flags", "licenses"}
_COUNT: Final = r"(\d[\d.]*[kmg]?)?"
_DURATION: Final = r"([\d:.-]+|unlimited|partition_limit|invalid)?"
_PATTERNS: Final = {
    **dict.fromkeys(("submit", "eligible", "start", "end"), r"(\d.*|unknown|none)?"),
    **dict.fromkeys(("nnodes", "allocnodes", "reqnodes", "ncpus", "alloccpus", "reqcpus"), _COUNT),
    **dict.fromkeys(("uid", "gid", "priority", "elapsedraw", "cputimeraw"), r"\d*"),
    **dict.fromkeys(("elapsed", "timelimit", "timelimitraw", "suspended", "planned"), _DURATION),
    **dict.fromkeys(("cputime", "totalcpu", "systemcpu", "usercpu"), _DURATION),
    **dict.fromkeys(("jobid", "jobidraw"), r"\d.*"),
    **dict.fromkeys(("user", "group", "account", "qos", "cluster"), r"[\w.@$-]*"),
    **dict.fromkeys(("alloctres", "reqtres"), r"([\w/:.@-]+=[\w.]+,?)*"),
    **dict.fromkeys(("exitcode", "derivedexitcode"), r"(\d+:\d+)?"),
    "reqmem": r"([\d.]+[kmgtp]?[cn?]?)?",
    "state": r"[a-z_ ]+( by \d+)?\+?",
    "partition": r"[\w.,-]*",
    "constraints": r"[\w&|*\[\]().,:+-]*",
    "workdir": r"(/.*)?",
}
_SHAPES: Final = {name: re.compile(text, re.I | re.S) for name, text in _PATTERNS.items()}
_MOST_SURPLUS: Final = 200

KNOWN_COLUMNS: Final = frozenset((*_SHAPES, *_FREE_TEXT))

# Ways to read a row's first columns: how many cells fit their shapes, and the cells themselves.
_Readings: TypeAlias = tuple[int, dict[tuple[str, ...], tuple[str, ...]]]


class Columns:
    def __init__(self, names: list[str], delimiter: str) -> None:
        self._names, self._delimiter = names, delimiter
        self.free = [
            column
            for column, name in enumerate(names)
            if name in _FREE_TEXT or (delimiter == "," and (name in _LISTS or name[:4] == "tres"))
        ]

    def row(self, cells: list[str]) -> Row | None:
        """Surplus cells go to the free-text columns, in the way that the other columns fit best.

        None if two ways fit equally well, and differ in more than free text.
        """
        surplus = len(cells) - len(self._names)
        if not surplus:
            return dict(zip(self._names, map(str.strip, cells), strict=True))
        if surplus > _MOST_SURPLUS:
            return None
        best: dict[int, _Readings] = {0: (0, {(): ()})}  # by the surplus cells used so far
        for column in range(len(self._names)):
            best = self._extended(best, cells, column, surplus)
        ways = list(best[surplus][1].values()) if surplus in best else []
        return dict(zip(self._names, ways[0], strict=True)) if len(ways) == 1 else None

    def _extended(
        self, best: dict[int, _Readings], cells: list[str], column: int, surplus: int
    ) -> dict[int, _Readings]:
        name, longer = self._names[column], dict[int, _Readings]()
        shape = _SHAPES.get(name)
        telling = shape is not None and name not in _FREE_TEXT
        # Those that used more come last, and so win a tie: the earlier free text takes the cells.
        for used, (fitting, ways) in sorted(best.items()):
            for until in range(used, surplus + 1) if column in self.free else (used,):
                cell = self._delimiter.join(cells[column + used : column + until + 1]).strip()
                if shape and not shape.fullmatch(cell):
                    continue
                score = fitting + bool(shape and cell)
                if until not in longer or longer[until][0] < score:
                    longer[until] = score, {}
                if longer[until][0] == score:
                    # Two ways are enough to know that there is no single one.
                    for key, way in list(ways.items())[:2]:
                        longer[until][1][(*key, cell) if telling else key] = (*way, cell)
        return longer
