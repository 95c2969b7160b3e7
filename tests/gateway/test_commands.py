"""`ssh HOST COMMAND`, and who gets in."""

import asyncio
import random
import re

import asyncssh
import pytest

from tests.gateway.people import Person


def test_a_command_has_its_own_streams_and_status(student):
    done = student.run("ssh lab 'echo out; echo err >&2; test -t 1 || exit 3'")
    assert (done.stdout, done.stderr, done.returncode) == (b"out\n", b"err\n", 3)
    assert student.run("ssh lab nonesuch").returncode == 127
    assert student.output("ssh -T lab", b"cd /tmp\npwd\n") == "/tmp\n"


def test_any_bytes_pass_both_ways(student):
    data = random.Random(1).randbytes(700_000)
    assert student.run("ssh lab 'tee copy'", data).stdout == data
    assert student.run("ssh lab cat copy", data).stdout == data


def test_a_command_that_waits_skips_the_clock_but_not_while_it_reads(student):
    before = int(student.output("ssh lab 'sleep 1d >/dev/null 2>&1 & date +%s'"))
    assert student.output("(sleep 0.5; echo) | ssh lab 'read; date +%s'") == f"{before}\n"
    after = student.output("ssh lab 'sleep 90; date +%s'")
    assert int(after) == before + 90


async def test_a_job_runs_though_the_input_stays_open_and_the_page_follows(student):
    async with student.tab() as tab, student.connect() as ssh:
        await tab.send("line", text="nano")
        async with asyncio.timeout(30), ssh.create_process("srun -t 5 echo ran") as process:
            assert await process.stdout.read() == "ran\n"
        await tab.until(lambda: any(each.get("state") == "COMPLETED" for each in tab.events))
        assert "[ssh] srun -t 5 echo ran" in tab.screen
        assert tab.prompt["mode"] == "keys"


async def test_a_command_ends_with_its_connection(student):
    async with student.connect() as ssh:
        process = await ssh.create_process("echo started; cat | tac")
        await process.stdout.readline()
        assert "tac" in (await ssh.run("ps -e")).stdout
        ssh.abort()
    assert "tac" not in student.output("ssh lab ps -e")


def test_the_clock_can_be_moved_and_marks_asked_for(student):
    student.output("ssh lab sbatch -t 90 --wrap \"'sleep 1h'\"")
    student.output("ssh lab batchlab skip 2d")
    assert "COMPLETED" in student.output("ssh lab sacct -S now-3days")
    assert student.output("ssh lab batchlab marks") == "This lab has no marks.\n"
    assert b"not a length of time" in student.run("ssh lab batchlab skip soon").stderr


def test_a_key_opens_only_its_owner_s_lab(gateway, student, tmp_path):
    other = gateway.course["students"][0]["lab"]
    for options in (f"-l student-{other}", "-l student", "-l root-0", "-o PubkeyAuthentication=no"):
        done = student.run(f"ssh {options} lab true")
        assert done.returncode == 255
        assert b"Permission denied (publickey)" in done.stderr


def test_staff_only_watch(gateway, student, tmp_path):
    student.output("ssh lab 'echo mine > f'")
    staff = Person(gateway, gateway.course["instructor"], tmp_path / "staff", student.lab)
    for line in ("ssh lab rm f", "scp key lab:f", "rsync key lab:f", "ssh lab batchlab skip"):
        done = staff.run(line)
        assert done.returncode
        assert re.search(b"read-only|Permission denied", done.stderr)
    assert staff.output("scp lab:f one; rsync lab:~/f two; cat one two") == "mine\nmine\n"


def test_removing_a_key_ends_its_connections(student):
    with student.terminal() as terminal:
        terminal.type("", "$")
        action = re.search(r"/accounts/ssh/\d+/remove/", student.page)[0]
        student.browser.open(action, {"csrfmiddlewaretoken": student.browser.token})
        terminal.type("", "You may no longer use this lab.")
        assert terminal.status() == 255
    assert b"Permission denied" in student.run("ssh lab true").stderr


async def test_nothing_is_forwarded(gateway, student, tmp_path):
    reached = []
    server = await asyncio.start_server(lambda *ends: reached.append(ends), "127.0.0.1")
    async with server, student.connect() as ssh:
        with pytest.raises(asyncssh.ChannelOpenError):
            await ssh.open_connection(*server.sockets[0].getsockname())
        with pytest.raises(asyncssh.ChannelOpenError, match="refused"):
            await ssh.open_unix_connection(str(tmp_path / "socket"))
        with pytest.raises(asyncssh.ChannelListenError):
            await ssh.forward_remote_port("127.0.0.1", 0, *server.sockets[0].getsockname())
        with pytest.raises(asyncssh.ChannelListenError):
            await ssh.forward_remote_path(str(tmp_path / "there"), str(tmp_path / "here"))
    assert not reached


def test_a_command_whose_reader_has_gone_gets_sigpipe(student):
    assert student.output("ssh lab 'yes; echo $? > status' | head -n 1") == "y\n"
    assert student.output("ssh lab cat status") == "141\n"
