import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcore.cluster import hostlists, nodesets
from simcore.errors import InputError

sets = st.sets(st.integers(0, 30))


@given(sets, sets, st.integers(1, 12))
def test_node_sets_behave_as_sets(one, other, wanted):
    a, b = nodesets.of(one), nodesets.of(other)
    assert (list(nodesets.members(a)), nodesets.count(a)) == (sorted(one), len(one))
    assert nodesets.intersect(a, b) == nodesets.of(one & other)
    assert nodesets.union(a, b) == nodesets.of(one | other)
    assert nodesets.subtract(a, b) == nodesets.of(one - other)
    assert nodesets.first(a, wanted) == nodesets.of(sorted(one)[:wanted])
    edges = list(a)
    taken = nodesets.take_first(edges, wanted)
    assert taken == (nodesets.first(a, wanted) if len(one) >= wanted else ())
    assert tuple(edges) == nodesets.subtract(a, taken)
    nodesets.toggle(edges, taken)
    assert tuple(edges) == a


@pytest.mark.parametrize(
    "text", ["node[01-03,07],gpu1", "n[8-11]", "login,n[099-101]", "r1n[1-2],r2n[1-2]", "a1,b,a2"]
)
def test_host_lists_survive_a_round_trip(text):
    assert hostlists.compress(hostlists.expand(text)) == text


def test_a_name_may_have_two_brackets():
    assert hostlists.expand("r[1-2]n[08-09]") == ["r1n08", "r1n09", "r2n08", "r2n09"]


@pytest.mark.parametrize("text", ["n[1-3", "n[3-1]", "n[a]", "n[]", "n]", "n[1-999999999999]"])
def test_bad_host_lists_are_refused(text):
    with pytest.raises(InputError, match="host list"):
        hostlists.expand(text)
