"""Random programs end with a status, and never with an exception of the simulator's own."""

from random import Random

import pytest

from simcore.shell.commands.awk.syntax import BUILTINS
from simcore.shell.quoting import single_quote

AWK_VALUES = [
    "x", "a", "a[1]", "a[x][2]", "$1", "$x", "NF", "NR", "FS", "RS", "OFMT", "ARGV", "-1",
    "0", "2.5", "1e308*9", "log(-1)", '""', '"%c"', '"%*d"', '"%.3x"', '"\\\\&"', '"\\377"', '"("',
    "/a*/", "(getline)", '(getline x < "-")', "f(x)", "f(a)",
]  # fmt: skip
AWK_FORMS = [
    *(
        f"(@ {operator} @)"
        for operator in ("+", "/", "%", "^", "<", "~", "&&", "in", "=", "+=", "")
    ),
    *(f"{name}({', '.join('@' * n)})" for name, (n, _) in BUILTINS.items()),
    *(f"{name}({', '.join('@' * min(n, 4))})" for name, (_, n) in BUILTINS.items()),
]
AWK_STATEMENTS = ["@", "print @, @", "printf @, @", "delete @", "for (k in a) @", "@++", "exit @"]
SED_WORDS = [
    *"pdDnNgGhHxlqz=PF{}!;;;,$12\n", "/a/", "//", "0~2", "+1", "s/a*/&\\u&/g", "s//\\1/", "y/a/é/",
    "s/\\(.\\)\\1\\>/\\n/2", "a x\n", "c\\", "i\\\n", "r f\n", "R -\n", "w f\n", "T;", "s/[",
]  # fmt: skip
INPUT = "printf 'aa b\\n\\n1 é\\377'"


def filled(random, form, depth):
    def part():
        is_leaf = not depth or random.random() < 0.5
        return random.choice(AWK_VALUES) if is_leaf else filled(random, random.choice(AWK_FORMS), 0)

    first, *rest = form.split("@")
    return first + "".join(part() + text for text in rest)


@pytest.mark.parametrize("seed", range(10))
def test_awk(make_host, seed):
    random, host = Random(seed), make_host()
    for _ in range(60):
        body = "; ".join(filled(random, form, 1) for form in random.choices(AWK_STATEMENTS, k=2))
        program = single_quote(f"function f(p) {{return p}} {{{body}}}")
        host.run(f"{INPUT} | awk {program}")
        assert host.status is not None, program
        host.restore()


@pytest.mark.parametrize("seed", range(5))
def test_sed(make_host, seed):
    random, host = Random(seed), make_host()
    for _ in range(100):
        script = single_quote("".join(random.choices(SED_WORDS, k=random.randint(1, 4))))
        host.run(f"{INPUT} | sed {script}")
        assert host.status is not None, script
