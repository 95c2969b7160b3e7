"""No arguments and no input make a command raise a Python exception."""

from random import Random

import pytest

from simcore.shell.catalog import declared_in
from simcore.shell.command import CommandTable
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
COMMANDS = declared_in("simcore.shell.commands")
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


LANGUAGES = {
    "bc -l <<<{}": "1 0 .5 2.25 F 99999 + - * / % ^ ( ) { } [ ] ; = += ++ < ! && x scale obase "
    'ibase sqrt( e( l( s( a( f( , " if( else while( for( define return auto print break \n /*',
    "date -d {}": "2024 1 31 99 - + : / T @ . , jan mon next last ago days month year pm utc z",
    "grep -E {} f": r"a . * + ? { } 1 , ( ) | [ ] ^ $ - \ \1 \< \w [:alpha:] [: é",
    "grep -ow {} f": r"a . * \+ \{ \} 1 , \( \) \| [ ] ^ $ - \ \> [= =] é",
    "tr {} '[x*]' <f": r"a z - [ ] : * = \ 0 7 9 \n [:upper:] [:x:] é",
    "seq -f {} 2": "% %% - + 0 # ' 5 . 999 g f e d",
    "stat -c {} f": "% - 0 999 n s N y é \n",
    "find . -printf {}": "% - 999 p T @ + Y P \\ n é",
    "chmod {} f": "u g a + - = r w X s t , 0 7 8",
}


@pytest.mark.parametrize("template", LANGUAGES)
def test_any_text_in_a_small_language_ends_in_a_status(host, template):
    random, pieces = Random(template), LANGUAGES[template].split(" ")
    host.run(FIXTURE)
    for _ in range(ROUNDS * 10):
        text = random.choice(["", " "]).join(random.choices(pieces, k=random.randrange(1, 8)))
        host.run(template.format(single_quote(text)))
        assert host.status is not None


@pytest.mark.parametrize("archive", ["t.tar", "f.gz"])
def test_a_damaged_archive_ends_in_a_status(host, archive):
    random = Random(archive)
    host.run(FIXTURE)
    whole = host.files.read(archive)
    for _ in range(ROUNDS * 3):
        data = bytearray(whole[: random.randrange(1, min(len(whole), 2000))])
        data[random.randrange(len(data))] = random.randrange(256)
        host.files.write("damaged", bytes(data))
        host.run("tar tvf damaged; zcat <damaged; file damaged")
        assert host.status == 0
