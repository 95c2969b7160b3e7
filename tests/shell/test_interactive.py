import pytest

from simcore.lab.inputs import EndOfInput, Interrupt, Line, Suspend
from simcore.shell.completion import complete


def test_an_unfinished_command_gets_the_continuation_prompt(seat):
    assert seat.screen("for i in 1 2", "do echo $i", "done").endswith(
        "> do echo $i\n> done\n1\n2\n"
    )
    assert seat.run("history 2") == "    1  for i in 1 2; do echo $i; done\n    2  history 2\n"


def test_ctrl_c_drops_an_unfinished_command(seat):
    seat.run("echo 'open", Interrupt())
    assert seat.run("echo $?") == "130\n"


@pytest.mark.parametrize(
    ("line", "expanded"),
    [
        ("!!", "echo a/b.txt c"),
        ("!1 d", "echo a/b.txt c d"),
        ("!ec", "echo a/b.txt c"),
        ("echo !$ !^:t", "echo c b.txt"),
        ("^txt^dat", "echo a/b.dat c"),
    ],
)
def test_history_is_expanded_and_shown(seat, line, expanded):
    seat.run("echo a/b.txt c")
    assert seat.run(line) == f"{expanded}\n{expanded.removeprefix('echo ')}\n"


def test_an_exclamation_mark_is_plain_where_bash_leaves_it(seat):
    assert seat.run("""a=(x); echo '!a' "b!" ${!a[@]} \\!c; [ ! -e f ]""") == "!a b! 0 !c\n"
    assert seat.run("!nope") == "-bash: !nope: event not found\n"


def test_history_keeps_its_numbers_when_old_lines_are_dropped(seat):
    seat.run("\n".join(f": {number}" for number in range(1, 1201)))
    assert seat.run("history 2") == " 1200  : 1200\n 1201  history 2\n"
    assert len(seat.lab.world.kernel.terminal.history.lines()) < 1100


def test_a_command_can_be_stopped_and_resumed(seat):
    assert "[1]+  Stopped                 sleep 9 | cat\n" in seat.run(
        Line("sleep 9 | cat"), Suspend()
    )
    assert (
        seat.run("bg", "jobs")
        == "[1]+ sleep 9 | cat &\n[1]+  Running                 sleep 9 | cat &\n"
    )
    assert seat.run("fg", "echo $?", "jobs") == "sleep 9 | cat\n0\n"


def test_the_end_of_a_background_command_is_told_before_the_next_prompt(seat):
    seat.run("(sleep 1; exit 3) &")
    assert seat.run("sleep 2") == "[1]+  Exit 3                  ( sleep 1; exit 3 )\n"


def test_a_background_command_does_not_take_typed_lines(seat):
    seat.run("cat &")
    assert seat.run("echo mine") == "mine\n[1]+  Stopped                 cat\n"


def test_ctrl_c_ends_the_whole_line(seat):
    assert "no" not in seat.run(Line("for i in 1 2; do sleep 9; done; echo no"), Interrupt())
    assert seat.lab.prompt.mode == "command"


def test_ctrl_z_leaves_a_loop_and_cannot_stop_the_login_shell(seat):
    seat.run(Line("while :; do sleep 9; done"), Suspend())
    assert seat.run("echo $?; kill -STOP $$; echo alive") == "148\nalive\n"


def test_programs_and_read_take_lines_until_ctrl_d(seat):
    assert seat.run(Line("wc -l"), Line("a"), Line("b"), EndOfInput()) == "2\n"
    seat.run(Line("read -p 'Name: ' name"))
    assert (seat.lab.prompt.mode, seat.lab.prompt.text) == ("input", "Name: ")
    assert seat.run("Student 1", "echo $name") == "Student 1\n"


def test_errors_that_end_a_script_leave_a_prompt_running(seat):
    assert seat.run("x=1", "echo ${y:?}; echo no", "fi", "echo $x") == (
        "-bash: y: parameter null or not set\n-bash: syntax error near unexpected token `fi'\n1\n"
    )


def test_a_nested_shell_reads_bashrc_and_gives_the_terminal_back(seat):
    seat.run("""echo "alias hi='echo hello'; PS1='\\W \\$? '" > ~/.bashrc""", "bash", "false")
    assert seat.lab.prompt.text == "~ 1 "
    assert seat.run("hi", "exit 4", "echo $? $SHLVL") == "hello\nexit\n4 1\n"


def test_only_a_lone_sleep_counts_as_bare(seat):
    seat.run(Line("sleep 60 | cat"))
    assert seat.lab.prompt.mode == "busy"
    seat.run(Interrupt(), Line("sleep 60"))
    assert seat.lab.prompt.mode == "command"


@pytest.mark.parametrize(
    ("line", "insert"),
    [
        ("sbat", "ch "),
        ("ls | sbatch --parti", "tion="),
        ("cat my", "\\ file "),
        ("cat 'my", " file' "),
        ("cd m", "ine/"),
        ("cat ~/mine/", "run.sh "),
        ("mine/r", "un.sh "),
        ("echo ${HOM", "E}"),
        ("module load openm", "pi/4.1.5 "),
        ("cat nothing", ""),
    ],
)
def test_tab_completes(seat, line, insert):
    seat.run("mkdir mine; touch 'my file' mine/run.sh; chmod +x mine/run.sh")
    assert complete(seat.lab.world.kernel, line)[0] == insert
