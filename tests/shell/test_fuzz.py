"""No input raises a Python exception, leaks a stream, or makes a lab that cannot be saved."""

from pathlib import Path
from random import Random

import pytest

import simcore.shell.builtins  # noqa: F401
from simcore.cluster.conf.builtin import builtin_cluster
from simcore.lab.driving import finish
from simcore.lab.inputs import AdvanceTo, EndOfInput, Interrupt, Line, Suspend
from simcore.lab.setup import Setup, create_lab
from simcore.shell.bash.builtin import BUILTINS
from simcore.shell.completion import complete
from simcore.shell.kernel import meters

SCRIPTS = [path.read_text() for path in sorted(Path(__file__).parents[1].glob("cases/bash/*.sh"))]
_SYNTAX = r"""
    ; & | && || ( ) { } (( )) [[ ]] [ ] < > >> <<E <<< >& <& 2>&1 <( $( ${ $(( ` ' " \ $' ! # =
    += * ? ~ , .. / : :- % ^ @ if then else fi for in do done while case esac ;; time select
    function f() $x ${a[@]} "$@" $1 =~ !! !$ {fd}> ${!x} ${#a} a=( x= a[ @( !( @Q -
"""
SYNTAX = [*_SYNTAX.split(), "\n", " ", " ", "\0", "\r"]
_WORDS = r"""
    x a m r a[1] a[-9] m[k] a[@] x=1 a=(1) m=([k]=v) r=x r=a[r] x+=y RANDOM IFS OPTIND PATH PS4
    f 0 1 2 -1 +1 08 99999999999999999999 1e999 1.5 '' ' ' ² é $'\xff' % %1 %% %s %d %f %*d
    '%(%F)T' $$ $! - -- -a -A -c -d -e -f -g -i -l -n -o -p -r -s -t -u -v -x +x -9 -N -O -S .
    .. / nosuch /dev/null EXIT ERR DEBUG RETURN USR1 INT CHLD STOP = -eq ! '(' ']' 'x[' 1/0 <&-
    >&- 2>&- </ <f 3>&1 & load avail use swap save restore gcc install create activate amdahl
    env list remove
"""
WORDS = _WORDS.split()
COMMANDS = [*sorted(BUILTINS), "bash", "module", "ml", "conda", "pip", "venv", "/usr/bin/kill"]


def soup(random):
    pieces = (
        random.choice(random.choice((SYNTAX, SYNTAX, WORDS))) for _ in range(random.randint(1, 9))
    )
    return random.choice(("", " ")).join(pieces)


def builtin_calls(random):
    calls = [
        " ".join([random.choice(COMMANDS), *random.choices(WORDS, k=random.randint(0, 4))])
        for _ in range(random.randint(1, 3))
    ]
    wrapper = random.choice(
        ("{}", "{}", "f() {{ {}\n}}; f", "for x in 1 2; do {}\ndone", "echo $({})")
    )
    return wrapper.format("\n".join(calls))


def damaged_script(random):
    text = random.choice(SCRIPTS)
    for _ in range(random.randint(1, 4)):
        at = random.randrange(len(text))
        text = text[:at] + random.choice((*SYNTAX, *WORDS)) + text[at + random.randint(0, 3) :]
    return text


def session(seed):
    random = Random(seed)
    lab, _ = create_lab(Setup(builtin_cluster("campus")))
    for _ in range(25):
        text = random.choice((soup, builtin_calls, builtin_calls, damaged_script))(random)
        complete(lab.world.kernel, text[: random.randrange(60)])
        if random.random() < 0.4:
            text = "bash -c '" + text.replace("'", "'\\''") + "'"
        after = random.choices(
            (Interrupt(), Suspend(), EndOfInput(), AdvanceTo(lab.now + 900)), k=2
        )
        for given in (Line(text), *after, Interrupt()):
            finish(lab, given)
            if random.random() < 0.2:
                lab = lab.copy()
    kernel = lab.world.kernel
    held = {stream for proc in kernel.processes.values() for stream in proc.fds.values()}
    assert set(kernel.streams.entries) <= held


@pytest.mark.parametrize("seed", range(20))
def test_random_input_is_survived(seed, monkeypatch):
    monkeypatch.setattr(meters, "LINE_ALLOWANCE", 50_000)
    session(seed)
