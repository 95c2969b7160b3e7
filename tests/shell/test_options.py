import fnmatch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcore.shell.options import Option, OptionError, OptionParser
from simcore.shell.patterns import compile_pattern, matches
from simcore.shell.text import decode, encode

OPTIONS = [
    *map(Option, ("-a --all", "-n --number=N", "--name=TEXT", "--color[=WHEN]", "-i[SUFFIX]"))
]


def test_options_are_found_in_every_spelling():
    args = OptionParser(OPTIONS).parse(
        ["-an3", "x", "--nu", "4", "--col", "y", "-i.bak", "--", "-a"]
    )
    assert args.options == [
        ("all", ""),
        ("number", "3"),
        ("number", "4"),
        ("color", ""),
        ("i", ".bak"),
    ]
    assert args.operands == ["x", "y", "-a"]


def test_in_order_parsing_stops_at_the_first_operand():
    assert OptionParser(OPTIONS, in_order=True).parse(["-a", "x", "-z"]).operands == ["x", "-z"]


@pytest.mark.parametrize(
    ("word", "complaint"),
    [
        ("-z", "invalid option -- 'z'"),
        ("-n", "option requires an argument -- 'n'"),
        ("--zz=1", "unrecognized option '--zz=1'"),
        ("--n", "option '--n' is ambiguous; possibilities: '--number' '--name'"),
        ("--al=1", "option '--all' doesn't allow an argument"),
        ("--nam", "option '--name' requires an argument"),
    ],
)
def test_complaints_are_those_of_getopt(word, complaint):
    with pytest.raises(OptionError) as raised:
        OptionParser(OPTIONS).parse([word])
    assert str(raised.value) == complaint


@given(st.binary().filter(lambda data: b"\xf4\x8f" not in data))
def test_any_bytes_survive_as_text_that_can_be_stored(data):
    assert encode(decode(data).encode().decode()) == data


@given(
    st.lists(st.sampled_from(["a", "b", "*", "?", "[ab]", "[!a]"]), max_size=7),
    st.text("abc", max_size=7),
)
def test_patterns_agree_with_fnmatch(pieces, text):
    pattern = "".join(pieces)
    ends = [end for end in range(len(text) + 1) if fnmatch.fnmatchcase(text[:end], pattern)]
    assert matches(pattern, text) == (len(text) in ends)
    for compiled in (compile_pattern(pattern), compile_pattern(f"@({pattern})", extended=True)):
        assert compiled.prefix(text, 0, longest=True) == max(ends, default=None)
        assert compiled.prefix(text, 0, longest=False) == min(ends, default=None)
