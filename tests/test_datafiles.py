import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Struct

from simcore.datafiles import FileError, read_yaml
from simcore.units import HOUR, MINUTE, parse_span


class Item(Struct, forbid_unknown_fields=True):
    size: int


class Order(Struct, forbid_unknown_fields=True):
    listed: list[Item] = []
    named: dict[str, Item] = {}


def read(text):
    return read_yaml(text.encode(), "order.yaml").convert(Order)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("listed:\n- size: 1\n- size: big\n", "3: size: Expected a whole number, got text"),
        ("named:\n  a: {size: 1}\n  b: {size: 1,\n    sise: 2}\n", "4: Unknown key `sise`"),
        ("listed: []\nlisted: []\n", "2: `listed` is given twice"),
        ("listed:\n- size: {{ n }}\n", "2: a value that starts with {{ needs quotes around it"),
        ("listed:\n\t- size: 1\n", "2: not valid YAML: indent with spaces"),
        ("listed: []\n---\nnamed: {}\n", "3: a second document"),
        ("listed: " + "[" * 40 + "]" * 40, "1: more than"),
    ],
)
def test_a_mistake_gets_its_line_and_cause(text, message):
    with pytest.raises(FileError) as caught:
        read(text)
    assert str(caught.value).startswith(f"order.yaml:{message}")


def test_aliases_work_but_cannot_multiply_without_end():
    assert read("listed: [&one {size: 1}, *one]").listed == [Item(1), Item(1)]
    bomb = "a0: &a0 [1]\n" + "".join(
        f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(9)
    )
    with pytest.raises(FileError, match="more than 50,000 values"):
        read(bomb)


def test_times_and_padded_numbers_stay_text():
    assert read_yaml(b"[7:00, 007, 7, 1.5, TRUE, '7']", "a").data == [
        "7:00",
        "007",
        7,
        1.5,
        True,
        "7",
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    assert read_yaml("a: é\r\nb: |\r\n  x\r\n".encode(encoding), "a").data == {"a": "é", "b": "x\n"}


@given(st.text("listednamsz:-[]{},&*'\"\n 1?!|>", max_size=30))
def test_any_text_gives_an_order_or_a_file_error(text):
    try:
        assert isinstance(read(text), Order)
    except FileError as error:
        assert error.problems[0].file == "order.yaml"  # noqa: PT017


@pytest.mark.parametrize(
    "written", ["2:48:00", "2h48m", "2 h 48 min", "168 Minutes", "2.8h", 10080]
)
def test_a_span_can_be_written_in_many_ways(written):
    assert parse_span(written) == 2 * HOUR + 48 * MINUTE


@pytest.mark.parametrize(("written", "cause"), [("2:48", "hours or minutes"), ("168", "such as")])
def test_an_ambiguous_span_is_refused(written, cause):
    with pytest.raises(ValueError, match=cause):
        parse_span(written)
