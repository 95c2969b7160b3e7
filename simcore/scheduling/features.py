"""Constraints on node features: `a&b`, `a|b`, `(a|b)&c`, `[a|b]` and `[a*2&b*1]`."""

import re
from typing import Final

from simcore.cluster import nodesets
from simcore.cluster.nodes import NodeTable
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.refusals import Refusal, RefusedError

_TOKEN: Final = re.compile(r"\*[0-9]{1,9}|[^&|,()\[\]*]+|.")
_MAX_DEPTH: Final = 8


class Constraint:
    """The nodes that a constraint allows. Operators apply from left to right, as in Slurm."""

    def __init__(self, text: str, table: NodeTable) -> None:
        self.alternatives: tuple[NodeSet, ...] = ()
        self.quotas: tuple[tuple[NodeSet, int], ...] = ()
        self._text = text
        self._table = table
        self._tokens = ["", *reversed(_TOKEN.findall(text))]
        self.nodes = self._expression("", 0)

    def _expression(self, closer: str, depth: int) -> NodeSet:
        terms = [nodes := self._term(depth)]
        either = False
        while (token := self._tokens.pop()) != closer:
            if token not in ("&", ",", "|"):
                raise self._invalid()
            either |= token == "|"
            terms.append(self._term(depth))
            nodes = (nodesets.union if token == "|" else nodesets.intersect)(nodes, terms[-1])
        if not depth and len(self.quotas) > 1 and "[" not in self._text:
            raise self._invalid()  # several counts need brackets
        if closer == "]" and either:
            self.alternatives = tuple(terms)
        return nodes

    def _term(self, depth: int) -> NodeSet:
        token = self._tokens.pop()
        if token in ("(", "[") and depth < _MAX_DEPTH:
            nodes = self._expression(")" if token == "(" else "]", depth + 1)
        else:
            spans = [span for group, span in self._table.spans if token in group.features]
            if not spans:
                raise self._invalid()
            nodes = nodesets.join(spans)
        if self._tokens[-1][:1] == "*" and (count := self._tokens[-1][1:]):
            self._tokens.pop()
            self.quotas += ((nodes, int(count)),)
            return self._table.all
        return nodes

    def _invalid(self) -> RefusedError:
        return RefusedError(Refusal.INVALID_FEATURE, self._text)
