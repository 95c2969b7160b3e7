"""The real ssh on a terminal."""

import asyncio

import pytest

UP, LEFT = "\x1b[A", "\x1b[D"


@pytest.fixture
def terminal(student):
    with student.terminal() as terminal:
        terminal.type("", "$")
        terminal.type("PS1='$ '; clear\r")
        terminal.type("echo ready\r", "ready\n$")
        yield terminal


def test_lines_are_edited_completed_and_recalled(terminal):
    terminal.type(f"\x0cecho wrong\x17on{LEFT}{LEFT}\x01\x05e\r", "$ echo one\none\n$")
    terminal.type("touch alpha alps; ech\ttwo\r", "two\n$")
    terminal.type("ls al\t\t\t", "alpha  alps")
    terminal.type("\x03", "$ ls alp^C\n$")
    terminal.type(f"{UP}{UP} more\r", "one more\n$")
    terminal.type("\x12two\r", "echo two\ntwo\n$")
    terminal.type("exit 7\r")
    assert terminal.status() == 7


def test_a_long_line_wraps_and_output_without_a_newline_stays(terminal):
    terminal.type("\x0cprintf 日本\r", "日本$")
    terminal.type("cho " + "x" * 90 + "\x01e\r", "x" * 10 + "\n$")
    assert terminal.text.split("\n")[1:] == [
        "日本$ echo " + "x" * 69, "x" * 21, "x" * 80, "x" * 10, "$",
    ]  # fmt: skip


def test_a_hidden_answer_is_not_shown(terminal):
    terminal.type("read -sp Word: w; echo ${#w}\r", "\nWord:")
    terminal.type("secret\r", "6\n$")
    assert b"secret" not in terminal.written


def test_output_cannot_give_orders_to_the_terminal(terminal):
    terminal.type(r"printf '\e]52;c;aGk=\a\e[6n\e[31mred\n'" + "\r", "\nred\n$")
    assert b"\x1b[31mred" in terminal.written
    assert b"\x1b]" not in terminal.written
    assert b"\x1b[6n" not in terminal.written


def test_enter_skips_and_ctrl_c_stops_a_command_that_waits(terminal):
    terminal.type("srun -t 20 bash -c 'sleep 600; echo $((6 * 7))'\r", "Press Enter to skip")
    terminal.type("\r", "COMPLETED]\n$")
    assert "\n42\n" in terminal.text
    assert "Press Enter" not in terminal.text
    terminal.type("sleep 5; echo never\r", "Press Enter to skip")
    terminal.type("\x03", "^C\n$")


def test_keys_typed_ahead_go_to_whatever_runs_by_then(terminal):
    terminal.type("nano a\rfrom nano\x0f\r\x18vi b\rifrom vi\x1b:wq\rclear; cat a b\r")
    terminal.type("", "from nano\nfrom vi\n$")


def test_an_editor_follows_the_window_and_outlasts_the_connection(student, terminal):
    terminal.type("nano draft\r", "^X Exit")
    terminal.resize(100, 30)
    terminal.type("not saved", "not saved")
    assert "^X Exit" in terminal.screen.display[29]
    terminal.process.terminate()
    with student.terminal() as again:
        again.type("", "not saved")
        again.type("\x18y\rclear; cat draft\r", "not saved\n$")


async def test_the_page_and_the_terminal_show_each_other(student, terminal):
    async with student.tab() as tab:
        await asyncio.to_thread(terminal.type, "echo from ssh\r", "from ssh\n$")
        await tab.until(lambda: tab.screen.count("from ssh") == 2)
        await tab.run("echo from the page")
        await asyncio.to_thread(terminal.type, "", "$ echo from the page\nfrom the page\n$")


def test_a_command_can_have_the_terminal(student):
    with student.terminal("nano f; exit 4") as terminal:
        terminal.type("", "^X Exit")
        terminal.type("\x18")
        assert terminal.status() == 4


def test_every_piped_line_runs_once(student):
    lines = "".join(f"echo {n} >> log\n" for n in range(150)) + "srun -t 5 sleep 9; echo x >> log\n"
    student.output("ssh -tt lab", lines.encode())
    assert student.output("ssh lab cat log").split() == [*map(str, range(150)), "x"]


def test_a_server_that_stops_keeps_the_keys_and_restores_the_terminal(gateway, student, terminal):
    terminal.type("vi draft\r", "~")
    terminal.type("iunsaved", "unsaved")
    assert gateway.stop() == {"serve": 0}
    gateway.start()
    assert terminal.status() == 255
    assert b"connect again" in terminal.written.rpartition(b"\x1b[?1049l")[2]
    with student.terminal() as again:
        again.type("", "unsaved")


def test_a_crash_loses_no_key_that_was_shown(gateway, student, terminal):
    terminal.type("nano draft\r", "^X Exit")
    for letter in "unsaved":
        terminal.type(letter)
    terminal.type("", "unsaved")
    gateway.kill_all()
    assert any((gateway.folder / "data/ssh-typing").iterdir())
    gateway.start()
    with student.terminal() as again:
        again.type("", "unsaved")
        again.type("\x18y\rclear; wc -c draft\r", "8 draft\n$")
    assert not any((gateway.folder / "data/ssh-typing").iterdir())
