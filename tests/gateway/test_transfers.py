"""The real scp, sftp and rsync."""

import inspect
import random
import shlex

import asyncssh
import pytest

from classroom.gateway.sftp import LabSftp
from tests.gateway.people import Person

TREE = """
mkdir -p src/sub/deep src/empty src/sub.d old/sub old/gone/far old/b.log
echo a > src/a.txt; echo bb > src/b.log; seq 500 > src/sub/n.dat; echo h > src/.hidden
echo d > src/sub/deep/d.txt; : > 'src/sub/é n'; ln -s a.txt src/link; echo z > src/z
chmod 755 src/a.txt; chmod 444 src/z; echo stale > old/stale; echo o > old/a.txt
echo x > old/x.log; echo f > old/gone/far/f; echo f > old/empty
find src -exec touch -h -d 2020-01-02 {} +; find old -exec touch -d 2019-01-02 {} +
"""
SHOW = """find new old -printf '%p %y %m %l\\n' 2>/dev/null | sort
find new old -type f -size +0 2>/dev/null | sort | xargs md5sum
find new old ! -newermt 2021-01-01 -type f 2>/dev/null | sort"""


@pytest.fixture(scope="module")
def regular(gateway, tmp_path_factory):
    return Person(gateway, gateway.course["students"].pop(), tmp_path_factory.mktemp("regular"))


@pytest.mark.parametrize("tool", ["scp -rp", "scp -O -rp", "rsync -az"])
def test_a_tree_goes_up_and_comes_back(student, tool):
    student.output(f"{TREE} rm src/link; printf x > src/$'\\xe9'")
    (student.folder / "src/large").write_bytes(random.Random(2).randbytes(600_000) + bytes(300_000))
    student.output(f"{tool} src lab:~/there && {tool} lab:there back")
    inside = "there/src" if "rsync" in tool else "there"
    assert student.output(f"ssh lab '{inside}/a.txt 2>&1; cat {inside}/z'").endswith("z\n")
    back = "back/there/src" if "rsync" in tool else "back"
    listing = "find . -type f -printf '%p %m %Ts\\n' | sort"
    student.output(f"diff -r src {back} && diff <(cd src; {listing}) <(cd {back}; {listing})")


def test_scp_replaces_a_longer_file_and_says_what_is_wrong(student):
    student.output("seq 99 > f; scp f lab:; echo short > f; scp f lab:")
    assert student.output("ssh lab cat f") == "short\n"
    for line, message in [
        ("scp lab:none .", "No such file"),
        ("scp f lab:/etc/passwd", "Permission denied"),
        ("rsync lab:none .", "No such file"),
        ("rsync f lab:/etc/", "Permission denied"),
        ("rsync f lab:a/b/c", "No such file"),
        ("rsync -H f lab:", "does not support"),
        ("rsync --append f lab:", "does not support --append"),
        ("truncate -s 300M huge; rsync huge lab:", "at most 256 MB"),
    ]:
        done = student.run(line)
        assert done.returncode
        assert message in done.stderr.decode()


def test_sftp_manages_files(student):
    script = (
        "mkdir d\ncd d\nput config a\nrename a b\nchmod 600 b\nln -s b c\ncp b e\nrm e\n"
        "ls -l\npwd\nget c back\n"
    )
    printed = student.output("sftp -b - lab", script.encode())
    assert "-rw-------    1 student" in printed
    assert "/home/student" in printed
    student.output("cmp config back")


def test_sftp_has_no_way_to_the_host_s_disk(student, tmp_path):
    (tmp_path / "host").write_text("of the host")
    for request in (
        f"get {tmp_path}/host", f"get ../../../..{tmp_path}/host", f"put key {tmp_path}/new",
        f"ln -s {tmp_path}/host link\nget link", f"rm {tmp_path}/host", f"ls {tmp_path}", "df",
    ):  # fmt: skip
        assert student.run("sftp -b - lab", request.encode()).returncode, request
    assert (tmp_path / "host").exists()
    assert not (tmp_path / "new").exists()


def test_no_method_of_the_library_s_server_is_inherited():
    server = LabSftp(None, None)
    assert LabSftp.__mro__ == (LabSftp, object)
    names = {name for name, _ in inspect.getmembers(asyncssh.SFTPServer, inspect.isfunction)}
    for name in names - set(vars(LabSftp)) | {"added_by_a_later_release"}:
        with pytest.raises(asyncssh.SFTPOpUnsupported):
            getattr(server, name)()


@pytest.mark.parametrize("direction", ["up", "down"])
@pytest.mark.parametrize(
    ("options", "source", "target"),
    [
        ("-ric --force", "src/", "old"),
        ("-ain --delete", "src/", "old/"),
        ("-ai --delete --exclude x.log", "src/", "old"),
        ("-aim --include '*/' --include '*.txt' --exclude '*' -L", "src/[as]*", "new"),
        ("-aiR --delete", "src/./sub/deep", "old"),
        ("-ai", "src/empty", "new"),
    ],
)
def test_rsync_does_what_it_does_between_two_folders(regular, direction, options, source, target):
    def changes(printed):
        lines = (line.replace("<", ">") for line in printed.splitlines())
        return sorted(line for line in lines if not line.startswith((".d", "created")))

    def here(line):
        return regular.output(line)

    def there(line):
        return regular.output(f"ssh lab {shlex.quote(line)}")

    options += " --no-owner --no-group"
    fresh = f"rm -rf src old new{TREE}"
    expected = changes(here(f"{fresh} rsync {options} {source} {target}")), here(SHOW)
    here(fresh), there(fresh)
    ends = f"{source} lab:{target}" if direction == "up" else f"'lab:{source}' {target}"
    printed = here(f"rsync {options} {ends}")
    assert (changes(printed), (there if direction == "up" else here)(SHOW)) == expected


def test_rsync_sends_only_what_changed_even_while_the_clock_stands(student):
    student.output("mkdir d; echo 1 > d/f; rsync -a d lab:")
    assert student.output("rsync -ai d lab:") == ""
    for text in "23":
        student.output(f"ssh lab 'echo {text} > d/f'; rsync -a lab:d .")
        assert student.output("cat d/f; rsync -ai lab:d .") == f"{text}\n"
