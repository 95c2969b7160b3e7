"""Groups of ranks, and info objects."""

from mpi4py._errors import MPIError
from mpi4py._requests import PROC_NULL, UNDEFINED

IDENT, CONGRUENT, SIMILAR, UNEQUAL = range(4)


class Group:
    """`members` are ranks of the world."""

    world_rank = 0

    def __init__(self, members=()):
        self.members, self.size = list(members), len(members)

    @property
    def rank(self):
        return self._find(Group.world_rank)

    def _find(self, member):
        return self.members.index(member) if member in self.members else UNDEFINED

    def Get_size(self):
        return self.size

    def Get_rank(self):
        return self.rank

    def Incl(self, ranks):
        if not all(0 <= rank < self.size for rank in ranks):
            raise MPIError("MPI_ERR_RANK: invalid rank")
        return Group([self.members[rank] for rank in ranks])

    def Excl(self, ranks):
        return self.Difference(self.Incl(ranks))

    def Range_incl(self, ranges):
        whole = (map(int, each) for each in ranges)
        spans = (range(first, last + (1 if step > 0 else -1), step) for first, last, step in whole)
        return self.Incl([rank for span in spans for rank in span])

    def Range_excl(self, ranges):
        return self.Difference(self.Range_incl(ranges))

    def Union(self, other):
        return Group(self.members + other.Difference(self).members)

    def Intersection(self, other):
        return Group([each for each in self.members if each in other.members])

    def Difference(self, other):
        return Group([each for each in self.members if each not in other.members])

    def Translate_ranks(self, ranks=None, group=None):
        ranks = range(self.size) if ranks is None else ranks
        find = int if group is None else group._find  # without a group, into the world
        return [rank if rank == PROC_NULL else find(self.members[rank]) for rank in ranks]

    def Compare(self, other):
        if self.members == other.members:
            return IDENT
        return SIMILAR if set(self.members) == set(other.members) else UNEQUAL

    def Dup(self):
        return Group(self.members)

    def Free(self):
        pass

    Intersect, free = Intersection, Free


GROUP_EMPTY, GROUP_NULL = Group(), Group()


class Info(dict):
    """Hints, which change nothing here."""

    @classmethod
    def Create(cls, items=()):
        return cls(items)

    Set, Get, Delete, Get_nkeys = dict.__setitem__, dict.get, dict.__delitem__, dict.__len__

    def Get_nthkey(self, n):
        return list(self)[n]

    def Dup(self):
        return Info(self)

    def Free(self):
        self.clear()


INFO_NULL, INFO_ENV = Info(), Info()
