"""Each `$ LINE` in tests/cases/lines must print what follows it, as the real tools did."""

from pathlib import Path

import pytest

CASES = [
    pytest.param(line, output.removesuffix("\n\\ No newline\n"), id=f"{path.stem}-{number}")
    for path in sorted((Path(__file__).parents[1] / "cases" / "lines").glob("*.txt"))
    for number, case in enumerate(f"\n{path.read_text()}".replace("\n$ ", "\n\0").split("\0")[1:])
    for line, _, output in [case.partition("\n")]
]


@pytest.mark.parametrize(("line", "output"), CASES)
def test_it_prints_what_was_recorded(make_host, line, output):
    # The cases with large data take too many turns to be saved after each.
    is_large = any(word in line for word in ("0M", "2G", "0000"))
    assert make_host(restoring=not is_large).run(line) == output
