"""Loops take the cycles that the latencies and rates of their instructions come to."""

import pytest

from simcore.lab.inputs import SaveFile
from tests.shell.conftest import Seat

GIGAHERTZ = 3.25
CYCLES = {
    "s += a[i]": 2.5,
    "s = s * 0.5 + a[i]": 6,
    "s = a[i] / (s + 2)": 16,
    "b[i] = a[i] / s": 5,
    "b[i] = __builtin_fabs(a[i])": 1.25,
    "h = h * 31337 + 1": 4,
    "h += i % n": 6,
    "total += a[i]": 10.5,
}
SOURCE = """#include <stdio.h>
#include <time.h>
double a[9000], b[9000], s = 3; volatile double total; unsigned h;
long now(void) { struct timespec t; timespec_get(&t, TIME_UTC); return t.tv_nsec; }
#define TIME(turn) began = now(); for (int i = 0; i < 9000 / n; i++) turn; \\
    printf("%f\\n", (now() - began) / 9e3);
int main(int n, char **argv) { long began;
"""


@pytest.mark.parametrize("extra", ["", "int fork(void), (*volatile keep)(void) = fork;"])
def test_a_loop_goes_as_fast_as_its_chain_and_its_units_allow(extra):
    seat, loops = Seat(), "".join(f"TIME({turn})" for turn in CYCLES)
    seat.run(SaveFile("a.c", f"{SOURCE}{loops}}}{extra}".encode()))
    cycles = [float(each) * GIGAHERTZ for each in seat.run("gcc -O2 a.c; ./a.out").split()]
    assert dict(zip(CYCLES, cycles, strict=True)) == pytest.approx(CYCLES, rel=0.15)
