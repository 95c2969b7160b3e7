"""No arguments and no input make a command raise a Python exception."""

from random import Random

import pytest

from simcore.shell.command import CommandTable
from simcore.shell.commands import COMMANDS
from simcore.shell.quoting import single_quote

ROUNDS = 12
FIXTURE = r"""
printf 'b 2\na 10\n\nc\t1.5,x' >f; printf '\xff\0\x1f\x8b\n' >bin; : >z; mkdir -p d/e locked
ln -s f link; ln -s nowhere dangling; ln -s loop loop; echo x >d/g; echo y >secret
tar cf t.tar d f; gzip -k f; chmod 0 locked secret
"""
WORDS = r"""
f f f bin z d d/ d/e link dangling loop locked locked/x secret t.tar f.gz . .. / - -- missing a/b
/dev/null /dev/full /dev/stdin /dev/fd/7 /proc/meminfo /usr/bin/ls /tmp 0 1 2 -1 +2 1.5 1e99 1,2
1-3 2.1 99999999999999999999999 ² ٣ é % %s %f %5 %999Y +%N \ \1 [ [a- a-z ( ) ! * {} ; + = A=b :
::: :::: 1K l/2 u+x 777 -name -exec -size -printf -perm -newer -mmin -regex -o echo true @1e9
9999-12-31 0001-01-01 p s/a/b/ {print} print(1) , ^ | 1,1n x1 long-iso
""".split()  # noqa: SIM905
WORDS += ["", " ", "\n", "a b", "\U0010ffff", "x" * 300, "9" * 5000]
TABLE = CommandTable(COMMANDS)
NAMES = [name for name in TABLE if TABLE[name].name == name and "absent" not in COMMANDS[name]]


def random_line(name, random):
    words = []
    for _ in range(random.randrange(5)):
        if TABLE[name].options and random.random() < 0.45:
            option = random.choice(TABLE[name].options)
            value = random.choice(WORDS) if option.value_name else None
            if option.names:
                words.append(f"--{option.names[0]}" + ("" if value is None else f"={value}"))
            else:
                words += [f"-{option.letters[0]}", *([] if value is None else [value])]
        else:
            words.append(random.choice(WORDS))
    source = random.choice(["<f", "<bin", "<z", "<&-", "<d", "<f >/dev/full", "<f >&-"])
    return f"/usr/bin/{name} {' '.join(map(single_quote, words))} {source}"


def run_briefly(host, line):
    host.run(FIXTURE)
    host.kernel.start_shell(["bash", "-c", line], user="student", host="login1")
    host.kernel.run(30_000)
    host.kernel.take_events()
    host.restore()


@pytest.mark.parametrize("name", NAMES)
def test_any_arguments_end_in_a_status_or_a_state_that_can_be_saved(make_host, name):
    random = Random(name)
    for _ in range(ROUNDS):
        host = make_host(tty=random.random() < 0.2)
        run_briefly(host, random_line(name, random))
        assert host.status is not None or host.kernel.processes
