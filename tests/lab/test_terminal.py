from simcore.lab import inputs, queries
from simcore.lab.driving import finish, printed, transcript, type_lines
from simcore.lab.events import JobChanged, Notice, OpenEditor, Prompt
from simcore.lab.replying import reply
from simcore.units import HOUR, MINUTE
from simcore.workloads.injections import Burst, NodeFailure, Wall

PROMPT = "[student@login1 ~]$ "


def states(events):
    return [event.state for event in events if isinstance(event, JobChanged)]


def test_a_line_is_echoed_answered_and_followed_by_a_prompt(lab):
    events = finish(lab, inputs.Line("echo one\necho two"))
    assert transcript(events) == f"{PROMPT}echo one\none\n{PROMPT}echo two\ntwo\n"
    assert events[-1] == Prompt("command", PROMPT)


def test_a_bare_sleep_skips_the_clock_but_a_loop_waits_for_it(lab):
    finish(lab, inputs.Line("sleep 1h"))
    assert (lab.now - lab.started_at, lab.prompt.mode) == (HOUR, "command")
    finish(lab, inputs.Line("for n in 1 2; do sleep 60; done; echo over"))
    assert (lab.now - lab.started_at, lab.prompt.mode) == (HOUR, "busy")
    assert printed(finish(lab, inputs.SkipUntilDone())) == "over\n"
    assert lab.now - lab.started_at == HOUR + 2 * MINUTE


def test_skipping_goes_from_one_job_event_to_the_next(lab):
    type_lines(lab, "sbatch -N 32 -t 60 --wrap 'sleep 1800'\nsbatch -t 5 --wrap 'sleep 1h'")
    assert states(finish(lab, inputs.SkipToJobEvent())) == ["COMPLETED", "RUNNING"]
    assert states(finish(lab, inputs.SkipToJobEvent())) == ["TIMEOUT"]
    stopped = lab.now
    assert finish(lab, inputs.SkipToJobEvent()) == []
    assert lab.now == stopped


def test_a_job_that_ends_exactly_at_its_limit_succeeds(lab):
    type_lines(lab, "sbatch -N 4 -t 7:00:00 --wrap 'srun ./myprogram'")
    assert states(finish(lab, inputs.AdvanceTo(lab.now + 8 * HOUR))) == ["COMPLETED"]


def test_output_is_stamped_with_the_time_at_which_it_was_written(lab):
    type_lines(lab, "sbatch --wrap 'sleep 1500; echo done'\nsleep 5h")
    assert " Jan  4 09:25 slurm-1.out" in printed(type_lines(lab, "ls -l slurm-1.out"))


def test_a_line_typed_during_a_skip_runs_at_its_end(lab):
    type_lines(lab, "sbatch -t 70 --wrap 'for n in $(seq 3600); do sleep 1; done'")
    lab.apply(inputs.AdvanceTo(lab.started_at + HOUR))
    assert lab.busy
    assert printed(finish(lab, inputs.Line("date +%R"))) == "10:00\n"


def test_an_endless_loop_proceeds_in_slices_and_can_be_interrupted(lab):
    lab.apply(inputs.Line("while :; do :; done"))
    assert lab.busy
    finish(lab, inputs.Interrupt())
    assert printed(type_lines(lab, "echo $?")) == "130\n"


def test_skipping_a_command_that_never_ends_stops_with_a_notice(lab):
    finish(lab, inputs.Line("while sleep 1; do :; done"))
    events = finish(lab, inputs.SkipUntilDone())
    assert any(isinstance(event, Notice) and event.kind == "limit" for event in events)


def test_a_start_up_file_that_exits_does_not_lock_the_student_out(lab):
    type_lines(lab, "echo exit > .bashrc; echo exit > .bash_profile\nexit")
    assert printed(type_lines(lab, "echo back")) == "back\n"


def test_a_character_split_between_writes_arrives_whole(lab):
    assert printed(type_lines(lab, r"printf '\303'; sleep 1; printf '\251'")) == "é"


def test_a_paste_of_too_many_lines_is_refused_whole(lab):
    [notice] = finish(lab, inputs.Line("echo x\n" * 2500))
    assert "at most 2,000 lines" in notice.text


def test_a_file_changed_by_a_job_is_not_overwritten_by_a_stale_save(lab):
    assert OpenEditor("/home/student/notes") in type_lines(lab, "echo one > notes; edit notes")
    opened = reply(lab, queries.ReadFile("notes"))
    type_lines(lab, "sbatch --wait --wrap 'echo two >> notes'")
    [refused] = finish(lab, inputs.SaveFile("notes", b"mine\n", opened.version))
    assert refused.conflict
    assert reply(lab, queries.ReadFile("notes")).content == b"one\ntwo\n"


def test_the_editor_has_only_the_students_rights(lab):
    [refused] = finish(lab, inputs.SaveFile("/etc/slurm/slurm.conf", b""))
    assert refused.reason == "Permission denied"


def test_an_injection_is_applied_once_and_at_its_time(lab):
    burst = inputs.Inject(7, Burst(jobs=5, max_minutes=600), at=HOUR)
    finish(lab, burst)
    assert printed(type_lines(lab, "squeue -h | wc -l\nsleep 1h")) == "0\n"
    finish(lab, burst)
    assert printed(type_lines(lab, "squeue -h | wc -l")) == "5\n"


def test_a_failed_node_is_repaired(lab):
    finish(lab, inputs.Inject(1, NodeFailure("node03", repair_minutes=30)))
    ask = "sinfo -h -n node03 -o %T"
    assert printed(type_lines(lab, f"{ask}\nsleep 31m\n{ask}")).replace("*", "") == "down\nidle\n"


def test_a_broadcast_cannot_send_control_codes(lab):
    events = finish(lab, inputs.Inject(1, Wall("lunch\x1b]0;title\x07")))
    assert "\n\nlunch]0;title\n" in printed(events)


def test_what_is_typed_at_a_silent_prompt_is_never_shown(lab):
    type_lines(lab, "read -sp 'Key: ' a; read -s b")
    assert lab.copy().prompt == Prompt("input", "Key: ", silent=True)
    events = finish(lab, inputs.Line("secret")) + finish(lab, inputs.Interrupt("half a secret"))
    assert transcript(events) == "Key: \n^C\n"
    assert not lab.prompt.silent
    assert printed(type_lines(lab, "echo $a")) == "secret\n"


def test_an_array_is_labelled_as_squeue_shows_it(lab):
    events = type_lines(lab, "sbatch -QH -a 1-19:2 --wrap true; squeue -h -o %i")
    assert printed(events) == "1_[1-19:2]\n"
    assert [event.label for event in events if isinstance(event, JobChanged)] == ["1_[1-19:2]"]


def test_a_lab_knows_when_a_command_is_half_typed(lab):
    finish(lab, inputs.Line("cat <<END"))
    assert lab.continues
    finish(lab, inputs.Line("END"))
    assert not lab.continues


def test_saving_a_file_that_has_been_moved_is_refused(lab):
    (saved,) = finish(lab, inputs.SaveFile("w.sh", b"one"))
    type_lines(lab, "mv w.sh w2.sh")
    (refused,) = finish(lab, inputs.SaveFile("w.sh", b"two", saved.version))
    assert (refused.reason, refused.conflict) == ("The file has been moved or deleted.", True)
    assert printed(type_lines(lab, "echo w*.sh")) == "w2.sh\n"


def test_a_large_output_comes_whole_and_an_endless_one_names_its_cause(lab):
    assert printed(type_lines(lab, "seq 500000 > n; sort n")).endswith("\n99999\n")
    assert "over 4 MB of output; send it to a file" in printed(type_lines(lab, "yes"))[-200:]


def test_an_upload_in_parts_replaces_the_file_only_when_it_is_whole(lab):
    finish(lab, inputs.SaveFile("big", b"old"))
    assert not finish(lab, inputs.SaveFile("big", b"one", has_more=True))
    assert lab.files.read("big") == b"old"
    (refused,) = finish(lab, inputs.SaveFile("big", b"three", start=6))
    assert "whole" in refused.reason
    for start, part in ((0, b"one"), (3, b"two"), (6, b"three")):
        finish(lab, inputs.SaveFile("big", part, start=start, has_more=start < 6))
    assert lab.files.read("big") == b"onetwothree"
    assert not lab.files.find(".big.upload")
