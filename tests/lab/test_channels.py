"""Commands from outside."""

from simcore.cli.shell import free_cluster
from simcore.lab.channels import MOST_CHANNELS
from simcore.lab.driving import finish, type_lines
from simcore.lab.inputs import FeedCommand, StartCommand
from simcore.lab.setup import create_lab


def started(line):
    lab = create_lab(free_cluster("workshop"))[0]
    finish(lab, StartCommand(1, line))
    return lab


def test_a_command_goes_on_after_a_restore():
    lab = started("read word; sleep 5; echo $word; exit 9").copy()
    finish(lab, FeedCommand(1, data=b"hello\n"))
    state = lab.channels.peek(1)
    assert (state.output, state.status) == (b"hello\n", 9)


def test_output_that_nobody_fetches_stops_the_command_and_the_clock():
    lab = started("while true; do seq 20000; sleep 1; done")
    assert len(lab.channels.peek(1).output) < 200_000
    assert lab.now - lab.started_at <= 1000


def test_a_command_that_waits_for_nothing_does_not_skip_later_jobs():
    lab = started("touch f; tail -f f")
    type_lines(lab, "sbatch -t 90 --wrap 'sleep 1h'")
    assert lab.session.live_jobs


def test_a_runaway_is_told_to_its_own_client():
    state = started("while true; do :; done").channels.peek(1)
    assert b"too much computation" in state.errors
    assert state.status == 137


def test_abandoned_commands_make_way():
    lab = started("cat")
    for number in range(MOST_CHANNELS):
        finish(lab, StartCommand(number + 2, "cat"))
    assert list(lab.session.channels) == list(range(2, MOST_CHANNELS + 2))
